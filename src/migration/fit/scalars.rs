//! Whether every value of an old scalar, and a value that a step gives, fits its new type.

use foldhash::HashMap;

use super::Fitter;
use super::probes::{Probes, probes};
use crate::base::Value;
use crate::formats::domain::Numbers;
use crate::formats::structure::{Form, Part, PartId, Scalar, Symbol};
use crate::migration::draft::{Draft, Record};
use crate::migration::gap::GapKind;
use crate::migration::number::Number;
use crate::migration::place::{Condition, Leaf, Operation};
use crate::migration::recipe::Recipe;
use crate::migration::scalar::{Reason, cast, is_same, symbol_of};
use crate::rules::Level;

/// The kinds of scalar. A value crosses from one to another only by a step.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Null,
    Boolean,
    Number,
    /// Also bytes.
    Text,
}

fn kind_of(part: &Part) -> Option<Kind> {
    match part.form {
        _ if part.domain.numbers.is_some() => Some(Kind::Number),
        Form::Scalar(Scalar::Null) => Some(Kind::Null),
        Form::Scalar(Scalar::Boolean) => Some(Kind::Boolean),
        Form::Scalar(_) => Some(Kind::Text),
        _ => None,
    }
}

impl<'a> Fitter<'a> {
    pub(super) fn scalar(&mut self, leaf: &Leaf, to: PartId) -> Recipe {
        let (source, target) = (self.old.part(leaf.part), self.new.part(to));
        if let (Form::Symbols(_), Form::Symbols(new)) = (&source.form, &target.form) {
            return self.symbols(leaf, to, new);
        }
        let Probes { ordinary, extreme } = self.probes_of(leaf, to);
        let is_mismatch = match (self.kind_after_operations(leaf), kind_of(target)) {
            // A `map` has taken every value.
            (Some(Kind::Boolean) | None, _) if ordinary.is_empty() => false,
            (Some(from), Some(to)) => from != to,
            _ => !ordinary.is_empty() && ordinary.iter().all(|probe| self.attempt(leaf, probe, to).is_err()),
        };
        if is_mismatch {
            return self.mismatch(&Draft::Old(leaf.clone()), to);
        }
        if let Some(kind) = unit_gap(leaf, source, target) {
            return self.fail(kind, Some(leaf));
        }
        let is_promotion = match (&source.domain.numbers, &target.domain.numbers) {
            (Some(Numbers::Integers(_)), Some(Numbers::Float | Numbers::Double)) => true,
            _ => matches!(
                (&source.form, &target.form),
                (Form::Scalar(Scalar::Bytes), Form::Scalar(Scalar::Text)) | (Form::Symbols(_), _)
            ),
        };
        let level_of_extremes = if is_promotion || !leaf.operations.is_empty() {
            Level::Warning
        } else {
            Level::Error
        };
        if !self.try_probes(leaf, ordinary, to, Level::Error) && !self.try_probes(leaf, extreme, to, level_of_extremes)
        {
            self.require_scalar_proof(leaf, to);
        }
        Recipe::Cast(leaf.clone(), Some(to))
    }

    /// Those that the old schema allows and that no earlier case takes.
    fn probes_of(&self, leaf: &Leaf, to: PartId) -> Probes {
        let source = self.old.part(leaf.part);
        let mut probes = probes(source);
        if let Some(old) = self.old.constraints(leaf.part) {
            probes.extreme.extend(old.example());
            if let Some(new) = self.new.constraints(to).filter(|_| leaf.operations.is_empty()) {
                probes.extreme.extend(old.counterexamples(&new));
            }
        }
        let is_possible = |probe: &Value| {
            let is_taken = |value: Value| leaf.excluded.iter().any(|excluded| is_same(excluded, &value));
            self.old.allows(leaf.part, probe) && !leaf.compute(source, probe).is_ok_and(is_taken)
        };
        probes.ordinary.retain(is_possible);
        probes.extreme.retain(is_possible);
        probes
    }

    fn attempt(&self, leaf: &Leaf, sent: &Value, to: PartId) -> Result<Value, Reason> {
        let source = self.old.part(leaf.part);
        self.admit(&leaf.compute(source, sent)?, to, leaf.may_round(source))
    }

    fn admit(&self, value: &Value, to: PartId, may_round: bool) -> Result<Value, Reason> {
        let value = cast(value, self.new.part(to), may_round)?;
        if self.new.allows(to, &value) {
            Ok(value)
        } else {
            Err("the new schema's keywords refuse".to_owned())
        }
    }

    /// Reports the first that fails, and says whether one did.
    fn try_probes(&mut self, leaf: &Leaf, probes: Vec<Value>, to: PartId, level: Level) -> bool {
        let failure = probes
            .into_iter()
            .find_map(|probe| Some((self.attempt(leaf, &probe, to).err()?, probe)));
        let Some((reason, probe)) = failure else { return false };
        self.report(GapKind::Value { reason }, level, Some(leaf), vec![probe]);
        true
    }

    /// Probes prove nothing where a keyword such as `pattern` makes holes in a range.
    fn require_scalar_proof(&mut self, leaf: &Leaf, to: PartId) {
        if matches!(self.old.part(leaf.part).form, Form::Symbols(_) | Form::Scalar(Scalar::Null | Scalar::Boolean)) {
            return;
        }
        let (old, new) = (self.old.constraints(leaf.part), self.new.constraints(to));
        let keyword = new.as_ref().and_then(|new| new.keyword_beyond_form(None));
        let is_narrowed = old.as_ref().is_some_and(|old| old.keyword_beyond_form(None).is_some());
        let always_fits =
            matches!(leaf.operations[..], [Operation::ToText]) && kind_of(self.new.part(to)) == Some(Kind::Text);
        if old.is_some() && new.is_some() && leaf.operations.is_empty() {
            // The implication of the two has failed already.
            let level = if leaf.excluded.is_empty() { Level::Error } else { Level::Warning };
            self.report(GapKind::Unproved { keyword }, level, Some(leaf), Vec::new());
        } else if keyword.is_some() || is_narrowed && !always_fits {
            self.report(GapKind::Unproved { keyword }, Level::Warning, Some(leaf), Vec::new());
        }
    }

    fn symbols(&mut self, leaf: &Leaf, to: PartId, new: &[Symbol]) -> Recipe {
        let Probes { ordinary, extreme } = self.probes_of(leaf, to);
        let fallback = self.new.part(to).domain.fallback.clone();
        let (mut cases, mut missing) = (Vec::new(), Vec::new());
        let old = self.old.part(leaf.part);
        // Backwards, so that the first of two aliases stays.
        let added = new.iter().rev().filter(|symbol| symbol_of(old, &symbol.value).is_none());
        let added: HashMap<i32, &Value> = added.filter_map(|symbol| Some((symbol.number?, &symbol.value))).collect();
        for sent in ordinary.into_iter().filter(|sent| self.attempt(leaf, sent, to).is_err()) {
            let renamed = symbol_of(old, &sent).and_then(|symbol| added.get(&symbol.number?).copied().cloned());
            if renamed.is_none() {
                missing.push(sent.clone());
            }
            if let Some(value) = renamed.or_else(|| fallback.clone()) {
                cases.push((Condition::Equals(leaf.clone(), sent), Recipe::Constant(value)));
            }
        }
        if missing.is_empty() {
            self.try_probes(leaf, extreme, to, Level::Warning);
        } else {
            let level = if fallback.is_some() { Level::Warning } else { Level::Error };
            let probes = vec![missing[0].clone()];
            self.report(GapKind::Symbols { missing, to, fallback }, level, Some(leaf), probes);
        }
        cases.push((Condition::Otherwise, Recipe::Cast(leaf.clone(), Some(to))));
        Recipe::Cases(cases)
    }

    /// An old value of which nothing is declared is left for the new schema to judge, message by message.
    pub(super) fn anything(&mut self, leaf: &Leaf, to: PartId) -> Recipe {
        let target = self.new.part(to);
        if !matches!(target.form, Form::Any)
            || self
                .new
                .constraints(to)
                .is_some_and(|new| new.keyword_beyond_form(None).is_some())
        {
            let Probes { ordinary, extreme } = self.probes_of(leaf, to);
            let kind = GapKind::Value { reason: format!("does not fit `{}`", target.domain.label) };
            let mut refused = [ordinary, extreme].concat();
            refused.retain(|probe| self.attempt(leaf, probe, to).is_err());
            self.report(kind, Level::Error, Some(leaf), refused);
        }
        Recipe::Copy(leaf.place.clone())
    }

    pub(super) fn constant(&mut self, value: &Value, step: Option<usize>, to: PartId) -> Recipe {
        let target = self.new.part(to);
        let draft = |value: &Value| Draft::Constant { value: value.clone(), step };
        let fitted = match (value, &target.form) {
            (Value::List(items), Form::List(inner)) if self.new.allows(to, value) => {
                return Recipe::List(items.iter().map(|item| self.fit(&draft(item), *inner)).collect());
            }
            (Value::Map(entries), Form::Map(inner)) => {
                return Recipe::Map(
                    entries
                        .iter()
                        .map(|(key, value)| (key.key_text().into(), self.fit(&draft(value), *inner)))
                        .collect(),
                );
            }
            (Value::Record(members), Form::Record(_) | Form::Map(_)) if self.new.constraints(to).is_none() => {
                let mut record = Record::default();
                // A member that the new type lacks is then reported as lost.
                members
                    .iter()
                    .for_each(|(name, value)| record.push(name, Draft::Constant { value: value.clone(), step: None }));
                return self.record(&record, to);
            }
            (Value::Record(_), Form::Record(_) | Form::Map(_)) if self.new.allows(to, value) => Ok(value.clone()),
            // The default of a decimal.
            (Value::Bytes(_), Form::Scalar(Scalar::Bytes)) => Ok(value.clone()),
            (Value::String(text), _) if matches!(target.domain.numbers, Some(Numbers::Decimal { .. })) => {
                self.admit(&Value::number(text), to, false)
            }
            _ => self.admit(value, to, true),
        };
        match fitted {
            Ok(value) => Recipe::Constant(value),
            Err(reason) => self.fail(GapKind::Constant { value: value.clone(), reason }, None),
        }
    }

    fn kind_after_operations(&self, leaf: &Leaf) -> Option<Kind> {
        match leaf.operations.last() {
            Some(Operation::ToText) => Some(Kind::Text),
            Some(Operation::Scale(_) | Operation::ToNumber) => Some(Kind::Number),
            None => kind_of(self.old.part(leaf.part)),
        }
    }

    pub(super) fn label_after_operations(&self, leaf: &Leaf) -> &'a str {
        match leaf.operations.last() {
            Some(Operation::ToText) => "text",
            Some(Operation::Scale(_) | Operation::ToNumber) => "number",
            None => self.old.label_of(leaf.part),
        }
    }

    /// Whether `convert` would bring the leaf to a kind that `to` takes.
    pub(super) fn is_convertible(&self, leaf: &Leaf, to: PartId) -> bool {
        let is_text = |part: &Part| matches!(part.form, Form::Scalar(Scalar::Text));
        let mut targets = self.new.structure.alternatives(to).into_iter().map(|id| self.new.part(id));
        let source = self.old.part(leaf.part);
        leaf.operations.is_empty()
            && targets.any(|target| {
                is_text(source) && target.domain.numbers.is_some() || source.domain.numbers.is_some() && is_text(target)
            })
    }
}

/// Where both sides name a unit, the steps must make up for the difference.
fn unit_gap(leaf: &Leaf, source: &Part, target: &Part) -> Option<GapKind> {
    let (from, to) = (source.domain.unit?, target.domain.unit?);
    let factor = (from.quantity == to.quantity).then(|| Number::new(1, i64::from(to.digits) - i64::from(from.digits)));
    let is_bridged = match &factor {
        Some(factor) => leaf.factor() == *factor,
        None => !leaf.operations.is_empty(),
    };
    (!is_bridged).then(|| GapKind::Unit { from: source.domain.label.clone(), to: target.domain.label.clone(), factor })
}
