//! What `diff` prints for people: each subject's changes, the modes that they pass, and who upgrades first.

use crate::base::mode::Mode;
use crate::base::{Root, count, listed, printable};
use crate::check::report::{Changes, Diagnostic, Report, Status, SubjectReport};
use crate::rules::{self, Class};

pub(crate) fn render(report: &Report) -> String {
    let changed: Vec<&SubjectReport> = report
        .subjects
        .iter()
        .filter(|subject| subject.status != Status::Unchanged)
        .collect();
    let mut lines: Vec<String> = changed.iter().flat_map(|subject| describe(subject, &report.root)).collect();
    lines.extend(report.findings.iter().filter(|finding| is_told(finding)).map(finding_line));
    lines.extend(report.notes.iter().map(|note| format!("note: {note}")));
    let mut last = format!("{} changed against {}", count(changed.len(), "subject"), report.baseline);
    let not_checked = report.summary().not_checked;
    if not_checked > 0 {
        last += &format!(", {not_checked} not checked");
    }
    lines.push(last);
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn describe(subject: &SubjectReport, root: &Root) -> Vec<String> {
    let mut heading = format!("subject {} ({}): {}", subject.name, root.show(&subject.path), subject.status.name());
    if subject.verdicts.is_some() {
        heading += &format!(" under {}", subject.mode);
    }
    let mut lines = vec![heading];
    if let Some(changes) = &subject.changes {
        lines.extend(change_lines(changes, root).iter().map(|line| format!("  - {line}")));
    }
    for finding in subject.findings.iter().filter(|finding| is_told(finding)) {
        lines.push(format!("  {}", finding_line(finding)));
    }
    if let Some(verdicts) = subject.verdicts {
        for (heading, verdict) in [("passes", Some(true)), ("fails", Some(false)), ("unknown", None)] {
            let modes: Vec<&str> = Mode::ALL
                .into_iter()
                .filter(|&mode| verdicts.passes(mode) == verdict)
                .map(Mode::name)
                .collect();
            if !modes.is_empty() {
                lines.push(format!("  {heading}: {}", modes.join(", ")));
            }
        }
    }
    lines.extend(subject.rollout_advice().map(|advice| format!("  rollout: {advice}")));
    lines.push(String::new());
    lines
}

/// Whether it says something that the list of changes and the modes do not.
fn is_told(finding: &Diagnostic) -> bool {
    matches!(finding.rule.class, Class::Invalid | Class::Hazard) || finding.rule == rules::workflow::NOT_CHECKED
}

fn finding_line(finding: &Diagnostic) -> String {
    format!("{}: {}", finding.level.name(), finding.message)
}

/// One line for each change, or else one that says why the subject is listed.
pub(super) fn change_lines(changes: &Changes, root: &Root) -> Vec<String> {
    if !changes.list.is_empty() {
        return changes.list.iter().map(ToString::to_string).collect();
    }
    let references = listed(changes.changed_references.iter().map(|path| root.show(path)));
    vec![match (changes.own_file_changed, changes.changed_references.is_empty()) {
        (true, true) => "only comments or layout changed".to_owned(),
        (true, false) => format!("only comments or layout changed here; it refers to changes in {references}"),
        (false, false) => format!("not edited; it refers to changes in {references}"),
        (false, true) => "not edited".to_owned(),
    }]
}
