//! Splits a file into tokens. It never fails: what it cannot finish becomes a token that the parser refuses.

use crate::base::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A name with its dots, or a keyword.
    Word,
    Number,
    /// A string with its quotes.
    Text,
    /// Any other character, by its first byte.
    Sign(u8),
    UnclosedText,
    UnclosedComment,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) span: Span,
}

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// The first form feed or vertical tab that was skipped as a blank.
    pub(super) form_feed: Option<Span>,
}

const VERTICAL_TAB: u8 = 0x0b;
const FORM_FEED: u8 = 0x0c;

const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.';
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, at: 0, form_feed: None }
    }

    pub(crate) fn token(&mut self) -> Token {
        let bytes = self.text.as_bytes();
        loop {
            let start = self.at;
            let rest = &bytes[start..];
            let (kind, length) = match rest {
                [] => (Kind::End, 0),
                [b' ' | b'\t' | b'\n' | b'\r', ..] => {
                    self.at += 1;
                    continue;
                }
                [VERTICAL_TAB | FORM_FEED, ..] => {
                    self.form_feed.get_or_insert(Span::new(start, start + 1));
                    self.at += 1;
                    continue;
                }
                [b'/', b'/', ..] => {
                    self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                    continue;
                }
                [b'/', b'*', comment @ ..] => {
                    if let Some(end) = memchr::memmem::find(comment, b"*/") {
                        self.at += end + 4;
                        continue;
                    }
                    self.at = bytes.len();
                    return Token { kind: Kind::UnclosedComment, span: Span::new(start, start + 2) };
                }
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
                [first, ..] if IN_WORD[usize::from(*first)] => (Kind::Word, word_length(rest)),
                [quote @ (b'"' | b'\''), ..] => quoted(rest, *quote),
                [first, ..] => (Kind::Sign(*first), self.text.ceil_char_boundary(start + 1) - start),
            };
            self.at += length;
            return Token { kind, span: Span::new(start, self.at) };
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = (Kind, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        let Token { kind, span } = self.token();
        if kind == Kind::End { None } else { Some((kind, &self.text[span.range()])) }
    }
}

fn word_length(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .position(|&byte| !IN_WORD[usize::from(byte)])
        .unwrap_or(bytes.len())
}

fn number_length(bytes: &[u8]) -> usize {
    let length = word_length(bytes);
    match bytes.split_at(length) {
        ([.., b'e' | b'E'], [b'+' | b'-', exponent @ ..]) => length + 1 + word_length(exponent),
        _ => length,
    }
}

fn quoted(bytes: &[u8], quote: u8) -> (Kind, usize) {
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\n' => return (Kind::UnclosedText, at),
            b'\\' => at += 2,
            _ if byte == quote => return (Kind::Text, at + 1),
            _ => at += 1,
        }
    }
    (Kind::UnclosedText, bytes.len())
}
