//! Protobuf: proto2, proto3 and editions.
//!
//! `syntax` parses one file and `link` joins it to its imports, giving the `model`. `confluent` mirrors the
//! registry's comparison. `wire` encodes and decodes as generated code does, which `evidence` and `hazards` use to
//! show what really breaks.

mod canonical;
mod confluent;
mod differences;
mod evidence;
mod export;
mod fixes;
mod hazards;
mod link;
mod lints;
mod model;
mod phrases;
mod scan;
mod syntax;
mod validity;
mod wire;

use std::sync::Arc;

pub(crate) use self::model::Schema;
use self::model::{Both, EnumId, FieldId, MessageId, MessageRef};
use super::traits::{Outline, Pair, Registrable, Request, SchemaFormat};
use crate::base::Source;
use crate::base::finding::{Difference, Evidence, Finding, Fix, Found, Side};

/// What a finding needs for its witness and its fix.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Rejection(confluent::Break),
    /// A field whose new type or label needs a new number.
    Retyped(Both<FieldId>),
    /// A field that the reader requires and the writer may leave out.
    Required(FieldId),
    /// The names and numbers that a message of the reader's should reserve.
    FieldsRemoved {
        from: MessageId,
        fields: Vec<(String, i32)>,
    },
    ValuesRemoved {
        from: EnumId,
        values: Vec<(String, i32)>,
    },
    NumberReused(FieldId),
    LeadingZero(FieldId),
    /// The path of a built-in file whose type is used without its import.
    NotImported(String),
    /// Only the author can tell what was meant.
    Unmendable,
}

/// The two schemas of a comparison, and the one that the author can edit.
#[derive(Clone, Copy)]
struct Versions<'a> {
    schemas: Both<&'a Schema>,
    candidate: Side,
}

impl Versions<'_> {
    /// The candidate's, then the baseline's.
    fn new_and_old<T>(self, Both { reader, writer }: Both<T>) -> (T, T) {
        match self.candidate {
            Side::Reader => (reader, writer),
            Side::Writer => (writer, reader),
        }
    }
}

impl<'a> From<Pair<'a, Schema>> for Versions<'a> {
    fn from(Pair { reader, writer, candidate, .. }: Pair<'a, Schema>) -> Self {
        Self { schemas: Both { reader, writer }, candidate }
    }
}

impl SchemaFormat for Schema {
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

    fn registrable(&self) -> Registrable {
        export::registrable(self)
    }

    fn inlined(&self) -> Result<String, String> {
        export::inlined(self)
    }

    fn refusals(&self) -> Vec<Finding> {
        validity::refusals(self)
    }

    fn lints(&self) -> Vec<Found<Cause>> {
        lints::lints(self)
    }

    fn lints_since(&self, earlier: &[&Self]) -> Vec<Found<Cause>> {
        lints::since(self, earlier)
    }

    fn rejections(pair: Pair<'_, Self>) -> Result<Vec<Found<Cause>>, Box<Finding>> {
        let versions = Versions::from(pair);
        let describe = |found| Found { finding: confluent::describe(versions, &found), cause: Cause::Rejection(found) };
        Ok(confluent::breaks(versions.schemas)?.into_iter().map(describe).collect())
    }

    fn hazards(pair: Pair<'_, Self>, _rejected: &[&Cause]) -> Vec<Found<Cause>> {
        hazards::hazards(pair.into())
    }

    fn evidence(pair: Pair<'_, Self>, cause: &Cause) -> Evidence {
        match cause {
            Cause::Rejection(found) => evidence::evidence(Versions::from(pair).schemas, found),
            _ => Evidence::NotFound,
        }
    }

    fn fixes(pair: Pair<'_, Self>, cause: &Cause) -> Vec<Fix> {
        fixes::fixes(pair.into(), cause)
    }

    fn differences(&self, old: &Self) -> Vec<Difference> {
        differences::differences(self, old)
    }
}

#[cfg(test)]
mod tests;
