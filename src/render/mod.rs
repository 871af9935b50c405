//! A report in each output format. Nothing is decided here.

pub(crate) mod decoded;
pub(crate) mod diagram;
pub(crate) mod diff;
mod entry;
mod excerpt;
mod github;
mod gitlab;
pub(crate) mod human;
pub(crate) mod json;
pub(crate) mod json_error;
mod junit;
pub(crate) mod log;
pub(crate) mod markdown;
pub(crate) mod migration;
pub(crate) mod patch;
pub(crate) mod rules;
mod sarif;
mod witness;

pub(crate) use self::json::pretty as pretty_json;
use crate::base::{printable, shorten};
use crate::check::report::Report;

const TEXT_WIDTH: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputFormat {
    Human,
    Json,
    Github,
    Sarif,
    Junit,
    Gitlab,
    Markdown,
}

/// How text for people is drawn.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    pub(crate) colour: bool,
    /// Someone is watching, so long lists are cut sooner.
    pub(crate) terminal: bool,
}

pub(crate) fn render(report: &Report, format: OutputFormat, style: Style) -> String {
    match format {
        OutputFormat::Human => human::render(report, style),
        OutputFormat::Json => json::render(report),
        OutputFormat::Github => github::render(report),
        OutputFormat::Sarif => sarif::render(report),
        OutputFormat::Junit => junit::render(report),
        OutputFormat::Gitlab => gitlab::render(report),
        OutputFormat::Markdown => markdown::render(report),
    }
}

/// Text that may come from a schema, as one line of modest length.
fn one_line(text: &str) -> String {
    printable(&shorten(text, TEXT_WIDTH))
}
