//! The pipeline: judge each case, apply levels and waivers, fold repeats, prove, and build the report.

mod judge;
mod policy;
mod prove;
mod repeats;
pub(crate) mod report;
mod review;
mod wire;

use std::collections::BTreeSet;

use self::judge::Judged;
pub(crate) use self::policy::plain;
use crate::base::error::Result;
use crate::base::{Profile, parallel};
use crate::baseline::{Basis, Plan, Settled};
use crate::check::report::{Report, Status, SubjectReport};
use crate::rules::Level;
use crate::vfs::Storage;

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    /// Load the whole history even where the mode does not need it.
    pub(crate) all_modes: bool,
    pub(crate) deny_warnings: bool,
    pub(crate) differences: bool,
    /// Work out what a waiver for each finding would name.
    pub(crate) accepting: bool,
    /// Look for witnesses and fixes.
    pub(crate) prove: bool,
    /// The profile that the command line names, if it does.
    pub(crate) profile: Option<Profile>,
}

/// `progress` is called once for each case that has been judged.
pub(crate) fn run(plan: Plan, storage: &Storage, options: Options, progress: impl Fn() + Sync) -> Result<Report> {
    let Plan { baseline, cases, settled, findings, mut notes, waivers, inconclusive } = plan;
    let judged = parallel::map(cases, |case| judge::judge(case, options).inspect(|_| progress()));
    storage.git.as_ref().map_or(Ok(()), crate::vfs::git::Git::require_blobs)?;
    let mut judged: Vec<Judged> = judged.into_iter().collect::<Result<_>>()?;
    judged.retain(|own| own.status != Status::Unchanged || !own.raised.is_empty());
    drop_plain_twins(&mut judged);

    let mut used = BTreeSet::new();
    let waiving = (options.accepting || !waivers.all.is_empty()).then_some(&waivers);
    let mut entries: Vec<_> = judged
        .iter()
        .map(|own| policy::entries(own, waiving, storage, &mut used))
        .collect();
    repeats::mark(&judged, &mut entries);
    if options.prove {
        notes.extend(prove::attach(&judged, &mut entries));
    }
    for (subject, entries) in judged.iter().zip(&mut entries) {
        for entry in entries {
            wire::explain(&mut entry.diagnostic, subject.requirements);
        }
    }
    let mut findings: Vec<_> = findings
        .iter()
        .map(|(found, settings)| policy::plain(found, settings.level(found.rule)))
        .collect();
    findings.extend(policy::stale_waivers(&waivers, &used, &judged));
    findings.retain(|found| found.level != Level::Off);

    let reports = judged.iter_mut().zip(entries).map(|(own, entries)| SubjectReport {
        name: own.subject.name.clone(),
        path: own.subject.path.clone(),
        format: own.subject.format,
        mode: own.requirements.mode,
        profile: own.requirements.profile,
        status: own.status,
        verdicts: own.verdicts,
        findings: entries.into_iter().map(|entry| entry.diagnostic).collect(),
        differences: own.differences.take(),
    });
    let subjects = merged(
        reports
            .chain(settled.into_iter().map(|settled| settled_report(settled, options)))
            .collect(),
    );
    // Freeing thousands of schemas takes longer than printing the report, and the process is about to end.
    if judged.iter().map(|own| own.earlier.len()).sum::<usize>() >= parallel::WORTH_A_THREAD {
        parallel::in_background(move || drop(judged));
    }
    let report = Report {
        root: storage.root.clone(),
        baseline,
        profile: options.profile.or(shared_profile(&subjects)).unwrap_or_default(),
        subjects,
        findings,
        notes,
        deny_warnings: options.deny_warnings,
    };
    inconclusive.filter(|_| report.passed()).map_or(Ok(report), Err)
}

/// Sorts by path. A version file can have two cases, its series and its own history; one that compared nothing
/// only repeats what the other says.
fn drop_plain_twins(judged: &mut Vec<Judged>) {
    judged.sort_by(|left, right| {
        let order = |own: &Judged| (own.verdicts.is_none(), own.basis != Basis::Git);
        (&left.subject.path, &left.subject.member, order(left)).cmp(&(
            &right.subject.path,
            &right.subject.member,
            order(right),
        ))
    });
    judged.dedup_by(|later, first| {
        later.verdicts.is_none()
            && (&later.subject.path, &later.subject.member) == (&first.subject.path, &first.subject.member)
    });
}

/// The profile of the subjects, if they all have the same.
fn shared_profile(subjects: &[SubjectReport]) -> Option<Profile> {
    let first = subjects.first()?.profile;
    subjects.iter().all(|subject| subject.profile == first).then_some(first)
}

fn settled_report(Settled { subject, mode, status, findings }: Settled, options: Options) -> SubjectReport {
    let findings = findings
        .iter()
        .map(|found| policy::plain(found, subject.settings.level(found.rule)));
    SubjectReport {
        profile: options.profile.or(subject.settings.profile()).unwrap_or_default(),
        findings: findings.filter(|found| found.level != Level::Off).collect(),
        name: subject.name,
        path: subject.path,
        format: subject.format,
        mode,
        status,
        verdicts: None,
        differences: None,
    }
}

/// One entry for each subject, with the worse result of its cases.
fn merged(mut subjects: Vec<SubjectReport>) -> Vec<SubjectReport> {
    subjects.sort_by(|left, right| left.path.cmp(&right.path));
    subjects.dedup_by(|later, first| {
        let Some((ours, theirs)) = first
            .verdicts
            .zip(later.verdicts)
            .filter(|_| (&later.path, &later.name) == (&first.path, &first.name))
        else {
            return false;
        };
        first.status = first.status.min(later.status);
        first.verdicts = Some(ours.and(theirs));
        first.findings.extend(
            later
                .findings
                .drain(..)
                .filter(|found| !found.repeat || found.direction.is_some()),
        );
        true
    });
    subjects
}
