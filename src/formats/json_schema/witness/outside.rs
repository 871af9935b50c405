//! The outside validator: the `jsonschema` crate, offline, which confirms every witness.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use crate::base::{Name, Value};
use crate::formats::json_schema::codec::formats::has_format;
use crate::formats::json_schema::model::graph::{Entry, Graph, Id, Operand, SubschemaRef};
use crate::formats::json_schema::syntax::keyword::{Draft, KNOWN_FORMATS, Keyword};

/// The crate gets no schema with more subschemas than this.
const LARGEST: usize = 20_000;

/// A schema's compiled form, built when the first witness needs it.
#[derive(Default)]
pub(crate) struct OutsideValidator(OnceLock<Option<jsonschema::Validator>>);

impl OutsideValidator {
    /// `None` if the crate cannot load the schema.
    pub(super) fn accepts(&self, graph: &Graph, value: &serde_json::Value) -> Option<bool> {
        let validator = self.0.get_or_init(|| compile(graph)).as_ref()?;
        catch_unwind(AssertUnwindSafe(|| validator.is_valid(value))).ok()
    }
}

fn compile(graph: &Graph) -> Option<jsonschema::Validator> {
    if graph.subschemas.len() > LARGEST {
        return None;
    }
    let draft = graph.root().draft;
    let options = jsonschema::options().with_draft(match draft {
        Draft::V4 => jsonschema::Draft::Draft4,
        Draft::V6 => jsonschema::Draft::Draft6,
        Draft::V7 => jsonschema::Draft::Draft7,
        Draft::V2019 => jsonschema::Draft::Draft201909,
        Draft::V2020 => jsonschema::Draft::Draft202012,
    });
    let mut options = options.should_validate_formats(true).offline();
    // A format that only a later draft defines is checked as in that draft.
    for format in KNOWN_FORMATS.iter().filter(|format| draft < format.since) {
        options = options.with_format(format.name, move |text| has_format(format, text));
    }
    let schema = document(graph).to_json();
    catch_unwind(AssertUnwindSafe(|| options.build(&schema).ok())).ok()?
}

/// The schema's constraints as one document, in which every reference leads to a numbered definition.
fn document(graph: &Graph) -> Value {
    let entries = graph.subschemas.iter().flat_map(|sub| &sub.entries);
    let targets: BTreeSet<Id> = entries.filter_map(Entry::target).chain([0]).collect();
    let definitions = targets
        .iter()
        .map(|&id| (id.to_string().into(), constraints(graph.sub(id), &targets)));
    Value::Record(vec![
        ("allOf".into(), Value::List(vec![reference(graph, 0)])),
        (graph.definitions_key().into(), Value::Record(definitions.collect())),
    ])
}

fn reference(graph: &Graph, id: Id) -> Value {
    Value::Record(vec![("$ref".into(), format!("#/{}/{id}", graph.definitions_key()).into())])
}

fn constraints(sub: SubschemaRef<'_>, targets: &BTreeSet<Id>) -> Value {
    let graph = sub.graph;
    // Draft 4 has no boolean schemas, though the registry takes them.
    if sub.truth == Some(false) {
        return Value::Record(vec![("not".into(), Value::Record(Vec::new()))]);
    }
    let schema = |id: Id| {
        if targets.contains(&id) {
            reference(graph, id)
        } else {
            constraints(graph.sub(id), targets)
        }
    };
    let mut object: Vec<(Name, Value)> = Vec::new();
    for entry in sub.entries.iter().filter(|entry| entry.keyword.constrains()) {
        let (key, value) = match &entry.operand {
            // The metaschemas forbid these two, which the registry takes and which limit nothing.
            Operand::Number { value, .. } if entry.keyword == Keyword::MinLength && *value < 0.0 => continue,
            Operand::Names(names) if names.rows().is_empty() => continue,
            Operand::Reference { .. } => ("allOf", Value::List(vec![entry.to_value(schema)])),
            _ => (sub.spelling(entry.keyword), entry.to_value(schema)),
        };
        // References join `allOf`, and the two forms of a classic dependency share their key.
        match (object.iter_mut().find(|(name, _)| &**name == key), value) {
            (Some((_, Value::List(earlier))), Value::List(more)) => earlier.extend(more),
            (Some((_, Value::Record(earlier))), Value::Record(more)) => earlier.extend(more),
            (_, value) => object.push((key.into(), value)),
        }
    }
    Value::Record(object)
}
