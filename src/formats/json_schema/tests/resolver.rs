use fastrand::Rng;
use serde_json::{Value, json};

use super::{Schema, generate, load, outside};
use crate::base::Both;
use crate::formats::codec::{LossKind, RootType};
use crate::formats::traits::SchemaFormat;

/// Each loss as its kind, its path, its way through the message and its rule.
fn losses(schemas: Both<Value>, message: Value) -> Vec<String> {
    let schemas = schemas.as_ref().map(load);
    let reading = Schema::resolver(schemas.as_ref(), RootType::Main)
        .unwrap()
        .read(message.to_string().as_bytes())
        .unwrap();
    assert_eq!(reading.value.is_none(), reading.has(LossKind::Fails));
    let losses = reading.losses.iter();
    losses
        .map(|loss| {
            format!(
                "{:?} {} {} {}",
                loss.kind,
                loss.path,
                loss.path.data_path(),
                loss.rule.map_or("-", |rule| rule.0.id)
            )
        })
        .collect()
}

#[test]
fn a_message_fails_exactly_where_the_outside_validator_refuses_it() {
    let mut failures = 0;
    for seed in 0..300 {
        let (writer, reader) = generate::versions(seed);
        let (schemas, outside) = (
            Both { reader: &reader, writer: &writer }.map(load),
            Both { reader: &reader, writer: &writer }.map(outside),
        );
        let (resolver, mut rng) = (Schema::resolver(schemas.as_ref(), RootType::Main).unwrap(), Rng::with_seed(seed));
        for _ in 0..20 {
            let message = generate::message(&mut rng, &writer);
            let fails = resolver
                .read(message.to_string().as_bytes())
                .ok()
                .map(|reading| reading.has(LossKind::Fails));
            let expected = if outside.writer.is_valid(&message) {
                Some(!outside.reader.is_valid(&message))
            } else {
                None
            };
            assert_eq!(fails, expected, "{message} from {writer} to {reader}");
            failures += usize::from(fails == Some(true));
        }
    }
    assert!(failures > 100, "{failures}");
}

#[test]
fn each_failure_has_the_rule_and_path_of_its_finding_and_its_own_way() {
    let schema = |amount: &str, more: Value| {
        let money = json!({"$ref": "#/definitions/Money"});
        let lines = json!({"items": {"anyOf": [{"type": "null"}, {"type": "object", "properties": {"price": money}}]}});
        let mut schema = json!({"properties": {"total": money, "lines": lines, "id": {}}});
        schema["definitions"] = json!({"Money": {"properties": {"amount": {"type": amount}}}});
        schema.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        schema
    };
    let schemas =
        Both { writer: schema("number", json!({})), reader: schema("integer", json!({"required": ["id", "ghost"]})) };
    let price = json!({"price": {"amount": 0.5}});
    assert_eq!(
        losses(schemas, json!({"total": {"amount": 1.5}, "lines": [null, price, price]})),
        [
            "Fails Money.amount total.amount json/type-changed",
            "Fails Money.amount lines.price.amount json/type-changed",
            "Fails id id json/property-made-required",
            "Fails ghost ghost -",
        ]
    );
}

#[test]
fn a_property_that_only_the_writer_declares_is_dropped_or_refused() {
    let writer =
        json!({"properties": {"id": {}, "to": {"allOf": [{"properties": {"zip": {}}}, {"properties": {"city": {}}}]}}});
    let message = json!({"id": 1, "undeclared": 2, "to": {"zip": 3, "city": 4}});
    let read_by = |reader| losses(Both { reader, writer: writer.clone() }, message.clone());
    assert_eq!(
        read_by(json!({"properties": {"id": {}, "to": {"properties": {"zip": {}}}}})),
        ["Dropped to(1).city to.city json/reader-missing-writer-property"]
    );
    assert_eq!(read_by(json!({"properties": {"id": {}, "to": {"type": "object"}}})), [""; 0]);
    assert_eq!(
        read_by(json!({"properties": {"to": {}}, "additionalProperties": false})),
        ["Fails id id json/property-removed-from-closed-object", "Fails   json/additional-properties-restricted"]
    );
}

#[test]
fn a_format_fails_only_for_a_writer_that_keeps_to_its_own() {
    let schema = |format: &str| json!({"type": "string", "format": format});
    let read = |message| losses(Both { reader: schema("date"), writer: schema("date-time") }, message);
    assert_eq!(read(json!("2024-02-01T12:00:00Z")), ["Fails   -"]);
    assert_eq!(read(json!("yesterday")), [""; 0]);
}
