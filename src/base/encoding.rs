//! Files as editors save them: with a byte order mark, or as UTF-16.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8 { mark: bool },
    Utf16 { big_endian: bool, mark: bool },
}

impl Encoding {
    pub(crate) const PLAIN: Self = Self::Utf8 { mark: false };

    pub(crate) fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => Self::Utf8 { mark: true },
            [0xFF, 0xFE, ..] => Self::Utf16 { big_endian: false, mark: true },
            [0xFE, 0xFF, ..] => Self::Utf16 { big_endian: true, mark: true },
            // Every schema starts with ASCII, which in UTF-16 has a zero byte on one side.
            [1..=0x7F, 0, ..] => Self::Utf16 { big_endian: false, mark: false },
            [0, 1..=0x7F, ..] => Self::Utf16 { big_endian: true, mark: false },
            _ => Self::PLAIN,
        }
    }

    /// The text without its mark, or else the text that comes before the first fault.
    pub(super) fn decode(self, mut bytes: Vec<u8>) -> Result<String, String> {
        bytes.drain(..self.mark().len());
        let Self::Utf16 { big_endian, .. } = self else {
            return String::from_utf8(bytes).map_err(|error| {
                String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into_owned()
            });
        };
        let (pairs, odd_byte) = bytes.as_chunks::<2>();
        let units = pairs
            .iter()
            .map(|&pair| if big_endian { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) });
        let mut text = String::with_capacity(pairs.len());
        for decoded in char::decode_utf16(units) {
            match decoded {
                Ok(character) => text.push(character),
                Err(_) => return Err(text),
            }
        }
        if odd_byte.is_empty() { Ok(text) } else { Err(text) }
    }

    /// The whole file that holds `text`, mark included.
    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        let mut bytes = self.mark().to_vec();
        match self {
            Self::Utf8 { .. } => bytes.extend(text.as_bytes()),
            Self::Utf16 { big_endian: true, .. } => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            Self::Utf16 { big_endian: false, .. } => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        }
        bytes
    }

    /// How many bytes of a file `prefix` takes up, mark included.
    pub(super) fn length_of(self, prefix: &str) -> usize {
        self.mark().len()
            + match self {
                Self::Utf8 { .. } => prefix.len(),
                Self::Utf16 { .. } => 2 * prefix.encode_utf16().count(),
            }
    }

    fn mark(self) -> &'static [u8] {
        match self {
            Self::Utf8 { mark: true } => &[0xEF, 0xBB, 0xBF],
            Self::Utf16 { big_endian: false, mark: true } => &[0xFF, 0xFE],
            Self::Utf16 { big_endian: true, mark: true } => &[0xFE, 0xFF],
            _ => &[],
        }
    }
}
