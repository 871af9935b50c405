//! All the settings files of one tree.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::config::buf::{self, Buf};
use super::config::{self, Config};
use crate::base::error::{Error, Result};
use crate::base::{Location, RelPath, Source};
use crate::formats::Format;
use crate::vfs::Tree;

#[derive(Default)]
pub(crate) struct Configs {
    /// Both by the folder that they govern.
    configs: HashMap<Box<str>, Arc<Config>>,
    bufs: HashMap<Box<str>, Vec<Buf>>,
    /// The reader schemas and pacts of consumers, each with the first consumer that names it.
    contracts: HashMap<RelPath, String>,
    /// The git-ignored files that each config makes reachable, listed on first need.
    ignored: Mutex<HashMap<RelPath, Tree>>,
}

pub(crate) fn is_settings_file(path: &RelPath) -> bool {
    path.file_name() == config::FILE_NAME || buf::FILE_NAMES.contains(&path.file_name())
}

impl Configs {
    /// A broken file is an error unless it governs nothing: it is excluded, or no file of its kind lies below it.
    pub(super) fn read(tree: &Tree) -> Result<Self> {
        let mut paths = tree.paths(is_settings_file);
        paths.extend(
            tree.symlinks()
                .into_iter()
                .filter(|link| is_settings_file(link) && tree.file(link).is_none()),
        );
        // Outer configs come first, since they can exclude the others.
        paths.sort_by_key(|path| (path.file_name() != config::FILE_NAME, path.parts().count()));
        let mut all = Self::default();
        for path in paths {
            if let Err(error) = all.add(tree, &path)
                && all.governs_anything(tree, &path)
            {
                return Err(error);
            }
        }
        let configs: Vec<Arc<Config>> = all.with_consumers().into_iter().cloned().collect();
        for consumer in configs.iter().flat_map(|config| &config.consumers) {
            if let Some(file) = consumer.file() {
                all.contracts.entry(file.clone()).or_insert_with(|| consumer.name.value.clone());
            }
        }
        Ok(all)
    }

    fn add(&mut self, tree: &Tree, path: &RelPath) -> Result<()> {
        let (source, folder) = (read_settings_file(tree, path)?, path.folder());
        if path.file_name() == config::FILE_NAME {
            self.configs.insert(folder.as_str().into(), Config::parse(&source, folder)?);
        } else {
            let buf = Buf::parse(&source, &folder)?;
            self.bufs.entry(folder.as_str().into()).or_default().push(buf);
        }
        Ok(())
    }

    fn governs_anything(&self, tree: &Tree, path: &RelPath) -> bool {
        let (folder, is_config) = (path.folder(), path.file_name() == config::FILE_NAME);
        if is_config {
            return self.exclusion(path).is_none();
        }
        let is_governed = |file: &RelPath| {
            let is_here = || tree.file(file).is_some_and(|file| tree.storage.peek(file).is_ok());
            file.has_extension("proto") && file.below(&folder).is_some() && self.exclusion(file).is_none() && is_here()
        };
        tree.any_path(is_governed)
    }

    /// Sorted by folder.
    pub(crate) fn all(&self) -> Vec<&Arc<Config>> {
        let mut all: Vec<_> = self.configs.values().collect();
        all.sort_by_key(|config| &config.folder);
        all
    }

    /// Sorted by folder. An excluded config declares none.
    pub(crate) fn with_consumers(&self) -> Vec<&Arc<Config>> {
        let is_excluded = |config: &Config| {
            let file = &config.file.source.path;
            self.configs
                .values()
                .any(|outer| outer.folder != config.folder && outer.exclusion(file).is_some())
        };
        let mut configs: Vec<_> = self
            .configs
            .values()
            .filter(|config| !config.consumers.is_empty() && !is_excluded(config))
            .collect();
        configs.sort_by_key(|config| &config.folder);
        configs
    }

    /// The consumer whose reader schema or pact the file is.
    pub(super) fn consumer_of(&self, path: &RelPath) -> Option<&String> {
        self.contracts.get(path)
    }

    pub(crate) fn flip_directions(&self) -> bool {
        self.configs.values().any(|config| config.flips_directions())
    }

    /// The one at or above the file.
    pub(crate) fn nearest(&self, path: &RelPath) -> Option<&Arc<Config>> {
        if self.configs.is_empty() {
            return None;
        }
        path.folders().find_map(|folder| self.configs.get(folder))
    }

    pub(crate) fn exclusion(&self, path: &RelPath) -> Option<&Location> {
        let by_config = self.nearest(path).and_then(|config| config.exclusion(path));
        if by_config.is_some() || !path.has_extension("proto") {
            return by_config;
        }
        self.bufs_above(path).find_map(|buf| buf.exclusion(path))
    }

    /// Where the imports of the file at `path` are looked for, in order.
    pub(crate) fn import_roots(&self, path: &RelPath, format: Format) -> Vec<RelPath> {
        let mut roots = self.nearest(path).map(|config| config.import_roots.clone()).unwrap_or_default();
        if format == Format::Protobuf {
            let mut modules: Vec<&RelPath> = self.bufs_above(path).flat_map(|buf| &buf.roots).collect();
            modules.sort_by_key(|root| path.below(root).is_none());
            roots.extend(modules.into_iter().cloned());
        }
        roots
    }

    /// The git-ignored files below the config's import roots, and those that its `[references]` name.
    pub(super) fn ignored_files(&self, config: &Config, tree: &Tree) -> Tree {
        let mut known = self.ignored.lock().unwrap_or_else(PoisonError::into_inner);
        let list = || {
            let unlisted = config.references.values().filter(|path| tree.file(path).is_none());
            let paths: Vec<RelPath> = config.import_roots.iter().chain(unlisted).cloned().collect();
            Tree::of_ignored(&tree.storage, &paths)
        };
        known.entry(config.folder.clone()).or_insert_with(list).clone()
    }

    /// Nearest first.
    fn bufs_above<'a>(&'a self, path: &RelPath) -> impl Iterator<Item = &'a Buf> {
        path.folders().filter_map(|folder| self.bufs.get(folder)).flatten()
    }
}

fn read_settings_file(tree: &Tree, path: &RelPath) -> Result<Arc<Source>> {
    let Some(file) = tree.file(path) else {
        let message = format!("{} is a symbolic link to no file of the repository", tree.storage.root.show(path));
        return Err(Error::config(message).help("link to a committed file, or put a copy in its place"));
    };
    match tree.storage.peek(file) {
        Ok(source) => Ok(Arc::clone(source)),
        Err(unreadable) => Err(file.lack().unwrap_or_else(|| unreadable.clone().into())),
    }
}
