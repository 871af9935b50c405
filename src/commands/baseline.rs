//! Choosing what the repository is judged against, for every command that judges it.

use std::path::PathBuf;

use super::connection::{self, Connection, Extent};
use super::progress::Progress;
use crate::base::Profile;
use crate::base::error::Result;
use crate::baseline::registry::{Floor, Inventory, Matching};
use crate::baseline::{self, Overrides, Plan};
use crate::check::Judgement;
use crate::check::report::Report;
use crate::project::{Project, not_a_repository};
use crate::registry::snapshot::Snapshot;
use crate::vfs::Storage;
use crate::vfs::git::HistoryKind;

pub(crate) struct BaselineOptions {
    /// The whole repository if empty.
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) overrides: Overrides,
    pub(crate) against: Option<String>,
    pub(crate) staged: bool,
    pub(crate) history: HistoryKind,
    pub(crate) all_modes: bool,
    /// Takes the place of git.
    pub(crate) registry: Option<RegistrySource>,
    /// The registry gets each schema as one text.
    pub(crate) inline: bool,
}

impl BaselineOptions {
    pub(super) fn for_git(&self) -> baseline::git::Options<'_> {
        let &Self { staged, history, overrides, .. } = self;
        baseline::git::Options { against: self.against.as_deref(), staged, history, flags: overrides }
    }
}

/// Where a registry's versions and modes are read from.
pub(crate) enum RegistrySource {
    Snapshot(PathBuf),
    Live(Connection),
}

/// The two sides of a check against a registry.
pub(super) struct Sides {
    pub(super) inventory: Inventory,
    pub(super) snapshot: Snapshot,
    /// To follow the word "against".
    pub(super) label: String,
}

impl RegistrySource {
    pub(super) fn sides(
        &self,
        project: &Project,
        staged: bool,
        profile: Option<Profile>,
        progress: &dyn Progress,
    ) -> Result<Sides> {
        match self {
            Self::Snapshot(file) => {
                let snapshot = Snapshot::read(file)?;
                let label = format!("the snapshot {}", file.display());
                let mut inventory = inventory(project, staged, profile)?;
                inventory.resolve_external(&snapshot);
                Ok(Sides { inventory, snapshot, label })
            }
            Self::Live(connection) => {
                let registry = connection.open()?;
                let mut inventory = inventory(project, staged, profile)?;
                let snapshot = connection::pull(&registry, &mut inventory, Extent::default(), progress)?;
                Ok(Sides { inventory, snapshot, label: registry.label })
            }
        }
    }
}

pub(super) fn inventory(project: &Project, staged: bool, profile: Option<Profile>) -> Result<Inventory> {
    let world = project.world(staged)?;
    project.require_schemas(&[&world])?;
    Ok(Inventory::take(project, world, profile))
}

pub(super) fn plan(project: &Project, options: &BaselineOptions, progress: &dyn Progress) -> Result<Plan> {
    let &BaselineOptions { staged, history, overrides, .. } = options;
    let against = options.against.as_deref();
    let in_git = options.for_git();
    if let Some(registry) = &options.registry {
        project.git().map_or(Ok(()), |git| git.require_change_checked_out())?;
        let Sides { mut inventory, snapshot, label } = registry.sides(project, staged, overrides.profile, progress)?;
        inventory.is_inlined = options.inline;
        let mut plan = Matching::new(&inventory, &snapshot).plan(project, label, overrides, Floor::YieldsToFlags)?;
        // The registry needs no base commit, so a clone that lacks one is still judged.
        if let Some(Err(error)) = project
            .git()
            .map(|git| baseline::git::add_gate(&mut plan, project, git, &in_git))
        {
            plan.notes.push(format!(
                "could not tell whether the change weakens the gate or breaks an AsyncAPI payload: {error}"
            ));
        }
        return Ok(plan);
    }
    match project.git() {
        Some(git) => baseline::git::plan(project, git, &in_git),
        None if against.is_some() => Err(not_a_repository("--against")),
        None if staged => Err(not_a_repository("--staged")),
        None if history != HistoryKind::default() => Err(not_a_repository("--history")),
        None => baseline::without_git(project, overrides),
    }
}

pub(super) fn run_plan(
    plan: Plan,
    storage: &Storage,
    options: crate::check::Options,
    progress: &dyn Progress,
) -> Result<Report> {
    judge(plan, storage, options, progress)?.into_report(storage, options)
}

pub(super) fn judge(
    plan: Plan,
    storage: &Storage,
    options: crate::check::Options,
    progress: &dyn Progress,
) -> Result<Judgement> {
    let advance = progress.start("checking", plan.cases.len());
    crate::check::judge(plan, storage, options, advance)
}
