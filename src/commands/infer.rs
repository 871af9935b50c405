//! `infer`: a first JSON Schema for captured JSON messages.

use super::progress::Progress;
use crate::base::count;
use crate::base::error::{Error, Result};
use crate::messages::{Captures, Entry, Inference, Place};

pub(crate) struct Options {
    pub(crate) captures: Captures,
    pub(crate) title: Option<String>,
    /// Refuse the properties that no sample has.
    pub(crate) closed: bool,
}

pub(crate) struct Inferred {
    pub(crate) schema: serde_json::Value,
    pub(crate) messages: usize,
    pub(crate) skipped: Option<Skipped>,
    pub(crate) notes: Vec<String>,
}

/// The messages that are not JSON.
pub(crate) struct Skipped {
    pub(crate) messages: usize,
    pub(crate) first: Place,
}

pub(crate) fn run(options: &Options, progress: &dyn Progress) -> Result<Inferred> {
    let advance = progress.start("reading", 0);
    let mut inference = Inference::default();
    let mut skipped: Option<Skipped> = None;
    let notes = options.captures.read(&mut |entry| {
        advance();
        let place = match &entry {
            Entry::Record(record) if inference.add(record, options.captures.part)? => return Ok(()),
            Entry::Record(record) => record.place,
            Entry::Damaged(damage) => damage.place,
        };
        skipped
            .get_or_insert_with(|| Skipped { messages: 0, first: place.clone() })
            .messages += entry.messages();
        Ok(())
    })?;
    let messages = inference.messages();
    match (messages, &skipped) {
        (0, None) => {
            Err(Error::new("there is no message to infer a schema from").help("check that the capture is not empty"))
        }
        (0, Some(Skipped { messages, first })) => {
            let message =
                format!("no message is JSON: {} read, from {first} of {}", count(*messages, "other"), first.file);
            Err(Error::new(message).help("`schemaward decode` says what they are"))
        }
        _ => Ok(Inferred {
            schema: inference.into_schema(options.title.as_deref(), options.closed),
            messages,
            skipped,
            notes,
        }),
    }
}
