//! What a subschema's keywords mean to a validator, whichever draft spells them.

use foldhash::HashSet;
use serde_json::Value;

use super::graph::{Step, SubschemaRef};
use crate::formats::json_schema::syntax::keyword::{Draft, Keyword, Type, known_format};

/// A set of types, in which `Number` stands for the numbers that are not integers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Types(u8);

impl Types {
    pub(crate) const ALL: Self = Self(0x7f);
    const NONE: Self = Self(0);

    pub(crate) fn only(name: Type) -> Self {
        Self(1 << name as u8)
    }

    /// The values that a type's name stands for.
    pub(crate) fn named(name: Type) -> Self {
        Self(Self::only(name).0 | if name == Type::Number { Self::only(Type::Integer).0 } else { 0 })
    }

    pub(crate) fn of_value(value: &Value) -> Self {
        Self::only(match value {
            Value::Null => Type::Null,
            Value::Bool(_) => Type::Boolean,
            Value::Number(_) if value.as_f64().is_some_and(|number| number.fract() == 0.0) => Type::Integer,
            Value::Number(_) => Type::Number,
            Value::String(_) => Type::String,
            Value::Array(_) => Type::Array,
            Value::Object(_) => Type::Object,
        })
    }

    /// Those that all of `subs` allow by their own `type`.
    pub(crate) fn common(subs: &[SubschemaRef<'_>]) -> Self {
        subs.iter().fold(Self::ALL, |types, sub| types.and(sub.allowed_types()))
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.and(other) != Self::NONE
    }

    pub(crate) fn each(self) -> impl Iterator<Item = Type> {
        Type::ALL.into_iter().filter(move |&name| self.meets(Self::only(name)))
    }
}

/// A limit on numbers, turned so that a larger one is always stricter.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Limit {
    value: f64,
    exclusive: bool,
}

impl Limit {
    pub(crate) fn allows(self, number: f64, keyword: Keyword) -> bool {
        let turned = if keyword.is_upper_bound() { -number } else { number };
        turned > self.value || turned == self.value && !self.exclusive
    }

    /// The same limit where only integers count.
    pub(crate) fn on_integers(self) -> Self {
        Self { value: if self.exclusive { self.value.floor() + 1.0 } else { self.value.ceil() }, exclusive: false }
    }
}

impl<'a> SubschemaRef<'a> {
    pub(crate) fn allowed_types(self) -> Types {
        match self.types() {
            _ if self.truth == Some(false) => Types::NONE,
            Some(names) => Types(names.iter().fold(0, |bits, &name| bits | Types::named(name).0)),
            None => Types::ALL,
        }
    }

    /// The limit that a bound's keyword sets. Draft 4 makes a bound exclusive with a flag beside it.
    pub(crate) fn limit(self, keyword: Keyword) -> Option<Limit> {
        let exclusive = match keyword {
            Keyword::Minimum => self.flag(Keyword::ExclusiveMinimum),
            Keyword::Maximum => self.flag(Keyword::ExclusiveMaximum),
            other => matches!(other, Keyword::ExclusiveMinimum | Keyword::ExclusiveMaximum),
        };
        let value = self.number(keyword)?;
        Some(Limit { value: if keyword.is_upper_bound() { -value } else { value }, exclusive })
    }

    /// The least and the most items that may match `contains`.
    pub(crate) fn contains_range(self) -> (f64, f64) {
        let bound = |keyword| self.number(keyword).filter(|_| self.draft.is_modern());
        (bound(Keyword::MinContains).unwrap_or(1.0), bound(Keyword::MaxContains).unwrap_or(f64::INFINITY))
    }

    /// Its `format` with an example, if validators check that. Many do so whichever draft defines it.
    pub(crate) fn checked_format(self) -> Option<(&'a str, &'static str)> {
        let format = self.text(Keyword::Format)?;
        Some((format, known_format(format)?.1))
    }

    /// The schemas that apply to the same value, always.
    pub(crate) fn conjuncts(self) -> impl Iterator<Item = Self> + use<'a> {
        let targets = [Keyword::Ref, Keyword::DynamicRef]
            .into_iter()
            .filter_map(move |keyword| self.child(keyword));
        targets.chain(self.branches(Keyword::AllOf))
    }

    /// The registry reads `prefixItems` in 2019-09 too, but validators do not.
    pub(crate) fn tuple_length(self) -> usize {
        if self.draft == Draft::V2019 {
            0
        } else {
            self.list(Keyword::PrefixItems).len()
        }
    }

    /// The schemas that it applies to one member of an object or array, each with its keyword.
    pub(crate) fn applied(self, step: Step<&str>) -> Vec<(Keyword, Self)> {
        let under = |keyword| self.child(keyword).map(|sub| (keyword, sub));
        match step {
            Step::Property(name) => {
                let declared = self.property(name).map(|sub| (Keyword::Properties, sub));
                let matching = self.patterns().filter(|(pattern, _)| pattern.matches(name) == Some(true));
                let mut applied: Vec<_> = declared
                    .into_iter()
                    .chain(matching.map(|(_, sub)| (Keyword::PatternProperties, sub)))
                    .collect();
                applied.extend(under(Keyword::AdditionalProperties).filter(|_| applied.is_empty()));
                applied
            }
            Step::OtherProperty => under(Keyword::AdditionalProperties).into_iter().collect(),
            Step::Item(index) if index < self.tuple_length() => {
                vec![(Keyword::PrefixItems, self.graph.sub(self.list(Keyword::PrefixItems)[index]))]
            }
            Step::Item(_) | Step::OtherItem => {
                let after_tuple = || under(Keyword::AdditionalItems).filter(|_| self.has(Keyword::PrefixItems));
                under(Keyword::Items).or_else(after_tuple).into_iter().collect()
            }
        }
    }
}

/// `subs` and all their conjuncts, each once.
pub(crate) fn flattened<'a>(subs: &[SubschemaRef<'a>]) -> Vec<SubschemaRef<'a>> {
    if let [only] = subs
        && only.conjuncts().next().is_none()
    {
        return vec![*only];
    }
    #[expect(clippy::mutable_key_type, reason = "a subschema is hashed by its place, not by its caches")]
    let mut seen = HashSet::default();
    let mut flat: Vec<SubschemaRef<'a>> = subs.iter().copied().filter(|&sub| seen.insert(sub)).collect();
    let mut next = 0;
    while let Some(&sub) = flat.get(next) {
        flat.extend(sub.conjuncts().filter(|&conjunct| seen.insert(conjunct)));
        next += 1;
    }
    flat
}

/// The schemas that a flat list applies to one member. `unevaluated…` takes those that nothing else does.
pub(crate) fn member_schemas<'a>(flat: &[SubschemaRef<'a>], step: Step<&str>) -> Vec<SubschemaRef<'a>> {
    let applied: Vec<SubschemaRef<'a>> = flat.iter().flat_map(|sub| sub.applied(step)).map(|(_, sub)| sub).collect();
    if !applied.is_empty() {
        return applied;
    }
    let keyword = if step.is_property() {
        Keyword::UnevaluatedProperties
    } else {
        Keyword::UnevaluatedItems
    };
    flat.iter().filter_map(|sub| sub.child(keyword)).collect()
}

/// The same text for values that validators take for equal.
pub(crate) fn value_key(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(value_key).collect::<Vec<_>>().join(",")),
        Value::Object(members) => {
            let mut pairs: Vec<String> = members
                .iter()
                .map(|(key, value)| format!("{key:?}:{}", value_key(value)))
                .collect();
            pairs.sort_unstable();
            format!("{{{}}}", pairs.join(","))
        }
        other => other.to_string(),
    }
}
