//! What two schemas really admit, as opposed to what the registry makes of them: witnesses and hazards.
//!
//! `implies` shows cheaply that a reader accepts all of a writer's values. Where it cannot, `search` builds values
//! from `sample` and tries them with `validate`. The outside `decoder` has the last word on each.

mod decoder;
mod excuses;
mod hazards;
mod implies;
mod meaning;
mod sample;
mod scalars;
mod search;
mod shape;
mod validate;

pub(super) use self::decoder::Decoder;
pub(super) use self::hazards::hazards;
use self::implies::Implication;
use self::search::{Focus, Search};
use super::Schema;
use super::graph::Sub;
use super::registry::Rejection;
use crate::base::finding::Evidence;
use crate::formats::traits::Pair;

pub(super) fn evidence(pair: Pair<'_, Schema>, rejection: &Rejection) -> Evidence {
    let (writer, reader) = (pair.writer.graph.sub(rejection.writer), pair.reader.graph.sub(rejection.reader));
    let root = pair.writer.graph.root();
    if admits_all(reader, writer) || admits_all(pair.reader.graph.root(), root) {
        return Evidence::Strictness("the reader accepts every value that the writer allows".to_owned());
    }
    let mut search = Search::new(Implication::exact(writer, reader), None);
    let leads = search.follow(&[root], &rejection.steps, writer, reader, Focus::of(&rejection.change));
    match leads.iter().find_map(|lead| decoder::witness(pair, lead)) {
        Some(witness) => Evidence::Witness(Box::new(witness)),
        None => Evidence::NotFound,
    }
}

/// Whether `wide` certainly accepts every value that `narrow` does.
pub(super) fn admits_all(wide: Sub<'_>, narrow: Sub<'_>) -> bool {
    Implication::exact(narrow, wide).implies(&[narrow], wide)
}
