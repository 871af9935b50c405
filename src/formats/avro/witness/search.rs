//! Witnesses: messages that the writer can produce and the reader rejects or misreads.

use std::cell::OnceCell;

use super::outside::{self, Outside};
use super::sample::{NoValue, Sample, Sampler, Style};
use crate::base::finding::{Effect, Evidence, Witness};
use crate::formats::avro::Versions;
use crate::formats::avro::codec::encode::Datum;
use crate::formats::avro::codec::resolve::Decoder;
use crate::formats::avro::compat::wording::at_path;
use crate::formats::avro::model::Kind;
use crate::formats::avro::model::resolution::{self, Fault};
use crate::formats::avro::model::trail::{Step, Trail};

/// Builds the witnesses of one pair, which share one budget of steps.
pub(crate) struct Prover<'a> {
    pair: Versions<'a>,
    pub(crate) sampler: Sampler<'a>,
    pub(crate) decoder: Decoder<'a>,
    outside: OnceCell<Option<Outside>>,
}

/// Whether the outside decoder, which is given no logical types, is able to show an effect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Confirm {
    Ask,
    Skip,
}

pub(crate) fn of_rejection(pair: Versions<'_>, trail: &Trail, fault: &Fault, steps: usize) -> Evidence {
    let Step { reader, writer, .. } = trail.step;
    if let (Fault::SeveralMatches(field), Kind::Record(record)) = (fault, &pair.writer[writer].kind) {
        let matched: Vec<usize> = resolution::matches(&pair.reader[reader].fields()[*field], record).collect();
        return match matched[..] {
            [one, other] if one == other => {
                Evidence::Strictness("readers ignore an alias that repeats the name".into())
            }
            _ => Evidence::NotFound,
        };
    }
    let mut prover = Prover::new(pair, steps);
    match prover
        .faulty_value(trail, fault)
        .and_then(|leaf| prover.sampler.message(trail, leaf))
    {
        Ok(message) if prover.decoder.refuses(&message, pair.reader.root, pair.writer.root) => prover
            .rejected(&message, outcome(pair, trail, fault), Confirm::Ask)
            .map_or(Evidence::NotFound, |witness| Evidence::Witness(Box::new(witness))),
        Err(NoValue::Impossible) => Evidence::Strictness("the writer can produce no message with such a value".into()),
        _ => Evidence::NotFound,
    }
}

/// What a reader does about `fault`.
pub(crate) fn outcome(pair: Versions<'_>, trail: &Trail, fault: &Fault) -> String {
    let (ours, theirs) = (&pair.reader[trail.step.reader], &pair.writer[trail.step.writer]);
    let at = at_path(&trail.path(pair));
    match fault {
        Fault::Field(field) | Fault::SeveralMatches(field) => {
            format!("fails, having no value for `{}`", ours.fields()[*field].name.text)
        }
        Fault::Symbols(missing) => {
            let symbol = missing.first().map_or("", |&first| &theirs.symbols()[first].text);
            format!("fails on the symbol `{symbol}`{at}")
        }
        Fault::Name => format!("fails on the name `{}` if it checks names, as Avro specifies", theirs.short_key()),
        Fault::Size => format!("fails on the size of the value{at}"),
        Fault::Type | Fault::NoBranch | Fault::Branches(_) => format!("fails on the type of the value{at}"),
    }
}

impl<'a> Prover<'a> {
    pub(crate) fn new(pair: Versions<'a>, steps: usize) -> Self {
        Self { pair, sampler: Sampler::new(pair.writer, steps), decoder: Decoder::new(pair), outside: OnceCell::new() }
    }

    /// A value of the writer's type at the end of `trail` that runs into `fault`.
    pub(crate) fn faulty_value(&mut self, trail: &Trail, fault: &Fault) -> Sample {
        let writer = trail.step.writer;
        match fault {
            Fault::Symbols(missing) => missing.first().copied().map(Datum::Symbol).ok_or(NoValue::Impossible),
            Fault::Branches(strays) => {
                let branches = self.pair.writer[writer].branches();
                let mut samples = strays.iter().map(|&stray| {
                    let value = self.sampler.value(branches[stray], Style::Telling)?;
                    Ok(Datum::Branch(stray, Box::new(value)))
                });
                samples
                    .find(|sample| *sample != Err(NoValue::Impossible))
                    .unwrap_or(Err(NoValue::Impossible))
            }
            _ => self.sampler.value(writer, Style::Telling),
        }
    }

    pub(crate) fn rejected(&self, message: &Datum, outcome: String, confirm: Confirm) -> Option<Witness> {
        let confirmed = self.outside(confirm).is_some_and(|outside| outside.rejects(message));
        self.witness(message, Effect::Rejected, outcome, confirmed)
    }

    /// `None` if the reader does not get through the message, as beside another break.
    pub(crate) fn misread(&mut self, message: &Datum, outcome: String, confirm: Confirm) -> Option<Witness> {
        let Versions { reader, writer, .. } = self.pair;
        let read = self.decoder.read(message, reader.root, writer.root)?;
        let read_as = Some(read.show(reader, reader.root)?);
        let confirmed = self.outside(confirm).is_some_and(|outside| outside.reads(message, &read));
        Some(Witness { read_as, ..self.witness(message, Effect::Misread, outcome, confirmed)? })
    }

    fn outside(&self, confirm: Confirm) -> Option<&Outside> {
        (confirm == Confirm::Ask)
            .then(|| self.outside.get_or_init(|| Outside::new(self.pair)).as_ref())
            .flatten()
    }

    fn witness(&self, message: &Datum, effect: Effect, outcome: String, confirmed: bool) -> Option<Witness> {
        let writer = self.pair.writer;
        Some(Witness {
            effect,
            type_name: writer[writer.root].named.as_ref().map(|named| named.full.text.to_string()),
            value: message.show(writer, writer.root)?,
            path: Default::default(),
            read_as: None,
            bytes: Some(message.encode()),
            outcome,
            confirmed_by: confirmed.then_some(outside::NAME),
        })
    }
}
