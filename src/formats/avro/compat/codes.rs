//! The error types that the registry reports for a fault.

use std::collections::BTreeSet;

use crate::formats::avro::model::cause::Fault;
use crate::formats::avro::model::{Kind, Schema, Slot};
use crate::rules::avro::Code;

pub(super) type Codes = BTreeSet<Code>;

/// `slot` is the reader's type that has the fault. The codes of [`Fault::Branches`] are those of its branches.
pub(super) fn of_fault(fault: &Fault, reader: &Schema, slot: Slot) -> Codes {
    let code = match fault {
        Fault::Type => Code::TypeMismatch,
        Fault::Name => Code::NameMismatch,
        Fault::Size => Code::FixedSizeMismatch,
        Fault::Symbols(_) => Code::MissingEnumSymbols,
        // The registry takes an enum with a default for the field's default, and compares it with the writer's record.
        Fault::Field(position) => match &reader[reader[slot].fields()[*position].slot].kind {
            Kind::Enum(enumeration) if enumeration.default.is_some() => Code::TypeMismatch,
            _ => Code::ReaderFieldMissingDefaultValue,
        },
        Fault::NoBranch => Code::MissingUnionBranch,
        Fault::SeveralMatches(_) | Fault::Branches(_) => return Codes::new(),
    };
    Codes::from([code])
}

/// What the registry reports in place of every error below a reader's union.
pub(super) fn of_reader_union() -> Codes {
    Codes::from([Code::MissingUnionBranch])
}
