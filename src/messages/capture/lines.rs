//! One message to a line, in base64 or hexadecimal. A partition and an offset may come first, as from
//! `rpk topic consume -f '%p %o %v{base64}\n'`.

use super::sink::Sink;
use super::stream::Stream;
use crate::base::error::Result;
use crate::messages::text::{from_base64, from_hex};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Base64,
    Hex,
}

pub(super) struct Line {
    /// The partition and the offset.
    position: Option<(i64, i64)>,
    pub(super) message: Option<Vec<u8>>,
}

pub(super) fn read(stream: &mut Stream<'_>, sink: &mut Sink<'_, '_>, spelling: Spelling) -> Result<()> {
    stream.skip_byte_order_mark()?;
    while let Some(text) = stream.line()? {
        sink.next_line();
        if text.is_empty() {
            continue;
        }
        match spelling.parse(text) {
            Some(line) => {
                (sink.place.partition, sink.place.offset) = line.position.unzip();
                sink.bare(line.message.as_deref())?;
            }
            None if spelling == Spelling::Base64 => sink.damaged(1, "the line is not base64")?,
            None => sink.damaged(1, "the line is not pairs of hexadecimal digits")?,
        }
    }
    Ok(())
}

impl Spelling {
    pub(super) fn parse(self, line: &[u8]) -> Option<Line> {
        let (position, text) = match split_position(line) {
            Some((position, text)) => (Some(position), text),
            None => (None, line),
        };
        // Tools print a tombstone as nothing, or as this word.
        if text.is_empty() || text == b"null" {
            return Some(Line { position, message: None });
        }
        let message = match self {
            Self::Base64 => from_base64(text)?,
            Self::Hex => from_hex(text)?,
        };
        Some(Line { position, message: Some(message) })
    }
}

fn split_position(line: &[u8]) -> Option<((i64, i64), &[u8])> {
    let columns: Vec<&[u8]> = line.splitn(4, u8::is_ascii_whitespace).collect();
    let (partition, offset, message) = match columns[..] {
        [partition, offset] => (partition, offset, &[][..]),
        // Three pairs of digits are hexadecimal bytes with spaces between them.
        [partition, offset, message] if columns.iter().any(|column| column.len() != 2) => (partition, offset, message),
        _ => return None,
    };
    let number = |digits: &[u8]| str::from_utf8(digits).ok()?.parse().ok();
    Some(((number(partition)?, number(offset)?), message))
}
