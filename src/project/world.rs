//! Which files of a tree are schemas, and under which settings.

use std::sync::Arc;

use super::{Resolver, Version};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::{Location, RelPath, Root};
use crate::formats::Format;
use crate::project::config::buf::{self, Buf};
use crate::project::config::{self, Config, Settings};
use crate::vfs::{Content, Tree, possible_formats, telling_format};

/// One schema that evolves on its own: a file, or one record of an IDL file.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) name: String,
    pub(crate) path: RelPath,
    pub(crate) member: Option<String>,
    pub(crate) format: Format,
    pub(crate) settings: Settings,
}

pub(crate) enum Skip {
    Excluded(Location),
    NotASchema,
    Unreadable(String),
    Symlink,
    Ignored,
}

impl Skip {
    pub(crate) fn describe(&self, root: &Root) -> String {
        match self {
            Self::Excluded(at) => format!("excluded by {}:{}", root.show(&at.source.path), at.line()),
            Self::NotASchema => "its content is not a schema".to_owned(),
            Self::Unreadable(reason) => reason.clone(),
            Self::Symlink => "a symbolic link".to_owned(),
            Self::Ignored => "ignored by git".to_owned(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct World {
    pub(crate) tree: Tree,
    /// Deepest first, so that the first one above a file is its nearest.
    pub(crate) configs: Arc<[Arc<Config>]>,
    bufs: Arc<[Buf]>,
}

impl Subject {
    pub(crate) fn new(path: RelPath, member: Option<String>, format: Format, settings: Settings) -> Self {
        let name = match (settings.subject(), &member, &settings.series) {
            (Some(name), ..) => name,
            (None, Some(member), _) => member.clone(),
            (None, None, Some(own)) => series_name(&own.series),
            (None, None, None) => stem(&path).to_owned(),
        };
        Self { name, path, member, format, settings }
    }

    /// The file name without its extension, and without `.schema` before that.
    pub(crate) fn stem(&self) -> &str {
        stem(&self.path)
    }
}

impl World {
    pub(crate) fn new(tree: Tree) -> Result<Self> {
        let (mut configs, mut bufs) = (Vec::new(), Vec::new());
        for path in tree.paths(is_settings_file) {
            let Some(source) = tree.read(&path).transpose()? else { continue };
            if path.file_name() == config::FILE_NAME {
                configs.push(Config::parse(&source)?)
            } else {
                bufs.push(Buf::parse(&source)?)
            }
        }
        configs.sort_by_key(|config| std::cmp::Reverse(config.folder.as_str().len()));
        bufs.sort_by_key(|buf| std::cmp::Reverse(buf.folder.as_str().len()));
        Ok(Self { tree, configs: configs.into(), bufs: bufs.into() })
    }

    /// Another version of the files under the same settings.
    pub(crate) fn with_tree(&self, tree: Tree) -> Self {
        Self { tree, ..self.clone() }
    }

    pub(crate) fn settings(&self, path: &RelPath) -> Settings {
        self.config(path).map(|config| config.settings(path)).unwrap_or_default()
    }

    pub(crate) fn exclusion(&self, path: &RelPath) -> Option<&Location> {
        let by_buf = || {
            self.bufs
                .iter()
                .filter(|_| path.has_extension("proto"))
                .find_map(|buf| buf.exclusion(path))
        };
        self.config(path).and_then(|config| config.exclusion(path)).or_else(by_buf)
    }

    /// Whether the file's name or the config makes it worth reading.
    pub(crate) fn may_be_schema(&self, path: &RelPath) -> bool {
        // An Avro protocol is no subject, but IDL may import its types.
        !possible_formats(path).is_empty() || path.has_extension("avpr") || self.settings(path).named
    }

    /// The subjects in one file. `was` is the format that it had before, which it keeps when it no longer parses.
    pub(crate) fn classify(&self, path: &RelPath, was: Option<Format>) -> Result<Vec<Subject>, Skip> {
        let file = self
            .tree
            .file(path)
            .filter(|_| !is_settings_file(path))
            .ok_or(Skip::NotASchema)?;
        let settings = self.settings(path);
        if possible_formats(path).is_empty() && !settings.named {
            return Err(Skip::NotASchema);
        }
        if let Some(at) = self.exclusion(path) {
            return Err(Skip::Excluded(at.clone()));
        }
        let content = || self.tree.storage.read(file);
        let stated = settings
            .keys
            .format
            .as_ref()
            .map(|set| set.value)
            .or_else(|| telling_format(path));
        let format = stated.or_else(|| recognise(path, content(), settings.named)).or(was);
        let format = format
            .or(settings.named.then_some(Format::Json))
            .ok_or_else(|| match content() {
                Ok(_) => Skip::NotASchema,
                Err(file) => Skip::Unreadable(file.reason.clone()),
            })?;
        let members = if path.has_extension("avdl") {
            &self.tree.storage.outline(file, format).members[..]
        } else {
            &[]
        };
        let subject = |member: Option<&String>| Subject::new(path.clone(), member.cloned(), format, settings.clone());
        Ok(if members.is_empty() {
            vec![subject(None)]
        } else {
            members.iter().map(Some).map(subject).collect()
        })
    }

    /// The subjects of the files that are `wanted`, sorted by path.
    pub(crate) fn subjects(&self, wanted: impl Fn(&RelPath) -> bool) -> Vec<Subject> {
        let paths = self.tree.paths(|path| wanted(path) && self.may_be_schema(path));
        parallel::map(&paths, |path| self.classify(path, None))
            .into_iter()
            .flatten()
            .flatten()
            .collect()
    }

    pub(super) fn has_subject(&self, wanted: impl Fn(&RelPath) -> bool) -> bool {
        let is_subject = |path: &RelPath| wanted(path) && self.classify(path, None).is_ok();
        // Files that need no reading come first.
        self.tree.any_path(|path| telling_format(path).is_some() && is_subject(path)) || self.tree.any_path(is_subject)
    }

    pub(super) fn skipped(&self, wanted: impl Fn(&RelPath) -> bool) -> Vec<(RelPath, Skip)> {
        let notable = |path: &RelPath| wanted(path) && could_be_schema(path) && !is_settings_file(path);
        let files =
            parallel::map(self.tree.paths(notable), |path| self.classify(&path, None).err().map(|why| (path, why)));
        let links = self
            .tree
            .symlinks()
            .into_iter()
            .filter(notable)
            .map(|path| (path, Skip::Symlink));
        files.into_iter().flatten().chain(links).collect()
    }

    /// A note for each `[[subjects]]` entry that applies to nothing, as a mistyped one does.
    pub(crate) fn idle_entries(&self) -> Vec<String> {
        let idle = self
            .configs
            .iter()
            .flat_map(|config| config.idle_entries(|wanted| self.tree.any_path(wanted)));
        idle.map(|at| {
            format!("a glob at {}:{} matches no file", self.tree.storage.root.show(&at.source.path), at.line())
        })
        .collect()
    }

    /// The subject as this tree has it.
    pub(crate) fn version(&self, subject: &Subject, label: &str) -> Version {
        let config = self.config(&subject.path).cloned();
        let mut roots = config.as_ref().map(|config| config.import_roots.clone()).unwrap_or_default();
        let bufs = self
            .bufs
            .iter()
            .filter(|buf| subject.format == Format::Protobuf && subject.path.below(&buf.folder).is_some());
        let mut modules: Vec<RelPath> = bufs.flat_map(|buf| buf.roots.iter().cloned()).collect();
        modules.sort_by_key(|root| subject.path.below(root).is_none());
        roots.extend(modules);
        Version::of(
            subject,
            label,
            Arc::new(Resolver { tree: self.tree.clone(), format: subject.format, roots, config }),
        )
    }

    fn config(&self, path: &RelPath) -> Option<&Arc<Config>> {
        self.configs.iter().find(|config| path.below(&config.folder).is_some())
    }
}

/// The format that the content shows. A file that is `named` as a schema may hold any.
pub(crate) fn recognise(path: &RelPath, content: &Content, named: bool) -> Option<Format> {
    let source = content.as_ref().ok()?;
    let formats = if named && possible_formats(path).is_empty() {
        &Format::ALL
    } else {
        possible_formats(path)
    };
    formats.iter().copied().find(|format| format.recognises(source))
}

/// Worth a line when it is skipped, as a Makefile is not.
pub(super) fn could_be_schema(path: &RelPath) -> bool {
    path.extension().is_some() && !possible_formats(path).is_empty()
}

pub(crate) fn is_settings_file(path: &RelPath) -> bool {
    path.file_name() == config::FILE_NAME || buf::FILE_NAMES.contains(&path.file_name())
}

fn stem(path: &RelPath) -> &str {
    let name = path.file_name();
    let extension = path
        .extension()
        .filter(|extension| !extension.bytes().all(|digit| digit.is_ascii_digit()));
    let stem = extension.map_or(name, |extension| &name[..name.len() - extension.len() - 1]);
    stem.strip_suffix(".schema").unwrap_or(stem)
}

/// `order` for `events/order/v{version}` and for `events/order.v{version}.schema`.
fn series_name(series: &str) -> String {
    let bare = series
        .replace("v{version}", "")
        .replace("V{version}", "")
        .replace("{version}", "");
    let words = bare
        .rsplit('/')
        .map(|part| part.trim_end_matches(".schema").trim_matches(['.', '-', '_']));
    words.into_iter().find(|word| !word.is_empty()).unwrap_or("schema").to_owned()
}
