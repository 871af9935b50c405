//! Joins the objections that one edit causes, so that it is reported once with all their codes.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::{Break, Change};
use crate::formats::protobuf::model::{Both, FieldRef, MessageId, MessageRef, Schema};

pub(super) fn merge(schemas: Both<&Schema>, breaks: Vec<Break>) -> Vec<Break> {
    let renames = renames(schemas, &breaks);
    let mut merged: Vec<Break> = Vec::with_capacity(breaks.len());
    let mut by_edit: HashMap<Edit<'_>, usize> = HashMap::default();
    for found in breaks {
        let Some(edit) = edit_behind(schemas, &found.change, &renames) else {
            merged.push(found);
            continue;
        };
        match by_edit.entry(edit) {
            Entry::Occupied(first) => absorb(&mut merged[*first.get()], found),
            Entry::Vacant(entry) => {
                entry.insert(merged.len());
                merged.push(found);
            }
        }
    }
    for (edit, index) in by_edit {
        if let Edit::Rename(message) = edit {
            let rename = &renames[&message];
            (merged[index].change, merged[index].site) = (rename.change.clone(), rename.site.clone());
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

fn edit_behind<'a>(schemas: Both<&'a Schema>, change: &Change, renames: &Renames) -> Option<Edit<'a>> {
    match *change {
        Change::MessageMissing { writer, .. } => renames.contains_key(&writer).then_some(Edit::Rename(writer)),
        Change::NamedType(fields) => {
            let messages = outermost_difference(schemas.fields(fields))?.map(|message| message.id);
            let Change::MessageRenamed { messages: renamed, .. } = renames.get(&messages.writer)?.change else {
                return None;
            };
            (renamed == messages).then_some(Edit::Rename(messages.writer))
        }
        Change::RequiredOnlyInReader { reader, writer } => {
            let field = schemas.reader.field(reader);
            Some(Edit::Renumbering(Both { reader: field.block.id, writer }, field.name()))
        }
        Change::RequiredOnlyInWriter { writer, reader } => {
            let field = schemas.writer.field(writer);
            Some(Edit::Renumbering(Both { reader, writer: field.block.id }, field.name()))
        }
        _ => None,
    }
}

fn absorb(first: &mut Break, second: Break) {
    for code in second.codes {
        if !first.codes.contains(&code) {
            first.codes.push(code);
        }
    }
    if let (&Change::RequiredOnlyInWriter { writer, .. }, Change::RequiredOnlyInReader { reader, .. }) =
        (&first.change, second.change)
    {
        first.change = Change::RequiredRenumbered(Both { reader, writer });
    }
}

/// A [`Change::MessageRenamed`] for each of the writer's messages that has one.
type Renames = HashMap<MessageId, Break>;

/// A message is taken as renamed where a field changes from a type that the reader lacks to one that the writer lacks.
fn renames(schemas: Both<&Schema>, breaks: &[Break]) -> Renames {
    let mut renames = Renames::default();
    let mut paths = None;
    for found in breaks {
        if let Change::NamedType(fields) = found.change
            && let Some(messages) = outermost_difference(schemas.fields(fields))
            && messages.all(|message| !message.unit.builtin)
            && !renames.contains_key(&messages.writer.id)
        {
            let paths = paths.get_or_insert_with(|| schemas.map(local_names));
            if !paths.reader.contains(&messages.writer.local_name())
                && !paths.writer.contains(&messages.reader.local_name())
            {
                let change = Change::MessageRenamed { messages: messages.map(|message| message.id), fields };
                renames.insert(messages.writer.id, Break { change, ..found.clone() });
            }
        }
    }
    renames
}

fn local_names(schema: &Schema) -> HashSet<String> {
    schema
        .own_units()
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
