//! One tree under its own settings: which of its files are schemas, and what they are called.

use std::sync::Arc;

use super::config::{Config, Located, Settings};
use super::configs::{Configs, is_settings_file};
use super::naming::{Names, is_named_by_record, may_have_certain_name};
use super::resolver::Resolver;
use super::sniff::{Skip, recognise};
use super::subject::Subject;
use super::version::{Loaded, Version};
use crate::base::error::Result;
use crate::base::{Location, RelPath, Source, parallel};
use crate::formats::asyncapi::{self, Api, Kind, Payload};
use crate::formats::{Format, Schema};
use crate::vfs::{Tree, has_schema_extension, may_hold_members, possible_formats, telling_format};

#[derive(Clone)]
pub(crate) struct World {
    pub(crate) tree: Tree,
    pub(crate) configs: Arc<Configs>,
    /// The paths on the command line, sorted. A file among them is read whatever its extension.
    named: Arc<[RelPath]>,
}

impl World {
    pub(super) fn new(tree: Tree, named: Arc<[RelPath]>) -> Result<Self> {
        Ok(Self { configs: Arc::new(Configs::read(&tree)?), tree, named })
    }

    pub(super) fn without_settings(tree: Tree) -> Self {
        Self { tree, configs: Arc::default(), named: Arc::default() }
    }

    /// Another version of the files under the same settings.
    pub(crate) fn with_tree(&self, tree: Tree) -> Self {
        Self { tree, ..self.clone() }
    }

    /// An earlier version of the files under its own settings, or under these if its own are broken: mending a
    /// config must not be blocked.
    pub(crate) fn earlier(&self, tree: Tree) -> Self {
        Self::new(tree.clone(), Arc::clone(&self.named)).unwrap_or_else(|_| self.with_tree(tree))
    }

    pub(crate) fn settings(&self, path: &RelPath) -> Settings {
        self.configs
            .nearest(path)
            .map(|config| config.settings(path))
            .unwrap_or_default()
    }

    pub(crate) fn exclusion(&self, path: &RelPath) -> Option<&Location> {
        self.configs.exclusion(path)
    }

    /// False for a file that is excluded, ignored by git or in a submodule: it is not this team's to change. False
    /// too outside the paths on the command line.
    pub(crate) fn is_editable(&self, path: &RelPath) -> bool {
        let is_in_scope = self.named.is_empty() || self.named.iter().any(|named| path.below(named).is_some());
        is_in_scope && self.tree.file(path).is_some() && self.exclusion(path).is_none()
    }

    /// Whether a path on the command line lies in `folder` or holds it. With no paths, every folder is of concern.
    pub(crate) fn concerns(&self, folder: &RelPath) -> bool {
        self.named.is_empty()
            || self
                .named
                .iter()
                .any(|named| named.below(folder).is_some() || folder.below(named).is_some())
    }

    pub(crate) fn is_on_command_line(&self, path: &RelPath) -> bool {
        self.named.binary_search(path).is_ok()
    }

    /// Whether the file's name, the config or the command line makes it worth reading.
    pub(crate) fn may_be_schema(&self, path: &RelPath) -> bool {
        if !possible_formats(path).is_empty() || self.is_on_command_line(path) {
            return !is_settings_file(path);
        }
        let config = self.configs.nearest(path).filter(|config| config.may_name_any_file());
        config.is_some_and(|config| config.settings(path).named) && !is_settings_file(path)
    }

    /// The subjects in one file. `was` is the format that it had before, which it keeps when it no longer parses.
    pub(crate) fn classify(&self, path: &RelPath, was: Option<Format>) -> Result<Vec<Subject>, Skip> {
        if !self.may_be_schema(path) {
            return Err(Skip::NotASchema);
        }
        if let Some(at) = self.exclusion(path) {
            return Err(Skip::Excluded(at.clone()));
        }
        // A consumer's schema is judged against its subject, and has a history of its own only if the config says so.
        if let Some(consumer) = self.configs.consumer_of(path)
            && !self.settings(path).named
        {
            return Err(Skip::Contract(consumer.clone()));
        }
        self.read_as_subjects(path, was)
    }

    /// Like [`Self::classify`], even if the file is excluded or has an extension of its own.
    pub(crate) fn read_as_subjects(&self, path: &RelPath, was: Option<Format>) -> Result<Vec<Subject>, Skip> {
        let Some(file) = self.tree.file(path) else {
            return Err(if self.tree.is_symlink(path) { Skip::BrokenLink } else { Skip::NotASchema });
        };
        let settings = self.settings(path);
        let content = || self.tree.storage.peek(file);
        let link_target = (file.path != *path).then(|| file.path.clone());
        if telling_format(path).is_none()
            && let Ok(source) = content()
            && asyncapi::kind_of(source)
                .is_some_and(|kind| kind != Kind::PossibleMessage || settings.named || was.is_some())
        {
            return self.payloads(path, source, link_target, settings);
        }
        let stated = settings
            .keys
            .format
            .as_ref()
            .map(|format| format.value)
            .or_else(|| telling_format(path));
        let format = match stated.or_else(|| recognise(path, content())).or(was) {
            Some(format) => format,
            None => match Skip::of(path, content()) {
                skip if settings.named => skip.resembles().unwrap_or(Format::Json),
                skip => return Err(skip),
            },
        };
        let subject = |member: Option<&String>| Subject {
            link_target: link_target.clone(),
            ..Subject::new(path.clone(), member.cloned(), format, settings.clone())
        };
        let members = if may_hold_members(&file.path) {
            &self.tree.storage.outline(file, format).members[..]
        } else {
            &[]
        };
        Ok(if members.is_empty() {
            vec![subject(None)]
        } else {
            members.iter().map(Some).map(subject).collect()
        })
    }

    /// One subject for each of the file's payloads, in their order.
    fn payloads(
        &self,
        path: &RelPath,
        source: &Arc<Source>,
        link_target: Option<RelPath>,
        settings: Settings,
    ) -> Result<Vec<Subject>, Skip> {
        let api = self.api(path, source);
        if api.payloads.is_empty() {
            return Err(Skip::NoPayload);
        }
        let subject = |payload: &Payload| Subject {
            link_target: link_target.clone(),
            ..Subject::of_payload(path, payload, &settings)
        };
        Ok(api.payloads.iter().map(subject).collect())
    }

    pub(crate) fn api(&self, path: &RelPath, source: &Arc<Source>) -> Arc<Api> {
        Api::of(
            source,
            &*self
                .version(&Subject::new(path.clone(), None, Format::Json, Settings::default()), "")
                .lookup,
        )
    }

    /// The paths that are `wanted` and may be schemas, through linked folders too, sorted.
    pub(crate) fn schema_paths(&self, wanted: impl Fn(&RelPath) -> bool) -> Vec<RelPath> {
        let is_candidate = |path: &RelPath| wanted(path) && self.may_be_schema(path);
        let mut paths = self.tree.paths(is_candidate);
        paths.extend(self.tree.aliases().into_iter().map(|alias| alias.path).filter(is_candidate));
        paths.sort();
        paths.dedup();
        paths
    }

    /// The subjects of the files that are `wanted`, sorted by path. A file that has several paths is there once.
    pub(crate) fn subjects(&self, wanted: impl Fn(&RelPath) -> bool) -> Vec<Subject> {
        let by_file = parallel::map_quick(self.schema_paths(wanted), |path| self.classify(&path, None));
        by_file
            .into_iter()
            .flatten()
            .flatten()
            .filter(|subject| !self.is_double(subject))
            .collect()
    }

    /// Whether the subject is only a link to another one, and asks nothing more than that one does.
    pub(crate) fn is_double(&self, subject: &Subject) -> bool {
        let Some(target) = &subject.link_target else { return false };
        let originals = self.classify(target, None).unwrap_or_default();
        let Some(original) = originals.iter().find(|original| original.member == subject.member) else { return false };
        let name = self.certain_name(subject);
        original.settings.guards_as_well_as(&subject.settings)
            && (name.is_none() || name == self.certain_name(original))
    }

    /// A consumer's contract counts too, since it is judged against a subject.
    pub(super) fn has_subject(&self, wanted: impl Fn(&RelPath) -> bool) -> bool {
        let is_subject =
            |path: &RelPath| wanted(path) && matches!(self.classify(path, None), Ok(_) | Err(Skip::Contract(_)));
        // Files that need no reading come first.
        self.tree.any_path(|path| telling_format(path).is_some() && is_subject(path)) || self.tree.any_path(is_subject)
    }

    /// The files that could have been subjects, and why they are not.
    pub(super) fn skipped(&self, wanted: impl Fn(&RelPath) -> bool) -> Vec<(RelPath, Skip)> {
        let mut paths = self.tree.paths(|path| wanted(path) && self.may_be_schema(path));
        let is_broken = |link: &RelPath| wanted(link) && has_schema_extension(link) && self.tree.file(link).is_none();
        paths.extend(self.tree.symlinks().into_iter().filter(is_broken));
        let reason = |path: RelPath| match self.classify(&path, None) {
            Ok(subjects) if subjects.iter().all(|subject| self.is_double(subject)) => {
                Some((path, Skip::LinkTo(subjects.first()?.file().clone())))
            }
            Err(skip) if has_schema_extension(&path) || self.is_on_command_line(&path) || skip.looks_like_schema() => {
                Some((path, skip))
            }
            _ => None,
        };
        parallel::map_quick(paths, reason).into_iter().flatten().collect()
    }

    /// The `[[subjects]]` globs that match no file, of the configs whose folders are `wanted`.
    pub(crate) fn unused_globs(&self, wanted: impl Fn(&RelPath) -> bool) -> Vec<(&Config, Located<&str>)> {
        let mut configs = self.configs.all();
        configs.retain(|config| config.has_entries() && wanted(&config.folder));
        if configs.is_empty() {
            return Vec::new();
        }
        let mut paths = self.tree.paths(|_| true);
        paths.extend(self.tree.aliases().into_iter().map(|alias| alias.path));
        paths.sort();
        let mut unused = Vec::new();
        for config in configs {
            let prefix = if config.folder.is_root() {
                String::new()
            } else {
                format!("{}/", config.folder)
            };
            let from_folder = &paths[paths.partition_point(|path| path.as_str() < prefix.as_str())..];
            let below = from_folder.iter().take_while(|path| path.as_str().starts_with(&prefix));
            unused.extend(config.unused_globs(below).into_iter().map(|glob| (&**config, glob)));
        }
        unused
    }

    /// The name that the config, a naming strategy or a `-key` or `-value` file name gives the subject.
    pub(crate) fn certain_name(&self, subject: &Subject) -> Option<String> {
        if !may_have_certain_name(subject) {
            return None;
        }
        let version = self.version(subject, "");
        let schema = if is_named_by_record(subject) && subject.member.is_none() {
            version.clone().load_as_stored().schema.ok()
        } else {
            None
        };
        Names::of(subject, &version, schema.as_ref()).certain
    }

    /// The subject as this tree has it.
    pub(crate) fn version(&self, subject: &Subject, label: &str) -> Version {
        let resolver = Resolver {
            tree: self.tree.clone(),
            format: subject.format,
            roots: self.configs.import_roots(&subject.path, subject.format),
            configs: Arc::clone(&self.configs),
            config: self.configs.nearest(&subject.path).cloned(),
        };
        let version = Version::of(subject, label, Arc::new(resolver));
        version.under(subject.settings.profile().unwrap_or_default())
    }

    /// An earlier version under its own settings, or under those of `later` if they resolve more of it.
    pub(crate) fn load_earlier(&self, subject: &Subject, label: &str, later: &Self) -> Loaded {
        let loaded = self.version(subject, label).load_as_stored();
        if Arc::ptr_eq(&self.configs, &later.configs) {
            return loaded;
        }
        let faults = |loaded: &Loaded| {
            loaded
                .schema
                .as_ref()
                .map_or(usize::MAX, |schema| Schema::refusals(schema).len())
        };
        let own_faults = faults(&loaded);
        if own_faults == 0 {
            return loaded;
        }
        let mended = later.with_tree(self.tree.clone()).version(subject, label).load_as_stored();
        if faults(&mended) < own_faults { mended } else { loaded }
    }
}
