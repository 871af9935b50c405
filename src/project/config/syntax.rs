//! The config as it is written, and its checks.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::consumers::{WrittenConsumer, require_distinct};
use super::levels::Levels;
use super::pattern::Pattern;
use super::toml_file;
use super::{Config, Keys, Located, Naming, Role};
use crate::base::error::{Error, Result};
use crate::base::mode::{JsonPolicy, Mode};
use crate::base::{Profile, RelPath, Source, Span};
use crate::formats::Format;
use crate::rules::Level;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    mode: Option<Spanned<Mode>>,
    json_policy: Option<Spanned<JsonPolicy>>,
    profile: Option<Spanned<Profile>>,
    since: Option<Spanned<String>>,
    naming: Option<Spanned<Naming>>,
    role: Option<Spanned<Role>>,
    exclude: Vec<Spanned<String>>,
    import_roots: Vec<Spanned<String>>,
    references: BTreeMap<String, Spanned<String>>,
    subjects: Vec<WrittenEntry>,
    consumers: Vec<WrittenConsumer>,
    deny_warnings: Option<Spanned<bool>>,
    rules: WrittenLevels,
}

type WrittenLevels = BTreeMap<Spanned<String>, Spanned<Level>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct WrittenEntry {
    files: Spanned<Globs>,
    mode: Option<Spanned<Mode>>,
    json_policy: Option<Spanned<JsonPolicy>>,
    profile: Option<Spanned<Profile>>,
    since: Option<Spanned<String>>,
    format: Option<Spanned<Format>>,
    subject: Option<Spanned<String>>,
    topic: Option<Spanned<String>>,
    samples: Option<Spanned<Globs>>,
    flip_direction: Option<Spanned<bool>>,
    metadata: Option<Spanned<BTreeMap<String, String>>>,
    naming: Option<Spanned<Naming>>,
    role: Option<Spanned<Role>>,
    deny_warnings: Option<Spanned<bool>>,
    #[serde(default)]
    rules: WrittenLevels,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "this key takes a glob or a list of globs")]
enum Globs {
    One(String),
    Several(Vec<String>),
}

impl Globs {
    fn into_list(self) -> Vec<String> {
        match self {
            Self::One(glob) => vec![glob],
            Self::Several(globs) => globs,
        }
    }
}

impl Config {
    /// `folder` is the one that it governs, which for a linked config is the link's.
    pub(crate) fn parse(source: &Arc<Source>, folder: RelPath) -> Result<Arc<Self>> {
        let written: Written = toml_file::parse(source)?;
        let reader = Reader { source, folder };
        let mapping = |(name, file)| Ok((name, reader.path(file)?));
        let entries: Vec<_> = written
            .subjects
            .into_iter()
            .map(|entry| reader.entry(entry))
            .collect::<Result<_>>()?;
        let consumer = |written: WrittenConsumer| {
            written.check(|range| source.at(Span::new(range.start, range.end)), |path| reader.path(path))
        };
        let consumers: Vec<_> = written.consumers.into_iter().map(consumer).collect::<Result<_>>()?;
        require_distinct(&consumers)?;
        Ok(Arc::new(Self {
            consumers,
            file: source.at(source.line(1)),
            folder: reader.folder.clone(),
            import_roots: written
                .import_roots
                .into_iter()
                .map(|root| reader.path(root))
                .collect::<Result<_>>()?,
            references: written.references.into_iter().map(mapping).collect::<Result<_>>()?,
            exclude: written
                .exclude
                .into_iter()
                .map(|glob| Ok((pattern(&reader.set(glob))?, ())))
                .collect::<Result<_>>()?,
            entries: entries.into_iter().flatten().collect(),
            may_name_any_file: Default::default(),
            defaults: Keys {
                mode: reader.key(written.mode),
                json_policy: reader.key(written.json_policy),
                profile: reader.key(written.profile),
                since: reader.key(written.since),
                naming: reader.key(written.naming),
                role: reader.key(written.role),
                deny_warnings: reader.key(written.deny_warnings),
                rules: reader.levels(written.rules)?,
                ..Keys::default()
            },
        }))
    }
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    folder: RelPath,
}

impl Reader<'_> {
    fn set<T>(&self, written: Spanned<T>) -> Located<T> {
        Located { at: self.source.at(Span::new(written.span().start, written.span().end)), value: written.into_inner() }
    }

    fn key<T>(&self, written: Option<Spanned<T>>) -> Option<Located<T>> {
        written.map(|written| self.set(written))
    }

    fn path(&self, written: Spanned<String>) -> Result<RelPath> {
        let Located { value, at } = self.set(written);
        self.folder.join(&value).filter(|_| !value.starts_with('/')).ok_or_else(|| {
            Error::config(format!("`{value}` lies outside the repository"))
                .at(at)
                .help("give a path inside it, from this file's folder")
        })
    }

    fn levels(&self, written: WrittenLevels) -> Result<Levels> {
        Levels::new(
            written
                .into_iter()
                .map(|(key, level)| (self.set(key), self.set(level)))
                .collect(),
        )
    }

    fn entry(&self, entry: WrittenEntry) -> Result<Vec<(Located<Pattern>, Keys)>> {
        let keys = Keys {
            mode: self.key(entry.mode),
            json_policy: self.key(entry.json_policy),
            profile: self.key(entry.profile),
            since: self.key(entry.since),
            format: self.key(entry.format),
            subject: self.key(entry.subject),
            topic: self.key(entry.topic),
            samples: self
                .key(entry.samples)
                .map(|Located { value, at }| Located { value: value.into_list(), at }),
            flip_direction: self.key(entry.flip_direction),
            metadata: self.key(entry.metadata),
            naming: self.key(entry.naming),
            role: self.key(entry.role),
            deny_warnings: self.key(entry.deny_warnings),
            rules: self.levels(entry.rules)?,
        };
        let Located { value, at } = self.set(entry.files);
        value
            .into_list()
            .into_iter()
            .map(|value| Ok((pattern(&Located { value, at: at.clone() })?, keys.clone())))
            .collect()
    }
}

fn pattern(Located { value: glob, at }: &Located<String>) -> Result<Located<Pattern>> {
    let value = Pattern::new(glob).map_err(|why| {
        Error::config(format!("`{glob}` is not a usable glob: {why}"))
            .at(at.clone())
            .help("globs start at this file's folder, and use `/`, `*`, `**`, `{subject}` and `{version}`")
    })?;
    Ok(Located { value, at: at.clone() })
}
