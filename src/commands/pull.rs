//! `pull`: saves what the repository needs of a registry, for checks that cannot reach it.

use std::path::PathBuf;

use super::connection::{self, Connection, Extent};
use super::progress::Progress;
use crate::base::error::{Error, Result};
use crate::base::{Profile, save};
use crate::baseline::registry::{Inventory, Matching, RegistryMatch};
use crate::project::Project;
use crate::registry::snapshot::Snapshot;

pub(crate) struct Options {
    /// The whole repository if empty.
    pub(crate) paths: Vec<PathBuf>,
    /// The file to write.
    pub(crate) snapshot: PathBuf,
    pub(crate) all_subjects: bool,
    /// Beats the config's. A schema has some of its names only if it loads.
    pub(crate) profile: Option<Profile>,
    pub(crate) registry: Connection,
}

pub(crate) struct Pulled {
    /// How reports name the registry.
    pub(crate) registry: String,
    pub(crate) snapshot: Snapshot,
    pub(crate) unregistered: Vec<Unregistered>,
    /// The registry shows none of the repository's subjects, or none at all.
    pub(crate) found_nothing: bool,
}

pub(crate) struct Unregistered {
    /// As the user would type it.
    pub(crate) file: String,
    /// The subject names that were looked up.
    pub(crate) tried: Vec<String>,
}

pub(crate) fn run(options: &Options, progress: &dyn Progress) -> Result<Pulled> {
    save::require_writable(&options.snapshot)?;
    let registry = options.registry.open()?;
    let project = Project::open(&options.paths)?;
    let world = project.world(false)?;
    if !options.all_subjects {
        project.require_schemas(&[&world])?;
    }
    let mut inventory = Inventory::take(&project, world, options.profile);
    let extent = Extent { all_subjects: options.all_subjects, deleted: true };
    let snapshot = connection::pull(&registry, &mut inventory, extent, progress)?;
    let matching = Matching::new(&inventory, &snapshot);
    let found_nothing = matching.finds_nothing() || snapshot.subjects.is_empty();
    let had_subjects = || {
        Snapshot::read(&options.snapshot)
            .is_ok_and(|old| !Matching::new(&inventory, &old).finds_nothing() && !old.subjects.is_empty())
    };
    if found_nothing && had_subjects() {
        let file = options.snapshot.display();
        return Err(Error::registry(format!(
            "{} shows none of the subjects in {file}, which is left as it is",
            registry.label
        ))
        .help(format!("{}\nto start afresh, delete the file", snapshot.why_empty())));
    }
    snapshot.write(&options.snapshot)?;

    let mut unregistered = Vec::new();
    for (local, matched) in &matching.pairs {
        if matches!(matched, RegistryMatch::Unregistered) {
            let file = project.root().show(&local.subject.path);
            unregistered.push(Unregistered { file, tried: local.names.tried().to_vec() });
        }
    }
    Ok(Pulled { registry: registry.label, snapshot, unregistered, found_nothing })
}
