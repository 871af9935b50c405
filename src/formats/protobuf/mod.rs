//! Protobuf: proto2, proto3 and editions.
//!
//! `syntax` parses one file and `link` joins it to its imports, giving the `model`. `confluent` mirrors the
//! registry's comparison. `wire` encodes and decodes as generated code does, which `evidence` and `hazards` use to
//! show what really breaks.

mod canonical;
mod confluent;
mod export;
mod link;
mod model;
mod phrases;
mod scan;
mod syntax;
mod validity;

use std::sync::Arc;

pub(crate) use self::model::Schema;
use self::model::{Both, MessageRef};
use super::language::{Language, Outline, Pair, Part, Request};
use crate::finding::{Difference, Evidence, Finding, Fix, Found, Side};
use crate::text::Source;

/// What a finding needs for its witness and its fix.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Rejection(confluent::Break),
}

/// The two schemas of a comparison, and the one that the author can edit.
#[derive(Clone, Copy)]
struct Versions<'a> {
    schemas: Both<&'a Schema>,
    candidate: Side,
}

impl<'a> From<Pair<'a, Schema>> for Versions<'a> {
    fn from(Pair { reader, writer, candidate, .. }: Pair<'a, Schema>) -> Self {
        Self { schemas: Both { reader, writer }, candidate }
    }
}

impl Language for Schema {
    type Cause = Cause;

    fn recognises(source: &Arc<Source>) -> bool {
        scan::recognises(&source.text)
    }

    fn outline(source: &Arc<Source>) -> Outline {
        scan::outline(&source.text)
    }

    fn load(request: &Request<'_>) -> Result<Self, Vec<Finding>> {
        link::load(request)
    }

    fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    fn record_name(&self) -> Option<String> {
        self.top_level().next().map(MessageRef::full_name)
    }

    fn reference_name(&self) -> Option<String> {
        Some(self.import_path.clone())
    }

    fn canonical(&self) -> String {
        canonical::canonical(self)
    }

    fn parts(&self) -> Vec<Part> {
        export::parts(self)
    }

    fn inlined(&self) -> Result<String, String> {
        export::inlined(self)
    }

    fn refusals(&self) -> Vec<Finding> {
        validity::refusals(self)
    }

    fn lints(&self) -> Vec<Found<Cause>> {
        Vec::new()
    }

    fn rejections(pair: Pair<'_, Self>) -> Result<Vec<Found<Cause>>, Box<Finding>> {
        let versions = Versions::from(pair);
        let describe = |found| Found { finding: confluent::describe(versions, &found), cause: Cause::Rejection(found) };
        Ok(confluent::breaks(versions.schemas)?.into_iter().map(describe).collect())
    }

    fn hazards(_pair: Pair<'_, Self>) -> Vec<Found<Cause>> {
        Vec::new()
    }

    fn evidence(_pair: Pair<'_, Self>, _cause: &Cause) -> Evidence {
        Evidence::NotFound
    }

    fn fixes(_pair: Pair<'_, Self>, _cause: &Cause) -> Vec<Fix> {
        Vec::new()
    }

    fn differences(&self, _old: &Self) -> Vec<Difference> {
        Vec::new()
    }
}
