//! Ruling a file out by its text alone. That is done only where no spelling of a key could hide in it.

use foldhash::HashSet;
use memchr::memmem::Finder;

use crate::formats::Format;

pub(super) struct TextSearch<'a> {
    format: Format,
    keys: Vec<Words<'a>>,
    /// A file that mentions one of these may refer to a file that no index covers.
    extensions: Option<&'a HashSet<Box<str>>>,
}

impl<'a> TextSearch<'a> {
    pub(super) fn new(format: Format, keys: &[&'a str], extensions: Option<&'a HashSet<Box<str>>>) -> Self {
        let extensions = extensions.filter(|extensions| !extensions.is_empty());
        Self { format, keys: keys.iter().map(|key| Words::of(key)).collect(), extensions }
    }

    pub(super) fn rules_out(&self, text: &str) -> bool {
        let hides_words =
            || has_escapes(text.as_bytes()) || (self.format == Format::Protobuf && joins_strings(text.as_bytes()));
        let names_other_file = || {
            self.extensions
                .is_some_and(|known| extensions_in(text).any(|extension| known.contains(extension)))
        };
        !self.keys.iter().any(|words| words.are_in(text)) && !hides_words() && !names_other_file()
    }
}

/// The ASCII words of a link key. The rest of it, such as a space or an accent, may be spelled in several ways.
struct Words<'a>(Vec<Finder<'a>>);

impl<'a> Words<'a> {
    fn of(key: &'a str) -> Self {
        // A name's last word is its most telling one.
        let words = key.rsplit(|character: char| !character.is_ascii_alphanumeric());
        Self(words.filter(|word| !word.is_empty()).map(Finder::new).collect())
    }

    fn are_in(&self, text: &str) -> bool {
        let bytes = text.as_bytes();
        self.0.iter().all(|word| {
            let ends_there =
                |start: usize| !bytes.get(start + word.needle().len()).is_some_and(u8::is_ascii_alphanumeric);
            word.find_iter(bytes).any(ends_there)
        })
    }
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
fn extensions_in(text: &str) -> impl Iterator<Item = &str> {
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
