//! What a stretch of history touched, also where a later commit undid it.

use super::Git;
use crate::base::RelPath;

/// One commit's change to one path.
pub(crate) struct Touch {
    pub(crate) path: RelPath,
    pub(crate) deleted: bool,
    /// A symbolic link or a submodule, through which other paths can change their meaning.
    pub(crate) is_pointer: bool,
}

impl Git {
    /// The changes of the commits after `from`, up to `to`. `None` if the clone cannot tell.
    pub(crate) fn touched_between(&self, from: &str, to: &str) -> Option<Vec<Touch>> {
        let range = format!("{}..{to}", self.commit_named(from)?);
        let raw = ["--raw", "-z", "--format=", "--no-renames", "--no-show-signature", "--ignore-submodules=none"];
        let listing = self
            .output(&[&["log", "--first-parent", "-m", "--root"], &raw[..], &[&range, "--"]].concat())
            .ok()?;
        // Each change is ":MODE MODE ID ID STATUS", then its path.
        let mut fields = listing.split('\0');
        let mut touches = Vec::new();
        while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
            let mut modes = header.trim_start_matches(['\n', ':']).split(' ').take(2);
            touches.push(Touch {
                path: RelPath::new(path),
                deleted: header.ends_with('D'),
                is_pointer: modes.any(|mode| mode == "120000" || mode == "160000"),
            });
        }
        Some(touches)
    }
}
