//! Checking, proposing and running on Avro.

use super::*;

fn status(symbols: &[&str]) -> Value {
    json!({"type": "enum", "name": "Status", "symbols": symbols})
}

fn decimal(precision: u32, scale: u32) -> Value {
    json!({"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale})
}

fn one_field(old: Value, new: Value) -> Case {
    Case::avro(&[("a", old)], &[("a", new)])
}

fn seven_steps() -> Case {
    Case::avro(
        &[
            ("id", json!("long")),
            ("amount", json!("long")),
            ("coupon", json!(["null", "string"])),
            ("status", status(&["NEW", "CANCELED"])),
            ("weight", json!("int")),
            ("fax", json!("string")),
        ],
        &[
            ("id", json!("string")),
            ("total", record("Money", &[("cents", json!("long"))])),
            ("currency", json!("string")),
            ("coupon", json!("string")),
            ("status", status(&["CANCELLED", "NEW"])),
            ("weight", json!("long")),
        ],
    )
}

#[test]
fn the_seven_steps_are_proved_and_run_exactly() {
    let case = seven_steps();
    case.steps(
        r#"{ move = "amount", to = "total.cents" }, { set = "currency", value = "EUR" }, { fill = "coupon", value = "" },
           { map = "status", values = { CANCELED = "CANCELLED" } }, { scale = "weight", by = 1000 }, { convert = "id" },
           { drop = "fax" }"#,
    );
    let messages = [
        [long(i64::MAX), long(-(1 << 53) - 1), long(0), long(1), long(i32::MAX.into()), string("1")].concat(),
        [long(7), long(0), long(1), string("X"), long(0), long(-2), string("")].concat(),
    ];
    assert_eq!(
        case.assert_proved().values(&messages),
        [
            r#"{"id":"9223372036854775807","total":{"cents":-9007199254740993},"currency":"EUR","coupon":"","status":"CANCELLED","weight":2147483647000}"#,
            r#"{"id":"7","total":{"cents":0},"currency":"EUR","coupon":"X","status":"NEW","weight":-2000}"#,
        ]
    );
}

#[test]
fn each_step_that_is_left_out_is_a_gap_with_a_witness() {
    let findings = seven_steps().findings();
    let heads: Vec<&str> = findings.iter().map(|finding| finding.split(':').next().unwrap()).collect();
    assert_eq!(
        heads,
        [
            "error type-mismatch id",
            "error missing total",
            "error missing currency",
            "error empty coupon",
            "error unknown-symbol status",
            "error lost amount",
            "error lost fax"
        ]
    );
    let witness = r#"{"id":1,"amount":1,"coupon":null,"status":"CANCELED","weight":1,"fax":"1"}"#;
    assert_eq!(findings[4], format!("error unknown-symbol status: {witness}"));
    assert!(findings.iter().all(|finding| finding.ends_with('}')), "{findings:#?}");
}

#[test]
fn init_proposes_what_is_evident_and_asks_the_rest() {
    let case = seven_steps();
    let lines = case.init();
    let steps: Vec<&String> = lines.iter().filter(|line| !line.starts_with("# Decide")).collect();
    assert_eq!(
        steps,
        [
            r#"{ convert = "id" },"#,
            r#"{ map = "status", values = { CANCELED = "CANCELLED" } },"#,
            r#"# { set = "total", value = { cents = 0 } },"#,
            r#"# { set = "currency", value = "" },"#,
            r#"# { fill = "coupon", value = "" },"#,
            r#"# { move = "amount", to = "total.cents" },"#,
            r#"# { drop = "amount" },"#,
            r#"# { move = "fax", to = "currency" },"#,
            r#"# { drop = "fax" },"#,
        ]
    );
    assert_eq!(case.findings().len(), 5);
}

#[test]
fn init_finds_renames_nesting_and_units() {
    let time = |unit: &str| json!({"type": "long", "logicalType": format!("timestamp-{unit}")});
    let case = Case::avro(
        &[("id", json!("string")), ("zip", json!("int")), ("at", time("millis"))],
        &[
            ("order_id", json!("string")),
            ("address", record("Address", &[("zip", json!("int"))])),
            ("at", time("micros")),
        ],
    );
    assert!(
        case.findings()
            .contains(&r#"error unit at: {"id":"1","zip":1,"at":"2025-01-01T00:00:00Z"}"#.to_owned())
    );
    assert_eq!(
        case.init(),
        [
            r#"{ move = "id", to = "order_id" },"#,
            r#"{ move = "zip", to = "address.zip" },"#,
            r#"{ scale = "at", by = 1000 },"#
        ]
    );
    let findings = case.findings();
    assert!(findings.len() == 1 && findings[0].starts_with("warning some-values at"), "{findings:?}");
}

#[test]
fn steps_reach_into_lists_maps_and_unions() {
    let fields = |price: &str| {
        let line = record("Line", &[(price, json!("int"))]);
        let payment = json!(["null", record("Card", &[(price, json!("int"))]), record("Cash", &[])]);
        [
            ("lines", json!({"type": "array", "items": line})),
            ("extras", json!({"type": "map", "values": "Line"})),
            ("payment", payment),
        ]
    };
    let case = Case::avro(&fields("price"), &fields("cents"));
    case.steps(r#"{ move = "lines.price", to = "lines.cents" }, { move = "payment.price", to = "payment.cents" }"#);
    let witness = r#"{"lines":[],"extras":{"a":{"price":1}},"payment":null}"#;
    assert_eq!(
        case.findings(),
        [format!("error missing extras.cents: {witness}"), format!("error lost extras.price: {witness}")]
    );

    case.steps(
        &["lines", "extras", "payment"]
            .map(|at| format!(r#"{{ move = "{at}.price", to = "{at}.cents" }},"#))
            .concat(),
    );
    let lists = [long(1), long(5), long(0), long(1), string("k"), long(6), long(0)].concat();
    assert_eq!(
        case.assert_proved()
            .values(&[[&lists[..], &long(1), &long(7)].concat(), [&lists[..], &long(2)].concat()]),
        [
            r#"{"lines":[{"cents":5}],"extras":{"k":{"cents":6}},"payment":{"cents":7}}"#,
            r#"{"lines":[{"cents":5}],"extras":{"k":{"cents":6}},"payment":{}}"#
        ]
    );
}

#[test]
fn a_field_hoisted_from_a_nullable_record_may_be_absent() {
    let case = Case::avro(
        &[("address", json!(["null", record("Address", &[("zip", json!("int"))])]))],
        &[("zip", json!("int"))],
    );
    assert_eq!(
        case.steps(r#"{ move = "address.zip", to = "zip" }"#).findings(),
        [r#"error empty zip: {"address":null}"#]
    );
    case.steps(r#"{ move = "address.zip", to = "zip" }, { fill = "zip", value = 0 }"#);
    assert_eq!(case.assert_proved().values(&[long(0), [long(1), long(9)].concat()]), [r#"{"zip":0}"#, r#"{"zip":9}"#]);
}

#[test]
fn what_no_step_touches_is_resolved() {
    let new = json!({"type": "record", "name": "Renamed", "fields": [
        {"name": "b", "type": ["null", "long"], "aliases": ["a"]},
        {"name": "c", "type": {"type": "array", "items": ["string", "null"]}, "default": ["x"]},
        {"name": "d", "type": decimal(11, 4)},
    ]});
    let case = Case::new("avsc", &order(&[("a", json!("int")), ("d", decimal(9, 2))]), &new.to_string());
    assert_eq!(
        case.assert_proved().values(&[[long(3), string([0x30, 0x39])].concat()]),
        [r#"{"b":3,"c":["x"],"d":"123.4500"}"#]
    );
}

#[test]
fn only_extreme_or_ill_formed_values_make_a_warning() {
    let cases = [
        (json!("long"), json!("int"), "", r#"error some-values a: {"a":9223372036854775807}"#),
        (
            json!("long"),
            json!("long"),
            r#"{ scale = "a", by = 10 }"#,
            r#"warning some-values a: {"a":9223372036854775807}"#,
        ),
        (json!("long"), json!("long"), r#"{ scale = "a", by = 0.1 }"#, r#"error some-values a: {"a":1}"#),
        (json!("string"), json!("long"), r#"{ convert = "a" }"#, r#"warning some-values a: {"a":"a"}"#),
        (
            json!("string"),
            status(&["A"]),
            r#"{ map = "a", values = { a = "A" } }"#,
            r#"error type-mismatch a: {"a":"1"}"#,
        ),
        (decimal(9, 2), json!("long"), r#"{ scale = "a", by = 10 }"#, r#"error some-values a: {"a":"0.01"}"#),
        (json!("int"), json!("int"), r#"{ set = "a", value = "x" }"#, r#"error constant a: {"a":1}"#),
    ];
    for (old, new, steps, expected) in cases {
        assert_eq!(one_field(old, new).steps(steps).findings(), [expected], "{steps}");
    }
}

#[test]
fn arithmetic_is_decimal() {
    let cents = one_field(json!("double"), json!("long"));
    assert_eq!(
        cents
            .steps(r#"{ scale = "a", by = 100 }"#)
            .values(&[19.99_f64.to_le_bytes().to_vec()]),
        [r#"{"a":1999}"#]
    );
    let money = one_field(json!("long"), decimal(19, 2));
    money.steps(r#"{ scale = "a", by = 0.01 }"#).assert_proved();
    assert_eq!(money.values(&[long(i64::MIN)]), [r#"{"a":"-92233720368547758.08"}"#]);
}

#[test]
fn an_event_does_not_turn_into_another_with_the_same_fields() {
    let event = |name: &str| record(name, &[("id", json!("int"))]);
    let case = one_field(json!([event("Created"), event("Deleted")]), json!(["null", event("Deleted")]));
    assert_eq!(case.findings(), [r#"error type-mismatch a: {"a":{"id":1}}"#]);
}

#[test]
fn a_recursive_type_is_carried_to_any_depth() {
    let node = |of: &str| record("Node", &[("n", json!(of)), ("next", json!(["null", "Node"]))]).to_string();
    let case = Case::new("avsc", &node("int"), &node("long"));
    let message = [long(1), long(1), long(2), long(1), long(3), long(0)].concat();
    assert_eq!(case.assert_proved().values(&[message]), [r#"{"n":1,"next":{"n":2,"next":{"n":3,"next":null}}}"#]);
}

#[test]
fn init_takes_one_letter_for_a_slip_only_in_a_long_word() {
    let first_step = |old, new| Case::avro(&[(old, json!("int"))], &[(new, json!("int"))]).init().remove(0);
    assert_eq!(first_step("adress", "address"), r#"{ move = "adress", to = "address" },"#);
    for (old, new) in [("weight_kg", "weight_g"), ("timeout_ms", "timeout_us"), ("address1", "address2")] {
        assert!(first_step(old, new).starts_with("# Decide"), "{old}");
    }
}

#[test]
fn a_constant_keeps_more_digits_than_a_float_has() {
    let rate = json!({"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 20});
    let case = Case::avro(&[("n", json!("int"))], &[("n", json!("int")), ("rate", rate)]);
    case.steps(r#"{ set = "rate", value = 0.12345678901234567891 }"#);
    assert_eq!(case.values(&[long(1)]), [r#"{"n":1,"rate":"0.12345678901234567891"}"#]);
}

#[test]
fn respellings_are_found_among_many_symbols() {
    let with = |last: [&str; 3]| {
        let symbols: Vec<String> = (0..5_000)
            .map(|number| format!("CODE_{number}"))
            .chain(last.map(String::from))
            .collect();
        [("status", json!({"type": "enum", "name": "Status", "symbols": symbols}))]
    };
    let case = Case::avro(&with(["CANCELED", "SHIPPPED", "Paid"]), &with(["PAID", "SHIPPED", "CANCELLED"]));
    let values = r#"{ CANCELED = "CANCELLED", SHIPPPED = "SHIPPED", Paid = "PAID" }"#;
    assert_eq!(case.init(), [format!(r#"{{ map = "status", values = {values} }},"#)]);
    assert_eq!(
        case.assert_proved().values(&[long(4_999), long(5_000)]),
        [r#"{"status":"CODE_4999"}"#, r#"{"status":"CANCELLED"}"#]
    );
}
