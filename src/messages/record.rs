//! What a capture holds: records with their keys, headers and places, and the gaps that damage leaves.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::formats::Schema;

/// One item of a capture. Items come in the capture's order.
pub(crate) enum Entry<'a> {
    Record(Record<'a>),
    Damaged(Damage<'a>),
}

/// It borrows the reader's buffer, so that streaming allocates nothing for each record.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub(crate) place: &'a Place,
    pub(crate) key: Option<&'a [u8]>,
    /// `None` is a tombstone.
    pub(crate) value: Option<&'a [u8]>,
    pub(crate) headers: &'a [Header<'a>],
    pub(crate) origin: Origin<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Header<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) value: Option<&'a [u8]>,
}

/// What the capture itself says of the schema that wrote a record.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    /// Nothing, so the prefix or a header has to tell.
    Wire,
    /// The capture is JSON text, so this may be an example of an Avro or Protobuf message.
    JsonText,
    /// The schema in an Avro container file, which reads the value to its last byte.
    Container(&'a Arc<Schema>),
    /// AWS Lambda took the prefix off, and gave the id as text.
    Stripped { key_id: Option<&'a str>, value_id: Option<&'a str> },
}

/// Messages that the capture should hold and that cannot be taken out of it.
pub(crate) struct Damage<'a> {
    /// That of the first.
    pub(crate) place: &'a Place,
    /// At least 1, and exactly 1 where the damage hides the number.
    pub(crate) messages: usize,
    pub(crate) reason: &'a str,
}

/// Which half of a record is the message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Part {
    Key,
    #[default]
    Value,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Place {
    /// As reports name it.
    pub(crate) file: String,
    /// Among the file's messages, from 0.
    pub(crate) index: usize,
    /// In a capture that has one message to a line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) partition: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) offset: Option<i64>,
}

impl<'a> Record<'a> {
    pub(crate) fn part(&self, part: Part) -> Option<&'a [u8]> {
        match part {
            Part::Key => self.key,
            Part::Value => self.value,
        }
    }
}

impl Entry<'_> {
    /// How many messages it stands for.
    pub(crate) fn messages(&self) -> usize {
        match self {
            Self::Record(_) => 1,
            Self::Damaged(damage) => damage.messages,
        }
    }
}

/// The most useful way to find the message again, without the file's name.
impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.partition, self.offset, self.line) {
            (Some(partition), Some(offset), _) => write!(out, "partition {partition}, offset {offset}"),
            (None, Some(offset), _) => write!(out, "offset {offset}"),
            (_, None, Some(line)) => write!(out, "line {line}"),
            (_, None, None) => write!(out, "message {}", self.index),
        }
    }
}
