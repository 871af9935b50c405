//! What each subject is judged against: git history, versions kept side by side, a registry, or named files.

mod dependants;
pub(crate) mod files;
mod gate;
pub(crate) mod git;
mod history;
mod moves;
pub(crate) mod registry;
mod series;
pub(crate) mod waivers;

use crate::base::Profile;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::mode::{Direction, JsonPolicy, Mode, Reach};
use crate::base::verdict::Status;
use crate::baseline::waivers::Waivers;
use crate::project::config::Settings;
use crate::project::{Loaded, Project, Subject, Version};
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
    /// Why the run cannot count as a pass, even if it finds nothing.
    pub(crate) inconclusive: Option<Error>,
}

/// Earlier versions, newest first, loaded only as far as they are asked for.
pub(crate) type Earlier = Box<dyn Iterator<Item = Result<Loaded>> + Send>;

/// A candidate and the versions that it must be compatible with.
pub(crate) struct Case {
    pub(crate) subject: Subject,
    pub(crate) candidate: Version,
    pub(crate) earlier: Earlier,
    pub(crate) basis: Basis,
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

/// What a subject must satisfy.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Requirements {
    pub(crate) mode: Mode,
    /// A second mode that must hold as well, where neither covers the other.
    pub(crate) also: Option<Mode>,
    pub(crate) policy: JsonPolicy,
    pub(crate) profile: Profile,
    /// A registry will judge the schema too, so `wire` can only add errors.
    pub(crate) has_registry: bool,
}

/// The flags that beat the config.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Overrides {
    pub(crate) mode: Option<Mode>,
    pub(crate) json_policy: Option<JsonPolicy>,
    pub(crate) profile: Option<Profile>,
}

impl Overrides {
    pub(crate) fn requirements(self, settings: &Settings) -> Requirements {
        Requirements {
            mode: self.mode.or(settings.mode()).unwrap_or_default(),
            also: None,
            policy: self.json_policy.or(settings.json_policy()).unwrap_or_default(),
            profile: self.profile.or(settings.profile()).unwrap_or_default(),
            has_registry: false,
        }
    }
}

impl Requirements {
    pub(crate) fn modes(self) -> impl Iterator<Item = Mode> {
        std::iter::once(self.mode).chain(self.also)
    }

    /// Whether the version that is `age` steps older than the previous one counts in `direction`.
    pub(crate) fn reaches(self, direction: Direction, age: usize) -> bool {
        self.modes()
            .any(|mode| mode.reach(direction) >= if age == 0 { Reach::Latest } else { Reach::Every })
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
            findings: Vec::new(),
        }
    }
}

impl Settled {
    /// `last` is the subject as it was.
    fn removed(subject: Subject, last: &Version, flags: Overrides) -> Self {
        let at = last.main().map_or_else(|file| file.at, |source| source.at(source.line(1)));
        let finding = Finding::new(rules::workflow::REMOVED, "", format!("subject `{}` was removed", subject.name))
            .at(at, "")
            .help("the registry keeps its versions; make sure that nothing still writes or reads it");
        Self {
            mode: flags.requirements(&subject.settings).mode,
            subject,
            status: Status::Removed,
            findings: vec![finding],
        }
    }
}

/// `versions` come newest first.
pub(crate) fn stored(versions: Vec<Version>) -> Earlier {
    Box::new(versions.into_iter().map(|version| Ok(version.load_as_stored())))
}

/// Outside git, only versions that are kept side by side can be compared; the other schemas are validated.
pub(crate) fn without_git(project: &Project, flags: Overrides) -> Result<Plan> {
    let world = project.world(false)?;
    let alone = project
        .subjects(&world)?
        .into_iter()
        .filter(|subject| subject.settings.series.is_none());
    let case = |subject: Subject| {
        let candidate = world.version(&subject, "");
        Case::new(subject, candidate, stored(Vec::new()), Basis::Series, flags)
    };
    let alone: Vec<Case> = alone.map(case).collect();
    let mut plan = Plan {
        baseline: "their earlier version files".to_owned(),
        cases: series::cases(project, &world, None, flags)?,
        waivers: Waivers::read(project, &world)?,
        notes: world.idle_entries(),
        ..Plan::default()
    };
    if plan.cases.is_empty() {
        plan.baseline = "nothing".to_owned();
        plan.inconclusive =
            Some(Error::no_base("the schemas are valid, but there is nothing to compare them with").help(
                "run it in a git repository, pass `--snapshot FILE` or `--registry URL`, or\n\
             declare versions with a `{version}` pattern in schemaward.toml",
            ));
    } else if !alone.is_empty() {
        plan.notes
            .push("outside git, a schema with no `{version}` pattern is only validated".to_owned());
    }
    plan.cases.extend(alone);
    Ok(plan)
}
