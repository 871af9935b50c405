//! One edit is shown once, though it may break both directions and many subjects, or be made in many files.

use std::collections::hash_map;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::policy::Entry;
use super::report::{Copies, Diagnostic, SubjectReport, subject_label};
use crate::base::{PathStep, Root, count};
use crate::rules::{self, Class};

const SUBJECTS_NAMED: usize = 5;
/// The same edit in fewer files is drawn each time.
const FEWEST_COPIES: usize = 3;
/// One field that changes in so many files, each to a value of its own, is one edit too: a version bump, say.
/// So is the removal of so many subjects.
const FEWEST_VARIANTS: usize = 10;
/// So many faults of one file that have one cure are drawn as one.
const FEWEST_FAULTS: usize = 5;

/// How widely findings must be spread to be drawn as one.
#[derive(Clone, Copy)]
enum Spread {
    Files(usize),
    Places(usize),
}

/// Each subject's entries must stand together.
pub(super) fn mark(entries: &mut [Entry<'_>], root: &Root) {
    mark_shared_causes(entries, root);
    mark_other_direction(entries);
    mark_copies(entries, Spread::Files(FEWEST_VARIANTS), |diagnostic| {
        let field = diagnostic.path.data_path();
        (!field.is_empty())
            .then(|| (diagnostic.rule, diagnostic.level, diagnostic.direction, field, waiver_of(diagnostic)))
    });
    mark_copies(entries, Spread::Files(FEWEST_COPIES), |diagnostic| {
        // Only the message tells one mistake in a file, or one remark on the gate, from another.
        let is_edit = !matches!(diagnostic.rule.class, Class::Invalid | Class::Workflow);
        Some((edit_of(diagnostic), if is_edit { None } else { Some(diagnostic.message.clone()) }))
    });
    mark_copies(entries, Spread::Places(FEWEST_FAULTS), |diagnostic| {
        if diagnostic.rule.class != Class::Invalid {
            return None;
        }
        Some((diagnostic.rule, diagnostic.level, diagnostic.at.source.path.clone(), diagnostic.help.clone()?))
    });
}

/// Subjects that are retired have no entries, since nothing of them is judged.
pub(super) fn mark_removals(subjects: &mut [SubjectReport]) {
    let mut groups = HashMap::<_, Vec<&mut Diagnostic>>::default();
    for diagnostic in subjects.iter_mut().flat_map(|subject| &mut subject.findings) {
        if diagnostic.rule == rules::workflow::REMOVED && diagnostic.is_counted() {
            let key = (diagnostic.level, diagnostic.help.clone(), waiver_of(diagnostic));
            groups.entry(key).or_default().push(diagnostic);
        }
    }
    for mut group in groups.into_values().filter(|group| group.len() >= FEWEST_VARIANTS) {
        let places = group[1..].iter().map(|diagnostic| diagnostic.at.clone()).collect();
        for diagnostic in &mut group {
            diagnostic.copies = Copies::DrawnElsewhere;
        }
        group[0].copies = Copies::Drawn(places);
    }
}

/// A change to a shared type is shown at the subject that owns the file, or else at the first that it breaks.
fn mark_shared_causes(entries: &mut [Entry<'_>], root: &Root) {
    let mut positions: Vec<usize> = (0..entries.len()).collect();
    positions.sort_by_key(|&position| {
        let Entry { judged, diagnostic, .. } = &entries[position];
        diagnostic.at.source.path != judged.subject.path
    });
    let mut leaders = HashMap::default();
    let mut followers = HashMap::<usize, Vec<String>>::default();
    for position in positions {
        let Entry { judged, diagnostic, .. } = &entries[position];
        let place = (diagnostic.at.source.path.clone(), diagnostic.at.span);
        let leader = *leaders.entry((place, edit_of(diagnostic))).or_insert(position);
        if entries[leader].has_same_subject(&entries[position]) {
            continue;
        }
        let (subject, first) = (&judged.subject, &entries[leader].judged.subject);
        // A version file is judged twice, against its series and against its own history.
        if (&subject.path, &subject.member) != (&first.path, &first.member) {
            let label = subject_label(&subject.name, &subject.path, root);
            followers.entry(leader).or_default().push(label);
        }
        follow(&mut entries[position], leader);
    }
    for (leader, mut labels) in followers {
        labels.dedup();
        let more = match labels.len().saturating_sub(SUBJECTS_NAMED) {
            0 => String::new(),
            hidden => format!(" and {}", count(hidden, "more subject")),
        };
        labels.truncate(SUBJECTS_NAMED);
        let note = format!("through references, this also affects {}{more}", labels.join(", "));
        entries[leader].diagnostic.notes.push(note);
    }
}

fn mark_other_direction(entries: &mut [Entry<'_>]) {
    let mut leaders = HashMap::<_, usize>::default();
    for position in 0..entries.len() {
        let Entry { judged, diagnostic, .. } = &entries[position];
        let Some(direction) = diagnostic.direction else { continue };
        if diagnostic.repeat || diagnostic.rule.class != Class::Rejection {
            continue;
        }
        let place = (diagnostic.path.to_string(), diagnostic.at.source.path.clone(), diagnostic.at.span);
        match leaders.entry((std::ptr::from_ref(*judged), diagnostic.level, diagnostic.is_counted(), place)) {
            hash_map::Entry::Occupied(first) if entries[*first.get()].diagnostic.direction != Some(direction) => {
                let note = format!("it also fails {}: {}", direction.name(), diagnostic.message);
                let leader = first.remove();
                follow(&mut entries[position], leader);
                entries[leader].diagnostic.notes.push(note);
            }
            hash_map::Entry::Occupied(_) => {}
            hash_map::Entry::Vacant(slot) => {
                slot.insert(position);
            }
        }
    }
}

/// Folds the findings that have one `key`, where they reach the `spread`.
fn mark_copies<K: Eq + Hash>(entries: &mut [Entry<'_>], spread: Spread, key: impl Fn(&Diagnostic) -> Option<K>) {
    let mut groups = HashMap::<K, Vec<usize>>::default();
    for (position, Entry { diagnostic, .. }) in entries.iter().enumerate() {
        let is_unfolded = matches!(&diagnostic.copies, Copies::Drawn(places) if places.is_empty());
        if diagnostic.is_counted()
            && is_unfolded
            && let Some(key) = key(diagnostic)
        {
            groups.entry(key).or_default().push(position);
        }
    }
    for positions in groups.into_values() {
        let places: Vec<_> = positions
            .iter()
            .map(|&position| entries[position].diagnostic.at.clone())
            .collect();
        let files: HashSet<_> = places.iter().map(|at| &at.source.path).collect();
        let is_spread = match spread {
            Spread::Files(fewest) => files.len() >= fewest,
            Spread::Places(fewest) => places.len() >= fewest,
        };
        if is_spread {
            entries[positions[0]].diagnostic.copies = Copies::Drawn(places[1..].to_vec());
            for &position in &positions[1..] {
                entries[position].diagnostic.copies = Copies::DrawnElsewhere;
            }
        }
    }
}

fn follow(entry: &mut Entry<'_>, leader: usize) {
    entry.leader = Some(leader);
    entry.diagnostic.repeat = true;
}

/// What two findings share if they are the same edit, wherever it is. Each subject reaches a type by a route of
/// its own, so only the path's last name is part of it.
fn edit_of(diagnostic: &Diagnostic) -> impl Eq + Hash + use<> {
    let last_name = diagnostic.path.steps().into_iter().rev().find_map(|step| match step {
        PathStep::Named(name) | PathStep::Field(name) | PathStep::Declaration(name) => Some(name.clone()),
        _ => None,
    });
    (
        diagnostic.rule,
        diagnostic.level,
        diagnostic.direction,
        last_name,
        diagnostic.detail.clone(),
        waiver_of(diagnostic),
    )
}

fn waiver_of(diagnostic: &Diagnostic) -> Option<(String, bool)> {
    diagnostic.waived.as_ref().map(|waived| (waived.reason.clone(), waived.shipped))
}
