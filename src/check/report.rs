//! The result of a run. Wording, order, levels and repeats are settled here, so that every output agrees.

use crate::base::finding::{Difference, Evidence, Fix, Side};
use crate::base::mode::{Direction, Mode};
pub(crate) use crate::base::verdict::Status;
use crate::base::verdict::{Rollout, Verdicts};
use crate::base::{Location, Profile, RelPath, Root, count};
use crate::baseline::waivers::Break;
use crate::formats::Format;
use crate::rules::{Class, Level, Rule};

pub(crate) struct Report {
    /// Paths in the report are relative to this place's root, which in git is the repository's.
    pub(crate) root: Root,
    /// What the subjects were judged against, to follow the word "against".
    pub(crate) baseline: String,
    /// That of `--profile`, or else the one that all the subjects have, or else the default.
    pub(crate) profile: Profile,
    /// Sorted by path. Unchanged subjects are left out unless they have findings.
    pub(crate) subjects: Vec<SubjectReport>,
    /// Findings of no one subject, such as a weakened gate.
    pub(crate) findings: Vec<Diagnostic>,
    /// What the reader should know about the run itself, one line each.
    pub(crate) notes: Vec<String>,
    pub(crate) deny_warnings: bool,
}

pub(crate) struct SubjectReport {
    pub(crate) name: String,
    pub(crate) path: RelPath,
    pub(crate) format: Format,
    pub(crate) mode: Mode,
    /// Whose verdict is given.
    pub(crate) profile: Profile,
    pub(crate) status: Status,
    /// `None` when nothing was compared.
    pub(crate) verdicts: Option<Verdicts>,
    /// Errors first, then by position.
    pub(crate) findings: Vec<Diagnostic>,
    /// Every change from the previous version. Only `diff` asks for them.
    pub(crate) differences: Option<Vec<Difference>>,
}

impl SubjectReport {
    /// Who upgrades first. That follows from the registry's verdicts, and no order undoes a hazard.
    pub(crate) fn advice(&self) -> Option<&'static str> {
        let is_hazard = |found: &Diagnostic| found.rule.class == Class::Hazard && found.level >= Level::Warning;
        self.verdicts.map(|verdicts| match verdicts.rollout() {
            Rollout::Either if self.findings.iter().any(is_hazard) => "either order, but settle the hazard first",
            rollout => rollout.advice(),
        })
    }
}

/// A finding, ready to show. All its text may come from a schema, so every output escapes it.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub(crate) rule: Rule,
    /// A waived finding is a note.
    pub(crate) level: Level,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    /// The place in the schema, by names.
    pub(crate) path: String,
    pub(crate) detail: String,
    pub(crate) direction: Option<Direction>,
    /// The earlier version: a commit, a file or a version number.
    pub(crate) against: Option<String>,
    pub(crate) registry_codes: Vec<&'static str>,
    /// Where the author should look: in the candidate, or in the old file if that is gone.
    pub(crate) at: Location,
    /// The candidate's first.
    pub(crate) excerpts: Vec<Excerpt>,
    /// `None` where no witness was looked for.
    pub(crate) evidence: Option<Evidence>,
    /// Re-checked already.
    pub(crate) fix: Option<Fix>,
    /// The reason that a waiver gives.
    pub(crate) waived: Option<String>,
    /// What a waiver must name to cover it. Only `accept` asks for this.
    pub(crate) waivable: Option<Break>,
    /// More to know, one line each, such as the other subjects that the same edit breaks.
    pub(crate) notes: Vec<String>,
    /// An earlier diagnostic shows the same edit and names this one in its notes. Outputs for people skip it.
    pub(crate) repeat: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub(crate) at: Location,
    pub(crate) label: String,
    pub(crate) side: Option<Side>,
    /// The earlier version that the text is from; `None` for the candidate.
    pub(crate) version: Option<String>,
}

impl Report {
    /// Every finding with its subject, repeats included, in the order to show them.
    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = (Option<&SubjectReport>, &Diagnostic)> {
        let of_subjects = self
            .subjects
            .iter()
            .flat_map(|subject| subject.findings.iter().map(move |found| (Some(subject), found)));
        of_subjects.chain(self.findings.iter().map(|found| (None, found)))
    }

    /// Repeats do not count.
    pub(crate) fn count(&self, level: Level) -> usize {
        self.diagnostics()
            .filter(|(_, found)| found.level == level && !found.repeat)
            .count()
    }

    pub(crate) fn fails_on(&self, found: &Diagnostic) -> bool {
        found.level == Level::Error || (found.level == Level::Warning && self.deny_warnings)
    }

    pub(crate) fn passed(&self) -> bool {
        !self.diagnostics().any(|(_, found)| self.fails_on(found))
    }

    /// One line: "failed: 1 error, 2 warnings; 3 subjects checked against main (3f2a9c1)".
    pub(crate) fn summary(&self) -> String {
        let counts = [Level::Error, Level::Warning, Level::Note].map(|level| (self.count(level), level.name()));
        let counts: Vec<String> = counts.iter().filter(|(n, _)| *n > 0).map(|&(n, name)| count(n, name)).collect();
        let findings = if counts.is_empty() { String::new() } else { counts.join(", ") + "; " };
        let checked = match self
            .subjects
            .iter()
            .filter(|subject| subject.status != Status::Unchanged)
            .count()
        {
            0 => "no schema changed".to_owned(),
            number => format!("{} checked", count(number, "subject")),
        };
        let outcome = if self.passed() { "passed" } else { "failed" };
        format!("{outcome}: {findings}{checked} against {}{}", self.baseline, self.profiles_named())
    }

    /// " (profile wire)", or nothing where every verdict is the default profile's.
    fn profiles_named(&self) -> String {
        let mut profiles: Vec<Profile> = self.subjects.iter().map(|subject| subject.profile).collect();
        profiles.sort();
        profiles.dedup();
        match profiles[..] {
            [] | [_] if self.profile == Profile::default() => String::new(),
            [] | [_] => format!(" (profile {})", self.profile),
            _ => {
                format!(" (profiles {})", profiles.iter().map(|profile| profile.name()).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
