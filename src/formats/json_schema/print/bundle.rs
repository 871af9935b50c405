//! A schema with all that it uses of other files, as one document. Waivers store a digest of it, so its form stays as it
//! is between releases.

use foldhash::{HashMap, HashSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::base::Span;
use crate::formats::document::{Node, Value, literal};
use crate::formats::json_schema::model::graph::{Graph, Id, SubschemaRef};
use crate::formats::json_schema::syntax::file::Index;

const ESCAPED_IN_FRAGMENTS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'$')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The root, with what it uses from elsewhere added to its definitions. References stay references, so the registry
/// compares the result as it does the separate files.
pub(super) fn bundle(graph: &Graph) -> Node {
    let mut index = Index::default();
    let main = graph.root().node_in(&mut index).unwrap_or(&graph.files[0].root);
    let written = ["definitions", "$defs"]
        .into_iter()
        .filter_map(|key| main.get(key)?.as_object())
        .flatten();
    let mut plan = Plan {
        graph,
        taken: written.map(|member| member.key.to_string()).collect(),
        names: HashMap::default(),
        embedded: Vec::new(),
        rewrites: Rewrites::default(),
    };
    plan.walk();
    let mut root = plan.rewrites.copy(0, main);
    let Value::Object(members) = &mut root.value else { return root };
    if graph.member.is_some() && plan.embedded.is_empty() {
        return root;
    }
    let key = graph.definitions_key();
    let mut definitions = Vec::new();
    for member in main.get(key).and_then(Node::as_object).unwrap_or_default() {
        definitions.push(literal::made_member(&member.key, plan.rewrites.copy(0, &member.node)));
    }
    for sub in &plan.embedded {
        if let Some(node) = sub.node_in(&mut index) {
            definitions.push(literal::made_member(&plan.names[&sub.id], plan.rewrites.copy(sub.file, node)));
        }
    }
    members.retain(|member| &*member.key != key);
    members.push(literal::made_member(key, literal::made(Value::Object(definitions))));
    root
}

/// Which subschemas become definitions, and under what names.
struct Plan<'a> {
    graph: &'a Graph,
    taken: HashSet<String>,
    names: HashMap<Id, String>,
    embedded: Vec<SubschemaRef<'a>>,
    rewrites: Rewrites,
}

impl<'a> Plan<'a> {
    /// In the order of the keys, so that the names do not depend on the order in which those were written.
    fn walk(&mut self) {
        let graph = self.graph;
        let tops = graph.subs().filter(|&sub| self.stays(sub) && sub.parent().is_none());
        let mut pending: Vec<SubschemaRef<'a>> = tops.chain([graph.root()]).collect();
        let mut seen = HashSet::default();
        while let Some(sub) = pending.pop() {
            if !seen.insert(sub.id) {
                continue;
            }
            if !self.stays(sub) {
                self.rewrites.foreign.insert((sub.file, sub.span));
            }
            let mut inner = Vec::new();
            for entry in &sub.get().entries {
                for (index, child) in entry.children().enumerate() {
                    inner.push((entry.keyword as u8, entry.key(index).map(|(key, _)| key), index, child));
                }
                let Some(target) = entry.followed_target().map(|id| graph.sub(id)) else { continue };
                inner.push((entry.keyword as u8, None, 0, target.id));
                if !self.stays(sub) || !self.stays(target) {
                    let pointer = fragment(&self.keys_to(target));
                    self.rewrites.references.insert((sub.file, entry.value_span), pointer);
                }
            }
            inner.sort_unstable();
            pending.extend(inner.into_iter().rev().map(|(.., id)| graph.sub(id)));
        }
    }

    /// Whether a pointer that led to it still does. Of a schema that is part of a file, only the root is sure to.
    fn stays(&self, sub: SubschemaRef<'_>) -> bool {
        if self.graph.member.is_some() { sub.id == 0 } else { sub.file == 0 }
    }

    /// The way to `target` in the document, which it joins if need be.
    fn keys_to(&mut self, target: SubschemaRef<'a>) -> Vec<String> {
        if self.stays(target) {
            return if target.id == 0 { Vec::new() } else { target.keys() };
        }
        let name = self.names.entry(target.id).or_insert_with(|| {
            self.embedded.push(target);
            free_name(target, &mut self.taken)
        });
        vec![self.graph.definitions_key().to_owned(), name.clone()]
    }
}

/// Places are a file's number and a span in it.
#[derive(Default)]
struct Rewrites {
    references: HashMap<(usize, Span), String>,
    /// Schemas from other files. They lose their ids, which would redirect references, and their definitions.
    foreign: HashSet<(usize, Span)>,
}

impl Rewrites {
    fn copy(&self, file: usize, node: &Node) -> Node {
        const DROPPED: [&str; 5] = ["$schema", "$id", "id", "definitions", "$defs"];
        literal::made(match &node.value {
            Value::String(text) => {
                Value::String(self.references.get(&(file, node.span)).map_or(&**text, String::as_str).into())
            }
            Value::Array(items) => Value::Array(items.iter().map(|item| self.copy(file, item)).collect()),
            Value::Object(members) => {
                let foreign = self.foreign.contains(&(file, node.span));
                let kept = members.iter().filter(|member| !(foreign && DROPPED.contains(&&*member.key)));
                let mut copies: Vec<_> = kept
                    .map(|member| literal::made_member(&member.key, self.copy(file, &member.node)))
                    .collect();
                // Definitions hide `unevaluated…` from the modern loader, and so does the comment that replaces them.
                let hides = |key| members.iter().any(|member| &*member.key == key);
                let hidden = members
                    .iter()
                    .any(|member| member.key.starts_with("unevaluated") || &*member.key == "contains");
                if foreign && hidden && (hides("definitions") || hides("$defs")) && !hides("$comment") {
                    copies.push(literal::made_member("$comment", literal::made_text("definitions moved to the root")));
                }
                Value::Object(copies)
            }
            other => other.clone(),
        })
    }
}

fn free_name(target: SubschemaRef<'_>, taken: &mut HashSet<String>) -> String {
    let mut name = target.name().to_string();
    if taken.contains(&name) {
        name = format!("{name}-{}", taken.len());
    }
    while !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}

fn fragment(keys: &[String]) -> String {
    let token = |key: &String| {
        utf8_percent_encode(&key.replace('~', "~0").replace('/', "~1"), ESCAPED_IN_FRAGMENTS).to_string()
    };
    std::iter::once("#".to_owned())
        .chain(keys.iter().map(token))
        .collect::<Vec<_>>()
        .join("/")
}
