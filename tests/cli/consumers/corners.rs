//! Changes in which the place of a finding does not tell whom it concerns.

use serde_json::{Value, json};

use super::{breaks, check, consumer};
use crate::support::Scratch;

/// The broken fields, for a consumer with `keys` and perhaps the file `own.EXTENSION`.
fn broken(extension: &str, keys: &str, own: &str, [before, after]: [&str; 2]) -> Vec<String> {
    let (file, config) = (format!("orders-value.{extension}"), consumer("c", keys));
    let repo = Scratch::repo();
    if !own.is_empty() {
        repo.write(&format!("own.{extension}"), own);
    }
    repo.write(&file, before).write("schemaward.toml", config).commit();
    let lines = breaks(&check(repo.write(&file, after)));
    lines.iter().map(|line| line[2..].trim_end_matches('?').to_owned()).collect()
}

fn json_broken(keys: &str, own: Option<&Value>, versions: [&Value; 2]) -> Vec<String> {
    let [before, after] = versions.map(Value::to_string);
    broken("json", keys, &own.map(Value::to_string).unwrap_or_default(), [&before, &after])
}

/// All its properties are required.
fn object(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "required": required, "properties": properties})
}

fn pair(a: &str, b: &str) -> Value {
    object(json!({"a": {"type": a}, "b": {"type": b}}))
}

const NONE: [&str; 0] = [];

#[test]
fn an_object_may_be_put_together_in_another_way() {
    let flat = |inner: Value| object(json!({"p": inner}));
    let composed = |inner: Value| json!({"allOf": [object(json!({"z": {"type": "string"}})), flat(inner)]});
    let same = || pair("integer", "integer");
    for (before, after) in [(flat(same()), &composed as &dyn Fn(Value) -> Value), (composed(same()), &flat)] {
        let reads = |inner| json_broken("reads = [\"p.a\"]", None, [&before, &after(inner)]);
        assert_eq!(reads(pair("integer", "string")), NONE);
        assert_eq!(reads(pair("string", "integer")), ["p.a"]);
    }
}

#[test]
fn reads_needs_only_its_fields_of_the_objects_on_the_way() {
    let kind = |name: &str| object(json!({"kind": {"const": name}, "a": {"type": "integer"}}));
    let before = json!({"oneOf": [kind("x"), kind("y")]});
    let with =
        |branch| json_broken("reads = [\"a\"]", None, [&before, &json!({"oneOf": [kind("x"), kind("y"), branch]})]);
    assert_eq!(with(kind("z")), NONE);
    assert_eq!(with(object(json!({"kind": {"const": "z"}}))), ["a"]);

    let (mut bounded, free) = (pair("integer", "integer"), pair("integer", "integer"));
    bounded["maxProperties"] = json!(3);
    assert_eq!(json_broken("reads = [\"a\"]", None, [&bounded, &free]), NONE);
}

#[test]
fn a_field_is_reached_through_a_reference_to_the_root_and_a_typed_rest() {
    let tree = |most: u8| json!({"type": "object", "properties": {"b": {"type": "string", "maxLength": most}, "next": {"$ref": "#"}}});
    assert_eq!(json_broken("reads = [\"next.b\"]", None, [&tree(3), &tree(9)]), ["next.b"]);
    let open = |rest: &str| {
        object(json!({"m": {"type": "object", "properties": {"x": {}}, "additionalProperties": {"type": rest}}}))
    };
    assert_eq!(json_broken("reads = [\"m\"]", None, [&open("integer"), &open("string")]), ["m"]);
}

#[test]
fn values_take_the_place_of_any_list_of_symbols_and_keep_its_type() {
    let with = |a: Value| object(json!({"a": a}));
    let keys = "values = { a = [\"1\", \"2\"] }";
    assert_eq!(json_broken(keys, None, [&with(json!({"const": "1"})), &with(json!({"enum": ["1", "2"]}))]), NONE);
    assert_eq!(json_broken(keys, None, [&with(json!({"enum": ["1"]})), &with(json!({"enum": [1]}))]), ["a"]);
}

#[test]
fn a_field_that_was_unreadable_may_be_narrowed() {
    let with = |a: Value| object(json!({"a": a}));
    let (own, before) = (with(json!({"enum": ["x"]})), with(json!({"enum": ["x", "y", "z"]})));
    let to =
        |values: Value| json_broken("schema = \"own.json\"", Some(&own), [&before, &with(json!({"enum": values}))]);
    assert_eq!(to(json!(["x", "y"])), NONE);
    assert_eq!(to(json!(["x", "w"])), ["a"]);
}

#[test]
fn an_unread_field_may_leave_a_type_that_a_read_one_has() {
    let order = |b: Value| {
        let a = json!({"type": "record", "name": "T", "fields": [{"name": "x", "type": "int"}]});
        json!({"type": "record", "name": "O", "fields": [{"name": "a", "type": a}, {"name": "b", "type": b}]})
            .to_string()
    };
    let other = json!({"type": "record", "name": "U", "fields": [{"name": "x", "type": "string"}]});
    assert_eq!(broken("avsc", "reads = [\"a.x\"]", "", [&order(json!("T")), &order(other)]), NONE);
}

#[test]
fn an_avro_record_of_another_name_misreads_a_new_unit() {
    let record = |name: &str, unit: &str| {
        let time = json!({"type": "long", "logicalType": format!("timestamp-{unit}")});
        json!({"type": "record", "name": name, "fields": [{"name": "at", "type": time}]}).to_string()
    };
    let versions = [&*record("Order", "millis"), &record("Order", "micros")];
    assert_eq!(broken("avsc", "schema = \"own.avsc\"", &record("Mine", "millis"), versions), ["at"]);
}

#[test]
fn a_protobuf_consumer_keeps_to_the_message_and_the_fields_that_it_read() {
    let batch = "message Batch { repeated O all = 1; }";
    let cases: [(&str, &str, &str, &[&str]); 9] = [
        ("", "message O { int32 a = 1; }", &format!("message O {{ int32 a = 1; }} {batch}"), &[]),
        (
            "message O { int32 a = 1; }",
            &format!("message O {{ int32 a = 1; }} {batch}"),
            &format!("message O {{}} {batch}"),
            &["a"],
        ),
        (
            "message M { int32 a = 1; }",
            "message O { int32 a = 1; }",
            "message N { string z = 1; } message O { int32 a = 1; }",
            &[],
        ),
        (
            "message O { int32 mine = 1; }",
            "message O { int32 a = 1; int32 b = 2; }",
            "message O { int32 a = 2; int32 b = 1; }",
            &["mine"],
        ),
        (
            "message O { int32 mine = 1; }",
            "message O { int32 a = 1; }",
            "message O { int32 a = 1; int32 mine = 2; }",
            &[],
        ),
        (
            "message M { map<string, int32> a = 1; }",
            "message O { map<string, int32> a = 1; }",
            "message O { map<int32, int32> a = 1; }",
            &["a"],
        ),
        (
            "",
            "message O { int32 a = 1; T b = 2; } message T { int32 x = 1; }",
            "message O { int32 a = 1; U b = 2; } message U { string x = 1; }",
            &[],
        ),
        (
            "",
            "message O { int32 a = 1; oneof k { int32 b = 2; int32 c = 3; } }",
            "message O { int32 a = 1; int32 b = 2; int32 c = 3; }",
            &[],
        ),
        ("", "message O { oneof k { int32 a = 1; int32 c = 3; } }", "message O { int32 a = 1; int32 c = 3; }", &[""]),
    ];
    let file = |text: &str| format!("syntax = \"proto3\"; {text}");
    for (own, before, after, expected) in cases {
        let (keys, own) = if own.is_empty() {
            ("reads = [\"a\"]", String::new())
        } else {
            ("schema = \"own.proto\"", file(own))
        };
        assert_eq!(broken("proto", keys, &own, [&file(before), &file(after)]), expected, "{after}");
    }
}

#[test]
fn a_break_inside_a_composed_writer_is_told_as_it_is() {
    let composed =
        |b: &str| json!({"allOf": [object(json!({"z": {"type": "string"}})), pair("integer", b)]}).to_string();
    let own = object(json!({"z": {"type": "string"}, "b": {"type": "integer"}})).to_string();
    let config = consumer("c", "schema = \"own.json\"");
    let repo = Scratch::repo_with(&[
        ("orders-value.json", &composed("integer")),
        ("own.json", &own),
        ("schemaward.toml", &config),
    ]);
    let run = check(repo.write("orders-value.json", composed("string")));
    let message = "breaks `c`, which reads `b`: reader `type` refuses a value that the writer allows at `b`";
    assert_eq!(run.findings(), [format!("orders-value.json:1 error consumer/breaks: {message}")]);
}
