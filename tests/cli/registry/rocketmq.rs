//! RocketMQ Schema Registry, as its source describes it.

use super::server::{Answer, Server};
use super::*;

const BASE: &str = "/schema-registry/v1/cluster/east/tenant/shop";
/// Too long for a float.
const RECORD_ID: u64 = 9_007_199_254_757_377;

/// Holds one version of `orders`, bound to the schema `Order`; `on_write` answers every POST and PUT.
fn registry(on_write: fn() -> Answer) -> (Server, String) {
    let server = Server::start(move |request| match (request.method.as_str(), request.path().strip_prefix(BASE)) {
        ("GET", Some("/subjects")) => Answer::ok(json!(["orders"])),
        ("GET", Some("/subject/orders/schema/versions")) => Answer::ok(
            json!([{"schema": "shop/Order", "version": 1, "recordId": RECORD_ID, "idl": order(&[ID]), "type": "AVRO"}]),
        ),
        ("GET", _) => Answer::new(50001, r#"{"status":50001,"message":"Subject: "x" not exist"}"#),
        _ => on_write(),
    });
    let url = format!("{}{BASE}", server.url);
    (server, url)
}

fn accept() -> Answer {
    Answer::ok(json!({"recordId": RECORD_ID + 1, "version": 2}))
}

#[test]
fn the_mode_comes_from_the_config() {
    let (_server, url) = registry(accept);
    let scratch = folder(&[("orders.avsc", &order(&[ID, REGION]))]);
    assert_eq!(check(&scratch, &url).rules(), [MISSING_FIELD]);
    scratch.write("schemaward.toml", "mode = \"FORWARD\"\n");
    assert_eq!(check(&scratch, &url).statuses(), ["orders.avsc: compatible"]);

    assert_passed(&pull(&scratch, &url, &[]));
    assert_eq!(pulled(&scratch)["subjects"]["orders"]["versions"][0]["id"], RECORD_ID.to_string());
}

#[test]
fn publish_creates_and_updates_with_everything_inlined() {
    let (server, url) = registry(accept);
    let scratch = folder(&[
        ("orders.avsc", &order(&[ID, NOTE])),
        ("money.avsc", &record("Money", &[CENTS])),
        ("refunds-value.avsc", &record("Refund", &[TOTAL])),
        ("schemaward.toml", "mode = \"FULL\"\n"),
    ]);
    let run = publish(&scratch, &url, &[]);
    assert_passed(&run);
    assert!(run.stdout.contains("registered orders version 2, id 9007199254757378"), "{}", run.stdout);
    assert_eq!(
        server.writes(),
        [
            format!("PUT {BASE}/subject/orders/schema/Order"),
            format!("POST {BASE}/subject/refunds-value/schema/refunds-value")
        ]
    );
    let created = server.requests().pop().unwrap().json();
    assert_eq!([&created["schemaType"], &created["compatibility"]], ["AVRO", "FULL"]);
    assert!(created["schemaIdl"].as_str().unwrap().contains("cents"));
}

#[test]
fn a_five_digit_status_with_a_broken_body_is_explained() {
    let (server, url) =
        registry(|| Answer::new(40901, r#"{"status":40901,"message":"Schema "Order" is incompatible"}"#));
    let scratch = folder(&[("orders.avsc", &order(&[ID, NOTE]))]);
    let refused = publish(&scratch, &url, &[]);
    assert_eq!((refused.code, server.writes().len()), (2, 1));
    assert!(refused.stderr.contains("40901: Schema \"Order\""), "{}", refused.stderr);

    let wrong_tenant = check_with(&scratch, &server.url, &["--registry-kind", "rocketmq"], &[]);
    assert_could_not_check(&wrong_tenant, &["answered 50001: Subject: \"x\" not exist"]);
}

#[test]
fn a_change_of_docs_alone_is_no_new_version() {
    let (server, url) = registry(accept);
    let documented = order(&[r#"{"name": "id", "type": "string", "doc": "The order's id"}"#]);
    assert_eq!(outcome(&publish(&folder(&[("orders.avsc", &documented)]), &url, &[])), ["nothing to publish"]);
    assert_eq!(server.writes(), [""; 0]);
}

#[test]
fn a_new_avro_subject_with_the_mode_none_gets_a_warning() {
    let (_server, url) = registry(accept);
    let scratch = folder(&[("orders.avsc", &order(&[ID])), ("refunds-value.avsc", &record("Refund", &[ID]))]);
    assert_eq!(check(&scratch, &url).rules(), [""; 0]);
    scratch.write("schemaward.toml", "mode = \"NONE\"\n");
    assert_eq!(check(&scratch, &url).rules(), ["warning registry/unsupported"]);
}

#[test]
fn a_wrong_tenant_is_told_the_real_ones() {
    let server = Server::start(|request| match request.path() {
        "/schema-registry/v1/cluster/east/tenants" => Answer::ok(json!(["shop"])),
        _ => Answer::ok(json!([])),
    });
    let run = check(&orders(&[ID]), &format!("{}/schema-registry/v1/cluster/east/tenant/shpo", server.url));
    assert_eq!(run.rules(), [NOTHING_FOUND]);
    assert!(run.stdout.contains("this cluster's tenants are `shop`"), "{}", run.stdout);
}
