//! A buffered input that can be looked into as far as a reader needs. The buffer grows only with bytes that came,
//! so a forged length costs nothing.

use std::fmt::Display;
use std::io::{ErrorKind, Read};

use super::cannot_read;
use crate::base::error::{Error, Result};
use crate::base::limits;

const READ_BYTES: usize = 64 << 10;

pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Stream<'a> {
    reader: Box<dyn Read + 'a>,
    name: &'a str,
    buffer: Vec<u8>,
    /// What is read and not yet taken is `buffer[start..end]`.
    start: usize,
    end: usize,
    is_finished: bool,
    /// How many bytes have been taken.
    pub(super) position: u64,
}

impl<'a> Stream<'a> {
    pub(super) fn new(reader: Box<dyn Read + 'a>, name: &'a str) -> Self {
        Self { reader, name, buffer: Vec::new(), start: 0, end: 0, is_finished: false, position: 0 }
    }

    pub(super) fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Waits for one more read. `false` at the end of the input.
    pub(super) fn fill(&mut self) -> Result<bool> {
        if self.start >= self.end - self.start {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.buffer.len() < self.end + READ_BYTES {
            self.buffer.resize(self.end + READ_BYTES, 0);
        }
        while !self.is_finished {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.is_finished = true,
                Ok(length) => {
                    self.end += length;
                    return Ok(true);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(cannot_read(self.name, &error)),
            }
        }
        Ok(false)
    }

    /// The next `length` bytes, or fewer at the end of the input.
    pub(super) fn peek(&mut self, length: usize) -> Result<&[u8]> {
        while self.buffered().len() < length && self.fill()? {}
        let buffered = self.buffered();
        Ok(&buffered[..length.min(buffered.len())])
    }

    /// Like [`Self::peek`], and moves past them.
    pub(super) fn take(&mut self, length: usize) -> Result<&[u8]> {
        let length = self.peek(length)?.len();
        self.start += length;
        self.position += length as u64;
        Ok(&self.buffer[self.start - length..self.start])
    }

    pub(super) fn is_at_end(&mut self) -> Result<bool> {
        Ok(self.peek(1)?.is_empty())
    }

    pub(super) fn skip_byte_order_mark(&mut self) -> Result<()> {
        if self.peek(BYTE_ORDER_MARK.len())? == BYTE_ORDER_MARK {
            self.take(BYTE_ORDER_MARK.len())?;
        }
        Ok(())
    }

    /// Where the line that starts `from` bytes ahead ends, after its ending.
    pub(super) fn line_end(&mut self, from: usize) -> Result<usize> {
        let mut searched = from;
        loop {
            if let Some(found) = memchr::memchr2(b'\n', b'\r', &self.buffered()[searched..]) {
                let end = searched + found + 1;
                let is_pair = self.buffered()[end - 1] == b'\r' && self.peek(end + 1)?.ends_with(b"\r\n");
                return Ok(end + usize::from(is_pair));
            }
            searched = self.buffered().len();
            if searched - from > limits::MESSAGE_BYTES {
                return Err(self.too_large("a line", limits::MESSAGE_BYTES));
            }
            if !self.fill()? {
                return Ok(searched);
            }
        }
    }

    /// The next line, without the white space around it.
    pub(super) fn line(&mut self) -> Result<Option<&[u8]>> {
        let length = self.line_end(0)?;
        if length == 0 {
            return Ok(None);
        }
        Ok(Some(self.take(length)?.trim_ascii()))
    }

    /// `predicate` goes on from the name of the input.
    pub(super) fn refuse(&self, predicate: impl Display) -> Error {
        Error::new(format!("{} {predicate}", self.name))
    }

    pub(super) fn too_large(&self, what: &str, limit: usize) -> Error {
        self.refuse(format!(
            "has {what} at byte {} that is larger than the limit of {} MiB",
            self.position,
            limit >> 20
        ))
        .help("the file is damaged there, or is another kind of capture; `--capture` names the kind")
    }
}
