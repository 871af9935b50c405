//! `decode`, `infer` and samples, on messages that real clients wrote. `tests/messages` says which.

mod captures;
mod causes;
mod damage;
mod examples;
mod history;
mod infer;
mod prefixes;
mod samples;

use std::io::Write;
use std::process::Stdio;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Run, Scratch, text};

/// The first of the recorded orders, with no prefix.
const BARE_ORDER: &[u8] = b"\x0aA1001\xce\x28\x02\x00\x04\x01\x9f\x80\xf0\xcb\xf2\x83\x65\x00";

fn fixture(name: &str) -> String {
    format!("{}/tests/messages/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn bytes_of(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn rows_of(name: &str) -> Vec<Value> {
    json_lines(&std::fs::read_to_string(fixture(name)).unwrap())
}

fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// Each row has `subject`, `version`, `id`, `file` and perhaps `guid`.
fn snapshot(registry: &str, rows: &[Value]) -> String {
    let mut subjects = json!({});
    for row in rows {
        let file = text(&row["file"]);
        let format = match file.rsplit_once('.').unwrap().1 {
            "avsc" => "avro",
            "proto" => "protobuf",
            _ => "json",
        };
        let schema = std::fs::read_to_string(fixture(&format!("schemas/{file}"))).unwrap();
        let id = row["id"].as_str().map_or_else(|| row["id"].to_string(), str::to_owned);
        let lines: Vec<&str> = schema.lines().collect();
        let mut version = json!({"version": row["version"], "id": id, "format": format, "schema": {"lines": lines}});
        if let Some(guid) = row.get("guid") {
            version["guid"] = guid.clone();
        }
        let versions = &mut subjects[text(&row["subject"])]["versions"];
        *versions = versions.as_array().into_iter().flatten().cloned().chain([version]).collect();
    }
    json!({"snapshot_format": 2, "registry": registry, "all_subjects": true, "subjects": subjects}).to_string()
}

/// A folder whose `registry.json` holds what the recorded messages were registered as.
fn with_registry() -> Scratch {
    let rows: Vec<Value> = serde_json::from_slice(&bytes_of("confluent/registry.json")).unwrap();
    let scratch = Scratch::folder();
    scratch.write("registry.json", snapshot("confluent", &rows));
    scratch
}

fn decode(scratch: &Scratch, args: &[&str]) -> Run {
    Run::of(scratch.command(&["decode", "--output", "json"]).args(args))
}

fn decode_registered(capture: &[u8], flags: &[&str]) -> Run {
    let scratch = with_registry();
    scratch.write("capture", capture);
    decode(&scratch, &[&["--snapshot", "registry.json", "capture"], flags].concat())
}

/// Runs with `input` on standard input, which comes from a file so that neither side waits for the other.
fn piped(scratch: &Scratch, args: &[&str], input: &[u8]) -> Run {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    Run::of(scratch.command(args).stdin(Stdio::from(file.reopen().unwrap())))
}

/// For each message its `id` field, or else its cause, or else its status.
fn outcomes(run: &Run) -> Vec<String> {
    let outcome = |line: &Value| {
        line["value"]["id"]
            .as_str()
            .or(line["cause"].as_str())
            .unwrap_or(text(&line["status"]))
            .to_owned()
    };
    json_lines(&run.stdout).iter().map(outcome).collect()
}

fn assert_refused(run: &Run, parts: &[&str]) {
    assert_eq!(run.code, 2, "{run:#?}");
    let message = run.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}

#[test]
fn the_readmes_commands_print_the_lines_that_it_shows() {
    let readme = include_str!("../../../README.md").replace("\r\n", "\n");
    let section = readme.split_once("## Real messages").unwrap().1;
    let block = section.split("```").nth(1).unwrap();
    let sessions: Vec<&str> = block.split("$ schemaward ").skip(1).collect();
    assert_eq!(sessions.len(), 3);
    for session in sessions {
        let (arguments, shown) = session.split_once('\n').unwrap();
        let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/schemas-examples");
        let run = Run::of(Scratch::folder().command(&[]).args(arguments.split(' ')).current_dir(examples));
        assert!(run.code < 2 && shown.lines().all(|line| run.stdout.contains(line)), "{run:#?}");
    }
}
