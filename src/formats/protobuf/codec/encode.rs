//! Writes a message: its fields in the order of their numbers, and no zero where proto3 sends none.
//!
//! The bytes are written from the last to the first. A nested message's length is then known by the time that it is
//! needed, and nothing is copied again for each level of nesting.

use foldhash::HashMap;

use super::scalars::coerce;
use crate::base::{Budget, PathStep, SchemaPath, Value, limits};
use crate::formats::codec::{EncodeError, EncodeErrorKind};
use crate::formats::protobuf::model::{Cardinality, MessageRef, Schema, WireField, WireKind, WireType};
use crate::formats::protobuf::syntax::Scalar;

pub(crate) fn encode(message: MessageRef<'_>, value: &Value) -> Result<Vec<u8>, EncodeError> {
    let budget = Budget::new(usize::MAX, limits::NESTING);
    let mut encoder = Encoder { schema: message.schema, reversed: Vec::new(), budget };
    encoder.message(message, value, &SchemaPath::default())?;
    encoder.reversed.reverse();
    Ok(encoder.reversed)
}

pub(super) fn error(path: &SchemaPath, kind: EncodeErrorKind) -> EncodeError {
    EncodeError { path: path.clone(), kind }
}

pub(super) fn mismatch(schema: &Schema, field: &WireField, path: &SchemaPath) -> EncodeError {
    error(path, EncodeErrorKind::Mismatch { expected: schema.field(field.id).signature() })
}

struct Encoder<'a> {
    schema: &'a Schema,
    reversed: Vec<u8>,
    budget: Budget,
}

type Written = Result<(), EncodeError>;

impl<'a> Encoder<'a> {
    fn message(&mut self, message: MessageRef<'a>, value: &Value, path: &SchemaPath) -> Written {
        let path = message.enter(path);
        let Value::Record(record) = value.without_branch() else {
            return Err(error(&path, EncodeErrorKind::Mismatch { expected: message.path() }));
        };
        let mut fields = Vec::with_capacity(record.len());
        for (name, value) in record {
            match (message.wire().by_name(name), value.without_branch()) {
                (None, _) => return Err(error(&path.field(name.clone()), EncodeErrorKind::UnknownField)),
                (Some(_), Value::Null) => {}
                (Some(field), value) => fields.push((field, value)),
            }
        }
        fields.sort_by_key(|(field, _)| field.number);
        check_fields(message, &fields, &path)?;
        self.fields(&fields, &path)
    }

    fn fields(&mut self, fields: &[(&'a WireField, &Value)], path: &SchemaPath) -> Written {
        self.budget
            .descend()
            .map_err(|limit| error(path, EncodeErrorKind::Limit(limit)))?;
        for &(field, value) in fields.iter().rev() {
            self.field(field, value, &path.then(field.step.clone()))?;
        }
        self.budget.ascend();
        Ok(())
    }

    fn field(&mut self, field: &'a WireField, value: &Value, path: &SchemaPath) -> Written {
        match (field.cardinality, value) {
            (Cardinality::Single, _) => self.item(field, value, path)?,
            (Cardinality::List, Value::List(items)) => {
                let end = self.reversed.len();
                for (index, item) in items.iter().enumerate().rev() {
                    self.item(field, item.without_branch(), &path.then(PathStep::Item(index)))?;
                }
                if field.is_packed && !items.is_empty() {
                    self.length_and_tag(field, end);
                }
            }
            (Cardinality::Map, Value::Map(entries)) => {
                for (key, value) in entries.iter().rev() {
                    self.entry(field, [key, value.without_branch()], path)?;
                }
            }
            _ => return Err(mismatch(self.schema, field, path)),
        }
        Ok(())
    }

    fn entry(&mut self, field: &'a WireField, parts: [&Value; 2], path: &SchemaPath) -> Written {
        let WireKind::Message(entry) = field.kind else { return Err(mismatch(self.schema, field, path)) };
        let end = self.reversed.len();
        let path = path.then(PathStep::Key(parts[0].key_text().into()));
        let parts: Vec<_> = self.schema.message(entry).wire().fields.iter().zip(parts).collect();
        self.fields(&parts, &path)?;
        self.length_and_tag(field, end);
        Ok(())
    }

    fn item(&mut self, field: &'a WireField, value: &Value, path: &SchemaPath) -> Written {
        let end = self.reversed.len();
        if let WireKind::Message(id) = field.kind {
            let is_group = field.wire_type == WireType::StartGroup;
            if is_group {
                self.tag(field, WireType::EndGroup);
            }
            self.message(self.schema.message(id), value, path)?;
            if is_group {
                self.tag(field, WireType::StartGroup);
            } else {
                self.length_and_tag(field, end);
            }
            return Ok(());
        }
        let Some(value) = coerce(self.schema, field, value) else { return Err(mismatch(self.schema, field, path)) };
        let bytes = match &*value {
            value if field.omits(value) => return Ok(()),
            Value::String(text) => text.as_bytes(),
            Value::Bytes(bytes) => bytes,
            number => {
                let bits = self.bits(field, number).ok_or_else(|| mismatch(self.schema, field, path))?;
                self.number(field, bits);
                return Ok(());
            }
        };
        self.prepend(bytes);
        self.length_and_tag(field, end);
        Ok(())
    }

    fn bits(&self, field: &WireField, value: &Value) -> Option<u64> {
        match (field.kind, value) {
            (WireKind::Enum(id), _) => Some(self.schema.enumeration(id).number_of(value)? as u64),
            (WireKind::Scalar(Scalar::Sint32 | Scalar::Sint64), Value::Integer(integer)) => {
                Some(((integer << 1) ^ (integer >> 127)) as u64)
            }
            (_, Value::Integer(integer)) => Some(*integer as u64),
            (_, Value::Bool(truth)) => Some((*truth).into()),
            (_, Value::Float(number)) => Some(number.to_bits().into()),
            (_, Value::Double(number)) => Some(number.to_bits()),
            _ => None,
        }
    }

    fn number(&mut self, field: &WireField, bits: u64) {
        let wire_type = if field.kind == WireKind::Unresolved {
            WireType::Varint
        } else {
            field.wire_type
        };
        match wire_type {
            WireType::Fixed32 => self.prepend(&(bits as u32).to_le_bytes()),
            WireType::Fixed64 => self.prepend(&bits.to_le_bytes()),
            _ => self.varint(bits),
        }
        if !field.is_packed {
            self.tag(field, wire_type);
        }
    }

    /// Makes one value of what was written since the output was `end` bytes long.
    fn length_and_tag(&mut self, field: &WireField, end: usize) {
        self.varint((self.reversed.len() - end) as u64);
        self.tag(field, WireType::Length);
    }

    fn tag(&mut self, field: &WireField, wire_type: WireType) {
        self.varint(u64::from(field.number.unsigned_abs()) << 3 | wire_type as u64);
    }

    fn varint(&mut self, mut bits: u64) {
        let start = self.reversed.len();
        while bits >= 0x80 {
            self.reversed.push(bits as u8 | 0x80);
            bits >>= 7;
        }
        self.reversed.push(bits as u8);
        self.reversed[start..].reverse();
    }

    fn prepend(&mut self, bytes: &[u8]) {
        self.reversed.extend(bytes.iter().rev());
    }
}

/// `fields` are in the order of their numbers.
fn check_fields(message: MessageRef<'_>, fields: &[(&WireField, &Value)], path: &SchemaPath) -> Written {
    let invalid =
        |field: &WireField, reason| Err(error(&path.then(field.step.clone()), EncodeErrorKind::Invalid(reason)));
    for [(field, _), (next, _)] in fields.array_windows() {
        if field.number == next.number {
            return invalid(field, "the field is given twice".to_owned());
        }
    }
    let mut members = HashMap::default();
    for (field, _) in fields {
        if let Some(oneof) = field.oneof
            && let Some(other) = members.insert(oneof, &field.name)
        {
            return invalid(field, format!("`{other}` of the same oneof is set too"));
        }
    }
    let wire = message.wire();
    let is_absent = |field: &&WireField| fields.binary_search_by_key(&field.number, |(set, _)| set.number).is_err();
    if wire.required_count > 0
        && let Some(field) = wire.fields.iter().filter(|field| field.is_required).find(is_absent)
    {
        return Err(error(&path.then(field.step.clone()), EncodeErrorKind::MissingField));
    }
    Ok(())
}
