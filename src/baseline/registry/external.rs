//! References that no file of the repository answers. Another repository owns them, and the registry holds them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::stored::Files;
use crate::base::{RelPath, Source};
use crate::formats::{Format, Lookup};
use crate::project::naming::subject_of_reference;
use crate::registry::snapshot::{self, Reference, Snapshot};
use crate::vfs::Content;

/// Where the registry's schemas seem to lie, in findings.
const FOLDER: &str = "(registry)";

/// Which version of another repository's subject a file gets.
#[derive(Clone, Copy)]
pub(super) enum Pick {
    /// The one that the file's own subject refers to already, so that the other team's releases change nothing here.
    AsRegistered,
    Latest,
}

/// The repository's files, and behind them some of the registry's.
pub(super) struct External {
    repository: Arc<dyn Lookup + Send>,
    files: Files,
    answers: BTreeMap<String, RelPath>,
    /// These beat a built-in file of the same name.
    pins: BTreeMap<String, RelPath>,
    unanswered: Mutex<BTreeSet<String>>,
}

/// Whether a file, or a reference's name, has the place that a registry's schema only seems to have.
pub(super) fn is_external(path: &str) -> bool {
    path.contains(FOLDER)
}

impl External {
    /// Answers nothing, and so only learns what is missing.
    pub(super) fn none(repository: Arc<dyn Lookup + Send>, format: Format) -> Self {
        let (answers, pins, unanswered) = Default::default();
        Self { repository, files: Files::new(format, FOLDER), answers, pins, unanswered }
    }

    /// Answers the `names` that the snapshot knows. `history` is that of the file's own subject, and `shared` are
    /// the references of all the repository's subjects.
    pub(super) fn answering(
        mut self,
        names: &BTreeSet<String>,
        snapshot: &Snapshot,
        history: &[snapshot::Version],
        shared: &[&Reference],
        pick: Pick,
    ) -> Self {
        // What a file of the repository refers to is among the indirect references.
        let mut own: Vec<&Reference> = history.iter().rev().flat_map(|version| &version.references).collect();
        own.extend(history.last().into_iter().flat_map(|latest| snapshot.reached_from(latest)));
        for name in names {
            let mut registered = self.reference_for(name, &own, snapshot);
            if registered.is_none() && !snapshot.subjects.contains_key(subject_of_reference(name)) {
                registered = self.reference_for(name, shared, snapshot);
            }
            let subject = registered.map_or(subject_of_reference(name), |reference| &reference.subject);
            let as_registered = registered.and_then(|reference| snapshot.target(reference));
            let latest = snapshot.subjects.get(subject).and_then(|subject| subject.versions.last());
            let version = match pick {
                Pick::AsRegistered => as_registered.or(latest),
                Pick::Latest => latest.or(as_registered),
            };
            if let Some(version) = version
                && version.format == self.files.format
            {
                self.answers.insert(name.clone(), self.files.add(snapshot, subject, version));
            }
        }
        self
    }

    /// The first of `references` that has the name. Avro's may have any name, and bring all the types in their text.
    fn reference_for<'r>(
        &self,
        name: &str,
        references: &[&'r Reference],
        snapshot: &Snapshot,
    ) -> Option<&'r Reference> {
        let defines_it = |reference: &&Reference| {
            snapshot.target(reference).is_some_and(|version| {
                let source = Source::new(RelPath::new("reference.avsc"), version.schema.render());
                Format::Avro.outline(&source).defines.iter().any(|defined| defined == name)
            })
        };
        let mut references = references.iter().copied();
        match references.clone().find(|reference| reference.name == name) {
            None if self.files.format == Format::Avro => references.find(defines_it),
            named => named,
        }
    }

    pub(super) fn pinning(mut self, references: &[&Reference], snapshot: &Snapshot) -> Self {
        for reference in references {
            if let Some(version) = snapshot.target(reference) {
                self.pins
                    .insert(reference.name.clone(), self.files.add(snapshot, &reference.subject, version));
            }
        }
        self
    }

    /// The names that loading has asked for in vain.
    pub(super) fn unanswered(&self) -> BTreeSet<String> {
        self.unanswered.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The subjects that the answers come from.
    pub(super) fn subjects(&self) -> BTreeSet<String> {
        let origins = self.answers.values().filter_map(|path| self.files.origin(path));
        origins.map(|(subject, _)| subject.to_owned()).collect()
    }

    /// The reference by `name` to the file at `path`, if that is one of the registry's.
    pub(super) fn reference(&self, name: &str, path: &RelPath) -> Option<Reference> {
        let (subject, version) = self.files.origin(path)?;
        Some(Reference { name: name.to_owned(), subject: subject.to_owned(), version })
    }
}

impl Lookup for External {
    fn read(&self, path: &RelPath) -> Option<Content> {
        self.files.read(path).or_else(|| self.repository.read(path))
    }

    fn named(&self, key: &str) -> Vec<RelPath> {
        self.repository.named(key)
    }

    fn named_below(&self, key: &str, folder: &RelPath) -> Vec<RelPath> {
        self.repository.named_below(key, folder)
    }

    fn defining(&self, key: &str) -> Vec<RelPath> {
        self.repository.defining(key)
    }

    fn defining_near(&self, from: &RelPath, key: &str) -> Vec<RelPath> {
        self.repository.defining_near(from, key)
    }

    fn pinned(&self, from: &RelPath, name: &str) -> Option<RelPath> {
        if self.files.origin(from).is_some() {
            self.files.pinned(from, name)
        } else {
            self.repository.pinned(from, name).or_else(|| self.pins.get(name).cloned())
        }
    }

    fn external(&self, name: &str) -> Option<RelPath> {
        let answer = self.answers.get(name).cloned();
        if answer.is_none() {
            self.unanswered
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(name.to_owned());
        }
        answer
    }

    fn roots(&self) -> &[RelPath] {
        self.repository.roots()
    }
}
