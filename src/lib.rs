//! Checks Avro, Protobuf and JSON Schema changes offline, with the schema registry's verdict.
#![allow(dead_code, unused_imports)]

mod error;
mod finding;
mod formats;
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
mod verdict;
