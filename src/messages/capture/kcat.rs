//! `kcat -J`. It looks like JSON lines, but its strings hold raw bytes, so they are never read as text.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, Visitor};

use super::SAFE_CAPTURE;
use super::sink::Sink;
use super::stream::Stream;
use crate::base::error::{Error, Result};
use crate::messages::text::is_binary;
use crate::messages::{Header, Origin};

#[derive(Deserialize)]
struct Line {
    partition: Option<i64>,
    offset: Option<i64>,
    /// Names and values in turn.
    #[serde(default)]
    headers: Vec<Option<Bytes>>,
    key: Option<Bytes>,
    /// Required, so that some other JSON is not taken for a tombstone.
    #[serde(deserialize_with = "Option::deserialize")]
    payload: Option<Bytes>,
}

/// What kcat adds when `-s` had it decode the messages.
#[derive(Deserialize)]
struct Decoded {
    key_schema_id: Option<IgnoredAny>,
    value_schema_id: Option<IgnoredAny>,
}

pub(super) fn read(stream: &mut Stream<'_>, sink: &mut Sink<'_, '_>) -> Result<()> {
    stream.skip_byte_order_mark()?;
    while let Some(text) = stream.line()? {
        sink.next_line();
        // kcat's own remarks, which `2>&1` or `docker run -t` mixes in.
        if text.is_empty() || text.starts_with(b"%") {
            continue;
        }
        match serde_json::from_slice::<Line>(text) {
            Ok(line) if line.payload.as_ref().is_some_and(|payload| is_rewritten(text, payload)) => {
                return Err(lossy(sink, "was rewritten by a JSON tool, which changes the bytes of binary messages"));
            }
            Ok(line) if !is_decoded(text, &line) => emit(&line, sink)?,
            _ if has_schema_id(text) || has_payload_error(text) => {
                return Err(lossy(sink, "holds what `kcat -s` decoded, and not the messages' bytes"));
            }
            _ => sink.damaged(1, "the line is not a whole record of `kcat -J`")?,
        }
    }
    Ok(())
}

fn emit(line: &Line, sink: &mut Sink<'_, '_>) -> Result<()> {
    fn bytes(part: &Option<Bytes>) -> Option<&[u8]> {
        part.as_ref().map(|bytes| bytes.0.as_slice())
    }
    let (pairs, _) = line.headers.as_chunks();
    let headers: Vec<Header<'_>> = pairs
        .iter()
        .map(|[name, value]| Header { name: bytes(name).unwrap_or_default(), value: bytes(value) })
        .collect();
    sink.place.partition = line.partition;
    sink.place.offset = line.offset;
    sink.record(bytes(&line.key), bytes(&line.payload), &headers, Origin::Wire)
}

/// Where `-s` fails on a message, the payload is null, which must not pass for a tombstone.
fn is_decoded(text: &[u8], line: &Line) -> bool {
    line.payload.is_none() && has_payload_error(text)
}

fn has_payload_error(text: &[u8]) -> bool {
    memchr::memmem::find(text, b"\"payload_error\":").is_some()
}

fn has_schema_id(text: &[u8]) -> bool {
    serde_json::from_slice::<Decoded>(text)
        .is_ok_and(|line| line.key_schema_id.is_some() || line.value_schema_id.is_some())
}

/// kcat escapes only ASCII, so any other `\u` escape comes from a program that took the bytes for text.
fn is_rewritten(text: &[u8], payload: &Bytes) -> bool {
    let mut rest = text;
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        match rest[backslash + 1..] {
            [b'u', b'0', b'0', b'0'..=b'7', ..] => {}
            [b'u', ..] => return is_binary(&payload.0),
            _ => {}
        }
        rest = rest.get(backslash + 2..).unwrap_or_default();
    }
    false
}

fn lossy(sink: &Sink<'_, '_>, predicate: &str) -> Error {
    Error::new(format!("{} of {} {predicate}", sink.place, sink.place.file))
        .help(format!("use the output of `{SAFE_CAPTURE}` as it is"))
}

struct Bytes(Vec<u8>);

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct BytesVisitor;

        impl Visitor<'_> for BytesVisitor {
            type Value = Bytes;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Bytes, E> {
                Ok(Bytes(bytes.to_vec()))
            }
        }

        deserializer.deserialize_bytes(BytesVisitor)
    }
}
