//! The seven modes, as a fold over the results of single pairs.

use crate::base::mode::{Direction, Mode, Reach};

/// What became of a subject, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(into = "&'static str")]
#[non_exhaustive]
pub enum Status {
    /// The schema itself is refused, in every mode.
    Invalid,
    /// It fails under its mode.
    Incompatible,
    /// It changed, and no earlier version of it could be loaded.
    NotChecked,
    Compatible,
    /// There is no earlier version.
    New,
    Removed,
    AlreadyRegistered,
    Unchanged,
}

impl From<Status> for &'static str {
    fn from(status: Status) -> Self {
        status.name()
    }
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Incompatible => "incompatible",
            Self::NotChecked => "not-checked",
            Self::Compatible => "compatible",
            Self::New => "new",
            Self::Removed => "removed",
            Self::AlreadyRegistered => "already-registered",
            Self::Unchanged => "unchanged",
        }
    }
}

/// Whether the candidate passed against one earlier version.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairResult {
    pub(crate) backward: bool,
    pub(crate) forward: bool,
}

/// The registry's verdict in each mode; unknown where it depends on history that was not loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Verdicts([Option<bool>; 7]);

impl Verdicts {
    /// `results` run from the newest version back; `complete` says that there are no older ones.
    pub(crate) fn fold(results: &[PairResult], complete: bool) -> Self {
        Self(Mode::ALL.map(|mode| {
            both(Direction::BOTH.map(|direction| {
                let passed = |result: &PairResult| match direction {
                    Direction::Backward => result.backward,
                    Direction::Forward => result.forward,
                };
                match mode.reach(direction) {
                    Reach::Nothing => Some(true),
                    Reach::Latest => Some(results.first().is_none_or(passed)),
                    Reach::Every => both([Some(results.iter().all(passed)), complete.then_some(true)]),
                }
            }))
        }))
    }

    pub(crate) fn passes(self, mode: Mode) -> Option<bool> {
        self.0[mode as usize]
    }

    /// The verdicts on a file that has two histories to satisfy.
    pub(crate) fn and(self, other: Self) -> Self {
        Self(Mode::ALL.map(|mode| both([self.passes(mode), other.passes(mode)])))
    }

    /// The order that is safe for every version that `mode` reaches back to.
    pub(crate) fn rollout(self, mode: Mode) -> Rollout {
        let (backward, forward) = if mode.is_transitive() {
            (Mode::BackwardTransitive, Mode::ForwardTransitive)
        } else {
            (Mode::Backward, Mode::Forward)
        };
        match (self.passes(backward), self.passes(forward)) {
            (Some(true), Some(true)) => Rollout::Either,
            (Some(true), _) => Rollout::ConsumersFirst,
            (_, Some(true)) => Rollout::ProducersFirst,
            _ => Rollout::NewSubject,
        }
    }
}

/// One known failure decides, even beside an unknown.
fn both(verdicts: [Option<bool>; 2]) -> Option<bool> {
    if verdicts.contains(&Some(false)) {
        Some(false)
    } else {
        verdicts[0].and(verdicts[1])
    }
}

/// Who upgrades to the candidate first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rollout {
    Either,
    ConsumersFirst,
    ProducersFirst,
    NewSubject,
}

impl Rollout {
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Either => "upgrade in either order",
            Self::ConsumersFirst => "upgrade consumers first",
            Self::ProducersFirst => "upgrade producers first",
            Self::NewSubject => "no safe order; use a new subject",
        }
    }
}
