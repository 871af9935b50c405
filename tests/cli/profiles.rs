//! Choosing a profile, and what `wire` makes of each kind of finding.

use serde_json::json;

use crate::support::{Run, Scratch, compare, text};

const WIRE: [&str; 2] = ["--profile", "wire"];
const NOTHING: [&str; 0] = [];

fn proto(package: &str, fields: &str) -> String {
    format!("syntax = \"proto3\";\npackage {package};\nmessage Order {{ {fields} }}\n")
}

fn order() -> String {
    proto("shop", "int64 net = 1; int64 tax = 2;")
}

/// The registry refuses it, and no message can fail.
fn repackaged() -> String {
    proto("store", "int64 net = 1; int64 tax = 2;")
}

/// The registry accepts it, and every message is misread.
fn swapped() -> String {
    proto("shop", "int64 net = 2; int64 tax = 1;")
}

fn outcome(run: &Run) -> (i32, Vec<String>) {
    let mut rules = run.rules();
    rules.dedup();
    (run.code, rules)
}

#[test]
fn a_hazard_with_a_witness_is_an_error_and_the_modes_follow() {
    let registry = compare("order.proto", &[&order(), &swapped()], &[]);
    assert_eq!(outcome(&registry), (0, vec!["warning protobuf/field-renumbered".to_owned()]));
    assert_eq!(registry.json()["profile"], "confluent-8.3");

    let wire = compare("order.proto", &[&order(), &swapped()], &WIRE);
    assert_eq!(outcome(&wire), (1, vec!["error protobuf/field-renumbered".to_owned()]));
    let subject = wire.subject();
    assert_eq!([&wire.json()["profile"], &subject["profile"], &subject["status"]], ["wire", "wire", "incompatible"]);
    assert_eq!(
        [&subject["modes"]["BACKWARD"], &subject["modes"]["FORWARD"], &subject["modes"]["NONE"]],
        [false, false, true]
    );
}

#[test]
fn a_rejection_where_no_message_can_fail_is_a_note_and_the_registrys_help_says_so() {
    let registry = compare("order.proto", &[&order(), &repackaged()], &[]);
    assert_eq!(outcome(&registry), (1, vec!["error protobuf/package-changed".to_owned()]));
    assert!(text(&registry.raw_findings()[0]["help"]).contains("`--profile wire`"));

    let wire = compare("order.proto", &[&order(), &repackaged()], &WIRE);
    assert_eq!(outcome(&wire), (0, vec!["note protobuf/package-changed".to_owned()]));
    assert_eq!(wire.subject()["modes"]["FULL"], true);
}

#[test]
fn a_real_break_does_not_point_to_wire() {
    let retyped = proto("shop", "string net = 1; int64 tax = 2;");
    let registry = compare("order.proto", &[&order(), &retyped], &[]);
    assert!(!text(&registry.raw_findings()[0]["help"]).contains("--profile"));
    assert_eq!(compare("order.proto", &[&order(), &retyped], &WIRE).rules(), ["error protobuf/field-type-changed"]);
}

#[test]
fn a_dropped_field_stays_a_warning_and_fails_only_forward() {
    let record = |fields| json!({"type": "record", "name": "Order", "fields": fields}).to_string();
    let run = compare("order.avsc", &[&record(json!([{"name": "fax", "type": "string"}])), &record(json!([]))], &WIRE);
    assert_eq!(outcome(&run), (0, vec!["warning avro/reader-missing-writer-field".to_owned()]));
    assert_eq!([&run.subject()["modes"]["BACKWARD"], &run.subject()["modes"]["FORWARD"]], [true, false]);
}

#[test]
fn a_json_writer_sends_only_what_it_declares() {
    let object = |properties| json!({"type": "object", "properties": properties}).to_string();
    let (old, new) = (object(json!({})), object(json!({"coupon": {"type": "string"}})));
    assert_eq!(compare("order.json", &[&old, &new], &[]).rules(), ["error json/property-added-to-open-object"]);
    assert_eq!(compare("order.json", &[&old, &new], &WIRE).rules(), NOTHING);
}

#[test]
fn the_flag_beats_an_entry_and_an_entry_beats_the_top_of_the_config() {
    let config = "profile = \"wire\"\n[[subjects]]\nfiles = \"b/*\"\nprofile = \"confluent-7.9\"\n";
    let repo =
        Scratch::repo_with(&[("schemaward.toml", config), ("a/order.proto", &order()), ("b/order.proto", &order())]);
    repo.write("a/order.proto", repackaged()).write("b/order.proto", repackaged());
    let profiles = |run: &Run| -> Vec<String> {
        run.subjects()
            .iter()
            .map(|subject| text(&subject["profile"]).to_owned())
            .collect()
    };

    let configured = repo.report(&["check"]);
    assert_eq!(profiles(&configured), ["wire", "confluent-7.9"]);
    assert_eq!(configured.statuses(), ["a/order.proto: compatible", "b/order.proto: incompatible"]);
    assert!(repo.run(&["check"]).stdout.contains("(profiles confluent-7.9, wire)"));
    let flagged = repo.report(&["check", "--profile", "wire"]);
    assert_eq!((flagged.code, profiles(&flagged)), (0, vec!["wire".to_owned(); 2]));
}

#[test]
fn a_level_in_the_config_beats_the_profiles_and_leaves_the_verdict() {
    let config = "profile = \"wire\"\n[rules]\n\"protobuf/field-renumbered\" = \"warning\"\n";
    let repo = Scratch::repo_with(&[("schemaward.toml", config), ("order.proto", &order())]);
    let run = repo.write("order.proto", swapped()).report(&["check"]);
    assert_eq!(outcome(&run), (0, vec!["warning protobuf/field-renumbered".to_owned()]));
    assert_eq!(run.subject()["modes"]["BACKWARD"], false);
}

#[test]
fn against_a_registry_wire_only_adds_errors() {
    let version = json!({"version": 1, "id": "1", "format": "protobuf", "schema": {"lines": order().lines().collect::<Vec<_>>()}});
    let snapshot = json!({"snapshot_format": 1, "all_subjects": true, "registry": "confluent", "subjects": {"order-value": {"mode": "BACKWARD", "versions": [version]}}});
    let folder = Scratch::folder();
    folder.write("registry.snapshot", snapshot.to_string());
    let check = |text: String| {
        folder.write("order-value.proto", text).report(&[
            "check",
            "--snapshot",
            "registry.snapshot",
            "--profile",
            "wire",
        ])
    };
    assert_eq!(outcome(&check(repackaged())), (1, vec!["error protobuf/package-changed".to_owned()]));
    assert_eq!(outcome(&check(swapped())), (1, vec!["error protobuf/field-renumbered".to_owned()]));
}

#[test]
fn an_unknown_profile_is_refused_with_the_known_ones() {
    let repo = Scratch::repo_with(&[("order.proto", &order())]);
    let by_flag = repo.run(&["check", "--profile", "confluent-7"]);
    let by_config = repo.write("schemaward.toml", "profile = \"confluent-7\"\n").run(&["check"]);
    for run in [by_flag, by_config] {
        assert_eq!(run.code, 2);
        assert!(run.stderr.contains("use one of confluent-8.3, confluent-7.9, wire"), "{}", run.stderr);
    }
}

#[test]
fn an_older_registry_has_no_lenient_policy() {
    let object = |properties| json!({"type": "object", "properties": properties}).to_string();
    let (old, new) = (object(json!({})), object(json!({"coupon": {"type": "string"}})));
    let lenient = |profile| compare("order.json", &[&old, &new], &["--json-policy", "lenient", "--profile", profile]);
    assert_eq!(lenient("confluent-8.3").rules(), NOTHING);
    assert_eq!(lenient("confluent-7.9").rules(), ["error json/property-added-to-open-object"]);
}

#[test]
fn a_field_that_is_renamed_without_an_alias_is_not_dropped() {
    let record = |field| json!({"type": "record", "name": "Order", "fields": [field]}).to_string();
    let old = record(json!({"name": "amount", "type": "long"}));
    let new = record(json!({"name": "total", "type": "long", "default": 0}));
    assert_eq!(compare("order.avsc", &[&old, &new], &[]).code, 0);
    let run = compare("order.avsc", &[&old, &new], &WIRE);
    assert_eq!(outcome(&run), (1, vec!["error avro/reader-missing-writer-field".to_owned()]));
    assert_eq!(run.raw_findings()[0]["witness"]["read_as"], json!({"total": 0}));
}

#[test]
fn a_renamed_message_passes_only_if_it_reads_the_old_bytes() {
    let wire = |message: &str| {
        let new = format!("syntax = \"proto3\";\npackage shop;\nmessage {message}\n");
        compare("order.proto", &[&order(), &new], &WIRE).rules()
    };
    for harmless in ["Purchase { int64 net = 1; int64 tax = 2; bool paid = 3; }", "Refund { string reason = 1; }"] {
        assert_eq!(wire(harmless), ["note protobuf/reader-missing-writer-message"], "{harmless}");
    }
    for harmful in ["Purchase { string net = 1; int64 tax = 2; }", "Purchase { int64 net = 2; int64 tax = 1; }"] {
        assert_eq!(wire(harmful), ["error protobuf/reader-missing-writer-message"], "{harmful}");
    }
}

#[test]
fn the_help_names_wire_where_wire_passes() {
    let open = json!({"type": "object", "properties": {"id": {"type": "string"}}});
    let with = |keywords: serde_json::Value| {
        let mut schema = open.clone();
        schema.as_object_mut().unwrap().extend(keywords.as_object().unwrap().clone());
        ("order.json", open.to_string(), schema.to_string())
    };
    let properties = |coupon| json!({"id": {"type": "string"}, "coupon": coupon});
    let (plain, defaulted) =
        (properties(json!({"type": "string"})), properties(json!({"type": "string", "default": ""})));
    let oneof = |members| proto("shop", &format!("oneof by {{ {members} }}"));
    let commented = proto("shop", "int64 net = 1; /* a */ int64 tax = 2;");
    for ((file, old, new), passes) in [
        (with(json!({"properties": plain})), true),
        (with(json!({"additionalProperties": false})), true),
        (with(json!({"properties": plain, "required": ["coupon"]})), false),
        (with(json!({"properties": defaulted, "required": ["coupon"]})), false),
        (("order.proto", oneof("string card = 1; string iban = 2;"), oneof("string card = 1;")), true),
        (("order.proto", order(), commented), true),
    ] {
        let registry = compare(file, &[&old, &new], &[]);
        assert_eq!(registry.code, 1, "{new}");
        assert_eq!(text(&registry.raw_findings()[0]["help"]).contains("wire"), passes, "{new}");
        assert_eq!(compare(file, &[&old, &new], &WIRE).code == 0, passes, "{new}");
    }
}

#[test]
fn a_reused_number_fails_where_the_mode_reaches_its_earlier_use() {
    let versions = [order(), proto("shop", "int64 net = 1;"), proto("shop", "int64 net = 1; int64 discount = 2;")];
    let versions = versions.each_ref().map(String::as_str);
    let wire = |mode| compare("order.proto", &versions, &["--profile", "wire", "--mode", mode]);
    assert_eq!(outcome(&wire("BACKWARD")), (0, vec!["warning protobuf/number-reused".to_owned()]));
    let run = wire("BACKWARD_TRANSITIVE");
    assert_eq!((run.code, &*run.rules()[0]), (1, "error protobuf/number-reused"));
    assert_eq!([&run.subject()["modes"]["BACKWARD"], &run.subject()["modes"]["BACKWARD_TRANSITIVE"]], [true, false]);
}
