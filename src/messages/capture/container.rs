//! Avro container files. Messages in a block have no lengths, so the file's own schema is what splits them.

use std::sync::Arc;

use super::sink::Sink;
use super::stream::Stream;
use crate::base::error::{Error, Result};
use crate::base::{Both, Profile, RelPath, Source, limits, shorten, width};
use crate::formats::codec::{Resolver, RootType};
use crate::formats::in_memory::Files;
use crate::formats::{Format, Request, Schema};
use crate::messages::Origin;
use crate::messages::compression::{Compression, Failure};
use crate::messages::cursor::{Cursor, VARINT_BYTES};

pub(super) const MAGIC: &[u8] = b"Obj\x01";

const SYNC_BYTES: usize = 16;

/// A message can take no bytes at all, so a block's count needs a bound of its own.
const EMPTY_MESSAGES: usize = 1_000;

struct FileHeader {
    schema: Vec<u8>,
    codec: Vec<u8>,
    sync: [u8; SYNC_BYTES],
}

struct Block {
    messages: usize,
    packed_bytes: usize,
}

pub(super) fn read(stream: &mut Stream<'_>, sink: &mut Sink<'_, '_>) -> Result<()> {
    let header = read_header(stream)?;
    let compression = compression(&header.codec, stream)?;
    let schema = Arc::new(load(header.schema, stream)?);
    let splitter = Schema::resolver(Both { reader: &*schema, writer: &*schema }, RootType::Main)
        .map_err(|error| stream.refuse(format!("cannot be read: {error}")))?;
    let mut buffer = Vec::new();
    while !stream.is_at_end()? {
        let start = stream.position;
        let Some(block) = next_block(stream, &header.sync)? else {
            sink.damaged(1, &format!("the block at byte {start} is cut short or has a wrong length"))?;
            skip_past(&header.sync, stream)?;
            continue;
        };
        let packed = &stream.take(block.packed_bytes + SYNC_BYTES)?[..block.packed_bytes];
        match compression.unpack(packed, &mut buffer, limits::BLOCK_BYTES) {
            Ok(data) => split(data, block.messages, &schema, &*splitter, sink)?,
            Err(failure @ Failure::Corrupt(_)) => {
                let messages = if block.messages <= limits::BLOCK_BYTES { block.messages } else { 1 };
                sink.damaged(messages, &format!("the block at byte {start} {failure}"))?;
            }
            Err(failure @ Failure::TooLarge { .. }) => {
                let error = stream.refuse(format!("has a block at byte {start} that {failure}"));
                return Err(error.help("write the file with a smaller sync interval"));
            }
        }
    }
    Ok(())
}

fn split(
    mut data: &[u8],
    messages: usize,
    schema: &Arc<Schema>,
    splitter: &dyn Resolver,
    sink: &mut Sink<'_, '_>,
) -> Result<()> {
    if messages > data.len() + EMPTY_MESSAGES {
        return sink.damaged(1, &format!("a block of {} bytes claims to hold {messages} messages", data.len()));
    }
    for done in 0..messages {
        match splitter.check(data) {
            Ok(reading) => {
                let (message, rest) = data.split_at(reading.length);
                sink.record(None, Some(message), &[], Origin::Container(schema))?;
                data = rest;
            }
            Err(error) => return sink.damaged(messages - done, &format!("{error}, which hides the rest of its block")),
        }
    }
    if data.is_empty() {
        Ok(())
    } else {
        sink.damaged(1, "a block holds more than its count of messages")
    }
}

/// Moves past the block's count and length, if the sync marker stands where they say.
fn next_block(stream: &mut Stream<'_>, sync: &[u8]) -> Result<Option<Block>> {
    let ahead = stream.peek(2 * VARINT_BYTES)?;
    let mut cursor = Cursor::new(ahead);
    let (Some(messages), Some(packed_bytes)) = (cursor.length(), cursor.length()) else { return Ok(None) };
    let lengths = ahead.len() - cursor.rest.len();
    if packed_bytes > limits::BLOCK_BYTES {
        return Err(stream.too_large("a block", limits::BLOCK_BYTES));
    }
    let data_end = lengths + packed_bytes;
    if stream.peek(data_end + SYNC_BYTES)?.get(data_end..) != Some(sync) {
        return Ok(None);
    }
    stream.take(lengths)?;
    Ok(Some(Block { messages, packed_bytes }))
}

fn skip_past(sync: &[u8], stream: &mut Stream<'_>) -> Result<()> {
    loop {
        if let Some(at) = memchr::memmem::find(stream.buffered(), sync) {
            return stream.take(at + SYNC_BYTES).map(drop);
        }
        // The marker may lie across two reads.
        stream.take(stream.buffered().len().saturating_sub(SYNC_BYTES))?;
        if !stream.fill()? {
            return stream.take(SYNC_BYTES).map(drop);
        }
    }
}

fn read_header(stream: &mut Stream<'_>) -> Result<FileHeader> {
    let mut window = 1 << 12;
    loop {
        let ahead = stream.peek(window)?;
        let mut cursor = Cursor::new(ahead);
        if let Some(header) = parse_header(&mut cursor) {
            let length = ahead.len() - cursor.rest.len();
            stream.take(length)?;
            return Ok(header);
        }
        if ahead.len() < window || window >= limits::MESSAGE_BYTES {
            let error = stream.refuse("does not start with the whole header of an Avro container file");
            return Err(error.help("copy the file again, in binary mode"));
        }
        window *= 2;
    }
}

fn parse_header(cursor: &mut Cursor<'_>) -> Option<FileHeader> {
    if cursor.take(MAGIC.len())? != MAGIC {
        return None;
    }
    let (mut schema, mut codec) = (None, &b"null"[..]);
    loop {
        let entries = cursor.zigzag()?;
        if entries == 0 {
            return Some(FileHeader {
                schema: schema.map(<[u8]>::to_vec)?,
                codec: codec.to_vec(),
                sync: cursor.array()?,
            });
        }
        if entries < 0 {
            let _bytes_in_entries = cursor.length()?;
        }
        for _ in 0..entries.unsigned_abs() {
            match (cursor.sized()?, cursor.sized()?) {
                (b"avro.schema", value) => schema = Some(value),
                (b"avro.codec", value) => codec = value,
                _ => {}
            }
        }
    }
}

fn compression(codec: &[u8], stream: &Stream<'_>) -> Result<Compression> {
    Ok(match codec {
        b"null" => Compression::None,
        b"deflate" => Compression::Deflate,
        b"snappy" => Compression::AvroSnappy,
        b"bzip2" => Compression::Bzip2,
        b"xz" => Compression::Xz,
        b"zstandard" => Compression::Zstd,
        other => {
            let name = shorten(&String::from_utf8_lossy(other), width::NAME);
            let error = stream.refuse(format!("is compressed with `{name}`, which is not one of Avro's codecs"));
            return Err(error.help("convert it with `avro-tools recodec --codec deflate`"));
        }
    })
}

fn load(text: Vec<u8>, stream: &Stream<'_>) -> Result<Schema> {
    let invalid = |reason: &str| -> Error {
        stream
            .refuse(format!("has a schema in its header that is invalid: {reason}"))
            .help("copy the file again, in binary mode")
    };
    let source = Source::decode(RelPath::new("container.avsc"), text).map_err(|file| invalid(&file.reason))?;
    let lookup = &Files(vec![Arc::clone(&source)]);
    let request = Request { main: &source, member: None, lookup, stored: true, profile: Profile::default() };
    Format::Avro.load(&request).map_err(|problems| invalid(&problems[0].message))
}
