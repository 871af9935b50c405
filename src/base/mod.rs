//! What every other module stands on: sources and places in them, findings, modes, limits and errors.

mod encoding;
pub(crate) mod error;
pub(crate) mod finding;
pub(crate) mod limits;
pub(crate) mod mode;
pub(crate) mod parallel;
mod path;
mod root;
pub(crate) mod save;
mod source;
pub(crate) mod verdict;
mod wording;

pub(crate) use encoding::Encoding;
pub(crate) use path::RelPath;
pub(crate) use root::Root;
pub(crate) use source::{Location, Source, Span, Unreadable};
pub(crate) use wording::{LOG_COMMAND, count, digest, is_control_or_bidi, listed, nearest, printable, shorten};
