//! The report formats for CI, and the published schemas.

mod errors;
mod formats;
mod help;
mod hostile;
mod schemas;

use serde_json::Value;

use crate::support::{Run, Scratch};

const ORDER: &str = "events/order.avsc";
const USER: &str = "events/user.avsc";
const ID: &str = r#"{"name": "id", "type": "string"}"#;
const CURRENCY: &str = r#"{"name": "currency", "type": "string"}"#;

/// An Avro record whose first field is on line 2.
fn record(name: &str, fields: &[&str]) -> String {
    format!("{{\"type\": \"record\", \"name\": \"{name}\", \"fields\": [\n  {}\n]}}\n", fields.join(",\n  "))
}

/// A work tree with an error in `ORDER` and a warning in `USER`.
fn changed_repo() -> Scratch {
    let repo = Scratch::repo_with(&[(ORDER, &record("Order", &[ID])), (USER, &record("User", &[ID, CURRENCY]))]);
    repo.write(ORDER, record("Order", &[ID, CURRENCY]))
        .write(USER, record("User", &[ID]));
    repo
}

fn check(repo: &Scratch, format: &str) -> Run {
    repo.run(&["check", "--output", format])
}

fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}"))
}
