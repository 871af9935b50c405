//! What a registry holds, as plain data: `pull` saves it, and a check against a registry reads nothing else.
//!
//! The file holds no address, time or credential, so the same registry content always gives the same bytes.

mod text;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) use self::text::Text;
use crate::base::error::{Error, Result};
use crate::base::mode::{JsonPolicy, Mode};
use crate::base::{SchemaId, save};
use crate::formats::Format;

/// The layout that this release writes. It reads the earlier ones too.
const FORMAT: u64 = 2;

/// The `properties` of a version's metadata.
pub(crate) type Metadata = BTreeMap<String, String>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Snapshot {
    snapshot_format: u64,
    pub(crate) registry: Kind,
    /// Whether every subject was pulled, so that any other name is free.
    pub(crate) all_subjects: bool,
    pub(crate) subjects: BTreeMap<String, Subject>,
    /// Versions that are no subject's history: soft-deleted ones, whose ids messages still carry, and those that
    /// are only referred to.
    #[serde(default, alias = "referenced", skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) other_versions: BTreeMap<String, Vec<Version>>,
    /// Names that were asked for, and that the registry does not have.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) absent: BTreeSet<String>,
    /// Names that the account may not read, so that nothing is known of them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) denied: BTreeSet<String>,
    /// For an absent name, the same name in another Confluent context.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) namesakes: BTreeMap<String, String>,
    /// Where no subject was found: what the registry does have, such as its contexts.
    #[serde(skip)]
    pub(super) hint: Option<String>,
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
    /// The account may read the versions, but not the mode and the other settings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) settings_denied: bool,
    /// A key of the metadata. Only versions that have the candidate's value for it count as history.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) compatibility_group: Option<String>,
    /// What a new version's metadata holds unless it says otherwise.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) default_metadata: Metadata,
    /// What a new version's metadata holds whatever it says.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) override_metadata: Metadata,
    /// The registry sorts a schema's parts before it looks for an equal version.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) normalize: bool,
    /// Settings that can change the registry's verdict and that the check does not follow, with their values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) unmodelled: BTreeMap<String, String>,
    /// The live versions, oldest first.
    pub(crate) versions: Vec<Version>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Version {
    #[serde(rename = "version")]
    pub(crate) number: u64,
    /// Text, since Glue's ids are UUIDs and RocketMQ's are too long for many JSON readers.
    pub(crate) id: String,
    /// Confluent 8's id across registries, which a message may carry in a header.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) guid: Option<String>,
    /// Soft-deleted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) deleted: bool,
    pub(crate) format: Format,
    /// Without the properties that the registry marks as sensitive.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) metadata: Metadata,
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

impl Snapshot {
    pub(crate) fn new(registry: Kind, all_subjects: bool) -> Self {
        Self {
            snapshot_format: FORMAT,
            registry,
            all_subjects,
            subjects: BTreeMap::new(),
            other_versions: BTreeMap::new(),
            absent: BTreeSet::new(),
            denied: BTreeSet::new(),
            namesakes: BTreeMap::new(),
            hint: None,
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| {
            Error::io(format!("cannot read the snapshot {}: {error}", path.display()))
                .help("make it with `schemaward pull --registry URL --snapshot FILE`")
        })?;
        Self::parse(&bytes).map_err(|error| Error {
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
            .chain(self.other_versions.get(&reference.subject))
            .find_map(|versions| {
                versions.get(
                    versions
                        .binary_search_by_key(&reference.version, |version| version.number)
                        .ok()?,
                )
            })
    }

    /// The direct and indirect references of `version`. The registry pools them by name, and the first wins.
    pub(crate) fn reached_from<'a>(&'a self, version: &'a Version) -> Vec<&'a Reference> {
        let (mut reached, mut names) = (Vec::new(), BTreeSet::new());
        let mut unvisited = VecDeque::from([version]);
        while let Some(holder) = unvisited.pop_front() {
            for reference in &holder.references {
                if names.insert(&reference.name) {
                    reached.push(reference);
                    unvisited.extend(self.target(reference));
                }
            }
        }
        reached
    }

    /// Whether the snapshot can say if `name` is registered.
    pub(crate) fn covers(&self, name: &str) -> bool {
        let was_asked = self.all_subjects || self.subjects.contains_key(name) || self.absent.contains(name);
        was_asked && !self.denied.contains(name)
    }

    /// What to look into where the registry shows none of a repository's subjects.
    pub(crate) fn why_empty(&self) -> String {
        let place = match self.registry {
            Kind::Confluent => "the address with its context, and the account's right to read",
            Kind::Glue => "the registry's name, the region and the account",
            Kind::Rocketmq => "the address with its cluster and tenant",
        };
        let hint = self.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
        format!("unless nothing has been published yet, check {place}{hint}")
    }

    /// Every version with its subject, live ones first.
    pub(crate) fn versions(&self) -> impl Iterator<Item = (&str, &Version)> {
        self.version_lists()
            .flat_map(|(name, versions)| versions.iter().rev().map(move |version| (name.as_str(), version)))
    }

    /// Adds a version that is not history, or replaces it.
    pub(super) fn add_other(&mut self, subject: String, version: Version) {
        let versions = self.other_versions.entry(subject).or_default();
        match versions.binary_search_by_key(&version.number, |known| known.number) {
            Ok(index) => versions[index] = version,
            Err(index) => versions.insert(index, version),
        }
    }

    /// The versions that have the id. Confluent's contexts count their ids apart, so they may hold different schemas.
    pub(crate) fn with_id<'a>(&'a self, id: &SchemaId) -> Vec<(&'a str, &'a Version)> {
        let text = id.to_string();
        let has_id = |version: &Version| match (id, self.registry) {
            (SchemaId::Guid(_), _) => version.guid.as_ref().is_some_and(|guid| guid.eq_ignore_ascii_case(&text)),
            (SchemaId::Confluent(_), Kind::Confluent)
            | (SchemaId::Glue(_), Kind::Glue)
            | (SchemaId::Rocketmq(_), Kind::Rocketmq) => version.id.eq_ignore_ascii_case(&text),
            _ => false,
        };
        self.versions().filter(|(_, version)| has_id(version)).collect()
    }

    /// The references whose targets the snapshot lacks.
    pub(crate) fn dangling(&self) -> impl Iterator<Item = &Reference> {
        let references = self.versions().flat_map(|(_, version)| &version.references);
        references.filter(|reference| self.target(reference).is_none())
    }

    fn version_lists(&self) -> impl Iterator<Item = (&String, &Vec<Version>)> {
        self.subjects
            .iter()
            .map(|(name, subject)| (name, &subject.versions))
            .chain(&self.other_versions)
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            snapshot_format: u64,
        }

        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return Err(Error::io("it holds bytes that are neither UTF-8 nor UTF-16 text"));
        }
        let damaged = |error: serde_json::Error| Error::io(error.to_string());
        let Header { snapshot_format } = serde_json::from_str(&text).map_err(damaged)?;
        if !(1..=FORMAT).contains(&snapshot_format) {
            return Err(Error::io(format!(
                "it has format {snapshot_format}, and this release reads formats 1 to {FORMAT}"
            ))
            .help("upgrade schemaward, or pull the snapshot again with this release"));
        }
        let mut snapshot: Self = serde_json::from_str(&text).map_err(damaged)?;
        for (name, subject) in &mut snapshot.subjects {
            // Format 1 only names this setting. It lacks the metadata that `compatibilityGroup` would need.
            subject.normalize |= subject.unmodelled.remove("normalize").is_some();
            if subject.versions.iter().any(|version| version.deleted) {
                return Err(Error::io(format!("a deleted version stands in the history of `{name}`")));
            }
        }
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

impl Subject {
    /// The metadata of the next version, if it is published with the properties `given`.
    pub(crate) fn next_metadata(&self, given: &Metadata) -> Metadata {
        let mut metadata = self.default_metadata.clone();
        if let Some(latest) = self.versions.last() {
            metadata.extend(latest.metadata.clone());
        }
        metadata.extend(given.clone());
        metadata.extend(self.override_metadata.clone());
        metadata
    }
}

impl Version {
    /// A live version with no references or metadata.
    pub(super) fn new(number: u64, id: String, format: Format, text: &str) -> Self {
        let (metadata, references) = (Metadata::new(), Vec::new());
        Self { number, id, guid: None, deleted: false, format, metadata, references, schema: Text::new(text) }
    }
}

impl Kind {
    /// Whether a version can carry metadata and rules.
    pub(crate) fn has_metadata(self) -> bool {
        self == Self::Confluent
    }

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
