//! Small values that a writer can send.

use crate::base::{Budget, Value, limits};
use crate::formats::protobuf::codec::items::record;
use crate::formats::protobuf::model::{FieldRef, FieldType, MessageRef};
use crate::formats::protobuf::syntax::Scalar;

/// The fields that are set in a message. A repeated field is there once for each item.
pub(super) type SetFields<'a> = Vec<(FieldRef<'a>, Value)>;

/// The most fields that a witness is filled up with; a larger one would help nobody.
const FILLED_FIELDS: usize = 200;

/// How many of a message's fields, and how many levels of messages, the samples of a message type try.
const TRIED_FIELDS: usize = 16;
const TRIED_LEVELS: usize = 2;

/// How many of an enum's first values are tried, besides its lowest and its highest.
const TRIED_ENUM_VALUES: usize = 4;

/// Plain values first, then those at the edges. None is zero, which a reader cannot tell from a lost value.
const INTEGERS: [i128; 7] = [3, 1, 7, -1, (1 << 32) + 5, u32::MAX as i128, u64::MAX as i128];

/// Items of `field` that between them show most ways in which `reader` can misread it.
pub(super) fn samples<'a>(field: FieldRef<'a>, reader: Option<FieldRef<'a>>) -> Vec<Value> {
    samples_within(field, reader, TRIED_LEVELS)
}

fn samples_within<'a>(field: FieldRef<'a>, reader: Option<FieldRef<'a>>, levels: usize) -> Vec<Value> {
    let Some(message) = field.message() else { return scalars(field) };
    let reader = reader.and_then(FieldRef::message);
    let partner = |field: FieldRef<'_>| reader?.by_tag(field.def.tag);
    let is_unchanged = |field: FieldRef<'_>| {
        partner(field).is_some_and(|other| other.name() == field.name() && other.signature() == field.signature())
    };
    let mut messages = Vec::new();
    if levels > 0 {
        // Fields that look different come first, and scalars, which read best, before messages.
        let mut inner: Vec<_> = message
            .fields()
            .take(FILLED_FIELDS)
            .filter(|field| field.wire().is_some())
            .collect();
        inner.sort_by_cached_key(|&field| (is_unchanged(field), field.message().is_some()));
        for field in inner.into_iter().take(TRIED_FIELDS) {
            for value in samples_within(field, partner(field), levels - 1) {
                messages.extend(complete(message, reader, vec![(field, value)], None));
            }
        }
    }
    messages.extend(complete(message, reader, Vec::new(), None));
    messages
}

fn scalars(field: FieldRef<'_>) -> Vec<Value> {
    match field.field_type() {
        FieldType::Enum(declared) => {
            let first = declared.def.values.iter().take(TRIED_ENUM_VALUES).map(|value| value.number);
            let numbers = first.chain(declared.numbers().next()).chain(declared.numbers().next_back());
            numbers
                .filter(|&number| number != 0)
                .map(|number| declared.value_of(number))
                .collect()
        }
        FieldType::Scalar(Scalar::String) => ["hello", "world"].map(Value::from).into(),
        FieldType::Scalar(Scalar::Bytes) => [0xff, 0xfe].map(|byte| Value::Bytes(vec![byte])).into(),
        FieldType::Scalar(Scalar::Bool) => vec![Value::Bool(true)],
        FieldType::Scalar(Scalar::Float) => [1.5, 2.5].map(Value::Float).into(),
        FieldType::Scalar(Scalar::Double) => [1.5, 2.5].map(Value::Double).into(),
        FieldType::Scalar(scalar) => {
            let fits = |integer: &i128| scalar.range().is_some_and(|range| range.contains(integer));
            INTEGERS.into_iter().filter(fits).map(Value::Integer).collect()
        }
        FieldType::Message(_) | FieldType::Unresolved(_) => Vec::new(),
    }
}

/// The message with `fields`, with what it requires and, but for the number `omit`, with what `reader` requires.
pub(super) fn complete<'a>(
    message: MessageRef<'a>,
    reader: Option<MessageRef<'a>>,
    fields: SetFields<'a>,
    omit: Option<i32>,
) -> Option<Value> {
    Filler { budget: Budget::new(FILLED_FIELDS, limits::NESTING) }.fill(message, reader, fields, omit)
}

struct Filler {
    budget: Budget,
}

impl Filler {
    fn fill<'a>(
        &mut self,
        message: MessageRef<'a>,
        reader: Option<MessageRef<'a>>,
        mut fields: SetFields<'a>,
        omit: Option<i32>,
    ) -> Option<Value> {
        let entry_parts = message.fields().take(if message.is_map_entry() { 2 } else { 0 });
        let wanted = reader.into_iter().flat_map(MessageRef::required_fields).take(FILLED_FIELDS);
        let wanted = wanted
            .filter(|field| Some(field.def.tag) != omit)
            .filter_map(|field| message.by_tag(field.def.tag));
        self.budget.spend(message.required_fields().len() + 1).ok()?;
        for field in message.required_fields().chain(entry_parts).chain(wanted) {
            if fields
                .iter()
                .any(|(set, _)| set.def.tag == field.def.tag || set.excludes(field))
            {
                continue;
            }
            let partner = reader.and_then(|reader| reader.by_tag(field.def.tag));
            match self.plain_value(field, partner) {
                Some(value) => fields.push((field, value)),
                None if field.is_required() || message.is_map_entry() => return None,
                None => {}
            }
        }
        record(fields)
    }

    fn plain_value<'a>(&mut self, field: FieldRef<'a>, reader: Option<FieldRef<'a>>) -> Option<Value> {
        let wire = field.wire()?;
        match field.field_type() {
            FieldType::Message(inner) => {
                // What only the reader requires is left out of an optional message, since it may require itself.
                let reader = if field.is_required() { reader.and_then(FieldRef::message) } else { None };
                self.fill(inner, reader, Vec::new(), None)
            }
            FieldType::Enum(declared) => {
                let mut values = declared.def.values.iter().map(|value| declared.value_of(value.number));
                values.find(|value| !wire.omits(value))
            }
            FieldType::Scalar(Scalar::Bytes) => Some(Value::Bytes(b"a".into())),
            FieldType::Scalar(_) | FieldType::Unresolved(_) => scalars(field).into_iter().next(),
        }
    }
}
