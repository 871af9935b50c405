use super::{holding, judge, order, said};

fn faults(schema: &str) -> Vec<String> {
    said(&judge(r#""null""#, schema, "NONE"))
}

fn takes(schema: &str, default: &str) -> bool {
    let run =
        judge(r#""null""#, &order(&[&format!(r#"{{"name": "f", "type": {schema}, "default": {default}}}"#)]), "NONE");
    assert_eq!(run.rules().contains(&"error avro/invalid-default".to_owned()), run.code == 1);
    run.code == 0
}

#[test]
fn every_fault_gets_its_line() {
    let schema = order(&[
        r#"{"name": "a-b", "type": "int"}"#,
        r#"{"name": "c", "type": "strin", "default": "x"}"#,
        r#"{"name": "d", "type": ["int", "int"]}"#,
        r#"{"name": "e", "type": "string", "default": null}"#,
        r#"{"name": "e", "type": {"type": "array"}}"#,
    ]);
    let mut findings = judge(r#""null""#, &schema, "NONE").findings();
    findings.sort();
    assert_eq!(
        findings,
        [
            "v2/order.avsc:2 error avro/invalid-name: `a-b` is not a valid field name",
            "v2/order.avsc:3 error avro/unknown-type: unknown type `strin`",
            "v2/order.avsc:4 error avro/invalid-union: the union holds `int` twice",
            "v2/order.avsc:5 error avro/invalid-default: the default of `e` does not fit its type `string`",
            "v2/order.avsc:6 error avro/duplicate-name: field `e` is listed twice",
            "v2/order.avsc:6 error avro/malformed-schema: an array needs `items`",
        ]
    );
}

#[test]
fn floats_take_java_literals_only_directly() {
    for literal in ["NaN", " -Infinity ", "1.", ".5e-3f", "0x1.8p1", "+7D"] {
        assert!(takes(r#""double""#, &format!("\"{literal}\"")), "{literal}");
    }
    for literal in ["", "nan", "NaNf", "0x1", "1e", ".", "1_0"] {
        assert!(!takes(r#""double""#, &format!("\"{literal}\"")), "{literal}");
    }
    assert!(!takes(r#"["double"]"#, r#""NaN""#));
}

#[test]
fn integers_are_whole_and_in_range() {
    assert_eq!(
        ["2147483647", "2147483648", "1.0", "1e0"].map(|default| takes(r#""int""#, default)),
        [true, false, false, false]
    );
}

#[test]
fn an_object_is_not_tested_against_an_enclosing_record() {
    assert!(takes(r#"["null", "Order"]"#, "null"));
    assert!(takes(r#"{"type": "array", "items": "Order"}"#, "[]"));
    assert!(!takes(r#"["null", "Order"]"#, r#"{"f": null}"#));
}

#[test]
fn a_default_needs_its_enum_defined_above() {
    let defines = r#"{"name": "a", "type": {"type": "enum", "name": "E", "symbols": ["X"]}}"#;
    let uses = r#"{"name": "b", "type": "E", "default": "X"}"#;
    assert_eq!(faults(&order(&[defines, uses])), [""; 0]);
    assert_eq!(
        faults(&order(&[uses, defines])),
        ["invalid-default: the default of `b` needs a type that is not defined yet"]
    );
}

#[test]
fn a_name_may_be_defined_again_only_alike() {
    let twice = |one: &str, other: &str| {
        faults(&order(&[
            &format!(r#"{{"name": "a", "type": {one}}}"#),
            &format!(r#"{{"name": "b", "type": {other}}}"#),
        ]))
    };
    let plain = r#"{"type": "fixed", "name": "F", "size": 1}"#;
    assert_eq!(twice(plain, r#"{"type": "fixed", "name": "F", "size": 1, "doc": "x", "aliases": ["G"]}"#), [""; 0]);
    assert_eq!(
        twice(plain, r#"{"type": "fixed", "name": "F", "size": 1, "owner": "x"}"#),
        ["type-redefined: type `F` is defined twice, in different ways"]
    );
    let recursive = r#"{"type": "record", "name": "R", "fields": [{"name": "next", "type": ["null", "R"]}]}"#;
    assert_eq!(
        twice(recursive, recursive),
        ["type-redefined: type `R` is defined twice, which a type that uses itself or a later type may not be"]
    );
}

#[test]
fn earlier_versions_are_read_leniently() {
    let lax = order(&[r#"{"name": "größe", "type": "int", "default": "none"}"#, r#"{"name": "f", "type": "long"}"#]);
    assert_eq!(judge(&lax, &holding(r#""int""#), "BACKWARD").rules(), ["error avro/type-mismatch"]);
    assert_eq!(judge(&holding(r#""int""#), &lax, "NONE").subject()["status"], "invalid");
}
