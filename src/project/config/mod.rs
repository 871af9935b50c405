//! `schemaward.toml`, from text to the settings of one schema file.

pub(crate) mod buf;
mod pattern;
mod syntax;
pub(crate) mod toml_file;
mod version;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use self::pattern::Pattern;
pub(crate) use self::version::VersionNumber;
use crate::base::Profile;
use crate::base::mode::{JsonPolicy, Mode};
use crate::base::{Location, RelPath};
use crate::formats::Format;
use crate::rules::{Level, Rule};

pub(crate) const FILE_NAME: &str = "schemaward.toml";

pub(crate) struct Config {
    pub(crate) file: Location,
    /// Globs are relative to it.
    pub(crate) folder: RelPath,
    pub(crate) import_roots: Vec<RelPath>,
    pub(crate) references: BTreeMap<String, RelPath>,
    pub(crate) rules: BTreeMap<Rule, Located<Level>>,
    defaults: Keys,
    exclude: Vec<Located<Pattern>>,
    entries: Vec<(Located<Pattern>, Keys)>,
}

/// A value with the place that sets it.
#[derive(Clone, Debug)]
pub(crate) struct Located<T> {
    pub(crate) value: T,
    pub(crate) at: Location,
}

/// What the top of a config or a `[[subjects]]` entry may set.
#[derive(Clone, Default)]
pub(crate) struct Keys {
    pub(crate) mode: Option<Located<Mode>>,
    pub(crate) json_policy: Option<Located<JsonPolicy>>,
    pub(crate) profile: Option<Located<Profile>>,
    pub(crate) since: Option<Located<String>>,
    pub(crate) format: Option<Located<Format>>,
    pub(crate) subject: Option<Located<String>>,
    pub(crate) topic: Option<Located<String>>,
    pub(crate) naming: Option<Located<Naming>>,
    pub(crate) role: Option<Located<Role>>,
    /// Properties that are published with the schema.
    pub(crate) metadata: Option<Located<BTreeMap<String, String>>>,
}

/// The registry's subject naming strategies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Naming {
    Topic,
    Record,
    TopicRecord,
}

/// The part of a Kafka message that a schema describes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    Key,
    #[default]
    Value,
}

/// Everything that its config says about one file.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub(crate) config: Option<Arc<Config>>,
    pub(crate) keys: Keys,
    /// An entry singles the file out, so it is a schema whatever its name or content.
    pub(crate) named: bool,
    /// What `{subject}` matched.
    pub(crate) captured_subject: Option<String>,
    pub(crate) series: Option<SeriesMember>,
}

/// One of several versions that are kept side by side.
#[derive(Clone, Debug)]
pub(crate) struct SeriesMember {
    /// The path without its version and extension, which all the versions share.
    pub(crate) series: String,
    pub(crate) number: VersionNumber,
}

impl Config {
    /// The `exclude` pattern that matches `path` or a folder above it.
    pub(crate) fn exclusion(&self, path: &RelPath) -> Option<&Location> {
        let matches = |pattern: &Pattern| {
            let mut paths = std::iter::once(path.clone()).chain(path.ancestors());
            paths.any(|path| {
                path.below(&self.folder)
                    .is_some_and(|rest| !rest.is_empty() && pattern.matches(rest).is_some())
            })
        };
        self.exclude
            .iter()
            .find(|pattern| matches(&pattern.value))
            .map(|pattern| &pattern.at)
    }

    pub(crate) fn has_series(&self) -> bool {
        self.entries.iter().any(|(pattern, _)| pattern.value.has_version())
    }

    pub(crate) fn has_entries(&self) -> bool {
        !self.entries.is_empty()
    }

    /// The entries whose glob matches no file. `any_path` says whether some file satisfies a test.
    pub(crate) fn idle_entries(&self, any_path: impl Fn(&dyn Fn(&RelPath) -> bool) -> bool) -> Vec<&Location> {
        let is_used = |pattern: &Pattern| {
            any_path(&|path| path.below(&self.folder).and_then(|rest| pattern.matches(rest)).is_some())
        };
        self.entries
            .iter()
            .filter(|(pattern, _)| !is_used(&pattern.value))
            .map(|(pattern, _)| &pattern.at)
            .collect()
    }

    /// Every entry that matches applies, and for each key the last one wins.
    pub(crate) fn settings(self: &Arc<Self>, path: &RelPath) -> Settings {
        let mut settings =
            Settings { config: Some(Arc::clone(self)), keys: self.defaults.clone(), ..Settings::default() };
        let relative = path.below(&self.folder).unwrap_or_default();
        for (Located { value: pattern, .. }, keys) in &self.entries {
            let Some(matched) = pattern.matches(relative) else { continue };
            settings.keys = keys.clone().over(settings.keys);
            settings.named |= keys.format.is_some() || pattern.singles_out(path);
            settings.captured_subject = matched.subject.or(settings.captured_subject);
            if let Some((series, number)) = matched.version {
                settings.series = Some(SeriesMember { series: format!("{}/{series}", self.folder), number });
            }
        }
        settings
    }
}

impl Keys {
    fn over(self, under: Self) -> Self {
        Self {
            mode: self.mode.or(under.mode),
            json_policy: self.json_policy.or(under.json_policy),
            profile: self.profile.or(under.profile),
            since: self.since.or(under.since),
            format: self.format.or(under.format),
            subject: self.subject.or(under.subject),
            topic: self.topic.or(under.topic),
            naming: self.naming.or(under.naming),
            role: self.role.or(under.role),
            metadata: self.metadata.or(under.metadata),
        }
    }
}

impl Settings {
    pub(crate) fn mode(&self) -> Option<Mode> {
        self.keys.mode.as_ref().map(|set| set.value)
    }

    pub(crate) fn json_policy(&self) -> Option<JsonPolicy> {
        self.keys.json_policy.as_ref().map(|set| set.value)
    }

    pub(crate) fn profile(&self) -> Option<Profile> {
        self.keys.profile.as_ref().map(|set| set.value)
    }

    pub(crate) fn level(&self, rule: Rule) -> Level {
        self.configured_level(rule).unwrap_or(rule.level)
    }

    /// `None` where the config leaves the rule's level alone.
    pub(crate) fn configured_level(&self, rule: Rule) -> Option<Level> {
        Some(self.config.as_ref()?.rules.get(&rule)?.value)
    }

    /// The `subject` or `topic` key's text, with `{subject}` filled in.
    pub(crate) fn filled(&self, key: Option<&Located<String>>) -> Option<String> {
        Some(
            key?.value
                .replace("{subject}", self.captured_subject.as_deref().unwrap_or_default()),
        )
    }

    /// The subject's name, if the config gives one.
    pub(crate) fn subject(&self) -> Option<String> {
        self.filled(self.keys.subject.as_ref())
            .or_else(|| self.captured_subject.clone())
    }
}
