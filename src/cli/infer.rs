//! The arguments and output of `infer`.

use std::path::PathBuf;

use super::flags::CaptureArgs;
use super::terminal::{self, Exit, ProgressBars};
use crate::base::error::Result;
use crate::base::{count, printable};
use crate::commands::infer::{self, Inferred, Skipped};
use crate::messages::{Captures, Input};
use crate::render::pretty_json;

const EXAMPLES: &str = "\
Examples:
  schemaward infer events.jsonl > event.schema.json
  kcat -C -b broker -t signups -J -e -o -1000 | schemaward infer --closed --title Signup -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Captures of JSON messages, or folders of examples; `-` is standard input
    #[arg(required = true, value_name = "CAPTURE")]
    captures: Vec<PathBuf>,
    /// The schema's title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Refuse properties that no sample has, so that a strict registry lets you add optional ones later
    #[arg(long)]
    closed: bool,
    #[command(flatten)]
    capture: CaptureArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let captures = args
        .capture
        .captures(args.captures.iter().map(|path| Input::named(path)).collect());
    let options = infer::Options {
        captures: Captures { expects_json: true, ..captures },
        title: args.title,
        closed: args.closed,
    };
    let Inferred { schema, messages, skipped, notes } = infer::run(&options, &ProgressBars)?;
    terminal::print(&pretty_json(&schema))?;
    let mut asides: Vec<String> = notes.iter().map(|note| format!("note: {note}")).collect();
    if let Some(Skipped { messages, first }) = skipped {
        let (messages, file) = (count(messages, "message"), &first.file);
        asides.push(format!("warning: skipped what is not JSON: {messages}, first at {first} of {file}"));
    }
    asides.push(format!("inferred from {}; a property that all of them have is required", count(messages, "message")));
    terminal::print_aside(&asides.iter().map(|line| printable(line) + "\n").collect::<String>());
    Ok(Exit::Passed)
}
