//! `infer` writes a schema that every sample satisfies and that a person would keep.

use serde_json::{Value, json};

use super::{assert_refused, fixture};
use crate::support::{Run, Scratch};

fn infer(lines: &str, flags: &[&str]) -> Run {
    Run::of(
        Scratch::folder()
            .write("events.jsonl", lines)
            .command(&["infer", "events.jsonl"])
            .args(flags),
    )
}

fn schema_of(messages: &[Value], flags: &[&str]) -> Value {
    let lines: String = messages.iter().map(|message| format!("{message}\n")).collect();
    let mut schema = infer(&lines, flags).json();
    assert_eq!(
        schema.as_object_mut().unwrap().shift_remove("$schema").unwrap(),
        "http://json-schema.org/draft-07/schema#"
    );
    schema
}

#[test]
fn types_required_properties_nulls_and_nesting_are_stated() {
    let messages = [
        json!({"id": 1, "price": 2, "at": "2025-01-01T00:00:00Z", "coupon": null, "note": null, "lines": []}),
        json!({"id": 2, "price": 2.5, "at": "2025-02-28T10:00:00.5+01:00", "coupon": "X", "lines": [{"sku": "a", "gift": true}, {"sku": "b"}]}),
    ];
    let line = json!({"type": "object", "properties": {"sku": {"type": "string"}, "gift": {"type": "boolean"}}, "required": ["sku"]});
    let properties = json!({
        "id": {"type": "integer"},
        "price": {"type": "number"},
        "at": {"type": "string", "format": "date-time"},
        "coupon": {"type": ["string", "null"]},
        "note": {"description": "Null in every sample, so its type is not known"},
        "lines": {"type": "array", "items": line},
    });
    let required = ["id", "price", "at", "coupon", "lines"];
    let expected = json!({"title": "Order", "type": "object", "properties": properties, "required": required});
    assert_eq!(schema_of(&messages, &["--title", "Order"]), expected);
}

#[test]
fn a_format_needs_every_string_to_have_it() {
    let messages = [json!({"a": "2024-02-29", "b": "2024-02-29"}), json!({"a": "2025-02-28", "b": "2025-02-29"})];
    assert_eq!(
        schema_of(&messages, &[])["properties"],
        json!({"a": {"type": "string", "format": "date"}, "b": {"type": "string"}})
    );
}

#[test]
fn names_that_are_data_make_a_map() {
    let expected = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    assert_eq!(schema_of(&[json!({"1001": 1, "1002": 2}), json!({"2025-01-01": 3})], &["--closed"]), expected);
    for different_names in [30, 3_000] {
        let name = |number: usize| {
            number
                .to_string()
                .bytes()
                .map(|digit| char::from(digit + b'k' - b'0'))
                .collect::<String>()
        };
        let messages: Vec<Value> = (0..different_names).map(|number| json!({name(number): 1})).collect();
        assert_eq!(schema_of(&messages, &[]), expected);
    }
    assert_eq!(schema_of(&[json!({"p50": 1, "p99": 2}), json!({"p50": 1})], &[])["required"], json!(["p50"]));
}

#[test]
fn a_closed_schema_can_gain_an_optional_property() {
    let mut schema = schema_of(&[json!({"id": "A1"})], &["--closed"]);
    let scratch = Scratch::folder();
    scratch.write("v1.json", schema.to_string());
    schema["properties"]["coupon"] = json!({"type": "string"});
    assert_eq!(
        scratch
            .write("v2.json", schema.to_string())
            .run(&["compare", "v1.json", "v2.json"])
            .code,
        0
    );
}

#[test]
fn prefixes_indentation_and_arrays_are_seen_through() {
    let run = Scratch::folder().run(&["infer", &fixture("kcat/orders-json.J.jsonl")]);
    assert_eq!(run.json()["required"], json!(["id", "amount", "coupon"]));
    assert_eq!(infer("{\n  \"a\": 1,\n  \"b\": \"}\"\n}\n{\n  \"a\": 2\n}", &[]).json()["required"], json!(["a"]));
    assert_eq!(infer(r#"[{"a": 1, "b": 2}, {"a": 3}]"#, &["--capture", "json-array"]).json()["required"], json!(["a"]));
}

#[test]
fn what_is_not_json_is_counted_and_nothing_at_all_is_an_error() {
    let run = infer("{\"a\": 1}\n{\"a\": \n{\"a\": 2}\n", &[]);
    assert_eq!((run.code, &run.json()["required"]), (0, &json!(["a"])));
    assert!(
        run.stderr
            .starts_with("warning: skipped what is not JSON: 1 message, first at line 2 of events.jsonl\n")
    );
    assert_refused(&infer("\n", &[]), &["no message"]);
    assert_refused(&Scratch::folder().run(&["infer", &fixture("kcat/orders.J.jsonl")]), &["no message is JSON"]);
}

fn random_value(random: &mut fastrand::Rng, depth: usize) -> Value {
    const NAMES: [&str; 6] = ["a", "b", "$ref", "1001", "1002", ""];
    const STRINGS: [&str; 4] = ["x", "2025-01-01", "2025-01-01T00:00:00Z", "36f675cc-81e7-4ef5-a8e2-5d940ed90475"];
    match random.usize(..if depth == 0 { 5 } else { 9 }) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => random.i64(..).into(),
        3 => random.f64().into(),
        4 => STRINGS[random.usize(..STRINGS.len())].into(),
        5 => (0..random.usize(..3)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.usize(..4))
            .map(|_| (NAMES[random.usize(..NAMES.len())], random_value(random, depth - 1)))
            .collect(),
    }
}

#[test]
fn an_outside_validator_accepts_every_sample() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let messages: Vec<Value> = (0..random.usize(1..12))
            .map(|_| json!({"it": random_value(&mut random, 4)}))
            .collect();
        let schema = schema_of(&messages, if seed % 2 == 0 { &["--closed"] } else { &[] });
        let validator = jsonschema::draft7::options()
            .should_validate_formats(true)
            .build(&schema)
            .unwrap();
        for message in &messages {
            assert!(validator.is_valid(message), "seed {seed}: {message} against {schema}");
        }
        assert!(!validator.is_valid(&json!({})));
    }
}

#[test]
fn lines_of_numbers_or_booleans_are_json() {
    for (lines, kind) in [("10\n20\n", "integer"), ("1.5\n-2\nnull\n", "number"), ("true\ntrue\n", "boolean")] {
        assert_eq!(infer(lines, &[]).json()["type"], kind, "{lines}");
    }
    assert_eq!(infer("7b7d\n", &[]).json()["type"], "object");
}
