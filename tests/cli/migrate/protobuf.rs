//! Checking and running on Protobuf.

use super::*;

fn proto3(old: &str, new: &str) -> Case {
    let file = |body: &str| format!("syntax = \"proto3\";\npackage shop;\nmessage Order {{ {body} }}\n");
    Case::new("proto", &file(old), &file(new))
}

#[test]
fn a_field_is_carried_by_its_name_or_else_by_its_number() {
    let case = proto3(
        "string id = 1; int32 count = 2; Kind kind = 3; enum Kind { NONE = 0; BIG = 1; }",
        "string order_id = 1; int64 count = 7; Kind kind = 3; enum Kind { NONE = 0; LARGE = 1; }",
    );
    let message = [bytes_field(1, "a"), number_field(2, -1), number_field(3, 1)].concat();
    assert_eq!(case.assert_proved().values(&[message]), [r#"{"order_id":"a","kind":"LARGE","count":-1}"#]);
}

#[test]
fn a_zero_that_is_not_sent_is_still_a_value() {
    let case =
        proto3("int64 id = 1; string coupon = 2; bool gift = 3;", "string id = 4; string coupon = 2; string wrap = 5;");
    case.steps(
        r#"{ convert = "id" }, { fill = "coupon", value = "none" }, { move = "gift", to = "wrap" },
           { map = "wrap", values = { true = "paper", false = "plain" } }"#,
    );
    assert_eq!(case.assert_proved().values(&[Vec::new()]), [r#"{"coupon":"none","id":"0","wrap":"plain"}"#]);
}

#[test]
fn steps_reach_into_repeated_messages_and_maps() {
    let body = |line: &str| format!("repeated Line lines = 1; map<int32, Line> extras = 2; message Line {{ {line} }}");
    let case = proto3(&body("int32 price = 1;"), &body("int64 cents = 2;"));
    assert_eq!(
        case.findings(),
        [
            r#"error lost lines.price: {"lines":[{"price":1}]}"#,
            r#"error lost extras.price: {"extras":{"1":{"price":1}}}"#
        ]
    );
    case.steps(
        &["lines", "extras"]
            .map(|at| format!(r#"{{ move = "{at}.price", to = "{at}.cents" }}, {{ scale = "{at}.cents", by = 100 }},"#))
            .concat(),
    );
    let line = number_field(1, 3);
    let message =
        [bytes_field(1, &line), bytes_field(2, [number_field(1, 9), bytes_field(2, &line)].concat())].concat();
    assert_eq!(case.assert_proved().values(&[message]), [r#"{"lines":[{"cents":300}],"extras":{"9":{"cents":300}}}"#]);
}

#[test]
fn two_fields_cannot_both_go_into_one_oneof() {
    let oneof = "oneof contact { string mail = 1; string phone = 2; }";
    assert_eq!(
        proto3("string mail = 1; string phone = 2;", oneof).findings(),
        [r#"error oneof phone: {"mail":"1","phone":"1"}"#]
    );
    proto3(oneof, &format!("{oneof} int32 more = 3;")).assert_proved();
}

#[test]
fn a_required_field_needs_a_value() {
    let file = |label: &str| format!("syntax = \"proto2\";\nmessage Order {{ {label} int32 count = 1; }}\n");
    let case = Case::new("proto", &file("optional"), &file("required"));
    assert_eq!(case.findings(), ["error empty count: {}"]);
    assert_eq!(
        case.steps(r#"{ fill = "count", value = 1 }"#)
            .assert_proved()
            .values(&[Vec::new()]),
        [r#"{"count":1}"#]
    );
}

#[test]
fn an_unknown_field_is_not_dropped_in_silence() {
    let run = proto3("int32 a = 1;", "int64 a = 1;").run(&[number_field(9, 1)], &["--output", "json"]);
    assert!(run.code == 1 && run.stderr.contains("it has fields that its schema lacks"), "{run:#?}");
}

#[test]
fn the_format_can_change() {
    let mut case = Case::avro(&[("id", json!("long")), ("note", json!(["null", "string"]))], &[]);
    case.new = "v2/order.proto".to_owned();
    case.scratch
        .write(&case.new, "syntax = \"proto3\";\nmessage Order { int64 id = 1; optional string note = 2; }\n");
    assert_eq!(case.steps("").assert_proved().values(&[[long(4), long(0)].concat()]), [r#"{"id":4}"#]);
}

#[test]
fn a_first_message_that_stays_as_it_is_does_not_hide_the_one_that_changes() {
    let file = |fax: &str| {
        format!(
            "syntax = \"proto3\";\nmessage Money {{ int64 cents = 1; }}\nmessage Order {{ Money total = 1; {fax} }}"
        )
    };
    let case = Case::new("proto", &file("string fax = 2;"), &file(""));
    assert!(case.findings()[0].starts_with("error lost fax"));
    case.init();
    assert!(case.scratch.read("m.toml").contains("from_type = \"Order\""));
}
