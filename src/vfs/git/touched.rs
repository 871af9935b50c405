//! What a stretch of history touched, also where a later commit undid it.

use super::Git;
use super::entry::{Difference, Entry, Origin};
use crate::base::RelPath;

/// One commit's change to one path.
pub(crate) struct Touch {
    pub(crate) path: RelPath,
    /// What the commit put there.
    pub(crate) entry: Entry,
    /// A symbolic link or a submodule, through which other paths can change their meaning.
    pub(crate) is_pointer: bool,
}

impl Git {
    /// The changes of the commits after `from`, up to `to`. `None` if the clone cannot tell.
    pub(crate) fn touched_between(&self, from: &str, to: &str) -> Option<Vec<Touch>> {
        let range = format!("{}..{to}", self.commit_named(from)?);
        let raw = [
            "--raw",
            "-z",
            "--format=",
            "--no-abbrev",
            "--no-renames",
            "--no-show-signature",
            "--ignore-submodules=none",
        ];
        let listing = self
            .output(&[&["log", "--first-parent", "-m", "--root"], &raw[..], &[&range, "--"]].concat())
            .ok()?;
        let touch = |change: &Difference<'_>| Touch {
            path: RelPath::new(change.path),
            entry: change.new.entry(Origin::Blob),
            is_pointer: [change.old, change.new]
                .iter()
                .any(|side| matches!(side.mode, "120000" | "160000")),
        };
        Some(Difference::all(&listing).iter().map(touch).collect())
    }
}
