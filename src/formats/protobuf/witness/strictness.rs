//! Objections of the registry's that no message can bear out. Failing to find a witness does not show that, so these
//! are proved from the types.

use foldhash::{HashMap, HashSet};

use crate::base::{Both, Budget, limits};
use crate::formats::protobuf::codec::resolve::{Resolution, defaults_differ};
use crate::formats::protobuf::compat::Conflict;
use crate::formats::protobuf::model::{FieldId, FieldRef, FieldType, MessageId, MessageRef, Schema};
use crate::formats::protobuf::syntax::Scalar;

const SKIPPED: &str = "the reader skips the field, like any other that it does not know";

/// Why no message can come to harm, if that is certain.
pub(super) fn reason(resolution: &Resolution<'_>, conflict: &Conflict, counts_dropped: bool) -> Option<&'static str> {
    let schemas = resolution.schemas;
    let mut proof = Proof { resolution, counts_dropped, pending: Vec::new(), seen: HashSet::default() };
    match *conflict {
        Conflict::Package => Some("the package is not on the wire, except inside `Any` values"),
        Conflict::MessageMissing { writer, .. } => {
            let writer = schemas.writer.message(writer);
            // What a successor no longer has is dropped on purpose.
            proof.counts_dropped = false;
            successor(writer, schemas.reader)
                .is_none_or(|reader| proof.message(Both { reader, writer }) && proof.pending_fields())
                .then_some("message names are not on the wire, though a consumer may look this one up by name")
        }
        Conflict::Type(fields)
        | Conflict::NamedType(fields)
        | Conflict::Label(fields)
        | Conflict::MessageRenamed { fields, .. } => proof
            .reads_everything(schemas.fields(fields))
            .then_some("the reader decodes the same values from the same bytes"),
        Conflict::RequiredOnlyInWriter { writer, reader } => proof.missing_field(writer, reader, true),
        Conflict::OneofMemberMissing { writer, reader, .. } => proof.missing_field(writer, reader, !counts_dropped),
        Conflict::RequiredOnlyInReader { .. } | Conflict::RequiredRenumbered(_) | Conflict::MovedIntoOneof { .. } => {
            None
        }
    }
}

/// The reader's message that a top-level one of the writer's seems renamed to, and that will be given its bytes:
/// it stands in the same place, under a new name, with most of the same field names.
fn successor<'a>(writer: MessageRef<'a>, reader: &'a Schema) -> Option<MessageRef<'a>> {
    let place = writer.schema.top_level().position(|message| message.id == writer.id)?;
    let old_names: HashSet<&str> = writer.schema.top_level().map(MessageRef::name).collect();
    let (fields, in_place) = (writer.by_name(), reader.top_level().nth(place)?);
    let shared = in_place.fields().filter(|field| fields.contains_key(field.name())).count();
    (!old_names.contains(in_place.name()) && 2 * shared > fields.len()).then_some(in_place)
}

struct Proof<'a, 'r> {
    resolution: &'r Resolution<'a>,
    counts_dropped: bool,
    pending: Vec<Both<FieldRef<'a>>>,
    seen: HashSet<Both<MessageId>>,
}

impl<'a> Proof<'a, '_> {
    /// For a field of the writer's that the registry does not find in the reader's message.
    fn missing_field(&mut self, field: FieldId, message: MessageId, may_be_dropped: bool) -> Option<&'static str> {
        let schemas = self.resolution.schemas;
        let (writer, message) = (schemas.writer.field(field), schemas.reader.message(message));
        let Some(reader) = message.by_tag(writer.def.tag) else {
            let is_renumbered = self
                .resolution
                .is_renumbered(Both { reader: message, writer: writer.owner() }, writer.def.tag);
            return (may_be_dropped && !is_renumbered).then_some(SKIPPED);
        };
        let is_read = keeps_oneofs_apart(Both { reader: message, writer: writer.owner() })
            && self.reads_everything(Both { reader, writer });
        is_read.then_some("the reader still decodes the field, outside that oneof")
    }

    /// Whether the reader is sure to get every value of the writer's field, at any depth.
    fn reads_everything(&mut self, fields: Both<FieldRef<'a>>) -> bool {
        if self
            .resolution
            .is_renumbered(fields.map(FieldRef::owner), fields.writer.def.tag)
        {
            return false;
        }
        self.pending.push(fields);
        self.pending_fields()
    }

    fn pending_fields(&mut self) -> bool {
        let mut budget = Budget::new(limits::WITNESS_STEPS, 0);
        while let Some(fields) = self.pending.pop() {
            if budget.step().is_err() || !self.field(fields) {
                return false;
            }
        }
        true
    }

    fn field(&mut self, fields @ Both { reader, writer }: Both<FieldRef<'a>>) -> bool {
        let (Some(reader_wire), Some(writer_wire)) = (reader.wire(), writer.wire()) else { return false };
        if (writer.is_repeated() && !reader.is_repeated())
            || (reader.is_required() && !writer.is_required())
            || defaults_differ(self.resolution.schemas, Both { reader: reader_wire, writer: writer_wire })
        {
            return false;
        }
        match (reader.field_type(), writer.field_type()) {
            (FieldType::Scalar(reader), FieldType::Scalar(writer)) => holds_every_value(Both { reader, writer }),
            (FieldType::Scalar(reader), FieldType::Enum(_)) => {
                holds_every_value(Both { reader, writer: Scalar::Int32 })
            }
            (FieldType::Scalar(Scalar::Bytes), FieldType::Message(_)) => !writer.is_delimited(),
            (FieldType::Enum(reader), FieldType::Enum(writer)) => writer
                .values()
                .all(|(name, value)| reader.by_name(name).is_some_and(|namesake| namesake.number == value.number)),
            (FieldType::Message(reader), FieldType::Message(writer)) => {
                // A map keeps only the last entry of each key, where a list keeps all.
                let merges_entries = reader.is_map_entry() && !writer.is_map_entry();
                !merges_entries && fields.agree(FieldRef::is_delimited) && self.message(Both { reader, writer })
            }
            _ => false,
        }
    }

    fn message(&mut self, messages @ Both { reader, writer }: Both<MessageRef<'a>>) -> bool {
        if !self.seen.insert(messages.map(|message| message.id)) {
            return true;
        }
        for field in writer.wire_fields() {
            match reader.by_tag(field.def.tag) {
                Some(partner) => self.pending.push(Both { reader: partner, writer: field }),
                None if self.counts_dropped => return false,
                None => {}
            }
        }
        self.resolution.keeps_meanings(messages)
            && keeps_oneofs_apart(messages)
            && reader.required_fields().all(|field| writer.by_tag(field.def.tag).is_some())
    }
}

/// Whether the writer can never set two members of one of the reader's oneofs.
fn keeps_oneofs_apart(messages: Both<MessageRef<'_>>) -> bool {
    let mut first_members = HashMap::default();
    messages.reader.fields().all(|member| {
        let (Some(oneof), Some(field)) = (member.def.oneof, messages.writer.by_tag(member.def.tag)) else {
            return true;
        };
        let first = *first_members.entry(oneof).or_insert(field);
        first.id() == field.id() || first.excludes(field)
    })
}

fn holds_every_value(scalars: Both<Scalar>) -> bool {
    let fits = match (scalars.reader.range(), scalars.writer.range()) {
        (Some(reader), Some(writer)) => reader.contains(writer.start()) && reader.contains(writer.end()),
        _ => scalars.reader == scalars.writer || scalars.reader == Scalar::Bytes,
    };
    fits && scalars.agree(Scalar::class)
}
