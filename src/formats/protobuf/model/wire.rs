//! A message as it goes on the wire. It is worked out once for each type, and only for those that are encoded.

use foldhash::HashSet;

use super::{EnumId, EnumRef, FieldId, FieldRef, FieldType, MessageId, MessageRef};
use crate::base::{Name, NameIndex, PathStep, Value};
use crate::formats::protobuf::syntax::{Form, MAX_NUMBER, Scalar, literal};

pub(crate) struct WireMessage {
    /// In the order of their numbers.
    pub(crate) fields: Vec<WireField>,
    pub(crate) required_count: usize,
    /// The step of a path that enters the message. A map's entry has none.
    pub(crate) step: Option<PathStep>,
    names: NameIndex,
}

pub(crate) struct WireField {
    pub(crate) id: FieldId,
    /// Its key in a [`Value::Record`]. The registry lets two fields share a name: the second is then `name#number`.
    pub(crate) name: Name,
    pub(crate) number: i32,
    pub(crate) kind: WireKind,
    pub(crate) cardinality: Cardinality,
    /// That of one value.
    pub(crate) wire_type: WireType,
    pub(crate) is_packed: bool,
    pub(crate) is_required: bool,
    /// Whether a zero is not sent, and so cannot be told from an unset field.
    pub(crate) omits_zero: bool,
    pub(crate) verifies_utf8: bool,
    pub(crate) oneof: Option<usize>,
    /// What a single scalar or enum means when it is not sent.
    pub(crate) default: Option<Value>,
    pub(crate) step: PathStep,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WireKind {
    Scalar(Scalar),
    Enum(EnumId),
    Message(MessageId),
    /// A type that nothing defines. An enum's number is then an integer, and a message its bytes.
    Unresolved,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cardinality {
    Single,
    List,
    Map,
}

/// The low three bits of a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WireType {
    Varint = 0,
    Fixed64 = 1,
    Length = 2,
    StartGroup = 3,
    EndGroup = 4,
    Fixed32 = 5,
}

/// The numbers of a map entry's two fields.
pub(crate) const MAP_KEY: i32 = 1;
pub(crate) const MAP_VALUE: i32 = 2;

impl WireMessage {
    pub(super) fn of(message: MessageRef<'_>) -> Self {
        let mut taken_names = HashSet::default();
        let mut fields = Vec::new();
        for field in message.wire_fields() {
            if !(1..=MAX_NUMBER).contains(&field.def.tag) {
                continue;
            }
            let name: Name = if taken_names.insert(field.name()) {
                field.name().into()
            } else {
                format!("{}#{}", field.name(), field.def.tag).into()
            };
            fields.push(WireField::of(field, name));
        }
        fields.sort_by_key(|field| field.number);
        let required_count = fields.iter().filter(|field| field.is_required).count();
        let step = if message.def.form == Form::Map {
            None
        } else {
            Some(PathStep::Named(message.path().into()))
        };
        Self { fields, required_count, step, names: NameIndex::default() }
    }

    pub(crate) fn by_number(&self, number: i32) -> Option<&WireField> {
        let index = self.fields.binary_search_by_key(&number, |field| field.number).ok()?;
        Some(&self.fields[index])
    }

    pub(crate) fn by_name(&self, name: &str) -> Option<&WireField> {
        let index = self.names.find(&self.fields, |field| &field.name, name)?;
        Some(&self.fields[index])
    }
}

impl WireField {
    fn of(field: FieldRef<'_>, name: Name) -> Self {
        let (kind, wire_type) = match field.field_type() {
            FieldType::Scalar(scalar) => (WireKind::Scalar(scalar), WireType::of(scalar)),
            FieldType::Enum(declared) => (WireKind::Enum(declared.id), WireType::Varint),
            FieldType::Message(inner) if field.is_delimited() => (WireKind::Message(inner.id), WireType::StartGroup),
            FieldType::Message(inner) => (WireKind::Message(inner.id), WireType::Length),
            FieldType::Unresolved(_) => (WireKind::Unresolved, WireType::Length),
        };
        let cardinality = match field.message() {
            Some(entry) if entry.has_key_and_value() => Cardinality::Map,
            _ if field.is_repeated() => Cardinality::List,
            _ => Cardinality::Single,
        };
        let mut wire = Self {
            id: field.id(),
            step: field.step(),
            name,
            number: field.def.tag,
            kind,
            cardinality,
            wire_type,
            is_packed: false,
            is_required: field.is_required(),
            omits_zero: field.has_implicit_presence(),
            verifies_utf8: field.verifies_utf8(),
            oneof: field.def.oneof,
            default: field.default_value(),
        };
        wire.is_packed = wire.can_be_packed() && field.is_packed();
        wire
    }

    pub(crate) fn can_be_packed(&self) -> bool {
        self.cardinality == Cardinality::List && !matches!(self.wire_type, WireType::Length | WireType::StartGroup)
    }

    /// Whether `value` is the zero that this field does not send.
    pub(crate) fn omits(&self, value: &Value) -> bool {
        match value {
            _ if !self.omits_zero => false,
            // Minus zero equals zero, and is sent.
            Value::Float(number) => number.to_bits() == 0,
            Value::Double(number) => number.to_bits() == 0,
            _ => self.default.as_ref() == Some(value),
        }
    }
}

impl WireType {
    fn of(scalar: Scalar) -> Self {
        match scalar.class() {
            Scalar::Fixed32 | Scalar::Float => Self::Fixed32,
            Scalar::Fixed64 | Scalar::Double => Self::Fixed64,
            Scalar::Bytes => Self::Length,
            _ => Self::Varint,
        }
    }

    pub(crate) fn from_bits(bits: u64) -> Option<Self> {
        [Self::Varint, Self::Fixed64, Self::Length, Self::StartGroup, Self::EndGroup, Self::Fixed32]
            .into_iter()
            .find(|&wire_type| wire_type as u64 == bits)
    }
}

impl FieldRef<'_> {
    /// What a single scalar or enum means when it is not sent.
    pub(crate) fn default_value(self) -> Option<Value> {
        if self.is_repeated() {
            return None;
        }
        let written = self.setting("default");
        match self.field_type() {
            FieldType::Enum(declared) => {
                let value = match written {
                    Some(name) => declared.by_name(name)?,
                    None => declared.def.values.first()?,
                };
                Some(declared.value_of(value.number))
            }
            FieldType::Scalar(Scalar::String) => Some(text_or_bytes(literal::bytes(written.unwrap_or("")))),
            FieldType::Scalar(Scalar::Bytes) => Some(Value::Bytes(literal::bytes(written.unwrap_or("")))),
            FieldType::Scalar(Scalar::Bool) => Some(Value::Bool(written == Some("true"))),
            FieldType::Scalar(Scalar::Float) => written.unwrap_or("0").parse().ok().map(Value::Float),
            FieldType::Scalar(Scalar::Double) => written.unwrap_or("0").parse().ok().map(Value::Double),
            FieldType::Scalar(_) => literal::integer(written.unwrap_or("0")).map(Value::Integer),
            FieldType::Message(_) | FieldType::Unresolved(_) => None,
        }
    }
}

impl EnumRef<'_> {
    /// The first name that `number` has, or else the number.
    pub(crate) fn value_of(self, number: i32) -> Value {
        match self.by_number(number) {
            Some((name, _)) => Value::Symbol(name.into()),
            None => Value::Integer(number.into()),
        }
    }

    /// The opposite of [`Self::value_of`]. It also takes a name as a string.
    pub(crate) fn number_of(self, value: &Value) -> Option<i32> {
        match value {
            Value::Symbol(name) => Some(self.by_name(name)?.number),
            Value::String(name) => Some(self.by_name(name)?.number),
            Value::Integer(number) => i32::try_from(*number).ok(),
            _ => None,
        }
    }
}

/// The value of a string field, which in proto2 need not be UTF-8.
pub(crate) fn text_or_bytes(bytes: Vec<u8>) -> Value {
    match String::from_utf8(bytes) {
        Ok(text) => Value::String(text),
        Err(error) => Value::Bytes(error.into_bytes()),
    }
}
