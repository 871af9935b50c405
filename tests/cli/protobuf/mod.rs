//! Protobuf, as users see it.

mod fixes;
mod hazards;
mod imports;
mod laws;
mod limits;
mod lints;
mod profiles;
mod rejections;
mod validity;

use crate::support::{Run, compare, text};

fn proto3(body: &str) -> String {
    format!("syntax = \"proto3\";\n{body}\n")
}

fn proto2(body: &str) -> String {
    format!("syntax = \"proto2\";\n{body}\n")
}

/// A proto3 file whose message `M` holds `members`.
fn m3(members: &str) -> String {
    proto3(&format!("message M {{ {members} }}"))
}

fn m2(members: &str) -> String {
    proto2(&format!("message M {{ {members} }}"))
}

fn backward(old: &str, new: &str) -> Run {
    compare("m.proto", &[old, new], &[])
}

fn forward(old: &str, new: &str) -> Run {
    compare("m.proto", &[old, new], &["--mode", "FORWARD"])
}

/// `rule: message` for each finding, without the format's prefix.
fn messages(run: &Run) -> Vec<String> {
    let line = |found: &serde_json::Value| {
        format!("{}: {}", text(&found["rule"]).trim_start_matches("protobuf/"), text(&found["message"]))
    };
    run.raw_findings().iter().map(line).collect()
}

/// `rule: written -> read` for each finding, with `rejected` where the reader fails and `none` without a witness.
fn witnesses(run: &Run) -> Vec<String> {
    let line = |found: &serde_json::Value| {
        let (rule, witness) = (text(&found["rule"]).trim_start_matches("protobuf/"), &found["witness"]);
        match witness["effect"].as_str() {
            Some("misread") => format!("{rule}: {} -> {}", witness["value"], witness["read_as"]),
            Some(effect) => format!("{rule}: {} -> {effect}", witness["value"]),
            None => format!("{rule}: none"),
        }
    };
    run.raw_findings().iter().map(line).collect()
}

#[track_caller]
fn assert_quiet(run: &Run) {
    assert_eq!((run.code, run.findings()), (0, Vec::new()));
}
