//! Sends an error wherever the JSON report was to go, so that no report of an earlier run is left there.

use std::ffi::OsString;

use super::output::Output;
use super::terminal;
use crate::base::error::Error;
use crate::base::save;
use crate::render::{self, OutputFormat};

pub(super) fn emit(error: &Error, args: &[OsString]) {
    let json = render::json_error::render(error);
    let command: Vec<&str> = args.iter().skip(1).take(2).filter_map(|arg| arg.to_str()).collect();
    let json = match command[..] {
        // Its output is messages, which an error must neither replace nor pass for.
        ["migrate", "run"] => return,
        // It prints one object a line.
        ["decode", ..] => json.lines().map(str::trim_start).chain(["\n"]).collect(),
        _ => json,
    };
    let mut outputs = outputs_in(args);
    outputs.retain(|output| output.format == OutputFormat::Json);
    // The error is on standard error already, and a failure to write here would only hide it.
    for file in outputs.iter().filter_map(|output| output.file.as_ref()) {
        let _ = save::replace(file, json.as_bytes());
    }
    if outputs.iter().any(|output| output.file.is_none()) {
        let _ = terminal::print(&json);
    }
}

/// Read from the bare arguments, since the error may be that they do not parse.
fn outputs_in(args: &[OsString]) -> Vec<Output> {
    let mut outputs = Vec::new();
    let mut args = args.iter().map(|arg| arg.to_string_lossy()).take_while(|arg| arg != "--");
    while let Some(arg) = args.next() {
        if arg == "--output" {
            outputs.extend(args.next().and_then(|value| value.parse::<Output>().ok()));
        } else if let Some(value) = arg.strip_prefix("--output=") {
            outputs.extend(value.parse::<Output>().ok());
        }
    }
    outputs
}
