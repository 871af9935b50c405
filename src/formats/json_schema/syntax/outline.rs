//! What a file links to, and what it is known by after a move. A file that parses is read from its tree, so no
//! spelling of a reference can hide; a broken one is scanned for what can be seen.

use super::address::link_keys;
use super::keyword::is_schema_key;
use super::{file, scan};
use crate::base::Source;
use crate::formats::asyncapi::foreign_payload_key;
use crate::formats::document::{Member, Node, Value};
use crate::formats::traits::{Outline, Shape};

const REFERENCE_KEYS: [&str; 2] = ["$ref", "$dynamicRef"];

pub(crate) fn outline(source: &Source) -> Outline {
    let mut uses = Vec::new();
    let id = match file::parse(source) {
        Ok(root) => {
            // A pointer can lead into any part of a file, so references count wherever they stand.
            for_each_member(&root, &mut |member| {
                if REFERENCE_KEYS.contains(&&*member.key) {
                    uses.extend(link_keys(member.node.as_str().unwrap_or_default()));
                }
                uses.extend(foreign_payload_key(member).map(str::to_owned));
            });
            file::id_of(&root).map(str::to_owned)
        }
        Err(_) => {
            for key in scan::all_keys(source).filter(|key| REFERENCE_KEYS.contains(&key.name)) {
                uses.extend(link_keys(key.text));
            }
            scanned_id(source)
        }
    };
    Outline {
        defines: id.iter().flat_map(|id| link_keys(id)).collect(),
        uses: sorted(uses),
        identities: id.into_iter().collect(),
        members: Vec::new(),
    }
}

pub(crate) fn shape(source: &Source) -> Shape {
    let mut parts = Vec::new();
    let id = match file::parse(source) {
        Ok(root) => {
            for_each_member(&root, &mut |member| collect_names(member, &mut parts));
            file::id_of(&root).map(str::to_owned)
        }
        Err(_) => {
            let names = scan::all_keys(source).map(|key| key.name);
            // What follows the scheme of a URI looks like a key's value.
            parts.extend(
                names
                    .filter(|name| !is_schema_key(name) && !name.starts_with("http"))
                    .map(str::to_owned),
            );
            scanned_id(source)
        }
    };
    Shape { names: id.into_iter().collect(), parts: sorted(parts), ..Shape::default() }
}

/// The names of properties and definitions, and the words of an `enum`.
fn collect_names(member: &Member, names: &mut Vec<String>) {
    match (&*member.key, &member.node.value) {
        ("properties" | "definitions" | "$defs", Value::Object(declared)) => {
            names.extend(declared.iter().map(|member| member.key.to_string()));
        }
        ("enum", Value::Array(values)) => names.extend(values.iter().filter_map(Node::as_str).map(str::to_owned)),
        _ => {}
    }
}

fn scanned_id(source: &Source) -> Option<String> {
    let keys = scan::top_level_keys(source);
    let id = keys
        .iter()
        .find(|key| ["$id", "id"].contains(&key.name) && !key.text.is_empty())?;
    Some(id.text.trim_end_matches('#').replace("\\/", "/"))
}

fn for_each_member(node: &Node, visit: &mut impl FnMut(&Member)) {
    for item in node.as_array().unwrap_or_default() {
        for_each_member(item, visit);
    }
    for member in node.as_object().unwrap_or_default() {
        visit(member);
        for_each_member(&member.node, visit);
    }
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort_unstable();
    names.dedup();
    names
}
