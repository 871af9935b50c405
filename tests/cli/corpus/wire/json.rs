//! Messages that hold only the properties that the writer declares, judged by the `jsonschema` crate.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{Case, MESSAGES, Texts, Trial};

pub(super) fn try_messages(texts: Texts<'_>, random: &mut Rng) -> Option<Trial> {
    let writer: Value = serde_json::from_str(texts.writer).ok()?;
    let reader: Value = serde_json::from_str(texts.reader).ok()?;
    let (writes, reads) = (validator(&writer)?, validator(&reader)?);
    let mut trial = Trial::Unjudged;
    for _ in 0..MESSAGES {
        let Some(message) = sample(&writer, &writer, 6, random).filter(|message| writes.is_valid(message)) else {
            continue;
        };
        if !reads.is_valid(&message) {
            return Some(Trial::Refused { message: message.to_string() });
        }
        trial = Trial::AllRead;
    }
    Some(trial)
}

/// Whether the message has a property whose name stands in none of the writer's files.
pub(super) fn has_undeclared(message: &Value, case: &Case) -> bool {
    let is_named = |name: &str| case.versions[0].values().any(|text| text.contains(&format!("\"{name}\"")));
    match message {
        Value::Object(members) => members
            .iter()
            .any(|(name, member)| !is_named(name) || has_undeclared(member, case)),
        Value::Array(items) => items.iter().any(|item| has_undeclared(item, case)),
        _ => false,
    }
}

/// The registry reads a schema that names no draft as draft 7.
fn validator(schema: &Value) -> Option<jsonschema::Validator> {
    let options = jsonschema::options().should_validate_formats(false);
    match schema.get("$schema") {
        Some(_) => options.build(schema).ok(),
        None => options.with_draft(jsonschema::Draft::Draft7).build(schema).ok(),
    }
}

/// A guess at a valid value. The writer's validator sorts out the wrong ones.
fn sample(schema: &Value, root: &Value, depth: usize, random: &mut Rng) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    if let Some(pointer) = schema["$ref"].as_str() {
        return sample(root.pointer(pointer.strip_prefix('#')?)?, root, depth, random);
    }
    if let Some(value) = schema.get("const").or_else(|| one_of(&schema["enum"], random)) {
        return Some(value.clone());
    }
    if let Some(branch) = ["oneOf", "anyOf", "allOf"]
        .iter()
        .find_map(|keyword| one_of(&schema[keyword], random))
    {
        return sample(branch, root, depth, random);
    }
    let kind = one_of(&schema["type"], random).unwrap_or(&schema["type"]).as_str();
    let bounds = ["minimum", "maximum"].map(|keyword| schema[keyword].clone());
    let values = match kind.or(schema.get("properties").map(|_| "object")) {
        Some("object") => {
            let mut members = Map::new();
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
                if is_required || random.bool() {
                    members.extend(sample(property, root, depth, random).map(|value| (name.clone(), value)));
                }
            }
            return Some(Value::Object(members));
        }
        Some("array") => {
            let tuple = schema["prefixItems"].as_array().or(schema["items"].as_array());
            let item = |index: usize| tuple.map_or(Some(&schema["items"]), |items| items.get(index));
            let length = random.usize(..4);
            return Some(
                (0..length)
                    .map_while(|index| sample(item(index)?, root, depth, random))
                    .collect(),
            );
        }
        Some("string") => json!(["", "a", "abc", "A1001", "a somewhat longer text"]),
        Some("integer") => json!([0, -7, 12, 100_000, bounds[0], bounds[1]]),
        Some("number") => json!([0, -0.5, 2.25, 100_000, bounds[0], bounds[1]]),
        Some("boolean") => json!([true, false]),
        Some("null") => json!([null]),
        _ => json!([null, true, 1, 1.5, "a", [], {}]),
    };
    one_of(&values, random).cloned()
}

fn one_of<'a>(list: &'a Value, random: &mut Rng) -> Option<&'a Value> {
    random.choice(list.as_array()?)
}
