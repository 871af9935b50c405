//! Which subject a file is, and what it is held to.

use super::fake::Fake;
use super::*;

const UNMATCHED: &str = "warning registry/unmatched-subject";
const WEAKER: &str = "warning registry/weaker-flag";

/// The subject and status of `file`, which adds a required field, where each of `names` holds the version before.
fn paired(file: &str, config: &str, names: &[&str]) -> [String; 2] {
    let before = order(&[ID]);
    let fake = Fake::with(&names.iter().map(|name| (*name, before.as_str())).collect::<Vec<_>>());
    let scratch = folder(&[(file, &order(&[ID, REGION])), ("schemaward.toml", config)]);
    let subject = check(&scratch, &fake.serve().url).subject();
    ["subject", "status"].map(|key| subject[key].as_str().unwrap().to_owned())
}

fn registry_in(mode: &str, versions: &[&[&str]]) -> server::Server {
    let fake = Fake::default();
    for fields in versions {
        fake.add("orders-value", json!({"schema": order(fields)}));
    }
    fake.configure("orders-value", level(mode)).serve()
}

#[test]
fn with_no_config_each_guess_is_tried() {
    for name in ["orders", "orders-value", "shop.Order"] {
        assert_eq!(paired("schemas/orders.avsc", "", &["orders-key", name]), [name, "incompatible"]);
    }
}

#[test]
fn the_config_and_its_strategies_name_the_subject() {
    let cases = [
        ("subject = \"any/name\"", "any/name"),
        ("topic = \"sales\"", "sales-value"),
        ("topic = \"sales\"\nrole = \"key\"", "sales-key"),
        ("naming = \"topic\"", "orders-value"),
        ("naming = \"record\"", "shop.Order"),
        ("naming = \"topic-record\"\ntopic = \"sales\"", "sales-shop.Order"),
    ];
    for (keys, name) in cases {
        let config = format!("[[subjects]]\nfiles = \"*.avsc\"\n{keys}\n");
        assert_eq!(paired("orders.avsc", &config, &["orders", name]), [name, "incompatible"]);
    }
}

#[test]
fn several_matches_are_an_error() {
    let server = Fake::with(&[("orders", &order(&[ID])), ("shop.Order", &order(&[ID]))]).serve();
    assert_eq!(
        check(&folder(&[("orders.avsc", &order(&[ID]))]), &server.url).findings(),
        [
            "orders.avsc:1 error registry/ambiguous-subject: several registered subjects fit this file: `orders` and `shop.Order`"
        ]
    );
}

#[test]
fn a_name_that_may_be_wrong_does_not_pass_quietly_as_new() {
    let server = Fake::with(&[("purchases-value", &order(&[ID]))]).serve();
    assert_eq!(
        check(&folder(&[("orders.avsc", &order(&[ID]))]), &server.url).findings()[0],
        format!(
            "orders.avsc:1 {UNMATCHED}: no registered subject fits this file, so it counts as new; \
             tried `orders`, `orders-value` and `shop.Order`"
        )
    );
    let certain = check(orders(&[ID]).write("purchases-value.avsc", order(&[ID])), &server.url);
    assert_eq!(certain.statuses(), ["orders-value.avsc: new", "purchases-value.avsc: already-registered"]);
    assert_eq!(certain.rules(), [""; 0]);

    let by_record = Fake::with(&[("shop.Order", &order(&[ID]))]).serve();
    assert_eq!(check(&orders(&[ID]), &by_record.url).rules(), [UNMATCHED, NOTHING_FOUND]);
}

#[test]
fn an_idl_files_name_means_only_its_main_record() {
    let idl = "namespace shop;\nschema Order;\nrecord Money { long cents; }\nrecord Order { Money total; }\n";
    let total = format!(r#"{{"name": "total", "type": {}}}"#, record("Money", &[CENTS]));
    let server = Fake::with(&[("orders-value", &order(&[&total]))]).serve();
    let run = check(&folder(&[("orders-value.avdl", idl)]), &server.url);
    let mut statuses: Vec<String> = run
        .subjects()
        .iter()
        .map(|row| format!("{} {}", row["subject"], row["status"]))
        .collect();
    statuses.sort();
    assert_eq!(statuses, [r#""orders-value" "already-registered""#, r#""shop.Money" "new""#]);
}

#[test]
fn an_idl_files_name_means_its_schema_declaration_where_that_is_no_record() {
    let server = Fake::with(&[("orders-value", &format!(r#"{{"type": "array", "items": {}}}"#, order(&[ID])))]).serve();
    let idl = "namespace shop;\nschema array<Order>;\nrecord Order { string id; }\n";
    let run = check(&folder(&[("orders-value.avdl", idl)]), &server.url);
    let subjects = run.subjects();
    let named: Vec<_> = subjects
        .iter()
        .filter(|row| row["subject"] == "orders-value")
        .map(|row| &row["status"])
        .collect();
    assert_eq!(named, ["already-registered"]);
}

#[test]
fn the_profile_flag_reaches_the_search_for_an_equal_version() {
    let fields = [ID, r#"{"name": "note", "type": "string", "default": null}"#];
    let server = registry_in("BACKWARD", &[&fields]);
    let status = |flags: &[&str]| check_with(&orders(&fields), &server.url, flags, &[]).statuses();
    assert_eq!(status(&[]), ["orders-value.avsc: invalid"]);
    assert_eq!(status(&["--profile", "confluent-7.9"]), ["orders-value.avsc: already-registered"]);
}

#[test]
fn meaning_is_compared_and_not_text() {
    let inlined = r#"{"fields":[{"type":{"fields":[{"type":"long","name":"cents"}],"name":"shop.Money","type":"record"},
        "name":"total"}],"name":"shop.Order","type":"record"}"#;
    let scratch = orders(&[TOTAL]);
    scratch
        .write("types/money.avsc", record("Money", &[CENTS]))
        .write("schemaward.toml", "exclude = [\"types\"]\n");
    let run = check(&scratch, &Fake::with(&[("orders-value", inlined)]).serve().url);
    assert_eq!((run.statuses(), run.rules()), (vec!["orders-value.avsc: already-registered".to_owned()], vec![]));
}

#[test]
fn a_return_to_an_older_version_passes_with_a_warning() {
    let run = check(&orders(&[ID, REGION]), &registry_in("BACKWARD", &[&[ID, REGION], &[ID]]).url);
    assert_passed(&run);
    assert_eq!(run.statuses(), ["orders-value.avsc: already-registered"]);
    assert_eq!(
        run.findings(),
        ["orders-value.avsc:1 warning registry/older-version: \
          this is version 1 of `orders-value` again, and version 2 stays the latest"]
    );
}

#[test]
fn a_change_of_format_is_incompatible() {
    let scratch = folder(&[("orders-value.proto", "syntax = \"proto3\";\nmessage Order { string id = 1; }\n")]);
    assert_eq!(check(&scratch, &registry_in("BACKWARD", &[&[ID]]).url).rules(), ["error schema/format-changed"]);
    assert_passed(&check(&scratch, &registry_in("NONE", &[&[ID]]).url));
}

#[test]
fn stored_versions_are_read_leniently_and_never_skipped() {
    let bad_default = r#"{"name": "note", "type": "string", "default": null}"#;
    let run = check(&orders(&[ID, NOTE]), &registry_in("BACKWARD", &[&[ID, bad_default]]).url);
    assert_eq!(run.statuses(), ["orders-value.avsc: compatible"]);

    let run = check(&orders(&[ID, NOTE]), &registry_in("BACKWARD", &[&[ID], &[TOTAL]]).url);
    assert_could_not_check(&run, &["cannot read version 2 of `orders-value`"]);
}

#[test]
fn a_transitive_mode_reaches_every_version() {
    let versions: [&[&str]; 2] = [&[ID], &[ID, REGION]];
    let scratch = orders(&[ID, REGION, NOTE]);
    assert_passed(&check(&scratch, &registry_in("BACKWARD", &versions).url));
    let run = check(&scratch, &registry_in("BACKWARD_TRANSITIVE", &versions).url);
    assert_eq!(run.rules(), [MISSING_FIELD]);
    assert_eq!(run.raw_findings()[0]["against"], "version 1");
}

#[test]
fn the_config_can_only_add_to_the_registrys_mode() {
    let (adds, drops): (&[&str], &[&str]) = (&[ID, REGION, CENTS], &[REGION]);
    let cases = [
        ("BACKWARD", "NONE", adds, "BACKWARD", 1),
        ("BACKWARD", "NONE", drops, "BACKWARD", 0),
        ("BACKWARD", "FORWARD", drops, "FULL", 1),
        ("NONE", "BACKWARD", adds, "BACKWARD", 1),
        ("BACKWARD_TRANSITIVE", "FORWARD", drops, "BACKWARD_TRANSITIVE", 1),
    ];
    for (held, configured, fields, shown, code) in cases {
        let scratch = orders(fields);
        scratch.write("schemaward.toml", format!("mode = \"{configured}\"\n"));
        let run = check(&scratch, &registry_in(held, &[&[ID, REGION]]).url);
        assert_eq!((run.subject()["mode"].as_str(), run.code), (Some(shown), code), "{held} with {configured}");
    }
    assert_passed(&check(&orders(adds), &registry_in("FORWARD", &[&[ID, REGION]]).url));
}

#[test]
fn the_mode_none_is_pointed_out_unless_the_config_names_a_mode() {
    let (server, scratch) = (registry_in("NONE", &[&[ID]]), orders(&[ID, REGION]));
    assert_eq!(check(&scratch, &server.url).rules(), ["warning registry/mode-none"]);
    assert_eq!(check(scratch.write("schemaward.toml", "mode = \"NONE\"\n"), &server.url).rules(), [""; 0]);
}

#[test]
fn a_flag_overrides_with_a_warning_if_it_asks_for_less() {
    let server = registry_in("BACKWARD", &[&[ID]]);
    let run = check_with(&orders(&[ID, REGION]), &server.url, &["--mode", "FORWARD"], &[]);
    assert_eq!((run.code, run.rules()), (0, vec![WEAKER.to_owned()]));
    assert_eq!(check_with(&orders(&[ID, NOTE]), &server.url, &["--mode", "FULL"], &[]).rules(), [""; 0]);
}

#[test]
fn the_json_policy_has_a_floor_too() {
    let open = |properties: Value| json!({"type": "object", "properties": properties}).to_string();
    let run = |held: Value, config: &str, flags: &[&str]| {
        let fake = Fake::default();
        fake.add("clicks-value", json!({"schemaType": "JSON", "schema": open(json!({"a": {"type": "string"}}))}));
        fake.configure("", json!({"compatibilityLevel": "BACKWARD", "compatibilityPolicy": held}));
        let wider = open(json!({"a": {"type": "string"}, "b": {"type": "string"}}));
        let scratch = folder(&[("clicks-value.schema.json", &wider), ("schemaward.toml", config)]);
        check_with(&scratch, &fake.serve().url, flags, &[])
    };
    assert_eq!(run(json!("LENIENT"), "", &[]).code, 0);
    assert_eq!(run(json!("LENIENT"), "json-policy = \"strict\"", &[]).code, 1);
    assert_eq!(run(Value::Null, "json-policy = \"lenient\"", &[]).code, 1);
    let by_flag = run(Value::Null, "", &["--json-policy", "lenient"]);
    assert_passed(&by_flag);
    assert!(by_flag.rules().contains(&WEAKER.to_owned()));
}

#[test]
fn of_version_files_the_newest_is_the_candidate() {
    let scratch = folder(&[
        ("orders/v1.avsc", &order(&[ID])),
        ("orders/v2.avsc", &order(&[ID, NOTE])),
        ("schemaward.toml", "naming = \"topic\"\n[[subjects]]\nfiles = \"{subject}/v{version}.avsc\"\n"),
    ]);
    assert_eq!(check(&scratch, &registry_in("BACKWARD", &[&[ID]]).url).statuses(), ["orders/v2.avsc: compatible"]);
    assert_eq!(
        check(&scratch, &registry_in("BACKWARD", &[&[REGION]]).url).statuses(),
        ["orders/v2.avsc: incompatible"]
    );
    scratch.write("orders/v2.avsc", order(&[ID, REGION]));
    assert_eq!(check(&scratch, &Fake::default().serve().url).statuses(), ["orders/v2.avsc: incompatible"]);
}

#[test]
fn a_named_shared_file_brings_its_dependants() {
    let total = format!(r#"{{"name": "total", "type": {}}}"#, record("Money", &[CENTS]));
    let scratch = orders(&[TOTAL]);
    scratch
        .write("money.avsc", record("Money", &[CENTS, REGION]))
        .write("other-value.avsc", record("Other", &[ID]));
    let run = check_with(&scratch, &registry_in("BACKWARD", &[&[&total]]).url, &["money.avsc"], &[]);
    assert_eq!(run.statuses(), ["money.avsc: new", "orders-value.avsc: incompatible"]);
}

#[test]
fn list_shows_drift() {
    let server = registry_in("FULL", &[&[ID], &[ID, NOTE]]);
    let standing = |fields: &[&str]| {
        let row = orders(fields).report(&["list", "--registry", &server.url]).subject();
        assert_eq!([&row["mode"], &row["mode_from"]], ["FULL", "registry"]);
        row["registry"].clone()
    };
    assert_eq!(standing(&[ID, NOTE]), json!({"status": "current", "version": 2}));
    assert_eq!(standing(&[ID]), json!({"status": "drift", "version": 1, "latest": 2}));
    assert_eq!(standing(&[REGION]), json!({"status": "drift", "latest": 2}));
    let table = orders(&[ID]).run(&["list", "--registry", &server.url]).stdout;
    assert!(table.contains("drift: the file is version 1, the latest is 2"), "{table}");
}

#[test]
fn diff_and_accept_take_the_same_baseline() {
    let (server, scratch) = (registry_in("BACKWARD", &[&[ID]]), orders(&[ID, REGION]));
    let diff = scratch.run(&["diff", "--registry", &server.url]).stdout;
    assert!(diff.contains("added field `region`"), "{diff}");
    assert_passed(&scratch.run(&["accept", "--reason", "planned", "--registry", &server.url]));
    assert_eq!(check(&scratch, &server.url).rules(), ["note avro/writer-missing-reader-field"]);
}
