//! GitHub Actions workflow commands, which become annotations on the lines concerned.

use super::{entry, one_line};
use crate::report::{Diagnostic, Report};
use crate::rules::Level;
use crate::text::{Place, steers};

pub(super) fn render(report: &Report) -> String {
    let place = entry::repository_view(report);
    let findings = report.diagnostics().filter(|(_, found)| !found.repeat).map(|(_, found)| annotation(found, &place));
    let notes = report.notes.iter().map(|note| format!("::notice title=schemaward::{}", data(&one_line(note))));
    findings.chain(notes).chain([one_line(&report.summary())]).map(|line| line + "\n").collect()
}

fn annotation(found: &Diagnostic, place: &Place) -> String {
    let command = match found.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note | Level::Off => "notice",
    };
    format!(
        "::{command} file={},line={},col={},title={}::{}",
        property(&place.show(&found.at.source.path)),
        found.at.line(),
        found.at.column(),
        found.rule.id,
        data(&entry::full_text(found, place)),
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace(steers, "\u{FFFD}")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
