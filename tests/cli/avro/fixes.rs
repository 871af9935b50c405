use super::{fixed, holding, order};
use crate::support::compare;

const ID: &str = r#"{"name": "id", "type": "boolean"}"#;

/// The field `new` after its fix, where the old version has the fields `old`.
fn fixed_field(old: &[&str], new: &str) -> String {
    let text = fixed("order.avsc", &order(&[&[ID], old].concat()), &order(&[ID, new]));
    text.lines().nth(2).unwrap().trim().to_owned()
}

#[test]
fn a_new_field_gets_a_default() {
    let cases = [
        (r#"{"name": "a", "type": "string"}"#, r#"{"name": "a", "type": "string", "default": ""}"#),
        (r#"{"name":"a","type":["null","int"]}"#, r#"{"name":"a","type":["null","int"],"default":null}"#),
        (r#"{"name": "a", "type": ["int", "null"]}"#, r#"{"name": "a", "type": ["null", "int"], "default": null}"#),
        (
            r#"{"name": "a", "type": {"type": "int", "logicalType": "date"}}"#,
            r#"{"name": "a", "type": ["null", {"type": "int", "logicalType": "date"}], "default": null}"#,
        ),
    ];
    for (new, expected) in cases {
        assert_eq!(fixed_field(&[], new), expected);
    }
}

#[test]
fn a_rename_gets_an_alias() {
    assert_eq!(
        fixed_field(&[r#"{"name": "amount", "type": "long"}"#], r#"{"name": "total", "type": "long"}"#),
        r#"{"name": "total", "aliases": ["amount"], "type": "long"}"#
    );
    let record = |name: &str| format!(r#"{{"type": "record", "name": {name}, "fields": []}}"#);
    assert_eq!(
        fixed("a.avsc", &record(r#""shop.Order""#), &record(r#""sales.Purchase""#)),
        record(r#""sales.Purchase", "aliases": ["shop.Order"]"#)
    );
}

#[test]
fn an_enum_gets_a_catch_all() {
    let status = |rest: &str| format!(r#"{{"type": "enum", "name": "Status", "symbols": {rest}}}"#);
    assert_eq!(
        fixed("a.avsc", &status(r#"["OPEN", "PAID"]"#), &status(r#"["OPEN"]"#)),
        status(r#"["OPEN", "UNKNOWN"], "default": "UNKNOWN""#)
    );
}

#[test]
fn a_new_type_joins_the_old_one_and_undoing_is_no_fix() {
    assert_eq!(fixed("a.avsc", &holding(r#""long""#), &holding(r#""string""#)), holding(r#"["string", "long"]"#));
    let run = compare("a.avsc", &[&holding(r#"["null", "long"]"#), &holding(r#""long""#)], &[]);
    assert_eq!(run.rules(), ["error avro/type-mismatch"]);
    assert!(run.raw_findings()[0]["fix"].is_null());
}

#[test]
fn lints_are_fixed_field() {
    assert_eq!(
        fixed_field(&[], r#"{"name": "at", "type": "long", "logicalType": "timestamp-millis", "default": 0}"#),
        r#"{"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}, "default": 0}"#
    );
    let price = |default| {
        let decimal = r#"{"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}"#;
        format!(r#"{{"name": "price", "type": {decimal}, "default": "{default}"}}"#)
    };
    assert_eq!(fixed_field(&[], &price("2.5")), price(r"\u0000\u00fa"));
}

#[test]
fn a_quoted_null_loses_its_quotes_and_another_default_gets_its_branch_first() {
    let note = |branches, default| format!(r#"{{"name": "note", "type": [{branches}], "default": {default}}}"#);
    let (null_first, null_last) = (r#""null", "string""#, r#""string", "null""#);
    assert_eq!(fixed_field(&[], &note(null_first, r#""null""#)), note(null_first, "null"));
    assert_eq!(fixed_field(&[], &note(null_first, r#""none""#)), note(null_last, r#""none""#));
}

#[test]
fn indentation_and_line_endings_are_kept() {
    let field = |more| order(&[ID, &format!("{{\n\t\t\"name\" : \"a\",\n\t\t\"type\" : \"int\"{more}\n\t}}")]);
    let [new, expected] = ["", ",\n\t\t\"default\" : 0"].map(|more| field(more).replace('\n', "\r\n"));
    assert_eq!(fixed("a.avsc", &order(&[ID]), &new), expected);
}

#[test]
fn idl_is_fixed_in_idl() {
    let cases = [
        ("record R {}", "record R { string a; }", r#"record R { string a = ""; }"#),
        ("record R {}", "record R { date a; }", "record R { union { null, date } a = null; }"),
        ("record R { int a; }", "record R { int b; }", r#"record R { int @aliases(["a"]) b; }"#),
        ("enum R { A, B }", "enum R { A }", "enum R { A, UNKNOWN } = UNKNOWN;"),
    ];
    for (old, new, expected) in cases {
        let [old, new, expected] = [old, new, expected].map(|text| format!("schema R;\n{text}\n"));
        assert_eq!(fixed("a.avdl", &old, &new), expected);
    }
}
