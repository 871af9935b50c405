//! Runs the binary as users do. One test program, so that it is linked once.
#![allow(dead_code)]

mod support;

mod avro;

mod json;

mod protobuf;

mod corpus;

mod outputs;

mod registry;

mod rule_pages;

mod workflows;
