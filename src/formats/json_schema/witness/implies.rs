//! Shows from the keywords alone that a reader accepts all of a writer's values. "No" only means "not shown".

use foldhash::{HashMap, HashSet};

use super::variant::has_chosen;
use crate::base::limits;
use crate::formats::document::Node;
use crate::formats::document::literal::digest_of;
use crate::formats::json_schema::codec::exemptions::Exemptions;
use crate::formats::json_schema::codec::validate::Validator;
use crate::formats::json_schema::model::graph::{Entry, Operand, Step, SubschemaRef};
use crate::formats::json_schema::model::meaning::{Types, flattened, member_schemas, value_key};
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};

/// Beyond this many branches, a `oneOf` is not searched for overlaps pair by pair.
const FEW_BRANCHES: usize = 100;

pub(crate) struct Implication<'a> {
    /// Set when looking for hazards. A property that is added to an open object is then overlooked as well:
    /// the registry either refuses that or was told to allow it.
    exemptions: Option<&'a Exemptions<'a>>,
    /// Holds `true` for a question that is still open, since a recursion may assume its own answer.
    known: HashMap<(Vec<SubschemaRef<'a>>, Types, SubschemaRef<'a>), bool>,
    /// The questions that were answered with yes, oldest first.
    affirmed: Vec<(Vec<SubschemaRef<'a>>, Types, SubschemaRef<'a>)>,
    /// Also keeps the count of steps.
    validator: Validator<'a>,
    depth: usize,
}

impl<'a> Implication<'a> {
    pub(crate) fn exact(writer: SubschemaRef<'a>, reader: SubschemaRef<'a>) -> Self {
        Self::new(writer, reader, None)
    }

    pub(crate) fn new(
        writer: SubschemaRef<'a>,
        reader: SubschemaRef<'a>,
        exemptions: Option<&'a Exemptions<'a>>,
    ) -> Self {
        let steps = limits::WITNESS_STEPS + 8 * (writer.graph.subschemas.len() + reader.graph.subschemas.len());
        let validator = Validator::new(steps, exemptions);
        Self { exemptions, known: HashMap::default(), affirmed: Vec::new(), validator, depth: 0 }
    }

    /// Whether a value that all of `writers` accept is accepted by `reader`.
    pub(crate) fn implies(&mut self, writers: &[SubschemaRef<'a>], reader: SubschemaRef<'a>) -> bool {
        self.decide(&flattened(writers), Types::ALL, reader)
    }

    fn decide(&mut self, flat: &[SubschemaRef<'a>], types: Types, reader: SubschemaRef<'a>) -> bool {
        let types = types.and(Types::common(flat));
        if !types.meets(Types::ALL) || self.exemptions.is_some_and(|exemptions| exemptions.schema(reader)) {
            return true;
        }
        if self.validator.steps_left == 0 || self.depth > limits::COMPARISON_DEPTH || reader.truth == Some(false) {
            return false;
        }
        self.validator.steps_left -= 1;
        let is_leaf = reader
            .entries
            .iter()
            .all(|entry| entry.children().chain(entry.target()).next().is_none());
        if is_leaf {
            return self.work_out(flat, types, reader);
        }
        let question = (flat.to_vec(), types, reader);
        if let Some(&answer) = self.known.get(&question) {
            return answer;
        }
        self.known.insert(question.clone(), true);
        let affirmed = self.affirmed.len();
        let answer = self.work_out(flat, types, reader);
        if answer {
            self.affirmed.push(question);
        } else {
            // A yes may rest on the assumption that has just failed. A hazard behind it is found from here anyway.
            for dependant in self.affirmed.drain(affirmed..).filter(|_| self.exemptions.is_none()) {
                self.known.remove(&dependant);
            }
            self.known.insert(question, false);
        }
        answer
    }

    fn work_out(&mut self, flat: &[SubschemaRef<'a>], types: Types, reader: SubschemaRef<'a>) -> bool {
        self.depth += 1;
        let answer = reader.get().entries.iter().all(|entry| self.holds(flat, types, reader, entry))
            || self.value_by_value(flat, types, reader)
            || cases(flat).is_some_and(|mut cases| cases.all(|case| self.decide(&case, types, reader)));
        self.depth -= 1;
        answer
    }

    /// For a writer that lists its values.
    fn value_by_value(&mut self, flat: &[SubschemaRef<'a>], types: Types, reader: SubschemaRef<'a>) -> bool {
        let Some(values) = listed(flat).next() else { return false };
        self.validator.steps_left += values.len().min(self.validator.steps_left);
        let mut values = values
            .iter()
            .map(|node| node.to_json())
            .filter(|value| types.meets(Types::of_value(value)));
        let validator = &mut self.validator;
        values.all(|value| validator.fault(&[reader], None, &value).is_none() || !validator.accepts(flat, &value))
            && validator.steps_left > 0
    }

    fn holds(&mut self, flat: &[SubschemaRef<'a>], types: Types, reader: SubschemaRef<'a>, entry: &'a Entry) -> bool {
        use Keyword::*;
        let keyword = entry.keyword;
        let applies = keyword.group().is_none_or(|group| types.meets(Types::named(group)));
        if !applies
            || !keyword.constrains()
            || self.exemptions.is_some_and(|exemptions| exemptions.keyword(reader, keyword))
        {
            return true;
        }
        let mut inner = entry.children().chain(entry.target()).map(|id| reader.graph.sub(id));
        let mut alike = flat.iter().copied().filter(|writer| writer.has(keyword));
        let integers = !types.meets(Types::only(self::Type::Number));
        match (keyword, &entry.operand) {
            (Type, _) => types.and(reader.allowed_types()) == types,
            (_, Operand::Values(read)) => {
                let read: HashSet<u64> = read.nodes.iter().map(digest_of).collect();
                listed(flat).any(|written| written.iter().all(|node| read.contains(&digest_of(node))))
            }
            (Ref | DynamicRef | AllOf, _) => inner.all(|inner| self.decide(flat, types, inner)),
            (AnyOf, _) => self.some_branch(flat, types, reader, keyword),
            (OneOf, _) => self.some_branch(flat, types, reader, keyword) && self.one_branch_at_most(flat, reader),
            (Not, _) => inner.all(|read| {
                alike.any(|writer| writer.child(Not).is_some_and(|written| self.implies(&[read], written)))
            }),
            (If, _) => self.conditional(flat, types, reader),
            (Then | Else | MinContains | MaxContains, _) | (_, Operand::Flag(false)) => true,
            (MultipleOf, Operand::Number { value, .. }) => {
                let divides = |factor: f64| factor == *value || value.fract() == 0.0 && factor % value == 0.0;
                alike
                    .filter_map(|writer| writer.number(keyword))
                    .chain(integers.then_some(1.0))
                    .any(divides)
            }
            (_, Operand::Number { .. }) => within_bound(flat, reader, keyword, integers),
            (UniqueItems, _) => alike.any(|writer| writer.flag(keyword)),
            (Format, _) => {
                reader.checked_format().is_none() || alike.any(|writer| writer.text(keyword) == reader.text(keyword))
            }
            (Pattern, _) => alike.any(|writer| writer.text(keyword) == reader.text(keyword)),
            (Required, Operand::Names(names)) => names.names().all(|name| self.is_present(flat, reader, name)),
            (_, Operand::NameSets(sets)) => sets.rows().iter().all(|set| {
                let written: Vec<_> = alike.clone().filter_map(|writer| writer.name_sets()?.get(&set.name)).collect();
                set.value
                    .names()
                    .all(|name| written.iter().any(|set| set.value.has(name)) || self.is_present(flat, reader, name))
            }),
            (DependentSchemas, _) => reader.named(keyword).all(|(name, read)| {
                let written = alike.clone().filter_map(|writer| writer.by_name(keyword, name));
                self.decide(&flattened(&written.chain(flat.iter().copied()).collect::<Vec<_>>()), types, read)
            }),
            (PropertyNames, _) => {
                let written = flattened(&alike.filter_map(|writer| writer.child(keyword)).collect::<Vec<_>>());
                inner.all(|read| self.decide(&written, Types::only(self::Type::String), read))
            }
            (Contains, _) => alike.any(|writer| self.contains(writer, reader)),
            (Properties, _) => reader
                .named(keyword)
                .all(|(name, read)| self.member(flat, reader, Step::Property(name), read)),
            (PatternProperties, _) => reader.patterns().all(|(pattern, read)| {
                let same = alike
                    .clone()
                    .flat_map(SubschemaRef::patterns)
                    .filter(|(written, _)| written.text() == pattern.text());
                self.implies(&same.map(|(_, written)| written).collect::<Vec<_>>(), read)
            }),
            (AdditionalProperties, _) => {
                inner.all(|rest| self.implies(&[], rest) || alike.any(|writer| self.rest(writer, reader, rest)))
            }
            (PrefixItems | Items | AdditionalItems, _) => {
                let longest = flat
                    .iter()
                    .map(|writer| writer.tuple_length())
                    .fold(reader.tuple_length(), usize::max);
                (0..=longest).map(Step::Item).all(|step| {
                    let mut applied = reader.applied(step).into_iter().filter(|(under, _)| *under == keyword);
                    applied.all(|(_, read)| self.member(flat, reader, step, read))
                })
            }
            (UnevaluatedProperties | UnevaluatedItems, _) => inner
                .all(|rest| self.implies(&[], rest) || alike.any(|writer| self.unevaluated(writer, reader, keyword))),
            // Draft 4's exclusive flags, which count with their bounds.
            _ => true,
        }
    }

    fn is_present(&self, flat: &[SubschemaRef<'a>], reader: SubschemaRef<'a>, name: &str) -> bool {
        flat.iter().any(|writer| writer.requirement(name).is_some())
            || self.exemptions.is_some_and(|exemptions| exemptions.requirement(reader, name))
    }

    /// Whether `read`, which `reader` applies to one member, accepts all that the writer allows there.
    fn member(
        &mut self,
        flat: &[SubschemaRef<'a>],
        reader: SubschemaRef<'a>,
        step: Step<&str>,
        read: SubschemaRef<'a>,
    ) -> bool {
        if self.exemptions.is_some_and(|exemptions| exemptions.member(reader, step)) {
            return true;
        }
        // The declared schema mostly settles it, and no pattern needs compiling.
        if let Step::Property(name) = step
            && let Some(declared) = flat.iter().find_map(|writer| writer.property(name))
            && self.implies(&[declared], read)
        {
            return true;
        }
        let mut written = member_schemas(flat, step);
        // A branch that is yet to be chosen may declare the member, and then `unevaluated…` does not apply to it.
        let undecided = flat.iter().any(|writer| chooses(*writer));
        if undecided && flat.iter().all(|writer| writer.applied(step).is_empty()) {
            written.clear();
        }
        let is_open = written.iter().all(|written| written.truth == Some(true)) && cases(flat).is_none();
        self.exemptions.is_some() && step.is_property() && is_open || self.implies(&written, read)
    }

    /// Whether `rest`, the reader's `additionalProperties`, accepts all that `writer` can send its way.
    fn rest(&mut self, writer: SubschemaRef<'a>, reader: SubschemaRef<'a>, rest: SubschemaRef<'a>) -> bool {
        let mut declared = writer
            .named(Keyword::Properties)
            .filter(|(name, _)| reader.property(name).is_none());
        let kept: HashSet<&str> = reader.patterns().map(|(pattern, _)| pattern.text()).collect();
        writer
            .child(Keyword::AdditionalProperties)
            .is_some_and(|written| self.implies(&[written], rest))
            && writer
                .patterns()
                .all(|(pattern, written)| kept.contains(pattern.text()) || self.implies(&[written], rest))
            && declared.all(|(name, _)| {
                let step = Step::Property(name);
                reader
                    .applied(step)
                    .into_iter()
                    .all(|(_, read)| self.member(&[writer], reader, step, read))
            })
    }

    /// Good enough to skip a search for hazards, but no proof: it ignores which branch declares what.
    fn unevaluated(&mut self, writer: SubschemaRef<'a>, reader: SubschemaRef<'a>, keyword: Keyword) -> bool {
        let Some((written, read)) = writer.child(keyword).zip(reader.child(keyword)) else { return false };
        self.exemptions.is_some()
            && self.implies(&[written], read)
            && declarations(writer).is_subset(&declarations(reader))
    }

    fn contains(&mut self, writer: SubschemaRef<'a>, reader: SubschemaRef<'a>) -> bool {
        let Some((written, read)) = writer.child(Keyword::Contains).zip(reader.child(Keyword::Contains)) else {
            return false;
        };
        let ((written_least, written_most), (least, most)) = (writer.contains_range(), reader.contains_range());
        written_least >= least
            && written_most <= most
            && self.implies(&[written], read)
            && (most.is_infinite() || self.implies(&[read], written))
    }

    fn conditional(&mut self, flat: &[SubschemaRef<'a>], types: Types, reader: SubschemaRef<'a>) -> bool {
        let Some(read) = reader.child(Keyword::If) else { return true };
        // Overlooking a property that is added to a condition would miss that the condition changed.
        let mut exact = Self::exact(read, read);
        exact.validator.steps_left = self.validator.steps_left;
        let mut is_same = |written| exact.implies(&[written], read) && exact.implies(&[read], written);
        let twin = flat
            .iter()
            .copied()
            .find(|writer| writer.child(Keyword::If).is_some_and(&mut is_same));
        self.validator.steps_left = exact.validator.steps_left;
        [Keyword::Then, Keyword::Else].into_iter().all(|branch| {
            let known: Vec<_> = flat.iter().copied().chain(twin.and_then(|twin| twin.child(branch))).collect();
            reader
                .child(branch)
                .is_none_or(|read| self.decide(&flattened(&known), types, read))
        })
    }

    /// Whether each of the writer's cases has a branch that accepts it.
    fn some_branch(
        &mut self,
        flat: &[SubschemaRef<'a>],
        types: Types,
        reader: SubschemaRef<'a>,
        keyword: Keyword,
    ) -> bool {
        let branches: Vec<SubschemaRef<'a>> = reader.branches(keyword).collect();
        // Branches mostly keep their order, so each search goes on where the last one ended.
        let mut next = 0;
        let mut is_taken = |case: &[SubschemaRef<'a>]| {
            let mut find = |types| {
                let mut order = (next..branches.len()).chain(0..next);
                order
                    .find(|&index| self.decide(case, types, branches[index]))
                    .map(|index| next = index + 1)
                    .is_some()
            };
            find(types) || types.and(Types::common(case)).each().all(|name| find(Types::only(name)))
        };
        match cases(flat) {
            Some(mut cases) => cases.all(|case| is_taken(&case)),
            None => is_taken(flat),
        }
    }

    /// Whether the reader's `oneOf` branches exclude each other, or accept no more than those of a writer's.
    fn one_branch_at_most(&mut self, flat: &[SubschemaRef<'a>], reader: SubschemaRef<'a>) -> bool {
        let branches: Vec<Vec<SubschemaRef<'a>>> =
            reader.branches(Keyword::OneOf).map(|branch| flattened(&[branch])).collect();
        let apart = |(index, one): (usize, &Vec<SubschemaRef<'_>>)| {
            branches[..index].iter().all(|other| exclude_each_other(one, other))
        };
        branches.len() <= FEW_BRANCHES && branches.iter().enumerate().all(apart)
            || flat
                .iter()
                .filter(|writer| writer.list(Keyword::OneOf).len() == branches.len())
                .any(|writer| {
                    writer
                        .branches(Keyword::OneOf)
                        .zip(&branches)
                        .all(|(written, read)| self.decide(read, Types::ALL, written))
                })
    }
}

fn listed<'a>(flat: &[SubschemaRef<'a>]) -> impl Iterator<Item = &'a [Node]> {
    flat.iter()
        .flat_map(|sub| [Keyword::Const, Keyword::Enum].map(|keyword| sub.values(keyword)))
        .flatten()
}

/// Whether the value decides which schemas apply beside `sub`.
fn chooses(sub: SubschemaRef<'_>) -> bool {
    [Keyword::AnyOf, Keyword::OneOf, Keyword::If, Keyword::DependentSchemas]
        .into_iter()
        .any(|keyword| sub.has(keyword))
}

/// `flat` with each branch in turn of its first union that has none chosen yet.
fn cases<'a>(flat: &[SubschemaRef<'a>]) -> Option<impl Iterator<Item = Vec<SubschemaRef<'a>>>> {
    let mut unions = flat.iter().flat_map(|&sub| [(sub, Keyword::AnyOf), (sub, Keyword::OneOf)]);
    let (union, keyword) = unions.find(|&(sub, keyword)| sub.has(keyword) && !has_chosen(flat, sub, keyword))?;
    Some(
        union
            .branches(keyword)
            .map(move |branch| flattened(&[flat, &[branch]].concat())),
    )
}

fn within_bound(flat: &[SubschemaRef<'_>], reader: SubschemaRef<'_>, keyword: Keyword, integers: bool) -> bool {
    use Keyword::*;
    let Some(read) = reader.limit(keyword) else { return true };
    let (related, is_count) = match keyword {
        Minimum | ExclusiveMinimum => ([Minimum, ExclusiveMinimum], false),
        Maximum | ExclusiveMaximum => ([Maximum, ExclusiveMaximum], false),
        _ => ([keyword; 2], true),
    };
    let mut written = flat
        .iter()
        .flat_map(|writer| related.map(|keyword| writer.limit(keyword)))
        .flatten();
    is_count && !keyword.is_upper_bound() && read.allows(0.0, keyword)
        || written.any(|written| written >= read || integers && written.on_integers() >= read.on_integers())
}

/// By their types, by their listed values, or by those of a property that one of them requires.
fn exclude_each_other(one: &[SubschemaRef<'_>], other: &[SubschemaRef<'_>]) -> bool {
    let differ = |one: &[SubschemaRef<'_>], other: &[SubschemaRef<'_>]| {
        let keys = |flat| {
            Some(
                listed(flat)
                    .next()?
                    .iter()
                    .map(|node| value_key(&node.to_json()))
                    .collect::<HashSet<_>>(),
            )
        };
        keys(one).zip(keys(other)).is_some_and(|(one, other)| one.is_disjoint(&other))
    };
    let shared = Types::common(one).and(Types::common(other));
    let is_tag = |name: &str| {
        let [one, other] =
            [one, other].map(|flat| flattened(&flat.iter().filter_map(|sub| sub.property(name)).collect::<Vec<_>>()));
        differ(&one, &other)
    };
    !shared.meets(Types::ALL)
        || differ(one, other)
        || shared == Types::only(Type::Object)
            && one
                .iter()
                .chain(other)
                .flat_map(|sub| sub.required())
                .any(|row| is_tag(&row.name))
}

/// The names, patterns and slots that `sub` and the schemas beside it declare.
fn declarations(sub: SubschemaRef<'_>) -> HashSet<(Keyword, Option<&str>, usize)> {
    use Keyword::*;
    let (mut declared, mut seen, mut pending) = (HashSet::default(), HashSet::default(), vec![sub]);
    while let Some(sub) = pending.pop() {
        for entry in &sub.get().entries {
            let inner = entry.children().chain(entry.target()).map(|id| sub.graph.sub(id));
            match entry.keyword {
                Ref | DynamicRef | AllOf | AnyOf | OneOf | If | Then | Else | DependentSchemas => {
                    pending.extend(inner.filter(|&inner| seen.insert(inner)));
                }
                Defs => {}
                keyword => declared.extend(inner.enumerate().map(|(index, _)| match entry.key(index) {
                    Some((key, _)) => (keyword, Some(key), 0),
                    None => (keyword, None, index),
                })),
            }
        }
    }
    declared
}
