//! Messages that show a rejection.
//!
//! `implies` shows cheaply that a reader accepts all of a writer's values. Where it cannot, `search` builds values
//! from `sample` and tries them with the codec's validator. The `outside` validator has the last word on each.

pub(super) mod implies;
pub(super) mod outside;
mod sample;
mod scalars;
pub(super) mod search;
mod variant;

use self::implies::Implication;
use self::search::{Focus, Search};
use super::Schema;
use crate::base::finding::Evidence;
use crate::formats::json_schema::compat::Rejection;
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::traits::Pair;

pub(super) fn evidence(pair: Pair<'_, Schema>, rejection: &Rejection) -> Evidence {
    let (writer, reader) = (pair.writer.graph.sub(rejection.writer), pair.reader.graph.sub(rejection.reader));
    let root = pair.writer.graph.root();
    if admits_all(reader, writer) || admits_all(pair.reader.graph.root(), root) {
        return Evidence::Strictness("the reader accepts every value that the writer allows".to_owned());
    }
    let mut search = Search::new(Implication::exact(writer, reader), None);
    let leads = search.follow(&[root], &rejection.steps, writer, reader, Focus::of(&rejection.change));
    match leads.iter().find_map(|lead| outside::witness(pair, lead)) {
        Some(witness) => Evidence::Witness(Box::new(witness)),
        None => Evidence::NotFound,
    }
}

/// Whether `wide` certainly accepts every value that `narrow` does.
pub(super) fn admits_all(wide: SubschemaRef<'_>, narrow: SubschemaRef<'_>) -> bool {
    Implication::exact(narrow, wide).implies(&[narrow], wide)
}
