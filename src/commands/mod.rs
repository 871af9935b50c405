//! One use case a file: options in, data out. Nothing here prints, parses arguments or picks an exit code.

pub(crate) mod accept;
pub(crate) mod baseline;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod connection;
pub(crate) mod decode;
pub(crate) mod diff;
pub(crate) mod explain;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
pub(crate) mod infer;
pub(crate) mod init;
mod known_versions;
pub(crate) mod list;
pub(crate) mod log;
pub(crate) mod map;
pub(crate) mod migrate;
pub(crate) mod progress;
pub(crate) mod publish;
pub(crate) mod pull;
pub(crate) mod samples;
pub(crate) mod show;
mod writer_schemas;
