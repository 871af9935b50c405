//! The flags of every command that gives a report.

use crate::cli::output::Output;

#[derive(clap::Args)]
pub(crate) struct ReportArgs {
    /// Warnings fail the run too
    #[arg(long)]
    pub(crate) deny_warnings: bool,
    /// human, json, github, sarif, junit, gitlab or markdown, to standard output or to a file; repeatable
    #[arg(long, value_name = "FORMAT[=FILE]")]
    pub(crate) output: Vec<Output>,
}
