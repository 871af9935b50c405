//! Checks Avro, Protobuf and JSON Schema changes offline, with the schema registry's verdict.

mod baseline;
mod check;
mod cli;
mod config;
mod error;
mod finding;
mod formats;
#[cfg(fuzzing)]
pub mod fuzzing;
mod git;
mod limits;
mod mode;
mod output;
mod parallel;
mod registry;
mod report;
mod rules;
mod save;
mod snapshot;
mod text;
mod tree;
mod verdict;
mod waivers;
mod workspace;

pub use cli::run;
