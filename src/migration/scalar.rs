//! One scalar on its way: read from the old message, computed on, and given the new type. Nothing is cut to fit.

use num_bigint::{BigInt, Sign};

use super::number::{Number, power_of_ten};
use super::place::{Leaf, Operation};
use crate::base::{Value, limits};
use crate::formats::domain::Numbers;
use crate::formats::structure::{Form, Part, Scalar, Symbol};

/// Why a value does not go on. It follows the field's name, and holds no data.
pub(super) type Reason = String;

impl Leaf {
    /// `sent` is the value at its place, and `part` its own.
    pub(super) fn compute(&self, part: &Part, sent: &Value) -> Result<Value, Reason> {
        let mut value = match (&part.domain.numbers, sent.without_branch()) {
            (Some(Numbers::Decimal { scale, .. }), Value::Bytes(bytes)) => {
                if bytes.is_empty() || bytes.len().max(*scale) > limits::NUMBER_DIGITS {
                    return Err("is no decimal, or one with more digits than the limit".to_owned());
                }
                Number::new(BigInt::from_signed_bytes_be(bytes), -(*scale as i64)).to_value()
            }
            (_, value) => value.clone(),
        };
        for operation in &self.operations {
            value = operation.apply(&value)?;
        }
        Ok(value)
    }

    /// A float is an approximation already, so its product may be rounded to one again.
    pub(super) fn may_round(&self, part: &Part) -> bool {
        !self.operations.is_empty() && matches!(part.domain.numbers, Some(Numbers::Float | Numbers::Double))
    }
}

impl Operation {
    pub(super) fn apply(&self, value: &Value) -> Result<Value, Reason> {
        let result = match (self, value) {
            (Self::Scale(factor), _) => Number::of(value).map(|number| number.times(factor).to_value()),
            (Self::ToText, Value::Decimal(digits)) => Some((**digits).into()),
            (Self::ToText, _) => Number::of(value).map(|number| number.to_string().into()),
            (Self::ToNumber, Value::String(text)) => Number::parse(text).map(|_| Value::number(text)),
            (Self::ToNumber, _) => None,
        };
        result.ok_or_else(|| "is not a number".to_owned())
    }
}

/// Whether two scalars say the same, as a symbol and its name do, or 1 and 1.0.
pub(super) fn is_same(left: &Value, right: &Value) -> bool {
    match (text_of(left), text_of(right)) {
        (Some(left), Some(right)) => left == right,
        _ => left == right || Number::of(left).is_some_and(|left| Number::of(right) == Some(left)),
    }
}

/// The symbol of the enum `part` that `value` is.
pub(super) fn symbol_of<'a>(part: &'a Part, value: &Value) -> Option<&'a Symbol> {
    let Form::Symbols(symbols) = &part.form else { return None };
    // A symbol that is no text is indexed as the empty one.
    let Some(text) = text_of(value).filter(|text| !text.is_empty()) else {
        return symbols.iter().find(|symbol| is_same(&symbol.value, value));
    };
    let position =
        part.domain
            .symbols_by_text
            .find(symbols, |symbol| text_of(&symbol.value).unwrap_or_default(), text)?;
    symbols.get(position)
}

fn text_of(value: &Value) -> Option<&str> {
    match value {
        Value::String(text) => Some(text),
        Value::Symbol(name) => Some(name),
        _ => None,
    }
}

/// `value` as the codec takes it for `part`.
pub(super) fn cast(value: &Value, part: &Part, may_round: bool) -> Result<Value, Reason> {
    let domain = &part.domain;
    let misfit = || format!("does not fit `{}`", domain.label);
    if let Some(numbers) = &domain.numbers {
        return cast_number(value, numbers, domain.size, may_round).ok_or_else(misfit);
    }
    let fitted = match (&part.form, value) {
        (Form::Any, _)
        | (Form::Scalar(Scalar::Null), Value::Null)
        | (Form::Scalar(Scalar::Boolean), Value::Bool(_)) => Some(value.clone()),
        (Form::Symbols(_), Value::Integer(number)) if domain.is_open => {
            i32::try_from(*number).ok().map(|_| value.clone())
        }
        (Form::Symbols(_), _) => symbol_of(part, value).map(|symbol| symbol.value.clone()),
        (Form::Scalar(Scalar::Text), Value::Bytes(bytes)) => str::from_utf8(bytes).ok().map(Value::from),
        (Form::Scalar(Scalar::Text), _) => text_of(value).map(Value::from),
        (Form::Scalar(Scalar::Bytes), Value::Bytes(_)) => Some(value.clone()),
        (Form::Scalar(Scalar::Bytes), Value::String(text)) if !domain.is_uuid => {
            Some(Value::Bytes(text.clone().into_bytes()))
        }
        _ => None,
    };
    let is_valid = |fitted: &Value| match fitted {
        Value::Bytes(bytes) => domain.size.is_none_or(|size| size == bytes.len()),
        Value::String(text) if domain.is_uuid => {
            let groups: Vec<&str> = text.split('-').collect();
            groups.iter().map(|group| group.len()).eq([8, 4, 4, 4, 12]) && hex::decode(groups.concat()).is_ok()
        }
        _ => true,
    };
    fitted.filter(is_valid).ok_or_else(misfit)
}

fn cast_number(value: &Value, numbers: &Numbers, size: Option<usize>, may_round: bool) -> Option<Value> {
    match (numbers, value) {
        (Numbers::Float, Value::Float(_)) | (Numbers::Double, Value::Double(_)) => return Some(value.clone()),
        (Numbers::Double, Value::Float(number)) => return Some(Value::Double((*number).into())),
        (Numbers::Float, Value::Double(number)) if !number.is_finite() => return Some(Value::Float(*number as f32)),
        (Numbers::Json { is_integer: false, .. }, Value::Decimal(_)) => return Some(value.clone()),
        _ => {}
    }
    let number = Number::of(value)?;
    match numbers {
        Numbers::Integers(range) => number
            .to_integer()
            .filter(|integer| range.contains(integer))
            .map(Value::Integer),
        Numbers::Json { is_integer: true, .. } => Some(Value::number(&number.shifted(0)?.to_string())),
        Numbers::Json { is_integer: false, .. } => Some(number.to_value()),
        Numbers::Decimal { precision, scale } => {
            let unscaled = number.shifted((*scale <= limits::NUMBER_DIGITS).then_some(*scale)?)?;
            let most = power_of_ten((*precision).min(limits::NUMBER_DIGITS) as i64);
            (unscaled.magnitude() < most.magnitude()).then(|| Value::Bytes(decimal_bytes(&unscaled, size)))
        }
        Numbers::Float | Numbers::Double => {
            let text = number.to_string();
            let nearest = match numbers {
                Numbers::Float => Value::Float(text.parse().ok()?),
                _ => Value::Double(text.parse().ok()?),
            };
            let kept = Number::of(&nearest)?;
            (may_round || kept == number).then_some(nearest)
        }
    }
}

/// Big-endian two's complement, padded to the `size` of a fixed.
fn decimal_bytes(unscaled: &BigInt, size: Option<usize>) -> Vec<u8> {
    let shortest = unscaled.to_signed_bytes_be();
    let padding = size.unwrap_or(0).min(limits::NUMBER_DIGITS).saturating_sub(shortest.len());
    [vec![if unscaled.sign() == Sign::Minus { 0xFF } else { 0 }; padding], shortest].concat()
}
