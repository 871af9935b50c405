//! Finding the files that define or use a name, while parsing as few as possible.
//!
//! The first few keys are searched for as text, and only the files that mention them are outlined. Once many keys
//! have been asked for, it is cheaper to outline every file and keep an index.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use memchr::memmem::Finder;

use super::{File, Storage};
use crate::base::parallel;
use crate::formats::Format;

const TEXT_SEARCHES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Link {
    Defines,
    Uses,
}

type Index = HashMap<(Link, Box<str>), Vec<Arc<File>>>;

pub(super) struct LinkIndex {
    format: Format,
    files: Vec<Arc<File>>,
    searched: Mutex<Index>,
    complete: OnceLock<Index>,
}

impl LinkIndex {
    pub(super) fn new(format: Format, files: Vec<Arc<File>>) -> Self {
        Self { format, files, searched: Mutex::default(), complete: OnceLock::new() }
    }

    pub(super) fn find(&self, storage: &Storage, link: Link, keys: &[&str]) -> Vec<Arc<File>> {
        let look_up = |index: &Index| {
            keys.iter()
                .filter_map(|&key| index.get(&(link, key.into())))
                .flatten()
                .cloned()
                .collect()
        };
        if self.complete.get().is_none() {
            let mut searched = self.searched.lock().unwrap_or_else(PoisonError::into_inner);
            let new: Vec<&str> = keys
                .iter()
                .copied()
                .filter(|&key| !searched.contains_key(&(link, key.into())))
                .collect();
            if searched.len() + new.len() <= TEXT_SEARCHES {
                searched.extend(self.search(storage, link, &new));
                return look_up(&searched);
            }
        }
        look_up(self.complete.get_or_init(|| self.index_all(storage)))
    }

    fn search(&self, storage: &Storage, link: Link, keys: &[&str]) -> Index {
        let mut index: Index = keys.iter().map(|&key| ((link, key.into()), Vec::new())).collect();
        if keys.is_empty() {
            return index;
        }
        storage.prefetch(&self.files);
        let words: Vec<Finder<'_>> = keys.iter().map(|key| Finder::new(longest_word(key))).collect();
        let linked_keys = |file: &Arc<File>| match storage.read(file) {
            Ok(source) if words.iter().any(|word| mentions(&source.text, word)) || has_escapes(file, &source.text) => {
                self.keys_of(storage, file, link)
                    .iter()
                    .filter(|key| keys.contains(&key.as_str()))
                    .cloned()
                    .collect()
            }
            _ => Vec::new(),
        };
        for (file, keys) in self.files.iter().zip(parallel::map_quick(&self.files, linked_keys)) {
            for key in keys {
                index.entry((link, key.into())).or_default().push(Arc::clone(file));
            }
        }
        index
    }

    fn index_all(&self, storage: &Storage) -> Index {
        storage.prefetch(&self.files);
        parallel::map(&self.files, |file| storage.outline(file, self.format));
        let mut index = Index::default();
        for (file, link) in self.files.iter().flat_map(|file| [(file, Link::Defines), (file, Link::Uses)]) {
            for key in self.keys_of(storage, file, link) {
                index.entry((link, key.as_str().into())).or_default().push(Arc::clone(file));
            }
        }
        index
    }

    fn keys_of<'a>(&self, storage: &Storage, file: &'a File, link: Link) -> &'a [String] {
        let outline = storage.outline(file, self.format);
        match link {
            Link::Defines => &outline.defines,
            Link::Uses => &outline.uses,
        }
    }
}

/// The rest of a key, such as a space or an accent, may be spelled in several ways.
fn longest_word(key: &str) -> &str {
    key.split(|character: char| !character.is_ascii_alphanumeric())
        .max_by_key(|word| word.len())
        .unwrap_or_default()
}

fn mentions(text: &str, word: &Finder<'_>) -> bool {
    let (bytes, length) = (text.as_bytes(), word.needle().len());
    length == 0
        || word
            .find_iter(bytes)
            .any(|at| !bytes.get(at + length).is_some_and(u8::is_ascii_alphanumeric))
}

/// Whether a letter or digit may be written as `\u0041`, `\x41`, `\101` or `%41`, where a text search would miss it.
fn has_escapes(file: &File, text: &str) -> bool {
    let escapes_ascii = |at: usize| match text.as_bytes()[at..] {
        [b'\\', b'u', b'0', b'0', b'3'..=b'7', ..] | [b'\\', b'x' | b'0' | b'1', ..] => true,
        [b'%', b'3'..=b'7', low, ..] => low.is_ascii_hexdigit(),
        _ => false,
    };
    *file
        .has_escapes
        .get_or_init(|| memchr::memchr2_iter(b'\\', b'%', text.as_bytes()).any(escapes_ascii))
}
