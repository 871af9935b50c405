//! Reads a writer's bytes as a reader does, by following a plan. It goes on past a failure, to find every loss.

use super::decode::{Decoder, Read, built};
use super::plan::{self, Action, ActionId, LossId, Plan, RecordPlan};
use crate::base::{Both, PathStep, Side, Value};
use crate::formats::avro::compat::resolution;
use crate::formats::avro::model::{Schema, Slot, Versions};
use crate::formats::codec::{DecodeError, Loss, LossKind, NoCodec, Reading, Resolver, RootType};

pub(crate) struct AvroResolver<'a> {
    writer: &'a Schema,
    plan: Plan,
}

impl<'a> AvroResolver<'a> {
    pub(crate) fn new(schemas: Both<&'a Schema>, root: RootType<'_>) -> Result<Self, NoCodec> {
        let writer = schemas.writer.find(root)?;
        let reader = match root {
            RootType::Main => schemas.reader.root,
            _ => counterpart(schemas, writer).unwrap_or(schemas.reader.root),
        };
        let plan = plan::plan(Versions::new(schemas, Side::Reader), Both { reader, writer })
            .map_err(|_| NoCodec::Unsupported("schemas or defaults that exceed the limits".to_owned()))?;
        Ok(Self { writer: schemas.writer, plan })
    }

    /// The losses that some message may meet. Those without a rule need values that no ordinary message has.
    pub(crate) fn possible_losses(&self) -> &[Loss] {
        &self.plan.losses
    }

    fn reading<const BUILD: bool>(&self, bytes: &[u8]) -> Result<Reading, DecodeError> {
        let mut decoder = Decoder::new(self.writer, bytes);
        let mut met = Vec::new();
        let value = self.run::<BUILD>(0, &mut decoder, &mut met)?;
        met.sort_unstable();
        met.dedup();
        let losses = met.into_iter().map(|loss| self.plan.losses[loss].clone()).collect();
        let mut reading = Reading { value: None, losses, length: decoder.input.offset() };
        if BUILD && !reading.has(LossKind::Fails) {
            reading.value = Some(value);
        }
        Ok(reading)
    }

    fn run<const BUILD: bool>(&self, action: ActionId, decoder: &mut Decoder<'_>, met: &mut Vec<LossId>) -> Read {
        match &self.plan.actions[action] {
            Action::Primitive(primitive) => decoder.primitive::<BUILD>(*primitive),
            Action::Keep(slot) => decoder.value::<BUILD>(*slot),
            Action::Convert { slot, conversion, misread, fails } => {
                let (read, loss) = conversion.apply(decoder.value::<true>(*slot)?);
                match loss {
                    Some(LossKind::Fails) => note(met, *fails),
                    Some(_) => note(met, *misread),
                    None => {}
                }
                Ok(read)
            }
            Action::Skip { slot, loss } => {
                note(met, *loss);
                decoder.value::<false>(*slot)
            }
            Action::Enum(symbols) => {
                let (read, loss) = &symbols[decoder.symbol(symbols.len())?];
                if let Some(loss) = loss {
                    note(met, *loss);
                }
                Ok(built::<BUILD>(|| read.clone()))
            }
            Action::Array(items) => decoder.array::<BUILD>(|decoder| self.run::<BUILD>(*items, decoder, met)),
            Action::Map(values) => decoder.map::<BUILD>(|decoder| self.run::<BUILD>(*values, decoder, met)),
            Action::WriterUnion(branches) => {
                let position = decoder.branch(branches.len())?;
                self.run::<BUILD>(branches[position], decoder, met)
            }
            Action::ReaderBranch(position, inner) => {
                let inner = self.run::<BUILD>(*inner, decoder, met)?;
                Ok(built::<BUILD>(|| Value::Branch(*position, Box::new(inner))))
            }
            Action::Record(record) => self.record::<BUILD>(record, decoder, met),
        }
    }

    fn record<const BUILD: bool>(&self, plan: &RecordPlan, decoder: &mut Decoder<'_>, met: &mut Vec<LossId>) -> Read {
        decoder.enter(plan.values)?;
        for &loss in &plan.losses {
            note(met, loss);
        }
        let mut fields = if BUILD { plan.template.clone() } else { Vec::new() };
        for field in &plan.written {
            let step = || PathStep::Field(field.name.clone());
            let value = self
                .run::<BUILD>(field.action, decoder, met)
                .map_err(|error| error.inside(step()))?;
            if BUILD && let Some(target) = field.target {
                fields[target].1 = value;
            }
        }
        decoder.leave();
        Ok(built::<BUILD>(|| Value::Record(fields)))
    }
}

impl Resolver for AvroResolver<'_> {
    fn read(&self, bytes: &[u8]) -> Result<Reading, DecodeError> {
        self.reading::<true>(bytes)
    }

    fn check(&self, bytes: &[u8]) -> Result<Reading, DecodeError> {
        self.reading::<false>(bytes)
    }
}

/// The items of a list often repeat one loss, which need not be kept for each.
#[inline]
fn note(met: &mut Vec<LossId>, loss: LossId) {
    if met.last() != Some(&loss) {
        met.push(loss);
    }
}

/// The reader's type that is meant for the named type in the writer's `slot`.
fn counterpart(schemas: Both<&Schema>, slot: Slot) -> Option<Slot> {
    let types = |reader: Slot| Both { reader: &schemas.reader[reader], writer: &schemas.writer[slot] };
    let reached = schemas.reader.reached().map(|(reader, _)| reader);
    reached
        .filter(|&reader| resolution::is_counterpart(types(reader)))
        .min_by_key(|&reader| !resolution::full_names_match(types(reader)))
}
