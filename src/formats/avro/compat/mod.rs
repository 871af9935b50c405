//! The registry's verdict on a reader and a writer, and the findings that explain it.

pub(super) mod messages;
pub(super) mod renames;
mod walk;
pub(super) mod wording;
