//! The result of a run. Wording, order, levels and repeats are settled here, so that every output agrees.

use super::consumer_report::ConsumerReport;
use super::sample_counts::{SampleHits, SampleTally};
use crate::base::change::Change;
use crate::base::error::Fetch;
use crate::base::finding::{ConsumerMark, Evidence, Fix, Safety, Side};
use crate::base::mode::{Direction, Mode};
pub(crate) use crate::base::verdict::Status;
use crate::base::verdict::Verdicts;
use crate::base::{Location, Profile, RelPath, Root, SchemaPath};
use crate::formats::Format;
use crate::rules::{Level, Rule};

pub(crate) struct Report {
    /// Paths in the report are relative to it.
    pub(crate) root: Root,
    /// What the subjects were judged against, to follow the word "against".
    pub(crate) baseline: String,
    /// That of `--profile`, or else the one that all the subjects have, or else the default.
    pub(crate) profile: Profile,
    /// Sorted by path. Unchanged subjects are left out unless they have findings or changed consumers.
    pub(crate) subjects: Vec<SubjectReport>,
    /// Findings of no one subject, such as a weakened gate.
    pub(crate) findings: Vec<Diagnostic>,
    /// What the reader should know about the run itself, one line each.
    pub(crate) notes: Vec<String>,
    /// What gets the history that the run had to do without, and that could change its result.
    pub(crate) fetch: Option<Fetch>,
    /// How many unchanged subjects `--all` found to be valid.
    pub(crate) validated: usize,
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
    /// `None` when nothing was compared, or only for advice.
    pub(crate) verdicts: Option<Verdicts>,
    /// Errors first, then by position.
    pub(crate) findings: Vec<Diagnostic>,
    /// Only where an output lists them.
    pub(crate) changes: Option<Changes>,
    /// Only where samples were replayed.
    pub(crate) samples: Option<SampleTally>,
    pub(crate) consumers: Vec<ConsumerReport>,
}

/// How a subject differs from its previous version.
pub(crate) struct Changes {
    pub(crate) list: Vec<Change>,
    pub(crate) own_file_changed: bool,
    /// The files that it refers to and that are new or edited.
    pub(crate) changed_references: Vec<RelPath>,
}

/// A finding, ready to show. All its text may come from a schema, so every output escapes it.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub(crate) rule: Rule,
    /// A waived finding is a note.
    pub(crate) level: Level,
    /// Its config has `deny-warnings`.
    pub(crate) deny_warnings: bool,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) path: SchemaPath,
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
    /// The sampled messages that it explains.
    pub(crate) samples: Option<SampleHits>,
    pub(crate) consumer: Option<Box<ConsumerMark>>,
    pub(crate) waived: Option<Waived>,
    /// `accept` can write a waiver for it.
    pub(crate) waivable: bool,
    /// More to know, one line each, such as the other subjects that the same edit breaks.
    pub(crate) notes: Vec<String>,
    /// An earlier diagnostic shows this very edit, for another subject or direction, and names this one in its notes.
    pub(crate) repeat: bool,
    pub(crate) copies: Copies,
}

#[derive(Clone, Debug)]
pub(crate) struct Waived {
    pub(crate) reason: String,
    /// Both the break and its waiver are in the baseline, so they are no news to this change's reviewers.
    pub(crate) shipped: bool,
}

/// The same edit made in many files is drawn once. Each still counts, and has its own annotation and fix.
#[derive(Clone, Debug)]
pub(crate) enum Copies {
    /// It is drawn, and stands for the edits at these other places too.
    Drawn(Vec<Location>),
    DrawnElsewhere,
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
    /// Every finding with its subject, in the order to show them.
    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = (Option<&SubjectReport>, &Diagnostic)> {
        let of_subjects = self
            .subjects
            .iter()
            .flat_map(|subject| subject.findings.iter().map(move |finding| (Some(subject), finding)));
        of_subjects.chain(self.findings.iter().map(|finding| (None, finding)))
    }

    /// The findings that are counted and annotated: no repeats, and no breaks that shipped under a waiver.
    pub(crate) fn counted(&self) -> impl Iterator<Item = (Option<&SubjectReport>, &Diagnostic)> {
        self.diagnostics().filter(|(_, finding)| finding.is_counted())
    }

    /// The findings that a report for people draws, errors first.
    pub(crate) fn drawn(&self) -> Vec<&Diagnostic> {
        let mut drawn: Vec<&Diagnostic> = self.counted().map(|(_, finding)| finding).collect();
        drawn.retain(|finding| matches!(finding.copies, Copies::Drawn(_)));
        drawn.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        drawn
    }

    /// The subjects that changed, worst first.
    pub(crate) fn changed_subjects(&self) -> Vec<&SubjectReport> {
        let mut subjects: Vec<&SubjectReport> = self.subjects.iter().collect();
        subjects.retain(|subject| subject.status != Status::Unchanged);
        subjects.sort_by_key(|subject| subject.status);
        subjects
    }

    pub(crate) fn fails_on(&self, finding: &Diagnostic) -> bool {
        match finding.level {
            Level::Error => true,
            Level::Warning => self.deny_warnings || finding.deny_warnings,
            Level::Note | Level::Off => false,
        }
    }

    pub(crate) fn passed(&self) -> bool {
        !self.diagnostics().any(|(_, finding)| self.fails_on(finding))
    }

    /// How to ship the change on purpose, if a waiver could lift one of its failures.
    pub(crate) fn way_to_ship(&self) -> Option<String> {
        let advice = "if a break is intended, run `schemaward accept --reason TEXT` with the same paths and \
                      baseline flags, and commit the waiver";
        let blocks = |finding: &Diagnostic| finding.waivable && self.fails_on(finding);
        let is_hard =
            |subject: &SubjectReport| subject.status == Status::Incompatible && subject.findings.iter().any(blocks);
        if self.subjects.iter().any(is_hard) {
            return Some(format!("{advice}; `schemaward migrate plan OLD NEW` lists the ways to roll it out"));
        }
        self.diagnostics()
            .any(|(_, finding)| blocks(finding))
            .then(|| advice.to_owned())
    }
}

impl SubjectReport {
    pub(crate) fn label(&self, root: &Root) -> String {
        subject_label(&self.name, &self.path, root)
    }
}

/// Many subjects can share a name, so the path is always given, and the name only where it adds to that.
pub(crate) fn subject_label(name: &str, path: &RelPath, root: &Root) -> String {
    let path = root.show(path);
    if path.contains(name) { path } else { format!("{name} ({path})") }
}

impl Diagnostic {
    pub(crate) fn is_counted(&self) -> bool {
        !self.repeat && !self.waived.as_ref().is_some_and(|waived| waived.shipped)
    }

    /// Whether `--fix` applies such a fix for this finding without `--unsafe-fixes`.
    pub(crate) fn admits(&self, safety: Safety) -> bool {
        match safety {
            Safety::Safe => true,
            Safety::Guesses => self.level == Level::Error,
            Safety::LosesData => false,
        }
    }
}
