//! RocketMQ Schema Registry, in one cluster and tenant. It has no references, and no route tells a subject's mode.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::http::{Dialect, Http, Method, Options, Reply, Request, encoded};
use super::{Client, Draft, Receipt, format_named, type_name};
use crate::base::error::{Error, Result};
use crate::formats::Format;
use crate::registry::snapshot::{Reference, Subject, Text, Version};

pub(super) struct Rocketmq {
    http: Http,
    names: OnceLock<Result<BTreeSet<String>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    /// `tenant/name` of the schema that the subject is bound to.
    schema: String,
    version: u64,
    record_id: i64,
    idl: String,
    #[serde(rename = "type")]
    type_name: String,
}

impl Rocketmq {
    pub(super) fn new(url: &Url, options: &Options) -> Result<Self> {
        let credentials_help = "RocketMQ Schema Registry has no login; check what stands in front of it";
        Ok(Self { http: Http::new(url, options, Dialect { is_transient, credentials_help })?, names: OnceLock::new() })
    }

    fn call<T: DeserializeOwned>(&self, method: Method, path: String, body: Option<Value>) -> Result<T> {
        let headers = ["accept", "content-type"]
            .map(|name| (name, "application/json".to_owned()))
            .to_vec();
        let reply = self
            .http
            .send(&Request { method, path, headers, body: body.as_ref().map(Value::to_string) })?;
        match own_error(&reply) {
            Some((code, message)) => {
                Err(Error::registry(format!("RocketMQ Schema Registry answered {code}: {}", self.http.quote(message))))
            }
            None => self.http.read(&reply),
        }
    }

    fn listed(&self) -> Result<&BTreeSet<String>> {
        self.names
            .get_or_init(|| self.call(Method::GET, "/subjects".to_owned(), None))
            .as_ref()
            .map_err(Error::clone)
    }

    /// Oldest first.
    fn records(&self, subject: &str) -> Result<Vec<Record>> {
        let path = format!("/subject/{}/schema/versions", encoded(subject));
        let mut records: Vec<Record> = self.call(Method::GET, path, None)?;
        records.sort_by_key(|record| record.version);
        records.dedup_by_key(|record| record.version);
        Ok(records)
    }
}

impl Client for Rocketmq {
    fn names(&self) -> Result<Vec<String>> {
        Ok(self.listed()?.iter().cloned().collect())
    }

    fn subject(&self, name: &str) -> Result<Option<Subject>> {
        // A missing subject gets the same error as a broken store, so only listed ones are asked for.
        if !self.listed()?.contains(name) {
            return Ok(None);
        }
        let version = |record: Record| {
            Ok(Version {
                number: record.version,
                id: record.record_id.to_string(),
                format: format_named(&record.type_name, name)?,
                references: Vec::new(),
                schema: Text::new(&record.idl),
            })
        };
        let versions = self.records(name)?.into_iter().map(version).collect::<Result<Vec<_>>>()?;
        Ok((!versions.is_empty()).then(|| Subject { versions, ..Subject::default() }))
    }

    fn admit(&self, draft: &Draft) -> Result<()> {
        if draft.format == Format::Protobuf && !draft.creates {
            let name = &draft.subject;
            return Err(Error::registry(format!(
                "RocketMQ Schema Registry cannot update the Protobuf subject `{name}`"
            ))
            .help("publish the change under a new `subject`"));
        }
        Ok(())
    }

    fn register(&self, draft: &Draft, _: &[Reference]) -> Result<Receipt> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Registered {
            record_id: i64,
            version: u64,
        }

        let subject = &draft.subject;
        let mut body = json!({"schemaIdl": draft.text, "owner": "schemaward", "desc": ""});
        let (method, schema) = if draft.creates {
            body["schemaType"] = type_name(draft.format).into();
            body["compatibility"] = draft.mode.unwrap_or_default().name().into();
            (Method::POST, subject.clone())
        } else {
            let bound = self
                .records(subject)?
                .pop()
                .map_or_else(|| subject.clone(), |record| record.schema);
            (Method::PUT, bound.split_once('/').map_or(bound.as_str(), |(_, name)| name).to_owned())
        };
        let path = format!("/subject/{}/schema/{}", encoded(subject), encoded(&schema));
        let Registered { record_id, version } = self.call(method, path, Some(body))?;
        Ok(Receipt { id: record_id.to_string(), version })
    }
}

/// The five-digit code and the message of the registry's own error. The message is not escaped, so the body
/// cannot be read as JSON.
fn own_error(reply: &Reply) -> Option<(&str, &str)> {
    if reply.is_success() {
        return None;
    }
    let after = |key: &str| Some(reply.body.split_once(key)?.1.trim_start_matches([':', ' ', '"']));
    let code = after("\"status\"")?
        .get(..5)
        .filter(|code| code.bytes().all(|byte| byte.is_ascii_digit()))?;
    let message = after("\"message\"").unwrap_or_default().trim_end();
    Some((code, message.strip_suffix('}').unwrap_or(message).trim_end().trim_end_matches('"')))
}

fn is_transient(reply: &Reply) -> bool {
    reply.is_transient() && own_error(reply).is_none()
}
