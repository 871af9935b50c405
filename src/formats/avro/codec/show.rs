//! A value as people read it: unions lose their wrapper, and bytes and logical types become text.

use crate::base::Value;
use crate::formats::avro::model::logical::Logical;
use crate::formats::avro::model::{Kind, Primitive, Schema, Slot};

/// A value that its logical type refuses is shown as its base type.
pub(crate) fn show(schema: &Schema, slot: Slot, value: &Value) -> Value {
    let expected = &schema[slot];
    if let Some(text) = Logical::of(expected).and_then(|logical| logical.show(value)) {
        return Value::String(text);
    }
    match (&expected.kind, value) {
        (Kind::Union(union), Value::Branch(position, inner)) if *position < union.branches.len() => {
            show(schema, union.branches[*position], inner)
        }
        (Kind::Union(_), _) if schema.without_null(slot).id != slot.id => {
            show(schema, schema.without_null(slot), value)
        }
        (Kind::Array(slot), Value::List(items)) => items.iter().map(|item| show(schema, *slot, item)).collect(),
        (Kind::Map(slot), Value::Map(entries)) => {
            let shown = entries
                .iter()
                .map(|(key, value)| (key.key_text().into(), show(schema, *slot, value)));
            Value::Record(shown.collect())
        }
        (Kind::Record(record), Value::Record(fields)) => {
            let shown = fields.iter().map(|(name, value)| match record.position(name) {
                Some(position) => (name.clone(), show(schema, record.fields[position].slot, value)),
                None => (name.clone(), value.clone()),
            });
            Value::Record(shown.collect())
        }
        (Kind::Primitive(Primitive::String), Value::Bytes(bytes)) => String::from_utf8_lossy(bytes).into_owned().into(),
        (_, Value::Bytes(_) | Value::Symbol(_)) => value.key_text().into(),
        _ => value.clone(),
    }
}
