//! A JSON parser that keeps spans and is exactly as strict as the registry's.

use super::{Member, Node, SyntaxError, Value};
use crate::base::limits;
use crate::base::{Span, shorten, width};

/// The registry reads its two JSON-based formats with different leniencies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Comments may come before or inside the value; only whitespace may follow it.
    Avro,
    /// No comments; whatever follows the value is ignored.
    JsonSchema,
}

pub(crate) fn parse(text: &str, dialect: Dialect) -> Result<Node, SyntaxError> {
    let mut parser = Parser { text, at: 0, depth: 0, comments: dialect == Dialect::Avro };
    let node = parser.value()?;
    if dialect == Dialect::Avro {
        parser.skip_whitespace();
        if parser.peek().is_some() {
            return Err(parser.expected("nothing after the schema, not even a comment"));
        }
    }
    Ok(node)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    comments: bool,
}

impl Parser<'_> {
    fn value(&mut self) -> Result<Node, SyntaxError> {
        self.skip_blanks()?;
        let start = self.at;
        let value = match self.peek() {
            Some(b'{') => Value::object(self.sequence(b'}', Self::member)?),
            Some(b'[') => Value::Array(self.sequence(b']', Self::value)?),
            Some(b'"') => Value::String(self.string()?),
            Some(b'-' | b'0'..=b'9') => self.number()?,
            _ => self.keyword()?,
        };
        Ok(Node { span: Span::new(start, self.at), value })
    }

    fn sequence<T>(&mut self, close: u8, item: fn(&mut Self) -> Result<T, SyntaxError>) -> Result<Vec<T>, SyntaxError> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(SyntaxError::TooDeep(Span::new(self.at, self.at + 1)));
        }
        self.at += 1;
        let mut items = Vec::new();
        self.skip_blanks()?;
        while !self.eat(close) {
            if !items.is_empty() {
                let comma = Span::new(self.at, self.at + 1);
                if !self.eat(b',') {
                    return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
                }
                self.skip_blanks()?;
                if self.peek() == Some(close) {
                    return Err(malformed(comma, "JSON allows no comma after the last item"));
                }
            }
            items.push(item(self)?);
            self.skip_blanks()?;
        }
        self.depth -= 1;
        Ok(items)
    }

    fn member(&mut self) -> Result<Member, SyntaxError> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let start = self.at;
        let key = self.string()?;
        let key_span = Span::new(start, self.at);
        self.skip_blanks()?;
        if !self.eat(b':') {
            return Err(self.expected("`:`"));
        }
        Ok(Member { key, key_span, node: self.value()? })
    }

    fn string(&mut self) -> Result<Box<str>, SyntaxError> {
        let opening = self.at;
        self.at += 1;
        let mut unescaped = String::new();
        loop {
            let rest = &self.text[self.at..];
            let plain = rest
                .bytes()
                .position(|byte| matches!(byte, b'"' | b'\\' | ..0x20))
                .unwrap_or(rest.len());
            self.at += plain;
            if self.eat(b'"') {
                return Ok(if unescaped.is_empty() {
                    rest[..plain].into()
                } else {
                    (unescaped + &rest[..plain]).into()
                });
            }
            unescaped.push_str(&rest[..plain]);
            match self.peek() {
                Some(b'\\') => unescaped.push(self.escape()?),
                None | Some(b'\n' | b'\r') => {
                    return Err(malformed(Span::new(opening, self.at), "this string has no closing quote on its line"));
                }
                Some(_) => {
                    return Err(malformed(self.next_span(), "a tab or control character in a string must be escaped"));
                }
            }
        }
    }

    fn escape(&mut self) -> Result<char, SyntaxError> {
        let backslash = Span::new(self.at, self.at + 1);
        if let Some(unit) = self.code_unit(self.at) {
            self.at += 6;
            let is_high_surrogate = (0xD800..0xDC00).contains(&unit);
            let pair = if is_high_surrogate { self.code_unit(self.at) } else { None };
            // Java strings may hold half a surrogate pair, so the registry accepts one.
            let character = char::decode_utf16([unit].into_iter().chain(pair)).next().and_then(Result::ok);
            self.at += 6 * usize::from(character.is_some_and(|character| character.len_utf16() == 2));
            return Ok(character.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        let character = match self.text.as_bytes().get(self.at + 1) {
            Some(&same @ (b'"' | b'\\' | b'/')) => char::from(same),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err(malformed(backslash, "this is no JSON escape; write a backslash as `\\\\`")),
        };
        self.at += 2;
        Ok(character)
    }

    /// The value of the `\uXXXX` escape at `offset`.
    fn code_unit(&self, offset: usize) -> Option<u16> {
        let digits = self.text.get(offset..offset + 6)?.strip_prefix("\\u")?;
        if digits.starts_with('+') {
            return None;
        }
        u16::from_str_radix(digits, 16).ok()
    }

    fn number(&mut self) -> Result<Value, SyntaxError> {
        let start = self.at;
        self.eat(b'-');
        let leading_zero = self.peek() == Some(b'0');
        if self.digits()? > 1 && leading_zero {
            return Err(malformed(Span::new(start, self.at), "a JSON number has no leading zeros"));
        }
        if self.eat(b'.') {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            let _ = self.eat(b'+') || self.eat(b'-');
            self.digits()?;
        }
        Ok(Value::Number(self.text[start..self.at].into()))
    }

    fn digits(&mut self) -> Result<usize, SyntaxError> {
        let length = self.text[self.at..].bytes().take_while(u8::is_ascii_digit).count();
        self.at += length;
        if length == 0 { Err(self.expected("a digit")) } else { Ok(length) }
    }

    fn keyword(&mut self) -> Result<Value, SyntaxError> {
        let span = self.next_span();
        let value = match &self.text[span.range()] {
            "null" => Value::Null,
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            _ => return Err(self.expected("a JSON value")),
        };
        self.at = span.end();
        Ok(value)
    }

    fn skip_whitespace(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\n' | b'\r' | b'\t')) {
            self.at += 1;
        }
    }

    fn skip_blanks(&mut self) -> Result<(), SyntaxError> {
        self.skip_whitespace();
        while self.peek() == Some(b'/') {
            let (rest, opening) = (&self.text[self.at..], Span::new(self.at, self.at + 2));
            if !rest.starts_with("//") && !rest.starts_with("/*") {
                break;
            }
            if !self.comments {
                return Err(malformed(opening, "JSON allows no comments"));
            }
            self.at += match rest.strip_prefix("/*") {
                Some(body) => {
                    body.find("*/")
                        .ok_or_else(|| malformed(opening, "this comment is never closed"))?
                        + 4
                }
                None => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            };
            self.skip_whitespace();
        }
        Ok(())
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// The next word, or else the next character.
    fn next_span(&self) -> Span {
        let rest = &self.text[self.at..];
        let word = rest.find(|character: char| !character.is_alphanumeric()).unwrap_or(rest.len());
        Span::new(self.at, self.at + word.max(rest.chars().next().map_or(0, char::len_utf8)))
    }

    fn expected(&self, what: &str) -> SyntaxError {
        let span = self.next_span();
        let actual = match &self.text[span.range()] {
            "" => "the end of the file".to_owned(),
            word => format!("`{}`", shorten(word, width::VALUE)),
        };
        malformed(span, &format!("expected {what}, found {actual}"))
    }
}

fn malformed(span: Span, message: &str) -> SyntaxError {
    SyntaxError::Malformed { span, message: message.to_owned() }
}
