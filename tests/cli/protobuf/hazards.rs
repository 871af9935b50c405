use super::{assert_quiet, backward, forward, m2, m3, messages, witnesses};

#[track_caller]
fn assert_hazard(old: &str, new: &str, expected: &str) {
    let run = backward(old, new);
    assert_eq!((run.code, witnesses(&run)), (0, vec![expected.to_owned()]));
}

#[test]
fn integers_that_do_not_fit_are_misread() {
    for (old, new, expected) in [
        ("int64", "int32", r#"{"a":4294967301} -> {"a":5}"#),
        ("int32", "uint32", r#"{"a":-1} -> {"a":4294967295}"#),
        ("uint64", "int64", r#"{"a":18446744073709551615} -> {"a":-1}"#),
        ("int32", "bool", r#"{"a":3} -> {"a":true}"#),
        ("map<int64, bool>", "map<int32, bool>", r#"{"a":{"4294967301":true}} -> {"a":{"5":true}}"#),
    ] {
        let field = |kind: &str| m3(&format!("{kind} a = 1;"));
        assert_hazard(&field(old), &field(new), &format!("integer-misread: {expected}"));
    }
}

#[test]
fn widening_hurts_only_an_old_reader() {
    let (old, new) = (m3("uint32 a = 1;"), m3("int64 a = 1;"));
    assert_quiet(&backward(&old, &new));
    assert_eq!(witnesses(&forward(&old, &new)), [r#"integer-misread: {"a":-1} -> {"a":4294967295}"#]);
}

#[test]
fn only_proto3_refuses_bytes_that_are_not_text() {
    assert_hazard(&m3("bytes a = 1;"), &m3("string a = 1;"), r#"bytes-read-as-string: {"a":"/w=="} -> rejected"#);
    assert_hazard(&m2("optional bytes a = 1;"), &m2("optional string a = 1;"), "json-type-changed: none");
}

#[test]
fn a_list_is_cut_to_its_last_value() {
    let expected = r#"repeated-read-as-single: {"a":["hello","world"]} -> {"a":"world"}"#;
    assert_hazard(&m3("repeated string a = 1;"), &m3("string a = 1;"), expected);
}

#[test]
fn a_reader_that_newly_requires_a_field_fails() {
    let expected = "reader-requires-optional-field: {} -> rejected";
    assert_hazard(&m2("optional string a = 1;"), &m2("required string a = 1;"), expected);
    assert_hazard(&m2(""), &m2("required group G = 1 { optional int32 x = 1; }"), expected);
}

#[test]
fn types_are_compared_where_the_registry_does_not_look() {
    let group = |kind: &str| m2(&format!("optional group G = 1 {{ optional {kind} x = 1; }}"));
    assert_hazard(&group("int32"), &group("sint32"), r#"unchecked-type-change: {"G":{"x":3}} -> {"G":{"x":-2}}"#);
    let extension = |kind: &str| m2("extensions 9;") + &format!("extend M {{ optional {kind} x = 9; }}");
    assert_hazard(&extension("int32"), &extension("sint32"), r#"unchecked-type-change: {"x":3} -> {"x":-2}"#);
    let (old, new) = (m3("oneof o { string a = 1; }"), m3("oneof q { M a = 1; }"));
    assert_hazard(&old, &new, r#"unchecked-type-change: {"a":"hello"} -> rejected"#);
}

#[test]
fn swapped_numbers_are_one_finding_and_a_replacement_is_none() {
    let old = m3("string a = 1; string b = 2;");
    assert_hazard(&old, &m3("string a = 2; string b = 1;"), r#"field-renumbered: {"a":"hello"} -> {"b":"hello"}"#);
    assert_quiet(&backward(&old, &m3("string a = 1; reserved 2; double b = 3;")));
}

#[test]
fn merged_oneofs_lose_a_member() {
    let (old, new) = (m3("oneof o { bool a = 1; } oneof q { bool b = 2; }"), m3("oneof o { bool a = 1; bool b = 2; }"));
    assert_hazard(&old, &new, r#"oneofs-merged: {"a":true,"b":true} -> {"b":true}"#);
}

#[test]
fn an_enum_is_reported_once_for_all_its_uses() {
    let file = |values: &str| m3(&format!("E x = 1; repeated E y = 2; enum E {{ A = 0; {values} }}"));
    let old = file("B = 1; C = 2;");
    assert_hazard(&old, &file("C = 1; B = 2;"), r#"enum-value-renumbered: {"x":"B"} -> {"x":"C"}"#);
    assert_hazard(&old, &file("B = 1;"), r#"reader-missing-enum-value: {"x":"C"} -> {"x":2}"#);
    assert_hazard(&old, &file("B = 1; D = 2;"), "enum-value-renamed: none");
    assert_quiet(&backward(&old, &file("B = 1; reserved 2;")));
    assert_quiet(&forward(&old, &file("B = 1; C = 2; D = 3;")));
}

#[test]
fn a_field_that_changes_its_enum_changes_its_meaning() {
    let file = |kind: &str| m3(&format!("{kind} x = 1; enum E {{ A = 0; B = 1; }} enum F {{ C = 0; D = 1; }}"));
    assert_hazard(&file("E"), &file("F"), r#"unchecked-type-change: {"x":"B"} -> {"x":"D"}"#);
}

#[test]
fn a_default_matters_by_its_value_not_its_spelling() {
    let file = |default: &str| m2(&format!("optional int32 a = 1 [default = {default}];"));
    assert_hazard(&file("16"), &file("2"), r#"default-changed: {} -> {"a":2}"#);
    assert_quiet(&backward(&file("16"), &file("0x10")));
    assert_quiet(&backward(&file("0"), &m3("int32 a = 1;")));
}

#[test]
fn a_rename_is_a_note_unless_the_json_name_stays() {
    let run = backward(&m3("string order_id = 1;"), &m3("string id = 1;"));
    assert_eq!(run.rules(), ["note protobuf/field-renamed"]);
    assert_eq!(
        messages(&run),
        ["field-renamed: reader JSON key `id` differs from writer JSON key `orderId` at `M.id`"]
    );
    assert_quiet(&backward(&m3("string order_id = 1;"), &m3("string id = 1 [json_name = \"orderId\"];")));
}

#[test]
fn a_witness_is_confirmed_only_where_the_outside_decoder_sees_the_same() {
    let confirmed_by = |old: &str, new: &str| backward(old, new).raw_findings()[0]["witness"]["confirmed_by"].clone();
    let group = |kind: &str| m2(&format!("optional group G = 1 {{ optional {kind} x = 1; }}"));
    assert_eq!(confirmed_by(&group("int32"), &group("sint32")), "prost-reflect");
    // Google's runtimes skip a value of another wire type, and prost-reflect fails on it.
    assert!(confirmed_by(&group("int32"), &group("string")).is_null());
}
