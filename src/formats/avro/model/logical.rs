//! Logical types as Java applies them. A malformed one counts as absent.

use crate::formats::avro::model::{Kind, Primitive, Type};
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

const DAY_SECONDS: i64 = 86_400;
/// 2025-01-01.
const EXAMPLE_DAY: i64 = 20_089;

impl Logical {
    pub(crate) fn of(own: &Type) -> Option<Self> {
        let name = own.property("logicalType")?.as_str()?;
        Some(match (name, &own.kind) {
            ("decimal", Kind::Primitive(Primitive::Bytes) | Kind::Fixed(_)) => return Self::decimal(own),
            ("uuid", Kind::Primitive(Primitive::String) | Kind::Fixed(16)) => Self::Uuid,
            ("date", Kind::Primitive(Primitive::Int)) => Self::Date,
            ("time-millis", Kind::Primitive(Primitive::Int)) => Self::Time { digits: 3 },
            ("time-micros", Kind::Primitive(Primitive::Long)) => Self::Time { digits: 6 },
            (_, Kind::Primitive(Primitive::Long)) => {
                let zoned = name.strip_prefix("local-");
                let digits = match zoned.unwrap_or(name) {
                    "timestamp-millis" => 3,
                    "timestamp-micros" => 6,
                    "timestamp-nanos" => 9,
                    _ => return None,
                };
                Self::Timestamp { digits, local: zoned.is_some() }
            }
            _ => return None,
        })
    }

    fn decimal(own: &Type) -> Option<Self> {
        let whole = |node: &Node| node.as_number()?.parse::<usize>().ok();
        let precision = whole(own.property("precision")?)?;
        let scale = own.property("scale").map_or(Some(0), whole)?;
        let fits = match own.kind {
            Kind::Fixed(size) => precision as f64 <= ((8.0 * size as f64 - 1.0) * 2f64.log10()).floor(),
            _ => true,
        };
        (precision > 0 && scale <= precision && fits).then_some(Self::Decimal { precision, scale })
    }

    pub(crate) fn is_temporal(self) -> bool {
        matches!(self, Self::Date | Self::Time { .. } | Self::Timestamp { .. })
    }

    /// A plausible raw number: 123.45, noon, or the first day of 2025.
    pub(crate) fn example(self) -> i64 {
        match self {
            Self::Decimal { precision, .. } => 12_345 / 10i64.pow(5 - precision.min(5) as u32),
            Self::Uuid => 1,
            Self::Date => EXAMPLE_DAY,
            Self::Time { digits } => DAY_SECONDS / 2 * 10i64.pow(digits),
            Self::Timestamp { digits, .. } => EXAMPLE_DAY * DAY_SECONDS * 10i64.pow(digits),
        }
    }

    /// What the raw number means, or `None` if it is no value of this type.
    pub(crate) fn show(self, raw: i128) -> Option<String> {
        let split = |digits: u32| {
            let (unit, raw) = (10i64.pow(digits), i64::try_from(raw).ok()?);
            let (seconds, fraction) = (raw.div_euclid(unit), raw.rem_euclid(unit));
            let fraction = if fraction == 0 {
                String::new()
            } else {
                format!(".{fraction:00$}", digits as usize)
            };
            let (day, second) = (seconds.div_euclid(DAY_SECONDS), seconds.rem_euclid(DAY_SECONDS));
            Some((day, format!("{:02}:{:02}:{:02}{fraction}", second / 3600, second / 60 % 60, second % 60)))
        };
        match self {
            Self::Decimal { scale, .. } => Some(decimal_text(raw, scale)),
            Self::Uuid => {
                let hex = format!("{raw:032x}");
                Some([0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-"))
            }
            Self::Date => Some(date_text(i32::try_from(raw).ok()?.into())),
            Self::Time { digits } => split(digits).filter(|(day, _)| *day == 0).map(|(_, time)| time),
            Self::Timestamp { digits, local } => {
                split(digits).map(|(day, time)| format!("{}T{time}{}", date_text(day), if local { "" } else { "Z" }))
            }
        }
    }
}

/// The logical type's name if it has one, else the base type's.
pub(crate) fn label(own: &Type) -> String {
    match (Logical::of(own), own.property("logicalType").and_then(Node::as_str)) {
        (Some(Logical::Decimal { precision, scale }), _) => format!("decimal({precision},{scale})"),
        (Some(_), Some(name)) => name.to_owned(),
        _ => own.base().to_owned(),
    }
}

/// Java takes five groups of hex digits, also shorter ones than usual.
pub(crate) fn is_uuid(text: &str) -> bool {
    let is_hex = |group: &str| !group.is_empty() && group.bytes().all(|digit| digit.is_ascii_hexdigit());
    text.len() <= 36 && text.split('-').count() == 5 && text.split('-').all(is_hex)
}

/// The big-endian two's complement number in `bytes`, if there is one and it fits.
pub(crate) fn unscaled(bytes: &[u8]) -> Option<i128> {
    let (&first, rest) = bytes.split_first()?;
    rest.iter()
        .try_fold(i128::from(first.cast_signed()), |sum, &byte| Some(sum.checked_mul(256)? | i128::from(byte)))
}

/// `number` in big-endian two's complement: as short as can be, or padded to `size`.
pub(crate) fn unscaled_bytes(number: i64, size: Option<usize>) -> Vec<u8> {
    let sign_bits = if number < 0 { number.leading_ones() } else { number.leading_zeros() };
    let needed = (72 - sign_bits as usize) / 8;
    let padding = size.unwrap_or(0).saturating_sub(needed);
    let mut bytes = vec![if number < 0 { 0xFF } else { 0 }; padding];
    bytes.extend(&number.to_be_bytes()[8 - needed..]);
    bytes
}

fn decimal_text(unscaled: i128, scale: usize) -> String {
    const LONGEST: usize = 40;
    if scale > LONGEST {
        return format!("{unscaled}E-{scale}");
    }
    let digits = format!("{:01$}", unscaled.unsigned_abs(), scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    format!("{}{whole}{}{fraction}", if unscaled < 0 { "-" } else { "" }, if scale == 0 { "" } else { "." })
}

/// Counts in 400-year eras that start on 1 March, so that a leap day ends its year.
fn date_text(days_since_1970: i64) -> String {
    let days = days_since_1970 + 719_468;
    let (era, day_of_era) = (days.div_euclid(146_097), days.rem_euclid(146_097));
    let year_of_era = (day_of_era - day_of_era / 1_460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    let months_since_march = (5 * day_of_year + 2) / 153;
    let day = day_of_year - (153 * months_since_march + 2) / 5 + 1;
    let month = (months_since_march + 2) % 12 + 1;
    format!("{:04}-{month:02}-{day:02}", era * 400 + year_of_era + i64::from(month <= 2))
}
