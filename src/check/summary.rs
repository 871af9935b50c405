//! The last line of a report, as counts. Every changed schema is in exactly one of them.

use super::report::{Report, Status, SubjectReport};
use crate::base::{Profile, count};
use crate::rules::{self, Level};

#[derive(Debug, Default)]
pub(crate) struct Summary<'a> {
    pub(crate) passed: bool,
    pub(crate) errors: usize,
    pub(crate) warnings: usize,
    /// The waived findings are among them.
    pub(crate) notes: usize,
    pub(crate) waived: usize,
    pub(crate) compared: usize,
    pub(crate) invalid: usize,
    pub(crate) new: usize,
    pub(crate) retired: usize,
    pub(crate) not_checked: usize,
    pub(crate) validated: usize,
    pub(crate) baseline: &'a str,
    /// Whose verdicts were given, in order.
    pub(crate) profiles: Vec<Profile>,
}

impl Report {
    pub(crate) fn summary(&self) -> Summary<'_> {
        let mut summary = Summary {
            passed: self.passed(),
            validated: self.validated,
            baseline: &self.baseline,
            ..Summary::default()
        };
        for (_, finding) in self.counted() {
            match finding.level {
                Level::Error => summary.errors += 1,
                Level::Warning => summary.warnings += 1,
                Level::Note | Level::Off => summary.notes += 1,
            }
            summary.waived += usize::from(finding.waived.is_some());
        }
        summary.not_checked = self
            .diagnostics()
            .filter(|(_, finding)| finding.rule == rules::workflow::NOT_CHECKED)
            .count();
        for subject in self.subjects.iter().filter(|subject| !was_not_checked(subject)) {
            match subject.status {
                Status::Compatible | Status::Incompatible | Status::AlreadyRegistered => summary.compared += 1,
                Status::Invalid => summary.invalid += 1,
                Status::New => summary.new += 1,
                Status::Removed => summary.retired += 1,
                // It was compared with the consumers that changed.
                Status::Unchanged if !subject.consumers.is_empty() => summary.compared += 1,
                Status::NotChecked | Status::Unchanged => {}
            }
        }
        summary.profiles = self.subjects.iter().map(|subject| subject.profile).collect();
        summary.profiles.sort_unstable();
        summary.profiles.dedup();
        if summary.profiles.is_empty() {
            summary.profiles.push(self.profile);
        }
        summary
    }
}

fn was_not_checked(subject: &SubjectReport) -> bool {
    subject.verdicts.is_none()
        && subject
            .findings
            .iter()
            .any(|finding| finding.rule == rules::workflow::NOT_CHECKED)
}

impl Summary<'_> {
    pub(crate) fn outcome(&self) -> &'static str {
        if self.passed { "passed" } else { "failed" }
    }

    /// "failed: 1 error; 2 subjects compared against main (3f2a9c1), 1 new".
    pub(crate) fn line(&self) -> String {
        format!("{}: {}", self.outcome(), self.details())
    }

    /// What follows the outcome.
    pub(crate) fn details(&self) -> String {
        let findings = [
            (self.errors, "error"),
            (self.warnings, "warning"),
            (self.notes - self.waived, "note"),
            (self.waived, "waived break"),
        ];
        let findings: Vec<String> = findings
            .into_iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| count(number, noun))
            .collect();
        if findings.is_empty() {
            self.coverage()
        } else {
            format!("{}; {}", findings.join(", "), self.coverage())
        }
    }

    /// What became of the changed schemas.
    fn coverage(&self) -> String {
        let subjects = [(self.invalid, "invalid"), (self.new, "new"), (self.retired, "retired")];
        let mut subjects = subjects.into_iter().filter(|(number, _)| *number > 0);
        let opening = if self.compared > 0 {
            format!("{} compared", count(self.compared, "subject"))
        } else if let Some((number, state)) = subjects.next() {
            count(number, &format!("{state} subject"))
        } else if self.not_checked > 0 {
            "nothing compared".to_owned()
        } else {
            "no schema changed".to_owned()
        };
        let mut text = format!("{opening} against {}", self.baseline);
        let others = [(self.not_checked, "not checked"), (self.validated, "unchanged and valid")];
        for (number, state) in subjects.chain(others) {
            if number > 0 {
                text += &format!(", {number} {state}");
            }
        }
        let names: Vec<&str> = self.profiles.iter().map(|profile| profile.name()).collect();
        match self.profiles[..] {
            [only] if only == Profile::default() => text,
            [only] => format!("{text} (profile {only})"),
            _ => format!("{text} (profiles {})", names.join(", ")),
        }
    }
}
