//! How to build a new message from an old one, and the running of that.

use super::Failure;
use super::model::Model;
use super::place::{Condition, Hop, Leaf, Place};
use super::scalar::{cast, is_same};
use crate::base::{Name, Value};
use crate::formats::structure::PartId;

pub(super) struct Program {
    pub(super) main: Recipe,
    /// One for each pair of types that no step touches, however often and however recursively it is used.
    pub(super) routines: Vec<Routine>,
}

pub(super) struct Routine {
    /// How many hops of its places lead to the value that it is given.
    pub(super) depth: usize,
    pub(super) recipe: Recipe,
}

pub(super) enum Recipe {
    Absent,
    Constant(Value),
    /// The old value, which is a valid new one as it is.
    Copy(Place),
    /// A scalar, given the new part's type. With no part it is taken as it comes.
    Cast(Leaf, Option<PartId>),
    Branch {
        position: usize,
        part: PartId,
        content: Box<Recipe>,
    },
    Record(RecordRecipe),
    List(Vec<Recipe>),
    Map(Vec<(Name, Recipe)>),
    /// Each item of an old list or map.
    Items {
        source: Leaf,
        item: Box<Recipe>,
    },
    Cases(Vec<(Condition, Recipe)>),
    Call(usize, Place),
    Fail {
        path: String,
        reason: String,
    },
}

pub(super) struct RecordRecipe {
    pub(super) fields: Vec<(Name, Recipe)>,
    /// Each fails if a value would be lost.
    pub(super) guards: Vec<Recipe>,
    /// An open JSON object, whose undeclared properties come along.
    pub(super) rest: Option<Leaf>,
}

/// A value of the old message, and the number of hops that lead to it.
#[derive(Clone, Copy)]
struct Scope<'v> {
    depth: usize,
    value: &'v Value,
}

struct Runner<'a> {
    program: &'a Program,
    old: &'a Model<'a>,
    new: &'a Model<'a>,
}

impl Program {
    pub(super) fn run(&self, old: &Model<'_>, new: &Model<'_>, message: &Value) -> Result<Value, Failure> {
        let runner = Runner { program: self, old, new };
        Ok(runner
            .build(&self.main, Scope { depth: 0, value: message })?
            .unwrap_or_default())
    }
}

impl Runner<'_> {
    /// `None` leaves a field out.
    fn build(&self, recipe: &Recipe, scope: Scope<'_>) -> Result<Option<Value>, Failure> {
        Ok(Some(match recipe {
            Recipe::Absent => return Ok(None),
            Recipe::Constant(value) => value.clone(),
            Recipe::Copy(place) => require(place, scope)?.clone(),
            Recipe::Cast(leaf, None) => self.compute(leaf, scope)?,
            Recipe::Cast(leaf, Some(part)) => {
                let may_round = leaf.may_round(self.old.part(leaf.part));
                cast(&self.compute(leaf, scope)?, self.new.part(*part), may_round)
                    .map_err(|reason| failure(&leaf.place, reason))?
            }
            Recipe::Branch { position, content, .. } => Value::Branch(*position, Box::new(self.value(content, scope)?)),
            Recipe::Record(record) => self.record(record, scope)?,
            Recipe::List(items) => {
                Value::List(items.iter().map(|item| self.value(item, scope)).collect::<Result<_, _>>()?)
            }
            Recipe::Map(entries) => Value::Map(
                self.members(entries, scope)?
                    .into_iter()
                    .map(|(key, value)| ((*key).into(), value))
                    .collect(),
            ),
            Recipe::Items { source, item } => self.items(&source.place, item, scope)?,
            Recipe::Cases(cases) => {
                for (condition, case) in cases {
                    if self.holds(condition, scope) {
                        return self.build(case, scope);
                    }
                }
                return Err(Failure::Step { path: String::new(), reason: "fits no branch of a union".to_owned() });
            }
            Recipe::Call(routine, place) => {
                let routine = &self.program.routines[*routine];
                return self.build(&routine.recipe, Scope { depth: routine.depth, value: require(place, scope)? });
            }
            Recipe::Fail { path, reason } => return Err(Failure::Step { path: path.clone(), reason: reason.clone() }),
        }))
    }

    fn value(&self, recipe: &Recipe, scope: Scope<'_>) -> Result<Value, Failure> {
        Ok(self.build(recipe, scope)?.unwrap_or_default())
    }

    fn compute(&self, leaf: &Leaf, scope: Scope<'_>) -> Result<Value, Failure> {
        let sent = require(&leaf.place, scope)?;
        leaf.compute(self.old.part(leaf.part), sent)
            .map_err(|reason| failure(&leaf.place, reason))
    }

    fn members(&self, recipes: &[(Name, Recipe)], scope: Scope<'_>) -> Result<Vec<(Name, Value)>, Failure> {
        let mut members = Vec::with_capacity(recipes.len());
        for (name, recipe) in recipes {
            members.extend(self.build(recipe, scope)?.map(|value| (name.clone(), value)));
        }
        Ok(members)
    }

    fn record(&self, record: &RecordRecipe, scope: Scope<'_>) -> Result<Value, Failure> {
        for guard in &record.guards {
            self.build(guard, scope)?;
        }
        let mut members = self.members(&record.fields, scope)?;
        if let Some(source) = &record.rest {
            let Value::Record(sent) = require(&source.place, scope)? else {
                return Err(failure(&source.place, "is not an object".to_owned()));
            };
            let (declared, built) = (self.old.part(source.part).fields(), members.len());
            for (name, value) in sent.iter().filter(|(name, _)| declared.iter().all(|field| field.name != *name)) {
                if members[..built].iter().any(|(taken, _)| taken == name) {
                    let reason = format!("has the undeclared property `{name}`, which a step would overwrite");
                    return Err(failure(&source.place, reason));
                }
                members.push((name.clone(), value.clone()));
            }
        }
        Ok(Value::Record(members))
    }

    fn items(&self, place: &Place, recipe: &Recipe, scope: Scope<'_>) -> Result<Value, Failure> {
        let item = |value: &Value| self.value(recipe, Scope { depth: place.0.len() + 1, value });
        match require(place, scope)?.without_branch() {
            Value::List(items) => items.iter().map(item).collect::<Result<_, _>>().map(Value::List),
            Value::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| Ok((key.clone(), item(value)?)));
                entries.collect::<Result<_, _>>().map(Value::Map)
            }
            Value::Record(members) => {
                let entries = members.iter().map(|(key, value)| Ok(((**key).into(), item(value)?)));
                entries.collect::<Result<_, _>>().map(Value::Map)
            }
            _ => Err(failure(place, "is not a list".to_owned())),
        }
    }

    fn holds(&self, condition: &Condition, scope: Scope<'_>) -> bool {
        match condition {
            Condition::Absent(place) => look_up(&place.0, scope).is_none(),
            Condition::Present(place) => look_up(&place.0, scope).is_some(),
            Condition::InBranch(place) => {
                let Some((Hop::Branch { position, part }, union)) = place.0.split_last() else { return false };
                match look_up(union, scope) {
                    Some(Value::Branch(taken, _)) => taken == position,
                    Some(value) => self.old.allows(*part, value),
                    None => false,
                }
            }
            Condition::Equals(leaf, wanted) => self.compute(leaf, scope).is_ok_and(|value| is_same(&value, wanted)),
            Condition::Otherwise => true,
        }
    }
}

fn look_up<'v>(hops: &'v [Hop], scope: Scope<'v>) -> Option<&'v Value> {
    let mut value = scope.value;
    for hop in &hops[scope.depth..] {
        value = match hop {
            Hop::Field { name, zero, .. } => value.field(name).or(zero.as_ref())?,
            Hop::Branch { .. } | Hop::Item => value.without_branch(),
        };
    }
    Some(value)
}

fn require<'v>(place: &'v Place, scope: Scope<'v>) -> Result<&'v Value, Failure> {
    look_up(&place.0, scope).ok_or_else(|| failure(place, "is absent".to_owned()))
}

fn failure(place: &Place, reason: String) -> Failure {
    Failure::Step { path: place.path(), reason }
}
