//! Schemas that are a part of a file, and the changes and references that other layers ask for.

use serde_json::{Value, json};

use super::{Schema, load, load_files};
use crate::base::{Both, Profile, Side};
use crate::formats::traits::{Pair, SchemaFormat};

fn payload(amount: &str, unrelated: &str) -> Schema {
    let document = format!(
        "asyncapi: 2.6.0\nchannels:\n  shop/orders:\n    payload:\n      title: Order\n      properties:\n        \
         total: {{$ref: '#/components/schemas/Money'}}\ncomponents:\n  schemas:\n    Money:\n      properties:\n        \
         amount: {{type: {amount}}}\n    Other: {{type: {unrelated}}}\n"
    );
    load_files(&[("asyncapi.yaml", &document)], Some("/channels/shop~1orders/payload"), Profile::default())
}

#[test]
fn a_member_is_a_schema_of_its_own_that_refers_into_its_file() {
    let (writer, reader) = (payload("number", "string"), payload("integer", "string"));
    let rejections = Schema::rejections(Pair::new(Both { reader: &reader, writer: &writer }, Side::Reader)).unwrap();
    let [rejection] = &rejections[..] else { panic!("{} rejections", rejections.len()) };
    let finding = &rejection.finding;
    assert_eq!(
        (finding.schema_path.as_str(), finding.schema_path.data_path().as_str()),
        ("Money.amount", "total.amount")
    );
    assert_eq!(finding.marks[0].at.line(), 12);

    assert_eq!(writer.record_name().as_deref(), Some("Order"));
    assert_eq!(writer.canonical(), payload("number", "date").canonical());
    assert_eq!(
        serde_json::from_str::<Value>(&writer.registrable().text).unwrap(),
        json!({
            "title": "Order",
            "properties": {"total": {"$ref": "#/definitions/Money"}},
            "definitions": {"Money": {"properties": {"amount": {"type": "number"}}}},
        })
    );
}

#[test]
fn changes_follow_references_and_ignore_which_file_a_definition_is_in() {
    let old = load(&json!({
        "properties": {"total": {"$ref": "#/definitions/Money"}, "fax": {"type": "string"}, "state": {"enum": ["A", "B"]}},
        "definitions": {"Money": {"properties": {"amount": {"type": "number", "description": "cents"}}}, "Unused": {}},
    }));
    let main = json!({
        "properties": {"total": {"$ref": "common.json#/definitions/Money"}, "state": {"enum": ["A", "C"]}, "n": {"type": "integer", "default": 0}},
        "required": ["state"],
    });
    let common = json!({"definitions": {"Money": {"properties": {"amount": {"type": ["integer", "null"], "description": "dollars"}}}}});
    let new = load_files(
        &[("order.json", &main.to_string()), ("common.json", &common.to_string())],
        None,
        Profile::default(),
    );
    let changes: Vec<_> = new
        .changes(&old)
        .iter()
        .map(|change| format!("{}: {change}", change.path.data_path()))
        .collect();
    assert_eq!(
        changes,
        [
            "state: added symbol `C` to `state`",
            "state: removed symbol `B` from `state`",
            "n: added property `n` (integer, default 0)",
            "fax: removed property `fax` (string)",
            "state: made `state` required",
            "total.amount: changed the type of `Money.amount` from `number` to `integer or null`",
            "total.amount: changed the doc of `Money.amount`",
            ": removed definition `Unused` ({})",
        ]
    );
}

#[test]
fn a_nested_reference_is_also_named_as_the_registry_looks_for_it() {
    let names = |id: Value, first: &str, second: &str| {
        let mut main = json!({"properties": {"a": {"$ref": first}}});
        main.as_object_mut()
            .unwrap()
            .extend(id.as_str().map(|id| ("$id".to_owned(), id.into())));
        let folder = first.trim_start_matches("./").trim_end_matches("a.json");
        let (inner, paths) =
            (json!({"items": {"$ref": second}}), ["a", "m"].map(|name| format!("{folder}{name}.json")));
        let files = [("s.json", &*main.to_string()), (&paths[0], &inner.to_string()), (&paths[1], "{}")];
        let references = load_files(&files, None, Profile::default()).registrable().references;
        references
            .into_iter()
            .map(|(name, path)| format!("{name} = {path}"))
            .collect::<Vec<_>>()
    };
    let in_folder = ["common/a.json = common/a.json", "common/m.json = common/m.json"];
    assert_eq!(names(Value::Null, "common/a.json", "m.json"), in_folder);
    assert_eq!(names(json!("https://example.com/s.json"), "common/a.json", "m.json"), in_folder);
    assert_eq!(names(Value::Null, "./a.json", "./m.json"), ["./a.json = a.json", "m.json = m.json"]);
    assert_eq!(names(Value::Null, "a.json", "m.json"), ["a.json = a.json"]);
}
