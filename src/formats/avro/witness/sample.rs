//! Makes up small, readable values of a schema.

use foldhash::HashSet;

use crate::base::limits;
use crate::formats::avro::codec::encode::Datum;
use crate::formats::avro::model::logical::{self, Logical};
use crate::formats::avro::model::trail::{Trail, Via};
use crate::formats::avro::model::{Kind, Primitive, Schema, Slot, Type, TypeId};

/// How many values a message may hold, however small its schema.
const SMALL_MESSAGE: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NoValue {
    /// There is none: an empty enum or union, or a record that must hold itself, is in the way.
    Impossible,
    OutOfSteps,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Null, empty or first wherever that can be.
    Least,
    /// Something that one would miss.
    Telling,
}

pub(crate) type Sample = Result<Datum, NoValue>;

pub(crate) struct Sampler<'a> {
    schema: &'a Schema,
    steps_left: usize,
    /// The steps that the message in hand has taken.
    size: usize,
    /// The records being filled. The smallest value of a record never holds that record again.
    open: HashSet<TypeId>,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(schema: &'a Schema, steps: usize) -> Self {
        Self { schema, steps_left: steps, size: 0, open: HashSet::default() }
    }

    pub(crate) fn start_message(&mut self) {
        self.size = 0;
    }

    pub(crate) fn value(&mut self, slot: Slot, style: Style) -> Sample {
        let own = &self.schema[slot];
        self.spend(if let Kind::Fixed(size) = own.kind { 1 + size / 16 } else { 1 })?;
        let mut element = |slot| (style == Style::Telling).then(|| self.value(slot, Style::Least).ok()).flatten();
        match &own.kind {
            Kind::Array(items) => Ok(Datum::Array(element(*items).into_iter().collect())),
            Kind::Map(values) => Ok(Datum::Map(element(*values).map(entry).into_iter().collect())),
            Kind::Union(_) => self.branch(own, style),
            Kind::Record(_) => self.record(slot, None),
            Kind::Enum(enumeration) => {
                let last = enumeration.symbols.len().checked_sub(1).ok_or(NoValue::Impossible)?;
                Ok(Datum::Symbol(if style == Style::Telling { last } else { 0 }))
            }
            _ => Ok(scalar(own, style)),
        }
    }

    /// The least whole message that holds `leaf` at the end of `trail`.
    pub(crate) fn message(&mut self, trail: &Trail, leaf: Datum) -> Sample {
        trail.upwards().try_fold(leaf, |inner, trail| {
            let Some(outer) = trail.parent.as_ref().map(|parent| parent.step.writer) else { return Ok(inner) };
            self.spend(1)?;
            Ok(match trail.step.via {
                Via::Field { writer, .. } => self.record(outer, Some((writer, inner)))?,
                Via::Element if matches!(self.schema[outer].kind, Kind::Map(_)) => Datum::Map(vec![entry(inner)]),
                Via::Element => Datum::Array(vec![inner]),
                Via::WriterBranch(position) => Datum::Branch(position, Box::new(inner)),
                Via::ReaderBranch | Via::Root => inner,
            })
        })
    }

    /// The least record, or the least that has the `given` value in the field at that position.
    pub(crate) fn record(&mut self, slot: Slot, mut given: Option<(usize, Datum)>) -> Sample {
        let is_least = given.is_none();
        if self.open.len() > limits::NESTING {
            return Err(NoValue::OutOfSteps);
        }
        if is_least && !self.open.insert(slot.id) {
            return Err(NoValue::Impossible);
        }
        let fields = self.schema[slot].fields().iter().enumerate();
        let values = fields.map(|(position, field)| match given.take_if(|(at, _)| *at == position) {
            Some((_, value)) => Ok(value),
            None => self.value(field.slot, Style::Least),
        });
        let record = values.collect::<Result<_, _>>().map(Datum::Record);
        self.open.remove(&slot.id);
        record
    }

    fn branch(&mut self, union: &Type, style: Style) -> Sample {
        let schema = self.schema;
        let is_preferred =
            |&(_, &branch): &(usize, &Slot)| schema[branch].is(Primitive::Null) == (style == Style::Least);
        let branches = || union.branches().iter().enumerate();
        self.spend(union.branches().len() / 16)?;
        for (position, &branch) in branches().filter(is_preferred).chain(branches().filter(|it| !is_preferred(it))) {
            match self.value(branch, style) {
                Err(NoValue::Impossible) => {}
                sample => return sample.map(|value| Datum::Branch(position, Box::new(value))),
            }
        }
        Err(NoValue::Impossible)
    }

    fn spend(&mut self, steps: usize) -> Result<(), NoValue> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.size += steps;
        // A message far larger than its schema, as where each level doubles, would show nobody anything.
        if self.steps_left == 0 || self.size > SMALL_MESSAGE + 2 * self.schema.types.len() {
            Err(NoValue::OutOfSteps)
        } else {
            Ok(())
        }
    }
}

fn entry(value: Datum) -> (String, Datum) {
    ("key".to_owned(), value)
}

fn scalar(own: &Type, style: Style) -> Datum {
    let (logical, telling) = (Logical::of(own), style == Style::Telling);
    match (&own.kind, logical) {
        (Kind::Fixed(size), Some(logical)) => Datum::Fixed(logical::unscaled_bytes(logical.example(), Some(*size))),
        (Kind::Fixed(size), None) => Datum::Fixed((b'a'..=b'z').cycle().take(*size).collect()),
        (_, Some(Logical::Uuid)) => Datum::text("123e4567-e89b-12d3-a456-426614174000"),
        (_, Some(logical @ Logical::Decimal { .. })) => Datum::Bytes(logical::unscaled_bytes(logical.example(), None)),
        (_, Some(logical)) => Datum::Integer(logical.example()),
        (Kind::Primitive(Primitive::Boolean), _) => Datum::Boolean(telling),
        (Kind::Primitive(Primitive::Int | Primitive::Long), _) => Datum::Integer(if telling { 2599 } else { 1 }),
        (Kind::Primitive(Primitive::Float), _) => Datum::Float(if telling { 25.5 } else { 1.5 }),
        (Kind::Primitive(Primitive::Double), _) => Datum::Double(if telling { 25.5 } else { 1.5 }),
        (Kind::Primitive(Primitive::Bytes | Primitive::String), _) => Datum::text(if telling { "A1001" } else { "a" }),
        _ => Datum::Null,
    }
}
