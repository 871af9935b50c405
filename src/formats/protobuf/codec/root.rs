//! Which of a file's messages some bytes encode. The bytes do not say: a prefix or the user does.

use crate::formats::codec::{RootType, TypePosition};
use crate::formats::protobuf::model::{MessageRef, Schema};
use crate::formats::protobuf::syntax::Form;

pub(super) fn find<'a>(schema: &'a Schema, root: RootType<'_>) -> Option<MessageRef<'a>> {
    match root {
        RootType::Main | RootType::Indexes([]) => schema.top_level().next(),
        RootType::Named(name) => {
            let name = name.strip_prefix('.').unwrap_or(name);
            let by_local_name = || schema.main_messages().find(|message| message.local_name() == name);
            by_full_name(schema, name).or_else(by_local_name)
        }
        // Confluent's Java classes count what the text declares. Clients that work from descriptors also count the
        // hidden types of maps and groups.
        RootType::Indexes(indexes) => {
            by_indexes(schema, indexes, is_declared).or_else(|| by_indexes(schema, indexes, has_descriptor))
        }
        RootType::Rank(rank) => ranked(schema).get(rank).copied(),
    }
}

pub(super) fn position(message: MessageRef<'_>) -> Option<TypePosition> {
    let rank = ranked(message.schema).iter().position(|other| other.id == message.id)?;
    let mut indexes = Vec::new();
    for block in std::iter::successors(Some(message), |block| block.parent()) {
        let mut siblings = children(message.schema, block.parent()).into_iter().filter(is_declared);
        indexes.push(siblings.position(|sibling| sibling.id == block.id)?);
    }
    indexes.reverse();
    Some(TypePosition { indexes, rank })
}

/// The reader's message of the same name, or else a new one that stands in the same place.
pub(super) fn counterpart<'a>(writer: MessageRef<'_>, reader: &'a Schema) -> Option<MessageRef<'a>> {
    if let Some(namesake) = reader.namesake_of(writer).or_else(|| by_full_name(reader, &writer.full_name())) {
        return Some(namesake);
    }
    let successor = by_indexes(reader, &position(writer)?.indexes, is_declared)?;
    writer.schema.namesake_of(successor).is_none().then_some(successor)
}

fn by_full_name<'a>(schema: &'a Schema, name: &str) -> Option<MessageRef<'a>> {
    let mut blocks = (0..schema.units.len()).flat_map(|unit| schema.blocks(unit));
    blocks.find(|block| block.def.form == Form::Message && name.ends_with(block.name()) && block.full_name() == name)
}

fn by_indexes<'a>(
    schema: &'a Schema,
    indexes: &[usize],
    counts: fn(&MessageRef<'_>) -> bool,
) -> Option<MessageRef<'a>> {
    let mut message = None;
    for &index in indexes {
        message = Some(children(schema, message).into_iter().filter(counts).nth(index)?);
    }
    message
}

fn children<'a>(schema: &'a Schema, parent: Option<MessageRef<'a>>) -> Vec<MessageRef<'a>> {
    match parent {
        Some(parent) => parent.nested_blocks().collect(),
        None => schema.top_level().collect(),
    }
}

fn is_declared(block: &MessageRef<'_>) -> bool {
    matches!(block.def.form, Form::Message | Form::WrittenEntry)
}

fn has_descriptor(block: &MessageRef<'_>) -> bool {
    !matches!(block.def.form, Form::Extend(_))
}

/// The main file's types as AWS Glue numbers them: hidden ones too, sorted by name.
fn ranked(schema: &Schema) -> Vec<MessageRef<'_>> {
    let mut messages: Vec<_> = schema.blocks(0).filter(has_descriptor).collect();
    messages.sort_by_cached_key(|message| message.descriptor_name());
    messages
}
