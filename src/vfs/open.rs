//! Trees from git and from a folder.

use std::sync::Arc;

use foldhash::HashSet;
use walkdir::{DirEntry, WalkDir};

use super::file::Origin;
use super::{File, Slot, Storage, Tree};
use crate::base::RelPath;
use crate::base::error::{Error, Result};
use crate::vfs::git::{Change, Checkout, Entry, Git, ObjectId};

impl Tree {
    /// The tree of `commit`, and over it the work tree or, if `staged`, the index.
    pub(crate) fn checkout(storage: &Arc<Storage>, git: &Git, commit: &str, staged: bool) -> Result<(Self, Self)> {
        let Checkout { files, on_disk, others } = git.checkout(commit, staged)?;
        let dirty: HashSet<&RelPath> = on_disk.iter().map(|(path, _)| path).collect();
        let origin = |path: &RelPath, id| if dirty.contains(path) { Origin::Blob(id) } else { Origin::CheckedOut(id) };
        let baseline = Self::layered(storage, None, vec![slots(files, origin)]);
        let changes = match staged {
            true => slots(others, |_, id| Origin::Blob(id)),
            false => slots([on_disk, others].concat(), |_, id| Origin::CheckedOut(id)),
        };
        let candidate = Self::layered(storage, Some(&baseline), vec![changes]);
        Ok((baseline, candidate))
    }

    /// The commits before this tree's, one step each; see [`Self::at_step`].
    pub(crate) fn with_past(&self, steps: Vec<Vec<Change>>) -> Self {
        let steps = steps
            .into_iter()
            .map(|changes| slots(changes, |_, id| Origin::Blob(id)))
            .collect();
        Self::layered(&self.storage, Some(self), steps)
    }

    /// The files below `folder` on disk. Folders that cannot be read are returned beside them.
    pub(crate) fn walk(storage: &Arc<Storage>, folder: &RelPath) -> (Self, Option<Error>) {
        let (mut files, mut failure) = (Vec::new(), None);
        for found in WalkDir::new(storage.root.on_disk(folder))
            .into_iter()
            .filter_entry(|entry| !is_clutter(entry))
        {
            match found {
                Ok(entry) => files.extend(storage.root.inside(entry.path()).and_then(|path| match entry.file_type() {
                    kind if kind.is_file() => Some((path.clone(), Slot::File(File::new(path, Origin::Disk)))),
                    kind => kind.is_symlink().then_some((path, Slot::Symlink)),
                })),
                Err(error) => failure = Some(Error::new(error.to_string()).help("check the folder's permissions")),
            }
        }
        (Self::layered(storage, None, vec![files]), failure)
    }
}

fn slots(changes: Vec<Change>, origin: impl Fn(&RelPath, ObjectId) -> Origin) -> Vec<(RelPath, Slot)> {
    let slot = |path: &RelPath, entry| match entry {
        Entry::Absent => Slot::Absent,
        Entry::Symlink => Slot::Symlink,
        Entry::Submodule => Slot::Submodule,
        Entry::File(id) => Slot::File(File::new(path.clone(), id.map_or(Origin::Disk, |id| origin(path, id)))),
    };
    changes
        .into_iter()
        .map(|(path, entry)| (path.clone(), slot(&path, entry)))
        .collect()
}

/// With no git to say what is ignored: hidden folders, installed packages, and caches that declare themselves.
fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && entry.file_type().is_dir()
        && (name.starts_with('.') || name == "node_modules" || entry.path().join("CACHEDIR.TAG").exists())
}
