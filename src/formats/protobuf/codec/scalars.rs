//! Fits a value from elsewhere, such as a migration, to a scalar or enum field.

use std::borrow::Cow;

use crate::base::Value;
use crate::formats::protobuf::model::{Schema, WireField, WireKind};
use crate::formats::protobuf::syntax::Scalar;

/// `value` as the decoder gives it for a scalar or an enum, if it fits the field's type.
pub(super) fn coerce<'v>(schema: &Schema, field: &WireField, value: &'v Value) -> Option<Cow<'v, Value>> {
    let scalar = match (field.kind, value) {
        (WireKind::Scalar(scalar), _) => scalar,
        (WireKind::Enum(id), _) => {
            let declared = schema.enumeration(id);
            return match declared.value_of(declared.number_of(value)?) {
                Value::Integer(_) if declared.is_closed() => None,
                value => Some(Cow::Owned(value)),
            };
        }
        (WireKind::Unresolved, Value::Integer(_)) => Scalar::Int32,
        (WireKind::Unresolved, _) => Scalar::Bytes,
        (WireKind::Message(_), _) => return None,
    };
    let converted = match (scalar, value) {
        (Scalar::Bool, Value::Bool(_))
        | (Scalar::String, Value::String(_))
        | (Scalar::Bytes, Value::Bytes(_))
        | (Scalar::Float, Value::Float(_)) => return Some(Cow::Borrowed(value)),
        (Scalar::String, Value::Bytes(bytes)) => match str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) if field.verifies_utf8 => return None,
            Err(_) => value.clone(),
        },
        (Scalar::String, Value::Symbol(name)) => (**name).into(),
        (Scalar::Bytes, Value::String(text)) => Value::Bytes(text.clone().into_bytes()),
        (Scalar::Bool | Scalar::String | Scalar::Bytes, _) => return None,
        (Scalar::Double, _) => Value::Double(as_double(value)?),
        (Scalar::Float, _) => {
            let double = as_double(value)?;
            if double.is_finite() && (double as f32).is_infinite() {
                return None;
            }
            Value::Float(double as f32)
        }
        _ => Value::Integer(
            as_integer(value).filter(|integer| scalar.range().is_some_and(|range| range.contains(integer)))?,
        ),
    };
    Some(Cow::Owned(converted))
}

fn as_double(value: &Value) -> Option<f64> {
    match value {
        Value::Integer(integer) => Some(*integer as f64),
        Value::Float(number) => Some((*number).into()),
        Value::Double(number) => Some(*number),
        Value::Decimal(digits) => digits.parse().ok().filter(|number: &f64| number.is_finite()),
        _ => None,
    }
}

/// JSON may write an integer as `1e3` or `2.0`.
fn as_integer(value: &Value) -> Option<i128> {
    const EXACT_BELOW: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    if let Value::Integer(integer) = value {
        return Some(*integer);
    }
    let double = as_double(value)?;
    (double.fract() == 0.0 && double.abs() < EXACT_BELOW).then_some(double as i128)
}
