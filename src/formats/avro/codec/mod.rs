//! Avro's binary encoding: bytes to values and back, and what a reader makes of a writer's bytes.

pub(super) mod convert;
mod decode;
pub(super) mod defaults;
mod encode;
mod example;
mod input;
mod plan;
mod resolve;
mod show;
mod traced;

pub(super) use self::resolve::AvroResolver;
pub(super) use self::show::show;
use super::model::{Schema, Slot};
use crate::base::Value;
use crate::formats::codec::{Codec, DecodeError, Decoded, EncodeError, NoCodec, RootType};

#[derive(Clone, Copy)]
pub(super) struct AvroCodec<'a> {
    schema: &'a Schema,
    root: Slot,
}

impl<'a> AvroCodec<'a> {
    pub(super) fn new(schema: &'a Schema) -> Self {
        Self { schema, root: schema.root }
    }

    pub(super) fn of_type(schema: &'a Schema, root: RootType<'_>) -> Result<Self, NoCodec> {
        Ok(Self { schema, root: schema.find(root)? })
    }
}

impl Codec for AvroCodec<'_> {
    fn type_name(&self) -> Option<String> {
        self.schema[self.root].full_name().map(str::to_owned)
    }

    fn decode(&self, bytes: &[u8]) -> Result<Decoded, DecodeError> {
        decode::decode(self.schema, self.root, bytes)
    }

    fn encode(&self, value: &Value) -> Result<Vec<u8>, EncodeError> {
        encode::encode(self.schema, self.root, value)
    }

    fn show(&self, value: &Value) -> Value {
        show(self.schema, self.root, value)
    }

    fn read_example(&self, json: &Value) -> Value {
        example::read(self.schema, self.root, json)
    }
}
