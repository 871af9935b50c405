//! A subject's versions.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::api::Api;
use super::context;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::formats::Format;
use crate::registry::client::{Answer, format_named};
use crate::registry::http::encoded;
use crate::registry::snapshot::{Metadata, Reference, Version};

const SUBJECT_NOT_FOUND: u64 = 40401;

/// A schema as the server writes it. Asked for by id, it may lack its subject, version and id.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row {
    pub(super) subject: Option<String>,
    pub(super) version: Option<u64>,
    pub(super) id: Option<u64>,
    guid: Option<String>,
    deleted: Option<bool>,
    schema_type: Option<String>,
    schema: String,
    references: Option<Vec<Reference>>,
    pub(super) metadata: Option<Map<String, Value>>,
    pub(super) rule_set: Option<Map<String, Value>>,
}

impl Row {
    /// `subject` holds it, and so gives its references their context.
    pub(super) fn into_version(self, api: &Api, subject: &str) -> Result<Version> {
        let format = match &self.schema_type {
            Some(name) => format_named(name, subject)?,
            None => Format::Avro,
        };
        let id = self.id.map(|id| id.to_string()).unwrap_or_default();
        let mut version = Version::new(self.version.unwrap_or_default(), id, format, &self.schema);
        version.guid = self.guid;
        version.deleted = self.deleted.unwrap_or_default();
        version.metadata = self.metadata.as_ref().map(properties).unwrap_or_default();
        let mut names = BTreeSet::new();
        for reference in self.references.into_iter().flatten() {
            // Where a name occurs twice, the first wins.
            if names.insert(reference.name.clone()) {
                let subject = context::qualified(api.local(&reference.subject), subject);
                version.references.push(Reference { subject, ..reference });
            }
        }
        Ok(version)
    }
}

/// The properties of a `metadata` object that may be saved.
pub(super) fn properties(metadata: &Map<String, Value>) -> Metadata {
    let sensitive = metadata.get("sensitive").and_then(Value::as_array);
    let is_sensitive = |key: &str| sensitive.is_some_and(|keys| keys.iter().any(|listed| listed == key));
    let all = metadata.get("properties").and_then(Value::as_object).into_iter().flatten();
    all.filter(|(key, _)| !is_sensitive(key))
        .filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
        .collect()
}

/// Oldest first.
pub(super) fn live(api: &Api, subject: &str) -> Result<Answer<Vec<Version>>> {
    let reply = api.get(&path(subject, ""))?;
    // Any other 404 is a wrong address, under which every subject would pass as new.
    if reply.status == 404 && reply.member("error_code").is_some_and(|code| code == SUBJECT_NOT_FOUND) {
        return Ok(Answer::Absent);
    }
    if reply.status == 403 {
        return Ok(Answer::Denied(api.http.refusal(&reply)));
    }
    let listed: BTreeSet<u64> = api.http.read(&reply)?;
    let Some(&last_listed) = listed.last() else { return Ok(Answer::Absent) };
    let mut versions = Vec::new();
    for &number in &listed {
        let row = api.http.read(&api.get(&path(subject, &format!("/{number}")))?)?;
        versions.push(checked(api, subject, number, row)?);
    }
    // Apicurio, and Confluent if so set, list only the oldest versions. `latest` is right on both.
    let latest = latest_row(api, subject)?.and_then(|row| row.version).unwrap_or_default();
    for number in numbers_between(subject, last_listed, latest)? {
        if let Some(row) = api.find(&path(subject, &format!("/{number}")))? {
            versions.push(checked(api, subject, number, row)?);
        }
    }
    Ok(Answer::Found(versions))
}

pub(super) fn deleted(api: &Api, subject: &str, live: &[Version]) -> Result<Vec<Version>> {
    let Answer::Found(mut numbers) = api.ask::<BTreeSet<u64>>(&path(subject, "?deleted=true"))? else {
        return Ok(Vec::new());
    };
    let last_listed = numbers.last().copied().unwrap_or_default();
    numbers.extend(numbers_between(subject, last_listed, live.last().map_or(0, |latest| latest.number))?);
    for version in live {
        numbers.remove(&version.number);
    }
    let mut versions = Vec::new();
    for number in numbers {
        if let Some(version) = even_if_deleted(api, subject, number)? {
            versions.push(Version { deleted: true, ..version });
        }
    }
    Ok(versions)
}

pub(super) fn even_if_deleted(api: &Api, subject: &str, number: u64) -> Result<Option<Version>> {
    let row = api.find(&path(subject, &format!("/{number}?deleted=true")))?;
    row.map(|row| checked(api, subject, number, row)).transpose()
}

pub(super) fn latest_row(api: &Api, subject: &str) -> Result<Option<Row>> {
    api.find(&path(subject, "/latest"))
}

pub(super) fn path(subject: &str, rest: &str) -> String {
    format!("/subjects/{}/versions{rest}", encoded(subject))
}

/// The numbers above `last_listed`, up to and with `latest`.
fn numbers_between(subject: &str, last_listed: u64, latest: u64) -> Result<impl Iterator<Item = u64>> {
    if latest.saturating_sub(last_listed) > limits::REGISTRY_VERSIONS {
        return Err(Error::registry(format!("`{subject}` has more than {} versions", limits::REGISTRY_VERSIONS)));
    }
    Ok((last_listed..latest).map(|number| number + 1))
}

/// The row as a version, if it is the one that was asked for.
fn checked(api: &Api, subject: &str, number: u64, row: Row) -> Result<Version> {
    let answered = row.subject.as_deref().map_or(subject, |name| api.local(name)).to_owned();
    // A name that misses in the default context is tried in the others, whose schemas are another team's.
    let is_elsewhere = answered != subject && context::unqualified(&answered) == subject;
    if is_elsewhere || row.version != Some(number) {
        return Err(Error::registry(format!(
            "the registry was asked for version {number} of `{subject}`, and gave version {} of `{answered}`",
            row.version.unwrap_or_default()
        ))
        .help("write a subject of another context as `:.context:name`"));
    }
    row.into_version(api, &answered)
}
