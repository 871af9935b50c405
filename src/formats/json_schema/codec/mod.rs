//! Messages: JSON text to values and back, and which values a schema accepts.

mod decode;
mod encode;
pub(super) mod fault;
pub(super) mod formats;
pub(super) mod rejected;
pub(super) mod resolve;
pub(super) mod validate;

use super::model::graph::{Graph, Operand};
use crate::base::{Value, shorten, width};
use crate::formats::codec::{Codec, DecodeError, Decoded, EncodeError, NoCodec, RootType};

pub(super) struct JsonCodec<'a> {
    graph: &'a Graph,
}

impl<'a> JsonCodec<'a> {
    pub(super) fn new(graph: &'a Graph, root: RootType<'_>) -> Result<Self, NoCodec> {
        let codec = Self { graph };
        match root {
            RootType::Main => {}
            RootType::Named(name) if codec.type_name().as_deref() == Some(name) => {}
            RootType::Named(_) | RootType::Indexes(_) | RootType::Rank(_) => return Err(NoCodec::UnknownType),
        }
        compile_patterns(graph)?;
        Ok(codec)
    }
}

/// A pattern that cannot run would refuse every message.
pub(super) fn compile_patterns(graph: &Graph) -> Result<(), NoCodec> {
    for sub in graph.subs() {
        let of_values = sub.entries.iter().filter_map(|entry| match &entry.operand {
            Operand::Pattern(pattern) => Some(pattern),
            _ => None,
        });
        let mut patterns = of_values.chain(sub.patterns().map(|(pattern, _)| pattern));
        if let Some(pattern) = patterns.find(|pattern| !pattern.can_run()) {
            return Err(NoCodec::Unsupported(format!("the pattern `{}`", shorten(pattern.text(), width::NAME))));
        }
    }
    Ok(())
}

impl Codec for JsonCodec<'_> {
    fn type_name(&self) -> Option<String> {
        self.graph.title()
    }

    fn decode(&self, bytes: &[u8]) -> Result<Decoded, DecodeError> {
        decode::decode(self.graph, bytes).map(|(decoded, _)| decoded)
    }

    fn encode(&self, value: &Value) -> Result<Vec<u8>, EncodeError> {
        Ok(encode::checked(self.graph, value)?.to_string().into_bytes())
    }

    fn show(&self, value: &Value) -> Value {
        value.clone()
    }
}
