//! Checks against a registry or snapshot, `pull` and `publish`. Every server is on loopback.

pub(crate) mod fake;
pub(crate) mod server;

mod accounts;
mod auth;
mod aws;
mod baseline;
mod confluent;
mod glue;
mod groups;
mod ids;
mod live;
mod modes;
mod older;
mod publish;
mod references;
mod rocketmq;
mod snapshot;
mod tls;
mod transport;

use serde_json::{Value, json};

use crate::support::{Run, Scratch};

/// The Avro record `shop.<name>`, with a line for each field.
fn record(name: &str, fields: &[&str]) -> String {
    let fields = fields.join(",\n");
    format!("{{\"type\": \"record\", \"name\": \"{name}\", \"namespace\": \"shop\", \"fields\": [\n{fields}\n]}}\n")
}

const ID: &str = r#"{"name": "id", "type": "string"}"#;
/// Harmless to add.
const NOTE: &str = r#"{"name": "note", "type": "string", "default": ""}"#;
/// Adding it breaks BACKWARD, and removing it FORWARD.
const REGION: &str = r#"{"name": "region", "type": "string"}"#;
const TOTAL: &str = r#"{"name": "total", "type": "shop.Money"}"#;
const CENTS: &str = r#"{"name": "cents", "type": "long"}"#;

const MISSING_FIELD: &str = "error avro/writer-missing-reader-field";
const NOTHING_FOUND: &str = "warning registry/nothing-found";

fn order(fields: &[&str]) -> String {
    record("Order", fields)
}

/// A folder with no git.
fn folder(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::folder();
    scratch.write_all(files);
    scratch
}

/// A folder whose one schema is `orders-value.avsc`.
fn orders(fields: &[&str]) -> Scratch {
    folder(&[("orders-value.avsc", &order(fields))])
}

fn check(scratch: &Scratch, url: &str) -> Run {
    check_with(scratch, url, &[], &[])
}

fn check_with(scratch: &Scratch, url: &str, flags: &[&str], variables: &[(&str, &str)]) -> Run {
    let mut command = scratch.command(&["check", "--output", "json", "--registry", url]);
    Run::of(command.args(flags).envs(variables.iter().copied()))
}

fn pull(scratch: &Scratch, url: &str, flags: &[&str]) -> Run {
    Run::of(
        scratch
            .command(&["pull", "--registry", url, "--snapshot", "registry.json"])
            .args(flags),
    )
}

fn publish(scratch: &Scratch, url: &str, flags: &[&str]) -> Run {
    Run::of(scratch.command(&["publish", "--registry", url]).args(flags))
}

/// The snapshot that [`pull`] wrote.
fn pulled(scratch: &Scratch) -> Value {
    serde_json::from_str(&scratch.read("registry.json")).unwrap()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

fn version_numbers(subject: &Value) -> Value {
    subject["versions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|version| version["version"].clone())
        .collect()
}

/// What `publish` says after the report.
fn outcome(run: &Run) -> Vec<&str> {
    let is_summary = |line: &&str| line.starts_with("passed") || line.starts_with("failed");
    run.stdout.lines().skip_while(|line| !is_summary(line)).skip(1).collect()
}

/// Each registered version as `subject`, followed by ` name=subject@version` for each reference.
fn registered(fake: &fake::Fake) -> Vec<String> {
    let reference = |to: &Value| format!(" {}={}@{}", to["name"], to["subject"], to["version"]);
    let line = |row: &Value| {
        let references: String = row["references"].as_array().into_iter().flatten().map(reference).collect();
        format!("{}{references}", row["subject"]).replace('"', "")
    };
    fake.rows().iter().map(line).collect()
}

fn forbidden() -> server::Answer {
    server::Answer::new(403, json!({"error_code": 40301, "message": "User is denied"}))
}

fn proto(body: &str) -> String {
    format!("syntax = \"proto3\";\n{body}\n")
}

fn level(mode: &str) -> Value {
    json!({"compatibilityLevel": mode})
}

fn recording(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn assert_passed(run: &Run) {
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
}

/// Asserts exit code 2 and no report, with each of the `causes` in the error.
#[track_caller]
fn assert_could_not_check(run: &Run, causes: &[&str]) {
    assert_eq!(run.code, 2, "{}", run.stderr);
    assert!(run.stdout.is_empty() || run.json()["error"].is_object(), "{}", run.stdout);
    // Long messages are wrapped.
    let solid = |text: &str| text.replace([' ', '\n', '│'], "");
    for cause in causes {
        assert!(solid(&run.stderr).contains(&solid(cause)), "no `{cause}` in: {}", run.stderr);
    }
}
