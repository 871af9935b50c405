//! Builds small values that a schema accepts, and variations of them that another schema might not.

use foldhash::{HashMap, HashSet};

use super::scalars;
use super::variant::Variant;
use crate::base::{Name, Value};
use crate::formats::document::Node;
use crate::formats::json_schema::codec::validate::Validator;
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::meaning::{Types, flattened, member_schemas, value_key};
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};

/// The most items, or properties beyond the required ones, that a value is given.
const MOST_MEMBERS: usize = 1_001;
/// How many values or names of one list are tried.
const MOST_TRIED: usize = 24;
const DEEPEST: usize = 200;

pub(super) struct Sampler<'a> {
    pub(super) validator: Validator<'a>,
    /// `None` while a sample is being built, which ends a recursion.
    known: HashMap<Vec<SubschemaRef<'a>>, Option<Value>>,
    depth: usize,
}

/// An object that is being built.
#[derive(Default)]
struct Object {
    properties: Vec<(Name, Value)>,
    names: HashSet<Name>,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(validator: Validator<'a>) -> Self {
        Self { validator, known: HashMap::default(), depth: 0 }
    }

    /// A small value that all of `subs` accept.
    pub(super) fn sample(&mut self, subs: &[SubschemaRef<'a>]) -> Option<Value> {
        if let Some(known) = self.known.get(subs) {
            return known.clone();
        }
        self.known.insert(subs.to_vec(), None);
        let value = self.first(subs, &Variant::default(), &mut |_, _| true);
        match &value {
            Some(value) => self.known.insert(subs.to_vec(), Some(value.clone())),
            None => self.known.remove(subs),
        };
        value
    }

    /// The first value that all of `subs` accept and that is `wanted`.
    fn first(
        &mut self,
        subs: &[SubschemaRef<'a>],
        hints: &Variant<'a>,
        wanted: &mut dyn FnMut(&mut Validator<'a>, &Value) -> bool,
    ) -> Option<Value> {
        if self.depth > DEEPEST || !self.spend(1) {
            return None;
        }
        self.depth += 1;
        let value = Variant::all_of(subs)
            .iter()
            .find_map(|variant| self.first_in(variant, subs, hints, wanted));
        self.depth -= 1;
        value
    }

    /// A value of `variant` that all of `subs` accept.
    pub(super) fn sample_of(&mut self, variant: &Variant<'a>, subs: &[SubschemaRef<'a>]) -> Option<Value> {
        self.first_in(variant, subs, &Variant::default(), &mut |validator, value| {
            variant.avoided.iter().all(|&avoided| !validator.accepts(&[avoided], value))
        })
    }

    fn first_in(
        &mut self,
        variant: &Variant<'a>,
        subs: &[SubschemaRef<'a>],
        hints: &Variant<'a>,
        wanted: &mut dyn FnMut(&mut Validator<'a>, &Value) -> bool,
    ) -> Option<Value> {
        let mut pick = |sampler: &mut Self, values: Vec<Value>| {
            values
                .into_iter()
                .find(|value| sampler.validator.accepts(subs, value) && wanted(&mut sampler.validator, value))
        };
        if let Some(values) = listed(variant, hints) {
            return pick(self, values);
        }
        likely_types(variant).into_iter().find_map(|name| {
            let plain = self.plain(variant, name, hints);
            pick(self, plain).or_else(|| {
                let varied = self.varied(variant, name, hints);
                pick(self, varied)
            })
        })
    }

    /// Values that may fit `variant`, chosen to test the limits in `hints`.
    pub(super) fn probes(&mut self, variant: &Variant<'a>, hints: &Variant<'a>) -> Vec<Value> {
        listed(variant, hints).unwrap_or_else(|| {
            let mut probes = Vec::new();
            for name in likely_types(variant) {
                probes.extend(self.plain(variant, name, hints));
                probes.extend(self.varied(variant, name, hints));
            }
            probes
        })
    }

    fn plain(&mut self, variant: &Variant<'a>, name: Type, hints: &Variant<'a>) -> Vec<Value> {
        match name {
            Type::Null => vec![Value::Null],
            Type::Boolean => vec![true.into(), false.into()],
            Type::String => scalars::strings(variant, hints).into_iter().map(Value::from).collect(),
            Type::Integer | Type::Number => {
                let mut numbers = scalars::numbers(variant, hints);
                numbers.retain(|number| Types::of_value(number) == Types::only(name));
                numbers
            }
            Type::Array => self.array(variant, 0, None).into_iter().collect(),
            Type::Object => self.object(variant, 0, None).into_iter().collect(),
        }
    }

    fn varied(&mut self, variant: &Variant<'a>, name: Type, hints: &Variant<'a>) -> Vec<Value> {
        let hints = hints.and(&Variant::of(&variant.avoided));
        match name {
            Type::Array => self.arrays(variant, &hints),
            Type::Object => self.objects(variant, &hints),
            _ if variant.avoided.is_empty() => Vec::new(),
            _ => self.plain(variant, name, &hints),
        }
    }

    /// The smallest value of `variant` that has `member` at `step`.
    pub(super) fn around(&mut self, variant: &Variant<'a>, step: Step<&str>, member: &Value) -> Option<Value> {
        match step {
            Step::Property(name) => self.object(variant, 0, Some((name, member))),
            Step::Item(index) => self.array(variant, index + 1, Some((index, member))),
            Step::OtherProperty | Step::OtherItem => None,
        }
    }

    fn array(&mut self, variant: &Variant<'a>, length: usize, given: Option<(usize, &Value)>) -> Option<Value> {
        let demands = variant
            .subs
            .iter()
            .filter_map(|sub| Some((sub.child(Keyword::Contains)?, sub.contains_range().0 as usize)));
        let mut demanded: Vec<SubschemaRef<'a>> = demands
            .flat_map(|(sub, count)| std::iter::repeat_n(sub, count))
            .take(MOST_MEMBERS)
            .collect();
        let length = length.max(variant.least(Keyword::MinItems));
        let unique = variant.subs.iter().any(|sub| sub.flag(Keyword::UniqueItems));
        let mut used: HashSet<u64> = given.iter().map(|(_, value)| value_key(value)).collect();
        let mut items = Vec::new();
        while items.len() < length || !demanded.is_empty() {
            if length > MOST_MEMBERS || !self.spend(1) {
                return None;
            }
            let mut subs = member_schemas(&variant.subs, Step::Item(items.len()));
            items.push(match given {
                Some((index, value)) if index == items.len() => {
                    if demanded.last().is_some_and(|&demand| self.validator.accepts(&[demand], value)) {
                        demanded.pop();
                    }
                    value.clone()
                }
                _ => {
                    subs.extend(demanded.pop());
                    let is_new = &mut |_: &mut Validator<'a>, value: &Value| used.insert(value_key(value));
                    if unique {
                        self.first(&subs, &Variant::default(), is_new)?
                    } else {
                        self.sample(&subs)?
                    }
                }
            });
        }
        Some(Value::List(items))
    }

    fn arrays(&mut self, variant: &Variant<'a>, hints: &Variant<'a>) -> Vec<Value> {
        let longer = hints.numbers(Keyword::MaxItems).map(|most| (most as usize).saturating_add(1));
        let lengths: Vec<usize> = [1, 2].into_iter().chain(longer).collect();
        let mut arrays: Vec<Value> = lengths
            .into_iter()
            .filter_map(|length| self.array(variant, length, None))
            .collect();
        let items = member_schemas(&variant.subs, Step::OtherItem);
        let least = variant.least(Keyword::MinItems).clamp(1, MOST_MEMBERS);
        for sub in &hints.subs {
            let Some(contains) = sub.child(Keyword::Contains) else { continue };
            let unlike = Variant::of(&[contains]);
            // One item that meets the variant's own `contains` is enough for it.
            for subs in [items.clone(), [&items[..], &variant.children(Keyword::Contains)].concat()] {
                let other = self.first(&subs, &unlike, &mut |validator, value| !validator.accepts(&[contains], value));
                arrays.extend(other.iter().map(|other| Value::List(vec![other.clone(); least])));
                arrays.extend(other.and_then(|other| self.array(variant, 1, Some((0, &other)))));
            }
            let too_many = Some(sub.contains_range().1 + 1.0).filter(|&count| count <= MOST_MEMBERS as f64);
            let matching = self.sample(&[&items[..], &[contains]].concat());
            arrays.extend(
                matching
                    .zip(too_many)
                    .map(|(item, count)| Value::List(vec![item; count as usize])),
            );
        }
        arrays
    }

    /// The required properties and `given`, filled up to `size` properties.
    fn object(&mut self, variant: &Variant<'a>, size: usize, given: Option<(&str, &Value)>) -> Option<Value> {
        let required = variant.required_names();
        let mut object = Object::default();
        for name in required
            .chain(variant.present.iter().copied())
            .chain(given.map(|(name, _)| name))
        {
            self.add_property(variant, &mut object, name, given)?;
        }
        let size = size.max(variant.least(Keyword::MinProperties));
        if object.properties.len() < size && size <= MOST_MEMBERS {
            let declared = variant.declared_names().map(str::to_owned);
            let stems = undeclared_names(variant);
            let numbered = (1..=size).flat_map(|number| stems.iter().map(move |stem| format!("{stem}{number}")));
            for name in declared.chain(stems.clone()).chain(numbered) {
                if object.properties.len() < size && self.allows_name(variant, &name) {
                    self.add_property(variant, &mut object, &name, given);
                }
            }
        }
        Some(Value::Record(object.properties))
    }

    /// Adds a property, and those that depend on it.
    fn add_property(
        &mut self,
        variant: &Variant<'a>,
        object: &mut Object,
        name: &str,
        given: Option<(&str, &Value)>,
    ) -> Option<()> {
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            if object.names.contains(name) {
                continue;
            }
            let value = match given {
                Some((given, value)) if given == name => value.clone(),
                _ => self.sample(&member_schemas(&variant.subs, Step::Property(name)))?,
            };
            if !self.spend(1) {
                return None;
            }
            object.names.insert(name.into());
            object.properties.push((name.into(), value));
            let sets = variant.subs.iter().filter_map(|sub| sub.name_sets()?.get(name));
            pending.extend(sets.flat_map(|set| set.value.names()));
        }
        Some(())
    }

    fn objects(&mut self, variant: &Variant<'a>, hints: &Variant<'a>) -> Vec<Value> {
        let larger: Vec<usize> = hints
            .numbers(Keyword::MaxProperties)
            .map(|most| (most as usize).saturating_add(1))
            .collect();
        let mut objects: Vec<Value> = larger.into_iter().filter_map(|size| self.object(variant, size, None)).collect();
        let mut names: Vec<String> = Vec::new();
        for sub in &hints.subs {
            let dependent = sub.name_sets().into_iter().flat_map(|sets| sets.names());
            names.extend(
                dependent
                    .chain(sub.named(Keyword::DependentSchemas).map(|(name, _)| name))
                    .take(MOST_TRIED)
                    .map(str::to_owned),
            );
            if let Some(rule) = sub.child(Keyword::PropertyNames) {
                names.extend(self.names_refused_by(rule, variant));
            }
        }
        // The smallest object often matches several branches of a `oneOf`, which one more property tells apart.
        if variant.subs.iter().any(|sub| sub.has(Keyword::OneOf)) {
            names.extend(variant.declared_names().take(MOST_TRIED).map(str::to_owned));
            names.extend(undeclared_names(variant).into_iter().take(1));
        }
        for name in &names {
            let value = self.sample(&member_schemas(&variant.subs, Step::Property(name)));
            objects.extend(value.and_then(|value| self.object(variant, 0, Some((name, &value)))));
        }
        // To fail a condition, or a `not`, one property that it speaks of must fail.
        for (name, avoided) in flattened(&variant.avoided)
            .iter()
            .flat_map(|sub| sub.named(Keyword::Properties))
            .take(MOST_TRIED)
        {
            let subs = member_schemas(&variant.subs, Step::Property(name));
            let unlike = Variant::of(&[avoided]);
            let value = self.first(&subs, &unlike, &mut |validator, value| !validator.accepts(&[avoided], value));
            objects.extend(value.and_then(|value| self.object(variant, 0, Some((name, &value)))));
        }
        objects
    }

    /// Names that a value of `variant` may have, and that the `propertyNames` schema `rule` refuses.
    fn names_refused_by(&mut self, rule: SubschemaRef<'a>, variant: &Variant<'a>) -> Vec<String> {
        let (allowed, hints) = (Variant::of(&variant.children(Keyword::PropertyNames)), Variant::of(&[rule]));
        let mut names: Vec<String> = variant.declared_names().map(str::to_owned).collect();
        for value in listed(&allowed, &hints).unwrap_or_default() {
            if let Value::String(name) = value {
                names.push(name);
            }
        }
        names.extend(undeclared_names(variant));
        names.extend(scalars::strings(&allowed, &hints));
        let refused = names
            .into_iter()
            .filter(|name| !self.validator.accepts(&[rule], &name.as_str().into()));
        refused.take(MOST_TRIED).collect()
    }

    fn allows_name(&mut self, variant: &Variant<'a>, name: &str) -> bool {
        self.validator.accepts(&variant.children(Keyword::PropertyNames), &name.into())
    }

    /// False once the steps are used up.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.validator.budget.spend(steps).is_ok()
    }
}

/// Names that `variant` does not declare: one that is likely to match each pattern, and some plain ones.
pub(super) fn undeclared_names(variant: &Variant<'_>) -> Vec<String> {
    let patterns = variant.subs.iter().flat_map(|sub| sub.patterns()).take(MOST_TRIED);
    let matching = patterns
        .flat_map(|(pattern, _)| pattern.examples().into_iter().take(1))
        .flat_map(|name| {
            let longer = format!("{name}{}", name.chars().last().unwrap_or('a'));
            [name, longer]
        });
    let names = ["other", "X1"].map(str::to_owned).into_iter().chain(matching);
    names.filter(|name| !variant.declares(name)).collect()
}

/// The values of a variant that lists them, those that `hints` does not list first.
fn listed(variant: &Variant<'_>, hints: &Variant<'_>) -> Option<Vec<Value>> {
    let lists = |variant: &Variant<'_>| {
        let lists = variant
            .subs
            .iter()
            .flat_map(|sub| [sub.values(Keyword::Const), sub.values(Keyword::Enum)])
            .flatten();
        lists
            .map(|nodes| nodes.iter().map(Node::to_value).collect::<Vec<Value>>())
            .collect::<Vec<_>>()
    };
    let mut values = lists(variant).into_iter().min_by_key(Vec::len)?;
    let hinted: HashSet<u64> = lists(hints).iter().flatten().map(value_key).collect();
    values.sort_by_cached_key(|value| hinted.contains(&value_key(value)));
    values.truncate(MOST_MEMBERS);
    Some(values)
}

/// The types that `variant` allows, those that its keywords speak of first.
fn likely_types(variant: &Variant<'_>) -> Vec<Type> {
    let spoken_of = |name: Type| {
        variant
            .subs
            .iter()
            .flat_map(|sub| &sub.entries)
            .any(|entry| entry.keyword.group() == Some(name.group()))
    };
    let mut types: Vec<Type> = variant.types().each().collect();
    types.sort_by_key(|&name| !spoken_of(name));
    types
}
