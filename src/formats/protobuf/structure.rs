//! A Protobuf file as a [`Structure`].

use foldhash::HashSet;

use super::model::{EnumId, FieldId, FieldRef, FieldType, MAP_KEY, MAP_VALUE, MessageId, Schema};
use super::syntax;
use crate::base::Value;
use crate::formats::domain::{Domain, Numbers};
use crate::formats::structure::{Field, Form, Numbering, Part, Scalar, Structure, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    File,
    Message(MessageId),
    Enum(EnumId),
    /// A repeated field or a map, as a whole.
    Collection(FieldId),
    /// One value of a field that holds no message or enum.
    Scalar(FieldId),
}

pub(super) fn structure(schema: &Schema) -> Option<Structure> {
    Structure::build(Key::File, |&key, numbering| Part { domain: domain(schema, key), ..part(schema, key, numbering) })
}

fn part(schema: &Schema, key: Key, numbering: &mut Numbering<Key>) -> Part {
    match key {
        Key::File => {
            let events = events(schema).into_iter().map(|id| numbering.id(Key::Message(id)));
            Part::new(Form::Union(events.collect()), schema.main().heading())
        }
        Key::Message(id) => {
            let message = schema.message(id);
            let fields = message.wire_fields().map(|declared| field(declared, numbering)).collect();
            let part = Part::new(Form::Record(fields), message.at());
            Part { names: vec![message.path()], has_text_form: message.unit.builtin, ..part }
        }
        Key::Enum(id) => {
            let declared = schema.enumeration(id);
            let symbols = declared.values().map(|(name, value)| Symbol {
                value: Value::Symbol(name.into()),
                number: Some(value.number),
                at: declared.unit.at(value.name),
            });
            Part { names: vec![declared.path()], ..Part::new(Form::Symbols(symbols.collect()), declared.at()) }
        }
        Key::Collection(id) => {
            let declared = schema.field(id);
            let entry = declared.message().filter(|entry| entry.has_key_and_value());
            let form = match entry.and_then(|entry| entry.by_tag(MAP_VALUE)) {
                Some(value) => Form::Map(numbering.id(one_value(value))),
                None => Form::List(numbering.id(one_value(declared))),
            };
            Part::new(form, declared.at())
        }
        Key::Scalar(id) => {
            let declared = schema.field(id);
            let FieldType::Scalar(written) = declared.field_type() else { return Part::new(Form::Any, declared.at()) };
            let part = Part::new(Form::Scalar(scalar(written)), declared.at());
            Part { names: vec![written.name().to_owned()], has_text_form: written.name().ends_with("64"), ..part }
        }
    }
}

/// The top-level messages that no other holds, or else the first.
fn events(schema: &Schema) -> Vec<MessageId> {
    let mut held = HashSet::default();
    for block in schema.blocks(0) {
        let inner = block.fields().filter_map(FieldRef::message).map(|message| message.id);
        held.extend(inner.filter(|&id| id != block.id));
    }
    let top_level = || schema.top_level().map(|message| message.id);
    let outermost: Vec<MessageId> = top_level().filter(|id| !held.contains(id)).collect();
    if outermost.is_empty() { top_level().take(1).collect() } else { outermost }
}

fn field(declared: FieldRef<'_>, numbering: &mut Numbering<Key>) -> Field {
    let key = if declared.is_repeated() {
        Key::Collection(declared.id())
    } else {
        one_value(declared)
    };
    Field {
        name: declared.name().into(),
        aliases: vec![declared.json_name().into()],
        number: Some(declared.def.tag),
        part: numbering.id(key),
        at: declared.at(),
        is_always_sent: declared.is_required() || declared.is_repeated() || declared.has_implicit_presence(),
        is_needed: declared.is_required(),
        default: zero(declared),
        oneof: declared.def.oneof,
    }
}

fn one_value(declared: FieldRef<'_>) -> Key {
    match declared.field_type() {
        FieldType::Message(message) => Key::Message(message.id),
        FieldType::Enum(enumeration) => Key::Enum(enumeration.id),
        FieldType::Scalar(_) | FieldType::Unresolved(_) => Key::Scalar(declared.id()),
    }
}

fn scalar(written: syntax::Scalar) -> Scalar {
    match written {
        syntax::Scalar::Bool => Scalar::Boolean,
        syntax::Scalar::String => Scalar::Text,
        syntax::Scalar::Bytes => Scalar::Bytes,
        syntax::Scalar::Float | syntax::Scalar::Double => Scalar::Number,
        _ => Scalar::Integer,
    }
}

/// What a field that is always sent means when it takes no bytes.
fn zero(declared: FieldRef<'_>) -> Option<Value> {
    if declared.message().is_some_and(|entry| entry.has_key_and_value()) {
        Some(Value::Map(Vec::new()))
    } else if declared.is_repeated() {
        Some(Value::List(Vec::new()))
    } else {
        declared.default_value().filter(|_| declared.has_implicit_presence())
    }
}

fn domain(schema: &Schema, key: Key) -> Domain {
    match key {
        Key::File => Domain::default(),
        Key::Message(id) => {
            let message = schema.message(id);
            Domain { label: message.path(), full_name: message.full_name(), ..Domain::default() }
        }
        Key::Enum(id) => {
            let declared = schema.enumeration(id);
            Domain { label: declared.path(), is_open: !declared.is_closed(), ..Domain::default() }
        }
        Key::Collection(id) => {
            let declared = schema.field(id);
            let entry = declared.message().filter(|entry| entry.has_key_and_value());
            let keys = match entry.and_then(|entry| entry.by_tag(MAP_KEY)).map(FieldRef::field_type) {
                Some(FieldType::Scalar(written)) if written != syntax::Scalar::String => Some(written.name()),
                _ => None,
            };
            Domain { label: declared.signature(), keys, ..Domain::default() }
        }
        Key::Scalar(id) => {
            let declared = schema.field(id);
            let numbers = match declared.field_type() {
                FieldType::Scalar(syntax::Scalar::Bool) => None,
                FieldType::Scalar(syntax::Scalar::Float) => Some(Numbers::Float),
                FieldType::Scalar(syntax::Scalar::Double) => Some(Numbers::Double),
                FieldType::Scalar(written) => written.range().map(Numbers::Integers),
                _ => None,
            };
            Domain { label: declared.type_name(), numbers, ..Domain::default() }
        }
    }
}
