//! Writes a schema as one self-contained `.avsc`, with each named type defined where it is first used.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use crate::base::limits;
use crate::formats::avro::model::name;
use crate::formats::avro::model::{Field, Kind, Schema, Slot, Type, Word};
use crate::formats::document::Member;
use crate::formats::traits::Registrable;

/// New names for fields, by the record's full name and the field's name.
pub(crate) type Renames<'a> = HashMap<(&'a str, &'a str), &'a str>;

pub(super) fn canonical(schema: &Schema) -> String {
    let mut whole = whole(schema);
    whole.sort_all_objects();
    whole.to_string()
}

pub(super) fn inlined(schema: &Schema) -> Result<String, String> {
    if schema.reached().any(|(_, depth)| depth > limits::NESTING) {
        return Err(format!("as one text it would nest deeper than the limit of {} levels", limits::NESTING));
    }
    Ok(format!("{:#}", whole(schema)))
}

pub(super) fn registrable(schema: &Schema) -> Registrable {
    let Some(references) = &schema.references else {
        return Registrable { text: whole(schema).to_string(), references: Vec::new() };
    };
    let references = references
        .iter()
        .map(|(name, file)| (name.clone(), schema.sources[*file].path.clone()));
    Registrable { text: schema.sources[0].text.clone(), references: references.collect() }
}

fn whole(schema: &Schema) -> Value {
    Printer { schema, written: HashSet::default(), bare: None }.slot(schema.root, "")
}

/// Only what decoding needs: no docs, field aliases or properties, and so no logical types.
pub(crate) fn bare(schema: &Schema, renames: &Renames<'_>) -> Value {
    Printer { schema, written: HashSet::default(), bare: Some(renames) }.slot(schema.root, "")
}

struct Printer<'a> {
    schema: &'a Schema,
    written: HashSet<&'a str>,
    bare: Option<&'a Renames<'a>>,
}

impl<'a> Printer<'a> {
    fn slot(&mut self, slot: Slot, enclosing: &'a str) -> Value {
        let printed = &self.schema[slot];
        let mut object = Map::new();
        let is_error = matches!(&printed.kind, Kind::Record(record) if record.is_error) && self.bare.is_none();
        object.insert("type".into(), if is_error { "error" } else { printed.base() }.into());
        let namespace = name::namespace(printed.key());
        if let Some(named) = &printed.named {
            if !self.written.insert(printed.key()) {
                return if namespace == enclosing { printed.short_key() } else { printed.key() }.into();
            }
            object.insert("name".into(), printed.short_key().into());
            if namespace != enclosing {
                object.insert("namespace".into(), namespace.into());
            }
            self.doc(&mut object, named.doc.as_deref());
        }
        let mut set = |key: &str, value| drop(object.insert(key.into(), value));
        match &printed.kind {
            Kind::Union(union) => return union.branches.iter().map(|&branch| self.slot(branch, enclosing)).collect(),
            Kind::Primitive(_) if printed.properties.is_empty() || self.bare.is_some() => return printed.base().into(),
            Kind::Primitive(_) | Kind::Unresolved => {}
            Kind::Array(items) => set("items", self.slot(*items, enclosing)),
            Kind::Map(values) => set("values", self.slot(*values, enclosing)),
            Kind::Fixed(size) => set("size", (*size).into()),
            Kind::Record(record) => {
                set(
                    "fields",
                    record
                        .fields
                        .iter()
                        .map(|field| self.field(printed, field, namespace))
                        .collect(),
                );
            }
            Kind::Enum(enumeration) => {
                set("symbols", words(&enumeration.symbols));
                if let Some(default) = enumeration.default_symbol() {
                    set("default", (**default).into());
                }
            }
        }
        if !printed.aliases().is_empty() {
            let aliases = printed.aliases().iter().map(|alias| written_alias(&alias.text, namespace));
            object.insert("aliases".into(), aliases.collect());
        }
        self.properties(&mut object, &printed.properties);
        object.into()
    }

    fn field(&mut self, record: &'a Type, field: &'a Field, namespace: &'a str) -> Value {
        let renamed = self.bare.and_then(|renames| renames.get(&(record.key(), &*field.name.text)));
        let mut object = Map::new();
        object.insert("name".into(), renamed.copied().unwrap_or(&field.name.text).into());
        object.insert("type".into(), self.slot(field.slot, namespace));
        self.doc(&mut object, field.doc.as_deref());
        object.extend(field.default.as_ref().map(|default| ("default".into(), default.to_json())));
        object.extend(field.order.map(|order| ("order".into(), order.into())));
        if !field.aliases.is_empty() && self.bare.is_none() {
            object.insert("aliases".into(), words(&field.aliases));
        }
        self.properties(&mut object, &field.properties);
        object.into()
    }

    fn doc(&self, object: &mut Map<String, Value>, doc: Option<&str>) {
        if let (Some(doc), None) = (doc, self.bare) {
            object.insert("doc".into(), doc.into());
        }
    }

    fn properties(&self, object: &mut Map<String, Value>, properties: &[Member]) {
        if self.bare.is_none() {
            object.extend(plain(properties));
        }
    }
}

/// Properties as plain values, whose equality ignores the order of keys.
pub(crate) fn plain(properties: &[Member]) -> Map<String, Value> {
    properties
        .iter()
        .map(|member| (member.key.to_string(), member.node.to_json()))
        .collect()
}

fn words(words: &[Word]) -> Value {
    words.iter().map(|word| &*word.text).collect()
}

/// An alias without a dot would take on the type's namespace.
fn written_alias(full_name: &str, namespace: &str) -> String {
    if namespace.is_empty() || full_name.contains('.') {
        full_name.to_owned()
    } else {
        format!(".{full_name}")
    }
}
