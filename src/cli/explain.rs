//! The arguments and output of `explain`.

use super::terminal::{self, Exit};
use crate::base::error::Result;
use crate::commands::explain;
use crate::render;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A rule id, or a registry code such as READER_FIELD_MISSING_DEFAULT_VALUE
    rule: Option<String>,
    /// Print every rule's page, as Markdown
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    terminal::print(&match &args.rule {
        Some(name) => render::rules::pages(explain::rules_named(name)?),
        None if args.all => render::rules::manual(),
        None => render::rules::index(),
    })?;
    Ok(Exit::Passed)
}
