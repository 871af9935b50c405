//! What a JSON Schema asks of one part of its structure, for questions that the part's form cannot answer.

use super::implies::Implication;
use super::sample::Sampler;
use super::search::Search;
use crate::base::{Both, Value, limits};
use crate::formats::json_schema::Schema;
use crate::formats::json_schema::codec::validate::Validator;
use crate::formats::json_schema::compat::Aspect;
use crate::formats::json_schema::model::fingerprint::Fingerprints;
use crate::formats::json_schema::model::graph::{Entry, Graph, SubschemaRef};
use crate::formats::json_schema::model::meaning::{Types, flattened, member_schemas};
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};
use crate::formats::structure::{Form, Part, Scalar};

pub(crate) struct Constraints<'a> {
    graph: &'a Graph,
    part: &'a Part,
    subs: Vec<SubschemaRef<'a>>,
    types: Types,
}

impl<'a> Constraints<'a> {
    pub(crate) fn of(schema: &'a Schema, part: &'a Part) -> Self {
        let types = match part.form {
            Form::Scalar(Scalar::Null) => Types::named(Type::Null),
            Form::Scalar(Scalar::Boolean) => Types::named(Type::Boolean),
            Form::Scalar(Scalar::Integer) => Types::named(Type::Integer),
            Form::Scalar(Scalar::Number) => Types::named(Type::Number),
            Form::Scalar(Scalar::Text | Scalar::Bytes) => Types::named(Type::String),
            Form::List(_) => Types::named(Type::Array),
            Form::Map(_) | Form::Record(_) => Types::named(Type::Object),
            Form::Any | Form::Symbols(_) | Form::Union(_) => Types::ALL,
        };
        let subs = part.domain.subschemas.iter().map(|&id| schema.graph.sub(id)).collect();
        Self { graph: &schema.graph, part, subs, types }
    }

    pub(crate) fn accepts(&self, value: &Value) -> bool {
        let mut validator = Validator::new(limits::COMPARISON_STEPS, None);
        self.types.meets(Types::of_value(value)) && validator.accepts(&self.subs, value)
    }

    pub(crate) fn example(&self) -> Option<Value> {
        let sample = Sampler::new(Validator::new(limits::WITNESS_STEPS, None)).sample(&self.subs)?;
        self.types.meets(Types::of_value(&sample)).then_some(sample)
    }

    /// Whether `reader` certainly accepts all that these do.
    pub(crate) fn implies(&self, reader: &Self) -> bool {
        let mut implication = self.implication(reader);
        reader.subs.iter().all(|&sub| implication.decide(&self.subs, self.types, sub)) || self.is_same_as(reader)
    }

    /// The implication gives up on some keywords, even where nothing has changed.
    fn is_same_as(&self, other: &Self) -> bool {
        let digests = |subs: &[SubschemaRef<'a>]| {
            let mut fingerprints = Fingerprints::default();
            subs.iter()
                .map(|&sub| (sub.draft, fingerprints.of_schema(sub)))
                .collect::<Vec<_>>()
        };
        // A fingerprint follows only so many references.
        !self.subs.iter().any(|&sub| has_reference(sub)) && digests(&self.subs) == digests(&other.subs)
    }

    /// Values that these accept and `reader` does not.
    pub(crate) fn counterexamples(&self, reader: &Self) -> Vec<Value> {
        let schemas = Both { reader: &reader.subs[..], writer: &self.subs[..] };
        let leads = Search::new(self.implication(reader), None).explore(schemas, &Aspect::Whole);
        leads
            .into_iter()
            .map(|lead| lead.value)
            .filter(|value| self.accepts(value))
            .collect()
    }

    /// The first keyword that may refuse a value which has the part's form and lies within its bounds. `source` is
    /// what the value was made from, with its number of members kept.
    pub(crate) fn keyword_beyond_form(&self, source: Option<&Self>) -> Option<&'static str> {
        for &sub in &self.subs {
            for keyword in sub.entries.iter().map(|entry| entry.keyword) {
                let applies = keyword.group().is_none_or(|group| self.types.meets(Types::named(group)));
                let is_kept = source.is_some_and(|source| source.has_size_limit(sub, keyword));
                if applies && !is_kept && !self.is_in_form(sub, keyword) {
                    return Some(sub.spelling(keyword));
                }
            }
        }
        None
    }

    /// Whether the form leaves out members that a message may have, or takes them for what they need not be.
    pub(crate) fn has_hidden_members(&self) -> bool {
        let hides = |sub: &SubschemaRef<'_>| {
            let branches = flattened(
                &[sub.child(Keyword::Then), sub.child(Keyword::Else)]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>(),
            );
            let mut conditional = branches.iter().flat_map(|branch| branch.named(Keyword::Properties));
            sub.has(Keyword::PrefixItems)
                || sub.has(Keyword::PatternProperties)
                || conditional.any(|(name, _)| self.subs.iter().all(|sub| sub.property(name).is_none()))
        };
        self.subs.iter().any(hides)
    }

    fn is_in_form(&self, sub: SubschemaRef<'a>, keyword: Keyword) -> bool {
        use Keyword::*;
        match keyword {
            Type | AllOf | AnyOf | Ref | Defs | ReadOnly | WriteOnly | ConnectType | Required | Items => true,
            Minimum | Maximum => !sub.flag(ExclusiveMinimum) && !sub.flag(ExclusiveMaximum),
            Enum | Const => matches!(self.part.form, Form::Symbols(_)),
            Format => sub.checked_format().is_none(),
            UniqueItems => !sub.flag(UniqueItems),
            OneOf => self.are_disjoint(&sub.branches(OneOf).collect::<Vec<_>>()),
            Properties => sub.named(Properties).all(|(_, schema)| schema.truth != Some(false)),
            UnevaluatedProperties => {
                let conjuncts = flattened(&[sub]);
                let is_declared = |name: &str| conjuncts.iter().any(|conjunct| conjunct.property(name).is_some());
                let is_flag = sub.child(keyword).is_some_and(|rest| rest.truth.is_some());
                is_flag && self.part.is_record() && self.part.fields().iter().all(|field| is_declared(&field.name))
            }
            AdditionalProperties => match sub.child(keyword).and_then(|rest| rest.truth) {
                Some(true) => true,
                Some(false) => self.part.fields().iter().all(|field| sub.property(&field.name).is_some()),
                None => {
                    let is_only = self.subs.iter().all(|&other| other == sub || !other.has(keyword));
                    is_only && matches!(self.part.form, Form::Map(_))
                }
            },
            _ => false,
        }
    }

    /// Whether one of these limits the number of members at least as `keyword` of `other` does.
    fn has_size_limit(&self, other: SubschemaRef<'_>, keyword: Keyword) -> bool {
        let is_size = match keyword {
            Keyword::MinItems | Keyword::MaxItems => true,
            Keyword::MinProperties | Keyword::MaxProperties => matches!(self.part.form, Form::Map(_)),
            _ => false,
        };
        is_size && self.subs.iter().any(|sub| sub.limit(keyword) >= other.limit(keyword))
    }

    /// Whether no value of this part fits two of the branches, by its type or by a property that tells them apart.
    fn are_disjoint(&self, branches: &[SubschemaRef<'a>]) -> bool {
        let flat: Vec<_> = branches.iter().map(|&branch| flattened(&[branch])).collect();
        let differ = |left: &[SubschemaRef<'a>], right: &[SubschemaRef<'a>]| {
            let mut required = self.subs.iter().chain(left).chain(right).flat_map(|sub| sub.required());
            !Types::common(left).meets(Types::common(right))
                || lists_other_values(left, right)
                || required.any(|row| {
                    let [left, right] =
                        [left, right].map(|subs| flattened(&member_schemas(subs, Step::Property(&row.name))));
                    !Types::common(&left).meets(Types::common(&right)) || lists_other_values(&left, &right)
                })
        };
        // The values of a part that took one branch all fit that one.
        if let Some(taken) = branches.iter().position(|branch| self.subs.contains(branch)) {
            return flat
                .iter()
                .enumerate()
                .all(|(index, other)| index == taken || differ(&flat[taken], other) || differ(other, &flat[taken]));
        }
        flat.iter()
            .enumerate()
            .all(|(index, left)| flat[..index].iter().all(|right| differ(left, right)))
    }

    fn implication(&self, reader: &Self) -> Implication<'a> {
        Implication::new(Both { reader: reader.graph.root(), writer: self.graph.root() }, None, None)
    }
}

fn has_reference(sub: SubschemaRef<'_>) -> bool {
    let refers =
        |entry: &Entry| entry.target().is_some() || entry.children().any(|id| has_reference(sub.graph.sub(id)));
    sub.entries.iter().any(refers)
}

fn lists_other_values<'a>(left: &[SubschemaRef<'a>], right: &[SubschemaRef<'a>]) -> bool {
    let Some(nodes) = super::cases::listed(left).next() else { return false };
    let mut validator = Validator::new(limits::WITNESS_STEPS, None);
    nodes
        .iter()
        .all(|node| validator.fault(right, None, &node.to_value()).is_some())
}
