//! The value that Java's reader makes of a field's default.

use crate::base::{Budget, Value};
use crate::formats::avro::model::defaults::{DefaultCheck, by_key, float_text, java_float};
use crate::formats::avro::model::logical::Logical;
use crate::formats::avro::model::{Field, Kind, Primitive, Schema, Slot};
use crate::formats::document::{self, Node};

/// How many bytes of a string count as one value.
const BYTES_PER_VALUE: usize = 16;

/// `None` if there is no default, the reader fails on it, or the budget ends. Each value takes one step.
pub(crate) fn default_of(schema: &Schema, field: &Field, budget: &mut Budget) -> Option<Value> {
    Defaults { schema, check: DefaultCheck::new(&schema.types), budget }.of_field(field)
}

struct Defaults<'a> {
    schema: &'a Schema,
    check: DefaultCheck<'a>,
    budget: &'a mut Budget,
}

impl Defaults<'_> {
    fn of_field(&mut self, field: &Field) -> Option<Value> {
        match float_text(&self.schema.types, field) {
            Some(text) if self.schema[field.slot].is(Primitive::Float) => Some(Value::Float(java_float(text)? as f32)),
            Some(text) => Some(Value::Double(java_float(text)?)),
            None => self.value(field.slot, field.default.as_ref()?),
        }
    }

    fn value(&mut self, slot: Slot, node: &Node) -> Option<Value> {
        let expected = &self.schema[slot];
        let bytes = expected.fixed_size().or(node.as_str().map(str::len)).unwrap_or(0);
        self.budget.spend(1 + bytes / BYTES_PER_VALUE).ok()?;
        self.budget.descend().ok()?;
        let value = self.content(slot, node);
        self.budget.ascend();
        match (value, Logical::of(expected)) {
            (Some(value), Some(logical)) if !logical.accepts(&value) => None,
            (value, _) => value,
        }
    }

    fn content(&mut self, slot: Slot, node: &Node) -> Option<Value> {
        let expected = &self.schema[slot];
        Some(match (&expected.kind, &node.value) {
            (Kind::Union(union), _) => {
                let position = self.check.branch_for(expected, node)?;
                Value::Branch(position, Box::new(self.value(union.branches[position], node)?))
            }
            (Kind::Primitive(primitive), literal) => primitive_value(*primitive, literal)?,
            (Kind::Fixed(size), document::Value::String(text)) => {
                let mut bytes = latin1(text);
                bytes.resize(*size, 0);
                Value::Bytes(bytes)
            }
            (Kind::Enum(enumeration), document::Value::String(symbol)) => {
                Value::Symbol(enumeration.symbols[enumeration.position(symbol)?].text.clone())
            }
            (Kind::Array(slot), document::Value::Array(items)) => {
                Value::List(items.iter().map(|item| self.value(*slot, item)).collect::<Option<_>>()?)
            }
            (Kind::Map(slot), document::Value::Object(members)) => {
                let mut entries = Vec::new();
                for member in members {
                    self.budget.spend(member.key.len() / BYTES_PER_VALUE).ok()?;
                    entries.push((Value::from(&*member.key), self.value(*slot, &member.node)?));
                }
                Value::Map(entries)
            }
            (Kind::Record(record), document::Value::Object(members)) => {
                let given = by_key(members);
                let mut fields = Vec::new();
                for field in &record.fields {
                    let value = match given.get(&*field.name.text) {
                        Some(node) => self.value(field.slot, node)?,
                        None => self.of_field(field)?,
                    };
                    fields.push((field.name.text.clone(), value));
                }
                Value::Record(fields)
            }
            _ => return None,
        })
    }
}

fn primitive_value(primitive: Primitive, literal: &document::Value) -> Option<Value> {
    use document::Value as Json;
    Some(match (primitive, literal) {
        (Primitive::Null, Json::Null) => Value::Null,
        (Primitive::Boolean, Json::Bool(truth)) => Value::Bool(*truth),
        (Primitive::Int, Json::Number(digits)) => Value::Integer(digits.parse::<i32>().ok()?.into()),
        (Primitive::Long, Json::Number(digits)) => Value::Integer(digits.parse::<i64>().ok()?.into()),
        (Primitive::Float, Json::Number(digits)) => Value::Float(digits.parse().ok()?),
        (Primitive::Double, Json::Number(digits)) => Value::Double(digits.parse().ok()?),
        (Primitive::Bytes, Json::String(text)) => Value::Bytes(latin1(text)),
        (Primitive::String, Json::String(text)) => Value::from(&**text),
        _ => return None,
    })
}

/// One byte for each character. Java writes `?` for a character beyond 255.
fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| u8::try_from(character).unwrap_or(b'?')).collect()
}
