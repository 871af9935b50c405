//! Registering a version, with its mode, metadata and rules. Nothing here deletes.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::api::Api;
use super::settings::ModeChange;
use super::versions::{self, Row};
use crate::base::error::{Error, Result};
use crate::formats::Format;
use crate::registry::client::{Draft, FirstMode, Receipt, type_name};
use crate::registry::http::{Method, encoded};
use crate::registry::snapshot::Reference;

/// The registry writes a version's number into its metadata under this key, and refuses a wrong one.
const VERSION_PROPERTY: &str = "confluent:version";

pub(super) fn admit(api: &Api, draft: &Draft) -> Result<Option<FirstMode>> {
    let name = &draft.subject;
    if name.contains(char::is_control) || ["", ".", "..", "__GLOBAL", "__EMPTY"].contains(&name.as_str()) {
        return Err(Error::registry(format!("the registry does not allow the subject name `{name}`")));
    }
    // Not every server has this route, nor every account the right to it; registering will tell then.
    let state = api
        .get(&format!("/mode/{}?defaultToGlobal=true", encoded(name)))?
        .member("mode");
    if let Some(state) = state.as_ref().and_then(Value::as_str)
        && state != "READWRITE"
    {
        let state = api.http.quote(state);
        return Err(Error::registry(format!(
            "the subject `{name}` takes no ordinary registration while it is {state}"
        ))
        .help("ask the registry's operator to set it to READWRITE"));
    }
    match draft.mode {
        Some(asked) => Ok(Some(ModeChange::plan(api, name, asked)?.outcome())),
        None => Ok(None),
    }
}

pub(super) fn register(api: &Api, draft: &Draft, references: &[Reference]) -> Result<Receipt> {
    #[derive(Deserialize)]
    struct Registered {
        id: u64,
        version: Option<u64>,
    }

    let name = &draft.subject;
    let set_mode = || match draft.mode {
        Some(asked) => ModeChange::plan(api, name, asked)?.apply(api, name),
        None => Ok(None),
    };
    // The mode goes first: after an interruption, the next run would not touch that of a subject that exists.
    let mut mode = set_mode()?;
    let reply = api.send(Method::POST, &versions::path(name, ""), Some(&body(api, draft, references)?))?;
    if reply.status == 422 && draft.format == Format::Json && !references.is_empty() {
        let help = "if the server has no JSON Schema references, as Karapace and Redpanda, publish with `--inline`";
        return Err(api.http.refusal(&reply).help(help));
    }
    let Registered { id, version } = api.http.read(&reply)?;
    // Karapace shows and takes a subject's settings only once it exists.
    if let (Some(asked), None | Some(FirstMode::Unknown)) = (draft.mode, mode) {
        let failed = |why: &str| format!("it was created, but its mode cannot be set to {asked}: {why}");
        mode = set_mode().map_err(|error| Error { message: failed(&error.message), ..error })?;
        if mode.is_none() {
            return Err(Error::registry(failed("the server keeps no settings for it")));
        }
    }
    let version = match version {
        Some(number) if number > 0 => number,
        _ => number_of(api, name, id)?,
    };
    let mut receipt = Receipt { id: id.to_string(), version, mode, dropped_metadata: false };
    if draft.rule_set.is_some() || !draft.metadata.is_empty() {
        let stored: Row = api.http.read(&api.get(&versions::path(name, &format!("/{version}")))?)?;
        require_rules(draft, &stored, version)?;
        receipt.dropped_metadata = !draft.metadata.is_empty() && stored.metadata.is_none_or(|kept| kept.is_empty());
    }
    Ok(receipt)
}

/// A version that is sent with no metadata or rules inherits the latest one's, and one that is sent with some gets
/// only those. So the draft's are laid over the latest version's, whose tags and encryption rules must not be lost.
fn body(api: &Api, draft: &Draft, references: &[Reference]) -> Result<Value> {
    let mut body = json!({"schemaType": type_name(draft.format), "schema": draft.text});
    if !references.is_empty() {
        body["references"] = json!(references);
    }
    if draft.metadata.is_empty() && draft.rule_set.is_none() {
        return Ok(body);
    }
    let latest = if draft.creates { None } else { versions::latest_row(api, &draft.subject)? };
    let (metadata, rule_set) = latest.map(|row| (row.metadata, row.rule_set)).unwrap_or_default();
    if !draft.metadata.is_empty() {
        let mut metadata = metadata.unwrap_or_default();
        let mut properties = match metadata.remove("properties") {
            Some(Value::Object(properties)) => properties,
            _ => Map::new(),
        };
        properties.remove(VERSION_PROPERTY);
        properties.extend(draft.metadata.iter().map(|(key, value)| (key.clone(), json!(value))));
        metadata.insert("properties".to_owned(), properties.into());
        body["metadata"] = metadata.into();
    }
    if let Some(given) = &draft.rule_set {
        let mut rule_set = rule_set.unwrap_or_default();
        rule_set.extend(given.clone());
        body["ruleSet"] = rule_set.into();
    }
    Ok(body)
}

/// The community server drops rules and only logs that it did.
fn require_rules(draft: &Draft, stored: &Row, version: u64) -> Result<()> {
    let is_kept = |list: &str, rule: &Value| {
        let kept = stored.rule_set.as_ref().and_then(|rule_set| rule_set.get(list)?.as_array());
        kept.is_some_and(|kept| {
            kept.iter()
                .any(|kept| kept["name"] == rule["name"] && kept["expr"] == rule["expr"])
        })
    };
    for (list, rules) in draft.rule_set.iter().flatten() {
        if let Some(rule) = rules.as_array().into_iter().flatten().find(|rule| !is_kept(list, rule)) {
            let name = rule["name"].as_str().unwrap_or_default();
            return Err(Error::registry(format!(
                "the registry keeps it as version {version}, but without the rule `{name}`"
            ))
            .help(
                "rules need Confluent Cloud or Enterprise; no consumer will run this one, so hold the producers back",
            ));
        }
    }
    Ok(())
}

/// Servers before Confluent 8 answer a registration with the id alone.
fn number_of(api: &Api, subject: &str, id: u64) -> Result<u64> {
    if let Some(latest) = versions::latest_row(api, subject)?
        && let (true, Some(number)) = (latest.id == Some(id), latest.version)
    {
        return Ok(number);
    }
    let numbers: BTreeSet<u64> = api.http.read(&api.get(&versions::path(subject, ""))?)?;
    for number in numbers.into_iter().rev() {
        let row: Row = api.http.read(&api.get(&versions::path(subject, &format!("/{number}")))?)?;
        if row.id == Some(id) {
            return Ok(number);
        }
    }
    Err(Error::registry(format!("the registry gave the id {id}, and no version of `{subject}` has it")))
}
