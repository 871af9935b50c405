//! The files of one version of a repository or folder: the only way to read a schema.

mod file;
pub(crate) mod git;
mod kinds;
mod layer;
mod link_index;
mod open;
mod storage;
mod text_search;
mod tree;
mod unindexed;

pub(crate) use self::file::{Content, read_file};
pub(crate) use self::kinds::{has_schema_extension, may_hold_members, possible_formats, telling_format};
pub(crate) use self::link_index::Link;
pub(crate) use self::storage::Storage;
pub(crate) use self::tree::Tree;
