//! What every other module stands on: sources and places in them, findings, modes, limits and errors.

mod both;
mod budget;
pub(crate) mod change;
mod encoding;
pub(crate) mod environment;
pub(crate) mod error;
pub(crate) mod finding;
pub(crate) mod limits;
pub(crate) mod mode;
mod name_index;
mod outcome;
pub(crate) mod parallel;
mod path;
mod profile;
mod root;
pub(crate) mod rule;
pub(crate) mod save;
mod schema_id;
mod schema_path;
mod source;
mod value;
pub(crate) mod verdict;
mod wording;

pub(crate) use both::{Both, Side};
pub(crate) use budget::{Budget, Exhausted};
pub(crate) use encoding::Encoding;
pub(crate) use name_index::NameIndex;
pub(crate) use outcome::Outcome;
pub(crate) use path::RelPath;
pub use profile::Profile;
pub(crate) use profile::Quirk;
pub(crate) use root::Root;
pub(crate) use rule::Rule;
pub(crate) use schema_id::SchemaId;
pub(crate) use schema_path::{PathStep, SchemaPath};
pub(crate) use source::{Location, Source, Span, Unreadable};
pub(crate) use value::{Name, Value};
pub(crate) use wording::{
    count, defuse_log_commands, digest, grouped, inert, is_control_or_bidi, listed, nearest, printable, shorten, width,
};
