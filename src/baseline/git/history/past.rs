//! The baseline and what came before it, shared by all subjects and listed only when one asks.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::deleted::{Deleted, Evidence};
use super::timeline::Timeline;
use crate::base::error::{Error, Result};
use crate::base::{limits, parallel};
use crate::baseline::pairing::Named;
use crate::project::config::Located;
use crate::project::{Subject, World};
use crate::vfs::git::{Chain, Git, HistoryKind};

pub(crate) struct Past {
    pub(super) baseline: World,
    /// Its settings stand in for those of an earlier commit where they load more.
    pub(super) candidate: World,
    pub(super) commit: String,
    kind: HistoryKind,
    whole: OnceLock<Result<Arc<History>>>,
    recent: OnceLock<Result<Arc<History>>>,
    steps_since: Mutex<HashMap<String, usize>>,
}

pub(super) struct History {
    pub(super) timeline: Timeline,
    pub(super) deleted: Deleted,
}

/// What history has of a subject that the baseline lacks.
pub(crate) enum Search {
    Found {
        step: usize,
        subject: Box<Subject>,
    },
    NotFound,
    /// It is not in the part of the history that could be searched.
    Unfinished(Gap),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    ShallowClone,
    PartialClone,
    Limit,
}

impl Past {
    pub(crate) fn new(baseline: World, candidate: World, commit: String, kind: HistoryKind) -> Arc<Self> {
        let (whole, recent, steps_since) = Default::default();
        Arc::new(Self { baseline, candidate, commit, kind, whole, recent, steps_since })
    }

    /// Has git list the history while other work goes on.
    pub(crate) fn list_ahead(self: &Arc<Self>) {
        let past = Arc::clone(self);
        parallel::in_background(move || drop(past.whole()));
    }

    /// Looks for a subject of the candidate. Where the mode `needs_all` of the history, a gap in it is an error.
    pub(crate) fn search(&self, wanted: &Named, evidence: Evidence, needs_all: bool) -> Result<Search> {
        let History { timeline, deleted } = match if needs_all { self.whole() } else { self.recent() } {
            Ok(history) => history,
            Err(error) if needs_all || error.kind.fetch().is_none() => return Err(error),
            Err(_) => return Ok(Search::Unfinished(Gap::PartialClone)),
        };
        Ok(match deleted.find(timeline, (wanted, &self.candidate), 0, evidence) {
            Some((step, subject)) => Search::Found { step, subject: Box::new(subject) },
            None if timeline.chain.at_limit => Search::Unfinished(Gap::Limit),
            None if timeline.chain.cut_short && needs_all && wanted.subject.settings.keys.since.is_none() => {
                return Err(Chain::too_shallow());
            }
            None if timeline.chain.cut_short => Search::Unfinished(Gap::ShallowClone),
            None if timeline.trees.storage.lacks_files() => Search::Unfinished(Gap::PartialClone),
            None => Search::NotFound,
        })
    }

    pub(super) fn whole(&self) -> Result<&History> {
        let history = self.whole.get_or_init(|| match self.recent.get() {
            Some(Ok(recent)) if !recent.timeline.chain.at_limit => Ok(Arc::clone(recent)),
            _ => self.list(None),
        });
        history.as_deref().map_err(Clone::clone)
    }

    /// At least the newest commits. Its steps are numbered as those of the whole history are.
    pub(super) fn recent(&self) -> Result<&History> {
        let history = match self.whole.get() {
            Some(whole) => whole,
            None => self.recent.get_or_init(|| self.list(Some(limits::COMMITS_SEARCHED))),
        };
        history.as_deref().map_err(Clone::clone)
    }

    /// The last step that `since` lets count.
    pub(super) fn last_step(&self, since: &Located<String>) -> Result<usize> {
        let mut known = self.steps_since.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&step) = known.get(&since.value) {
            return Ok(step);
        }
        let git = self.git()?;
        let Some(counted) = git.commits_since(&since.value, &self.commit)? else {
            if git.is_shallow() {
                return Err(Chain::too_shallow());
            }
            return Err(Error::config(format!("`since` names `{}`, which is no commit or tag here", since.value))
                .at(since.at.clone())
                .help("name the first commit that should count, or fetch it"));
        };
        let commits = &self.whole()?.timeline.chain.commits;
        let step = commits.iter().rposition(|commit| counted.contains(commit)).unwrap_or(0);
        Ok(*known.entry(since.value.clone()).or_insert(step))
    }

    fn list(&self, most: Option<usize>) -> Result<Arc<History>> {
        let git = self.git()?;
        let timeline = Timeline::new(git, git.chain_within(&self.commit, self.kind, most)?, &self.baseline)?;
        Ok(Arc::new(History { deleted: Deleted::new(&timeline), timeline }))
    }

    fn git(&self) -> Result<&Git> {
        self.baseline
            .tree
            .storage
            .git
            .as_ref()
            .ok_or_else(|| Error::usage("history needs a git repository"))
    }
}
