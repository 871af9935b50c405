//! Why a message does not decode. Real clients give one error for several of these causes, and none for some, so
//! each text keeps the words that they use and adds what tells the causes apart.

use serde::Serialize;

use super::compression::Failure;
use super::library::{Library, Misfit, SchemaKey};
use super::prefix::{Framing, Framings};
use super::text::{from_base64, is_binary, parse_json};
use super::type_mark::TypeMark;
use crate::base::{SchemaId, count, limits};
use crate::formats::Format;
use crate::formats::codec::{DecodeError, DecodeErrorKind, EncodeError, NoCodec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&'static str")]
pub(crate) enum Cause {
    Empty,
    PlainJson,
    NoPrefix,
    Base64Text,
    UnknownId,
    Truncated,
    TrailingBytes,
    PassedThroughText,
    Malformed,
}

#[derive(Serialize)]
pub(crate) struct Diagnosis {
    pub(crate) cause: Cause,
    pub(crate) message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) help: Option<&'static str>,
    /// The schemas that read the body to its last byte.
    pub(crate) fits: Vec<String>,
    /// Where decoding stopped, such as `lines[2].price`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) field: Option<String>,
    /// Where decoding stopped, counted from the start of the prefix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) byte: Option<usize>,
}

/// How the search for a message's writer failed.
pub(super) enum Reason {
    NoSchema,
    Packing(Failure),
    /// JSON that spells out no message of this schema, nor of an older one.
    Example {
        schema: SchemaKey,
        error: EncodeError,
    },
    /// `start` is where the bytes that the schema was given lie in the payload.
    Misfit {
        schema: SchemaKey,
        misfit: Misfit,
        start: usize,
        is_guess: bool,
    },
}

/// Every schema that is worth trying on a message that its own does not read.
#[derive(Default)]
pub(super) struct Suspects {
    schemas: Option<Vec<SchemaKey>>,
    tries: usize,
    listing_failure: Option<String>,
}

impl Suspects {
    pub(super) fn for_next_message(&mut self, library: &mut Library<'_>, known: &[SchemaKey]) -> &[SchemaKey] {
        let schemas = self.schemas.get_or_insert_with(|| {
            // The right to read one schema is more common than the right to list them all.
            let registered = library.all_registered().unwrap_or_else(|error| {
                self.listing_failure = Some(error.message);
                Vec::new()
            });
            [known, &registered].concat()
        });
        self.tries += schemas.len();
        if self.tries > limits::SCHEMA_TRIES { &[] } else { schemas }
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(failure) = &self.listing_failure {
            notes.push(format!("the registry's other schemas were not tried: {failure}"));
        }
        if self.tries > limits::SCHEMA_TRIES {
            notes.push("other schemas were tried only on the first undecodable messages".to_owned());
        }
        notes
    }
}

pub(super) fn diagnose(
    payload: &[u8],
    framing: Option<Framing<'_>>,
    reason: &Reason,
    library: &mut Library<'_>,
    suspects: &[SchemaKey],
) -> Diagnosis {
    let mut doctor = Doctor { library, suspects };
    if let Some(diagnosis) = doctor.spoiled_as_text(payload) {
        return diagnosis;
    }
    let diagnosis = match (framing, reason) {
        _ if payload.is_empty() => {
            Diagnosis::new(Cause::Empty, "the message has 0 bytes, which is not the same as a tombstone".to_owned())
                .help("to delete a key, send null; an empty line fed to a console producer also makes this")
        }
        (_, Reason::Packing(failure)) => Diagnosis::new(Cause::Malformed, format!("the zlib payload {failure}")),
        (_, Reason::Example { schema, error }) => {
            let name = doctor.library.name(*schema);
            return Diagnosis::new(Cause::Malformed, format!("the JSON is no example of {name}: {error}"));
        }
        (Some(framing), _) if payload.len() == 8 && framing.id == SchemaId::Confluent(0) => long_number(payload),
        (Some(framing), Reason::NoSchema) => doctor.unknown_id(framing.id),
        (None, Reason::NoSchema) => return doctor.unprefixed(payload),
        (_, Reason::Misfit { schema, misfit, start, is_guess }) => {
            if framing.is_none() && *is_guess && !doctor.is_meant_for(*schema, misfit, payload) {
                return doctor.unprefixed(payload);
            }
            doctor.misfit(*schema, misfit, *start, payload, framing)
        }
    };
    Diagnosis { fits: doctor.fitting(framing, payload), ..diagnosis }
}

struct Doctor<'d, 'a> {
    library: &'d mut Library<'a>,
    suspects: &'d [SchemaKey],
}

impl Doctor<'_, '_> {
    fn fitting(&mut self, framing: Option<Framing<'_>>, payload: &[u8]) -> Vec<String> {
        let (bytes, type_mark) = match framing {
            Some(framing) => (framing.unpack().unwrap_or_default(), framing.type_mark),
            None => (payload.into(), TypeMark::Absent),
        };
        let mut names = Vec::new();
        for &schema in self.suspects {
            // Every Protobuf schema reads an empty message, which says nothing.
            if self
                .library
                .fit(schema, type_mark, &bytes)
                .is_ok_and(|fit| !fit.skips_fields && fit.start < bytes.len())
            {
                names.push(self.library.name(schema).to_string());
            }
        }
        names
    }

    fn fitting_any(&mut self, payload: &[u8]) -> Vec<String> {
        self.fitting(Framings::of_payload(payload).likely, payload)
    }

    /// Bytes that were taken for a string are all valid UTF-8 afterwards, which binary messages seldom are.
    fn spoiled_as_text(&mut self, payload: &[u8]) -> Option<Diagnosis> {
        const HELP: &str = "look for a StringDeserializer, a `toString` or a tool such as jq on the way, and \
                            pass bytes there";
        let text = str::from_utf8(payload)
            .ok()
            .filter(|text| !text.is_ascii() && !is_json_like(payload))?;
        if let Some(byte) = text.find(char::REPLACEMENT_CHARACTER) {
            let lost = count(text.matches(char::REPLACEMENT_CHARACTER).count(), "place");
            let message = format!(
                "the bytes passed through a string: in {lost}, from byte {byte} on, the replacement character \
                 (EF BF BD) stands for bytes that are lost"
            );
            return Some(Diagnosis {
                byte: Some(byte),
                ..Diagnosis::new(Cause::PassedThroughText, message).help(HELP)
            });
        }
        let restored: Vec<u8> = text
            .chars()
            .map(|character| u8::try_from(character).ok())
            .collect::<Option<_>>()?;
        let fits = self.fitting_any(&restored);
        let message = "the bytes passed through a string: they were read as Latin-1 and written as UTF-8, which \
                       `iconv -f UTF-8 -t LATIN1` undoes";
        let diagnosis = Diagnosis::new(Cause::PassedThroughText, message.to_owned()).help(HELP);
        (!fits.is_empty()).then_some(Diagnosis { fits, ..diagnosis })
    }

    /// Whether a message with no prefix is a damaged one of this schema, and not something else altogether.
    fn is_meant_for(&self, schema: SchemaKey, misfit: &Misfit, payload: &[u8]) -> bool {
        if self.library.format(schema) == Format::Json {
            return is_json_like(payload);
        }
        let is_text = str::from_utf8(payload).is_ok() && !is_binary(payload);
        matches!(misfit, Misfit::NoCodec(..)) || (!is_text && misfit.progress().1 > 0)
    }

    fn unknown_id(&self, id: SchemaId) -> Diagnosis {
        if self.library.registry.is_none() {
            return Diagnosis::new(Cause::UnknownId, format!("Schema not found: id {id}, and no schema was given"))
                .help("pass `--snapshot FILE`, `--registry URL` or `--schema FILE`");
        }
        Diagnosis::new(Cause::UnknownId, format!("Schema not found: id {id} is not in this registry"))
            .help("the producer may use another registry or context, or the snapshot may be older than the message")
    }

    fn unprefixed(&mut self, payload: &[u8]) -> Diagnosis {
        let unknown = format!("Unknown magic byte 0x{:02x}", payload[0]);
        if let Some(diagnosis) = self.base64_text(payload, &unknown) {
            return diagnosis;
        }
        let fits = self.fitting(None, payload);
        let diagnosis = if parse_json(payload).is_some() {
            Diagnosis::new(Cause::PlainJson, format!("{unknown}: the message is plain JSON, with no prefix"))
                .help("its producer uses a string or JSON serializer; if the topic is meant so, pass a JSON Schema")
        } else if matches!(payload, [0, ..] | [3, 0 | 5, ..]) && fits.is_empty() {
            let message = format!("the message ends inside its prefix, after {}", count(payload.len(), "byte"));
            Diagnosis { byte: Some(payload.len()), ..Diagnosis::new(Cause::Truncated, message) }
        } else if fits.is_empty() && str::from_utf8(payload).is_ok() && !is_binary(payload) {
            let kind = if is_json_like(payload) { "JSON that does not parse" } else { "plain text" };
            Diagnosis::new(Cause::NoPrefix, format!("{unknown}: the message is {kind}, with no prefix"))
                .help("it was written as a string, as keys often are")
        } else {
            Diagnosis::new(Cause::NoPrefix, format!("{unknown}: the message has no prefix that names its schema"))
                .help("its producer uses no registry serializer; `--schema FILE` decodes bare messages")
        };
        Diagnosis { fits, ..diagnosis }
    }

    fn base64_text(&mut self, payload: &[u8], unknown: &str) -> Option<Diagnosis> {
        // A JSON serializer puts quotes around the base64 that it makes of bytes.
        let unquoted = payload.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\""));
        let inner = from_base64(unquoted.unwrap_or(payload))?;
        let fits = self.fitting_any(&inner);
        let content = match Framings::of_payload(&inner).likely {
            Some(framing) if !fits.is_empty() || inner[1] == 0 => format!("a message with the id {}", framing.id),
            _ if !fits.is_empty() => "a message".to_owned(),
            _ => return None,
        };
        let diagnosis =
            Diagnosis::new(Cause::Base64Text, format!("{unknown}: the message is base64 text of {content}"))
                .help("something on the way encoded the bytes once too often; `--base64` takes the text as it is");
        Some(Diagnosis { fits, ..diagnosis })
    }

    fn misfit(
        &mut self,
        schema: SchemaKey,
        misfit: &Misfit,
        start: usize,
        payload: &[u8],
        framing: Option<Framing<'_>>,
    ) -> Diagnosis {
        let name = self.library.name(schema).to_string();
        let lacks_indexes = framing.is_some_and(|framing| {
            self.library.format(schema) == Format::Protobuf
                && self
                    .library
                    .fit(schema, TypeMark::Absent, framing.rest)
                    .is_ok_and(|fit| !fit.skips_fields)
        });
        match misfit {
            _ if lacks_indexes => Diagnosis::new(
                Cause::Malformed,
                format!("the Protobuf message indexes are left out; {name} reads the rest"),
            )
            .help("the producer's client must write them after the id; the first message's is the one byte 0"),
            Misfit::NoTypeMark => Diagnosis::new(
                Cause::Malformed,
                format!("the Protobuf message indexes for {name} are negative, too many or cut short"),
            )
            .help("the producer's client writes them wrongly; they are zigzag varints, and their count comes first"),
            Misfit::NoCodec(message_type, NoCodec::UnknownType) => {
                Diagnosis::new(Cause::Malformed, format!("{name} has no message type {message_type}"))
            }
            Misfit::NoCodec(_, reason) => Diagnosis::new(Cause::Malformed, format!("under {name}, {reason}")),
            Misfit::Undecodable(error) => {
                undecodable(&name, &DecodeError { offset: start + error.offset, ..error.clone() })
            }
            Misfit::LeftOver { end } => {
                let length = match framing {
                    Some(framing) => framing.unpack().map_or(0, |bytes| bytes.len()),
                    None => payload.len(),
                };
                left_over(&name, start + end, length.saturating_sub(*end), payload)
            }
        }
    }
}

fn undecodable(name: &str, error: &DecodeError) -> Diagnosis {
    let diagnosis = if error.kind == DecodeErrorKind::Truncated {
        Diagnosis::new(Cause::Truncated, format!("under {name}, {error}"))
            .help("it was cut on the way, or written with another schema")
    } else {
        Diagnosis::new(Cause::Malformed, format!("under {name}, {error}"))
    };
    let field = Some(error.path.in_message()).filter(|field| !field.is_empty());
    Diagnosis { field, byte: Some(error.offset), ..diagnosis }
}

fn left_over(name: &str, end: usize, extra: usize, payload: &[u8]) -> Diagnosis {
    let message = format!("{name} reads up to byte {end}, with {} left over", count(extra, "byte"));
    let help = if matches!(payload.get(end..), Some(b"\n" | b"\r\n")) {
        "that is a line break, which kcat and the console consumer add to what they print"
    } else {
        "it was probably written with another schema; most clients say nothing, and lose the rest"
    };
    Diagnosis { byte: Some(end), ..Diagnosis::new(Cause::TrailingBytes, message).help(help) }
}

fn long_number(payload: &[u8]) -> Diagnosis {
    let number = payload.iter().fold(0_u64, |number, byte| number << 8 | u64::from(*byte));
    let message = format!("Schema not found: id 0, since these 8 bytes are the long number {number} and no prefix");
    Diagnosis::new(Cause::UnknownId, message).help("it is probably a key; read it with a LongDeserializer")
}

fn is_json_like(payload: &[u8]) -> bool {
    matches!(payload.trim_ascii_start().first(), Some(b'{' | b'[')) && !is_binary(payload)
        || parse_json(payload).is_some()
}

impl Diagnosis {
    pub(crate) fn new(cause: Cause, message: String) -> Self {
        Self { cause, message, help: None, fits: Vec::new(), field: None, byte: None }
    }

    fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }
}

impl From<Cause> for &'static str {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::Empty => "empty",
            Cause::PlainJson => "plain-json",
            Cause::NoPrefix => "no-prefix",
            Cause::Base64Text => "base64-text",
            Cause::UnknownId => "unknown-id",
            Cause::Truncated => "truncated",
            Cause::TrailingBytes => "trailing-bytes",
            Cause::PassedThroughText => "passed-through-text",
            Cause::Malformed => "malformed",
        }
    }
}
