//! docs/schemas says what the binary writes and reads.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{ID, ORDER, changed_repo, items, record};
use crate::support::{Run, Scratch, compare};

pub(super) fn published(name: &str) -> Value {
    let path = format!("{}/docs/schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// Forbids the fields that `schema` does not list, and collects those that it does.
fn close(schema: &mut Value, listed: &mut BTreeSet<String>) {
    if let Some(properties) = schema.get("properties").and_then(Value::as_object) {
        listed.extend(properties.keys().cloned());
        schema["additionalProperties"] = false.into();
    }
    schema
        .as_object_mut()
        .into_iter()
        .flat_map(|object| object.values_mut())
        .for_each(|inner| close(inner, listed));
}

fn has_field(value: &Value, name: &str) -> bool {
    match value {
        Value::Object(object) => object.contains_key(name) || object.values().any(|inner| has_field(inner, name)),
        Value::Array(array) => array.iter().any(|inner| has_field(inner, name)),
        _ => false,
    }
}

/// Between them, these reports use every field.
fn reports() -> Vec<Value> {
    let changed = changed_repo();
    let mut runs = vec![changed.report(&["check"]), changed.report(&["diff"])];
    changed.run(&["accept", "--reason", "intended"]);
    runs.push(
        changed
            .write("new.avsc", record("New", &[ID]))
            .write("bad.avsc", "{")
            .report(&["check"]),
    );
    runs.push(changed.remove(ORDER).report(&["check"]));

    let user = r#"{"name": "user", "type": "User"}"#;
    let shared = Scratch::repo_with(&[("user.avsc", &record("User", &[ID])), ("cart.avsc", &record("Cart", &[user]))]);
    runs.push(
        shared
            .write("user.avsc", record("User", &[&ID.replace("string", "int")]))
            .report(&["check"]),
    );

    let proto = |kind: &str| format!("syntax = \"proto3\"; message Order {{ {kind} amount = 1; }}");
    runs.push(compare("order.proto", &[&proto("int32"), &proto("uint32")], &[]));
    runs.push(compare("order.avsc", &[&record("Order", &[ID]), &record("Sale", &[ID])], &[]));
    runs.push(compare("order.json", &[r#"{"type": "object"}"#, r#"{"type": "object", "minProperties": 0}"#], &[]));
    let capture = format!("{}/tests/messages/kcat/orders-json.J.jsonl", env!("CARGO_MANIFEST_DIR"));
    runs.push(compare("order.json", &["{}", r#"{"required": ["tax"]}"#], &["--samples", &capture, "--show-values"]));
    let config = "[[consumers]]\nname = \"billing\"\nsubject = \"user\"\nreads = [\"id\"]\n";
    runs.push(shared.write("schemaward.toml", config).report(&["check"]));
    shared.commit();
    let shallow = crate::workflows::clone_of(&shared, &["--depth=1"]);
    runs.push(shallow.write("new.avsc", record("New", &[ID])).report(&["check"]));
    runs.iter().map(Run::json).collect()
}

#[test]
fn the_report_schema_lists_exactly_the_fields_of_real_reports() {
    let (mut schema, mut listed) = (published("report"), BTreeSet::new());
    close(&mut schema, &mut listed);
    let (validator, reports) = (jsonschema::validator_for(&schema).unwrap(), reports());
    for report in &reports {
        let errors: Vec<String> = validator.iter_errors(report).map(|error| error.to_string()).collect();
        assert_eq!(errors, [""; 0], "{report:#}");
    }
    listed.retain(|name| !reports.iter().any(|report| has_field(report, name)));
    assert_eq!(listed, BTreeSet::new(), "no report has these fields");
}

fn load(config: &str) -> Run {
    Scratch::folder()
        .write(ORDER, record("Order", &[ID]))
        .write("schemaward.toml", config)
        .run(&["list"])
}

/// The keys or values that the binary offers in place of an unknown one.
fn offered(config: &str) -> Value {
    let run = load(config);
    let (_, names) = run.stderr.split_once("use one of").unwrap_or_else(|| panic!("{run:#?}"));
    names
        .lines()
        .next()
        .unwrap()
        .split([':', ',', ' '])
        .filter(|name| !name.is_empty())
        .collect()
}

#[test]
fn the_config_schema_lists_exactly_the_keys_and_values_that_load() {
    let schema = published("config");
    let keys = |table: &Value| table["properties"].as_object().unwrap().keys().cloned().collect::<Value>();
    assert_eq!(offered("zzz = 1"), keys(&schema));
    assert_eq!(offered("[[subjects]]\nzzz = 1"), keys(&schema["$defs"]["subject"]));
    for key in ["format", "naming", "role"] {
        assert_eq!(offered(&format!("[[subjects]]\n{key} = 'zzz'")), schema["$defs"][key]["enum"]);
    }
    assert_eq!(offered("mode = 'zzz'"), schema["$defs"]["mode"]["anyOf"][0]["enum"]);
    assert_eq!(offered("[rules]\n'schema/unreadable' = 'zzz'"), schema["$defs"]["level"]["enum"]);
}

#[test]
fn the_config_schema_and_the_binary_agree_on_each_value() {
    let schema = published("config");
    let validator = jsonschema::validator_for(&schema).unwrap();
    let values =
        json!(["full-all", "Forward_Transitive", "none_all", "LENIENT", "key", ["vendor"], [1], {"a": ORDER}, 1]);
    let entry_keys = schema["$defs"]["subject"]["properties"]
        .as_object()
        .unwrap()
        .keys()
        .filter(|key| *key != "rules");
    let top_keys = schema["properties"].as_object().unwrap().keys().filter(|key| *key != "rules");
    for value in items(&values) {
        let at_top = top_keys.clone().map(|key| json!({key: value}));
        let in_entry = entry_keys
            .clone()
            .map(|key| json!({"subjects": [{"files": ORDER, key: value}]}));
        for config in at_top.chain(in_entry) {
            let run = load(&toml::to_string(&config).unwrap());
            assert_eq!(run.code == 0, validator.is_valid(&config), "{config}: {}", run.stderr);
        }
    }
}
