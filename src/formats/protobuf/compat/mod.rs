//! The registry's comparison, as Confluent Schema Registry 8.3.1 makes it. Its old schema is the writer, its new
//! one the reader. Nothing here has an opinion: what the registry overlooks is left to `hazards`.

mod beneath;
mod codes;
mod edits;
mod messages;
pub(super) mod quirks;
mod refusals;

use foldhash::{HashMap, HashSet};

pub(super) use self::beneath::uncompared;
pub(super) use self::codes::{Conflict, Rejection};
pub(super) use self::messages::{NEW_NUMBER, describe, with_field_facts};
pub(super) use self::refusals::refusals;
use super::model::{FieldId, FieldRef, FieldType, MAP_KEY, MAP_VALUE, MessageId, MessageRef, Schema, Site};
use super::syntax::Scalar;
use crate::base::finding::Finding;
use crate::base::{Both, Budget, Exhausted, Outcome, limits};
use crate::rules::protobuf::Code;
use crate::rules::schema::LIMIT_EXCEEDED;

/// The fields of each side that the registry objects to.
#[derive(Default)]
pub(super) struct Objections {
    pub(super) reader: HashSet<FieldId>,
    pub(super) writer: HashSet<FieldId>,
}

pub(super) fn rejections(schemas: Both<&Schema>) -> Result<Vec<Rejection>, Box<Finding>> {
    match compare(schemas) {
        Ok(rejections) => Ok(edits::merge(schemas, rejections)),
        Err(_) => Err(Box::new(
            Finding::new(LIMIT_EXCEEDED, "", "the imported types are chained too deeply to compare")
                .reader(schemas.reader.main().heading(), "this version")
                .writer(schemas.writer.main().heading(), "against this one")
                .help("shorten the chain of messages that each hold the next"),
        )),
    }
}

pub(super) fn objections(schemas: Both<&Schema>) -> Objections {
    let mut fields = Objections::default();
    for rejection in compare(schemas).unwrap_or_default() {
        match rejection.conflict {
            Conflict::Type(ids) | Conflict::NamedType(ids) | Conflict::Label(ids) => {
                fields.reader.insert(ids.reader);
                fields.writer.insert(ids.writer);
            }
            Conflict::RequiredOnlyInReader { reader, .. } => fields.reader.extend([reader]),
            Conflict::RequiredOnlyInWriter { writer, .. } | Conflict::OneofMemberMissing { writer, .. } => {
                fields.writer.extend([writer]);
            }
            Conflict::MovedIntoOneof { moved, .. } => fields.writer.extend(moved.iter().map(|ids| ids.writer)),
            Conflict::Package
            | Conflict::MessageMissing { .. }
            | Conflict::MessageRenamed { .. }
            | Conflict::RequiredRenumbered(_) => {}
        }
    }
    fields
}

fn compare(schemas: Both<&Schema>) -> Result<Vec<Rejection>, Exhausted> {
    let mut walk = Walk::new();
    if !schemas.agree(|schema| schema.main().package()) {
        walk.report(Conflict::Package, Code::PackageChanged, &Place::default());
    }
    walk.types(schemas.writer.top_level(), schemas.reader.top_level(), None, &Place::default())?;
    Ok(walk.rejections)
}

type Step = Result<(), Exhausted>;

struct Walk {
    rejections: Vec<Rejection>,
    reported: HashSet<Conflict>,
    compared: HashSet<Both<MessageId>>,
    /// The writer's messages that are being compared further up.
    in_progress: HashSet<MessageId>,
    /// How often recursion hid a pair that another path may still have to compare.
    hidden_pairs: usize,
    budget: Budget,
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
            .map(|(index, oneof)| (message.unit.slice(oneof.name), index));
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
    fn new() -> Self {
        let (rejections, reported, compared, in_progress, hidden_pairs) = Default::default();
        let budget = Budget::new(limits::COMPARISON_STEPS, limits::COMPARISON_DEPTH);
        Self { rejections, reported, compared, in_progress, hidden_pairs, budget }
    }

    fn report(&mut self, conflict: Conflict, code: Code, place: &Place) {
        if self.reported.insert(conflict.clone()) {
            self.rejections
                .push(Rejection::new(conflict, code, place.site.clone(), place.via));
        }
    }

    fn spend(&mut self, steps: usize, place: &Place) -> Step {
        if place.depth > limits::COMPARISON_DEPTH {
            return Err(Exhausted::Depth);
        }
        self.budget.spend(steps)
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
                    self.report(
                        Conflict::MessageMissing { writer: writer.id, reader_parent },
                        Code::MessageRemoved,
                        place,
                    );
                }
            }
        }
        Ok(())
    }

    fn message(&mut self, messages: Both<MessageRef<'_>>, place: &Place) -> Step {
        let ids = messages.map(|message| message.id);
        if messages.reader.is_shared_with(messages.writer) || !self.compared.insert(ids) {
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
                    let conflict =
                        Conflict::OneofMemberMissing { writer: field.id(), reader: reader.message.id, oneof };
                    self.report(conflict, Code::OneofFieldRemoved, place);
                }
                (None, None) if field.is_required() => {
                    let conflict = Conflict::RequiredOnlyInWriter { writer: field.id(), reader: reader.message.id };
                    self.report(conflict, Code::RequiredFieldRemoved, place);
                }
                (None, None) => {}
            }
        }
        for field in reader.message.fields().filter(|field| field.is_required()) {
            let counts = reader.get(None, field.def.number).is_some_and(|last| last.id() == field.id());
            if counts && writer.get(None, field.def.number).is_none() {
                let conflict = Conflict::RequiredOnlyInReader { reader: field.id(), writer: writer.message.id };
                self.report(conflict, Code::RequiredFieldAdded, place);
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
                2.. => Code::MultipleFieldsMovedToOneof,
                1 if beside.is_some() => Code::FieldMovedToExistingOneof,
                _ => continue,
            };
            self.report(Conflict::MovedIntoOneof { moved, beside }, code, place);
        }
        numbers
    }

    fn field(&mut self, fields: Both<FieldRef<'_>>, place: &Place) -> Step {
        let outcome = match (Kind::of(fields.reader), Kind::of(fields.writer)) {
            // It may be an enum, whose labels count.
            _ if quirks::same_external_type(fields) => compare_labels(fields),
            (Kind::Scalar(reader), Kind::Scalar(writer)) => compare_scalars(fields, Both { reader, writer }),
            (Kind::Map(reader), Kind::Map(writer)) => return self.map(fields, Both { reader, writer }, place),
            (Kind::Message, Kind::Message) => return self.named_type(fields, place),
            _ => Outcome::Incompatible((Conflict::Type(fields.map(FieldRef::id)), Code::FieldKindChanged)),
        };
        if let Outcome::Incompatible((conflict, code)) = outcome {
            self.report(conflict, code, place);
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
        for number in [MAP_KEY, MAP_VALUE] {
            match (entries.reader.by_tag(number), entries.writer.by_tag(number)) {
                (Some(reader), Some(writer)) => self.field(Both { reader, writer }, &inside)?,
                (None, None) => {}
                _ => self.report(Conflict::Type(fields.map(FieldRef::id)), Code::FieldKindChanged, place),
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
            self.report(Conflict::NamedType(ids), Code::FieldNamedTypeChanged, place);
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

fn compare_scalars(fields: Both<FieldRef<'_>>, classes: Both<Scalar>) -> Outcome<(Conflict, Code)> {
    if classes.reader != classes.writer {
        Outcome::Incompatible((Conflict::Type(fields.map(FieldRef::id)), Code::FieldScalarKindChanged))
    } else if classes.reader == Scalar::Bytes {
        Outcome::Compatible
    } else {
        compare_labels(fields)
    }
}

fn compare_labels(fields: Both<FieldRef<'_>>) -> Outcome<(Conflict, Code)> {
    if quirks::labels_clash(fields) {
        Outcome::Incompatible((Conflict::Label(fields.map(FieldRef::id)), Code::FieldNumericLabelChanged))
    } else {
        Outcome::Compatible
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
        match field.field_type() {
            FieldType::Enum(_) => Self::Scalar(Scalar::Int64),
            FieldType::Scalar(scalar) => Self::Scalar(scalar.class()),
            FieldType::Message(entry) if entry.is_map_entry() => Self::Map(entry),
            FieldType::Message(_) | FieldType::Unresolved(_) => Self::Message,
        }
    }
}
