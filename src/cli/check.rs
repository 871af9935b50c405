//! The arguments and output of `check`.

use super::flags::{BaselineArgs, ReportArgs};
use super::output;
use super::terminal::{Exit, ProgressBars};
use crate::base::error::Result;
use crate::commands::check;
use crate::render;

const EXAMPLES: &str = "\
Examples:
  schemaward check --staged
  schemaward check schemas --against origin/main --mode FULL_TRANSITIVE
  schemaward check --snapshot registry.json --output human --output sarif=schemaward.sarif";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    report: ReportArgs,
    /// Apply the re-checked fixes to the work tree, then report what remains
    #[arg(long, conflicts_with = "staged")]
    fix: bool,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    output::validate(&args.report.output)?;
    let options =
        check::Options { baseline: args.baseline.options(), deny_warnings: args.report.deny_warnings, fix: args.fix };
    let report = check::run(&options, &ProgressBars)?;
    output::emit(&report, &args.report.output, render::render)?;
    Ok(Exit::passed_if(report.passed()))
}
