//! Which files are schemas.

use super::*;
use crate::support::text;

const JSON_SCHEMA: &str = r#"{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"id": {"type": "string"}}}"#;
const PROTO: &str = "syntax = \"proto3\";\nmessage Order { string id = 1; }\n";

fn listed(scratch: &Scratch) -> Vec<String> {
    let subjects = scratch.report(&["list"]).subjects();
    subjects
        .iter()
        .map(|own| format!("{} {} {}", text(&own["path"]), text(&own["format"]), text(&own["subject"])))
        .collect()
}

fn skipped(scratch: &Scratch) -> Vec<String> {
    let listing = scratch.report(&["list"]).json();
    listing["skipped"]
        .as_array()
        .unwrap()
        .iter()
        .map(|own| format!("{}: {}", text(&own["path"]), text(&own["reason"])))
        .collect()
}

#[test]
fn other_json_files_are_left_alone() {
    let repo = order_repo();
    repo.write_all(&[
        ("package.json", r#"{"name": "app", "type": "module"}"#),
        ("example.json", r#"{"$schema": "./order.schema.json", "id": "A1"}"#),
        ("broken.json", "{nope"),
        ("ci.yml", "on: push\n"),
    ]);
    assert_eq!(repo.report(&["check"]).statuses(), NOTHING);
    assert_eq!(listed(&repo), ["order.avsc avro order"]);
}

#[test]
fn a_file_that_was_a_schema_and_no_longer_parses_is_invalid() {
    let repo = Scratch::repo_with(&[("order.json", JSON_SCHEMA), ("user.json", &record("User", &[]))]);
    let run = repo.write("order.json", "{nope").write("user.json", "").report(&["check"]);
    assert_eq!(run.statuses(), ["order.json: invalid", "user.json: invalid"]);
}

#[test]
fn schemas_are_found_however_they_are_written() {
    let repo = Scratch::repo_with(&[
        ("a.json", &order(&["id:string"])),
        ("b.avdl", "protocol P { record One { int a; } record Two { One one; } enum Kind { A } }"),
        ("c.yaml", "$schema: http://json-schema.org/draft-07/schema#\ntype: object\n"),
        ("d", JSON_SCHEMA),
        (
            "e.schema.json",
            r#"{"$schema": "https://example.com/meta", "type": "object", "properties": {"a": {"type": "string"}}}"#,
        ),
        ("F.PROTO", PROTO),
        ("g", r#"{"minLength": 1}"#),
        ("h.txt", PROTO),
        ("Makefile", "all:\n"),
        ("schemaward.toml", "[[subjects]]\nfiles = [\"g\", \"*.txt\"]\n"),
    ]);
    let expected = [
        "F.PROTO protobuf F",
        "a.json avro a",
        "b.avdl avro One",
        "b.avdl avro Two",
        "b.avdl avro Kind",
        "c.yaml json c",
        "d json d",
        "e.schema.json json e",
        "g json g",
        "h.txt protobuf h",
    ];
    assert_eq!(listed(&repo), expected);
    assert_eq!(
        repo.write("h.txt", PROTO.replace("string", "double"))
            .report(&["check"])
            .statuses(),
        ["h.txt: incompatible"]
    );
}

#[test]
fn each_idl_record_is_judged_on_its_own() {
    let repo = Scratch::repo_with(&[(
        "a.avdl",
        "protocol P { record One { int a; } record Two { int b; } record Gone { int c; } }",
    )]);
    let run = repo
        .write("a.avdl", "protocol P { record One { int a; } record Two { string b; } record New { int d; } }")
        .report(&["check"]);
    let statuses: Vec<String> = run
        .subjects()
        .iter()
        .map(|own| format!("{} {}", text(&own["subject"]), text(&own["status"])))
        .collect();
    assert_eq!(statuses, ["New new", "Two incompatible", "Gone removed"]);
    assert_eq!(repo.write("a.avdl", "protocol P {").report(&["check"]).statuses(), ["a.avdl: invalid"]);
}

#[cfg(unix)]
#[test]
fn ignored_linked_and_vendored_files_are_skipped() {
    let repo = Scratch::repo_with(&[
        (".gitignore", "build/\n"),
        ("build/order.proto", "broken"),
        ("buf.yaml", "version: v2\nmodules:\n  - path: proto\n    excludes:\n      - proto/vendor\n"),
        ("proto/order.proto", PROTO),
        ("proto/vendor/other.proto", "broken"),
    ]);
    std::os::unix::fs::symlink("proto/order.proto", repo.path("link.proto")).unwrap();
    assert_eq!(listed(&repo), ["proto/order.proto protobuf order"]);
    assert_eq!(
        skipped(&repo),
        [
            "build: ignored by git",
            "link.proto: a symbolic link to proto/order.proto",
            "proto/vendor/other.proto: excluded by buf.yaml:5"
        ]
    );
    assert_eq!(repo.report(&["check"]).statuses(), NOTHING);
}

#[test]
fn a_buf_workspace_says_which_of_two_files_an_import_means() {
    let money = |kind: &str| format!("syntax = \"proto3\";\nmessage Money {{ {kind} cents = 1; }}\n");
    let repo = Scratch::repo_with(&[
        ("buf.work.yaml", "version: v1\ndirectories: [api, shared/proto]\n"),
        ("api/order.proto", "syntax = \"proto3\";\nimport \"money.proto\";\nmessage Order { Money total = 1; }\n"),
        ("api/old/money.proto", &money("int64")),
        ("shared/proto/money.proto", &money("int64")),
    ]);
    let run = repo.write("shared/proto/money.proto", money("string")).report(&["check"]);
    assert_eq!(run.statuses(), ["api/order.proto: incompatible", "shared/proto/money.proto: incompatible"]);
}

#[test]
fn finding_no_schema_is_exit_2_with_what_was_skipped() {
    let repo = Scratch::repo_with(&[("package.json", "{}")]);
    let run = repo.run(&["check"]);
    assert_eq!((run.code, run.stdout.as_str()), (2, ""));
    assert!(run.stderr.starts_with("error: no schema found\n"));
    assert!(run.stderr.ends_with("skipped package.json: its content is not a schema\n"), "{}", run.stderr);
    assert_eq!(order_repo().run(&["check", "tpyo"]).stderr, "error: tpyo does not exist\n  help: check the path\n");
}

#[cfg(unix)]
#[test]
fn references_never_read_outside() {
    let outside = Scratch::folder();
    outside.write("secret.json", JSON_SCHEMA);
    let name = outside.root().file_name().unwrap().to_str().unwrap();
    for target in
        [format!("../{name}/secret.json"), outside.path("secret.json").display().to_string(), "link.json".to_owned()]
    {
        let repo = Scratch::repo_with(&[("order.json", JSON_SCHEMA), ("old.json", JSON_SCHEMA)]);
        std::os::unix::fs::symlink(outside.path("secret.json"), repo.path("link.json")).unwrap();
        repo.write("order.json", format!(r#"{{"$ref": "{target}"}}"#));
        assert_eq!(repo.report(&["check"]).statuses(), ["order.json: invalid"], "{target}");
        assert_eq!(repo.report(&["compare", "old.json", "order.json"]).statuses(), ["order.json: invalid"], "{target}");
    }
}
