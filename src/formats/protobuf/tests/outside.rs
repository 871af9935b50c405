//! A compiler and a decoder that share nothing with ours: protobuf-parse reads the text, and prost-reflect the bytes.

use prost_reflect::prost::Message as _;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};
use protobuf::Message as _;

use crate::base::Value;
use crate::formats::protobuf::witness::outside::to_value;

pub(super) struct Outside(MessageDescriptor);

impl Outside {
    /// The file's message `shop.Order`. Panics if the file does not compile.
    pub(super) fn compile(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("order.proto");
        std::fs::write(&path, text).unwrap();
        let parsed = protobuf_parse::Parser::new()
            .pure()
            .include(folder.path())
            .input(path)
            .parse_and_typecheck();
        let mut pool = DescriptorPool::new();
        for file in parsed.unwrap_or_else(|error| panic!("{error:#}\n{text}")).file_descriptors {
            let added = pool.decode_file_descriptor_proto(&file.write_to_bytes().unwrap()[..]);
            added.unwrap_or_else(|error| panic!("{error}\n{text}"));
        }
        Self(pool.get_message_by_name("shop.Order").unwrap())
    }

    /// As JSON, in which the order of a map's entries does not count.
    pub(super) fn decode(&self, bytes: &[u8]) -> Option<serde_json::Value> {
        to_value(&DynamicMessage::decode(self.0.clone(), bytes).ok()?)
            .as_ref()
            .map(Value::to_json)
    }

    /// The message in `bytes`, as prost-reflect writes it.
    pub(super) fn encode_again(&self, bytes: &[u8]) -> Vec<u8> {
        DynamicMessage::decode(self.0.clone(), bytes).unwrap().encode_to_vec()
    }
}
