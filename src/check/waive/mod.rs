//! Applies the waivers to a run's findings, and keeps account of which were used.

mod cover;
mod edit;
mod history;

use foldhash::HashMap;

use self::cover::{Claimant, Cover, Link};
use self::history::History;
use super::judged::Judged;
use super::policy::{self, Entry};
use super::report::{Diagnostic, Status, Waived};
use crate::base::finding::Finding;
use crate::base::{RelPath, Root, SchemaPath, Span, digest};
use crate::baseline::waivers::{Filed, Key, Origin, Waivers};
use crate::project::Subject;
use crate::project::config::Settings;
use crate::rules::{self, Level};
use crate::vfs::Storage;

/// A finding that `accept` could waive.
pub(crate) struct Waivable {
    pub(crate) schema: RelPath,
    pub(crate) key: Key,
    pub(crate) diagnostic: Diagnostic,
    pub(crate) inherited: bool,
    /// The change's own waivers for this place that no longer fit it.
    pub(crate) outdated: Vec<Filed>,
}

/// A waiver that covers nothing in one run.
pub(crate) struct Unused {
    pub(crate) filed: Filed,
    /// If its subject was not judged, it may still cover a conflict in history.
    pub(crate) was_judged: bool,
}

/// A finding that compares no versions, such as a removed subject or a weakened gate.
pub(super) struct Remark<'a> {
    pub(super) finding: &'a Finding,
    pub(super) settings: &'a Settings,
    pub(super) subject: Option<&'a Subject>,
}

impl Remark<'_> {
    fn file(&self) -> RelPath {
        match self.subject {
            Some(subject) => subject.path.clone(),
            None => self
                .finding
                .marks
                .first()
                .map(|mark| mark.at.source.path.clone())
                .unwrap_or_default(),
        }
    }

    fn key(&self, baseline: Option<String>) -> Key {
        Key {
            subject: self
                .subject
                .map_or_else(|| self.file().file_name().to_owned(), |subject| subject.name.clone()),
            rule: self.finding.rule.id.to_owned(),
            path: self.finding.schema_path.to_string(),
            detail: self.finding.detail.clone(),
            direction: None,
            facts: self.finding.fingerprint(),
            edit: Some(digest(&[])),
            against: digest(&[]),
            baseline,
        }
    }
}

/// What a run has learnt of one waiver. It only ever moves down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    /// Its subject was not judged.
    Unseen,
    /// Its subject was compared without it.
    Idle,
    /// Its subject has a finding at its place that it does not cover.
    Outdated,
    /// Its subject could not be compared, or is out of scope.
    Undecided,
    Used,
}

pub(super) struct Ledger<'a> {
    waivers: &'a Waivers,
    root: &'a Root,
    history: History<'a>,
    /// By the waiver's place in its file, which a link can bring up twice.
    usage: HashMap<(&'a RelPath, Span), Usage>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(waivers: &'a Waivers, storage: &'a Storage) -> Self {
        let history = History::new(storage.git.as_ref(), waivers);
        let out_of_scope = waivers.all.iter().filter(|filed| !filed.in_scope);
        let usage = out_of_scope.map(|filed| (place_of(filed), Usage::Undecided)).collect();
        Self { waivers, root: &storage.root, history, usage }
    }

    pub(super) fn root(&self) -> &Root {
        self.root
    }

    /// Whether a shallow clone could not tell if a waiver has been spent.
    pub(super) fn lacks_history(&self) -> bool {
        self.history.is_too_shallow()
    }

    /// Turns the subject's `entries` that a waiver covers into notes.
    pub(super) fn apply(&mut self, judged: &Judged, entries: &mut [Entry<'_>]) {
        if self.waivers.all.is_empty() {
            return;
        }
        let mut claimant = Claimant::new(judged, self.waivers);
        let linked = claimant.linked_waivers();
        for &(index, link) in &linked {
            match judged.status {
                Status::Unchanged => {}
                _ if judged.candidate.is_none() => self.record(index, Usage::Undecided),
                _ if link == Link::OwnFile => self.record(index, Usage::Idle),
                _ => {}
            }
        }
        let by_place = by_place(self.waivers, linked);
        for Entry { raised, diagnostic, .. } in entries.iter_mut().filter(|entry| entry.diagnostic.waivable) {
            let place = (raised.finding.rule.id, raised.finding.schema_path.as_str());
            let mut near_miss = None;
            for &(index, link) in by_place.get(&place).into_iter().flatten() {
                let filed = &self.waivers.all[index];
                if filed.waiver.key.direction != raised.direction {
                    continue;
                }
                match claimant.cover(filed, link, raised, &mut self.history) {
                    None => {}
                    Some(cover @ (Cover::Covers | Cover::CoversShipped)) => {
                        self.record(index, Usage::Used);
                        let shipped = cover == Cover::CoversShipped;
                        diagnostic.level = Level::Note;
                        diagnostic.waived = Some(Waived { reason: filed.waiver.reason.clone(), shipped });
                        break;
                    }
                    Some(miss) => near_miss = Some((index, miss)),
                }
            }
            if let (None, Some((index, miss))) = (&diagnostic.waived, near_miss) {
                self.record(index, Usage::Outdated);
                diagnostic.notes.push(self.why_not(index, miss));
            }
        }
    }

    /// The subject's `entries` that are not waived yet and could be. [`Self::apply`] must have seen them.
    pub(super) fn waivable(&self, judged: &Judged, entries: &[Entry<'_>]) -> Vec<Waivable> {
        let mut claimant = Claimant::new(judged, self.waivers);
        let by_place = by_place(self.waivers, claimant.linked_waivers());
        let mut waivable = Vec::new();
        for Entry { raised, diagnostic, .. } in entries {
            if !diagnostic.waivable || diagnostic.waived.is_some() {
                continue;
            }
            let mut outdated = Vec::new();
            let place = (raised.finding.rule.id, raised.finding.schema_path.as_str());
            for &(index, link) in by_place.get(&place).into_iter().flatten() {
                let filed = &self.waivers.all[index];
                let is_replaced = link == Link::OwnFile && filed.waiver.key.direction == raised.direction;
                if is_replaced && filed.origin == Origin::Change && self.usage_of(filed) != Usage::Used {
                    outdated.push(filed.clone());
                }
            }
            waivable.push(Waivable {
                schema: judged.subject.path.clone(),
                key: claimant.key(raised),
                diagnostic: diagnostic.clone(),
                inherited: raised.inherited,
                outdated,
            });
        }
        waivable
    }

    /// Shows the remark, unless it is switched off. Only a waiver that has not been merged yet can cover it.
    pub(super) fn show(&mut self, remark: &Remark<'_>) -> Option<Diagnostic> {
        let mut diagnostic = policy::configured(remark.finding, remark.settings)?;
        let waivers = self.waivers;
        let covers = |index: &&usize| {
            let Filed { waiver, origin, .. } = &waivers.all[**index];
            *origin != Origin::Baseline && waiver.key == remark.key(waiver.key.baseline.clone())
        };
        if diagnostic.waivable
            && let Some(&index) = waivers.naming(&remark.file()).iter().find(covers)
        {
            self.record(index, Usage::Used);
            diagnostic.level = Level::Note;
            diagnostic.waived = Some(Waived { reason: waivers.all[index].waiver.reason.clone(), shipped: false });
        }
        Some(diagnostic)
    }

    pub(super) fn waivable_remark(&mut self, remark: &Remark<'_>) -> Option<Waivable> {
        let diagnostic = self.show(remark)?;
        if !diagnostic.waivable || diagnostic.waived.is_some() {
            return None;
        }
        let key = remark.key(self.waivers.base_commit.clone());
        Some(Waivable { schema: remark.file(), key, diagnostic, inherited: false, outdated: Vec::new() })
    }

    /// For a subject that was not compared, and whose waivers may be needed at its next change.
    pub(super) fn keep_all_of(&mut self, subject: &Subject) {
        let waivers = self.waivers;
        for &index in waivers.naming(&subject.path).iter().chain(waivers.orphans_of(&subject.name)) {
            self.record(index, Usage::Undecided);
        }
    }

    /// The waivers in scope that this run has no use for.
    pub(super) fn unused(&self) -> Vec<Unused> {
        let mut unused = Vec::new();
        for filed in &self.waivers.all {
            let usage = self.usage_of(filed);
            if usage < Usage::Undecided {
                unused.push(Unused { filed: filed.clone(), was_judged: usage != Usage::Unseen });
            }
        }
        unused
    }

    /// Notes on the unused waivers that this change adds. Those that have shipped are nobody's fault, so they are
    /// listed only if `all` is asked for.
    pub(super) fn stale_notes(&self, all: bool) -> Vec<Diagnostic> {
        let mut notes = Vec::new();
        for filed in &self.waivers.all {
            let usage = self.usage_of(filed);
            let is_told = match (usage, filed.origin) {
                (Usage::Used | Usage::Undecided, _) => false,
                (_, Origin::Change) | (Usage::Idle | Usage::Outdated, Origin::Unknown) => true,
                (Usage::Idle | Usage::Outdated, Origin::Baseline) => all,
                (Usage::Unseen, _) => all && !may_be_needed_again(filed),
            };
            if !is_told {
                continue;
            }
            let Key { subject, rule, path, .. } = &filed.waiver.key;
            let help = if usage == Usage::Outdated {
                "it no longer fits the break; if that is still intended, run `schemaward accept` again"
            } else {
                "`schemaward accept --prune` removes it"
            };
            let message = format!("the waiver of {rule} for `{subject}` covers nothing");
            let finding = Finding::new(rules::workflow::STALE_WAIVER, SchemaPath::named(subject.as_str()), message)
                .detail(format!("{rule} {path}"))
                .at(filed.at.clone(), "")
                .help(help);
            notes.extend(policy::configured(&finding, &filed.settings));
        }
        notes
    }

    fn record(&mut self, index: usize, usage: Usage) {
        let waivers = self.waivers;
        let known = self.usage.entry(place_of(&waivers.all[index])).or_insert(usage);
        *known = usage.max(*known);
    }

    fn usage_of(&self, filed: &'a Filed) -> Usage {
        self.usage.get(&place_of(filed)).copied().unwrap_or(Usage::Unseen)
    }

    fn why_not(&self, index: usize, miss: Cover) -> String {
        let at = &self.waivers.all[index].at;
        let why = match miss {
            Cover::OtherVersion => "was written against another version of the schema",
            Cover::Spent => "is already merged, and covers no later break",
            _ => "was written for another edit of this place",
        };
        let file = self.root.show(&at.source.path);
        format!("the waiver at {file}:{} {why}; if this is intended, run `schemaward accept` again", at.line())
    }
}

fn place_of(filed: &Filed) -> (&RelPath, Span) {
    (&filed.at.source.path, filed.at.span)
}

/// A conflict with an older version comes up again at each change of the subject, which may have moved.
fn may_be_needed_again(filed: &Filed) -> bool {
    let settings = &filed.settings;
    settings.mode().unwrap_or_default().is_transitive() || settings.series.is_some()
}

/// The `linked` waivers by their rule and path.
fn by_place(waivers: &Waivers, linked: Vec<(usize, Link)>) -> HashMap<(&str, &str), Vec<(usize, Link)>> {
    let mut by_place = HashMap::<_, Vec<_>>::default();
    for (index, link) in linked {
        let key = &waivers.all[index].waiver.key;
        by_place
            .entry((key.rule.as_str(), key.path.as_str()))
            .or_default()
            .push((index, link));
    }
    by_place
}
