//! Values as JSON. What we print is like Protobuf's JSON form, but with the fields' declared names, 64-bit integers
//! as numbers, and well-known types as plain messages. Both forms are read.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::encode::{error, mismatch};
use super::{scalars, well_known};
use crate::base::{Budget, PathStep, SchemaPath, Value, limits};
use crate::formats::codec::{EncodeError, EncodeErrorKind};
use crate::formats::protobuf::model::{Cardinality, MessageRef, Schema, WireField, WireKind};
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

fn map_parts<'a>(schema: &'a Schema, field: &WireField) -> Option<&'a [WireField; 2]> {
    let WireKind::Message(entry) = field.kind else { return None };
    schema.message(entry).wire().fields.as_array()
}

pub(crate) fn parse(message: MessageRef<'_>, json: &Value) -> Result<Value, EncodeError> {
    let mut parser = Parser { schema: message.schema, budget: Budget::new(usize::MAX, limits::NESTING) };
    parser.message(message, json, &SchemaPath::default())
}

struct Parser<'a> {
    schema: &'a Schema,
    budget: Budget,
}

impl<'a> Parser<'a> {
    fn message(&mut self, message: MessageRef<'a>, json: &Value, path: &SchemaPath) -> Result<Value, EncodeError> {
        let path = message.enter(path);
        self.budget
            .descend()
            .map_err(|limit| error(&path, EncodeErrorKind::Limit(limit)))?;
        let mut parsed = self.members(message, json, &path);
        if parsed.is_err()
            && let Some(plain) = well_known::as_plain_message(message, json)
        {
            parsed = Ok(plain);
        }
        self.budget.ascend();
        parsed
    }

    fn members(&mut self, message: MessageRef<'a>, json: &Value, path: &SchemaPath) -> Result<Value, EncodeError> {
        let Value::Record(members) = json else {
            return Err(error(path, EncodeErrorKind::Mismatch { expected: message.path() }));
        };
        let mut fields = Vec::with_capacity(members.len());
        for (key, json) in members {
            let Some(field) = message.wire().by_name(key).or_else(|| message.wire().by_json_name(key)) else {
                return Err(error(&path.field(key.clone()), EncodeErrorKind::UnknownField));
            };
            if *json == Value::Null {
                continue;
            }
            match self.field(field, json, &path.then(field.step.clone()))? {
                Value::List(items) if items.is_empty() => {}
                Value::Map(entries) if entries.is_empty() => {}
                value if field.omits(&value) => {}
                value => fields.push((field, value)),
            }
        }
        fields.sort_by_key(|(field, _)| field.number);
        Ok(Value::Record(fields.into_iter().map(|(field, value)| (field.name.clone(), value)).collect()))
    }

    fn field(&mut self, field: &'a WireField, json: &Value, path: &SchemaPath) -> Result<Value, EncodeError> {
        match (field.cardinality, json, map_parts(self.schema, field)) {
            (Cardinality::Single, ..) => self.item(field, json, path),
            (Cardinality::List, Value::List(items), _) => {
                let items = items.iter().enumerate();
                let items = items.map(|(index, item)| self.item(field, item, &path.then(PathStep::Item(index))));
                items.collect::<Result<_, _>>().map(Value::List)
            }
            (Cardinality::Map, Value::Record(members), Some([key_field, value_field])) => {
                let mut entries = Vec::with_capacity(members.len());
                for (key, json) in members {
                    let path = path.then(PathStep::Key(key.clone()));
                    let key = match (key_field.kind, key.parse()) {
                        (WireKind::Scalar(Scalar::Bool), Ok(truth)) => Value::Bool(truth),
                        _ => self.item(key_field, &(**key).into(), &path)?,
                    };
                    entries.push((key, self.item(value_field, json, &path)?));
                }
                Ok(Value::Map(entries))
            }
            _ => Err(mismatch(self.schema, field, path)),
        }
    }

    fn item(&mut self, field: &'a WireField, json: &Value, path: &SchemaPath) -> Result<Value, EncodeError> {
        match field.kind {
            WireKind::Message(id) => self.message(self.schema.message(id), json, path),
            _ => scalars::from_json(self.schema, field, json).ok_or_else(|| mismatch(self.schema, field, path)),
        }
    }
}
