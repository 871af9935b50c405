//! The few subjects, among thousands, that are worth comparing with a given one.

use foldhash::HashMap;

use super::features::{Features, hash};

/// A key that more subjects share than this tells nothing of any of them.
const TELLING_KEY: usize = 32;

/// How many are returned.
const MOST: usize = 32;

pub(crate) struct Lookalikes(HashMap<u64, Vec<usize>>);

impl Lookalikes {
    pub(crate) fn new<'a>(subjects: impl IntoIterator<Item = (usize, &'a Features)>) -> Self {
        let mut index = HashMap::<_, Vec<_>>::default();
        for (position, features) in subjects {
            for key in strong_keys(features).chain(features.parts.iter().copied()) {
                index.entry(key).or_default().push(position);
            }
        }
        Self(index)
    }

    /// The positions of those that share most with `features`.
    pub(crate) fn of(&self, features: &Features) -> Vec<usize> {
        let mut scores = HashMap::<usize, usize>::default();
        let weight = features.parts.len() + 1;
        for positions in strong_keys(features).filter_map(|key| self.0.get(&key)) {
            let score = if positions.len() <= TELLING_KEY { weight } else { 1 };
            for &position in positions.iter().take(TELLING_KEY) {
                *scores.entry(position).or_default() += score;
            }
        }
        for positions in features.parts.iter().filter_map(|part| self.0.get(part)) {
            // A common part still leads to some of the subjects that have it.
            let score = usize::from(positions.len() <= TELLING_KEY);
            for &position in positions.iter().take(TELLING_KEY) {
                *scores.entry(position).or_default() += score;
            }
        }
        let mut ranked: Vec<(usize, usize)> = scores.into_iter().collect();
        ranked.sort_unstable_by_key(|&(position, score)| (std::cmp::Reverse(score), position));
        ranked.into_iter().take(MOST).map(|(position, _)| position).collect()
    }
}

fn strong_keys(features: &Features) -> impl Iterator<Item = u64> {
    let folder_name = features.path.parts().rev().nth(1);
    let keys =
        [features.text, hash(("stem", &features.stem)), hash((folder_name, &features.stem)), hash(&features.parts)];
    features.names.iter().map(|name| hash(("name", name))).chain(keys)
}
