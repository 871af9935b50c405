//! Places in an old message, the values read from them, and tests on those.

use super::number::Number;
use crate::base::{Name, Value, shorten, width};
use crate::formats::structure::{Field, PartId};

/// The way from the top of an old message.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Place(pub(super) Vec<Hop>);

#[derive(Clone, PartialEq)]
pub(super) enum Hop {
    Field {
        name: Name,
        /// What it means when it is not sent, where Protobuf leaves a zero out.
        zero: Option<Value>,
        oneof: Option<usize>,
    },
    /// Each item of a list, or each value of a map.
    Item,
    Branch {
        position: usize,
        part: PartId,
    },
}

/// A value of the old message, with what the steps have done to it.
#[derive(Clone)]
pub(super) struct Leaf {
    pub(super) place: Place,
    pub(super) part: PartId,
    pub(super) operations: Vec<Operation>,
    /// The results that an earlier case has taken.
    pub(super) excluded: Vec<Value>,
}

#[derive(Clone)]
pub(super) enum Operation {
    Scale(Number),
    ToText,
    ToNumber,
}

#[derive(Clone)]
pub(super) enum Condition {
    Absent(Place),
    Present(Place),
    /// The place ends in the branch that the value takes.
    InBranch(Place),
    Equals(Leaf, Value),
    Otherwise,
}

impl Place {
    pub(super) fn then(&self, hop: Hop) -> Self {
        Self([&self.0[..], &[hop]].concat())
    }

    pub(super) fn field(&self, field: &Field) -> Self {
        let zero = field.default.clone().filter(|_| field.number.is_some());
        self.then(Hop::Field { name: field.name.clone(), zero, oneof: field.oneof })
    }

    /// As a step would name it.
    pub(super) fn path(&self) -> String {
        let names = self.0.iter().filter_map(|hop| match hop {
            Hop::Field { name, .. } => Some(&**name),
            Hop::Item | Hop::Branch { .. } => None,
        });
        names.collect::<Vec<_>>().join(".")
    }
}

impl Leaf {
    pub(super) fn new(place: Place, part: PartId) -> Self {
        Self { place, part, operations: Vec::new(), excluded: Vec::new() }
    }

    /// What all its `scale` steps multiply by.
    pub(super) fn factor(&self) -> Number {
        let mut product = Number::new(1, 0);
        for operation in &self.operations {
            if let Operation::Scale(factor) = operation {
                product = product.times(factor);
            }
        }
        product
    }
}

/// How a sentence names the field at `path`.
pub(super) fn called(path: &str) -> String {
    if path.is_empty() {
        "the message".to_owned()
    } else {
        format!("`{}`", shorten(path, width::PATH))
    }
}
