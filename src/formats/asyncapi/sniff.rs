//! Whether a file is an AsyncAPI document, or one message of one.

use crate::base::Source;
use crate::formats::document::{Member, Node, pointer};

/// The link keys of a file whose payloads may be Avro or Protobuf, and so reach files that no JSON Schema can.
pub(crate) const FOREIGN_PAYLOAD_KEYS: [&str; 4] = ["schemaFormat", "avsc", "avdl", "proto"];

const MESSAGE_KEYS: [&str; 16] = [
    "payload",
    "headers",
    "correlationId",
    "schemaFormat",
    "contentType",
    "name",
    "messageId",
    "title",
    "summary",
    "description",
    "tags",
    "externalDocs",
    "bindings",
    "examples",
    "traits",
    "deprecated",
];

/// Keys that make a value a schema, or a file a schema and no message.
const SCHEMA_KEYS: [&str; 8] = ["$schema", "$ref", "properties", "allOf", "anyOf", "oneOf", "definitions", "$defs"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Document,
    Message,
    /// It has a `payload` and is no schema itself, as is true of much data. It is a message if it has to be a subject.
    PossibleMessage,
}

pub(crate) fn kind_of(source: &Source) -> Option<Kind> {
    if ["avsc", "avdl", "avpr", "proto"]
        .iter()
        .any(|extension| source.path.has_extension(extension))
    {
        return None;
    }
    if !source.text.contains("asyncapi") && !source.text.contains("payload") {
        return None;
    }
    *source.memo(|| match pointer::parse(source) {
        Ok(root) => kind_of_root(&root),
        Err(_) => source.lines().any(states_version).then_some(Kind::Document),
    })
}

/// The one of [`FOREIGN_PAYLOAD_KEYS`] that a member of a file shows.
pub(crate) fn foreign_payload_key(member: &Member) -> Option<&'static str> {
    let word = match &*member.key {
        "$ref" => member.node.as_str()?.split('#').next()?.rsplit('.').next()?,
        key @ "schemaFormat" => key,
        _ => return None,
    };
    FOREIGN_PAYLOAD_KEYS.into_iter().find(|key| *key == word)
}

fn kind_of_root(root: &Node) -> Option<Kind> {
    let version = root
        .get("asyncapi")
        .and_then(|version| version.as_str().or(version.as_number()));
    if version.is_some_and(is_version) {
        return Some(Kind::Document);
    }
    let payload = root.get("payload")?;
    if root.get("type").is_some() || SCHEMA_KEYS.iter().any(|key| root.get(key).is_some()) {
        return None;
    }
    let members = root.as_object()?;
    let known = members
        .iter()
        .filter(|member| MESSAGE_KEYS.contains(&&*member.key) || member.key.starts_with("x-"));
    let is_plain = 2 * known.count() > members.len() && (root.get("schemaFormat").is_some() || is_schema(payload));
    Some(if is_plain { Kind::Message } else { Kind::PossibleMessage })
}

fn is_schema(payload: &Node) -> bool {
    let type_name = payload.get("type").and_then(Node::as_str);
    let properties = payload.get("properties").and_then(Node::as_object).unwrap_or_default();
    matches!(type_name, Some("object" | "array" | "string" | "integer" | "number" | "boolean"))
        || properties.iter().any(|property| property.node.as_object().is_some())
        || ["schemaFormat", "$ref", "allOf", "anyOf", "oneOf"]
            .iter()
            .any(|key| payload.get(key).is_some())
}

/// For a file that does not parse.
fn states_version(line: &str) -> bool {
    let value = line
        .strip_prefix("asyncapi:")
        .or(line.trim_start_matches([' ', '\t', '{']).strip_prefix("\"asyncapi\":"));
    value.is_some_and(|value| is_version(value.trim_start_matches([' ', '"', '\''])))
}

fn is_version(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}
