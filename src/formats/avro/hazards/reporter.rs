//! Collects the hazards of one pair, each once and with its witness.

use foldhash::{HashMap, HashSet};

use crate::base::finding::{Finding, Found};
use crate::base::{Rule, SchemaPath, Value, limits, shorten, width};
use crate::formats::avro::model::Versions;
use crate::formats::avro::model::cause::Reason;
use crate::formats::avro::model::misfit::MisfitSearch;
use crate::formats::avro::model::trail::Trail;
use crate::formats::avro::witness::sample::{NoValue, Sampler};
use crate::formats::avro::witness::search::{Claim, Prover};

pub(super) struct Reporter<'a> {
    pub(super) pair: Versions<'a>,
    /// Among the reader's defaults.
    pub(super) misfits: MisfitSearch<'a>,
    prover: Prover<'a>,
    pub(super) hazards: Vec<Found<Reason>>,
    reported: HashSet<(Rule, SchemaPath, String)>,
    /// How many witnesses have been sought for each rule.
    searches: HashMap<Rule, usize>,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(pair: Versions<'a>) -> Self {
        Self {
            pair,
            misfits: MisfitSearch::new(pair.reader),
            prover: Prover::new(pair, limits::WITNESS_STEPS),
            hazards: Vec::new(),
            reported: HashSet::default(),
            searches: HashMap::default(),
        }
    }

    /// Drops a hazard that no message can reach. Past the budget for proof, a hazard goes without its witness.
    ///
    /// Each rule has a budget of its own: `wire` weighs a hazard by its witness, so many mild hazards must not leave a
    /// grave one unproved.
    pub(super) fn report(
        &mut self,
        trail: &Trail,
        mut finding: Finding,
        cause: Reason,
        claim: impl FnOnce(&mut Prover<'a>) -> Result<Claim, NoValue>,
    ) {
        if !self
            .reported
            .insert((finding.rule, finding.schema_path.clone(), finding.detail.clone()))
        {
            return;
        }
        let searches = self.searches.entry(finding.rule).or_default();
        *searches += 1;
        if *searches == 1 {
            self.prover.sampler = Sampler::new(self.pair.writer, limits::WITNESS_STEPS);
        }
        if *searches <= limits::PROVEN_FINDINGS {
            self.prover.sampler.start_message();
            match claim(&mut self.prover).and_then(|claim| self.prover.prove(trail, claim)) {
                Ok(witness) => finding.witness = witness.map(Box::new),
                Err(NoValue::OutOfSteps) => {}
                Err(NoValue::Impossible) => return,
            }
        }
        self.hazards.push(Found { finding, cause });
    }
}

/// A value that fits within a line.
pub(super) fn brief(value: &Value) -> String {
    shorten(&value.to_string(), width::VALUE)
}
