//! A validator for any subschema, which counts its steps and says where a value fails. It steers the search;
//! nothing is shown on its word alone.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::exemptions::Exemptions;
use super::formats;
use crate::formats::json_schema::model::graph::{Entry, Operand, Step, SubschemaRef};
use crate::formats::json_schema::model::meaning::{Types, value_key};
use crate::formats::json_schema::syntax::keyword::Keyword;

/// Deeper than any witness worth reading; it ends the schemas that refer straight back to themselves.
const DEEPEST: usize = 1_000;

#[derive(Clone)]
pub(crate) struct Fault<'a> {
    pub(crate) sub: SubschemaRef<'a>,
    pub(crate) reason: Reason,
    /// From the failing value outwards.
    pub(crate) steps: Vec<Step>,
    /// The outermost keyword on the way whose schemas the registry does not compare.
    pub(crate) unseen: Option<Keyword>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    /// The schema is `false`.
    Forbidden,
    Keyword(Keyword),
    Missing(Keyword, Box<str>),
    /// Several branches of a `oneOf` match.
    Overlap,
}

type Verdict<'a> = Result<(), Fault<'a>>;

pub(crate) struct Validator<'a> {
    pub(crate) steps_left: usize,
    depth: usize,
    exemptions: Option<&'a Exemptions<'a>>,
    formats: HashMap<(&'a str, String), bool>,
}

impl<'a> Validator<'a> {
    pub(crate) fn new(steps: usize, exemptions: Option<&'a Exemptions<'a>>) -> Self {
        Self { steps_left: steps, depth: 0, exemptions, formats: HashMap::default() }
    }

    /// With no exemptions. False once the steps are used up.
    pub(crate) fn accepts(&mut self, subs: &[SubschemaRef<'a>], value: &Value) -> bool {
        let exemptions = self.exemptions.take();
        let accepted = subs.iter().all(|&sub| self.check(sub, value).is_ok());
        self.exemptions = exemptions;
        accepted && self.steps_left > 0
    }

    /// The first fault that is not exempt, of `only` that keyword if one is given. None once the steps are used up.
    pub(crate) fn fault(
        &mut self,
        subs: &[SubschemaRef<'a>],
        only: Option<Keyword>,
        value: &Value,
    ) -> Option<Fault<'a>> {
        let fault = subs.iter().find_map(|&sub| match only {
            Some(keyword) => self.entry(sub, sub.entry(keyword)?, value).err(),
            None => self.check(sub, value).err(),
        });
        fault.filter(|_| self.steps_left > 0)
    }

    fn check(&mut self, sub: SubschemaRef<'a>, value: &Value) -> Verdict<'a> {
        self.steps_left = if self.depth < DEEPEST { self.steps_left.saturating_sub(1) } else { 0 };
        if self.exemptions.is_some_and(|exemptions| exemptions.schema(sub)) {
            return Ok(());
        }
        if sub.truth == Some(false) || self.steps_left == 0 {
            return Err(fault(sub, Reason::Forbidden));
        }
        self.depth += 1;
        let verdict = sub.get().entries.iter().try_for_each(|entry| self.entry(sub, entry, value));
        self.depth -= 1;
        verdict
    }

    fn entry(&mut self, sub: SubschemaRef<'a>, entry: &'a Entry, value: &Value) -> Verdict<'a> {
        use Keyword::*;
        let keyword = entry.keyword;
        let applies = keyword
            .group()
            .is_none_or(|group| Types::named(group).meets(Types::of_value(value)));
        if !applies || self.exemptions.is_some_and(|exemptions| exemptions.keyword(sub, keyword)) {
            return Ok(());
        }
        let mut inner = entry.children().chain(entry.target()).map(|id| sub.graph.sub(id));
        let holds = match (keyword, &entry.operand, value) {
            (Type, ..) => sub.allowed_types().meets(Types::of_value(value)),
            (_, Operand::Values(values), _) => {
                let keys = || values.nodes.iter().map(|node| value_key(&node.to_json())).collect();
                values.index.get_or_init(keys).contains(&value_key(value))
            }
            (Ref | DynamicRef | AllOf, ..) => return inner.try_for_each(|inner| self.check(inner, value)),
            (AnyOf | OneOf, ..) => return self.union(sub, keyword, value),
            (Not, ..) => !inner.any(|inner| self.accepts(&[inner], value)),
            (If, ..) => {
                let branch = if inner.all(|inner| self.accepts(&[inner], value)) { Then } else { Else };
                return sub
                    .child(branch)
                    .map_or(Ok(()), |inner| self.check(inner, value).map_err(unseen(branch)));
            }
            (MultipleOf, Operand::Number { value: factor, .. }, _) => {
                value.as_f64().is_some_and(|number| (number / factor).fract() == 0.0)
            }
            (MinContains | MaxContains, ..) => true,
            (_, Operand::Number { .. }, _) => {
                sub.limit(keyword).is_none_or(|limit| limit.allows(measure(value), keyword))
            }
            (_, Operand::Pattern(pattern), Value::String(text)) => pattern.matches(text) == Some(true),
            (Format, _, Value::String(text)) => self.has_format(sub, text),
            (UniqueItems, Operand::Flag(true), Value::Array(items)) => {
                items.iter().map(value_key).collect::<HashSet<_>>().len() == items.len()
            }
            (Contains, Operand::Schema(id), Value::Array(items)) => {
                let count = items.iter().filter(|item| self.accepts(&[sub.graph.sub(*id)], item)).count() as f64;
                let (least, most) = sub.contains_range();
                (least..=most).contains(&count)
            }
            (PropertyNames, Operand::Schema(id), Value::Object(members)) => members
                .keys()
                .all(|name| self.accepts(&[sub.graph.sub(*id)], &name.as_str().into())),
            (Required, Operand::Names(names), _) => return self.present(sub, keyword, names.names(), value),
            (_, Operand::NameSets(sets), Value::Object(members)) => {
                let brought = members
                    .keys()
                    .filter_map(|name| sets.get(name))
                    .flat_map(|set| set.value.names());
                return self.present(sub, keyword, brought, value);
            }
            (DependentSchemas, _, Value::Object(members)) => {
                let mut brought = members.keys().filter_map(|name| sub.by_name(keyword, name));
                return brought.try_for_each(|inner| self.check(inner, value));
            }
            (_, _, Value::Object(_) | Value::Array(_)) if keyword.group().is_some() => {
                return self.members(sub, keyword, value);
            }
            _ => true,
        };
        if holds { Ok(()) } else { Err(fault(sub, Reason::Keyword(keyword))) }
    }

    /// If no branch accepts the value, the one that gets furthest into it says why.
    fn union(&mut self, sub: SubschemaRef<'a>, keyword: Keyword, value: &Value) -> Verdict<'a> {
        let mut faults = Vec::new();
        for branch in sub.branches(keyword) {
            match self.check(branch, value) {
                Err(fault) => faults.push(fault),
                Ok(()) if keyword == Keyword::AnyOf => return Ok(()),
                Ok(()) => {}
            }
        }
        let overlaps = match sub.list(keyword).len() - faults.len() {
            0 => {
                let telling = faults
                    .into_iter()
                    .filter(|fault| !fault.steps.is_empty() || fault.reason != Reason::Keyword(Keyword::Type));
                let is_tag =
                    |fault: &Fault<'_>| matches!(fault.reason, Reason::Keyword(Keyword::Const | Keyword::Enum));
                let furthest = telling.max_by_key(|fault| (!is_tag(fault), fault.steps.len()));
                return Err(furthest.unwrap_or_else(|| fault(sub, Reason::Keyword(keyword))));
            }
            1 => false,
            _ => {
                self.exemptions.is_none()
                    || sub.branches(keyword).filter(|&branch| self.accepts(&[branch], value)).count() > 1
            }
        };
        if overlaps { Err(fault(sub, Reason::Overlap)) } else { Ok(()) }
    }

    fn present(
        &self,
        sub: SubschemaRef<'a>,
        keyword: Keyword,
        mut names: impl Iterator<Item = &'a str>,
        value: &Value,
    ) -> Verdict<'a> {
        let is_exempt = |name| self.exemptions.is_some_and(|exemptions| exemptions.requirement(sub, name));
        match names.find(|name| value.get(name).is_none() && !is_exempt(name)) {
            Some(name) => Err(fault(sub, Reason::Missing(keyword, name.into()))),
            None => Ok(()),
        }
    }

    /// Checks the members of an object or array that `keyword` applies a schema to.
    fn members(&mut self, sub: SubschemaRef<'a>, keyword: Keyword, value: &Value) -> Verdict<'a> {
        let properties = value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, inner)| (Step::Property(&**name), inner));
        let items = value
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .map(|(index, inner)| (Step::Item(index), inner));
        for (step, member) in properties.chain(items) {
            if self.exemptions.is_some_and(|exemptions| exemptions.member(sub, step)) {
                continue;
            }
            let mut schemas = sub.applied(step);
            if matches!(keyword, Keyword::UnevaluatedProperties | Keyword::UnevaluatedItems)
                && !self.evaluates(sub, value, step, 0)
            {
                schemas.extend(sub.child(keyword).map(|inner| (keyword, inner)));
            }
            for (_, inner) in schemas.into_iter().filter(|(under, _)| *under == keyword) {
                self.check(inner, member).map_err(|mut fault| {
                    fault.steps.push(step.owned());
                    if keyword == Keyword::PatternProperties {
                        unseen(keyword)(fault)
                    } else {
                        fault
                    }
                })?;
            }
        }
        Ok(())
    }

    /// Whether `sub`, or a schema beside it that the value passes, has anything to say of this member.
    fn evaluates(&mut self, sub: SubschemaRef<'a>, value: &Value, step: Step<&str>, depth: usize) -> bool {
        use Keyword::*;
        let unevaluated = if step.is_property() { UnevaluatedProperties } else { UnevaluatedItems };
        let item = if let Step::Item(index) = step { value.get(index) } else { None };
        if !sub.applied(step).is_empty()
            || depth > 0 && sub.has(unevaluated)
            || sub
                .child(Contains)
                .zip(item)
                .is_some_and(|(contains, item)| self.accepts(&[contains], item))
        {
            return true;
        }
        let met = sub.child(If).map(|condition| self.accepts(&[condition], value));
        let conditional = met.map_or(&[][..], |met| if met { &[If, Then][..] } else { &[Else][..] });
        let dependent = sub
            .named(DependentSchemas)
            .filter(|(name, _)| value.get(name).is_some())
            .map(|(_, inner)| inner);
        let mut beside = (sub.conjuncts().chain(sub.branches(AnyOf)).chain(sub.branches(OneOf)))
            .chain(conditional.iter().filter_map(|&keyword| sub.child(keyword)))
            .chain(dependent);
        depth < DEEPEST
            && beside.any(|inner| self.accepts(&[inner], value) && self.evaluates(inner, value, step, depth + 1))
    }

    fn has_format(&mut self, sub: SubschemaRef<'a>, text: &str) -> bool {
        let Some((format, example)) = sub.checked_format() else { return true };
        text == example
            || *self
                .formats
                .entry((format, text.to_owned()))
                .or_insert_with(|| formats::has_format(format, text))
    }
}

/// What a bound of its type limits.
fn measure(value: &Value) -> f64 {
    match value {
        Value::String(text) => text.chars().count() as f64,
        Value::Array(items) => items.len() as f64,
        Value::Object(members) => members.len() as f64,
        other => other.as_f64().unwrap_or_default(),
    }
}

fn fault(sub: SubschemaRef<'_>, reason: Reason) -> Fault<'_> {
    Fault { sub, reason, steps: Vec::new(), unseen: None }
}

fn unseen<'a>(keyword: Keyword) -> impl Fn(Fault<'a>) -> Fault<'a> {
    move |fault| Fault { unseen: Some(keyword), ..fault }
}
