//! A place where some old message does not become a valid new one.

use super::number::Number;
use super::place::{Condition, Leaf, called};
use crate::base::{Location, Name, Value, listed, shorten, width};
use crate::formats::structure::PartId;
use crate::rules::Level;

pub(super) struct Gap {
    pub(super) kind: GapKind,
    pub(super) level: Level,
    /// The field, by the names that it has after the steps.
    pub(super) path: Vec<Name>,
    pub(super) at: Location,
    /// What a message must be like to get here.
    pub(super) conditions: Vec<Condition>,
    /// The old value at issue, and what to try in its place.
    pub(super) source: Option<Leaf>,
    pub(super) probes: Vec<Value>,
}

/// Each `PartId` is the new schema's.
pub(super) enum GapKind {
    /// The new schema needs a field that the message never has.
    Missing(PartId),
    /// It needs a value where the message may have none, or null.
    Empty(PartId),
    /// The new schema has no place for a field.
    Lost,
    Mismatch {
        from: String,
        to: String,
        is_convertible: bool,
    },
    Symbols {
        missing: Vec<Value>,
        to: PartId,
        fallback: Option<Value>,
    },
    /// With no factor, the two do not count the same thing.
    Unit {
        from: String,
        to: String,
        factor: Option<Number>,
    },
    /// Some values of the right kind fail.
    Value {
        reason: String,
    },
    Constant {
        value: Value,
        reason: String,
    },
    Oneof {
        other: Name,
    },
    /// Undeclared properties of an open JSON object may be refused.
    Undeclared,
    Unproved {
        keyword: Option<&'static str>,
    },
}

/// A field of the new schema.
pub(super) struct Target {
    pub(super) path: Vec<Name>,
    pub(super) part: PartId,
}

impl Gap {
    pub(super) fn is_error(&self) -> bool {
        self.level == Level::Error
    }
}

impl GapKind {
    /// Scripts depend on these.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Missing(_) => "missing",
            Self::Empty(_) => "empty",
            Self::Lost => "lost",
            Self::Mismatch { .. } => "type-mismatch",
            Self::Symbols { .. } => "unknown-symbol",
            Self::Unit { .. } => "unit",
            Self::Value { .. } => "some-values",
            Self::Constant { .. } => "constant",
            Self::Oneof { .. } => "oneof",
            Self::Undeclared => "undeclared",
            Self::Unproved { .. } => "unproved",
        }
    }

    /// What follows the field's name.
    pub(super) fn predicate(&self) -> String {
        match self {
            Self::Missing(_) => "is needed by the new schema, and no step gives it a value".to_owned(),
            Self::Empty(_) => "may be null or absent, and the new schema needs a value".to_owned(),
            Self::Lost => "is lost: the new schema has no place for it, and no step drops it".to_owned(),
            Self::Mismatch { from, to, .. } => format!("is `{from}`, and the new schema needs `{to}`"),
            Self::Symbols { missing, fallback, .. } => {
                let missing = listed(missing.iter().map(Value::key_text));
                match fallback {
                    Some(fallback) => format!("can be {missing}, which becomes the default `{}`", fallback.key_text()),
                    None => format!("can be {missing}, which the new schema lacks"),
                }
            }
            Self::Unit { from, to, .. } => format!("counts in `{from}`, and would be misread as `{to}`"),
            Self::Value { reason } => format!("can have a value that {reason}"),
            Self::Constant { value, reason } => {
                format!("is given {}, which {reason}", shorten(&value.to_string(), width::VALUE))
            }
            Self::Oneof { other } => format!("can be set beside {}, and the two share a oneof", called(other)),
            Self::Undeclared => {
                "may have undeclared properties that the new schema refuses or a step overwrites".to_owned()
            }
            Self::Unproved { keyword: Some(keyword) } => format!("cannot be shown to satisfy `{keyword}`"),
            Self::Unproved { keyword: None } => "cannot be shown to satisfy the new schema".to_owned(),
        }
    }
}
