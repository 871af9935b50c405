//! Finding a message's schema by its id, in a snapshot and in each kind of registry.

use super::fake::Fake;
use super::glue::operation;
use super::server::{Answer, Server};
use super::*;

/// An order whose one field is the number 21.
const BODY: &str = "2a";
const UUID: &str = "00112233-4455-4677-8899-aabbccddeeff";

/// `subject version value` of the message, or why it cannot be decoded.
fn decode(scratch: &Scratch, prefix: &str, source: &[&str], variables: &[(&str, &str)]) -> String {
    let mut command = scratch.command(&["decode", "--output", "json", "--hex", &format!("{prefix}{BODY}")]);
    let row = Run::of(command.args(source).envs(variables.iter().copied())).json();
    match row["cause"].as_str() {
        Some(cause) => cause.to_owned(),
        None => format!("{} {} {}", row["schema"]["subject"], row["schema"]["version"], row["value"]).replace('"', ""),
    }
}

#[test]
fn a_soft_deleted_version_is_found_with_its_references_by_id_and_by_guid() {
    let fake = Fake::with(&[("money", &record("Money", &[CENTS]))]);
    let references = json!([{"name": "shop.Money", "subject": "money", "version": 1}]);
    fake.add(
        "orders-value",
        json!({"schema": order(&[TOTAL]), "references": references, "guid": UUID, "deleted": true}),
    );
    fake.add("orders-value", json!({"schema": order(&[ID])}));
    let (server, scratch) = (fake.serve(), orders(&[ID]));
    assert_passed(&pull(&scratch, &server.url, &[]));
    for source in [["--registry", &server.url], ["--snapshot", "registry.json"]] {
        for prefix in ["0000000002".to_owned(), format!("01{}", UUID.replace('-', ""))] {
            assert_eq!(decode(&scratch, &prefix, &source, &[]), "orders-value 1 {total:{cents:21}}", "{source:?}");
        }
        assert_eq!(decode(&scratch, "0000000063", &source, &[]), "unknown-id");
    }
}

#[test]
fn an_account_that_may_only_read_by_id_can_decode() {
    let server = Fake::with(&[("orders-value", &order(&[CENTS]))])
        .serve_unless(|request| (request.path() != "/schemas/ids/1").then(forbidden));
    assert_eq!(decode(&Scratch::folder(), "0000000001", &["--registry", &server.url], &[]), "null null {cents:21}");
}

#[test]
fn apicurios_global_id_is_turned_into_its_content_id() {
    let server = Server::start(|request| match request.target.as_str() {
        "/apis/registry/v3/search/versions?globalId=7" => {
            Answer::ok(json!({"versions": [{"globalId": 7, "contentId": 3}]}))
        }
        "/apis/ccompat/v7/schemas/ids/3" => Answer::ok(json!({"schema": order(&[CENTS])})),
        _ => Answer::new(404, "{}"),
    });
    let url = format!("{}/apis/ccompat/v7", server.url);
    assert_eq!(decode(&Scratch::folder(), "000000000000000007", &["--registry", &url], &[]), "null null {cents:21}");
}

#[test]
fn glue_is_asked_by_version_id() {
    let server = Server::start(|request| {
        assert_eq!((operation(request), request.json()), ("GetSchemaVersion", json!({"SchemaVersionId": UUID})));
        Answer::ok(json!({"SchemaVersionId": UUID, "VersionNumber": 4, "Status": "AVAILABLE", "DataFormat": "AVRO",
            "SchemaArn": "arn:aws:glue:eu-west-1:111111111111:schema/shop/orders", "SchemaDefinition": order(&[CENTS])}))
    });
    let variables = [
        ("AWS_ENDPOINT_URL", &*server.url),
        ("AWS_ACCESS_KEY_ID", "dummy-id"),
        ("AWS_SECRET_ACCESS_KEY", "dummy-secret"),
    ];
    let prefix = format!("0300{}", UUID.replace('-', ""));
    assert_eq!(
        decode(&Scratch::folder(), &prefix, &["--registry", "glue://eu-west-1/shop"], &variables),
        "orders 4 {cents:21}"
    );
}

#[test]
fn rocketmq_is_searched_for_a_record_id() {
    let server = Server::start(|request| match request.path().rsplit('/').next().unwrap() {
        "subjects" => Answer::ok(json!(["orders"])),
        _ => Answer::ok(
            json!([{"schema": "default/Order", "version": 1, "recordId": 0x0123_4567_89ab_4001_u64, "idl": order(&[CENTS]), "type": "AVRO"}]),
        ),
    });
    let url = format!("{}/schema-registry/v1", server.url);
    assert_eq!(decode(&Scratch::folder(), "100123456789ab4001", &["--registry", &url], &[]), "orders 1 {cents:21}");
}
