//! An old message that shows a gap. It is built to meet the gap's conditions, and then really run.

use super::gap::{Gap, GapKind};
use super::model::Model;
use super::place::{Condition, Hop, Place};
use super::scalar::cast;
use super::{Failure, Migration};
use crate::base::{Budget, Value, limits};
use crate::formats::structure::{Form, PartId, Scalar};

pub(crate) struct Witness {
    /// As `decode` shows it.
    pub(crate) value: Value,
    /// Under the old schema, with no prefix.
    pub(crate) bytes: Vec<u8>,
}

/// What a message must have at a place.
enum Wish {
    Absent,
    Present,
    Value(Value),
}

impl Migration<'_> {
    pub(super) fn witness(&self, gap: &Gap) -> Option<Witness> {
        let mut probes = gap.probes.iter().cloned().map(Wish::Value).chain([Wish::Present]);
        probes.find_map(|probe| {
            let is_probe = matches!(probe, Wish::Value(_));
            let mut wishes: Vec<_> = gap.conditions.iter().filter_map(|condition| self.wish(condition)).collect();
            wishes.extend(gap.source.as_ref().map(|leaf| (&leaf.place, probe)));
            let budget = Budget::new(limits::WITNESS_STEPS, DEEPEST);
            let message = Builder { old: self.old, wishes, budget }.value(self.old.root, &Place::default())?;
            let bytes = self.old.codec.encode(&message).ok()?;
            let sent = self.old.codec.decode(&bytes).ok()?.value;
            let shows_gap = match (&gap.kind, self.transform(&sent)) {
                (GapKind::Symbols { fallback: Some(_), .. }, _) => true,
                // It is known to fail, if only by a `format`, which a run does not check.
                (GapKind::Value { .. }, _) if is_probe => true,
                (GapKind::Unproved { .. }, outcome) => matches!(outcome, Err(Failure::Invalid(_))),
                (_, outcome) => outcome.is_err(),
            };
            shows_gap.then(|| Witness { value: self.old.codec.show(&sent), bytes })
        })
    }

    fn wish<'c>(&self, condition: &'c Condition) -> Option<(&'c Place, Wish)> {
        Some(match condition {
            Condition::Absent(place) => (place, Wish::Absent),
            Condition::Present(place) | Condition::InBranch(place) => (place, Wish::Present),
            Condition::Equals(leaf, value) => {
                (&leaf.place, Wish::Value(cast(value, self.old.part(leaf.part), false).ok()?))
            }
            Condition::Otherwise => return None,
        })
    }
}

const DEEPEST: usize = 100;

struct Builder<'a> {
    old: &'a Model<'a>,
    wishes: Vec<(&'a Place, Wish)>,
    budget: Budget,
}

impl Builder<'_> {
    /// The smallest value that meets the wishes.
    fn value(&mut self, part: PartId, place: &Place) -> Option<Value> {
        for (wished, wish) in &self.wishes {
            if let (true, Wish::Value(value)) = (*wished == place, wish) {
                return Some(value.clone());
            }
        }
        if self.hops_from(place).is_empty()
            && let Some(example) = self.old.constraints(part).and_then(|constraints| constraints.example())
        {
            return Some(example);
        }
        self.budget.step().ok()?;
        self.budget.descend().ok()?;
        let value = self.by_form(part, place);
        self.budget.ascend();
        value
    }

    fn by_form(&mut self, id: PartId, place: &Place) -> Option<Value> {
        let (part, hops) = (self.old.part(id), self.hops_from(place));
        let is_empty = hops.is_empty() && self.wishes.iter().all(|(wished, _)| *wished != place);
        Some(match &part.form {
            Form::Union(branches) => {
                let mut choices: Vec<(usize, PartId)> = branches.iter().copied().enumerate().collect();
                choices.sort_by_key(|&(position, part)| {
                    (!hops.contains(&Hop::Branch { position, part }), !self.old.is_null(part))
                });
                return choices.into_iter().find_map(|(position, part)| {
                    let value = self.value(part, &place.then(Hop::Branch { position, part }))?;
                    Some(Value::Branch(position, Box::new(value)))
                });
            }
            Form::Record(fields) => {
                let mut members = Vec::new();
                for field in fields {
                    let inner = place.field(field);
                    let is_absent = self
                        .wishes
                        .iter()
                        .any(|(place, wish)| **place == inner && matches!(wish, Wish::Absent));
                    let is_wished = inner.0.last().is_some_and(|hop| hops.contains(hop));
                    if !is_absent && (is_wished || field.is_needed || field.is_always_sent && field.number.is_none()) {
                        members.push((field.name.clone(), self.value(field.part, &inner)?));
                    }
                }
                Value::Record(members)
            }
            Form::List(_) if is_empty => Value::List(Vec::new()),
            Form::Map(_) if is_empty => Value::Map(Vec::new()),
            Form::List(item) => Value::List(vec![self.value(*item, &place.then(Hop::Item))?]),
            Form::Map(item) => {
                let key = match part.domain.keys {
                    None => "a".into(),
                    Some("bool") => true.into(),
                    Some(_) => 1.into(),
                };
                Value::Map(vec![(key, self.value(*item, &place.then(Hop::Item))?)])
            }
            Form::Symbols(symbols) => symbols.first()?.value.clone(),
            _ if part.example.is_some() => part.example.clone()?,
            Form::Any | Form::Scalar(Scalar::Integer | Scalar::Number) => 1.into(),
            Form::Scalar(Scalar::Null) => Value::Null,
            Form::Scalar(Scalar::Boolean) => true.into(),
            Form::Scalar(Scalar::Text) => "1".into(),
            Form::Scalar(Scalar::Bytes) => Value::Bytes(b"a".to_vec()),
        })
    }

    /// The next hop of each wish that lies beneath `place`.
    fn hops_from(&self, place: &Place) -> Vec<Hop> {
        let beneath = self
            .wishes
            .iter()
            .filter_map(|(wished, _)| wished.0.strip_prefix(&place.0[..])?.first());
        beneath.cloned().collect()
    }
}
