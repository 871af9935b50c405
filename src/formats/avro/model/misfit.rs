//! Defaults that a registry lets through although they are no value of their type.

use super::defaults::{DefaultCheck, by_key};
use super::logical::{self, Logical};
use super::schema::Schema;
use super::types::{Field, Kind, Place, Primitive, Slot, Type};
use crate::formats::document::{Node, Value};

/// A default, or a string inside one.
#[derive(Clone)]
pub(crate) struct Misfit {
    pub(crate) kind: MisfitKind,
    /// The type that it should have.
    pub(crate) slot: Slot,
    pub(crate) place: Place,
    /// The string, or for [`MisfitKind::WrongType`] the whole default as JSON.
    pub(crate) text: Box<str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MisfitKind {
    /// It loads only where defaults are not validated.
    WrongType,
    NotASymbol,
    /// The digits of a number, where a decimal needs its bytes.
    NumberAsBytes,
    /// The size that the fixed has.
    WrongLength(usize),
    NotAUuid,
}

pub(crate) struct MisfitSearch<'a> {
    schema: &'a Schema,
    check: DefaultCheck<'a>,
}

impl<'a> MisfitSearch<'a> {
    pub(crate) fn new(schema: &'a Schema) -> Self {
        Self { schema, check: DefaultCheck::new(&schema.types) }
    }

    /// The first misfit in the field's default.
    pub(crate) fn in_default(&mut self, field: &Field) -> Option<Misfit> {
        let default = field.default.as_ref()?;
        if matches!(self.check.has_valid_default(field), Ok(false)) {
            let (place, text) = (field.place.with(default.span), default.to_value().to_string().into());
            return Some(Misfit { kind: MisfitKind::WrongType, slot: field.slot, place, text });
        }
        self.in_value(field, field.slot, default)
    }

    fn in_value(&mut self, field: &Field, slot: Slot, node: &Node) -> Option<Misfit> {
        let expected = &self.schema[slot];
        match (&expected.kind, &node.value) {
            (Kind::Union(union), _) => {
                let position = self.check.branch_for(expected, node)?;
                self.in_value(field, union.branches[position], node)
            }
            (Kind::Array(slot), Value::Array(items)) => items.iter().find_map(|item| self.in_value(field, *slot, item)),
            (Kind::Map(slot), Value::Object(members)) => {
                members.iter().find_map(|member| self.in_value(field, *slot, &member.node))
            }
            (Kind::Record(record), Value::Object(members)) if !members.is_empty() => {
                let given = by_key(members);
                let mut inner_fields = record.fields.iter();
                inner_fields.find_map(|inner| self.in_value(field, inner.slot, given.get(&*inner.name.text)?))
            }
            (_, Value::String(text)) => {
                let kind = misfit_of_text(expected, text)?;
                Some(Misfit { kind, slot, place: field.place.with(node.span), text: text.clone() })
            }
            _ => None,
        }
    }
}

fn misfit_of_text(expected: &Type, text: &str) -> Option<MisfitKind> {
    let is_number = || text.bytes().all(|byte| b"0123456789+-.".contains(&byte)) && text.parse::<f64>().is_ok();
    match (&expected.kind, Logical::of(expected)) {
        (Kind::Enum(enumeration), _) if enumeration.position(text).is_none() => Some(MisfitKind::NotASymbol),
        (_, Some(Logical::Decimal { .. })) if text.is_empty() || is_number() => Some(MisfitKind::NumberAsBytes),
        (Kind::Fixed(size), _) if text.chars().count() != *size => Some(MisfitKind::WrongLength(*size)),
        (Kind::Primitive(_), Some(Logical::Uuid)) if !logical::is_uuid(text) => Some(MisfitKind::NotAUuid),
        _ => None,
    }
}

/// Whether the default is the text "null", on a union whose first branch asks for null itself. It is a common slip.
pub(crate) fn has_quoted_null(schema: &Schema, field: &Field) -> bool {
    let starts_with_null = schema[field.slot]
        .branches()
        .first()
        .is_some_and(|&first| schema[first].is(Primitive::Null));
    let text = field.default.as_ref().and_then(Node::as_str);
    starts_with_null && text.is_some_and(|text| text.eq_ignore_ascii_case("null"))
}
