//! Exactly which values a part of a structure takes, beyond its form. Migrations are proved on this.

use std::ops::RangeInclusive;

use crate::base::{NameIndex, Value};

#[derive(Clone, Default)]
pub(crate) struct Domain {
    /// The type as messages name it: `long`, `decimal(9,2)`, `Order`.
    pub(crate) label: String,
    /// The full name of a named type. In Avro, what tells any branch of a union from the others.
    pub(crate) full_name: String,
    /// Set on every number, also on an Avro decimal, whose form is bytes.
    pub(crate) numbers: Option<Numbers>,
    pub(crate) unit: Option<Unit>,
    /// That of an Avro `fixed`.
    pub(crate) size: Option<usize>,
    pub(crate) is_uuid: bool,
    /// A JSON object may have undeclared properties, or a Protobuf enum a number without a name.
    pub(crate) is_open: bool,
    /// What a reader takes for a symbol that it lacks.
    pub(crate) fallback: Option<Value>,
    /// Over an enum's symbols.
    pub(crate) symbols_by_text: NameIndex,
    /// The type of a map's keys, unless they are text.
    pub(crate) keys: Option<&'static str>,
    /// In JSON Schema, those that apply to the value.
    pub(super) subschemas: Vec<usize>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Numbers {
    Integers(RangeInclusive<i128>),
    Float,
    Double,
    Decimal {
        precision: usize,
        scale: usize,
    },
    /// Any size and any number of digits, within the bounds that the schema sets.
    Json {
        is_integer: bool,
        lower: Vec<Value>,
        upper: Vec<Value>,
    },
}

/// What an integer counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Unit {
    pub(crate) quantity: Quantity,
    /// The decimal places of a second: 3 for milliseconds.
    pub(crate) digits: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quantity {
    Date,
    TimeOfDay,
    Instant,
    LocalInstant,
}
