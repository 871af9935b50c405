//! From judged subjects to the report: levels, waivers, folding and proof.

use foldhash::HashMap;

use super::consumer_report::JudgedConsumer;
use super::fix::{self, FixChoice, Fixes};
use super::judged::Judged;
use super::options::Options;
use super::policy::{self, Entry};
use super::recheck::Fixer;
use super::report::{Changes, Diagnostic, Report, Status, SubjectReport};
use super::sample_counts::SampleTally;
use super::waive::{Ledger, Remark, Unused, Waivable};
use super::{inherited, prove, repeats, wire};
use crate::base::error::{Error, Fetch, Result};
use crate::base::finding::Finding;
use crate::base::{Profile, RelPath, parallel};
use crate::baseline::waivers::Waivers;
use crate::baseline::{Basis, Settled};
use crate::project::World;
use crate::project::config::Settings;
use crate::vfs::Storage;

/// A plan whose cases have been judged.
pub(crate) struct Judgement {
    pub(super) baseline: String,
    pub(super) judged: Vec<Judged>,
    pub(super) settled: Vec<Settled>,
    pub(super) findings: Vec<(Finding, Settings)>,
    pub(super) notes: Vec<String>,
    pub(super) waivers: Waivers,
    pub(super) world: Option<World>,
    pub(super) inconclusive: Option<Error>,
    pub(super) lacks_history: bool,
    /// By the subject's file and name.
    pub(super) samples: HashMap<(RelPath, String), SampleTally>,
    /// Likewise.
    pub(super) consumers: HashMap<(RelPath, String), Vec<JudgedConsumer>>,
    /// How many unchanged subjects were found to be valid.
    pub(super) validated: usize,
}

/// What `accept` needs to know.
pub(crate) struct WaiverReview {
    pub(crate) waivable: Vec<Waivable>,
    pub(crate) unused: Vec<Unused>,
}

impl Judgement {
    pub(crate) fn into_report(self, storage: &Storage, options: Options) -> Result<Report> {
        let report = self.report(storage, options);
        // Freeing thousands of schemas, or of paths, takes longer than printing the report.
        parallel::in_background(move || drop(self));
        report
    }

    pub(crate) fn report(&self, storage: &Storage, options: Options) -> Result<Report> {
        let judged = self.reportable();
        let mut ledger = Ledger::new(&self.waivers, storage);
        let mut entries = Vec::new();
        for judged in &judged {
            let mut of_subject = policy::entries(judged);
            ledger.apply(judged, &mut of_subject);
            inherited::fold(&mut of_subject);
            policy::sort(&mut of_subject);
            entries.append(&mut of_subject);
        }
        repeats::mark(&mut entries, &storage.root);
        let mut notes = self.notes.clone();
        if options.prove && !entries.is_empty() {
            notes.extend(prove::attach(&mut entries, &Fixer::new(&self.judged, self.world.as_ref())));
        }
        entries.iter_mut().for_each(wire::explain);

        let mut subjects = subject_reports(&judged, entries, options);
        for subject in subjects.iter_mut().filter(|_| !self.samples.is_empty()) {
            subject.samples = self.samples.get(&(subject.path.clone(), subject.name.clone())).copied();
        }
        subjects.extend(self.settled.iter().map(|settled| settled_report(settled, &mut ledger, options)));
        repeats::mark_removals(&mut subjects);
        for subject in subjects.iter_mut().filter(|_| !self.consumers.is_empty()) {
            let consumers = self.consumers.get(&(subject.path.clone(), subject.name.clone()));
            subject.consumers = consumers.into_iter().flatten().map(|judged| judged.report.clone()).collect();
        }
        let mut findings: Vec<Diagnostic> = self.remarks_on_run().filter_map(|remark| ledger.show(&remark)).collect();
        findings.extend(ledger.stale_notes(options.all));
        let report = Report {
            root: storage.root.clone(),
            baseline: self.baseline_used(&judged),
            profile: options.profile.or(shared_profile(&subjects)).unwrap_or_default(),
            subjects: merged(subjects),
            findings,
            notes,
            fetch: (self.lacks_history || ledger.lacks_history()).then(|| Fetch::new(["--unshallow"])),
            validated: self.validated,
            deny_warnings: options.deny_warnings,
        };
        match &self.inconclusive {
            Some(error) if report.passed() => Err(error.clone()),
            _ => Ok(report),
        }
    }

    pub(crate) fn review_waivers(&self, storage: &Storage) -> WaiverReview {
        let mut ledger = Ledger::new(&self.waivers, storage);
        let mut waivable = Vec::new();
        for judged in self.reportable() {
            let mut entries = policy::entries(judged);
            ledger.apply(judged, &mut entries);
            policy::sort(&mut entries);
            waivable.extend(ledger.waivable(judged, &entries));
        }
        for remark in self.settled.iter().flat_map(remarks_on).chain(self.remarks_on_run()) {
            waivable.extend(ledger.waivable_remark(&remark));
        }
        for Settled { subject, mode, status, .. } in &self.settled {
            if mode.is_transitive() && *status != Status::Removed {
                ledger.keep_all_of(subject);
            }
        }
        WaiverReview { waivable, unused: ledger.unused() }
    }

    fn remarks_on_run(&self) -> impl Iterator<Item = Remark<'_>> {
        self.findings
            .iter()
            .map(|(finding, settings)| Remark { finding, settings, subject: None })
    }

    pub(crate) fn into_fixes(self, storage: &Storage, choice: &FixChoice) -> Fixes {
        fix::run(self.judged, &self.waivers, self.world.as_ref(), storage, choice)
    }

    /// Sorted by path. A version file can have two cases, its series and its own history; one that compared nothing
    /// only repeats what the other says.
    fn reportable(&self) -> Vec<&Judged> {
        let mut judged: Vec<&Judged> = self.judged.iter().collect();
        let has_consumers = |judged: &Judged| {
            self.consumers
                .contains_key(&(judged.subject.path.clone(), judged.subject.name.clone()))
        };
        judged
            .retain(|judged| judged.status != Status::Unchanged || !judged.raised.is_empty() || has_consumers(judged));
        judged.sort_by_key(|judged| {
            (&judged.subject.path, &judged.subject.member, judged.verdicts.is_none(), judged.basis != Basis::Git)
        });
        judged.dedup_by(|later, first| {
            later.verdicts.is_none()
                && (&later.subject.path, &later.subject.member) == (&first.subject.path, &first.subject.member)
        });
        judged
    }

    /// A series is compared with its own files, whatever the run's baseline is.
    fn baseline_used(&self, judged: &[&Judged]) -> String {
        let compared = judged.iter().filter(|judged| judged.verdicts.is_some());
        let (series, others): (Vec<&Judged>, Vec<&Judged>) =
            compared.copied().partition(|judged| judged.basis == Basis::Series);
        match (&series[..], others.is_empty()) {
            ([], _) => self.baseline.clone(),
            ([_], true) => "its earlier version files".to_owned(),
            (_, true) => "their earlier version files".to_owned(),
            (_, false) => format!("{} and earlier version files", self.baseline),
        }
    }
}

/// `entries` are in the order of `judged`.
fn subject_reports(judged: &[&Judged], entries: Vec<Entry<'_>>, options: Options) -> Vec<SubjectReport> {
    let changes = parallel::map_quick(judged, |judged| if options.changes { changes(judged) } else { None });
    let mut entries = entries.into_iter().peekable();
    let mut reports = Vec::new();
    for (&judged, changes) in judged.iter().zip(changes) {
        let mut findings = Vec::new();
        while let Some(entry) = entries.next_if(|entry| std::ptr::eq(entry.judged, judged)) {
            findings.push(entry.diagnostic);
        }
        reports.push(SubjectReport {
            name: judged.subject.name.clone(),
            path: judged.subject.path.clone(),
            format: judged.subject.format,
            mode: judged.requirements.mode,
            profile: judged.requirements.profile,
            status: judged.status,
            verdicts: judged.verdicts,
            findings,
            changes,
            samples: None,
            consumers: Vec::new(),
        });
    }
    reports
}

fn changes(judged: &Judged) -> Option<Changes> {
    let (new, old) = (judged.candidate.as_ref()?.schema(), judged.earlier.first()?.schema());
    let references = new.sources().iter().skip(1);
    let changed = references.filter(|file| !old.sources().iter().any(|before| before.same_text(file)));
    Some(Changes {
        list: new.changes(old),
        own_file_changed: !new.main().same_text(old.main()),
        changed_references: changed.map(|file| file.path.clone()).collect(),
    })
}

/// The profile of the subjects, if they all have the same.
fn shared_profile(subjects: &[SubjectReport]) -> Option<Profile> {
    let first = subjects.first()?.profile;
    subjects.iter().all(|subject| subject.profile == first).then_some(first)
}

fn remarks_on(Settled { subject, findings, .. }: &Settled) -> impl Iterator<Item = Remark<'_>> {
    findings
        .iter()
        .map(move |finding| Remark { finding, settings: &subject.settings, subject: Some(subject) })
}

fn settled_report(settled: &Settled, ledger: &mut Ledger<'_>, options: Options) -> SubjectReport {
    let Settled { subject, mode, status, .. } = settled;
    SubjectReport {
        name: subject.name.clone(),
        path: subject.path.clone(),
        format: subject.format,
        mode: *mode,
        profile: options.profile.or(subject.settings.profile()).unwrap_or_default(),
        status: *status,
        verdicts: None,
        findings: remarks_on(settled).filter_map(|remark| ledger.show(&remark)).collect(),
        changes: None,
        samples: None,
        consumers: Vec::new(),
    }
}

/// One entry for each subject, with the worse result of its cases.
fn merged(mut subjects: Vec<SubjectReport>) -> Vec<SubjectReport> {
    subjects.sort_by(|left, right| left.path.cmp(&right.path));
    subjects.dedup_by(|later, first| {
        let (Some(first_verdicts), Some(later_verdicts)) = (first.verdicts, later.verdicts) else { return false };
        if (&later.path, &later.name) != (&first.path, &first.name) {
            return false;
        }
        first.status = first.status.min(later.status);
        first.verdicts = Some(first_verdicts.and(later_verdicts));
        later.findings.retain(|finding| !finding.repeat || finding.direction.is_some());
        first.findings.append(&mut later.findings);
        true
    });
    subjects
}
