//! The repository as it was before the change, for what has no version of its own to compare with.

use super::requirements::Overrides;
use crate::base::error::{Error, Fetch, Result};
use crate::project::World;
use crate::project::config::Located;

pub(crate) struct Before {
    pub(crate) world: World,
    /// `None` before the first commit.
    pub(super) commit: Option<String>,
    pub(crate) flags: Overrides,
}

impl Before {
    /// The files and settings of a commit or tag, which need not be an ancestor of the base.
    pub(crate) fn at_revision(&self, revision: &Located<String>) -> Result<World> {
        let git = self.world.tree.storage.git.as_ref();
        let named = git.and_then(|git| git.commit_named(&revision.value));
        let (Some(git), Some(base), Some(commit)) = (git, &self.commit, named) else {
            let message = format!("`revision` names `{}`, which is no commit or tag here", revision.value);
            let error = if git.is_some_and(|git| git.is_shallow()) {
                Error::missing_history(message, Fetch::new(["--unshallow", "--tags"]))
            } else {
                Error::config(message).help("name the version that the consumer was built with, or fetch the tags")
            };
            return Err(error.at(revision.at.clone()));
        };
        let steps = git.steps_between(&[base.clone(), commit])?;
        Ok(self.world.earlier(self.world.tree.with_past(steps)))
    }
}
