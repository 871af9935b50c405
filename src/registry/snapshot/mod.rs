//! What a registry holds, as plain data: `pull` saves it, and a check against a registry reads nothing else.
//!
//! The file holds no address, time or credential, so the same registry content always gives the same bytes.

mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) use self::text::Text;
use crate::base::error::{Error, Result};
use crate::base::mode::{JsonPolicy, Mode};
use crate::base::save;
use crate::formats::Format;

/// The layout that this release writes and reads.
const FORMAT: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Snapshot {
    snapshot_format: u64,
    pub(crate) registry: Kind,
    /// Whether every subject was pulled, so that any other name is free.
    pub(crate) all_subjects: bool,
    pub(crate) subjects: BTreeMap<String, Subject>,
    /// Versions that are only referred to: soft-deleted ones, and those of subjects that were not asked for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) referenced: BTreeMap<String, Vec<Version>>,
    /// Names that were asked for, and that the registry does not have.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) absent: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Confluent,
    Glue,
    Rocketmq,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Subject {
    /// The subject that this name stands for. The settings and versions are that one's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) alias_of: Option<String>,
    /// `None` where the registry does not tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) mode: Option<Mode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) json_policy: Option<JsonPolicy>,
    /// Glue's mode DISABLED, which refuses every new version.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) disabled: bool,
    /// Settings that can change the registry's verdict and that the check does not follow, with their values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) unmodelled: BTreeMap<String, String>,
    /// The live versions, oldest first.
    pub(crate) versions: Vec<Version>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Version {
    #[serde(rename = "version")]
    pub(crate) number: u64,
    /// Text, since Glue's ids are UUIDs and RocketMQ's are too long for many JSON readers.
    pub(crate) id: String,
    pub(crate) format: Format,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) references: Vec<Reference>,
    pub(crate) schema: Text,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reference {
    /// The Avro full name, Protobuf import path or `$ref` text.
    pub(crate) name: String,
    pub(crate) subject: String,
    pub(crate) version: u64,
}

/// The subjects that a snapshot should hold.
#[derive(Debug)]
pub(crate) struct Wanted {
    /// Asked for one by one, since no listing shows an alias.
    pub(crate) names: BTreeSet<String>,
    /// Read if the registry has them.
    pub(crate) guesses: BTreeSet<String>,
    pub(crate) all_subjects: bool,
}

impl Snapshot {
    pub(crate) fn new(registry: Kind, all_subjects: bool) -> Self {
        Self {
            snapshot_format: FORMAT,
            registry,
            all_subjects,
            subjects: BTreeMap::new(),
            referenced: BTreeMap::new(),
            absent: BTreeSet::new(),
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| {
            Error::io(format!("cannot read the snapshot {}: {error}", path.display()))
                .help("make it with `schemaward pull --registry URL --snapshot FILE`")
        })?;
        Self::parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).map_err(|error| Error {
            message: format!("cannot use the snapshot {}: {error}", path.display()),
            help: error.help.or_else(|| Some("make it again with `schemaward pull`".to_owned())),
            ..error
        })
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).map_err(|error| Error::io(error.to_string()))?;
        save::replace(path, (text + "\n").as_bytes())
    }

    /// The version that `reference` names, live or not.
    pub(crate) fn target(&self, reference: &Reference) -> Option<&Version> {
        let live = self.subjects.get(&reference.subject).map(|subject| &subject.versions);
        live.into_iter()
            .chain(self.referenced.get(&reference.subject))
            .find_map(|versions| {
                versions.get(
                    versions
                        .binary_search_by_key(&reference.version, |version| version.number)
                        .ok()?,
                )
            })
    }

    /// Whether the snapshot can say if `name` is registered.
    pub(crate) fn covers(&self, name: &str) -> bool {
        self.all_subjects || self.subjects.contains_key(name) || self.absent.contains(name)
    }

    /// The references whose targets the snapshot lacks.
    pub(crate) fn dangling(&self) -> impl Iterator<Item = &Reference> {
        let references = self
            .version_lists()
            .flat_map(|(_, versions)| versions)
            .flat_map(|each| &each.references);
        references.filter(|reference| self.target(reference).is_none())
    }

    fn version_lists(&self) -> impl Iterator<Item = (&String, &Vec<Version>)> {
        self.subjects
            .iter()
            .map(|(name, subject)| (name, &subject.versions))
            .chain(&self.referenced)
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            snapshot_format: u64,
        }

        let damaged = |error: serde_json::Error| Error::io(error.to_string());
        let Header { snapshot_format } = serde_json::from_slice(bytes).map_err(damaged)?;
        if snapshot_format != FORMAT {
            return Err(Error::io(format!("it has format {snapshot_format}, and this release reads format {FORMAT}"))
                .help("upgrade schemaward, or pull the snapshot again with this release"));
        }
        let snapshot: Self = serde_json::from_slice(bytes).map_err(damaged)?;
        let in_order = |versions: &[Version]| versions.is_sorted_by(|older, newer| older.number < newer.number);
        if let Some((name, _)) = snapshot.version_lists().find(|(_, list)| list.is_empty() || !in_order(list)) {
            return Err(Error::io(format!("the versions of `{name}` are missing or out of order")));
        }
        if let Some(Reference { subject, version, .. }) = snapshot.dangling().next() {
            return Err(Error::io(format!("it refers to version {version} of `{subject}` and does not hold it")));
        }
        Ok(snapshot)
    }
}

impl Kind {
    /// Whether a schema can refer to another subject; if not, it is registered with everything inlined.
    pub(crate) fn has_references(self) -> bool {
        self == Self::Confluent
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Confluent => "Confluent-compatible",
            Self::Glue => "AWS Glue",
            Self::Rocketmq => "RocketMQ",
        })
    }
}
