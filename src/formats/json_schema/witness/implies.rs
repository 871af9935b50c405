//! Shows from the keywords alone that a reader accepts all of a writer's values. "No" only means "not shown".

use foldhash::HashMap;

use super::cases::{cases, listed};
use crate::base::{Both, Budget, limits};
use crate::formats::document::Node;
use crate::formats::json_schema::codec::rejected::AlreadyRejected;
use crate::formats::json_schema::codec::validate::Validator;
use crate::formats::json_schema::compat::Aspect;
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::layout::Layout;
use crate::formats::json_schema::model::meaning::{Types, flattened, member_schemas};
use crate::formats::json_schema::model::step::Step;

/// Whether `reader` accepts each value of `types` that all of `writers` accept.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Question<'a> {
    writers: Vec<SubschemaRef<'a>>,
    types: Types,
    reader: SubschemaRef<'a>,
}

pub(crate) struct Implication<'a> {
    /// Set when looking for hazards.
    pub(super) rejected: Option<&'a AlreadyRejected<'a>>,
    /// Set where the writer is taken to send only the properties that it declares.
    pub(super) declared_only: Option<&'a Layout>,
    /// Holds `true` for a question that is still open, since a recursion may assume its own answer.
    known: HashMap<Question<'a>, bool>,
    /// The questions that were answered with yes, oldest first.
    affirmed: Vec<Question<'a>>,
    /// Its budget is the implication's too.
    validator: Validator<'a>,
    /// Kept for what it has learnt. See [`Self::exactly`].
    exact: Option<Box<Self>>,
}

impl<'a> Implication<'a> {
    /// For questions about the two schemas that `subs` belong to.
    pub(crate) fn new(
        subs: Both<SubschemaRef<'a>>,
        rejected: Option<&'a AlreadyRejected<'a>>,
        declared_only: Option<&'a Layout>,
    ) -> Self {
        let steps = limits::WITNESS_STEPS + 8 * (subs.writer.graph.size + subs.reader.graph.size);
        Self::with_steps(steps, rejected, declared_only)
    }

    fn with_steps(steps: usize, rejected: Option<&'a AlreadyRejected<'a>>, declared_only: Option<&'a Layout>) -> Self {
        let validator = Validator::new(steps, rejected);
        Self { rejected, declared_only, known: HashMap::default(), affirmed: Vec::new(), validator, exact: None }
    }

    /// Whether a value that all of `writers` accept is accepted by `reader`.
    pub(crate) fn implies(&mut self, writers: &[SubschemaRef<'a>], reader: SubschemaRef<'a>) -> bool {
        self.decide(&flattened(writers), Types::ALL, reader)
    }

    /// Like [`Self::implies`], for only one part of the reader.
    pub(super) fn implies_aspect(&mut self, subs: Both<SubschemaRef<'a>>, aspect: &Aspect) -> bool {
        let (flat, reader) = (flattened(&[subs.writer]), subs.reader);
        match aspect {
            Aspect::Whole => false,
            Aspect::Keyword(keyword) => reader
                .entry(*keyword)
                .is_some_and(|entry| self.holds(&flat, Types::common(&flat), reader, entry)),
            Aspect::Requirement(name) => self.is_present(&flat, reader, name),
            Aspect::Member(step) => {
                let step = step.borrowed();
                let may_be_missing = matches!(step, Step::Property(name) if reader.requirement(name).is_some() && !self.is_present(&flat, reader, name));
                let schemas = member_schemas(&[reader], step);
                !may_be_missing && schemas.into_iter().all(|read| self.member(&flat, reader, step, read))
            }
        }
    }

    /// Whether the writer is taken not to send this member of a value that `writers` describe.
    pub(super) fn is_never_sent(&self, writers: &[SubschemaRef<'a>], step: Step<&str>) -> bool {
        let (Some(layout), Step::Property(name)) = (self.declared_only, step) else { return false };
        writers.iter().any(|&writer| layout.lacks(writer, name))
    }

    /// Whether a property that is added to an open object passes. That is no hazard: the registry either refuses it
    /// or was told to allow it. Where it is known what the writer sends, nothing needs overlooking.
    pub(super) fn overlooks_additions(&self) -> bool {
        self.rejected.is_some() && self.declared_only.is_none()
    }

    /// Asks on the same budget, with nothing skipped or overlooked.
    pub(super) fn exactly<T>(&mut self, ask: impl FnOnce(&mut Self) -> T) -> T {
        if self.rejected.is_none() && self.declared_only.is_none() {
            return ask(self);
        }
        let mut exact = self.exact.take().unwrap_or_else(|| Box::new(Self::with_steps(0, None, None)));
        std::mem::swap(self.budget(), exact.budget());
        let answer = ask(&mut exact);
        std::mem::swap(self.budget(), exact.budget());
        self.exact = Some(exact);
        answer
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.validator.budget
    }

    pub(super) fn decide(&mut self, flat: &[SubschemaRef<'a>], types: Types, reader: SubschemaRef<'a>) -> bool {
        let types = types.and(Types::common(flat));
        if !types.meets(Types::ALL) || self.rejected.is_some_and(|rejected| rejected.schema(reader).is_some()) {
            return true;
        }
        // Nested unions make the list long, and each question keeps a copy of it.
        if reader.truth == Some(false) || self.budget().spend(1 + flat.len() / 4).is_err() {
            return false;
        }
        let is_leaf = reader.entries.iter().all(|entry| entry.schemas().next().is_none());
        if is_leaf {
            return self.work_out(flat, types, reader);
        }
        let question = Question { writers: flat.to_vec(), types, reader };
        if let Some(&answer) = self.known.get(&question) {
            return answer;
        }
        self.known.insert(question.clone(), true);
        let affirmed = self.affirmed.len();
        if self.work_out(flat, types, reader) {
            self.affirmed.push(question);
            return true;
        }
        // A yes may rest on the assumption that has just failed. A hazard behind it is found from here anyway.
        for dependant in self.affirmed.drain(affirmed..) {
            if self.rejected.is_none() {
                self.known.remove(&dependant);
            }
        }
        self.known.insert(question, false);
        false
    }

    fn work_out(&mut self, flat: &[SubschemaRef<'a>], types: Types, reader: SubschemaRef<'a>) -> bool {
        if self.budget().descend().is_err() {
            return false;
        }
        let answer = reader.get().entries.iter().all(|entry| self.holds(flat, types, reader, entry))
            || self.value_by_value(flat, types, reader)
            || cases(flat).is_some_and(|mut cases| cases.all(|case| self.decide(&case, types, reader)));
        self.budget().ascend();
        answer
    }

    /// For a writer that lists its values.
    fn value_by_value(&mut self, flat: &[SubschemaRef<'a>], types: Types, reader: SubschemaRef<'a>) -> bool {
        let Some(nodes) = listed(flat).next() else { return false };
        let mut values = nodes
            .iter()
            .map(Node::to_value)
            .filter(|value| types.meets(Types::of_value(value)));
        let validator = &mut self.validator;
        values.all(|value| validator.fault(&[reader], None, &value).is_none() || !validator.accepts(flat, &value))
            && !validator.budget.is_spent()
    }
}
