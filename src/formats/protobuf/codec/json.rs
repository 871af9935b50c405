//! Values as JSON. What we print is like Protobuf's JSON form, but with the fields' declared names, 64-bit integers
//! as numbers, and well-known types as plain messages.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::base::Value;
use crate::formats::protobuf::model::{MessageRef, Schema, WireField, WireKind};
use crate::formats::protobuf::syntax::Scalar;

pub(crate) fn show(message: MessageRef<'_>, value: &Value) -> Value {
    let Value::Record(record) = value else { return value.clone() };
    let mut shown = Vec::with_capacity(record.len());
    for (name, value) in record {
        shown.push(match message.wire().by_name(name) {
            Some(field) => (name.clone(), show_field(message.schema, field, value)),
            None => (name.clone(), value.clone()),
        });
    }
    Value::Record(shown)
}

/// Takes the field's whole value, or one of its items.
pub(crate) fn show_field(schema: &Schema, field: &WireField, value: &Value) -> Value {
    match (value, field.kind) {
        (Value::List(items), _) => Value::List(items.iter().map(|item| show_field(schema, field, item)).collect()),
        (Value::Map(entries), _) => {
            let Some([key_field, value_field]) = map_parts(schema, field) else { return value.clone() };
            let members = entries.iter().map(|(key, value)| {
                (show_field(schema, key_field, key).key_text().into(), show_field(schema, value_field, value))
            });
            Value::Record(members.collect())
        }
        (_, WireKind::Message(id)) => show(schema.message(id), value),
        (Value::Bytes(bytes), WireKind::Scalar(Scalar::String)) => String::from_utf8_lossy(bytes).into_owned().into(),
        (Value::Bytes(bytes), _) => STANDARD.encode(bytes).into(),
        (Value::Symbol(name), _) => (**name).into(),
        // The shortest digits that give the same float: 0.1, not 0.10000000149011612.
        (Value::Float(number), _) => show_double(number.to_string().parse().unwrap_or(f64::NAN)),
        (Value::Double(number), _) => show_double(*number),
        _ => value.clone(),
    }
}

fn show_double(number: f64) -> Value {
    if number.is_finite() {
        Value::Double(number)
    } else {
        number.to_string().into()
    }
}

pub(super) fn map_parts<'a>(schema: &'a Schema, field: &WireField) -> Option<&'a [WireField; 2]> {
    let WireKind::Message(entry) = field.kind else { return None };
    schema.message(entry).wire().fields.as_array()
}
