//! What is quicker to test here than through the binary: the codec, and laws on generated schemas.

mod codec;
mod fixes;
mod generate;
mod laws;
mod loading;
mod outline;
mod resolver;

use std::sync::Arc;

use super::codec::AvroResolver;
use super::model::Versions;
use super::{Cause, Schema};
use crate::base::finding::Found;
use crate::base::{Both, Profile, RelPath, Side, Source};
use crate::formats::codec::RootType;
use crate::formats::in_memory::Files;
use crate::formats::traits::{Request, SchemaFormat};

fn source(path: &str, text: &str) -> Arc<Source> {
    Source::new(RelPath::new(path), text.to_owned())
}

/// Loads the first of `files`.
fn load(files: &[(&str, &str)], stored: bool) -> Option<Schema> {
    let lookup = Files(files.iter().map(|(path, text)| source(path, text)).collect());
    let request = Request { main: &lookup.0[0], member: None, lookup: &lookup, stored, profile: Profile::default() };
    let loaded = Schema::load(&request);
    assert!(!loaded.as_ref().is_err_and(Vec::is_empty), "refused without a reason: {files:?}");
    loaded.ok()
}

fn avsc(text: &str) -> Schema {
    load(&[("a.avsc", text)], false).unwrap_or_else(|| panic!("invalid: {text}"))
}

/// IDL whose schema is `R`.
fn idl(declarations: &str) -> Schema {
    load(&[("a.avdl", &format!("schema R; {declarations}"))], false)
        .unwrap_or_else(|| panic!("invalid: {declarations}"))
}

fn resolver(schemas: Both<&Schema>) -> AvroResolver<'_> {
    AvroResolver::new(schemas, RootType::Main).unwrap()
}

/// The rejections, hazards and lints of a candidate reader.
fn findings(schemas: Both<&Schema>) -> Vec<Found<Cause>> {
    let pair = Versions::new(schemas, Side::Reader);
    let rejections = Schema::rejections(pair).unwrap();
    let hazards = Schema::hazards(pair, &rejections.iter().map(|rejection| &rejection.cause).collect::<Vec<_>>());
    rejections.into_iter().chain(hazards).chain(schemas.reader.lints()).collect()
}
