//! What `decode` makes of each entry of a capture, and of them all.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Cause, Diagnosis, Entry, Identified, Message, Place, SchemaName, Writers};
use crate::base::Value;
use crate::base::error::Result;

pub(crate) struct Decoded<'a> {
    /// Among the messages of all the captures, from 0.
    pub(crate) index: usize,
    /// More than 1 for damage that hides several.
    pub(crate) messages: usize,
    pub(crate) place: &'a Place,
    pub(crate) key: Option<&'a [u8]>,
    pub(crate) outcome: Outcome,
}

pub(crate) enum Outcome {
    /// `value` is as a witness shows it.
    Value {
        value: Value,
        schema: Rc<SchemaName>,
        type_name: Option<String>,
        is_guess: bool,
        has_unknown_fields: bool,
    },
    Tombstone,
    Undecodable(Diagnosis),
}

#[derive(Default)]
pub(crate) struct Summary {
    pub(crate) decoded: usize,
    pub(crate) tombstones: usize,
    pub(crate) undecodable: BTreeMap<Cause, usize>,
    pub(crate) notes: Vec<String>,
}

impl<'a> Decoded<'a> {
    pub(crate) fn of(entry: &Entry<'a>, index: usize, writers: &mut Writers<'_>) -> Result<Self> {
        let (place, key, outcome) = match entry {
            Entry::Damaged(damage) => {
                (damage.place, None, malformed(format!("the capture is damaged: {}", damage.reason)))
            }
            Entry::Record(record) => {
                let outcome = match writers.identify(record)? {
                    Identified::Tombstone => Outcome::Tombstone,
                    Identified::Undecodable(miss) => Outcome::Undecodable(writers.diagnose(record, &miss)),
                    Identified::Message(message) => value_of(&message, writers),
                };
                (record.place, record.key, outcome)
            }
        };
        Ok(Self { index, messages: entry.messages(), place, key, outcome })
    }
}

fn value_of(message: &Message<'_>, writers: &Writers<'_>) -> Outcome {
    let writer = writers.writer(message.writer);
    match writer.codec.decode(&message.body) {
        Ok(decoded) => Outcome::Value {
            value: writer.codec.show(&decoded.value),
            schema: Rc::clone(&writer.name),
            type_name: writer.codec.type_name(),
            is_guess: message.is_guess,
            has_unknown_fields: message.has_unknown_fields,
        },
        Err(error) => malformed(format!("under {}, {error}", writer.name)),
    }
}

fn malformed(message: String) -> Outcome {
    Outcome::Undecodable(Diagnosis::new(Cause::Malformed, message))
}

impl Summary {
    pub(crate) fn failures(&self) -> usize {
        self.undecodable.values().sum()
    }

    pub(crate) fn total(&self) -> usize {
        self.decoded + self.tombstones + self.failures()
    }
}
