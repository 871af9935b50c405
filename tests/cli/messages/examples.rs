//! Samples that name no type: JSON examples of Avro and Protobuf messages, and bare Protobuf.

use serde_json::{Value, json};

use super::{decode, json_lines};
use crate::support::{Run, Scratch};

const AVRO: &str = r#"{"type": "record", "name": "Order", "fields": [
    {"name": "status", "type": {"type": "enum", "name": "Status", "symbols": ["PAID", "GONE"]}},
    {"name": "note", "type": ["null", "string"], "default": null},
    {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}, "default": 0},
    {"name": "tax", "type": ["null", {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}], "default": null}]}"#;

const PROTOBUF: &str = r#"syntax = "proto3";
    import "google/protobuf/timestamp.proto";
    message Money { int64 cents = 1; }
    message Order { Money total = 1; bytes raw_note = 2; google.protobuf.Timestamp at = 3; map<int32, bool> seen = 4; }"#;

fn replay(extension: &str, old: &str, new: &str, samples: &str) -> Run {
    let scratch = Scratch::folder();
    let [v1, v2] = ["v1", "v2"].map(|folder| format!("{folder}/order.{extension}"));
    scratch.write(&v1, old).write(&v2, new).write("samples", samples);
    scratch.report(&["compare", &v1, &v2, "--samples", "samples"])
}

/// Fine, fail and unreadable.
fn counts(run: &Run) -> [Value; 3] {
    ["fine", "fail", "unreadable"].map(|name| run.subject()["samples"][name].clone())
}

/// What `migrate run` makes of the examples with no step, which is what they were read as.
fn as_read(extension: &str, schema: &str, setting: &str, examples: &str) -> Vec<Value> {
    let scratch = Scratch::folder();
    scratch.write(&format!("o.{extension}"), schema).write("examples", examples);
    scratch.write("m.toml", format!("version = 1\nfrom = 'o.{extension}'\nto = 'o.{extension}'\n{setting}"));
    let run = scratch.report(&["migrate", "run", "m.toml", "examples", "--keep-going"]);
    json_lines(&run.stdout).iter().map(|line| line["value"].clone()).collect()
}

#[test]
fn json_examples_are_replayed_through_an_avro_subject() {
    let samples = "{\"status\": \"PAID\"}\n{\"status\": \"GONE\", \"note\": \"a\"}\n{\"state\": \"PAID\"}\n";
    let run = replay("avsc", AVRO, &AVRO.replace(", \"GONE\"", ""), samples);
    assert_eq!(counts(&run), [1, 1, 1]);
    assert!(run.stdout.contains("no place for the value in `state`"), "{run:#?}");
}

#[test]
fn an_avro_example_is_plain_or_in_avros_json_encoding() {
    let examples = r#"{"status": "PAID", "note": "a", "at": "1970-01-01T00:00:01Z", "tax": "1.5"}
        {"status": "PAID", "note": {"string": "a"}, "at": 1000, "tax": 1.50}
        {"status": "PAID", "tax": "1.505"}"#;
    let value = json!({"status": "PAID", "note": "a", "at": "1970-01-01T00:00:01Z", "tax": "1.50"});
    assert_eq!(as_read("avsc", AVRO, "", examples), [value.clone(), value]);
}

#[test]
fn a_protobuf_example_is_in_either_json_form() {
    let examples = r#"{"total": {"cents": "5"}, "rawNote": "/w==", "at": "1970-01-01T00:00:01Z", "seen": {"7": true}}
        {"total": {"cents": 5}, "raw_note": "/w==", "at": {"seconds": 1}, "seen": {"7": true}}
        {"raw_note": "not base64!"}"#;
    let value = json!({"total": {"cents": 5}, "raw_note": "/w==", "at": {"seconds": 1}, "seen": {"7": true}});
    assert_eq!(as_read("proto", PROTOBUF, "from_type = 'Order'", examples), [value.clone(), value]);
    assert_eq!(counts(&replay("proto", PROTOBUF, &PROTOBUF.replace("bytes", "string"), examples)), [1, 2, 0]);
}

#[test]
fn a_bare_protobuf_message_need_not_be_the_files_first() {
    let run = replay("proto", PROTOBUF, &PROTOBUF.replace("bytes", "string"), "1201ff\n120161\n");
    assert_eq!((run.code, counts(&run)), (1, [1, 1, 0].map(Value::from)));
}

#[test]
fn a_schema_that_is_just_bytes_has_no_length_after_confluents_prefix() {
    let scratch = Scratch::folder();
    scratch.write("key.avsc", "\"bytes\"");
    let run = decode(&scratch, &["--schema", "key.avsc", "--hex", "0000000001616263"]);
    assert_eq!(run.json()["value"], "abc");
}
