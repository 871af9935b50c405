//! What stands at each path of a tree, as changes over the layer beneath.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::file::File;
use super::git::{Change, Entry, ObjectId};
use super::kinds::{possible_formats, telling_format};
use super::link_index::LinkIndex;
use super::storage::Storage;
use crate::base::RelPath;
use crate::base::error::Result;
use crate::formats::Format;

/// Going through all paths so many times costs less than indexing them, and most runs ask for fewer names.
const SCANS_FOR_NAMES: usize = 16;

pub(super) enum Slot {
    Absent,
    File(Arc<File>),
    /// The file holds the link's target.
    Symlink(Arc<File>),
    Submodule(Box<Submodule>),
}

/// A submodule at one commit. Its files are listed only once something reaches into it.
pub(super) struct Submodule {
    path: RelPath,
    /// `None` for the one that is checked out.
    pub(super) commit: Option<ObjectId>,
    /// The layer is `None` if the submodule was never cloned.
    files: OnceLock<Result<Option<Arc<Layer>>>>,
}

pub(super) struct Layer {
    /// What each step puts at a path, in the order of the steps, which count from 1.
    slots: HashMap<RelPath, Vec<(usize, Slot)>>,
    pub(super) steps: usize,
    /// The paths that are a link or a submodule at some step.
    pub(super) indirect: Vec<RelPath>,
    names_asked: AtomicUsize,
    by_file_prefix: OnceLock<HashMap<Box<str>, Vec<RelPath>>>,
    other_extensions: OnceLock<HashSet<Box<str>>>,
    links: [OnceLock<LinkIndex>; Format::ALL.len()],
}

impl Slot {
    fn new(path: &RelPath, entry: Entry) -> Self {
        match entry {
            Entry::Absent => Self::Absent,
            Entry::File(origin) => Self::File(File::new(path.clone(), origin)),
            Entry::Symlink(origin) => Self::Symlink(File::new(path.clone(), origin)),
            Entry::Submodule(commit) => {
                Self::Submodule(Box::new(Submodule { path: path.clone(), commit, files: OnceLock::new() }))
            }
        }
    }

    pub(super) fn file(&self) -> Option<&Arc<File>> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

impl Submodule {
    pub(super) fn files(&self, storage: &Storage) -> &Result<Option<Arc<Layer>>> {
        self.files.get_or_init(|| {
            let Some(git) = &storage.git else { return Ok(None) };
            let files = git.submodule_files(&self.path, self.commit.as_deref())?;
            Ok(files.map(|files| Arc::new(Layer::new(vec![files]))))
        })
    }
}

impl Layer {
    pub(super) fn new(steps: Vec<Vec<Change>>) -> Self {
        let mut slots = HashMap::<_, Vec<_>>::default();
        slots.reserve(steps.first().map_or(0, Vec::len));
        let (count, mut indirect) = (steps.len(), Vec::new());
        for (changes, step) in steps.into_iter().zip(1..) {
            for (path, entry) in changes {
                let slot = Slot::new(&path, entry);
                if matches!(slot, Slot::Symlink(_) | Slot::Submodule(_)) {
                    indirect.push(path.clone());
                }
                slots.entry(path).or_insert_with(|| Vec::with_capacity(1)).push((step, slot));
            }
        }
        Self {
            slots,
            steps: count,
            indirect,
            names_asked: AtomicUsize::new(0),
            by_file_prefix: OnceLock::new(),
            other_extensions: OnceLock::new(),
            links: Default::default(),
        }
    }

    /// What the first `step` steps leave at `path`; `None` if they do not touch it.
    pub(super) fn slot(&self, path: &RelPath, step: usize) -> Option<&Slot> {
        let history = self.slots.get(path)?;
        let applied = &history[..history.partition_point(|(made, _)| *made <= step)];
        applied.last().map(|(_, slot)| slot)
    }

    /// The first step after `step` that changes `path`.
    pub(super) fn next_change(&self, path: &RelPath, step: usize) -> Option<usize> {
        let history = self.slots.get(path)?;
        history
            .get(history.partition_point(|(made, _)| *made <= step))
            .map(|(made, _)| *made)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.slots.keys()
    }

    pub(super) fn named(&self, prefix: &str, folder: &RelPath) -> Vec<&RelPath> {
        let start = if folder.is_root() { String::new() } else { format!("{folder}/") };
        let is_below = |path: &&RelPath| path.as_str().starts_with(&start);
        if self.names_asked.fetch_add(1, Ordering::Relaxed) < SCANS_FOR_NAMES {
            return self
                .paths()
                .filter(|path| path.file_prefix() == prefix)
                .filter(is_below)
                .collect();
        }
        let index = self.by_file_prefix.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::default();
            for path in self.paths() {
                index.entry(path.file_prefix().into()).or_default().push(path.clone());
            }
            for paths in index.values_mut() {
                paths.sort_unstable();
            }
            index
        });
        let paths = index.get(prefix).map_or(&[][..], Vec::as_slice);
        let from_start = &paths[paths.partition_point(|path| path.as_str() < start.as_str())..];
        from_start.iter().take_while(is_below).collect()
    }

    /// The extensions that no format has, among the `paths` of this layer and those beneath it.
    pub(super) fn other_extensions<'a>(&self, paths: impl Iterator<Item = &'a RelPath>) -> &HashSet<Box<str>> {
        self.other_extensions.get_or_init(|| {
            let others = paths.filter(|path| possible_formats(path).is_empty());
            others
                .filter_map(RelPath::extension)
                .collect::<HashSet<_>>()
                .into_iter()
                .map(Box::from)
                .collect()
        })
    }

    /// `is_data` says of a path whether it is no schema beneath this layer.
    pub(super) fn links(&self, format: Format, is_data: impl Fn(&RelPath) -> bool) -> &LinkIndex {
        self.links[format as usize].get_or_init(|| {
            let mut files = Vec::new();
            for (path, history) in &self.slots {
                if !possible_formats(path).contains(&format) {
                    continue;
                }
                // A lock file or fixture can have thousands of old versions, none of which is worth reading.
                if history.len() > 1 && telling_format(path).is_none() && is_data(path) {
                    continue;
                }
                files.extend(history.iter().filter_map(|(_, slot)| slot.file()).cloned());
            }
            LinkIndex::new(format, files)
        })
    }
}
