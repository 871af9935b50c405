//! Decimal arithmetic that rounds nothing.

use std::fmt;

use num_bigint::{BigInt, Sign};

use crate::base::{Value, limits};

/// `digits` times ten to the power of `exponent`.
#[derive(Clone, Debug)]
pub(crate) struct Number {
    digits: BigInt,
    exponent: i64,
}

impl Number {
    pub(super) fn new(digits: impl Into<BigInt>, exponent: i64) -> Self {
        Self { digits: digits.into(), exponent }
    }

    /// Takes JSON's syntax only. `007` is refused, since it would become the same number as `7`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|digit| digit.is_ascii_digit());
        let unsigned = whole.strip_prefix('-').unwrap_or(whole);
        let is_well_formed = is_digits(unsigned)
            && (unsigned == "0" || !unsigned.starts_with('0'))
            && (whole == mantissa || is_digits(fraction));
        let exponent = exponent.parse::<i32>().ok()?;
        if !is_well_formed || text.len().max(exponent.unsigned_abs() as usize) > limits::NUMBER_DIGITS {
            return None;
        }
        let digits: BigInt = format!("{whole}{fraction}").parse().ok()?;
        Some(Self::new(digits, i64::from(exponent) - fraction.len() as i64))
    }

    /// A float is taken for the shortest digits that stand for it: 19.99, and not 19.989999999999998.
    pub(super) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Integer(integer) => Some(Self::new(*integer, 0)),
            Value::Decimal(digits) => Self::parse(digits),
            Value::Float(number) => Self::parse(&format!("{number:e}")),
            Value::Double(number) => Self::parse(&format!("{number:e}")),
            _ => None,
        }
    }

    /// With no zero at the end of its fraction.
    pub(super) fn times(&self, other: &Self) -> Self {
        let mut product = Self::new(&self.digits * &other.digits, self.exponent + other.exponent);
        while product.exponent < 0 && &product.digits % 10 == BigInt::ZERO {
            product = Self::new(product.digits / 10, product.exponent + 1);
        }
        product
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let aligned = |number: &Self| &number.digits * power_of_ten(number.exponent - exponent);
        Self::new(aligned(self) + aligned(other), exponent)
    }

    /// This times ten to the power of `places`, if that is whole.
    pub(super) fn shifted(&self, places: usize) -> Option<BigInt> {
        let shift = self.exponent + places as i64;
        let factor = power_of_ten(shift.abs());
        if shift >= 0 {
            Some(&self.digits * factor)
        } else if &self.digits % &factor == BigInt::ZERO {
            Some(&self.digits / factor)
        } else {
            None
        }
    }

    pub(super) fn to_integer(&self) -> Option<i128> {
        self.shifted(0)?.try_into().ok()
    }

    pub(super) fn to_value(&self) -> Value {
        Value::number(&self.to_string())
    }
}

pub(super) fn power_of_ten(exponent: i64) -> BigInt {
    BigInt::from(10).pow(exponent as u32)
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.plus(&Self::new(-&other.digits, other.exponent)).digits == BigInt::ZERO
    }
}

/// Without an exponent.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.exponent >= 0 {
            return write!(out, "{}", &self.digits * power_of_ten(self.exponent));
        }
        let places = self.exponent.unsigned_abs() as usize;
        let digits = self.digits.magnitude().to_string();
        let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let sign = if self.digits.sign() == Sign::Minus { "-" } else { "" };
        write!(out, "{sign}{whole}.{fraction}")
    }
}
