//! Finding the files that define or use a name, while parsing as few as possible.
//!
//! The first few keys are searched for as text, and only the files that mention them are outlined. Once many keys
//! have been asked for, it is cheaper to outline every file and keep an index.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use super::file::File;
use super::storage::Storage;
use super::text_search::TextSearch;
use crate::base::{RelPath, parallel};
use crate::formats::Format;

const TEXT_SEARCHES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Link {
    Defines,
    Uses,
}

/// Each list is sorted by path.
type Index = HashMap<(Link, Box<str>), Vec<Arc<File>>>;

pub(super) struct Query<'a> {
    pub(super) link: Link,
    pub(super) keys: &'a [&'a str],
    /// Only the files below it are wanted, which costs nothing for those outside it.
    pub(super) folder: &'a RelPath,
    /// The files that mention one of these extensions are outlined too.
    pub(super) extensions: Option<&'a HashSet<Box<str>>>,
}

pub(super) struct LinkIndex {
    format: Format,
    pub(super) files: Vec<Arc<File>>,
    searched: Mutex<Index>,
    complete: OnceLock<Index>,
}

impl LinkIndex {
    pub(super) fn new(format: Format, files: Vec<Arc<File>>) -> Self {
        Self { format, files, searched: Mutex::default(), complete: OnceLock::new() }
    }

    pub(super) fn find(&self, storage: &Storage, query: &Query<'_>) -> Vec<Arc<File>> {
        let &Query { link, keys, folder, .. } = query;
        let look_up = |index: &Index| {
            let lists = keys.iter().filter_map(|&key| index.get(&(link, key.into())));
            lists.flat_map(|files| below(files, folder)).cloned().collect()
        };
        if self.complete.get().is_none() {
            let mut searched = self.searched.lock().unwrap_or_else(PoisonError::into_inner);
            let is_new = |key: &&str| !searched.contains_key(&(link, (*key).into()));
            let new: Vec<&str> = keys.iter().copied().filter(is_new).collect();
            if searched.len() + new.len() <= TEXT_SEARCHES {
                // Most runs search once, and then need not keep the texts. Avro goes on to search for the types it uses.
                let may_be_last = searched.is_empty() && self.format != Format::Avro;
                searched.extend(self.search(storage, &Query { keys: &new, ..*query }, may_be_last));
                return look_up(&searched);
            }
        }
        look_up(self.complete(storage))
    }

    /// Outlines every file. No text is searched after that.
    pub(super) fn complete(&self, storage: &Storage) -> &Index {
        self.complete.get_or_init(|| {
            storage.prefetch(&self.files);
            parallel::map_quick(&self.files, |file| storage.outline(file, self.format));
            let mut index = Index::default();
            for file in &self.files {
                for link in [Link::Defines, Link::Uses] {
                    for key in self.keys_of(storage, file, link) {
                        index.entry((link, key.as_str().into())).or_default().push(Arc::clone(file));
                    }
                }
            }
            sort_lists(index)
        })
    }

    fn search(&self, storage: &Storage, query: &Query<'_>, may_be_last: bool) -> Index {
        let &Query { link, keys, extensions, .. } = query;
        let mut index: Index = keys.iter().map(|&key| ((link, key.into()), Vec::new())).collect();
        if keys.is_empty() {
            return index;
        }
        storage.prefetch(&self.files);
        let search = TextSearch::new(self.format, keys, extensions);
        let linked_keys = |file: &Arc<File>| -> Vec<String> {
            let skimmed = if may_be_last {
                storage.skim(file, |text| search.rules_out(text))
            } else {
                None
            };
            let is_ruled_out = skimmed
                .unwrap_or_else(|| storage.peek(file).as_ref().is_ok_and(|source| search.rules_out(&source.text)));
            if is_ruled_out {
                return Vec::new();
            }
            let linked = self.keys_of(storage, file, link).iter();
            linked.filter(|key| keys.contains(&key.as_str())).cloned().collect()
        };
        for (file, keys) in self.files.iter().zip(parallel::map_quick(&self.files, linked_keys)) {
            for key in keys {
                index.entry((link, key.into())).or_default().push(Arc::clone(file));
            }
        }
        sort_lists(index)
    }

    fn keys_of<'a>(&self, storage: &Storage, file: &'a File, link: Link) -> &'a [String] {
        let outline = storage.outline(file, self.format);
        match link {
            Link::Defines => &outline.defines,
            Link::Uses => &outline.uses,
        }
    }
}

fn sort_lists(mut index: Index) -> Index {
    for files in index.values_mut() {
        files.sort_by(|one, other| one.path.cmp(&other.path));
    }
    index
}

fn below<'a>(sorted: &'a [Arc<File>], folder: &RelPath) -> &'a [Arc<File>] {
    if folder.is_root() {
        return sorted;
    }
    let prefix = format!("{folder}/");
    let rest = &sorted[sorted.partition_point(|file| file.path.as_str() < prefix.as_str())..];
    &rest[..rest.partition_point(|file| file.path.as_str().starts_with(&prefix))]
}
