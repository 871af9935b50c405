//! Compares a writer's node with a reader's: references, recursion, and the dispatch by kind.

use std::collections::hash_map::Entry as Slot;

use foldhash::{HashMap, HashSet};

use super::breach::{self, Breach, Change, Code, FORGIVEN, Failure, Outcome, Rejection, Trigger};
use super::messages;
use super::repeats::Repeats;
use super::tree::{Criterion, Identity, Kind, NodeRef};
use crate::base::finding::{Finding, Found, Side};
use crate::base::limits;
use crate::base::mode::JsonPolicy;
use crate::formats::json_schema::Schema;
use crate::formats::json_schema::model::graph::{Operand, Step};
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};
use crate::formats::traits::Pair;
use crate::rules;

pub(crate) fn rejections(pair: Pair<'_, Schema>) -> Result<Vec<Found<Rejection>>, Box<Finding>> {
    let (writer, reader) = (NodeRef::root(pair.writer, Side::Writer), NodeRef::root(pair.reader, Side::Reader));
    let mut comparison = Comparison { policy: pair.policy, ..Comparison::default() };
    let outcome = comparison.compare(writer, reader);
    if comparison.past_limit {
        let message = format!(
            "comparing takes more than the limit of {} steps or {} levels",
            limits::COMPARISON_STEPS,
            limits::COMPARISON_DEPTH
        );
        let finding = Finding::new(rules::schema::LIMIT_EXCEEDED, "", message)
            .reader(reader.sub().head(), "this schema")
            .writer(writer.sub().head(), "this schema")
            .help("split the schema, or reduce its unions and mutual recursion");
        return Err(Box::new(finding));
    }
    let judged = outcome
        .map(|top| breach::breaches(&comparison.failures, top))
        .unwrap_or_default();
    let mut found: Vec<Found<Rejection>> = Vec::new();
    let mut places = HashMap::default();
    for (breach, codes) in comparison.throws.iter().map(|breach| (breach, &[][..])).chain(judged) {
        let (writer, reader) = (breach.writer.sub().id, breach.reader.sub().id);
        let finding = messages::finding(breach, pair.candidate, codes);
        match places.entry((finding.rule, finding.schema_path.clone(), finding.detail.clone())) {
            Slot::Occupied(place) => {
                let earlier: &mut Found<Rejection> = &mut found[*place.get()];
                earlier.finding = earlier.finding.clone().codes(codes.iter().copied());
            }
            Slot::Vacant(place) => {
                place.insert(found.len());
                let steps = comparison.steps_to(breach.trail);
                found
                    .push(Found { finding, cause: Rejection { change: breach.change.clone(), writer, reader, steps } });
            }
        }
    }
    Ok(found)
}

type PairKey = (Identity, (bool, usize));

#[derive(Default)]
pub(super) struct Comparison<'a> {
    policy: JsonPolicy,
    pub(super) failures: Vec<Failure<'a>>,
    pub(super) repeats: Repeats,
    /// Where the registry throws. That ends its comparison even inside a trial, so no outcome can discard these.
    throws: Vec<Breach<'a>>,
    thrown: HashSet<(Trigger, (bool, usize))>,
    /// The steps taken into the message, as a tree, and the current place in it.
    trail: Vec<(Option<usize>, Step<&'a str>)>,
    here: Option<usize>,
    /// The writer's nodes that are being compared further up, each with its depth and its reader.
    active: HashMap<Identity, (usize, (bool, usize))>,
    unwrapping: HashSet<(PairKey, usize)>,
    memo: Memo,
    steps: usize,
    depth: usize,
    pub(super) past_limit: bool,
}

/// Outcomes of pairs that references lead to. Inside a recursion an outcome depends on what is being compared
/// further up, so a pass is kept only as long as what it assumed holds.
#[derive(Default)]
struct Memo {
    known: HashMap<PairKey, Known>,
    /// The keys of the assuming passes, oldest first.
    assuming: Vec<PairKey>,
    /// Counts each time that a pass was taken on trust.
    assumptions: usize,
    /// The shallowest active node that was met again beside another reader, which no coinduction justifies.
    mismatch: Option<usize>,
}

#[derive(Clone, Copy)]
struct Known {
    outcome: Outcome,
    assumes: bool,
}

impl<'a> Comparison<'a> {
    pub(super) fn compare(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        self.steps += 1;
        self.past_limit |= self.steps > limits::COMPARISON_STEPS || self.depth > limits::COMPARISON_DEPTH;
        if self.past_limit {
            return None;
        }
        self.depth += 1;
        let outcome = if writer.kind() == Kind::Ref || reader.kind() == Kind::Ref {
            self.compare_once(writer.resolved(), reader.resolved())
        } else {
            self.compare_resolved(writer, reader)
        };
        self.depth -= 1;
        outcome
    }

    fn compare_once(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let key = (writer.identity(), reader.key());
        // Another way into a recursion can forgive a failure, so one is reused only when time runs short.
        let reusable =
            |known: &&Known| known.outcome.is_none() || !known.assumes || self.steps > limits::EXACT_JSON_STEPS;
        if let Some(known) = self
            .memo
            .known
            .get(&key)
            .filter(reusable)
            .filter(|_| !self.active.contains_key(&key.0))
        {
            self.memo.assumptions += usize::from(known.assumes);
            return known.outcome;
        }
        let (assumptions, assuming) = (self.memo.assumptions, self.memo.assuming.len());
        let outer_mismatch = self.memo.mismatch.take();
        let outcome = self.compare_resolved(writer, reader);
        let memo = &mut self.memo;
        let mismatch = memo.mismatch.filter(|&depth| depth < self.active.len());
        memo.mismatch = mismatch.into_iter().chain(outer_mismatch).min();
        if outcome.is_some() || mismatch.is_some() {
            for key in memo.assuming.drain(assuming..) {
                memo.known.remove(&key);
            }
        }
        // A node that was cut short here was not compared at all.
        if outcome.is_some() || mismatch.is_none() && !self.active.contains_key(&key.0) {
            let assumes = memo.assumptions > assumptions;
            memo.known.insert(key, Known { outcome, assumes });
            memo.assuming.extend((assumes && outcome.is_none()).then_some(key));
        }
        outcome
    }

    fn compare_resolved(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        if !writer.kind().is_like(reader.kind()) {
            return self.compare_unlike(writer, reader);
        }
        let by_kind: fn(&mut Self, NodeRef<'a>, NodeRef<'a>) -> Outcome = match writer.kind() {
            Kind::Typed(Type::String) => return self.strings(writer, reader),
            Kind::Typed(Type::Number) => return self.numbers(writer, reader),
            Kind::Enum => return self.enums(writer, reader),
            Kind::Const => return self.constants(writer, reader),
            Kind::Typed(Type::Object) => Self::objects,
            Kind::Typed(Type::Array) => Self::arrays,
            Kind::Combined(_) => Self::combined,
            Kind::Not => Self::negations,
            _ => return None,
        };
        // Quirk: a writer's node that is already being compared passes, whatever the reader is this time.
        if let Some(&(depth, first_reader)) = self.active.get(&writer.identity()) {
            self.memo.assumptions += 1;
            if first_reader != reader.key() {
                self.memo.mismatch = Some(self.memo.mismatch.map_or(depth, |known| known.min(depth)));
            }
            return None;
        }
        self.active.insert(writer.identity(), (self.active.len(), reader.key()));
        let outcome = by_kind(self, writer, reader);
        self.active.remove(&writer.identity());
        outcome
    }

    fn compare_unlike(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let single = |side: NodeRef<'_>| side.node().members.len() == 1;
        let trials: Vec<(NodeRef<'a>, NodeRef<'a>)> = match (writer.criterion(), reader.criterion()) {
            (None, Some(criterion)) if single(reader) || criterion != Criterion::All => {
                reader.members().map(|member| (writer, member)).collect()
            }
            (Some(criterion), None) if single(writer) || criterion == Criterion::All => {
                writer.members().map(|member| (member, reader)).collect()
            }
            _ => Vec::new(),
        };
        let mut cause = None;
        if !trials.is_empty() {
            let key = ((writer.identity(), reader.key()), self.active.len());
            if !self.unwrapping.insert(key) {
                return self.throw(Trigger::EndlessUnion, writer, reader);
            }
            let passes = trials.into_iter().any(|(writer, reader)| {
                let outcome = self.compare(writer, reader);
                let kinds = (writer.resolved().kind(), reader.resolved().kind());
                cause = cause.or(outcome.filter(|_| kinds.0.is_like(kinds.1)));
                outcome.is_none()
            });
            self.unwrapping.remove(&key);
            if passes {
                return None;
            }
        }
        let connect_types = [writer, reader].map(|side| side.annotated()?.operand(Keyword::ConnectType));
        if connect_types
            .iter()
            .flatten()
            .any(|operand| !matches!(operand, Operand::Text(_)))
        {
            return self.throw(Trigger::ConnectType, writer, reader);
        }
        let is_bytes = |operand: &Option<&Operand>| matches!(operand, Some(Operand::Text(text)) if &**text == "bytes");
        if writer.kind() == Kind::False || reader.admits_anything() || connect_types.iter().all(is_bytes) {
            return None;
        }
        match cause {
            Some(cause) => self.record(Failure::Masked(vec!["TYPE_CHANGED"], cause)),
            None => self.breach(change_of_kind(writer, reader), &["TYPE_CHANGED"], writer, reader),
        }
    }

    /// What the reader refuses must lie within what the writer refused, so the sides swap.
    fn negations(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        self.compare(reader.child(Keyword::Not)?, writer.child(Keyword::Not)?)?;
        self.breach(Change::Keyword(Keyword::Not), &["NOT_TYPE_EXTENDED"], writer, reader)
    }

    pub(super) fn compare_inside(&mut self, step: Step<&'a str>, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let (outer, length, recorded) = (self.here, self.trail.len(), self.failures.len() + self.throws.len());
        self.trail.push((outer, step));
        self.here = Some(length);
        let outcome = self.compare(writer, reader);
        self.here = outer;
        if recorded == self.failures.len() + self.throws.len() {
            self.trail.truncate(length);
        }
        outcome
    }

    /// Fails with those of `codes` that the policy does not forgive.
    pub(super) fn breach(
        &mut self,
        change: Change,
        codes: &[Code],
        writer: NodeRef<'a>,
        reader: NodeRef<'a>,
    ) -> Outcome {
        let counts = |code: &Code| self.policy == JsonPolicy::Strict || !FORGIVEN.contains(code);
        let codes: Vec<Code> = codes.iter().copied().filter(counts).collect();
        if codes.is_empty() {
            return None;
        }
        self.record(Failure::Breach(Breach { change, codes, writer, reader, trail: self.here }))
    }

    /// Notes that the registry throws, and goes on so that every other problem is reported too.
    pub(super) fn throw(&mut self, trigger: Trigger, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        if self.thrown.insert((trigger, writer.key())) {
            let (writer, reader) = if writer.side == Side::Writer { (writer, reader) } else { (reader, writer) };
            let change = Change::Throws(trigger);
            self.throws
                .push(Breach { change, codes: Vec::new(), writer, reader, trail: self.here });
        }
        None
    }

    pub(super) fn record(&mut self, failure: Failure<'a>) -> Outcome {
        self.failures.push(failure);
        Some(self.failures.len() - 1)
    }

    pub(super) fn all(&mut self, outcomes: impl IntoIterator<Item = Outcome>) -> Outcome {
        let failed: Vec<usize> = outcomes.into_iter().flatten().collect();
        if failed.len() > 1 {
            self.record(Failure::Several(failed))
        } else {
            failed.first().copied()
        }
    }

    fn steps_to(&self, place: Option<usize>) -> Vec<Step> {
        let places = std::iter::successors(place, |&place| self.trail[place].0);
        let mut steps: Vec<Step> = places.map(|place| self.trail[place].1.owned()).collect();
        steps.reverse();
        steps
    }
}

/// A keyword added beside a type makes an allOf of the two, which the registry takes for another type.
fn change_of_kind(writer: NodeRef<'_>, reader: NodeRef<'_>) -> Change {
    let keeps_kind = |member: &NodeRef<'_>| member.resolved().kind() == writer.kind();
    if reader.criterion() == Some(Criterion::All)
        && reader.members().any(|member| keeps_kind(&member))
        && let Some(added) = reader.members().find(|member| !keeps_kind(member))
    {
        return Change::PartAdded(messages::part_keyword(reader, added));
    }
    Change::Type
}
