//! What becomes of a primitive or fixed value when the reader's type, or its logical type, is not the writer's.

use super::decode;
use crate::base::{Both, Rule, Value};
use crate::formats::avro::model::logical::Logical;
use crate::formats::avro::model::{Primitive, Type};
use crate::formats::codec::LossKind;
use crate::rules::avro as rules;

pub(crate) struct Conversion {
    /// `None` for a fixed.
    primitives: Both<Option<Primitive>>,
    logicals: Both<Option<Logical>>,
}

impl Conversion {
    /// `types` are counterparts. `None` where the reader takes the value as it is.
    pub(crate) fn between(types: Both<&Type>) -> Option<Self> {
        let (primitives, logicals) = (types.map(Type::primitive), types.map(Logical::of));
        let is_same = primitives.reader == primitives.writer && logicals.reader == logicals.writer;
        if is_same { None } else { Some(Self { primitives, logicals }) }
    }

    /// The hazard that it is, if an ordinary value can come out changed.
    pub(crate) fn rule(&self) -> Option<Rule> {
        if self.changes_meaning() {
            Some(rules::LOGICAL_TYPE_CHANGED)
        } else if self.lost_value().is_some() {
            Some(rules::LOSSY_PROMOTION)
        } else {
            None
        }
    }

    /// Giving a plain number a unit or taking it away keeps the number, and a UUID is still text.
    pub(crate) fn changes_meaning(&self) -> bool {
        match (self.logicals.reader, self.logicals.writer) {
            (Some(Logical::Decimal { scale: read, .. }), Some(Logical::Decimal { scale: written, .. })) => {
                read != written
            }
            (Some(Logical::Decimal { .. }), _) | (_, Some(Logical::Decimal { .. })) => true,
            (Some(Logical::Uuid), None) => self.primitives.reader == Some(Primitive::String),
            (Some(read), Some(written)) => read.is_temporal() && read != written,
            _ => false,
        }
    }

    /// A value of the writer's that the promotion does not keep.
    pub(crate) fn lost_value(&self) -> Option<Value> {
        match (self.primitives.writer?, self.primitives.reader?, self.logicals.writer) {
            // Days and times of day are too small to be rounded.
            (Primitive::Int, Primitive::Float, Some(Logical::Date))
            | (Primitive::Long, Primitive::Double, Some(Logical::Time { .. })) => None,
            (Primitive::Int | Primitive::Long, Primitive::Float, _) => Some(Value::Integer((1 << 24) + 1)),
            (Primitive::Long, Primitive::Double, _) => Some(Value::Integer((1 << 53) + 1)),
            (Primitive::Bytes, Primitive::String, _) => Some(Value::Bytes(vec![0xFF, 0xFE])),
            _ => None,
        }
    }

    /// What Java's reader gives, and whether that is a loss.
    pub(crate) fn apply(&self, written: Value) -> (Value, Option<LossKind>) {
        let keeps_meaning = !self.changes_meaning() || self.means_the_same(&written);
        let (read, is_exact) = self.promote(written);
        let loss = if self.logicals.reader.is_some_and(|logical| !logical.accepts(&read)) {
            Some(LossKind::Fails)
        } else if is_exact && keeps_meaning {
            None
        } else {
            Some(LossKind::Misread)
        };
        (read, loss)
    }

    /// The value in the reader's base type, and whether it is still the same.
    fn promote(&self, written: Value) -> (Value, bool) {
        match (written, self.primitives.reader) {
            (Value::Integer(number), Some(Primitive::Float)) => {
                let rounded = number as i64 as f32;
                (Value::Float(rounded), rounded as i128 == number)
            }
            (Value::Integer(number), Some(Primitive::Double)) => {
                let rounded = number as i64 as f64;
                (Value::Double(rounded), rounded as i128 == number)
            }
            (Value::Float(number), Some(Primitive::Double)) => (Value::Double(number.into()), true),
            (Value::String(text), Some(Primitive::Bytes)) => (Value::Bytes(text.into_bytes()), true),
            (Value::Bytes(bytes), Some(Primitive::String)) if self.primitives.writer == Some(Primitive::Bytes) => {
                let read = decode::text(bytes);
                let is_text = matches!(read, Value::String(_));
                (read, is_text)
            }
            (same, _) => (same, true),
        }
    }

    /// The few values that a change of logical type leaves as they are: zero in another scale, and a UUID.
    fn means_the_same(&self, written: &Value) -> bool {
        use Logical::{Decimal, Time, Timestamp, Uuid};
        match (self.logicals.reader, self.logicals.writer, written) {
            (Some(Decimal { .. }), Some(Decimal { .. }), Value::Bytes(bytes)) => bytes.iter().all(|&byte| byte == 0),
            (Some(Time { .. }), Some(Time { .. }), Value::Integer(0)) | (Some(Uuid), None, _) => true,
            (Some(Timestamp { local: read, .. }), Some(Timestamp { local: sent, .. }), Value::Integer(0)) => {
                read == sent
            }
            _ => false,
        }
    }
}
