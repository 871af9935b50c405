//! The schemas that may have written a capture's messages. Each is loaded once, and each of its types planned once.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::prefix;
use super::type_mark::{MessageType, TypeMark};
use crate::base::error::Result;
use crate::base::{Both, SchemaId, Value, limits};
use crate::formats::codec::{Codec, DecodeError, EncodeError, LossKind, NoCodec, Resolver};
use crate::formats::{Format, Schema};

/// A registry, or a snapshot of one.
pub(crate) trait Registered {
    /// Several only where contexts use one id for different schemas.
    fn with_id(&self, id: SchemaId) -> Result<Vec<(SchemaName, Schema)>>;

    fn every_version(&self) -> Result<Vec<(SchemaName, Schema)>>;
}

/// How outputs name a schema.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct SchemaName {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) subject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<String>,
    /// For a schema that is in no registry: its file, or its commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) file: Option<String>,
}

/// Keeps the schemas that turn up while reading, so that codecs can borrow them.
#[derive(Default)]
pub(crate) struct Store(typed_arena::Arena<Arc<Schema>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SchemaKey(usize);

/// Stands for one [`Writer`]. Keys count up from 0, so that callers can keep a plan for each in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WriterKey(pub(crate) usize);

/// One message type of one schema.
pub(crate) struct Writer<'a> {
    pub(crate) name: Rc<SchemaName>,
    pub(crate) schema: &'a Schema,
    pub(crate) message_type: MessageType,
    pub(crate) codec: Box<dyn Codec + 'a>,
    /// Reads the type as itself, which finds a message's end without building its value.
    checker: Box<dyn Resolver + 'a>,
    /// The schema is Avro's `bytes`.
    is_bytes: bool,
}

/// A schema reads some bytes to the last one.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub(super) writer: WriterKey,
    /// Where the message starts, after what names its type.
    pub(super) start: usize,
    /// Protobuf skips what it does not know, so nearly any version fits; the writer has no need to.
    pub(super) skips_fields: bool,
}

/// Why a schema does not read some bytes. Offsets count from their start.
pub(super) enum Misfit {
    NoTypeMark,
    NoCodec(MessageType, NoCodec),
    Undecodable(DecodeError),
    LeftOver { end: usize },
}

pub(super) struct Library<'a> {
    store: &'a Store,
    pub(super) registry: Option<&'a dyn Registered>,
    /// For Protobuf whose prefix names no type, and for a record within an Avro schema.
    pub(super) default_type: MessageType,
    schemas: Vec<(Rc<SchemaName>, &'a Schema)>,
    writers: Vec<Writer<'a>>,
    by_type: HashMap<(SchemaKey, MessageType), WriterKey>,
    by_id: HashMap<SchemaId, Vec<SchemaKey>>,
    by_container_text: HashMap<&'a str, SchemaKey>,
    /// The Protobuf type of the last message that named none, where that was not the file's first.
    last_types: HashMap<SchemaKey, MessageType>,
}

impl<'a> Library<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self {
            store,
            registry: None,
            default_type: MessageType::Main,
            schemas: Vec::new(),
            writers: Vec::new(),
            by_type: HashMap::default(),
            by_id: HashMap::default(),
            by_container_text: HashMap::default(),
            last_types: HashMap::default(),
        }
    }

    pub(super) fn add(&mut self, name: SchemaName, schema: &'a Schema) -> SchemaKey {
        self.schemas.push((Rc::new(name), schema));
        SchemaKey(self.schemas.len() - 1)
    }

    pub(super) fn name(&self, key: SchemaKey) -> &SchemaName {
        &self.schemas[key.0].0
    }

    pub(super) fn format(&self, key: SchemaKey) -> Format {
        self.schemas[key.0].1.format()
    }

    pub(super) fn writer(&self, key: WriterKey) -> &Writer<'a> {
        &self.writers[key.0]
    }

    /// The registry's schemas with this id.
    pub(super) fn registered(&mut self, id: SchemaId) -> Result<Vec<SchemaKey>> {
        let Some(registry) = self.registry else { return Ok(Vec::new()) };
        if let Some(keys) = self.by_id.get(&id) {
            return Ok(keys.clone());
        }
        let keys = self.keep(registry.with_id(id)?);
        // Bytes that are no prefix give a new id with each message.
        if !keys.is_empty() || self.by_id.len() < limits::SCHEMA_IDS {
            self.by_id.insert(id, keys.clone());
        }
        Ok(keys)
    }

    pub(super) fn all_registered(&mut self) -> Result<Vec<SchemaKey>> {
        match self.registry {
            Some(registry) => Ok(self.keep(registry.every_version()?)),
            None => Ok(Vec::new()),
        }
    }

    /// The files of one topic's archive share a few schemas.
    pub(super) fn of_container(&mut self, schema: &Arc<Schema>) -> SchemaKey {
        if let Some(key) = self.by_container_text.get(schema.main().text.as_str()) {
            return *key;
        }
        let schema = self.stored(Arc::clone(schema));
        let key = self.add(SchemaName::default(), schema);
        self.by_container_text.insert(&schema.main().text, key);
        key
    }

    pub(super) fn fit(&mut self, schema: SchemaKey, type_mark: TypeMark<'_>, bytes: &[u8]) -> Result<Fit, Misfit> {
        let type_mark = if self.format(schema) == Format::Protobuf {
            type_mark
        } else {
            TypeMark::Absent
        };
        match type_mark.read(bytes).ok_or(Misfit::NoTypeMark)? {
            (MessageType::Main, start) => {
                let fit = |library: &mut Self, message_type| library.fit_type(schema, message_type, bytes, start);
                self.with_any_type(schema, fit, |fit| !fit.skips_fields)
            }
            (message_type, start) => self.fit_type(schema, message_type, bytes, start),
        }
    }

    /// The bytes that `schema` makes of a message that is written as JSON. The error is `None` if it has no such type.
    pub(super) fn encode_example(
        &mut self,
        schema: SchemaKey,
        json: &Value,
    ) -> Result<(WriterKey, Vec<u8>), Option<EncodeError>> {
        let encode = |library: &mut Self, message_type| {
            let writer = library.plan(schema, message_type).map_err(|_| None)?;
            let codec = &library.writer(writer).codec;
            Ok((writer, codec.encode(&codec.read_example(json)).map_err(Some)?))
        };
        self.with_any_type(schema, encode, |_| true)
    }

    /// Gives `bytes` their length back, if that is all that the schema is.
    pub(super) fn encode_raw(&mut self, schema: SchemaKey, bytes: &[u8]) -> Option<(WriterKey, Vec<u8>)> {
        let writer = self
            .plan(schema, MessageType::Main)
            .ok()
            .filter(|writer| self.writer(*writer).is_bytes)?;
        Some((writer, self.writer(writer).codec.encode(&Value::Bytes(bytes.to_vec())).ok()?))
    }

    /// For a message that names no type. A Protobuf file often starts with a helper such as `Money`, so unless the
    /// user named one, its other top-level types are tried too. A topic tends to keep to one.
    fn with_any_type<T, E>(
        &mut self,
        schema: SchemaKey,
        attempt: impl Fn(&mut Self, MessageType) -> Result<T, E>,
        is_whole: impl Fn(&T) -> bool,
    ) -> Result<T, E> {
        let likely = attempt(self, self.last_types.get(&schema).unwrap_or(&self.default_type).clone());
        let is_open = self.format(schema) == Format::Protobuf && self.default_type == MessageType::Main;
        if !is_open || likely.as_ref().is_ok_and(&is_whole) {
            return likely;
        }
        for message_type in (0..).map(|index| MessageType::Indexes(vec![index])) {
            if self.plan(schema, message_type.clone()).is_err() {
                break;
            }
            if let Some(found) = attempt(self, message_type.clone()).ok().filter(&is_whole) {
                self.last_types.insert(schema, message_type);
                return Ok(found);
            }
        }
        likely
    }

    fn fit_type(
        &mut self,
        schema: SchemaKey,
        message_type: MessageType,
        bytes: &[u8],
        start: usize,
    ) -> Result<Fit, Misfit> {
        let format = self.format(schema);
        let writer = self.plan(schema, message_type)?;
        let reading = self
            .writer(writer)
            .checker
            .check(&bytes[start..])
            .map_err(|error| Misfit::Undecodable(DecodeError { offset: start + error.offset, ..error }))?;
        let end = start + reading.length;
        let left_over = if format == Format::Json { bytes[end..].trim_ascii() } else { &bytes[end..] };
        if !left_over.is_empty() {
            return Err(Misfit::LeftOver { end });
        }
        Ok(Fit { writer, start, skips_fields: format == Format::Protobuf && reading.has(LossKind::Dropped) })
    }

    pub(super) fn plan(&mut self, key: SchemaKey, message_type: MessageType) -> Result<WriterKey, Misfit> {
        let wanted = (key, message_type);
        if let Some(writer) = self.by_type.get(&wanted) {
            return Ok(*writer);
        }
        let (name, schema) = self.schemas[key.0].clone();
        let message_type = wanted.1.clone();
        let no_codec = |reason| Misfit::NoCodec(message_type.clone(), reason);
        let codec = schema.codec(message_type.as_root()).map_err(no_codec)?;
        let checker =
            Schema::resolver(Both { reader: schema, writer: schema }, message_type.as_root()).map_err(no_codec)?;
        let writer = WriterKey(self.writers.len());
        let is_bytes = prefix::is_avro_bytes(schema, &*codec);
        self.writers
            .push(Writer { name, schema, message_type, codec, checker, is_bytes });
        self.by_type.insert(wanted, writer);
        Ok(writer)
    }

    pub(super) fn keep(&mut self, schemas: Vec<(SchemaName, Schema)>) -> Vec<SchemaKey> {
        let add = |(name, schema)| self.add(name, self.stored(Arc::new(schema)));
        schemas.into_iter().map(add).collect()
    }

    fn stored(&self, schema: Arc<Schema>) -> &'a Schema {
        self.store.0.alloc(schema)
    }
}

impl Misfit {
    /// How far the schema got. The one that gets furthest is the likeliest writer.
    pub(super) fn progress(&self) -> (bool, usize) {
        match self {
            Self::NoTypeMark | Self::NoCodec(..) => (false, 0),
            Self::Undecodable(error) => (false, error.offset),
            Self::LeftOver { end } => (true, *end),
        }
    }
}

impl SchemaName {
    pub(crate) fn of_file(file: String) -> Self {
        Self { file: Some(file), ..Self::default() }
    }
}

impl fmt::Display for SchemaName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { subject: Some(subject), version: Some(version), .. } => write!(out, "{subject} version {version}"),
            Self { file: Some(file), .. } => out.write_str(file),
            Self { id: Some(id), .. } => write!(out, "the schema with id {id}"),
            _ => out.write_str("the container file's schema"),
        }
    }
}
