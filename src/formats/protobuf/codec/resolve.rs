//! What a reader makes of a writer's message. Protobuf has no resolution of its own: the reader decodes the bytes by
//! its own schema. So the message is decoded by each side, and the two values are compared number by number.

use std::sync::{Arc, PoisonError, RwLock};

use foldhash::{HashMap, HashSet};

use super::decode::{self, Parsed, Route};
use super::items::{Item, items};
use crate::base::{Both, PathStep, SchemaPath, Value};
use crate::formats::codec::{DecodeError, Loss, LossKind, Reading, Resolver};
use crate::formats::protobuf::model::{EnumRef, MessageId, MessageRef, Schema, WireField, WireKind};
use crate::formats::protobuf::syntax::Scalar;
use crate::rules::{Rule, protobuf as rules};

pub(super) struct MessageResolver<'a> {
    pub(super) resolution: Resolution<'a>,
    /// `None` if the reader does not have the writer's message.
    pub(super) reader: Option<MessageRef<'a>>,
    pub(super) writer: MessageRef<'a>,
}

impl Resolver for MessageResolver<'_> {
    fn read(&self, bytes: &[u8]) -> Result<Reading, DecodeError> {
        let (writer, length) = (self.writer, bytes.len());
        let written = decode::decode(writer, bytes)?;
        let fails =
            |path, rule| Reading { value: None, losses: vec![Loss { kind: LossKind::Fails, path, rule }], length };
        let Some(reader) = self.reader else {
            return Ok(fails(writer.path().into(), Some(rules::READER_MISSING_WRITER_MESSAGE)));
        };
        let read = match decode::parse(reader, bytes) {
            Ok(Parsed { missing: Some(route), .. }) => return Ok(fails(route.path(reader), None)),
            Ok(parsed) => parsed.value,
            Err(failure) => return Ok(fails(blame(failure.route, writer).path(reader), None)),
        };
        let mut comparison = Comparison::new(&self.resolution);
        comparison.with_unknown_fields = written.with_unknown_fields;
        let values = Both { reader: Item::Value(&read), writer: Item::Value(&written.value) };
        comparison.message(Both { reader, writer }, values, &SchemaPath::default());
        let losses = comparison.mismatches.into_iter().map(|mismatch| mismatch.loss).collect();
        Ok(Reading { value: Some(read), losses, length })
    }
}

/// Cuts the way to a reader's failure at the first field that is no message for the writer. Anything further is
/// only where the garbage happened to end.
pub(crate) fn blame<'a>(route: Route<'a>, mut writer: MessageRef<'_>) -> Route<'a> {
    let mut blamed = Vec::new();
    for (field, _) in route.0.into_iter().rev() {
        blamed.push((field, None));
        match writer.wire().by_number(field.number).map(|field| field.kind) {
            Some(WireKind::Message(inner)) => writer = writer.schema.message(inner),
            _ => break,
        }
    }
    blamed.reverse();
    Route(blamed)
}

/// One reader and one writer. Each pair of their messages is planned once, when a value first reaches it.
pub(crate) struct Resolution<'a> {
    pub(crate) schemas: Both<&'a Schema>,
    plans: RwLock<HashMap<Both<MessageId>, Arc<Plan>>>,
}

/// What differs between two messages whatever their values. Fields are given by their numbers.
#[derive(Default)]
struct Plan {
    /// The writer's fields whose name, or that of the reader's field with their number, has another number.
    renumbered: HashSet<i32>,
    only_in_reader: Vec<i32>,
    changed_defaults: Vec<i32>,
}

impl<'a> Resolution<'a> {
    pub(crate) fn new(schemas: Both<&'a Schema>) -> Self {
        Self { schemas, plans: RwLock::default() }
    }

    /// Whether each number means the same field to both sides, and each unset field the same value.
    pub(crate) fn keeps_meanings(&self, messages: Both<MessageRef<'_>>) -> bool {
        let plan = self.plan(messages);
        plan.renumbered.is_empty() && plan.changed_defaults.is_empty()
    }

    pub(crate) fn is_renumbered(&self, messages: Both<MessageRef<'_>>, number: i32) -> bool {
        self.plan(messages).renumbered.contains(&number)
    }

    fn plan(&self, messages: Both<MessageRef<'_>>) -> Arc<Plan> {
        let ids = messages.map(|message| message.id);
        if let Some(plan) = self.plans.read().unwrap_or_else(PoisonError::into_inner).get(&ids) {
            return Arc::clone(plan);
        }
        let plan = Arc::new(Plan::of(messages));
        self.plans
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(ids, Arc::clone(&plan));
        plan
    }
}

impl Plan {
    fn of(messages: Both<MessageRef<'_>>) -> Self {
        let wires = messages.map(MessageRef::wire);
        let mut plan = Self::default();
        for writer in &wires.writer.fields {
            let partner = wires.reader.by_number(writer.number);
            let namesakes =
                [wires.reader.by_name(&writer.name), partner.and_then(|reader| wires.writer.by_name(&reader.name))];
            if namesakes.into_iter().flatten().any(|namesake| namesake.number != writer.number) {
                plan.renumbered.insert(writer.number);
            }
            if let Some(reader) = partner
                && defaults_differ(messages.map(|message| message.schema), Both { reader, writer })
            {
                plan.changed_defaults.push(writer.number);
            }
        }
        let numbers = wires.reader.fields.iter().map(|field| field.number);
        plan.only_in_reader = numbers.filter(|&number| wires.writer.by_number(number).is_none()).collect();
        plan
    }
}

/// Zero, `false` and the empty string all stand for "nothing", so a change of type alone is no change of default.
pub(crate) fn defaults_differ(schemas: Both<&Schema>, fields: Both<&WireField>) -> bool {
    let (Some(reader), Some(writer)) = (&fields.reader.default, &fields.writer.default) else { return false };
    let defaults = Both { reader, writer };
    let contents = schemas
        .zip(fields)
        .zip(defaults)
        .map(|((schema, field), value)| Content::of(schema, field, value));
    let is_same_name = matches!(reader, Value::Symbol(_)) && reader == writer;
    let differs = !is_same_name && !contents.all(Content::is_zero) && !contents.reader.equals(contents.writer);
    differs && fields.all(|field| !field.is_required)
}

/// A scalar without its type.
#[derive(Clone, Copy)]
enum Content<'v> {
    Integer(i128),
    Float(f64),
    Bytes(&'v [u8]),
    Message,
}

impl<'v> Content<'v> {
    fn of(schema: &Schema, field: &WireField, value: &'v Value) -> Self {
        match (value, field.kind) {
            (Value::Integer(integer), _) => Self::Integer(*integer),
            (Value::Bool(truth), _) => Self::Integer((*truth).into()),
            (Value::Float(number), _) => Self::Float((*number).into()),
            (Value::Double(number), _) => Self::Float(*number),
            (Value::String(text), _) => Self::Bytes(text.as_bytes()),
            (Value::Bytes(bytes), _) => Self::Bytes(bytes),
            (Value::Symbol(_), WireKind::Enum(id)) => schema
                .enumeration(id)
                .number_of(value)
                .map_or(Self::Message, |number| Self::Integer(number.into())),
            _ => Self::Message,
        }
    }

    fn equals(self, other: Self) -> bool {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left == right,
            (Self::Float(left), Self::Float(right)) => left == right || (left.is_nan() && right.is_nan()),
            (Self::Integer(integer), Self::Float(float)) | (Self::Float(float), Self::Integer(integer)) => {
                integer as f64 == float
            }
            (Self::Bytes(left), Self::Bytes(right)) => left == right,
            _ => false,
        }
    }

    fn is_zero(self) -> bool {
        self.equals(Self::Integer(0)) || self.equals(Self::Bytes(&[]))
    }
}

/// A loss, with the value behind it if one was sent.
pub(crate) struct Mismatch<'a> {
    pub(crate) loss: Loss,
    pub(crate) sent: Option<Sent<'a>>,
}

pub(crate) struct Sent<'a> {
    pub(crate) field: &'a WireField,
    pub(crate) value: Value,
    pub(crate) fate: Fate<'a>,
}

/// What becomes of a value. The fields are the reader's.
pub(crate) enum Fate<'a> {
    Lost,
    ReadAs(&'a WireField, Value),
    /// It arrives whole, in a field with another meaning.
    TakenFor(&'a WireField),
}

/// Compares the two sides' values of one message.
pub(crate) struct Comparison<'a, 'r> {
    resolution: &'r Resolution<'a>,
    pub(crate) mismatches: Vec<Mismatch<'a>>,
    /// The writer's types in which its own decoder skipped something.
    with_unknown_fields: HashSet<MessageId>,
    visited: HashSet<Both<MessageId>>,
    reported: HashSet<(LossKind, Both<MessageId>, i32)>,
}

impl<'a, 'r> Comparison<'a, 'r> {
    pub(crate) fn new(resolution: &'r Resolution<'a>) -> Self {
        let (mismatches, with_unknown_fields, visited, reported) = Default::default();
        Self { resolution, mismatches, with_unknown_fields, visited, reported }
    }

    fn message(&mut self, messages: Both<MessageRef<'a>>, values: Both<Item<'_>>, path: &SchemaPath) {
        let path = messages.reader.enter(path);
        let set = values.zip(messages).map(|(item, message)| item.fields(message));
        for &(field, sent) in &set.writer {
            self.field(messages, field, sent, value_of(&set.reader, field.number), &path);
        }
        let (plan, reader) = (self.resolution.plan(messages), messages.reader.wire());
        for field in plan.changed_defaults.iter().filter_map(|&number| reader.by_number(number)) {
            if set.as_ref().all(|set| value_of(set, field.number).is_none())
                && self.is_first(LossKind::Misread, messages, field.number)
            {
                self.report(LossKind::Misread, path.then(field.step.clone()), None, None);
            }
        }
        if self.visited.insert(messages.map(|message| message.id)) {
            for field in plan.only_in_reader.iter().filter_map(|&number| reader.by_number(number)) {
                self.report(LossKind::Defaulted, path.then(field.step.clone()), None, None);
            }
            if self.with_unknown_fields.contains(&messages.writer.id) {
                self.report(LossKind::Dropped, path, None, None);
            }
        }
    }

    /// `path` leads into the message, and `seen` is what the reader has under the number of the writer's `field`.
    pub(crate) fn field(
        &mut self,
        messages: Both<MessageRef<'a>>,
        field: &'a WireField,
        sent: &Value,
        seen: Option<&Value>,
        path: &SchemaPath,
    ) {
        let partner = messages.reader.wire().by_number(field.number);
        let is_renumbered = self.resolution.is_renumbered(messages, field.number);
        let fields = partner.map(|reader| Both { reader, writer: field });
        let arrives = fields.is_some_and(|fields| self.arrives(fields, sent, seen, path));
        let kind = match partner {
            _ if is_renumbered => LossKind::Misread,
            None => LossKind::Dropped,
            Some(_) if arrives => return,
            Some(_) => LossKind::Misread,
        };
        if !self.is_first(kind, messages, field.number) {
            return;
        }
        let fate = match (partner, seen) {
            (Some(reader), _) if arrives => Fate::TakenFor(reader),
            (Some(reader), Some(seen)) => Fate::ReadAs(reader, seen.clone()),
            _ => Fate::Lost,
        };
        // The path ends where the finding that explains the loss has its place.
        let path = path.then(partner.unwrap_or(field).step.clone());
        let (path, rule) = match fields {
            Some(fields) if !fields.agree(|field| (encoding(field), field.cardinality)) => (path, None),
            _ if is_renumbered => (messages.reader.enter(&path), Some(rules::FIELD_RENUMBERED)),
            Some(fields) => (self.place_of_misreading(messages.reader, fields, seen, path), None),
            None => (path, None),
        };
        self.report(kind, path, rule, Some(Sent { field, value: sent.clone(), fate }));
    }

    fn place_of_misreading(
        &self,
        message: MessageRef<'_>,
        fields: Both<&WireField>,
        seen: Option<&Value>,
        path: SchemaPath,
    ) -> SchemaPath {
        if let Some(enums) = self.enums(fields) {
            return path.then(PathStep::Named(enums.reader.path().into()));
        }
        match message.schema.field(fields.reader.id).oneof_name() {
            Some(oneof) if seen.is_none() => message.enter(&path).then(PathStep::Declaration(oneof.into())),
            _ => path,
        }
    }

    /// Whether the reader gets each of the field's items. What differs inside messages is reported on the way.
    fn arrives(&mut self, fields: Both<&'a WireField>, sent: &Value, seen: Option<&Value>, path: &SchemaPath) -> bool {
        let Some(seen) = seen.or(fields.reader.default.as_ref()) else { return false };
        let values = Both { reader: seen, writer: sent }.map(items);
        if values.reader.len() != values.writer.len() {
            return false;
        }
        let mut pairs = values
            .reader
            .into_iter()
            .zip(values.writer)
            .map(|(reader, writer)| Both { reader, writer });
        match (fields.reader.kind, fields.writer.kind) {
            (WireKind::Message(reader), WireKind::Message(writer)) => {
                let messages = self.resolution.schemas.messages(Both { reader, writer });
                let path = path.then(fields.reader.step.clone());
                for pair in pairs {
                    self.message(messages, pair, &path);
                }
                true
            }
            // One side has the message's encoding whole.
            (WireKind::Scalar(Scalar::Bytes) | WireKind::Unresolved, WireKind::Message(_))
            | (WireKind::Message(_), WireKind::Unresolved) => true,
            _ => pairs.all(|pair| self.same_scalar(fields, pair)),
        }
    }

    fn same_scalar(&self, fields: Both<&WireField>, items: Both<Item<'_>>) -> bool {
        let (Item::Value(reader), Item::Value(writer)) = (items.reader, items.writer) else { return false };
        let values = Both { reader, writer };
        let typed = self.resolution.schemas.zip(fields).zip(values);
        let contents = typed.map(|((schema, field), value)| Content::of(schema, field, value));
        contents.reader.equals(contents.writer) && self.enums(fields).is_none_or(|enums| same_meaning(enums, values))
    }

    fn enums(&self, fields: Both<&WireField>) -> Option<Both<EnumRef<'a>>> {
        let (WireKind::Enum(reader), WireKind::Enum(writer)) = (fields.reader.kind, fields.writer.kind) else {
            return None;
        };
        Some(
            self.resolution
                .schemas
                .zip(Both { reader, writer })
                .map(|(schema, id)| schema.enumeration(id)),
        )
    }

    fn is_first(&mut self, kind: LossKind, messages: Both<MessageRef<'_>>, number: i32) -> bool {
        self.reported.insert((kind, messages.map(|message| message.id), number))
    }

    fn report(&mut self, kind: LossKind, path: SchemaPath, rule: Option<Rule>, sent: Option<Sent<'a>>) {
        self.mismatches.push(Mismatch { loss: Loss { kind, path, rule }, sent });
    }
}

/// Of two values with one number. A value may be renamed, but neither lose its name nor take that of another.
fn same_meaning(enums: Both<EnumRef<'_>>, values: Both<&Value>) -> bool {
    match (values.reader, values.writer) {
        (Value::Symbol(_), Value::Symbol(_)) => {
            let number = enums.writer.number_of(values.writer);
            let namesakes = [enums.reader.number_of(values.writer), enums.writer.number_of(values.reader)];
            namesakes.into_iter().all(|namesake| namesake.is_none() || namesake == number)
        }
        (_, Value::Symbol(_)) => false,
        _ => true,
    }
}

/// Equal for fields between which the registry allows a change: a scalar's class, or `None` for a message.
fn encoding(field: &WireField) -> Option<Scalar> {
    match field.kind {
        WireKind::Scalar(scalar) => Some(scalar.class()),
        WireKind::Enum(_) => Some(Scalar::Int64),
        WireKind::Message(_) | WireKind::Unresolved => None,
    }
}

/// `set` is in the order of the numbers.
fn value_of<'v>(set: &[(&WireField, &'v Value)], number: i32) -> Option<&'v Value> {
    let index = set.binary_search_by_key(&number, |(field, _)| field.number).ok()?;
    Some(set[index].1)
}
