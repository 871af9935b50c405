//! Works out once, for a reader and a writer, what to do with each part of a message and what can be lost there.
//!
//! The reader modelled is Java's generic one, with logical types. Names must match too, as Avro specifies.

use std::sync::Arc;

use foldhash::HashMap;

use super::convert::Conversion;
use super::defaults::default_of;
use crate::base::{Both, Budget, Exhausted, Name, Rule, SchemaPath, Value, limits};
use crate::formats::avro::compat::renames::Unmatched;
use crate::formats::avro::compat::resolution;
use crate::formats::avro::model::misfit::MisfitSearch;
use crate::formats::avro::model::trail::{Step, Trail};
use crate::formats::avro::model::{Enum, Field, Kind, Primitive, Slot, Type, TypeId, Versions};
use crate::formats::codec::{Loss, LossKind};
use crate::rules::avro as rules;

/// A type is planned again for each way that leads to it, so that a loss knows its whole path. Ways can double with
/// each level, so once the plan has taken this many steps, later ways share the first one's actions and path.
const UNROLLED_STEPS: usize = 20_000;

/// A position in [`Plan::actions`].
pub(super) type ActionId = usize;
/// A position in [`Plan::losses`].
pub(super) type LossId = usize;

pub(super) struct Plan {
    /// The first is the root's.
    pub(super) actions: Vec<Action>,
    /// Every loss that a message can meet.
    pub(super) losses: Vec<Loss>,
}

/// What to do with the next value. Every slot is the writer's.
pub(super) enum Action {
    Primitive(Primitive),
    /// Take a fixed as it is.
    Keep(Slot),
    Convert {
        slot: Slot,
        conversion: Conversion,
        misread: LossId,
        fails: LossId,
    },
    /// Step over a value that the reader drops or fails on.
    Skip {
        slot: Slot,
        loss: LossId,
    },
    /// What the reader makes of each of the writer's symbols.
    Enum(Vec<(Value, Option<LossId>)>),
    Array(ActionId),
    Map(ActionId),
    /// An action for each branch.
    WriterUnion(Vec<ActionId>),
    /// Put the value into the reader's branch at this position.
    ReaderBranch(usize, ActionId),
    Record(RecordPlan),
}

pub(super) struct RecordPlan {
    /// The reader's record, with defaults filled in and null for what the writer sends.
    pub(super) template: Vec<(Name, Value)>,
    /// How many values reading one record takes, those of defaults included.
    pub(super) values: usize,
    pub(super) written: Vec<WrittenField>,
    /// What every such record loses, since the writer lacks a field.
    pub(super) losses: Vec<LossId>,
}

pub(super) struct WrittenField {
    pub(super) name: Name,
    pub(super) action: ActionId,
    /// Its position in the reader's record.
    pub(super) target: Option<usize>,
}

pub(super) fn plan(pair: Versions<'_>, roots: Both<Slot>) -> Result<Plan, Exhausted> {
    let mut planner = Planner {
        pair,
        plan: Plan { actions: Vec::new(), losses: Vec::new() },
        shared: HashMap::default(),
        misfits: MisfitSearch::new(pair.reader),
        budget: Budget::new(limits::COMPARISON_STEPS, limits::COMPARISON_DEPTH),
    };
    planner.action(&Trail::start(roots))?;
    Ok(planner.plan)
}

struct Planner<'a> {
    pair: Versions<'a>,
    plan: Plan,
    /// The actions that are used again: those still being planned, which makes recursion, and see [`UNROLLED_STEPS`].
    shared: HashMap<Both<TypeId>, ActionId>,
    misfits: MisfitSearch<'a>,
    budget: Budget,
}

impl Planner<'_> {
    fn action(&mut self, trail: &Arc<Trail>) -> Result<ActionId, Exhausted> {
        let key = trail.slots.map(|slot| slot.id);
        if let Some(&shared) = self.shared.get(&key) {
            return Ok(shared);
        }
        // The place is taken first, so that a recursive type can point to it.
        let id = self.add(Action::Primitive(Primitive::Null));
        self.shared.insert(key, id);
        self.budget.step()?;
        self.budget.descend()?;
        self.plan.actions[id] = self.new_action(trail)?;
        self.budget.ascend();
        if limits::COMPARISON_STEPS - self.budget.steps_left() < UNROLLED_STEPS {
            self.shared.remove(&key);
        }
        Ok(id)
    }

    fn new_action(&mut self, trail: &Arc<Trail>) -> Result<Action, Exhausted> {
        let (pair, slots) = (self.pair, trail.slots);
        let types = pair.types(slots);
        if types.writer.is_union() {
            return self.writer_union(trail);
        }
        if let Some(position) = resolution::chosen_branch(pair, slots) {
            let inner = self.action(&trail.then(Step::reader_branch(pair, slots, position)))?;
            return Ok(Action::ReaderBranch(position, inner));
        }
        let failure = if !types.agree(Type::base) && !resolution::is_counterpart(types) {
            Some((trail.path(pair).clone(), rules::TYPE_MISMATCH))
        } else if !resolution::is_counterpart(types) {
            Some((trail.type_path(pair), rules::NAME_MISMATCH))
        } else if !types.agree(Type::fixed_size) {
            Some((trail.type_path(pair), rules::FIXED_SIZE_MISMATCH))
        } else {
            None
        };
        if let Some((path, rule)) = failure {
            return Ok(Action::Skip { slot: slots.writer, loss: self.loss(LossKind::Fails, path, Some(rule)) });
        }
        Ok(match (&types.reader.kind, Step::element(types)) {
            (Kind::Record(_), _) => Action::Record(self.record(trail)?),
            (Kind::Enum(enumeration), _) => self.enumeration(trail, enumeration)?,
            (Kind::Array(_), Some(step)) => Action::Array(self.action(&trail.then(step))?),
            (Kind::Map(_), Some(step)) => Action::Map(self.action(&trail.then(step))?),
            _ => self.scalar(trail),
        })
    }

    /// The branches that the reader has nothing for are one loss, as they are one finding.
    fn writer_union(&mut self, trail: &Arc<Trail>) -> Result<Action, Exhausted> {
        let pair = self.pair;
        let Both { reader, writer } = pair.types(trail.slots);
        let rule = if reader.is_union() {
            rules::READER_MISSING_UNION_BRANCH
        } else {
            rules::TYPE_MISMATCH
        };
        self.budget.spend(writer.branches().len())?;
        let mut unread = None;
        let mut actions = Vec::new();
        for (position, &slot) in writer.branches().iter().enumerate() {
            let step = Step::writer_branch(pair, trail.slots, position);
            let is_read = resolution::is_counterpart(pair.types(step.slots))
                || resolution::chosen_branch(pair, step.slots).is_some();
            if is_read {
                actions.push(self.action(&trail.then(step))?);
            } else {
                let loss =
                    *unread.get_or_insert_with(|| self.loss(LossKind::Fails, trail.path(pair).clone(), Some(rule)));
                actions.push(self.add(Action::Skip { slot, loss }));
            }
        }
        Ok(Action::WriterUnion(actions))
    }

    fn scalar(&mut self, trail: &Trail) -> Action {
        let (types, slot) = (self.pair.types(trail.slots), trail.slots.writer);
        let Some(conversion) = Conversion::between(types) else {
            return types.writer.primitive().map_or(Action::Keep(slot), Action::Primitive);
        };
        let path = trail.type_path(self.pair);
        let misread = self.loss(LossKind::Misread, path.clone(), conversion.rule());
        let fails = self.loss(LossKind::Fails, path, conversion.rule());
        Action::Convert { slot, conversion, misread, fails }
    }

    fn enumeration(&mut self, trail: &Trail, reader: &Enum) -> Result<Action, Exhausted> {
        let pair = self.pair;
        let written = pair.writer[trail.slots.writer].symbols();
        self.budget.spend(written.len())?;
        let (fallback, kind, rule) = match reader.default_symbol() {
            Some(default) => (Value::Symbol(default.clone()), LossKind::Misread, rules::ENUM_SYMBOL_READ_AS_DEFAULT),
            None => (Value::Null, LossKind::Fails, rules::READER_MISSING_ENUM_SYMBOL),
        };
        let mut missing = None;
        let mut symbols = Vec::new();
        for symbol in written {
            if reader.position(&symbol.text).is_some() {
                symbols.push((Value::Symbol(symbol.text.clone()), None));
            } else {
                let loss = *missing.get_or_insert_with(|| self.loss(kind, trail.type_path(pair), Some(rule)));
                symbols.push((fallback.clone(), Some(loss)));
            }
        }
        Ok(Action::Enum(symbols))
    }

    fn record(&mut self, trail: &Arc<Trail>) -> Result<RecordPlan, Exhausted> {
        let pair = self.pair;
        let records = pair.types(trail.slots);
        let fields = records.map(Type::fields);
        let values = fields.reader.len().max(fields.writer.len());
        self.budget.spend(values)?;
        let template = fields
            .reader
            .iter()
            .map(|field| (field.name.text.clone(), Value::Null))
            .collect();
        let mut plan = RecordPlan { template, values, written: Vec::new(), losses: Vec::new() };

        let mut sources = vec![0; fields.reader.len()];
        for (position, target) in resolution::java_targets(records).into_iter().enumerate() {
            let field = &fields.writer[position];
            let action = match target {
                Some(target) => {
                    sources[target] += 1;
                    self.action(&trail.then(Step::field(records, Both { reader: target, writer: position })))?
                }
                None => {
                    let rule = field.default.is_none().then_some(rules::READER_MISSING_WRITER_FIELD);
                    let loss = self.loss(LossKind::Dropped, trail.field_path(pair, field), rule);
                    self.add(Action::Skip { slot: field.slot, loss })
                }
            };
            plan.written
                .push(WrittenField { name: field.name.text.clone(), action, target });
        }

        let unmatched = Unmatched::between(pair, trail.slots);
        for (position, field) in fields.reader.iter().enumerate() {
            let (kind, rule) = match sources[position] {
                1 => continue,
                0 => {
                    let default = self.fill_default(&mut plan, position, field)?;
                    unwritten_loss(field, default, &unmatched, position)
                }
                _ => (LossKind::Fails, Some(rules::AMBIGUOUS_FIELD_ALIAS)),
            };
            plan.losses.push(self.loss(kind, trail.field_path(pair, field), rule));
        }
        Ok(plan)
    }

    fn fill_default(&mut self, plan: &mut RecordPlan, position: usize, field: &Field) -> Result<Fallback, Exhausted> {
        let mut budget = Budget::for_message(0);
        let default = default_of(self.pair.reader, field, &mut budget);
        let values = limits::MESSAGE_VALUES - budget.steps_left();
        self.budget.spend(values)?;
        let Some(default) = default else {
            return if budget.is_spent() { Err(Exhausted::Steps) } else { Ok(Fallback::None) };
        };
        plan.template[position].1 = default;
        plan.values += values;
        Ok(if self.misfits.in_default(field).is_some() {
            Fallback::Misfit
        } else {
            Fallback::Sound
        })
    }

    fn add(&mut self, action: Action) -> ActionId {
        self.plan.actions.push(action);
        self.plan.actions.len() - 1
    }

    fn loss(&mut self, kind: LossKind, path: SchemaPath, rule: Option<Rule>) -> LossId {
        self.plan.losses.push(Loss { kind, path, rule });
        self.plan.losses.len() - 1
    }
}

/// What a field's default gives a reader.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fallback {
    Sound,
    /// Another value than its author meant.
    Misfit,
    /// There is no default, or the reader fails on it.
    None,
}

/// The loss of the reader's `field` at `position`, to which Java gives no value of the writer's.
fn unwritten_loss(
    field: &Field,
    fallback: Fallback,
    unmatched: &Unmatched,
    position: usize,
) -> (LossKind, Option<Rule>) {
    // The registry matches it with one of the writer's fields, so it was meant to get that value.
    let is_misapplied = unmatched.unwritten.binary_search(&position).is_err();
    match fallback {
        Fallback::None if is_misapplied => (LossKind::Fails, Some(rules::FIELD_ALIAS_MISAPPLIED)),
        _ if is_misapplied => (LossKind::Misread, Some(rules::FIELD_ALIAS_MISAPPLIED)),
        Fallback::None if field.default.is_none() => (LossKind::Fails, Some(rules::WRITER_MISSING_READER_FIELD)),
        Fallback::None => (LossKind::Fails, Some(rules::DEFAULT_DOES_NOT_FIT)),
        Fallback::Misfit => (LossKind::Misread, Some(rules::DEFAULT_DOES_NOT_FIT)),
        Fallback::Sound if unmatched.renamed_from.contains_key(&position) => {
            (LossKind::Defaulted, Some(rules::FIELD_RENAMED_WITHOUT_ALIAS))
        }
        Fallback::Sound => (LossKind::Defaulted, None),
    }
}
