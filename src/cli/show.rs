//! The arguments and output of `show`.

use std::io;

use super::terminal::{self, Exit, ProgressBars};
use crate::base::error::Result;
use crate::base::{Profile, is_control_or_bidi, printable};
use crate::commands::show::{self, Shown};
use crate::render::{self, OutputFormat};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A name that `list` prints, or a file
    subject_or_file: String,
    /// Whose rules the schema loads by: confluent-8.3, confluent-7.9 or wire; beats the config
    #[arg(long, value_name = "NAME")]
    profile: Option<Profile>,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    match show::run(&args.subject_or_file, args.profile, &ProgressBars)? {
        Shown::Schema { text, references } => {
            for (name, path) in references {
                terminal::print_aside(&(printable(&format!("reference {name}: {path}")) + "\n"));
            }
            print_schema(&text)?;
            Ok(Exit::Passed)
        }
        Shown::Invalid(report) => {
            terminal::print_aside(&render::render(&report, OutputFormat::Human, terminal::style_of(&io::stderr())));
            Ok(Exit::Failed)
        }
    }
}

/// A file or a pipe gets the exact text. A terminal gets none of the characters that could steer it.
fn print_schema(text: &str) -> Result<()> {
    let on_terminal = terminal::style_of(&io::stdout()).terminal;
    let is_unsafe = |character: char| on_terminal && is_control_or_bidi(character) && !character.is_ascii_whitespace();
    terminal::print(&format!("{}\n", text.trim_end().replace(is_unsafe, "\u{FFFD}")))
}
