//! `--output`: which formats a report is written in, and where to.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;

use super::terminal;
use crate::base::error::{Error, Result};
use crate::base::{printable, save};
use crate::check::report::Report;
use crate::render::{self, OutputFormat, Style};

/// For a command whose result is not a report.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum PlainFormat {
    Human,
    Json,
}

#[derive(Clone)]
pub(crate) struct Output {
    pub(super) format: OutputFormat,
    /// Standard output if `None`.
    pub(super) file: Option<PathBuf>,
}

impl FromStr for Output {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, file) = text.split_once('=').map_or((text, None), |(name, file)| (name, Some(file)));
        let format = OutputFormat::from_str(name, true).map_err(|_| {
            let known = OutputFormat::value_variants().iter().filter_map(ValueEnum::to_possible_value);
            format!("use one of {}", known.map(|value| value.get_name().to_owned()).collect::<Vec<_>>().join(", "))
        })?;
        match file {
            Some("") => Err("a file name must follow `=`".to_owned()),
            file => Ok(Self { format, file: file.filter(|file| *file != "-").map(PathBuf::from) }),
        }
    }
}

/// A command that writes files calls this first, so that it does not fail halfway.
pub(super) fn validate(outputs: &[Output]) -> Result<()> {
    let printed = printed_formats(outputs);
    let is_document = |format: &OutputFormat| !matches!(format, OutputFormat::Human | OutputFormat::Github);
    if printed.len() > 1 && printed.iter().any(is_document) {
        return Err(Error::usage("several outputs would be mixed on standard output")
            .help("send one to a file: `--output FORMAT=FILE`"));
    }
    let mut files = BTreeMap::new();
    for Output { format, file } in outputs {
        let Some(file) = file else { continue };
        if files.insert(file, format).is_some_and(|other| other != format) && !save::is_stream(file) {
            return Err(Error::usage(format!("two outputs would be written to {}", file.display()))
                .help("give each format a file of its own"));
        }
        save::require_writable(file)?;
    }
    Ok(())
}

/// Whether an output shows every change, and not only the findings.
pub(super) fn lists_changes(outputs: &[Output]) -> bool {
    outputs.iter().any(|output| output.format == OutputFormat::Markdown)
}

type Render = fn(&Report, OutputFormat, Style) -> String;

/// Files are written first.
pub(super) fn emit(report: &Report, outputs: &[Output], render: Render) -> Result<()> {
    validate(outputs)?;
    write_files(report, outputs, render)?;
    let style = terminal::style_of(&io::stdout());
    for format in printed_formats(outputs) {
        terminal::print(&render(report, format, style))?;
    }
    Ok(())
}

/// The patch has standard output to itself, so that it can be piped to `git apply`, unless a report for programs
/// was asked for there.
pub(super) fn emit_with_patch(report: &Report, outputs: &[Output], patch: &str) -> Result<()> {
    let escaped: String = patch
        .lines()
        .map(|line| printable(&line.replace('\t', "    ")) + "\n")
        .collect();
    if printed_formats(outputs) != [OutputFormat::Human] {
        terminal::print_aside(&escaped);
        return emit(report, outputs, render::render);
    }
    write_files(report, outputs, render::render)?;
    terminal::print_aside(&render::render(report, OutputFormat::Human, terminal::style_of(&io::stderr())));
    terminal::print(if io::stdout().is_terminal() { &escaped } else { patch })
}

fn write_files(report: &Report, outputs: &[Output], render: Render) -> Result<()> {
    for Output { format, file } in outputs {
        if let Some(file) = file {
            save::replace(file, render(report, *format, Style::default()).as_bytes())?;
        }
    }
    Ok(())
}

/// If nothing else goes to standard output, the report for people does.
fn printed_formats(outputs: &[Output]) -> Vec<OutputFormat> {
    let mut formats: Vec<OutputFormat> = outputs
        .iter()
        .filter(|output| output.file.is_none())
        .map(|output| output.format)
        .collect();
    formats.dedup();
    if formats.is_empty() { vec![OutputFormat::Human] } else { formats }
}
