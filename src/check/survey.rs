//! What a repository already has wrong on the day that it adopts the gate: invalid schemas, and conflicts in history.

use super::wire;
use crate::base::error::{Error, Result};
use crate::base::finding::{Finding, Side};
use crate::base::{Both, parallel};
use crate::baseline::{Basis, Case, Requirements};
use crate::formats::{Pair, Schema};
use crate::project::{Loaded, Subject, Version};
use crate::rules::Level;

/// So many conflicts in git show that `since` is needed. Reading the rest of a large history would add nothing.
const ENOUGH_CONFLICTS: usize = 10;
/// Subjects are surveyed in batches of this size, so that where it stops does not depend on timing.
const BATCH: usize = 64;

#[derive(Default)]
pub(crate) struct Survey {
    /// The first fault of each.
    pub(crate) invalid: Vec<(Subject, Finding)>,
    pub(crate) conflicts: Vec<Conflict>,
    /// More subjects than these may have conflicts.
    pub(crate) stopped_early: bool,
    /// Why some history could not be read.
    pub(crate) failure: Option<Error>,
}

/// A subject's latest version and an older one, of which one cannot read the other.
pub(crate) struct Conflict {
    pub(crate) subject: Subject,
    /// The newest such version.
    pub(crate) older: Version,
    /// The version after `older`, from which the history is clean.
    pub(crate) clean_from: Version,
}

struct Surveyed {
    subject: Subject,
    fault: Option<Finding>,
    conflict: Result<Option<Conflict>>,
}

/// `progress` is called once for each case.
pub(crate) fn survey(cases: Vec<Case>, progress: impl Fn() + Sync) -> Survey {
    let mut survey = Survey::default();
    let mut cases = cases.into_iter().peekable();
    while cases.peek().is_some() {
        let in_git = survey
            .conflicts
            .iter()
            .filter(|conflict| conflict.subject.settings.series.is_none());
        survey.stopped_early = in_git.count() >= ENOUGH_CONFLICTS;
        let reads_git = !survey.stopped_early;
        let batch = parallel::map(cases.by_ref().take(BATCH), |case| {
            progress();
            survey_one(case, reads_git)
        });
        for Surveyed { subject, fault, conflict } in batch {
            survey.invalid.extend(fault.map(|fault| (subject, fault)));
            match conflict {
                Ok(conflict) => survey.conflicts.extend(conflict),
                Err(error) => survey.failure = Some(error),
            }
        }
    }
    // The newest file of a series has two cases.
    survey.invalid.sort_by_key(|(subject, _)| subject.key());
    survey.invalid.dedup_by_key(|(subject, _)| subject.key());
    survey
}

fn survey_one(Case { subject, candidate, earlier, basis, requirements, .. }: Case, reads_git: bool) -> Surveyed {
    let candidate = candidate.load_as_candidate();
    let faults = match &candidate.schema {
        Ok(schema) => schema.refusals(),
        Err(problems) => problems.clone(),
    };
    let fault = faults
        .into_iter()
        .find(|fault| subject.settings.level(fault.rule) == Level::Error);
    let conflict = match basis {
        // What the work tree adds to the base commit is a change, and no part of history.
        Basis::Git if reads_git => first_conflict(&subject, earlier, requirements),
        Basis::Git => Ok(None),
        _ => first_conflict(&subject, std::iter::once(Ok(candidate)).chain(earlier), requirements),
    };
    Surveyed { subject, fault, conflict }
}

/// `versions` come newest first. Only the latest is kept in memory.
fn first_conflict(
    subject: &Subject,
    versions: impl Iterator<Item = Result<Loaded>>,
    requirements: Requirements,
) -> Result<Option<Conflict>> {
    let mut clean: Option<(Schema, Version)> = None;
    for loaded in versions {
        let Loaded { version, schema: Ok(schema) } = loaded? else { continue };
        match &mut clean {
            None => clean = Some((schema, version)),
            Some((latest, clean_from)) if read_each_other(latest, &schema, requirements) => *clean_from = version,
            Some((_, clean_from)) => {
                return Ok(Some(Conflict { subject: subject.clone(), older: version, clean_from: clean_from.clone() }));
            }
        }
    }
    Ok(None)
}

fn read_each_other(newer: &Schema, older: &Schema, requirements: Requirements) -> bool {
    let (profile, policy) = wire::format_settings(requirements);
    let directions = [
        Pair::new(Both { reader: newer, writer: older }, Side::Reader),
        Pair::new(Both { reader: older, writer: newer }, Side::Writer),
    ];
    directions.into_iter().all(|pair| {
        let rejections = Pair { profile, policy, ..pair }.rejections();
        matches!(rejections, Some(Ok(rejections)) if rejections.is_empty())
    })
}
