//! What a reader makes of a message, and the path and rule of each loss.

use serde_json::{Value as Json, json};

use super::{findings, idl, resolver};
use crate::base::{Both, Value};
use crate::formats::avro::codec::AvroCodec;
use crate::formats::codec::{Codec, Loss, LossKind, Resolver};

/// What is read, or null, and `kind data-path rule` for each loss.
fn reading(texts: Both<&str>, message: Json) -> (Json, Vec<String>) {
    let schemas = texts.map(idl);
    let codecs = schemas.as_ref().map(AvroCodec::new);
    // JSON has no bytes, so for a field of bytes a number stands for one.
    let holds_bytes = ["bytes", "decimal"].iter().any(|kind| texts.writer.contains(kind));
    let message = match message["f"].as_u64() {
        Some(byte) if holds_bytes => Value::Record(vec![("f".into(), Value::Bytes(vec![byte as u8]))]),
        _ => Value::from(&message),
    };
    let bytes = codecs.writer.encode(&message).unwrap();
    let resolver = resolver(schemas.as_ref());
    let reading = resolver.read(&bytes).unwrap();
    assert_eq!((&resolver.check(&bytes).unwrap().losses, reading.length), (&reading.losses, bytes.len()));

    let findings = findings(schemas.as_ref());
    for loss in reading.losses.iter().filter(|loss| loss.kind >= LossKind::Misread) {
        let mut explanations = findings
            .iter()
            .map(|raised| (Some(raised.finding.rule), &raised.finding.schema_path));
        assert!(explanations.any(|explanation| explanation == (loss.rule, &loss.path)), "no finding for {loss:?}");
    }
    let line = |loss: &Loss| {
        let rule = loss.rule.map_or("", |rule| rule.id.trim_start_matches("avro/"));
        format!("{:?} {} {rule}", loss.kind, loss.path.data_path())
            .trim_end()
            .to_owned()
    };
    let read = reading.value.map_or(Json::Null, |value| codecs.reader.show(&value).to_json());
    (read, reading.losses.iter().map(line).collect())
}

/// The same for a record with the one field `f`.
fn field_reading(types: Both<&str>, value: Json) -> (Json, Vec<String>) {
    let texts = types.map(|field_type| format!("record R {{ {field_type} f; }}"));
    let (read, losses) = reading(texts.as_ref().map(String::as_str), json!({"f": value}));
    (read["f"].clone(), losses)
}

#[test]
fn fields_go_by_name_and_alias() {
    let writer = "record R { int a; string gone; long old; }";
    let reader = r#"record R { long @aliases(["old"]) new; array<int> added = [1]; double a; }"#;
    let (read, losses) = reading(Both { reader, writer }, json!({"a": 1, "gone": "x", "old": 2}));
    assert_eq!(read, json!({"new": 2, "added": [1], "a": 1.0}));
    assert_eq!(losses, ["Dropped gone reader-missing-writer-field", "Defaulted added"]);
}

#[test]
fn only_the_values_that_change_are_misread() {
    let micros = r#"@logicalType("timestamp-micros") long"#;
    let cases = [
        ("long", "double", json!(1_i64 << 53), json!((1_i64 << 53) + 1), "lossy-promotion"),
        ("int", "float", json!(1 << 24), json!((1 << 24) + 1), "lossy-promotion"),
        ("bytes", "string", json!("ok"), json!(0xff), "lossy-promotion"),
        ("decimal(9, 2)", "decimal(9, 4)", json!(0), json!(45), "logical-type-changed"),
        ("timestamp_ms", micros, json!(0), json!(1), "logical-type-changed"),
    ];
    for (writer, reader, kept, changed, rule) in cases {
        assert_eq!(field_reading(Both { reader, writer }, kept).1, [""; 0], "{writer}");
        assert_eq!(field_reading(Both { reader, writer }, changed).1, [format!("Misread f {rule}")]);
    }
}

#[test]
fn a_failure_leaves_no_value() {
    let cases = [
        ("long", "int", json!(1), "type-mismatch"),
        ("string?", "string", json!(null), "type-mismatch"),
        ("union { null, int, string }", "int?", json!("a"), "reader-missing-union-branch"),
        ("string", "uuid", json!("A1001"), "logical-type-changed"),
    ];
    for (writer, reader, value, rule) in cases {
        assert_eq!(field_reading(Both { reader, writer }, value), (json!(null), vec![format!("Fails f {rule}")]));
    }
    assert_eq!(field_reading(Both { reader: "string", writer: "string?" }, json!("a")), (json!("a"), vec![]));
}

#[test]
fn a_loss_has_the_way_by_which_it_was_met_and_counts_once() {
    let version = |symbols| format!("record R {{ E billing; array<E> shipping; }} enum E {symbols}");
    let writer = &version("{ A, B }");
    let message = json!({"billing": "A", "shipping": ["B", "A", "B"]});
    assert_eq!(
        reading(Both { reader: &version("{ A }"), writer }, message.clone()),
        (json!(null), vec!["Fails shipping reader-missing-enum-symbol".to_owned()])
    );
    assert_eq!(
        reading(Both { reader: &version("{ A } = A;"), writer }, message),
        (
            json!({"billing": "A", "shipping": ["A", "A", "A"]}),
            vec!["Misread shipping enum-symbol-read-as-default".to_owned()]
        )
    );
}

#[test]
fn every_loss_is_found_past_the_first_failure() {
    let writer = r#"record R { long a; F f = "x"; R? next; } fixed F(1);"#;
    let reader = "record R { int a; F f; R? next; string needed; } fixed F(2);";
    let message = json!({"a": 1, "next": {"a": 2, "next": null}});
    assert_eq!(
        reading(Both { reader, writer }, message).1,
        ["Fails a type-mismatch", "Fails f fixed-size-mismatch", "Fails needed writer-missing-reader-field"]
    );
}

#[test]
fn defaults_are_read_as_java_reads_them() {
    let with =
        |field: &str| reading(Both { reader: &format!("record R {{ {field}; }}"), writer: "record R {}" }, json!({}));
    assert_eq!(with(r#"double f = "-0x1.8p1""#), (json!({"f": -3.0}), vec!["Defaulted f".to_owned()]));
    assert_eq!(
        with(r#"decimal(9, 2) f = "0.00""#),
        (json!({"f": "8083333.60"}), vec!["Misread f default-does-not-fit".to_owned()])
    );
    assert_eq!(with(r#"uuid f = """#), (json!(null), vec!["Fails f default-does-not-fit".to_owned()]));
}

#[test]
fn an_alias_takes_the_value_from_the_field_of_that_name() {
    let reader = r#"record R { int a = 0; int @aliases(["a"]) b; }"#;
    assert_eq!(
        reading(Both { reader, writer: "record R { int a; }" }, json!({"a": 5})),
        (json!({"a": 0, "b": 5}), vec!["Misread a field-alias-misapplied".to_owned()])
    );
}
