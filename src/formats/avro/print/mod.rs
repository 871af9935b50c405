//! Writes a schema as one self-contained `.avsc`, with each named type defined where it is first used.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use crate::formats::avro::model::name;
use crate::formats::avro::model::{Field, Kind, Schema, Slot, Type, Word};
use crate::formats::document::Member;

/// New names for fields, by the record's full name and the field's name.
pub(crate) type Renames<'a> = HashMap<(&'a str, &'a str), &'a str>;

pub(crate) fn whole(schema: &Schema) -> Value {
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
        let own = &self.schema[slot];
        let mut object = Map::new();
        let is_error = matches!(&own.kind, Kind::Record(record) if record.is_error) && self.bare.is_none();
        object.insert("type".into(), if is_error { "error" } else { own.base() }.into());
        let namespace = name::namespace(own.key());
        if let Some(named) = &own.named {
            if !self.written.insert(own.key()) {
                return if namespace == enclosing { own.short_key() } else { own.key() }.into();
            }
            object.insert("name".into(), own.short_key().into());
            if namespace != enclosing {
                object.insert("namespace".into(), namespace.into());
            }
            self.doc(&mut object, named.doc.as_deref());
        }
        let mut set = |key: &str, value| drop(object.insert(key.into(), value));
        match &own.kind {
            Kind::Union(union) => return union.branches.iter().map(|&branch| self.slot(branch, enclosing)).collect(),
            Kind::Primitive(_) if own.properties.is_empty() || self.bare.is_some() => return own.base().into(),
            Kind::Primitive(_) | Kind::Unresolved => {}
            Kind::Array(items) => set("items", self.slot(*items, enclosing)),
            Kind::Map(values) => set("values", self.slot(*values, enclosing)),
            Kind::Fixed(size) => set("size", (*size).into()),
            Kind::Record(record) => {
                set("fields", record.fields.iter().map(|field| self.field(own, field, namespace)).collect());
            }
            Kind::Enum(enumeration) => {
                set("symbols", words(&enumeration.symbols));
                if let Some(default) = enumeration.default {
                    set("default", (*enumeration.symbols[default].text).into());
                }
            }
        }
        if !own.aliases().is_empty() {
            object.insert("aliases".into(), words(own.aliases()));
        }
        self.properties(&mut object, &own.properties);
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
        object.extend(doc.filter(|_| self.bare.is_none()).map(|doc| ("doc".into(), doc.into())));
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
