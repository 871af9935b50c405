//! Whether a file is a schema, only looks like one, or is something else.

use serde::Deserialize;

use super::config;
use crate::base::{Location, RelPath, Root};
use crate::formats::Format;
use crate::vfs::{Content, possible_formats};

/// The whole of many a key's schema.
const AVRO_PRIMITIVES: [&str; 7] =
    ["\"boolean\"", "\"bytes\"", "\"double\"", "\"float\"", "\"int\"", "\"long\"", "\"string\""];

/// Why a file is no subject.
#[derive(Clone)]
pub(crate) enum Skip {
    Excluded(Location),
    NotASchema,
    /// It has a schema's keywords, but does not parse or leaves doubt.
    Doubtful(Format),
    /// `resembles` is the format that the readable part, or the name, suggests.
    Unreadable {
        reason: String,
        resembles: Option<Format>,
    },
    /// It holds a schema, under an extension that is not read.
    UnknownExtension,
    /// Avro written as YAML, or a schema inside the body of a request to a registry.
    UnknownNotation,
    /// A symbolic link to this subject.
    LinkTo(RelPath),
    /// A symbolic link that leads to no file of the tree.
    BrokenLink,
    Ignored,
    /// The reader schema or pact of this consumer.
    Contract(String),
    /// An AsyncAPI document whose messages have none.
    NoPayload,
    /// A JSON Schema of nothing but definitions, to which no subject refers. It is a subject, with nothing to compare.
    UnusedDefinitions,
}

impl Skip {
    /// For a file in which no schema was recognised.
    pub(super) fn of(path: &RelPath, content: &Content) -> Self {
        let source = match content {
            Ok(source) => source,
            Err(unreadable) => &unreadable.at.source,
        };
        let mut formats = formats_to_try(path).iter().copied();
        let resembles = formats.find(|format| format.resembles(source) || format.recognises(source));
        match (content, resembles) {
            (Err(unreadable), _) => Self::Unreadable { reason: unreadable.reason.clone(), resembles },
            (Ok(_), Some(format)) => Self::Doubtful(format),
            (Ok(_), None) if AVRO_PRIMITIVES.contains(&source.text.trim()) => Self::Doubtful(Format::Avro),
            (Ok(_), None) if is_avro_as_yaml(&source.text) || is_request_body(&source.text) => Self::UnknownNotation,
            (Ok(_), None) => Self::NotASchema,
        }
    }

    pub(crate) fn resembles(&self) -> Option<Format> {
        match self {
            Self::Doubtful(format) => Some(*format),
            Self::Unreadable { resembles, .. } => *resembles,
            _ => None,
        }
    }

    pub(crate) fn looks_like_schema(&self) -> bool {
        self.resembles().is_some() || matches!(self, Self::UnknownNotation)
    }

    /// For a file that can be read, and was not checked.
    pub(crate) fn way_out(&self) -> String {
        let config = config::FILE_NAME;
        match self {
            Self::Excluded(_) => "exclude it in a change of its own, or stop excluding it".to_owned(),
            Self::UnknownNotation => format!("commit the schema itself as a file, and `exclude` this one in {config}"),
            Self::UnusedDefinitions => format!("refer to them from a schema, or `exclude` the file in {config}"),
            _ => format!("to have it judged, name it under [[subjects]] in {config}; if it is no schema, `exclude` it"),
        }
    }

    pub(crate) fn describe(&self, root: &Root) -> String {
        match self {
            Self::Excluded(at) => format!("excluded by {}:{}", root.show(&at.source.path), at.line()),
            Self::NotASchema => "its content is not a schema".to_owned(),
            Self::Doubtful(format) => format!("it looks like {format}, but does not parse or is not plainly a schema"),
            Self::Unreadable { reason, .. } => reason.clone(),
            Self::UnknownExtension => "it looks like a schema, but its extension is not one that is read".to_owned(),
            Self::UnknownNotation => "it holds a schema in a form that is not read".to_owned(),
            Self::LinkTo(target) => format!("a symbolic link to {}", root.show(target)),
            Self::BrokenLink => "a symbolic link to no file of the repository".to_owned(),
            Self::Contract(consumer) => format!("the contract of the consumer `{consumer}`"),
            Self::NoPayload => "an AsyncAPI document with no payload".to_owned(),
            Self::UnusedDefinitions => "it holds only definitions, and no schema refers to them".to_owned(),
            Self::Ignored => "ignored by git".to_owned(),
        }
    }
}

/// The format that the content shows. A file with an extension of its own may hold any.
pub(crate) fn recognise(path: &RelPath, content: &Content) -> Option<Format> {
    let source = content.as_ref().ok()?;
    formats_to_try(path).iter().copied().find(|format| format.recognises(source))
}

fn formats_to_try(path: &RelPath) -> &'static [Format] {
    match possible_formats(path) {
        [] => &Format::ALL,
        formats => formats,
    }
}

fn is_avro_as_yaml(text: &str) -> bool {
    let has_line = |wanted: &str| text.lines().any(|line| line.trim_end() == wanted);
    has_line("type: record") && has_line("fields:")
}

/// `{"schema": "{\"type\": ...}"}`, as it is kept for `curl`.
fn is_request_body(text: &str) -> bool {
    #[derive(Deserialize)]
    struct Body {
        schema: String,
    }
    let is_schema = |schema: &str| schema.starts_with(['{', '[']) || schema.starts_with("syntax");
    text.contains("\"schema\"")
        && serde_json::from_str(text).is_ok_and(|Body { schema }| is_schema(schema.trim_start()))
}
