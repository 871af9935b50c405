//! `pull`: saves what the repository needs of a registry, for checks that cannot reach it.

use std::path::PathBuf;

use super::registry_args::{self, RegistryArgs};
use super::{Outcome, terminal};
use crate::base::error::Result;
use crate::base::{count, printable};
use crate::baseline::registry::{Inventory, Matching, Standing};
use crate::project::Project;
use crate::registry::snapshot::Wanted;

pub(super) const EXAMPLES: &str = "\
Examples:
  schemaward pull --registry https://registry.example.com --snapshot registry.json
  schemaward pull --registry glue://eu-west-1/shop --snapshot registry.json --all-subjects";

#[derive(clap::Args)]
pub(super) struct PullArgs {
    /// Files or folders whose subjects to save; the whole repository if none
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The file to write; it is replaced only after a complete pull
    #[arg(long, value_name = "FILE")]
    snapshot: PathBuf,
    /// Save every subject of the registry, not only the repository's
    #[arg(long, alias = "all")]
    all_subjects: bool,
    #[command(flatten)]
    registry: RegistryArgs,
}

pub(super) fn run(args: &PullArgs) -> Result<Outcome> {
    let registry = args.registry.open()?;
    let project = Project::open(&args.paths)?;
    let world = project.world(false)?;
    if !args.all_subjects {
        project.require_schemas(&[&world])?;
    }
    let inventory = Inventory::take(&project, world);
    let snapshot = registry_args::pull(&registry, &Wanted { all_subjects: args.all_subjects, ..inventory.wanted() })?;
    snapshot.write(&args.snapshot)?;

    let mut lines = Vec::new();
    for (local, standing) in &Matching::new(&inventory, &snapshot).pairs {
        if matches!(standing, Standing::Unregistered) {
            let (file, tried) = (project.root().show(&local.subject.path), local.names.tried().join(", "));
            lines.push(format!("not registered: {file} (tried {tried})"));
        }
    }
    for (name, subject) in &snapshot.subjects {
        lines.extend(
            subject
                .unmodelled
                .keys()
                .map(|key| format!("warning: checks do not follow `{key}` of {name}")),
        );
    }
    let versions = snapshot.subjects.values().map(|subject| subject.versions.len()).sum();
    let (subjects, versions) = (count(snapshot.subjects.len(), "subject"), count(versions, "version"));
    lines.push(format!("saved {subjects} with {versions} from {} to {}", registry.label, args.snapshot.display()));
    terminal::print(&lines.iter().map(|line| printable(line) + "\n").collect::<String>()).map(|()| Outcome::Passed)
}
