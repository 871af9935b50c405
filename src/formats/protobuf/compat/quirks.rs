//! Where the registry (8.3.1) departs from what goes on the wire.

use crate::formats::protobuf::model::{Both, FieldRef, MessageRef, Shape};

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
    match (fields.reader.shape(), fields.writer.shape()) {
        (Shape::Message(reader), Shape::Message(writer)) => reader.names().eq(writer.names()),
        (Shape::Message(message), Shape::Unresolved(name)) | (Shape::Unresolved(name), Shape::Message(message)) => {
            message.names().eq(name.rsplit('.'))
        }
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
