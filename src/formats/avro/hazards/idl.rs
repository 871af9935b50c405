//! IDL that has a clear meaning and that Avro's own compiler refuses, so that no `.avsc` can be built from it.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use crate::base::finding::Finding;
use crate::base::{SchemaPath, shorten, width};
use crate::formats::avro::model::{Place, Schema, TypeId};
use crate::formats::avro::syntax::index::Index;
use crate::formats::avro::syntax::unit::{CompilerRefusal, Syntax};
use crate::rules::avro as rules;

/// Those in the types that the schema reaches, and in the declaration that it was loaded from.
pub(super) fn refusals(schema: &Schema) -> Vec<Finding> {
    let places = LazyCell::new(|| Places::of(schema));
    let mut findings = Vec::new();
    for (file, source) in schema.sources.iter().enumerate() {
        if Syntax::of(source) != Syntax::Idl {
            continue;
        }
        for (span, refusal) in &Index::of(source, Syntax::Idl).unit.refusals {
            let place = Place { file, span: *span };
            if let Some(path) = places.path_of(schema, place) {
                findings.push(describe(refusal, path, schema, place));
            }
        }
    }
    findings
}

/// The named types that a schema reaches, by file and start, each with the way to it. In IDL they do not nest.
struct Places(BTreeMap<(usize, usize), (TypeId, SchemaPath)>);

impl Places {
    fn of(schema: &Schema) -> Self {
        let named = schema.ways().into_iter().filter(|(id, _)| schema.types[*id].named.is_some());
        let start = |id: TypeId| (schema.types[id].place.file, schema.types[id].place.span.start());
        Self(named.map(|(id, way)| (start(id), (id, way))).collect())
    }

    /// The field or else the named type that holds `place`. `None` if the schema does not reach it.
    fn path_of(&self, schema: &Schema, place: Place) -> Option<SchemaPath> {
        let last_before = self.0.range(..=(place.file, place.span.start())).next_back();
        match last_before.map(|(_, (id, way))| (&schema.types[*id], way)) {
            Some((holder, way)) if holder.place.contains(place) => {
                let fields = holder.fields();
                let ended_before = fields.partition_point(|field| field.place.span.end() < place.span.end());
                Some(match fields.get(ended_before) {
                    Some(field) if field.place.contains(place) => schema.field_path(way, holder, field),
                    _ => schema.type_path(way, holder),
                })
            }
            _ => schema.root.place.contains(place).then(SchemaPath::default),
        }
    }
}

fn describe(refusal: &CompilerRefusal, path: SchemaPath, schema: &Schema, place: Place) -> Finding {
    let (what, detail, help) = match refusal {
        CompilerRefusal::AnnotatedReference { type_name } => (
            format!("an annotation on a use of the type `{}`", shorten(type_name, width::NAME)),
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
