//! What a subschema's keywords mean to a validator, whichever draft spells them.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::graph::{Entry, Id, Operand, SubschemaRef};
use super::number::Number;
use super::step::Step;
use crate::base::Value;
use crate::formats::document::Node;
use crate::formats::document::literal::digest;
use crate::formats::json_schema::syntax::keyword::{Draft, Keyword, KnownFormat, Type, known_format};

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
            Value::Integer(_) => Type::Integer,
            Value::Decimal(digits) if Number::parse(digits).is_integer() => Type::Integer,
            Value::Decimal(_) | Value::Float(_) | Value::Double(_) => Type::Number,
            Value::String(_) | Value::Symbol(_) | Value::Bytes(_) => Type::String,
            Value::List(_) => Type::Array,
            Value::Record(_) | Value::Map(_) => Type::Object,
            Value::Branch(_, inner) => return Self::of_value(inner),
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

    /// The least and the most items that may match `contains`. Drafts before 2019-09 have no keywords for that.
    pub(crate) fn contains_range(self) -> (f64, f64) {
        let bound = |keyword| if self.draft.is_modern() { self.number(keyword) } else { None };
        (bound(Keyword::MinContains).unwrap_or(1.0), bound(Keyword::MaxContains).unwrap_or(f64::INFINITY))
    }

    /// Its `format`, if validators check that. Many do so whichever draft defines it.
    pub(crate) fn checked_format(self) -> Option<&'static KnownFormat> {
        known_format(self.text(Keyword::Format)?)
    }

    /// The schemas that apply to the same value, always.
    pub(crate) fn conjuncts(self) -> impl Iterator<Item = Self> + use<'a> {
        let references = [Keyword::Ref, Keyword::DynamicRef, Keyword::RecursiveRef];
        let targets = references.into_iter().filter_map(move |keyword| self.child(keyword));
        targets.chain(self.branches(Keyword::AllOf))
    }

    /// The registry reads `prefixItems` in 2019-09 too, but validators do not.
    pub(crate) fn tuple_length(self) -> usize {
        if self.draft == Draft::V2019 && !self.notes.has_tuple_under_items {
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
                let mut applied = Vec::from_iter(self.property(name).map(|sub| (Keyword::Properties, sub)));
                for (pattern, sub) in self.patterns() {
                    if pattern.matches(name) == Some(true) {
                        applied.push((Keyword::PatternProperties, sub));
                    }
                }
                if applied.is_empty() {
                    applied.extend(under(Keyword::AdditionalProperties));
                }
                applied
            }
            Step::OtherProperty => under(Keyword::AdditionalProperties).into_iter().collect(),
            Step::Item(index) if index < self.tuple_length() => {
                vec![(Keyword::PrefixItems, self.graph.sub(self.list(Keyword::PrefixItems)[index]))]
            }
            Step::Item(_) | Step::OtherItem if self.notes.has_tuple_under_items => {
                under(Keyword::AdditionalItems).into_iter().collect()
            }
            Step::Item(_) | Step::OtherItem => under(Keyword::Items).into_iter().collect(),
        }
    }
}

impl Entry {
    /// What the keyword is set to. `schema` says what stands for a subschema or for the target of a reference.
    pub(crate) fn to_value(&self, mut schema: impl FnMut(Id) -> Value) -> Value {
        match &self.operand {
            Operand::Flag(flag) => Value::Bool(*flag),
            Operand::Number { digits, .. } => Value::number(digits),
            Operand::Text(text) => (**text).into(),
            Operand::Pattern(pattern) => pattern.text().into(),
            Operand::Type(name) => name.name().into(),
            Operand::Types(names) => names.iter().map(|name| name.name()).collect(),
            Operand::Values(values) => match &values.nodes[..] {
                [constant] if self.keyword == Keyword::Const => constant.to_value(),
                nodes => nodes.iter().map(Node::to_value).collect(),
            },
            Operand::Names(names) => names.names().collect::<BTreeSet<_>>().into_iter().collect(),
            Operand::NameSets(sets) => {
                let sets = sets.rows().iter();
                Value::Record(sets.map(|set| ((*set.name).into(), set.value.names().collect())).collect())
            }
            Operand::Schema(id) | Operand::Reference { target: id, .. } => schema(*id),
            Operand::Schemas(ids) => ids.iter().map(|&id| schema(id)).collect(),
            Operand::Named(table) => {
                Value::Record(table.rows().iter().map(|row| ((*row.name).into(), schema(row.value))).collect())
            }
            Operand::Patterns(rows) => {
                Value::Record(rows.iter().map(|row| ((*row.name).into(), schema(row.value.1))).collect())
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

/// The same for values that validators take for equal, such as `1` and `1.0`.
pub(crate) fn value_key(value: &Value) -> u64 {
    match value {
        Value::Integer(integer) => digest((0, integer)),
        Value::Decimal(digits) => {
            let number = Number::parse(digits);
            match number.to_integer() {
                Some(integer) => digest((0, integer)),
                None => digest((1, number)),
            }
        }
        Value::String(text) => digest((2, text)),
        Value::List(items) => items.iter().fold(digest(3), |key, item| digest((key, value_key(item)))),
        Value::Record(members) => {
            let keys = members.iter().map(|(name, member)| digest((name, value_key(member))));
            keys.fold(digest(4), u64::wrapping_add)
        }
        other => digest((5, other.to_string())),
    }
}
