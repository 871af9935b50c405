//! Protobuf's binary encoding.

use super::value::{Fields, Value};
use crate::formats::protobuf::model::{FieldRef, Shape};
use crate::formats::protobuf::syntax::Scalar;

/// The low three bits of a tag.
pub(crate) mod wire_type {
    pub(crate) const VARINT: u64 = 0;
    pub(crate) const FIXED64: u64 = 1;
    pub(crate) const LENGTH: u64 = 2;
    pub(crate) const START_GROUP: u64 = 3;
    pub(crate) const END_GROUP: u64 = 4;
    pub(crate) const FIXED32: u64 = 5;
}

/// The wire type of one of the field's values.
pub(crate) fn wire_type_of(field: FieldRef<'_>) -> u64 {
    match field.shape() {
        Shape::Scalar(scalar) => match scalar.class() {
            Scalar::Fixed32 | Scalar::Float => wire_type::FIXED32,
            Scalar::Fixed64 | Scalar::Double => wire_type::FIXED64,
            Scalar::Bytes => wire_type::LENGTH,
            _ => wire_type::VARINT,
        },
        Shape::Enum(_) => wire_type::VARINT,
        Shape::Message(_) if field.is_delimited() => wire_type::START_GROUP,
        Shape::Message(_) | Shape::Unresolved(_) => wire_type::LENGTH,
    }
}

pub(crate) fn can_be_packed(field: FieldRef<'_>) -> bool {
    field.is_repeated() && !matches!(wire_type_of(field), wire_type::LENGTH | wire_type::START_GROUP)
}

pub(crate) fn encode(fields: &Fields<'_>) -> Vec<u8> {
    let mut out = Vec::new();
    for run in fields.chunk_by(|left, right| left.0.id() == right.0.id()) {
        let field = run[0].0;
        let tag = |wire_type| u64::from(field.def.tag.unsigned_abs()) << 3 | wire_type;
        if can_be_packed(field) && field.is_packed() {
            varint(&mut out, tag(wire_type::LENGTH));
            with_length(&mut out, &run.iter().flat_map(|(_, value)| payload(field, value)).collect::<Vec<_>>());
            continue;
        }
        let wire_type = wire_type_of(field);
        for (_, value) in run {
            varint(&mut out, tag(wire_type));
            match wire_type {
                wire_type::LENGTH => with_length(&mut out, &payload(field, value)),
                _ => out.extend(payload(field, value)),
            }
            if wire_type == wire_type::START_GROUP {
                varint(&mut out, tag(wire_type::END_GROUP));
            }
        }
    }
    out
}

fn payload(field: FieldRef<'_>, value: &Value<'_>) -> Vec<u8> {
    match (value, wire_type_of(field)) {
        (Value::Message(fields), _) => encode(fields),
        (Value::Bytes(bytes), _) => bytes.clone(),
        (Value::Float(value), wire_type::FIXED32) => (*value as f32).to_le_bytes().into(),
        (Value::Float(value), _) => value.to_le_bytes().into(),
        (Value::Integer(value), wire_type::FIXED32) => (*value as u32).to_le_bytes().into(),
        (Value::Integer(value), wire_type::FIXED64) => (*value as u64).to_le_bytes().into(),
        (&Value::Integer(value), _) => {
            let zigzag = matches!(field.shape(), Shape::Scalar(Scalar::Sint32 | Scalar::Sint64));
            let mut out = Vec::new();
            varint(&mut out, if zigzag { (value << 1) ^ (value >> 127) } else { value } as u64);
            out
        }
    }
}

fn with_length(out: &mut Vec<u8>, bytes: &[u8]) {
    varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

fn varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}
