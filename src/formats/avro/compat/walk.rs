//! The registry's comparison of a reader with a writer, quirks included. Nothing else decides a verdict.

use std::rc::Rc;

use foldhash::HashMap;

use super::codes::{self, Codes};
use super::quirks;
use super::resolution::{self, Condition};
use crate::base::{Both, Budget, Exhausted, Outcome, limits};
use crate::formats::avro::model::cause::Fault;
use crate::formats::avro::model::trail::Step;
use crate::formats::avro::model::{Slot, TypeId, Versions};

/// Why one pair of types fails. Pairs that are reached in several ways share one.
pub(super) struct Failure {
    pub(super) problems: Vec<Problem>,
    /// All that the registry reports for the pair.
    pub(super) codes: Codes,
}

pub(super) enum Problem {
    Here(Fault, Codes),
    Inside(Step, Rc<Failure>),
}

pub(super) struct Verdict {
    pub(super) outcome: Outcome<Rc<Failure>>,
    /// The pairs of records, each with a reader field, that fail under [`quirks::SEVERAL_MATCHES_ABORT`].
    pub(super) aborts: Vec<(Both<Slot>, usize)>,
}

/// The types at which the comparison ran out of steps or depth.
pub(super) struct LimitExceeded(pub(super) Both<Slot>);

pub(super) fn compare(pair: Versions<'_>) -> Result<Verdict, LimitExceeded> {
    let mut comparison = Comparison {
        pair,
        outcomes: HashMap::default(),
        has_side_effects: HashMap::default(),
        branches_with_side_effects: HashMap::default(),
        aborts: Vec::new(),
        budget: Budget::new(limits::COMPARISON_STEPS, limits::COMPARISON_DEPTH),
    };
    let outcome = comparison.compare(pair.roots())?;
    Ok(Verdict { outcome, aborts: comparison.aborts })
}

struct Comparison<'a> {
    pair: Versions<'a>,
    outcomes: HashMap<Both<TypeId>, Outcome<Rc<Failure>>>,
    /// For the reader's types, the answers of [`Self::reaches_alias_or_cycle`].
    has_side_effects: HashMap<TypeId, bool>,
    /// For each of the reader's unions, the positions of its records that reach an alias or a cycle.
    branches_with_side_effects: HashMap<TypeId, Vec<usize>>,
    aborts: Vec<(Both<Slot>, usize)>,
    budget: Budget,
}

impl Comparison<'_> {
    fn compare(&mut self, slots: Both<Slot>) -> Result<Outcome<Rc<Failure>>, LimitExceeded> {
        let types = self.pair.types(slots);
        if types.reader.primitive().is_some() && resolution::is_counterpart(types) {
            return Ok(Outcome::Compatible);
        }
        let exceeded = |_: Exhausted| LimitExceeded(slots);
        self.budget.step().map_err(exceeded)?;
        let key = slots.map(|slot| slot.id);
        if let Some(known) = self.outcomes.get(&key) {
            return Ok(known.clone());
        }
        // As in the registry, a pair under test counts as compatible, and outcomes that relied on this are kept even
        // if it then fails. Corpus cases `recursion-*`.
        self.outcomes.insert(key, Outcome::Compatible);
        self.budget
            .spend(types.reader.fields().len() + types.writer.symbols().len())
            .map_err(exceeded)?;
        self.budget.descend().map_err(exceeded)?;
        let problems = if types.writer.is_union() {
            self.writer_union(slots)?
        } else if types.reader.is_union() {
            self.reader_union(slots)?
        } else {
            self.plain_types(slots)?
        };
        self.budget.ascend();
        if problems.is_empty() {
            return Ok(Outcome::Compatible);
        }
        let codes = if types.reader.is_union() {
            codes::of_reader_union()
        } else {
            codes_of(&problems)
        };
        let outcome = Outcome::Incompatible(Rc::new(Failure { problems, codes }));
        self.outcomes.insert(key, outcome.clone());
        Ok(outcome)
    }

    fn plain_types(&mut self, slots: Both<Slot>) -> Result<Vec<Problem>, LimitExceeded> {
        let mut problems = Vec::new();
        for condition in resolution::conditions(self.pair, slots) {
            match condition {
                Condition::Inside(step) => {
                    if let Outcome::Incompatible(failure) = self.compare(step.slots)? {
                        problems.push(Problem::Inside(step, failure));
                    }
                }
                Condition::Fault(Fault::SeveralMatches(field))
                    if self.pair.profile.has(quirks::SEVERAL_MATCHES_ABORT) =>
                {
                    self.aborts.push((slots, field));
                }
                Condition::Fault(fault) => problems.push(self.problem(fault, slots)),
            }
        }
        Ok(problems)
    }

    /// Branches that nothing in the reader is meant for become one problem, which carries all their codes.
    fn writer_union(&mut self, slots: Both<Slot>) -> Result<Vec<Problem>, LimitExceeded> {
        let mut problems = Vec::new();
        let mut unread = Vec::new();
        let mut unread_codes = Codes::new();
        for position in 0..self.pair.writer[slots.writer].branches().len() {
            let step = Step::writer_branch(self.pair, slots, position);
            let Outcome::Incompatible(failure) = self.compare(step.slots)? else { continue };
            if let Some(Problem::Here(Fault::Type | Fault::Name | Fault::NoBranch, _)) = failure.problems.first() {
                unread.push(position);
                unread_codes.extend(&failure.codes);
            } else {
                problems.push(Problem::Inside(step, failure));
            }
        }
        if !unread.is_empty() {
            problems.push(Problem::Here(Fault::Branches(unread), unread_codes));
        }
        Ok(problems)
    }

    fn reader_union(&mut self, slots: Both<Slot>) -> Result<Vec<Problem>, LimitExceeded> {
        if self.pair.profile.has(quirks::ANY_BRANCH_MAY_READ) {
            let positions = self.branches_worth_trying(slots);
            self.budget.spend(positions.len()).map_err(|_| LimitExceeded(slots))?;
            for position in positions {
                if self
                    .compare(Step::reader_branch(self.pair, slots, position).slots)?
                    .is_compatible()
                {
                    return Ok(Vec::new());
                }
            }
        }
        let Some(position) = resolution::chosen_branch(self.pair, slots) else {
            return Ok(vec![self.problem(Fault::NoBranch, slots)]);
        };
        let step = Step::reader_branch(self.pair, slots, position);
        Ok(match self.compare(step.slots)? {
            Outcome::Compatible => Vec::new(),
            Outcome::Incompatible(failure) => vec![Problem::Inside(step, failure)],
        })
    }

    /// The registry tries every branch in full, which is quadratic. Only a counterpart can pass, and of the others
    /// only a record whose test has side effects can change the verdict, so skipping the rest gives the same answer.
    fn branches_worth_trying(&mut self, slots: Both<Slot>) -> Vec<usize> {
        let mut positions = resolution::counterparts(self.pair, slots);
        if !self.pair.writer[slots.writer].is_record() {
            return positions;
        }
        if !self.branches_with_side_effects.contains_key(&slots.reader.id) {
            let reader = self.pair.reader;
            let mut with_side_effects = Vec::new();
            for (position, &branch) in reader[slots.reader].branches().iter().enumerate() {
                if reader[branch].is_record() && self.reaches_alias_or_cycle(branch, 0) {
                    with_side_effects.push(position);
                }
            }
            self.branches_with_side_effects.insert(slots.reader.id, with_side_effects);
        }
        positions.extend(&self.branches_with_side_effects[&slots.reader.id]);
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// Whether a test of this reader type can abort, or rely on a pair under test.
    fn reaches_alias_or_cycle(&mut self, slot: Slot, depth: usize) -> bool {
        if let Some(&known) = self.has_side_effects.get(&slot.id) {
            return known;
        }
        // A type that is met again before it is finished lies on a cycle.
        self.has_side_effects.insert(slot.id, true);
        let tested = &self.pair.reader[slot];
        let reaches = depth > limits::COMPARISON_DEPTH
            || tested.fields().iter().any(|field| !field.aliases.is_empty())
            || tested.children().any(|child| self.reaches_alias_or_cycle(child, depth + 1));
        self.has_side_effects.insert(slot.id, reaches);
        reaches
    }

    fn problem(&self, fault: Fault, slots: Both<Slot>) -> Problem {
        let codes = codes::of_fault(&fault, self.pair.reader, slots.reader);
        Problem::Here(fault, codes)
    }
}

fn codes_of(problems: &[Problem]) -> Codes {
    let mut all = Codes::new();
    for problem in problems {
        match problem {
            Problem::Here(_, codes) => all.extend(codes),
            Problem::Inside(_, failure) => all.extend(&failure.codes),
        }
    }
    all
}
