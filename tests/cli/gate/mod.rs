//! Which pairs a check compares: a pass must mean that the change was judged, and a failure that it is to blame.

mod accounting;
mod blame;
mod contents;
mod identity;
mod references;
mod settings;

use crate::support::Scratch;
use crate::workflows::{NOTHING, RETYPED, break_order, clone_of, order, order_repo, record};

const CONFIG: &str = "schemaward.toml";
const RETIRED: &str = "warning history/subject-removed";
const WEAKENED: &str = "warning gate/weakened";
const NOT_CHECKED: &str = "warning gate/not-checked";

fn proto(body: &str) -> String {
    format!("syntax = \"proto3\";\n{body}\n")
}

/// A JSON Schema with no `$id`, whose properties are `name:type`.
fn object(properties: &[&str]) -> String {
    let property = |property: &&str| {
        let (name, kind) = property.split_once(':').unwrap();
        format!("\"{name}\": {{\"type\": \"{kind}\"}}")
    };
    format!(
        "{{\"type\": \"object\", \"properties\": {{{}}}}}\n",
        properties.iter().map(property).collect::<Vec<_>>().join(", ")
    )
}

/// A `[[subjects]]` entry.
fn entry(files: &str, keys: &str) -> String {
    format!("[[subjects]]\nfiles = \"{files}\"\n{keys}\n")
}

fn statuses(repo: &Scratch) -> Vec<String> {
    repo.report(&["check"]).statuses()
}

fn rules(repo: &Scratch) -> Vec<String> {
    repo.report(&["check"]).rules()
}

#[cfg(unix)]
fn link(repo: &Scratch, path: &str, target: &str) {
    let _ = std::fs::remove_file(repo.path(path));
    std::os::unix::fs::symlink(target, repo.path(path)).unwrap();
}
