//! Turns the registry's verdict into findings: one for each edit, at its innermost cause.

use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::codes::{self, Codes};
use super::messages;
use super::renames::{self, Unmatched};
use super::walk::{self, Failure, LimitExceeded, Problem};
use crate::base::finding::{Finding, Found};
use crate::base::{Outcome, Rule, SchemaPath, limits};
use crate::formats::avro::model::Versions;
use crate::formats::avro::model::cause::{Fault, Reason};
use crate::formats::avro::model::trail::{Trail, Via};

pub(crate) fn rejections(pair: Versions<'_>) -> Result<Vec<Found<Reason>>, Box<Finding>> {
    let verdict = walk::compare(pair).map_err(|LimitExceeded(slots)| {
        let (steps, depth) = (limits::COMPARISON_STEPS, limits::COMPARISON_DEPTH);
        let message = format!("the comparison exceeds the limit of {steps} steps or {depth} levels");
        let (candidate, slot) = pair.schemas().zip(slots).side(pair.candidate);
        messages::limit_exceeded(message, candidate.locate_type(slot))
    })?;
    let mut collector =
        Collector { pair, rejections: Vec::new(), positions: HashMap::default(), visited: HashSet::default() };
    if let Outcome::Incompatible(failure) = &verdict.outcome {
        collector.failure(&Trail::start(pair.roots()), failure, false);
    }
    for (records, field) in verdict.aborts {
        collector.add(&Trail::start(records), &Fault::SeveralMatches(field), Codes::new(), None);
    }
    Ok(collector.rejections)
}

struct Collector<'a> {
    pair: Versions<'a>,
    rejections: Vec<Found<Reason>>,
    /// Where in `rejections` each problem is, by its identity.
    positions: HashMap<(Rule, SchemaPath, String), usize>,
    visited: HashSet<(*const Failure, bool)>,
}

impl Collector<'_> {
    fn failure(&mut self, trail: &Arc<Trail>, failure: &Rc<Failure>, below_reader_union: bool) {
        if !self.visited.insert((Rc::as_ptr(failure), below_reader_union)) {
            return;
        }
        let reported = |codes: &Codes| if below_reader_union { codes::of_reader_union() } else { codes.clone() };
        let unmatched = Unmatched::between(self.pair, trail.slots);
        let has_other_name = matches!(failure.problems.first(), Some(Problem::Here(Fault::Name, _)));
        // Another record that shares no field is one edit, and its fields are not news.
        if has_other_name && renames::shares_no_field(self.pair.types(trail.slots)) {
            return self.add(trail, &Fault::Name, reported(&failure.codes), None);
        }
        for problem in &failure.problems {
            match problem {
                Problem::Here(fault @ Fault::Field(field), codes) => {
                    self.add(trail, fault, reported(codes), unmatched.renamed_from.get(field).copied());
                }
                Problem::Here(fault, codes) => self.add(trail, fault, reported(codes), None),
                Problem::Inside(step, inner) => {
                    let enters_union = matches!(step.via, Via::ReaderBranch);
                    self.failure(&trail.then(*step), inner, below_reader_union || enters_union);
                }
            }
        }
    }

    fn add(&mut self, trail: &Arc<Trail>, fault: &Fault, codes: Codes, renamed_from: Option<usize>) {
        let finding = messages::describe(self.pair, trail, fault, renamed_from);
        match self
            .positions
            .entry((finding.rule, finding.schema_path.clone(), finding.detail.clone()))
        {
            Entry::Occupied(position) => {
                let known = &mut self.rejections[*position.get()].finding;
                *known = known.clone().codes(codes);
            }
            Entry::Vacant(position) => {
                position.insert(self.rejections.len());
                let cause = Reason::Fault { trail: Arc::clone(trail), fault: fault.clone(), renamed_from };
                self.rejections.push(Found { finding: finding.codes(codes), cause });
            }
        }
    }
}
