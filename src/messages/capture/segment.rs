//! A broker's `.log` files: record batches of format 2, read as a consumer with `read_committed` would see them.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::SAFE_CAPTURE;
use super::sink::Sink;
use super::stream::Stream;
use crate::base::error::{Error, Result};
use crate::base::{count, limits};
use crate::messages::compression::{Compression, Failure};
use crate::messages::cursor::Cursor;
use crate::messages::{Header, Origin};

/// The base offset and the length, which counts all that follows it.
const LENGTH_END: usize = 12;
const MAGIC_AT: usize = 16;
const HEADER_BYTES: usize = 61;

const COMPRESSION_BITS: u16 = 0b111;
const TRANSACTIONAL: u16 = 1 << 4;
const CONTROL: u16 = 1 << 5;

struct Batch {
    base_offset: i64,
    attributes: u16,
    producer: i64,
    messages: usize,
    /// `None` if the checksum is wrong, and then nothing else is to be trusted either.
    records: Option<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker {
    Commit,
    Abort,
}

/// A transaction's marker comes after its records, so batches wait here, in order, until it is seen.
#[derive(Default)]
struct Waiting {
    batches: VecDeque<Batch>,
    bytes: usize,
    /// Those among `batches`, for each producer.
    markers: HashMap<i64, VecDeque<Marker>>,
    aborted: usize,
    undecided: usize,
    buffer: Vec<u8>,
}

/// Whether the input starts with a batch: its checksum is right, or its length leads to the end or to a batch.
pub(super) fn is_segment(stream: &mut Stream<'_>) -> Result<bool> {
    let Some(length) = length_of_batch_at(0, stream)? else { return Ok(false) };
    let is_sound = parse(stream.peek(length)?).is_some_and(|batch| batch.records.is_some());
    Ok(is_sound || stream.peek(length + 1)?.len() == length || length_of_batch_at(length, stream)?.is_some())
}

fn length_of_batch_at(start: usize, stream: &mut Stream<'_>) -> Result<Option<usize>> {
    let header = stream.peek(start + MAGIC_AT + 1)?.get(start..).unwrap_or_default();
    // No offset reaches 2^48.
    let is_batch = header.starts_with(&[0, 0]) && header.get(MAGIC_AT) == Some(&2);
    Ok(batch_length(header).filter(|length| is_batch && *length <= limits::BLOCK_BYTES))
}

pub(super) fn read(stream: &mut Stream<'_>, sink: &mut Sink<'_, '_>) -> Result<()> {
    let mut waiting = Waiting::default();
    let mut is_cut = false;
    // A preallocated segment ends in zeros.
    while stream.peek(HEADER_BYTES)?.iter().any(|byte| *byte != 0) {
        let Some(batch) = next_batch(stream)? else {
            is_cut = true;
            break;
        };
        waiting.push(batch);
        waiting.release(limits::BLOCK_BYTES, sink)?;
    }
    waiting.release(0, sink)?;
    if is_cut {
        sink.damaged(1, "the segment ends inside a batch")?;
    }
    let file = &sink.place.file;
    if waiting.aborted > 0 {
        sink.notes
            .push(format!("{file}: left out {} of aborted transactions", count(waiting.aborted, "message")));
    }
    if waiting.undecided > 0 {
        let messages = count(waiting.undecided, "message");
        sink.notes
            .push(format!("{file}: read {messages} of transactions that may yet have been aborted"));
    }
    Ok(())
}

/// `None` if the input ends inside it.
fn next_batch(stream: &mut Stream<'_>) -> Result<Option<Batch>> {
    let header = stream.peek(HEADER_BYTES)?;
    if header.len() < HEADER_BYTES {
        return Ok(None);
    }
    let Some(length) = batch_length(header).filter(|_| header[MAGIC_AT] == 2) else {
        let error = stream.refuse(format!("has no record batch of Kafka 0.11 or later at byte {}", stream.position));
        return Err(error.help(format!("capture the topic with `{SAFE_CAPTURE}`")));
    };
    if length > limits::BLOCK_BYTES {
        return Err(stream.too_large("a batch", limits::BLOCK_BYTES));
    }
    let bytes = stream.take(length)?;
    Ok(if bytes.len() < length { None } else { parse(bytes) })
}

/// Of the whole batch.
fn batch_length(header: &[u8]) -> Option<usize> {
    let length = u32::from_be_bytes(header.get(8..LENGTH_END)?.try_into().ok()?);
    (length as usize)
        .checked_add(LENGTH_END)
        .filter(|length| *length >= HEADER_BYTES)
}

fn parse(bytes: &[u8]) -> Option<Batch> {
    let mut cursor = Cursor::new(bytes);
    let base_offset = i64::from_be_bytes(cursor.array()?);
    let _length_epoch_and_magic = cursor.take(9)?;
    let is_sound = u32::from_be_bytes(cursor.array()?) == crc32c::crc32c(cursor.rest);
    let attributes = u16::from_be_bytes(cursor.array()?);
    let _last_offset_and_timestamps = cursor.take(20)?;
    let producer = i64::from_be_bytes(cursor.array()?);
    let _producer_epoch_and_sequence = cursor.take(6)?;
    let messages = u32::from_be_bytes(cursor.array()?) as usize;
    Some(Batch { base_offset, attributes, producer, messages, records: is_sound.then(|| cursor.rest.to_vec()) })
}

impl Batch {
    fn has(&self, attribute: u16) -> bool {
        self.records.is_some() && self.attributes & attribute != 0
    }

    fn size(&self) -> usize {
        HEADER_BYTES + self.records.as_ref().map_or(0, Vec::len)
    }

    /// A control batch has one record, whose key is a version and a type.
    fn marker(&self) -> Option<Marker> {
        let mut records = Cursor::new(self.records.as_ref().filter(|_| self.has(CONTROL))?);
        match parse_record(records.sized()?)?.key? {
            [_, _, 0, 0] => Some(Marker::Abort),
            [_, _, 0, 1] => Some(Marker::Commit),
            _ => None,
        }
    }

    /// The count, unless damage has made it absurd.
    fn messages_lost(&self) -> usize {
        if self.messages <= limits::BLOCK_BYTES / 64 { self.messages } else { 1 }
    }

    fn emit(&self, buffer: &mut Vec<u8>, sink: &mut Sink<'_, '_>) -> Result<()> {
        let lose = |sink: &mut Sink<'_, '_>, predicate: &str| {
            sink.place.offset = Some(self.base_offset);
            sink.damaged(self.messages_lost(), &format!("the batch {predicate}"))
        };
        let Some(packed) = &self.records else { return lose(sink, "does not match its checksum") };
        let compression = match self.attributes & COMPRESSION_BITS {
            0 => Compression::None,
            1 => Compression::Gzip,
            2 => Compression::KafkaSnappy,
            3 => Compression::Lz4,
            4 => Compression::Zstd,
            _ => return lose(sink, "has an unknown compression"),
        };
        let mut records = match compression.unpack(packed, buffer, limits::BLOCK_BYTES) {
            Ok(data) => Cursor::new(data),
            Err(failure @ Failure::Corrupt(_)) => return lose(sink, &failure.to_string()),
            Err(failure @ Failure::TooLarge { .. }) => {
                let message = format!("{} has a batch at offset {} that {failure}", sink.place.file, self.base_offset);
                return Err(Error::new(message).help(format!("capture the topic with `{SAFE_CAPTURE}`")));
            }
        };
        while !records.rest.is_empty() {
            let Some(record) = records.sized().and_then(parse_record) else {
                return sink.damaged(1, "a malformed record hides the rest of its batch");
            };
            sink.place.offset = self.base_offset.checked_add(record.offset_delta);
            sink.record(record.key, record.value, &record.headers, Origin::Wire)?;
        }
        Ok(())
    }
}

impl Waiting {
    fn push(&mut self, batch: Batch) {
        if let Some(marker) = batch.marker() {
            self.markers.entry(batch.producer).or_default().push_back(marker);
        }
        self.bytes += batch.size();
        self.batches.push_back(batch);
    }

    /// Emits the batches whose fate is known, and others too until no more than `most_bytes` wait.
    fn release(&mut self, most_bytes: usize, sink: &mut Sink<'_, '_>) -> Result<()> {
        while let Some(batch) = self.batches.pop_front() {
            let next_marker = self.markers.get(&batch.producer).and_then(VecDeque::front).copied();
            if batch.has(CONTROL) {
                self.forget_marker(&batch);
            } else if !batch.has(TRANSACTIONAL) || next_marker == Some(Marker::Commit) {
                batch.emit(&mut self.buffer, sink)?;
            } else if next_marker == Some(Marker::Abort) {
                self.aborted += batch.messages;
            } else if self.bytes > most_bytes {
                self.undecided += batch.messages;
                batch.emit(&mut self.buffer, sink)?;
            } else {
                self.batches.push_front(batch);
                return Ok(());
            }
            self.bytes -= batch.size();
        }
        Ok(())
    }

    fn forget_marker(&mut self, batch: &Batch) {
        if batch.marker().is_some()
            && let Some(markers) = self.markers.get_mut(&batch.producer)
        {
            markers.pop_front();
            if markers.is_empty() {
                self.markers.remove(&batch.producer);
            }
        }
    }
}

struct BatchRecord<'a> {
    offset_delta: i64,
    key: Option<&'a [u8]>,
    value: Option<&'a [u8]>,
    headers: Vec<Header<'a>>,
}

fn parse_record(bytes: &[u8]) -> Option<BatchRecord<'_>> {
    let mut cursor = Cursor::new(bytes);
    let _attributes = cursor.take(1)?;
    let _timestamp_delta = cursor.zigzag()?;
    let offset_delta = cursor.zigzag()?;
    let key = nullable(&mut cursor)?;
    let value = nullable(&mut cursor)?;
    let mut headers = Vec::new();
    for _ in 0..cursor.length()? {
        headers.push(Header { name: cursor.sized()?, value: nullable(&mut cursor)? });
    }
    Some(BatchRecord { offset_delta, key, value, headers })
}

/// The outer `None` is a malformed record, and the inner one a null.
fn nullable<'a>(cursor: &mut Cursor<'a>) -> Option<Option<&'a [u8]>> {
    match cursor.zigzag()? {
        -1 => Some(None),
        length => cursor.take(usize::try_from(length).ok()?).map(Some),
    }
}
