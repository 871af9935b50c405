//! Quick looks at a file, which also work on a broken one.

use std::sync::Arc;

use super::names::{Document, defines_name};
use crate::base::{RelPath, Source};
use crate::formats::avro::{idl, name};
use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Node, Value};
use crate::formats::traits::Outline;

/// Whether the file is plainly a record, enum or fixed, or a union that defines one.
pub(in crate::formats::avro) fn recognises(source: &Source) -> bool {
    let promising = ["\"fields\"", "\"symbols\"", "\"fixed\""]
        .iter()
        .any(|word| source.text.contains(word));
    promising
        && json::parse(&source.text, Dialect::Avro).is_ok_and(|root| match &root.value {
            Value::Array(branches) => {
                branches.iter().any(is_definition)
                    && branches.iter().all(|branch| branch.as_str().is_some() || is_definition(branch))
            }
            _ => is_definition(&root),
        })
}

fn is_definition(node: &Node) -> bool {
    let has_list = |key| node.get(key).and_then(Node::as_array).is_some();
    node.get("name").and_then(Node::as_str).is_some()
        && match node.get("type").and_then(Node::as_str) {
            Some("enum") => has_list("symbols"),
            Some("fixed") => node.get("size").is_some(),
            Some(kind) => defines_name(kind) && has_list("fields"),
            None => false,
        }
}

pub(in crate::formats::avro) fn outline(source: &Arc<Source>) -> Outline {
    if idl::is_idl(source) {
        return of_idl(source);
    }
    let Ok(document) = Document::shared(source) else { return of_broken_json(&source.text) };
    Outline {
        defines: keys(document.names.defined.keys().map(String::as_str)),
        uses: keys(document.names.needed.iter().map(|need| need.full.as_str())),
        identities: document.names.outermost.clone(),
        members: Vec::new(),
    }
}

/// Other files reach an IDL file's types only by importing it, so it defines no keys but its file name.
fn of_idl(source: &Source) -> Outline {
    let parsed = idl::parsed(source);
    let members = super::imports::members(source);
    let imports = parsed
        .unit
        .imports
        .iter()
        .map(|import| RelPath::new(&import.path).file_prefix().to_owned());
    Outline { defines: Vec::new(), uses: imports.collect(), identities: members.clone(), members }
}

/// Takes the text after each `"name":` for a definition.
fn of_broken_json(text: &str) -> Outline {
    let values = text.split("\"name\"").skip(1).filter_map(|rest| {
        rest.trim_start()
            .strip_prefix(':')?
            .trim_start()
            .strip_prefix('"')?
            .split('"')
            .next()
    });
    Outline { defines: keys(values), ..Outline::default() }
}

fn keys<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut keys: Vec<String> = names
        .map(name::simple)
        .filter(|key| !key.is_empty())
        .map(str::to_owned)
        .collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}
