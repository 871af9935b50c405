//! Reads a message as Google's runtimes do: a value of the wrong wire type is skipped, integers are cut to fit,
//! the last single value wins, and messages merge.

use super::encode::{can_be_packed, wire_type, wire_type_of};
use super::value::{Fields, Value, values};
use crate::formats::protobuf::model::{FieldRef, MessageRef, Shape};
use crate::formats::protobuf::syntax::Scalar;

/// The error says why the reader fails, in words that follow "the reader".
pub(crate) fn decode<'a>(message: MessageRef<'a>, bytes: &[u8]) -> Result<Fields<'a>, String> {
    let mut fields = Vec::new();
    merge(message, bytes, &mut fields).map_err(|fault| match fault {
        Fault::Garbled => "cannot parse the message".to_owned(),
        Fault::GarbledField(field) => {
            format!("fails: the bytes of `{}` do not parse as `{}`", field.name(), field.type_name())
        }
        Fault::NotText(field) => format!("fails: `{}` is not UTF-8 text", field.name()),
    })?;
    Ok(fields)
}

/// A required field that the message, or one inside it, lacks.
pub(crate) fn missing_required<'a>(message: MessageRef<'a>, fields: &Fields<'a>) -> Option<FieldRef<'a>> {
    let inner = |(field, value): &(FieldRef<'a>, Value<'a>)| match value {
        Value::Message(inner) => missing_required(field.message()?, inner),
        _ => None,
    };
    let own = message
        .required_fields()
        .find(|field| values(fields, field.def.tag).next().is_none());
    own.or_else(|| fields.iter().find_map(inner))
}

enum Fault<'a> {
    Garbled,
    GarbledField(FieldRef<'a>),
    NotText(FieldRef<'a>),
}

enum Raw<'b> {
    Number(u64),
    Bytes(&'b [u8]),
}

fn merge<'a>(message: MessageRef<'a>, mut bytes: &[u8], fields: &mut Fields<'a>) -> Result<(), Fault<'a>> {
    while !bytes.is_empty() {
        let (number, wire_type) = tag(&mut bytes).ok_or(Fault::Garbled)?;
        let content = raw(&mut bytes, number, wire_type).ok_or(Fault::Garbled)?;
        let Some(field) = message.by_tag(number) else { continue };
        let expected = wire_type_of(field);
        match content {
            _ if wire_type == expected => store(field, content, fields)?,
            Raw::Bytes(mut run) if wire_type == wire_type::LENGTH && can_be_packed(field) => {
                while !run.is_empty() {
                    store(field, raw(&mut run, number, expected).ok_or(Fault::GarbledField(field))?, fields)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn store<'a>(field: FieldRef<'a>, content: Raw<'_>, fields: &mut Fields<'a>) -> Result<(), Fault<'a>> {
    let replaces = |other: FieldRef<'_>| other.id() == field.id() && !field.is_repeated();
    let value = match (field.shape(), content) {
        (Shape::Enum(declared), Raw::Number(bits)) => {
            if declared.is_closed() && declared.by_number(bits as i32).is_none() {
                return Ok(());
            }
            Value::Integer((bits as i32).into())
        }
        (Shape::Scalar(scalar), Raw::Number(bits)) => number(scalar, bits),
        (Shape::Message(message), Raw::Bytes(bytes)) => {
            let mut inner = match fields.iter().find(|(other, _)| replaces(*other)) {
                Some((_, Value::Message(earlier))) => earlier.clone(),
                _ => Vec::new(),
            };
            merge(message, bytes, &mut inner)
                .map_err(|fault| if matches!(fault, Fault::Garbled) { Fault::GarbledField(field) } else { fault })?;
            Value::Message(inner)
        }
        (Shape::Scalar(Scalar::String), Raw::Bytes(bytes))
            if field.verifies_utf8() && str::from_utf8(bytes).is_err() =>
        {
            return Err(Fault::NotText(field));
        }
        (_, Raw::Bytes(bytes)) => Value::Bytes(bytes.to_vec()),
        (_, Raw::Number(_)) => return Ok(()),
    };
    fields.retain(|(other, _)| !replaces(*other) && !field.excludes(*other));
    fields.push((field, value));
    Ok(())
}

fn number(scalar: Scalar, bits: u64) -> Value<'static> {
    let unzigzag = |bits: u64| i128::from(bits >> 1) ^ -i128::from(bits & 1);
    Value::Integer(match scalar {
        Scalar::Float => return Value::Float(f32::from_bits(bits as u32).into()),
        Scalar::Double => return Value::Float(f64::from_bits(bits)),
        Scalar::Bool => (bits != 0).into(),
        Scalar::Int32 | Scalar::Sfixed32 => (bits as i32).into(),
        Scalar::Int64 | Scalar::Sfixed64 => (bits as i64).into(),
        Scalar::Uint32 | Scalar::Fixed32 => (bits as u32).into(),
        Scalar::Sint32 => unzigzag((bits as u32).into()),
        Scalar::Sint64 => unzigzag(bits),
        Scalar::Uint64 | Scalar::Fixed64 | Scalar::String | Scalar::Bytes => bits.into(),
    })
}

fn tag(bytes: &mut &[u8]) -> Option<(i32, u64)> {
    let tag = u32::try_from(varint(bytes)?).ok()?;
    (tag >> 3 != 0).then_some(((tag >> 3) as i32, u64::from(tag & 7)))
}

fn raw<'b>(bytes: &mut &'b [u8], number: i32, wire_type: u64) -> Option<Raw<'b>> {
    let little_endian = |bytes: &[u8]| Raw::Number(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    match wire_type {
        wire_type::VARINT => varint(bytes).map(Raw::Number),
        wire_type::FIXED32 => bytes.split_off(..4).map(little_endian),
        wire_type::FIXED64 => bytes.split_off(..8).map(little_endian),
        wire_type::LENGTH => {
            let length = usize::try_from(varint(bytes)?).ok()?;
            bytes.split_off(..length).map(Raw::Bytes)
        }
        wire_type::START_GROUP => {
            let group = *bytes;
            loop {
                let length = group.len() - bytes.len();
                match tag(bytes)? {
                    (end, wire_type::END_GROUP) => return (end == number).then(|| Raw::Bytes(&group[..length])),
                    (inner, wire_type) => raw(bytes, inner, wire_type)?,
                };
            }
        }
        _ => None,
    }
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().take(10).position(|&byte| byte < 0x80)?;
    Some(
        bytes
            .split_off(..=last)?
            .iter()
            .rfold(0, |bits, &byte| bits << 7 | u64::from(byte & 0x7f)),
    )
}
