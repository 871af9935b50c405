//! Quick looks at a file, which also work on a broken one: how it links to others, and what it is known by.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::index::{Index, SCHEMA_MEMBER};
use super::names::{self, Document, Mention, Need};
use super::unit::{Item, Syntax};
use crate::base::{RelPath, Source};
use crate::formats::avro::model::{Primitive, name};
use crate::formats::document::Node;
use crate::formats::{Outline, Shape};

pub(crate) fn outline(source: &Source) -> Outline {
    match Syntax::of(source) {
        Syntax::Schema => outline_of_schema(source),
        syntax => outline_of_unit(source, &Index::of(source, syntax)),
    }
}

/// A name under `[references]` is a type's full name, or the path in an import.
pub(crate) fn link_keys(name: &str) -> Vec<String> {
    std::iter::once(name.to_owned()).chain(import_key(name)).collect()
}

/// Keys are full names, so that a thousand namespaces may each have a type `Meta`. The namespaces of a broken file
/// are not known, so its keys are the names as they are written.
fn outline_of_schema(source: &Source) -> Outline {
    let Ok(document) = Document::shared(source) else {
        let defines = distinct(values_of_name(&source.text).map(name::simple));
        return Outline { defines, uses: distinct(quoted_texts(&source.text)), ..Outline::default() };
    };
    Outline {
        defines: distinct(document.names.defined.keys().map(|name| &**name)),
        uses: distinct(document.names.needed.iter().flat_map(Need::spellings)),
        identities: document.names.outermost.clone(),
        ..Outline::default()
    }
}

/// Other files reach the types of IDL or a protocol only by importing it, so it defines no key but its file name.
fn outline_of_unit(source: &Source, index: &Index) -> Outline {
    let mut paths: Vec<&str> = index.unit.imports.iter().map(|import| &*import.path).collect();
    if index.unit.error.is_some() {
        // The parser stopped, and any string after that place may be an import.
        paths.extend(quoted_texts(&source.text));
    }
    let uses = paths.into_iter().filter_map(import_key);
    let members = index.members();
    let identities = members.iter().filter(|member| *member != SCHEMA_MEMBER).cloned().collect();
    Outline { uses: uses.collect(), identities, members, ..Outline::default() }
}

fn import_key(path: &str) -> Option<String> {
    let file_name = path.rsplit('/').find(|part| !matches!(*part, "" | "."))?;
    Some(RelPath::new(file_name).file_prefix().to_owned())
}

pub(crate) fn shapes(source: &Source) -> Vec<Shape> {
    let syntax = Syntax::of(source);
    if syntax == Syntax::Schema {
        return vec![shape_of_schema(source)];
    }
    let index = Index::of(source, syntax);
    let definitions = Definitions::of(index.unit.items.iter().map(|item| (&item.node, &*item.namespace)));
    let members = index.members();
    if members.is_empty() {
        return vec![Shape::default()];
    }
    let shape_of = |member: String| {
        let shape = match &index.unit.schema {
            Some(Item { node, namespace }) if member == SCHEMA_MEMBER => {
                Shape { parts: definitions.parts_reached_from(uses_in(node, namespace)), ..Shape::default() }
            }
            _ => definitions.shape(vec![member.clone()]),
        };
        Shape { member: Some(member), ..shape }
    };
    members.into_iter().map(shape_of).collect()
}

fn shape_of_schema(source: &Source) -> Shape {
    match Document::shared(source) {
        Ok(document) => Definitions::of([(&document.root, "")]).shape(document.names.outermost.clone()),
        Err(_) => Shape { parts: distinct(values_of_name(&source.text).map(name::simple)), ..Shape::default() },
    }
}

/// The named types of one file, by full name.
struct Definitions(HashMap<String, Definition>);

struct Definition {
    aliases: Vec<String>,
    /// The names of its fields or symbols.
    parts: Vec<String>,
    /// The named types that its fields hold.
    uses: Vec<String>,
}

impl Definitions {
    fn of<'a>(schemas: impl IntoIterator<Item = (&'a Node, &'a str)>) -> Self {
        let mut definitions = HashMap::default();
        for (schema, namespace) in schemas {
            names::for_each_mention(schema, namespace, &mut |mention| {
                if let Mention::Definition { full_name, node, .. } = mention {
                    definitions.insert(full_name.to_owned(), Definition::of(node, name::namespace(full_name)));
                }
            });
        }
        Self(definitions)
    }

    fn shape(&self, names: Vec<String>) -> Shape {
        let definitions = names.iter().filter_map(|name| self.0.get(name));
        let aliases = definitions.flat_map(|definition| definition.aliases.clone()).collect();
        Shape { aliases, parts: self.parts_reached_from(names.clone()), names, member: None }
    }

    /// Follows names within the file, so that IDL has the parts of the `.avsc` that it compiles to.
    fn parts_reached_from(&self, mut waiting: Vec<String>) -> Vec<String> {
        let mut parts = BTreeSet::new();
        let mut seen = HashSet::default();
        while let Some(full_name) = waiting.pop() {
            let simple = name::simple(&full_name);
            parts.insert(simple.to_owned());
            let definition = self.0.get(&full_name).or_else(|| self.0.get(simple));
            if let Some(definition) = definition
                && seen.insert(full_name)
            {
                parts.extend(definition.parts.iter().cloned());
                waiting.extend(definition.uses.iter().cloned());
            }
        }
        parts.into_iter().collect()
    }
}

impl Definition {
    fn of(node: &Node, namespace: &str) -> Self {
        let strings = |key| names::list(node, key).iter().filter_map(Node::as_str);
        let fields = names::list(node, "fields");
        let field_names = fields.iter().filter_map(|field| field.get("name")?.as_str());
        let field_types = fields.iter().filter_map(|field| field.get("type"));
        Self {
            aliases: strings("aliases").map(|alias| name::of_definition(alias, namespace)).collect(),
            parts: field_names.chain(strings("symbols")).map(str::to_owned).collect(),
            uses: field_types.flat_map(|field_type| uses_in(field_type, namespace)).collect(),
        }
    }
}

/// The full names that `schema` uses or defines, without going into any definition.
fn uses_in(schema: &Node, namespace: &str) -> Vec<String> {
    if let Some(branches) = schema.as_array() {
        return branches.iter().flat_map(|branch| uses_in(branch, namespace)).collect();
    }
    let Some(kind) = schema.get("type").unwrap_or(schema).as_str() else { return Vec::new() };
    if let Some(element) = schema.get("items").or(schema.get("values")) {
        uses_in(element, namespace)
    } else if names::defines_name(kind) {
        names::full_name(schema, namespace).into_iter().collect()
    } else if Primitive::named(kind).is_some() {
        Vec::new()
    } else {
        vec![name::qualify(kind, namespace)]
    }
}

/// The text after each `"name":`.
fn values_of_name(text: &str) -> impl Iterator<Item = &str> {
    text.split("\"name\"").skip(1).filter_map(|rest| {
        let value = rest.trim_start().strip_prefix(':')?.trim_start();
        value.strip_prefix('"')?.split('"').next()
    })
}

/// Every word-like text between two quotes, whichever of them opens a string: a broken file may have lost one.
fn quoted_texts(text: &str) -> impl Iterator<Item = &str> {
    text.split('"')
        .filter(|piece| piece.contains(char::is_alphabetic) && !piece.contains(['\n', '\r']))
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names: BTreeSet<&str> = names.filter(|name| !name.is_empty()).collect();
    names.into_iter().map(str::to_owned).collect()
}
