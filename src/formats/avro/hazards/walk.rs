//! Pairs the types of a reader and a writer as a decoder does, which is not always how the registry does.

use std::sync::Arc;

use foldhash::HashSet;

use super::reporter::Reporter;
use super::{fields, values};
use crate::base::finding::{Finding, Found};
use crate::base::{Both, limits};
use crate::formats::avro::compat::messages;
use crate::formats::avro::compat::resolution::{self, Condition};
use crate::formats::avro::model::cause::{Fault, Reason};
use crate::formats::avro::model::trail::{Step, Trail};
use crate::formats::avro::model::{Type, TypeId, Versions, name};
use crate::rules::avro as rules;

pub(crate) fn hazards(pair: Versions<'_>, registry_accepts: bool) -> Vec<Found<Reason>> {
    let mut walk = Walk {
        pair,
        reporter: Reporter::new(pair),
        visited: HashSet::default(),
        breaks: Vec::new(),
        namespace_moves: HashSet::default(),
    };
    walk.visit(&Trail::start(pair.roots()), 0);
    if registry_accepts {
        for (trail, fault) in &walk.breaks {
            masked_break(&mut walk.reporter, trail, fault);
        }
    }
    walk.reporter.hazards
}

struct Walk<'a> {
    pair: Versions<'a>,
    reporter: Reporter<'a>,
    visited: HashSet<Both<TypeId>>,
    /// Breaks on the way, which are hazards only if the registry misses them.
    breaks: Vec<(Arc<Trail>, Fault)>,
    namespace_moves: HashSet<Both<&'a str>>,
}

impl Walk<'_> {
    fn descend(&mut self, parent: &Arc<Trail>, step: Step, depth: usize) {
        let types = self.pair.types(step.slots);
        let is_plain_primitive = |side: &Type| side.primitive().is_some() && side.properties.is_empty();
        if !types.all(is_plain_primitive) || !types.agree(Type::primitive) {
            self.visit(&parent.then(step), depth + 1);
        }
    }

    fn visit(&mut self, trail: &Arc<Trail>, depth: usize) {
        let is_past_limit = depth > limits::COMPARISON_DEPTH || self.visited.len() > limits::COMPARISON_STEPS;
        if is_past_limit || !self.visited.insert(trail.slots.map(|slot| slot.id)) {
            return;
        }
        let types = self.pair.types(trail.slots);
        if types.writer.is_union() {
            for position in 0..types.writer.branches().len() {
                self.descend(trail, Step::writer_branch(self.pair, trail.slots, position), depth);
            }
        } else if types.reader.is_union() {
            self.enter_union(trail, depth);
        } else if resolution::is_counterpart(types) {
            self.counterparts(trail, depth);
        } else {
            let fault = if types.agree(Type::base) { Fault::Name } else { Fault::Type };
            self.breaks.push((Arc::clone(trail), fault));
        }
    }

    fn counterparts(&mut self, trail: &Arc<Trail>, depth: usize) {
        let types = self.pair.types(trail.slots);
        values::changed_value(&mut self.reporter, trail);
        // Nested types move with the namespace that they inherit, so each move is reported at its first type only.
        let namespaces = types.map(|side| name::namespace(side.key()));
        if namespaces.reader != namespaces.writer && self.namespace_moves.insert(namespaces) {
            values::moved_namespace(&mut self.reporter, trail);
        }
        values::removed_symbols(&mut self.reporter, trail);
        fields::changed_fields(&mut self.reporter, trail);
        for condition in resolution::conditions(self.pair, trail.slots) {
            match condition {
                Condition::Inside(step) => self.descend(trail, step, depth),
                Condition::Fault(Fault::SeveralMatches(_)) => {}
                Condition::Fault(fault) => self.breaks.push((Arc::clone(trail), fault)),
            }
        }
    }

    fn enter_union(&mut self, trail: &Arc<Trail>, depth: usize) {
        let Some(position) = resolution::chosen_branch(self.pair, trail.slots) else {
            return self.breaks.push((Arc::clone(trail), Fault::NoBranch));
        };
        let step = Step::reader_branch(self.pair, trail.slots, position);
        let types = self.pair.types(step.slots);
        // Among namesakes of which none has the writer's full name, decoders differ, so nothing can be claimed.
        let is_guess = types.reader.named.is_some() && !resolution::full_names_match(types);
        if !is_guess || resolution::counterparts(self.pair, trail.slots).len() == 1 {
            self.descend(trail, step, depth);
        }
    }
}

fn masked_break(reporter: &mut Reporter<'_>, trail: &Arc<Trail>, fault: &Fault) {
    let rejection = messages::describe(reporter.pair, trail, fault, None);
    let message = format!("{}; the registry misses this behind a union", rejection.message);
    let finding = Finding { rule: rules::MASKED_BREAK, message, ..rejection };
    let reason = Reason::Fault { trail: Arc::clone(trail), fault: fault.clone(), renamed_from: None };
    reporter.report(trail, finding, reason, |prover| prover.fault_claim(trail, fault));
}
