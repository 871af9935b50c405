//! Which commits count as released versions.

use foldhash::HashSet;

use super::Git;
use crate::base::error::{Error, Fetch, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum HistoryKind {
    /// The baseline and its first parents
    #[default]
    FirstParent,
    /// Tagged commits that the baseline contains
    Tags,
    /// Every commit that the baseline contains
    All,
}

/// Released commits, newest first.
pub(crate) struct Chain {
    pub(crate) commits: Vec<String>,
    /// The clone is shallow, and older ones may exist.
    pub(crate) cut_short: bool,
    /// Older ones were not asked for.
    pub(crate) at_limit: bool,
}

impl Chain {
    pub(crate) fn too_shallow() -> Error {
        Error::missing_history("this shallow clone lacks the history that the check needs", Fetch::new(["--unshallow"]))
    }
}

pub(crate) fn short(commit: &str) -> &str {
    commit.get(..7).unwrap_or(commit)
}

impl Git {
    pub(crate) fn chain(&self, base: &str, kind: HistoryKind) -> Result<Chain> {
        self.chain_within(base, kind, None)
    }

    /// Looks at no more than `most` commits.
    pub(crate) fn chain_within(&self, base: &str, kind: HistoryKind, most: Option<usize>) -> Result<Chain> {
        let order = if kind == HistoryKind::FirstParent { "--first-parent" } else { "--date-order" };
        let count = most.map_or("--max-count=-1".to_owned(), |most| format!("--max-count={most}"));
        let mut commits = self.lines(&["rev-list", order, &count, base, "--"])?;
        let at_limit = most == Some(commits.len());
        let cut_short = self.shallow
            && match kind {
                HistoryKind::FirstParent => commits.last().is_some_and(|oldest| !self.parents(oldest).is_empty()),
                HistoryKind::Tags | HistoryKind::All => true,
            };
        if kind == HistoryKind::Tags {
            let tags = self.lines(&["for-each-ref", "--format=%(objectname)%0a%(*objectname)", "refs/tags"])?;
            let tagged: HashSet<String> = tags.into_iter().collect();
            commits.retain(|commit| tagged.contains(commit));
        }
        Ok(Chain { commits, cut_short, at_limit })
    }

    /// The commits that `base` contains from `since` on, or `None` if `since` names no commit here.
    pub(crate) fn commits_since(&self, since: &str, base: &str) -> Result<Option<HashSet<String>>> {
        let Some(first) = self.commit_named(since) else { return Ok(None) };
        let later = self.lines(&["rev-list", base, &format!("^{first}"), "--"])?;
        Ok(Some(later.into_iter().chain([first]).collect()))
    }

    pub(crate) fn is_shallow(&self) -> bool {
        self.shallow
    }

    pub(crate) fn commit_named(&self, revision: &str) -> Option<String> {
        if revision == "HEAD" {
            return self.head.clone();
        }
        self.answer(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    /// Read from the commit object, which names its parents even where a shallow clone lacks them.
    pub(super) fn parents(&self, commit: &str) -> Vec<String> {
        let object = self.answer(&["cat-file", "commit", commit]).unwrap_or_default();
        let header = object.lines().take_while(|line| !line.is_empty());
        header
            .filter_map(|line| line.strip_prefix("parent "))
            .map(str::to_owned)
            .collect()
    }

    pub(super) fn lines(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(self.output(args)?.lines().map(str::to_owned).collect())
    }
}
