//! The registry's verdict on a reader and a writer, and the findings that explain it.

mod codes;
pub(super) mod messages;
pub(super) mod quirks;
pub(super) mod rejections;
pub(super) mod renames;
pub(super) mod resolution;
mod walk;
