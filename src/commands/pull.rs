//! `pull`: saves what the repository needs of a registry, for checks that cannot reach it.

use std::path::PathBuf;

use super::connection::{self, Connection};
use super::progress::Progress;
use crate::base::error::Result;
use crate::baseline::registry::{Inventory, Matching, Standing};
use crate::project::Project;
use crate::registry::snapshot::{Snapshot, Wanted};

pub(crate) struct Options {
    /// The whole repository if empty.
    pub(crate) paths: Vec<PathBuf>,
    /// The file to write.
    pub(crate) snapshot: PathBuf,
    pub(crate) all_subjects: bool,
    pub(crate) registry: Connection,
}

pub(crate) struct Pulled {
    /// How reports name the registry.
    pub(crate) registry: String,
    pub(crate) snapshot: Snapshot,
    pub(crate) unregistered: Vec<Unregistered>,
}

pub(crate) struct Unregistered {
    /// As the user would type it.
    pub(crate) file: String,
    /// The subject names that were looked up.
    pub(crate) tried: Vec<String>,
}

pub(crate) fn run(options: &Options, progress: &dyn Progress) -> Result<Pulled> {
    let registry = options.registry.open()?;
    let project = Project::open(&options.paths)?;
    let world = project.world(false)?;
    if !options.all_subjects {
        project.require_schemas(&[&world])?;
    }
    let inventory = Inventory::take(&project, world);
    let wanted = Wanted { all_subjects: options.all_subjects, ..inventory.wanted() };
    let snapshot = connection::pull(&registry, &wanted, progress)?;
    snapshot.write(&options.snapshot)?;

    let mut unregistered = Vec::new();
    for (local, standing) in &Matching::new(&inventory, &snapshot).pairs {
        if matches!(standing, Standing::Unregistered) {
            let file = project.root().show(&local.subject.path);
            unregistered.push(Unregistered { file, tried: local.names.tried().to_vec() });
        }
    }
    Ok(Pulled { registry: registry.label, snapshot, unregistered })
}
