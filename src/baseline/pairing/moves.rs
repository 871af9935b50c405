//! Telling a moved subject from one that was removed and another that is new.
//!
//! Each new subject looks for its own predecessor, so where several could succeed one, each of them is judged.

use foldhash::HashMap;

use super::features::Features;
use super::lookalikes::Lookalikes;
use crate::base::{RelPath, parallel};

/// Most namesakes that one file is matched against.
const NAMESAKES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Move {
    /// Positions in `removed` and in `added`.
    pub(crate) from: usize,
    pub(crate) to: usize,
}

/// The evidence is taken in order: a folder that moved as a whole, a full name, then likeness of structure.
pub(crate) fn find(removed: &[Features], added: &[Features]) -> Vec<Move> {
    let mut moves = of_folders(removed, added);
    let (is_moved, mut is_paired) = (
        marked(removed.len(), moves.iter().map(|moved| moved.from)),
        marked(added.len(), moves.iter().map(|moved| moved.to)),
    );
    let lookalikes = Lookalikes::new(removed.iter().enumerate().filter(|(from, _)| !is_moved[*from]));
    let choose = |is_paired: &[bool], fits: &(dyn Fn(usize, &Features) -> bool + Sync)| -> Vec<Move> {
        let unpaired = (0..added.len()).filter(|&to| !is_paired[to]);
        let by_subject = parallel::map_quick(unpaired, |to| {
            let candidates = lookalikes.of(&added[to]).into_iter().filter(|&from| fits(from, &added[to]));
            best(candidates, removed, &added[to])
                .into_iter()
                .map(|from| Move { from, to })
                .collect::<Vec<_>>()
        });
        by_subject.into_iter().flatten().collect()
    };

    let by_name = choose(&is_paired, &|from, subject| removed[from].shares_name_with(subject));
    let is_named = marked(removed.len(), by_name.iter().map(|moved| moved.from));
    by_name.iter().for_each(|moved| is_paired[moved.to] = true);
    moves.extend(by_name);

    let by_structure = choose(&is_paired, &|from, subject| {
        removed[from].resembles(subject) && (!is_named[from] || removed[from].shares_telling_stem_with(subject))
    });
    // A new subject that is merely similar is not blamed where another one is plainly the successor.
    let is_close = |moved: &Move| removed[moved.from].closely_resembles(&added[moved.to]);
    let has_close = marked(removed.len(), by_structure.iter().filter(|moved| is_close(moved)).map(|moved| moved.from));
    moves.extend(
        by_structure
            .into_iter()
            .filter(|moved| is_close(moved) || !has_close[moved.from]),
    );
    moves.extend(in_place(removed, added, &moves));
    moves
}

/// A file's only record is the file, whatever it is called, unless it is one of `known` moves.
fn in_place(removed: &[Features], added: &[Features], known: &[Move]) -> Vec<Move> {
    let is_moved = marked(removed.len(), known.iter().map(|moved| moved.from));
    let is_paired = marked(added.len(), known.iter().map(|moved| moved.to));
    let left = (0..removed.len()).filter(|&from| !is_moved[from] && removed[from].is_alone);
    let by_path: HashMap<&RelPath, usize> = left.map(|from| (&removed[from].path, from)).collect();
    let unpaired = (0..added.len()).filter(|&to| !is_paired[to] && added[to].is_alone);
    unpaired
        .filter_map(|to| Some(Move { from: *by_path.get(&added[to].path)?, to }))
        .collect()
}

/// The likeliest predecessors of `subject`. Several, if nothing tells them apart.
fn best(candidates: impl Iterator<Item = usize>, removed: &[Features], subject: &Features) -> Vec<usize> {
    let score = |from: usize| {
        let earlier = &removed[from];
        (
            earlier.text == subject.text,
            shared_ending(&earlier.path, &subject.path),
            earlier.stem == subject.stem,
            earlier.closely_resembles(subject),
            earlier.stem.contains(&subject.stem) || subject.stem.contains(&earlier.stem),
            earlier.path.folder() == subject.path.folder(),
            earlier.likeness(subject),
        )
    };
    let scored: Vec<_> = candidates.map(|from| (score(from), from)).collect();
    let Some(top) = scored.iter().map(|(score, _)| *score).max() else { return Vec::new() };
    let (is_copy, ..) = top;
    let tied = scored.into_iter().filter(|(score, _)| *score == top).map(|(_, from)| from);
    tied.take(if is_copy { 1 } else { NAMESAKES }).collect()
}

/// How many names two paths end with in common.
pub(super) fn shared_ending(path: &RelPath, other: &RelPath) -> usize {
    path.parts()
        .rev()
        .zip(other.parts().rev())
        .take_while(|(name, other)| name == other)
        .count()
}

/// Files that kept their place in a folder that has a new path. The folder's other files vouch for one that changed
/// beyond recognition.
fn of_folders(removed: &[Features], added: &[Features]) -> Vec<Move> {
    let mut by_ending = HashMap::<_, Vec<usize>>::default();
    for (to, subject) in added.iter().enumerate() {
        for (_, ending) in splits(&subject.path) {
            by_ending.entry((ending, &subject.member)).or_default().push(to);
        }
    }
    let mut by_folders = HashMap::<(&str, &str), Vec<Move>>::default();
    for (from, subject) in removed.iter().enumerate() {
        let longest = splits(&subject.path)
            .find_map(|(start, ending)| Some((start, ending, by_ending.get(&(ending, &subject.member))?)));
        let Some((old_folder, ending, namesakes)) = longest.filter(|(.., namesakes)| namesakes.len() <= NAMESAKES)
        else {
            continue;
        };
        for &to in namesakes {
            let new_path = added[to].path.as_str();
            by_folders
                .entry((old_folder, &new_path[..new_path.len() - ending.len()]))
                .or_default()
                .push(Move { from, to });
        }
    }
    let is_whole = |folders: &(&str, &str), moves: &[Move]| match moves {
        // One file vouches for nothing, unless its whole folder was only put deeper or higher.
        [only] => {
            (folders.0.is_empty() || folders.1.is_empty())
                && shared_ending(&removed[only.from].path, &added[only.to].path) > 1
        }
        _ => {
            let is_alike = |moved: &&Move| {
                removed[moved.from].shares_name_with(&added[moved.to])
                    || removed[moved.from].resembles(&added[moved.to])
            };
            2 * moves.iter().filter(is_alike).count() >= moves.len()
        }
    };
    let mut whole: Vec<_> = by_folders
        .into_iter()
        .filter(|(folders, moves)| is_whole(folders, moves))
        .collect();
    whole.sort_unstable_by_key(|(folders, moves)| (std::cmp::Reverse(moves.len()), *folders));
    let mut is_paired = vec![false; added.len()];
    let moves = whole.into_iter().flat_map(|(_, moves)| moves);
    moves
        .filter(|moved| !std::mem::replace(&mut is_paired[moved.to], true))
        .collect()
}

/// Each way to cut a path after a slash, or before its start, with the longest ending first.
fn splits(path: &RelPath) -> impl Iterator<Item = (&str, &str)> {
    let text = path.as_str();
    let cuts = text.match_indices('/').map(|(slash, _)| slash + 1);
    std::iter::once(0).chain(cuts).map(|cut| text.split_at(cut))
}

fn marked(length: usize, positions: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut marks = vec![false; length];
    positions.for_each(|position| marks[position] = true);
    marks
}
