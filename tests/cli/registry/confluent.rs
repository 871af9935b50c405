//! The Confluent API: a recorded Karapace, and the corners that only other servers have.

use super::fake::Fake;
use super::server::{Answer, Server};
use super::*;

const MONEY_PROTO: &str = "syntax = \"proto3\";\npackage shop;\n\nmessage Money {\n  int64 cents = 1;\n}\n";

/// Gives Karapace's last recorded answer to a request. It wrote a version the same way whether asked by number, as
/// `latest` or in its list of all schemas, which fills the recording's gaps; and it ignores paging.
fn karapace() -> Server {
    let exchanges = recording(include_str!("../../fixtures/karapace.jsonl"));
    Server::start(move |request| {
        let find = |target: &str| {
            exchanges
                .iter()
                .rfind(|each| each["method"] == *request.method && each["path"] == target)
        };
        if let Some(exchange) = find(&request.target).or_else(|| find(request.path())) {
            return Answer::new(exchange["status"].as_u64().unwrap(), &exchange["body"]);
        }
        let all = &find("/schemas").unwrap()["body"];
        let path = |row: &Value| format!("/subjects/{}/versions", row["subject"].as_str().unwrap().replace('/', "%2F"));
        let mut rows = all
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| request.path().starts_with(&path(row)));
        match request.path().rsplit('/').next().unwrap() {
            "versions" => Answer::ok(rows.map(|row| row["version"].clone()).collect()),
            last => match rows.find(|row| last.parse::<u64>().is_ok_and(|number| row["version"] == number)) {
                Some(row) => Answer::ok(row.clone()),
                None => Answer::new(404, "\"Not Found\""),
            },
        }
    })
}

#[test]
fn karapace_is_pulled_whole() {
    let scratch = Scratch::folder();
    assert_passed(&pull(&scratch, &karapace().url, &["--all-subjects"]));
    assert_eq!(scratch.read("registry.json"), include_str!("../../fixtures/snapshot-format-2.json").replace('\r', ""));
    assert_eq!(version_numbers(&pulled(&scratch)["subjects"]["stock-value"]), json!([1, 2, 4]));
}

/// The schemas that Karapace accepted and refused in the recording.
pub(super) fn karapace_candidates() -> Scratch {
    let payment = "syntax = \"proto3\";\npackage shop;\nimport \"common/money.proto\";\n\
        message Payment {\n  int64 id = 1;\n  shop.Money amount = 2;\n}\n";
    let clicks = r#"{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object",
        "properties": {"url": {"type": "integer"}, "ms": {"type": "integer"}}, "additionalProperties": false}"#;
    folder(&[
        ("clicks.json", clicks),
        ("common/money.proto", MONEY_PROTO),
        ("counters.avsc", &record("Counter", &[r#"{"name": "n", "type": "int"}"#])),
        ("money.avsc", &record("Money", &[CENTS, r#"{"name": "currency", "type": "string"}"#])),
        ("orders.avsc", &order(&[ID, TOTAL, REGION])),
        ("payments.proto", payment),
        // The Avro subject `shop.Money` would fit that file too.
        ("schemaward.toml", "[[subjects]]\nfiles = \"common/*.proto\"\nsubject = \"common/money.proto\"\n"),
    ])
}

pub(super) const KARAPACE_VERDICTS: [&str; 6] = [
    "clicks.json: incompatible",
    "common/money.proto: already-registered",
    "counters.avsc: already-registered",
    "money.avsc: already-registered",
    "orders.avsc: incompatible",
    "payments.proto: incompatible",
];

#[test]
fn the_verdicts_are_those_that_karapace_gave() {
    assert_eq!(check(&karapace_candidates(), &karapace().url).statuses(), KARAPACE_VERDICTS);
}

#[test]
fn a_listing_is_read_to_its_last_page() {
    let schema = order(&[ID]);
    let names = ["a", "b", "c", "d", "orders"];
    let server = Fake::with(&names.map(|name| (name, schema.as_str()))).serve_unless(move |request| {
        let offset = request
            .target
            .split(['=', '&'])
            .nth(1)
            .and_then(|offset| offset.parse().ok())
            .unwrap_or(0);
        (request.path() == "/subjects").then(|| Answer::ok(names.iter().copied().skip(offset).take(2).collect()))
    });
    assert_eq!(check(&folder(&[("orders.avsc", &order(&[ID, REGION]))]), &server.url).rules(), [MISSING_FIELD]);
}

#[test]
fn a_listing_that_may_be_cut_rules_no_name_out() {
    let first_thousand: Value = (0..1000).map(|number| format!("a{number}")).collect();
    let server = Fake::with(&[("orders", &order(&[ID]))])
        .serve_unless(move |request| (request.path() == "/subjects").then(|| Answer::ok(first_thousand.clone())));
    assert_eq!(check(&folder(&[("orders.avsc", &order(&[ID, REGION]))]), &server.url).rules(), [MISSING_FIELD]);
}

#[test]
fn a_pull_of_a_cut_listing_does_not_claim_to_hold_every_subject() {
    let first_hundred: Value = (0..100).map(|number| format!("a{number}")).collect();
    let server = Fake::with(&[("a0", &order(&[ID])), ("orders-value", &order(&[ID]))])
        .serve_unless(move |request| (request.path() == "/subjects").then(|| Answer::ok(first_hundred.clone())));
    let scratch = Scratch::folder();
    assert!(
        pull(&scratch, &server.url, &["--all-subjects"])
            .stdout
            .contains("may have cut its list")
    );
    scratch.write("orders-value.avsc", order(&[ID, REGION]));
    assert_eq!(scratch.report(&["check", "--snapshot", "registry.json"]).rules(), ["warning registry/not-in-snapshot"]);
}

#[test]
fn versions_past_the_end_of_a_cut_list_are_history() {
    let fake = Fake::with(&[("orders-value", &order(&[ID, REGION]))]);
    fake.add("orders-value", json!({"schema": order(&[NOTE]), "deleted": true}));
    fake.add("orders-value", json!({"schema": order(&[ID])}));
    let server = fake.serve_unless(|request| request.path().ends_with("/versions").then(|| Answer::ok(json!([1]))));
    let scratch = orders(&[ID, REGION, NOTE]);
    let run = check(&scratch, &server.url);
    assert_eq!((run.rules(), &run.raw_findings()[0]["against"]), (vec![MISSING_FIELD.to_owned()], &json!("version 3")));
    assert_passed(&pull(&scratch, &server.url, &[]));
    assert_eq!(pulled(&scratch)["other_versions"]["orders-value"][0]["version"], 2);
}

#[test]
fn a_soft_deleted_version_serves_as_a_reference_but_not_as_history() {
    let fake = Fake::default();
    fake.add("money", json!({"schema": record("Money", &[CENTS]), "deleted": true}));
    fake.add("orders-value", json!({"schema": order(&[REGION]), "deleted": true}));
    let references = json!([{"name": "shop.Money", "subject": "money", "version": 1}]);
    fake.add("orders-value", json!({"schema": order(&[TOTAL]), "references": references}));
    fake.configure("", level("BACKWARD_TRANSITIVE"));
    let total = format!(r#"{{"name": "total", "type": {}}}"#, record("Money", &[CENTS]));
    let (scratch, server) = (orders(&[&total, NOTE]), fake.serve());

    assert_eq!(check(&scratch, &server.url).statuses(), ["orders-value.avsc: compatible"]);
    assert_passed(&pull(&scratch, &server.url, &[]));
    assert_eq!(version_numbers(&pulled(&scratch)["subjects"]["orders-value"]), json!([2]));
    assert_eq!(keys(&pulled(&scratch)["other_versions"]), ["money", "orders-value"]);
}

#[test]
fn a_reference_lies_in_the_context_of_its_holder() {
    let fake = Fake::with(&[("money", &record("Money", &[ID])), (":.eu:money", &record("Money", &[CENTS]))]);
    let references = json!([{"name": "shop.Money", "subject": "money", "version": 1}]);
    fake.add(":.eu:orders", json!({"schema": order(&[TOTAL]), "references": references}));
    let scratch = orders(&[&format!(r#"{{"name": "total", "type": {}}}"#, record("Money", &[CENTS]))]);
    scratch.write("schemaward.toml", "[[subjects]]\nfiles = \"*.avsc\"\nsubject = \":.eu:orders\"\n");
    assert_eq!(check(&scratch, &fake.serve().url).statuses(), ["orders-value.avsc: already-registered"]);
}

#[test]
fn an_answer_from_another_context_is_refused() {
    let server = Fake::with(&[("orders-value", &order(&[ID]))]).serve_unless(|request| {
        let row = json!({"subject": ":.eu:orders-value", "version": 1, "id": 1, "schema": order(&[ID])});
        request.path().ends_with("/versions/1").then(|| Answer::ok(row))
    });
    assert_could_not_check(&check(&orders(&[ID]), &server.url), &["gave version 1 of `:.eu:orders-value`"]);
}

#[test]
fn an_alias_gets_its_targets_versions_and_mode() {
    let fake = Fake::with(&[("real", &order(&[ID]))]);
    fake.configure("orders-value", json!({"alias": "real", "compatibilityLevel": "NONE"}))
        .configure("real", level("FULL"));
    let run = check(&orders(&[ID, REGION]), &fake.serve().url);
    assert_eq!((run.subject()["mode"].as_str(), run.rules()), (Some("FULL"), vec![MISSING_FIELD.to_owned()]));
}

#[test]
fn a_setting_that_is_not_modelled_gets_a_warning() {
    let fake = Fake::with(&[("orders-value", &order(&[ID]))]);
    fake.configure("", json!({"compatibilityLevel": "FULL", "validateFields": true, "validateNewSchemas": true}));
    assert_eq!(
        check(&orders(&[ID, NOTE]), &fake.serve().url).findings(),
        ["orders-value.avsc:1 warning registry/unmodelled-setting: \
          the registry sets `validateFields` to `true` for `orders-value`, which this check does not follow"]
    );
}

#[test]
fn an_unknown_mode_or_type_is_an_error() {
    let fake = Fake::with(&[("orders-value", &order(&[ID]))]);
    fake.configure("", level("SIDEWAYS"));
    assert_could_not_check(&check(&orders(&[ID]), &fake.serve().url), &["unknown mode `SIDEWAYS`"]);
    fake.configure("", level("FULL"))
        .add("orders-value", json!({"schemaType": "XML", "schema": "<a/>"}));
    assert_could_not_check(&check(&orders(&[ID]), &fake.serve().url), &["schema type `XML`"]);
}

#[test]
fn the_url_can_select_a_context() {
    let server = Server::start(|request| match request.path().strip_prefix("/contexts/.eu").unwrap() {
        "/subjects" => Answer::ok(json!([":.eu:orders"])),
        "/config/orders" => Answer::ok(level("BACKWARD")),
        "/subjects/orders/versions" => Answer::ok(json!([1])),
        _ => Answer::ok(json!({"subject": ":.eu:orders", "version": 1, "id": 1, "schema": order(&[ID])})),
    });
    let scratch = folder(&[("orders.avsc", &order(&[ID, REGION]))]);
    assert_eq!(check(&scratch, &format!("{}/contexts/.eu", server.url)).rules(), [MISSING_FIELD]);
}
