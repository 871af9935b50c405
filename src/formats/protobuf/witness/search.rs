//! Finds witnesses by trial: builds a small message of the writer's, encodes it, and decodes it as the reader.
//! A witness is given only where that shows the harm, so none rests on reasoning about types.

use super::outside as confirm;
use super::sample::{can_send, complete, samples};
use crate::base::finding::{Effect, Witness};
use crate::formats::protobuf::codec::value::{self, Fields, Value, show_field, values};
use crate::formats::protobuf::codec::{decode, encode};
use crate::formats::protobuf::model::{Both, FieldRef, MessageRef, Schema, Shape, Site};
use crate::formats::protobuf::syntax::Scalar;

/// Sends messages from the writer to the reader at one site.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a, 's> {
    pub(crate) schemas: Both<&'a Schema>,
    pub(crate) site: &'s Site,
}

/// A message that came to harm.
pub(crate) struct Harm<'a> {
    reading: Reading<'a>,
    /// Words that follow "the reader".
    outcome: String,
    /// Whether the harm is in what was sent. A changed default is not, so decoding cannot confirm it.
    is_sent: bool,
}

struct Reading<'a> {
    root: Both<MessageRef<'a>>,
    written: Fields<'a>,
    bytes: Vec<u8>,
    read: Result<Fields<'a>, String>,
}

impl<'a> Probe<'a, '_> {
    /// A value of `field` that the reader loses, changes or fails on.
    pub(crate) fn any_value(self, field: FieldRef<'a>) -> Option<Harm<'a>> {
        let tries = samples(field, self.partner(field));
        tries.into_iter().find_map(|value| self.compare(field, vec![(field, value)]))
    }

    /// A list of two that the reader does not get whole.
    pub(crate) fn two_values(self, field: FieldRef<'a>) -> Option<Harm<'a>> {
        let tries = samples(field, self.partner(field));
        let pair = [tries.first()?, tries.get(1).or(tries.first())?];
        self.compare(field, pair.map(|value| (field, value.clone())).into())
    }

    /// Two fields set together, of which the reader keeps only the second.
    pub(crate) fn both_set(self, mut fields: [FieldRef<'a>; 2]) -> Option<Harm<'a>> {
        fields.sort_by_key(|field| field.def.tag);
        let [first, second] = fields;
        let harm = self.compare(first, vec![(first, self.sample(first)?), (second, self.sample(second)?)])?;
        Some(harm.unless_failed(|outcome| format!("{outcome}, since `{}` is set too", second.name())))
    }

    /// A message without the field that the reader requires.
    pub(crate) fn left_out(self, required: FieldRef<'a>) -> Option<Harm<'a>> {
        let reading = self.send(Vec::new(), Some(required.def.tag))?;
        let read = self.inside(reading.read.as_ref().ok()?, |fields| fields.reader)?;
        let is_missing = values(read, required.def.tag).next().is_none();
        is_missing.then(|| Harm::new(reading, lacks(required)))
    }

    /// A value of the writer's `field`, which the reader has under another number.
    pub(crate) fn renumbered(self, field: FieldRef<'a>) -> Option<Harm<'a>> {
        let value = self.sample(field)?;
        let shown = value.show(field);
        let Some(other) = self.partner(field) else { return self.compare(field, vec![(field, value)]) };
        let reading = self.send(vec![(field, value.clone())], None)?;
        let outcome = format!("takes `{}` {shown} for `{}`", field.name(), other.name());
        Some(
            self.compare(field, vec![(field, value)])
                .unwrap_or_else(|| Harm::new(reading, outcome)),
        )
    }

    /// The enum value `number`, which the reader drops or knows by another name or by none.
    pub(crate) fn enum_value(self, fields: Both<FieldRef<'a>>, number: i32) -> Option<Harm<'a>> {
        let value = Value::Integer(number.into());
        let reading = self.send(vec![(fields.writer, value.clone())], None)?;
        let read = self.inside(reading.read.as_ref().ok()?, |fields| fields.reader)?;
        let seen = values(read, fields.writer.def.tag)
            .next()
            .cloned()
            .or_else(|| Value::default_of(fields.reader));
        let (name, sent) = (fields.writer.name(), value.show(fields.writer));
        let outcome = match seen.map(|seen| seen.show(fields.reader)) {
            Some(seen) if seen == sent => return None,
            Some(seen) => format!("reads `{name}` {sent} as {seen}"),
            None => format!("loses `{name}` {sent}"),
        };
        Some(Harm::new(reading, outcome))
    }

    /// A message without a field that each side then fills in differently.
    pub(crate) fn unset(self, fields: Both<FieldRef<'a>>, defaults: &Both<String>) -> Option<Harm<'a>> {
        let reading = self.send(Vec::new(), Some(fields.writer.def.tag))?;
        let Both { reader, writer } = defaults;
        let outcome =
            format!("reads the unset `{}` as {reader}, where the writer means {writer}", fields.writer.name());
        let mut harm = Harm { is_sent: false, ..Harm::new(reading, outcome) };
        if let (Ok(read), true) = (&mut harm.reading.read, self.site.route.is_empty()) {
            read.push((fields.reader, Value::default_of(fields.reader)?));
        }
        Some(harm)
    }

    fn messages(self) -> Option<Both<MessageRef<'a>>> {
        let Some(&last) = self.site.route.last() else { return Some(self.schemas.messages(self.site.root)) };
        let fields = self.schemas.fields(last);
        Some(Both { reader: fields.reader.message()?, writer: fields.writer.message()? })
    }

    fn partner(self, field: FieldRef<'a>) -> Option<FieldRef<'a>> {
        self.messages()?.reader.by_tag(field.def.tag)
    }

    fn sample(self, field: FieldRef<'a>) -> Option<Value<'a>> {
        samples(field, self.partner(field)).into_iter().next()
    }

    /// Completes `set` to a message, wraps it along the route, and lets the reader decode it.
    fn send(self, set: Fields<'a>, omit: Option<i32>) -> Option<Reading<'a>> {
        let route = self.site.route.iter().map(|&step| self.schemas.fields(step));
        let sendable = set.iter().all(|(field, _)| can_send(*field));
        let messages = self.messages().filter(|_| sendable)?;
        let mut written = complete(messages.writer, Some(messages.reader), set, omit)?;
        for step in route.rev() {
            let outer = step.map(FieldRef::owner);
            let set = can_send(step.writer).then(|| vec![(step.writer, Value::Message(written))])?;
            written = complete(outer.writer, Some(outer.reader), set, None)?;
        }
        let (root, bytes) = (self.schemas.messages(self.site.root), encode::encode(&written));
        Some(Reading { read: decode::decode(root.reader, &bytes), root, written, bytes })
    }

    /// The part of a whole message that lies at the end of the route.
    fn inside<'f>(self, root: &'f Fields<'a>, side: fn(Both<FieldRef<'a>>) -> FieldRef<'a>) -> Option<&'f Fields<'a>> {
        self.site.route.iter().try_fold(root, |fields, &step| {
            match values(fields, side(self.schemas.fields(step)).def.tag).next()? {
                Value::Message(inner) => Some(inner),
                _ => None,
            }
        })
    }

    /// Sends `set`, and looks at what becomes of `field`.
    fn compare(self, field: FieldRef<'a>, set: Fields<'a>) -> Option<Harm<'a>> {
        let reading = self.send(set, None)?;
        let outcome = match &reading.read {
            Err(failure) => failure.clone(),
            Ok(read) => {
                let written = self.inside(&reading.written, |fields| fields.writer)?;
                difference(field, self.messages()?.reader, written, self.inside(read, |fields| fields.reader)?)?
            }
        };
        Some(Harm::new(reading, outcome))
    }
}

/// How the reader's view of `field` differs from the writer's.
fn difference<'a>(
    field: FieldRef<'a>,
    reader: MessageRef<'a>,
    written: &Fields<'a>,
    read: &Fields<'a>,
) -> Option<String> {
    let (tag, partner) = (field.def.tag, reader.by_tag(field.def.tag));
    let (sent, seen): (Vec<_>, Vec<_>) = (values(written, tag).collect(), values(read, tag).collect());
    let name = field
        .block
        .map_field()
        .map_or_else(|| field.name().to_owned(), |map| format!("{}.{}", map.name(), field.name()));
    let misread = || format!("reads `{name}` {} as {}", show_field(written, tag), show_field(read, tag));
    let Some(partner) = partner.filter(|_| !seen.is_empty()) else {
        let default = partner.and_then(Value::default_of);
        let goes_unnoticed = matches!((&sent[..], default), ([value], Some(default)) if value.same_scalar(&default));
        return (!goes_unnoticed).then(|| format!("loses `{name}` {}", show_field(written, tag)));
    };
    if sent.len() != seen.len() {
        return Some(misread());
    }
    sent.into_iter().zip(seen).find_map(|pair| match (pair, partner.shape()) {
        ((Value::Message(sent), Value::Message(seen)), Shape::Message(inner)) => {
            sent.iter().find_map(|(field, _)| difference(*field, inner, sent, seen))
        }
        // The reader gets the message's encoding whole.
        ((Value::Message(_), _), Shape::Scalar(Scalar::Bytes)) => None,
        ((sent, seen), _) => (!sent.same_scalar(seen)).then(misread),
    })
}

fn lacks(required: FieldRef<'_>) -> String {
    format!("fails: the required field `{}` is missing", required.name())
}

impl<'a> Harm<'a> {
    fn new(reading: Reading<'a>, outcome: String) -> Self {
        Self { reading, outcome, is_sent: true }
    }

    fn unless_failed(self, reword: impl FnOnce(String) -> String) -> Self {
        if self.reading.read.is_err() {
            self
        } else {
            Self { outcome: reword(self.outcome), ..self }
        }
    }

    /// `confirm` says whether to ask the outside decoder, which takes a millisecond or two.
    pub(crate) fn witness(self, confirm: bool) -> Witness {
        let Self { reading: Reading { root, written, bytes, read }, mut outcome, is_sent } = self;
        let missing = read.as_ref().ok().and_then(|read| decode::missing_required(root.reader, read));
        if let Some(failure) = missing.map(lacks).filter(|failure| *failure != outcome) {
            outcome = format!("{outcome}, and {failure}");
        }
        let read = read.ok().filter(|_| missing.is_none());
        let confirmed =
            confirm && is_sent && confirm::confirms(root, &bytes, read.as_ref().map(encode::encode).as_deref());
        Witness {
            effect: if read.is_some() { Effect::Misread } else { Effect::Rejected },
            type_name: Some(root.writer.full_name()),
            value: value::json(&written),
            path: Default::default(),
            read_as: read.as_ref().map(value::json),
            bytes: Some(bytes),
            outcome,
            confirmed_by: confirmed.then_some(confirm::DECODER),
        }
    }
}
