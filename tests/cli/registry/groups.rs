//! Metadata, compatibility groups and rule sets.

use super::fake::Fake;
use super::server::Answer;
use super::*;

fn major(value: &str) -> Value {
    json!({"properties": {"major": value}})
}

/// Version 1 is of major 1, and version 2 of major 2, which dropped `id` for `region`.
fn grouped(settings: Value) -> Fake {
    let fake = Fake::default();
    fake.add("orders-value", json!({"schema": order(&[ID]), "metadata": major("1")}));
    fake.add("orders-value", json!({"schema": order(&[REGION]), "metadata": major("2")}));
    let mut config = json!({"compatibilityLevel": "BACKWARD_TRANSITIVE", "compatibilityGroup": "major"});
    config.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    fake.configure("orders-value", config);
    fake
}

fn of_major(value: &str, fields: &[&str]) -> Scratch {
    let scratch = orders(fields);
    scratch
        .write("schemaward.toml", format!("[[subjects]]\nfiles = \"*.avsc\"\nmetadata = {{ major = \"{value}\" }}\n"));
    scratch
}

/// The versions that the errors are against, live and from a snapshot.
fn broken(scratch: &Scratch, fake: &Fake) -> Vec<Value> {
    let server = fake.serve();
    assert_passed(&pull(scratch, &server.url, &[]));
    let live = check(scratch, &server.url).raw_findings();
    assert_eq!(scratch.report(&["check", "--snapshot", "registry.json"]).raw_findings(), live);
    let errors = live.iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| finding["against"].clone()).collect()
}

#[test]
fn only_the_versions_of_the_candidates_group_are_history() {
    let fake = grouped(json!({}));
    assert_eq!(broken(&of_major("1", &[ID, NOTE]), &fake), [""; 0]);
    assert_eq!(broken(&of_major("1", &[REGION, NOTE]), &fake), ["version 1"]);
    assert_eq!(broken(&of_major("2", &[ID, NOTE]), &fake), ["version 2"]);
}

#[test]
fn a_candidate_with_no_metadata_stays_in_the_latest_group() {
    let fake = grouped(json!({"defaultMetadata": major("9")}));
    assert_eq!(broken(&orders(&[REGION, NOTE]), &fake), [""; 0]);
    assert_eq!(broken(&orders(&[ID, NOTE]), &fake), ["version 2"]);
}

#[test]
fn a_new_group_passes_with_a_note_unless_the_registry_overrides_it_or_has_no_groups() {
    let scratch = of_major("3", &[CENTS]);
    assert_eq!(
        check(&scratch, &grouped(json!({})).serve().url).findings(),
        ["orders-value.avsc:1 note registry/new-group: \
          this is the first version of `orders-value` with `major` = `3`, so it is compared with none"]
    );
    assert_eq!(broken(&scratch, &grouped(json!({"overrideMetadata": major("1")}))), ["version 1"]);
    assert_eq!(check(&scratch, &grouped(json!({"compatibilityGroup": null})).serve().url).code, 1);
}

#[test]
fn publish_lays_the_metadata_over_the_latest_versions() {
    let fake = Fake::default();
    let metadata = json!({"tags": {"Order.id": ["PII"]}, "properties": {"owner": "shop", "confluent:version": "1"}});
    fake.add("orders-value", json!({"schema": order(&[ID]), "metadata": metadata}));
    let (server, scratch) = (fake.serve(), of_major("2", &[ID]));
    assert_eq!(outcome(&publish(&scratch, &server.url, &[])).last(), Some(&"published 1 version"));
    assert_eq!(
        fake.rows()[1]["metadata"],
        json!({"tags": {"Order.id": ["PII"]}, "properties": {"owner": "shop", "major": "2"}})
    );
    assert_eq!(outcome(&publish(&scratch, &server.url, &[])), ["nothing to publish"]);
}

/// A registry that stores all of a registration but `key`.
fn dropping(key: &'static str) -> server::Server {
    let fake = Fake::default();
    fake.clone().serve_unless(move |request| {
        let mut row = request.json();
        row.as_object_mut()?.remove(key)?;
        Some(Answer::ok(json!({"id": fake.add("orders-value", row)})))
    })
}

#[test]
fn metadata_that_the_registry_drops_gets_a_warning() {
    let run = publish(&of_major("1", &[ID]), &dropping("metadata").url, &[]);
    assert!(outcome(&run)[1].starts_with("warning: the registry did not keep the metadata"), "{run:#?}");
}

#[test]
fn a_rule_set_is_sent_beside_the_other_rules_and_read_back() {
    let migration = json!([{"name": "up", "type": "JSONATA", "mode": "UPGRADE", "expr": "$"}]);
    let scratch = orders(&[ID]);
    scratch.write("rules.txt", json!({"migrationRules": migration}).to_string());
    let flags = ["--rule-set", "rules.txt"];

    let (fake, domain) = (Fake::default(), json!([{"name": "encrypt", "type": "ENCRYPT"}]));
    fake.add("orders-value", json!({"schema": order(&[ID]), "ruleSet": {"domainRules": domain}}));
    assert_passed(&publish(&scratch, &fake.serve().url, &flags));
    assert_eq!(fake.rows()[1]["ruleSet"], json!({"domainRules": domain, "migrationRules": migration}));

    let dropped = publish(&scratch, &dropping("ruleSet").url, &flags);
    assert!(dropped.code == 2 && dropped.stderr.contains("but without the rule `up`"), "{dropped:#?}");

    scratch.write("refunds-value.avsc", record("Refund", &[ID]));
    assert_could_not_check(&publish(&scratch, &fake.serve().url, &flags), &["is for one subject, and there are 2"]);
}
