//! Resolves the references of one subject in one tree.

use std::sync::Arc;

use super::config::Config;
use super::configs::Configs;
use crate::base::RelPath;
use crate::formats::{Format, Lookup};
use crate::vfs::{Content, Link, Tree, telling_format};

pub(super) struct Resolver {
    pub(super) tree: Tree,
    pub(super) format: Format,
    pub(super) roots: Vec<RelPath>,
    pub(super) configs: Arc<Configs>,
    /// The subject's own.
    pub(super) config: Option<Arc<Config>>,
}

impl Resolver {
    fn is_excluded(&self, path: &RelPath) -> bool {
        self.config.as_ref().is_some_and(|config| config.exclusion(path).is_some())
    }

    /// What `find` gives among the git-ignored files that the config points to.
    fn among_ignored<T: Default>(&self, find: impl FnOnce(Tree) -> T) -> T {
        match &self.config {
            Some(config) if !config.import_roots.is_empty() || !config.references.is_empty() => {
                find(self.configs.ignored_files(config, &self.tree))
            }
            _ => T::default(),
        }
    }

    /// A name that nothing defines may be in a schema that a sparse clone lacks. Then the run cannot go on.
    fn require_all_schemas(&self) {
        let schemas = self
            .tree
            .indexed(self.format)
            .filter(|file| telling_format(&file.path).is_some());
        for file in schemas.filter(|file| file.lack().is_some()) {
            let _ = self.tree.storage.read(file);
        }
    }
}

impl Lookup for Resolver {
    fn read(&self, path: &RelPath) -> Option<Content> {
        let content = self.tree.read_reference(path);
        let is_pointed_to = |config: &Arc<Config>| {
            config.import_roots.iter().any(|root| path.below(root).is_some())
                || config.references.values().any(|pinned| pinned == path)
        };
        if content.is_none()
            && self.config.as_ref().is_some_and(is_pointed_to)
            && self.tree.storage.root.on_disk(path).is_file()
        {
            return self.among_ignored(|ignored| ignored.read(path));
        }
        content
    }

    fn defining_near(&self, from: &RelPath, key: &str) -> Vec<RelPath> {
        for folder in from.ancestors() {
            let mut paths = self.tree.linked_below(self.format, Link::Defines, &[key], &folder);
            paths.retain(|path| !self.is_excluded(path));
            if !paths.is_empty() {
                return paths;
            }
        }
        self.defining(key)
    }

    fn named(&self, key: &str) -> Vec<RelPath> {
        self.tree.named(key)
    }

    fn named_below(&self, key: &str, folder: &RelPath) -> Vec<RelPath> {
        self.tree.named_below(key, folder)
    }

    /// Excluded files, such as vendored ones, can be referred to, but give way to the team's own.
    fn defining(&self, key: &str) -> Vec<RelPath> {
        let paths = self.tree.linked(self.format, Link::Defines, &[key]);
        let (excluded, included): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| self.is_excluded(path));
        if !included.is_empty() {
            return included;
        }
        if !excluded.is_empty() {
            return excluded;
        }
        if self.tree.storage.lacks_files() {
            self.require_all_schemas();
        }
        let defining_in = |tree: Tree| tree.linked(self.format, Link::Defines, &[key]);
        let mut paths = self.among_ignored(defining_in);
        // JSON Schema asks for ids that it goes on to find by path, which must not need every submodule.
        if self.format == Format::Avro {
            paths.extend(self.tree.submodules().into_iter().flat_map(defining_in));
        }
        paths
    }

    fn pinned(&self, _from: &RelPath, name: &str) -> Option<RelPath> {
        let path = self.config.as_ref()?.references.get(name)?;
        // An earlier tree may lack the file that a later config names.
        self.read(path).map(|_| path.clone())
    }

    fn has_pins(&self) -> bool {
        self.config.as_ref().is_some_and(|config| !config.references.is_empty())
    }

    fn roots(&self) -> &[RelPath] {
        &self.roots
    }
}
