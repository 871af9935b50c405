//! Writes a value as a schema's bytes. Nothing is rounded or cut to make it fit.

use std::borrow::Cow;

use super::defaults::default_of;
use super::traced::Traced;
use crate::base::{Budget, Exhausted, Name, PathStep, Value, limits};
use crate::formats::avro::model::logical::{self, Logical};
use crate::formats::avro::model::{Kind, Primitive, Record, Schema, Slot, Type, Union};
use crate::formats::codec::{EncodeError, EncodeErrorKind};

type Error = Box<Traced<EncodeErrorKind>>;

pub(super) fn encode(schema: &Schema, root: Slot, value: &Value) -> Result<Vec<u8>, EncodeError> {
    let budget = Budget::new(limits::COMPARISON_STEPS, limits::NESTING);
    let mut encoder = Encoder { schema, out: Vec::new(), budget, trials: 0 };
    match encoder.value(root, value) {
        Ok(()) => Ok(encoder.out),
        Err(error) => Err(EncodeError { path: error.path(), kind: error.kind }),
    }
}

struct Encoder<'a> {
    schema: &'a Schema,
    out: Vec<u8>,
    /// Its steps pay for the work that the value's size does not bound: defaults, and branches tried in vain.
    budget: Budget,
    /// How many values have been tried so far.
    trials: usize,
}

impl Encoder<'_> {
    fn value(&mut self, slot: Slot, value: &Value) -> Result<(), Error> {
        self.trials += 1;
        let expected = &self.schema[slot];
        match (&expected.kind, value.without_branch()) {
            (Kind::Union(union), _) => self.union(slot, union, value),
            (Kind::Record(record), Value::Record(fields)) => self.nested(|encoder| encoder.record(record, fields)),
            (Kind::Array(slot), Value::List(items)) => self.nested(|encoder| encoder.array(*slot, items)),
            (Kind::Map(slot), Value::Map(entries)) => {
                let entries = entries.iter().map(|(key, value)| (key_bytes(key), value));
                self.nested(|encoder| encoder.map(*slot, entries))
            }
            (Kind::Map(slot), Value::Record(members)) => {
                let entries = members.iter().map(|(key, value)| (Cow::from(key.as_bytes()), value));
                self.nested(|encoder| encoder.map(*slot, entries))
            }
            (_, value) => self.scalar(expected, value).ok_or_else(|| self.mismatch(slot)),
        }
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        self.budget.descend().map_err(exceeded)?;
        let written = write(self);
        self.budget.ascend();
        written
    }

    /// `None` if the value does not fit.
    fn scalar(&mut self, expected: &Type, value: &Value) -> Option<()> {
        match (&expected.kind, value) {
            (Kind::Primitive(Primitive::Null), Value::Null) => {}
            (Kind::Primitive(Primitive::Boolean), Value::Bool(truth)) => self.out.push(u8::from(*truth)),
            (Kind::Primitive(Primitive::Int), Value::Integer(number)) => self.long(i32::try_from(*number).ok()?.into()),
            (Kind::Primitive(Primitive::Long), Value::Integer(number)) => self.long(i64::try_from(*number).ok()?),
            (Kind::Primitive(Primitive::Float), _) => self.out.extend(float(value)?.to_le_bytes()),
            (Kind::Primitive(Primitive::Double), _) => self.out.extend(double(value)?.to_le_bytes()),
            (Kind::Primitive(Primitive::Bytes | Primitive::String), Value::Bytes(bytes)) => self.bytes(bytes),
            (Kind::Primitive(Primitive::String), _) => self.bytes(text_of(value)?.as_bytes()),
            // Avro promotes a string to bytes.
            (Kind::Primitive(Primitive::Bytes), Value::String(text)) => self.bytes(text.as_bytes()),
            (Kind::Fixed(size), Value::Bytes(bytes)) if bytes.len() == *size => self.out.extend(bytes),
            (Kind::Enum(enumeration), _) => self.count(enumeration.position(text_of(value)?)?),
            _ => return None,
        }
        Some(())
    }

    fn record(&mut self, record: &Record, given: &[(Name, Value)]) -> Result<(), Error> {
        self.trials += record.fields.len();
        let mut values = vec![None; record.fields.len()];
        for (name, value) in given {
            let unknown = || Traced::new(EncodeErrorKind::UnknownField).inside(PathStep::Field(name.clone()));
            values[record.position(name).ok_or_else(unknown)?] = Some(value);
        }
        for (field, value) in record.fields.iter().zip(values) {
            let written = match value {
                Some(value) => self.value(field.slot, value),
                None => match default_of(self.schema, field, &mut self.budget) {
                    Some(default) => self.value(field.slot, &default),
                    None if self.budget.is_spent() => Err(exceeded(Exhausted::Steps)),
                    None => Err(Traced::new(EncodeErrorKind::MissingField)),
                },
            };
            written.map_err(|error| error.inside(PathStep::Field(field.name.text.clone())))?;
        }
        Ok(())
    }

    fn array(&mut self, slot: Slot, items: &[Value]) -> Result<(), Error> {
        if !items.is_empty() {
            self.count(items.len());
        }
        for (index, item) in items.iter().enumerate() {
            self.value(slot, item).map_err(|error| error.inside(PathStep::Item(index)))?;
        }
        self.count(0);
        Ok(())
    }

    fn map<'v>(
        &mut self,
        slot: Slot,
        entries: impl ExactSizeIterator<Item = (Cow<'v, [u8]>, &'v Value)>,
    ) -> Result<(), Error> {
        if entries.len() > 0 {
            self.count(entries.len());
        }
        for (key, value) in entries {
            self.bytes(&key);
            let step = || PathStep::Key(String::from_utf8_lossy(&key).into());
            self.value(slot, value).map_err(|error| error.inside(step()))?;
        }
        self.count(0);
        Ok(())
    }

    /// Where no branch fits, the error is that of the branch which went furthest into the value.
    fn union(&mut self, slot: Slot, union: &Union, value: &Value) -> Result<(), Error> {
        let mut deepest: Option<Error> = None;
        for position in candidates(self.schema, union, value) {
            let (length, trials) = (self.out.len(), self.trials);
            self.count(position);
            let Err(error) = self.value(union.branches[position], value.without_branch()) else { return Ok(()) };
            if matches!(error.kind, EncodeErrorKind::Limit(_)) {
                return Err(error);
            }
            self.out.truncate(length);
            self.budget.spend(self.trials - trials).map_err(exceeded)?;
            if error.depth() > deepest.as_ref().map_or(0, |deepest| deepest.depth()) {
                deepest = Some(error);
            }
        }
        Err(deepest.unwrap_or_else(|| self.mismatch(slot)))
    }

    fn long(&mut self, number: i64) {
        let mut zigzag = ((number << 1) ^ (number >> 63)).cast_unsigned();
        while zigzag >= 0x80 {
            self.out.push(zigzag as u8 | 0x80);
            zigzag >>= 7;
        }
        self.out.push(zigzag as u8);
    }

    fn count(&mut self, count: usize) {
        self.long(count as i64);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.out.extend(bytes);
    }

    fn mismatch(&self, slot: Slot) -> Error {
        let expected = match Logical::of(&self.schema[slot]) {
            Some(_) => logical::label(&self.schema[slot]),
            None => self.schema.describe(slot),
        };
        Traced::new(EncodeErrorKind::Mismatch { expected })
    }
}

/// The branches to try, in order.
fn candidates<'a>(schema: &'a Schema, union: &'a Union, value: &'a Value) -> impl Iterator<Item = usize> {
    let stated = match value {
        Value::Branch(position, _) if *position < union.branches.len() => Some(*position),
        _ => None,
    };
    let ranked = [Fit::Natural, Fit::Converted].into_iter().flat_map(move |wanted| {
        let positions = 0..union.branches.len();
        positions.filter(move |&position| fit(&schema[union.branches[position]], value.without_branch()) == wanted)
    });
    stated.into_iter().chain(ranked)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    Natural,
    /// The value would come back as another kind, so this branch is tried last.
    Converted,
    Never,
}

fn fit(branch: &Type, value: &Value) -> Fit {
    match (branch.primitive(), value) {
        (Some(Primitive::Null), Value::Null) => Fit::Natural,
        (Some(Primitive::Null), _) | (_, Value::Null) => Fit::Never,
        (Some(Primitive::Float), Value::Integer(_) | Value::Decimal(_) | Value::Double(_) | Value::String(_))
        | (Some(Primitive::Double), Value::Integer(_) | Value::Float(_) | Value::String(_))
        | (Some(Primitive::String), Value::Bytes(_) | Value::Symbol(_))
        | (Some(Primitive::Bytes), Value::String(_) | Value::Integer(_) | Value::Decimal(_)) => Fit::Converted,
        _ => Fit::Natural,
    }
}

/// Digits stand for the nearest float; any other number must be kept exactly.
fn float(value: &Value) -> Option<f32> {
    match value {
        Value::Float(number) => Some(*number),
        Value::Decimal(digits) => digits.parse().ok().filter(|number: &f32| number.is_finite()),
        _ => {
            let wide = double(value)?;
            (wide.is_nan() || f64::from(wide as f32) == wide).then_some(wide as f32)
        }
    }
}

fn double(value: &Value) -> Option<f64> {
    match value {
        Value::Double(number) => Some(*number),
        Value::Float(number) => Some((*number).into()),
        Value::Decimal(digits) => digits.parse().ok().filter(|number: &f64| number.is_finite()),
        Value::Integer(number) => (*number as f64 as i128 == *number).then_some(*number as f64),
        _ => None,
    }
}

fn text_of(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) => Some(text),
        Value::Symbol(name) => Some(name),
        _ => None,
    }
}

fn key_bytes(key: &Value) -> Cow<'_, [u8]> {
    match key {
        Value::String(text) => text.as_bytes().into(),
        Value::Bytes(bytes) => bytes.into(),
        other => other.key_text().into_bytes().into(),
    }
}

fn exceeded(limit: Exhausted) -> Error {
    Traced::new(EncodeErrorKind::Limit(limit))
}
