//! Checks Avro, Protobuf and JSON Schema changes offline, with the schema registry's verdict.

mod base;
mod baseline;
mod check;
mod cli;
mod commands;
mod formats;
mod project;
mod registry;
mod render;
mod rules;
mod vfs;

pub use cli::run;
#[cfg(fuzzing)]
pub use commands::fuzzing;
