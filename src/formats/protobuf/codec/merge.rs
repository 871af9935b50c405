//! Turns the values of a message, in wire order, into its fields. They are sorted and merged once, since merging each
//! as it comes would take quadratic time on a message that is sent in many parts.

use std::collections::hash_map::Entry as MapEntry;

use foldhash::{HashMap, HashSet};

use crate::base::{Name, Value};
use crate::formats::protobuf::model::{
    Cardinality, MAP_KEY, MAP_VALUE, MessageId, MessageRef, Schema, WireField, WireKind,
};

/// One value on the wire.
pub(super) struct Entry<'a> {
    pub(super) field: &'a WireField,
    pub(super) content: Content<'a>,
}

pub(super) enum Content<'a> {
    Scalar(Value),
    Message(Vec<Entry<'a>>),
    /// A number that a closed enum does not have.
    UnknownEnumValue,
}

pub(super) struct Merger {
    /// The types of the messages in which something was skipped.
    pub(super) with_unknown_fields: HashSet<MessageId>,
    pub(super) lacks_required: bool,
}

impl Merger {
    pub(super) fn record<'a>(&mut self, message: MessageRef<'a>, mut entries: Vec<Entry<'a>>) -> Vec<(Name, Value)> {
        if has_unknown_enum_value(&entries) {
            self.with_unknown_fields.insert(message.id);
            entries.retain(|entry| !matches!(entry.content, Content::UnknownEnumValue));
        }
        if !message.def.oneofs.is_empty() {
            drop_cleared_members(&mut entries);
        }
        entries.sort_by_key(|entry| entry.field.number);
        let (mut record, mut required_count) = (Vec::new(), 0);
        let mut entries = entries.into_iter().peekable();
        while let Some(&Entry { field, .. }) = entries.peek() {
            let run = std::iter::from_fn(|| entries.next_if(|entry| entry.field.number == field.number));
            if let Some(value) = self.merge(message.schema, field, run.map(|entry| entry.content)) {
                required_count += usize::from(field.is_required);
                record.push((field.name.clone(), value));
            }
        }
        self.lacks_required |= required_count < message.wire().required_count;
        record
    }

    /// The field's value, from all that was sent for it. `None` if that leaves it unset.
    fn merge<'a>(
        &mut self,
        schema: &'a Schema,
        field: &WireField,
        sent: impl Iterator<Item = Content<'a>>,
    ) -> Option<Value> {
        let (mut scalars, mut messages) = (Vec::new(), Vec::new());
        for content in sent {
            match content {
                Content::Scalar(value) => scalars.push(value),
                Content::Message(entries) => messages.push(entries),
                Content::UnknownEnumValue => {}
            }
        }
        let WireKind::Message(id) = field.kind else {
            return match field.cardinality {
                Cardinality::Single => scalars.pop().filter(|value| !field.omits(value)),
                Cardinality::List | Cardinality::Map => Some(Value::List(scalars)),
            };
        };
        let message = schema.message(id);
        match field.cardinality {
            Cardinality::Single => Some(Value::Record(self.record(message, messages.into_iter().flatten().collect()))),
            Cardinality::List => {
                let records = messages.into_iter().map(|entries| Value::Record(self.record(message, entries)));
                Some(Value::List(records.collect()))
            }
            Cardinality::Map => self.map(message, messages),
        }
    }

    /// Of two entries with one key, the last counts.
    fn map<'a>(&mut self, entry: MessageRef<'a>, sent: Vec<Vec<Entry<'a>>>) -> Option<Value> {
        let (mut pairs, mut positions) = (Vec::new(), HashMap::default());
        for parts in sent {
            let is_skipped = has_unknown_enum_value(&parts);
            let mut record = self.record(entry, parts);
            if is_skipped {
                continue;
            }
            let [key, value] = [MAP_KEY, MAP_VALUE].map(|number| take_part(entry, &mut record, number));
            match positions.entry(key.key_text()) {
                MapEntry::Occupied(position) => pairs[*position.get()] = (key, value),
                MapEntry::Vacant(position) => {
                    position.insert(pairs.len());
                    pairs.push((key, value));
                }
            }
        }
        if pairs.is_empty() { None } else { Some(Value::Map(pairs)) }
    }
}

/// Takes the key or the value out of an entry. One that is not there has its default, which for a message is empty.
fn take_part(entry: MessageRef<'_>, record: &mut Vec<(Name, Value)>, number: i32) -> Value {
    let part = entry.wire().by_number(number);
    match record.iter().position(|(name, _)| part.is_some_and(|part| part.name == *name)) {
        Some(position) => record.swap_remove(position).1,
        None => part.and_then(|part| part.default.clone()).unwrap_or(Value::Record(Vec::new())),
    }
}

fn has_unknown_enum_value(entries: &[Entry<'_>]) -> bool {
    entries.iter().any(|entry| matches!(entry.content, Content::UnknownEnumValue))
}

/// Setting a member of a oneof clears what was sent for the others before it.
fn drop_cleared_members(entries: &mut Vec<Entry<'_>>) {
    // For each oneof, going backwards: the last member, until another one is met.
    let mut last_members: HashMap<usize, Option<i32>> = HashMap::default();
    entries.reverse();
    entries.retain(|Entry { field, .. }| {
        let Some(oneof) = field.oneof else { return true };
        let last_member = last_members.entry(oneof).or_insert(Some(field.number));
        if *last_member != Some(field.number) {
            *last_member = None;
        }
        last_member.is_some()
    });
    entries.reverse();
}
