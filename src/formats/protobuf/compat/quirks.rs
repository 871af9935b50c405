//! Where the registry departs from protoc and from what goes on the wire, and where its versions differ.
//! The names in brackets are cases in `tests/corpus`. The quirks of name resolution are in `resolve::builtin`.

use crate::base::{Both, Profile, Quirk};
use crate::formats::protobuf::model::{FieldRef, FieldType, MessageRef};

const REGISTRIES: &[Profile] = &[Profile::Confluent83, Profile::Confluent79];

/// The registry has a parser of its own, which refuses editions and some other syntax (`probe-file-420`).
pub(crate) const OWN_PARSER: Quirk = Quirk::of(REGISTRIES);

/// Before 8.0 that parser refuses `import weak` (`version-weak-import`).
pub(crate) const REFUSES_WEAK_IMPORT: Quirk = Quirk::of(&[Profile::Confluent79]);

/// A value that the reader has no field for can be the witness of a rejection. Without a registry, dropping a field
/// that is no longer wanted is only a warning.
pub(crate) const DROPPED_FIELD_IS_HARM: Quirk = Quirk::of(REGISTRIES);

/// A message that leaves its file is refused outright. Without a registry it may move, and is
/// compared where it now is.
pub(crate) const MESSAGES_STAY_IN_THEIR_FILE: Quirk = Quirk::of(REGISTRIES);

/// The registry's parser keeps groups apart from fields, and its comparison never looks at them.
pub(super) fn visible_fields(message: MessageRef<'_>) -> impl Iterator<Item = FieldRef<'_>> {
    message.fields().filter(|field| !field.is_group())
}

/// Only labels that are written count: a bare proto3 field, a oneof member and a map's parts match any label.
pub(super) fn labels_clash(fields: Both<FieldRef<'_>>) -> bool {
    fields.all(|field| field.label().is_some() && !field.block.is_map_entry()) && !fields.agree(FieldRef::label)
}

/// Messages are the same type if their names are equal without their packages. A map's value type that does
/// not resolve is compared by its spelling.
pub(super) fn same_type_name(fields: Both<FieldRef<'_>>) -> bool {
    match (fields.reader.field_type(), fields.writer.field_type()) {
        (FieldType::Message(reader), FieldType::Message(writer)) => reader.names().eq(writer.names()),
        (FieldType::Message(message), FieldType::Unresolved(name))
        | (FieldType::Unresolved(name), FieldType::Message(message)) => message.names().eq(name.rsplit('.')),
        _ => fields.agree(FieldRef::type_name),
    }
}

/// A type from an import that was not found is compared by its name, however much of its package is written.
pub(super) fn same_external_type(fields: Both<FieldRef<'_>>) -> bool {
    if !fields.reader.has_external_type() && !fields.writer.has_external_type() {
        return false;
    }
    let names = fields.map(FieldRef::possible_type_names);
    names.reader.iter().any(|name| names.writer.contains(name))
}
