//! Bytes to values and back, and what a reader makes of a writer's bytes. Each format implements both traits.
//!
//! Time is linear in the message, and [`Budget::for_message`](crate::base::Budget::for_message) bounds depth and
//! memory whatever a length field claims.

use std::fmt;

use crate::base::{Exhausted, Rule, SchemaPath, Value, limits, shorten, width};

/// Which of a schema's types a message has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RootType<'a> {
    /// The schema itself, or the first message of a Protobuf file.
    #[default]
    Main,
    /// A record or message, by its full name or by its name within the package.
    Named(&'a str),
    /// Confluent's message indexes: a position among the file's messages, then among those nested in it.
    Indexes(&'a [usize]),
    /// AWS Glue's index: a position among all the file's messages, sorted by full name.
    Rank(usize),
}

/// Where a Protobuf message stands in its file, as [`RootType::Indexes`] and [`RootType::Rank`] count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TypePosition {
    pub(crate) indexes: Vec<usize>,
    pub(crate) rank: usize,
}

/// Why a schema has no codec for a [`RootType`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NoCodec {
    /// The schema, which for a [`Resolver`] is the writer, has no such type.
    UnknownType,
    /// Reader and writer are of different formats.
    FormatsDiffer,
    /// The schema uses something that cannot be decoded, which this names.
    Unsupported(String),
}

/// Reads and writes the messages of one type. It is made once and used for many.
pub(crate) trait Codec: Send + Sync {
    /// The full name of the record or message.
    fn type_name(&self) -> Option<String>;

    /// What a prefix needs to name the type, where a schema has several.
    fn position(&self) -> Option<TypePosition> {
        None
    }

    /// Reads one message from the start of `bytes`, which have no prefix.
    fn decode(&self, bytes: &[u8]) -> Result<Decoded, DecodeError>;

    /// Fields go by name. A value for a union needs no [`Value::Branch`]: it then takes the first branch that fits.
    fn encode(&self, value: &Value) -> Result<Vec<u8>, EncodeError>;

    /// The value as witnesses and `decode` print it, in JSON's types alone: logical types and bytes become text.
    fn show(&self, value: &Value) -> Value;

    /// The opposite of [`Self::show`], which also takes the format's own JSON form. [`Self::encode`] judges the result.
    fn read_example(&self, json: &Value) -> Value {
        json.clone()
    }
}

/// Reads one writer's messages as one reader does. The resolution is planned once, when this is made.
pub(crate) trait Resolver: Send + Sync {
    /// The error is for bytes that are not a message of the writer's.
    fn read(&self, bytes: &[u8]) -> Result<Reading, DecodeError>;

    /// Like [`Self::read`], but it may leave the value out and so save building it.
    fn check(&self, bytes: &[u8]) -> Result<Reading, DecodeError> {
        self.read(bytes)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Decoded {
    pub(crate) value: Value,
    /// How many bytes the message took. Any that follow are the caller's to judge.
    pub(crate) length: usize,
}

/// What a reader makes of one message.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    /// `None` if the reader fails.
    pub(crate) value: Option<Value>,
    /// One for each place in the schema and kind, however many items of a list it hits.
    pub(crate) losses: Vec<Loss>,
    /// As in [`Decoded`].
    pub(crate) length: usize,
}

impl Reading {
    pub(crate) fn has(&self, kind: LossKind) -> bool {
        self.losses.iter().any(|loss| loss.kind == kind)
    }
}

/// One place where the reader does not get what the writer sent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Loss {
    pub(crate) kind: LossKind,
    /// The whole way from the root. It equals the path of the finding that explains the loss.
    pub(crate) path: SchemaPath,
    /// That finding's rule, where the format can tell.
    pub(crate) rule: Option<Rule>,
}

/// From the mildest to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum LossKind {
    /// The writer has no such field, so the reader takes its default.
    Defaulted,
    /// The reader has no such field, and skips what was sent.
    Dropped,
    /// The reader gets another value than was sent.
    Misread,
    /// The reader refuses the message.
    Fails,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DecodeError {
    pub(crate) path: SchemaPath,
    /// From the start of the bytes given.
    pub(crate) offset: usize,
    pub(crate) kind: DecodeErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum DecodeErrorKind {
    /// The bytes end inside a value, or a length points past their end.
    Truncated,
    /// No encoder writes these bytes. The text says what is wrong: "union branch 7 does not exist".
    Malformed(String),
    /// Well-formed, but the schema does not allow it: a JSON Schema keyword fails, or a required field is absent.
    Invalid(String),
    Limit(Exhausted),
}

impl From<Exhausted> for DecodeErrorKind {
    fn from(limit: Exhausted) -> Self {
        Self::Limit(limit)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct EncodeError {
    pub(crate) path: SchemaPath,
    pub(crate) kind: EncodeErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum EncodeErrorKind {
    /// The value is not of this type, or is out of its range.
    Mismatch {
        expected: String,
    },
    /// A field that has no default is absent.
    MissingField,
    /// The type has no field of this name.
    UnknownField,
    /// A constraint fails, which the text names.
    Invalid(String),
    Limit(Exhausted),
}

impl fmt::Display for NoCodec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownType => out.write_str("the schema has no such message type"),
            Self::FormatsDiffer => out.write_str("the two schemas are of different formats"),
            Self::Unsupported(what) => write!(out, "messages cannot be decoded with {what}"),
        }
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{} at byte {}", self.kind, in_field(&self.path), self.offset)
    }
}

impl fmt::Display for DecodeErrorKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => out.write_str("the message ends too early"),
            Self::Malformed(reason) | Self::Invalid(reason) => out.write_str(reason),
            Self::Limit(limit) => write_limit(out, *limit),
        }
    }
}

impl fmt::Display for EncodeError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            EncodeErrorKind::Mismatch { expected } => write!(out, "the value does not fit `{expected}`")?,
            EncodeErrorKind::MissingField => out.write_str("a value is missing")?,
            EncodeErrorKind::UnknownField => out.write_str("the schema has no place for the value")?,
            EncodeErrorKind::Invalid(reason) => out.write_str(reason)?,
            EncodeErrorKind::Limit(limit) => write_limit(out, *limit)?,
        }
        out.write_str(&in_field(&self.path))
    }
}

fn write_limit(out: &mut fmt::Formatter<'_>, limit: Exhausted) -> fmt::Result {
    match limit {
        Exhausted::Steps => out.write_str("the message holds more values than the limit for its size"),
        Exhausted::Depth => write!(out, "the message is nested more than {} levels deep", limits::NESTING),
    }
}

fn in_field(path: &SchemaPath) -> String {
    let place = path.in_message();
    if place.is_empty() {
        place
    } else {
        format!(" in `{}`", shorten(&place, width::PATH))
    }
}
