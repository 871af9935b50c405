//! A report in each output format. Nothing is decided here.

pub(crate) mod diff;
mod excerpt;
pub(crate) mod human;
mod json;
mod patch;

use crate::report::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum OutputFormat {
    Human,
    Json,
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
    }
}
