//! The repository as it was before the change, for what has no version of its own to compare with.

use super::requirements::Overrides;
use crate::base::error::{Error, Fetch, Result};
use crate::project::World;
use crate::project::config::Located;
use crate::vfs::Tree;

pub(crate) struct Before {
    pub(crate) world: World,
    /// `None` before the first commit.
    pub(super) commit: Option<String>,
    pub(crate) flags: Overrides,
}

/// The files and settings of a commit or tag, which need not be an ancestor of the base. `publish` and `map` have no
/// base, and take the commit's difference from the checkout that `world` is.
pub(crate) fn world_at(revision: &Located<String>, world: &World, before: Option<&Before>) -> Result<World> {
    let storage = &world.tree.storage;
    let Some(git) = &storage.git else {
        let error = Error::config("`revision` needs a git repository").at(revision.at.clone());
        return Err(error.help("declare this consumer with `schema` or `reads`"));
    };
    let Some(commit) = git.commit_named(&revision.value) else {
        let message = format!("`revision` names `{}`, which is no commit or tag here", revision.value);
        let error = if git.is_shallow() {
            Error::missing_history(message, Fetch::new(["--unshallow", "--tags"]))
        } else {
            Error::config(message).help("name the version that the consumer was built with, or fetch the tags")
        };
        return Err(error.at(revision.at.clone()));
    };
    Ok(match before {
        Some(Before { world, commit: Some(base), .. }) => {
            world.earlier(world.tree.with_past(git.steps_between(&[base.clone(), commit])?))
        }
        _ => world.earlier(Tree::of_checkout(storage, git.checkout(Some(&commit), false)?).0),
    })
}
