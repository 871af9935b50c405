//! The arguments and output of `log`.

use super::flags::VerdictArgs;
use super::output::PlainFormat;
use super::terminal::{self, Exit};
use crate::base::error::Result;
use crate::commands::log;
use crate::render;
use crate::vfs::git::HistoryKind;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A name that `list` prints, or a file
    subject: String,
    /// Which commits count as released versions
    #[arg(long, value_name = "KIND", default_value = "first-parent")]
    history: HistoryKind,
    #[command(flatten)]
    verdict: VerdictArgs,
    /// How to print the versions
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    output: PlainFormat,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let options = log::Options { subject: args.subject, history: args.history, overrides: args.verdict.overrides() };
    let log = log::run(&options)?;
    terminal::print(&match args.output {
        PlainFormat::Human => render::log::human(&log),
        PlainFormat::Json => render::log::json(&log),
    })?;
    Ok(Exit::Passed)
}
