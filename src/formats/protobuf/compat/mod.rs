//! The registry's comparison, as Confluent Schema Registry 8.3.1 makes it. Its old schema is the writer, its new
//! one the reader. Nothing here has an opinion: what the registry overlooks is left to `hazards`.

mod edits;
mod messages;
mod quirks;
mod refusals;

use foldhash::{HashMap, HashSet};

pub(super) use self::messages::{NEW_NUMBER, describe};
pub(super) use self::refusals::refusals;
use super::model::{Both, FieldId, FieldRef, MessageId, MessageRef, Schema, Shape, Site};
use super::syntax::Scalar;
use crate::base::finding::Finding;
use crate::base::limits;
use crate::rules::schema::LIMIT_EXCEEDED;

/// One objection of the registry's.
#[derive(Clone, Debug)]
pub(crate) struct Break {
    pub(super) change: Change,
    /// Where a witness for it would lie.
    pub(super) site: Option<Site>,
    /// The main file's field that leads to the imported type in which it lies.
    via: Option<Both<FieldId>>,
    codes: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Change {
    Package,
    MessageMissing {
        writer: MessageId,
        reader_parent: Option<MessageId>,
    },
    /// A message has another name or parent; `fields` is the first use of it.
    MessageRenamed {
        messages: Both<MessageId>,
        fields: Both<FieldId>,
    },
    /// Another kind of type, or another class of scalar.
    Type(Both<FieldId>),
    NamedType(Both<FieldId>),
    Label(Both<FieldId>),
    RequiredOnlyInReader {
        reader: FieldId,
        writer: MessageId,
    },
    RequiredOnlyInWriter {
        writer: FieldId,
        reader: MessageId,
    },
    RequiredRenumbered(Both<FieldId>),
    /// `reader` is the reader's message, and `oneof` the index of its oneof.
    OneofMemberMissing {
        writer: FieldId,
        reader: MessageId,
        oneof: usize,
    },
    /// Members of one of the reader's oneofs that are plain fields of the writer's, and one that is in a oneof already.
    MovedIntoOneof {
        moved: Vec<Both<FieldId>>,
        beside: Option<Both<FieldId>>,
    },
}

/// The fields of each side that the registry objects to.
#[derive(Default)]
pub(super) struct Objections {
    pub(super) reader: HashSet<FieldId>,
    pub(super) writer: HashSet<FieldId>,
}

pub(super) fn breaks(schemas: Both<&Schema>) -> Result<Vec<Break>, Box<Finding>> {
    match compare(schemas) {
        Ok(breaks) => Ok(edits::merge(schemas, breaks)),
        Err(TooMuchWork) => Err(Box::new(
            Finding::new(LIMIT_EXCEEDED, "", "the imported types are chained too deeply to compare")
                .reader(schemas.reader.main().heading(), "this version")
                .writer(schemas.writer.main().heading(), "against this one")
                .help("shorten the chain of messages that each hold the next"),
        )),
    }
}

pub(super) fn objections(schemas: Both<&Schema>) -> Objections {
    let mut fields = Objections::default();
    for found in compare(schemas).unwrap_or_default() {
        match found.change {
            Change::Type(ids) | Change::NamedType(ids) | Change::Label(ids) => {
                fields.reader.insert(ids.reader);
                fields.writer.insert(ids.writer);
            }
            Change::RequiredOnlyInReader { reader, .. } => fields.reader.extend([reader]),
            Change::RequiredOnlyInWriter { writer, .. } | Change::OneofMemberMissing { writer, .. } => {
                fields.writer.extend([writer]);
            }
            Change::MovedIntoOneof { moved, .. } => fields.writer.extend(moved.iter().map(|ids| ids.writer)),
            Change::Package
            | Change::MessageMissing { .. }
            | Change::MessageRenamed { .. }
            | Change::RequiredRenumbered(_) => {}
        }
    }
    fields
}

fn compare(schemas: Both<&Schema>) -> Result<Vec<Break>, TooMuchWork> {
    let mut walk = Walk::default();
    if !schemas.agree(|schema| schema.main().package()) {
        walk.report(Change::Package, "PACKAGE_CHANGED", &Place::default());
    }
    walk.types(schemas.writer.top_level(), schemas.reader.top_level(), None, &Place::default())?;
    Ok(walk.breaks)
}

struct TooMuchWork;

type Step = Result<(), TooMuchWork>;

#[derive(Default)]
struct Walk {
    breaks: Vec<Break>,
    reported: HashSet<Change>,
    compared: HashSet<Both<MessageId>>,
    /// The writer's messages that are being compared further up.
    in_progress: HashSet<MessageId>,
    /// How often recursion hid a pair that another path may still have to compare.
    hidden_pairs: usize,
    steps: usize,
}

#[derive(Clone, Default)]
struct Place {
    site: Option<Site>,
    via: Option<Both<FieldId>>,
    depth: usize,
}

/// A message's fields as the registry files them: of a repeated number or oneof name, the last counts.
struct Members<'a> {
    message: MessageRef<'a>,
    /// By oneof, where the field is in one, and number.
    fields: HashMap<(Option<usize>, i32), FieldRef<'a>>,
    oneofs: HashMap<&'a str, usize>,
}

impl<'a> Members<'a> {
    fn of(message: MessageRef<'a>) -> Self {
        let mut fields = HashMap::with_capacity_and_hasher(message.def.fields.len(), Default::default());
        fields.extend(quirks::visible_fields(message).map(|field| ((field.def.oneof, field.def.number), field)));
        let oneofs = message
            .def
            .oneofs
            .iter()
            .enumerate()
            .map(|(index, own)| (message.unit.slice(own.name), index));
        Self { message, fields, oneofs: oneofs.collect() }
    }

    fn get(&self, oneof: Option<usize>, number: i32) -> Option<FieldRef<'a>> {
        self.fields.get(&(oneof, number)).copied()
    }

    fn in_order(&self) -> impl Iterator<Item = FieldRef<'a>> {
        let counts = |field: &FieldRef<'_>| {
            self.get(field.def.oneof, field.def.number)
                .is_some_and(|last| last.id() == field.id())
                && field
                    .oneof_name()
                    .is_none_or(|name| self.oneofs.get(name) == field.def.oneof.as_ref())
        };
        self.message.fields().filter(counts)
    }
}

impl Walk {
    fn report(&mut self, change: Change, code: &'static str, place: &Place) {
        if self.reported.insert(change.clone()) {
            // Any break inside an imported type also counts against the field that leads to it.
            let codes = std::iter::once(code)
                .chain(place.via.map(|_| "FIELD_NAMED_TYPE_CHANGED"))
                .collect();
            self.breaks
                .push(Break { change, site: place.site.clone(), via: place.via, codes });
        }
    }

    fn spend(&mut self, steps: usize, place: &Place) -> Step {
        self.steps += steps;
        let within = self.steps <= limits::COMPARISON_STEPS && place.depth <= limits::COMPARISON_DEPTH;
        if within { Ok(()) } else { Err(TooMuchWork) }
    }

    /// Pairs the messages of one parent by name.
    fn types<'a>(
        &mut self,
        writers: impl Iterator<Item = MessageRef<'a>>,
        readers: impl Iterator<Item = MessageRef<'a>>,
        reader_parent: Option<MessageId>,
        place: &Place,
    ) -> Step {
        let writers: Vec<_> = writers.collect();
        let last: HashMap<_, _> = writers.iter().map(|message| (message.name(), message.id)).collect();
        let readers: HashMap<_, _> = readers.map(|message| (message.name(), message)).collect();
        for writer in writers.into_iter().filter(|message| last[message.name()] == message.id) {
            match readers.get(writer.name()) {
                Some(&reader) => {
                    let messages = Both { reader, writer };
                    self.message(
                        messages,
                        &Place { site: Site::of(messages), via: place.via, depth: place.depth + 1 },
                    )?;
                }
                None => {
                    self.report(Change::MessageMissing { writer: writer.id, reader_parent }, "MESSAGE_REMOVED", place);
                }
            }
        }
        Ok(())
    }

    fn message(&mut self, messages: Both<MessageRef<'_>>, place: &Place) -> Step {
        let ids = messages.map(|message| message.id);
        if !self.compared.insert(ids) {
            return Ok(());
        }
        self.spend(1 + messages.writer.def.fields.len() + messages.reader.def.fields.len(), place)?;
        let hidden_before = self.hidden_pairs;
        // The registry watches for recursion by the writer's message alone, whatever it is paired with.
        let is_recursive = !self.in_progress.insert(ids.writer);
        if is_recursive {
            self.hidden_pairs += 1;
        } else {
            self.members(&messages.map(Members::of), place)?;
        }
        self.types(messages.writer.nested_messages(), messages.reader.nested_messages(), Some(ids.reader), place)?;
        if !is_recursive {
            self.in_progress.remove(&ids.writer);
        }
        if self.hidden_pairs != hidden_before {
            self.compared.remove(&ids);
        }
        Ok(())
    }

    fn members(&mut self, members: &Both<Members<'_>>, place: &Place) -> Step {
        let Both { reader, writer } = members;
        let moved = self.moves_into_oneofs(members, place);
        for field in writer.in_order() {
            // A oneof on one side only is not looked into, nor is a field that moved into one.
            let oneof = match field.oneof_name().map(|name| reader.oneofs.get(name)) {
                Some(None) => continue,
                None if moved.contains(&field.def.number) => continue,
                paired => paired.flatten().copied(),
            };
            match (reader.get(oneof, field.def.number), oneof) {
                (Some(partner), _) => self.field(Both { reader: partner, writer: field }, place)?,
                (None, Some(oneof)) => {
                    let change = Change::OneofMemberMissing { writer: field.id(), reader: reader.message.id, oneof };
                    self.report(change, "ONEOF_FIELD_REMOVED", place);
                }
                (None, None) if field.is_required() => {
                    let change = Change::RequiredOnlyInWriter { writer: field.id(), reader: reader.message.id };
                    self.report(change, "REQUIRED_FIELD_REMOVED", place);
                }
                (None, None) => {}
            }
        }
        for field in reader.message.fields().filter(|field| field.is_required()) {
            let counts = reader.get(None, field.def.number).is_some_and(|last| last.id() == field.id());
            if counts && writer.get(None, field.def.number).is_none() {
                let change = Change::RequiredOnlyInReader { reader: field.id(), writer: writer.message.id };
                self.report(change, "REQUIRED_FIELD_ADDED", place);
            }
        }
        Ok(())
    }

    /// Returns the numbers of the writer's plain fields that the reader has in a oneof.
    fn moves_into_oneofs(&mut self, Both { reader, writer }: &Both<Members<'_>>, place: &Place) -> HashSet<i32> {
        let mut numbers = HashSet::default();
        if reader.oneofs.is_empty() {
            return numbers;
        }
        let in_oneof = |field: &FieldRef<'_>| field.def.oneof.is_some();
        let old_members: HashMap<_, _> = writer
            .in_order()
            .filter(in_oneof)
            .map(|field| (field.def.number, field.id()))
            .collect();
        let members: Vec<_> = reader.in_order().filter(in_oneof).collect();
        for oneof in members.chunk_by(|left, right| left.def.oneof == right.def.oneof) {
            let (mut moved, mut beside) = (Vec::new(), None);
            for member in oneof {
                if let Some(plain) = writer.get(None, member.def.number) {
                    numbers.insert(member.def.number);
                    moved.push(Both { reader: member.id(), writer: plain.id() });
                } else if let Some(&old) = old_members.get(&member.def.number) {
                    beside.get_or_insert(Both { reader: member.id(), writer: old });
                }
            }
            let code = match moved.len() {
                2.. => "MULTIPLE_FIELDS_MOVED_TO_ONEOF",
                1 if beside.is_some() => "FIELD_MOVED_TO_EXISTING_ONEOF",
                _ => continue,
            };
            self.report(Change::MovedIntoOneof { moved, beside }, code, place);
        }
        numbers
    }

    fn field(&mut self, fields: Both<FieldRef<'_>>, place: &Place) -> Step {
        let ids = fields.map(FieldRef::id);
        if quirks::same_external_type(fields) {
            // It may be an enum, whose labels count.
            if quirks::labels_clash(fields) {
                self.report(Change::Label(ids), "FIELD_NUMERIC_LABEL_CHANGED", place);
            }
            return Ok(());
        }
        match (Kind::of(fields.writer), Kind::of(fields.reader)) {
            (Kind::Scalar(writer), Kind::Scalar(reader)) if writer != reader => {
                self.report(Change::Type(ids), "FIELD_SCALAR_KIND_CHANGED", place);
            }
            (Kind::Scalar(class), Kind::Scalar(_)) => {
                if class != Scalar::Bytes && quirks::labels_clash(fields) {
                    self.report(Change::Label(ids), "FIELD_NUMERIC_LABEL_CHANGED", place);
                }
            }
            (Kind::Map(writer), Kind::Map(reader)) => return self.map(fields, Both { reader, writer }, place),
            (Kind::Message, Kind::Message) => return self.named_type(fields, place),
            _ => self.report(Change::Type(ids), "FIELD_KIND_CHANGED", place),
        }
        Ok(())
    }

    fn map(&mut self, fields: Both<FieldRef<'_>>, entries: Both<MessageRef<'_>>, place: &Place) -> Step {
        let ids = entries.map(|entry| entry.id);
        // An entry written by hand can hold itself.
        if !self.compared.insert(ids) {
            return Ok(());
        }
        let inside =
            Place { site: Site::behind(place.site.as_ref(), fields, entries), depth: place.depth + 1, ..*place };
        self.spend(1, &inside)?;
        let hidden_before = self.hidden_pairs;
        for tag in [1, 2] {
            if let (Some(reader), Some(writer)) = (entries.reader.by_tag(tag), entries.writer.by_tag(tag)) {
                self.field(Both { reader, writer }, &inside)?;
            }
        }
        if self.hidden_pairs != hidden_before {
            self.compared.remove(&ids);
        }
        Ok(())
    }

    fn named_type(&mut self, fields: Both<FieldRef<'_>>, place: &Place) -> Step {
        let ids = fields.map(FieldRef::id);
        if !quirks::same_type_name(fields) {
            self.report(Change::NamedType(ids), "FIELD_NAMED_TYPE_CHANGED", place);
        } else if let (Some(reader), Some(writer)) = (fields.reader.message(), fields.writer.message())
            && !(reader.in_main_file() && writer.in_main_file())
        {
            let messages = Both { reader, writer };
            let site = Site::behind(place.site.as_ref(), fields, messages);
            self.message(messages, &Place { site, via: place.via.or(Some(ids)), depth: place.depth + 1 })?;
        }
        Ok(())
    }
}

enum Kind<'a> {
    /// One of the seven classes, by one of its members.
    Scalar(Scalar),
    Map(MessageRef<'a>),
    Message,
}

impl<'a> Kind<'a> {
    fn of(field: FieldRef<'a>) -> Self {
        match field.shape() {
            Shape::Enum(_) => Self::Scalar(Scalar::Int64),
            Shape::Scalar(scalar) => Self::Scalar(scalar.class()),
            Shape::Message(entry) if entry.is_map_entry() => Self::Map(entry),
            Shape::Message(_) | Shape::Unresolved(_) => Self::Message,
        }
    }
}
