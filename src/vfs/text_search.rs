//! Ruling a file out by its text alone. That is done only where no spelling of a key could hide in it.

use memchr::memmem::Finder;

use super::file::File;
use crate::formats::Format;

/// The ASCII words of a link key. The rest of it, such as a space or an accent, may be spelled in several ways.
pub(super) struct Words<'a>(Vec<Finder<'a>>);

impl<'a> Words<'a> {
    pub(super) fn of(key: &'a str) -> Self {
        // A name's last word is its most telling one.
        let words = key.rsplit(|character: char| !character.is_ascii_alphanumeric());
        Self(words.filter(|word| !word.is_empty()).map(Finder::new).collect())
    }

    pub(super) fn are_in(&self, text: &str) -> bool {
        let bytes = text.as_bytes();
        self.0.iter().all(|word| {
            let ends_there =
                |start: usize| !bytes.get(start + word.needle().len()).is_some_and(u8::is_ascii_alphanumeric);
            word.find_iter(bytes).any(ends_there)
        })
    }
}

/// Whether a word of the file may be written so that a search for it would miss it.
pub(super) fn hides_words(file: &File, text: &str, format: Format) -> bool {
    let text = text.as_bytes();
    *file.hides_words.get_or_init(|| has_escapes(text)) || (format == Format::Protobuf && joins_strings(text))
}

/// `\u0041`, `\U00000041`, `\x41`, `\101`, `%41`, or a line that YAML joins to the next.
fn has_escapes(text: &[u8]) -> bool {
    memchr::memchr2_iter(b'\\', b'%', text).any(|at| match text[at..] {
        [b'\\', b'u', b'0', b'0', b'2'..=b'7', ..] => true,
        [b'\\', b'U' | b'x' | b'X' | b'0'..=b'7' | b'\r' | b'\n', ..] => true,
        [b'%', b'3'..=b'7', low, ..] => low.is_ascii_hexdigit(),
        _ => false,
    })
}

/// Protobuf joins neighbouring strings: `"mon" "ey.proto"`. Only a join within a word matters.
fn joins_strings(text: &[u8]) -> bool {
    memchr::memchr2_iter(b'"', b'\'', text).any(|at| {
        let follows_word = text[..at].last().is_some_and(u8::is_ascii_alphanumeric);
        follows_word && matches!(text[at + 1..].trim_ascii_start(), [b'"' | b'\'', ..] | [b'/', b'/' | b'*', ..])
    })
}

/// The extensions of whatever may be a file's name in `text`, such as `inc` for `import "money.inc";`.
pub(super) fn extensions_in(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'.', text.as_bytes()).filter_map(|dot| {
        let rest = &text[dot + 1..];
        let length = rest
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_-~+".contains(byte) || *byte >= 0x80)
            .count();
        let ends_name = rest.as_bytes().get(length).is_none_or(|next| b"\"'#?,}] \t\r\n".contains(next));
        (ends_name && length > 0).then(|| &rest[..length])
    })
}
