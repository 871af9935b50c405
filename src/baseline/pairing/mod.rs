//! Which subject of the old world each subject of the new one succeeds.
//!
//! A certain name is a subject's identity. Without one, the path is; and where that is gone, [`moves`] decides.

mod features;
mod holders;
mod lookalikes;
pub(super) mod moves;
mod sides;

use foldhash::{HashMap, HashSet};

pub(super) use self::features::Features;
pub(super) use self::holders::{Holders, may_be_named};
pub(super) use self::lookalikes::Lookalikes;
pub(super) use self::sides::Named;
use self::sides::Sides;
use crate::base::{RelPath, parallel};
use crate::project::{Skip, Subject, SubjectKey, World};

#[derive(Default)]
pub(super) struct Pairing {
    pub(super) pairs: Vec<Pair>,
    pub(super) added: Vec<Named>,
    pub(super) retired: Vec<Retired>,
    pub(super) dropped: Vec<Dropped>,
    /// The other files that hold no subject, and why.
    pub(super) skipped: Vec<(RelPath, Skip)>,
}

pub(super) struct Pair {
    pub(super) before: Subject,
    pub(super) after: Subject,
}

pub(super) struct Retired {
    pub(super) before: Named,
    /// What the file is called now, if it lives on under another certain name.
    pub(super) renamed_to: Option<Named>,
}

/// A subject whose file is still there, at `path`, and is no longer checked.
pub(super) struct Dropped {
    pub(super) before: Subject,
    pub(super) path: RelPath,
    pub(super) skip: Skip,
}

/// Pairs the subjects at `paths`. Any other subject is taken to be its own successor.
pub(super) fn pair<'a>(paths: impl IntoIterator<Item = &'a RelPath>, old: &World, new: &World) -> Pairing {
    let mut pairing = Pairing::default();
    let (mut present, mut gone) = (Vec::new(), Vec::new());
    for (path, sides) in parallel::map_quick(paths, |path| (path, Sides::at(path, old, new))) {
        present.extend(sides.present);
        match sides.skip {
            Some(skip) if sides.gone.is_empty() => pairing.skipped.push((path.clone(), skip)),
            skip => gone.extend(sides.gone.into_iter().map(|before| (before, skip.clone()))),
        }
    }
    let unclaimed = pairing.pair_by_name_and_path(present, gone, old);
    pairing.pair_moved(unclaimed, old, new);
    pairing.drop_doubles(new);
    pairing
}

impl Pairing {
    /// `gone` has, with each subject, why its file holds none now. Returns those that have no successor yet.
    fn pair_by_name_and_path(
        &mut self,
        present: Vec<(Named, Option<Named>)>,
        gone: Vec<(Named, Option<Skip>)>,
        old: &World,
    ) -> Vec<Named> {
        let mut newly_named = Vec::new();
        for (now, in_place) in present {
            match in_place {
                Some(earlier) if earlier.name == now.name => self.pair(earlier.subject, now.subject),
                in_place => newly_named.push((now, in_place)),
            }
        }
        let mut lost = HashMap::<&str, Vec<&Subject>>::default();
        let displaced = newly_named.iter().filter_map(|(_, in_place)| in_place.as_ref());
        for Named { subject, name } in gone.iter().map(|(before, _)| before).chain(displaced) {
            if let Some(name) = name {
                lost.entry(name).or_default().push(subject);
            }
        }
        let holders = Holders::new(old.clone());
        let predecessors: Vec<Option<Subject>> = newly_named
            .iter()
            .map(|(now, _)| holder_of_name(now, &lost, &holders).cloned())
            .collect();
        let claimed: HashSet<SubjectKey> = predecessors.iter().flatten().map(Subject::key).collect();
        let is_claimed = |earlier: &Named| claimed.contains(&earlier.subject.key());

        let mut unclaimed = Vec::new();
        for ((now, in_place), predecessor) in newly_named.into_iter().zip(predecessors) {
            match (predecessor, in_place) {
                (Some(predecessor), in_place) => {
                    unclaimed.extend(in_place.filter(|earlier| earlier.name.is_some() && !is_claimed(earlier)));
                    self.pair(predecessor, now.subject);
                }
                (None, Some(earlier)) if earlier.name.is_none() || now.name.is_none() => {
                    self.pair(earlier.subject, now.subject)
                }
                (None, Some(earlier)) if !is_claimed(&earlier) => {
                    self.retired.push(Retired { before: earlier, renamed_to: Some(now.clone()) });
                    self.added.push(now);
                }
                (None, _) => self.added.push(now),
            }
        }
        for (before, skip) in gone.into_iter().filter(|(before, _)| !is_claimed(before)) {
            match skip {
                Some(skip) => {
                    self.dropped
                        .push(Dropped { path: before.subject.path.clone(), before: before.subject, skip })
                }
                None => unclaimed.push(before),
            }
        }
        unclaimed
    }

    fn pair_moved(&mut self, removed: Vec<Named>, old: &World, new: &World) {
        if removed.is_empty() {
            return;
        }
        let renamed: HashSet<SubjectKey> = self
            .retired
            .iter()
            .filter_map(|retired| Some(retired.renamed_to.as_ref()?.subject.key()))
            .collect();
        let (mut candidates, started): (Vec<_>, Vec<_>) = std::mem::take(&mut self.added)
            .into_iter()
            .partition(|now| !renamed.contains(&now.subject.key()));
        self.added = started;
        // A file can be moved and broken beyond recognition, or moved to where it is not checked.
        let recognised = candidates.len();
        for (path, skip) in self.skipped.iter().filter(|(path, _)| old.tree.file(path).is_none()) {
            let subjects = match new.read_as_subjects(path, skip.resembles()) {
                Err(skip) => new.read_as_subjects(path, skip.resembles()),
                subjects => subjects,
            };
            candidates.extend(subjects.into_iter().flatten().map(|subject| Named::new(subject, new)));
        }
        let [from, to] = [(&removed, old), (&candidates, new)].map(|(side, world)| {
            parallel::map_quick(side, |named| {
                Features::in_world(&named.subject, world).also_called(named.name.as_ref())
            })
        });

        let mut renamed_to: Vec<Option<&Named>> = vec![None; removed.len()];
        let (mut is_succeeded, mut is_paired) = (vec![false; removed.len()], vec![false; candidates.len()]);
        for moved in moves::find(&from, &to) {
            let (before, after) = (&removed[moved.from], &candidates[moved.to]);
            if before.name.is_some() && after.name.is_some() && before.name != after.name {
                renamed_to[moved.from] = Some(after);
                continue;
            }
            (is_succeeded[moved.from], is_paired[moved.to]) = (true, true);
            match new.classify(&after.subject.path, Some(after.subject.format)) {
                Ok(_) => self.pair(before.subject.clone(), after.subject.clone()),
                Err(skip) => self.dropped.push(Dropped {
                    before: before.subject.clone(),
                    path: after.subject.path.clone(),
                    skip,
                }),
            }
        }
        for (position, before) in removed.iter().enumerate().filter(|(position, _)| !is_succeeded[*position]) {
            self.retired
                .push(Retired { before: before.clone(), renamed_to: renamed_to[position].cloned() });
        }
        let mut now_accounted = HashSet::default();
        for (position, now) in candidates.into_iter().enumerate() {
            if is_paired[position] {
                now_accounted.insert(now.subject.path);
            } else if position < recognised {
                self.added.push(now);
            }
        }
        self.skipped.retain(|(path, _)| !now_accounted.contains(path));
    }

    /// A link that moved along with its target would report the target's change a second time.
    fn drop_doubles(&mut self, new: &World) {
        let files = |pair: &Pair| (pair.before.file().clone(), pair.after.file().clone(), pair.after.member.clone());
        let direct: HashSet<_> = self
            .pairs
            .iter()
            .filter(|pair| pair.after.link_target.is_none())
            .map(files)
            .collect();
        self.pairs
            .retain(|pair| !(new.is_double(&pair.after) && direct.contains(&files(pair))));
    }

    fn pair(&mut self, before: Subject, after: Subject) {
        self.pairs.push(Pair { before, after });
    }
}

/// The subject that had the certain name that `now` has: one that has `lost` it, or else one that keeps it.
fn holder_of_name<'a>(
    now: &Named,
    lost: &HashMap<&str, Vec<&'a Subject>>,
    holders: &'a Holders,
) -> Option<&'a Subject> {
    let (name, path) = (now.name.as_deref()?, &now.subject.path);
    // The versions of a series share their name, and are judged against each other anyway.
    let number = |subject: &'a Subject| subject.settings.series.as_ref().map(|version| &version.number);
    let wanted = now.subject.settings.series.as_ref().map(|version| &version.number);
    let fits = |holder: &&'a Subject| wanted.is_none() || number(holder).is_none() || number(holder) == wanted;
    let nearness = |holder: &&'a Subject| {
        (moves::shared_ending(&holder.path, path), number(holder), std::cmp::Reverse(path.distance_to(&holder.path)))
    };
    match lost.get(name) {
        Some(subjects) => subjects.iter().copied().filter(fits).max_by_key(nearness),
        None if wanted.is_some() => None,
        None => holders.nearest(name, path),
    }
}
