//! The forms in which migrated messages are written.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::Digest;

use super::model::Model;
use super::stream::Migrated;
use crate::base::error::{Error, Result};
use crate::base::{SchemaId, Value, inert};
use crate::formats::Format;
use crate::messages::{Part, prefix};

/// No end of either is the start of one, so neither can arise where a message meets it.
pub(crate) const KEY_END: &str = "<schemaward:key>";
pub(crate) const MESSAGE_END: &str = "<schemaward:end>";

const BLOCK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SinkKind {
    /// What `kcat -P` reads, given the two delimiters.
    Kcat,
    /// An Avro object container file.
    Avro,
    Json,
}

/// What the chosen form had no room for.
#[derive(Default)]
pub(crate) struct LeftOut {
    pub(crate) keys: usize,
    pub(crate) tombstones: usize,
    pub(crate) headers: usize,
    /// Messages that had an id, and have none now.
    pub(crate) prefixes: usize,
    /// Keys and values that are copied as they are, and whose id was in a header.
    pub(crate) key_ids: usize,
    pub(crate) value_ids: usize,
    /// The capture tells where its messages stood in the topic.
    pub(crate) has_positions: bool,
}

pub(crate) struct Sink<'a> {
    kind: SinkKind,
    new: &'a Model<'a>,
    /// Which half of a record is migrated.
    part: Part,
    /// That of the new schema.
    id: Option<SchemaId>,
    /// The new schema is Avro's `bytes`.
    is_bytes: bool,
    /// Whole messages, or a whole block, that are yet to be written.
    ready: Vec<u8>,
    block: Vec<u8>,
    block_messages: usize,
    sync_marker: [u8; 16],
    pub(crate) left_out: LeftOut,
}

impl<'a> Sink<'a> {
    pub(crate) fn new(kind: SinkKind, new: &'a Model<'a>, part: Part, id: Option<SchemaId>) -> Result<Self> {
        let (ready, block, block_messages, sync_marker, left_out) = Default::default();
        let is_bytes = prefix::is_avro_bytes(new.schema, &*new.codec);
        let mut sink = Self { kind, new, part, id, is_bytes, ready, block, block_messages, sync_marker, left_out };
        if kind == SinkKind::Avro {
            sink.start_container()?;
        }
        Ok(sink)
    }

    /// The error says why this form cannot hold the message.
    pub(crate) fn add(&mut self, message: &Migrated<'_>) -> Result<(), String> {
        match self.kind {
            SinkKind::Kcat => self.add_delimited(message)?,
            SinkKind::Json => self.add_line(message)?,
            SinkKind::Avro => self.add_to_block(message),
        }
        let Migrated { record, .. } = message;
        let names = || record.headers.iter().map(|header| header.name);
        let is_id = |name| {
            [Part::Key, Part::Value]
                .into_iter()
                .any(|part| prefix::is_schema_header(name, part))
        };
        let loses_id = |part| {
            part != self.part
                && self.kind != SinkKind::Avro
                && record.part(part).is_some()
                && names().any(|name| prefix::is_schema_header(name, part))
        };
        self.left_out.key_ids += usize::from(loses_id(Part::Key));
        self.left_out.value_ids += usize::from(loses_id(Part::Value));
        self.left_out.headers += usize::from(!names().all(is_id));
        self.left_out.has_positions |= record.place.offset.is_some();
        Ok(())
    }

    /// Writes what is ready, and at the end all the rest.
    pub(crate) fn drain(&mut self, out: &mut dyn Write, is_end: bool) -> io::Result<()> {
        if self.block_messages > 0 && (is_end || self.block.len() >= BLOCK_BYTES) {
            push_long(&mut self.ready, std::mem::take(&mut self.block_messages));
            push_bytes(&mut self.ready, &std::mem::take(&mut self.block));
            self.ready.extend(self.sync_marker);
        }
        out.write_all(&self.ready)?;
        self.ready.clear();
        Ok(())
    }

    fn add_delimited(&mut self, message: &Migrated<'_>) -> Result<(), String> {
        let migrated = match &message.body {
            Some(body) => Some(self.with_prefix(message.id, body)?),
            None => None,
        };
        let halves = match self.part {
            Part::Value => [message.record.key, migrated.as_deref()],
            Part::Key => [migrated.as_deref(), message.record.value],
        };
        for (half, name) in halves.iter().zip(["key", "value"]) {
            let holds =
                |delimiter: &str| half.is_some_and(|bytes| memchr::memmem::find(bytes, delimiter.as_bytes()).is_some());
            if half.is_some_and(<[u8]>::is_empty) {
                return Err(format!("its {name} has 0 bytes, which kcat would send as null"));
            }
            if holds(KEY_END) || holds(MESSAGE_END) {
                return Err(format!("its {name} holds one of the delimiters for kcat"));
            }
        }
        for (half, end) in halves.iter().zip([KEY_END, MESSAGE_END]) {
            self.ready.extend(half.unwrap_or_default());
            self.ready.extend(end.as_bytes());
        }
        Ok(())
    }

    fn with_prefix(&mut self, old: Option<SchemaId>, body: &[u8]) -> Result<Vec<u8>, String> {
        let id = match (self.id, old) {
            (None, _) => {
                self.left_out.prefixes += usize::from(old.is_some());
                return Ok(body.to_vec());
            }
            // A number does not say whose it is, so the old message's framing is kept.
            (Some(SchemaId::Confluent(number)), Some(SchemaId::Rocketmq(_))) => SchemaId::Rocketmq(number),
            (Some(SchemaId::Confluent(number)), Some(SchemaId::ApicurioGlobal(_))) => SchemaId::ApicurioGlobal(number),
            (Some(SchemaId::Glue(uuid)), Some(SchemaId::Guid(_))) => SchemaId::Guid(uuid),
            (Some(id), _) => id,
        };
        let prefix = prefix::write(id, self.new.format(), self.new.codec.position().as_ref())
            .ok_or_else(|| format!("the id {id} is too large for its prefix"))?;
        let length_end = body
            .iter()
            .position(|byte| *byte < 0x80)
            .filter(|_| self.is_bytes && prefix::omits_length(id));
        Ok([&prefix, &body[length_end.map_or(0, |last| last + 1)..]].concat())
    }

    fn add_line(&mut self, message: &Migrated<'_>) -> Result<(), String> {
        let migrated = match &message.body {
            Some(body) => self
                .new
                .codec
                .show(&self.new.codec.decode(body).map_err(|error| error.to_string())?.value),
            None => Value::Null,
        };
        let (other_name, other) = match self.part {
            Part::Value => ("key", message.record.key),
            Part::Key => ("value", message.record.value),
        };
        let text = other.map(str::from_utf8);
        let kept = match (other, text) {
            (_, Some(Ok(text))) => text.into(),
            (Some(bytes), _) => STANDARD.encode(bytes).into(),
            (None, _) => Value::Null,
        };
        let (key, value) = if self.part == Part::Value { (kept, migrated) } else { (migrated, kept) };
        let mut line = vec![("key".into(), key), ("value".into(), value)];
        if matches!(text, Some(Err(_))) {
            line.push((format!("{other_name}_encoding").into(), "base64".into()));
        }
        self.ready.extend(inert(&Value::Record(line).to_string()).bytes());
        Ok(())
    }

    fn start_container(&mut self) -> Result<()> {
        if self.new.format() != Format::Avro {
            let message = format!("an Avro container cannot hold {} messages", self.new.format());
            return Err(Error::usage(message).help("use `--output kcat` or `--output json`"));
        }
        let schema = self.new.schema.inlined().map_err(Error::new)?;
        // Any marker will do, and this one makes a run repeatable.
        self.sync_marker.copy_from_slice(&sha2::Sha256::digest(&schema)[..16]);
        self.ready.extend(b"Obj\x01");
        push_long(&mut self.ready, 2);
        for text in ["avro.schema", &schema, "avro.codec", "null"] {
            push_bytes(&mut self.ready, text.as_bytes());
        }
        push_long(&mut self.ready, 0);
        self.ready.extend(self.sync_marker);
        Ok(())
    }

    fn add_to_block(&mut self, message: &Migrated<'_>) {
        let Some(body) = &message.body else {
            self.left_out.tombstones += 1;
            return;
        };
        self.left_out.keys += usize::from(self.part == Part::Value && message.record.key.is_some());
        self.block.extend(body);
        self.block_messages += 1;
    }
}

/// Avro's zigzag encoding of a count.
fn push_long(out: &mut Vec<u8>, count: usize) {
    let mut rest = count << 1;
    while rest >= 0x80 {
        out.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    out.push(rest as u8);
}

fn push_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    push_long(out, bytes.len());
    out.extend(bytes);
}
