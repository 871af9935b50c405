//! The output of `decode`: a line for each message, for people or as JSON, and a summary.

use std::fmt::Write;

use serde::Serialize;

use crate::base::{count, inert, listed, printable};
use crate::messages::decoded::{Decoded, Outcome, Summary};
use crate::messages::{Diagnosis, SchemaName};

#[derive(Serialize)]
struct Line<'a> {
    index: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partition: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    #[serde(flatten)]
    status: Status<'a>,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Status<'a> {
    Decoded {
        schema: &'a SchemaName,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        guessed: bool,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        unknown_fields: bool,
        #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
        type_name: Option<&'a str>,
    },
    Tombstone,
    Undecodable(&'a Diagnosis),
}

pub(crate) fn json(message: &Decoded<'_>, names_file: bool) -> String {
    let status = match &message.outcome {
        Outcome::Value { schema, type_name, is_guess, has_unknown_fields, .. } => Status::Decoded {
            schema,
            guessed: *is_guess,
            unknown_fields: *has_unknown_fields,
            type_name: type_name.as_deref(),
        },
        Outcome::Tombstone => Status::Tombstone,
        Outcome::Undecodable(diagnosis) => Status::Undecodable(diagnosis),
    };
    let line = Line {
        index: message.index,
        count: Some(message.messages).filter(|messages| *messages > 1),
        file: names_file.then_some(&message.place.file),
        line: message.place.line,
        partition: message.place.partition,
        offset: message.place.offset,
        key: message
            .key
            .and_then(|key| str::from_utf8(key).ok())
            .filter(|key| !key.contains(char::is_control)),
        status,
    };
    let mut text = serde_json::to_string(&line).unwrap_or_default();
    if let Outcome::Value { value, .. } = &message.outcome {
        // serde would round a number beyond 64 bits, so the value writes itself, before the closing brace.
        text.pop();
        let _ = write!(text, ",\"value\":{value}}}");
    }
    inert(&text)
}

pub(crate) fn human(message: &Decoded<'_>, names_file: bool) -> String {
    let place = message.place;
    let place = if names_file { format!("{}, {place}", place.file) } else { place.to_string() };
    let lines = match &message.outcome {
        Outcome::Value { value, schema, .. } if **schema == SchemaName::default() => vec![format!("{place}: {value}")],
        Outcome::Value { value, schema, has_unknown_fields: true, .. } => {
            vec![format!("{place} ({schema}, which lacks some of its fields): {value}")]
        }
        Outcome::Value { value, schema, .. } => vec![format!("{place} ({schema}): {value}")],
        Outcome::Tombstone => vec![format!("{place}: tombstone")],
        Outcome::Undecodable(Diagnosis { cause, message: reason, help, fits, .. }) => {
            let others = if message.messages > 1 {
                format!(" and {} more", message.messages - 1)
            } else {
                String::new()
            };
            let mut lines = vec![format!("{place}{others}: undecodable[{}]: {reason}", <&str>::from(*cause))];
            if !fits.is_empty() {
                lines.push(format!("  fits: {}", listed(fits)));
            }
            lines.extend(help.map(|help| format!("  help: {help}")));
            lines
        }
    };
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// "11 messages: 8 decoded, 1 tombstone, 2 undecodable (1 plain-json, 1 truncated)", after the notes.
pub(crate) fn summary(summary: &Summary) -> String {
    let mut text: String = summary
        .notes
        .iter()
        .map(|note| format!("note: {}\n", printable(note)))
        .collect();
    let _ = write!(text, "{}: {} decoded", count(summary.total(), "message"), summary.decoded);
    if summary.tombstones > 0 {
        let _ = write!(text, ", {}", count(summary.tombstones, "tombstone"));
    }
    if summary.failures() > 0 {
        let causes: Vec<String> = summary
            .undecodable
            .iter()
            .map(|(cause, number)| format!("{number} {}", <&str>::from(*cause)))
            .collect();
        let _ = write!(text, ", {} undecodable ({})", summary.failures(), causes.join(", "));
    }
    text + "\n"
}
