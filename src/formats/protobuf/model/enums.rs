use std::sync::OnceLock;

use foldhash::HashMap;

use super::{EnumId, MessageId, MessageRef, Schema, Unit};
use crate::base::Location;
use crate::formats::protobuf::syntax::{Enum, EnumValue, Syntax};

#[derive(Clone, Copy)]
pub(crate) struct EnumRef<'a> {
    pub(super) schema: &'a Schema,
    pub(crate) unit: &'a Unit,
    pub(crate) id: EnumId,
    pub(crate) def: &'a Enum,
}

pub(super) struct Index {
    /// The positions of the values, in the order of their numbers.
    by_number: Vec<usize>,
    by_name: OnceLock<HashMap<String, usize>>,
}

impl<'a> EnumRef<'a> {
    pub(crate) fn name(self) -> &'a str {
        self.unit.slice(self.def.name)
    }

    pub(crate) fn parent(self) -> Option<MessageRef<'a>> {
        self.def
            .parent
            .map(|index| self.schema.message(MessageId { unit: self.id.unit, index }))
    }

    /// What findings call it.
    pub(crate) fn path(self) -> String {
        match self.parent() {
            Some(parent) => format!("{}.{}", parent.path(), self.name()),
            None if self.unit.builtin => self.unit.qualify(self.name().to_owned()),
            None => self.name().to_owned(),
        }
    }

    pub(crate) fn full_name(self) -> String {
        match self.parent() {
            Some(parent) => format!("{}.{}", parent.full_name(), self.name()),
            None => self.unit.qualify(self.name().to_owned()),
        }
    }

    pub(crate) fn at(self) -> Location {
        self.unit.at(self.def.name)
    }

    /// Whether a decoder drops a number that has no name, rather than keep it.
    pub(crate) fn is_closed(self) -> bool {
        self.unit.file.syntax == Syntax::Proto2 || self.unit.feature(&self.def.options, "enum_type") == Some("CLOSED")
    }

    pub(crate) fn values(self) -> impl Iterator<Item = (&'a str, &'a EnumValue)> {
        self.def.values.iter().map(move |value| (self.unit.slice(value.name), value))
    }

    /// The numbers in rising order.
    pub(crate) fn numbers(self) -> impl DoubleEndedIterator<Item = i32> {
        self.index().by_number.iter().map(move |&index| self.def.values[index].number)
    }

    /// The first value that has `number`.
    pub(crate) fn by_number(self, number: i32) -> Option<(&'a str, &'a EnumValue)> {
        let (order, values) = (&self.index().by_number, &self.def.values);
        let value = &values[*order.get(order.partition_point(|&index| values[index].number < number))?];
        (value.number == number).then(|| (self.unit.slice(value.name), value))
    }

    pub(crate) fn by_name(self, name: &str) -> Option<&'a EnumValue> {
        let positions = || {
            self.values()
                .enumerate()
                .map(|(position, (name, _))| (name.to_owned(), position))
                .collect()
        };
        Some(&self.def.values[*self.index().by_name.get_or_init(positions).get(name)?])
    }

    fn index(self) -> &'a Index {
        self.unit.enum_indexes.get_or_init(self.id.index, || {
            let mut by_number: Vec<usize> = (0..self.def.values.len()).collect();
            by_number.sort_by_key(|&index| self.def.values[index].number);
            Index { by_number, by_name: OnceLock::new() }
        })
    }
}
