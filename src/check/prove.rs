//! Witnesses and re-checked fixes. This runs only on findings that a report shows, and only on so many.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::judged::Judged;
use super::policy::Entry;
use super::recheck::Fixer;
use super::report::Copies;
use crate::base::finding::Evidence;
use crate::base::{count, limits, parallel};
use crate::formats::Cause;
use crate::rules::{self, Class};

struct Task {
    position: usize,
    seeks_fix: bool,
}

/// Returns a note if there were more findings than get proof.
pub(super) fn attach(entries: &mut [Entry<'_>], fixer: &Fixer<'_>) -> Option<String> {
    let (tasks, is_complete) = choose(entries);
    let proofs = parallel::map(&tasks, |task| {
        let entry = &entries[task.position];
        (evidence(entry), if task.seeks_fix { fixer.best_fix(entry) } else { None })
    });
    for (task, (evidence, fix)) in tasks.iter().zip(proofs) {
        let leader = entries[task.position].leader;
        let leaders_fix = leader.and_then(|leader| entries[leader].diagnostic.fix.clone());
        let diagnostic = &mut entries[task.position].diagnostic;
        diagnostic.evidence = diagnostic.evidence.take().or(evidence);
        diagnostic.fix = fix.or(leaders_fix);
    }
    if is_complete {
        return None;
    }
    let proved = tasks.iter().filter(|task| task.seeks_fix).count();
    Some(format!("witnesses and fixes were sought for the first {} only", count(proved, "finding")))
}

pub(super) fn is_provable(entry: &Entry<'_>) -> bool {
    entry.diagnostic.waived.is_none()
        && entry.diagnostic.rule != rules::workflow::INHERITED_CONFLICT
        && !matches!(entry.raised.cause, Cause::Other)
}

/// The proofs that fit the limits, most visible first, and whether every finding that is drawn has one.
fn choose(entries: &[Entry<'_>]) -> (Vec<Task>, bool) {
    #[derive(Default)]
    struct Spent {
        on_witnesses: usize,
        on_fixes: usize,
    }
    let is_drawn = |entry: &Entry<'_>| !entry.diagnostic.repeat && matches!(entry.diagnostic.copies, Copies::Drawn(_));
    let mut positions: Vec<usize> = (0..entries.len()).filter(|&position| is_provable(&entries[position])).collect();
    positions.sort_by_key(|&position| {
        let entry = &entries[position];
        (!is_drawn(entry), Reverse(entry.diagnostic.level), entry.diagnostic.repeat)
    });

    let (mut tasks, mut is_complete) = (Vec::new(), true);
    let mut spent_by_subject = HashMap::<*const Judged, Spent>::default();
    for position in positions {
        let entry = &entries[position];
        let spent = spent_by_subject.entry(std::ptr::from_ref(entry.judged)).or_default();
        let seeks_witness = tasks.len() < limits::PROVEN_FINDINGS && spent.on_witnesses < limits::PROOF_BYTES;
        let seeks_fix = seeks_witness && entry.leader.is_none() && spent.on_fixes < limits::PROOF_BYTES;
        if seeks_witness {
            spent.on_witnesses += weight(entry.judged);
            tasks.push(Task { position, seeks_fix });
        }
        if seeks_fix {
            spent.on_fixes += weight(entry.judged) * entry.judged.versions_reached().max(1);
        } else if is_drawn(entry) {
            is_complete = false;
        }
    }
    (tasks, is_complete)
}

/// About what one comparison has to go through: the candidate's text, and its findings as if each were a few lines.
fn weight(judged: &Judged) -> usize {
    let sources = judged.candidate.iter().flat_map(|candidate| candidate.sources.iter());
    sources.map(|source| source.text.len()).sum::<usize>() + 100 * judged.raised.len()
}

fn evidence(Entry { judged, raised, .. }: &Entry<'_>) -> Option<Evidence> {
    if raised.finding.rule.class != Class::Rejection {
        return None;
    }
    judged.pair_of(raised)?.evidence(&raised.cause)
}
