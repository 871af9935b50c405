//! Mistakes that the registry lets into a schema.
//!
//! Each path has the whole way from the root, by which a lint is known again after its record is renamed.

use std::cell::LazyCell;

use super::idl;
use crate::base::finding::{Finding, Found};
use crate::base::{SchemaPath, shorten, width};
use crate::formats::avro::model::cause::Reason;
use crate::formats::avro::model::misfit::{Misfit, MisfitKind, MisfitSearch};
use crate::formats::avro::model::{Field, Schema};
use crate::formats::document::{Member, quoted};
use crate::rules::avro as rules;

pub(crate) fn lints(schema: &Schema) -> Vec<Found<Reason>> {
    let ways = LazyCell::new(|| schema.ways());
    let mut misfits = MisfitSearch::new(schema);
    let mut lints = Vec::new();
    for (slot, _) in schema.reached() {
        for (position, field) in schema[slot].fields().iter().enumerate() {
            let path = || schema.field_path(&ways[&slot.id], &schema[slot], field);
            if let Some(misfit) = misfits.in_default(field) {
                let finding =
                    describe_misfit(schema, path(), field, &misfit).at(schema.locate(misfit.place), "this default");
                lints.push(Found { finding, cause: Reason::Misfit(misfit) });
            }
            if let Some(property) = misplaced_logical_type(schema, field) {
                let finding = describe_misplaced(schema, path(), field, property);
                lints.push(Found { finding, cause: Reason::MisplacedLogicalType { record: slot.id, field: position } });
            }
        }
    }
    lints.extend(
        idl::refusals(schema)
            .into_iter()
            .map(|finding| Found { finding, cause: Reason::Other }),
    );
    lints
}

/// A `logicalType` beside the field's name, unless the field's type has one too.
fn misplaced_logical_type<'a>(schema: &Schema, field: &'a Field) -> Option<&'a Member> {
    let property = field.properties.iter().find(|property| &*property.key == "logicalType")?;
    let mut types = std::iter::once(field.slot).chain(schema[field.slot].branches().iter().copied());
    if types.any(|slot| schema[slot].property("logicalType").is_some()) {
        None
    } else {
        Some(property)
    }
}

fn describe_misplaced(schema: &Schema, path: SchemaPath, field: &Field, property: &Member) -> Finding {
    let (name, plain) = (&field.name.text, schema.describe(field.slot));
    let message = format!("`logicalType` beside the name of `{name}` is ignored, so the field stays a plain `{plain}`");
    Finding::new(rules::MISPLACED_LOGICAL_TYPE, path, message)
        .detail(property.node.as_str().unwrap_or_default())
        .at(schema.locate(field.place.with(property.span())), "belongs to the field, not its type")
        .help("move it into the field's type")
}

/// Without marks, since a lint and a hazard place theirs differently.
pub(super) fn describe_misfit(schema: &Schema, path: SchemaPath, field: &Field, misfit: &Misfit) -> Finding {
    let expected = schema.describe(misfit.slot);
    let (complaint, help) = match misfit.kind {
        MisfitKind::WrongType => (
            format!("is not a value of its type `{expected}`"),
            "write a value of the field's type; Confluent 8.3 refuses this one",
        ),
        MisfitKind::NotASymbol => (format!("is not a symbol of `{expected}`"), "name one of the enum's symbols"),
        MisfitKind::NumberAsBytes => (
            "is taken as the decimal's raw bytes, not as a number".to_owned(),
            "write the unscaled number's bytes, one character for each: zero is \"\\u0000\"",
        ),
        MisfitKind::WrongLength(size) => (
            format!("does not have the {size} bytes of `{expected}`"),
            "write one character for each byte, such as \"\\u0000\" for zero",
        ),
        MisfitKind::NotAUuid => {
            ("is not a UUID".to_owned(), "write a UUID, or make the field nullable with the default null")
        }
    };
    let text = shorten(&misfit.text, width::VALUE);
    let shown = if misfit.kind == MisfitKind::WrongType { text } else { quoted(&text) };
    Finding::new(rules::DEFAULT_DOES_NOT_FIT, path, format!("the default {shown} of `{}` {complaint}", field.name.text))
        .detail(&*misfit.text)
        .help(help)
}
