//! A validator for any subschema, which counts its steps and says where a value fails.
//!
//! It checks a value against the target of a reference only once, so its time grows with the size of the value times
//! that of the schema, however the unions are nested.

use foldhash::{HashMap, HashSet};

use super::fault::{Fault, Reason};
use super::formats::has_format;
use super::rejected::AlreadyRejected;
use crate::base::{Budget, Exhausted, Value, limits};
use crate::formats::json_schema::model::graph::{Entry, Graph, Operand, SubschemaRef};
use crate::formats::json_schema::model::meaning::{Types, value_key};
use crate::formats::json_schema::model::number::Number;
use crate::formats::json_schema::model::step::{Step, members};
use crate::formats::json_schema::syntax::keyword::{Draft, Keyword, Type};

pub(super) type Verdict<'a> = Result<(), Fault<'a>>;

/// The standard leaves it to each validator whether `format` constrains anything.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Formats {
    Checked,
    Ignored,
}

pub(crate) struct Validator<'a> {
    pub(crate) budget: Budget,
    is_too_deep: bool,
    formats: Formats,
    /// What it lets pass unchecked.
    rejected: Option<&'a AlreadyRejected<'a>>,
    /// Values are known by their addresses, so this holds only while the value that is being checked lives.
    known: HashMap<Question<'a>, Verdict<'a>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Question<'a> {
    sub: SubschemaRef<'a>,
    value: *const Value,
    skips_rejected: bool,
}

impl<'a> Validator<'a> {
    pub(crate) fn new(steps: usize, rejected: Option<&'a AlreadyRejected<'a>>) -> Self {
        let budget = Budget::new(steps, limits::COMPARISON_DEPTH);
        Self { budget, is_too_deep: false, formats: Formats::Checked, rejected, known: HashMap::default() }
    }

    /// For one whole message, which must live as long as the validator is used.
    pub(super) fn for_message(graph: &Graph, formats: Formats, values: usize) -> Self {
        let steps = values
            .saturating_mul(graph.subschemas.len())
            .saturating_mul(limits::JSON_VISITS);
        Self { formats, ..Self::new(steps.saturating_add(limits::MESSAGE_VALUES), None) }
    }

    /// Once a bound is exceeded, every value fails and no fault means anything.
    pub(super) fn exceeded(&self) -> Result<(), Exhausted> {
        match (self.budget.is_spent(), self.is_too_deep) {
            (false, _) => Ok(()),
            (true, false) => Err(Exhausted::Steps),
            (true, true) => Err(Exhausted::Depth),
        }
    }

    /// Skips nothing that is already rejected. False once the steps are used up.
    pub(crate) fn accepts(&mut self, subs: &[SubschemaRef<'a>], value: &Value) -> bool {
        let accepts = self.for_new_value(|validator| subs.iter().all(|&sub| validator.passes(sub, value)));
        accepts && !self.budget.is_spent()
    }

    /// The first fault that is not already rejected, of `only` that keyword if one is given. None once the steps are
    /// used up.
    pub(crate) fn fault(
        &mut self,
        subs: &[SubschemaRef<'a>],
        only: Option<Keyword>,
        value: &Value,
    ) -> Option<Fault<'a>> {
        let fault = self.for_new_value(|validator| {
            subs.iter().find_map(|&sub| match only {
                Some(keyword) => validator.check_entry(sub, sub.entry(keyword)?, value).err(),
                None => validator.check(sub, value).err(),
            })
        });
        if self.budget.is_spent() { None } else { fault }
    }

    fn for_new_value<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        #[expect(clippy::mutable_key_type, reason = "a subschema is hashed by its place, not by its caches")]
        let outer = std::mem::take(&mut self.known);
        let result = check(self);
        self.known = outer;
        result
    }

    pub(super) fn check(&mut self, sub: SubschemaRef<'a>, value: &Value) -> Verdict<'a> {
        if self.rejected.is_some_and(|rejected| rejected.schema(sub).is_some()) {
            return Ok(());
        }
        if self.budget.step().is_err() || sub.truth == Some(false) {
            return Err(Fault::new(sub, Reason::Forbidden));
        }
        if self.budget.descend().is_err() {
            self.is_too_deep = true;
            let _ = self.budget.spend(usize::MAX);
            return Err(Fault::new(sub, Reason::Forbidden));
        }
        let verdict = sub
            .get()
            .entries
            .iter()
            .try_for_each(|entry| self.check_entry(sub, entry, value));
        self.budget.ascend();
        verdict
    }

    fn check_once(&mut self, sub: SubschemaRef<'a>, value: &Value) -> Verdict<'a> {
        if sub.entries.iter().all(|entry| entry.schemas().next().is_none()) {
            return self.check(sub, value);
        }
        let question = Question { sub, value, skips_rejected: self.rejected.is_some() };
        if let Some(verdict) = self.known.get(&question) {
            return verdict.clone();
        }
        let verdict = self.check(sub, value);
        self.known.insert(question, verdict.clone());
        verdict
    }

    /// The plain answer, for a condition: what is already rejected counts too.
    pub(super) fn passes(&mut self, sub: SubschemaRef<'a>, value: &Value) -> bool {
        let rejected = self.rejected.take();
        let verdict = self.check_once(sub, value);
        self.rejected = rejected;
        verdict.is_ok()
    }

    pub(super) fn check_entry(&mut self, sub: SubschemaRef<'a>, entry: &'a Entry, value: &Value) -> Verdict<'a> {
        use Keyword::*;
        let keyword = entry.keyword;
        let applies = keyword
            .group()
            .is_none_or(|group| Types::named(group).meets(Types::of_value(value)));
        if !applies || self.rejected.is_some_and(|rejected| rejected.keyword(sub, keyword).is_some()) {
            return Ok(());
        }
        let mut inner = entry.schemas().map(|id| sub.graph.sub(id));
        let holds = match (keyword, &entry.operand, value) {
            (Type, ..) => has_type(sub, value),
            (_, Operand::Values(values), _) => {
                let keys = || values.nodes.iter().map(|node| value_key(&node.to_value())).collect();
                values.index.get_or_init(keys).contains(&value_key(value))
            }
            (AllOf, ..) => return inner.try_for_each(|inner| self.check(inner, value)),
            (Ref | DynamicRef | RecursiveRef, ..) => {
                return inner.try_for_each(|target| self.check_once(target, value));
            }
            (AnyOf | OneOf, ..) => return self.union(sub, keyword, value),
            (Not, ..) => !inner.any(|inner| self.passes(inner, value)),
            (If, ..) => {
                let Some((branch, schema)) = self.conditional_branch(sub, value) else { return Ok(()) };
                return self.check(schema, value).map_err(|fault| fault.under(branch));
            }
            (MultipleOf, Operand::Number { digits, .. }, _) => {
                Number::of(value).is_some_and(|number| number.is_multiple_of(&Number::parse(digits)))
            }
            (MinContains | MaxContains, ..) => true,
            (_, Operand::Number { .. }, _) => is_within_bound(sub, keyword, value),
            (_, Operand::Pattern(pattern), Value::String(text)) => pattern.matches(text) == Some(true),
            (Format, _, Value::String(text)) if self.formats == Formats::Checked => {
                sub.checked_format().is_none_or(|format| has_format(format, text))
            }
            (UniqueItems, Operand::Flag(true), Value::List(items)) => {
                items.iter().map(value_key).collect::<HashSet<_>>().len() == items.len()
            }
            (Contains, Operand::Schema(id), Value::List(items)) => {
                let count = items.iter().filter(|item| self.passes(sub.graph.sub(*id), item)).count() as f64;
                let (least, most) = sub.contains_range();
                (least..=most).contains(&count)
            }
            (PropertyNames, Operand::Schema(id), Value::Record(properties)) => properties
                .iter()
                .all(|(name, _)| self.accepts(&[sub.graph.sub(*id)], &(**name).into())),
            (Required | DependentRequired, ..) => {
                let mut missing = missing_names(entry, value).into_iter();
                let is_rejected =
                    |name| self.rejected.is_some_and(|rejected| rejected.requirement(sub, name).is_some());
                let Some(name) = missing.find(|&name| !is_rejected(name)) else { return Ok(()) };
                return Err(Fault::new(sub, Reason::Missing(keyword, name.into())));
            }
            (DependentSchemas, _, Value::Record(properties)) => {
                let mut brought = properties.iter().filter_map(|(name, _)| sub.by_name(keyword, name));
                return brought.try_for_each(|inner| self.check(inner, value));
            }
            _ if keyword.applies_to_members() => return self.check_members(sub, keyword, value),
            _ => true,
        };
        if holds { Ok(()) } else { Err(Fault::new(sub, Reason::Keyword(keyword))) }
    }

    /// `then` or `else`, whichever applies and is there.
    pub(super) fn conditional_branch(
        &mut self,
        sub: SubschemaRef<'a>,
        value: &Value,
    ) -> Option<(Keyword, SubschemaRef<'a>)> {
        let branch = if self.passes(sub.child(Keyword::If)?, value) {
            Keyword::Then
        } else {
            Keyword::Else
        };
        Some((branch, sub.child(branch)?))
    }

    fn union(&mut self, sub: SubschemaRef<'a>, keyword: Keyword, value: &Value) -> Verdict<'a> {
        let mut faults = Vec::new();
        for branch in sub.branches(keyword) {
            match self.check(branch, value) {
                Err(fault) => faults.push((branch, fault)),
                Ok(()) if keyword == Keyword::AnyOf => return Ok(()),
                Ok(()) => {}
            }
        }
        let overlaps = match sub.list(keyword).len() - faults.len() {
            0 => {
                return Err(match closest(faults) {
                    Some((_, fault)) => fault,
                    None => Fault::new(sub, Reason::Keyword(keyword)),
                });
            }
            1 => false,
            _ if self.rejected.is_none() => true,
            // A branch may have passed only because a part of it was skipped.
            _ => sub.branches(keyword).filter(|&branch| self.passes(branch, value)).count() > 1,
        };
        if overlaps { Err(Fault::new(sub, Reason::Overlap)) } else { Ok(()) }
    }

    /// The branch that the value was most likely meant for, if no branch of the union accepts it.
    pub(super) fn closest_branch(
        &mut self,
        sub: SubschemaRef<'a>,
        keyword: Keyword,
        value: &Value,
    ) -> Option<SubschemaRef<'a>> {
        let faults = sub
            .branches(keyword)
            .map(|branch| Some((branch, self.check(branch, value).err()?)));
        let faults: Vec<_> = faults.collect::<Option<_>>()?;
        // A branch's first fault need not be its tag, so the tags are looked at on their own.
        let (others, tagged_alike) = faults.into_iter().partition(|(branch, _)| self.has_other_tag(*branch, value));
        Some(closest(tagged_alike).or_else(|| closest(others))?.0)
    }

    fn has_other_tag(&mut self, branch: SubschemaRef<'a>, value: &Value) -> bool {
        let Value::Record(properties) = value else { return false };
        // Branches are mostly references.
        let parts: Vec<_> = branch.conjuncts().chain([branch]).collect();
        properties.iter().any(|(name, member)| {
            let mut declared = parts.iter().filter_map(|part| part.property(name));
            declared.any(|tag| tag.has(Keyword::Const) && !self.passes(tag, member))
        })
    }

    fn check_members(&mut self, sub: SubschemaRef<'a>, keyword: Keyword, value: &Value) -> Verdict<'a> {
        for (step, member) in members(value) {
            if self.rejected.is_some_and(|rejected| rejected.member(sub, step).is_some()) {
                continue;
            }
            for schema in self.schemas_under(sub, keyword, value, step) {
                if let Err(fault) = self.check(schema, member) {
                    let fault = fault.inside(step);
                    return Err(if keyword == Keyword::PatternProperties { fault.under(keyword) } else { fault });
                }
            }
        }
        Ok(())
    }

    /// The schemas that `keyword` applies to one member of `value`.
    pub(super) fn schemas_under(
        &mut self,
        sub: SubschemaRef<'a>,
        keyword: Keyword,
        value: &Value,
        step: Step<&str>,
    ) -> Vec<SubschemaRef<'a>> {
        match (keyword, step) {
            (Keyword::Properties, Step::Property(name)) => Vec::from_iter(sub.property(name)),
            (Keyword::AdditionalProperties, Step::Property(name)) if sub.property(name).is_some() => Vec::new(),
            (Keyword::UnevaluatedProperties | Keyword::UnevaluatedItems, _) => {
                if self.evaluates(sub, value, step, &mut HashSet::default()) {
                    Vec::new()
                } else {
                    Vec::from_iter(sub.child(keyword))
                }
            }
            _ => sub
                .applied(step)
                .into_iter()
                .filter(|(under, _)| *under == keyword)
                .map(|(_, schema)| schema)
                .collect(),
        }
    }

    /// Whether `sub`, or a schema beside it that the value passes, has anything to say of this member.
    fn evaluates(&mut self, sub: SubschemaRef<'a>, value: &Value, step: Step<&str>, seen: &mut HashSet<usize>) -> bool {
        use Keyword::*;
        if !sub.applied(step).is_empty() {
            return true;
        }
        if let (Step::Item(_), Some(contains)) = (step, sub.child(Contains))
            && sub.draft == Draft::V2020
            && step.follow(value).is_some_and(|item| self.passes(contains, item))
        {
            return true;
        }
        let mut beside: Vec<_> = sub.conjuncts().chain(sub.branches(AnyOf)).chain(sub.branches(OneOf)).collect();
        beside.extend(sub.child(If));
        beside.extend(self.conditional_branch(sub, value).map(|(_, schema)| schema));
        let dependent = sub.named(DependentSchemas).filter(|(name, _)| value.field(name).is_some());
        beside.extend(dependent.map(|(_, schema)| schema));
        let unevaluated = if step.is_property() { UnevaluatedProperties } else { UnevaluatedItems };
        beside.into_iter().any(|inner| {
            seen.insert(inner.id)
                && self.passes(inner, value)
                && (inner.has(unevaluated) || self.evaluates(inner, value, step, seen))
        })
    }
}

/// Of the branches that refuse a value, the one that gets furthest into it. A wrong type or tag counts least.
fn closest<'a>(mut faults: Vec<(SubschemaRef<'a>, Fault<'a>)>) -> Option<(SubschemaRef<'a>, Fault<'a>)> {
    faults.retain(|(_, fault)| !fault.steps_outwards.is_empty() || fault.reason != Reason::Keyword(Keyword::Type));
    faults.into_iter().max_by_key(|(_, fault)| {
        let is_tag = matches!(fault.reason, Reason::Keyword(Keyword::Const | Keyword::Enum));
        (!is_tag, fault.steps_outwards.len())
    })
}

/// The names that `required`, or a dependency on names, asks of `object` in vain.
pub(super) fn missing_names<'e>(entry: &'e Entry, object: &Value) -> Vec<&'e str> {
    const FEW: usize = 16;
    let Value::Record(properties) = object else { return Vec::new() };
    let mut names: Vec<&str> = match &entry.operand {
        Operand::Names(names) => names.names().collect(),
        Operand::NameSets(sets) => properties
            .iter()
            .filter_map(|(name, _)| sets.get(name))
            .flat_map(|set| set.value.names())
            .collect(),
        _ => Vec::new(),
    };
    if names.len() <= FEW {
        names.retain(|name| object.field(name).is_none());
    } else {
        let present: HashSet<&str> = properties.iter().map(|(name, _)| &**name).collect();
        names.retain(|name| !present.contains(name));
    }
    names
}

/// In draft 4 a number that is written with a fraction, such as `1.0`, is no integer.
fn has_type(sub: SubschemaRef<'_>, value: &Value) -> bool {
    let types = match value {
        Value::Decimal(digits) if sub.draft == Draft::V4 && digits.contains(['.', 'e', 'E']) => {
            Types::only(Type::Number)
        }
        _ => Types::of_value(value),
    };
    sub.allowed_types().meets(types)
}

fn is_within_bound(sub: SubschemaRef<'_>, keyword: Keyword, value: &Value) -> bool {
    let size = match value {
        Value::String(text) => text.chars().count() as f64,
        Value::List(items) => items.len() as f64,
        Value::Record(properties) => properties.len() as f64,
        Value::Integer(integer) => *integer as f64,
        Value::Decimal(digits) => digits.parse().unwrap_or(f64::NAN),
        _ => f64::NAN,
    };
    // Rounding keeps the order of two numbers, but it can make them equal.
    if sub.number(keyword) == Some(size)
        && let (Some(number), Some(bound)) = (Number::of(value), sub.text(keyword).map(Number::parse))
        && number != bound
    {
        return (number < bound) == keyword.is_upper_bound();
    }
    sub.limit(keyword).is_some_and(|limit| limit.allows(size, keyword))
}
