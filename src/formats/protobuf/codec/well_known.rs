//! The types of `google.protobuf` that have a JSON form of their own, such as `"1.5s"` for a `Duration`.
//! `Any` is not among them: its content has a type that the schema does not name.

use jiff::Timestamp;

use super::scalars;
use crate::base::Value;
use crate::formats::protobuf::model::MessageRef;

/// The message that `json` stands for, if `message` is a well-known type and `json` has its form.
pub(super) fn as_plain_message(message: MessageRef<'_>, json: &Value) -> Option<Value> {
    if message.unit.package() != "google.protobuf" {
        return None;
    }
    match (message.name(), json) {
        ("Timestamp", Value::String(text)) => {
            let nanos = text.parse::<Timestamp>().ok()?.as_nanosecond();
            Some(seconds_and_nanos(nanos.div_euclid(NANOS_PER_SECOND), nanos.rem_euclid(NANOS_PER_SECOND)))
        }
        ("Duration", Value::String(text)) => duration(text),
        ("FieldMask", Value::String(text)) => {
            Some(record("paths", text.split_terminator(',').map(snake_case).collect()))
        }
        ("Struct", Value::Record(_)) | ("ListValue", Value::List(_)) => Some(container(json)),
        ("Value", _) => Some(any_json(json)),
        (name, _) if name.ends_with("Value") => {
            let [field] = &message.wire().fields[..] else { return None };
            let value = scalars::from_json(message.schema, field, json)?;
            Some(if field.omits(&value) {
                Value::Record(Vec::new())
            } else {
                record(&field.name, value)
            })
        }
        _ => None,
    }
}

const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// `-1.5s`. Both parts take the sign.
fn duration(text: &str) -> Option<Value> {
    let number = text.strip_suffix('s')?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.len() > 9 || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let nanos: i128 = format!("{fraction:0<9}").parse().ok()?;
    Some(seconds_and_nanos(whole.parse::<i64>().ok()?.into(), if number.starts_with('-') { -nanos } else { nanos }))
}

fn seconds_and_nanos(seconds: i128, nanos: i128) -> Value {
    let parts = [("seconds", seconds), ("nanos", nanos)]
        .into_iter()
        .filter(|&(_, number)| number != 0);
    Value::Record(parts.map(|(name, number)| (name.into(), Value::Integer(number))).collect())
}

fn snake_case(camel_case: &str) -> String {
    let mut name = String::new();
    for letter in camel_case.chars() {
        if letter.is_ascii_uppercase() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// A `google.protobuf.Value`.
fn any_json(json: &Value) -> Value {
    match json {
        Value::Null => record("null_value", Value::Symbol("NULL_VALUE".into())),
        Value::Bool(_) => record("bool_value", json.clone()),
        Value::String(_) => record("string_value", json.clone()),
        Value::Record(_) => record("struct_value", container(json)),
        Value::List(_) => record("list_value", container(json)),
        number => record("number_value", Value::Double(number.to_string().parse().unwrap_or(f64::NAN))),
    }
}

/// A `Struct` or a `ListValue`.
fn container(json: &Value) -> Value {
    match json {
        Value::Record(members) if !members.is_empty() => {
            let entries = members.iter().map(|(key, json)| ((**key).into(), any_json(json)));
            record("fields", Value::Map(entries.collect()))
        }
        Value::List(items) if !items.is_empty() => record("values", items.iter().map(any_json).collect()),
        _ => Value::Record(Vec::new()),
    }
}

fn record(field: &str, value: Value) -> Value {
    Value::Record(vec![(field.into(), value)])
}
