//! Following one subject back through the commits, across moves, renames and deletions.

use std::sync::Arc;

use foldhash::HashMap;

use super::deleted::Evidence;
use super::past::{History, Past};
use super::timeline::Timeline;
use crate::base::error::Result;
use crate::base::{RelPath, Source, parallel};
use crate::baseline::Earlier;
use crate::baseline::pairing::Named;
use crate::project::config::Located;
use crate::project::naming::is_named_by_config;
use crate::project::{Loaded, Subject};
use crate::vfs::git::{Chain, short};

/// How many versions of a file are loaded together.
const LOADED_AHEAD: usize = 256;

impl Past {
    /// The versions of `subject`, which is as the baseline has it.
    pub(crate) fn versions(self: &Arc<Self>, subject: Subject, since: Option<Located<String>>) -> Earlier {
        self.versions_from(0, subject, since)
    }

    /// The versions of `subject`, which is as the commit `step` before the baseline has it.
    pub(crate) fn versions_from(
        self: &Arc<Self>,
        step: usize,
        subject: Subject,
        since: Option<Located<String>>,
    ) -> Earlier {
        // In a series `since` is a version number, which says nothing about commits.
        let since = since.filter(|_| subject.settings.series.is_none());
        let mut walk =
            Walk { past: Arc::clone(self), subject, since, step, state: State::Starting, ahead: HashMap::default() };
        Box::new(std::iter::from_fn(move || walk.next().transpose()))
    }
}

struct Walk {
    past: Arc<Past>,
    /// As it is at `step`: a move changes its path.
    subject: Subject,
    since: Option<Located<String>>,
    step: usize,
    state: State,
    /// Versions that were loaded before their turn, by step.
    ahead: HashMap<usize, Loaded>,
}

enum State {
    Starting,
    /// The files of the version at `step`.
    Valid(Vec<Arc<Source>>),
    Invalid,
    Ended,
}

impl Walk {
    fn next(&mut self) -> Result<Option<Loaded>> {
        let past = Arc::clone(&self.past);
        match self.state {
            State::Ended => return Ok(None),
            State::Starting if self.step == 0 => {
                let loaded = past.baseline.load_earlier(&self.subject, short(&past.commit), &past.candidate);
                self.state = State::of(&loaded);
                return Ok(Some(loaded));
            }
            _ => {}
        }
        let last = self.since.as_ref().map(|since| past.last_step(since)).transpose()?;
        let counts = |step: usize| last.is_none_or(|last| step <= last);
        if let State::Starting = self.state {
            let timeline = &past.recent()?.timeline;
            return Ok(counts(self.step).then(|| self.load(timeline, last)));
        }
        let history = past.whole()?;
        let timeline = &history.timeline;
        while self.advance(history) && counts(self.step) {
            let before = std::mem::replace(&mut self.state, State::Invalid);
            let loaded = self.load(timeline, last);
            if !self.state.has_files_of(&before) {
                return Ok(Some(loaded));
            }
        }
        self.state = State::Ended;
        if timeline.chain.cut_short && last.is_none() {
            Err(Chain::too_shallow())
        } else {
            Ok(None)
        }
    }

    /// Goes to the next step at which the subject may differ. False if it did not exist before.
    fn advance(&mut self, History { timeline, deleted }: &History) -> bool {
        let reach = self.state.reach();
        let renaming = if is_named_by_config(&self.subject) {
            timeline.settings_steps(self.step).next()
        } else {
            None
        };
        let Some(step) = timeline
            .next_step(self.step, &self.subject, reach.as_deref())
            .into_iter()
            .chain(renaming)
            .min()
        else {
            return false;
        };
        let later = timeline.world(step - 1);
        let wanted = Named { name: later.certain_name(&self.subject), subject: self.subject.clone() };
        let evidence = if self.subject.settings.series.is_some() {
            Evidence::PathOrCertainName
        } else {
            Evidence::Any
        };
        let earlier = predecessor(timeline, &wanted, step).map(|subject| (step, subject));
        match earlier.or_else(|| deleted.find(timeline, (&wanted, &later), step, evidence)) {
            Some(earlier) => (self.step, self.subject) = earlier,
            None => return false,
        }
        true
    }

    fn load(&mut self, timeline: &Timeline, last: Option<usize>) -> Loaded {
        if !matches!(self.state, State::Starting) && self.ahead.keys().all(|&step| step < self.step) {
            self.ahead = self.load_ahead(timeline, last);
        }
        let is_this = |loaded: &Loaded| {
            let version = &loaded.version;
            (&version.path, &version.member, version.format)
                == (self.subject.file(), &self.subject.member, self.subject.format)
        };
        let mut loaded = match self.ahead.remove(&self.step).filter(is_this) {
            Some(loaded) => loaded,
            None => timeline.world(self.step).load_earlier(&self.subject, "", &self.past.candidate),
        };
        self.state = State::of(&loaded);
        // Named after the commit that brought it in, not the last one that still had it.
        let end = timeline.next_edit(self.step, &self.subject, &self.state.reach().unwrap_or_default());
        loaded.version.label = timeline.label(end.unwrap_or(timeline.chain.commits.len()) - 1).to_owned();
        loaded
    }

    /// The walk finds each step from the version before it, but the edits of the subject's own file are known
    /// beforehand, so those versions are fetched together and loaded on all cores.
    fn load_ahead(&self, timeline: &Timeline, last: Option<usize>) -> HashMap<usize, Loaded> {
        let path = &self.subject.path;
        let edits = std::iter::successors(Some(self.step), |&step| timeline.trees.at_step(step).next_change(path));
        let counted = edits
            .take_while(|&step| last.is_none_or(|last| step <= last))
            .take(LOADED_AHEAD);
        let (steps, files): (Vec<_>, Vec<_>) = counted
            .map_while(|step| Some((step, Arc::clone(timeline.trees.at_step(step).file(path)?))))
            .unzip();
        timeline.trees.storage.prefetch(&files);
        let load = |step| (step, timeline.world(step).load_earlier(&self.subject, "", &self.past.candidate));
        parallel::map_quick(steps, load).into_iter().collect()
    }
}

impl State {
    fn of(loaded: &Loaded) -> Self {
        match &loaded.schema {
            Ok(schema) => Self::Valid(schema.sources().to_vec()),
            Err(_) => Self::Invalid,
        }
    }

    fn reach(&self) -> Option<Vec<RelPath>> {
        let Self::Valid(sources) = self else { return None };
        Some(sources.iter().map(|source| source.path.clone()).collect())
    }

    fn has_files_of(&self, other: &Self) -> bool {
        let (Self::Valid(sources), Self::Valid(others)) = (self, other) else { return false };
        sources.len() == others.len() && sources.iter().zip(others).all(|(source, other)| Arc::ptr_eq(source, other))
    }
}

/// What the subject was at `step`, one commit before the one that has it as `wanted`.
fn predecessor(timeline: &Timeline, wanted: &Named, step: usize) -> Option<Subject> {
    let (world, subject) = (timeline.world(step), &wanted.subject);
    let in_file = world.read_as_subjects(&subject.path, Some(subject.format)).unwrap_or_default();
    // A file that does not parse shows no members.
    let in_place = in_file
        .into_iter()
        .find(|earlier| earlier.member.is_none() || earlier.member == subject.member);
    let Some(in_place) = in_place.map(|earlier| Subject { member: subject.member.clone(), ..earlier }) else {
        return timeline
            .moves(step)
            .predecessors
            .get(&subject.key())
            .cloned()
            .or_else(|| holder(timeline, wanted, step));
    };
    if wanted.name.is_none() {
        return Some(in_place);
    }
    match world.certain_name(&in_place) {
        name if name == wanted.name => Some(in_place),
        Some(_) => holder(timeline, wanted, step),
        None => holder(timeline, wanted, step).or(Some(in_place)),
    }
}

/// The other file that had the subject's certain name at `step`.
fn holder(timeline: &Timeline, wanted: &Named, step: usize) -> Option<Subject> {
    // Only a change of the config takes a name from a file that stays.
    let is_renaming = timeline.settings_steps(step - 1).next() == Some(step);
    if !is_renaming || wanted.subject.settings.series.is_some() {
        return None;
    }
    timeline
        .holders(step)
        .nearest(wanted.name.as_deref()?, &wanted.subject.path)
        .cloned()
}
