//! Files as editors save them: UTF-8 with or without a byte order mark, or UTF-16 with one.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8 { mark: bool },
    Utf16 { big_endian: bool },
}

pub(super) struct Decoded {
    /// Without the mark.
    pub(super) text: String,
    pub(super) encoding: Encoding,
    /// Some bytes were not text, and stand in `text` as U+FFFD.
    pub(super) is_malformed: bool,
}

pub(super) fn decode(bytes: &[u8]) -> Decoded {
    let (text, used, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let encoding = if used == encoding_rs::UTF_8 {
        Encoding::Utf8 { mark: text.len() < bytes.len() }
    } else {
        Encoding::Utf16 { big_endian: used == encoding_rs::UTF_16BE }
    };
    Decoded { text: text.into_owned(), encoding, is_malformed }
}

impl Encoding {
    pub(crate) const PLAIN: Self = Self::Utf8 { mark: false };

    /// The whole file that holds `text`, mark included.
    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        let mut bytes = self.mark().to_vec();
        match self {
            Self::Utf8 { .. } => bytes.extend(text.as_bytes()),
            Self::Utf16 { big_endian: true } => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            Self::Utf16 { big_endian: false } => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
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
            Self::Utf16 { big_endian: false } => &[0xFF, 0xFE],
            Self::Utf16 { big_endian: true } => &[0xFE, 0xFF],
            Self::Utf8 { mark: false } => &[],
        }
    }
}
