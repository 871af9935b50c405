//! Registered schemas by the ids that messages carry, from a snapshot or a live registry.

use super::stored;
use crate::base::SchemaId;
use crate::base::error::{Error, Result};
use crate::formats::Schema;
use crate::registry::snapshot::{Snapshot, Version};
use crate::registry::{Fetched, Registry, Wanted};

pub(crate) struct Archive(Origin);

enum Origin {
    Snapshot(Box<Snapshot>),
    Live(Registry),
}

/// A registered schema, loaded with its references.
pub(crate) struct Archived {
    /// `None`, like `version`, where a live registry does not tell.
    pub(crate) subject: Option<String>,
    pub(crate) version: Option<u64>,
    pub(crate) id: String,
    pub(crate) schema: Schema,
}

impl Archive {
    pub(crate) fn of_snapshot(snapshot: Snapshot) -> Self {
        Self(Origin::Snapshot(Box::new(snapshot)))
    }

    pub(crate) fn of_registry(registry: Registry) -> Self {
        Self(Origin::Live(registry))
    }

    /// The schemas with this id, soft-deleted or not. There are several only where Confluent contexts use one id
    /// for different schemas.
    pub(crate) fn find(&self, id: &SchemaId) -> Result<Vec<Archived>> {
        match &self.0 {
            Origin::Snapshot(snapshot) => {
                let mut holders: Vec<(&str, &Version)> = Vec::new();
                for (subject, version) in snapshot.with_id(id) {
                    let is_same =
                        |known: &Version| known.schema == version.schema && known.references == version.references;
                    if !holders.iter().any(|(_, known)| is_same(known)) {
                        holders.push((subject, version));
                    }
                }
                holders
                    .into_iter()
                    .map(|(subject, version)| load(snapshot, Some(subject), version))
                    .collect()
            }
            Origin::Live(registry) => {
                let Some(Fetched { subject, mut version, references }) = registry.fetch(id)? else {
                    return Ok(Vec::new());
                };
                if version.id.is_empty() {
                    version.id = id.to_string();
                }
                Ok(vec![load(&references, subject.as_deref(), &version)?])
            }
        }
    }

    /// The versions of `subjects`, or of every subject if there are none: the live ones newest first, then the
    /// soft-deleted. Those that do not load are left out.
    pub(crate) fn all(&self, subjects: &[String]) -> Result<Vec<Archived>> {
        let pulled;
        let snapshot = match &self.0 {
            Origin::Snapshot(snapshot) => &**snapshot,
            Origin::Live(registry) => {
                let optional = subjects.iter().cloned().collect();
                let wanted = Wanted { optional, all_subjects: subjects.is_empty(), deleted: true, ..Wanted::default() };
                pulled = registry.pull(&wanted, &|_| {})?;
                &pulled
            }
        };
        let is_wanted = |name: &str| subjects.is_empty() || subjects.iter().any(|subject| subject == name);
        let versions = snapshot.versions().filter(|(subject, _)| is_wanted(subject));
        Ok(versions
            .filter_map(|(subject, version)| load(snapshot, Some(subject), version).ok())
            .collect())
    }
}

fn load(snapshot: &Snapshot, subject: Option<&str>, version: &Version) -> Result<Archived> {
    match stored::version(snapshot, subject.unwrap_or("schema"), version)
        .load_as_stored()
        .schema
    {
        Ok(schema) => Ok(Archived {
            subject: subject.map(str::to_owned),
            version: subject.is_some().then_some(version.number),
            id: version.id.clone(),
            schema,
        }),
        Err(problems) => {
            let cause = problems.first().map_or("", |problem| &problem.message);
            Err(Error::registry(format!("cannot read the registered schema with the id {}: {cause}", version.id)))
        }
    }
}
