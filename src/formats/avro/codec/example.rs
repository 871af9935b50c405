//! A message that is written as JSON: as `show` prints it, or in Avro's JSON encoding.

use super::encode::encode;
use crate::base::{Name, Value};
use crate::formats::avro::model::logical::Logical;
use crate::formats::avro::model::{Kind, Primitive, Schema, Slot, Type, Union};

/// What fits no type is left as it is, for the encoder to refuse.
pub(super) fn read(schema: &Schema, slot: Slot, json: &Value) -> Value {
    let expected = &schema[slot];
    match (&expected.kind, json) {
        (Kind::Union(union), _) => match wrapped(schema, union, json).or_else(|| unwrapped(schema, union, json)) {
            Some((position, inner)) => Value::Branch(position, Box::new(read(schema, union.branches[position], inner))),
            None if matches!(json, Value::Record(_)) => json.clone(),
            None => unfit(),
        },
        (Kind::Array(slot), Value::List(items)) => items.iter().map(|item| read(schema, *slot, item)).collect(),
        (Kind::Map(slot), Value::Record(members)) => Value::Record(
            members
                .iter()
                .map(|(key, value)| (key.clone(), read(schema, *slot, value)))
                .collect(),
        ),
        (Kind::Record(record), Value::Record(members)) => {
            let field = |(name, value): &(Name, Value)| match record.position(name) {
                Some(position) => (name.clone(), read(schema, record.fields[position].slot, value)),
                None => (name.clone(), value.clone()),
            };
            Value::Record(members.iter().map(field).collect())
        }
        _ => scalar(expected, json).unwrap_or_else(|| json.clone()),
    }
}

fn scalar(expected: &Type, json: &Value) -> Option<Value> {
    match (Logical::of(expected), json) {
        (Some(decimal @ Logical::Decimal { .. }), Value::String(_) | Value::Integer(_) | Value::Decimal(_)) => {
            // Avro's JSON has a decimal's raw bytes, which can look like digits, so only a number counts.
            let digits = if let Value::String(text) = json { text.clone() } else { json.to_string() };
            Some(decimal.parse(&digits, expected).unwrap_or_else(unfit))
        }
        (Some(logical), Value::String(text)) => logical.parse(text, expected),
        (None, Value::String(text)) => match expected.kind {
            Kind::Primitive(Primitive::Bytes) | Kind::Fixed(_) => text
                .chars()
                .map(|letter| u8::try_from(letter).ok())
                .collect::<Option<_>>()
                .map(Value::Bytes),
            Kind::Primitive(Primitive::Float | Primitive::Double) => {
                text.parse().ok().filter(|number: &f64| !number.is_finite()).map(Value::Double)
            }
            _ => None,
        },
        _ => None,
    }
}

/// A value of no type, in the place of text that the encoder would take for bytes.
fn unfit() -> Value {
    Value::Decimal("".into())
}

/// `{"string": "a"}`
fn wrapped<'v>(schema: &Schema, union: &Union, json: &'v Value) -> Option<(usize, &'v Value)> {
    let Value::Record(members) = json else { return None };
    let [(name, inner)] = &members[..] else { return None };
    let is_named = |slot: &Slot| schema[*slot].key() == &**name && takes(schema, *slot, inner);
    Some((union.branches.iter().position(is_named)?, inner))
}

fn unwrapped<'v>(schema: &Schema, union: &Union, json: &'v Value) -> Option<(usize, &'v Value)> {
    let fitting = union
        .branches
        .iter()
        .enumerate()
        .filter(|(_, slot)| takes(schema, **slot, json));
    // These take any object, any text and any number, so a branch that is more particular comes first.
    let takes_much = |of: &Type| {
        matches!(of.kind, Kind::Map(_) | Kind::Primitive(Primitive::Bytes | Primitive::Float | Primitive::Double))
    };
    Some((fitting.min_by_key(|(_, slot)| takes_much(&schema[**slot]))?.0, json))
}

/// Looks one level deep, which keeps the work linear.
fn takes(schema: &Schema, slot: Slot, json: &Value) -> bool {
    match (&schema[slot].kind, json) {
        (Kind::Array(_), Value::List(_)) | (Kind::Map(_), Value::Record(_)) => true,
        (Kind::Record(record), Value::Record(members)) => {
            members.iter().all(|(name, _)| record.position(name).is_some())
                && record
                    .fields
                    .iter()
                    .all(|field| field.default.is_some() || json.field(&field.name.text).is_some())
        }
        (_, Value::List(_) | Value::Record(_)) => false,
        _ => encode(schema, slot, &read(schema, slot, json)).is_ok(),
    }
}
