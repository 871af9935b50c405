//! Small values that a writer can send.

use crate::formats::protobuf::codec::value::{Fields, Value, values};
use crate::formats::protobuf::model::{FieldRef, MessageRef, Shape};
use crate::formats::protobuf::syntax::{MAX_NUMBER, Scalar};

/// The most fields that a witness is filled up with; a larger one would help nobody.
const FILLED_FIELDS: usize = 200;

/// How many of a message's fields, and how many levels of messages, the samples of a message type try.
const TRIED_FIELDS: usize = 16;
const TRIED_LEVELS: usize = 2;

/// Plain values first, then those at the edges. None is zero, which a reader cannot tell from a lost value.
const INTEGERS: [i128; 7] = [3, 1, 7, -1, (1 << 32) + 5, u32::MAX as i128, u64::MAX as i128];

/// Whether the field can be on the wire at all, which the registry does not make sure of.
pub(super) fn can_send(field: FieldRef<'_>) -> bool {
    let last = field.owner().by_tag(field.def.tag);
    (1..=MAX_NUMBER).contains(&field.def.tag) && last.is_some_and(|last| last.id() == field.id())
}

/// Values of `field` that between them show most ways in which `reader` can misread it.
pub(super) fn samples<'a>(field: FieldRef<'a>, reader: Option<FieldRef<'a>>) -> Vec<Value<'a>> {
    samples_within(field, reader, TRIED_LEVELS)
}

fn samples_within<'a>(field: FieldRef<'a>, reader: Option<FieldRef<'a>>, levels: usize) -> Vec<Value<'a>> {
    let Some(message) = field.message() else { return scalars(field) };
    let reader = reader.and_then(FieldRef::message);
    let partner = |field: FieldRef<'_>| reader?.by_tag(field.def.tag);
    let unchanged = |field: &FieldRef<'_>| partner(*field).is_some_and(|other| other.signature() == field.signature());
    // Fields that look different come first, and scalars, which read best, before messages.
    let mut inner: Vec<_> = message.fields().take(if levels == 0 { 0 } else { FILLED_FIELDS }).collect();
    inner.retain(|field| can_send(*field));
    inner.sort_by_cached_key(|field| (unchanged(field), field.message().is_some()));
    let contents = inner.into_iter().take(TRIED_FIELDS).flat_map(|field| {
        samples_within(field, partner(field), levels - 1)
            .into_iter()
            .map(move |value| vec![(field, value)])
    });
    let complete = |content| complete(message, reader, content, None).map(Value::Message);
    contents.chain([Vec::new()]).filter_map(complete).collect()
}

fn scalars(field: FieldRef<'_>) -> Vec<Value<'static>> {
    match field.shape() {
        Shape::Enum(declared) => {
            let first = declared.def.values.iter().take(4).map(|value| value.number);
            let numbers = first.chain(declared.numbers().next()).chain(declared.numbers().next_back());
            numbers
                .filter(|&number| number != 0)
                .map(|number| Value::Integer(number.into()))
                .collect()
        }
        Shape::Scalar(Scalar::String) => ["hello", "world"].map(|text| Value::Bytes(text.into())).into(),
        Shape::Scalar(Scalar::Bytes) => [0xff, 0xfe].map(|byte| Value::Bytes(vec![byte])).into(),
        Shape::Scalar(scalar) => match scalar.range() {
            Some(range) => INTEGERS
                .into_iter()
                .filter(|value| range.contains(value))
                .map(Value::Integer)
                .collect(),
            None => [1.5, 2.5].map(Value::Float).into(),
        },
        Shape::Message(_) | Shape::Unresolved(_) => Vec::new(),
    }
}

/// Adds to `fields` what `message` requires and, but for the tag `omit`, what `reader` requires.
pub(super) fn complete<'a>(
    message: MessageRef<'a>,
    reader: Option<MessageRef<'a>>,
    fields: Fields<'a>,
    omit: Option<i32>,
) -> Option<Fields<'a>> {
    Filler { left: FILLED_FIELDS }.fill(message, reader, fields, omit)
}

struct Filler {
    left: usize,
}

impl Filler {
    fn fill<'a>(
        &mut self,
        message: MessageRef<'a>,
        reader: Option<MessageRef<'a>>,
        mut fields: Fields<'a>,
        omit: Option<i32>,
    ) -> Option<Fields<'a>> {
        let entry_parts = message.fields().take(if message.is_map_entry() { 2 } else { 0 });
        let wanted = reader.into_iter().flat_map(MessageRef::required_fields).take(FILLED_FIELDS);
        let wanted = wanted
            .filter(|field| Some(field.def.tag) != omit)
            .filter_map(|field| message.by_tag(field.def.tag));
        self.left = self.left.checked_sub(message.required_fields().len() + 1)?;
        for field in message.required_fields().chain(entry_parts).chain(wanted) {
            if values(&fields, field.def.tag).next().is_some() || fields.iter().any(|(set, _)| set.excludes(field)) {
                continue;
            }
            let partner = reader.and_then(|reader| reader.by_tag(field.def.tag));
            match self.plain_value(field, partner) {
                Some(value) => fields.push((field, value)),
                None if field.is_required() || message.is_map_entry() => return None,
                None => {}
            }
        }
        fields.sort_by_key(|(field, _)| field.def.tag);
        Some(fields)
    }

    fn plain_value<'a>(&mut self, field: FieldRef<'a>, reader: Option<FieldRef<'a>>) -> Option<Value<'a>> {
        match field.shape() {
            _ if !can_send(field) => None,
            Shape::Message(inner) => {
                // What only the reader requires is left out here, since it may require itself.
                let reader = reader.and_then(FieldRef::message).filter(|_| field.is_required());
                self.fill(inner, reader, Vec::new(), None).map(Value::Message)
            }
            Shape::Enum(declared) => declared.def.values.first().map(|value| Value::Integer(value.number.into())),
            Shape::Scalar(Scalar::Bytes) => Some(Value::Bytes(b"a".into())),
            _ => scalars(field).into_iter().next(),
        }
    }
}
