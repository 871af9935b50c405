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
mod syntax;
mod witness;

use std::sync::Arc;

use self::hazards::lints::Misfit;
pub(crate) use self::model::Schema;
use self::model::resolution::Fault;
use self::model::trail::Trail;
use self::model::{Slot, TypeId};
use super::traits::{Outline, Pair, Registrable, Request, SchemaFormat, Shape};
use crate::base::Source;
use crate::base::finding::{Difference, Evidence, Finding, Fix, Found};
use crate::base::limits;

type Versions<'a> = Pair<'a, Schema>;

#[derive(Clone)]
pub(crate) struct Cause {
    reason: Reason,
    /// What its proof may cost. Later findings get less, so that a huge schema in which all has changed stays quick.
    steps: usize,
}

#[derive(Clone)]
enum Reason {
    /// `was` is the writer's field that a missing reader field seems to be.
    Fault {
        trail: Arc<Trail>,
        fault: Fault,
        was: Option<usize>,
    },
    /// The reader's field seems to be the one that the writer calls `alias`.
    Rename {
        record: TypeId,
        field: usize,
        alias: Box<str>,
    },
    /// The reader's record is the one that the writer calls `alias`, in another namespace.
    Move {
        record: TypeId,
        alias: Box<str>,
    },
    Misfit(Misfit),
    /// The default belongs to this branch of the reader's union.
    LaterBranch {
        union: Slot,
        branch: usize,
    },
    StrayLogicalType {
        record: TypeId,
        field: usize,
    },
    /// Nothing short of undoing the change mends it.
    Other,
}

fn budgeted(found: Vec<Found<Reason>>) -> Vec<Found<Cause>> {
    let numbered = found
        .into_iter()
        .zip(1..)
        .map(|(Found { finding, cause: reason }, number): (_, usize)| {
            let steps = limits::WITNESS_STEPS / number.min(limits::PROVEN_FINDINGS);
            Found { finding, cause: Cause { reason, steps } }
        });
    numbered.collect()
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

    fn load(request: &Request<'_>) -> Result<Self, Vec<Finding>> {
        resolve::load(request)
    }

    fn sources(&self) -> &[Arc<Source>] {
        &self.sources
    }

    fn record_name(&self) -> Option<String> {
        self[self.root].named.as_ref().map(|named| named.full.text.to_string())
    }

    fn reference_name(&self) -> Option<String> {
        self.record_name()
    }

    fn canonical(&self) -> String {
        let mut whole = print::whole(self);
        whole.sort_all_objects();
        whole.to_string()
    }

    fn registrable(&self) -> Registrable {
        // The main file is linked last, and IDL not at all.
        let Some(main) = self.links.last() else {
            return Registrable { text: print::whole(self).to_string(), references: Vec::new() };
        };
        let references = main
            .references
            .iter()
            .map(|(name, file)| (name.clone(), self.sources[*file].path.clone()));
        Registrable { text: self.sources[main.file].text.clone(), references: references.collect() }
    }

    fn inlined(&self) -> Result<String, String> {
        if self.reached().any(|(_, depth)| depth > limits::NESTING) {
            return Err(format!("as one text it would nest deeper than the limit of {} levels", limits::NESTING));
        }
        Ok(format!("{:#}", print::whole(self)))
    }

    fn lints(&self) -> Vec<Found<Cause>> {
        budgeted(hazards::lints::lints(self))
    }

    fn rejections(pair: Versions<'_>) -> Result<Vec<Found<Cause>>, Box<Finding>> {
        compat::messages::rejections(pair).map(budgeted)
    }

    fn hazards(pair: Versions<'_>, rejected: &[&Cause]) -> Vec<Found<Cause>> {
        budgeted(hazards::hazards(pair, rejected.is_empty()))
    }

    fn evidence(pair: Versions<'_>, cause: &Cause) -> Evidence {
        match &cause.reason {
            Reason::Fault { trail, fault, .. } => witness::search::of_rejection(pair, trail, fault, cause.steps),
            _ => Evidence::NotFound,
        }
    }

    fn fixes(pair: Versions<'_>, cause: &Cause) -> Vec<Fix> {
        // Each fix is re-checked on the whole schema.
        if pair.reader.types.len() > 2 * cause.steps {
            Vec::new()
        } else {
            fixes::fixes(pair, &cause.reason)
        }
    }

    fn differences(&self, old: &Self) -> Vec<Difference> {
        diff::differences(self, old)
    }
}
