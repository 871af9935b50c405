//! Turns the registry's objections into findings.

use super::codes::{Conflict, Rejection};
use crate::base::finding::{Finding, Side};
use crate::base::{Both, Value, listed};
use crate::formats::protobuf::model::{
    FieldId, FieldRef, FieldType, MessageRef, Versions, facts_of, renumbered_namesakes,
};
use crate::formats::protobuf::resolve::builtin;
use crate::formats::protobuf::syntax::Label;
use crate::rules::protobuf as rules;

pub(crate) const NEW_NUMBER: &str = "give the changed field a new number, and reserve the old one";

pub(crate) fn describe(versions: Versions<'_>, rejection: &Rejection) -> Finding {
    let Versions { schemas, candidate, .. } = versions;
    let finding = match rejection.conflict {
        Conflict::Package => package(versions),
        Conflict::MessageMissing { writer, reader_parent } => {
            let (message, parent) =
                (schemas.writer.message(writer), reader_parent.map(|id| schemas.reader.message(id)));
            message_missing(versions, message, parent).fact("writer", message.full_name())
        }
        Conflict::MessageRenamed { messages, .. } => {
            let messages = schemas.messages(messages);
            let names = messages.map(MessageRef::full_name);
            message_renamed(messages, candidate)
                .fact("reader", names.reader)
                .fact("writer", names.writer)
        }
        Conflict::Type(fields) | Conflict::NamedType(fields) => {
            let fields = schemas.fields(fields);
            with_field_facts(explain_shift(type_changed(fields, candidate), versions, fields), fields.map(Some))
        }
        Conflict::Label(fields) => {
            let fields = schemas.fields(fields);
            with_field_facts(explain_shift(label_changed(fields, candidate), versions, fields), fields.map(Some))
        }
        Conflict::RequiredOnlyInReader { reader, writer } => {
            let field = schemas.reader.field(reader);
            writer_lacks_required(field, schemas.writer.message(writer), candidate).fact("reader", field.facts())
        }
        Conflict::RequiredOnlyInWriter { writer, reader } => {
            let field = schemas.writer.field(writer);
            reader_lacks_required(field, schemas.reader.message(reader), candidate).fact("writer", field.facts())
        }
        Conflict::RequiredRenumbered(fields) => {
            let fields = schemas.fields(fields);
            with_field_facts(required_renumbered(fields, candidate), fields.map(Some))
        }
        Conflict::OneofMemberMissing { writer, reader, oneof } => {
            let (field, message) = (schemas.writer.field(writer), schemas.reader.message(reader));
            let fields = Both { reader: message.by_tag(field.def.tag), writer: Some(field) };
            with_field_facts(member_missing(field, message, oneof, candidate), fields)
        }
        Conflict::MovedIntoOneof { ref moved, beside } => moved_into_oneof(versions, moved, beside),
    };
    let finding = match rejection.via {
        Some(via) => point_away_from_built_ins(finding, schemas.fields(via)),
        None => finding,
    };
    finding.codes(rejection.codes.iter().copied())
}

/// Adds what a path and a detail leave out: the field's package, its number, and its types in full.
pub(crate) fn with_field_facts(mut finding: Finding, fields: Both<Option<FieldRef<'_>>>) -> Finding {
    for (side, field) in [("reader", fields.reader), ("writer", fields.writer)] {
        finding = finding.fact(side, field.map_or(Value::Null, FieldRef::facts));
    }
    finding
}

/// Where numbers have shifted, the registry compares two different fields, and no type was changed.
fn explain_shift(mut finding: Finding, versions: Versions<'_>, fields: Both<FieldRef<'_>>) -> Finding {
    let fields = fields.map(FieldRef::declared);
    let Some(namesakes) = renumbered_namesakes(fields) else { return finding };
    let (number, Both { reader, writer }) = (fields.reader.def.tag, fields.map(FieldRef::name));
    finding.message += &format!(", since number {number} is the reader's `{reader}` and the writer's `{writer}`");
    let (new, old) = versions.new_and_old(namesakes);
    finding.help(format!(
        "`{}` moved from number {} to {}: give each field its old number back, and reserve that of a deleted one",
        new.name(),
        old.def.tag,
        new.def.tag
    ))
}

/// A built-in file is no place to send the user to: the field that uses it is.
fn point_away_from_built_ins(mut finding: Finding, via: Both<FieldRef<'_>>) -> Finding {
    for mark in &mut finding.marks {
        if let Some(field) = mark.side.map(|side| via.side(side))
            && builtin::is_source(&mark.at.source)
        {
            mark.label = format!("in this built-in type: {}", mark.label);
            mark.at = field.type_at();
        }
    }
    finding
}

fn package(Versions { schemas, .. }: Versions<'_>) -> Finding {
    let units = schemas.map(|schema| schema.main());
    let names = units.map(|unit| if unit.package().is_empty() { "(none)" } else { unit.package() });
    let message = format!("reader package `{}` differs from writer package `{}`", names.reader, names.writer);
    Finding::new(rules::PACKAGE_CHANGED, "package", message)
        .detail(format!("{} -> {}", names.writer, names.reader))
        .reader(units.reader.heading(), format!("package `{}`", names.reader))
        .writer(units.writer.heading(), format!("package `{}`", names.writer))
        .help("keep the package, or register the new one under a new subject")
}

fn message_missing(versions: Versions<'_>, message: MessageRef<'_>, parent: Option<MessageRef<'_>>) -> Finding {
    let path = message.path();
    let place = parent.map_or_else(|| versions.schemas.reader.main().heading(), MessageRef::at);
    let help = match versions.candidate {
        Side::Reader => {
            "keep the message here, marked `option deprecated = true;`: the registry lets none leave its file or parent"
        }
        Side::Writer => {
            "declare the new message in a file of its own and import it: under this mode no file may gain one"
        }
    };
    Finding::new(rules::READER_MISSING_WRITER_MESSAGE, &path, format!("reader missing writer message `{path}`"))
        .reader(place, format!("no `{}` in this {}", message.name(), if parent.is_some() { "message" } else { "file" }))
        .writer(message.at(), "declared here")
        .help(help)
}

fn message_renamed(messages: Both<MessageRef<'_>>, candidate: Side) -> Finding {
    let paths = messages.map(MessageRef::path);
    let message = format!("reader has message `{}` in place of writer message `{}`", paths.reader, paths.writer);
    Finding::new(rules::MESSAGE_RENAMED, messages.side(candidate).path(), message)
        .detail(format!("{} -> {}", paths.writer, paths.reader))
        .reader(messages.reader.at(), format!("named `{}`", messages.reader.local_name()))
        .writer(messages.writer.at(), format!("named `{}`", messages.writer.local_name()))
        .help("keep the old name and place; or keep the old message and add the new one, used by new fields")
}

fn type_changed(fields: Both<FieldRef<'_>>, candidate: Side) -> Finding {
    let path = fields.side(candidate).path();
    let mut types = fields.map(FieldRef::type_name);
    if types.reader == types.writer {
        types = fields.map(|field| format!("{} {}", kind(field), field.type_name()));
    }
    let message = format!("reader type `{}` cannot read writer type `{}` at `{path}`", types.reader, types.writer);
    let help = match fields.side(candidate).declared().oneof() {
        Some(_) => "keep the old member as it was, and add the new type under a new name and number",
        None => NEW_NUMBER,
    };
    Finding::new(rules::FIELD_TYPE_CHANGED, path, message)
        .detail(format!("{} -> {}", types.writer, types.reader))
        .reader(fields.reader.type_at(), format!("reads `{}`", types.reader))
        .writer(fields.writer.type_at(), format!("writes `{}`", types.writer))
        .help(help)
}

fn kind(field: FieldRef<'_>) -> &'static str {
    match field.field_type() {
        FieldType::Scalar(_) => "scalar",
        FieldType::Enum(_) => "enum",
        FieldType::Message(entry) if entry.is_map_entry() => "map",
        FieldType::Message(_) | FieldType::Unresolved(_) => "message",
    }
}

fn label_changed(fields: Both<FieldRef<'_>>, candidate: Side) -> Finding {
    let path = fields.side(candidate).path();
    let Both { reader, writer } = fields.map(|field| field.label().map_or("", Label::name));
    let help = if fields.reader.is_required() || fields.writer.is_required() {
        "keep the label: `required` can be neither added to nor taken from a number, bool or enum"
    } else {
        NEW_NUMBER
    };
    let message = format!("reader label `{reader}` differs from writer label `{writer}` at `{path}`");
    Finding::new(rules::FIELD_LABEL_CHANGED, path, message)
        .detail(format!("{writer} -> {reader}"))
        .reader(fields.reader.at(), reader)
        .writer(fields.writer.at(), writer)
        .help(help)
}

const OPTIONAL_INSTEAD: &str = "make the field `optional`, and check for it in the consumer";
const REQUIRED_STAYS: &str = "keep the field as it was and go on writing it: a required field is for ever";

fn writer_lacks_required(field: FieldRef<'_>, writer: MessageRef<'_>, candidate: Side) -> Finding {
    let message = format!("writer missing reader field `{}`, which is required", field.path());
    let (place, label) = match writer.by_tag(field.def.tag) {
        Some(other) => (other.at(), "not a plain field here".to_owned()),
        None => (writer.at(), format!("has no field {}", field.def.number)),
    };
    Finding::new(rules::WRITER_MISSING_REQUIRED_FIELD, field.path(), message)
        .reader(field.at(), "required here")
        .writer(place, label)
        .help(Both { reader: OPTIONAL_INSTEAD, writer: REQUIRED_STAYS }.side(candidate))
}

fn reader_lacks_required(field: FieldRef<'_>, reader: MessageRef<'_>, candidate: Side) -> Finding {
    let message = format!("reader missing writer field `{}`, which is required", field.path());
    Finding::new(rules::READER_MISSING_REQUIRED_FIELD, field.path(), message)
        .reader(reader.at(), format!("has no field {}", field.def.number))
        .writer(field.at(), "required here")
        .help(Both { reader: REQUIRED_STAYS, writer: OPTIONAL_INSTEAD }.side(candidate))
}

fn required_renumbered(fields: Both<FieldRef<'_>>, candidate: Side) -> Finding {
    let path = fields.side(candidate).path();
    let Both { reader, writer } = fields.map(|field| field.def.number);
    let message = format!("reader requires `{path}` as number {reader}, which the writer sends as number {writer}");
    Finding::new(rules::REQUIRED_FIELD_RENUMBERED, path, message)
        .detail(format!("{writer} -> {reader}"))
        .reader(fields.reader.at(), format!("number {reader}"))
        .writer(fields.writer.at(), format!("number {writer}"))
        .help("keep the old number: on the wire a field is known by its number alone")
}

fn member_missing(field: FieldRef<'_>, reader: MessageRef<'_>, oneof: usize, candidate: Side) -> Finding {
    let (span, number) = (reader.def.oneofs[oneof].name, field.def.number);
    let message = format!("reader oneof `{}` missing writer field `{}`", reader.unit.slice(span), field.path());
    let (place, label) = match reader.by_tag(field.def.tag) {
        Some(other) => (other.at(), format!("field {number} is outside that oneof")),
        None => (reader.unit.at(span), format!("has no field {number}")),
    };
    let help = match candidate {
        Side::Reader => "keep the member in its oneof under its number, marked `[deprecated = true]`",
        Side::Writer => "declare the field outside the oneof: under this mode no oneof may gain a member",
    };
    Finding::new(rules::READER_MISSING_ONEOF_FIELD, field.path(), message)
        .reader(place, label)
        .writer(field.at(), "a member here")
        .help(help)
}

fn moved_into_oneof(versions: Versions<'_>, moved: &[Both<FieldId>], beside: Option<Both<FieldId>>) -> Finding {
    let members: Vec<_> = moved
        .iter()
        .copied()
        .chain(beside)
        .map(|ids| versions.schemas.fields(ids))
        .collect();
    let first = members[0];
    let oneof = first.reader.oneof().map_or(first.reader.def.name, |oneof| oneof.name);
    let path = first.reader.block.declaration_path(first.reader.unit().slice(oneof));
    let names: Vec<_> = members.iter().map(|fields| fields.writer.name()).collect();
    let message = format!("reader oneof `{path}` joins {}, which the writer can set together", listed(&names));
    let help = match versions.candidate {
        Side::Reader => "keep the fields outside the oneof, or give its members new numbers and reserve the old ones",
        Side::Writer => "keep the fields in their oneof, or give them new numbers outside it and reserve the old ones",
    };
    Finding::new(rules::FIELDS_MOVED_INTO_ONEOF, path, message)
        .detail(names[..moved.len()].join(", "))
        .fact("moved", facts_of(members[..moved.len()].iter().map(|fields| fields.reader)))
        .reader(first.reader.unit().at(oneof), "keeps only one member")
        .writer(first.writer.at(), "outside any oneof")
        .help(help)
}
