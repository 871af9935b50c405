//! Runs the binary as users do. One test program, so that it is linked once.

mod avro;
mod consumers;
mod corpus;
mod gate;
mod json;
mod layers;
mod library;
mod messages;
mod migrate;
mod outputs;
mod profiles;
mod protobuf;
mod registry;
mod rule_pages;
mod snapshots;
mod support;
mod workflows;
