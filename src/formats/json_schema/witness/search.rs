//! Walks a writer and a reader side by side in search of values that only the writer accepts.

use foldhash::HashSet;
use serde_json::Value;

use super::implies::Implication;
use super::sample::{Sampler, undeclared_names};
use super::variant::Variant;
use crate::base::limits;
use crate::formats::json_schema::codec::exemptions::Exemptions;
use crate::formats::json_schema::codec::validate::{Fault, Reason, Validator};
use crate::formats::json_schema::compat::Change;
use crate::formats::json_schema::model::graph::{Step, SubschemaRef};
use crate::formats::json_schema::model::meaning::{Types, flattened, member_schemas};
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};

const DEEPEST: usize = 150;

/// A value that the writer accepts, and why the reader does not.
pub(crate) struct Lead<'a> {
    pub(crate) value: Value,
    pub(crate) fault: Fault<'a>,
    /// The writer's schema for the value that fails.
    pub(crate) writer: Option<SubschemaRef<'a>>,
}

/// Narrows a search to the faults of one change.
#[derive(Clone, Copy)]
pub(crate) enum Focus<'f> {
    Anything,
    Keyword(Keyword),
    Member(&'f Step),
    Missing(&'f str),
}

impl<'f> Focus<'f> {
    pub(crate) fn of(change: &'f Change) -> Self {
        match change {
            Change::Keyword(Keyword::MinContains | Keyword::MaxContains) => Self::Keyword(Keyword::Contains),
            Change::Keyword(keyword) | Change::Dependency(keyword, _) => Self::Keyword(*keyword),
            Change::Required(name) => Self::Missing(name),
            Change::AddedToOpen(step)
            | Change::AddedUncovered(step)
            | Change::RemovedFromClosed(step)
            | Change::RemovedUncovered(step) => Self::Member(step),
            Change::Type
            | Change::PartAdded(_)
            | Change::AlternativeRemoved
            | Change::Combinator
            | Change::Throws(_) => Self::Anything,
        }
    }
}

pub(crate) struct Search<'a> {
    implication: Implication<'a>,
    sampler: Sampler<'a>,
    for_hazards: bool,
    visited: HashSet<(Vec<SubschemaRef<'a>>, Vec<SubschemaRef<'a>>)>,
    depth: usize,
}

/// One value's schemas on both sides, and the leads found for it.
struct Site<'s, 'a> {
    writers: &'s [SubschemaRef<'a>],
    readers: &'s [SubschemaRef<'a>],
    focus: Focus<'s>,
    leads: Vec<Lead<'a>>,
}

impl<'a> Search<'a> {
    /// With `exemptions` it looks for hazards.
    pub(crate) fn new(implication: Implication<'a>, exemptions: Option<&'a Exemptions<'a>>) -> Self {
        // Half of the steps are kept for wrapping what was found into whole messages.
        let sampler = Sampler::new(Validator::new(2 * limits::WITNESS_STEPS, exemptions));
        Self { implication, sampler, for_hazards: exemptions.is_some(), visited: HashSet::default(), depth: 0 }
    }

    /// Leads for a change between `writer` and `reader`, which describe the value that `steps` reach from `outer`.
    pub(crate) fn follow(
        &mut self,
        outer: &[SubschemaRef<'a>],
        steps: &[Step],
        writer: SubschemaRef<'a>,
        reader: SubschemaRef<'a>,
        focus: Focus<'_>,
    ) -> Vec<Lead<'a>> {
        let Some((step, rest)) = steps.split_first() else {
            self.visited.clear();
            let writers = [outer, &[writer]].concat();
            let mut leads = self.explore(&writers, &[reader], focus);
            let tagged: Vec<_> = leads.iter().filter_map(|lead| self.tagged(lead, writer, &writers)).collect();
            leads.extend(tagged);
            return leads;
        };
        let mut leads = Vec::new();
        for variant in Variant::all_of(outer)
            .iter()
            .filter(|variant| variant.types().meets(container(step.borrowed())))
        {
            let step = match step {
                Step::OtherProperty => undeclared_names(variant)
                    .into_iter()
                    .next()
                    .map(|name| Step::Property(name.into())),
                Step::OtherItem => Some(Step::Item(longest_tuple(variant))),
                known => Some(known.clone()),
            };
            let Some(step) = step.filter(|_| self.has_steps() && steps.len() < DEEPEST) else { break };
            let inner = member_schemas(&variant.subs, step.borrowed());
            self.sampler.spend(variant.subs.len());
            for mut lead in if inner.is_empty() {
                Vec::new()
            } else {
                self.follow(&inner, rest, writer, reader, focus)
            } {
                let wrapped = self.sampler.around(variant, step.borrowed(), &lead.value);
                lead.fault.steps.push(step.clone());
                leads.extend(
                    wrapped
                        .filter(|value| self.sampler.validator.accepts(outer, value))
                        .map(|value| Lead { value, ..lead }),
                );
            }
        }
        leads
    }

    /// The lead with the optional constants that `writer` declares. They keep a union's other branches from accepting it.
    fn tagged(&mut self, lead: &Lead<'a>, writer: SubschemaRef<'a>, writers: &[SubschemaRef<'a>]) -> Option<Lead<'a>> {
        let mut object = lead.value.as_object()?.clone();
        let size = object.len();
        for (name, tag) in writer.named(Keyword::Properties).filter(|(_, tag)| tag.has(Keyword::Const)) {
            if !object.contains_key(name)
                && !matches!(&lead.fault.reason, Reason::Missing(_, missing) if &**missing == name)
            {
                object.insert(name.to_owned(), self.sampler.sample(&[tag])?);
            }
        }
        let value = (object.len() > size).then_some(Value::Object(object))?;
        self.sampler.validator.accepts(writers, &value).then(|| Lead {
            value,
            fault: lead.fault.clone(),
            writer: lead.writer,
        })
    }

    /// One lead for each way in which `readers` refuse what `writers` accept.
    pub(crate) fn explore(
        &mut self,
        writers: &[SubschemaRef<'a>],
        readers: &[SubschemaRef<'a>],
        focus: Focus<'_>,
    ) -> Vec<Lead<'a>> {
        if self.depth > DEEPEST
            || !self.has_steps()
            || self.is_safe(writers, readers)
            || !self.visited.insert((writers.to_vec(), readers.to_vec()))
        {
            return Vec::new();
        }
        self.depth += 1;
        let mut site = Site { writers, readers, focus, leads: Vec::new() };
        let theirs = Variant::all_of(readers);
        let hints = theirs.iter().fold(Variant::default(), |hints, variant| hints.and(variant));
        let hints = Variant { subs: flattened(&[hints.subs, hints.avoided].concat()), ..Variant::default() };
        for ours in Variant::all_of(writers) {
            if !self.has_steps() || self.is_safe(&ours.subs, readers) {
                continue;
            }
            for value in self.sampler.probes(&ours, &hints) {
                self.test(&mut site, value, ours.subs.last().copied());
            }
            for theirs in theirs.iter().filter(|theirs| theirs.types().meets(ours.types())) {
                if self.has_steps() {
                    self.explore_variants(&mut site, &ours, theirs);
                }
            }
        }
        self.depth -= 1;
        site.leads
    }

    fn explore_variants(&mut self, site: &mut Site<'_, 'a>, ours: &Variant<'a>, theirs: &Variant<'a>) {
        let both = ours.and(theirs);
        // A value for both may match a second branch of a `oneOf`, and one for a `not` fails it.
        let negated = theirs
            .subs
            .iter()
            .filter_map(|sub| sub.child(Keyword::Not))
            .flat_map(|not| Variant::all_of(&[not]));
        // The writer's side, with only the conditions that bring the reader's `then` to bear.
        let conditions = theirs.subs.iter().filter_map(|sub| sub.child(Keyword::If));
        let conditions: Vec<_> = conditions.filter(|condition| theirs.subs.contains(condition)).collect();
        let met = ours.and(&Variant { subs: flattened(&conditions), ..theirs.clone() });
        for variant in [both.clone(), met.clone()]
            .into_iter()
            .chain(negated.map(|negated| ours.and(&negated)))
        {
            if let Some(value) = self.sampler.sample_of(&variant, site.writers) {
                self.test(site, value, ours.subs.last().copied());
            }
        }
        for step in self.steps_into(site.focus, ours, theirs) {
            let step = step.borrowed();
            let (written, read) = (member_schemas(&ours.subs, step), member_schemas(&theirs.subs, step));
            let is_declared = |variant: &Variant<'_>| matches!(step, Step::Property(name) if variant.subs.iter().any(|sub| sub.property(name).is_some()));
            let added_to_open =
                written.iter().all(|sub| sub.truth == Some(true)) && is_declared(theirs) && !is_declared(ours);
            if self.for_hazards && added_to_open {
                continue;
            }
            for inner in self.explore(&written, &read, Focus::Anything) {
                // Where all else suits the reader too, this member is the one thing that fails.
                for variant in [&both, &met, ours] {
                    let Some(value) = self.wrapped(variant, site.writers, step, &inner.value) else { continue };
                    if self.test(site, value, inner.writer) {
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
            && let Some(Value::Object(mut object)) = self.sampler.sample_of(variant, writers)
        {
            object.insert(name.to_owned(), member.clone());
            return Some(object.into());
        }
        self.sampler.around(variant, step, member)
    }

    fn steps_into(&self, focus: Focus<'_>, ours: &Variant<'a>, theirs: &Variant<'a>) -> Vec<Step> {
        let both = ours.and(theirs);
        let mut steps = match focus {
            Focus::Member(step) => vec![step.clone()],
            Focus::Missing(_) => Vec::new(),
            Focus::Anything | Focus::Keyword(_) => {
                let declared = both
                    .subs
                    .iter()
                    .flat_map(|sub| sub.named(Keyword::Properties))
                    .map(|(name, _)| name.into());
                let names = declared.chain(undeclared_names(&both).into_iter().map(Box::from));
                names
                    .map(Step::Property)
                    .chain((0..=longest_tuple(&both)).map(Step::Item))
                    .collect()
            }
        };
        let (types, mut seen) = (both.types(), HashSet::default());
        steps.retain(|step| types.meets(container(step.borrowed())) && seen.insert(step.clone()));
        steps
    }

    /// Whether only the writer accepts `value`. It becomes a lead if its fault is a new one.
    fn test(&mut self, site: &mut Site<'_, 'a>, value: Value, writer: Option<SubschemaRef<'a>>) -> bool {
        let validator = &mut self.sampler.validator;
        let fault = match site.focus {
            Focus::Anything => validator.fault(site.readers, None, &value),
            Focus::Keyword(keyword) => validator.fault(site.readers, Some(keyword), &value),
            Focus::Missing(name) => missing(site.readers, name, &value),
            Focus::Member(step) => {
                let absent = if let Step::Property(name) = step {
                    missing(site.readers, name, &value)
                } else {
                    None
                };
                absent.or_else(|| member_fault(validator, site.readers, step, &value))
            }
        };
        let Some(fault) = fault.filter(|_| validator.accepts(site.writers, &value)) else { return false };
        let is_known = |lead: &Lead<'_>| lead.fault.sub == fault.sub && lead.fault.reason == fault.reason;
        if site.leads.len() < limits::PROVEN_FINDINGS && !site.leads.iter().any(is_known) {
            site.leads.push(Lead { value, fault, writer });
        }
        true
    }

    fn is_safe(&mut self, writers: &[SubschemaRef<'a>], readers: &[SubschemaRef<'a>]) -> bool {
        readers.iter().all(|&reader| self.implication.implies(writers, reader))
    }

    fn has_steps(&self) -> bool {
        self.sampler.validator.steps_left > limits::WITNESS_STEPS
    }
}

fn missing<'a>(readers: &[SubschemaRef<'a>], name: &str, value: &Value) -> Option<Fault<'a>> {
    let sub = readers.iter().copied().find(|reader| reader.requirement(name).is_some())?;
    let reason = Reason::Missing(Keyword::Required, name.into());
    (!value.as_object()?.contains_key(name)).then_some(Fault { sub, reason, steps: Vec::new(), unseen: None })
}

fn member_fault<'a>(
    validator: &mut Validator<'a>,
    readers: &[SubschemaRef<'a>],
    step: &Step,
    value: &Value,
) -> Option<Fault<'a>> {
    let member = match step {
        Step::Property(name) => value.get(&**name)?,
        Step::Item(index) => value.get(index)?,
        Step::OtherProperty | Step::OtherItem => return None,
    };
    let mut fault = validator.fault(&member_schemas(readers, step.borrowed()), None, member)?;
    fault.steps.push(step.clone());
    Some(fault)
}

fn container(step: Step<&str>) -> Types {
    Types::only(if step.is_property() { Type::Object } else { Type::Array })
}

fn longest_tuple(variant: &Variant<'_>) -> usize {
    variant.subs.iter().map(|sub| sub.tuple_length()).max().unwrap_or(0)
}
