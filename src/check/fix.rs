//! The rounds of `--fix`, run in memory. Nothing is written here, so a dry run and a real one cannot differ.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::judged::Judged;
use super::parsed::Parsed;
use super::policy::{self, Entry};
use super::recheck::{self, Fixer};
use super::waive::Ledger;
use super::{prove, repeats};
use crate::base::finding::{Edit, Fix};
use crate::base::{RelPath, Source, limits, parallel};
use crate::baseline::waivers::Waivers;
use crate::project::World;
use crate::rules::{Level, Rule};
use crate::vfs::Storage;

/// Which fixes to apply.
pub(crate) struct FixChoice {
    /// Also those that guess or lose data.
    pub(crate) unsafe_fixes: bool,
    /// Only these rules' fixes, if there are any.
    pub(crate) rules: Vec<Rule>,
}

#[derive(Default)]
pub(crate) struct Fixes {
    pub(crate) applied: Vec<AppliedFix>,
    pub(crate) files: BTreeMap<RelPath, FixedFile>,
    /// More may be left, since [`limits::FIX_ROUNDS`] was reached.
    pub(crate) stopped_early: bool,
}

pub(crate) struct AppliedFix {
    pub(crate) file: RelPath,
    pub(crate) summary: String,
    pub(crate) cost: Option<String>,
}

pub(crate) struct FixedFile {
    pub(crate) before: Arc<Source>,
    pub(crate) after: Arc<Source>,
}

/// A finding that has had its fix. If it comes back, it is left to the author.
type Attempt = (RelPath, Rule, String, String);

/// Each fix was re-checked alone, and two may clash, as when both take the next free field number. So a round
/// applies one fix to each file, and the next round judges the result afresh.
pub(super) fn run(
    mut judged: Vec<Judged>,
    waivers: &Waivers,
    world: Option<&World>,
    storage: &Storage,
    choice: &FixChoice,
) -> Fixes {
    let mut fixes = Fixes::default();
    let mut attempts = BTreeSet::new();
    // Only a subject that the last round touched, or put off, can have a fix that it did not have before.
    let mut pending: BTreeSet<RelPath> = judged.iter().map(|judged| judged.subject.path.clone()).collect();
    for _ in 0..limits::FIX_ROUNDS {
        let offers = offers(&judged, world, &pending, &attempts, Ledger::new(waivers, storage), choice);
        pending = offers.iter().map(|offer| offer.subject.clone()).collect();
        let mut edited = BTreeMap::new();
        for Offer { attempt, fix, .. } in offers {
            let Some(files) = Edit::apply(&fix.edits) else { continue };
            if files.iter().any(|(before, _)| edited.contains_key(&before.path)) {
                continue;
            }
            for (before, after) in files {
                edited.insert(after.path.clone(), Arc::clone(&after));
                let first = fixes.files.remove(&before.path).map_or(before, |file| file.before);
                fixes.files.insert(after.path.clone(), FixedFile { before: first, after });
            }
            fixes
                .applied
                .push(AppliedFix { file: attempt.0.clone(), summary: fix.summary, cost: fix.cost });
            attempts.insert(attempt);
        }
        if edited.is_empty() {
            return fixes;
        }
        let revised = parallel::map(&mut judged, |judged| revise(judged, &edited));
        pending.extend(revised.into_iter().flatten());
    }
    Fixes { stopped_early: true, ..fixes }
}

struct Offer {
    subject: RelPath,
    attempt: Attempt,
    fix: Fix,
}

/// The first fix that may be applied, for each of the `pending` subjects that has one.
fn offers(
    judged: &[Judged],
    world: Option<&World>,
    pending: &BTreeSet<RelPath>,
    attempts: &BTreeSet<Attempt>,
    mut ledger: Ledger<'_>,
    choice: &FixChoice,
) -> Vec<Offer> {
    let mut entries = Vec::new();
    for judged in judged.iter().filter(|judged| pending.contains(&judged.subject.path)) {
        let mut of_subject = policy::entries(judged);
        ledger.apply(judged, &mut of_subject);
        policy::sort(&mut of_subject);
        entries.append(&mut of_subject);
    }
    entries.retain(|entry| {
        let is_chosen = choice.rules.is_empty() || choice.rules.contains(&entry.diagnostic.rule);
        is_chosen && !entry.raised.inherited && entry.diagnostic.level >= Level::Warning && prove::is_provable(entry)
    });
    repeats::mark(&mut entries, ledger.root());
    entries.retain(|entry| !entry.diagnostic.repeat && !attempts.contains(&attempt_at(entry)));

    let fixer = Fixer::new(judged, world);
    let offer = |entry: &Entry<'_>| {
        let fix = fixer.best_fix(entry)?;
        let is_allowed = choice.unsafe_fixes || entry.diagnostic.admits(fix.safety);
        is_allowed.then(|| Offer { subject: entry.judged.subject.path.clone(), attempt: attempt_at(entry), fix })
    };
    let by_subject = entries.chunk_by(Entry::has_same_subject);
    let offers = parallel::map(by_subject, |entries| entries.iter().take(limits::PROVEN_FINDINGS).find_map(offer));
    offers.into_iter().flatten().collect()
}

fn attempt_at(Entry { diagnostic, .. }: &Entry<'_>) -> Attempt {
    (diagnostic.at.source.path.clone(), diagnostic.rule, diagnostic.path.to_string(), diagnostic.detail.clone())
}

/// Judges the subject again if it reaches an edited file, and then returns its path.
fn revise(judged: &mut Judged, edited: &BTreeMap<RelPath, Arc<Source>>) -> Option<RelPath> {
    let candidate = judged.candidate.as_ref()?;
    let reached = candidate.sources.iter().filter_map(|source| edited.get(&source.path));
    let reached: Vec<Arc<Source>> = reached.cloned().collect();
    if reached.is_empty() {
        return None;
    }
    let version = candidate.version.edited(reached.clone());
    let schema = recheck::load_edited(judged, &reached);
    let raised = schema
        .as_ref()
        .and_then(|schema| judged.findings_of(schema, judged.versions_reached()).ok());
    judged.raised = raised.unwrap_or_default();
    judged.candidate = schema.map(|schema| Parsed::candidate(version, schema));
    judged.mark_inherited();
    judged.drop_hazards_covered_by_rejections();
    Some(judged.subject.path.clone())
}
