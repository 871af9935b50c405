//! JSON text to a value that the schema accepts. Numbers stay exact.

use super::fault::Fault;
use super::validate::{Formats, Validator};
use crate::base::{Exhausted, PathStep, SchemaPath, Value};
use crate::formats::codec::{DecodeError, DecodeErrorKind, Decoded};
use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Node, SyntaxError};
use crate::formats::json_schema::model::graph::Graph;
use crate::formats::json_schema::model::step::Step;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Also tells whether the message has the formats that its schema names.
pub(super) fn decode(graph: &Graph, bytes: &[u8]) -> Result<(Decoded, Formats), DecodeError> {
    let (node, start, length) = parse(bytes)?;
    let value = node.to_value();
    match validate(graph, &value, length) {
        Ok(Ok(formats)) => Ok((Decoded { value, length }, formats)),
        Ok(Err(fault)) => Err(DecodeError {
            path: fault.message_path(),
            offset: start + offset_of(&node, &fault.steps()),
            kind: DecodeErrorKind::Invalid(format!("the value {}", fault.complaint())),
        }),
        Err(limit) => Err(DecodeError { path: SchemaPath::default(), offset: 0, kind: limit.into() }),
    }
}

/// Some producers check formats and some do not, so a message is the schema's if it passes either way. `values` is at
/// least the number of values in it.
pub(super) fn validate<'a>(
    graph: &'a Graph,
    message: &Value,
    values: usize,
) -> Result<Result<Formats, Fault<'a>>, Exhausted> {
    let check = |formats| {
        let mut validator = Validator::for_message(graph, formats, values);
        let verdict = validator.check(graph.root(), message);
        validator.exceeded().map(|()| verdict.map(|()| formats))
    };
    match check(Formats::Checked)? {
        Ok(formats) => Ok(Ok(formats)),
        Err(_) => check(Formats::Ignored),
    }
}

/// The first value, the offset that its spans count from, and where the white space after it ends.
fn parse(bytes: &[u8]) -> Result<(Node, usize, usize), DecodeError> {
    // Bytes that are no text matter only if they come before the value ends.
    let whole = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let text = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(whole);
    let start = whole.len() - text.len();
    let (at, kind) = match json::parse(text, Dialect::JsonSchema) {
        Ok(node) => {
            let rest = text[node.span.end()..].trim_start_matches([' ', '\t', '\n', '\r']);
            return Ok((node, start, whole.len() - rest.len()));
        }
        Err(SyntaxError::Malformed { span, message }) if !is_unfinished(text, span.start()) => {
            (span.start(), DecodeErrorKind::Malformed(message))
        }
        Err(SyntaxError::Malformed { .. }) => match str::from_utf8(&bytes[whole.len()..]) {
            Err(error) if error.error_len().is_some() => {
                (text.len(), DecodeErrorKind::Malformed("the text is not UTF-8".to_owned()))
            }
            _ => (text.len(), DecodeErrorKind::Truncated),
        },
        Err(SyntaxError::TooDeep(span) | SyntaxError::Exceeds { span, .. }) => (span.start(), Exhausted::Depth.into()),
    };
    Err(DecodeError { path: path_at_end(&text[..at]), offset: start + at, kind })
}

/// Whether the text stops in the middle of the token at `offset`, which the parser refused.
fn is_unfinished(text: &str, offset: usize) -> bool {
    let rest = &text[offset..];
    if rest.starts_with('"') {
        let mut tokens = Tokens(rest);
        tokens.next();
        return tokens.0.is_empty() && !rest.contains(['\n', '\r']) && serde_json::from_str::<String>(rest).is_err();
    }
    let is_cut_escape = match rest.strip_prefix("\\u") {
        Some(digits) => digits.len() < 4 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()),
        None => rest == "\\",
    };
    is_cut_escape || ["true", "false", "null"].iter().any(|word| word.starts_with(rest))
}

/// The value that is being read where `text`, the sound start of a document, ends.
fn path_at_end(text: &str) -> SchemaPath {
    /// `None` in an object before the colon of a property.
    type Open = Option<PathStep>;
    let (mut open, mut last_string): (Vec<Open>, _) = (Vec::new(), "");
    for token in Tokens(text) {
        match (token, open.last_mut()) {
            ("{", _) => open.push(None),
            ("[", _) => open.push(Some(PathStep::Item(0))),
            ("}" | "]", _) => drop(open.pop()),
            (",", Some(Some(PathStep::Item(index)))) => *index += 1,
            (",", Some(step)) => *step = None,
            (":", Some(step)) => {
                let name: String = serde_json::from_str(last_string).unwrap_or_default();
                *step = Some(PathStep::Field(name.into()));
            }
            _ if token.starts_with('"') => last_string = token,
            _ => {}
        }
    }
    open.into_iter().flatten().collect()
}

/// Each string, closed or not, and each character outside the strings.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let mut characters = self.0.chars();
        if characters.next()? == '"' {
            while let Some(character) = characters.next().filter(|&character| character != '"') {
                if character == '\\' {
                    characters.next();
                }
            }
        }
        let token;
        (token, self.0) = self.0.split_at(self.0.len() - characters.as_str().len());
        Some(token)
    }
}

fn offset_of(mut node: &Node, steps: &[Step]) -> usize {
    for step in steps {
        let inner = match step {
            Step::Property(name) => node.get(name),
            Step::Item(index) => node.as_array().and_then(|items| items.get(*index)),
            Step::OtherProperty | Step::OtherItem => None,
        };
        node = inner.unwrap_or(node);
    }
    node.span.start()
}
