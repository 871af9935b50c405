//! Witnesses and re-checked fixes. This runs only on findings, and only on so many.

use std::sync::Arc;

use foldhash::HashSet;

use super::judge::Judged;
use super::policy::Entry;
use super::review::Raised;
use crate::base::finding::{Edit, Evidence, Fix};
use crate::base::limits;
use crate::base::mode::Direction;
use crate::base::parallel;
use crate::base::{Source, count};
use crate::baseline::Basis;
use crate::formats::{Cause, Pair, Schema};
use crate::rules::{Class, Level};

/// Returns a note if there were more findings than get proof.
pub(super) fn attach(judged: &[Judged], entries: &mut [Vec<Entry>]) -> Option<String> {
    let mut wanted: Vec<(usize, usize)> = Vec::new();
    for (subject, own) in entries.iter().enumerate() {
        let provable = |entry: &Entry| {
            entry.diagnostic.waived.is_none() && !matches!(judged[subject].raised[entry.raised].cause, Cause::Other)
        };
        wanted.extend(
            (0..own.len())
                .filter(|&index| provable(&own[index]))
                .map(|index| (subject, index)),
        );
    }
    wanted.sort_by_key(|&(subject, index)| {
        let own = &entries[subject][index].diagnostic;
        (std::cmp::Reverse(own.level), own.repeat)
    });
    let (mut taken, mut spent) = (0, vec![0; judged.len()]);
    let (wanted, skipped): (Vec<_>, Vec<_>) = wanted.into_iter().partition(|&(subject, _)| {
        let affordable = taken < limits::PROVEN_FINDINGS && spent[subject] < limits::PROOF_BYTES;
        if affordable {
            taken += 1;
            spent[subject] += weight(&judged[subject]);
        }
        affordable
    });
    let proofs = parallel::map(&wanted, |&(subject, index)| {
        let (own, entry) = (&judged[subject], &entries[subject][index]);
        let raised = &own.raised[entry.raised];
        (evidence(own, raised), entry.leader.is_none().then(|| fix(own, raised, judged)).flatten())
    });
    for (&(subject, index), (evidence, fix)) in wanted.iter().zip(proofs) {
        let of_leader = entries[subject][index]
            .leader
            .and_then(|(subject, index)| entries[subject][index].diagnostic.fix.clone());
        let diagnostic = &mut entries[subject][index].diagnostic;
        diagnostic.evidence = diagnostic.evidence.take().or(evidence);
        diagnostic.fix = fix.or(of_leader);
    }
    let shown_without = skipped
        .iter()
        .any(|&(subject, index)| !entries[subject][index].diagnostic.repeat);
    shown_without.then(|| format!("witnesses and fixes were sought for the first {} only", count(taken, "finding")))
}

/// About what one proof has to go through: the candidate's text, and its findings as if each were a few lines.
fn weight(judged: &Judged) -> usize {
    let sources = judged.candidate.iter().flat_map(|candidate| candidate.schema.sources());
    sources.map(|source| source.text.len()).sum::<usize>() + 100 * judged.raised.len()
}

fn pair_of<'a>(judged: &'a Judged, raised: &Raised) -> Option<Pair<'a, Schema>> {
    let candidate = &judged.candidate.as_ref()?.schema;
    let older = judged.earlier.get(raised.age.unwrap_or(0)).map(|older| &older.schema);
    let older = older.filter(|older| older.format() == candidate.format()).unwrap_or(candidate);
    Some(judged.pair(raised.direction.unwrap_or(Direction::Backward), candidate, older))
}

fn evidence(judged: &Judged, raised: &Raised) -> Option<Evidence> {
    pair_of(judged, raised)
        .filter(|_| raised.finding.rule.class == Class::Rejection)?
        .evidence(&raised.cause)
}

/// The first proposal that mends the finding and breaks nothing, here or in a dependant.
fn fix(judged: &Judged, raised: &Raised, everyone: &[Judged]) -> Option<Fix> {
    pair_of(judged, raised)?.fixes(&raised.cause).into_iter().find_map(|fix| {
        let files = Edit::apply(&fix.edits).filter(|files| files.iter().all(|(before, _)| may_edit(judged, before)))?;
        let edited: Vec<Arc<Source>> = files.into_iter().map(|(_, after)| after).collect();

        let same_edit = |other: &Raised| {
            other.finding.rule.class == Class::Rejection
                && other.finding.path == raised.finding.path
                && other.direction != raised.direction
        };
        let mends = |versions| {
            let is_left = |other: &Raised| other.key() == raised.key() || same_edit(other);
            recheck(judged, &edited, versions).filter(|(_, remaining)| !remaining.iter().any(is_left))
        };
        // Most proposals that fail do so against the previous version, which spares a long history.
        let on_previous = mends(1)?;
        let (schema, remaining) = if judged.earlier.len() > 1 {
            mends(judged.earlier.len())?
        } else {
            on_previous
        };
        let undone = || {
            judged
                .earlier
                .first()
                .is_some_and(|previous| previous.schema.canonical() == schema.canonical())
        };
        let mut dependants = everyone
            .iter()
            .filter(|other| !std::ptr::eq(*other, judged) && uses_any(other, &edited));
        if undone() || !dependants.all(|other| recheck(other, &edited, other.earlier.len()).is_some()) {
            return None;
        }
        let brought = newly_raised(judged, &remaining).find(|new| judged.level(new) >= Level::Warning);
        Some(Fix { cost: fix.cost.clone().or_else(|| brought.map(|new| new.finding.message.clone())), ..fix })
    })
}

/// The dependants of a shared file are known only if that file has changed. An inlined text is no file at all.
fn may_edit(judged: &Judged, file: &Arc<Source>) -> bool {
    let previous = judged.earlier.first().map_or(&[][..], |previous| previous.schema.sources());
    let on_disk = judged
        .candidate
        .iter()
        .filter(|candidate| candidate.version.path == judged.subject.path);
    let own = on_disk
        .flat_map(|candidate| candidate.schema.sources())
        .any(|own| own.path == file.path);
    own && (judged.basis == Basis::Files
        || file.path == judged.subject.path
        || !previous.iter().any(|old| old.same_text(file)))
}

fn uses_any(judged: &Judged, files: &[Arc<Source>]) -> bool {
    let mut sources = judged.candidate.iter().flat_map(|candidate| candidate.schema.sources());
    sources.any(|source| files.iter().any(|file| file.path == source.path))
}

/// The edited schema and what it raises against so many `versions`, if it is valid and brings no new rejection or error.
fn recheck(judged: &Judged, edited: &[Arc<Source>], versions: usize) -> Option<(Schema, Vec<Raised>)> {
    let candidate = judged.candidate.as_ref()?;
    let schema = candidate.version.edited(edited.to_vec()).load_as_candidate().schema.ok()?;
    let (raised, _) = judged.review(&schema, versions).ok()?;
    let harms = |new: &Raised| new.finding.rule.class == Class::Rejection || judged.level(new) == Level::Error;
    let harmless =
        schema.refusals().len() <= candidate.schema.refusals().len() && !newly_raised(judged, &raised).any(harms);
    harmless.then_some((schema, raised))
}

fn newly_raised<'a>(judged: &'a Judged, after: &'a [Raised]) -> impl Iterator<Item = &'a Raised> {
    let before: HashSet<_> = judged.raised.iter().map(Raised::key).collect();
    after.iter().filter(move |own| !before.contains(&own.key()))
}
