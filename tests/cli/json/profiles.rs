//! What each profile loads and passes.

use serde_json::{Value, json};

use super::{change, closed, each, messages, modern, open, with};

const WIRE: [&str; 2] = ["--profile", "wire"];

/// The findings of a first real version.
fn loading(schema: &Value, flags: &[&str]) -> Vec<String> {
    messages(&change(&json!(false), schema, flags))
}

fn referring(reference: &str, definitions: Value) -> Value {
    with(open(json!({"a": {"$ref": reference}})), json!({"definitions": definitions}))
}

#[test]
fn what_only_the_registry_refuses_says_so_and_loads_on_the_wire() {
    let bundled = json!({"$id": "urn:inner", "items": {"$ref": "#/definitions/m"}, "definitions": {"m": {}}});
    let cases = [
        (
            referring("#/definitions/Page<A>", json!({"Page<A>": {}})),
            "reference `#/definitions/Page<A>` is not a URI, so the registry cannot follow it",
        ),
        (
            referring("#/definitions/a+b", json!({"a+b": {}})),
            "the registry reads the `+` in reference `#/definitions/a+b` as a space",
        ),
        (
            referring("#/definitions/a", json!({"a": bundled})),
            "up to draft 7 the registry reads reference `#/definitions/m` from the file's root, not from the `$id` around it",
        ),
        (
            referring("order.json#/definitions/a", json!({"a": {}})),
            "the registry tries to download reference `order.json#/definitions/a`, although it leads into the same file",
        ),
        (
            modern(referring("#a", json!({"a": {"$anchor": "a"}}))),
            "the registry refuses an `$anchor` under `definitions` from draft 2019-09 on",
        ),
        (
            modern(open(json!({"a": {"$id": "x"}, "b": {"$id": "x"}}))),
            "the registry refuses an `$id` that names two schemas",
        ),
        (
            modern(json!({"$id": "iglu:com.example/order"})),
            "the registry cannot use this `$id` as a base from draft 2019-09 on",
        ),
        (
            modern(open(json!({"a": {"$ref": "https://json-schema.org/draft/2020-12/schema"}}))),
            "the registry cannot load a reference to the metaschema of draft 2020-12",
        ),
        (
            json!({"$schema": "https://json-schema.org/draft/2019-09/schema", "items": [{}]}),
            "the registry refuses an array under `items`, which draft 2019-09 allows",
        ),
        (json!({"maxLength": 10.0}), "the registry takes only a 32-bit integer for `maxLength`, not 10.0"),
        (json!({"pattern": r"^\p{Letter}$"}), r"the registry cannot compile the pattern `^\p{Letter}$`"),
    ];
    for (schema, message) in cases {
        let run = change(&json!(false), &schema, &[]);
        assert_eq!((each(&run, "/message"), &run.subject()["status"]), (json!([message]), &json!("invalid")));
        assert!(each(&run, "/help").to_string().contains("wire"), "{message}");
        assert_eq!(loading(&schema, &WIRE), [""; 0]);
    }
}

#[test]
fn an_earlier_version_that_the_registry_refuses_is_still_compared() {
    let old = referring("#/definitions/Page<A>", json!({"Page<A>": {"type": "number"}}));
    let new = referring("#/definitions/Page", json!({"Page": {"type": "integer"}}));
    assert_eq!(change(&old, &new, &[]).rules(), ["error json/type-changed"]);
}

#[test]
fn the_wire_judges_a_tuple_and_a_recursion_that_the_registry_does_not_load_or_follow() {
    let in_2019 = |schema| with(schema, json!({"$schema": "https://json-schema.org/draft/2019-09/schema"}));
    let tuple = |rest: bool| in_2019(json!({"type": "array", "items": [{"type": "null"}], "additionalItems": rest}));
    assert_eq!(each(&change(&tuple(true), &tuple(false), &WIRE), "/witness/value"), json!([[null, "a"]]));
    let tree = |child| in_2019(open(json!({"child": child})));
    let run = change(&tree(json!({})), &tree(json!({"$recursiveRef": "#"})), &WIRE);
    assert_eq!((run.code, each(&run, "/witness/value")), (1, json!([{"child": "a"}])));
}

#[test]
fn on_the_wire_a_writer_sends_only_what_it_declares() {
    let id = json!({"id": {"type": "string"}});
    let levels = |old: &Value, new: &Value| change(old, new, &WIRE).rules();
    assert_eq!(levels(&open(id.clone()), &closed(id.clone())), [""; 0]);
    assert_eq!(
        levels(&open(id.clone()), &with(open(id.clone()), json!({"patternProperties": {"^x": false}}))),
        [""; 0]
    );
    let depending = with(open(id.clone()), json!({"dependencies": {"coupon": ["discount"]}}));
    assert_eq!(levels(&open(id.clone()), &depending), ["note json/dependency-added"]);
    assert_eq!(levels(&open(id.clone()), &closed(json!({}))), ["error json/constraint-unchecked"]);
    // A map declares its entries.
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    assert_eq!(change(&map, &with(map.clone(), open(id)), &WIRE).code, 1);
}

#[test]
fn the_older_registry_ignores_unevaluated_and_does_not_reach_definitions_through_defs() {
    let older = ["--profile", "confluent-7.9"];
    let sealed = |properties| modern(with(open(properties), json!({"unevaluatedProperties": false})));
    let (old, new) = (sealed(json!({"a": {}})), sealed(json!({"a": {}, "b": {"type": "string"}})));
    assert_eq!(change(&old, &new, &[]).rules(), [""; 0]);
    let run = change(&old, &new, &older);
    assert_eq!(run.rules(), ["error json/property-added-to-open-object"]);
    assert!(!each(&run, "/help").to_string().contains("lenient"));

    let aliased = referring("#/$defs/a", json!({"a": {}}));
    assert_eq!(loading(&aliased, &[]), [""; 0]);
    assert_eq!(
        loading(&aliased, &older),
        ["json/unresolved-reference: reference `#/$defs/a` points at nothing, since the file has `definitions`"]
    );
}

#[test]
fn a_lenient_repository_is_not_told_to_become_lenient() {
    let required = with(open(json!({"grams": {"type": "integer"}})), json!({"required": ["grams"]}));
    let run = change(&open(json!({})), &required, &["--json-policy", "lenient"]);
    let help = each(&run, "/help").to_string();
    assert!(help.contains("leave it out of `required`") && !help.contains("lenient"), "{help}");
}
