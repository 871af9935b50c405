//! GitHub Actions workflow commands, which become annotations on the lines concerned.

use super::{entry, one_line};
use crate::base::{Root, is_control_or_bidi};
use crate::check::report::{Diagnostic, Report};
use crate::rules::Level;

pub(super) fn render(report: &Report) -> String {
    let root = entry::repository_view(report);
    let mut lines: Vec<String> = report.counted().map(|(_, finding)| annotation(finding, &root)).collect();
    for note in &report.notes {
        lines.push(format!("::notice title=schemaward::{}", data(&one_line(note))));
    }
    lines.extend(report.way_to_ship().map(|way_to_ship| format!("help: {way_to_ship}")));
    lines.push(one_line(&report.summary().line()));
    lines.join("\n") + "\n"
}

fn annotation(finding: &Diagnostic, root: &Root) -> String {
    let command = match finding.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note | Level::Off => "notice",
    };
    format!(
        "::{command} file={},line={},col={},title={}::{}",
        property(&root.show(&finding.at.source.path)),
        finding.at.line(),
        finding.at.column(),
        finding.rule.id,
        data(&entry::full_text(finding, root)),
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
        .replace(is_control_or_bidi, "\u{FFFD}")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
