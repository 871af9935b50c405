//! What `--output json` holds in place of a report when the exit code is 2. Add to its fields, and never change one.

use serde::Serialize;

use super::pretty_json;
use crate::base::Location;
use crate::base::error::{Error, Fetch};

#[derive(Serialize)]
struct JsonFailure<'a> {
    version: u32,
    passed: bool,
    error: JsonError<'a>,
}

#[derive(Serialize)]
struct JsonError<'a> {
    kind: &'static str,
    message: &'a str,
    help: Option<&'a str>,
    fetch: Option<Vec<&'a str>>,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
}

pub(crate) fn render(error: &Error) -> String {
    let at = error.at.as_ref();
    let error = JsonError {
        kind: error.kind.name(),
        message: &error.message,
        help: error.help.as_deref(),
        fetch: error.kind.fetch().map(Fetch::command),
        file: at.map(|at| at.source.path.as_str()),
        line: at.map(Location::line),
        column: at.map(Location::column),
    };
    pretty_json(&JsonFailure { version: 1, passed: false, error })
}
