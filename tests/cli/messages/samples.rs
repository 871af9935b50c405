//! Real messages, replayed through a candidate.

use serde_json::{Value, json};

use super::{BARE_ORDER, assert_refused, base64, bytes_of, fixture, piped, with_registry};
use crate::support::{Run, Scratch, text};

const SAMPLE: &str = "replay/sample.kcat-J.jsonl";

fn schema(name: &str) -> Vec<u8> {
    bytes_of(&format!("schemas/{name}.avsc"))
}

fn with_versions(proposed: &str) -> Scratch {
    let scratch = Scratch::folder();
    scratch
        .write("v1.avsc", schema("order.v1"))
        .write("v2.avsc", schema("order.v2"));
    scratch
        .write("new.avsc", schema(&format!("proposed/{proposed}")))
        .write("orders.jsonl", bytes_of(SAMPLE));
    scratch
}

fn compare(scratch: &Scratch, flags: &[&str]) -> Run {
    scratch.report(&[&["compare", "v1.avsc", "v2.avsc", "new.avsc"], flags].concat())
}

fn tally(fine: u64, fail: u64, misread: u64, tombstones: u64, unreadable: u64) -> Value {
    let total = fine + fail + misread + tombstones + unreadable;
    json!({"total": total, "fine": fine, "fail": fail, "misread": misread, "tombstones": tombstones, "unreadable": unreadable})
}

/// `severity rule: count` for each finding.
fn counts(run: &Run) -> Vec<String> {
    let count = |(rule, finding): (String, Value)| format!("{rule}: {}", finding["samples"]["count"]);
    run.rules().into_iter().zip(run.raw_findings()).map(count).collect()
}

/// Two released versions, and `proposed` in the work tree.
fn repository(config: &str, proposed: &str) -> Scratch {
    let scratch = Scratch::repo_with(&[("schemaward.toml", config), (".gitignore", "captures/\n")]);
    scratch.write("orders-value.avsc", schema("order.v1")).commit();
    scratch.write("orders-value.avsc", schema("order.v2")).commit();
    scratch.write("orders-value.avsc", schema(&format!("proposed/{proposed}")));
    scratch.write("captures/orders-value.jsonl", bytes_of(SAMPLE));
    scratch
}

fn config(samples: &str) -> String {
    format!("[[subjects]]\nfiles = \"*.avsc\"\nsamples = {samples}\n")
}

#[test]
fn eight_proposed_schemas_give_javas_counts_and_one_finding_explains_each() {
    let java: Value = serde_json::from_slice(&bytes_of("replay/expected.java.json")).unwrap();
    assert_eq!(java.as_object().unwrap().len(), 8);
    for (file, expected) in java.as_object().unwrap() {
        let [fine, fail, misread] = ["ok", "fail", "changed"].map(|name| expected[name].as_u64().unwrap());
        let run = compare(&with_versions(file.trim_end_matches(".avsc")), &["--samples", "orders.jsonl"]);
        assert_eq!(run.subject()["samples"], tally(fine, fail, misread, 0, 0), "{file}");
        let explained: Vec<u64> = run
            .raw_findings()
            .iter()
            .filter_map(|it| it["samples"]["count"].as_u64())
            .collect();
        assert_eq!(explained, Vec::from_iter(Some(fail + misread).filter(|count| *count > 0)), "{file}");
        assert_eq!(run.code, i32::from(fail > 0), "{file}");
    }
}

#[test]
fn a_finding_gives_count_and_place_and_values_only_on_request() {
    let scratch = with_versions("drop-symbol");
    let run = compare(&scratch, &["--samples", "orders.jsonl"]);
    let first = json!({"file": "orders.jsonl", "index": 3, "line": 4, "partition": 0, "offset": 3});
    assert_eq!(run.raw_findings()[0]["samples"], json!({"count": 48, "first": first}));

    let arguments = ["compare", "v1.avsc", "v2.avsc", "new.avsc", "--samples", "orders.jsonl"];
    let human = scratch.run(&arguments).stdout;
    assert!(human.contains("48 of 1,000 sampled messages fail; first at partition 0, offset 3"), "{human}");
    assert!(human.contains("is a guess, from what fits: v1.avsc for id 1, v2.avsc for id 2"), "{human}");
    let gitlab = scratch.run(&[&arguments[..], &["--output", "gitlab"]].concat()).stdout;
    assert!(gitlab.contains("; 48 of 1,000 sampled messages fail\""), "{gitlab}");
    assert!(!human.contains("O3") && !run.stdout.contains("O3"));
    assert!(
        scratch
            .run(&[&arguments[..], &["--show-values"]].concat())
            .stdout
            .contains("O3")
    );
    let shown = compare(&scratch, &["--samples", "orders.jsonl", "--show-values"]);
    assert_eq!(shown.raw_findings()[0]["samples"]["first"]["value"]["id"], "O3");
}

#[test]
fn messages_older_than_the_mode_looks_are_caught_and_can_be_waived() {
    let scratch = repository(&config("\"captures/{subject}.*\""), "currency-no-default");
    let run = scratch.report(&["check"]);
    assert_eq!(
        run.findings(),
        [
            "orders-value.avsc:9 error samples/rejected: 400 of 1,000 sampled messages fail: writer missing reader field \
          `currency`, which has no default"
        ]
    );
    assert_eq!((run.code, &run.subject()["modes"]["BACKWARD"]), (1, &json!(true)));
    assert_eq!(
        counts(&scratch.report(&["check", "--mode", "BACKWARD_TRANSITIVE"])),
        ["error avro/writer-missing-reader-field: 400"]
    );
    assert_eq!(scratch.run(&["accept", "--reason", "expired"]).code, 0);
    assert_eq!(counts(&scratch.report(&["check"])), ["note samples/rejected: 400"]);
}

#[test]
fn a_snapshot_names_the_writers_so_nothing_is_guessed() {
    let scratch = with_registry();
    scratch.write("orders-value.avsc", schema("proposed/coupon-required"));
    let run = scratch.report(&["check", "--snapshot", "registry.json", "--samples", &fixture(SAMPLE)]);
    assert_eq!(run.subject()["samples"], tally(317, 683, 0, 0, 0));
    assert!(!run.stdout.contains("is a guess"));
}

#[test]
fn a_clean_replay_lifts_no_finding_and_damage_is_not_blamed() {
    let scratch = with_versions("drop-symbol");
    let lines = [base64(BARE_ORDER), "null".to_owned(), base64(&BARE_ORDER[..9]), "!".to_owned(), base64(BARE_ORDER)];
    let arguments = ["compare", "v1.avsc", "new.avsc", "--samples", "-", "--output", "json"];
    let run = piped(&scratch, &arguments, lines.join("\n").as_bytes());
    assert_eq!((run.code, &run.subject()["samples"]), (1, &tally(2, 0, 0, 1, 2)));
    assert_eq!(counts(&run), ["error avro/reader-missing-enum-symbol: null"]);
}

#[test]
fn what_the_baseline_refuses_too_is_not_blamed() {
    let scratch = with_versions("currency-no-default");
    scratch.write("v2.avsc", schema("proposed/currency-no-default"));
    let run = compare(&scratch, &["--samples", "orders.jsonl"]);
    assert_eq!((run.code, &run.subject()["samples"]), (0, &tally(600, 0, 0, 0, 400)));
}

#[test]
fn a_container_is_its_own_writer_and_a_misreading_is_told() {
    let scratch = with_versions("tax-scale");
    let run = compare(&scratch, &["--mode", "NONE", "--samples", &fixture("container/orders-snappy.avro")]);
    assert_eq!((run.code, counts(&run)), (0, vec!["warning samples/misread: 6".to_owned()]));
}

#[test]
fn samples_that_say_nothing_are_a_warning() {
    let run = compare(&with_versions("add-optional"), &["--samples", &fixture("kcat/shop.J.jsonl")]);
    assert_eq!((run.code, run.rules()), (0, vec!["warning samples/unreadable".to_owned()]));
}

#[test]
fn protobuf_messages_are_replayed_by_their_type() {
    let scratch = Scratch::folder();
    let old = String::from_utf8(bytes_of("schemas/shop.proto")).unwrap();
    scratch
        .write("v1/shop.proto", &old)
        .write("v2/shop.proto", old.replace("int64 amount", "sint64 amount"));
    let run =
        scratch.report(&["compare", "v1/shop.proto", "v2/shop.proto", "--samples", &fixture("kcat/shop.J.jsonl")]);
    assert_eq!(run.subject()["samples"], tally(5, 0, 2, 0, 0));
    assert_eq!(
        run.raw_findings()
            .iter()
            .map(|finding| &finding["samples"]["count"])
            .collect::<Vec<_>>(),
        [2]
    );
}

#[test]
fn json_examples_show_what_the_lenient_policy_lets_through() {
    let scratch = Scratch::folder();
    let order = |properties: Value| json!({"type": "object", "properties": properties}).to_string();
    scratch.write("v1.json", order(json!({"id": {"type": "string"}})));
    scratch.write("v2.json", order(json!({"id": {"type": "string", "maxLength": 2}, "note": {"type": "string"}})));
    for (name, example) in
        [("a", json!({"id": "A"})), ("b", json!({"id": "long"})), ("c", json!({"note": 7})), ("d", json!({"id": 1}))]
    {
        scratch.write(&format!("examples/{name}.json"), format!("{example:#}"));
    }
    let run = scratch.report(&["compare", "v1.json", "v2.json", "--json-policy", "lenient", "--samples", "examples"]);
    assert_eq!(run.subject()["samples"], tally(1, 2, 0, 0, 1));
    let errors = run.raw_findings().into_iter().filter(|finding| finding["severity"] == "error");
    let errors: Vec<String> = errors
        .map(|it| format!("{} {}", text(&it["rule"]), text(&it["samples"]["first"]["file"])))
        .collect();
    assert_eq!(errors, ["samples/rejected examples/c.json", "json/bound-tightened examples/b.json"]);
}

#[test]
fn a_key_subject_takes_the_keys() {
    let scratch = Scratch::repo_with(&[(
        "orders-key.json",
        r#"{"$schema": "http://json-schema.org/draft-07/schema#", "type": "number"}"#,
    )]);
    scratch.write("orders-key.json", scratch.read("orders-key.json").replace("number", "integer"));
    let record =
        |key: &str| json!({"topic": "t", "partition": 0, "offset": 0, "key": key, "payload": null}).to_string();
    scratch.write("capture", [record("1"), record("1.5")].join("\n"));
    assert_eq!(scratch.report(&["check", "--samples", "capture"]).subject()["samples"], tally(1, 1, 0, 0, 0));
}

#[test]
fn globs_must_match_inside_the_repository_and_cost_nothing_where_nothing_changed() {
    let scratch = repository(&config("[\"captures\", \"captures/*.jsonl\"]"), "add-optional");
    assert_eq!(scratch.report(&["check"]).subject()["samples"], tally(1000, 0, 0, 0, 0));
    for (glob, reason) in [("\"capture/*\"", "match no file"), ("\"../*\"", "outside the repository")] {
        scratch.write("schemaward.toml", config(glob));
        assert_refused(&scratch.run(&["check"]), &[reason, "schemaward.toml:3"]);
    }
    scratch.commit();
    assert_eq!(scratch.run(&["check"]).code, 0);
}

#[test]
fn dropping_the_samples_weakens_the_gate() {
    let scratch = repository(&config("\"captures\""), "currency-no-default");
    assert_eq!(scratch.write("schemaward.toml", "").report(&["check"]).rules(), ["warning gate/weakened"]);
}

#[test]
fn a_lossy_capture_stops_the_check() {
    let run = compare(&with_versions("add-optional"), &["--samples", &fixture("kcat/orders.default.bin")]);
    assert_refused(&run, &["cannot be split"]);
}

#[test]
fn the_kind_of_the_samples_can_be_named() {
    let scratch = Scratch::folder();
    scratch.write("v1.json", "{}").write("v2.json", r#"{"required": ["id"]}"#);
    scratch.write("events.json", r#"[{"id": 1}, {"name": 2}]"#);
    let arguments = ["compare", "v1.json", "v2.json", "--samples", "events.json"];
    assert_refused(&scratch.run(&arguments), &["--capture json-array"]);
    let run = scratch.report(&[&arguments[..], &["--capture", "json-array"]].concat());
    assert_eq!(run.subject()["samples"], tally(1, 1, 0, 0, 0));
}

#[test]
fn a_failure_in_a_tagged_union_is_laid_to_the_messages_own_branch() {
    let branch = |tag: &str, required: Value| {
        let properties = json!({"type": {"const": tag}, tag: {"type": "number"}, "reason": {"type": "string"}});
        json!({"type": "object", "additionalProperties": false, "properties": properties, "required": required})
    };
    let union = |required: Value| {
        let definitions = json!({"Paid": branch("paid", required), "Refunded": branch("refunded", json!(["type"]))});
        json!({"oneOf": [{"$ref": "#/definitions/Paid"}, {"$ref": "#/definitions/Refunded"}], "definitions": definitions})
    };
    let scratch = Scratch::folder();
    scratch.write("v1.json", union(json!(["type"])).to_string());
    scratch.write("v2.json", union(json!(["type", "reason"])).to_string());
    scratch.write("events.jsonl", r#"{"paid": 5, "type": "paid"}"#);
    let run = scratch.report(&["compare", "v1.json", "v2.json", "--samples", "events.jsonl"]);
    assert_eq!(counts(&run), ["error json/property-made-required: 1"]);
}
