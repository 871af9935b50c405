//! What serializers put before a message, or in a header, to name its schema.

use std::borrow::Cow;

use super::compression::{Compression, Failure};
use super::cursor::Cursor;
use super::type_mark::{self, TypeMark};
use super::{Origin, Part, Record};
use crate::base::{SchemaId, limits};
use crate::formats::codec::{Codec, TypePosition};
use crate::formats::structure::{Form, Scalar, Structure};
use crate::formats::{Format, Schema};

const CONFLUENT_ID: u8 = 0;
const CONFLUENT_GUID: u8 = 1;
const GLUE: u8 = 3;
const GLUE_PLAIN: u8 = 0;
const GLUE_ZLIB: u8 = 5;
/// RocketMQ writes its id as an Avro `bytes` value, and this is the length 8.
const ROCKETMQ_AVRO: u8 = 0x10;

/// One way to read a record as an id and a message.
#[derive(Clone, Copy)]
pub(super) struct Framing<'a> {
    pub(super) id: SchemaId,
    /// What follows the id in the payload.
    pub(super) rest: &'a [u8],
    pub(super) type_mark: TypeMark<'a>,
    is_zlib: bool,
}

/// The ways to read one record. Prefixes have no checksum, and a bare message can start with any byte.
#[derive(Default)]
pub(super) struct Framings<'a> {
    /// What a consumer would take it for, and so what a failure is explained by.
    pub(super) likely: Option<Framing<'a>>,
    /// What counts only if a registry knows the id, or the rest decodes.
    pub(super) possible: Vec<Framing<'a>>,
}

impl<'a> Framing<'a> {
    fn new(id: SchemaId, rest: &'a [u8], type_mark: TypeMark<'a>) -> Self {
        Self { id, rest, type_mark, is_zlib: false }
    }

    pub(super) fn unpack(&self) -> Result<Cow<'a, [u8]>, Failure> {
        if !self.is_zlib {
            return Ok(Cow::Borrowed(self.rest));
        }
        let mut buffer = Vec::new();
        Compression::Zlib.unpack(self.rest, &mut buffer, limits::MESSAGE_BYTES)?;
        Ok(Cow::Owned(buffer))
    }

    /// Where the bytes of [`Self::unpack`] start in `payload`. Compressed ones are counted from 0.
    pub(super) fn start_in(&self, payload: &[u8]) -> usize {
        if self.is_zlib { 0 } else { payload.len() - self.rest.len() }
    }
}

impl<'a> Framings<'a> {
    /// A header comes first, since the payload beside one can start with any byte.
    pub(super) fn of_record(record: &Record<'a>, part: Part, payload: &'a [u8]) -> Self {
        match stripped(record, part, payload).or_else(|| in_header(record, part, payload)) {
            Some(framing) => Self { likely: Some(framing), possible: Vec::new() },
            None => Self::of_payload(payload),
        }
    }

    pub(super) fn of_payload(payload: &'a [u8]) -> Self {
        let mut framings = Self::default();
        match (payload, confluent(payload)) {
            ([CONFLUENT_ID, 0, 0, 0, 0, ..], Some(id_zero)) if payload.len() > 8 => {
                framings.likely = long_id(&payload[1..], SchemaId::ApicurioGlobal, TypeMark::IndexesOrName);
                framings.possible.push(id_zero);
            }
            ([CONFLUENT_ID, ..], framing) => framings.likely = framing,
            ([GLUE, ..], _) => framings.likely = glue(payload),
            ([ROCKETMQ_AVRO, rest @ ..], _) => {
                framings.possible.extend(long_id(rest, SchemaId::Rocketmq, TypeMark::Absent));
            }
            (_, guid) => framings.possible.extend(guid),
        }
        if matches!(payload.get(8), Some(b'{' | b'[')) {
            framings.possible.extend(long_id(payload, SchemaId::Rocketmq, TypeMark::Absent));
        }
        framings
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Framing<'a>> {
        self.likely.iter().chain(&self.possible)
    }
}

/// Confluent's readers take either magic byte, in the payload or in the header.
fn confluent(bytes: &[u8]) -> Option<Framing<'_>> {
    let mut cursor = Cursor::new(bytes);
    let id = match cursor.array()? {
        [CONFLUENT_ID] => SchemaId::Confluent(u32::from_be_bytes(cursor.array()?).into()),
        [CONFLUENT_GUID] => SchemaId::Guid(cursor.array()?),
        _ => return None,
    };
    Some(Framing::new(id, cursor.rest, TypeMark::IndexesOrName))
}

fn glue(payload: &[u8]) -> Option<Framing<'_>> {
    let mut cursor = Cursor::new(payload);
    let [GLUE, compression @ (GLUE_PLAIN | GLUE_ZLIB)] = cursor.array()? else { return None };
    let id = SchemaId::Glue(cursor.array()?);
    Some(Framing { is_zlib: compression == GLUE_ZLIB, ..Framing::new(id, cursor.rest, TypeMark::Rank) })
}

fn long_id<'a>(bytes: &'a [u8], id: fn(u64) -> SchemaId, type_mark: TypeMark<'a>) -> Option<Framing<'a>> {
    let (number, rest) = bytes.split_first_chunk()?;
    Some(Framing::new(id(u64::from_be_bytes(*number)), rest, type_mark))
}

/// Whether a header names the schema of `part`. A message that is written again under another schema must lose it.
pub(crate) fn is_schema_header(name: &[u8], part: Part) -> bool {
    header_kind(name, part).is_some()
}

enum HeaderKind {
    Confluent,
    ApicurioContent,
    ApicurioGlobal,
}

fn header_kind(name: &[u8], part: Part) -> Option<HeaderKind> {
    match (part, name) {
        (Part::Key, b"__key_schema_id") | (Part::Value, b"__value_schema_id") => Some(HeaderKind::Confluent),
        (Part::Key, b"apicurio.key.contentId") | (Part::Value, b"apicurio.value.contentId") => {
            Some(HeaderKind::ApicurioContent)
        }
        (Part::Key, b"apicurio.key.globalId") | (Part::Value, b"apicurio.value.globalId") => {
            Some(HeaderKind::ApicurioGlobal)
        }
        _ => None,
    }
}

/// The last such header counts.
fn in_header<'a>(record: &Record<'a>, part: Part, payload: &'a [u8]) -> Option<Framing<'a>> {
    record.headers.iter().rev().find_map(|header| {
        let value = header.value?;
        let number = || value.try_into().ok().map(u64::from_be_bytes);
        let (id, type_mark) = match header_kind(header.name, part)? {
            HeaderKind::Confluent => confluent(value).map(|framing| (framing.id, TypeMark::InHeader(framing.rest)))?,
            HeaderKind::ApicurioContent => (SchemaId::Confluent(number()?), TypeMark::NameIfAny),
            HeaderKind::ApicurioGlobal => (SchemaId::ApicurioGlobal(number()?), TypeMark::NameIfAny),
        };
        Some(Framing::new(id, payload, type_mark))
    })
}

/// Lambda takes the id off and leaves Protobuf's position on.
fn stripped<'a>(record: &Record<'a>, part: Part, payload: &'a [u8]) -> Option<Framing<'a>> {
    let Origin::Stripped { key_id, value_id } = record.origin else { return None };
    let text = if part == Part::Key { key_id? } else { value_id? };
    if let Ok(number) = text.parse() {
        return Some(Framing::new(SchemaId::Confluent(number), payload, TypeMark::IndexesOrName));
    }
    let uuid = hex::decode(text.replace('-', "")).ok()?.try_into().ok()?;
    Some(Framing::new(SchemaId::Glue(uuid), payload, TypeMark::Rank))
}

/// What the serializer of `id`'s registry puts before a message. `position` is the codec's, for Protobuf.
/// `None` if the id is too large for its prefix.
pub(crate) fn write(id: SchemaId, format: Format, position: Option<&TypePosition>) -> Option<Vec<u8>> {
    let mut prefix = match id {
        SchemaId::Confluent(number) => [&[CONFLUENT_ID][..], &u32::try_from(number).ok()?.to_be_bytes()].concat(),
        SchemaId::Guid(guid) => [&[CONFLUENT_GUID][..], &guid].concat(),
        SchemaId::ApicurioGlobal(number) => [&[CONFLUENT_ID][..], &number.to_be_bytes()].concat(),
        SchemaId::Glue(version) => [&[GLUE, GLUE_PLAIN][..], &version].concat(),
        SchemaId::Rocketmq(number) if format == Format::Avro => [&[ROCKETMQ_AVRO][..], &number.to_be_bytes()].concat(),
        SchemaId::Rocketmq(number) => number.to_be_bytes().to_vec(),
    };
    match (id, position) {
        (SchemaId::Rocketmq(_), _) | (_, None) => {}
        (SchemaId::Glue(_), Some(position)) => type_mark::write_rank(position.rank, &mut prefix),
        (_, Some(position)) => type_mark::write_indexes(&position.indexes, &mut prefix),
    }
    Some(prefix)
}

/// Confluent's serializers write a message of [`is_avro_bytes`] without its length.
pub(crate) fn omits_length(id: SchemaId) -> bool {
    matches!(id, SchemaId::Confluent(_) | SchemaId::Guid(_))
}

/// Whether the whole message is one value of Avro's `bytes`.
pub(crate) fn is_avro_bytes(schema: &Schema, codec: &dyn Codec) -> bool {
    let is_bytes = |structure: Structure| matches!(structure.part(Structure::ROOT).form, Form::Scalar(Scalar::Bytes));
    schema.format() == Format::Avro && codec.type_name().is_none() && schema.structure().is_some_and(is_bytes)
}
