use std::any::Any;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::encoding::{self, Decoded, Encoding};
use super::{Profile, RelPath, limits};

/// A byte range of a [`Source`]'s decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Offsets fit in 32 bits because of [`limits::FILE_BYTES`].
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// The empty span at `offset`, where text can be inserted.
    pub(crate) fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub(crate) fn start(self) -> usize {
        self.start as usize
    }

    pub(crate) fn end(self) -> usize {
        self.end as usize
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// One version of one file, decoded. Line endings stay as they are, so that edits keep them.
pub(crate) struct Source {
    pub(crate) path: RelPath,
    pub(crate) text: String,
    pub(crate) encoding: Encoding,
    line_starts: OnceLock<Vec<u32>>,
    is_ascii: OnceLock<bool>,
    lines_hash: OnceLock<u64>,
    memos: Mutex<Vec<Memo>>,
}

struct Memo {
    profile: Option<Profile>,
    value: Arc<dyn Any + Send + Sync>,
}

/// A file that exists but cannot be read as text. `at` holds what could be read, and points at the fault.
#[derive(Clone, Debug)]
pub(crate) struct Unreadable {
    pub(crate) at: Location,
    pub(crate) reason: String,
    pub(crate) help: &'static str,
}

impl Unreadable {
    pub(crate) fn new(path: RelPath, reason: String, help: &'static str) -> Self {
        Self { at: Source::new(path, String::new()).at(Span::default()), reason, help }
    }

    pub(crate) fn too_large(path: RelPath) -> Self {
        let reason = format!("the file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
        Self::new(path, reason, "split the schema, or exclude the file if it is not one")
    }
}

impl Source {
    pub(crate) fn new(path: RelPath, text: String) -> Arc<Self> {
        Self::encoded(path, text, Encoding::PLAIN)
    }

    pub(crate) fn encoded(path: RelPath, text: String, encoding: Encoding) -> Arc<Self> {
        let (line_starts, is_ascii, lines_hash, memos) = Default::default();
        Arc::new(Self { path, text, encoding, line_starts, is_ascii, lines_hash, memos })
    }

    pub(crate) fn decode(path: RelPath, bytes: Vec<u8>) -> Result<Arc<Self>, Unreadable> {
        if bytes.len() as u64 > limits::FILE_BYTES {
            return Err(Unreadable::too_large(path));
        }
        let Decoded { text, encoding, is_malformed } = encoding::decode(&bytes);
        // Every schema starts with ASCII, which in UTF-16 has a zero byte on one side.
        if text.bytes().take(2).any(|byte| byte == 0) {
            let reason = "the file starts with a zero byte, as UTF-16 without a byte order mark does".to_owned();
            return Err(Unreadable::new(path, reason, "save the file as UTF-8"));
        }
        if is_malformed {
            let start = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let end = start + char::REPLACEMENT_CHARACTER.len_utf8();
            return Err(Unreadable {
                at: Self::new(path, text[..end].to_owned()).at(Span::new(start, end)),
                reason: "the file holds bytes that are neither UTF-8 nor UTF-16 text".to_owned(),
                help: "save the file as UTF-8",
            });
        }
        Ok(Self::encoded(path, text, encoding))
    }

    pub(crate) fn at(self: &Arc<Self>, span: Span) -> Location {
        Location { source: Arc::clone(self), span }
    }

    /// Computes a `T` for this file once: a file that many subjects share is then parsed once.
    pub(crate) fn memo<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        self.remember(None, compute)
    }

    /// Like [`Self::memo`], for a result that depends on the profile.
    pub(crate) fn memo_under<T: Any + Send + Sync>(&self, profile: Profile, compute: impl FnOnce() -> T) -> Arc<T> {
        self.remember(Some(profile), compute)
    }

    fn remember<T: Any + Send + Sync>(&self, profile: Option<Profile>, compute: impl FnOnce() -> T) -> Arc<T> {
        let memos = || self.memos.lock().unwrap_or_else(PoisonError::into_inner);
        for memo in memos().iter().filter(|memo| memo.profile == profile) {
            if let Ok(known) = Arc::clone(&memo.value).downcast() {
                return known;
            }
        }
        // The lock is not held here, since `compute` may ask for another memo.
        let value = Arc::new(compute());
        memos().push(Memo { profile, value: value.clone() });
        value
    }

    /// The line that holds `offset`, counted from 1.
    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= offset)
    }

    /// The column of `offset` in characters, counted from 1.
    pub(crate) fn column_of(&self, offset: usize) -> usize {
        let start = self.line(self.line_of(offset)).start();
        let before = &self.text[start..self.text.floor_char_boundary(offset)];
        // A minified file is one long line, which is not to be counted again for each finding.
        1 + if *self.is_ascii.get_or_init(|| self.text.is_ascii()) {
            before.len()
        } else {
            before.chars().count()
        }
    }

    /// Line `number`, counted from 1, without its ending.
    pub(crate) fn line(&self, number: usize) -> Span {
        let start_of = |index: usize| self.line_starts().get(index).map_or(self.text.len(), |&start| start as usize);
        let start = start_of(number - 1);
        Span::new(start, start + self.text[start..start_of(number)].trim_end_matches(['\r', '\n']).len())
    }

    /// The line ending that inserted text should use.
    pub(crate) fn newline(&self) -> &'static str {
        match &self.text.as_bytes()[self.line(1).end()..] {
            [b'\r', b'\n', ..] => "\r\n",
            [b'\r', ..] => "\r",
            _ => "\n",
        }
    }

    /// Each line without its ending. Unlike with [`str::lines`], a lone CR ends a line too.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &str> {
        let starts = self
            .line_starts()
            .iter()
            .take_while(|&&start| (start as usize) < self.text.len());
        (1..).zip(starts).map(|(number, _)| &self.text[self.line(number).range()])
    }

    /// Where `offset` lies in the file's bytes, as they are on disk.
    pub(crate) fn disk_offset(&self, offset: usize) -> usize {
        self.encoding.length_of(&self.text[..offset])
    }

    /// Whether both files say the same, whatever their encodings and line endings.
    pub(crate) fn same_text(&self, other: &Self) -> bool {
        if std::ptr::eq(self, other) || self.text == other.text {
            return true;
        }
        // Each of a thousand subjects may ask this of one large file, so a difference is not searched for again.
        self.lines_hash() == other.lines_hash() && self.lines().eq(other.lines())
    }

    fn lines_hash(&self) -> u64 {
        *self.lines_hash.get_or_init(|| {
            let mut hasher = foldhash::fast::FixedState::default().build_hasher();
            self.lines().for_each(|line| line.hash(&mut hasher));
            hasher.finish()
        })
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Source({})", self.path)
    }
}

/// A place in a file, which keeps that file's text alive.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Span,
}

impl Location {
    pub(crate) fn line(&self) -> usize {
        self.source.line_of(self.span.start())
    }

    pub(crate) fn column(&self) -> usize {
        self.source.column_of(self.span.start())
    }
}
