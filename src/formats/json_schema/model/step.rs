//! The way from a message to a value inside it.

use std::ops::Deref;

use crate::base::{PathStep, Value};

/// One step from a value to a value inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step<Name = Box<str>> {
    Property(Name),
    Item(usize),
    /// Any property that the schemas do not name.
    OtherProperty,
    /// Any item past the tuples.
    OtherItem,
}

impl Step<&str> {
    pub(crate) fn owned(self) -> Step {
        match self {
            Self::Property(name) => Step::Property(name.into()),
            Self::Item(index) => Step::Item(index),
            Self::OtherProperty => Step::OtherProperty,
            Self::OtherItem => Step::OtherItem,
        }
    }
}

impl<Name: Deref<Target = str>> Step<Name> {
    pub(crate) fn borrowed(&self) -> Step<&str> {
        match self {
            Self::Property(name) => Step::Property(name),
            Self::Item(index) => Step::Item(*index),
            Self::OtherProperty => Step::OtherProperty,
            Self::OtherItem => Step::OtherItem,
        }
    }

    pub(crate) fn is_property(&self) -> bool {
        matches!(self, Self::Property(_) | Self::OtherProperty)
    }

    pub(crate) fn path_step(&self) -> PathStep {
        match self {
            Self::Property(name) => PathStep::Field((**name).into()),
            Self::Item(index) => PathStep::Item(*index),
            Self::OtherProperty => PathStep::OtherProperties,
            Self::OtherItem => PathStep::Items,
        }
    }

    /// The value that this step reaches from `value`.
    pub(crate) fn follow<'v>(&self, value: &'v Value) -> Option<&'v Value> {
        match (self, value) {
            (Self::Property(name), _) => value.field(name),
            (Self::Item(index), Value::List(items)) => items.get(*index),
            _ => None,
        }
    }
}

/// The properties of an object, or the items of an array.
pub(crate) fn members(value: &Value) -> impl Iterator<Item = (Step<&str>, &Value)> {
    let properties = if let Value::Record(properties) = value { &properties[..] } else { &[] };
    let items = if let Value::List(items) = value { &items[..] } else { &[] };
    let properties = properties.iter().map(|(name, member)| (Step::Property(&**name), member));
    properties.chain(items.iter().enumerate().map(|(index, item)| (Step::Item(index), item)))
}
