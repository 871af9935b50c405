//! Imports flow down the layers of docs/architecture.md, and no folder holds a cycle.
//!
//! It follows paths as they are written. A name that a `mod.rs` defines or re-exports counts as that file's, which
//! every file of its folder may use. Unit tests are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// Each may import only those after it.
const LAYERS: [&str; 14] = [
    "api",
    "cli",
    "commands",
    "render",
    "migration",
    "check",
    "baseline",
    "registry",
    "messages",
    "project",
    "vfs",
    "formats",
    "rules",
    "base",
];

/// Libraries that must not leak out of one module.
const CONFINED: [(&str, &str); 4] = [("clap", "cli"), ("indicatif", "cli"), ("miette", "render"), ("ureq", "registry")];

/// A path from the crate's root, or from another crate's name.
type Segments = Vec<String>;

struct Module {
    path: Segments,
    code: String,
}

#[test]
fn imports_flow_down_the_layers() {
    let mut faults = BTreeSet::new();
    for module in modules() {
        let layer_of = |path: &Segments| LAYERS.iter().position(|layer| *layer == path[0]);
        let layer = layer_of(&module.path).unwrap_or_else(|| panic!("`{}` has no layer", module.path[0]));
        for import in module.imports() {
            if layer_of(&import).is_some_and(|imported| imported < layer) {
                faults.insert(format!("{} imports {}", module.path.join("::"), import.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn libraries_stay_in_their_module() {
    let mut faults = Vec::new();
    for module in modules() {
        for (library, home) in CONFINED {
            if module.path[0] != home && module.code.contains(&format!("{library}::")) {
                faults.push(format!("{} uses {library}", module.path.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_folder_holds_a_cycle() {
    let cycles = cycles(&modules());
    assert!(cycles.is_empty(), "{cycles:#?}");
}

#[test]
fn a_cycle_is_seen_however_its_imports_are_written() {
    let module = |path: &str, code: &str| Module { path: segments(path), code: code.to_owned() };
    let modules = [
        module("check::one", "use super::{Shared, two::{self, Two}};"),
        module("check::two::inner", "fn call() { crate::check::three::call() }"),
        module("check::three", "use crate::{base, check::one::One as First};"),
        module("check::four", "use super::one;"),
    ];
    assert_eq!(cycles(&modules), ["check::one -> check::two -> check::three -> check::one"]);
}

impl Module {
    /// Every path in the code that starts with `crate`, `super` or `self`, from the crate's root.
    fn imports(&self) -> Vec<Segments> {
        static PATH: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
            Regex::new(r"\buse ((?:crate|super|self)::[^;]+);|\b((?:crate|super|self)(?:::\w+)+)").unwrap()
        });
        let mut imports = Vec::new();
        for captures in PATH.captures_iter(&self.code) {
            let (_, [written]) = captures.extract();
            for path in expand(written) {
                let mut absolute = self.path.clone();
                for segment in path {
                    match segment.as_str() {
                        "crate" => absolute.clear(),
                        "super" => drop(absolute.pop()),
                        "self" => {}
                        _ => absolute.push(segment),
                    }
                }
                imports.push(absolute);
            }
        }
        imports.retain(|import| !import.is_empty());
        imports
    }
}

/// The paths of a `use` tree such as `a::{b, c::{d as e}}`.
fn expand(tree: &str) -> Vec<Segments> {
    let (mut paths, mut prefixes) = (Vec::new(), vec![Segments::new()]);
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let written = piece
            .trim_end_matches(['{', '}', ','])
            .split_whitespace()
            .next()
            .unwrap_or_default();
        let path = [prefixes.last().unwrap().clone(), segments(written)].concat();
        if piece.ends_with('{') {
            prefixes.push(path);
        } else if !written.is_empty() {
            paths.push(path);
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

fn segments(path: &str) -> Segments {
    path.split("::")
        .filter(|segment| !segment.is_empty())
        .map(str::to_owned)
        .collect()
}

fn modules() -> Vec<Module> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = Vec::new();
    for entry in walkdir::WalkDir::new(&source).min_depth(2) {
        let file = entry.unwrap().into_path();
        if file.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let relative = file.strip_prefix(&source).unwrap().with_extension("");
        let mut path: Segments = relative.iter().map(|part| part.to_string_lossy().into_owned()).collect();
        path.retain(|part| part != "mod");
        let text = std::fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code: Vec<&str> = lines
            .filter(|line| !line.trim_start().starts_with("//") && !line.contains("pub(in "))
            .collect();
        if !path.iter().any(|part| part == "tests") {
            modules.push(Module { path, code: code.join("\n") });
        }
    }
    assert!(modules.len() > LAYERS.len());
    modules
}

/// The files and folders that lie side by side in a folder, each with those that it imports.
type Graph = BTreeMap<String, BTreeSet<String>>;

fn cycles(modules: &[Module]) -> Vec<String> {
    let mut graph = Graph::new();
    for module in modules {
        for import in module.imports() {
            let shared = module.path.iter().zip(&import).take_while(|(from, to)| from == to).count();
            if shared < module.path.len() && shared < import.len() {
                graph
                    .entry(module.path[..=shared].join("::"))
                    .or_default()
                    .insert(import[..=shared].join("::"));
            }
        }
    }
    let (mut done, mut cycles) = (BTreeSet::new(), Vec::new());
    for start in graph.keys() {
        visit(&graph, start, &mut Vec::new(), &mut done, &mut cycles);
    }
    cycles
}

fn visit<'a>(
    graph: &'a Graph,
    node: &'a str,
    way: &mut Vec<&'a str>,
    done: &mut BTreeSet<&'a str>,
    cycles: &mut Vec<String>,
) {
    if let Some(start) = way.iter().position(|earlier| *earlier == node) {
        cycles.push(format!("{} -> {node}", way[start..].join(" -> ")));
    } else if done.insert(node) {
        way.push(node);
        for next in graph.get(node).into_iter().flatten() {
            visit(graph, next, way, done, cycles);
        }
        way.pop();
    }
}
