//! The arguments and output of `init`.

use super::terminal::{self, Exit};
use crate::base::count;
use crate::base::error::Result;
use crate::commands::init::{self, Written};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let Written { file, schemas } = init::run(args.force)?;
    let schemas = count(schemas, "schema");
    terminal::print_lines(&[format!("wrote {file} for {schemas}; `schemaward list` shows what it does")])?;
    Ok(Exit::Passed)
}
