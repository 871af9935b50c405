//! The arguments and output of `map`.

use clap::ValueEnum;

use super::terminal::{self, Exit};
use crate::base::error::Result;
use crate::commands::map;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Draw only this subject, or the subjects that use this shared type: a name that `list` prints, or a file
    subject: Option<String>,
    /// Draw only the subjects that have this field, such as `lines.price`, and the consumers that read it
    #[arg(long, value_name = "PATH")]
    field: Option<String>,
    /// The language of the drawing
    #[arg(long, value_name = "FORMAT", default_value = "mermaid")]
    output: MapFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum MapFormat {
    Mermaid,
    Dot,
    Json,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let diagram = map::run(&map::Options { subject: args.subject, field: args.field })?;
    terminal::print(&match args.output {
        MapFormat::Mermaid => diagram.mermaid(),
        MapFormat::Dot => diagram.dot(),
        MapFormat::Json => diagram.json(),
    })?;
    Ok(Exit::Passed)
}
