use serde_json::json;

use super::{change, closed, each, messages, modern, open, with};

#[test]
fn an_optional_property_added_to_an_open_object_gets_its_reason_and_both_ways_out() {
    let (old, new) = (json!({}), json!({"coupon": {"type": "string"}}));
    let run = change(&open(old.clone()), &open(new.clone()), &[]);
    assert_eq!(
        messages(&run),
        ["json/property-added-to-open-object: reader adds property `coupon`, \
          which the writer's open object may already fill with anything"]
    );
    assert_eq!(each(&run, "/witness/value"), json!([{"coupon": 1}]));
    let help = each(&run, "/help").to_string();
    assert!(help.contains("json-policy") && help.contains("additionalProperties"), "{help}");
    // The only edit that passes strips the property's constraints, which nobody who wrote them wants.
    assert_eq!(each(&run, "/fix"), json!([null]));

    assert_eq!(messages(&change(&open(old.clone()), &open(new.clone()), &["--json-policy", "lenient"])), [""; 0]);
    assert_eq!(messages(&change(&closed(old), &closed(new), &[])), [""; 0]);
}

#[test]
fn every_problem_is_reported_with_its_own_witness() {
    let old = closed(json!({"id": {"type": "integer"}, "name": {"type": "string"}, "note": {"type": "string"}}));
    let new = closed(json!({"id": {"type": "string"}, "name": {"type": "string", "maxLength": 2}}));
    let run = change(&old, &new, &[]);
    let mut found: Vec<_> = messages(&run)
        .into_iter()
        .zip(each(&run, "/witness/value").as_array().unwrap().clone())
        .collect();
    found.sort_by(|left, right| left.0.cmp(&right.0));
    let expected = [
        ("json/bound-tightened: reader has `maxLength`, which the writer lacks, at `name`", json!({"name": "a b"})),
        (
            "json/property-removed-from-closed-object: reader missing writer property `note`, and its object is closed",
            json!({"note": "a"}),
        ),
        ("json/type-changed: reader type `string` cannot read writer type `integer` at `id`", json!({"id": 1})),
    ];
    assert_eq!(found, expected.map(|(message, value)| (message.to_owned(), value)));
}

#[test]
fn a_change_inside_a_union_names_its_cause_and_carries_the_outer_code() {
    let schema = |values| open(json!({"state": {"anyOf": [{"type": "null"}, {"type": "string", "enum": values}]}}));
    let run = change(&schema(json!(["A", "B"])), &schema(json!(["A"])), &[]);
    assert_eq!(messages(&run), ["json/enum-value-removed: reader missing writer enum value `\"B\"` at `state`"]);
    assert_eq!(each(&run, "/registry_codes"), json!([["COMBINED_TYPE_SUBSCHEMAS_CHANGED"]]));
    assert_eq!(each(&run, "/witness/value"), json!([{"state": "B"}]));
}

#[test]
fn a_definition_used_in_many_places_is_reported_once() {
    let schema = |amount| {
        let money = json!({"$ref": "#/definitions/Money"});
        let definitions = json!({"definitions": {"Money": open(json!({"amount": {"type": amount}}))}});
        with(open(json!({"net": money, "gross": money})), definitions)
    };
    let expected = ["json/type-changed: reader type `integer` cannot read writer type `number` at `Money.amount`"];
    assert_eq!(messages(&change(&schema("number"), &schema("integer"), &[])), expected);
    assert_eq!(messages(&change(&modern(schema("number")), &modern(schema("integer")), &[])), expected);
}

#[test]
fn a_rejection_that_no_message_can_show_has_no_witness() {
    let run = change(&json!({"type": "string"}), &json!({"type": "string", "minLength": 0}), &[]);
    assert_eq!(each(&run, "/registry_codes"), json!([["MIN_LENGTH_ADDED"]]));
    assert_eq!(each(&run, "/witness"), json!([null]));
}

#[test]
fn where_the_registry_throws_the_trigger_is_named() {
    let mixed = json!({"type": "object", "dependencies": {"a": ["b"], "c": {"required": ["d"]}}});
    let recursive = json!({"type": "object", "$defs": {"t": {"items": {"$ref": "#/anyOf/0/$defs/t"}}}});
    let titled = |schema: serde_json::Value| (schema.clone(), with(schema, json!({"title": "Order"})));
    let cases = [
        (titled(json!({"const": null})), "the writer's `const` is null"),
        (titled(json!({"anyOf": [mixed, {"type": "null"}]})), "a branch has dependencies both on names and on schemas"),
        (titled(modern(json!({"anyOf": [recursive, {"type": "null"}]}))), "a branch has recursive `$defs` of its own"),
        (
            (json!({"type": "string"}), json!({"anyOf": [{"$ref": "#"}, {"type": "string"}]})),
            "a union refers straight back to itself",
        ),
        (
            (json!({"type": "string", "connect.type": 1}), json!({"type": "number"})),
            "the type changes and `connect.type` is not a string",
        ),
    ];
    for ((old, new), trigger) in cases {
        let run = change(&old, &new, &[]);
        let expected = format!("json/registry-cannot-compare: the registry fails at the top level, where {trigger}");
        assert_eq!((run.code, messages(&run)), (1, vec![expected]));
    }
}

#[test]
fn of_two_patterns_that_cover_a_name_the_stricter_decides() {
    let old = closed(json!({"xa": {"type": "string"}}));
    let new =
        |second| json!({"type": "object", "patternProperties": {"^x": {"type": "string"}, "a$": {"type": second}}});
    assert_eq!(change(&old, &new("integer"), &[]).rules(), ["error json/property-not-covered"]);
    assert_eq!(change(&old, &new("string"), &[]).rules(), [""; 0]);
}

#[test]
fn a_default_beside_a_reference_counts_only_inside_its_own_target() {
    let schema = |outer: bool, inner: bool| {
        let holder = |required: bool| {
            let next = json!({"next": {"$ref": "#/definitions/Node", "default": null}});
            with(open(next), json!({"required": if required { vec!["next"] } else { vec![] }}))
        };
        with(holder(outer), json!({"definitions": {"Node": holder(inner)}}))
    };
    assert_eq!(change(&schema(false, false), &schema(true, false), &[]).rules(), ["error json/property-made-required"]);
    assert_eq!(change(&schema(false, false), &schema(false, true), &[]).rules(), ["warning json/required-unchecked"]);
}

#[test]
fn a_witness_carries_the_optional_tag_that_keeps_other_branches_from_accepting_it() {
    let schema = |void| json!({"anyOf": [open(json!({"kind": {"const": "paid"}})), open(void)]});
    let (old, new) =
        (json!({"kind": {"const": "void"}}), json!({"kind": {"const": "void"}, "why": {"type": "string"}}));
    assert_eq!(each(&change(&schema(old), &schema(new), &[]), "/witness/value"), json!([{"why": 1, "kind": "void"}]));
}

#[test]
fn a_constant_respelled_as_an_enum_is_told_to_keep_its_keyword() {
    let run = change(&open(json!({"kind": {"const": "a"}})), &open(json!({"kind": {"enum": ["a"]}})), &[]);
    assert_eq!(
        messages(&run),
        ["json/type-changed: reader type `enum` cannot read writer type `const \"a\"` at `kind`"]
    );
    let help =
        "the registry takes `const` and `enum` for different types: keep the keyword that the earlier version has";
    assert_eq!(each(&run, "/help"), json!([format!("{help}; with no registry, `--profile wire` lets this pass")]));
}

#[test]
fn a_new_type_beside_a_keyword_of_the_old_one_is_told_as_a_new_type() {
    let id = |kind: &str| closed(json!({"id": {"type": kind, "maxLength": 8}}));
    assert_eq!(
        messages(&change(&id("string"), &id("integer"), &[])),
        ["json/constraint-added: reader type `integer` cannot read writer type `string` at `id`"]
    );
}
