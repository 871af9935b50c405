//! An Avro schema as a [`Structure`].

use super::model::logical::Logical;
use super::model::{self, Kind, Primitive, Schema, Type, TypeId};
use crate::base::{SchemaPath, Value};
use crate::formats::structure::{Field, Form, Numbering, Part, Scalar, Structure, Symbol};

pub(super) fn structure(schema: &Schema) -> Option<Structure> {
    Structure::build(schema.root.id, |&id, numbering| {
        let described = &schema.types[id];
        let logical = Logical::of(described);
        let name = described
            .named
            .as_ref()
            .map(|_| schema.type_path(&SchemaPath::default(), described));
        let fixed = described.fixed_size().filter(|&size| size <= 1024);
        Part {
            form: form(schema, described, numbering),
            names: name.iter().map(SchemaPath::to_string).collect(),
            at: schema.locate(described.name_place()),
            example: logical
                .and_then(|logical| logical.example(described))
                .or_else(|| fixed.map(|size| Value::Bytes(vec![b'a'; size]))),
            has_text_form: logical.is_some(),
        }
    })
}

fn form(schema: &Schema, described: &Type, numbering: &mut Numbering<TypeId>) -> Form {
    match &described.kind {
        Kind::Primitive(primitive) => Form::Scalar(scalar(*primitive)),
        Kind::Fixed(_) => Form::Scalar(Scalar::Bytes),
        Kind::Array(items) => Form::List(numbering.id(items.id)),
        Kind::Map(values) => Form::Map(numbering.id(values.id)),
        Kind::Union(union) => Form::Union(union.branches.iter().map(|branch| numbering.id(branch.id)).collect()),
        Kind::Record(record) => Form::Record(
            record
                .fields
                .iter()
                .map(|declared| field(schema, declared, numbering))
                .collect(),
        ),
        Kind::Enum(enumeration) => {
            let symbols = enumeration.symbols.iter().map(|word| Symbol {
                value: Value::Symbol(word.text.clone()),
                number: None,
                at: schema.locate(described.place.with(word.span)),
            });
            Form::Symbols(symbols.collect())
        }
        Kind::Unresolved => Form::Any,
    }
}

fn field(schema: &Schema, declared: &model::Field, numbering: &mut Numbering<TypeId>) -> Field {
    Field {
        name: declared.name.text.clone(),
        aliases: declared.aliases.iter().map(|alias| alias.text.clone()).collect(),
        number: None,
        part: numbering.id(declared.slot.id),
        at: schema.locate(declared.name_place()),
        is_always_sent: true,
        is_needed: declared.default.is_none(),
    }
}

fn scalar(primitive: Primitive) -> Scalar {
    match primitive {
        Primitive::Null => Scalar::Null,
        Primitive::Boolean => Scalar::Boolean,
        Primitive::Int | Primitive::Long => Scalar::Integer,
        Primitive::Float | Primitive::Double => Scalar::Number,
        Primitive::Bytes => Scalar::Bytes,
        Primitive::String => Scalar::Text,
    }
}
