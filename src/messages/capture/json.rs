//! Splits JSON text into values without parsing it: by lines, or by brackets where values are indented.

use super::sink::Sink;
use super::stream::Stream;
use crate::base::error::Result;
use crate::base::limits;

type Take = fn(&[u8], &mut Sink<'_, '_>) -> Result<()>;

/// Each value is a message, even a damaged one: whoever decodes it says what is wrong.
pub(super) fn read_messages(stream: &mut Stream<'_>, sink: &mut Sink<'_, '_>) -> Result<()> {
    // This is how Kafka's console consumer prints a tombstone.
    each_value(stream, sink, |value, sink| sink.json_text(Some(value).filter(|value| *value != b"null")))
}

pub(super) fn each_value(stream: &mut Stream<'_>, sink: &mut Sink<'_, '_>, take: Take) -> Result<()> {
    stream.skip_byte_order_mark()?;
    if is_indented(stream)? {
        while skip(stream, b"")?.is_some() {
            let end = value_end(stream, 0)?;
            take(stream.take(end)?, sink)?;
        }
        return Ok(());
    }
    while let Some(line) = stream.line()? {
        sink.next_line();
        if !line.is_empty() {
            take(line, sink)?;
        }
    }
    Ok(())
}

/// The items of one array, or of several in a row.
pub(super) fn each_item(stream: &mut Stream<'_>, sink: &mut Sink<'_, '_>, take: Take) -> Result<()> {
    stream.skip_byte_order_mark()?;
    while let Some(opening) = skip(stream, b"")? {
        if opening != b'[' {
            let error = stream.refuse(format!("has something other than a JSON array at byte {}", stream.position));
            return Err(error.help("if it is another kind of capture, name that with `--capture`"));
        }
        stream.take(1)?;
        loop {
            match skip(stream, b",")? {
                None => return sink.damaged(1, "the capture ends inside the array"),
                Some(b']') => break,
                Some(_) => {
                    let end = value_end(stream, 0)?;
                    take(stream.take(end)?, sink)?;
                }
            }
        }
        stream.take(1)?;
    }
    Ok(())
}

/// Whether the first value goes on past its line. If the next line starts a value of its own, the first is only cut.
pub(super) fn is_indented(stream: &mut Stream<'_>) -> Result<bool> {
    let start = after_blanks(stream, 0)?;
    let end = stream.line_end(start)?;
    let line = stream.buffered()[start..end].trim_ascii();
    if !matches!(line.first(), Some(b'{' | b'[')) || Brackets::default().close_in(line).is_some() {
        return Ok(false);
    }
    let is_lone_bracket = line.len() == 1;
    Ok(is_lone_bracket || stream.peek(end + 1)?.get(end) != Some(&b'{'))
}

/// How far ahead the first byte that is no white space lies, counting from `from`.
pub(super) fn after_blanks(stream: &mut Stream<'_>, from: usize) -> Result<usize> {
    let mut at = from;
    while at < limits::MESSAGE_BYTES && stream.peek(at + 1)?.get(at).is_some_and(u8::is_ascii_whitespace) {
        at += 1;
    }
    Ok(at)
}

/// Where the value that starts `from` bytes ahead ends. One that is never closed ends with the input.
pub(super) fn value_end(stream: &mut Stream<'_>, from: usize) -> Result<usize> {
    let mut brackets = Brackets::default();
    let mut searched = from;
    loop {
        if let Some(length) = brackets.close_in(&stream.buffered()[searched..]) {
            // A stray closing bracket is a value of its own, so that reading moves on.
            return Ok((searched + length).max(from + 1));
        }
        searched = stream.buffered().len();
        if searched - from > limits::MESSAGE_BYTES {
            return Err(stream.too_large("a JSON value", limits::MESSAGE_BYTES));
        }
        if !stream.fill()? {
            return Ok(searched);
        }
    }
}

/// Moves past white space and `separators`, and gives the byte that follows.
fn skip(stream: &mut Stream<'_>, separators: &[u8]) -> Result<Option<u8>> {
    while let Some(&byte) = stream.peek(1)?.first() {
        if !byte.is_ascii_whitespace() && !separators.contains(&byte) {
            return Ok(Some(byte));
        }
        stream.take(1)?;
    }
    Ok(None)
}

/// Follows one value through text that arrives in pieces.
#[derive(Default)]
struct Brackets {
    depth: usize,
    in_string: bool,
    after_backslash: bool,
}

impl Brackets {
    /// How much of `piece` belongs to the value, if that ends here.
    fn close_in(&mut self, piece: &[u8]) -> Option<usize> {
        for (at, &byte) in piece.iter().enumerate() {
            if self.in_string {
                // No JSON string holds a line break, so a lost quote spoils one line and no more.
                self.in_string = byte != b'\n' && (byte != b'"' || self.after_backslash);
                self.after_backslash = byte == b'\\' && !self.after_backslash;
                continue;
            }
            match byte {
                b'"' => self.in_string = true,
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth == 1 => return Some(at + 1),
                b'}' | b']' | b',' | b' ' | b'\t' | b'\r' | b'\n' if self.depth == 0 => return Some(at),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        None
    }
}
