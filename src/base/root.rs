use std::path::{Component, Path, PathBuf};

use super::RelPath;

/// Where a run's root lies on disk, and where the user stands. Both paths are canonical.
#[derive(Clone, Debug)]
pub(crate) struct Root {
    root: PathBuf,
    absolute_root: RelPath,
    absolute_working_folder: RelPath,
}

impl Root {
    pub(crate) fn new(root: PathBuf, working_folder: &Path) -> Self {
        Self { absolute_root: slashed(&root), absolute_working_folder: slashed(working_folder), root }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn on_disk(&self, path: &RelPath) -> PathBuf {
        path.on_disk(&self.root)
    }

    /// `None` if the canonical path `absolute` lies outside the root.
    pub(crate) fn inside(&self, absolute: &Path) -> Option<RelPath> {
        absolute.strip_prefix(&self.root).ok().map(slashed)
    }

    /// The path as reports give it: from the working folder, with `/`.
    pub(crate) fn show(&self, path: &RelPath) -> String {
        let absolute = self.absolute_root.join(path.as_str());
        absolute.map_or_else(|| path.to_string(), |absolute| absolute.seen_from(&self.absolute_working_folder))
    }
}

fn slashed(path: &Path) -> RelPath {
    let named = path.components().filter(|part| !matches!(part, Component::RootDir));
    RelPath::new(
        &named
            .map(|part| RelPath::spell(part.as_os_str().as_encoded_bytes().to_vec()))
            .collect::<Vec<_>>()
            .join("/"),
    )
}
