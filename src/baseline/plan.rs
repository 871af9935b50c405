//! What a baseline hands to the check: the subjects to judge, each with its earlier versions.

use super::before::Before;
use super::requirements::{Overrides, Requirements};
use super::waivers::Waivers;
use crate::base::Location;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::mode::Mode;
use crate::base::verdict::Status;
use crate::project::config::Settings;
use crate::project::{Loaded, Project, Subject, Version, World};
use crate::rules;

/// Everything that one run has to judge.
#[derive(Default)]
pub(crate) struct Plan {
    /// To follow the word "against".
    pub(crate) baseline: String,
    pub(crate) cases: Vec<Case>,
    pub(crate) settled: Vec<Settled>,
    /// Findings of no one subject, each with the settings that give its level.
    pub(crate) findings: Vec<(Finding, Settings)>,
    pub(crate) notes: Vec<String>,
    pub(crate) waivers: Waivers,
    /// The candidate's; `None` where files are compared outside any project.
    pub(crate) world: Option<World>,
    /// `None` where git has no baseline to give.
    pub(crate) before: Option<Before>,
    /// Why the run cannot count as a pass, even if it finds nothing.
    pub(crate) inconclusive: Option<Error>,
    /// The clone is too shallow for a new subject to be looked for in history.
    pub(crate) lacks_history: bool,
}

/// Earlier versions, newest first, loaded only as far as they are asked for.
pub(crate) type Earlier = Box<dyn Iterator<Item = Result<Loaded>> + Send>;

/// A candidate and the versions that it must be compatible with.
pub(crate) struct Case {
    pub(crate) subject: Subject,
    pub(crate) candidate: Version,
    pub(crate) earlier: Earlier,
    pub(crate) basis: Basis,
    /// The baseline lacks the subject, and `earlier` starts where it was deleted.
    pub(crate) is_restored: bool,
    pub(crate) requirements: Requirements,
    /// What the baseline itself has to say about the subject.
    pub(crate) findings: Vec<Finding>,
}

/// A subject whose status needs no comparison, such as a removed one.
pub(crate) struct Settled {
    pub(crate) subject: Subject,
    pub(crate) mode: Mode,
    pub(crate) status: Status,
    pub(crate) findings: Vec<Finding>,
}

/// Where the earlier versions come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// Commits. An unchanged subject is not judged, and history is loaded only if the mode needs it.
    Git,
    /// Files that the config declares to be versions of one subject.
    Series,
    /// A file that only looks like the version before a new one. Its findings are warnings at most.
    Sibling,
    /// Files that the user named.
    Files,
    Registry,
}

impl Plan {
    /// What holds for the candidate whatever it is judged against.
    pub(super) fn of(project: &Project, world: &World) -> Result<Self> {
        let mut plan = Self { waivers: Waivers::read(project, world)?, world: Some(world.clone()), ..Self::default() };
        for (config, glob) in world.unused_globs(|folder| project.reaches_into(folder)) {
            let message = format!("the glob `{}` matches no file, so its settings apply to nothing", glob.value);
            let finding = Finding::new(rules::workflow::UNUSED_GLOB, glob.value, message)
                .at(glob.at, "")
                .help(
                    "globs start at this file's folder, and `*` does not cross a `/`; correct it, or delete the entry",
                );
            plan.findings.push((finding, world.settings(&config.file.source.path)));
        }
        Ok(plan)
    }
}

impl Case {
    pub(crate) fn new(subject: Subject, candidate: Version, earlier: Earlier, basis: Basis, flags: Overrides) -> Self {
        Self {
            requirements: flags.requirements(&subject.settings),
            subject,
            candidate,
            earlier,
            basis,
            is_restored: false,
            findings: Vec::new(),
        }
    }
}

impl Settled {
    /// `last` is the subject as it was.
    pub(super) fn removed(subject: Subject, last: &Version, flags: Overrides) -> Self {
        let message = format!("subject `{}` was removed", subject.name);
        let finding = Finding::new(rules::workflow::REMOVED, "", message)
            .at(last.top(), "")
            .help("the registry keeps its versions; make sure that nothing still writes or reads it");
        Self::retired(subject, finding, flags)
    }

    /// The subject's file was called `from` in the registry, and from now on is called `to`, because of what is `at`.
    pub(super) fn renamed(subject: Subject, [from, to]: [String; 2], at: Location, flags: Overrides) -> Self {
        let message = format!("subject `{from}` is retired and `{to}` takes its place, so the two are not compared");
        let finding = Finding::new(rules::workflow::REMOVED, "", message)
            .at(at, "")
            .help(format!("if `{to}` is a slip, correct it; otherwise move the writers and readers of `{from}` over"));
        Self::retired(Subject { name: from, ..subject }, finding, flags)
    }

    fn retired(subject: Subject, finding: Finding, flags: Overrides) -> Self {
        let mode = flags.requirements(&subject.settings).mode;
        Self { subject, mode, status: Status::Removed, findings: vec![finding] }
    }
}

/// `versions` come newest first.
pub(crate) fn stored(versions: Vec<Version>) -> Earlier {
    Box::new(versions.into_iter().map(|version| Ok(version.load_as_stored())))
}
