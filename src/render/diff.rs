//! What `diff` prints for people: each subject's changes, the modes that they pass, and who upgrades first.

use crate::base::mode::Mode;
use crate::base::{count, printable};
use crate::check::report::{Report, Status, SubjectReport};
use crate::rules::Class;

pub(crate) fn render(report: &Report) -> String {
    let changed: Vec<&SubjectReport> = report.subjects.iter().filter(|own| own.status != Status::Unchanged).collect();
    let mut lines: Vec<String> = changed.iter().flat_map(|subject| describe(subject, report)).collect();
    lines.extend(report.notes.iter().map(|note| format!("note: {note}")));
    lines.push(format!("{} changed against {}", count(changed.len(), "subject"), report.baseline));
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn describe(subject: &SubjectReport, report: &Report) -> Vec<String> {
    let path = report.root.show(&subject.path);
    let requirements = if subject.verdicts.is_some() {
        format!(" under {}", subject.mode)
    } else {
        String::new()
    };
    let mut lines = vec![format!("subject {} ({path}): {}{requirements}", subject.name, subject.status.name())];
    lines.extend(
        subject
            .differences
            .iter()
            .flatten()
            .map(|difference| format!("  - {}", difference.description)),
    );
    if subject.differences.as_ref().is_some_and(Vec::is_empty) {
        lines.push("  - only comments or layout changed".to_owned());
    }
    for found in subject
        .findings
        .iter()
        .filter(|found| matches!(found.rule.class, Class::Invalid | Class::Hazard))
    {
        lines.push(format!("  {}: {}", found.level.name(), found.message));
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
    lines.extend(subject.advice().map(|advice| format!("  rollout: {advice}")));
    lines.push(String::new());
    lines
}
