//! `pull`, and checks against what it saved.

use super::confluent::{KARAPACE_VERDICTS, karapace_candidates};
use super::fake::Fake;
use super::server::Answer;
use super::*;

/// Written by the first release. It must stay readable as it is.
const FORMAT_1: &str = include_str!("../../fixtures/snapshot-format-1.json");

const FORMAT_2: &str = include_str!("../../fixtures/snapshot-format-2.json");

fn offline(scratch: &Scratch) -> Run {
    scratch.report(&["check", "--snapshot", "registry.json"])
}

fn registry() -> Fake {
    Fake::with(&[("orders-value", &order(&[ID])), ("refunds-value", &record("Refund", &[ID]))])
}

#[test]
fn a_snapshot_of_each_format_is_read() {
    for snapshot in [FORMAT_1, FORMAT_2] {
        assert_eq!(offline(karapace_candidates().write("registry.json", snapshot)).statuses(), KARAPACE_VERDICTS);
    }
}

#[test]
fn a_snapshot_is_read_as_windows_saves_it() {
    let text = format!("\u{feff}{}", FORMAT_2.replace('\n', "\r\n"));
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        assert_eq!(offline(karapace_candidates().write("registry.json", bytes)).statuses(), KARAPACE_VERDICTS);
    }
}

#[test]
fn a_pull_saves_guids_metadata_and_deleted_versions_but_nothing_sensitive() {
    let fake = Fake::default();
    let metadata = json!({"properties": {"major": "1", "token": "s3cret"}, "sensitive": ["token"]});
    fake.add("orders-value", json!({"schema": "\"int\"", "guid": "guid-1", "deleted": true}));
    fake.add("orders-value", json!({"schema": "\"long\"", "guid": "guid-2", "metadata": metadata}));
    let gone_for_good = json!([{"name": "shop.Money", "subject": "money", "version": 1}]);
    fake.add("orders-value", json!({"schema": order(&[TOTAL]), "references": gone_for_good, "deleted": true}));
    fake.configure("", json!({"compatibilityLevel": "FULL", "compatibilityGroup": "major", "normalize": true}));
    let scratch = folder(&[("orders-value.avsc", "\"long\"")]);
    assert_passed(&pull(&scratch, &fake.serve().url, &[]));
    let live = json!({"version": 2, "id": "2", "guid": "guid-2", "format": "avro", "metadata": {"major": "1"},
        "schema": {"json": "long"}});
    let deleted = json!({"version": 1, "id": "1", "guid": "guid-1", "deleted": true, "format": "avro",
        "schema": {"json": "int"}});
    assert_eq!(
        pulled(&scratch),
        json!({"snapshot_format": 2, "registry": "confluent", "all_subjects": false,
            "subjects": {"orders-value": {"mode": "FULL", "json_policy": "strict", "compatibility_group": "major",
                "normalize": true, "versions": [live]}},
            "other_versions": {"orders-value": [deleted]}})
    );
}

#[test]
fn a_pull_that_finds_nothing_warns_and_replaces_no_good_snapshot() {
    let (empty, scratch) = (Fake::default().serve(), orders(&[ID, REGION]));
    let first = pull(&scratch, &empty.url, &[]);
    assert!(first.code == 0 && first.stdout.contains("warning: the registry shows none"), "{first:#?}");
    assert_eq!(offline(&scratch).rules(), [NOTHING_FOUND]);

    assert_passed(&pull(&scratch, &registry().serve().url, &[]));
    assert_could_not_check(&pull(&scratch, &empty.url, &[]), &["shows none of the subjects in registry.json"]);
    assert_eq!(offline(&scratch).rules(), [MISSING_FIELD]);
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
        (edited("/snapshot_format", json!(3)), "it has format 3"),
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
