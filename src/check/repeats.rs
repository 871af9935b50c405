//! One edit is shown once, though it may break both directions and many subjects.

use std::collections::hash_map;

use foldhash::HashMap;

use super::judge::Judged;
use super::policy::Entry;
use crate::base::count;
use crate::rules::Class;

const SUBJECTS_NAMED: usize = 5;

pub(super) fn mark(judged: &[Judged], entries: &mut [Vec<Entry>]) {
    mark_shared_causes(judged, entries);
    for (subject, entries) in entries.iter_mut().enumerate() {
        mark_other_direction(subject, entries);
    }
}

/// A change to a shared type is shown at the subject that owns the file, or else at the first that it breaks.
fn mark_shared_causes(judged: &[Judged], entries: &mut [Vec<Entry>]) {
    let mut places: Vec<(usize, usize)> = entries
        .iter()
        .enumerate()
        .flat_map(|(subject, own)| (0..own.len()).map(move |index| (subject, index)))
        .collect();
    places.sort_by_key(|&(subject, index)| {
        entries[subject][index].diagnostic.at.source.path != judged[subject].subject.path
    });
    let mut leaders = HashMap::default();
    let mut followers = HashMap::<_, Vec<&str>>::default();
    for (subject, index) in places {
        let own = &entries[subject][index].diagnostic;
        let place = (own.at.source.path.clone(), own.at.span, last_name(&own.path).to_owned());
        let first = *leaders
            .entry((own.rule, own.level, own.direction, place, own.detail.clone()))
            .or_insert((subject, index));
        if first.0 != subject {
            follow(&mut entries[subject][index], first);
            let (ours, theirs) = (&judged[subject].subject, &judged[first.0].subject);
            let is_other = (&ours.path, &ours.member) != (&theirs.path, &theirs.member);
            followers
                .entry(first)
                .or_default()
                .extend(is_other.then_some(ours.name.as_str()));
        }
    }
    for ((subject, index), mut names) in followers.into_iter().filter(|(_, names)| !names.is_empty()) {
        names.dedup();
        let more = names.len().saturating_sub(SUBJECTS_NAMED);
        let more = if more > 0 {
            format!(" and {}", count(more, "more subject"))
        } else {
            String::new()
        };
        names.truncate(SUBJECTS_NAMED);
        entries[subject][index]
            .diagnostic
            .notes
            .push(format!("through references, this also affects {}{more}", names.join(", ")));
    }
}

fn mark_other_direction(subject: usize, entries: &mut [Entry]) {
    let mut leaders = HashMap::<_, usize>::default();
    for index in 0..entries.len() {
        let own = &entries[index].diagnostic;
        let Some(direction) = own.direction.filter(|_| !own.repeat && own.rule.class == Class::Rejection) else {
            continue;
        };
        match leaders.entry((own.path.clone(), own.level, own.at.source.path.clone(), own.at.span)) {
            hash_map::Entry::Occupied(first) if entries[*first.get()].diagnostic.direction != Some(direction) => {
                let (first, note) = (first.remove(), format!("it also fails {}: {}", direction.name(), own.message));
                follow(&mut entries[index], (subject, first));
                entries[first].diagnostic.notes.push(note);
            }
            place => drop(place.or_insert(index)),
        }
    }
}

fn follow(entry: &mut Entry, leader: (usize, usize)) {
    entry.leader = Some(leader);
    entry.diagnostic.repeat = true;
}

/// Each subject reaches a shared type by its own route, and only the end of the path is the same.
fn last_name(path: &str) -> &str {
    path.rsplit(['.', '/']).next().unwrap_or_default()
}
