//! For each of the registry's objections, a message that shows it, or the reason why none can.

mod outside;
mod sample;
mod search;

use foldhash::HashSet;

pub(super) use self::search::{Harm, Probe};
use crate::base::finding::Evidence;
use crate::base::limits;
use crate::formats::protobuf::compat::{Break, Change};
use crate::formats::protobuf::model::{Both, FieldRef, MessageId, Schema, Shape};
use crate::formats::protobuf::syntax::Scalar;

pub(super) fn evidence(schemas: Both<&Schema>, found: &Break) -> Evidence {
    let harm = found
        .site
        .as_ref()
        .and_then(|site| harm(Probe { schemas, site }, &found.change));
    match (harm, strictness(schemas, &found.change)) {
        (Some(harm), _) => Evidence::Witness(Box::new(harm.witness(true))),
        (None, Some(reason)) => Evidence::Strictness(reason.to_owned()),
        (None, None) => Evidence::NotFound,
    }
}

fn harm<'a>(probe: Probe<'a, '_>, change: &Change) -> Option<Harm<'a>> {
    let schemas = probe.schemas;
    match *change {
        Change::Package | Change::MessageMissing { .. } | Change::RequiredOnlyInWriter { .. } => None,
        Change::Type(fields)
        | Change::NamedType(fields)
        | Change::Label(fields)
        | Change::MessageRenamed { fields, .. } => any_harm(probe, schemas.fields(fields)),
        Change::RequiredOnlyInReader { reader, .. } | Change::RequiredRenumbered(Both { reader, .. }) => {
            probe.left_out(schemas.reader.field(reader))
        }
        Change::OneofMemberMissing { writer, reader, .. } => {
            let writer = schemas.writer.field(writer);
            match schemas.reader.message(reader).by_tag(writer.def.tag) {
                Some(reader) => any_harm(probe, Both { reader, writer }),
                None => probe.any_value(writer),
            }
        }
        Change::MovedIntoOneof { ref moved, beside } => {
            let members = moved.iter().chain(&beside).take(4).map(|ids| schemas.writer.field(ids.writer));
            members
                .collect::<Vec<_>>()
                .array_windows()
                .find_map(|&pair| probe.both_set(pair))
        }
    }
}

/// Tries each way in which one field can differ between the two sides.
pub(super) fn any_harm<'a>(probe: Probe<'a, '_>, Both { reader, writer }: Both<FieldRef<'a>>) -> Option<Harm<'a>> {
    let list = || (writer.is_repeated() && !reader.is_repeated()).then(|| probe.two_values(writer))?;
    let omission = || (reader.is_required() && !writer.is_required()).then(|| probe.left_out(reader))?;
    list().or_else(|| probe.any_value(writer)).or_else(omission)
}

fn strictness(schemas: Both<&Schema>, change: &Change) -> Option<&'static str> {
    match *change {
        Change::Package => Some("the package is not on the wire, except inside `Any` values"),
        Change::MessageMissing { .. } => {
            Some("message names are not on the wire, though a consumer may look this one up by name")
        }
        Change::RequiredOnlyInWriter { .. } => Some("the reader skips the field, like any other that it does not know"),
        Change::Type(fields)
        | Change::NamedType(fields)
        | Change::Label(fields)
        | Change::MessageRenamed { fields, .. } => {
            reads_everything(schemas.fields(fields)).then_some("the reader decodes the same values from the same bytes")
        }
        Change::OneofMemberMissing { writer, reader, .. } => {
            let writer = schemas.writer.field(writer);
            let reader = schemas.reader.message(reader).by_tag(writer.def.tag)?;
            reads_everything(Both { reader, writer })
                .then_some("the reader still decodes the field, outside that oneof")
        }
        Change::RequiredOnlyInReader { .. } | Change::RequiredRenumbered(_) | Change::MovedIntoOneof { .. } => None,
    }
}

/// Whether the reader is sure to get every value of the writer's field, at any depth.
fn reads_everything(fields: Both<FieldRef<'_>>) -> bool {
    let mut pending = vec![fields];
    let mut seen: HashSet<Both<MessageId>> = HashSet::default();
    for _ in 0..limits::WITNESS_STEPS {
        let Some(fields @ Both { reader, writer }) = pending.pop() else { return true };
        if (writer.is_repeated() && !reader.is_repeated()) || (reader.is_required() && !writer.is_required()) {
            return false;
        }
        let fits = match (reader.shape(), writer.shape()) {
            (Shape::Scalar(reader), Shape::Scalar(writer)) => reader == writer,
            (Shape::Scalar(Scalar::Bytes), Shape::Message(_)) => !writer.is_delimited(),
            (Shape::Enum(reader), Shape::Enum(writer)) => writer
                .values()
                .all(|(name, value)| reader.by_number(value.number).is_some_and(|own| own.0 == name)),
            // A map keeps only the last entry of each key, where a list keeps all.
            (Shape::Message(reader), Shape::Message(writer)) if reader.is_map_entry() && !writer.is_map_entry() => {
                false
            }
            (Shape::Message(reader), Shape::Message(writer))
                if seen.insert(Both { reader: reader.id, writer: writer.id }) =>
            {
                let before = pending.len();
                let partner = |field: FieldRef<'_>| reader.by_tag(field.def.tag);
                pending.extend(
                    writer
                        .wire_fields()
                        .filter_map(|writer| Some(Both { reader: partner(writer)?, writer })),
                );
                fields.agree(FieldRef::is_delimited)
                    && pending.len() - before == writer.wire_fields().count()
                    && pending[before..].iter().all(|inner| inner.agree(FieldRef::oneof_name))
                    && reader.required_fields().all(|field| writer.by_tag(field.def.tag).is_some())
            }
            (Shape::Message(_), Shape::Message(_)) => fields.agree(FieldRef::is_delimited),
            _ => false,
        };
        if !fits {
            return false;
        }
    }
    false
}
