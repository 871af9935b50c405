//! Who breaks: consumers, AsyncAPI, changes of meaning, `map` and `log`.

mod asyncapi;
mod corners;
mod declarations;
mod formats;
mod history;
mod map;
mod meaning;
mod pact;
mod succession;

use crate::support::{Run, Scratch, text};

const AVRO: &str = r#"{"type": "record", "name": "Order", "fields": [
  {"name": "id", "type": "string"},
  {"name": "amount", "type": "long"},
  {"name": "status", "type": {"type": "enum", "name": "Status", "symbols": ["PAID", "REFUNDED"]}},
  {"name": "note", "type": "string", "default": ""},
  {"name": "lines", "type": {"type": "array", "items": {"type": "record", "name": "Line", "fields": [
    {"name": "price", "type": "int"},
    {"name": "sku", "type": "string"}
  ]}}},
  {"name": "tags", "type": {"type": "array", "items": "string"}}
]}
"#;

const PROTO: &str = "\
syntax = \"proto3\";
message Line {
  int32 price = 1;
  string sku = 2;
}
message Order {
  string id = 1;
  int64 amount = 2;
  Status status = 3;
  string note = 4;
  repeated Line lines = 5;
  repeated string tags = 6;
}
enum Status {
  PAID = 0;
  REFUNDED = 1;
}
";

const JSON: &str = r##"{"type": "object", "additionalProperties": false, "required": ["id", "amount", "status"], "properties": {
  "id": {"type": "string"},
  "amount": {"type": "integer"},
  "status": {"enum": ["PAID", "REFUNDED"]},
  "note": {"type": "string"},
  "lines": {"type": "array", "items": {"$ref": "#/definitions/Line"}},
  "tags": {"type": "array", "items": {"type": "string"}}
}, "definitions": {"Line": {"type": "object", "properties": {
  "price": {"type": "integer"},
  "sku": {"type": "string"}
}}}}
"##;

/// A `[[consumers]]` entry of `orders-value`.
fn consumer(name: &str, keys: &str) -> String {
    format!("[[consumers]]\nname = \"{name}\"\nsubject = \"orders-value\"\n{keys}\n")
}

/// `text` with each first string replaced by the second.
fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "no `{from}` in {text}");
        text.replacen(from, to, 1)
    })
}

fn edit<'a>(repo: &'a Scratch, file: &str, edits: &[(&str, &str)]) -> &'a Scratch {
    repo.write(file, edited(&repo.read(file), edits))
}

/// Under this mode, only consumers can fail a change.
fn check(repo: &Scratch) -> Run {
    repo.report(&["check", "--mode", "NONE"])
}

/// `consumer field` for each break, with a `?` if it has no witness.
fn breaks(run: &Run) -> Vec<String> {
    let findings = run
        .raw_findings()
        .into_iter()
        .filter(|finding| finding["rule"] == "consumer/breaks");
    let line = |finding: serde_json::Value| {
        let doubt = if finding["witness"].is_null() { "?" } else { "" };
        format!("{} {}{doubt}", text(&finding["consumer"]), text(&finding["schema_path"]))
    };
    let breaks: Vec<String> = findings.map(line).collect();
    assert_eq!(run.code, i32::from(!breaks.is_empty()), "{run:#?}");
    breaks
}

/// `file:line: message` of a run that could not check.
fn error(run: &Run) -> String {
    assert_eq!(run.code, 2, "{run:#?}");
    let error = &run.json()["error"];
    format!("{}:{}: {}", text(&error["file"]), error["line"], text(&error["message"]))
}
