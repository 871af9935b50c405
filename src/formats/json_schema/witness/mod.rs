//! Messages that show a rejection.
//!
//! `implies` shows cheaply that a reader accepts all of a writer's values. Where it cannot, `search` builds values
//! from `sample` and tries them with the codec's validator. The `outside` validator has the last word on each.

mod cases;
pub(super) mod constraints;
mod evidence;
pub(super) mod implies;
mod keywords;
pub(super) mod outside;
mod sample;
mod scalars;
pub(super) mod search;
mod variant;

pub(super) use self::evidence::{admits_all, declared_only, evidence, is_only_strictness, witness};
