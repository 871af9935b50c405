//! Mistakes that the registry lets into a schema.

use crate::base::finding::{Finding, Found};
use crate::base::shorten;
use crate::formats::avro::Reason;
use crate::formats::avro::model::defaults::{Judge, by_key};
use crate::formats::avro::model::logical::{self, Logical};
use crate::formats::avro::model::{Field, Kind, Place, Schema, Slot, Type};
use crate::formats::document::{Member, Node, Value};
use crate::rules::avro as rules;

/// A string in a default that is no value of its enum, fixed, uuid or decimal.
#[derive(Clone)]
pub(crate) struct Misfit {
    pub(crate) slot: Slot,
    pub(crate) place: Place,
    pub(crate) text: Box<str>,
}

pub(crate) fn lints(schema: &Schema) -> Vec<Found<Reason>> {
    let mut found = Vec::new();
    for (id, _) in schema.reached() {
        let record = &schema.types[id];
        for (position, field) in record.fields().iter().enumerate() {
            let path = || format!("{}.{}", schema.title(record), field.name.text);
            if let Some(misfit) = Misfit::in_default(schema, field) {
                let finding = misfit
                    .finding(schema, path(), field)
                    .at(schema.locate(misfit.place), "this default");
                found.push(Found { finding, cause: Reason::Misfit(misfit) });
            }
            if let Some(stray) = stray_logical_type(schema, field) {
                let finding = misplaced(schema, path(), field, stray);
                found.push(Found { finding, cause: Reason::StrayLogicalType { record: id, field: position } });
            }
        }
    }
    let refusals = super::idl::refusals(schema).into_iter();
    found.extend(refusals.map(|finding| Found { finding, cause: Reason::Other }));
    found
}

/// A `logicalType` beside the field's name, unless the field's type has one too.
fn stray_logical_type<'a>(schema: &Schema, field: &'a Field) -> Option<&'a Member> {
    let stray = field.properties.iter().find(|property| &*property.key == "logicalType")?;
    let mut types = std::iter::once(field.slot).chain(schema[field.slot].branches().iter().copied());
    types
        .all(|slot| schema[slot].property("logicalType").is_none())
        .then_some(stray)
}

fn misplaced(schema: &Schema, path: String, field: &Field, stray: &Member) -> Finding {
    let (name, plain) = (&field.name.text, schema.describe(field.slot));
    let message = format!("`logicalType` beside the name of `{name}` is ignored, so the field stays a plain `{plain}`");
    Finding::new(rules::MISPLACED_LOGICAL_TYPE, path, message)
        .detail(stray.node.as_str().unwrap_or_default())
        .at(schema.locate(field.place.with(stray.key_span.to(stray.node.span))), "belongs to the field, not its type")
        .help("move it into the field's type")
}

impl Misfit {
    pub(crate) fn in_default(schema: &Schema, field: &Field) -> Option<Self> {
        Self::within(schema, &mut Judge::new(&schema.types), field.slot, field.place, field.default.as_ref()?)
    }

    fn within(schema: &Schema, judge: &mut Judge<'_>, slot: Slot, field: Place, node: &Node) -> Option<Self> {
        let own = &schema[slot];
        let slot = if own.is_union() { own.branches()[judge.branch_for(own, node)?] } else { slot };
        let mut inside = |slot, node| Self::within(schema, judge, slot, field, node);
        match (&schema[slot].kind, &node.value) {
            (Kind::Array(slot), Value::Array(items)) => items.iter().find_map(|item| inside(*slot, item)),
            (Kind::Map(slot), Value::Object(members)) => members.iter().find_map(|it| inside(*slot, &it.node)),
            (Kind::Record(record), Value::Object(members)) if !members.is_empty() => {
                let given = by_key(members);
                record
                    .fields
                    .iter()
                    .find_map(|inner| inside(inner.slot, given.get(&*inner.name.text)?))
            }
            (_, Value::String(text)) => {
                complaint(&schema[slot], text).map(|_| Self { slot, place: field.with(node.span), text: text.clone() })
            }
            _ => None,
        }
    }

    /// Without marks, since a lint and a hazard place theirs differently.
    pub(crate) fn finding(&self, schema: &Schema, path: String, field: &Field) -> Finding {
        let (complaint, help) = complaint(&schema[self.slot], &self.text).unwrap_or_default();
        let shown = serde_json::Value::from(shorten(&self.text, 40));
        let message = format!("the default {shown} of `{}` {complaint}", field.name.text);
        Finding::new(rules::DEFAULT_DOES_NOT_FIT, path, message)
            .detail(&*self.text)
            .help(help)
    }
}

/// What is wrong with `text` as a value of `own`, and what to write instead.
fn complaint(own: &Type, text: &str) -> Option<(String, &'static str)> {
    let is_number = || text.bytes().all(|byte| b"0123456789+-.".contains(&byte)) && text.parse::<f64>().is_ok();
    match (&own.kind, Logical::of(own)) {
        (Kind::Enum(enumeration), _) if enumeration.position(text).is_none() => {
            Some((format!("is not a symbol of `{}`", own.short_key()), "name one of the enum's symbols"))
        }
        (_, Some(Logical::Decimal { .. })) if text.is_empty() || is_number() => Some((
            "is taken as the decimal's raw bytes, not as a number".to_owned(),
            "write the unscaled number's bytes, one character for each: zero is \"\\u0000\"",
        )),
        (Kind::Fixed(size), _) if text.chars().count() != *size => Some((
            format!("does not have the {size} bytes of `{}`", own.short_key()),
            "write one character for each byte, such as \"\\u0000\" for zero",
        )),
        (Kind::Primitive(_), Some(Logical::Uuid)) if !logical::is_uuid(text) => {
            Some(("is not a UUID".to_owned(), "write a UUID, or make the field nullable with the default null"))
        }
        _ => None,
    }
}
