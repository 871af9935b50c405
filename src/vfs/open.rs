//! Trees from git and from a folder.

use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::git::{Change, Checkout, Entry, Origin};
use super::layer::Layer;
use super::storage::Storage;
use super::tree::Tree;
use crate::base::RelPath;
use crate::base::error::Error;

impl Tree {
    /// The baseline's tree, and the candidate's over it.
    pub(crate) fn of_checkout(storage: &Arc<Storage>, checkout: Checkout) -> (Self, Self) {
        let baseline = Self::layered(storage, None, Arc::new(Layer::new(vec![checkout.base])));
        let candidate = Self::layered(storage, Some(&baseline), Arc::new(Layer::new(vec![checkout.changes])));
        (baseline, candidate)
    }

    /// The commits before this tree's, one step each; see [`Self::at_step`].
    pub(crate) fn with_past(&self, steps: Vec<Vec<Change>>) -> Self {
        Self::layered(&self.storage, Some(self), Arc::new(Layer::new(steps)))
    }

    /// The files below `folder` on disk. Folders that cannot be read are returned beside them.
    pub(crate) fn walk(storage: &Arc<Storage>, folder: &RelPath) -> (Self, Option<Error>) {
        let (mut files, mut failure) = (Vec::new(), None);
        let entries = WalkDir::new(storage.root.on_disk(folder)).into_iter();
        for entry in entries.filter_entry(|entry| !is_clutter(entry)) {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    failure = Some(Error::io(error.to_string()).help("check the folder's permissions"));
                    continue;
                }
            };
            let Some(path) = storage.root.inside(entry.path()) else { continue };
            if entry.file_type().is_file() {
                files.push((path, Entry::File(Origin::Disk)));
            } else if entry.file_type().is_symlink() {
                files.push((path, Entry::Symlink(Origin::Disk)));
            }
        }
        (Self::layered(storage, None, Arc::new(Layer::new(vec![files]))), failure)
    }

    /// The files at or below `paths` that git ignores.
    pub(crate) fn of_ignored(storage: &Arc<Storage>, paths: &[RelPath]) -> Self {
        // Git refuses a path inside a submodule, where nothing of this repository's is ignored.
        let list = |path| storage.git.as_ref()?.ignored_files(path).ok();
        let files = paths.iter().filter_map(list).flatten().collect();
        Self::layered(storage, None, Arc::new(Layer::new(vec![files])))
    }
}

/// With no git to say what is ignored: hidden folders, installed packages, and caches that declare themselves.
fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && entry.file_type().is_dir()
        && (name.starts_with('.') || name == "node_modules" || entry.path().join("CACHEDIR.TAG").exists())
}
