//! Protobuf's binary encoding, as Google's runtimes write and read it.
//!
//! A message is a [`Value::Record`] of the fields that are set, under their declared names and in the order of their
//! numbers. A proto3 field without a label is not set while it is zero.

pub(super) mod decode;
pub(super) mod encode;
mod example;
pub(super) mod items;
pub(super) mod json;
mod merge;
pub(super) mod resolve;
mod root;
mod scalars;

use self::resolve::{MessageResolver, Resolution};
use super::model::{MessageRef, Schema};
use crate::base::{Both, Value};
use crate::formats::codec::{Codec, DecodeError, Decoded, EncodeError, NoCodec, Resolver, RootType, TypePosition};

pub(super) fn codec<'a>(schema: &'a Schema, root: RootType<'_>) -> Result<Box<dyn Codec + 'a>, NoCodec> {
    let message = root::find(schema, root).ok_or(NoCodec::UnknownType)?;
    Ok(Box::new(MessageCodec { message }))
}

pub(super) fn resolver<'a>(schemas: Both<&'a Schema>, root: RootType<'_>) -> Result<Box<dyn Resolver + 'a>, NoCodec> {
    let writer = root::find(schemas.writer, root).ok_or(NoCodec::UnknownType)?;
    let reader = root::counterpart(writer, schemas.reader);
    Ok(Box::new(MessageResolver { resolution: Resolution::new(schemas), reader, writer }))
}

struct MessageCodec<'a> {
    message: MessageRef<'a>,
}

impl Codec for MessageCodec<'_> {
    fn type_name(&self) -> Option<String> {
        Some(self.message.full_name())
    }

    fn position(&self) -> Option<TypePosition> {
        root::position(self.message)
    }

    /// A message has no end of its own, so it takes all the bytes.
    fn decode(&self, bytes: &[u8]) -> Result<Decoded, DecodeError> {
        Ok(Decoded { value: decode::decode(self.message, bytes)?.value, length: bytes.len() })
    }

    fn encode(&self, value: &Value) -> Result<Vec<u8>, EncodeError> {
        encode::encode(self.message, value)
    }

    fn show(&self, value: &Value) -> Value {
        json::show(self.message, value)
    }

    fn read_example(&self, json: &Value) -> Value {
        example::read(self.message, json)
    }
}
