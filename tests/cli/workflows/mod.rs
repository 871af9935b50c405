//! Repository layouts and git situations as they occur in practice, and the commands around `check`.

mod adoption;
mod baselines;
mod commands;
mod config;
mod discovery;
mod encodings;
mod evidence;
mod fixing;
mod history;
mod moves;
mod reviewing;
mod series;
mod staged;
mod waiver_files;
mod waiver_scope;
mod waivers;

use crate::support::Scratch;

pub(crate) const RETYPED: &str = "error avro/type-mismatch";
pub(crate) const NO_DEFAULT: &str = "error avro/writer-missing-reader-field";
pub(crate) const INHERITED: &str = "error history/inherited-conflict";
pub(crate) const NOTHING: [&str; 0] = [];

/// An Avro record, one field a line from line 2 on. A field is `name:type`, or `name:type=default`.
pub(crate) fn record(name: &str, fields: &[&str]) -> String {
    let field = |field: &&str| {
        let (name, rest) = field.split_once(':').unwrap();
        let (kind, default) = rest
            .split_once('=')
            .map_or((rest, String::new()), |(kind, value)| (kind, format!(", \"default\": {value}")));
        format!("  {{\"name\": \"{name}\", \"type\": \"{kind}\"{default}}}")
    };
    let fields: Vec<String> = fields.iter().map(field).collect();
    format!("{{\"type\": \"record\", \"name\": \"{name}\", \"fields\": [\n{}\n]}}\n", fields.join(",\n"))
}

pub(crate) fn order(fields: &[&str]) -> String {
    record("Order", fields)
}

/// A repository with one commit for each version of `order.avsc`, and those commits' short ids.
pub(crate) fn order_history(versions: &[&[&str]]) -> (Scratch, Vec<String>) {
    let repo = Scratch::repo();
    let commits = versions
        .iter()
        .map(|fields| repo.write("order.avsc", order(fields)).commit()[..7].to_owned())
        .collect();
    (repo, commits)
}

/// `order.avsc` has the string `id`; [`break_order`] retypes it.
pub(crate) fn order_repo() -> Scratch {
    order_history(&[&["id:string"]]).0
}

pub(crate) fn break_order(repo: &Scratch) -> &Scratch {
    repo.write("order.avsc", order(&["id:long"]))
}

pub(crate) fn clone_of(origin: &Scratch, flags: &[&str]) -> Scratch {
    let clone = Scratch::folder();
    let address = format!("file://{}", origin.root().display());
    clone.git(&[&["clone", "--quiet"], flags, &[&address, "."]].concat());
    clone
}
