//! Checks Avro, Protobuf and JSON Schema changes offline, with the schema registry's verdict.
#![allow(dead_code, unused_imports)]

mod error;
mod finding;
mod formats;
mod limits;
mod mode;
mod output;
mod parallel;
mod report;
mod rules;
mod save;
mod text;
mod verdict;
