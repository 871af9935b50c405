//! The arguments and output of `compare`.

use std::path::PathBuf;

use super::flags::{ReportArgs, RequirementArgs, SampleArgs};
use super::output;
use super::terminal::{Exit, ProgressBars};
use crate::base::error::Result;
use crate::commands::compare;
use crate::formats::Format;
use crate::render;

const EXAMPLES: &str = "\
Examples:
  schemaward compare old.proto new.proto
  schemaward compare v1.avsc v2.avsc new.avsc --samples orders.jsonl
  schemaward compare v1.json v2.json v3.json --mode FULL_TRANSITIVE --json-policy lenient";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The versions, oldest first; the last is the candidate
    #[arg(required = true, num_args = 2.., value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The format, where the extension does not tell
    #[arg(long)]
    format: Option<Format>,
    /// Accepted as on `check`; `compare` always knows all seven verdicts
    #[arg(long, hide = true)]
    all_modes: bool,
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    samples: SampleArgs,
    /// Put the first sampled message that each finding explains into the report
    #[arg(long)]
    show_values: bool,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let options = compare::Options {
        files: args.files,
        format: args.format,
        overrides: args.requirements.overrides(),
        samples: args.samples.options(args.show_values),
        deny_warnings: args.report.deny_warnings,
        changes: output::lists_changes(&args.report.output),
    };
    let report = compare::run(&options, &ProgressBars)?;
    output::emit(&report, &args.report.output, render::render)?;
    Ok(Exit::passed_if(report.passed()))
}
