//! Keeps what a file's names mean, so that a file which a thousand subjects import is resolved once.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crate::base::{Profile, Source};
use crate::formats::protobuf::model::Links;

/// A file has one meaning for each version of its imports. A check needs two, and a long history is not kept.
const KEPT_MEANINGS: usize = 4;

/// All that a file's links depend on, besides its text.
#[derive(PartialEq, Eq)]
pub(super) struct Context {
    pub(super) profile: Profile,
    /// The [`Links::id`] of each import that was found.
    pub(super) imports: Vec<Option<u64>>,
}

#[derive(Default)]
struct Meanings(Mutex<VecDeque<(Context, Arc<Links>)>>);

pub(super) fn links(source: &Source, context: Context, link: impl FnOnce() -> Links) -> Arc<Links> {
    let meanings = source.memo(Meanings::default);
    // The lock is held throughout, so that all subjects get the same links and their importers share too.
    let mut meanings = meanings.0.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, links)) = meanings.iter().find(|(known, _)| *known == context) {
        return Arc::clone(links);
    }
    let links = Arc::new(link());
    meanings.truncate(KEPT_MEANINGS - 1);
    meanings.push_front((context, Arc::clone(&links)));
    links
}
