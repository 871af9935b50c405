//! Avro as users see it.

mod fixes;
mod hazards;
mod idl;
mod laws;
mod limits;
mod profiles;
mod references;
mod rejections;
mod validity;

use crate::support::{Run, Scratch, compare, text};

/// The record `Order`, with its first field on line 2 and one field a line.
fn order(fields: &[&str]) -> String {
    format!("{{\"type\": \"record\", \"name\": \"Order\", \"fields\": [\n  {}\n]}}", fields.join(",\n  "))
}

/// `Order` with the one field `f` of this type.
fn holding(schema: &str) -> String {
    order(&[&format!(r#"{{"name": "f", "type": {schema}}}"#)])
}

fn judge(old: &str, new: &str, mode: &str) -> Run {
    compare("order.avsc", &[old, new], &["--mode", mode])
}

/// `rule: message` for each finding, without the `avro/`.
fn said(run: &Run) -> Vec<String> {
    let findings = run.raw_findings();
    let line = |finding: &serde_json::Value| {
        format!("{}: {}", text(&finding["rule"]).trim_start_matches("avro/"), text(&finding["message"]))
    };
    findings.iter().map(line).collect()
}

/// The new text with the fix of its first finding applied.
fn fixed(name: &str, old: &str, new: &str) -> String {
    let run = compare(name, &[old, new], &[]);
    let findings = run.raw_findings();
    let mut edits = findings[0]["fix"]["edits"]
        .as_array()
        .unwrap_or_else(|| panic!("no fix: {}", run.stdout))
        .clone();
    let offset = |edit: &serde_json::Value, key: &str| edit[key].as_u64().unwrap() as usize;
    edits.sort_by_key(|edit| offset(edit, "start"));
    edits.iter().rev().fold(new.to_owned(), |mut patched, edit| {
        patched.replace_range(offset(edit, "start")..offset(edit, "end"), text(&edit["text"]));
        patched
    })
}

/// The report of `check` after `changes` to a repository that holds `files`.
fn checked(files: &[(&str, &str)], changes: &[(&str, &str)]) -> Run {
    Scratch::repo_with(files).write_all(changes).report(&["check"])
}
