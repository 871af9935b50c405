//! The arguments and output of `diff`.

use super::flags::BaselineArgs;
use super::output::{self, Output};
use super::terminal::{Exit, ProgressBars};
use crate::base::error::Result;
use crate::commands::diff;
use crate::render::{self, OutputFormat};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    baseline: BaselineArgs,
    /// human, markdown or json, to standard output or to a file; repeatable
    #[arg(long, value_name = "FORMAT[=FILE]")]
    output: Vec<Output>,
}

/// It describes and does not judge, so a break does not fail it.
pub(super) fn run(args: Args) -> Result<Exit> {
    output::validate(&args.output)?;
    let report = diff::run(&args.baseline.options(), &ProgressBars)?;
    output::emit(&report, &args.output, |report, format, style| match format {
        OutputFormat::Human => render::diff::render(report),
        OutputFormat::Markdown => render::markdown::render_diff(report),
        OutputFormat::Json => render::json::render_diff(report),
        _ => render::render(report, format, style),
    })?;
    Ok(Exit::Passed)
}
