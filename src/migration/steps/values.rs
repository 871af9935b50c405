//! `fill`, `map`, `scale` and `convert`: the steps that change a value where it stands.

use super::Editor;
use crate::base::Value;
use crate::base::error::{Error, Result};
use crate::formats::structure::{Form, Scalar};
use crate::migration::draft::Draft;
use crate::migration::file::Action;
use crate::migration::number::Number;
use crate::migration::place::{Condition, Hop, Leaf, Operation};
use crate::migration::scalar::{is_same, symbol_of};

impl Editor<'_> {
    pub(super) fn fill(&mut self, draft: &mut Draft, value: &Value) -> Result<()> {
        self.spend()?;
        match draft {
            Draft::Absent | Draft::Constant { value: Value::Null, .. } => *draft = self.constant(value),
            Draft::Cases(cases) => cases.iter_mut().try_for_each(|(_, case)| self.fill(case, value))?,
            Draft::Old(leaf) if self.old.is_null(leaf.part) => *draft = self.constant(value),
            Draft::Old(leaf) if self.old.admits_null(leaf.part) => {
                if let Some(opened) = Draft::open(leaf, self.old) {
                    *draft = opened;
                    self.fill(draft, value)?;
                }
            }
            Draft::Old(leaf) => {
                let empty = match (leaf.place.0.last(), &self.old.part(leaf.part).form) {
                    (Some(Hop::Field { zero: Some(zero), .. }), _) => leaf.compute(self.old.part(leaf.part), zero).ok(),
                    (_, Form::Any | Form::Symbols(_)) if self.old.constraints(leaf.part).is_some() => {
                        self.old.allows(leaf.part, &Value::Null).then_some(Value::Null)
                    }
                    _ => None,
                };
                if let Some(empty) = empty {
                    *draft = replacing(leaf, vec![(empty, self.constant(value))]);
                }
            }
            Draft::Constant { .. } | Draft::Record(_) | Draft::Items { .. } => {}
        }
        Ok(())
    }

    pub(super) fn map(&mut self, draft: &mut Draft, values: &[(String, Value)]) -> bool {
        match draft {
            Draft::Constant { value, .. } => {
                let Some((key, replacement)) = values.iter().find(|(key, _)| *key == value.key_text()) else {
                    return false;
                };
                self.mapped.push(key.clone());
                *value = replacement.clone();
            }
            Draft::Old(leaf) => {
                let mut replacements = Vec::new();
                for (key, replacement) in values {
                    if let Some(sent) = self.value_called(leaf, key) {
                        self.mapped.push(key.clone());
                        replacements.push((sent, Draft::Constant { value: replacement.clone(), step: None }));
                    }
                }
                if replacements.is_empty() {
                    return false;
                }
                *draft = replacing(leaf, replacements);
            }
            _ => return false,
        }
        true
    }

    /// The keys of a TOML table are text, whatever they stand for.
    fn value_called(&self, leaf: &Leaf, key: &str) -> Option<Value> {
        let value = match (self.is_number(leaf), &self.old.part(leaf.part).form) {
            (Some(true), _) => Number::parse(key)?.to_value(),
            (_, Form::Symbols(symbols)) if leaf.operations.is_empty() => {
                let other_than_text = || symbols.iter().find(|symbol| symbol.value.key_text() == key);
                symbol_of(self.old.part(leaf.part), &key.into())
                    .or_else(other_than_text)?
                    .value
                    .clone()
            }
            (Some(false), _) => key.into(),
            (None, Form::Scalar(Scalar::Boolean)) => Value::Bool(key.parse().ok()?),
            (None, _) => return None,
        };
        (!leaf.excluded.iter().any(|excluded| is_same(excluded, &value))).then_some(value)
    }

    /// `Some(false)` for text, and `None` for what is neither.
    fn is_number(&self, leaf: &Leaf) -> Option<bool> {
        let part = self.old.part(leaf.part);
        match (leaf.operations.last(), &part.form) {
            (Some(operation), _) => Some(!matches!(operation, Operation::ToText)),
            _ if part.domain.numbers.is_some() => Some(true),
            (None, Form::Scalar(Scalar::Text)) => Some(false),
            _ => None,
        }
    }

    /// `scale` or `convert`.
    pub(super) fn compute(&mut self, draft: &mut Draft, action: &Action) -> Result<bool> {
        let is_number = match draft {
            Draft::Old(leaf) => self.is_number(leaf),
            Draft::Constant { value: Value::String(_), .. } => Some(false),
            Draft::Constant { value, .. } => Number::of(value).map(|_| true),
            _ => None,
        };
        let operation = match (action, is_number) {
            (Action::Scale(factor), Some(true)) => Operation::Scale(factor.clone()),
            (Action::Convert, Some(true)) => Operation::ToText,
            (Action::Convert, Some(false)) => Operation::ToNumber,
            _ => return Ok(false),
        };
        match draft {
            Draft::Old(leaf) => {
                leaf.excluded = leaf.excluded.iter().filter_map(|value| operation.apply(value).ok()).collect();
                leaf.operations.push(operation);
            }
            Draft::Constant { value, .. } => {
                *value = operation.apply(value).map_err(|reason| {
                    Error::config(format!("the value {value} of an earlier step {reason}"))
                        .help("put that step after this one")
                })?;
            }
            _ => {}
        }
        Ok(true)
    }
}

/// The leaf, except where it has one of the values.
fn replacing(leaf: &Leaf, replacements: Vec<(Value, Draft)>) -> Draft {
    let (mut rest, mut cases) = (leaf.clone(), Vec::new());
    for (value, replacement) in replacements {
        rest.excluded.push(value.clone());
        cases.push((Condition::Equals(Leaf { excluded: Vec::new(), ..leaf.clone() }, value), replacement));
    }
    cases.push((Condition::Otherwise, Draft::Old(rest)));
    Draft::Cases(cases)
}
