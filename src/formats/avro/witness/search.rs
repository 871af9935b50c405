//! Finds a message for a finding. It is shown only if the resolver, reading its bytes, has the claimed effect.

use std::cell::OnceCell;

use super::outside::{self, Outside};
use super::sample::{NoValue, Sample, Sampler, Style};
use crate::base::finding::{Effect, Evidence, Witness};
use crate::base::{Both, SchemaPath, Value};
use crate::formats::avro::codec::{AvroCodec, AvroResolver};
use crate::formats::avro::compat::messages::at_path;
use crate::formats::avro::compat::resolution;
use crate::formats::avro::model::cause::Fault;
use crate::formats::avro::model::trail::Trail;
use crate::formats::avro::model::{Kind, Versions};
use crate::formats::codec::{Codec, LossKind, Reading, Resolver, RootType};

/// Builds the witnesses of one pair, which share one budget of steps.
pub(crate) struct Prover<'a> {
    pair: Versions<'a>,
    pub(crate) sampler: Sampler<'a>,
    resolver: OnceCell<Option<AvroResolver<'a>>>,
    outside: OnceCell<Option<Outside>>,
}

/// What the reader is said to do with one value.
pub(crate) struct Claim {
    /// A value of the writer's type at the end of a trail.
    pub(crate) value: Value,
    pub(crate) effect: Effect,
    /// As in [`Witness`].
    pub(crate) path: SchemaPath,
    pub(crate) outcome: String,
    pub(crate) shown_by: ShownBy,
}

/// Which readers have a claim's effect, and so can check it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ShownBy {
    AnyReader,
    /// It depends on logical types or on how aliases are applied, which the outside decoder does differently.
    Java,
    /// Python's `avro` library, which is not modelled.
    Python,
}

pub(crate) fn for_rejection(pair: Versions<'_>, trail: &Trail, fault: &Fault, steps: usize) -> Evidence {
    if let Fault::SeveralMatches(field) = fault {
        return for_several_matches(pair, trail, *field);
    }
    let mut prover = Prover::new(pair, steps);
    let unreachable = || Evidence::Strictness("the writer can produce no message with such a value".into());
    let claim = match prover.fault_claim(trail, fault) {
        Ok(claim) => claim,
        Err(NoValue::Impossible) => return unreachable(),
        Err(NoValue::OutOfSteps) => return Evidence::NotFound,
    };
    match prover.prove(trail, claim) {
        Ok(Some(witness)) => Evidence::Witness(Box::new(witness)),
        // Only this way to the value is known to be closed, unless the writer has no message at all.
        Err(NoValue::Impossible)
            if prover.sampler.value(pair.writer.root, Style::Minimal) == Err(NoValue::Impossible) =>
        {
            unreachable()
        }
        Ok(None) | Err(_) => Evidence::NotFound,
    }
}

/// Readers differ on a field that matches two others, so there is no witness to stand behind.
fn for_several_matches(pair: Versions<'_>, trail: &Trail, position: usize) -> Evidence {
    let records = pair.types(trail.slots);
    let Kind::Record(writer) = &records.writer.kind else { return Evidence::NotFound };
    let sources: Vec<usize> = resolution::matching_fields(&records.reader.fields()[position], writer).collect();
    match sources[..] {
        [one, other] if one == other => Evidence::Strictness("readers ignore an alias that repeats the name".into()),
        _ => Evidence::NotFound,
    }
}

impl<'a> Prover<'a> {
    pub(crate) fn new(pair: Versions<'a>, steps: usize) -> Self {
        Self { pair, sampler: Sampler::new(pair.writer, steps), resolver: OnceCell::new(), outside: OnceCell::new() }
    }

    /// That the reader fails on `fault`, which lies at the end of `trail`.
    pub(crate) fn fault_claim(&mut self, trail: &Trail, fault: &Fault) -> Result<Claim, NoValue> {
        let Both { reader, writer } = self.pair.types(trail.slots);
        let at = at_path(trail.path(self.pair));
        let mut path = trail.path_in_message(self.pair);
        let value = self.value_with_fault(trail, fault)?;
        let outcome = match fault {
            Fault::Field(position) | Fault::SeveralMatches(position) => {
                let name = &reader.fields()[*position].name.text;
                path = path.field(name.clone());
                format!("fails, having no value for `{name}`")
            }
            Fault::Symbols(_) => format!("fails on the symbol `{}`{at}", value.key_text()),
            Fault::Name => format!("fails on the name `{}` if it checks names, as Avro specifies", writer.short_key()),
            Fault::Size => format!("fails on the size of the value{at}"),
            Fault::Type | Fault::NoBranch | Fault::Branches(_) => format!("fails on the type of the value{at}"),
        };
        Ok(Claim { value, effect: Effect::Rejected, path, outcome, shown_by: ShownBy::AnyReader })
    }

    fn value_with_fault(&mut self, trail: &Trail, fault: &Fault) -> Sample {
        let writer = &self.pair.writer[trail.slots.writer];
        match fault {
            Fault::Symbols(missing) => {
                let &first = missing.first().ok_or(NoValue::Impossible)?;
                Ok(Value::Symbol(writer.symbols()[first].text.clone()))
            }
            Fault::Branches(unread) => {
                for &position in unread {
                    match self.sampler.value(writer.branches()[position], Style::Noticeable) {
                        Err(NoValue::Impossible) => {}
                        sample => return Ok(Value::Branch(position, Box::new(sample?))),
                    }
                }
                Err(NoValue::Impossible)
            }
            _ => self.sampler.value(trail.slots.writer, Style::Noticeable),
        }
    }

    /// `Ok(None)` if the message does not have the claimed effect, as when another break stops the reader first.
    pub(crate) fn prove(&mut self, trail: &Trail, mut claim: Claim) -> Result<Option<Witness>, NoValue> {
        let message = self.sampler.message(trail, std::mem::take(&mut claim.value))?;
        Ok(self.witness(&message, claim))
    }

    fn witness(&self, message: &Value, claim: Claim) -> Option<Witness> {
        let codecs = self.pair.schemas().map(AvroCodec::new);
        let bytes = codecs.writer.encode(message).ok()?;
        let read = match claim.effect {
            Effect::Misread => Some(self.read(&bytes)?.value?),
            Effect::Rejected if claim.shown_by == ShownBy::Python || self.read(&bytes)?.has(LossKind::Fails) => None,
            Effect::Rejected => return None,
        };
        let is_confirmed = claim.shown_by == ShownBy::AnyReader && self.confirms(message, &bytes, read.as_ref());
        Some(Witness {
            effect: claim.effect,
            type_name: codecs.writer.type_name(),
            value: codecs.writer.show(message).to_json(),
            path: claim.path,
            read_as: read.map(|read| codecs.reader.show(&read).to_json()),
            bytes: Some(bytes),
            outcome: claim.outcome,
            confirmed_by: is_confirmed.then_some(outside::NAME),
        })
    }

    fn read(&self, bytes: &[u8]) -> Option<Reading> {
        let resolver = self
            .resolver
            .get_or_init(|| AvroResolver::new(self.pair.schemas(), RootType::Main).ok());
        resolver.as_ref()?.read(bytes).ok()
    }

    /// Whether the outside decoder also reads the message as `read`, or also fails where that is `None`.
    fn confirms(&self, message: &Value, bytes: &[u8], read: Option<&Value>) -> bool {
        if !Outside::can_take(message) || !read.is_none_or(Outside::can_take) {
            return false;
        }
        let Some(outside) = self.outside.get_or_init(|| Outside::new(self.pair.schemas())) else { return false };
        match read {
            Some(read) => {
                let predicted = AvroCodec::new(self.pair.reader).encode(read);
                predicted.is_ok_and(|predicted| outside.reads_as(bytes, &predicted))
            }
            None => outside.rejects(bytes),
        }
    }
}
