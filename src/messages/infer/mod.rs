//! A first JSON Schema for a topic of plain JSON. Memory grows with the number of properties, not of messages.
//!
//! It states what a person would keep: types, required properties, nulls, nesting and a few formats. It states no
//! enum, bound or pattern, since a sample cannot show that a list of values is complete.

mod print;
mod shape;
mod strings;

use self::shape::{Shape, Tally};
use super::prefix::Framings;
use super::text::parse_json;
use super::{Part, Record};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::formats::document::Node;

#[derive(Default)]
pub(crate) struct Inference {
    root: Shape,
    tally: Tally,
}

impl Inference {
    /// `false` if the message is not JSON, with or without a prefix. A tombstone counts for nothing.
    pub(crate) fn add(&mut self, record: &Record<'_>, part: Part) -> Result<bool> {
        let Some(payload) = record.part(part) else { return Ok(true) };
        let Some(message) = parse_json(payload).or_else(|| after_prefix(record, part, payload)) else {
            return Ok(false);
        };
        self.root.add(&message, 0, &mut self.tally);
        if self.tally.properties > limits::INFERRED_PROPERTIES {
            let message = format!(
                "the messages have more than the limit of {} different properties, by {} of {}",
                limits::INFERRED_PROPERTIES,
                record.place,
                record.place.file
            );
            return Err(Error::new(message).help("infer a schema for each kind of message on its own"));
        }
        Ok(true)
    }

    pub(crate) fn messages(&self) -> usize {
        self.root.values()
    }

    /// A `closed` schema refuses properties that no sample had.
    pub(crate) fn into_schema(self, title: Option<&str>, closed: bool) -> serde_json::Value {
        print::document(self.root, title, closed)
    }
}

fn after_prefix(record: &Record<'_>, part: Part, payload: &[u8]) -> Option<Node> {
    let framings = Framings::of_record(record, part, payload);
    // A line that has lost its first bytes can pass for a rare prefix, but has no control character.
    let has_prefix = super::text::is_binary(payload);
    framings
        .iter()
        .filter(|_| has_prefix)
        .find_map(|framing| parse_json(&framing.unpack().ok()?))
}
