//! GitHub Actions workflow commands, which become annotations on the lines concerned.

use super::{entry, one_line};
use crate::base::{Root, is_control_or_bidi};
use crate::check::report::{Diagnostic, Report};
use crate::rules::Level;

pub(super) fn render(report: &Report) -> String {
    let root = entry::repository_view(report);
    let findings = report
        .diagnostics()
        .filter(|(_, found)| !found.repeat)
        .map(|(_, found)| annotation(found, &root));
    let notes = report
        .notes
        .iter()
        .map(|note| format!("::notice title=schemaward::{}", data(&one_line(note))));
    findings
        .chain(notes)
        .chain([one_line(&report.summary())])
        .map(|line| line + "\n")
        .collect()
}

fn annotation(found: &Diagnostic, root: &Root) -> String {
    let command = match found.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note | Level::Off => "notice",
    };
    format!(
        "::{command} file={},line={},col={},title={}::{}",
        property(&root.show(&found.at.source.path)),
        found.at.line(),
        found.at.column(),
        found.rule.id,
        data(&entry::full_text(found, root)),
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
