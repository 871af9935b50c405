//! A field that keeps its type and states another unit.

use crate::support::Scratch;

const AVRO: &str = r#"{"type": "record", "name": "Job", "fields": [{"name": "wait", @}]}"#;
const PROTO: &str = "syntax = \"proto3\";\nmessage Job {\n@\n}\n";
const JSON: &str = r#"{"type": "object", "properties": {"wait": {"type": "integer", @}}}"#;

/// The findings when the `@` of `field` goes from `old` to `new`.
fn findings(file: &str, schema: &str, field: &str, [old, new]: [&str; 2]) -> Vec<String> {
    let version = |word| schema.replace('@', &field.replace('@', word));
    let run = Scratch::repo_with(&[(file, &version(old))])
        .write(file, version(new))
        .report(&["check"]);
    assert_eq!(run.code, 0, "{run:#?}");
    run.findings()
}

#[test]
fn another_unit_is_a_warning_and_another_spelling_is_not() {
    let places = [
        ("job.avsc", AVRO, r#""type": "long", "doc": "The wait, in @.""#, "1", "Job.wait"),
        ("job.avsc", AVRO, r#""type": "long", "unit": "@""#, "1", "Job.wait"),
        ("job.proto", PROTO, "// The wait, in @.\nint64 wait = 1;", "4", "Job.wait"),
        ("job.proto", PROTO, "int64 wait = 1 [(units.unit) = \"@\"];", "3", "Job.wait"),
        ("job.proto", PROTO, "int64 wait = 1 [(confluent.field_meta) = {doc: \"In @.\"}];", "3", "Job.wait"),
        ("job.json", JSON, r#""description": "The wait (@)""#, "1", "wait"),
        ("job.json", JSON, r#""x-unit": "@""#, "1", "wait"),
    ];
    for (file, schema, field, line, path) in places {
        let warning = format!(
            "{file}:{line} warning schema/unit-changed: the unit of `{path}` goes from seconds to milliseconds"
        );
        assert_eq!(findings(file, schema, field, ["seconds", "milliseconds"]), [warning], "{field}");
        assert_eq!(findings(file, schema, field, ["ms", "milliseconds"]), [""; 0], "{field}");
    }
}

#[test]
fn debezium_names_its_units() {
    let field = r#""type": {"type": "long", "connect.name": "@"}"#;
    let [millis, micros] = ["io.debezium.time.Timestamp", "io.debezium.time.MicroTimestamp"];
    assert_eq!(
        findings("job.avsc", AVRO, field, [millis, micros]),
        [
            "job.avsc:1 warning schema/unit-changed: the unit of `Job.wait` goes from milliseconds since 1970 to microseconds since 1970"
        ]
    );
    assert_eq!(findings("job.avsc", AVRO, field, [millis, "org.apache.kafka.connect.data.Timestamp"]), [""; 0]);
}
