//! JSON numbers, exactly. A float cannot tell two 64-bit ids apart, nor that 0.3 is a multiple of 0.1.

use std::cmp::Ordering;

use num_bigint::BigUint;

use crate::base::Value;

/// Further exponents count as this one, which leaves room to add a number's length.
const LARGEST_EXPONENT: i64 = i64::MAX / 4;

/// `digits` times ten to the `exponent`.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Number {
    is_negative: bool,
    /// With no zero at either end, so that each number has one form. Empty for zero.
    digits: String,
    exponent: i64,
}

impl Number {
    /// `text` is in JSON's syntax.
    pub(crate) fn parse(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let written = format!("{}{fraction}", whole.trim_start_matches('-'));
        let significant = written.trim_end_matches('0');
        if significant.is_empty() {
            return Self::default();
        }
        let overflow = if exponent.starts_with('-') { i64::MIN } else { i64::MAX };
        let exponent = exponent.parse().unwrap_or(overflow).clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT);
        Self {
            is_negative: whole.starts_with('-'),
            digits: significant.trim_start_matches('0').to_owned(),
            exponent: exponent - fraction.len() as i64 + (written.len() - significant.len()) as i64,
        }
    }

    pub(crate) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Integer(integer) => Some(Self::parse(&integer.to_string())),
            Value::Decimal(digits) => Some(Self::parse(digits)),
            _ => None,
        }
    }

    pub(crate) fn is_integer(&self) -> bool {
        self.exponent >= 0
    }

    /// `None` if it has a fraction or is too large.
    pub(crate) fn to_integer(&self) -> Option<i128> {
        if self.digits.is_empty() {
            return Some(0);
        }
        let scale = 10_i128.checked_pow(self.exponent.try_into().ok()?)?;
        let size = self.digits.parse::<i128>().ok()?.checked_mul(scale)?;
        Some(if self.is_negative { -size } else { size })
    }

    pub(crate) fn is_multiple_of(&self, factor: &Self) -> bool {
        if self.digits.is_empty() {
            return true;
        }
        // With a smaller exponent, the digits would have to be a multiple of ten, and they do not end in a zero.
        let Ok(shift) = u64::try_from(self.exponent - factor.exponent) else { return false };
        let Ok(divisor) = factor.digits.parse::<BigUint>() else { return false };
        // Digit by digit, since reading a long number whole takes quadratic time.
        let mut remainder = BigUint::ZERO;
        for digit in self.digits.chars().filter_map(|digit| digit.to_digit(10)) {
            remainder = (remainder * 10_u32 + digit) % &divisor;
        }
        let scale = BigUint::from(10_u32).modpow(&shift.into(), &divisor);
        remainder * scale % divisor == BigUint::ZERO
    }

    fn sign(&self) -> i8 {
        match (self.digits.is_empty(), self.is_negative) {
            (true, _) => 0,
            (false, true) => -1,
            (false, false) => 1,
        }
    }

    /// The place of its first digit, then its digits: in that order, numbers sort by their distance from zero.
    fn size(&self) -> (i64, &str) {
        (self.exponent + self.digits.len() as i64, &self.digits)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_size = self.size().cmp(&other.size());
        self.sign()
            .cmp(&other.sign())
            .then(if self.is_negative { by_size.reverse() } else { by_size })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
