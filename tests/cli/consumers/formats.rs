//! The same consumers of the same order, in each format.

use super::{AVRO, JSON, PROTO, breaks, check, consumer, edit, edited};
use crate::support::Scratch;

type Edits<'a> = &'a [(&'a str, &'a str)];

/// Billing names its fields and values. Search has a schema of its own, with `id` and `tags`.
fn assert_breaks(extension: &str, subject: &str, search: &str, cases: &[(Edits<'_>, &[&str])]) {
    let (file, own) = (format!("orders-value.{extension}"), format!("search/order.{extension}"));
    let config = consumer(
        "billing",
        "reads = [\"id\", \"amount\", \"lines.price\"]\nvalues = { status = [\"PAID\", \"REFUNDED\", \"HELD\"] }",
    ) + &consumer("search", &format!("schema = \"{own}\""));
    let repo = Scratch::repo_with(&[(&file, subject), (&own, search), ("schemaward.toml", &config)]);
    let outcome = |(edits, _): &(Edits<'_>, &[&str])| {
        format!("{edits:?}: {:?}", breaks(&check(repo.write(&file, edited(subject, edits)))))
    };
    let expected: Vec<String> = cases.iter().map(|(edits, breaks)| format!("{edits:?}: {breaks:?}")).collect();
    assert_eq!(cases.iter().map(outcome).collect::<Vec<_>>(), expected);
}

#[test]
fn avro() {
    let search = r#"{"type": "record", "name": "Order", "fields": [
      {"name": "id", "type": "string"}, {"name": "tags", "type": {"type": "array", "items": "string"}, "default": []}]}"#;
    assert_breaks(
        "avsc",
        AVRO,
        search,
        &[
            (&[(r#"{"name": "amount", "type": "long"},"#, "")], &["billing amount"]),
            (&[(r#""amount", "type": "long""#, r#""amount", "type": ["null", "long"]"#)], &["billing amount"]),
            (&[(r#""amount", "type": "long""#, r#""amount", "type": "int""#)], &[]),
            (&[(r#""price", "type": "int""#, r#""price", "type": "long""#)], &["billing lines.price"]),
            (&[(r#""sku", "type": "string""#, r#""sku", "type": "long""#)], &[]),
            (&[(r#""name": "note""#, r#""name": "remark""#)], &[]),
            (&[(r#""name": "tags""#, r#""name": "labels""#)], &["search tags"]),
            (&[(r#""id", "type": "string""#, r#""id", "type": "long""#)], &["billing id", "search id"]),
            (&[(r#""REFUNDED""#, r#""REFUNDED", "LOST""#)], &["billing status"]),
            (&[(r#""REFUNDED""#, r#""REFUNDED", "HELD""#)], &[]),
        ],
    );
}

#[test]
fn protobuf() {
    let search =
        "syntax = \"proto3\";\npackage search;\nmessage Order {\n  string key = 1;\n  repeated string tags = 6;\n}\n";
    assert_breaks(
        "proto",
        PROTO,
        search,
        &[
            (&[("int64 amount = 2;", "reserved 2;")], &["billing amount"]),
            (&[("amount = 2", "amount = 7")], &["billing amount"]),
            (&[("amount = 2", "total = 2")], &[]),
            (&[("int64 amount", "string amount")], &["billing amount"]),
            (&[("int32 price", "int64 price")], &["billing lines.price"]),
            (&[("string sku", "int64 sku")], &[]),
            (
                &[
                    ("string note = 4;", "reserved 4; Coupon coupon = 7; oneof way { string card = 8; }"),
                    ("enum", "message Coupon {}\nenum"),
                ],
                &[],
            ),
            (&[("repeated string tags", "repeated int32 tags")], &["search tags"]),
            (&[("string id = 1", "int32 id = 1")], &["billing id", "search key"]),
            (&[("REFUNDED = 1;", "REFUNDED = 1; LOST = 2;")], &["billing status"]),
            (&[("REFUNDED = 1;", "PAID_BACK = 1; HELD = 2;")], &[]),
        ],
    );
}

#[test]
fn a_protobuf_consumer_may_call_its_messages_what_it_likes() {
    let search = "syntax = \"proto3\";\nmessage Hit {\n  repeated Item items = 5;\n  repeated string tags = 6;\n}\n\
                  message Item {\n  bytes sku = 2;\n}\n";
    assert_breaks(
        "proto",
        PROTO,
        search,
        &[
            (&[("string sku", "bytes sku"), ("repeated string tags", "string tags")], &[]),
            (&[("string sku", "int64 sku")], &["search items.sku?"]),
            (&[("repeated string tags", "repeated int32 tags")], &["search tags?"]),
            (&[("message Order", "message Sale")], &[]),
        ],
    );
}

#[test]
fn json_schema() {
    let search = r#"{"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}, "tags": {"items": {"type": "string"}}}}"#;
    assert_breaks(
        "json",
        JSON,
        search,
        &[
            (&[(r#""amount": {"type": "integer"},"#, ""), (r#""amount", "#, "")], &["billing amount"]),
            (&[(r#""amount", "#, "")], &["billing amount"]),
            (&[(r#""amount": {"type": "integer"}"#, r#""amount": {"type": "integer", "minimum": 0}"#)], &[]),
            (&[(r#""price": {"type": "integer"}"#, r#""price": {"type": "number"}"#)], &["billing lines.price"]),
            (&[(r#""sku": {"type": "string"}"#, r#""sku": {"type": "integer"}"#)], &[]),
            (&[(r#""note": {"type": "string"}"#, r#""remark": {"type": "string"}"#)], &[]),
            (&[(r#""additionalProperties": false, "#, "")], &[]),
            (&[(r#""tags": {"#, r#""labels": {"#)], &["search tags"]),
            (&[(r#""id": {"type": "string"}"#, r#""id": {"type": "integer"}"#)], &["billing id", "search id"]),
            (&[(r#""REFUNDED""#, r#""REFUNDED", "LOST""#)], &["billing status"]),
            (&[(r#""REFUNDED""#, r#""REFUNDED", "HELD""#)], &[]),
            (&[(r#"{"enum": ["PAID", "REFUNDED"]}"#, r#"{"type": "string"}"#)], &["billing status"]),
        ],
    );
}

#[test]
fn a_shared_type_breaks_whichever_way_the_consumer_reaches_it() {
    let order = r#"{"type": "record", "name": "Order", "fields": [
      {"name": "from", "type": {"type": "record", "name": "Address", "fields": [{"name": "zip", "type": "int"}]}},
      {"name": "to", "type": "Address"}]}"#;
    let config = consumer("shipping", "reads = [\"to.zip\"]");
    let repo = Scratch::repo_with(&[("orders-value.avsc", order), ("schemaward.toml", &config)]);
    assert_eq!(breaks(&check(edit(&repo, "orders-value.avsc", &[("\"int\"", "\"string\"")]))), ["shipping to.zip"]);
}

#[test]
fn a_closed_reader_breaks_on_each_further_property() {
    let object = |properties: &str| {
        format!(r#"{{"type": "object", "additionalProperties": false, "properties": {{"a": {{}}{properties}}}}}"#)
    };
    let repo = Scratch::repo_with(&[
        ("orders-value.json", &object(r#", "b": {"type": "string"}, "c": {"type": "string"}"#)),
        ("search/order.json", &object("")),
        ("schemaward.toml", &consumer("search", "schema = \"search/order.json\"")),
    ]);
    let breaks_with = |properties: &str| breaks(&check(repo.write("orders-value.json", object(properties))));
    assert_eq!(breaks_with(r#", "b": {"type": "string"}, "c": {"type": "string"}, "d": {}"#), ["search d"]);
    assert_eq!(breaks_with(r#", "b": {"type": "string"}, "c": {"type": "string"}, "d": false"#), [""; 0]);
    assert_eq!(breaks_with(r#", "c": {"type": "string"}"#), [""; 0]);
}
