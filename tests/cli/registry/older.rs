//! The profile `confluent-7.9` beside a registry.

use super::fake::Fake;
use super::*;

const OLDER: [&str; 2] = ["--profile", "confluent-7.9"];

#[test]
fn pull_and_show_load_by_the_profile_flag() {
    let dashed = |fields| order(fields).replace("shop", "my-team");
    let fake = Fake::with(&[("orders-my-team.Order", &dashed(&[ID]))]);
    let scratch =
        folder(&[("orders.avsc", &dashed(&[ID, REGION])), ("schemaward.toml", "naming = \"topic-record\"\n")]);
    assert_passed(&pull(&scratch, &fake.serve().url, &OLDER));
    let offline = scratch.report(&["check", "--snapshot", "registry.json", OLDER[0], OLDER[1]]);
    assert_eq!(offline.rules(), [MISSING_FIELD]);

    assert_eq!(scratch.run(&["show", "orders.avsc"]).code, 1);
    let shown = scratch.run(&["show", "orders.avsc", OLDER[0], OLDER[1]]);
    assert_passed(&shown);
    assert!(shown.stdout.contains("my-team"), "{}", shown.stdout);
}

#[test]
fn normalize_makes_it_validate_defaults() {
    let fake = Fake::with(&[("orders-value", &order(&[ID]))]);
    let scratch = orders(&[ID, r#"{"name": "note", "type": "string", "default": null}"#]);
    assert_passed(&check_with(&scratch, &fake.serve().url, &OLDER, &[]));

    fake.configure("", json!({"compatibilityLevel": "BACKWARD", "normalize": true}));
    let run = check_with(&scratch, &fake.serve().url, &OLDER, &[]);
    assert_eq!(run.statuses(), ["orders-value.avsc: invalid"]);
    assert_eq!((run.code, run.rules()), (1, vec!["error avro/invalid-default".to_owned()]));
}
