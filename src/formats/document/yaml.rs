//! YAML 1.2 read as JSON values, with spans into the YAML text. Aliases and `<<` merges are expanded.

use foldhash::{HashMap, HashSet};
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput};

use super::{Member, Node, SyntaxError, Value};
use crate::base::Span;
use crate::base::limits;

pub(crate) fn parse(text: &str) -> Result<Node, SyntaxError> {
    let offsets = if text.is_ascii() {
        None
    } else {
        Some(text.char_indices().map(|(offset, _)| offset as u32).collect())
    };
    let mut builder =
        Builder { text, offsets, events: Parser::new_from_str(text), anchors: HashMap::default(), copied: 0 };
    let mut root = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd, span) => return root.ok_or_else(|| malformed(span, "the file holds no YAML document")),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, span) => match builder.node(event, span, 0)? {
                Node { value: Value::Null, .. } if root.is_some() => {}
                _ if root.is_some() => return Err(malformed(span, "a schema file holds one YAML document only")),
                node => root = Some(node),
            },
        }
    }
}

struct Builder<'a> {
    text: &'a str,
    /// The byte offset of each character, unless the text is ASCII: the parser counts characters.
    offsets: Option<Vec<u32>>,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    /// Roughly the bytes that anchors and aliases have duplicated.
    copied: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), SyntaxError> {
        match self.events.next_event() {
            Some(Ok((event, span))) => {
                let start = self.offset(span.start);
                Ok((event, Span::new(start, self.offset(span.end).max(start))))
            }
            Some(Err(error)) => {
                let span = Span::at(self.offset(*error.marker()));
                Err(if error.info().contains("recursion limit") {
                    SyntaxError::Exceeds { span, message: "YAML brackets are nested too deeply".to_owned() }
                } else {
                    malformed(span, error.info())
                })
            }
            None => Ok((Event::StreamEnd, Span::at(self.text.len()))),
        }
    }

    fn offset(&self, marker: Marker) -> usize {
        match &self.offsets {
            Some(offsets) => offsets.get(marker.index()).map_or(self.text.len(), |&offset| offset as usize),
            None => marker.index().min(self.text.len()),
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        let (node, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_text = style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                let value = if is_text { Value::String(text.into()) } else { plain_value(&text) };
                (Node { span: self.scalar_span(span, style), value }, anchor)
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if depth >= limits::NESTING => {
                return Err(SyntaxError::TooDeep(span));
            }
            Event::SequenceStart(anchor, _) => (self.sequence(span, depth + 1)?, anchor),
            Event::MappingStart(anchor, _) => (self.mapping(span, depth + 1)?, anchor),
            Event::Alias(anchor) => {
                let node = self
                    .anchors
                    .get(&anchor)
                    .ok_or_else(|| malformed(span, "an alias cannot contain itself"))?;
                (Node { span, ..copy(node, span, depth, &mut self.copied)? }, 0)
            }
            _ => return Err(malformed(span, "expected a YAML value")),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, copy(&node, span, 0, &mut self.copied)?);
        }
        Ok(node)
    }

    /// The parser lets a scalar's span run on over blank lines, and over a comment after a closing quote.
    fn scalar_span(&self, span: Span, style: ScalarStyle) -> Span {
        let written = &self.text[span.range()];
        let closed = match style {
            ScalarStyle::SingleQuoted => quoted_length(written.as_bytes(), b'\''),
            ScalarStyle::DoubleQuoted => quoted_length(written.as_bytes(), b'"'),
            _ => None,
        };
        Span::new(span.start(), span.start() + closed.unwrap_or(written.trim_end().len()))
    }

    fn sequence(&mut self, opening: Span, depth: usize) -> Result<Node, SyntaxError> {
        let mut items: Vec<Node> = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, closing) => {
                    let span = self.extent(opening, items.last().map(|item| item.span), closing);
                    return Ok(Node { span, value: Value::Array(items) });
                }
                (event, span) => items.push(self.node(event, span, depth)?),
            }
        }
    }

    fn mapping(&mut self, opening: Span, depth: usize) -> Result<Node, SyntaxError> {
        let (mut members, mut merged, mut last) = (Vec::new(), Vec::new(), None);
        let closing = loop {
            let (event, span) = self.next()?;
            let is_merge = matches!(&event, Event::Scalar(key, ScalarStyle::Plain, ..) if key == "<<");
            let key = match event {
                Event::MappingEnd => break span,
                Event::Scalar(key, style, 0, _) => {
                    Node { span: self.scalar_span(span, style), value: Value::String(key.into()) }
                }
                other => self.node(other, span, depth)?,
            };
            let Node { span: key_span, value: Value::String(key) | Value::Number(key) } = key else {
                return Err(malformed(span, "JSON allows only text as a key"));
            };
            let (event, span) = self.next()?;
            let node = self.node(event, span, depth)?;
            last = Some(if node.span.range().is_empty() { key_span } else { node.span });
            if is_merge {
                merge(node, &mut merged)?;
            } else {
                members.push(Member { key, key_span, node });
            }
        };
        if !merged.is_empty() {
            let mut taken: HashSet<Box<str>> = members.iter().map(|member| member.key.clone()).collect();
            merged.retain(|member| taken.insert(member.key.clone()));
            members.splice(..0, merged);
        }
        Ok(Node { span: self.extent(opening, last, closing), value: Value::object(members) })
    }

    /// A collection in brackets ends with its bracket, and one in block style with its last value.
    fn extent(&self, opening: Span, last: Option<Span>, closing: Span) -> Span {
        let bracketed =
            self.text[opening.range()].starts_with(['[', '{']) && self.text[closing.start()..].starts_with([']', '}']);
        let end = if bracketed { closing.start() + 1 } else { last.unwrap_or(opening).end() };
        Span::new(opening.start(), end.max(opening.start()))
    }
}

fn quoted_length(written: &[u8], quote: u8) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match (*written.get(at)?, written.get(at + 1)) {
            (b'\\', _) if quote == b'"' => 2,
            (b'\'', Some(b'\'')) => 2,
            (byte, _) if byte == quote => return Some(at + 1),
            _ => 1,
        };
    }
}

fn merge(node: Node, into: &mut Vec<Member>) -> Result<(), SyntaxError> {
    match node.value {
        Value::Object(members) => into.extend(members),
        Value::Array(items) => items.into_iter().try_for_each(|item| merge(item, into))?,
        _ => return Err(malformed(node.span, "`<<` merges mappings only")),
    }
    Ok(())
}

/// Clones `node` for a place at `depth`, unless that exceeds a limit.
fn copy(node: &Node, at: Span, depth: usize, copied: &mut usize) -> Result<Node, SyntaxError> {
    let mut pending = vec![(node, depth)];
    while let Some((node, depth)) = pending.pop() {
        *copied += size_of::<Member>();
        match &node.value {
            Value::String(text) | Value::Number(text) => *copied += text.len(),
            Value::Array(items) => pending.extend(items.iter().map(|item| (item, depth + 1))),
            Value::Object(members) => {
                *copied += members.iter().map(|member| member.key.len()).sum::<usize>();
                pending.extend(members.iter().map(|member| (&member.node, depth + 1)));
            }
            Value::Null | Value::Bool(_) => {}
        }
        if depth > limits::NESTING {
            return Err(SyntaxError::TooDeep(at));
        }
        if *copied as u64 > limits::FILE_BYTES {
            let message = format!("YAML aliases expand to more than the limit of {} MiB", limits::FILE_BYTES >> 20);
            return Err(SyntaxError::Exceeds { span: at, message });
        }
    }
    Ok(node.clone())
}

/// What an unquoted scalar means in YAML's core schema. Infinities have no JSON form and stay text.
pub(crate) fn plain_value(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => json_number(text).map_or_else(|| Value::String(text.into()), |digits| Value::Number(digits.into())),
    }
}

fn json_number(text: &str) -> Option<String> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix).filter(|digits| !digits.starts_with('+')) {
            return u128::from_str_radix(digits, radix).ok().map(|number| number.to_string());
        }
    }
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') || text.parse::<f64>().is_err() {
        return None;
    }
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let mantissa = mantissa.trim_start_matches('0');
    let sign = if text.starts_with('-') { "-" } else { "" };
    let before = if mantissa.is_empty() || mantissa.starts_with('.') { "0" } else { "" };
    let after = if mantissa.ends_with('.') { "0" } else { "" };
    Some(format!("{sign}{before}{mantissa}{after}{exponent}"))
}

fn malformed(span: Span, message: &str) -> SyntaxError {
    SyntaxError::Malformed { span, message: message.to_owned() }
}
