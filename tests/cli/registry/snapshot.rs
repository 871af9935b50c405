//! `pull`, and checks against what it saved.

use super::confluent::{KARAPACE_VERDICTS, karapace_candidates};
use super::fake::Fake;
use super::server::Answer;
use super::*;

/// Written by the first release. It must stay readable as it is.
const FORMAT_1: &str = include_str!("../../fixtures/snapshot-format-1.json");

fn offline(scratch: &Scratch) -> Run {
    scratch.report(&["check", "--snapshot", "registry.json"])
}

fn registry() -> Fake {
    Fake::with(&[("orders-value", &order(&[ID])), ("refunds-value", &record("Refund", &[ID]))])
}

#[test]
fn a_snapshot_of_format_1_is_still_read() {
    assert_eq!(offline(karapace_candidates().write("registry.json", FORMAT_1)).statuses(), KARAPACE_VERDICTS);
}

#[test]
fn a_pull_holds_what_is_needed_and_is_the_same_each_time() {
    let scratch = orders(&[ID, REGION]);
    assert_passed(&pull(&scratch, &registry().serve().url, &[]));
    let first = scratch.read("registry.json");
    assert_eq!(keys(&pulled(&scratch)["subjects"]), ["orders-value"]);
    assert_eq!(offline(&scratch).rules(), [MISSING_FIELD]);

    let elsewhere = registry().serve();
    let mut from_variable = scratch.command(&["pull", "--snapshot", "registry.json"]);
    assert_passed(&Run::of(from_variable.env("SCHEMAWARD_REGISTRY", &elsewhere.url)));
    assert_eq!(scratch.read("registry.json"), first);
}

#[test]
fn a_failed_pull_leaves_the_old_snapshot() {
    let server = registry().serve_unless(|request| request.path().ends_with("/1").then(|| Answer::new(403, "No")));
    let scratch = orders(&[ID]);
    scratch.write("registry.json", FORMAT_1);
    assert_could_not_check(&pull(&scratch, &server.url, &[]), &["status 403"]);
    assert_eq!(scratch.read("registry.json"), FORMAT_1);
}

#[test]
fn a_name_that_the_pull_did_not_ask_for_gets_a_warning() {
    let (server, scratch) = (registry().serve(), orders(&[ID]));
    scratch.write("fresh-value.avsc", record("Fresh", &[ID]));
    assert_passed(&pull(&scratch, &server.url, &[]));
    scratch.write("refunds-value.avsc", record("Refund", &[ID, REGION]));
    assert_eq!(
        offline(&scratch).findings(),
        ["refunds-value.avsc:1 warning registry/not-in-snapshot: \
          the snapshot was pulled without asking for `refunds-value`, so this counts as new"]
    );
    assert_passed(&pull(&scratch, &server.url, &["--all-subjects"]));
    assert_eq!(offline(scratch.write("later-value.avsc", record("Later", &[ID]))).rules(), [MISSING_FIELD]);
}

#[test]
fn a_damaged_snapshot_is_an_error() {
    let scratch = orders(&[ID]);
    assert_could_not_check(&offline(&scratch), &["cannot read the snapshot registry.json"]);
    let edited = |pointer: &str, value: Value| {
        let mut snapshot: Value = serde_json::from_str(FORMAT_1).unwrap();
        *snapshot.pointer_mut(pointer).unwrap() = value;
        snapshot.to_string()
    };
    let cases = [
        (FORMAT_1[..200].to_owned(), "EOF while parsing"),
        ("{}".to_owned(), "missing field `snapshot_format`"),
        (edited("/snapshot_format", json!(2)), "it has format 2"),
        (edited("/subjects/stock-value/versions/0/version", json!(9)), "`stock-value` are missing or out of order"),
        (edited("/subjects/shop.Money/versions/0/version", json!(9)), "refers to version 1 of `shop.Money`"),
    ];
    for (text, cause) in cases {
        assert_could_not_check(&offline(scratch.write("registry.json", text)), &[cause]);
    }
}

#[test]
fn the_index_can_be_judged_but_git_history_cannot_be_mixed_in() {
    let scratch = Scratch::repo_with(&[("orders-value.avsc", &order(&[ID, REGION]))]);
    assert_passed(&pull(&scratch, &registry().serve().url, &[]));
    assert_passed(&offline(scratch.write("orders-value.avsc", order(&[ID]))));
    assert_eq!(scratch.report(&["check", "--snapshot", "registry.json", "--staged"]).rules(), [MISSING_FIELD]);
    let mixed = scratch.run(&["check", "--snapshot", "registry.json", "--against", "HEAD"]);
    assert_could_not_check(&mixed, &["cannot be used with"]);
}
