//! `migrate`, in scratch folders.

mod avro;
mod export;
mod file;
mod json;
mod laws;
mod plan;
mod protobuf;
mod run;
mod walk;

use serde_json::{Value, json};

use crate::support::{Run, Scratch, text};

/// An Avro record of `(name, type)` fields.
fn record(name: &str, fields: &[(&str, Value)]) -> Value {
    let fields: Vec<Value> = fields.iter().map(|(name, of)| json!({"name": name, "type": of})).collect();
    json!({"type": "record", "name": name, "fields": fields})
}

fn order(fields: &[(&str, Value)]) -> String {
    record("Order", fields).to_string()
}

/// Two schemas, and `m.toml` between them.
struct Case {
    scratch: Scratch,
    old: String,
    new: String,
}

impl Case {
    fn new(extension: &str, old: &str, new: &str) -> Self {
        let case = Self {
            scratch: Scratch::folder(),
            old: format!("v1/order.{extension}"),
            new: format!("v2/order.{extension}"),
        };
        case.scratch.write(&case.old, old).write(&case.new, new);
        case.steps("");
        case
    }

    fn avro(old: &[(&str, Value)], new: &[(&str, Value)]) -> Self {
        Self::new("avsc", &order(old), &order(new))
    }

    fn steps(&self, steps: &str) -> &Self {
        self.scratch.write(
            "m.toml",
            format!("version = 1\nfrom = \"{}\"\nto = \"{}\"\nsteps = [\n{steps}\n]\n", self.old, self.new),
        );
        self
    }

    /// `level kind path: witness` for each finding.
    fn findings(&self) -> Vec<String> {
        let run = self.scratch.report(&["migrate", "check", "m.toml"]);
        let report = run.json();
        let findings = report["findings"].as_array().unwrap_or_else(|| panic!("{run:#?}"));
        assert_eq!(run.code, i32::from(findings.iter().any(|finding| finding["level"] == "error")));
        let line = |finding: &Value| {
            let [level, kind, path] = ["level", "kind", "path"].map(|key| text(&finding[key]));
            format!("{level} {kind} {path}: {}", finding["witness"]["value"])
        };
        findings.iter().map(line).collect()
    }

    fn assert_proved(&self) -> &Self {
        assert_eq!(self.findings(), [""; 0]);
        self
    }

    /// Runs the migration on messages that have no prefix.
    fn run(&self, messages: &[Vec<u8>], flags: &[&str]) -> Run {
        let framed = messages
            .iter()
            .flat_map(|message| [&(message.len() as u32).to_be_bytes()[..], message].concat());
        self.scratch.write("capture.bin", framed.collect::<Vec<u8>>());
        self.scratch
            .run(&[&["migrate", "run", "m.toml", "capture.bin", "--capture", "length-prefixed"], flags].concat())
    }

    /// The new values, as text so that no digit is lost.
    fn values(&self, messages: &[Vec<u8>]) -> Vec<String> {
        let run = self.run(messages, &["--output", "json"]);
        assert_eq!(run.code, 0, "{run:#?}");
        let value = |line: &str| {
            line.strip_prefix("{\"key\":null,\"value\":")
                .unwrap()
                .strip_suffix('}')
                .unwrap()
                .to_owned()
        };
        run.stdout.lines().map(value).collect()
    }

    /// Writes what `init` proposes as the migration, and gives the lines of its steps.
    fn init(&self) -> Vec<String> {
        let run = self.scratch.run(&["migrate", "init", &self.old, &self.new]);
        assert_eq!(run.code, 0, "{run:#?}");
        self.scratch.write("m.toml", &run.stdout);
        run.stdout
            .lines()
            .filter_map(|line| line.strip_prefix("  "))
            .map(str::to_owned)
            .collect()
    }
}

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

fn long(number: i64) -> Vec<u8> {
    varint(((number << 1) ^ (number >> 63)).cast_unsigned())
}

fn string(content: impl AsRef<[u8]>) -> Vec<u8> {
    [&long(content.as_ref().len() as i64), content.as_ref()].concat()
}

/// A Protobuf field that holds a varint.
fn number_field(tag: u64, number: i64) -> Vec<u8> {
    [varint(tag << 3), varint(number.cast_unsigned())].concat()
}

/// A Protobuf field that holds text or a message.
fn bytes_field(tag: u64, content: impl AsRef<[u8]>) -> Vec<u8> {
    [&varint(tag << 3 | 2), &varint(content.as_ref().len() as u64), content.as_ref()].concat()
}
