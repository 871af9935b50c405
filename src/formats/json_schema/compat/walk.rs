//! Compares a writer's node with a reader's: references, recursion, and the dispatch by kind.

use foldhash::{HashMap, HashSet};

use super::codes::FORGIVEN;
use super::conflict::{Conflict, Failure, FailureId, Mismatch, Outcome, Trigger};
use super::repeats::Repeats;
use super::tree::{Criterion, Identity, Kind, NodeKey, NodeRef};
use crate::base::mode::JsonPolicy;
use crate::base::{Both, Budget, Side, limits};
use crate::formats::json_schema::model::graph::Operand;
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};
use crate::rules::json::Code;

/// The two nodes that are being compared. Inside a `not`, the writer's is from the reader's schema.
pub(super) type Nodes<'a> = Both<NodeRef<'a>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PairKey {
    writer: Identity,
    reader: NodeKey,
}

impl PairKey {
    fn of(nodes: Nodes<'_>) -> Self {
        Self { writer: nodes.writer.identity(), reader: nodes.reader.key() }
    }
}

pub(super) struct Comparison<'a> {
    policy: JsonPolicy,
    pub(super) failures: Vec<Failure<'a>>,
    pub(super) repeats: Repeats,
    /// Where the registry throws. That ends its comparison even inside a trial, so no outcome can discard these.
    pub(super) throws: Vec<Mismatch<'a>>,
    thrown: HashSet<(Trigger, NodeKey)>,
    /// The steps taken into the message, as a tree, and the current place in it.
    trail: Vec<(Option<usize>, Step<&'a str>)>,
    here: Option<usize>,
    /// The writer's nodes that are being compared further up.
    active: HashMap<Identity, Active>,
    unwrapping: HashSet<(PairKey, usize)>,
    memo: Memo,
    budget: Budget,
    /// Once this is set, no outcome means anything.
    pub(super) is_past_limit: bool,
}

#[derive(Clone, Copy)]
struct Active {
    depth: usize,
    reader: NodeKey,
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
    /// The depth of the shallowest active node that was met again beside another reader. Such a pass says nothing
    /// of the pair, so it is not kept.
    other_reader_at: Option<usize>,
}

#[derive(Clone, Copy)]
struct Known {
    outcome: Outcome,
    assumes: bool,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(policy: JsonPolicy) -> Self {
        Self {
            policy,
            failures: Vec::new(),
            repeats: Repeats::default(),
            throws: Vec::new(),
            thrown: HashSet::default(),
            trail: Vec::new(),
            here: None,
            active: HashMap::default(),
            unwrapping: HashSet::default(),
            memo: Memo::default(),
            budget: Budget::new(limits::COMPARISON_STEPS, limits::COMPARISON_DEPTH),
            is_past_limit: false,
        }
    }

    pub(super) fn compare(&mut self, nodes: Nodes<'a>) -> Outcome {
        if self.is_past_limit || self.budget.step().is_err() || self.budget.descend().is_err() {
            // A pass unwinds soonest, and the caller reports the limit in its place.
            self.is_past_limit = true;
            return Outcome::Compatible;
        }
        let outcome = if nodes.writer.kind() == Kind::Ref || nodes.reader.kind() == Kind::Ref {
            self.compare_once(nodes.map(NodeRef::resolved))
        } else {
            self.compare_resolved(nodes)
        };
        self.budget.ascend();
        outcome
    }

    fn compare_once(&mut self, nodes: Nodes<'a>) -> Outcome {
        let key = PairKey::of(nodes);
        let is_active = self.active.contains_key(&key.writer);
        if !is_active && let Some(&known) = self.memo.known.get(&key) {
            // Another way into a recursion can forgive a failure, so one is reused only when time runs short.
            let is_late = limits::COMPARISON_STEPS - self.budget.steps_left() > limits::EXACT_JSON_STEPS;
            if known.outcome.is_compatible() || !known.assumes || is_late {
                self.memo.assumptions += usize::from(known.assumes);
                return known.outcome;
            }
        }
        let (assumptions, assuming) = (self.memo.assumptions, self.memo.assuming.len());
        let outer_other_reader = self.memo.other_reader_at.take();
        let outcome = self.compare_resolved(nodes);
        let memo = &mut self.memo;
        let other_reader = memo.other_reader_at.filter(|&depth| depth < self.active.len());
        memo.other_reader_at = other_reader.into_iter().chain(outer_other_reader).min();
        if !outcome.is_compatible() || other_reader.is_some() {
            for key in memo.assuming.drain(assuming..) {
                memo.known.remove(&key);
            }
        }
        // An active node was cut short, and not compared at all.
        if !outcome.is_compatible() || other_reader.is_none() && !is_active {
            let assumes = memo.assumptions > assumptions;
            memo.known.insert(key, Known { outcome, assumes });
            if assumes && outcome.is_compatible() {
                memo.assuming.push(key);
            }
        }
        outcome
    }

    fn compare_resolved(&mut self, nodes: Nodes<'a>) -> Outcome {
        let Both { reader, writer } = nodes;
        if !writer.kind().is_like(reader.kind()) {
            return self.compare_unlike(nodes);
        }
        let by_kind: fn(&mut Self, Nodes<'a>) -> Outcome = match writer.kind() {
            Kind::Typed(Type::String) => return self.strings(nodes),
            Kind::Typed(Type::Number | Type::Integer) => return self.numbers(nodes),
            Kind::Enum => return self.enums(nodes),
            Kind::Const => return self.constants(nodes),
            Kind::Typed(Type::Object) => Self::objects,
            Kind::Typed(Type::Array) => Self::arrays,
            Kind::Combined(_) => Self::combined,
            Kind::Not => Self::negations,
            // Quirk: two conditionals are not compared, nor two references that are left after one step.
            Kind::Conditional | Kind::Ref => return Outcome::Compatible,
            Kind::Typed(Type::Boolean | Type::Null) | Kind::Empty | Kind::True | Kind::False => {
                return Outcome::Compatible;
            }
        };
        // Quirk: a writer's node that is already being compared passes, whatever the reader is this time.
        if let Some(&active) = self.active.get(&writer.identity()) {
            self.memo.assumptions += 1;
            if active.reader != reader.key() {
                self.memo.other_reader_at = Some(self.memo.other_reader_at.unwrap_or(usize::MAX).min(active.depth));
            }
            return Outcome::Compatible;
        }
        self.active
            .insert(writer.identity(), Active { depth: self.active.len(), reader: reader.key() });
        let outcome = by_kind(self, nodes);
        self.active.remove(&writer.identity());
        outcome
    }

    fn compare_unlike(&mut self, nodes: Nodes<'a>) -> Outcome {
        let Both { reader, writer } = nodes;
        let mut cause = None;
        let trials = unwrapped(nodes);
        if !trials.is_empty() {
            let key = (PairKey::of(nodes), self.active.len());
            if !self.unwrapping.insert(key) {
                return self.throw(Trigger::EndlessUnion, nodes);
            }
            let passes = trials.into_iter().any(|trial| {
                let Outcome::Incompatible(failure) = self.compare(trial) else { return true };
                if trial.writer.resolved().kind().is_like(trial.reader.resolved().kind()) {
                    cause.get_or_insert(failure);
                }
                false
            });
            self.unwrapping.remove(&key);
            if passes {
                return Outcome::Compatible;
            }
        }
        let connect_types = nodes.map(|node| node.annotated()?.operand(Keyword::ConnectType));
        if !connect_types.all(|operand| matches!(operand, None | Some(Operand::Text(_)))) {
            return self.throw(Trigger::ConnectType, nodes);
        }
        let are_bytes = connect_types.all(|operand| matches!(operand, Some(Operand::Text(text)) if &**text == "bytes"));
        if writer.kind() == Kind::False || reader.admits_anything() || are_bytes {
            return Outcome::Compatible;
        }
        match cause {
            Some(cause) => self.record(Failure::Masked(vec![Code::TypeChanged], cause)),
            None => self.reject(conflict_of_kinds(nodes), &[Code::TypeChanged], nodes),
        }
    }

    /// What the reader refuses must lie within what the writer refused, so the sides swap.
    fn negations(&mut self, nodes: Nodes<'a>) -> Outcome {
        if let Both { reader: Some(read), writer: Some(written) } = nodes.map(|node| node.child(Keyword::Not))
            && self.compare(Both { reader: written, writer: read }).is_compatible()
        {
            return Outcome::Compatible;
        }
        self.tightened(Keyword::Not, Code::NotTypeExtended, nodes)
    }

    pub(super) fn compare_inside(&mut self, step: Step<&'a str>, nodes: Nodes<'a>) -> Outcome {
        let (outer, length, recorded) = (self.here, self.trail.len(), self.failures.len() + self.throws.len());
        self.trail.push((outer, step));
        self.here = Some(length);
        let outcome = self.compare(nodes);
        self.here = outer;
        if recorded == self.failures.len() + self.throws.len() {
            self.trail.truncate(length);
        }
        outcome
    }

    /// Fails with those of `codes` that the policy does not forgive.
    pub(super) fn reject(&mut self, conflict: Conflict, codes: &[Code], nodes: Nodes<'a>) -> Outcome {
        let counts = |code: &Code| self.policy == JsonPolicy::Strict || !FORGIVEN.contains(code);
        let codes: Vec<Code> = codes.iter().copied().filter(counts).collect();
        if codes.is_empty() {
            return Outcome::Compatible;
        }
        self.record(Failure::Mismatch(Mismatch { conflict, codes, nodes, trail: self.here }))
    }

    pub(super) fn tightened(&mut self, keyword: Keyword, code: Code, nodes: Nodes<'a>) -> Outcome {
        self.reject(Conflict::Keyword(keyword), &[code], nodes)
    }

    /// Notes that the registry throws, and goes on so that every other problem is reported too.
    pub(super) fn throw(&mut self, trigger: Trigger, nodes: Nodes<'a>) -> Outcome {
        if self.thrown.insert((trigger, nodes.writer.key())) {
            let is_swapped = nodes.writer.side == Side::Reader;
            let nodes = if is_swapped {
                Both { reader: nodes.writer, writer: nodes.reader }
            } else {
                nodes
            };
            let conflict = Conflict::Throws(trigger);
            self.throws
                .push(Mismatch { conflict, codes: Vec::new(), nodes, trail: self.here });
        }
        Outcome::Compatible
    }

    pub(super) fn record(&mut self, failure: Failure<'a>) -> Outcome {
        self.failures.push(failure);
        Outcome::Incompatible(self.failures.len() - 1)
    }

    pub(super) fn all(&mut self, outcomes: impl IntoIterator<Item = Outcome>) -> Outcome {
        let failures: Vec<FailureId> = outcomes.into_iter().filter_map(Outcome::failure).collect();
        match failures[..] {
            [] => Outcome::Compatible,
            [only] => Outcome::Incompatible(only),
            _ => self.record(Failure::Several(failures)),
        }
    }

    pub(super) fn steps_to(&self, place: Option<usize>) -> Vec<Step> {
        let places = std::iter::successors(place, |&place| self.trail[place].0);
        let mut steps: Vec<Step> = places.map(|place| self.trail[place].1.owned()).collect();
        steps.reverse();
        steps
    }
}

/// Where only one side is combined, the pairs with its members of which one passing is enough.
fn unwrapped(Both { reader, writer }: Nodes<'_>) -> Vec<Nodes<'_>> {
    match (writer.criterion(), reader.criterion()) {
        (None, Some(criterion)) if reader.has_one_member() || criterion != Criterion::All => {
            reader.members().map(|reader| Both { reader, writer }).collect()
        }
        (Some(criterion), None) if writer.has_one_member() || criterion == Criterion::All => {
            writer.members().map(|writer| Both { reader, writer }).collect()
        }
        _ => Vec::new(),
    }
}

/// A keyword added beside a type makes an allOf of the two, which the registry takes for another type.
fn conflict_of_kinds(Both { reader, writer }: Nodes<'_>) -> Conflict {
    let keeps_kind = |member: &NodeRef<'_>| member.resolved().kind() == writer.kind();
    if reader.criterion() == Some(Criterion::All)
        && reader.members().any(|member| keeps_kind(&member))
        && let Some(added) = reader.members().find(|member| !keeps_kind(member))
    {
        return Conflict::PartAdded(reader.keyword_of_part(added));
    }
    Conflict::Type
}
