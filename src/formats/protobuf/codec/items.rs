//! A field's value as the wire has it: so many items, whether the field is single, a list or a map.

use crate::base::Value;
use crate::formats::protobuf::model::{Cardinality, FieldRef, MAP_KEY, MAP_VALUE, MessageRef, WireField};

#[derive(Clone, Copy)]
pub(crate) enum Item<'v> {
    Value(&'v Value),
    /// A map's key and value, which on the wire are a message.
    Entry(&'v Value, &'v Value),
}

pub(crate) fn items(value: &Value) -> Vec<Item<'_>> {
    match value {
        Value::List(values) => values.iter().map(Item::Value).collect(),
        Value::Map(entries) => entries.iter().map(|(key, value)| Item::Entry(key, value)).collect(),
        single => vec![Item::Value(single)],
    }
}

impl<'v> Item<'v> {
    /// The fields that are set in an item of the type `message`, in the item's order.
    pub(crate) fn fields<'a>(self, message: MessageRef<'a>) -> Vec<(&'a WireField, &'v Value)> {
        let wire = message.wire();
        match self {
            Self::Value(Value::Record(fields)) => fields
                .iter()
                .filter_map(|(name, value)| Some((wire.by_name(name)?, value)))
                .collect(),
            Self::Value(_) => Vec::new(),
            Self::Entry(key, value) => wire.fields.iter().zip([key, value]).collect(),
        }
    }

    pub(crate) fn field(self, message: MessageRef<'_>, number: i32) -> Option<&'v Value> {
        let (_, value) = self.fields(message).into_iter().find(|(field, _)| field.number == number)?;
        Some(value)
    }
}

/// A message with these items, each after its field. `None` if a field cannot be sent, or an entry lacks a part.
pub(crate) fn record(mut items: Vec<(FieldRef<'_>, Value)>) -> Option<Value> {
    items.sort_by_key(|(field, _)| field.def.tag);
    let mut record = Vec::new();
    for run in items.chunk_by(|left, right| left.0.id() == right.0.id()) {
        let (field, last) = run.last()?;
        let wire = field.wire()?;
        let value = match wire.cardinality {
            Cardinality::Single => last.clone(),
            Cardinality::List => Value::List(run.iter().map(|(_, value)| value.clone()).collect()),
            Cardinality::Map => {
                let entry = field.message()?;
                let part = |parts, number| Item::Value(parts).field(entry, number).cloned();
                let pairs = run
                    .iter()
                    .map(|(_, parts)| Some((part(parts, MAP_KEY)?, part(parts, MAP_VALUE)?)));
                Value::Map(pairs.collect::<Option<_>>()?)
            }
        };
        record.push((wire.name.clone(), value));
    }
    Some(Value::Record(record))
}
