//! JUnit XML: a test case for each subject, and one for the run, so that the suite is never empty.

use super::{entry, one_line};
use crate::base::{Root, printable};
use crate::check::report::{Diagnostic, Report};

struct Case<'a> {
    name: &'a str,
    file: Option<String>,
    findings: &'a [Diagnostic],
    /// What the case's output opens with.
    remarks: Vec<String>,
}

pub(super) fn render(report: &Report) -> String {
    let root = entry::repository_view(report);
    let subjects = report.subjects.iter().map(|subject| Case {
        name: &subject.name,
        file: Some(root.show(&subject.path)),
        findings: &subject.findings,
        remarks: vec![match subject.rollout_advice() {
            Some(advice) => format!("{} under {}: {advice}", subject.status.name(), subject.mode),
            None => subject.status.name().to_owned(),
        }],
    });
    let notes = report.notes.iter().map(|note| format!("note: {note}"));
    let remarks = notes.chain([report.summary().line()]).map(|line| one_line(&line)).collect();
    let run = Case { name: "repository", file: None, findings: &report.findings, remarks };
    let cases: Vec<Case> = subjects.chain([run]).collect();

    let failures = cases
        .iter()
        .filter(|case| case.findings.iter().any(|finding| report.fails_on(finding)))
        .count();
    let totals = format!(r#"name="schemaward" tests="{}" failures="{failures}" errors="0""#, cases.len());
    let body: String = cases.iter().map(|case| test_case(case, report, &root)).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <testsuites {totals}>\n  <testsuite {totals} skipped=\"0\">\n{body}  </testsuite>\n</testsuites>\n"
    )
}

fn test_case(case: &Case, report: &Report, root: &Root) -> String {
    let describe = |finding: &Diagnostic| {
        let at = printable(&entry::place(&finding.at, root));
        format!("{}[{}] {at}: {}", finding.level.name(), finding.rule.id, entry::full_text(finding, root))
    };
    let (failing, others): (Vec<_>, Vec<_>) = case.findings.iter().partition(|finding| report.fails_on(finding));
    let origin = match case.file.as_deref().map(attribute) {
        Some(file) => format!(r#"classname="{file}" file="{file}""#),
        None => r#"classname="schemaward""#.to_owned(),
    };
    let mut xml = format!("    <testcase name=\"{}\" {origin}>\n", attribute(case.name));
    // Many readers show only a case's first failure, so one holds them all.
    if let Some(first) = failing.first() {
        let text: Vec<String> = failing.iter().copied().map(describe).collect();
        let (rule, message, text) = (first.rule.id, attribute(&first.message), escape(&text.join("\n\n")));
        xml += &format!("      <failure type=\"{rule}\" message=\"{message}\">{text}</failure>\n");
    }
    let output: Vec<String> = case.remarks.iter().cloned().chain(others.into_iter().map(describe)).collect();
    xml + &format!("      <system-out>{}</system-out>\n    </testcase>\n", escape(&output.join("\n\n")))
}

fn attribute(text: &str) -> String {
    escape(&one_line(text)).replace('"', "&quot;")
}

/// `text` must be printable already. XML 1.0 has no way to write U+FFFE and U+FFFF.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}
