//! A Protobuf schema holds many message types, so its prefix goes on to say which one was sent.

use std::fmt;

use super::cursor::Cursor;
use crate::base::limits;
use crate::formats::codec::RootType;

/// Where a prefix names the type, if the schema turns out to be Protobuf.
#[derive(Clone, Copy)]
pub(super) enum TypeMark<'a> {
    Absent,
    /// Confluent's indexes, or Apicurio's name, which follows the same five bytes.
    IndexesOrName,
    NameIfAny,
    /// Confluent's indexes, which are these bytes of a header.
    InHeader(&'a [u8]),
    /// Glue's one number.
    Rank,
}

/// A [`RootType`] that owns its content.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum MessageType {
    #[default]
    Main,
    Named(String),
    Indexes(Vec<usize>),
    Rank(usize),
}

impl TypeMark<'_> {
    /// The type, and how many of `bytes` name it. `None` if they name none; `Main` if they are not meant to.
    pub(super) fn read(self, bytes: &[u8]) -> Option<(MessageType, usize)> {
        let mut cursor = Cursor::new(bytes);
        let message_type = match self {
            Self::Absent | Self::InHeader([]) => MessageType::Main,
            Self::InHeader(header) => indexes(&mut Cursor::new(header))?,
            Self::Rank => MessageType::Rank(usize::try_from(cursor.varint()?).ok()?),
            Self::NameIfAny => return apicurio_name(bytes).or(Some((MessageType::Main, 0))),
            Self::IndexesOrName => match apicurio_name(bytes) {
                Some(named) => return Some(named),
                None => indexes(&mut cursor)?,
            },
        };
        Some((message_type, bytes.len() - cursor.rest.len()))
    }
}

fn indexes(cursor: &mut Cursor<'_>) -> Option<MessageType> {
    let indexes = match cursor.length()? {
        // The first message's `[0]` is written as the one byte 0.
        0 => vec![0],
        count if count <= limits::NESTING => (0..count).map(|_| cursor.length()).collect::<Option<_>>()?,
        _ => return None,
    };
    Some(MessageType::Indexes(indexes))
}

/// Apicurio writes a small message with its length first, whose field 1 is the type's name.
fn apicurio_name(bytes: &[u8]) -> Option<(MessageType, usize)> {
    let [length, 0x0A, name_length, rest @ ..] = bytes else { return None };
    let name = str::from_utf8(rest.get(..usize::from(*name_length))?).ok()?;
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
    (is_name && usize::from(*length) == name.len() + 2).then(|| (MessageType::Named(name.to_owned()), name.len() + 3))
}

pub(super) fn write_indexes(indexes: &[usize], out: &mut Vec<u8>) {
    if indexes == [0] {
        return out.push(0);
    }
    for number in std::iter::once(&indexes.len()).chain(indexes) {
        write_rank(2 * number, out);
    }
}

/// A plain varint. Twice a number is its zigzag form.
pub(super) fn write_rank(mut number: usize, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number.to_le_bytes()[0] | 0x80);
        number >>= 7;
    }
    out.push(number.to_le_bytes()[0]);
}

impl MessageType {
    pub(crate) fn as_root(&self) -> RootType<'_> {
        match self {
            Self::Main => RootType::Main,
            Self::Named(name) => RootType::Named(name),
            Self::Indexes(indexes) => RootType::Indexes(indexes),
            Self::Rank(rank) => RootType::Rank(*rank),
        }
    }
}

/// Goes on from "no message type".
impl fmt::Display for MessageType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Main => out.write_str("at all"),
            Self::Named(name) => write!(out, "named `{name}`"),
            Self::Indexes(indexes) => write!(out, "at the message indexes {indexes:?}"),
            Self::Rank(rank) => write!(out, "at the message index {rank}"),
        }
    }
}
