//! A message that is written as JSON: as `show` prints it, or in Protobuf's JSON form.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT};

use super::json::map_parts;
use crate::base::{Name, Value};
use crate::formats::protobuf::model::{Cardinality, MessageRef, Schema, WireField, WireKind};
use crate::formats::protobuf::syntax::Scalar;

/// What fits no type is left as it is, for the encoder to refuse.
pub(super) fn read(message: MessageRef<'_>, json: &Value) -> Value {
    let Value::Record(members) = json else { return well_known(message, json).unwrap_or_else(|| json.clone()) };
    let (schema, wire) = (message.schema, message.wire());
    let member = |(name, value): &(Name, Value)| {
        let by_json_name = || wire.fields.iter().find(|field| schema.field(field.id).json_name() == **name);
        match wire.by_name(name).or_else(by_json_name) {
            Some(field) => (field.name.clone(), read_field(schema, field, value)),
            None => (name.clone(), value.clone()),
        }
    };
    Value::Record(members.iter().map(member).collect())
}

fn read_field(schema: &Schema, field: &WireField, json: &Value) -> Value {
    match (field.cardinality, json, map_parts(schema, field)) {
        (_, Value::Null, _) => Value::Null,
        (Cardinality::List, Value::List(items), _) => items.iter().map(|item| read_one(schema, field, item)).collect(),
        (Cardinality::Map, Value::Record(members), Some([key_field, value_field])) => {
            let entry = |(key, value): &(Name, Value)| {
                (read_one(schema, key_field, &Value::from(&**key)), read_one(schema, value_field, value))
            };
            Value::Map(members.iter().map(entry).collect())
        }
        _ => read_one(schema, field, json),
    }
}

fn read_one(schema: &Schema, field: &WireField, json: &Value) -> Value {
    match (field.kind, json) {
        (WireKind::Message(id), _) => read(schema.message(id), json),
        (WireKind::Scalar(scalar), Value::String(text)) => from_text(scalar, text),
        _ => json.clone(),
    }
}

fn from_text(scalar: Scalar, text: &str) -> Value {
    let parsed = match scalar {
        Scalar::String => None,
        Scalar::Bytes => {
            let bytes = STANDARD_PAD_INDIFFERENT
                .decode(text)
                .or_else(|_| URL_SAFE_PAD_INDIFFERENT.decode(text));
            // The encoder would take other text for its UTF-8 bytes, and takes no list.
            Some(bytes.map_or(Value::List(Vec::new()), Value::Bytes))
        }
        Scalar::Bool => text.parse().ok().map(Value::Bool),
        Scalar::Float | Scalar::Double => text.parse().ok().map(Value::Double),
        _ => text.parse().ok().map(Value::Integer),
    };
    parsed.unwrap_or_else(|| text.into())
}

/// The types that JSON writes as one scalar.
fn well_known(message: MessageRef<'_>, json: &Value) -> Option<Value> {
    let time = |seconds: i64, nanos: i32| {
        Value::Record(vec![("seconds".into(), seconds.into()), ("nanos".into(), i64::from(nanos).into())])
    };
    match (message.full_name().strip_prefix("google.protobuf.")?, json) {
        ("Timestamp", Value::String(text)) => {
            const SECOND: i128 = 1_000_000_000;
            let nanos = text.parse::<jiff::Timestamp>().ok()?.as_nanosecond();
            Some(time(nanos.div_euclid(SECOND) as i64, nanos.rem_euclid(SECOND) as i32))
        }
        ("Duration", Value::String(text)) => {
            let duration: jiff::SignedDuration = text.parse().ok()?;
            Some(time(duration.as_secs(), duration.subsec_nanos()))
        }
        _ => {
            let wrapped = message.wire().by_name("value").filter(|_| message.wire().fields.len() == 1)?;
            Some(Value::Record(vec![(wrapped.name.clone(), read_one(message.schema, wrapped, json))]))
        }
    }
}
