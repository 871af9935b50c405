//! Walks a writer and a reader side by side in search of values that only the writer accepts.

use foldhash::HashSet;

use super::implies::Implication;
use super::sample::{Sampler, undeclared_names};
use super::variant::Variant;
use crate::base::{Both, Value, limits};
use crate::formats::json_schema::codec::fault::{Fault, Reason};
use crate::formats::json_schema::codec::rejected::AlreadyRejected;
use crate::formats::json_schema::codec::validate::Validator;
use crate::formats::json_schema::compat::Aspect;
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::meaning::{Types, flattened, member_schemas};
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};

const DEEPEST: usize = 150;

/// A value that the writer accepts, and why the reader does not.
pub(crate) struct Lead<'a> {
    pub(crate) value: Value,
    pub(crate) fault: Fault<'a>,
    /// The writer's schema for the value that fails.
    pub(crate) writer: Option<SubschemaRef<'a>>,
}

/// All the schemas that apply to one value, on each side.
type Schemas<'s, 'a> = Both<&'s [SubschemaRef<'a>]>;

pub(crate) struct Search<'a> {
    implication: Implication<'a>,
    sampler: Sampler<'a>,
    visited: HashSet<Both<Vec<SubschemaRef<'a>>>>,
    depth: usize,
}

/// One value's schemas, and the leads found for it.
struct Site<'s, 'a> {
    schemas: Schemas<'s, 'a>,
    /// Only faults in this part of the reader count.
    aspect: &'s Aspect,
    leads: Vec<Lead<'a>>,
}

impl<'a> Search<'a> {
    /// With `rejected` it looks for hazards.
    pub(crate) fn new(implication: Implication<'a>, rejected: Option<&'a AlreadyRejected<'a>>) -> Self {
        // Half of the steps are kept for wrapping what was found into whole messages.
        let sampler = Sampler::new(Validator::new(2 * limits::WITNESS_STEPS, rejected));
        Self { implication, sampler, visited: HashSet::default(), depth: 0 }
    }

    /// Leads for a conflict between `subs`, which describe the value that `steps` reach from the writer's `outer`.
    pub(crate) fn follow(
        &mut self,
        outer: &[SubschemaRef<'a>],
        steps: &[Step],
        subs: Both<SubschemaRef<'a>>,
        aspect: &Aspect,
    ) -> Vec<Lead<'a>> {
        let Some((step, rest)) = steps.split_first() else {
            self.visited.clear();
            let writers = [outer, &[subs.writer]].concat();
            let mut leads = self.explore(Both { reader: &[subs.reader], writer: &writers }, aspect);
            let tagged: Vec<_> = leads
                .iter()
                .filter_map(|lead| self.tagged(lead, subs.writer, &writers))
                .collect();
            leads.extend(tagged);
            return leads;
        };
        let mut leads = Vec::new();
        for variant in Variant::all_of(outer)
            .iter()
            .filter(|variant| variant.types().meets(container(step)))
        {
            let step = match step {
                Step::OtherProperty => undeclared_names(variant)
                    .first()
                    .map(|name| Step::Property(name.as_str().into())),
                Step::OtherItem => Some(Step::Item(longest_tuple(variant))),
                known => Some(known.clone()),
            };
            let Some(step) = step else { break };
            if !self.has_steps() || steps.len() >= DEEPEST {
                break;
            }
            let step = step.borrowed();
            let inner = member_schemas(&variant.subs, step);
            self.sampler.spend(variant.subs.len());
            if inner.is_empty() {
                continue;
            }
            for lead in self.follow(&inner, rest, subs, aspect) {
                if let Some(value) = self.sampler.around(variant, step, &lead.value)
                    && self.sampler.validator.accepts(outer, &value)
                {
                    leads.push(Lead { value, fault: lead.fault.inside(step), writer: lead.writer });
                }
            }
        }
        leads
    }

    /// The lead with the optional constants that `writer` declares. They keep a union's other branches from accepting it.
    fn tagged(&mut self, lead: &Lead<'a>, writer: SubschemaRef<'a>, writers: &[SubschemaRef<'a>]) -> Option<Lead<'a>> {
        let Value::Record(properties) = &lead.value else { return None };
        let mut tags = Vec::new();
        for (name, tag) in writer.named(Keyword::Properties).filter(|(_, tag)| tag.has(Keyword::Const)) {
            let must_be_absent = matches!(&lead.fault.reason, Reason::Missing(_, missing) if &**missing == name);
            if lead.value.field(name).is_none() && !must_be_absent {
                tags.push((name.into(), self.sampler.sample(&[tag])?));
            }
        }
        let value = Value::Record([&properties[..], &tags].concat());
        if tags.is_empty() || !self.sampler.validator.accepts(writers, &value) {
            return None;
        }
        Some(Lead { value, fault: lead.fault.clone(), writer: lead.writer })
    }

    /// One lead for each way in which the reader refuses what the writer accepts.
    pub(crate) fn explore(&mut self, schemas: Schemas<'_, 'a>, aspect: &Aspect) -> Vec<Lead<'a>> {
        if self.depth > DEEPEST
            || !self.has_steps()
            || self.is_safe(schemas)
            || !self.visited.insert(schemas.map(<[_]>::to_vec))
        {
            return Vec::new();
        }
        self.depth += 1;
        let mut site = Site { schemas, aspect, leads: Vec::new() };
        let readers = Variant::all_of(schemas.reader);
        let (subs, avoided) =
            (readers.iter().flat_map(|reader| &reader.subs), readers.iter().flat_map(|reader| &reader.avoided));
        let hints = Variant::of(&subs.chain(avoided).copied().collect::<Vec<_>>());
        for writer in &Variant::all_of(schemas.writer) {
            if !self.has_steps() || self.is_safe(Both { writer: &writer.subs, ..schemas }) {
                continue;
            }
            for value in self.sampler.probes(writer, &hints) {
                self.test(&mut site, value, writer.subs.last().copied());
            }
            for reader in readers.iter().filter(|reader| reader.types().meets(writer.types())) {
                if self.has_steps() {
                    self.explore_variants(&mut site, Both { reader, writer });
                }
            }
        }
        self.depth -= 1;
        site.leads
    }

    fn explore_variants(&mut self, site: &mut Site<'_, 'a>, variants: Both<&Variant<'a>>) {
        let Both { reader, writer } = variants;
        let shared = writer.and(reader);
        // The writer's side, with only the conditions that bring the reader's `then` to bear.
        let conditions = reader.subs.iter().filter_map(|sub| sub.child(Keyword::If));
        let conditions: Vec<_> = conditions.filter(|condition| reader.subs.contains(condition)).collect();
        let met = writer.and(&Variant { subs: flattened(&conditions), ..reader.clone() });
        // A value for both may match a second branch of a `oneOf`, and one for a `not` fails it.
        let negated = reader
            .subs
            .iter()
            .filter_map(|sub| sub.child(Keyword::Not))
            .flat_map(|not| Variant::all_of(&[not]));
        for variant in [shared.clone(), met.clone()]
            .into_iter()
            .chain(negated.map(|negated| writer.and(&negated)))
        {
            if let Some(value) = self.sampler.sample_of(&variant, site.schemas.writer) {
                self.test(site, value, writer.subs.last().copied());
            }
        }
        for step in steps_into(site.aspect, &shared) {
            let step = step.borrowed();
            let inner = variants.map(|variant| member_schemas(&variant.subs, step));
            let is_added_to_open = inner.writer.iter().all(|sub| sub.truth == Some(true))
                && matches!(step, Step::Property(name) if reader.declares(name) && !writer.declares(name));
            if self.implication.overlooks_additions() && is_added_to_open
                || self.implication.is_never_sent(&writer.subs, step)
            {
                continue;
            }
            for lead in self.explore(inner.as_ref().map(Vec::as_slice), &Aspect::Whole) {
                // Where all else suits the reader too, this member is the one thing that fails.
                for variant in [&shared, &met, writer] {
                    let Some(value) = self.wrapped(variant, site.schemas.writer, step, &lead.value) else { continue };
                    if self.test(site, value, lead.writer) {
                        break;
                    }
                }
            }
        }
    }

    /// A value of `variant` around `member`. It starts from a sample where the variant has a condition to fail.
    fn wrapped(
        &mut self,
        variant: &Variant<'a>,
        writers: &[SubschemaRef<'a>],
        step: Step<&str>,
        member: &Value,
    ) -> Option<Value> {
        if let Step::Property(name) = step
            && !variant.avoided.is_empty()
            && let Some(Value::Record(mut properties)) = self.sampler.sample_of(variant, writers)
        {
            properties.retain(|(other, _)| &**other != name);
            properties.push((name.into(), member.clone()));
            return Some(Value::Record(properties));
        }
        self.sampler.around(variant, step, member)
    }

    /// Whether only the writer accepts `value`. It becomes a lead if its fault is a new one.
    fn test(&mut self, site: &mut Site<'_, 'a>, value: Value, writer: Option<SubschemaRef<'a>>) -> bool {
        let (validator, readers) = (&mut self.sampler.validator, site.schemas.reader);
        let fault = match site.aspect {
            Aspect::Whole => validator.fault(readers, None, &value),
            Aspect::Keyword(keyword) => validator.fault(readers, Some(*keyword), &value),
            Aspect::Requirement(name) => missing(readers, name, &value),
            Aspect::Member(step) => member_fault(validator, readers, step.borrowed(), &value),
        };
        let Some(fault) = fault else { return false };
        if !validator.accepts(site.schemas.writer, &value) {
            return false;
        }
        let is_known = |lead: &Lead<'_>| lead.fault.sub == fault.sub && lead.fault.reason == fault.reason;
        if site.leads.len() < limits::PROVEN_FINDINGS && !site.leads.iter().any(is_known) {
            site.leads.push(Lead { value, fault, writer });
        }
        true
    }

    fn is_safe(&mut self, schemas: Schemas<'_, 'a>) -> bool {
        schemas
            .reader
            .iter()
            .all(|&reader| self.implication.implies(schemas.writer, reader))
    }

    fn has_steps(&self) -> bool {
        self.sampler.validator.budget.steps_left() > limits::WITNESS_STEPS
    }
}

/// The members of a value of `variant` in which a fault of `aspect` may lie.
fn steps_into(aspect: &Aspect, variant: &Variant<'_>) -> Vec<Step> {
    let mut steps = match aspect {
        Aspect::Member(step) => vec![step.clone()],
        Aspect::Requirement(_) => Vec::new(),
        Aspect::Whole | Aspect::Keyword(_) => {
            let known = variant.declared_names().chain(variant.required_names()).map(Box::from);
            let names = known.chain(undeclared_names(variant).into_iter().map(Box::from));
            names
                .map(Step::Property)
                .chain((0..=longest_tuple(variant)).map(Step::Item))
                .collect()
        }
    };
    let (types, mut seen) = (variant.types(), HashSet::default());
    steps.retain(|step| types.meets(container(step)) && seen.insert(step.clone()));
    steps
}

fn missing<'a>(readers: &[SubschemaRef<'a>], name: &str, value: &Value) -> Option<Fault<'a>> {
    if !matches!(value, Value::Record(_)) || value.field(name).is_some() {
        return None;
    }
    let sub = readers.iter().copied().find(|reader| reader.requirement(name).is_some())?;
    Some(Fault::new(sub, Reason::Missing(Keyword::Required, name.into())))
}

fn member_fault<'a>(
    validator: &mut Validator<'a>,
    readers: &[SubschemaRef<'a>],
    step: Step<&str>,
    value: &Value,
) -> Option<Fault<'a>> {
    match (step.follow(value), step) {
        (Some(member), _) => Some(validator.fault(&member_schemas(readers, step), None, member)?.inside(step)),
        (None, Step::Property(name)) => missing(readers, name, value),
        (None, _) => None,
    }
}

fn container(step: &Step) -> Types {
    Types::only(if step.is_property() { Type::Object } else { Type::Array })
}

fn longest_tuple(variant: &Variant<'_>) -> usize {
    variant.subs.iter().map(|sub| sub.tuple_length()).max().unwrap_or(0)
}
