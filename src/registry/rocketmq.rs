//! RocketMQ Schema Registry, in one cluster and tenant. It has no references, and no route tells a subject's mode.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::client::{Answer, Client, Draft, FirstMode, Listing, Receipt, format_named, type_name};
use super::http::{Dialect, Http, Method, Options, Reply, Request, encoded};
use super::snapshot::{Reference, Subject, Version};
use crate::base::SchemaId;
use crate::base::error::{Error, Result};
use crate::base::listed;
use crate::formats::Format;

pub(super) struct Rocketmq {
    http: Http,
    names: OnceLock<Result<BTreeSet<String>>>,
    /// With their subjects.
    all_records: OnceLock<Result<Vec<(String, Record)>>>,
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

impl Record {
    fn to_version(&self, subject: &str) -> Result<Version> {
        Ok(Version::new(self.version, self.record_id.to_string(), format_named(&self.type_name, subject)?, &self.idl))
    }
}

impl Rocketmq {
    pub(super) fn new(url: &Url, options: &Options) -> Result<Self> {
        let credentials_help = "RocketMQ Schema Registry has no login; check what stands in front of it";
        let dialect = Dialect { is_transient, credentials_help, has_long_statuses: true };
        Ok(Self { http: Http::new(url, options, dialect)?, names: OnceLock::new(), all_records: OnceLock::new() })
    }

    fn call<T: DeserializeOwned>(&self, method: Method, path: String, body: Option<Value>) -> Result<T> {
        let headers = ["accept", "content-type"]
            .map(|name| (name, "application/json".to_owned()))
            .to_vec();
        let reply = self
            .http
            .send(&Request { method, path, headers, body: body.as_ref().map(Value::to_string) })?;
        match registry_error(&reply) {
            Some((code, message)) => {
                Err(Error::registry(format!("RocketMQ Schema Registry answered {code}: {}", self.http.quote(message))))
            }
            None => self.http.read(&reply),
        }
    }

    fn names(&self) -> Result<&BTreeSet<String>> {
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

    fn read_all_records(&self) -> Result<Vec<(String, Record)>> {
        let mut all = Vec::new();
        for name in self.names()? {
            all.extend(self.records(name)?.into_iter().map(|record| (name.clone(), record)));
        }
        Ok(all)
    }
}

impl Client for Rocketmq {
    fn list(&self, _with_deleted: bool) -> Result<Listing> {
        Ok(Listing::Whole(self.names()?.clone()))
    }

    fn subject(&self, name: &str) -> Result<Answer<Subject>> {
        // A missing subject gets the same error as a broken store, so only listed ones are asked for.
        if !self.names()?.contains(name) {
            return Ok(Answer::Absent);
        }
        let records = self.records(name)?;
        if records.is_empty() {
            return Ok(Answer::Absent);
        }
        let versions = records.iter().map(|record| record.to_version(name)).collect::<Result<_>>()?;
        Ok(Answer::Found(Subject { versions, ..Subject::default() }))
    }

    /// The route for a record id needs the subject, which a message does not name. So all subjects are read, once.
    fn by_id(&self, id: &SchemaId) -> Result<Option<(Option<String>, Version)>> {
        let SchemaId::Rocketmq(id) = id else { return Ok(None) };
        let records = self
            .all_records
            .get_or_init(|| self.read_all_records())
            .as_ref()
            .map_err(Error::clone)?;
        match records.iter().find(|(_, record)| record.record_id == id.cast_signed()) {
            Some((name, record)) => Ok(Some((Some(name.clone()), record.to_version(name)?))),
            None => Ok(None),
        }
    }

    fn hint(&self) -> Option<String> {
        // The base URL ends in `/cluster/NAME/tenant/NAME`.
        let tenants: Vec<String> = self.call(Method::GET, "/../../tenants".to_owned(), None).ok()?;
        if tenants.is_empty() {
            Some("this cluster has no tenant".to_owned())
        } else {
            Some(format!("this cluster's tenants are {}", listed(&tenants)))
        }
    }

    fn admit(&self, draft: &Draft) -> Result<Option<FirstMode>> {
        if draft.format == Format::Protobuf && !draft.creates {
            let name = &draft.subject;
            return Err(Error::registry(format!(
                "RocketMQ Schema Registry cannot update the Protobuf subject `{name}`"
            ))
            .help("publish the change under a new `subject`"));
        }
        Ok(draft.mode.map(FirstMode::AsAsked))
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
        let mode = draft.mode.map(FirstMode::AsAsked);
        Ok(Receipt { id: record_id.to_string(), version, mode, dropped_metadata: false })
    }
}

/// The five-digit code and the message of the registry's own error. The message is not escaped, so the body
/// cannot be read as JSON.
fn registry_error(reply: &Reply) -> Option<(&str, &str)> {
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
    reply.is_transient() && registry_error(reply).is_none()
}
