//! Makes up small, readable values of a schema.

use foldhash::HashSet;

use crate::base::{Budget, Exhausted, Value, limits};
use crate::formats::avro::model::logical::Logical;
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

impl From<Exhausted> for NoValue {
    fn from(_: Exhausted) -> Self {
        Self::OutOfSteps
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// Null, empty or first wherever that can be.
    Minimal,
    /// Not null, empty or first, so that it shows when the value is lost.
    Noticeable,
}

pub(crate) type Sample = Result<Value, NoValue>;

pub(crate) struct Sampler<'a> {
    schema: &'a Schema,
    budget: Budget,
    /// The steps that the current message has taken.
    message_size: usize,
    /// The records being filled. The smallest value of a record never holds that record again.
    open: HashSet<TypeId>,
}

impl<'a> Sampler<'a> {
    pub(crate) fn new(schema: &'a Schema, steps: usize) -> Self {
        Self { schema, budget: Budget::new(steps, limits::NESTING), message_size: 0, open: HashSet::default() }
    }

    pub(crate) fn start_message(&mut self) {
        self.message_size = 0;
    }

    pub(crate) fn value(&mut self, slot: Slot, style: Style) -> Sample {
        let wanted = &self.schema[slot];
        self.spend(1 + wanted.fixed_size().unwrap_or(0) / 16)?;
        match &wanted.kind {
            Kind::Array(items) => Ok(self.element(*items, style).into_iter().collect()),
            Kind::Map(values) => Ok(Value::Map(self.element(*values, style).map(entry).into_iter().collect())),
            Kind::Union(_) => self.branch(wanted, style),
            Kind::Record(_) => self.record(slot),
            Kind::Enum(enumeration) => {
                let symbols = &enumeration.symbols;
                let symbol = if style == Style::Minimal { symbols.first() } else { symbols.last() };
                Ok(Value::Symbol(symbol.ok_or(NoValue::Impossible)?.text.clone()))
            }
            _ => Ok(scalar(wanted, style)),
        }
    }

    /// The smallest whole message that holds `leaf` at the end of `trail`.
    pub(crate) fn message(&mut self, trail: &Trail, leaf: Value) -> Sample {
        let mut value = leaf;
        for (via, from) in trail.steps_back() {
            self.spend(1)?;
            value = match via {
                Via::Field(positions) => self.record_holding(from.writer, positions.writer, value)?,
                Via::Element if matches!(self.schema[from.writer].kind, Kind::Map(_)) => Value::Map(vec![entry(value)]),
                Via::Element => Value::List(vec![value]),
                Via::WriterBranch(position) => Value::Branch(position, Box::new(value)),
                Via::ReaderBranch | Via::Root => value,
            };
        }
        Ok(value)
    }

    /// The smallest record.
    pub(crate) fn record(&mut self, slot: Slot) -> Sample {
        if !self.open.insert(slot.id) {
            return Err(NoValue::Impossible);
        }
        let record = self.fields(slot, None);
        self.open.remove(&slot.id);
        record
    }

    /// The smallest record that has `value` in the field at `position`.
    pub(crate) fn record_holding(&mut self, slot: Slot, position: usize, value: Value) -> Sample {
        self.fields(slot, Some((position, value)))
    }

    fn fields(&mut self, slot: Slot, mut given: Option<(usize, Value)>) -> Sample {
        self.budget.descend()?;
        let fields = self.schema[slot].fields().iter().enumerate();
        let values = fields.map(|(position, field)| {
            let value = match given.take_if(|(wanted, _)| *wanted == position) {
                Some((_, value)) => value,
                None => self.value(field.slot, Style::Minimal)?,
            };
            Ok((field.name.text.clone(), value))
        });
        let record = values.collect::<Result<_, NoValue>>().map(Value::Record);
        self.budget.ascend();
        record
    }

    fn element(&mut self, slot: Slot, style: Style) -> Option<Value> {
        match style {
            Style::Minimal => None,
            Style::Noticeable => self.value(slot, Style::Minimal).ok(),
        }
    }

    fn branch(&mut self, union: &Type, style: Style) -> Sample {
        let (schema, branches) = (self.schema, union.branches());
        self.spend(branches.len() / 16)?;
        let wants_null = style == Style::Minimal;
        let mut positions: Vec<usize> = (0..branches.len()).collect();
        positions.sort_by_key(|&position| schema[branches[position]].is(Primitive::Null) != wants_null);
        for position in positions {
            match self.value(branches[position], style) {
                Err(NoValue::Impossible) => {}
                sample => return Ok(Value::Branch(position, Box::new(sample?))),
            }
        }
        Err(NoValue::Impossible)
    }

    fn spend(&mut self, steps: usize) -> Result<(), NoValue> {
        self.budget.spend(steps)?;
        self.message_size += steps;
        // A message far larger than its schema, as where each level doubles, would show nobody anything.
        if self.message_size > SMALL_MESSAGE + 2 * self.schema.types.len() {
            return Err(NoValue::OutOfSteps);
        }
        Ok(())
    }
}

fn entry(value: Value) -> (Value, Value) {
    ("key".into(), value)
}

/// `text` as a value of a string or bytes type.
pub(crate) fn text_value(wanted: &Type, text: &str) -> Value {
    if wanted.is(Primitive::String) {
        text.into()
    } else {
        Value::Bytes(text.into())
    }
}

fn scalar(wanted: &Type, style: Style) -> Value {
    if let Some(example) = Logical::of(wanted).and_then(|logical| logical.example(wanted)) {
        return example;
    }
    let (truth, whole, fraction, text) = match style {
        Style::Minimal => (false, 1, 1.5, "a"),
        Style::Noticeable => (true, 2599, 25.5, "A1001"),
    };
    match wanted.kind {
        Kind::Fixed(size) => Value::Bytes((b'a'..=b'z').cycle().take(size).collect()),
        Kind::Primitive(Primitive::Boolean) => Value::Bool(truth),
        Kind::Primitive(Primitive::Int | Primitive::Long) => Value::Integer(whole),
        Kind::Primitive(Primitive::Float) => Value::Float(fraction),
        Kind::Primitive(Primitive::Double) => Value::Double(fraction.into()),
        Kind::Primitive(Primitive::Bytes | Primitive::String) => text_value(wanted, text),
        _ => Value::Null,
    }
}
