//! From text to a tree of JSON values, and quick looks at a file that need no other file.

pub(super) mod address;
pub(super) mod file;
pub(super) mod java_regex;
pub(super) mod keyword;
pub(super) mod outline;
pub(super) mod pattern;
mod scan;
pub(super) mod sniff;
