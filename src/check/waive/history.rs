//! What happened between the commit that a waiver was accepted against and the base.

use foldhash::{HashMap, HashSet};

use crate::baseline::waivers::{self, Key, Waivers};
use crate::vfs::git::{Git, Touch};

/// Git is asked once for each such commit.
pub(super) struct History<'a> {
    git: Option<&'a Git>,
    base: Option<&'a str>,
    touched: HashMap<String, Option<Vec<Touch>>>,
    merged: HashMap<String, HashSet<Key>>,
}

impl<'a> History<'a> {
    pub(super) fn new(git: Option<&'a Git>, waivers: &'a Waivers) -> Self {
        Self { git, base: waivers.base_commit.as_deref(), touched: HashMap::default(), merged: HashMap::default() }
    }

    /// `None` if the clone cannot tell.
    pub(super) fn touched_since(&mut self, key: &Key) -> Option<&[Touch]> {
        let (git, from, to) = (self.git?, key.baseline.as_ref()?, self.base?);
        if from == to {
            return Some(&[]);
        }
        self.touched
            .entry(from.clone())
            .or_insert_with(|| git.touched_between(from, to))
            .as_deref()
    }

    /// Whether this very waiver was merged and then taken out, as by a revert.
    pub(super) fn once_held(&mut self, key: &Key) -> bool {
        let (Some(git), Some(from)) = (self.git, &key.baseline) else { return false };
        if !self.merged.contains_key(from) {
            let merged = waivers::merged_in(self.touched_since(key).unwrap_or_default(), git);
            self.merged.insert(from.clone(), merged);
        }
        self.merged[from].contains(key)
    }

    /// Whether a question went unanswered that a whole clone could answer.
    pub(super) fn is_too_shallow(&self) -> bool {
        self.git.is_some_and(Git::is_shallow) && self.touched.values().any(Option::is_none)
    }
}
