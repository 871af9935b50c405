use serde_json::json;

use super::{assert_quiet, backward, forward, m2, m3, messages, proto3, witnesses};

#[test]
fn a_retyped_field_is_shown_at_its_line_with_a_confirmed_witness() {
    let order = |kind: &str| proto3(&format!("package shop;\nmessage Order {{\n  {kind} amount = 1;\n}}"));
    let run = backward(&order("int32"), &order("sint32"));
    assert_eq!(
        run.findings(),
        [
            "v2/m.proto:4 error protobuf/field-type-changed: reader type `sint32` cannot read writer type `int32` at `Order.amount`"
        ]
    );
    let finding = &run.raw_findings()[0];
    assert_eq!(finding["registry_codes"], json!(["FIELD_SCALAR_KIND_CHANGED"]));
    let witness = ["type", "value", "read_as", "base64", "confirmed_by"].map(|key| finding["witness"][key].clone());
    assert_eq!(json!(witness), json!(["shop.Order", {"amount": 3}, {"amount": -2}, "CAM=", "prost-reflect"]));
    assert_quiet(&backward(&order("int32"), &order("int64")));
}

#[test]
fn every_problem_is_reported_and_a_map_points_at_its_part() {
    let run = backward(&m3("map<string, int32> a = 1; string b = 2;"), &m3("map<string, float> a = 1; M b = 2;"));
    assert_eq!(
        messages(&run),
        [
            "field-type-changed: reader type `float` cannot read writer type `int32` at `M.a.value`",
            "field-type-changed: reader type `M` cannot read writer type `string` at `M.b`",
        ]
    );
}

#[test]
fn a_renamed_message_is_one_finding_however_many_fields_use_it() {
    let file = |name: &str| m3(&format!("{name} a = 1; map<string, {name}> b = 2; message {name} {{ bool c = 1; }}"));
    let run = backward(&file("Item"), &file("Line"));
    assert_eq!(messages(&run), ["message-renamed: reader has message `M.Line` in place of writer message `M.Item`"]);
    assert_eq!(run.raw_findings()[0]["registry_codes"], json!(["FIELD_NAMED_TYPE_CHANGED", "MESSAGE_REMOVED"]));
    assert_eq!(witnesses(&run), ["message-renamed: none"]);
}

#[test]
fn a_new_message_passes_backward_and_fails_forward() {
    let (old, new) = (m3(""), m3("message N {}"));
    assert_quiet(&backward(&old, &new));
    assert_eq!(messages(&forward(&old, &new)), ["reader-missing-writer-message: reader missing writer message `M.N`"]);
}

#[test]
fn only_written_labels_of_numbers_are_compared() {
    let run = backward(&m3("repeated int32 a = 1;"), &m3("optional int32 a = 1;"));
    assert_eq!(witnesses(&run), [r#"field-label-changed: {"a":[3,1]} -> {}"#]);
    assert_quiet(&backward(&m3("int32 a = 1;"), &m3("repeated int32 a = 1;")));
    assert_quiet(&backward(&m3("optional string a = 1;"), &m3("repeated string a = 1;")));
}

#[test]
fn required_fields_can_neither_come_nor_go_nor_move() {
    let (without, with) = (m2("required bool id = 1;"), m2("required bool id = 1; required string a = 2;"));
    assert_eq!(witnesses(&backward(&without, &with)), [r#"writer-missing-required-field: {"id":true} -> rejected"#]);
    assert_eq!(witnesses(&backward(&with, &without)), ["reader-missing-required-field: none"]);
    let run = backward(&with, &with.replace("a = 2", "a = 3"));
    assert_eq!(witnesses(&run), [r#"required-field-renumbered: {"id":true,"a":"hello"} -> rejected"#]);
}

#[test]
fn one_field_may_move_into_a_new_oneof_but_not_two() {
    let old = m3("int32 a = 1; int32 b = 2;");
    assert_quiet(&backward(&old, &m3("oneof o { int32 a = 1; int32 c = 3; } int32 b = 2;")));
    let run = backward(&old, &m3("oneof o { int32 a = 1; int32 b = 2; }"));
    assert_eq!(witnesses(&run), [r#"fields-moved-into-oneof: {"a":3,"b":3} -> {"b":3}"#]);
}

#[test]
fn a_member_cannot_leave_a_oneof_that_keeps_its_name() {
    let old = m3("oneof o { int32 a = 1; int32 b = 2; }");
    let run = backward(&old, &m3("oneof o { int32 a = 1; } int32 b = 2;"));
    assert_eq!(messages(&run), ["reader-missing-oneof-field: reader oneof `o` missing writer field `M.b`"]);
    assert_quiet(&backward(&old, &m3("oneof renamed { int32 a = 1; } int32 b = 2;")));
}

#[test]
fn built_ins_of_one_name_and_shape_can_be_swapped() {
    let file = |package: &str| {
        proto3(&format!("import \"{package}/type/decimal.proto\";\nmessage M {{ {package}.type.Decimal a = 1; }}"))
    };
    let run = backward(&file("google"), &file("confluent"));
    assert_eq!((run.code, &run.subject()["modes"]["FULL"]), (0, &json!(true)));
}

#[test]
fn a_break_inside_a_built_in_points_at_the_users_file() {
    let old = m3("Timestamp at = 1;") + "message Timestamp { string seconds = 1; }";
    let new = proto3("import \"google/protobuf/timestamp.proto\";\nmessage M { google.protobuf.Timestamp at = 1; }");
    let files: Vec<_> = backward(&old, &new)
        .raw_findings()
        .iter()
        .map(|found| found["file"].clone())
        .collect();
    assert_eq!(files, ["v2/m.proto", "v2/m.proto"]);
}

#[test]
fn a_shifted_number_is_named_as_the_cause() {
    let run = backward(&m3("int32 a = 1; bytes b = 2;"), &m3("bytes b = 1;"));
    assert_eq!(
        messages(&run)[0],
        "field-type-changed: reader type `bytes` cannot read writer type `int32` at `M.b`, \
         since number 1 is the reader's `b` and the writer's `a`"
    );
}
