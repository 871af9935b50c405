//! An Avro schema as a [`Structure`].

use super::codec::defaults::default_of;
use super::model::logical::{self, Logical};
use super::model::{self, Kind, Primitive, Schema, Type, TypeId};
use crate::base::{Budget, SchemaPath, Value, limits};
use crate::formats::domain::{Domain, Numbers, Quantity, Unit};
use crate::formats::structure::{Field, Form, Numbering, Part, Scalar, Structure, Symbol};

pub(super) fn structure(schema: &Schema) -> Option<Structure> {
    let mut budget = Budget::new(limits::COMPARISON_STEPS, limits::NESTING);
    Structure::build(schema.root.id, |&id, numbering| {
        let described = &schema.types[id];
        let logical = Logical::of(described);
        let name = described
            .named
            .as_ref()
            .map(|_| schema.type_path(&SchemaPath::default(), described));
        let fixed = described.fixed_size().filter(|&size| size <= 1024);
        Part {
            form: form(schema, described, numbering, &mut budget),
            names: name.iter().map(SchemaPath::to_string).collect(),
            at: schema.locate(described.name_place()),
            example: logical
                .and_then(|logical| logical.example(described))
                .or_else(|| fixed.map(|size| Value::Bytes(vec![b'a'; size]))),
            has_text_form: logical.is_some(),
            domain: domain(schema, id),
        }
    })
}

fn form(schema: &Schema, described: &Type, numbering: &mut Numbering<TypeId>, budget: &mut Budget) -> Form {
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
                .map(|declared| field(schema, declared, numbering, budget))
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

fn field(schema: &Schema, declared: &model::Field, numbering: &mut Numbering<TypeId>, budget: &mut Budget) -> Field {
    Field {
        name: declared.name.text.clone(),
        aliases: declared.aliases.iter().map(|alias| alias.text.clone()).collect(),
        number: None,
        part: numbering.id(declared.slot.id),
        at: schema.locate(declared.name_place()),
        is_always_sent: true,
        is_needed: declared.default.is_none(),
        default: default_of(schema, declared, budget),
        oneof: None,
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

fn domain(schema: &Schema, id: TypeId) -> Domain {
    const DAY_SECONDS: i128 = 24 * 60 * 60;
    let described = &schema.types[id];
    let logical = Logical::of(described);
    let numbers = match (logical, described.primitive()) {
        (Some(Logical::Decimal { precision, scale }), _) => Some(Numbers::Decimal { precision, scale }),
        (Some(Logical::Time { digits }), _) => Some(Numbers::Integers(0..=DAY_SECONDS * 10_i128.pow(digits) - 1)),
        (_, Some(Primitive::Int)) => Some(Numbers::Integers(i32::MIN.into()..=i32::MAX.into())),
        (_, Some(Primitive::Long)) => Some(Numbers::Integers(i64::MIN.into()..=i64::MAX.into())),
        (_, Some(Primitive::Float)) => Some(Numbers::Float),
        (_, Some(Primitive::Double)) => Some(Numbers::Double),
        _ => None,
    };
    let unit = match logical {
        Some(Logical::Date) => Some(Unit { quantity: Quantity::Date, digits: 0 }),
        Some(Logical::Time { digits }) => Some(Unit { quantity: Quantity::TimeOfDay, digits }),
        Some(Logical::Timestamp { digits, local: false }) => Some(Unit { quantity: Quantity::Instant, digits }),
        Some(Logical::Timestamp { digits, local: true }) => Some(Unit { quantity: Quantity::LocalInstant, digits }),
        _ => None,
    };
    let fallback = if let Kind::Enum(enumeration) = &described.kind {
        enumeration.default_symbol()
    } else {
        None
    };
    Domain {
        label: if logical.is_some() {
            logical::label(described)
        } else {
            schema.types.describe(id)
        },
        full_name: described.key().to_owned(),
        numbers,
        unit,
        size: described.fixed_size(),
        is_uuid: logical == Some(Logical::Uuid),
        fallback: fallback.cloned().map(Value::Symbol),
        ..Domain::default()
    }
}
