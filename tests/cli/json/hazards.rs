use serde_json::json;

use super::{change, closed, each, messages, modern, open, with};

#[test]
fn a_hazard_is_found_through_references_arrays_and_unions() {
    let schema = |at| {
        let line = json!({"anyOf": [{"type": "null"}, {"$ref": "#/definitions/Line"}]});
        let order = open(json!({"lines": {"type": "array", "items": line}}));
        with(order, json!({"definitions": {"Line": open(json!({"at": at}))}}))
    };
    let (plain, dated) = (schema(json!({"type": "string"})), schema(json!({"type": "string", "format": "date"})));
    let run = change(&plain, &dated, &[]);
    assert_eq!(
        messages(&run),
        ["json/format-added: reader demands format `date` at `Line.at`, and the writer does not"]
    );
    assert_eq!(each(&run, "/witness/value"), json!([{"lines": [{"at": "a"}]}]));
    assert_eq!((run.code, each(&run, "/witness/confirmed_by")), (0, json!(["jsonschema"])));
    assert_eq!(messages(&change(&dated, &plain, &[])), [""; 0]);
    assert_eq!(change(&dated, &plain, &["--mode", "FORWARD"]).rules(), ["warning json/format-added"]);
}

#[test]
fn both_arms_of_a_condition_are_searched() {
    let schema = |then: usize, otherwise: usize| {
        let order = open(json!({"kind": {"enum": ["card", "cash"]}, "code": {"type": "string"}}));
        let limit = |most| json!({"properties": {"code": {"maxLength": most}}});
        let condition = json!({"properties": {"kind": {"const": "card"}}});
        with(order, json!({"required": ["kind"], "if": condition, "then": limit(then), "else": limit(otherwise)}))
    };
    let witnesses = |new| each(&change(&schema(9, 9), &new, &[]), "/witness/value");
    assert_eq!(witnesses(schema(2, 9)), json!([{"kind": "card", "code": "a b"}]));
    assert_eq!(witnesses(schema(9, 2)), json!([{"kind": "cash", "code": "a b"}]));
    assert_eq!(witnesses(schema(20, 20)), json!([]));
}

#[test]
fn a_hazard_is_reported_beside_a_rejection_but_does_not_repeat_it() {
    let old = open(json!({"id": {"type": "integer"}}));
    let new = with(open(json!({"id": {"type": "string"}})), json!({"required": ["ghost"]}));
    let mut rules = change(&old, &new, &[]).rules();
    rules.sort();
    assert_eq!(rules, ["error json/type-changed", "warning json/required-unchecked"]);
}

#[test]
fn everyday_additions_are_silent_in_both_directions() {
    let (old, new) = (json!({"id": {"type": "string"}}), json!({"id": {"type": "string"}, "n": {"type": "integer"}}));
    let lenient = ["--mode", "FULL", "--json-policy", "lenient"];
    assert_eq!(messages(&change(&open(old.clone()), &open(new.clone()), &["--mode", "FORWARD"])), [""; 0]);
    assert_eq!(messages(&change(&modern(open(old.clone())), &modern(open(new.clone())), &lenient)), [""; 0]);
    let nullable = |properties| json!({"oneOf": [{"type": "null"}, closed(properties)]});
    assert_eq!(messages(&change(&nullable(old), &nullable(new), &[])), [""; 0]);
}

#[test]
fn the_lenient_policy_does_not_hide_that_a_closed_reader_refuses() {
    let run = change(&closed(json!({"note": {"type": "string"}})), &closed(json!({})), &["--json-policy", "lenient"]);
    let expected = "json/constraint-unchecked: reader forbids property `note` that the writer allows at the top level";
    assert_eq!((run.code, messages(&run)), (0, vec![expected.to_owned()]));
}

#[test]
fn a_property_that_allowed_anything_is_missed_by_a_closed_reader_too() {
    let run = change(&closed(json!({"note": true})), &closed(json!({})), &["--profile", "wire"]);
    assert_eq!((run.code, each(&run, "/witness/value")), (1, json!([{"note": "a"}])));
}

#[test]
fn a_deleted_property_is_reported_unless_its_going_was_announced() {
    let schema = |address| {
        let order =
            open(json!({"billing": {"$ref": "#/definitions/Address"}, "shipping": {"$ref": "#/definitions/Address"}}));
        with(order, json!({"definitions": {"Address": open(address)}}))
    };
    let deleting = |zip| messages(&change(&schema(json!({"zip": zip})), &schema(json!({})), &[]));
    assert_eq!(
        deleting(json!({"type": "string"})),
        ["json/reader-missing-writer-property: reader missing writer property `Address.zip`"]
    );
    assert_eq!(deleting(json!({"type": "string", "deprecated": true})), [""; 0]);
    assert_eq!(deleting(json!({"type": "string", "default": ""})), [""; 0]);
}

#[test]
fn a_property_that_moves_between_parts_of_one_object_is_not_deleted() {
    let parts = |first, second| json!({"allOf": [open(first), open(second)]});
    let zip = json!({"zip": {"type": "string"}});
    let run = change(&parts(zip.clone(), json!({})), &parts(json!({}), zip), &["--mode", "FULL"]);
    assert_eq!(messages(&run), [""; 0]);
}

#[test]
fn a_renamed_property_is_reported_in_both_directions() {
    let schema = |name: &str| open(json!({"id": {"type": "string"}, name: {"type": "integer"}}));
    let run =
        |mode| messages(&change(&schema("weight"), &schema("grams"), &["--mode", mode, "--json-policy", "lenient"]));
    assert_eq!(
        run("BACKWARD"),
        ["json/property-renamed: reader has property `grams` in place of writer property `weight`"]
    );
    assert_eq!(
        run("FORWARD"),
        ["json/property-renamed: reader has property `weight` in place of writer property `grams`"]
    );
}
