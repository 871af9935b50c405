//! What the registry holds of one of the repository's schemas.

use serde_json::Value;

use super::inventory::Local;
use super::stored;
use crate::formats::{Format, Schema};
use crate::registry::snapshot::{self, Kind, Metadata, Snapshot};

pub(crate) enum RegistryMatch<'a> {
    Registered(Registered<'a>),
    Unregistered,
    Ambiguous(Vec<&'a str>),
}

pub(crate) struct Registered<'a> {
    pub(crate) name: &'a str,
    /// The subject as the registry has it.
    pub(crate) remote: &'a snapshot::Subject,
    /// The newest live version that the registry would take the file for.
    pub(crate) equal: Option<&'a snapshot::Version>,
    /// What the file would have as a new version.
    metadata: Metadata,
}

impl Registered<'_> {
    pub(crate) fn latest(&self) -> u64 {
        self.remote.versions.last().map_or(0, |version| version.number)
    }

    /// The subject that really holds the versions.
    pub(crate) fn target(&self) -> &str {
        self.remote.alias_of.as_deref().unwrap_or(self.name)
    }

    /// The key of the subject's compatibility group, with the file's value for it.
    pub(super) fn group(&self) -> Option<(&str, Option<&String>)> {
        let key = self.remote.compatibility_group.as_deref()?;
        Some((key, self.metadata.get(key)))
    }

    /// The versions that the file is compared with, newest first.
    pub(super) fn history(&self) -> impl Iterator<Item = &snapshot::Version> {
        let versions = self.remote.versions.iter().rev();
        versions.filter(|version| self.group().is_none_or(|(key, value)| version.metadata.get(key) == value))
    }
}

impl<'a> RegistryMatch<'a> {
    /// `inlines` says that the schema reaches the registry as one text.
    pub(super) fn of(local: &'a Local, snapshot: &'a Snapshot, inlines: bool) -> Self {
        let tried = local.names.tried().iter();
        let matches: Vec<_> = tried
            .filter_map(|name| Some((name.as_str(), snapshot.subjects.get(name)?)))
            .collect();
        let Some(&(name, remote)) = matches.last() else { return Self::Unregistered };
        let target = remote.alias_of.as_deref().unwrap_or(name);
        if matches
            .iter()
            .any(|(name, remote)| remote.alias_of.as_deref().unwrap_or(name) != target)
        {
            return Self::Ambiguous(matches.iter().map(|(name, _)| *name).collect());
        }
        let configured = local.metadata(snapshot.registry);
        let metadata = remote.next_metadata(&configured);
        let equal = local.schema.as_ref().and_then(|schema| {
            let key_of = |schema: &Schema| lookup_key(schema, snapshot.registry, remote);
            let (key, inlined) = (key_of(schema), inlines.then(|| schema.canonical()));
            remote.versions.iter().rev().find(|version| {
                // The same schema with other metadata is a new version.
                let has_metadata = configured.keys().all(|key| version.metadata.get(key) == metadata.get(key));
                if version.format != schema.format() || !has_metadata {
                    return false;
                }
                let Ok(stored) = stored::version(snapshot, name, version)
                    .under(local.version.profile)
                    .load_as_stored()
                    .schema
                else {
                    return false;
                };
                key_of(&stored) == key || inlined.as_ref().is_some_and(|inlined| stored.canonical() == *inlined)
            })
        });
        Self::Registered(Registered { name, remote, equal, metadata })
    }

    /// The subject's name in the registry, if that is known.
    pub(crate) fn name(&self, local: &'a Local) -> Option<&'a str> {
        match self {
            Self::Registered(registered) => Some(registered.name),
            _ => local.names.certain.as_deref(),
        }
    }
}

/// Equal for the schemas that this registry takes for one version of `subject`.
fn lookup_key(schema: &Schema, registry: Kind, subject: &snapshot::Subject) -> String {
    let key = schema.version_key(subject.normalize);
    // RocketMQ refuses a schema that Avro's `Schema.equals` takes for an earlier one.
    if (registry, schema.format()) == (Kind::Rocketmq, Format::Avro)
        && let Ok(mut avro) = serde_json::from_str(&key)
    {
        drop_docs_and_aliases(&mut avro);
        return avro.to_string();
    }
    key
}

fn drop_docs_and_aliases(avro: &mut Value) {
    match avro {
        Value::Array(items) => items.iter_mut().for_each(drop_docs_and_aliases),
        Value::Object(members) => {
            members.retain(|key, _| key != "doc" && key != "aliases");
            for key in ["type", "fields", "items", "values"] {
                if let Some(inner) = members.get_mut(key) {
                    drop_docs_and_aliases(inner);
                }
            }
        }
        _ => {}
    }
}
