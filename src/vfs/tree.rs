//! One version of the files, as a layer of changes over another version.
//!
//! The work tree and every earlier commit are layers over the baseline, so a file that they share is read and
//! scanned once. Symbolic links are followed as long as they stay in the tree.

use std::path::Path;
use std::sync::Arc;

use super::file::{Content, File};
use super::layer::{Layer, Slot};
use super::link_index::{Link, LinkIndex, Query};
use super::storage::Storage;
use crate::base::RelPath;
use crate::base::error::{Error, Result};
use crate::formats::Format;

/// As many links as Linux follows in one path.
const LINKS_IN_A_PATH: usize = 40;

#[derive(Clone)]
pub(crate) struct Tree {
    pub(crate) storage: Arc<Storage>,
    layer: Arc<Layer>,
    /// How many of the layer's steps apply.
    step: usize,
    under: Option<Arc<Tree>>,
}

/// A second path to a file, through a link to it or to a folder above it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Alias {
    pub(crate) path: RelPath,
    pub(crate) target: RelPath,
}

impl Tree {
    pub(super) fn layered(storage: &Arc<Storage>, under: Option<&Self>, layer: Arc<Layer>) -> Self {
        Self { storage: Arc::clone(storage), step: layer.steps, layer, under: under.cloned().map(Arc::new) }
    }

    /// The same layer with only its first `step` steps applied.
    pub(crate) fn at_step(&self, step: usize) -> Self {
        Self { step, ..self.clone() }
    }

    /// The layer's first step after this one that changes `path`.
    pub(crate) fn next_change(&self, path: &RelPath) -> Option<usize> {
        self.layer.next_change(path, self.step)
    }

    /// The paths where this tree may differ from the one under it, sorted.
    pub(crate) fn changed_paths(&self) -> Vec<RelPath> {
        sorted(self.layer.paths().cloned())
    }

    /// The file that `path` leads to. Its own path differs where a link was followed.
    pub(crate) fn file(&self, path: &RelPath) -> Option<&Arc<File>> {
        match self.slot(path) {
            Some(Slot::File(file)) => Some(file),
            _ if self.is_plain() => None,
            _ => {
                let target = self.resolve(path)?;
                match self.slot(&target) {
                    None if target != *path => self.file_in_submodule(&target).ok().flatten(),
                    slot => slot?.file(),
                }
            }
        }
    }

    pub(crate) fn read(&self, path: &RelPath) -> Option<Content> {
        self.file(path).map(|file| self.storage.read(file).clone())
    }

    /// Like [`Self::read`], and also reads the files of submodules, which no tree lists.
    pub(crate) fn read_reference(&self, path: &RelPath) -> Option<Content> {
        match self.read(path) {
            None if !self.is_plain() => {
                let file = self.file_in_submodule(&self.resolve(path)?);
                let file = file.map_err(|error| self.storage.fail(error)).ok()??;
                Some(self.storage.read(file).clone())
            }
            content => content,
        }
    }

    /// Where `path` leads, whether or not anything is there. `None` if a link leaves the tree, or links go round.
    pub(crate) fn resolve(&self, path: &RelPath) -> Option<RelPath> {
        let mut ahead: Vec<String> = path.parts().rev().map(str::to_owned).collect();
        let (mut reached, mut links) = (RelPath::default(), 0);
        while let Some(part) = ahead.pop() {
            let next = reached.join(&part)?;
            let Some(Slot::Symlink(link)) = self.slot(&next) else {
                reached = next;
                continue;
            };
            links += 1;
            let mut target = self.storage.link_target(link).filter(|_| links <= LINKS_IN_A_PATH)?.to_owned();
            if Path::new(&target).is_absolute() {
                target = self.storage.root.inside(Path::new(&target))?.to_string();
                reached = RelPath::default();
            }
            ahead.extend(target.rsplit('/').map(str::to_owned));
        }
        Some(reached)
    }

    /// The files and the links to files whose paths are `wanted`, sorted.
    pub(crate) fn paths(&self, wanted: impl Fn(&RelPath) -> bool) -> Vec<RelPath> {
        sorted(self.every_path().filter(|path| wanted(path) && self.lists(path)).cloned())
    }

    /// Whether any file's path is `wanted`; asked in no fixed order.
    pub(crate) fn any_path(&self, mut wanted: impl FnMut(&RelPath) -> bool) -> bool {
        self.every_path().any(|path| self.lists(path) && wanted(path))
    }

    pub(crate) fn is_symlink(&self, path: &RelPath) -> bool {
        matches!(self.slot(path), Some(Slot::Symlink(_)))
    }

    /// Whether a submodule is recorded at `path`, as a repository that merely lies there is not.
    pub(crate) fn pins_submodule(&self, path: &RelPath) -> bool {
        matches!(self.slot(path), Some(Slot::Submodule(submodule)) if submodule.commit.is_some())
    }

    fn is_submodule(&self, path: &RelPath) -> bool {
        matches!(self.slot(path), Some(Slot::Submodule(_)))
    }

    pub(crate) fn symlinks(&self) -> Vec<RelPath> {
        sorted(self.indirect_paths().filter(|path| self.is_symlink(path)).cloned())
    }

    /// The files of each submodule that was cloned.
    pub(crate) fn submodules(&self) -> Vec<Self> {
        let paths = sorted(self.indirect_paths().cloned());
        let trees = paths.iter().filter_map(|path| self.submodule(path));
        trees
            .filter_map(|tree| tree.map_err(|error| self.storage.fail(error)).ok()?)
            .collect()
    }

    /// If a submodule is at `path`: its files, with paths from this tree's root, or `None` if it was never cloned.
    pub(crate) fn submodule(&self, path: &RelPath) -> Option<Result<Option<Self>>> {
        let Slot::Submodule(submodule) = self.slot(path)? else { return None };
        let layer = submodule.files(&self.storage).clone();
        Some(layer.map(|layer| layer.map(|layer| Self::layered(&self.storage, None, layer))))
    }

    /// Every path to a file that goes through one link.
    pub(crate) fn aliases(&self) -> Vec<Alias> {
        let (mut aliases, mut files) = (Vec::new(), None);
        for link in self.symlinks() {
            let Some(target) = self.resolve(&link) else { continue };
            if self.file(&link).is_some() {
                aliases.push(Alias { path: link, target });
            } else if link.below(&target).is_none() {
                let files = files.get_or_insert_with(|| self.paths(|_| true));
                let prefix = format!("{target}/");
                for file in &files[files.partition_point(|file| file.as_str() < prefix.as_str())..] {
                    let Some(path) = file.as_str().strip_prefix(&prefix).and_then(|rest| link.join(rest)) else {
                        break;
                    };
                    aliases.extend(self.resolve(file).map(|target| Alias { path, target }));
                }
            }
        }
        aliases
    }

    /// The files whose [`RelPath::file_prefix`] is `key`, sorted.
    pub(crate) fn named(&self, key: &str) -> Vec<RelPath> {
        self.named_below(key, &RelPath::default())
    }

    pub(crate) fn named_below(&self, key: &str, folder: &RelPath) -> Vec<RelPath> {
        let named = self.levels().flat_map(|tree| tree.layer.named(key, folder));
        sorted(named.filter(|path| self.lists(path)).cloned())
    }

    /// The files that, read as `format`, define or use any of `keys`, sorted.
    pub(crate) fn linked(&self, format: Format, link: Link, keys: &[&str]) -> Vec<RelPath> {
        self.linked_below(format, link, keys, &RelPath::default())
    }

    pub(crate) fn linked_below(&self, format: Format, link: Link, keys: &[&str], folder: &RelPath) -> Vec<RelPath> {
        let extensions = (link == Link::Uses).then(|| self.layer.other_extensions(self.every_path()));
        let query = Query { link, keys, folder, extensions };
        let files = self
            .levels()
            .flat_map(|tree| tree.link_index(format).find(&self.storage, &query));
        sorted(files.filter(|file| self.holds(file)).map(|file| file.path.clone()))
    }

    /// The files that [`Self::linked`] looks through.
    pub(crate) fn indexed(&self, format: Format) -> impl Iterator<Item = &Arc<File>> {
        self.levels()
            .flat_map(move |tree| &tree.link_index(format).files)
            .filter(|file| self.holds(file))
    }

    /// Parses every file, so that no answer rests on a text search.
    #[cfg(test)]
    pub(crate) fn index_whole(&self) {
        for (tree, format) in self.levels().flat_map(|tree| Format::ALL.map(|format| (tree, format))) {
            tree.link_index(format).complete(&self.storage);
        }
    }

    fn file_in_submodule(&self, path: &RelPath) -> Result<Option<&Arc<File>>> {
        let mut folders: Vec<RelPath> = path.ancestors().collect();
        let mut inside: Option<&Layer> = None;
        while let Some(folder) = folders.pop() {
            let slot = match inside {
                Some(layer) => layer.slot(&folder, layer.steps),
                None => self.slot(&folder),
            };
            let Some(Slot::Submodule(submodule)) = slot else { continue };
            match submodule.files(&self.storage).as_ref().map_err(Clone::clone)? {
                Some(layer) => inside = Some(layer),
                None if self.moves_submodule(&folder) => {
                    let message = format!("a schema reaches into the submodule {folder}, which is not checked out");
                    return Err(Error::io(message).help("get it:\ngit submodule update --init"));
                }
                None => return Ok(None),
            }
        }
        Ok(inside.and_then(|layer| layer.slot(path, layer.steps)?.file()))
    }

    /// Whether this tree has the submodule at another commit than the tree under it.
    fn moves_submodule(&self, path: &RelPath) -> bool {
        self.layer.slot(path, self.step).is_some() && self.under.as_ref().is_some_and(|under| under.is_submodule(path))
    }

    fn link_index(&self, format: Format) -> &LinkIndex {
        self.layer.links(format, |path| {
            let file = self.under.as_ref().and_then(|under| under.file(path));
            file.is_some_and(|file| self.storage.peek(file).as_ref().is_ok_and(|source| !format.recognises(source)))
        })
    }

    fn slot(&self, path: &RelPath) -> Option<&Slot> {
        self.levels().find_map(|tree| tree.layer.slot(path, tree.step))
    }

    /// Whether `path` itself is a file, or a link to one.
    fn lists(&self, path: &RelPath) -> bool {
        match self.slot(path) {
            Some(Slot::File(_)) => true,
            Some(Slot::Symlink(_)) => self.file(path).is_some(),
            _ => false,
        }
    }

    /// Whether this version of the file is the tree's.
    fn holds(&self, file: &Arc<File>) -> bool {
        self.slot(&file.path)
            .and_then(Slot::file)
            .is_some_and(|held| Arc::ptr_eq(held, file))
    }

    /// Whether there are no links and no submodules.
    fn is_plain(&self) -> bool {
        self.indirect_paths().next().is_none()
    }

    /// This tree and each one under it.
    fn levels(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |tree| tree.under.as_deref())
    }

    fn every_path(&self) -> impl Iterator<Item = &RelPath> {
        self.levels().flat_map(|tree| tree.layer.paths())
    }

    fn indirect_paths(&self) -> impl Iterator<Item = &RelPath> {
        self.levels().flat_map(|tree| &tree.layer.indirect)
    }
}

fn sorted(paths: impl Iterator<Item = RelPath>) -> Vec<RelPath> {
    let mut paths: Vec<RelPath> = paths.collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}
