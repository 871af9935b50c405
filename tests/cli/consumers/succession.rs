//! A consumer and its subject stay paired through new names, shared files, series and registries.

use serde_json::{Value, json};

use super::{AVRO, breaks, check, consumer, edit, edited, error};
use crate::registry::fake::Fake;
use crate::support::Scratch;

const FILE: &str = "orders-value.avsc";
const CONFIG: &str = "schemaward.toml";
const NO_AMOUNT: (&str, &str) = (r#"{"name": "amount", "type": "long"},"#, "");
const OTHER: (&str, &str) = ("other.avsc", r#"{"type": "enum", "name": "E", "symbols": ["A"]}"#);
const NONE: [&str; 0] = [];

fn billing() -> String {
    consumer("billing", "reads = [\"amount\"]")
}

#[test]
fn an_entry_follows_its_subject_to_a_new_name() {
    let repo = Scratch::repo_with(&[("order.avsc", AVRO), (CONFIG, &billing().replace("orders-value", "order"))]);
    repo.remove("order.avsc").write("sale.avsc", AVRO);
    assert_eq!(error(&check(&repo)), "schemaward.toml:3: no subject is called `order`");
    assert_eq!(check(edit(&repo, CONFIG, &[("\"order\"", "\"sale\"")])).rules(), NONE);
    assert_eq!(check(edit(&repo, "sale.avsc", &[NO_AMOUNT])).rules(), ["error consumer/breaks"]);
}

#[test]
fn a_subject_is_retired_under_any_of_its_names() {
    let config = "[[subjects]]\nfiles = \"order.avsc\"\ntopic = \"orders\"\n".to_owned() + &billing();
    let repo = Scratch::repo_with(&[("order.avsc", AVRO), OTHER, (CONFIG, &config)]);
    assert_eq!(breaks(&check(repo.remove("order.avsc"))), ["billing ?"]);
}

#[test]
fn a_shared_type_changes_under_a_consumer_that_has_not_shipped() {
    let order = r#"{"type": "record", "name": "Order", "fields": [{"name": "total", "type": "Money"}]}"#;
    let money = r#"{"type": "record", "name": "Money", "fields": [{"name": "cents", "type": "int"}]}"#;
    let config = consumer("billing", "schema = \"billing.avsc\"");
    let repo = Scratch::repo_with(&[(FILE, order), ("billing.avsc", order), ("money.avsc", money), (CONFIG, &config)]);
    assert_eq!(breaks(&check(edit(&repo, "money.avsc", &[("int", "long")]))), ["billing total.cents"]);
}

#[test]
fn a_series_is_judged_against_its_newest_version_in_the_baseline() {
    let series = "[[subjects]]\nfiles = \"{subject}/v{version}.avsc\"\nsubject = \"{subject}-value\"\n";
    let (config, without) = (series.to_owned() + &billing(), edited(AVRO, &[NO_AMOUNT]));
    let repo = Scratch::repo_with(&[("orders/v1.avsc", &without), ("orders/v2.avsc", AVRO), (CONFIG, &config)]);
    repo.write("orders/v3.avsc", &without)
        .write("orders/v4.avsc", edited(&without, &[("note", "remark")]));
    assert_eq!(breaks(&check(&repo)), ["billing amount"]);
    assert_eq!(repo.run(&["accept", "--reason", "shipped", "--mode", "NONE"]).code, 0);
    assert_eq!(check(&repo).code, 0);
    repo.git(&["clean", "--force", "--quiet"]);
    assert_eq!(breaks(&check(repo.remove("orders/v2.avsc"))), ["billing amount"]);
}

#[test]
fn against_a_registry_a_revert_and_a_deletion_break_consumers() {
    let without = edited(AVRO, &[NO_AMOUNT]);
    let version = |number: u8, text: &str| json!({"version": number, "id": number.to_string(), "format": "avro", "schema": {"json": serde_json::from_str::<Value>(text).unwrap()}});
    let subjects = json!({"orders-value": {"versions": [version(1, &without), version(2, AVRO)]}});
    let snapshot = json!({"snapshot_format": 1, "registry": "confluent", "all_subjects": true, "subjects": subjects});
    let repo = Scratch::repo_with(&[(FILE, AVRO), (CONFIG, &billing()), ("registry.snapshot", &snapshot.to_string())]);
    let run = |repo: &Scratch| repo.report(&["check", "--snapshot", "registry.snapshot"]);
    let reverted = run(repo.write(FILE, &without));
    assert_eq!(breaks(&reverted), ["billing amount"]);
    assert_eq!(reverted.statuses(), ["orders-value.avsc: already-registered"]);
    assert_eq!(breaks(&run(repo.remove(FILE).write(OTHER.0, OTHER.1))), ["billing ?"]);
}

/// Each message is a name and its one field.
fn application(title: &str, action: &str, messages: &[(&str, &str)]) -> String {
    let message = |(name, field): &(&str, &str)| {
        format!("      {name}: {{payload: {{type: object, properties: {{{field}: {{type: string}}}}}}}}\n")
    };
    let messages: String = messages.iter().map(message).collect();
    format!(
        "asyncapi: 3.0.0\ninfo: {{title: {title}}}\nchannels:\n  c:\n    address: orders\n    messages:\n{messages}\
         operations:\n  o: {{action: {action}, channel: {{$ref: '#/channels/c'}}}}\n"
    )
}

#[test]
fn a_receiver_keeps_its_message_when_the_sender_gains_another() {
    let shop = |messages: &[(&str, &str)]| application("Shop", "send", messages);
    let billing = application("Billing", "receive", &[("Incoming", "amount")]);
    let repo = Scratch::repo_with(&[("shop.yaml", &shop(&[("Placed", "amount")])), ("billing.yaml", &billing)]);
    let with = |messages| check(repo.write("shop.yaml", shop(messages)));
    assert_eq!(breaks(&with(&[("Placed", "total"), ("Seen", "page")])), ["Billing amount"]);
    assert_eq!(with(&[("Placed", "amount"), ("Seen", "page")]).rules(), NONE);
    repo.commit();
    assert_eq!(breaks(&with(&[("Placed", "total"), ("Seen", "page")])), ["Billing amount"]);
    assert_eq!(with(&[("Placed", "amount"), ("Seen", "url")]).rules(), NONE);
}

#[test]
fn another_senders_message_is_not_the_receivers() {
    let repo = Scratch::repo_with(&[
        ("shop.yaml", &application("Shop", "send", &[("Placed", "amount")])),
        ("billing.yaml", &application("Billing", "receive", &[("Placed", "amount")])),
    ]);
    let run = check(repo.write("site.yaml", application("Site", "send", &[("Seen", "page")])));
    assert_eq!((run.rules(), run.subject().get("consumers")), (vec![], None));
}

#[test]
fn a_new_title_ends_nothing_and_a_new_topic_leaves_the_receiver_behind() {
    let shop = application("Shop", "send", &[("Placed", "amount")]);
    let billing = application("Billing", "receive", &[("Placed", "amount")]);
    let repo = Scratch::repo_with(&[("shop.yaml", &shop), ("billing.yaml", &billing)]);
    assert_eq!(check(edit(&repo, "billing.yaml", &[("Billing", "Invoices")])).rules(), NONE);
    repo.commit();
    assert_eq!(
        check(edit(&repo, "shop.yaml", &[("orders", "sales")])).findings(),
        ["billing.yaml:9 error consumer/breaks: breaks `Invoices`: `Shop` no longer sends `orders`"]
    );
}

#[test]
fn a_document_that_cannot_be_read_is_named() {
    let shop = application("Shop", "send", &[("Placed", "amount")]);
    let repo = Scratch::repo_with(&[("shop.yaml", &shop), ("billing.yaml", "asyncapi: 3.0.0\nchannels: [")]);
    let run = edit(&repo, "shop.yaml", &[("amount", "total")]).run(&["check"]);
    assert!(run.stdout.contains("AsyncAPI documents that cannot be read: `billing.yaml`"), "{run:#?}");
}

#[test]
fn publish_and_map_find_a_revision_without_a_base_commit() {
    let repo = Scratch::repo_with(&[(FILE, AVRO)]);
    repo.git(&["tag", "v1"]);
    repo.write(CONFIG, consumer("billing", "revision = \"v1\"")).commit();
    let server = Fake::default().serve();
    let publish = |repo: &Scratch| repo.report(&["publish", "--registry", &server.url]);
    assert_eq!(publish(&repo).code, 0);
    edit(&repo, FILE, &[NO_AMOUNT]).commit();
    assert_eq!(breaks(&publish(&repo)), ["billing amount"]);
    assert!(repo.run(&["map"]).stdout.contains("reads id, amount"));
}
