//! The files of one version of a repository or folder: the only way to read a schema.
//!
//! A tree is a layer of changes over another tree. The work tree and every earlier commit are layers over the
//! baseline, so a file that they share is read and scanned once.

mod file;
pub(crate) mod git;
mod kinds;
mod links;
mod open;

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

pub(crate) use self::file::{Content, File, Storage, read_file};
pub(crate) use self::kinds::{possible_formats, telling_format};
pub(crate) use self::links::Link;
use self::links::LinkIndex;
use crate::base::RelPath;
use crate::formats::Format;

#[derive(Clone)]
pub(crate) struct Tree {
    pub(crate) storage: Arc<Storage>,
    layer: Arc<Layer>,
    /// How many of the layer's steps apply.
    step: usize,
}

#[derive(Clone)]
enum Slot {
    Absent,
    File(Arc<File>),
    Symlink,
    Submodule,
}

impl Slot {
    fn file(&self) -> Option<&Arc<File>> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

struct Layer {
    under: Option<Tree>,
    /// What each step puts at a path, in the order of the steps, which count from 1.
    slots: HashMap<RelPath, Vec<(usize, Slot)>>,
    by_file_prefix: OnceLock<HashMap<Box<str>, Vec<RelPath>>>,
    links: [OnceLock<LinkIndex>; Format::ALL.len()],
}

impl Tree {
    fn layered(storage: &Arc<Storage>, under: Option<&Self>, steps: Vec<Vec<(RelPath, Slot)>>) -> Self {
        let mut slots = HashMap::<_, Vec<_>>::default();
        slots.reserve(steps.first().map_or(0, Vec::len));
        let step = steps.len();
        for (changes, number) in steps.into_iter().zip(1..) {
            for (path, slot) in changes {
                slots.entry(path).or_insert_with(|| Vec::with_capacity(1)).push((number, slot));
            }
        }
        let layer = Layer { under: under.cloned(), slots, by_file_prefix: OnceLock::new(), links: Default::default() };
        Self { storage: Arc::clone(storage), layer: Arc::new(layer), step }
    }

    /// The same layer with only its first `step` steps applied.
    pub(crate) fn at_step(&self, step: usize) -> Self {
        Self { step, ..self.clone() }
    }

    /// The layer's first step after this one that changes `path`.
    pub(crate) fn next_change(&self, path: &RelPath) -> Option<usize> {
        let steps = self.layer.slots.get(path)?;
        steps
            .get(steps.partition_point(|(step, _)| *step <= self.step))
            .map(|(step, _)| *step)
    }

    /// The paths where this tree may differ from the one under it, sorted.
    pub(crate) fn changed_paths(&self) -> Vec<RelPath> {
        sorted(self.layer.slots.keys().cloned())
    }

    pub(crate) fn file(&self, path: &RelPath) -> Option<&Arc<File>> {
        self.slot(path)?.file()
    }

    pub(crate) fn read(&self, path: &RelPath) -> Option<Content> {
        self.file(path).map(|file| self.storage.read(file).clone())
    }

    /// Like [`Self::read`], and also reads the checked-out files of a submodule, which no tree lists.
    pub(crate) fn read_reference(&self, path: &RelPath) -> Option<Content> {
        self.read(path).or_else(|| {
            let submodule = path
                .ancestors()
                .find(|folder| matches!(self.slot(folder), Some(Slot::Submodule)))?;
            Some(self.storage.read(&*self.storage.unlisted(path, &[submodule])?).clone())
        })
    }

    /// The files whose paths are `wanted`, sorted.
    pub(crate) fn paths(&self, wanted: impl Fn(&RelPath) -> bool) -> Vec<RelPath> {
        sorted(
            self.every_path()
                .filter(|path| wanted(path) && self.file(path).is_some())
                .cloned(),
        )
    }

    /// Whether any file's path is `wanted`; asked in no fixed order.
    pub(crate) fn any_path(&self, wanted: impl Fn(&RelPath) -> bool) -> bool {
        self.every_path().any(|path| self.file(path).is_some() && wanted(path))
    }

    pub(crate) fn symlinks(&self) -> Vec<RelPath> {
        sorted(
            self.every_path()
                .filter(|path| matches!(self.slot(path), Some(Slot::Symlink)))
                .cloned(),
        )
    }

    /// The files whose [`RelPath::file_prefix`] is `key`, sorted.
    pub(crate) fn named(&self, key: &str) -> Vec<RelPath> {
        let named = self.layers().filter_map(|layer| layer.by_file_prefix().get(key)).flatten();
        sorted(named.filter(|path| self.file(path).is_some()).cloned())
    }

    /// The files that, read as `format`, define or use any of `keys`, sorted.
    pub(crate) fn linked(&self, format: Format, link: Link, keys: &[&str]) -> Vec<RelPath> {
        let found = self
            .layers()
            .flat_map(|layer| layer.links(format).find(&self.storage, link, keys));
        let current = |file: &Arc<File>| self.file(&file.path).is_some_and(|own| Arc::ptr_eq(own, file));
        sorted(found.filter(current).map(|file| file.path.clone()))
    }

    fn slot(&self, path: &RelPath) -> Option<&Slot> {
        let own = self.layer.slots.get(path).and_then(|steps| {
            steps[..steps.partition_point(|(step, _)| *step <= self.step)]
                .last()
                .map(|(_, slot)| slot)
        });
        own.or_else(|| self.layer.under.as_ref()?.slot(path))
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        std::iter::successors(Some(&*self.layer), |layer| layer.under.as_ref().map(|tree| &*tree.layer))
    }

    fn every_path(&self) -> impl Iterator<Item = &RelPath> {
        self.layers().flat_map(|layer| layer.slots.keys())
    }
}

impl Layer {
    fn by_file_prefix(&self) -> &HashMap<Box<str>, Vec<RelPath>> {
        self.by_file_prefix.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::default();
            for path in self.slots.keys() {
                index.entry(path.file_prefix().into()).or_default().push(path.clone());
            }
            index
        })
    }

    fn links(&self, format: Format) -> &LinkIndex {
        self.links[format as usize].get_or_init(|| {
            let possible = self.slots.iter().filter(|(path, _)| possible_formats(path).contains(&format));
            // A lock file or fixture can have thousands of old versions, none of which is worth reading.
            let kept = possible.filter(|(path, steps)| steps.len() == 1 || !self.is_data_underneath(path, format));
            LinkIndex::new(
                format,
                kept.flat_map(|(_, steps)| steps)
                    .filter_map(|(_, slot)| slot.file().cloned())
                    .collect(),
            )
        })
    }

    fn is_data_underneath(&self, path: &RelPath, format: Format) -> bool {
        let content = self
            .under
            .as_ref()
            .filter(|_| telling_format(path).is_none())
            .and_then(|tree| tree.read(path));
        content.is_some_and(|content| content.is_ok_and(|source| !format.recognises(&source)))
    }
}

fn sorted(paths: impl Iterator<Item = RelPath>) -> Vec<RelPath> {
    let mut paths: Vec<RelPath> = paths.collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}
