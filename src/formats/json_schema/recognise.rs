//! Quick looks at a file: whether it is a JSON Schema at all, and what it links to.

use memchr::memmem;

use super::file;
use super::keyword::{self, Keyword, Type};
use super::read::{decoded, key_of};
use crate::base::Source;
use crate::formats::document::{Member, Node};
use crate::formats::traits::Outline;

/// Top-level keys of documents that hold schemas, or look like one, without being one.
const OTHER_DOCUMENTS: [&str; 6] = ["openapi", "swagger", "asyncapi", "apiVersion", "protocol", "fields"];

/// A schema that neither its name nor its `$schema` gives away has one of these at the top level.
const TELLING: [&str; 9] = ["type", "properties", "allOf", "anyOf", "oneOf", "$ref", "enum", "definitions", "$defs"];

pub(super) fn recognises(source: &Source) -> bool {
    let named = has_schema_name(source);
    let keys = top_level(source);
    let has = |names: &[&str]| keys.iter().any(|(key, _)| names.contains(key));
    let declares_draft = |(key, value): &(&str, &str)| *key == "$schema" && names_a_draft(value);
    if keys.iter().any(declares_draft) {
        return true;
    }
    let is_foreign_type = |(key, value): &(&str, &str)| {
        *key == "type" && value.starts_with(char::is_alphabetic) && Type::named(value).is_none()
    };
    if has(&OTHER_DOCUMENTS) || !named && (!has(&TELLING) || keys.iter().any(is_foreign_type)) {
        return false;
    }
    let Ok(root) = file::parse(source) else { return named };
    let Some(members) = root.as_object() else { return named && root.as_bool().is_some() };
    let known = members.iter().filter(|member| is_schema_key(&member.key)).count();
    let foreign = members
        .iter()
        .filter(|member| !is_schema_key(&member.key) && !member.key.starts_with("x-"))
        .count();
    let typed = root.get("type").is_some_and(names_types);
    let structured = ["properties", "allOf", "anyOf", "oneOf", "items"]
        .iter()
        .any(|key| holds_schemas(&root, key));
    if source.path.extension().is_none() {
        return typed && structured && foreign == 0;
    }
    let plain = || {
        root.get("items").is_none_or(is_schema_like) && typed
            || ["definitions", "$defs"].iter().any(|key| holds_schemas(&root, key))
            || root.get("$ref").is_some_and(|target| target.as_str().is_some())
            || root.get("enum").is_some_and(|values| values.as_array().is_some())
    };
    named && (typed || foreign <= known) || structured && (typed || foreign < known) || foreign == 0 && plain()
}

/// `order.schema.json`, `order.schema.v2.yaml`, `order.jsonschema.json`.
fn has_schema_name(source: &Source) -> bool {
    let mut inner = source.path.file_name().split('.').skip(1);
    inner.any(|part| part.eq_ignore_ascii_case("schema") || part.eq_ignore_ascii_case("jsonschema"))
}

fn names_a_draft(uri: &str) -> bool {
    let address = uri
        .split_once(':')
        .map_or(uri, |(_, address)| address)
        .trim_start_matches(['/', '\\']);
    let page = address
        .strip_prefix("json-schema.org")
        .map(|page| page.trim_start_matches(['/', '\\']));
    page.is_some_and(|page| page.starts_with("draft") || page.starts_with("schema"))
}

fn is_schema_key(key: &str) -> bool {
    Keyword::named(key).is_some()
        || keyword::is_annotation(key)
        || ["definitions", "dependencies", "$anchor", "$dynamicAnchor"].contains(&key)
}

fn names_types(node: &Node) -> bool {
    let is_name = |node: &Node| node.as_str().and_then(Type::named).is_some();
    is_name(node) || node.as_array().is_some_and(|names| names.iter().any(is_name))
}

fn is_schema_like(node: &Node) -> bool {
    let constrains = |member: &Member| Keyword::named(&member.key).is_some();
    match node.get("type") {
        Some(names) => names_types(names),
        None => node.as_object().is_some_and(|members| members.iter().any(constrains)),
    }
}

/// Whether `key` holds schemas. One is enough among objects, so that a slip in another is reported, not skipped.
fn holds_schemas(root: &Node, key: &str) -> bool {
    let Some(node) = root.get(key) else { return false };
    let inner: Vec<&Node> = match node.as_object() {
        Some(_) if key == "items" => vec![node],
        Some(members) => members.iter().map(|member| &member.node).collect(),
        None => node.as_array().unwrap_or_default().iter().collect(),
    };
    let objects = inner
        .iter()
        .filter(|node| node.as_object().is_some() || node.as_bool().is_some())
        .count();
    inner.iter().any(|node| is_schema_like(node)) && objects * 2 >= inner.len()
}

pub(super) fn outline(source: &Source) -> Outline {
    let text = &source.text;
    let keys_after = |words: &[&str]| {
        let ends = words
            .iter()
            .flat_map(|word| memmem::find_iter(text.as_bytes(), word).map(|at| at + word.len()));
        let values = ends.filter_map(|end| text[end..].trim_start_matches(['"', '\'', ' ']).strip_prefix(':'));
        let addresses = values.filter_map(|value| scalar(value).split('#').next());
        let mut keys: Vec<String> = addresses.flat_map(link_keys).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    };
    let mut ids = top_level(source)
        .into_iter()
        .filter(|(key, id)| ["$id", "id"].contains(key) && !id.is_empty());
    let id = ids.next().map(|(_, id)| id.trim_end_matches('#').replace("\\/", "/"));
    Outline {
        defines: id.iter().flat_map(|id| link_keys(id)).collect(),
        uses: keys_after(&["$ref", "$dynamicRef"]),
        identities: id.into_iter().collect(),
        members: Vec::new(),
    }
}

/// The key as written, and as a file would be called.
fn link_keys(address: &str) -> Vec<String> {
    let mut keys = vec![key_of(address).to_owned(), key_of(&decoded(address)).to_owned()];
    keys.dedup();
    keys.retain(|key| !key.is_empty());
    keys
}

/// The string or plain YAML scalar at the start of `text`, with any escapes left in.
fn scalar(text: &str) -> &str {
    let text = text.trim_start();
    let text = text
        .strip_prefix(['>', '|'])
        .map_or(text, |block| block.trim_start_matches(['-', '+']).trim_start());
    let (body, ends): (_, &[char]) = match text.chars().next() {
        Some('"') => (&text[1..], &['"', '\n']),
        Some('\'') => (&text[1..], &['\'', '\n']),
        _ => (text, &['\n', '\r', ',', '{', '}', '[', ']']),
    };
    let value = body.split(ends).next().unwrap_or_default();
    value.split(" #").next().unwrap_or_default().trim_end()
}

/// The keys of the top-level object with their values, where those are scalars. It builds no tree and never fails.
fn top_level(source: &Source) -> Vec<(&str, &str)> {
    let text = source.text.trim_start();
    if file::is_yaml(source) && !text.starts_with('{') {
        let lines = text.lines().filter(|line| !line.starts_with([' ', '\t', '#', '-']));
        return lines
            .filter_map(|line| line.split_once(':'))
            .map(|(key, value)| (scalar(key), scalar(value)))
            .collect();
    }
    if !text.starts_with(['{', '/']) {
        return Vec::new();
    }
    let (bytes, mut keys) = (text.as_bytes(), Vec::new());
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'[' if depth == 0 => break,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => break,
            b'}' | b']' => depth -= 1,
            b'"' => {
                let Some(end) = closing_quote(bytes, at) else { break };
                if depth == 1
                    && let Some(value) = text[end + 1..].trim_start().strip_prefix(':').map(str::trim_start)
                {
                    keys.push((&text[at..end], if value.starts_with('"') { scalar(value) } else { "" }));
                }
                at = end + 1;
            }
            _ => {}
        }
    }
    keys
}

fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}
