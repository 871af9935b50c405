//! The arguments and output of `completions`.

use super::terminal::{self, Exit};
use crate::base::error::Result;

#[derive(clap::Args)]
pub(super) struct Args {
    shell: clap_complete::Shell,
}

pub(super) fn run(args: Args, mut program: clap::Command) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "schemaward", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Passed)
}
