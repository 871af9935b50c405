//! The arguments and output of `check`.

use super::flags::{BaselineArgs, ReportArgs, SampleArgs};
use super::output;
use super::terminal::{Exit, ProgressBars};
use crate::base::error::Result;
use crate::commands::check::{self, Checked, FixOptions};
use crate::render;

const EXAMPLES: &str = "\
Examples:
  schemaward check --staged
  schemaward check --fix --dry-run
  schemaward check schemas --against origin/main --mode FULL_TRANSITIVE
  schemaward check --snapshot registry.json --output human --output sarif=schemaward.sarif";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    baseline: BaselineArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    samples: SampleArgs,
    /// Put the first sampled message that each finding explains into the report
    #[arg(long)]
    show_values: bool,
    /// Also validate the schemas that did not change
    #[arg(long)]
    all: bool,
    /// Apply the fixes that lose no data, then report what remains
    #[arg(long, conflicts_with = "staged")]
    fix: bool,
    /// With --fix: also apply the fixes that lose data, and the guesses that would end a warning
    #[arg(long, requires = "fix")]
    unsafe_fixes: bool,
    /// With --fix: print the patch, and change no schema
    #[arg(long, requires = "fix")]
    dry_run: bool,
    /// With --fix: apply only this rule's fixes; repeatable
    #[arg(long, value_name = "RULE", requires = "fix")]
    rule: Vec<String>,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let outputs = &args.report.output;
    output::validate(outputs)?;
    let fix = FixOptions { unsafe_fixes: args.unsafe_fixes, dry_run: args.dry_run, rules: args.rule };
    let options = check::Options {
        baseline: args.baseline.options(),
        all: args.all,
        deny_warnings: args.report.deny_warnings,
        changes: output::lists_changes(outputs),
        fix: args.fix.then_some(fix),
        samples: args.samples.options(args.show_values),
    };
    let Checked { report, unwritten } = check::run(&options, &ProgressBars)?;
    if args.dry_run {
        output::emit_with_patch(&report, outputs, &render::patch::unified(&unwritten))?;
    } else {
        output::emit(&report, outputs, render::render)?;
    }
    Ok(Exit::passed_if(report.passed()))
}
