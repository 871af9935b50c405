//! What a declaration means, what a change of it means, and what is wrong with one.

use serde_json::json;

use super::{AVRO, JSON, breaks, check, consumer, edit, edited, error};
use crate::support::Scratch;

const FILE: &str = "orders-value.avsc";
const CONFIG: &str = "schemaward.toml";
const NO_AMOUNT: (&str, &str) = (r#"{"name": "amount", "type": "long"},"#, "");
const READER: &str = r#"{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "string"}]}"#;

fn repo(config: &str) -> Scratch {
    Scratch::repo_with(&[(FILE, AVRO), (CONFIG, config)])
}

fn billing_and_search() -> Scratch {
    repo(&(consumer("billing", "reads = [\"id\", \"amount\"]") + &consumer("search", "reads = [\"id\"]")))
}

#[test]
fn a_break_names_the_consumer_the_edit_and_the_declaration() {
    let repo = billing_and_search();
    let run = edit(&repo, FILE, &[NO_AMOUNT]).report(&["check"]);
    assert_eq!(
        run.findings()[0],
        "orders-value.avsc:1 error consumer/breaks: breaks `billing`, which reads `amount`: the writer has no such field"
    );
    let (subject, finding) = (run.subject(), &run.raw_findings()[0]);
    assert_eq!(
        subject["consumers"],
        json!([{"name": "billing", "affected": true}, {"name": "search", "affected": false}])
    );
    assert_eq!(subject["modes"]["BACKWARD"], true);
    assert_eq!(finding["declared_at"], json!({"file": CONFIG, "line": 4}));
    assert_eq!(
        (&finding["witness"]["effect"], &finding["witness"]["confirmed_by"]),
        (&json!("rejected"), &json!("apache-avro"))
    );
    assert!(
        repo.run(&["check"])
            .stdout
            .contains("under BACKWARD: upgrade `billing` first; `search` is not affected\n")
    );
}

#[test]
fn consumers_that_are_not_affected_lift_nothing() {
    let repo = billing_and_search();
    let run = edit(&repo, FILE, &[(r#""sku", "type": "string""#, r#""sku", "type": "long""#)]).report(&["check"]);
    assert_eq!((run.code, run.rules()), (1, vec!["error avro/type-mismatch".to_owned()]));
}

#[test]
fn a_break_can_be_waived() {
    let repo = billing_and_search();
    assert_eq!(
        edit(&repo, FILE, &[NO_AMOUNT])
            .run(&["accept", "--reason", "billing ships today"])
            .code,
        0
    );
    let run = repo.report(&["check"]);
    assert_eq!((run.code, run.rules().contains(&"note consumer/breaks".to_owned())), (0, true));
}

#[test]
fn only_what_the_change_adds_is_reported() {
    let repo = repo(&consumer("billing", "values = { status = [\"PAID\"] }"));
    assert_eq!(breaks(&check(edit(&repo, FILE, &[("\"note\"", "\"remark\"")]))), [""; 0]);
    let run = check(edit(&repo, FILE, &[("\"REFUNDED\"", "\"REFUNDED\", \"LOST\"")]));
    let message = "breaks `billing`, which reads `status`: the writer can send `LOST`, which it does not handle";
    assert_eq!(run.findings(), [format!("orders-value.avsc:4 error consumer/breaks: {message}")]);
    assert_eq!(run.raw_findings()[0]["witness"]["value"]["status"], "LOST");
}

#[test]
fn a_revision_is_the_subject_as_it_was() {
    let repo = Scratch::repo_with(&[("old/orders-value.avsc", &edited(AVRO, &[NO_AMOUNT]))]);
    repo.git(&["tag", "v1"]);
    repo.remove("old/orders-value.avsc").write(FILE, AVRO).commit();
    repo.git(&["tag", "v2"]);
    repo.write(CONFIG, consumer("old", "revision = \"v1\"") + &consumer("new", "revision = \"v2\""))
        .commit();
    assert_eq!(breaks(&check(edit(&repo, FILE, &[NO_AMOUNT]))), ["new amount"]);
    let run = check(edit(&repo, CONFIG, &[("v1", "v0")]));
    assert_eq!(error(&run), "schemaward.toml:4: `revision` names `v0`, which is no commit or tag here");
}

#[test]
fn a_changed_consumer_is_judged_against_its_subject() {
    let repo = Scratch::repo_with(&[
        (FILE, AVRO),
        ("search/order.avsc", READER),
        (CONFIG, &consumer("search", "schema = \"search/order.avsc\"")),
    ]);
    let with_field =
        |field: &str| check(repo.write("search/order.avsc", edited(READER, &[("}]}", &format!("}},\n{field}]}}"))])));
    // This would not pass BACKWARD as a new version of the consumer's own file.
    repo.write("search/order.avsc", edited(READER, &[("}]}", r#"}, {"name": "amount", "type": "long"}]}"#)]));
    assert_eq!(repo.report(&["check"]).rules(), [""; 0]);
    assert_eq!(breaks(&with_field(r#"{"name": "coupon", "type": "string", "default": ""}"#)), [""; 0]);
    let run = with_field(r#"{"name": "coupon", "type": "string"}"#);
    assert_eq!(
        run.findings(),
        [
            "search/order.avsc:2 error consumer/breaks: breaks `search`, which reads `coupon`: the writer has no such field"
        ]
    );
    assert_eq!(breaks(&with_field(r#"{"name": "amount", "type": "int"}"#)), ["search amount"]);
    let run = repo.report(&["check", "search/order.avsc"]);
    assert_eq!((breaks(&run), &run.json()["counts"]["compared"]), (vec!["search amount".to_owned()], &json!(1)));
}

#[test]
fn dropping_or_narrowing_a_consumer_weakens_the_gate() {
    let weakened = "warning gate/weakened: this change weakens the gate for `orders-value`:";
    let repo = billing_and_search();
    edit(&repo, FILE, &[NO_AMOUNT]).write(CONFIG, consumer("billing", "reads = [\"id\"]"));
    assert_eq!(
        check(&repo).findings(),
        [
            format!("schemaward.toml:6 {weakened} `search` is no longer a consumer"),
            format!("schemaward.toml:2 {weakened} `billing` no longer reads `amount`")
        ]
    );

    let repo = self::repo(&consumer(
        "billing",
        "reads = [\"lines\", \"status\"]\nvalues = { status = [\"PAID\", \"REFUNDED\"] }",
    ));
    repo.write(CONFIG, consumer("billing", "reads = [\"lines.price\", \"status\", \"id\"]"));
    assert_eq!(
        check(&repo).findings(),
        [format!(
            "schemaward.toml:2 {weakened} `billing` no longer reads `lines.sku` or lists its values for `status`"
        )]
    );
}

#[test]
fn retiring_a_subject_breaks_its_consumers() {
    let repo = billing_and_search();
    repo.write("other.avsc", r#"{"type": "enum", "name": "E", "symbols": ["A"]}"#)
        .remove(FILE);
    assert_eq!(breaks(&check(&repo)), ["billing ?", "search ?"]);
}

#[test]
fn a_new_version_file_is_judged_for_the_consumers_of_its_series() {
    let config = "[[subjects]]\nfiles = \"{subject}/v{version}.avsc\"\nsubject = \"{subject}-value\"\n".to_owned()
        + &consumer("billing", "reads = [\"amount\"]");
    let repo = Scratch::repo_with(&[("orders/v1.avsc", AVRO), (CONFIG, &config)]);
    assert_eq!(breaks(&check(repo.write("orders/v2.avsc", edited(AVRO, &[NO_AMOUNT])))), ["billing amount"]);
}

#[test]
fn against_a_registry_consumers_are_judged_and_payloads_fall_back_on_git() {
    let version = json!({"version": 1, "id": "1", "format": "avro", "schema": {"json": serde_json::from_str::<serde_json::Value>(AVRO).unwrap()}});
    let subjects = json!({"orders-value": {"versions": [version]}});
    let snapshot = json!({"snapshot_format": 1, "registry": "confluent", "all_subjects": true, "subjects": subjects});
    let repo = billing_and_search();
    repo.write("registry.snapshot", snapshot.to_string())
        .write("sent.yaml", "name: sent\npayload: {type: string}\n")
        .commit();
    let run = |repo: &Scratch| repo.report(&["check", "--snapshot", "registry.snapshot"]);
    assert_eq!(run(&repo).rules(), [""; 0]);
    assert_eq!(run(edit(&repo, "sent.yaml", &[("string", "integer")])).rules(), ["error json/type-changed"]);
    assert_eq!(breaks(&run(edit(&repo, FILE, &[NO_AMOUNT]))), ["billing amount"]);
}

#[test]
fn samples_show_an_unhandled_value_in_a_plain_string() {
    let schema = edited(JSON, &[(r#"{"enum": ["PAID", "REFUNDED"]}"#, r#"{"type": "string"}"#)]);
    let config = "[[subjects]]\nfiles = \"orders-value.json\"\nsamples = \"orders.jsonl\"\n".to_owned()
        + &consumer("billing", "values = { status = [\"PAID\"] }");
    let samples = ["PAID", "SECRET", "SECRET"]
        .map(|status| format!("{{\"id\":\"a\",\"amount\":1,\"status\":\"{status}\"}}\n"))
        .concat();
    let repo = Scratch::repo_with(&[("orders-value.json", &schema), (CONFIG, &config), ("orders.jsonl", &samples)]);
    let run = check(edit(&repo, "orders-value.json", &[("\"note\"", "\"remark\"")]));
    assert_eq!(breaks(&run), ["billing status?"]);
    assert_eq!(run.raw_findings()[0]["samples"]["count"], 2);
    assert_eq!(run.subject()["consumers"][0]["affected"], true);
    assert!(!run.stdout.contains("SECRET"));
    assert_eq!(breaks(&check(edit(&repo, CONFIG, &[("[\"PAID\"]", "[\"PAID\", \"SECRET\"]")]))), [""; 0]);
}

#[test]
fn a_missing_or_malformed_contract_is_an_error_with_its_line() {
    let cases = [
        (
            "reads = [\"lines.prise\"]",
            "schemaward.toml:4: the consumer `billing` reads `lines.prise`, which `orders-value` does not have",
        ),
        (
            "reads = [\"id\"]\nvalues = { state = [] }",
            "schemaward.toml:5: the consumer `billing` reads `state`, which `orders-value` does not have",
        ),
        ("", "schemaward.toml:2: the consumer `billing` does not say what it reads"),
        (
            "reads = [\"id\"]\npact = \"a.json\"",
            "schemaward.toml:2: the consumer `billing` is declared in several ways",
        ),
        (
            "schema = \"gone.avsc\"",
            "schemaward.toml:4: gone.avsc, the contract of the consumer `billing`, does not exist",
        ),
        ("pact = \"http.json\"", "http.json:1: the pact http.json cannot be used: it has no asynchronous message"),
        ("schema = \"../order.avsc\"", "schemaward.toml:4: `../order.avsc` lies outside the repository"),
    ];
    let repo = Scratch::repo_with(&[
        (FILE, AVRO),
        ("http.json", r#"{"interactions": [{"request": {}}]}"#),
        ("bad.avsc", "{\n\"type\": }"),
    ]);
    for (keys, expected) in cases {
        assert_eq!(error(&check(repo.write(CONFIG, consumer("billing", keys)))), expected);
    }
    let run = check(repo.write(CONFIG, consumer("billing", "schema = \"bad.avsc\"")));
    assert!(error(&run).starts_with("bad.avsc:2: the schema of the consumer `billing` is invalid: "), "{run:#?}");
    // Also where nothing changed.
    repo.write(CONFIG, consumer("billing", "reads = [\"id\"]").replace("orders-value", "order-value"))
        .commit();
    assert_eq!(error(&check(&repo)), "schemaward.toml:3: no subject is called `order-value`");
}
