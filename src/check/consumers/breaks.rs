//! One way in which a writer fails a consumer.

use super::witness::Example;
use crate::base::finding::{Mark, Side, Witness};
use crate::base::{Location, Name, SchemaPath};

/// Where several explain one field, only the first kind is told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Harm {
    LostField,
    /// What the comparison of the two schemas finds.
    Unreadable,
    OtherType,
    MayBeAbsent,
    UndeclaredField,
    UnhandledValue,
    UnboundedValues,
}

pub(super) struct Break {
    pub(super) harm: Harm,
    /// The field, by the consumer's names.
    pub(super) field: Vec<Name>,
    /// What tells it from another break of that kind and field. It holds no prose.
    pub(super) detail: String,
    /// What is wrong, to follow a colon.
    pub(super) problem: String,
    /// A consumer may well be written this way, as when it has a default for a field that is yet to be sent. So it
    /// counts only where a change of the writer brings it about.
    pub(super) is_tolerable: bool,
    pub(super) marks: Vec<Mark>,
    pub(super) witness: Option<Box<Witness>>,
    /// What to make a witness of, if it has none and is reported.
    pub(super) example: Option<Example>,
}

impl Harm {
    /// Waivers store it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::LostField => "lost",
            Self::Unreadable => "unreadable",
            Self::OtherType => "type",
            Self::MayBeAbsent => "optional",
            Self::UndeclaredField => "undeclared",
            Self::UnhandledValue => "value",
            Self::UnboundedValues => "unbounded",
        }
    }
}

impl Break {
    pub(super) fn new(harm: Harm, field: &[Name], problem: impl Into<String>) -> Self {
        Self {
            harm,
            field: field.to_vec(),
            detail: String::new(),
            problem: problem.into(),
            is_tolerable: false,
            marks: Vec::new(),
            witness: None,
            example: None,
        }
    }

    pub(super) fn in_writer(mut self, at: &Location, label: impl Into<String>) -> Self {
        self.marks
            .push(Mark { side: Some(Side::Writer), at: at.clone(), label: label.into() });
        self
    }

    pub(super) fn identity(&self) -> (Harm, Vec<Name>, String) {
        (self.harm, self.field.clone(), self.detail.clone())
    }
}

pub(super) fn path_of(fields: &[Name]) -> SchemaPath {
    fields.iter().fold(SchemaPath::default(), |path, name| path.field(name.clone()))
}
