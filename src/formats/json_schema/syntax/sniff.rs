//! Whether a file is a JSON Schema, by its name and its top level.
//!
//! Nothing marks a schema for certain but a `$schema` at json-schema.org. Without that, a message or a config file
//! can have the same keys, so the test is whether their values are what a schema would hold.

use std::sync::Arc;

use super::file::{self, File};
use super::keyword::{Keyword, Type, is_schema_key};
use super::scan::{self, Key};
use crate::base::Source;
use crate::formats::document::Node;

/// Top-level keys of documents that hold schemas, or look like one, without being one.
const OTHER_DOCUMENTS: [&str; 6] = ["openapi", "swagger", "asyncapi", "apiVersion", "protocol", "fields"];

/// Keys whose values are the schemas of a message's parts.
const STRUCTURE: [&str; 7] = ["properties", "patternProperties", "allOf", "anyOf", "oneOf", "items", "prefixItems"];

const DEFINITIONS: [&str; 2] = ["definitions", "$defs"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    Schema,
    /// It has a schema's keywords, and does not parse or has too much else.
    Doubtful,
    Other,
}

pub(crate) fn recognises(source: &Source) -> bool {
    let keys = scan::top_level_keys(source);
    if keys.iter().any(declares_draft) {
        return true;
    }
    !is_ruled_out(source, &keys) && likeness(source, &keys) == Likeness::Schema
}

pub(crate) fn resembles(source: &Source) -> bool {
    likeness(source, &scan::top_level_keys(source)) != Likeness::Other
}

/// Whether the file is a collection of parts for other schemas, and by itself describes no message.
pub(crate) fn holds_only_definitions(source: &Arc<Source>) -> bool {
    let has_definitions = DEFINITIONS.iter().any(|key| source.text.contains(key));
    let Some(Ok(File { root, .. })) = has_definitions.then(|| File::shared(source)) else { return false };
    let constrains = |key: &str| key != "type" && !DEFINITIONS.contains(&key) && Keyword::named(key).is_some();
    DEFINITIONS.iter().any(|key| holds_schemas(&root, key))
        && !root
            .as_object()
            .unwrap_or_default()
            .iter()
            .any(|member| constrains(&member.key))
}

/// Spares most files that are no schema from being parsed.
fn is_ruled_out(source: &Source, keys: &[Key<'_>]) -> bool {
    let has_type = keys.iter().any(|key| key.name == "type");
    if is_other_document(keys) && !has_type {
        return true;
    }
    if has_schema_name(source) {
        return false;
    }
    if file::is_yaml(source) {
        // Flow style and merges hide keys from the scan, and an escape hides them from this search.
        let mut words = ["$schema", "type", "$ref", "enum", "\\"]
            .iter()
            .chain(&STRUCTURE)
            .chain(&DEFINITIONS);
        return !words.any(|word| source.text.contains(word));
    }
    !keys.iter().any(is_telling)
}

fn is_telling(key: &Key<'_>) -> bool {
    match key.name {
        "type" | "$ref" | "enum" => true,
        "$schema" => is_house_metaschema(key.text),
        name => STRUCTURE.contains(&name) || DEFINITIONS.contains(&name) || name.contains('\\'),
    }
}

fn is_other_document(keys: &[Key<'_>]) -> bool {
    keys.iter().any(|key| OTHER_DOCUMENTS.contains(&key.name))
}

fn likeness(source: &Source, keys: &[Key<'_>]) -> Likeness {
    let is_named = has_schema_name(source);
    match file::parse(source) {
        Ok(root) if root.as_object().is_some() => likeness_of_object(&root, is_named),
        Ok(root) if is_named && root.as_bool().is_some() => Likeness::Schema,
        // The registry's parser stops after the first value, which of a fragment with no braces is the first key.
        Ok(root) if is_named && source.text[root.span.end()..].trim_start().starts_with(':') => Likeness::Doubtful,
        Ok(_) => Likeness::Other,
        Err(_) if is_other_document(keys) => Likeness::Other,
        Err(_) if is_named => Likeness::Schema,
        Err(_) if has_keywords_in_text(source, keys) => Likeness::Doubtful,
        Err(_) => Likeness::Other,
    }
}

fn likeness_of_object(root: &Node, is_named: bool) -> Likeness {
    let members = root.as_object().unwrap_or_default();
    let metaschema = root.get("$schema").and_then(Node::as_str);
    let is_typed = root.get("type").is_some_and(names_types);
    let is_structured = STRUCTURE.iter().any(|key| holds_schemas(root, key));
    if metaschema.is_some_and(names_a_draft) || is_typed && is_structured {
        return Likeness::Schema;
    }
    if OTHER_DOCUMENTS.iter().any(|key| root.get(key).is_some()) {
        return Likeness::Other;
    }
    let known = members.iter().filter(|member| is_schema_key(&member.key)).count();
    let foreign = members
        .iter()
        .filter(|member| !is_schema_key(&member.key) && !member.key.starts_with("x-"))
        .count();
    if is_named && (is_typed || foreign <= known) {
        return Likeness::Schema;
    }
    // GeoJSON, a package.json and many messages have a `type` of their own.
    if !is_typed && root.get("type").and_then(Node::as_str).is_some() {
        return if is_structured { Likeness::Doubtful } else { Likeness::Other };
    }
    let defines = DEFINITIONS.iter().any(|key| holds_schemas(root, key));
    // Avro writes an array's items as a type's name.
    let is_plain_type = is_typed && root.get("items").is_none_or(|items| items.as_str().is_none());
    let has_keywords = is_plain_type
        || is_structured
        || defines
        || root.get("$ref").and_then(Node::as_str).is_some()
        || root.get("enum").and_then(Node::as_array).is_some();
    let has_metaschema = metaschema.is_some_and(is_house_metaschema);
    let is_distinctive = has_metaschema || is_structured || is_plain_type && has_constraint_of_its_type(root);
    let is_schema = has_keywords && (foreign == 0 || has_metaschema) || is_distinctive && foreign < known;
    if is_schema {
        Likeness::Schema
    } else if is_structured || defines {
        Likeness::Doubtful
    } else {
        Likeness::Other
    }
}

/// For a file that does not parse.
fn has_keywords_in_text(source: &Source, top_level: &[Key<'_>]) -> bool {
    let is_keyword = |key: &Key<'_>| match key.name {
        "type" => Type::named(key.text).is_some(),
        "$schema" => names_a_draft(key.text) || is_house_metaschema(key.text),
        name => ["allOf", "anyOf", "oneOf", "$defs"].contains(&name),
    };
    if top_level.iter().any(is_keyword) {
        return true;
    }
    // A stray quote or bracket derails the scan of the top level, so the keys of all levels count too.
    let is_json = source.path.has_extension("json") || source.text.trim_start().starts_with('{');
    let has_structure = |key: &Key<'_>| key.name == "properties" || DEFINITIONS.contains(&key.name);
    let is_structured = if is_json {
        scan::all_keys(source).any(|key| has_structure(&key))
    } else {
        top_level.iter().any(has_structure)
    };
    is_structured && scan::all_keys(source).any(|key| is_keyword(&key))
}

/// `order.schema.json`, `order.schema.v2.yaml`, `order.jsonschema.json`.
fn has_schema_name(source: &Source) -> bool {
    let mut inner = source.path.file_name().split('.').skip(1);
    inner.any(|part| part.eq_ignore_ascii_case("schema") || part.eq_ignore_ascii_case("jsonschema"))
}

fn declares_draft(key: &Key<'_>) -> bool {
    key.name == "$schema" && names_a_draft(key.text)
}

/// The URI may come from the scan, with its slashes still escaped.
fn names_a_draft(uri: &str) -> bool {
    let address = uri.split_once(':').map_or(uri, |(_, address)| address);
    let Some(page) = address.trim_start_matches(['/', '\\']).strip_prefix("json-schema.org") else { return false };
    let page = page.trim_start_matches(['/', '\\']);
    page.starts_with("draft") || page.starts_with("schema")
}

/// A message names its schema under `$schema` too, so the URI has to say that it describes schemas.
fn is_house_metaschema(uri: &str) -> bool {
    let letters: String = uri.chars().filter(char::is_ascii_alphabetic).collect();
    let letters = letters.to_ascii_lowercase();
    ["jsonschema", "metaschema", "draft", "dialect"]
        .iter()
        .any(|word| letters.contains(word))
}

fn names_types(node: &Node) -> bool {
    let is_name = |node: &Node| node.as_str().and_then(Type::named).is_some();
    is_name(node) || node.as_array().is_some_and(|names| names.iter().any(is_name))
}

/// Such as `additionalProperties` beside `"type": "object"`.
fn has_constraint_of_its_type(root: &Node) -> bool {
    let Some(name) = root.get("type").and_then(Node::as_str).and_then(Type::named) else { return false };
    let members = root.as_object().unwrap_or_default();
    let mut keywords = members.iter().filter_map(|member| Keyword::named(&member.key));
    keywords.any(|keyword| keyword.group() == Some(name.group()))
}

fn is_schema_like(node: &Node) -> bool {
    match node.get("type") {
        Some(names) => names_types(names),
        None => node
            .as_object()
            .unwrap_or_default()
            .iter()
            .any(|member| Keyword::named(&member.key).is_some()),
    }
}

/// Whether `key` holds schemas. One is enough among objects, so that a slip in another is reported, not skipped.
fn holds_schemas(root: &Node, key: &str) -> bool {
    let Some(node) = root.get(key) else { return false };
    let values: Vec<&Node> = match node.as_object() {
        Some(_) if key == "items" => vec![node],
        Some(members) => members.iter().map(|member| &member.node).collect(),
        None => node.as_array().unwrap_or_default().iter().collect(),
    };
    let objects = values
        .iter()
        .filter(|node| node.as_object().is_some() || node.as_bool().is_some())
        .count();
    values.iter().any(|node| is_schema_like(node)) && objects * 2 >= values.len()
}
