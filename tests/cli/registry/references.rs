//! Schemas that are split over files or repositories, and which of them the registry takes for one version.

use super::fake::Fake;
use super::*;

const ORDER: &str = "message Order { Money total = 1; }";
const MONEY: &str = "message Money { int64 cents = 1; }";

fn reference(name: &str, subject: &str) -> Value {
    json!([{"name": name, "subject": subject, "version": 1}])
}

fn add_proto(fake: &Fake, subject: &str, body: &str, references: Value) {
    fake.add(subject, json!({"schemaType": "PROTOBUF", "schema": proto(body), "references": references}));
}

fn status(scratch: &Scratch, fake: &Fake, flags: &[&str]) -> String {
    let subjects = check_with(scratch, &fake.serve().url, flags, &[]).subjects();
    let order = subjects.iter().find(|subject| subject["subject"] == "orders-value").unwrap();
    order["status"].as_str().unwrap().to_owned()
}

fn split_proto(main: &str, imported: &str) -> Scratch {
    folder(&[
        ("orders-value.proto", &proto(&format!("import \"money.proto\"; {main}"))),
        ("money.proto", &proto(imported)),
    ])
}

#[test]
fn a_message_that_moves_to_an_import_is_a_change_unless_it_is_published_inline() {
    let fake = Fake::default();
    add_proto(&fake, "orders-value", &format!("{ORDER} {MONEY}"), json!([]));
    let scratch = split_proto(ORDER, MONEY);
    assert_eq!(status(&scratch, &fake, &[]), "incompatible");
    assert_eq!(status(&scratch, &fake, &["--inline"]), "already-registered");
}

#[test]
fn the_same_messages_in_as_many_files_are_not_always_the_same_version() {
    let (tax, fake) = ("message Tax {}", Fake::default());
    add_proto(&fake, "money.proto", MONEY, json!([]));
    add_proto(
        &fake,
        "orders-value",
        &format!("import \"money.proto\"; {ORDER} {tax}"),
        reference("money.proto", "money.proto"),
    );
    assert_eq!(status(&split_proto(&format!("{ORDER} {tax}"), MONEY), &fake, &[]), "already-registered");
    assert_eq!(status(&split_proto(ORDER, &format!("{tax} {MONEY}")), &fake, &[]), "incompatible");
    let merged = folder(&[("orders-value.proto", &proto(&format!("{ORDER} {tax} {MONEY}")))]);
    assert_eq!(status(&merged, &fake, &[]), "compatible");
}

#[test]
fn a_json_definition_that_moves_to_another_file_is_a_change() {
    let scratch = folder(&[
        ("orders-value.schema.json", r#"{"type": "object", "properties": {"total": {"$ref": "money.schema.json"}}}"#),
        ("money.schema.json", r#"{"type": "integer"}"#),
    ]);
    let fake = Fake::default();
    assert_passed(&publish(&scratch, &fake.serve().url, &["--inline"]));
    assert_eq!(status(&scratch, &fake, &["--inline"]), "already-registered");
    assert_eq!(status(&scratch, &fake, &[]), "compatible");
}

#[test]
fn a_serializers_spelling_is_the_same_version() {
    let fake = Fake::default();
    let printed = "package shop; message Order { .shop.Order.Line line = 1; repeated .shop.Order.TagsEntry tags = 2; \
        message Line {} message TagsEntry { option map_entry = true; string key = 1; string value = 2; } }";
    add_proto(&fake, "orders-value", printed, json!([]));
    for (value, expected) in [("string", "already-registered"), ("int64", "incompatible")] {
        let written = format!(
            "package shop; message Order {{ Line line = 1; map<string, {value}> tags = 2; message Line {{}} }}"
        );
        assert_eq!(status(&folder(&[("orders-value.proto", &proto(&written))]), &fake, &[]), expected);
    }
}

#[test]
fn the_order_of_fields_counts_unless_the_registry_normalizes() {
    let fake = Fake::default();
    add_proto(&fake, "orders-value", "message Order { string id = 1; int32 n = 2; }", json!([]));
    let scratch = folder(&[("orders-value.proto", &proto("message Order { int32 n = 2; string id = 1; }"))]);
    assert_eq!(status(&scratch, &fake, &[]), "compatible");
    fake.configure("", json!({"compatibilityLevel": "BACKWARD", "normalize": true}));
    assert_eq!(status(&scratch, &fake, &[]), "already-registered");
}

#[test]
fn a_type_of_another_repository_resolves_at_the_version_that_is_referred_to() {
    let fake = Fake::with(&[("money", &record("Money", &[CENTS])), ("money", &record("Money", &[CENTS, REGION]))]);
    fake.add("orders-value", json!({"schema": order(&[TOTAL]), "references": reference("shop.Money", "money")}));
    let (server, scratch) = (fake.serve(), orders(&[TOTAL]));
    assert_eq!(status(&scratch, &fake, &[]), "already-registered");

    assert_passed(&pull(&scratch, &server.url, &[]));
    scratch.write("orders-value.avsc", order(&[TOTAL, REGION]));
    assert_eq!(scratch.report(&["check", "--snapshot", "registry.json"]).rules(), [MISSING_FIELD]);

    assert_passed(&publish(&orders(&[TOTAL, NOTE]), &server.url, &[]));
    assert_eq!(registered(&fake)[3..], ["orders-value shop.Money=money@1"]);
}

#[test]
fn a_new_reference_resolves_to_the_subject_of_its_name() {
    let fake =
        Fake::with(&[("shop.Money", &record("Money", &[CENTS])), ("shop.Money", &record("Money", &[CENTS, NOTE]))]);
    let scratch = folder(&[("order.avsc", &order(&[TOTAL])), ("schemaward.toml", "naming = \"record\"\n")]);
    assert_eq!(check(&scratch, &Fake::default().serve().url).rules(), ["error avro/unknown-type"]);
    assert_passed(&publish(&scratch, &fake.serve().url, &[]));
    assert_eq!(registered(&fake)[2..], ["shop.Order shop.Money=shop.Money@2"]);
}

#[test]
fn a_file_of_the_repository_beats_the_registrys() {
    let fake = Fake::with(&[("money", &record("Money", &[CENTS]))]);
    fake.add("orders-value", json!({"schema": order(&[TOTAL]), "references": reference("shop.Money", "money")}));
    let scratch = orders(&[TOTAL]);
    scratch.write("far/away/from/it/cash.avsc", record("Money", &[CENTS, REGION]));
    assert_eq!(status(&scratch, &fake, &[]), "incompatible");
}

#[test]
fn publish_keeps_an_import_that_the_repository_lacks_and_moves_on_only_when_it_must() {
    let fake = Fake::default();
    add_proto(&fake, "money", MONEY, json!([]));
    add_proto(&fake, "money", &format!("{MONEY} message Tax {{}}"), json!([]));
    let main = |fields: &str| format!("import \"common/money.proto\"; message Order {{ Money total = 1; {fields} }}");
    add_proto(&fake, "orders-value", &main(""), reference("common/money.proto", "money"));
    let server = fake.serve();
    for fields in ["", "string note = 2;", "string note = 2; Tax tax = 3;"] {
        assert_passed(&publish(&folder(&[("orders-value.proto", &proto(&main(fields)))]), &server.url, &[]));
    }
    assert_eq!(
        registered(&fake)[3..],
        [1, 2].map(|version| format!("orders-value common/money.proto=money@{version}"))
    );
}

#[test]
fn a_built_in_import_that_a_serializer_registered_stays_a_reference() {
    let (fake, import) = (Fake::default(), "google/protobuf/timestamp.proto");
    add_proto(
        &fake,
        import,
        "package google.protobuf; message Timestamp { int64 seconds = 1; int32 nanos = 2; }",
        json!([]),
    );
    let main =
        |fields: &str| format!("import \"{import}\"; message Order {{ google.protobuf.Timestamp at = 1; {fields} }}");
    add_proto(&fake, "orders-value", &main(""), reference(import, import));
    let server = fake.serve();
    for fields in ["", "string note = 2;"] {
        let text = proto(&main(fields));
        assert_passed(&publish(&folder(&[("orders-value.proto", &text)]), &server.url, &[]));
    }
    assert_passed(&publish(&folder(&[("refunds-value.proto", &proto(&main("")))]), &server.url, &[]));
    assert_eq!(registered(&fake)[2..], [format!("orders-value {import}={import}@1"), "refunds-value".to_owned()]);
}

#[test]
fn a_json_reference_of_another_repository_resolves() {
    let (fake, address) = (Fake::default(), "https://schemas.test/money.json");
    let main = |kind: &str| {
        json!({"type": "object", "properties": {"total": {"$ref": address}, "id": {"type": kind}}}).to_string()
    };
    fake.add("money", json!({"schemaType": "JSON", "schema": r#"{"type": "integer"}"#}));
    fake.add(
        "orders-value",
        json!({"schemaType": "JSON", "schema": main("integer"), "references": reference(address, "money")}),
    );
    let scratch = |kind| folder(&[("orders-value.schema.json", &main(kind))]);
    assert_eq!(status(&scratch("integer"), &fake, &[]), "already-registered");
    assert_passed(&publish(&scratch("number"), &fake.serve().url, &[]));
    assert_eq!(registered(&fake)[2..], [format!("orders-value {address}=money@1")]);
}

#[test]
fn another_repositorys_import_resolves_through_a_file_of_this_one() {
    let (fake, line) = (Fake::default(), "import \"common/money.proto\"; message Line { Money price = 1; }");
    let main = "import \"line.proto\"; message Order { Line line = 1; }";
    add_proto(&fake, "money", MONEY, json!([]));
    add_proto(&fake, "line.proto", line, reference("common/money.proto", "money"));
    add_proto(&fake, "orders-value", main, reference("line.proto", "line.proto"));
    let scratch = folder(&[("line.proto", &proto(line)), ("orders-value.proto", &proto(main))]);
    assert_eq!(status(&scratch, &fake, &["orders-value.proto"]), "already-registered");

    scratch.write("refunds-value.proto", proto(main));
    assert_passed(&publish(&scratch, &fake.serve().url, &[]));
    assert_eq!(registered(&fake)[3..], ["refunds-value line.proto=line.proto@1"]);
}

#[test]
fn an_avro_reference_brings_its_types_whatever_it_is_called() {
    let money = record("Money", &[CENTS]);
    let nested = record("Price", &[&format!(r#"{{"name": "net", "type": {money}}}"#)]);
    for (name, text) in [("money.avsc", money), ("shop.Price", nested)] {
        let fake = Fake::with(&[("money", &text)]);
        fake.add("orders-value", json!({"schema": order(&[TOTAL]), "references": reference(name, "money")}));
        assert_eq!(status(&orders(&[TOTAL]), &fake, &[]), "already-registered");
        assert_passed(&publish(&orders(&[TOTAL, NOTE]), &fake.serve().url, &[]));
        assert_eq!(registered(&fake)[2..], ["orders-value shop.Money=money@1"]);
    }
}

#[test]
fn a_nested_json_reference_is_also_named_from_the_main_file() {
    let to = |file: &str| json!({"type": "object", "properties": {"inner": {"$ref": file}}}).to_string();
    let scratch = folder(&[
        ("orders-value.schema.json", &to("common/a.json")),
        ("common/a.json", &to("m.json")),
        ("common/m.json", r#"{"type": "integer"}"#),
    ]);
    let fake = Fake::default();
    for _ in 0..2 {
        assert_passed(&publish(&scratch, &fake.serve().url, &[]));
    }
    assert_eq!(
        registered(&fake),
        [
            "m.json",
            "common/a.json m.json=m.json@1",
            "orders-value common/a.json=common/a.json@1 common/m.json=m.json@1"
        ]
    );
}

#[test]
fn publish_sends_no_reference_that_the_subjects_context_lacks() {
    let entry =
        |file: &str, subject: &str| format!("[[subjects]]\nfiles = \"{file}\"\nsubject = \":.prod:{subject}\"\n");
    let (fake, config) = (Fake::default(), entry("orders-value.avsc", "orders-value"));
    let scratch = orders(&[TOTAL]);
    scratch
        .write("money.avsc", record("Money", &[CENTS]))
        .write("schemaward.toml", &config);
    let refused = publish(&scratch, &fake.serve().url, &[]);
    assert_eq!((refused.code, registered(&fake)), (2, vec![]));
    assert!(refused.stderr.contains("outside its context"), "{}", refused.stderr);

    scratch.write("schemaward.toml", config + &entry("money.avsc", "shop.Money"));
    assert_passed(&publish(&scratch, &fake.serve().url, &[]));
    assert_eq!(registered(&fake)[1..], [":.prod:orders-value shop.Money=:.prod:shop.Money@1"]);
}

#[test]
fn a_services_full_names_and_normalized_reserved_names_are_the_same_version() {
    let file = |reserved: &str, name: &str| {
        format!(
            "package shop; message Order {{ reserved {reserved}; }} message Tax {{}} \
             service Orders {{ rpc Get({name}) returns (stream {name}); }}"
        )
    };
    let fake = Fake::default();
    fake.configure("", json!({"compatibilityLevel": "BACKWARD", "normalize": true}));
    add_proto(&fake, "orders-value", &file(r#""a", "b""#, ".shop.Order"), json!([]));
    for (name, expected) in [("Order", "already-registered"), ("Tax", "compatible")] {
        let scratch = folder(&[("orders-value.proto", &proto(&file(r#""b", "a""#, name)))]);
        assert_eq!(status(&scratch, &fake, &[]), expected);
    }
}

#[test]
fn idl_takes_a_type_from_the_registry_and_is_published_with_it() {
    let fake = Fake::default();
    let unit = json!({"type": "enum", "name": "shop.Unit", "symbols": ["EUR"]});
    let money = json!({"type": "record", "name": "shop.Money", "fields": [{"name": "unit", "type": "Unit"}]});
    let order = json!({"type": "record", "name": "shop.Order", "fields": [{"name": "total", "type": "Money"}]});
    fake.add("units", json!({"schema": unit.to_string()}));
    fake.add("money", json!({"schema": money.to_string(), "references": reference("shop.Unit", "units")}));
    fake.add("orders-value", json!({"schema": order.to_string(), "references": reference("shop.Money", "money")}));
    let idl = |field: &str| format!("@namespace(\"shop\") protocol P {{ record Order {{ Money total; {field} }} }}");
    let scratch = folder(&[("orders-value.avdl", &idl("int id;"))]);
    assert_eq!(status(&scratch, &fake, &[]), "incompatible");

    scratch.write("orders-value.avdl", idl("int id = 0;"));
    assert_passed(&publish(&scratch, &fake.serve().url, &[]));
    assert_eq!(registered(&fake)[3..], ["orders-value"]);
    assert!(fake.rows()[3]["schema"].as_str().unwrap().contains("EUR"));
    assert_eq!(status(&scratch, &fake, &[]), "already-registered");

    // The repository's own type is not passed over for want of an import.
    scratch.write("money.avsc", json!({"type": "record", "name": "shop.Money", "fields": []}).to_string());
    assert_eq!(status(&scratch, &fake, &[]), "invalid");
}
