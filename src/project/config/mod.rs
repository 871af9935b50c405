//! `schemaward.toml`, from text to the settings of one schema file.

pub(crate) mod buf;
mod consumers;
mod globs;
mod levels;
mod located;
mod pattern;
mod syntax;
pub(crate) mod toml_file;
mod version;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;

pub(crate) use self::consumers::{Consumer, Declaration};
use self::globs::{Glob, Globs};
use self::levels::Levels;
pub(crate) use self::located::Located;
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
    pub(crate) consumers: Vec<Consumer>,
    defaults: Keys,
    exclude: Globs<()>,
    entries: Globs<Keys>,
    may_name_any_file: OnceLock<bool>,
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
    /// Globs of captures to replay, from the config's folder.
    pub(crate) samples: Option<Located<Vec<String>>>,
    pub(crate) deny_warnings: Option<Located<bool>>,
    pub(crate) rules: Levels,
    /// An AsyncAPI document has sending and receiving the wrong way round.
    pub(crate) flip_direction: Option<Located<bool>>,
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
    /// The subject is an AsyncAPI payload.
    pub(crate) is_payload: bool,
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
        let relative = path.below(&self.folder)?;
        let folders = relative.match_indices('/').map(|(end, _)| &relative[..end]);
        let mut matches = folders.chain([relative]).flat_map(|path| self.exclude.matching(path));
        matches.next().map(|(glob, _)| &glob.pattern.at)
    }

    pub(super) fn flips_directions(&self) -> bool {
        self.entries.iter().any(|glob| glob.value.flip_direction.is_some())
    }

    pub(crate) fn has_series(&self) -> bool {
        self.entries.iter().any(|glob| glob.pattern.value.has_version())
    }

    /// Whether an entry may make a schema of a file whose extension says that it is none.
    pub(crate) fn may_name_any_file(&self) -> bool {
        let may_name = |glob: &Glob<Keys>| glob.value.format.is_some() || glob.pattern.value.may_name_any_file();
        *self.may_name_any_file.get_or_init(|| self.entries.iter().any(may_name))
    }

    pub(crate) fn has_entries(&self) -> bool {
        self.entries.iter().next().is_some()
    }

    pub(crate) fn affects_references(&self) -> bool {
        !self.import_roots.is_empty() || !self.references.is_empty() || self.exclude.iter().next().is_some()
    }

    /// Whether references resolve alike under both.
    pub(crate) fn resolves_like(&self, other: &Self) -> bool {
        let [excluded, excluded_there] =
            [self, other].map(|config| config.exclude.iter().map(|glob| glob.pattern.value.text()));
        self.import_roots == other.import_roots && self.references == other.references && excluded.eq(excluded_there)
    }

    /// The globs of `[[subjects]]` entries that match none of `paths`, which lie below the config's folder.
    pub(crate) fn unused_globs<'a>(&self, paths: impl Iterator<Item = &'a RelPath>) -> Vec<Located<&str>> {
        let mut unused: BTreeMap<usize, _> = self.entries.iter().map(|glob| (glob.position, &glob.pattern)).collect();
        for relative in paths.filter_map(|path| path.below(&self.folder)) {
            if unused.is_empty() {
                break;
            }
            for (glob, _) in self.entries.matching(relative) {
                unused.remove(&glob.position);
            }
        }
        unused
            .into_values()
            .map(|pattern| Located { value: pattern.value.text(), at: pattern.at.clone() })
            .collect()
    }

    /// Every entry that matches applies, and for each key the last one wins.
    pub(crate) fn settings(self: &Arc<Self>, path: &RelPath) -> Settings {
        let mut settings =
            Settings { config: Some(Arc::clone(self)), keys: self.defaults.clone(), ..Settings::default() };
        for (glob, matched) in self.entries.matching(path.below(&self.folder).unwrap_or_default()) {
            settings.keys = glob.value.clone().over(settings.keys);
            settings.named |= glob.value.format.is_some() || matched.singles_out;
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
            flip_direction: self.flip_direction.or(under.flip_direction),
            samples: self.samples.or(under.samples),
            deny_warnings: self.deny_warnings.or(under.deny_warnings),
            rules: self.rules.over(under.rules),
            metadata: self.metadata.or(under.metadata),
        }
    }
}

impl Settings {
    pub(crate) fn mode(&self) -> Option<Mode> {
        self.keys.mode.as_ref().map(|set| set.value)
    }

    /// No registry stands behind an AsyncAPI payload, so there the default is lenient.
    pub(crate) fn json_policy(&self) -> Option<JsonPolicy> {
        let configured = self.keys.json_policy.as_ref().map(|set| set.value);
        configured.or(self.is_payload.then_some(JsonPolicy::Lenient))
    }

    pub(crate) fn profile(&self) -> Option<Profile> {
        self.keys.profile.as_ref().map(|set| set.value)
    }

    pub(crate) fn level(&self, rule: Rule) -> Level {
        self.configured_level(rule).unwrap_or(rule.level)
    }

    /// `None` where the config leaves the rule's level alone.
    pub(crate) fn configured_level(&self, rule: Rule) -> Option<Level> {
        Some(self.keys.rules.get(rule)?.level.value)
    }

    pub(crate) fn denies_warnings(&self) -> bool {
        self.keys.deny_warnings.as_ref().is_some_and(|setting| setting.value)
    }

    /// Whether whatever fails under `other` fails under these too.
    pub(crate) fn guards_as_well_as(&self, other: &Self) -> bool {
        let folder = |settings: &Self| settings.config.as_ref().map(|config| config.folder.clone());
        let samples = |settings: &Self| settings.keys.samples.as_ref().map(|globs| globs.value.clone());
        folder(self) == folder(other)
            && self.mode().unwrap_or_default().covers(other.mode().unwrap_or_default())
            && self.json_policy() == other.json_policy()
            && self.profile() == other.profile()
            && (other.keys.samples.is_none() || samples(self) == samples(other))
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
