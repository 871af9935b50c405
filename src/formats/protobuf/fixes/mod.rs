//! Edits that keep what the author meant to change, and make it safe.

mod layout;
mod numbers;
mod proof;

use self::layout::{append, append_to_file, first_member, insert_before, remove, replace, reservation};
use self::numbers::{renumber, restore, unused_number};
pub(super) use self::proof::safety;
use super::Cause;
use super::compat::Conflict;
use super::model::{FieldId, FieldRef, MessageId, MessageRef, Unit, Versions, renumbered_namesakes};
use super::resolve::builtin;
use super::syntax::{Form, Label, Syntax};
use crate::base::finding::{Edit, Fix};
use crate::base::{Both, Side, Span, listed};

/// A oneof with more members than this is not renumbered for the user.
const MOST_MOVED_FIELDS: usize = 50;

pub(super) fn fixes(versions: Versions<'_>, cause: &Cause) -> Vec<Fix> {
    let candidate = versions.schemas.side(versions.candidate);
    let edits_builtin = |fix: &Fix| fix.edits.iter().any(|edit| builtin::is_source(&edit.at.source));
    let proposals = proposals(versions, cause).into_iter().flatten();
    proposals
        .filter(|fix| !edits_builtin(fix) && proof::still_compiles(fix, candidate))
        .collect()
}

fn proposals(versions: Versions<'_>, cause: &Cause) -> Vec<Option<Fix>> {
    let Both { reader, writer } = versions.schemas;
    match *cause {
        Cause::Rejection(ref rejection) => for_rejection(versions, &rejection.conflict),
        Cause::Retyped(fields) => retyped(versions, fields),
        Cause::FieldsRenumbered(messages) => vec![restore_fields(versions, messages)],
        Cause::ValuesRenumbered(enums) => {
            let (new, old) =
                versions.new_and_old(versions.schemas.zip(enums).map(|(schema, id)| schema.enumeration(id)));
            vec![restore(&new.into(), &old.into())]
        }
        Cause::Required(field) if versions.candidate == Side::Reader => vec![make_optional(reader.field(field))],
        Cause::NumberReused(field) => {
            let field = reader.field(field);
            // The writer may be the version that had the number. It gave the number up, so none of its data moves.
            let old = writer.namesake_of(field.block);
            vec![renumber(&[field], old).map(|fix| Fix::safe(fix.summary, fix.edits))]
        }
        Cause::FieldsRemoved { from, ref fields } => {
            let message = reader.message(from);
            vec![Some(reserve(message.unit, message.def.span, first_member(message), fields))]
        }
        Cause::ValuesRemoved { from, ref values } => {
            let declared = reader.enumeration(from);
            let first = declared.def.values.first().map(|value| value.span);
            let Fix { summary, edits, .. } = reserve(declared.unit, declared.def.span, first, values);
            vec![Some(Fix::losing_data(summary, edits, "old messages that hold it are read as a bare number"))]
        }
        Cause::LeadingZero(field) => {
            let field = reader.field(field);
            let edit = replace(field.unit(), field.def.number_span, field.def.tag.to_string());
            vec![Some(Fix::safe(format!("write the number as {}", field.def.tag), vec![edit]))]
        }
        Cause::NotImported(ref path) => vec![add_import(reader.main(), path)],
        Cause::Required(_) | Cause::NoFix => Vec::new(),
    }
}

fn for_rejection(versions: Versions<'_>, conflict: &Conflict) -> Vec<Option<Fix>> {
    let schemas = versions.schemas;
    let is_backward = versions.candidate == Side::Reader;
    match *conflict {
        Conflict::Type(fields) | Conflict::NamedType(fields) | Conflict::Label(fields) => retyped(versions, fields),
        Conflict::RequiredRenumbered(fields) => {
            vec![restore_fields(versions, schemas.fields(fields).map(|field| field.block.id))]
        }
        Conflict::RequiredOnlyInReader { reader, writer } => {
            let field = schemas.reader.field(reader);
            let optional = if is_backward { make_optional(field) } else { None };
            vec![restore_fields(versions, Both { reader: field.block.id, writer }), optional]
        }
        Conflict::RequiredOnlyInWriter { writer, reader } => {
            let field = schemas.writer.field(writer);
            let optional = if is_backward { None } else { make_optional(field) };
            vec![restore_fields(versions, Both { reader, writer: field.block.id }), optional]
        }
        Conflict::MessageMissing { writer, reader_parent } if is_backward => {
            let message = schemas.writer.message(writer);
            let home = Home { parent: reader_parent.map(|id| schemas.reader.message(id)), main: schemas.reader.main() };
            vec![keep_message(message, home), Some(keep_stub(message, home))]
        }
        Conflict::OneofMemberMissing { writer, reader, oneof } => {
            let member = schemas.writer.field(writer);
            let kept = if is_backward {
                keep_member(member, schemas.reader.message(reader), oneof)
            } else {
                leave_oneof(member)
            };
            vec![restore_fields(versions, Both { reader, writer: member.block.id }), kept]
        }
        Conflict::MovedIntoOneof { ref moved, .. } if moved.len() <= MOST_MOVED_FIELDS => {
            let pairs = moved.iter().map(|&ids| versions.new_and_old(schemas.fields(ids)));
            let (fields, old_fields): (Vec<_>, Vec<_>) = pairs.unzip();
            let messages = schemas.fields(moved[0]).map(|field| field.block.id);
            vec![restore_fields(versions, messages), renumber(&fields, Some(old_fields[0].block))]
        }
        Conflict::Package
        | Conflict::MessageMissing { .. }
        | Conflict::MessageRenamed { .. }
        | Conflict::MovedIntoOneof { .. } => Vec::new(),
    }
}

fn restore_fields(versions: Versions<'_>, messages: Both<MessageId>) -> Option<Fix> {
    let (new, old) = versions.new_and_old(versions.schemas.messages(messages));
    restore(&new.into(), &old.into())
}

/// The field is moved; or, where the registry insists on the old one, that stays beside it.
fn retyped(versions: Versions<'_>, fields: Both<FieldId>) -> Vec<Option<Fix>> {
    let fields = versions.schemas.fields(fields).map(FieldRef::declared);
    let (new, old) = versions.new_and_old(fields);
    if new.block.def.form != Form::Message {
        return Vec::new();
    }
    // Where numbers have shifted, no type has changed. Moving the fields further would lose all their values.
    if renumbered_namesakes(fields).is_some()
        && let Some(fix) = restore(&new.block.into(), &old.block.into())
    {
        return vec![Some(fix)];
    }
    vec![renumber(&[new], Some(old.block)), keep_beside(new, old)]
}

fn keep_beside(new: FieldRef<'_>, old: FieldRef<'_>) -> Option<Fix> {
    let (unit, number) = (new.unit(), unused_number(new, Some(old.block))?);
    let name = if new.name() == old.name() {
        format!("{}_old", old.name())
    } else {
        old.name().to_owned()
    };
    let mut edits = vec![insert_before(unit, new.def.span, &deprecated(old, &name)?)];
    edits.extend(optional_label(new));
    edits.push(replace(unit, new.def.number_span, number.to_string()));
    let summary = format!("move `{}` to {number}, and keep the old field as `{name}`", new.name());
    let cost = format!("old versions read and write only `{name}`");
    if new.name() == old.name() {
        Some(Fix::losing_data(summary, edits, cost))
    } else {
        Some(Fix::guessing(summary, edits, cost))
    }
}

/// The declaration of `field` under `name`, marked as deprecated.
fn deprecated(field: FieldRef<'_>, name: &str) -> Option<String> {
    if field.is_group() {
        return None;
    }
    let label = field.def.label.map_or(String::new(), |label| format!("{} ", label.name()));
    let written_type = field.unit().slice(field.def.type_span);
    // These decide what the field's bytes, or their absence, mean.
    let kept_options = ["default", "packed"].map(|option| Some(format!("{option} = {}, ", field.setting(option)?)));
    let options: String = kept_options.into_iter().flatten().collect();
    Some(format!("{label}{written_type} {name} = {} [{options}deprecated = true];", field.def.number))
}

fn optional_label(field: FieldRef<'_>) -> Option<Edit> {
    let label = Span::new(field.def.span.start(), field.def.span.start() + Label::Required.name().len());
    (field.def.label == Some(Label::Required)).then(|| replace(field.unit(), label, Label::Optional.name()))
}

fn make_optional(field: FieldRef<'_>) -> Option<Fix> {
    let name = field.name();
    let fix = Fix::safe(format!("make `{name}` optional"), vec![optional_label(field)?]);
    Some(fix.cost(format!("consumers must cope with a missing `{name}`")))
}

const STAYS: &str = "it stays in generated code";

fn keep_member(member: FieldRef<'_>, message: MessageRef<'_>, oneof: usize) -> Option<Fix> {
    let sibling = message
        .def
        .fields
        .iter()
        .find(|field| field.oneof == Some(oneof))
        .map(|field| field.span);
    let edit = append(message.unit, message.def.oneofs[oneof].span, sibling, &[deprecated(member, member.name())?]);
    Some(Fix::safe(format!("deprecate `{}` instead of deleting it", member.name()), vec![edit]).cost(STAYS))
}

fn leave_oneof(member: FieldRef<'_>) -> Option<Fix> {
    let (unit, oneof) = (member.unit(), member.oneof()?);
    let label = if matches!(unit.file.syntax, Syntax::Edition(_)) { "" } else { "optional " };
    let plain = insert_before(unit, oneof.span, &format!("{label}{}", unit.slice(member.def.span)));
    Some(Fix::guessing(
        format!("declare `{}` outside the oneof", member.name()),
        vec![plain, remove(unit, member.def.span)],
        format!("it can then be set together with a member of `{}`", unit.slice(oneof.name)),
    ))
}

/// Where the candidate would have a message that it lacks.
#[derive(Clone, Copy)]
struct Home<'a> {
    parent: Option<MessageRef<'a>>,
    main: &'a Unit,
}

impl<'a> Home<'a> {
    fn unit(self) -> &'a Unit {
        self.parent.map_or(self.main, |parent| parent.unit)
    }

    fn add(self, declaration: String) -> Edit {
        match self.parent {
            Some(parent) => append(parent.unit, parent.def.span, first_member(parent), &[declaration]),
            None => append_to_file(self.main, &declaration),
        }
    }
}

/// Brings the old declaration back.
fn keep_message(message: MessageRef<'_>, home: Home<'_>) -> Option<Fix> {
    let is_deprecated = message.unit.setting(&message.def.options, "deprecated").is_some();
    if is_deprecated || message.unit.file.syntax != home.unit().file.syntax {
        return None;
    }
    let declaration = layout::with_first_statement(message, "option deprecated = true;", home.unit())?;
    Some(
        Fix::safe(format!("deprecate `{}` instead of deleting it", message.name()), vec![home.add(declaration)])
            .cost(STAYS),
    )
}

/// The registry asks only that a message's name stays.
fn keep_stub(message: MessageRef<'_>, home: Home<'_>) -> Fix {
    fn stub(message: MessageRef<'_>) -> String {
        let nested: String = message.nested_messages().map(|nested| stub(nested) + " ").collect();
        format!("message {} {{ option deprecated = true; reserved 1 to max; {nested}}}", message.name())
    }
    let summary = format!("leave an empty, deprecated `{}` in its place", message.name());
    Fix::losing_data(summary, vec![home.add(stub(message))], "old messages of that type are read as empty")
}

fn reserve(unit: &Unit, block: Span, member: Option<Span>, removed: &[(String, i32)]) -> Fix {
    let summary = format!("reserve the number and name of {}", listed(removed.iter().map(|(name, _)| name)));
    Fix::safe(summary, vec![append(unit, block, member, &reservation(unit, removed))])
}

fn add_import(unit: &Unit, path: &str) -> Option<Fix> {
    let statement = format!("import \"{path}\";");
    let edit = match unit.file.imports.first() {
        Some(first) => insert_before(unit, first.span, &statement),
        None => {
            let after_preamble = Span::at(unit.file.preamble.last()?.end());
            replace(unit, after_preamble, format!("{}{statement}", unit.source.newline()))
        }
    };
    Some(Fix::safe(format!("import `{path}`"), vec![edit]))
}
