//! The outside decoder: the `jsonschema` crate, offline, which confirms every witness.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use foldhash::HashSet;
use serde_json::{Map, Value, json};

use super::search::Lead;
use crate::base::finding::{Effect, Witness};
use crate::base::shorten;
use crate::formats::json_schema::Schema;
use crate::formats::json_schema::codec::formats::has_format;
use crate::formats::json_schema::codec::validate::Reason;
use crate::formats::json_schema::model::graph::{Entry, Graph, Id, Operand, Step, SubschemaRef};
use crate::formats::json_schema::model::naming;
use crate::formats::json_schema::syntax::keyword::{Draft, Keyword, known_format};
use crate::formats::traits::Pair;

/// The decoder gets no schema with more subschemas than this.
const LARGEST: usize = 20_000;

/// A schema's compiled form, built when the first witness needs it.
#[derive(Default)]
pub(crate) struct OutsideValidator(OnceLock<Option<jsonschema::Validator>>);

impl OutsideValidator {
    /// `None` if the decoder cannot load the schema.
    fn accepts(&self, graph: &Graph, value: &Value) -> Option<bool> {
        let draft = graph.root().draft;
        let formats = graph.subs().filter_map(|sub| sub.text(Keyword::Format));
        let borrowed = formats.filter(|format| known_format(format).is_some_and(|(since, _)| draft < since));
        let build = || (graph.subschemas.len() <= LARGEST).then(|| compile(draft, &document(graph), borrowed))?;
        let validator = self.0.get_or_init(build).as_ref()?;
        catch_unwind(AssertUnwindSafe(|| validator.is_valid(value))).ok()
    }
}

/// The lead as a witness, if the decoder agrees that the writer accepts it and the reader does not.
pub(crate) fn witness(pair: Pair<'_, Schema>, lead: &Lead<'_>) -> Option<Witness> {
    let accepts = |schema: &Schema| schema.decoder.accepts(&schema.graph, &lead.value);
    (accepts(pair.writer)? && !accepts(pair.reader)?).then(|| Witness {
        effect: Effect::Rejected,
        type_name: None,
        value: lead.value.clone(),
        path: Default::default(),
        read_as: None,
        bytes: None,
        outcome: outcome(lead),
        confirmed_by: Some("jsonschema"),
    })
}

/// `borrowed` names formats that only a later draft defines. They are checked as in that draft.
fn compile<'a>(
    draft: Draft,
    schema: &Value,
    borrowed: impl IntoIterator<Item = &'a str>,
) -> Option<jsonschema::Validator> {
    let draft = match draft {
        Draft::V4 => jsonschema::Draft::Draft4,
        Draft::V6 => jsonschema::Draft::Draft6,
        Draft::V7 => jsonschema::Draft::Draft7,
        Draft::V2019 => jsonschema::Draft::Draft201909,
        Draft::V2020 => jsonschema::Draft::Draft202012,
    };
    let mut options = jsonschema::options().with_draft(draft).should_validate_formats(true).offline();
    for format in borrowed.into_iter().map(str::to_owned) {
        options = options.with_format(format.clone(), move |text| has_format(&format, text));
    }
    catch_unwind(AssertUnwindSafe(|| options.build(schema).ok())).ok()?
}

/// The schema's constraints as one document, in which every reference leads to a numbered definition.
fn document(graph: &Graph) -> Value {
    let targets: HashSet<Id> = graph
        .subschemas
        .iter()
        .flat_map(|sub| &sub.entries)
        .filter_map(Entry::target)
        .collect();
    let mut ids: Vec<Id> = targets.iter().copied().chain([0]).collect();
    ids.sort_unstable();
    let definitions: Map<String, Value> = ids
        .iter()
        .map(|&id| (id.to_string(), constraints(graph.sub(id), &targets)))
        .collect();
    let bucket = bucket(graph);
    json!({ "allOf": [reference(graph, 0)], bucket: definitions })
}

fn bucket(graph: &Graph) -> &'static str {
    if graph.root().draft.is_modern() { "$defs" } else { "definitions" }
}

fn reference(graph: &Graph, id: Id) -> Value {
    json!({ "$ref": format!("#/{}/{id}", bucket(graph)) })
}

fn constraints(sub: SubschemaRef<'_>, targets: &HashSet<Id>) -> Value {
    let graph = sub.graph;
    // Draft 4 has no boolean schemas, though the registry takes them.
    match sub.truth {
        Some(true) => return json!({}),
        Some(false) => return json!({ "not": {} }),
        None => {}
    }
    let schema = |id: Id| {
        if targets.contains(&id) {
            reference(graph, id)
        } else {
            constraints(graph.sub(id), targets)
        }
    };
    let (mut object, mut referred) = (Map::new(), Vec::new());
    for entry in sub.entries.iter().filter(|entry| entry.keyword.constrains()) {
        let value = match &entry.operand {
            Operand::Flag(flag) => json!(flag),
            // The metaschema forbids what the registry takes: a negative least length, which limits nothing.
            Operand::Number { value, .. } if entry.keyword == Keyword::MinLength && *value < 0.0 => continue,
            Operand::Number { digits, .. } => digits.parse().map(Value::Number).unwrap_or_default(),
            Operand::Text(text) => json!(text),
            Operand::Pattern(pattern) => json!(pattern.text()),
            Operand::Type(name) => json!(name.name()),
            Operand::Types(names) => names.iter().map(|name| name.name()).collect(),
            Operand::Values(values) => {
                let mut values = values.nodes.iter().map(|node| node.to_json());
                if entry.keyword == Keyword::Const {
                    values.next().unwrap_or_default()
                } else {
                    values.collect()
                }
            }
            Operand::Names(names) if names.rows().is_empty() => continue,
            Operand::Names(names) => names.names().collect::<std::collections::BTreeSet<_>>().into_iter().collect(),
            Operand::NameSets(sets) => sets
                .rows()
                .iter()
                .map(|set| (&*set.name, set.value.names().collect::<Value>()))
                .collect(),
            Operand::Schema(id) => schema(*id),
            Operand::Schemas(ids) => ids.iter().map(|&id| schema(id)).collect(),
            Operand::Named(table) => table.rows().iter().map(|row| (&*row.name, schema(row.value))).collect(),
            Operand::Patterns(rows) => rows.iter().map(|row| (&*row.name, schema(row.value.1))).collect(),
            Operand::Reference { target, .. } => {
                referred.push(reference(graph, *target));
                continue;
            }
        };
        // The two forms of a classic dependency share their key.
        match (object.entry(entry.keyword.spelling(sub.draft)).or_insert(Value::Null), value) {
            (Value::Object(earlier), Value::Object(more)) => earlier.extend(more),
            (slot, value) => *slot = value,
        }
    }
    if !referred.is_empty()
        && let Value::Array(all) = object.entry("allOf").or_insert(json!([]))
    {
        all.append(&mut referred);
    }
    object.into()
}

/// Goes on from "the reader".
fn outcome(lead: &Lead<'_>) -> String {
    let mut path = String::new();
    for step in lead.fault.steps.iter().rev() {
        match step {
            Step::Property(name) => naming::extend(&mut path, name),
            Step::Item(index) => path.push_str(&format!("[{index}]")),
            Step::OtherProperty | Step::OtherItem => {}
        }
    }
    let subject = if path.is_empty() {
        "the message".to_owned()
    } else {
        format!("`{}`", shorten(&path, 80))
    };
    let sub = lead.fault.sub;
    let why = match &lead.fault.reason {
        Reason::Forbidden => format!("{subject} is not allowed"),
        Reason::Missing(_, name) => format!("`{}` is missing", shorten(&naming::joined(path, name), 80)),
        Reason::Overlap => format!("{subject} matches more than one branch of `oneOf`"),
        Reason::Keyword(Keyword::Type) => {
            let names: Vec<&str> = sub.types().unwrap_or_default().iter().map(|name| name.name()).collect();
            format!("{subject} is not of type {}", names.join(" or "))
        }
        Reason::Keyword(keyword @ (Keyword::AnyOf | Keyword::OneOf)) => {
            format!("{subject} matches no branch of `{}`", keyword.name())
        }
        Reason::Keyword(keyword) => {
            let operand = sub
                .text(*keyword)
                .map(|text| format!(" {}", shorten(text, 40)))
                .unwrap_or_default();
            format!("{subject} fails `{}`{operand}", keyword.spelling(sub.draft))
        }
    };
    format!("rejects it: {why}")
}
