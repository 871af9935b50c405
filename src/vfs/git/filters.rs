//! Which files git changes as it checks them out, such as encrypted ones.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use crate::base::RelPath;

/// The attributes that make a file's text differ from its blob in more than line endings.
pub(super) const ATTRIBUTES: [&str; 2] = ["filter", "working-tree-encoding"];

#[derive(Default)]
pub(super) struct Filters {
    attribute_files: OnceLock<Vec<RelPath>>,
    are_used: OnceLock<bool>,
    known: Mutex<HashMap<RelPath, bool>>,
}

impl Filters {
    /// Takes note of the attribute files among the work tree's `paths`.
    pub(super) fn expect<'a>(&self, paths: impl Iterator<Item = &'a str>) {
        self.attribute_files.get_or_init(|| {
            paths
                .filter(|path| path.ends_with(".gitattributes"))
                .map(RelPath::new)
                .collect()
        });
    }

    /// Most repositories name no filter, and are spared the question to git.
    pub(super) fn are_used(&self, root: &Path, git_dir: &Path) -> bool {
        *self.are_used.get_or_init(|| {
            let in_tree = self.attribute_files.get().into_iter().flatten().map(|path| path.on_disk(root));
            // A linked work tree's own folder lies two below the repository's.
            let private = ["info/attributes", "../../info/attributes"].map(|path| git_dir.join(path));
            let mut texts = in_tree.chain(private).filter_map(|file| std::fs::read(file).ok());
            texts.any(|text| {
                ATTRIBUTES
                    .iter()
                    .any(|name| memchr::memmem::find(&text, name.as_bytes()).is_some())
            })
        })
    }

    /// For each of `paths`, whether it is filtered. `check_attr` runs `git check-attr -z --stdin` on its input.
    pub(super) fn apply_to(&self, paths: &[&RelPath], check_attr: impl FnOnce(String) -> Option<String>) -> Vec<bool> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let unknown: String = paths
            .iter()
            .filter(|path| !known.contains_key(path))
            .map(|path| format!("{path}\0"))
            .collect();
        if !unknown.is_empty() {
            let answer = check_attr(unknown).unwrap_or_default();
            let fields: Vec<&str> = answer.split_terminator('\0').collect();
            for [path, _attribute, value] in fields.as_chunks::<3>().0 {
                *known.entry(RelPath::new(path)).or_default() |= !matches!(*value, "unspecified" | "unset");
            }
        }
        // Checking a file out is right in any case, only slower.
        paths.iter().map(|path| known.get(path).copied().unwrap_or(true)).collect()
    }
}
