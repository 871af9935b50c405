//! Joins the objections that one edit causes, so that it is reported once with all their codes.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::codes::{Conflict, Rejection};
use crate::base::Both;
use crate::formats::protobuf::model::{FieldRef, MessageId, MessageRef, Schema};

pub(super) fn merge(schemas: Both<&Schema>, rejections: Vec<Rejection>) -> Vec<Rejection> {
    let renames = renames(schemas, &rejections);
    let mut merged: Vec<Rejection> = Vec::with_capacity(rejections.len());
    let mut by_edit: HashMap<Edit<'_>, usize> = HashMap::default();
    for rejection in rejections {
        let Some(edit) = edit_behind(schemas, &rejection.conflict, &renames) else {
            merged.push(rejection);
            continue;
        };
        match by_edit.entry(edit) {
            Entry::Occupied(first) => absorb(&mut merged[*first.get()], rejection),
            Entry::Vacant(entry) => {
                entry.insert(merged.len());
                merged.push(rejection);
            }
        }
    }
    for (edit, index) in by_edit {
        if let Edit::Rename(message) = edit {
            let rename = &renames[&message];
            (merged[index].conflict, merged[index].site) = (rename.conflict.clone(), rename.site.clone());
        }
    }
    merged
}

#[derive(PartialEq, Eq, Hash)]
enum Edit<'a> {
    /// Of this message of the writer's.
    Rename(MessageId),
    /// Of the number of the required field with this name.
    Renumbering(Both<MessageId>, &'a str),
}

fn edit_behind<'a>(schemas: Both<&'a Schema>, conflict: &Conflict, renames: &Renames) -> Option<Edit<'a>> {
    match *conflict {
        Conflict::MessageMissing { writer, .. } => renames.contains_key(&writer).then_some(Edit::Rename(writer)),
        Conflict::NamedType(fields) => {
            let messages = outermost_difference(schemas.fields(fields))?.map(|message| message.id);
            let Conflict::MessageRenamed { messages: renamed, .. } = renames.get(&messages.writer)?.conflict else {
                return None;
            };
            (renamed == messages).then_some(Edit::Rename(messages.writer))
        }
        Conflict::RequiredOnlyInReader { reader, writer } => {
            let field = schemas.reader.field(reader);
            Some(Edit::Renumbering(Both { reader: field.block.id, writer }, field.name()))
        }
        Conflict::RequiredOnlyInWriter { writer, reader } => {
            let field = schemas.writer.field(writer);
            Some(Edit::Renumbering(Both { reader, writer: field.block.id }, field.name()))
        }
        _ => None,
    }
}

fn absorb(first: &mut Rejection, second: Rejection) {
    first.codes.extend(second.codes);
    if let (&Conflict::RequiredOnlyInWriter { writer, .. }, Conflict::RequiredOnlyInReader { reader, .. }) =
        (&first.conflict, second.conflict)
    {
        first.conflict = Conflict::RequiredRenumbered(Both { reader, writer });
    }
}

/// A [`Conflict::MessageRenamed`] for each of the writer's messages that has one.
type Renames = HashMap<MessageId, Rejection>;

/// A message is taken as renamed where a field changes from a type that the reader lacks to one that the writer lacks.
fn renames(schemas: Both<&Schema>, rejections: &[Rejection]) -> Renames {
    let mut renames = Renames::default();
    let mut paths = None;
    for rejection in rejections {
        if let Conflict::NamedType(fields) = rejection.conflict
            && let Some(messages) = outermost_difference(schemas.fields(fields))
            && messages.all(|message| !message.unit.builtin)
            && !renames.contains_key(&messages.writer.id)
        {
            let paths = paths.get_or_insert_with(|| schemas.map(local_names));
            if !paths.reader.contains(&messages.writer.local_name())
                && !paths.writer.contains(&messages.reader.local_name())
            {
                let conflict = Conflict::MessageRenamed { messages: messages.map(|message| message.id), fields };
                renames.insert(messages.writer.id, Rejection { conflict, ..rejection.clone() });
            }
        }
    }
    renames
}

fn local_names(schema: &Schema) -> HashSet<String> {
    schema
        .tree_units()
        .flat_map(|unit| schema.blocks(unit))
        .map(MessageRef::local_name)
        .collect()
}

/// The types of `fields`, or the messages around them where those are what differs: `A` and `B` for `A.X` and `B.X`.
fn outermost_difference(fields: Both<FieldRef<'_>>) -> Option<Both<MessageRef<'_>>> {
    let mut messages = Both { reader: fields.reader.message()?, writer: fields.writer.message()? };
    while messages.agree(MessageRef::name)
        && let (Some(reader), Some(writer)) = (messages.reader.parent(), messages.writer.parent())
    {
        messages = Both { reader, writer };
    }
    Some(messages)
}
