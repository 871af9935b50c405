//! A subject once it has been compared, with what that raised.

use super::parsed::Parsed;
use super::sample_counts::SampleHits;
use crate::base::finding::{Finding, Found};
use crate::base::mode::Direction;
use crate::base::verdict::{Status, Verdicts};
use crate::baseline::{Basis, Requirements};
use crate::formats::Cause;
use crate::project::Subject;
use crate::rules::{Level, Rule};

pub(super) struct Judged {
    pub(super) subject: Subject,
    pub(super) basis: Basis,
    pub(super) requirements: Requirements,
    pub(super) status: Status,
    /// Nobody touched it, and it does not load for the same reasons as before.
    pub(super) was_invalid: bool,
    pub(super) verdicts: Option<Verdicts>,
    pub(super) raised: Vec<Raised>,
    /// `None` if it did not load, or was not compared.
    pub(super) candidate: Option<Parsed>,
    /// Newest first; an index into it is a version's *age*.
    pub(super) earlier: Vec<Parsed>,
}

pub(super) struct Raised {
    pub(super) finding: Finding,
    pub(super) cause: Cause,
    pub(super) direction: Option<Direction>,
    /// The age of the version that it is against.
    pub(super) age: Option<usize>,
    /// The previous version has the same conflict with that older one.
    pub(super) inherited: bool,
    /// Its level under the profile, unless the config sets another.
    pub(super) default_level: Level,
    pub(super) samples: Option<SampleHits>,
}

impl Judged {
    /// Before anything is loaded or raised.
    pub(super) fn new(subject: Subject, basis: Basis, requirements: Requirements, status: Status) -> Self {
        let (raised, earlier) = Default::default();
        Self {
            subject,
            basis,
            requirements,
            status,
            was_invalid: false,
            verdicts: None,
            raised,
            candidate: None,
            earlier,
        }
    }
}

impl Judged {
    pub(super) fn release_schemas(&mut self) {
        self.candidate.iter_mut().chain(&mut self.earlier).for_each(Parsed::release);
    }

    /// A copy for comparing again. Whatever it has to load goes with it.
    pub(super) fn without_findings(&self) -> Self {
        Self {
            subject: self.subject.clone(),
            raised: Vec::new(),
            candidate: self.candidate.clone(),
            earlier: self.earlier.clone(),
            ..*self
        }
    }
}

impl From<Finding> for Raised {
    fn from(finding: Finding) -> Self {
        Self::new(Found { finding, cause: Cause::Other }, None, None)
    }
}

impl Raised {
    pub(super) fn new(
        Found { finding, cause }: Found<Cause>,
        direction: Option<Direction>,
        age: Option<usize>,
    ) -> Self {
        Self { default_level: finding.rule.level, finding, cause, direction, age, inherited: false, samples: None }
    }

    /// What stays the same when the candidate is edited elsewhere.
    pub(super) fn key(&self) -> (Option<Direction>, (Rule, &str, &str)) {
        (self.direction, self.finding.identity())
    }
}
