//! Whether a file whose name does not tell holds Avro.

use super::idl;
use super::names::{self, defines_name};
use super::unit::{Syntax, Unit};
use crate::base::Source;
use crate::formats::avro::model::Primitive;
use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Node, Value};

/// How a container file starts. It has a schema in its header, but it is data.
const CONTAINER_MAGIC: &str = "Obj\u{1}";

/// Each kind of named type, with the key that it must have.
const DEFINITIONS: [(&str, &str); 3] = [("record", "fields"), ("enum", "symbols"), ("fixed", "size")];

/// Whether the file plainly defines a record, enum or fixed. In a `.avro` file any schema will do.
pub(crate) fn recognises(source: &Source) -> bool {
    let text = &source.text;
    if Syntax::of(source) == Syntax::Protocol {
        return Unit::of_protocol(text).error.is_none();
    }
    let is_named_avro = source.path.has_extension("avro");
    // An escape could spell any of the keys.
    let is_worth_parsing = ["\"fields\"", "\"symbols\"", "\"fixed\"", "\\u00"]
        .iter()
        .any(|word| text.contains(word));
    if !is_named_avro && !is_worth_parsing {
        return false;
    }
    match json::parse(text, Dialect::Avro) {
        Ok(root) => holds_definition(&root) || (is_named_avro && is_unnamed_type(&root)),
        Err(_) => false,
    }
}

/// Whether a file that is not recognised still looks meant as Avro: broken JSON with Avro's keys, a definition that
/// lacks a part, or a protocol, IDL or YAML under a name that does not say so.
pub(crate) fn resembles(source: &Source) -> bool {
    let text = &source.text;
    if text.starts_with(CONTAINER_MAGIC) {
        return false;
    }
    if Syntax::of(source) != Syntax::Schema || source.path.has_extension("avsc") {
        return true;
    }
    if !DEFINITIONS.iter().any(|(kind, _)| text.contains(kind)) {
        return false;
    }
    match json::parse(text, Dialect::Avro) {
        Ok(root) => {
            let is_protocol = root.get("protocol").is_some() && names::list(&root, "types").iter().any(is_definition);
            let branches = root.as_array().unwrap_or(std::slice::from_ref(&root));
            is_protocol || branches.iter().any(is_partial_definition)
        }
        Err(_) => has_keywords(source) || !idl::parse(text).items.is_empty(),
    }
}

fn holds_definition(node: &Node) -> bool {
    if let Value::Array(branches) = &node.value {
        let is_type = |branch: &Node| branch.as_str().is_some() || is_unnamed_type(branch) || holds_definition(branch);
        return branches.iter().any(holds_definition) && branches.iter().all(is_type);
    }
    is_definition(node) || element(node).is_some_and(holds_definition)
}

fn is_definition(node: &Node) -> bool {
    let has_list = |key| node.get(key).and_then(Node::as_array).is_some();
    let has_content = match kind(node) {
        Some("enum") => has_list("symbols"),
        Some("fixed") => node.get("size").is_some(),
        Some(kind) => defines_name(kind) && has_list("fields"),
        None => false,
    };
    has_content && node.get("name").and_then(Node::as_str).is_some()
}

/// Data often has a `type` such as "record" too, so a second of Avro's keys is asked for.
fn is_partial_definition(node: &Node) -> bool {
    let has = |key| node.get(key).is_some();
    DEFINITIONS
        .iter()
        .any(|&(expected, content)| kind(node) == Some(expected) && (has(content) || (has("name") && has("namespace"))))
}

fn is_unnamed_type(node: &Node) -> bool {
    match &node.value {
        Value::String(name) => Primitive::named(name).is_some(),
        Value::Array(branches) => branches.iter().any(is_unnamed_type),
        _ => element(node).is_some() || kind(node).and_then(Primitive::named).is_some(),
    }
}

fn kind(node: &Node) -> Option<&str> {
    node.get("type")?.as_str()
}

fn element(node: &Node) -> Option<&Node> {
    match kind(node)? {
        "array" => node.get("items"),
        "map" => node.get("values"),
        _ => None,
    }
}

/// Looks for a definition's keys whatever their quotes and layout, in text that is meant as JSON or has them at the
/// top of YAML. A script or a document that merely embeds a schema is neither.
fn has_keywords(source: &Source) -> bool {
    let squeeze = |text: &str| text.replace(|next: char| next.is_whitespace() || matches!(next, '"' | '\''), "");
    let text = &source.text;
    let is_meant_as_json = text.trim_start().starts_with(['{', '['])
        || ["json", "avro"].iter().any(|extension| source.path.has_extension(extension));
    let keys = if is_meant_as_json {
        squeeze(text)
    } else {
        let top_lines = text
            .split(['\n', '\r'])
            .filter(|line| line.starts_with(|first: char| first.is_ascii_lowercase()));
        top_lines.map(squeeze).collect()
    };
    DEFINITIONS
        .iter()
        .any(|(kind, content)| keys.contains(&format!("type:{kind}")) && keys.contains(&format!("{content}:")))
}
