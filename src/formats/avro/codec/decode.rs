//! Reads a message with the schema that wrote it.
//!
//! Where `BUILD` is false a value is only checked and stepped over, nothing is allocated, and null stands in for it.

use super::input::{Input, InputError};
use super::traced::Traced;
use crate::base::{Budget, Exhausted, PathStep, Value};
use crate::formats::avro::model::{Kind, Primitive, Record, Schema, Slot};
use crate::formats::codec::{DecodeError, Decoded};

pub(super) type Read = Result<Value, InputError>;

pub(super) fn decode(schema: &Schema, root: Slot, bytes: &[u8]) -> Result<Decoded, DecodeError> {
    let mut decoder = Decoder::new(schema, bytes);
    let value = decoder.value::<true>(root)?;
    Ok(Decoded { value, length: decoder.input.offset() })
}

pub(super) struct Decoder<'a> {
    schema: &'a Schema,
    pub(super) input: Input<'a>,
    /// A record or block pays for all its values before any is read.
    budget: Budget,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(schema: &'a Schema, bytes: &'a [u8]) -> Self {
        Self { schema, input: Input::new(bytes), budget: Budget::for_message(bytes.len()) }
    }

    pub(super) fn value<const BUILD: bool>(&mut self, slot: Slot) -> Read {
        match &self.schema[slot].kind {
            Kind::Primitive(primitive) => self.primitive::<BUILD>(*primitive),
            Kind::Fixed(size) => {
                let bytes = self.input.fixed(*size)?;
                Ok(built::<BUILD>(|| Value::Bytes(bytes.to_vec())))
            }
            Kind::Enum(enumeration) => {
                let position = self.symbol(enumeration.symbols.len())?;
                Ok(built::<BUILD>(|| Value::Symbol(enumeration.symbols[position].text.clone())))
            }
            Kind::Union(union) => {
                let position = self.branch(union.branches.len())?;
                let inner = self.value::<BUILD>(union.branches[position])?;
                Ok(built::<BUILD>(|| Value::Branch(position, Box::new(inner))))
            }
            Kind::Array(items) => self.array::<BUILD>(|decoder| decoder.value::<BUILD>(*items)),
            Kind::Map(values) => self.map::<BUILD>(|decoder| decoder.value::<BUILD>(*values)),
            Kind::Record(record) => self.record::<BUILD>(record),
            Kind::Unresolved => Ok(Value::Null),
        }
    }

    #[inline]
    pub(super) fn primitive<const BUILD: bool>(&mut self, primitive: Primitive) -> Read {
        Ok(match primitive {
            Primitive::Null => Value::Null,
            Primitive::Boolean => Value::Bool(self.input.boolean()?),
            Primitive::Int => Value::Integer(self.input.int()?.into()),
            Primitive::Long => Value::Integer(self.input.long()?.into()),
            Primitive::Float => Value::Float(f32::from_le_bytes(self.input.array()?)),
            Primitive::Double => Value::Double(f64::from_le_bytes(self.input.array()?)),
            Primitive::Bytes => {
                let bytes = self.input.bytes()?;
                built::<BUILD>(|| Value::Bytes(bytes.to_vec()))
            }
            Primitive::String => {
                let bytes = self.input.bytes()?;
                built::<BUILD>(|| text(bytes.to_vec()))
            }
        })
    }

    #[inline]
    pub(super) fn symbol(&mut self, count: usize) -> Result<usize, InputError> {
        self.input.position(count, "enum symbol")
    }

    #[inline]
    pub(super) fn branch(&mut self, count: usize) -> Result<usize, InputError> {
        self.input.position(count, "union branch")
    }

    pub(super) fn array<const BUILD: bool>(&mut self, mut read_item: impl FnMut(&mut Self) -> Read) -> Read {
        let mut items = Vec::new();
        self.blocks(|decoder, index| {
            let item = read_item(decoder).map_err(|error| error.inside(PathStep::Item(index)))?;
            if BUILD {
                items.push(item);
            }
            Ok(())
        })?;
        Ok(built::<BUILD>(|| Value::List(items)))
    }

    pub(super) fn map<const BUILD: bool>(&mut self, mut read_value: impl FnMut(&mut Self) -> Read) -> Read {
        let mut entries = Vec::new();
        self.blocks(|decoder, _| {
            let key = decoder.input.bytes()?;
            let step = || PathStep::Key(String::from_utf8_lossy(key).into());
            let value = read_value(decoder).map_err(|error| error.inside(step()))?;
            if BUILD {
                entries.push((text(key.to_vec()), value));
            }
            Ok(())
        })?;
        Ok(built::<BUILD>(|| Value::Map(entries)))
    }

    /// Starts a record that holds `values` values. [`Self::leave`] must follow.
    #[inline]
    pub(super) fn enter(&mut self, values: usize) -> Result<(), InputError> {
        let offset = self.input.offset();
        self.budget.spend(values).map_err(|limit| exceeded(limit, offset))?;
        self.budget.descend().map_err(|limit| exceeded(limit, offset))
    }

    #[inline]
    pub(super) fn leave(&mut self) {
        self.budget.ascend();
    }

    fn record<const BUILD: bool>(&mut self, record: &Record) -> Read {
        self.enter(record.fields.len())?;
        let mut fields = Vec::with_capacity(if BUILD { record.fields.len() } else { 0 });
        for field in &record.fields {
            let step = || PathStep::Field(field.name.text.clone());
            let value = self.value::<BUILD>(field.slot).map_err(|error| error.inside(step()))?;
            if BUILD {
                fields.push((field.name.text.clone(), value));
            }
        }
        self.leave();
        Ok(built::<BUILD>(|| Value::Record(fields)))
    }

    /// Calls `read_item` with the index of each item of an array or map.
    #[inline]
    fn blocks(
        &mut self,
        mut read_item: impl FnMut(&mut Self, usize) -> Result<(), InputError>,
    ) -> Result<(), InputError> {
        self.enter(0)?;
        let mut items_before = 0;
        loop {
            let offset = self.input.offset();
            let count = self.input.block()?;
            if count == 0 {
                self.leave();
                return Ok(());
            }
            self.budget.spend(count).map_err(|limit| exceeded(limit, offset))?;
            for index in items_before..items_before + count {
                read_item(self, index)?;
            }
            items_before += count;
        }
    }
}

#[inline]
pub(super) fn built<const BUILD: bool>(build: impl FnOnce() -> Value) -> Value {
    if BUILD { build() } else { Value::Null }
}

/// Java reads a string without checking its UTF-8, so one that is not text is kept as its bytes.
pub(super) fn text(bytes: Vec<u8>) -> Value {
    match String::from_utf8(bytes) {
        Ok(text) => Value::String(text),
        Err(error) => Value::Bytes(error.into_bytes()),
    }
}

#[cold]
fn exceeded(limit: Exhausted, offset: usize) -> InputError {
    Traced::new((limit.into(), offset))
}
