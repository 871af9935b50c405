//! Fixes that tell the reader what something used to be called.

use super::editor::Editor;
use crate::base::Both;
use crate::base::finding::Fix;
use crate::formats::avro::compat::{quirks, renames};
use crate::formats::avro::model::{Field, Schema, Type, Versions, name};

pub(super) fn field_alias(schema: &Schema, field: &Field, alias: &str) -> Option<Fix> {
    let edit = Editor(schema).add_field_alias(field, alias)?;
    let summary = format!("give `{}` the alias `{alias}`", field.name.text);
    Some(Fix::guessing(summary, vec![edit], format!("assumes that `{alias}` was renamed")))
}

/// Gives the reader's type `named` an alias for the writer's `full_name`.
pub(super) fn type_alias(pair: Versions<'_>, named: &Type, full_name: &str) -> Option<Fix> {
    // An alias without a dot takes on its type's namespace.
    let alias = match name::namespace(full_name) {
        namespace if namespace == name::namespace(named.key()) => name::simple(full_name).to_owned(),
        "" if pair.profile.has(quirks::ALIAS_KEEPS_LEADING_DOT) => return None,
        "" => format!(".{full_name}"),
        _ => full_name.to_owned(),
    };
    let edit = Editor(pair.reader).add_type_alias(named, &alias)?;
    Some(Fix::safe(format!("give `{}` the alias `{alias}`", named.short_key()), vec![edit]))
}

/// For a type that stands where the writer has one of another name.
pub(super) fn rename_alias(pair: Versions<'_>, types: Both<&Type>) -> Option<Fix> {
    let Both { reader, writer } = types;
    let fix = type_alias(pair, reader, writer.key())?;
    if renames::shares_no_field(types) && !writer.fields().is_empty() {
        let loss =
            format!("`{}` shares no field with `{}`, whose values are lost", reader.short_key(), writer.short_key());
        return Some(Fix::losing_data(fix.summary, fix.edits, loss));
    }
    Some(fix)
}

/// Only an alias that repeats the field's name can go without a choice between two sources.
pub(super) fn remove_repeated_name(schema: &Schema, field: &Field, written_record: &Type) -> Option<Fix> {
    let name = &field.name.text;
    let position = field.aliases.iter().position(|alias| alias.text == *name)?;
    let had_no_alias = written_record
        .fields()
        .iter()
        .any(|old| old.name.text == *name && old.aliases.is_empty());
    // To remove the only alias that the author added would undo the change.
    if had_no_alias && field.aliases.len() == 1 {
        return None;
    }
    let edit = Editor(schema).remove_field_alias(field, position)?;
    Some(Fix::safe(format!("remove the alias `{name}`, which repeats the name"), vec![edit]))
}
