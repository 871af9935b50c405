//! A subject's versions in git, from the baseline back. A change to any file that it reaches is a version.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::{Earlier, moves};
use crate::base::RelPath;
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::formats::Format;
use crate::project::config::Located;
use crate::project::{Loaded, Subject, World};
use crate::vfs::git::{Chain, Entry, Git, HistoryKind, short};
use crate::vfs::{Tree, possible_formats};

/// The baseline and what came before it, shared by all subjects and listed only when one asks.
pub(super) struct Past {
    baseline: World,
    commit: String,
    kind: HistoryKind,
    timeline: OnceLock<Result<Timeline>>,
    steps_since: Mutex<HashMap<String, usize>>,
}

/// Step N is the tree of `chain.commits[N]`; step 0 is the baseline.
struct Timeline {
    chain: Chain,
    trees: Tree,
    /// The files that each step brings back: those that the commit after it deleted or moved away.
    restored: Vec<Vec<RelPath>>,
    /// For each format, the steps that change any of its files, and those that bring one back.
    changing: [Vec<usize>; Format::ALL.len()],
    restoring: [Vec<usize>; Format::ALL.len()],
}

impl Past {
    pub(super) fn new(baseline: World, commit: String, kind: HistoryKind) -> Self {
        Self { baseline, commit, kind, timeline: OnceLock::new(), steps_since: Mutex::default() }
    }

    /// Has git list the history while other work goes on.
    pub(super) fn list_ahead(self: &Arc<Self>) {
        let past = Arc::clone(self);
        parallel::in_background(move || drop(past.timeline()));
    }

    /// `subject` is as the baseline has it.
    pub(super) fn versions(self: &Arc<Self>, subject: Subject, since: Option<Located<String>>) -> Earlier {
        self.walk(subject, since, None)
    }

    /// The versions of a subject that the baseline lacks, from before its file was deleted.
    pub(super) fn versions_before_deletion(self: &Arc<Self>, subject: Subject) -> Earlier {
        let since = subject.settings.keys.since.clone();
        self.walk(subject, since, Some(0))
    }

    fn walk(self: &Arc<Self>, subject: Subject, since: Option<Located<String>>, step: Option<usize>) -> Earlier {
        // In a series `since` is a version number, which says nothing about commits.
        let since = since.filter(|_| subject.settings.series.is_none());
        let mut walk = Walk { past: Arc::clone(self), subject, since, step, reach: Some(Vec::new()), ahead: None };
        Box::new(std::iter::from_fn(move || walk.next().transpose()))
    }

    fn git(&self) -> Result<&Git> {
        self.baseline
            .tree
            .storage
            .git
            .as_ref()
            .ok_or_else(|| Error::new("history needs a git repository"))
    }

    fn timeline(&self) -> Result<&Timeline> {
        self.timeline
            .get_or_init(|| Timeline::list(self))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// The last step that `since` lets count.
    fn last_step(&self, since: &Located<String>) -> Result<usize> {
        let mut known = self.steps_since.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&step) = known.get(&since.value) {
            return Ok(step);
        }
        let git = self.git()?;
        let counted = git
            .commits_since(&since.value, &self.commit)?
            .ok_or_else(|| match git.is_shallow() {
                true => Chain::too_shallow(),
                false => Error::config(format!("`since` names `{}`, which is no commit or tag here", since.value))
                    .at(since.at.clone())
                    .help("name the first commit that should count, or fetch it"),
            })?;
        let step = self
            .timeline()?
            .chain
            .commits
            .iter()
            .rposition(|commit| counted.contains(commit))
            .unwrap_or(0);
        Ok(*known.entry(since.value.clone()).or_insert(step))
    }
}

impl Timeline {
    fn list(past: &Past) -> Result<Self> {
        let git = past.git()?;
        let chain = git.chain(&past.commit, past.kind)?;
        let steps = git.steps_between(&chain.commits)?;
        let present = |(path, entry): &(RelPath, Entry)| matches!(entry, Entry::File(_)).then(|| path.clone());
        let mut restored: Vec<Vec<RelPath>> = vec![Vec::new()];
        restored.extend(steps.iter().map(|changes| changes.iter().filter_map(present).collect()));
        let of_format = |paths: &[Vec<RelPath>], format: Format| {
            let holds = |paths: &[RelPath]| paths.iter().any(|path| possible_formats(path).contains(&format));
            (0..paths.len()).filter(|&step| holds(&paths[step])).collect()
        };
        let changing = Format::ALL.map(|format| of_format(&restored, format));
        let trees = past.baseline.tree.with_past(steps);
        for (step, paths) in restored.iter_mut().enumerate().skip(1) {
            let later = trees.at_step(step - 1);
            paths.retain(|path| later.file(path).is_none());
        }
        let restoring = Format::ALL.map(|format| of_format(&restored, format));
        Ok(Self { chain, trees, restored, changing, restoring })
    }

    /// The first step after `step` at which a version that reaches these files can differ.
    fn next_step(&self, step: usize, subject: &Subject, reach: Option<&[RelPath]>) -> Option<usize> {
        let tree = self.trees.at_step(step);
        let after = |steps: &[usize]| steps.get(steps.partition_point(|&own| own <= step)).copied();
        let elsewhere = match reach {
            // What an invalid version reaches is unknown, so any file of its format could mend it.
            None => after(&self.changing[subject.format as usize]),
            Some([] | [_]) => None,
            // A file that comes back may be nearer than the one that a reference resolves to now.
            Some(_) => after(&self.restoring[subject.format as usize]),
        };
        let own = reach
            .unwrap_or_default()
            .iter()
            .chain([&subject.path])
            .filter_map(|path| tree.next_change(path));
        own.chain(elsewhere).min()
    }
}

struct Walk {
    past: Arc<Past>,
    /// As it is at `step`: a move changes its path.
    subject: Subject,
    since: Option<Located<String>>,
    step: Option<usize>,
    /// The files of the version at `step`; `None` if it was invalid.
    reach: Option<Vec<RelPath>>,
    /// Versions that were loaded before their turn, by step.
    ahead: Option<HashMap<usize, Loaded>>,
}

impl Walk {
    fn next(&mut self) -> Result<Option<Loaded>> {
        let past = Arc::clone(&self.past);
        let Some(mut step) = self.step else {
            return Ok(Some(self.load(&past.baseline, 0, &past.commit)));
        };
        let timeline = past.timeline()?;
        let last = self.since.as_ref().map(|since| past.last_step(since)).transpose()?;
        if self.ahead.is_none() {
            self.ahead = Some(self.load_ahead(timeline, last));
        }
        while let Some(next) = timeline.next_step(step, &self.subject, self.reach.as_deref()) {
            if last.is_some_and(|last| next > last) {
                return Ok(None);
            }
            step = next;
            let world = past.baseline.with_tree(timeline.trees.at_step(step));
            let Some(subject) = self.find(&world, timeline, step) else {
                self.reach = Some(Vec::new());
                continue;
            };
            self.subject = subject;
            let mut loaded = self.load(&world, step, &timeline.chain.commits[step]);
            // Named after the commit that brought it in, not the last one that still had it.
            let end = timeline.next_step(step, &self.subject, Some(self.reach.as_deref().unwrap_or_default()));
            let first = end.unwrap_or(timeline.chain.commits.len()) - 1;
            loaded.version.label = short(&timeline.chain.commits[first]).to_owned();
            return Ok(Some(loaded));
        }
        if timeline.chain.cut_short && last.is_none() {
            Err(Chain::too_shallow())
        } else {
            Ok(None)
        }
    }

    /// The walk finds each step from the version before it, but the edits of the subject's own file are known
    /// beforehand, so those versions are fetched together and loaded on all cores.
    fn load_ahead(&self, timeline: &Timeline, last: Option<usize>) -> HashMap<usize, Loaded> {
        let path = &self.subject.path;
        let steps = std::iter::successors(Some(0), |&step| timeline.trees.at_step(step).next_change(path)).skip(1);
        let trees = steps
            .take_while(|&step| last.is_none_or(|last| step <= last))
            .map(|step| (step, timeline.trees.at_step(step)));
        let trees: Vec<(usize, Tree)> = trees.filter(|(_, tree)| tree.file(path).is_some()).collect();
        timeline
            .trees
            .storage
            .prefetch(trees.iter().filter_map(|(_, tree)| tree.file(path)));
        let load =
            |(step, tree)| (step, self.past.baseline.with_tree(tree).version(&self.subject, "").load_as_stored());
        parallel::map_quick(trees, load).into_iter().collect()
    }

    fn load(&mut self, world: &World, step: usize, commit: &str) -> Loaded {
        let version = world.version(&self.subject, short(commit));
        let ahead = self.ahead.as_mut().and_then(|ahead| ahead.remove(&step));
        let ahead = ahead.filter(|own| (&own.version.path, own.version.format) == (&version.path, version.format));
        let loaded = ahead.unwrap_or_else(|| version.load_as_stored());
        self.step = Some(step);
        self.reach = loaded
            .schema
            .as_ref()
            .ok()
            .map(|schema| schema.sources().iter().map(|own| own.path.clone()).collect());
        loaded
    }

    /// The subject at `step`: in its file, or in one that it was moved from.
    fn find(&self, world: &World, timeline: &Timeline, step: usize) -> Option<Subject> {
        let own = world
            .classify(&self.subject.path, Some(self.subject.format))
            .unwrap_or_default();
        if let Some(found) = own
            .into_iter()
            .find(|own| own.member.is_none() || own.member == self.subject.member)
        {
            return Some(Subject { member: self.subject.member.clone(), ..found });
        }
        let later = timeline.trees.at_step(step - 1);
        later.file(&self.subject.path)?;
        let restored = timeline.restored[step].iter().filter(|path| world.may_be_schema(path));
        world
            .tree
            .storage
            .prefetch(restored.clone().filter_map(|path| world.tree.file(path)));
        let mut removed = restored
            .flat_map(|path| world.classify(path, None).unwrap_or_default())
            .collect();
        let moved = moves::take_pairs(&mut removed, &world.tree, &mut vec![self.subject.clone()], &later);
        moved.into_iter().next().map(|(before, _)| before)
    }
}
