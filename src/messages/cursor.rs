//! Reads the integers and byte runs that binary captures and prefixes are made of. `None` means too few bytes.

pub(super) struct Cursor<'a> {
    pub(super) rest: &'a [u8],
}

/// A 64-bit varint takes at most this many bytes.
pub(super) const VARINT_BYTES: usize = 10;

impl<'a> Cursor<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    pub(super) fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    pub(super) fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    pub(super) fn varint(&mut self) -> Option<u64> {
        let mut number = 0;
        for position in 0..VARINT_BYTES {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7F) << (7 * position);
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    pub(super) fn zigzag(&mut self) -> Option<i64> {
        let number = self.varint()?;
        Some((number >> 1).cast_signed() ^ -(number & 1).cast_signed())
    }

    /// A zigzag number that must not be negative.
    pub(super) fn length(&mut self) -> Option<usize> {
        usize::try_from(self.zigzag()?).ok()
    }

    /// A zigzag length and that many bytes.
    pub(super) fn sized(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?;
        self.take(length)
    }
}
