//! Which files are schemas, and how references find them.

use serde_json::{Value, json};

use super::{MODERN, open, with};
use crate::support::{Scratch, compare};

#[test]
fn schemas_are_told_from_other_files() {
    let object = r#""type": "object", "properties": {"a": {"type": "string"}}"#;
    let repo = Scratch::repo();
    repo.write_all(&[
        ("package.json", r#"{"name": "app", "type": "module", "dependencies": {"a": "1"}}"#),
        ("tsconfig.json", "{ // comment\n\"$schema\": \"https://json.schemastore.org/tsconfig\", \"files\": [],}"),
        ("openapi.yaml", "openapi: 3.0.0\ndefinitions:\n  A: {type: string}\n"),
        (".github/workflows/ci.yml", "name: ci\non: push\njobs: {}\n"),
        ("secret.yaml", "apiVersion: v1\nkind: Secret\ntype: Opaque\n"),
        ("example.json", r#"{"$schema": "./plain.json", "type": "object", "order": 7}"#),
        ("place.json", r#"{"type": "Feature", "properties": {"name": "a"}}"#),
        ("broken.json", r#"{"type": "object", "#),
        ("NOTES", "type: whatever you like\n"),
        ("message.json", r#"{"$schema": "https://example.com/order/1.0.0", "type": "object", "order": 7}"#),
        ("action.yml", "name: a\ninputs:\n  level: {type: string}\n"),
        ("broken.schema.json", "{"),
        ("house/1-0-0", r#"{"$schema": "http://example.com/jsonschema/1-0-0#", "self": {}, "type": "object"}"#),
        ("cr.yaml", "# a\rtype: object\rproperties:\r  a:\r    type: string\r"),
        ("escaped.json", r#"{"\u0074ype": "string"}"#),
        ("flow.yaml", "# a\n--- {type: object,\n  properties: {a: {type: string}}}\n"),
        ("indented", "---\n  'type': object\n  properties:\n    a: {type: string}\n"),
        ("merged.yaml", "x-base: &base\n  type: object\n  properties: {a: {type: string}}\n<<: *base\n"),
        ("custom.json", &format!(r#"{{"$schema": "https://example.com/meta", "self": {{}}, {object}}}"#)),
        ("cut.json", &format!(r#"{{"$schema": "{MODERN}", "#)),
        ("event", &format!("{{{object}}}")),
        ("event.YML", "type: object\nproperties:\n  a: {type: string}\n"),
        ("plain.json", &format!("{{{object}}}")),
        ("shared.json", r#"{"definitions": {"Id": {"type": "string"}}}"#),
    ]);
    let mut statuses = repo.report(&["check"]).statuses();
    statuses.sort();
    assert_eq!(
        statuses,
        [
            "broken.schema.json: invalid",
            "cr.yaml: new",
            "custom.json: new",
            "cut.json: invalid",
            "escaped.json: new",
            "event.YML: new",
            "event: new",
            "flow.yaml: new",
            "house/1-0-0: new",
            "indented: new",
            "merged.yaml: new",
            "plain.json: new",
            "shared.json: new"
        ]
    );
}

#[test]
fn every_spelling_of_a_reference_leads_to_the_file_and_rechecks_its_dependant() {
    let base = "https://example.com/schemas/events/order.json";
    let cases = [
        ("../common/money.json", None, "schemas/common/money.json", None),
        ("file://money.json", None, "schemas/events/money.json", None),
        ("file://./money.json#", None, "schemas/events/money.json", None),
        ("../common/money.json", Some(base), "schemas/common/money.json", None),
        ("https://example.com/schemas/common/money.json", Some(base), "schemas/common/money.json", None),
        ("urn:acme:money", None, "types/amount.json", Some("urn:acme:money")),
        ("cash", Some(base), "types/amount.json", Some("https://example.com/schemas/events/cash")),
        ("/common/money.json", None, "schemas/common/money.json", None),
        ("money", None, "schemas/events/money.yaml", None),
        ("my%20money.json", None, "schemas/events/my money.json", None),
    ];
    let identified =
        |schema: Value, id: Option<&str>| id.iter().fold(schema, |schema, id| with(schema, json!({"$id": id})));
    for (reference, own_id, path, id) in cases {
        let order = identified(open(json!({"total": {"$ref": reference}})), own_id).to_string();
        let money = |name| identified(json!({"type": name}), id).to_string();
        let repo = Scratch::repo_with(&[("schemas/events/order.json", &order), (path, &money("number"))]);
        repo.write(path, money("integer"));
        let statuses = repo.report(&["check"]).statuses();
        assert!(statuses.contains(&"schemas/events/order.json: incompatible".to_owned()), "{reference}: {statuses:?}");
    }
}

#[test]
fn no_layout_hides_a_reference() {
    let dependants = [
        ("order.json", r#"{"$ref": "m\u00fcnze.json"}"#),
        ("order.json", r#"{"\u0024ref": "münze.json"}"#),
        ("order.json", "{\"$ref\"\t\r\n: \"münze.json\"}"),
        ("order.yaml", "title: &m münze.json\n$ref: *m\n"),
        ("order.yaml", "$ref: # shared\r  münze.json\r"),
        ("order.yaml", "? $ref\n: !!str münze.json\n"),
    ];
    for (name, text) in dependants {
        let repo = Scratch::repo_with(&[(name, text), ("münze.json", r#"{"type": "number"}"#)]);
        repo.write("münze.json", r#"{"type": "integer"}"#);
        assert!(repo.report(&["check"]).statuses().contains(&format!("{name}: incompatible")), "{text}");
    }
}

#[test]
fn a_remote_reference_is_an_error_until_the_config_maps_it() {
    let order = open(json!({"total": {"$ref": "https://example.invalid/money#/Money"}})).to_string();
    let repo = Scratch::repo();
    repo.write_all(&[("order.json", &order), ("vendor/types.json", r#"{"Money": {"type": "number"}}"#)]);
    assert_eq!(
        repo.report(&["check"]).findings(),
        ["order.json:1 error json/unresolved-reference: reference `https://example.invalid/money#/Money` \
          matches no local file, by path or by `$id`"]
    );
    repo.write("schemaward.toml", "[references]\n\"https://example.invalid/money\" = \"vendor/types.json\"\n");
    assert_eq!(repo.report(&["check"]).statuses(), ["order.json: new"]);
}

#[test]
fn anchors_and_embedded_ids_resolve() {
    let schema = |name| {
        let inner = json!({"$id": "urn:inner", "items": {"$ref": "#/$defs/x"}, "$defs": {"x": {"type": name}}});
        let definitions = json!({"$schema": MODERN, "$defs": {"A": {"$anchor": "a", "type": name}, "B": inner}});
        with(open(json!({"a": {"$ref": "#a"}, "b": {"$ref": "urn:inner"}})), definitions).to_string()
    };
    let run = compare("a.json", &[&schema("number"), &schema("integer")], &[]);
    assert_eq!(run.rules(), ["error json/type-changed"; 2]);
}

#[test]
fn yaml_is_registered_as_json() {
    let repo =
        Scratch::repo_with(&[("order.yaml", "type: object\nproperties:\n  total: {minimum: +.5, title: '1'}\n")]);
    assert_eq!(repo.run(&["show", "order.yaml"]).json(), open(json!({"total": {"minimum": 0.5, "title": "1"}})));
}

#[test]
fn a_schema_split_over_files_equals_its_registered_inlined_form() {
    let definitions = json!({"definitions": {"Money": {"$ref": "#/definitions/Cents"}, "Cents": {"type": "integer"}}});
    let inlined = with(definitions.clone(), open(json!({"total": {"$ref": "#/definitions/Money"}})));
    let version = json!({"version": 1, "id": "1", "format": "json", "schema": {"json": inlined}});
    let subjects = json!({"orders-value": {"versions": [version]}});
    let snapshot = json!({"snapshot_format": 1, "registry": "confluent", "all_subjects": true, "subjects": subjects});
    let folder = Scratch::folder();
    folder.write_all(&[
        ("orders-value.yaml", "type: object\nproperties:\n  total: {$ref: 'common.json#/definitions/Money'}\n"),
        ("common.json", &definitions.to_string()),
        ("registry.snapshot", &snapshot.to_string()),
    ]);
    let run = folder.report(&["check", "orders-value.yaml", "--snapshot", "registry.snapshot", "--inline"]);
    assert_eq!(run.statuses(), ["orders-value.yaml: already-registered"]);
}
