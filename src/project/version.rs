//! One version of a subject, together with the files that its references resolve in.

use std::sync::Arc;

use super::Subject;
use crate::base::finding::Finding;
use crate::base::{Profile, RelPath, Source, Unreadable};
use crate::formats::{Format, Lookup, Request, Schema};
use crate::project::config::Config;
use crate::vfs::{Content, Link, Tree};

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
        let Subject { path, member, format, .. } = subject;
        Self {
            label: label.to_owned(),
            path: path.clone(),
            member: member.clone(),
            format: *format,
            profile: Profile::default(),
            lookup,
        }
    }

    pub(crate) fn main(&self) -> Content {
        self.lookup.read(&self.path).unwrap_or_else(|| {
            Err(Unreadable::new(self.path.clone(), "the file does not exist".to_owned(), "check the path"))
        })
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
        Self { lookup: Arc::new(Overlay { under: Arc::clone(&self.lookup), sources }), ..self.clone() }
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

impl Loaded {
    /// This earlier version as `profile` reads it.
    pub(crate) fn under(self, profile: Profile) -> Self {
        if self.version.profile == profile {
            self
        } else {
            self.version.under(profile).load_as_stored()
        }
    }

    /// Whether both are made of the same texts, or fail to load for the same reasons.
    pub(crate) fn same_files(&self, other: &Self) -> bool {
        match (&self.schema, &other.schema) {
            (Ok(ours), Ok(theirs)) => {
                let (ours, theirs) = (ours.sources(), theirs.sources());
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| ours.same_text(theirs))
            }
            (Err(ours), Err(theirs)) => {
                let mains = self.version.main().ok().zip(other.version.main().ok());
                mains.is_some_and(|(ours, theirs)| ours.same_text(&theirs))
                    && ours
                        .iter()
                        .map(|found| &found.message)
                        .eq(theirs.iter().map(|found| &found.message))
            }
            _ => false,
        }
    }
}

/// Resolves references in one tree.
pub(crate) struct Resolver {
    pub(crate) tree: Tree,
    pub(crate) format: Format,
    pub(crate) roots: Vec<RelPath>,
    pub(crate) config: Option<Arc<Config>>,
}

impl Resolver {
    /// Excluded files, such as vendored ones, can be referred to, but give way to the team's own.
    fn preferring_included(&self, paths: Vec<RelPath>) -> Vec<RelPath> {
        let excluded = |path: &RelPath| self.config.as_ref().is_some_and(|config| config.exclusion(path).is_some());
        let included: Vec<RelPath> = paths.iter().filter(|path| !excluded(path)).cloned().collect();
        if included.is_empty() { paths } else { included }
    }
}

impl Lookup for Resolver {
    fn read(&self, path: &RelPath) -> Option<Content> {
        self.tree.read_reference(path)
    }

    fn named(&self, key: &str) -> Vec<RelPath> {
        self.tree.named(key)
    }

    fn defining(&self, key: &str) -> Vec<RelPath> {
        self.preferring_included(self.tree.linked(self.format, Link::Defines, &[key]))
    }

    fn pinned(&self, _from: &RelPath, name: &str) -> Option<RelPath> {
        // An earlier tree may lack the file that today's config names.
        self.config
            .as_ref()?
            .references
            .get(name)
            .filter(|path| self.read(path).is_some())
            .cloned()
    }

    fn roots(&self) -> &[RelPath] {
        &self.roots
    }
}

struct Overlay {
    under: Arc<dyn Lookup + Send>,
    sources: Vec<Arc<Source>>,
}

impl Lookup for Overlay {
    fn read(&self, path: &RelPath) -> Option<Content> {
        self.sources
            .iter()
            .find(|source| source.path == *path)
            .cloned()
            .map(Ok)
            .or_else(|| self.under.read(path))
    }

    fn named(&self, key: &str) -> Vec<RelPath> {
        self.under.named(key)
    }

    fn defining(&self, key: &str) -> Vec<RelPath> {
        self.under.defining(key)
    }

    fn pinned(&self, from: &RelPath, name: &str) -> Option<RelPath> {
        self.under.pinned(from, name)
    }

    fn external(&self, name: &str) -> Option<RelPath> {
        self.under.external(name)
    }

    fn roots(&self) -> &[RelPath] {
        self.under.roots()
    }
}
