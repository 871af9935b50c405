//! One version of a subject, together with the files that its references resolve in.

use std::sync::{Arc, Mutex, PoisonError};

use super::subject::Subject;
use crate::base::finding::Finding;
use crate::base::{Location, Profile, RelPath, Source, Unreadable};
use crate::formats::{Format, Lookup, Request, Schema};
use crate::vfs::Content;

#[derive(Clone)]
pub(crate) struct Version {
    /// How reports name it: a commit, a file or a version number.
    pub(crate) label: String,
    pub(crate) path: RelPath,
    pub(crate) member: Option<String>,
    pub(crate) format: Format,
    /// Whose rules it is loaded by.
    pub(crate) profile: Profile,
    pub(crate) lookup: Arc<dyn Lookup + Send>,
}

/// A version after parsing; the error is why the registry would refuse it.
pub(crate) struct Loaded {
    pub(crate) version: Version,
    pub(crate) schema: Result<Schema, Vec<Finding>>,
}

impl Version {
    pub(crate) fn of(subject: &Subject, label: &str, lookup: Arc<dyn Lookup + Send>) -> Self {
        Self {
            label: label.to_owned(),
            path: subject.file().clone(),
            member: subject.member.clone(),
            format: subject.format,
            profile: Profile::default(),
            lookup,
        }
    }

    pub(crate) fn main(&self) -> Content {
        self.lookup.read(&self.path).unwrap_or_else(|| {
            Err(Unreadable::new(self.path.clone(), "the file does not exist".to_owned(), "check the path"))
        })
    }

    /// Where a finding about the version as a whole points.
    pub(crate) fn top(&self) -> Location {
        match self.main() {
            Ok(source) => source.at(source.line(1)),
            Err(unreadable) => unreadable.at,
        }
    }

    /// Whether the main files of both say the same, whatever the files that they reach say.
    pub(crate) fn same_main(&self, other: &Self) -> bool {
        match (self.main(), other.main()) {
            (Ok(main), Ok(other)) => main.same_text(&other),
            // One tree's file is read once, so an untouched one is the very same.
            (Err(main), Err(other)) => Arc::ptr_eq(&main.at.source, &other.at.source),
            _ => false,
        }
    }

    pub(crate) fn load_as_candidate(self) -> Loaded {
        self.load(false)
    }

    /// The registry reads versions that it holds already more leniently than new ones.
    pub(crate) fn load_as_stored(self) -> Loaded {
        self.load(true)
    }

    pub(crate) fn under(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// This version with some of its files replaced.
    pub(crate) fn edited(&self, sources: Vec<Arc<Source>>) -> Self {
        Self { lookup: Arc::new(Overlay::new(&self.lookup, sources)), ..self.clone() }
    }

    /// Every file that loading it reads, also where that fails.
    pub(crate) fn files_read(&self) -> Vec<Arc<Source>> {
        let overlay = Arc::new(Overlay::new(&self.lookup, Vec::new()));
        drop(Self { lookup: overlay.clone(), ..self.clone() }.load_as_stored());
        overlay.read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn load(self, stored: bool) -> Loaded {
        let schema = self.main().map_err(|file| vec![file.into()]).and_then(|main| {
            self.format.load(&Request {
                main: &main,
                member: self.member.as_deref(),
                lookup: &*self.lookup,
                stored,
                profile: self.profile,
            })
        });
        Loaded { version: self, schema }
    }
}

pub(crate) fn same_texts(sources: &[Arc<Source>], others: &[Arc<Source>]) -> bool {
    sources.len() == others.len()
        && sources
            .iter()
            .zip(others)
            .all(|(source, other)| Arc::ptr_eq(source, other) || source.same_text(other))
}

impl Loaded {
    /// This earlier version as `profile` reads it.
    pub(crate) fn under(self, profile: Profile) -> Self {
        if self.version.profile == profile {
            self
        } else {
            self.version.under(profile).load_as_stored()
        }
    }

    /// Whether both load, and from the same texts.
    pub(crate) fn same_files(&self, other: &Self) -> bool {
        let (Ok(schema), Ok(other)) = (&self.schema, &other.schema) else { return false };
        same_texts(schema.sources(), other.sources())
    }
}

/// Puts `sources` in place of the files at their paths, and keeps a list of what else is read.
struct Overlay {
    under: Arc<dyn Lookup + Send>,
    sources: Vec<Arc<Source>>,
    read: Mutex<Vec<Arc<Source>>>,
}

impl Overlay {
    fn new(under: &Arc<dyn Lookup + Send>, sources: Vec<Arc<Source>>) -> Self {
        Self { under: Arc::clone(under), sources, read: Mutex::default() }
    }
}

impl Lookup for Overlay {
    fn read(&self, path: &RelPath) -> Option<Content> {
        if let Some(source) = self.sources.iter().find(|source| source.path == *path) {
            return Some(Ok(Arc::clone(source)));
        }
        let content = self.under.read(path)?;
        self.read
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(content.iter().cloned());
        Some(content)
    }

    fn named(&self, key: &str) -> Vec<RelPath> {
        self.under.named(key)
    }

    fn named_below(&self, key: &str, folder: &RelPath) -> Vec<RelPath> {
        self.under.named_below(key, folder)
    }

    fn defining(&self, key: &str) -> Vec<RelPath> {
        self.under.defining(key)
    }

    fn defining_near(&self, from: &RelPath, key: &str) -> Vec<RelPath> {
        self.under.defining_near(from, key)
    }

    fn pinned(&self, from: &RelPath, name: &str) -> Option<RelPath> {
        self.under.pinned(from, name)
    }

    fn has_pins(&self) -> bool {
        self.under.has_pins()
    }

    fn external(&self, name: &str) -> Option<RelPath> {
        self.under.external(name)
    }

    fn roots(&self) -> &[RelPath] {
        self.under.roots()
    }
}
