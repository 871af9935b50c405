//! One change: the world of the base commit, that of the candidate, and how their subjects pair up.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::changed::Changed;
use super::dependants;
use super::history::Past;
use crate::base::RelPath;
use crate::base::error::Result;
use crate::baseline::pairing::{self, Pairing};
use crate::baseline::{Before, Overrides};
use crate::project::{Project, World};
use crate::vfs::Tree;
use crate::vfs::git::{Base, Git, HistoryKind};

pub(crate) struct Options<'a> {
    pub(crate) against: Option<&'a str>,
    pub(crate) staged: bool,
    pub(crate) history: HistoryKind,
    pub(crate) flags: Overrides,
}

/// The two sides of a check against git.
pub(crate) struct Worlds {
    pub(crate) base: Base,
    /// The base commit, or the empty tree before the first one.
    pub(crate) commit: String,
    pub(crate) old: World,
    pub(crate) new: World,
    pub(crate) past: Arc<Past>,
    pub(super) changed: Changed,
}

pub(super) struct Change {
    pub(super) worlds: Worlds,
    /// The files whose subjects may differ from what they were.
    pub(super) touched: BTreeSet<RelPath>,
    /// Of those, the ones that depend on a change in the paths that the user named.
    reached_from_scope: BTreeSet<RelPath>,
    pub(super) pairing: Pairing,
}

impl Worlds {
    pub(crate) fn open(project: &Project, git: &Git, options: &Options<'_>) -> Result<Self> {
        let base = git.base(options.against, options.history)?;
        let commit = base.commit.clone().map_or_else(|| git.empty_tree(), Ok)?;
        let (old_tree, new_tree) = Tree::of_checkout(&project.storage, git.checkout(Some(&commit), options.staged)?);
        let new = project.world_of(new_tree)?;
        let mut old = new.with_tree(old_tree);
        let mut changed = Changed::between(&old, &new);
        if !changed.settings.is_empty() {
            old = new.earlier(old.tree);
            changed = Changed::between(&old, &new);
        }
        let past = Past::new(old.clone(), new.clone(), commit.clone(), options.history);
        Ok(Self { base, commit, old, new, past, changed })
    }

    pub(crate) fn before(&self, flags: Overrides) -> Before {
        Before { world: self.old.clone(), commit: self.base.commit.clone(), flags }
    }

    /// Without both sides of a changed file, nothing can be said of it.
    pub(super) fn require_both_sides(&self, project: &Project) -> Result<()> {
        let Self { old, new, changed, .. } = self;
        let is_of_concern =
            |path: &&RelPath| project.covers(path) && new.exclusion(path).is_none() && old.may_be_schema(path);
        let paths = changed.schemas.iter().filter(is_of_concern).chain(&changed.settings);
        let mut files = paths.flat_map(|path| [old.tree.file(path), new.tree.file(path)]).flatten();
        files.find_map(|file| file.lack()).map_or(Ok(()), Err)
    }
}

impl Change {
    /// Looks only at what changed, what can reach that, and what has other settings now.
    pub(super) fn new(project: &Project, worlds: Worlds) -> Self {
        let Worlds { old, new, changed, .. } = &worlds;
        let touched = dependants::including(changed, old, new);
        let in_scope = changed.within(|path| project.covers(path));
        let reached_from_scope = if in_scope.count() == changed.count() {
            touched.clone()
        } else {
            let suspects = dependants::including(&in_scope, old, new);
            dependants::confirmed(suspects.into_iter().filter(|path| !project.covers(path)), &in_scope, old, new)
        };
        let folders: BTreeSet<RelPath> = changed.settings.iter().map(RelPath::folder).collect();
        let mut paths = touched.clone();
        if !folders.is_empty() {
            let is_resettled = |path: &RelPath| path.ancestors().any(|folder| folders.contains(&folder));
            paths.extend([old, new].iter().flat_map(|world| world.schema_paths(is_resettled)));
        }
        Self { pairing: pairing::pair(&paths, old, new), worlds, touched, reached_from_scope }
    }

    /// The plain way, which tests hold [`Self::new`] to: every subject of both worlds is paired and compared.
    #[cfg(test)]
    pub(super) fn of_everything(worlds: Worlds) -> Self {
        let Worlds { old, new, changed, .. } = &worlds;
        new.tree.index_whole();
        let mut touched = changed.schemas.clone();
        touched.extend([old, new].iter().flat_map(|world| world.schema_paths(|_| true)));
        Self { pairing: pairing::pair(&touched, old, new), reached_from_scope: touched.clone(), touched, worlds }
    }

    /// Whether the run is about a subject that is, or was, at one of `paths`.
    pub(super) fn concerns(&self, project: &Project, paths: [&RelPath; 2]) -> bool {
        paths
            .iter()
            .any(|path| project.covers(path) || self.reached_from_scope.contains(path))
    }
}
