//! Telling a moved subject from one that was removed and another that is new.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::base::parallel;
use crate::project::Subject;
use crate::vfs::Tree;

/// The share of content, in percent, from which git takes two files for a rename.
const RENAME_LIKENESS: usize = 50;

/// Takes the subjects that were moved out of both lists, and returns them as (before, after).
///
/// Git's own rename detection does not see untracked files, so the last pass measures likeness as git does.
pub(super) fn take_pairs(
    removed: &mut Vec<Subject>,
    old: &Tree,
    added: &mut Vec<Subject>,
    new: &Tree,
) -> Vec<(Subject, Subject)> {
    if removed.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let mut before = parallel::map(removed.drain(..), |subject| Some(Traits::of(subject, old)));
    let mut after = parallel::map(added.drain(..), |subject| Some(Traits::of(subject, new)));
    let mut pairs = pair_by(&mut before, &mut after, 0, |own| own.subject.settings.subject().into_iter().collect());
    pairs.extend(pair_by(&mut before, &mut after, 0, |own| own.identities.clone()));
    // In the registry the file's name is the subject, whatever its folder. `v1` and the like name nothing.
    pairs.extend(pair_by(&mut before, &mut after, 0, |own| {
        let is_name = own.subject.stem().chars().filter(|letter| letter.is_alphabetic()).count() > 1;
        if is_name && own.subject.member.is_none() {
            vec![own.subject.stem().to_owned()]
        } else {
            Vec::new()
        }
    }));
    pairs.extend(pair_by(&mut before, &mut after, RENAME_LIKENESS, |own| {
        if own.subject.member.is_none() { vec![own.subject.format] } else { Vec::new() }
    }));
    removed.extend(before.into_iter().flatten().map(|own| own.subject));
    added.extend(after.into_iter().flatten().map(|own| own.subject));
    pairs
}

struct Traits {
    subject: Subject,
    identities: Vec<String>,
    /// The hash and length of each line, or of each 64 bytes of a long one, sorted.
    chunks: Vec<(u64, usize)>,
}

impl Traits {
    fn of(subject: Subject, tree: &Tree) -> Self {
        let file = tree.file(&subject.path);
        let outline = file.map(|file| tree.storage.outline(file, subject.format));
        let identities = match &subject.member {
            Some(member) => vec![member.clone()],
            None => outline.map(|outline| outline.identities.clone()).unwrap_or_default(),
        };
        let source = file.and_then(|file| tree.storage.read(file).as_ref().ok());
        let pieces = source
            .iter()
            .flat_map(|source| source.text.lines())
            .flat_map(|line| line.trim().as_bytes().chunks(64));
        let mut chunks: Vec<_> = pieces
            .map(|piece| (FixedState::default().hash_one(piece), piece.len()))
            .collect();
        chunks.sort_unstable();
        Self { subject, identities, chunks }
    }

    /// The percentage of the larger file that both hold.
    fn likeness(&self, other: &Self) -> usize {
        let mut theirs = other.chunks.iter().peekable();
        let mut also_theirs = |chunk: &&(u64, usize)| {
            while theirs.next_if(|their| their < chunk).is_some() {}
            theirs.next_if_eq(chunk).is_some()
        };
        let shared: usize = self
            .chunks
            .iter()
            .filter(|chunk| also_theirs(chunk))
            .map(|(_, length)| length)
            .sum();
        let size = |own: &Self| own.chunks.iter().map(|(_, length)| length).sum::<usize>();
        100 * shared / size(self).max(size(other)).max(1)
    }
}

/// Pairs those that share a key and at least `least` percent of their content, the most alike first.
fn pair_by<K: Eq + Hash>(
    before: &mut [Option<Traits>],
    after: &mut [Option<Traits>],
    least: usize,
    keys: impl Fn(&Traits) -> Vec<K>,
) -> Vec<(Subject, Subject)> {
    fn left(side: &[Option<Traits>]) -> impl Iterator<Item = (usize, &Traits)> {
        side.iter().enumerate().filter_map(|(index, own)| Some((index, own.as_ref()?)))
    }
    let mut by_key = HashMap::<K, Vec<_>>::default();
    for (index, own) in left(before) {
        keys(own)
            .into_iter()
            .for_each(|key| by_key.entry(key).or_default().push((index, own)));
    }
    let mut matches = Vec::new();
    for (to, new) in left(after) {
        for &(from, old) in keys(new).iter().filter_map(|key| by_key.get(key)).flatten() {
            let (likeness, same_name) = (old.likeness(new), old.subject.stem() == new.subject.stem());
            matches.extend((likeness >= least).then_some((std::cmp::Reverse((same_name, likeness)), from, to)));
        }
    }
    matches.sort_unstable();
    let take = |(_, from, to): (_, usize, usize)| {
        before[from].as_ref().zip(after[to].as_ref())?;
        Some((before[from].take()?.subject, after[to].take()?.subject))
    };
    matches.into_iter().filter_map(take).collect()
}
