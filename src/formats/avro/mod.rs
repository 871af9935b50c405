//! Apache Avro, as `.avsc`, as IDL and as a protocol.
//!
//! `syntax` and `resolve` build the `model`. `compat` mirrors the registry and alone decides verdicts. `hazards` adds
//! what the registry lets through, `witness` shows a break with a message from the `codec`, and `fixes` proposes edits.

mod codec;
mod compat;
mod diff;
mod fixes;
mod hazards;
mod model;
mod print;
mod resolve;
mod structure;
mod syntax;
#[cfg(test)]
mod tests;
mod witness;

use std::sync::Arc;

use self::codec::{AvroCodec, AvroResolver};
pub(crate) use self::model::Schema;
use self::model::Versions;
use self::model::cause::Reason;
use super::codec::{Codec, NoCodec, Resolver, RootType};
use super::structure::Structure;
use super::traits::{Outline, Registrable, Request, SchemaFormat, Shape};
use crate::base::change::Change;
use crate::base::finding::{Evidence, Finding, Fix, Found, Safety};
use crate::base::{Both, Source, limits};

#[derive(Clone)]
pub(crate) struct Cause {
    reason: Reason,
    /// What its proof may cost. Later findings get less, so that a huge schema in which all has changed stays quick.
    steps: usize,
}

impl Cause {
    pub(super) fn is_rename(&self) -> bool {
        matches!(self.reason, Reason::Rename { .. })
    }
}

fn with_budgets(findings: Vec<Found<Reason>>) -> Vec<Found<Cause>> {
    let with_budget = |(index, Found { finding, cause: reason })| {
        let steps = limits::WITNESS_STEPS / limits::PROVEN_FINDINGS.min(index + 1);
        Found { finding, cause: Cause { reason, steps } }
    };
    findings.into_iter().enumerate().map(with_budget).collect()
}

impl SchemaFormat for Schema {
    type Cause = Cause;

    fn recognises(source: &Arc<Source>) -> bool {
        syntax::sniff::recognises(source)
    }

    fn resembles(source: &Arc<Source>) -> bool {
        syntax::sniff::resembles(source)
    }

    fn shapes(source: &Arc<Source>) -> Vec<Shape> {
        syntax::outline::shapes(source)
    }

    fn outline(source: &Arc<Source>) -> Outline {
        syntax::outline::outline(source)
    }

    fn link_keys(name: &str) -> Vec<String> {
        syntax::outline::link_keys(name)
    }

    fn load(request: &Request<'_>) -> Result<Self, Vec<Finding>> {
        resolve::load(request)
    }

    fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    fn record_name(&self) -> Option<String> {
        self[self.root].full_name().map(str::to_owned)
    }

    fn reference_name(&self) -> Option<String> {
        self.record_name()
    }

    fn canonical(&self) -> String {
        print::canonical(self)
    }

    fn registrable(&self) -> Registrable {
        print::registrable(self)
    }

    fn inlined(&self) -> Result<String, String> {
        print::inlined(self)
    }

    fn lints(&self) -> Vec<Found<Cause>> {
        with_budgets(hazards::lints(self))
    }

    fn rejections(pair: Versions<'_>) -> Result<Vec<Found<Cause>>, Box<Finding>> {
        compat::rejections::rejections(pair).map(with_budgets)
    }

    fn hazards(pair: Versions<'_>, rejected: &[&Cause]) -> Vec<Found<Cause>> {
        with_budgets(hazards::hazards(pair, rejected.is_empty()))
    }

    fn evidence(pair: Versions<'_>, cause: &Cause) -> Evidence {
        match &cause.reason {
            Reason::Fault { trail, fault, .. } => witness::search::for_rejection(pair, trail, fault, cause.steps),
            _ => Evidence::NotFound,
        }
    }

    fn fixes(pair: Versions<'_>, cause: &Cause) -> Vec<Fix> {
        // Each fix is re-checked on the whole schema.
        if pair.reader.types.len() > 2 * cause.steps {
            return Vec::new();
        }
        fixes::fixes(pair, &cause.reason)
    }

    fn fix_safety(old: &Self, candidate: &Self, fixed: &Self) -> Safety {
        fixes::safety(old, candidate, fixed)
    }

    fn changes(&self, old: &Self) -> Vec<Change> {
        diff::changes(self, old)
    }

    fn structure(&self) -> Option<Structure> {
        structure::structure(self)
    }

    fn codec(&self, root: RootType<'_>) -> Result<Box<dyn Codec + '_>, NoCodec> {
        Ok(Box::new(AvroCodec::of_type(self, root)?))
    }

    fn resolver<'a>(schemas: Both<&'a Self>, root: RootType<'_>) -> Result<Box<dyn Resolver + 'a>, NoCodec> {
        Ok(Box::new(AvroResolver::new(schemas, root)?))
    }
}
