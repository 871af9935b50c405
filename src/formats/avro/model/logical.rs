//! Logical types as Java applies them. A malformed one counts as absent.

use num_bigint::{BigInt, Sign};

use super::calendar;
use super::types::{Kind, Primitive, Type};
use crate::base::Value;
use crate::formats::document::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logical {
    Decimal {
        precision: usize,
        scale: usize,
    },
    Uuid,
    Date,
    /// Since midnight.
    Time {
        digits: u32,
    },
    /// Since 1970, in UTC or in no zone. `digits` is the decimal places of a second: 3 for milliseconds.
    Timestamp {
        digits: u32,
        local: bool,
    },
}

/// Changing a number's base takes quadratic time, so a decimal with more digits stays raw bytes.
const DECIMAL_DIGITS: usize = 1_000;

impl Logical {
    pub(crate) fn of(annotated: &Type) -> Option<Self> {
        let name = annotated.property("logicalType")?.as_str()?;
        Some(match (name, &annotated.kind) {
            ("decimal", Kind::Primitive(Primitive::Bytes) | Kind::Fixed(_)) => return Self::decimal(annotated),
            ("uuid", Kind::Primitive(Primitive::String) | Kind::Fixed(16)) => Self::Uuid,
            ("date", Kind::Primitive(Primitive::Int)) => Self::Date,
            ("time-millis", Kind::Primitive(Primitive::Int)) => Self::Time { digits: 3 },
            ("time-micros", Kind::Primitive(Primitive::Long)) => Self::Time { digits: 6 },
            (_, Kind::Primitive(Primitive::Long)) => {
                let without_prefix = name.strip_prefix("local-");
                let digits = match without_prefix.unwrap_or(name) {
                    "timestamp-millis" => 3,
                    "timestamp-micros" => 6,
                    "timestamp-nanos" => 9,
                    _ => return None,
                };
                Self::Timestamp { digits, local: without_prefix.is_some() }
            }
            _ => return None,
        })
    }

    fn decimal(annotated: &Type) -> Option<Self> {
        let whole = |node: &Node| node.as_number()?.parse::<usize>().ok();
        let precision = whole(annotated.property("precision")?)?;
        let scale = annotated.property("scale").map_or(Some(0), whole)?;
        let fits = match annotated.fixed_size() {
            Some(size) => precision as f64 <= ((8.0 * size as f64 - 1.0) * 2f64.log10()).floor(),
            None => true,
        };
        (precision > 0 && scale <= precision && fits).then_some(Self::Decimal { precision, scale })
    }

    pub(crate) fn is_temporal(self) -> bool {
        matches!(self, Self::Date | Self::Time { .. } | Self::Timestamp { .. })
    }

    /// A plausible value of `annotated`: 123.45, noon, or the first day of 2025.
    pub(crate) fn example(self, annotated: &Type) -> Option<Value> {
        let text = match self {
            Self::Decimal { precision, scale } => &format!("{}E-{scale}", &"12345"[..precision.min(5)]),
            Self::Uuid => "123e4567-e89b-12d3-a456-426614174000",
            Self::Date => "2025-01-01",
            Self::Time { .. } => "12:00:00",
            Self::Timestamp { local: true, .. } => "2025-01-01T00:00:00",
            Self::Timestamp { local: false, .. } => "2025-01-01T00:00:00Z",
        };
        self.parse(text, annotated)
    }

    /// Whether Java's conversion takes this value of the base type without throwing.
    pub(crate) fn accepts(self, value: &Value) -> bool {
        match (self, value) {
            (Self::Decimal { .. }, Value::Bytes(bytes)) => !bytes.is_empty(),
            (Self::Uuid, Value::String(text)) => is_uuid(text),
            (Self::Uuid, Value::Bytes(bytes)) => bytes.len() == 16,
            (Self::Time { digits }, Value::Integer(ticks)) => {
                (0..calendar::ticks_per_day(digits).into()).contains(ticks)
            }
            (Self::Date | Self::Timestamp { .. }, Value::Integer(_)) => true,
            _ => false,
        }
    }

    /// What a value of the base type means, or `None` if it has no such text.
    pub(crate) fn show(self, value: &Value) -> Option<String> {
        if !self.accepts(value) {
            return None;
        }
        match (self, value) {
            (Self::Decimal { scale, .. }, Value::Bytes(bytes)) if bytes.len() <= DECIMAL_DIGITS / 3 => {
                Some(decimal_text(&BigInt::from_signed_bytes_be(bytes), scale))
            }
            (Self::Uuid, Value::Bytes(bytes)) => Some(
                [0..4, 4..6, 6..8, 8..10, 10..16]
                    .map(|group| hex::encode(&bytes[group]))
                    .join("-"),
            ),
            (Self::Uuid, Value::String(text)) => Some(text.clone()),
            (_, Value::Integer(number)) => self.show_number(i64::try_from(*number).ok()?),
            _ => None,
        }
    }

    fn show_number(self, number: i64) -> Option<String> {
        match self {
            Self::Date => calendar::date_text(number),
            Self::Time { digits } => Some(calendar::time_text(number, digits)),
            Self::Timestamp { digits, local: true } => calendar::date_time_text(number, digits),
            Self::Timestamp { digits, local: false } => Some(calendar::date_time_text(number, digits)? + "Z"),
            Self::Decimal { .. } | Self::Uuid => None,
        }
    }

    /// The opposite of [`Self::show`]. `None` if `annotated` cannot hold the value exactly.
    pub(crate) fn parse(self, text: &str, annotated: &Type) -> Option<Value> {
        Some(match (self, annotated.fixed_size()) {
            (Self::Decimal { scale, .. }, size) => Value::Bytes(decimal_bytes(&unscaled(text, scale)?, size)?),
            (Self::Uuid, _) if !is_uuid(text) => return None,
            (Self::Uuid, Some(_)) => Value::Bytes(hex::decode(text.replace('-', "")).ok()?),
            (Self::Uuid, None) => text.into(),
            (Self::Date, _) => calendar::parse_date(text)?.into(),
            (Self::Time { digits }, _) => calendar::parse_time(text, digits)?.into(),
            (Self::Timestamp { digits, local }, _) => calendar::parse_date_time(text, digits, local)?.into(),
        })
    }
}

/// The logical type's name if it has one, else the base type's.
pub(crate) fn label(annotated: &Type) -> String {
    match (Logical::of(annotated), annotated.property("logicalType").and_then(Node::as_str)) {
        (Some(Logical::Decimal { precision, scale }), _) => format!("decimal({precision},{scale})"),
        (Some(_), Some(name)) => name.to_owned(),
        _ => annotated.base().to_owned(),
    }
}

/// Java takes five groups of hex digits, also shorter ones than usual.
pub(crate) fn is_uuid(text: &str) -> bool {
    let is_hex = |group: &str| !group.is_empty() && group.bytes().all(|digit| digit.is_ascii_hexdigit());
    text.len() <= 36 && text.split('-').count() == 5 && text.split('-').all(is_hex)
}

fn decimal_text(unscaled: &BigInt, scale: usize) -> String {
    const PLAIN_SCALE: usize = 80;
    if scale > PLAIN_SCALE {
        return format!("{unscaled}E-{scale}");
    }
    let digits = format!("{:01$}", unscaled.magnitude(), scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    let sign = if unscaled.sign() == Sign::Minus { "-" } else { "" };
    if scale == 0 {
        format!("{sign}{whole}")
    } else {
        format!("{sign}{whole}.{fraction}")
    }
}

/// The number in `text` times ten to the power of `scale`, if that is whole.
fn unscaled(text: &str, scale: usize) -> Option<BigInt> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let shift = scale as i128 + i128::from(exponent.parse::<i64>().ok()?) - fraction.len() as i128;
    if mantissa.contains('_') || mantissa.len() > DECIMAL_DIGITS || shift.unsigned_abs() > DECIMAL_DIGITS as u128 {
        return None;
    }
    let digits: BigInt = format!("{whole}{fraction}").parse().ok()?;
    let factor = BigInt::from(10).pow(shift.unsigned_abs() as u32);
    if shift >= 0 {
        Some(digits * factor)
    } else if &digits % &factor == BigInt::ZERO {
        Some(digits / factor)
    } else {
        None
    }
}

/// Big-endian two's complement: as short as can be, or padded to the `size` of a fixed.
fn decimal_bytes(unscaled: &BigInt, size: Option<usize>) -> Option<Vec<u8>> {
    let shortest = unscaled.to_signed_bytes_be();
    let padding = size.unwrap_or(shortest.len()).checked_sub(shortest.len())?;
    if padding > DECIMAL_DIGITS {
        return None;
    }
    let mut bytes = vec![if unscaled.sign() == Sign::Minus { 0xFF } else { 0 }; padding];
    bytes.extend(shortest);
    Some(bytes)
}
