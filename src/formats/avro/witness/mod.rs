//! Witnesses: messages that the writer can produce and the reader rejects or misreads.

pub(super) mod outside;
pub(super) mod sample;
pub(super) mod search;
