//! An Avro schema that has the fields of both versions, for a change in two compatible steps. It is only a candidate:
//! the caller checks each step.

use foldhash::HashMap;
use serde_json::{Value, json};

use crate::formats::Schema;

/// How deep a default is made up for a record.
const DEEPEST: usize = 8;

/// One self-contained text. `None` if either is too deep to be written as one.
pub(super) fn intermediate(old: &Schema, new: &Schema) -> Option<String> {
    let parsed = |schema: &Schema| serde_json::from_str::<Value>(&schema.inlined().ok()?).ok();
    let (old, new) = (parsed(old)?, parsed(new)?);
    let mut definitions = HashMap::default();
    collect_definitions(&old, &mut definitions);
    collect_definitions(&new, &mut definitions);
    Some(format!("{:#}\n", merge(&old, &new, &definitions)))
}

type Definitions<'a> = HashMap<&'a str, &'a Value>;

fn collect_definitions<'a>(tree: &'a Value, definitions: &mut Definitions<'a>) {
    match tree {
        Value::Array(items) => items.iter().for_each(|item| collect_definitions(item, definitions)),
        Value::Object(members) => {
            if let (Some(name), Some("record" | "enum" | "fixed")) = (tree["name"].as_str(), tree["type"].as_str()) {
                definitions.insert(last_word(name), tree);
            }
            let inner = ["type", "fields", "items", "values"].iter().filter_map(|key| members.get(*key));
            inner.for_each(|inner| collect_definitions(inner, definitions));
        }
        _ => {}
    }
}

fn last_word(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// The new type with the old one's fields too. A field that only one has gets a default.
fn merge(old: &Value, new: &Value, definitions: &Definitions<'_>) -> Value {
    if let (Some(old_branches), Some(new_branches)) = (old.as_array(), new.as_array()) {
        let merge_branch = |branch: &Value| {
            let is_namesake =
                |old: &&Value| old.is_object() && old["type"] == branch["type"] && old["name"] == branch["name"];
            old_branches
                .iter()
                .find(is_namesake)
                .map_or_else(|| branch.clone(), |old| merge(old, branch, definitions))
        };
        return new_branches.iter().map(merge_branch).collect();
    }
    let mut merged = new.clone();
    for key in ["items", "values"] {
        if let (Some(old), Some(new)) = (old.get(key), new.get(key)) {
            merged[key] = merge(old, new, definitions);
        }
    }
    let (Some(old_fields), Some(new_fields)) = (old["fields"].as_array(), new["fields"].as_array()) else {
        return merged;
    };
    let with_default = |field: &Value| {
        let mut field = field.clone();
        if field.get("default").is_none() {
            field["default"] = empty_value(&field["type"], definitions, DEEPEST);
        }
        field
    };
    let mut added: HashMap<_, _> = new_fields.iter().map(|field| (field["name"].as_str(), field)).collect();
    let mut fields = Vec::new();
    for old_field in old_fields {
        fields.push(match added.remove(&old_field["name"].as_str()) {
            Some(new_field) => {
                let mut field = new_field.clone();
                field["type"] = merge(&old_field["type"], &new_field["type"], definitions);
                field
            }
            None => with_default(old_field),
        });
    }
    fields.extend(
        new_fields
            .iter()
            .filter(|field| added.contains_key(&field["name"].as_str()))
            .map(with_default),
    );
    merged["fields"] = fields.into();
    merged
}

fn empty_value(of: &Value, definitions: &Definitions<'_>, depth: usize) -> Value {
    let inner = |of: &Value| if depth == 0 { Value::Null } else { empty_value(of, definitions, depth - 1) };
    if of.is_array() {
        return inner(&of[0]);
    }
    match of.as_str().or(of["type"].as_str()).unwrap_or_default() {
        "boolean" => json!(false),
        "int" | "long" | "float" | "double" => json!(0),
        "bytes" if of["logicalType"] == "decimal" => json!("\0"),
        "string" if of["logicalType"] == "uuid" => json!("00000000-0000-0000-0000-000000000000"),
        "string" | "bytes" => json!(""),
        "fixed" => json!("\0".repeat(of["size"].as_u64().unwrap_or(0).min(1024) as usize)),
        "enum" => of["symbols"][0].clone(),
        "array" => json!([]),
        "map" => json!({}),
        "record" => {
            let fields = of["fields"].as_array().into_iter().flatten();
            let member = |field: &Value| Some((field["name"].as_str()?.to_owned(), inner(&field["type"])));
            Value::Object(fields.filter_map(member).collect())
        }
        name => definitions
            .get(last_word(name))
            .map_or(Value::Null, |definition| inner(definition)),
    }
}
