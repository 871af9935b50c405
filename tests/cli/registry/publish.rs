//! `publish` on a Confluent-compatible registry.

use super::fake::Fake;
use super::server::Answer;
use super::*;

fn with_shared_type() -> Scratch {
    folder(&[("orders-value.avsc", &order(&[ID, TOTAL])), ("types/money.avsc", &record("Money", &[CENTS]))])
}

#[test]
fn references_go_first_and_a_second_run_changes_nothing() {
    let (fake, scratch) = (Fake::default(), with_shared_type());
    let server = fake.serve();
    let first = publish(&scratch, &server.url, &[]);
    assert_eq!(
        outcome(&first),
        [
            "registered shop.Money version 1, id 1 (types/money.avsc; a new subject)",
            "registered orders-value version 1, id 2 (orders-value.avsc; a new subject)",
            "published 2 versions",
        ]
    );
    assert_eq!(outcome(&publish(&scratch, &server.url, &[])), ["nothing to publish"]);

    assert_passed(&publish(scratch.write("types/money.avsc", record("Money", &[CENTS, NOTE])), &server.url, &[]));
    assert_passed(&publish(scratch.write("orders-value.avsc", order(&[ID, TOTAL, NOTE])), &server.url, &[]));
    let order_with = |version| format!("orders-value shop.Money=shop.Money@{version}");
    assert_eq!(registered(&fake), ["shop.Money", &order_with(1), "shop.Money", &order_with(2), &order_with(2)]);
    assert!(server.writes().iter().all(|line| line.starts_with("POST /subjects/")));
}

#[test]
fn imports_and_refs_are_registered_under_their_paths_even_if_excluded() {
    let payment = "syntax = \"proto3\";\nimport \"common/money.proto\";\nimport \"google/protobuf/timestamp.proto\";\n\
        message Payment { Money amount = 1; google.protobuf.Timestamp at = 2; }\n";
    let scratch = folder(&[
        ("payments-value.proto", payment),
        ("common/money.proto", "syntax = \"proto3\";\nmessage Money { int64 cents = 1; }\n"),
        (
            "web/clicks-value.schema.json",
            r#"{"type": "object", "properties": {"at": {"$ref": "../common/page.json"}}}"#,
        ),
        ("common/page.json", r#"{"type": "object", "properties": {"url": {"type": "string"}}}"#),
        ("schemaward.toml", "exclude = [\"common\"]\n"),
    ]);
    let fake = Fake::default();
    let server = fake.serve();
    assert_passed(&publish(&scratch, &server.url, &[]));
    assert_eq!(outcome(&publish(&scratch, &server.url, &[])), ["nothing to publish"]);
    assert_eq!(
        registered(&fake),
        [
            "common/money.proto",
            "payments-value common/money.proto=common/money.proto@1",
            "common/page.json",
            "clicks-value ../common/page.json=common/page.json@1",
        ]
    );
}

#[test]
fn inline_registers_one_text() {
    let (fake, scratch) = (Fake::default(), with_shared_type());
    assert_passed(&publish(&scratch, &fake.serve().url, &["--inline"]));
    assert_eq!(registered(&fake), ["orders-value"]);
    assert!(fake.rows()[0]["schema"].as_str().unwrap().contains("cents"));
}

#[test]
fn an_inlined_json_schema_stands_alone_and_still_checks_what_it_referred_to() {
    let page = r##"{"type": "object", "properties": {"url": {"$ref": "#/definitions/Url"}},
        "definitions": {"Url": {"type": "string"}}}"##;
    let clicks = r#"{"type": "object", "properties": {"at": {"$ref": "common/page.json"}}}"#;
    let (fake, scratch) = (Fake::default(), folder(&[("clicks-value.json", clicks), ("common/page.json", page)]));
    let server = fake.serve();
    assert_passed(&publish(&scratch, &server.url, &["--inline"]));
    assert_eq!(registered(&fake), ["clicks-value"]);
    let text = serde_json::from_str(fake.rows()[0]["schema"].as_str().unwrap()).unwrap();
    let validator = jsonschema::draft7::new(&text).unwrap();
    assert_eq!([json!("/"), json!(1)].map(|url| validator.is_valid(&json!({"at": {"url": url}}))), [true, false]);
    assert_eq!(outcome(&publish(&scratch, &server.url, &["--inline"])).last(), Some(&"nothing to publish"));
}

#[test]
fn a_dry_run_shows_the_plan() {
    let server = Fake::with(&[("shop.Money", &record("Money", &[CENTS]))]).serve();
    assert_eq!(
        outcome(&publish(&with_shared_type(), &server.url, &["--dry-run"])),
        ["would register orders-value (orders-value.avsc; a new subject)", "dry run: 1 version to publish"]
    );
    assert_eq!(server.writes(), [""; 0]);
}

#[test]
fn one_failing_subject_stops_all() {
    let server = Fake::with(&[("orders-value", &order(&[ID]))]).serve();
    for broken in [order(&[ID, REGION]), "{".to_owned()] {
        let scratch = folder(&[("a-value.avsc", &record("A", &[ID])), ("orders-value.avsc", &broken)]);
        let run = publish(&scratch, &server.url, &[]);
        assert_eq!((run.code, outcome(&run)), (1, vec!["nothing was published"]));
    }
    assert_eq!(server.writes(), [""; 0]);
}

#[test]
fn nothing_takes_it_below_the_registrys_mode() {
    let server = Fake::with(&[("orders-value", &order(&[ID]))]).serve();
    let rules = |scratch: &Scratch, flags: &[&str]| {
        let run = publish(scratch, &server.url, &[flags, &["--output", "json"]].concat());
        assert_eq!((run.code, run.stderr.as_str()), (1, "nothing was published\n"));
        run.rules()
    };
    let scratch = orders(&[ID, REGION]);
    assert_eq!(rules(&scratch, &["--mode", "NONE"]), [MISSING_FIELD, "warning registry/weaker-flag"]);

    assert_passed(&scratch.run(&["accept", "--reason", "planned", "--registry", &server.url]));
    assert_eq!(rules(&scratch, &[]), ["error registry/would-refuse", "note avro/writer-missing-reader-field"]);

    let lowered = "[rules]\n\"avro/writer-missing-reader-field\" = \"off\"\n\"registry/would-refuse\" = \"off\"\n";
    assert_eq!(rules(orders(&[ID, REGION]).write("schemaward.toml", lowered), &[]), ["error registry/would-refuse"]);
    assert_eq!(server.writes(), [""; 0]);
}

#[test]
fn an_idl_file_whose_main_record_is_published_is_not_called_skipped() {
    let idl = "namespace shop;\nschema Order;\nrecord Money { long cents; }\nrecord Order { Money total; }\n";
    let run = publish(&folder(&[("orders-value.avdl", idl)]), &Fake::default().serve().url, &["--dry-run"]);
    assert_eq!(
        outcome(&run),
        ["would register orders-value (orders-value.avdl; a new subject)", "dry run: 1 version to publish"]
    );
}

#[test]
fn only_a_subject_that_is_readwrite_is_admitted() {
    for (state, code) in [("READWRITE", 0), ("FORWARD", 2), ("IMPORT", 2)] {
        let server = Fake::default().serve_unless(move |request| {
            request.path().starts_with("/mode/").then(|| Answer::ok(json!({"mode": state})))
        });
        assert_eq!(publish(&orders(&[ID]), &server.url, &["--dry-run"]).code, code, "{state}");
    }
}

#[test]
fn a_server_without_json_references_is_pointed_to_inline() {
    let server = Fake::default().serve_unless(|request| {
        request
            .json()
            .get("references")
            .map(|_| Answer::new(422, json!({"error_code": 44302, "message": "No"})))
    });
    let scratch = folder(&[
        ("clicks-value.schema.json", r#"{"type": "object", "properties": {"at": {"$ref": "page.schema.json"}}}"#),
        ("page.schema.json", r#"{"type": "object", "properties": {"url": {"type": "string"}}}"#),
    ]);
    let run = publish(&scratch, &server.url, &[]);
    assert!(run.code == 2 && run.stderr.contains("`--inline`"), "{run:#?}");
}

#[test]
fn a_guessed_name_is_never_created() {
    let server = Fake::default().serve();
    let run = publish(&folder(&[("orders.avsc", &order(&[ID]))]), &server.url, &[]);
    assert_eq!(outcome(&run), ["skipped orders.avsc: its subject's name would be a guess", "nothing to publish"]);
    assert_eq!(server.writes(), [""; 0]);
}

#[test]
fn a_run_that_was_refused_halfway_is_finished_by_the_next() {
    for status in [409, 422, 503] {
        let (fake, scratch) = (Fake::default(), with_shared_type());
        let refusing = fake.serve_unless(move |request| {
            let refusal = || Answer::new(status, json!({"error_code": status, "message": "Not this one"}));
            (request.line() == "POST /subjects/orders-value/versions").then(refusal)
        });
        let run = publish(&scratch, &refusing.url, &["--registry-retries", "0"]);
        assert_eq!((run.code, outcome(&run).len()), (2, 1));
        assert!(run.stderr.contains("cannot register `orders-value`") && run.stderr.contains(&status.to_string()));

        assert_passed(&publish(&scratch, &fake.serve().url, &[]));
        assert_eq!(registered(&fake), ["shop.Money", "orders-value shop.Money=shop.Money@1"]);
    }
}

#[test]
fn what_cannot_be_finished_is_not_begun() {
    let read_only = |request: &server::Request| {
        (request.path() == "/mode/orders-value").then(|| Answer::ok(json!({"mode": "READONLY"})))
    };
    let server = Fake::default().serve_unless(read_only);
    let refer_to = |file| json!({"type": "object", "properties": {"next": {"$ref": file}}}).to_string();
    let cases = [
        (with_shared_type(), "READONLY"),
        (folder(&[("a/x-value.avsc", &order(&[ID])), ("b/x-value.avsc", &order(&[REGION]))]), "holds another schema"),
        (
            folder(&[
                ("a-value.schema.json", &refer_to("b.schema.json")),
                ("b.schema.json", &refer_to("a-value.schema.json")),
            ]),
            "refers to itself",
        ),
    ];
    for (scratch, cause) in cases {
        let run = publish(&scratch, &server.url, &[]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:#?}");
    }
    assert_eq!(server.writes(), [""; 0]);
}
