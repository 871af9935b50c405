use std::borrow::Cow;

use super::{EnumRef, FieldId, MessageRef, Target, Unit, WireField};
use crate::base::{Both, Location, PathStep, SchemaPath, Value};
use crate::formats::protobuf::syntax::{Field, Form, Label, Oneof, Scalar, Syntax, Type, camel_case, literal};

#[derive(Clone, Copy)]
pub(crate) struct FieldRef<'a> {
    /// The block that declares it.
    pub(crate) block: MessageRef<'a>,
    pub(super) index: usize,
    pub(crate) def: &'a Field,
}

/// What a field holds.
#[derive(Clone, Copy)]
pub(crate) enum FieldType<'a> {
    Scalar(Scalar),
    Enum(EnumRef<'a>),
    /// Also a group's body and a map's entry.
    Message(MessageRef<'a>),
    /// A type from an import that was not found, or a map's value type that nothing defines.
    Unresolved(&'a str),
}

impl<'a> FieldRef<'a> {
    pub(crate) fn id(self) -> FieldId {
        FieldId { block: self.block.id, index: self.index }
    }

    pub(crate) fn unit(self) -> &'a Unit {
        self.block.unit
    }

    pub(crate) fn name(self) -> &'a str {
        match (self.block.def.form, self.index) {
            (Form::Map, 0) => "key",
            (Form::Map, _) => "value",
            _ => self.unit().slice(self.def.name),
        }
    }

    /// The name that protoc gives the field, which for a group is the group's in lower case.
    pub(crate) fn generated_name(self) -> Cow<'a, str> {
        if self.is_group() {
            self.name().to_ascii_lowercase().into()
        } else {
            self.name().into()
        }
    }

    /// `Order.amount`; `Order.labels.value` for a map's value.
    pub(crate) fn path(self) -> SchemaPath {
        let outer = self
            .block
            .map_field()
            .map_or_else(|| SchemaPath::named(self.block.path()), Self::path);
        outer.then(self.step())
    }

    /// A map's key and value are no fields of a message: a path through the data steps over them.
    pub(crate) fn step(self) -> PathStep {
        match self.block.def.form {
            Form::Map => PathStep::Declaration(self.name().into()),
            _ => PathStep::Field(self.name().into()),
        }
    }

    /// What it is, in full and whatever its spelling. Waivers store a digest of this.
    pub(crate) fn facts(self) -> Value {
        let label = self.label().map_or("", Label::name);
        let names = [self.owner().full_name(), self.name().to_owned(), label.to_owned(), self.full_type_name()];
        names
            .into_iter()
            .map(Value::from)
            .chain([i64::from(self.def.tag).into()])
            .collect()
    }

    fn full_type_name(self) -> String {
        match self.field_type() {
            FieldType::Enum(declared) => format!("enum {}", declared.full_name()),
            FieldType::Message(entry) if entry.def.form == Form::Map => {
                format!("map<{}>", entry.fields().map(Self::full_type_name).collect::<Vec<_>>().join(", "))
            }
            FieldType::Message(message) => message.full_name(),
            FieldType::Scalar(_) | FieldType::Unresolved(_) => self.type_name(),
        }
    }

    /// `None` if it cannot be sent: its number is out of range, or a later field has it too.
    pub(crate) fn wire(self) -> Option<&'a WireField> {
        self.owner().wire().by_number(self.def.tag).filter(|wire| wire.id == self.id())
    }

    /// The message that holds it on the wire, which for an extension is the one that it extends.
    pub(crate) fn owner(self) -> MessageRef<'a> {
        self.block.extended().unwrap_or(self.block)
    }

    /// The field that a map's key or value belongs to, or else this one.
    pub(crate) fn declared(self) -> Self {
        self.block.map_field().map_or(self, Self::declared)
    }

    /// The declaration up to its number.
    pub(crate) fn at(self) -> Location {
        self.unit().at(self.def.span.to(self.def.number_span))
    }

    pub(crate) fn type_at(self) -> Location {
        self.unit().at(self.def.type_span)
    }

    pub(crate) fn field_type(self) -> FieldType<'a> {
        let (schema, unit) = (self.block.schema, self.unit());
        match self.def.written_type {
            Type::Scalar(scalar) => FieldType::Scalar(scalar),
            Type::Inline(index) => FieldType::Message(self.block.sibling(index)),
            Type::Named(name) => match unit.target(name) {
                Some(Target::Message(id)) => FieldType::Message(schema.message(id)),
                Some(Target::Enum(id)) => FieldType::Enum(schema.enumeration(id)),
                None => FieldType::Unresolved(unit.file.type_names[name].name.text(unit.text())),
            },
        }
    }

    pub(crate) fn is_scalar(self) -> bool {
        matches!(self.def.written_type, Type::Scalar(_))
    }

    pub(crate) fn message(self) -> Option<MessageRef<'a>> {
        if let FieldType::Message(message) = self.field_type() {
            Some(message)
        } else {
            None
        }
    }

    /// Whether its type may come from an import that was not found. It may then be a message or an enum.
    pub(crate) fn has_external_type(self) -> bool {
        self.unit().lacks_import && matches!(self.field_type(), FieldType::Unresolved(_))
    }

    /// The full name of its message or enum; of an unresolved type, each full name that it could have.
    pub(crate) fn possible_type_names(self) -> Vec<String> {
        match self.field_type() {
            FieldType::Scalar(_) => Vec::new(),
            FieldType::Enum(declared) => vec![declared.full_name()],
            FieldType::Message(message) => vec![message.full_name()],
            FieldType::Unresolved(name) => {
                if let Some(absolute) = name.strip_prefix('.') {
                    return vec![absolute.to_owned()];
                }
                let package = format!("{}.", self.unit().package());
                let prefixes = package.match_indices('.').map(|(dot, _)| &package[..=dot]);
                prefixes.chain([""]).map(|prefix| format!("{prefix}{name}")).collect()
            }
        }
    }

    /// The type for people to read, the same however its name is spelt.
    pub(crate) fn type_name(self) -> String {
        match self.field_type() {
            FieldType::Scalar(scalar) => scalar.name().to_owned(),
            FieldType::Enum(declared) => declared.path(),
            FieldType::Unresolved(name) => name.to_owned(),
            FieldType::Message(entry) if entry.def.form == Form::Map => {
                format!("map<{}>", entry.fields().map(Self::type_name).collect::<Vec<_>>().join(", "))
            }
            FieldType::Message(body) if body.def.form == Form::Group => format!("group {}", body.name()),
            FieldType::Message(message) => message.path(),
        }
    }

    /// The label, if it has one, and the type.
    pub(crate) fn signature(self) -> String {
        self.label()
            .map_or_else(|| self.type_name(), |label| format!("{} {}", label.name(), self.type_name()))
    }

    /// The label that is written, or that an edition's feature stands for.
    pub(crate) fn label(self) -> Option<Label> {
        let is_required = || self.feature("field_presence") == Some("LEGACY_REQUIRED");
        self.def.label.or_else(|| is_required().then_some(Label::Required))
    }

    pub(crate) fn is_required(self) -> bool {
        self.label() == Some(Label::Required)
    }

    pub(crate) fn is_map(self) -> bool {
        self.message().is_some_and(MessageRef::is_map_entry)
    }

    pub(crate) fn is_repeated(self) -> bool {
        self.def.label == Some(Label::Repeated) || self.is_map()
    }

    /// Whether it is written with the keyword `group`.
    pub(crate) fn is_group(self) -> bool {
        matches!(self.def.written_type, Type::Inline(_)) && !self.is_map()
    }

    /// Whether a message goes between a start and an end tag, rather than after its length.
    pub(crate) fn is_delimited(self) -> bool {
        let in_map = self.is_map() || self.block.is_map_entry();
        self.is_group() || (!in_map && self.feature("message_encoding") == Some("DELIMITED"))
    }

    /// Whether repeated numbers are written as one run of bytes.
    pub(crate) fn is_packed(self) -> bool {
        match self.unit().file.syntax {
            Syntax::Proto2 => self.setting("packed") == Some("true"),
            Syntax::Proto3 => self.setting("packed") != Some("false"),
            Syntax::Edition(_) => self.feature("repeated_field_encoding") != Some("EXPANDED"),
        }
    }

    /// Whether it is not set while it is zero.
    pub(crate) fn has_implicit_presence(self) -> bool {
        let is_plain = self.def.label.is_none() && self.def.oneof.is_none() && self.block.def.form == Form::Message;
        if !is_plain || !matches!(self.field_type(), FieldType::Scalar(_) | FieldType::Enum(_)) {
            return false;
        }
        self.unit().file.syntax == Syntax::Proto3 || self.feature("field_presence") == Some("IMPLICIT")
    }

    /// Whether a decoder refuses a string that is not UTF-8.
    pub(crate) fn verifies_utf8(self) -> bool {
        self.unit().file.syntax != Syntax::Proto2 && self.feature("utf8_validation") != Some("NONE")
    }

    pub(crate) fn oneof(self) -> Option<&'a Oneof> {
        self.block.def.oneofs.get(self.def.oneof?)
    }

    pub(crate) fn oneof_name(self) -> Option<&'a str> {
        self.oneof().map(|oneof| self.unit().slice(oneof.name))
    }

    /// Whether setting either field clears the other.
    pub(crate) fn excludes(self, other: Self) -> bool {
        self.def.oneof.is_some() && self.def.oneof == other.def.oneof && self.index != other.index
    }

    pub(crate) fn setting(self, name: &str) -> Option<&'a str> {
        self.unit().setting(&self.def.options, name)
    }

    /// Its key in Protobuf's JSON form.
    pub(crate) fn json_name(self) -> String {
        match self.setting("json_name") {
            Some(name) => literal::string(name),
            None => camel_case(self.name()),
        }
    }

    fn feature(self, name: &str) -> Option<&'a str> {
        self.unit().feature(&self.def.options, name)
    }
}

/// The [`FieldRef::facts`] of several fields, in the order of their numbers.
pub(crate) fn facts_of<'a>(fields: impl IntoIterator<Item = FieldRef<'a>>) -> Value {
    let mut fields: Vec<_> = fields.into_iter().collect();
    fields.sort_by_key(|field| field.def.tag);
    fields.into_iter().map(FieldRef::facts).collect()
}

/// Of two fields with one number: a field of either name that the two sides give different numbers.
pub(crate) fn renumbered_namesakes<'a>(fields: Both<FieldRef<'a>>) -> Option<Both<FieldRef<'a>>> {
    if fields.agree(FieldRef::name) {
        return None;
    }
    let namesake = |field: FieldRef<'a>, other: FieldRef<'a>| {
        Some(other.block.schema.field(other.owner().wire().by_name(field.name())?.id))
    };
    match namesake(fields.reader, fields.writer) {
        Some(writer) => Some(Both { writer, ..fields }),
        None => Some(Both { reader: namesake(fields.writer, fields.reader)?, ..fields }),
    }
}
