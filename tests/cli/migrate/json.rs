//! Checking and running on JSON Schema.

use super::*;

fn closed(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn between(old: Value, new: Value) -> Case {
    Case::new("json", &old.to_string(), &new.to_string())
}

fn one_property(old: Value, new: Value) -> Case {
    between(closed(json!({"a": old}), &["a"]), closed(json!({"a": new}), &["a"]))
}

#[test]
fn absent_and_null_are_filled_and_digits_are_kept() {
    let case = between(
        closed(
            json!({"id": {"type": "integer"}, "price": {"type": "number"}, "coupon": {"type": ["string", "null"]}}),
            &["id"],
        ),
        closed(
            json!({"id": {"type": "string"}, "cents": {"type": "number"}, "coupon": {"type": "string"}}),
            &["id", "coupon"],
        ),
    );
    case.steps(r#"{ convert = "id" }, { move = "price", to = "cents" }, { scale = "cents", by = 100 }"#);
    assert_eq!(case.findings(), [r#"error empty coupon: {"id":1}"#]);
    case.steps(r#"{ convert = "id" }, { move = "price", to = "cents" }, { scale = "cents", by = 100 }, { fill = "coupon", value = "" }"#);
    let messages = [r#"{"id":123456789012345678901234567890,"price":0.07,"coupon":null}"#.into(), r#"{"id":1}"#.into()];
    assert_eq!(
        case.assert_proved().values(&messages),
        [r#"{"id":"123456789012345678901234567890","cents":7,"coupon":""}"#, r#"{"id":"1","coupon":""}"#]
    );
}

#[test]
fn keywords_are_held_to() {
    let text = |most: u32| json!({"type": "string", "maxLength": most});
    let up_to = |most: u32| json!({"type": "integer", "minimum": 0, "maximum": most});
    let scale = r#"{ scale = "a", by = 10 }"#;
    one_property(text(3), text(4)).assert_proved();
    one_property(up_to(5), up_to(50)).steps(scale).assert_proved();
    let findings = one_property(text(4), text(3)).findings();
    assert!(findings.len() == 1 && findings[0].starts_with(r#"error some-values a: {"a":""#), "{findings:?}");
    assert_eq!(one_property(up_to(5), up_to(49)).steps(scale).findings(), [r#"warning some-values a: {"a":5}"#]);
    let digits = one_property(up_to(5), json!({"type": "string", "pattern": "^[0-9]$"}));
    assert_eq!(digits.steps(r#"{ convert = "a" }"#).findings(), ["warning unproved a: null"]);
}

#[test]
fn an_open_schema_loses_no_declared_property_without_a_drop() {
    let open =
        |name: &str| json!({"type": "object", "properties": {name: {"type": "string"}, "id": {"type": "integer"}}});
    let case = between(open("fax"), json!({"type": "object", "properties": {"id": {"type": "integer"}}}));
    assert_eq!(case.findings(), [r#"error lost fax: {"fax":"a"}"#]);
    case.steps(r#"{ drop = "fax" }"#).assert_proved();
    assert_eq!(case.values(&[r#"{"trace":[1.50],"fax":"1","id":2}"#.into()]), [r#"{"id":2,"trace":[1.50]}"#]);
}

#[test]
fn closing_an_object_is_a_warning_and_stops_a_run() {
    let case = between(json!({"type": "object", "properties": {"a": {}}}), closed(json!({"a": {}}), &[]));
    assert_eq!(case.findings(), [r#"warning undeclared : {"undeclared":true}"#]);
    assert_eq!(case.run(&[r#"{"b":1}"#.into()], &["--output", "json"]).code, 1);
}

#[test]
fn steps_reach_into_arrays_and_tagged_unions() {
    let events = |amount: &str| {
        let event = |kind: &str, field: &str| {
            closed(json!({"kind": {"const": kind}, field: {"type": "integer"}}), &["kind", field])
        };
        json!({"type": "array", "items": {"oneOf": [event("paid", amount), event("sent", "parcels")]}})
    };
    let case = one_property(events("amount"), events("cents"));
    assert!(
        case.findings()
            .contains(&r#"error lost a.amount: {"a":[{"kind":"paid","amount":1}]}"#.to_owned()),
        "{:?}",
        case.findings()
    );
    case.steps(r#"{ move = "a.amount", to = "a.cents" }"#).assert_proved();
    let message = r#"{"a":[{"kind":"sent","parcels":1},{"kind":"paid","amount":2}]}"#;
    assert_eq!(case.values(&[message.into()]), [message.replace("amount", "cents")]);
}

#[test]
fn a_keyword_over_several_properties_is_never_taken_on_trust() {
    let mut new = closed(json!({"b": {"type": "integer"}}), &[]);
    new["minProperties"] = 1.into();
    let case = between(closed(json!({"a": {"type": "integer"}}), &[]), new);
    assert_eq!(case.steps(r#"{ move = "a", to = "b" }"#).findings(), ["error unproved : {}"]);
}

#[test]
fn null_is_not_made_up_for_an_absent_property() {
    let properties = json!({"a": {"type": ["string", "null"]}});
    assert_eq!(between(closed(properties.clone(), &[]), closed(properties, &["a"])).findings(), ["error empty a: {}"]);
}

#[test]
fn what_has_not_changed_needs_no_proof() {
    let schema = |name: &str| {
        let rest = json!({"type": "object", "properties": {"n": {}}, "unevaluatedProperties": {"type": "string"}});
        json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object",
            "properties": {name: {"type": "string"}, "rest": rest}, "unevaluatedProperties": false,
        })
    };
    between(schema("a"), schema("b"))
        .steps(r#"{ move = "a", to = "b" }"#)
        .assert_proved();
}

#[test]
fn the_same_keywords_in_another_draft_are_a_change() {
    let schema = |draft: &str| {
        let mut schema = closed(json!({"a": {"type": "array", "prefixItems": [{"type": "integer"}]}}), &["a"]);
        schema["$schema"] = format!("https://json-schema.org/draft/{draft}/schema").into();
        schema
    };
    assert_eq!(between(schema("2019-09"), schema("2020-12")).findings(), [r#"error unproved a: {"a":["a"]}"#]);
}

#[test]
fn a_new_format_has_a_witness() {
    let case = one_property(json!({"type": "string"}), json!({"type": "string", "format": "date"}));
    assert_eq!(case.findings(), [r#"error some-values a: {"a":"1"}"#]);
}

#[test]
fn a_property_with_a_dot_in_its_name_can_be_moved() {
    let schema = |name: &str| {
        json!({"type": "object", "properties": {name: {"type": "integer"}}, "additionalProperties": false}).to_string()
    };
    let case = Case::new("json", &schema("http.status"), &schema("http_status"));
    assert_eq!(case.init(), [r#"{ move = "http\\.status", to = "http_status" },"#]);
    assert_eq!(case.assert_proved().values(&[br#"{"http.status": 1}"#.to_vec()]), [r#"{"http_status":1}"#]);
}

#[test]
fn only_an_overlap_with_the_branch_that_a_message_takes_leaves_it_unproved() {
    let event =
        |kind: &str, field: &str| closed(json!({"kind": {"const": kind}, field: {"type": "integer"}}), &["kind"]);
    let findings = |twice: &str| {
        let new = json!({"oneOf": [event("paid", "cents"), event(twice, "a"), event(twice, "b")]});
        between(event("paid", "amount"), new)
            .steps(r#"{ move = "amount", to = "cents" }"#)
            .findings()
    };
    assert_eq!(findings("sent"), [""; 0]);
    assert!(findings("paid").iter().any(|finding| finding.contains("unproved")), "{:?}", findings("paid"));
}
