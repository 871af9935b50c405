//! Edits that keep what the author meant to change, and make it safe.

mod layout;
mod numbers;

use self::layout::{append, append_to_file, insert_before, remove, replace};
use self::numbers::unused_number;
use super::Cause;
use super::compat::Conflict;
use super::model::{FieldId, FieldRef, MessageRef, Unit, Versions};
use super::syntax::{Form, Label, Syntax};
use crate::base::finding::{Edit, Fix, Safety, Side};
use crate::base::{Both, Span, listed};

/// A oneof with more members than this is not renumbered for the user.
const MOST_MOVED_FIELDS: usize = 50;

pub(super) fn fixes(versions: Versions<'_>, cause: &Cause) -> Vec<Fix> {
    let reader = versions.schemas.reader;
    let edits_reader = versions.candidate == Side::Reader;
    let fixes = match *cause {
        Cause::Rejection(ref rejection) => for_rejection(versions, &rejection.conflict),
        Cause::Retyped(fields) => retyped(versions, fields),
        Cause::Required(field) => vec![make_optional(reader.field(field)).filter(|_| edits_reader)],
        Cause::NumberReused(field) => {
            let field = reader.field(field);
            let name = field.block.local_name();
            let old = versions
                .schemas
                .writer
                .main_messages()
                .find(|message| message.local_name() == name);
            vec![renumber(&[field], old).map(|fix| Fix { cost: None, safety: Safety::Safe, ..fix })]
        }
        Cause::FieldsRemoved { from, ref fields } => {
            let message = reader.message(from);
            vec![Some(reserve(message.unit, message.def.span, first_member(message), fields))]
        }
        Cause::ValuesRemoved { from, ref values } => {
            let declared = reader.enumeration(from);
            let fix =
                reserve(declared.unit, declared.def.span, declared.def.values.first().map(|first| first.span), values);
            vec![Some(Fix { cost: Some("old messages that hold it are read as a bare number".to_owned()), ..fix })]
        }
        Cause::LeadingZero(field) => {
            let field = reader.field(field);
            let edit = replace(field.unit(), field.def.number_span, field.def.tag.to_string());
            vec![Some(Fix {
                summary: format!("write the number as {}", field.def.tag),
                edits: vec![edit],
                cost: None,
                safety: Safety::Safe,
            })]
        }
        Cause::NotImported(ref path) => vec![add_import(reader.main(), path)],
        Cause::NoFix => Vec::new(),
    };
    let is_editable = |fix: &Fix| !fix.edits.iter().any(|edit| super::resolve::builtin::is_source(&edit.at.source));
    fixes.into_iter().flatten().filter(is_editable).collect()
}

fn for_rejection(versions: Versions<'_>, change: &Conflict) -> Vec<Option<Fix>> {
    let Both { reader: readers, writer: writers } = versions.schemas;
    match (change, versions.candidate) {
        (&(Conflict::Type(fields) | Conflict::NamedType(fields) | Conflict::Label(fields)), _) => {
            retyped(versions, fields)
        }
        (&Conflict::RequiredOnlyInReader { reader, .. }, Side::Reader) => vec![make_optional(readers.field(reader))],
        (&Conflict::RequiredOnlyInWriter { writer, .. }, Side::Writer) => vec![make_optional(writers.field(writer))],
        (&Conflict::MessageMissing { writer, reader_parent }, Side::Reader) => {
            vec![Some(keep_stub(writers.message(writer), reader_parent.map(|id| readers.message(id)), readers.main()))]
        }
        (&Conflict::OneofMemberMissing { writer, reader, oneof }, Side::Reader) => {
            vec![keep_member(writers.field(writer), readers.message(reader), oneof)]
        }
        (&Conflict::OneofMemberMissing { writer, .. }, Side::Writer) => vec![leave_oneof(writers.field(writer))],
        (Conflict::MovedIntoOneof { moved, .. }, _) if moved.len() <= MOST_MOVED_FIELDS => {
            let pairs: Vec<_> = moved
                .iter()
                .map(|&ids| versions.new_and_old(versions.schemas.fields(ids)))
                .collect();
            let fields: Vec<_> = pairs.iter().map(|(new, _)| *new).collect();
            vec![renumber(&fields, pairs.first().map(|(_, old)| old.block))]
        }
        _ => Vec::new(),
    }
}

/// The field is moved; or, where the registry insists on the old one, that stays beside it.
fn retyped(versions: Versions<'_>, fields: Both<FieldId>) -> Vec<Option<Fix>> {
    let (new, old) = versions.new_and_old(versions.schemas.fields(fields).map(FieldRef::declared));
    if new.block.def.form != Form::Message {
        return Vec::new();
    }
    vec![renumber(&[new], Some(old.block)), keep_beside(new, old)]
}

fn renumber(fields: &[FieldRef<'_>], old: Option<MessageRef<'_>>) -> Option<Fix> {
    let (first, unit) = (fields.first()?, fields.first()?.unit());
    let numbers: Vec<i32> = fields.iter().map(|field| unused_number(*field, old)).collect::<Option<_>>()?;
    let given_up = joined(fields.iter().map(|field| field.def.tag.to_string()));
    // `reserved` cannot stand inside a oneof.
    let sibling = first.oneof().map_or(first.def.span, |oneof| oneof.span);
    let mut edits = vec![insert_before(unit, sibling, &format!("reserved {given_up};"))];
    edits.extend(
        fields
            .iter()
            .zip(&numbers)
            .map(|(field, new)| replace(unit, field.def.number_span, new.to_string())),
    );
    let names = listed(fields.iter().map(|field| field.name()));
    let summary = format!("move {names} to {} and reserve {given_up}", joined(numbers.iter().map(i32::to_string)));
    Some(Fix {
        summary,
        edits,
        cost: Some(format!("old and new versions do not see each other's {names}")),
        safety: Safety::LosesData,
    })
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
    Some(Fix {
        summary,
        edits,
        cost: Some(format!("old versions read and write only `{name}`")),
        safety: Safety::Guesses,
    })
}

/// The declaration of `field` under `name`, marked as deprecated.
fn deprecated(field: FieldRef<'_>, name: &str) -> Option<String> {
    let label = field.def.label.map_or(String::new(), |label| format!("{} ", label.name()));
    let written_type = field.unit().slice(field.def.type_span);
    (!field.is_group()).then(|| format!("{label}{written_type} {name} = {} [deprecated = true];", field.def.number))
}

fn optional_label(field: FieldRef<'_>) -> Option<Edit> {
    let label = Span::new(field.def.span.start(), field.def.span.start() + Label::Required.name().len());
    (field.def.label == Some(Label::Required)).then(|| replace(field.unit(), label, Label::Optional.name()))
}

fn make_optional(field: FieldRef<'_>) -> Option<Fix> {
    let name = field.name();
    let cost = Some(format!("consumers must cope with a missing `{name}`"));
    Some(Fix {
        summary: format!("make `{name}` optional"),
        edits: vec![optional_label(field)?],
        cost,
        safety: Safety::Guesses,
    })
}

fn keep_member(member: FieldRef<'_>, message: MessageRef<'_>, oneof: usize) -> Option<Fix> {
    let mut fields = message.fields();
    if fields.any(|field| field.def.tag == member.def.tag || field.name() == member.name()) {
        return None;
    }
    let sibling = message
        .def
        .fields
        .iter()
        .find(|field| field.oneof == Some(oneof))
        .map(|field| field.span);
    let edit = append(message.unit, message.def.oneofs[oneof].span, sibling, &[deprecated(member, member.name())?]);
    let summary = format!("deprecate `{}` instead of deleting it", member.name());
    let is_reserved = message.def.reserved.numbers.contains(member.def.tag);
    (!is_reserved).then(|| Fix {
        summary,
        edits: vec![edit],
        cost: Some("it stays in generated code".to_owned()),
        safety: Safety::Safe,
    })
}

fn leave_oneof(member: FieldRef<'_>) -> Option<Fix> {
    let (unit, oneof) = (member.unit(), member.oneof()?);
    let label = if matches!(unit.file.syntax, Syntax::Edition(_)) { "" } else { "optional " };
    let plain = insert_before(unit, oneof.span, &format!("{label}{}", unit.slice(member.def.span)));
    Some(Fix {
        summary: format!("declare `{}` outside the oneof", member.name()),
        edits: vec![plain, remove(unit, member.def.span)],
        cost: Some(format!("it can then be set together with a member of `{}`", unit.slice(oneof.name))),
        safety: Safety::Guesses,
    })
}

/// The registry asks only that a message's name stays.
fn keep_stub(message: MessageRef<'_>, parent: Option<MessageRef<'_>>, main: &Unit) -> Fix {
    fn stub(message: MessageRef<'_>) -> String {
        let nested: String = message.nested_messages().map(|nested| stub(nested) + " ").collect();
        format!("message {} {{ option deprecated = true; reserved 1 to max; {nested}}}", message.name())
    }
    let edit = match parent {
        Some(parent) => append(parent.unit, parent.def.span, first_member(parent), &[stub(message)]),
        None => append_to_file(main, &stub(message)),
    };
    let summary = format!("leave an empty, deprecated `{}` in its place", message.name());
    Fix {
        summary,
        edits: vec![edit],
        cost: Some("old messages of that type are read as empty".to_owned()),
        safety: Safety::LosesData,
    }
}

fn first_member(message: MessageRef<'_>) -> Option<Span> {
    message
        .fields()
        .next()
        .map(|field| field.oneof().map_or(field.def.span, |oneof| oneof.span))
}

fn reserve(unit: &Unit, block: Span, member: Option<Span>, removed: &[(String, i32)]) -> Fix {
    let quote = if matches!(unit.file.syntax, Syntax::Edition(_)) { "" } else { "\"" };
    let numbers = joined(removed.iter().map(|(_, number)| number.to_string()));
    let names = joined(removed.iter().map(|(name, _)| format!("{quote}{name}{quote}")));
    let edit = append(unit, block, member, &[format!("reserved {numbers};"), format!("reserved {names};")]);
    let names: Vec<_> = removed.iter().map(|(name, _)| name.as_str()).collect();
    Fix {
        summary: format!("reserve the number and name of {}", listed(&names)),
        edits: vec![edit],
        cost: None,
        safety: Safety::Safe,
    }
}

fn add_import(unit: &Unit, path: &str) -> Option<Fix> {
    let statement = format!("import \"{path}\";");
    let edit = match unit.file.imports.first() {
        Some(first) => insert_before(unit, first.span, &statement),
        None => {
            replace(unit, Span::at(unit.file.preamble.last()?.end()), format!("{}{statement}", unit.source.newline()))
        }
    };
    Some(Fix { summary: format!("import `{path}`"), edits: vec![edit], cost: None, safety: Safety::Safe })
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}
