//! Fixes that change a type, so that it reads more or means what its author meant.

use super::editor::Editor;
use super::names;
use crate::base::Both;
use crate::base::finding::{Fix, Safety};
use crate::formats::avro::compat::resolution;
use crate::formats::avro::model::{Field, Kind, Schema, Slot, Type, Versions};

/// How many new types are each tried as the successor of one that is gone.
const SUCCESSORS: usize = 3;

/// Lets the reader take `unread`, which is the writer's type or one of its branches, beside what the author gave it.
pub(super) fn read_also(pair: Versions<'_>, slots: Both<Slot>, unread: Slot) -> Vec<Fix> {
    let written = &pair.writer[unread];
    let new_types = new_types(pair, slots);
    // With no new type in the reader, a branch was only taken away, and to put it back would undo that.
    if new_types.is_empty() {
        return Vec::new();
    }
    if written.named.is_some() {
        let successors = new_types
            .into_iter()
            .filter(|new| new.base() == written.base())
            .take(SUCCESSORS);
        return successors
            .filter_map(|successor| successor_alias(pair, Both { reader: successor, writer: written }))
            .collect();
    }
    if written.primitive().is_none() || !written.properties.is_empty() {
        return Vec::new();
    }
    let (old, new) = (written.base(), pair.reader.describe(slots.reader));
    let edits = Editor(pair.reader).add_last_branch(slots.reader, old);
    Vec::from_iter(edits.map(|edits| {
        Fix::safe(format!("also read `{old}`, in a union"), edits)
            .cost(format!("consumers must handle `{old}` as well as `{new}`"))
    }))
}

/// The reader's type, or those of its branches, that the writer does not have.
fn new_types<'a>(pair: Versions<'a>, slots: Both<Slot>) -> Vec<&'a Type> {
    let Both { reader, writer } = pair.types(slots);
    let mut types = vec![reader];
    if reader.is_union() {
        types = reader.branches().iter().map(|&branch| &pair.reader[branch]).collect();
    }
    types.retain(|&reader| match &writer.kind {
        Kind::Union(union) => union.position(&pair.writer.types, reader.key()).is_none(),
        _ => !resolution::is_counterpart(Both { reader, writer }),
    });
    types
}

/// Several types may have come and gone in a union, so which one became which is a guess.
fn successor_alias(pair: Versions<'_>, types: Both<&Type>) -> Option<Fix> {
    let fix = names::rename_alias(pair, types)?;
    if fix.safety > Safety::Guesses {
        return Some(fix);
    }
    Some(Fix::guessing(fix.summary, fix.edits, format!("assumes that `{}` was renamed", types.writer.short_key())))
}

pub(super) fn move_logical_type(schema: &Schema, field: &Field) -> Option<Fix> {
    let target = schema.without_null(field.slot);
    schema[target].primitive()?;
    let edits = Editor(schema).move_logical_type(field, target)?;
    let summary = format!("move `logicalType` into the type of `{}`", field.name.text);
    Some(Fix::guessing(summary, edits, "consumers that apply logical types will see another type than before"))
}
