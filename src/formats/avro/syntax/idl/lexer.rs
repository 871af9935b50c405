//! The words, literals and comments of Avro IDL.

use crate::base::Span;
use crate::formats::document::SyntaxError;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// A keyword or a name, with any dots, dashes and backticks.
    Word,
    Number,
    String,
    Sign,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind,
    pub(super) text: &'a str,
    pub(super) span: Span,
    /// The inside of the last `/** */` comment since the previous token.
    pub(super) doc: Option<&'a str>,
}

pub(super) fn malformed(span: Span, message: impl Into<String>) -> SyntaxError {
    SyntaxError::Malformed { span, message: message.into() }
}

/// The first token at or after `offset`.
pub(super) fn token_at(text: &str, offset: usize) -> Result<Token<'_>, SyntaxError> {
    let (mut rest, mut doc) = (&text[offset..], None);
    loop {
        rest = rest.trim_start_matches(|character: char| character.is_whitespace() || character == '\u{1a}');
        if rest.starts_with("//") {
            rest = &rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..];
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let start = text.len() - rest.len();
            let unclosed = || malformed(Span::new(start, start + 2), "this comment is never closed");
            let (inside, after) = comment.split_once("*/").ok_or_else(unclosed)?;
            (rest, doc) = (after, inside.strip_prefix('*').or(doc));
        } else {
            break;
        }
    }
    let start = text.len() - rest.len();
    let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
    let (kind, length) = match rest.chars().next() {
        None => (TokenKind::End, 0),
        Some('"') => (TokenKind::String, string_length(rest, start)?),
        Some('0'..='9' | '-' | '+' | '.') => {
            (TokenKind::Number, until(|next| !next.is_ascii_alphanumeric() && !matches!(next, '.' | '-' | '+')))
        }
        Some(first) if first.is_alphabetic() || matches!(first, '_' | '`') => {
            (TokenKind::Word, until(|next| !next.is_alphanumeric() && !matches!(next, '_' | '`' | '.' | '-')))
        }
        Some(sign) => (TokenKind::Sign, sign.len_utf8()),
    };
    Ok(Token { kind, text: &rest[..length], span: Span::new(start, start + length), doc })
}

fn string_length(rest: &str, start: usize) -> Result<usize, SyntaxError> {
    let mut bytes = rest.bytes().enumerate().skip(1);
    while let Some((position, byte)) = bytes.next() {
        match byte {
            b'"' => return Ok(position + 1),
            b'\\' => drop(bytes.next()),
            b'\n' | b'\r' => break,
            _ => {}
        }
    }
    Err(malformed(Span::new(start, start + 1), "this string has no closing quote on its line"))
}

/// The text of a string literal, which has Java's escapes.
pub(super) fn unescape(token: Token<'_>) -> Result<String, SyntaxError> {
    let invalid = || malformed(token.span, "this string holds an unknown escape; write a backslash as `\\\\`");
    let mut rest = &token.text[1..token.text.len() - 1];
    let mut units: Vec<u16> = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (unit, length) = match escape.bytes().next().ok_or_else(invalid)? {
            b'u' => (escape.get(1..5).and_then(|hex| u16::from_str_radix(hex, 16).ok()), 5),
            first @ b'0'..=b'7' => {
                let most = if first <= b'3' { 3 } else { 2 };
                let length = escape
                    .bytes()
                    .take(most)
                    .take_while(|digit| matches!(digit, b'0'..=b'7'))
                    .count();
                (u16::from_str_radix(&escape[..length], 8).ok(), length)
            }
            same @ (b'"' | b'\'' | b'\\' | b'/') => (Some(same.into()), 1),
            b'b' => (Some(0x08), 1),
            b't' => (Some(0x09), 1),
            b'n' => (Some(0x0a), 1),
            b'f' => (Some(0x0c), 1),
            b'r' => (Some(0x0d), 1),
            _ => (None, 1),
        };
        units.push(unit.ok_or_else(invalid)?);
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    Ok(String::from_utf16_lossy(&units))
}

/// A Java number literal as JSON digits. `None` if it is not one, or not finite.
pub(super) fn json_number(literal: &str) -> Option<String> {
    let (sign, unsigned) = match literal.strip_prefix('-') {
        Some(unsigned) => (-1, unsigned),
        None => (1, literal.strip_prefix('+').unwrap_or(literal)),
    };
    let whole = unsigned.strip_suffix(['l', 'L']).unwrap_or(unsigned);
    let (digits, radix) = match whole.strip_prefix("0x").or(whole.strip_prefix("0X")) {
        Some(hex) => (hex, 16),
        None => (whole, if whole.starts_with('0') { 8 } else { 10 }),
    };
    if let Ok(integer) = u64::from_str_radix(digits, radix) {
        return Some((sign * i128::from(integer)).to_string());
    }
    let float: f64 = literal.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(literal).parse().ok()?;
    float.is_finite().then(|| format!("{float:?}"))
}

/// A doc comment without the stars or the indentation that its lines share.
pub(super) fn doc_text(comment: &str) -> String {
    let comment = comment.replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<&str> = comment.trim().lines().collect();
    let later = || lines.iter().skip(1);
    if later().all(|line| line.trim_start().starts_with('*')) && (lines.len() > 1 || comment.contains('\n')) {
        let bare = lines.iter().map(|line| line.trim_start().trim_start_matches('*'));
        return bare
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .into();
    }
    let indent_of = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let indent = later().filter(|line| !line.trim().is_empty()).map(indent_of).min().unwrap_or(0);
    let rest = later().map(|line| &line[indent.min(indent_of(line))..]);
    lines.first().copied().into_iter().chain(rest).collect::<Vec<_>>().join("\n")
}
