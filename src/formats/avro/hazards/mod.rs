//! Changes that the registry accepts and that still hurt. The walk pairs types as a decoder does, which is not
//! always how the registry does.

mod fields;
mod idl;
pub(super) mod lints;
mod values;

use std::sync::Arc;

use foldhash::HashSet;

use crate::base::finding::{Finding, Found};
use crate::base::limits;
use crate::formats::avro::codec::encode::Datum;
use crate::formats::avro::compat::messages as rejections;
use crate::formats::avro::model::resolution::{self, Fault, Outcome};
use crate::formats::avro::model::trail::{Step, Trail, Via};
use crate::formats::avro::model::{Kind, TypeId};
use crate::formats::avro::witness::sample::{NoValue, Sample};
use crate::formats::avro::witness::search::{self as evidence, Confirm, Prover};
use crate::formats::avro::{Reason, Versions};
use crate::rules::{Rule, avro as rules};

struct Walk<'a> {
    pair: Versions<'a>,
    prover: Prover<'a>,
    visited: HashSet<(TypeId, TypeId)>,
    /// Breaks on the way, which are hazards only if the registry misses them.
    breaks: Vec<(Arc<Trail>, Fault)>,
    /// The old and new namespace of each move that has been reported.
    moves: HashSet<(&'a str, &'a str)>,
    reported: HashSet<(Rule, String, String)>,
    found: Vec<Found<Reason>>,
}

/// A value of the writer's type at the end of a trail, and what the reader does with it.
struct Harm {
    value: Datum,
    fails: bool,
    outcome: String,
    confirm: Confirm,
}

pub(super) fn hazards(pair: Versions<'_>, registry_accepts: bool) -> Vec<Found<Reason>> {
    let (visited, breaks, moves, reported, found) = Default::default();
    let mut walk =
        Walk { pair, prover: Prover::new(pair, limits::WITNESS_STEPS), visited, breaks, moves, reported, found };
    walk.visit(&Trail::root(pair), 0);
    if registry_accepts {
        for (trail, fault) in std::mem::take(&mut walk.breaks) {
            walk.masked_break(&trail, fault);
        }
    }
    walk.found
}

impl Walk<'_> {
    fn descend(&mut self, parent: &Arc<Trail>, step: Step, depth: usize) {
        let (ours, theirs) = (&self.pair.reader[step.reader], &self.pair.writer[step.writer]);
        let is_plain = ours.properties.is_empty() && theirs.properties.is_empty();
        if !(is_plain && matches!(ours.kind, Kind::Primitive(primitive) if theirs.is(primitive))) {
            self.visit(&parent.then(step), depth + 1);
        }
    }

    fn visit(&mut self, trail: &Arc<Trail>, depth: usize) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let (ours, theirs) = (&pair.reader[reader], &pair.writer[writer]);
        let is_past_limit = depth > limits::COMPARISON_DEPTH || self.visited.len() > limits::COMPARISON_STEPS;
        if is_past_limit || !self.visited.insert((reader.id, writer.id)) {
            return;
        }
        if theirs.is_union() {
            for (position, &writer) in theirs.branches().iter().enumerate() {
                self.descend(trail, Step { via: Via::WriterBranch(position), reader, writer }, depth);
            }
        } else if ours.is_union() {
            self.enter_union(trail, depth);
        } else if resolution::is_counterpart(ours, theirs) {
            self.changed_value(trail);
            self.moved_namespace(trail);
            self.fallback_symbols(trail);
            self.changed_fields(trail);
            resolution::resolve(pair, reader, writer, |outcome| match outcome {
                Outcome::Inside(step) => self.descend(trail, step, depth),
                Outcome::Fault(Fault::SeveralMatches(_)) => {}
                Outcome::Fault(fault) => self.breaks.push((Arc::clone(trail), fault)),
            });
        } else {
            let fault = if ours.base() == theirs.base() { Fault::Name } else { Fault::Type };
            self.breaks.push((Arc::clone(trail), fault));
        }
    }

    fn enter_union(&mut self, trail: &Arc<Trail>, depth: usize) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let Some(position) = resolution::chosen_branch(pair, reader, writer) else {
            return self.breaks.push((Arc::clone(trail), Fault::NoBranch));
        };
        let branch = pair.reader[reader].branches()[position];
        let (ours, theirs) = (&pair.reader[branch], &pair.writer[writer]);
        // Among namesakes of which none has the writer's full name, decoders differ, so nothing can be claimed.
        let is_guess = ours.named.is_some() && ours.key() != theirs.key() && !resolution::has_alias_for(ours, theirs);
        if !is_guess || resolution::counterparts(pair, reader, writer).len() == 1 {
            self.descend(trail, Step { via: Via::ReaderBranch, reader: branch, writer }, depth);
        }
    }

    fn masked_break(&mut self, trail: &Arc<Trail>, fault: Fault) {
        let cause = rejections::describe(self.pair, trail, &fault, None);
        let message = format!("{}; the registry misses this behind a union", cause.message);
        let finding = Finding { rule: rules::MASKED_BREAK, message, ..cause };
        let reason = Reason::Fault { trail: Arc::clone(trail), fault: fault.clone(), was: None };
        self.report(trail, finding, reason, |walk| {
            let outcome = evidence::outcome(walk.pair, trail, &fault);
            Harm::failure(walk.prover.faulty_value(trail, &fault), outcome, Confirm::Ask)
        });
    }

    /// Drops a hazard that no message can reach. Past the budget for proof, a hazard goes without its witness.
    fn report(
        &mut self,
        trail: &Trail,
        mut finding: Finding,
        reason: Reason,
        harm: impl FnOnce(&mut Self) -> Result<Harm, NoValue>,
    ) {
        if !self
            .reported
            .insert((finding.rule, finding.path.clone(), finding.detail.clone()))
        {
            return;
        }
        self.prover.sampler.start_message();
        let harm = if self.found.len() < limits::PROVEN_FINDINGS {
            harm(self)
        } else {
            Err(NoValue::OutOfSteps)
        };
        let witness = harm.and_then(|Harm { value, fails, outcome, confirm }| {
            let message = self.prover.sampler.message(trail, value)?;
            Ok(match fails {
                true => self.prover.rejected(&message, outcome, confirm),
                false => self.prover.misread(&message, outcome, confirm),
            })
        });
        match witness {
            Err(NoValue::Impossible) => return,
            Err(NoValue::OutOfSteps) => {}
            Ok(witness) => finding.witness = witness.map(Box::new),
        }
        self.found.push(Found { finding, cause: reason });
    }
}

impl Harm {
    fn failure(value: Sample, outcome: String, confirm: Confirm) -> Result<Self, NoValue> {
        Ok(Self { value: value?, fails: true, outcome, confirm })
    }

    fn misreading(value: Sample, outcome: String, confirm: Confirm) -> Result<Self, NoValue> {
        Ok(Self { value: value?, fails: false, outcome, confirm })
    }
}
