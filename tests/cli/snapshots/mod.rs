//! What people see, whole. `UPDATE_EXPECT=1 cargo test snapshots` rewrites the files in `expected`.

mod readme;

use std::path::Path;

use expect_test::expect_file;

use crate::support::Scratch;

const PROTO: &str = "\
syntax = \"proto3\";
package shop;

message Invoice {
  string id = 1;
  int64 net = 2;
  int64 tax = 3;
}
";

const JSON: &str = r#"{
  "type": "object",
  "properties": {
    "plan": {"enum": ["free", "team", "pro"]}
  }
}
"#;

const AVRO: &str = r#"{"type": "record", "name": "Order", "fields": [
  {"name": "id", "type": "string"},
  {"name": "amount", "type": "long"}
]}
"#;

fn three_formats() -> Scratch {
    Scratch::repo_with(&[("invoice.proto", PROTO), ("order.avsc", AVRO), ("signup.schema.json", JSON)])
}

/// A repository whose `schemas-examples` is a copy of this project's.
pub(crate) fn examples() -> Scratch {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let repo = Scratch::repo();
    for entry in walkdir::WalkDir::new(project.join("schemas-examples")) {
        let file = entry.unwrap().into_path();
        if file.is_file() {
            repo.write(file.strip_prefix(project).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
        }
    }
    repo.commit();
    repo
}

/// Runs `commands` in turn, and compares all that they print and their exit codes with `expected/<name>.txt`.
fn assert_session(name: &str, repo: &Scratch, commands: &[&str]) {
    let mut session = String::new();
    for command in commands {
        let run = repo.run(&command.split(' ').collect::<Vec<_>>());
        session += &format!("$ schemaward {command}\n{}{}[exit {}]\n\n", run.stdout, run.stderr, run.code);
    }
    let file = format!("{}/tests/cli/snapshots/expected/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    expect_file![file].assert_eq(&format!("{}\n", session.trim_end()));
}

#[test]
fn nothing_changed() {
    assert_session("nothing-changed", &three_formats(), &["check", "list"]);
}

#[test]
fn a_break_in_each_format() {
    let repo = three_formats();
    repo.write("order.avsc", AVRO.replace("long", "int"));
    repo.write("invoice.proto", PROTO.replace("string id", "int64 id"));
    repo.write("signup.schema.json", JSON.replace(r#""team", "#, ""));
    assert_session("breaks", &repo, &["check", "diff"]);
}

#[test]
fn a_hazard_under_both_kinds_of_profile() {
    let repo = three_formats();
    repo.write("invoice.proto", PROTO.replace("net = 2", "net = 3").replace("tax = 3", "tax = 2"));
    assert_session("hazard", &repo, &["check", "check --profile wire"]);
}

#[test]
fn strictness_under_both_kinds_of_profile() {
    let repo = three_formats();
    repo.write("invoice.proto", PROTO.replace("shop", "billing"));
    assert_session("strictness", &repo, &["check", "check --profile wire"]);
}

#[test]
fn an_intended_break() {
    let repo = three_formats();
    repo.write("order.avsc", AVRO.replace("long", "int"));
    assert_session("waived", &repo, &["accept --reason=Unreleased", "check"]);
}

#[test]
fn an_invalid_schema() {
    let repo = three_formats();
    repo.write("order.avsc", AVRO.replace("long", "lnog"));
    assert_session("invalid", &repo, &["check"]);
}

#[test]
fn a_wrong_config() {
    let repo = three_formats();
    repo.write("schemaward.toml", "mode = \"FULL\"\nprofile = \"wired\"\n");
    assert_session("wrong-config", &repo, &["check"]);
}

#[test]
fn versions_side_by_side() {
    assert_session("examples", &examples(), &["check schemas-examples"]);
}
