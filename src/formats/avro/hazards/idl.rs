//! IDL that has a clear meaning and that Avro's own compiler refuses, so that no `.avsc` can be built from it.

use crate::base::finding::Finding;
use crate::base::shorten;
use crate::formats::avro::model::{Place, Schema};
use crate::formats::avro::syntax::index::Index;
use crate::formats::avro::syntax::unit::{CompilerRefusal, Syntax};
use crate::rules::avro as rules;

/// Those in the types that the schema reaches, and in the declaration that it was loaded from.
pub(super) fn refusals(schema: &Schema) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, source) in schema.sources.iter().enumerate() {
        if Syntax::of(source) != Syntax::Idl {
            continue;
        }
        for (span, refusal) in &Index::of(source, Syntax::Idl).unit.refusals {
            let place = Place { file, span: *span };
            if let Some(path) = path_of(schema, place) {
                findings.push(describe(refusal, path, schema, place));
            }
        }
    }
    findings
}

/// The field or else the named type that holds `place`. `None` if the schema does not reach it.
fn path_of(schema: &Schema, place: Place) -> Option<String> {
    let mut types = schema.reached().map(|(id, _)| &schema.types[id]);
    let Some(holder) = types.find(|holder| holder.named.is_some() && holder.place.contains(place)) else {
        return schema.root.place.contains(place).then(String::new);
    };
    Some(match holder.fields().iter().find(|field| field.place.contains(place)) {
        Some(field) => format!("{}.{}", schema.title(holder), field.name.text),
        None => schema.title(holder).to_owned(),
    })
}

fn describe(refusal: &CompilerRefusal, path: String, schema: &Schema, place: Place) -> Finding {
    let (what, detail, help) = match refusal {
        CompilerRefusal::AnnotatedReference { type_name } => (
            format!("an annotation on a use of the type `{}`", shorten(type_name, 80)),
            "annotated-reference",
            "put the annotation before the field's name, or on the type's declaration",
        ),
        CompilerRefusal::ReservedAnnotation { key } => {
            let help = match &**key {
                "aliases" => "put `@aliases` between the field's type and its name",
                "doc" => "write a `/** ... */` comment instead",
                _ => "remove the annotation, or give it another name",
            };
            (format!("`@{key}` in this place"), &**key, help)
        }
        CompilerRefusal::ImpossibleDecimal => (
            "this decimal".to_owned(),
            "decimal",
            "write `decimal(precision, scale)` with a precision of at least 1, and a scale from 0 to the precision",
        ),
        CompilerRefusal::OptionalCollection => {
            ("`?` after an array or map".to_owned(), "optional-collection", "write `union { null, ... }` instead")
        }
    };
    Finding::new(rules::REFUSED_BY_IDL_COMPILER, path, format!("Avro's IDL compiler refuses {what}"))
        .detail(detail)
        .at(schema.locate(place), "here")
        .help(help)
}
