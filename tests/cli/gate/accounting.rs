//! Each changed file that looks like a schema ends as compared, new, retired or not checked.

use super::*;

#[test]
fn the_summary_counts_all_four() {
    let repo = order_repo();
    repo.write("gone.avsc", record("Gone", &["when:long"])).commit();
    repo.write("order.avsc", order(&["id:bytes"]))
        .remove("gone.avsc")
        .write("fresh.proto", proto("message Fresh {}"));
    repo.write("torn.json", r#"{"type": "record", "name": "Torn", "fields": [,]}"#);
    let run = repo.run(&["check", "--against", "HEAD"]);
    let summary = run.stdout.lines().last().unwrap();
    assert!(summary.starts_with("passed: 2 warnings; 1 subject compared against HEAD"), "{summary}");
    assert!(summary.ends_with(", 1 new, 1 retired, 1 not checked"), "{summary}");
}

#[test]
fn a_lookalike_that_cannot_be_read_says_why() {
    let latin1 =
        [&br#"{"type": "object", "properties": {"a": {"type": "string", "title": "caf"#[..], b"\xe9\"}}}"].concat();
    for (path, content, reason) in [
        ("o.schema.json", latin1, "the file holds bytes that are neither UTF-8 nor UTF-16 text"),
        ("o.avsc.txt", order(&["id:int"]).into(), "it looks like a schema, but its extension is not one that is read"),
        (
            "part.schema.json",
            br#""id": {"type": "string"}"#.into(),
            "it looks like JSON Schema, but does not parse or is not plainly a schema",
        ),
        (
            "o.json",
            order(&["id:int"]).replace("]}", ",]}").into(),
            "it looks like Avro, but does not parse or is not plainly a schema",
        ),
    ] {
        let findings = order_repo().write(path, content).report(&["check"]).findings();
        assert_eq!(findings, [format!("{path}:1 {NOT_CHECKED}: {path} changed and was not checked: {reason}")]);
    }
}

#[test]
fn other_files_stay_quiet_unless_they_are_named() {
    let repo = order_repo();
    repo.write("package.json", r#"{"name": "web", "type": "module"}"#)
        .write("README.md", order(&["id:int"]));
    repo.write("rows.avro", b"Obj\x01\x04\x16avro.schema\xfe\xff")
        .write("Makefile", "all:\n\ttrue\n");
    assert_eq!(rules(&repo), NOTHING);
    let run = repo.report(&["check", "package.json", "README.md"]);
    assert_eq!((run.statuses(), run.rules()), (vec!["README.md: new".to_owned()], vec![NOT_CHECKED.to_owned()]));
}

#[test]
fn avro_as_text_and_protocols_are_subjects() {
    let protocol =
        |kind: &str| format!(r#"{{"protocol": "P", "types": [{}]}}"#, record("Reply", &[&format!("id:{kind}")]));
    let repo = Scratch::repo_with(&[("order.avro", &order(&["id:string"])), ("p.avpr", &protocol("string"))]);
    repo.write("order.avro", order(&["id:long"])).write("p.avpr", protocol("long"));
    assert_eq!(statuses(&repo), ["order.avro: incompatible", "p.avpr: incompatible"]);
}

#[test]
fn a_subject_whose_only_earlier_version_does_not_load_is_not_new() {
    let run = break_order(&Scratch::repo_with(&[("order.avsc", "{")])).report(&["check"]);
    assert_eq!((run.code, run.rules()), (0, vec![NOT_CHECKED.to_owned()]));
    assert_eq!(run.statuses(), ["order.avsc: not-checked"]);
    assert!(run.raw_findings()[0]["help"].as_str().unwrap().starts_with("it loads now"));
}

#[test]
fn a_lowered_rule_never_turns_a_comparison_off_in_silence() {
    let reply = |kind| {
        proto(&format!("import \"rpc/status.proto\"; message Reply {{ rpc.Status status = 1; {kind} code = 2; }}"))
    };
    let config = "[rules]\n\"protobuf/unknown-type\" = \"off\"\n\"avro/unknown-type\" = \"off\"\n";
    let repo = Scratch::repo_with(&[
        (CONFIG, config),
        ("reply.proto", &reply("string")),
        ("order.avsc", &order(&["id:string"])),
    ]);
    assert_eq!(statuses(repo.write("reply.proto", reply("int32"))), ["reply.proto: incompatible"]);
    assert_eq!(
        rules(
            repo.write("reply.proto", reply("string"))
                .write("order.avsc", order(&["id:Lost"]))
        ),
        [NOT_CHECKED]
    );
}

#[test]
fn a_schema_under_any_name_or_in_another_notation_is_not_passed_in_silence() {
    let request = serde_json::json!({"schema": order(&["id:int"])}).to_string();
    for (path, content) in [
        ("com.example.Cart", &*record("Cart", &["id:int"])),
        ("cart.proto3", &proto("message Cart { int32 id = 1; }")),
        ("cart.yaml", "type: record\nname: Cart\nfields:\n- {name: id, type: int}\n"),
        ("register.json", &request),
        ("carts-key.json", "\"string\"\n"),
    ] {
        let repo = order_repo();
        repo.write(path, content).commit();
        assert_eq!(
            rules(repo.write(path, content.replace("int", "bool").replace("string", "long"))),
            [NOT_CHECKED],
            "{path}"
        );
    }
    let repo = order_repo();
    repo.write("notes.md", format!("An order:\n\n{}", order(&["id:int"])));
    assert_eq!(rules(repo.write("database.json", r#"{"schema": "public"}"#)), NOTHING);
}

#[test]
fn definitions_that_no_schema_uses_are_not_passed_in_silence() {
    let shared = |kind: &str| format!(r#"{{"definitions": {{"Id": {{"type": "{kind}"}}}}}}"#);
    let repo = Scratch::repo_with(&[("shared.json", &shared("string"))]);
    assert_eq!(rules(repo.write("shared.json", shared("integer"))), [NOT_CHECKED]);
    repo.write("id.json", r##"{"$ref": "shared.json#/definitions/Id"}"##).commit();
    assert_eq!(rules(repo.write("shared.json", shared("string"))), ["error json/type-changed"]);
}
