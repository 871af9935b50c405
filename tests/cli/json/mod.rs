//! JSON Schema, in JSON and YAML.

mod files;
mod fixes;
mod hazards;
mod laws;
mod limits;
mod profiles;
mod rejections;
mod validity;
mod waivers;

use serde_json::{Value, json};

use crate::support::{Run, compare, text};

const MODERN: &str = "https://json-schema.org/draft/2020-12/schema";

fn change(old: &Value, new: &Value, flags: &[&str]) -> Run {
    compare("order.json", &[&old.to_string(), &new.to_string()], flags)
}

fn open(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn closed(properties: Value) -> Value {
    with(open(properties), json!({"additionalProperties": false}))
}

fn modern(schema: Value) -> Value {
    with(schema, json!({"$schema": MODERN}))
}

fn with(mut schema: Value, more: Value) -> Value {
    schema.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    schema
}

/// `rule: message` for each finding.
fn messages(run: &Run) -> Vec<String> {
    run.raw_findings()
        .iter()
        .map(|found| format!("{}: {}", text(&found["rule"]), text(&found["message"])))
        .collect()
}

/// One field of each finding.
fn each(run: &Run, pointer: &str) -> Value {
    run.raw_findings()
        .iter()
        .map(|found| found.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}
