//! Finds witnesses by trial: builds a small message of the writer's, encodes it, and decodes it as the reader.
//! A witness is given only where that shows the harm, so none rests on reasoning about types.

use super::outside;
use super::sample::{SetFields, complete, samples};
use crate::base::finding::{Effect, Witness};
use crate::base::{Both, SchemaPath, Side, Value, shorten};
use crate::formats::codec::LossKind;
use crate::formats::protobuf::codec::decode::{self, Parsed, Route};
use crate::formats::protobuf::codec::items::{Item, items};
use crate::formats::protobuf::codec::resolve::{Comparison, Fate, Resolution, Sent, blame};
use crate::formats::protobuf::codec::{encode, json};
use crate::formats::protobuf::model::{FieldRef, MessageRef, Schema, Site, WireField, WireKind};
use crate::formats::protobuf::syntax::Scalar;

/// How many characters of a value an outcome shows.
const SHOWN_CHARACTERS: usize = 60;

/// Sends messages from the writer to the reader at one site.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a, 's> {
    pub(crate) resolution: &'s Resolution<'a>,
    pub(crate) site: &'s Site,
    /// Whether a value that the reader has no field for has come to harm.
    pub(crate) counts_dropped: bool,
}

/// A message that came to harm.
pub(crate) struct Harm<'a> {
    exchange: Exchange<'a>,
    /// The field at issue.
    path: SchemaPath,
    /// Words that follow "the reader".
    outcome: String,
    /// Whether the harm is in what was sent. A changed default is not, so decoding cannot confirm it.
    is_sent: bool,
}

struct Exchange<'a> {
    root: Both<MessageRef<'a>>,
    written: Value,
    bytes: Vec<u8>,
    /// The error is the way to the field that the reader fails on.
    read: Result<Parsed<'a>, Route<'a>>,
}

impl<'a> Probe<'a, '_> {
    /// Tries each way in which one field can differ between the two sides.
    pub(crate) fn any_harm(self, Both { reader, writer }: Both<FieldRef<'a>>) -> Option<Harm<'a>> {
        let mut harm = None;
        if writer.is_repeated() && !reader.is_repeated() {
            harm = self.two_values(writer);
        }
        harm = harm.or_else(|| self.any_value(writer));
        if harm.is_none() && reader.is_required() && !writer.is_required() {
            harm = self.left_out(reader);
        }
        harm
    }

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
        let mut harm = self.compare(first, vec![(first, self.sample(first)?), (second, self.sample(second)?)])?;
        if harm.exchange.read.is_ok() {
            harm.outcome += &format!(", since `{}` is set too", second.name());
        }
        Some(harm)
    }

    /// A message without the field that the reader requires.
    pub(crate) fn left_out(self, required: FieldRef<'a>) -> Option<Harm<'a>> {
        let exchange = self.send(Vec::new(), Some(required.def.tag))?;
        if self.value_at(&exchange, Side::Reader, required)?.is_some() {
            return None;
        }
        Some(self.harm(exchange, required, lacks(required.name())))
    }

    /// A value of the writer's `field`, whose number has another meaning for the reader.
    pub(crate) fn renumbered(self, field: FieldRef<'a>) -> Option<Harm<'a>> {
        let value = self.sample(field)?;
        if let Some(harm) = self.compare(field, vec![(field, value.clone())]) {
            return Some(harm);
        }
        // From these two versions alone, a number that was given up and taken again looks like a rename.
        let sent =
            Sent { field: field.wire()?, value: value.clone(), fate: Fate::TakenFor(self.partner(field)?.wire()?) };
        Some(self.harm(self.send(vec![(field, value)], None)?, field, self.describe(&sent)))
    }

    /// The enum value `sent`, which the reader drops or knows by another name or by none.
    pub(crate) fn enum_value(self, fields: Both<FieldRef<'a>>, sent: Value) -> Option<Harm<'a>> {
        let exchange = self.send(vec![(fields.writer, sent.clone())], None)?;
        let seen = match self.value_at(&exchange, Side::Reader, fields.reader) {
            Some(Some(Value::List(items))) => items.first().cloned(),
            Some(Some(value)) => Some(value.clone()),
            Some(None) => fields.reader.default_value(),
            None => None,
        };
        let fate = match seen {
            Some(seen) if seen == sent => return None,
            Some(seen) => Fate::ReadAs(fields.reader.wire()?, seen),
            None => Fate::Lost,
        };
        let outcome = self.describe(&Sent { field: fields.writer.wire()?, value: sent, fate });
        Some(self.harm(exchange, fields.writer, outcome))
    }

    /// A message without a field that each side then fills in differently.
    pub(crate) fn unset(self, fields: Both<FieldRef<'a>>, defaults: &Both<String>) -> Option<Harm<'a>> {
        let mut exchange = self.send(Vec::new(), Some(fields.writer.def.tag))?;
        if self.site.route.is_empty()
            && let Ok(Parsed { value: Value::Record(read), .. }) = &mut exchange.read
        {
            read.push((fields.reader.wire()?.name.clone(), fields.reader.default_value()?));
        }
        let (name, Both { reader, writer }) = (fields.writer.name(), defaults);
        let outcome = format!("reads the unset `{name}` as {reader}, where the writer means {writer}");
        Some(Harm { is_sent: false, ..self.harm(exchange, fields.writer, outcome) })
    }

    fn route(self) -> impl DoubleEndedIterator<Item = Both<FieldRef<'a>>> {
        self.site.route.iter().map(move |&step| self.resolution.schemas.fields(step))
    }

    /// The messages at the end of the route.
    fn messages(self) -> Option<Both<MessageRef<'a>>> {
        match self.route().next_back() {
            Some(fields) => Some(Both { reader: fields.reader.message()?, writer: fields.writer.message()? }),
            None => Some(self.resolution.schemas.messages(self.site.root)),
        }
    }

    fn partner(self, field: FieldRef<'a>) -> Option<FieldRef<'a>> {
        self.messages()?.reader.by_tag(field.def.tag)
    }

    fn sample(self, field: FieldRef<'a>) -> Option<Value> {
        samples(field, self.partner(field)).into_iter().next()
    }

    /// Completes `set` to a message, wraps it along the route, and lets the reader decode it.
    fn send(self, set: SetFields<'a>, omit: Option<i32>) -> Option<Exchange<'a>> {
        let messages = self.messages()?;
        let mut written = complete(messages.writer, Some(messages.reader), set, omit)?;
        for step in self.route().rev() {
            let outer = step.map(FieldRef::owner);
            written = complete(outer.writer, Some(outer.reader), vec![(step.writer, written)], None)?;
        }
        let root = self.resolution.schemas.messages(self.site.root);
        let bytes = encode::encode(root.writer, &written).ok()?;
        let read = decode::parse(root.reader, &bytes).map_err(|failure| blame(failure.route, root.writer));
        Some(Exchange { root, written, bytes, read })
    }

    /// What one side has for `field` at the end of the route. The outer `None` is for a side that does not get there.
    fn value_at<'v>(self, exchange: &'v Exchange<'a>, side: Side, field: FieldRef<'a>) -> Option<Option<&'v Value>> {
        let mut item = Item::Value(match side {
            Side::Reader => &exchange.read.as_ref().ok()?.value,
            Side::Writer => &exchange.written,
        });
        for step in self.route().map(|fields| fields.side(side)) {
            item = *items(item.field(step.owner(), step.def.tag)?).first()?;
        }
        Some(item.field(self.messages()?.side(side), field.def.tag))
    }

    /// Sends `set`, and looks at what becomes of `field`.
    fn compare(self, field: FieldRef<'a>, set: SetFields<'a>) -> Option<Harm<'a>> {
        let exchange = self.send(set, None)?;
        let outcome = match &exchange.read {
            Err(route) => describe_failure(self.resolution.schemas.reader, route),
            Ok(parsed) => self.misreading(&exchange, field).or_else(|| self.lack_inside(parsed, field))?,
        };
        Some(self.harm(exchange, field, outcome))
    }

    fn misreading(self, exchange: &Exchange<'a>, field: FieldRef<'a>) -> Option<String> {
        let sent = self.value_at(exchange, Side::Writer, field)??;
        // A closed enum's unknown number takes its whole map entry with it.
        let seen = self.value_at(exchange, Side::Reader, field).flatten();
        let mut comparison = Comparison::new(self.resolution);
        comparison.field(self.messages()?, field.wire()?, sent, seen, &SchemaPath::default());
        let mut mismatches = comparison.mismatches.into_iter();
        let sent = mismatches.find_map(|mismatch| match mismatch.loss.kind {
            LossKind::Dropped if !self.counts_dropped => None,
            _ => mismatch.sent,
        })?;
        Some(self.describe(&sent))
    }

    /// A required field that the reader misses inside the value of `field`.
    fn lack_inside(self, parsed: &Parsed<'a>, field: FieldRef<'a>) -> Option<String> {
        let Route(steps) = parsed.missing.as_ref()?;
        let ((required, _), outer) = steps.split_first()?;
        let (at_site, _) = outer.iter().rev().nth(self.site.route.len())?;
        (at_site.number == field.def.tag).then(|| lacks(&required.name))
    }

    fn describe(self, Sent { field, value, fate }: &Sent<'_>) -> String {
        let schemas = self.resolution.schemas;
        let name = match schemas.writer.field(field.id).block.map_field() {
            Some(map) => format!("{}.{}", map.name(), field.name),
            None => field.name.to_string(),
        };
        let sent = brief(schemas.writer, field, value);
        match fate {
            Fate::Lost => format!("loses `{name}` {sent}"),
            Fate::ReadAs(reader, seen) => format!("reads `{name}` {sent} as {}", brief(schemas.reader, reader, seen)),
            Fate::TakenFor(reader) => format!("takes `{name}` {sent} for `{}`", reader.name),
        }
    }

    fn harm(self, exchange: Exchange<'a>, field: FieldRef<'a>, outcome: String) -> Harm<'a> {
        let fields = self.route().map(|fields| fields.writer).chain([field]);
        let path = fields.fold(SchemaPath::default(), |path, field| field.owner().enter(&path).then(field.step()));
        Harm { exchange, path, outcome, is_sent: true }
    }
}

/// A field's value in a few characters.
pub(crate) fn brief(schema: &Schema, field: &WireField, value: &Value) -> String {
    match value {
        Value::Symbol(name) => name.to_string(),
        _ => shorten(&json::show_field(schema, field, value).to_string(), SHOWN_CHARACTERS),
    }
}

fn describe_failure(reader: &Schema, Route(steps): &Route<'_>) -> String {
    let Some((field, _)) = steps.first() else { return "cannot parse the message".to_owned() };
    if field.kind == WireKind::Scalar(Scalar::String) {
        format!("fails: `{}` is not UTF-8 text", field.name)
    } else {
        format!("fails: the bytes of `{}` do not parse as `{}`", field.name, reader.field(field.id).type_name())
    }
}

fn lacks(required: &str) -> String {
    format!("fails: the required field `{required}` is missing")
}

impl Harm<'_> {
    /// `confirm` says whether to ask the outside decoder, which needs descriptors of both schemas.
    pub(crate) fn witness(self, confirm: bool) -> Witness {
        let Self { exchange: Exchange { root, written, bytes, read }, path, mut outcome, is_sent } = self;
        let read = match read {
            Ok(Parsed { value, missing: None, .. }) => Some(value),
            Ok(Parsed { missing: Some(Route(steps)), .. }) => {
                if let Some(failure) = steps.first().map(|(required, _)| lacks(&required.name))
                    && failure != outcome
                {
                    outcome = format!("{outcome}, and {failure}");
                }
                None
            }
            Err(_) => None,
        };
        let is_writers_message = || {
            decode::decode(root.writer, &bytes)
                .is_ok_and(|sent| outside::agrees(root.writer, &bytes, Some(&sent.value)))
        };
        let is_confirmed =
            confirm && is_sent && is_writers_message() && outside::agrees(root.reader, &bytes, read.as_ref());
        Witness {
            effect: if read.is_some() { Effect::Misread } else { Effect::Rejected },
            type_name: Some(root.writer.full_name()),
            value: json::show(root.writer, &written).to_json(),
            path,
            read_as: read.map(|read| json::show(root.reader, &read).to_json()),
            bytes: Some(bytes),
            outcome,
            confirmed_by: is_confirmed.then_some(outside::DECODER),
        }
    }
}
