//! The versions that may have written a message whose id no registry knows: those of files, and their past in git.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::writer_schemas::load_file;
use crate::base::error::Result;
use crate::base::limits;
use crate::baseline::git::{Options, histories};
use crate::baseline::{Basis, Case};
use crate::formats::Schema;
use crate::messages::SchemaName;
use crate::project::{Loaded, Project};
use crate::vfs::git::HistoryKind;

#[derive(Default)]
pub(super) struct Known {
    /// Newest first, and no two alike.
    pub(super) versions: Vec<(SchemaName, Schema)>,
    /// What could not be looked at.
    pub(super) notes: Vec<String>,
    /// Their canonical forms.
    seen: HashSet<String>,
}

/// The subjects at a path.
#[derive(Default)]
struct InGit {
    current: Vec<(SchemaName, Schema)>,
    earlier: Vec<(SchemaName, Schema)>,
}

impl Known {
    /// `paths` come oldest first. The files themselves come before any earlier version.
    pub(super) fn of_files(paths: &[PathBuf]) -> Result<Self> {
        let (mut known, mut earlier) = (Self::default(), Vec::new());
        for path in paths.iter().rev() {
            // A pipe has no past, and can be read only once.
            let found = if path.is_file() { known.in_git(path) } else { InGit::default() };
            known.add(if found.current.is_empty() { load_file(path)? } else { found.current });
            earlier.extend(found.earlier);
        }
        known.add(earlier);
        Ok(known)
    }

    /// Nothing outside a git repository, where the folder may be a whole disk.
    pub(super) fn of_working_folder() -> Self {
        let mut known = Self::default();
        let InGit { current, earlier } = known.in_git(Path::new("."));
        known.add(current);
        known.add(earlier);
        known
    }

    fn add(&mut self, versions: Vec<(SchemaName, Schema)>) {
        let unseen = versions.into_iter().filter(|(_, schema)| self.seen.insert(schema.canonical()));
        self.versions.extend(unseen);
    }

    /// A history that cannot be had must not keep a message from being decoded.
    fn in_git(&mut self, path: &Path) -> InGit {
        let mut found = InGit::default();
        if let Err(error) = self.load(path, &mut found) {
            self.notes
                .push(format!("not every version in git was tried: {}", error.message));
        }
        found
    }

    fn load(&mut self, path: &Path, found: &mut InGit) -> Result<()> {
        let project = Project::open(&[path.to_owned()])?;
        let Some(git) = project.git() else { return Ok(()) };
        let options = Options {
            against: git.commit_named("HEAD").map(|_| "HEAD"),
            staged: false,
            history: HistoryKind::default(),
            flags: Default::default(),
        };
        let mut cases = histories(&project, git, &options)?.cases;
        // The last record of an IDL file tends to hold the others.
        cases.reverse();
        let named = |case: &Case, Loaded { version, schema }: Loaded, is_committed: bool| {
            let member = version.member.map(|member| format!("{member} in ")).unwrap_or_default();
            let commit = if is_committed { format!("@{}", version.label) } else { String::new() };
            let file = format!("{member}{}{commit}", project.root().show(&version.path));
            Some((SchemaName { subject: Some(case.subject.name.clone()), ..SchemaName::of_file(file) }, schema.ok()?))
        };
        for case in &cases {
            let versions = if case.basis == Basis::Git { &mut found.current } else { &mut found.earlier };
            versions.extend(named(case, case.candidate.clone().load_as_stored(), false));
        }
        if cases.len() > limits::SUBJECTS_SEARCHED {
            let note =
                format!("earlier versions in git were not tried for {} subjects; `--schema` names one", cases.len());
            self.notes.push(note);
            return Ok(());
        }
        for mut case in cases {
            while let Some(loaded) = case.earlier.next() {
                found.earlier.extend(named(&case, loaded?, case.basis == Basis::Git));
            }
        }
        Ok(())
    }
}
