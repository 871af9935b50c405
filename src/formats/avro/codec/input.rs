//! The bytes of one message, read as Avro's smallest parts. No length is believed before the bytes are there.

use super::traced::Traced;
use crate::formats::codec::{DecodeError, DecodeErrorKind};

/// What is wrong, and at which offset.
pub(super) type InputError = Box<Traced<(DecodeErrorKind, usize)>>;

impl From<InputError> for DecodeError {
    fn from(error: InputError) -> Self {
        let path = error.path();
        let (kind, offset) = error.kind;
        Self { path, offset, kind }
    }
}

pub(super) struct Input<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Input<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    pub(super) fn offset(&self) -> usize {
        self.offset
    }

    /// A zigzag number, seven bits to a byte.
    #[inline]
    pub(super) fn long(&mut self) -> Result<i64, InputError> {
        let start = self.offset;
        let mut zigzag = 0u64;
        for (index, &byte) in self.bytes[start..].iter().enumerate() {
            // The tenth byte has room for one bit.
            if index == 9 && byte > 1 {
                return Err(malformed(start, "a number has more than 64 bits".to_owned()));
            }
            zigzag |= u64::from(byte & 0x7F) << (7 * index);
            if byte < 0x80 {
                self.offset = start + index + 1;
                return Ok((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed());
            }
        }
        Err(truncated(start))
    }

    #[inline]
    pub(super) fn int(&mut self) -> Result<i32, InputError> {
        let start = self.offset;
        let number = self.long()?;
        i32::try_from(number).map_err(|_| malformed(start, format!("{number} is too large for an int")))
    }

    #[inline]
    pub(super) fn boolean(&mut self) -> Result<bool, InputError> {
        match self.array()? {
            [0] => Ok(false),
            [1] => Ok(true),
            [other] => Err(malformed(self.offset - 1, format!("a boolean is {other}, not 0 or 1"))),
        }
    }

    /// The position of a union branch or an enum symbol, which `noun` names, among `count` of them.
    #[inline]
    pub(super) fn position(&mut self, count: usize, noun: &str) -> Result<usize, InputError> {
        let start = self.offset;
        let number = self.long()?;
        match usize::try_from(number) {
            Ok(position) if position < count => Ok(position),
            _ => Err(malformed(start, format!("{noun} {number} does not exist"))),
        }
    }

    /// A length, and so many bytes.
    #[inline]
    pub(super) fn bytes(&mut self) -> Result<&'a [u8], InputError> {
        let start = self.offset;
        let length = self.length()?;
        self.take(length).ok_or_else(|| truncated(start))
    }

    #[inline]
    pub(super) fn fixed(&mut self, size: usize) -> Result<&'a [u8], InputError> {
        self.take(size).ok_or_else(|| truncated(self.offset))
    }

    #[inline]
    pub(super) fn array<const SIZE: usize>(&mut self) -> Result<[u8; SIZE], InputError> {
        let bytes = *self.bytes[self.offset..].first_chunk().ok_or_else(|| truncated(self.offset))?;
        self.offset += SIZE;
        Ok(bytes)
    }

    /// How many items the next block of an array or map claims. The last block has none.
    #[inline]
    pub(super) fn block(&mut self) -> Result<usize, InputError> {
        let count = self.long()?;
        // A negative count is followed by the block's size in bytes, for readers that want to jump over it.
        if count < 0 {
            self.length()?;
        }
        Ok(usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX))
    }

    #[inline]
    fn length(&mut self) -> Result<usize, InputError> {
        let start = self.offset;
        match self.long()? {
            negative @ ..0 => Err(malformed(start, format!("a length is negative ({negative})"))),
            length => Ok(usize::try_from(length).unwrap_or(usize::MAX)),
        }
    }

    #[inline]
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let taken = self.bytes[self.offset..].get(..length)?;
        self.offset += length;
        Some(taken)
    }
}

#[cold]
fn truncated(offset: usize) -> InputError {
    Traced::new((DecodeErrorKind::Truncated, offset))
}

#[cold]
fn malformed(offset: usize, reason: String) -> InputError {
    Traced::new((DecodeErrorKind::Malformed(reason), offset))
}
