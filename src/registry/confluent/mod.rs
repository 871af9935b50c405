//! The Confluent REST API, kept to the routes that Karapace, Redpanda and Apicurio answer in the same way.

mod auth;
mod context;

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use self::auth::Auth;
use super::http::{Dialect, Http, Method, Options, Reply, Request, encoded};
use super::{Client, Draft, Receipt, format_named, mode_named, type_name};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::mode::{JsonPolicy, Mode};
use crate::formats::Format;
use crate::registry::snapshot::{Reference, Subject, Text, Version};

const MEDIA_TYPE: &str = "application/vnd.schemaregistry.v1+json";
const SUBJECT_NOT_FOUND: u64 = 40401;
const PAGE_SIZE: usize = 1000;

/// Settings that can change the verdict, each with the value at which it does not.
const UNMODELLED: [(&str, Value); 4] = [
    ("compatibilityGroup", Value::Null),
    ("normalize", Value::Bool(false)),
    ("validateFields", Value::Bool(false)),
    ("validateNewSchemas", Value::Bool(true)),
];

pub(super) struct Confluent {
    http: Http,
    auth: Auth,
    /// The context that the base URL selects, which the server still writes before names in its answers.
    implied_context: String,
}

#[derive(Deserialize)]
struct Config {
    #[serde(rename = "compatibilityLevel", alias = "compatibility")]
    level: Option<String>,
    alias: Option<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    subject: Option<String>,
    version: u64,
    id: u64,
    schema_type: Option<String>,
    schema: String,
    references: Option<Vec<Reference>>,
}

impl Confluent {
    pub(super) fn new(url: &Url, options: &Options) -> Result<Self> {
        let credentials_help = "set SCHEMAWARD_REGISTRY_USER and SCHEMAWARD_REGISTRY_PASSWORD, \
            SCHEMAWARD_REGISTRY_TOKEN or SCHEMAWARD_REGISTRY_OAUTH_URL, for an account that has the right to do this";
        let http = Http::new(url, options, Dialect { is_transient: Reply::is_transient, credentials_help })?;
        let auth = Auth::from_environment(url, &http, options)?;
        Ok(Self { http, auth, implied_context: context::implied_by(url) })
    }

    fn send(&self, method: Method, path: String, body: Option<&Value>) -> Result<Reply> {
        let mut headers = self.auth.headers(&self.http)?;
        headers.push(("accept", format!("{MEDIA_TYPE}, application/json")));
        headers.extend(body.map(|_| ("content-type", MEDIA_TYPE.to_owned())));
        self.http
            .send(&Request { method, path, headers, body: body.map(Value::to_string) })
    }

    fn get(&self, path: String) -> Result<Reply> {
        self.send(Method::GET, path, None)
    }

    /// The settings in force for `subject`.
    fn config(&self, subject: &str) -> Result<Config> {
        match self.get(format!("/config/{}?defaultToGlobal=true", encoded(subject)))? {
            reply if reply.status == 404 => self.global_config(),
            reply => self.http.read(&reply),
        }
    }

    fn global_config(&self) -> Result<Config> {
        self.http.read(&self.get("/config".to_owned())?)
    }

    /// The live version numbers, ascending.
    fn numbers(&self, subject: &str) -> Result<BTreeSet<u64>> {
        let reply = self.get(format!("/subjects/{}/versions", encoded(subject)))?;
        // Any other 404 is a wrong address, under which every subject would pass as new.
        if reply.status == 404 && reply.member("error_code").is_some_and(|code| code == SUBJECT_NOT_FOUND) {
            return Ok(BTreeSet::new());
        }
        self.http.read(&reply)
    }

    fn row(&self, subject: &str, number: u64, query: &str) -> Result<Row> {
        self.http
            .read(&self.get(format!("/subjects/{}/versions/{number}{query}", encoded(subject)))?)
    }

    fn version(&self, subject: &str, number: u64, query: &str) -> Result<Version> {
        let row = self.row(subject, number, query)?;
        let answered = row.subject.as_deref().map_or(subject, |name| self.local(name));
        // A name that misses in the default context is tried in the others, whose schemas are not ours.
        let other_context = context::prefix(answered);
        let is_elsewhere = !other_context.is_empty() && answered.strip_prefix(other_context) == Some(subject);
        if is_elsewhere || row.version != number {
            return Err(Error::registry(format!(
                "the registry was asked for version {number} of `{subject}`, and gave version {} of `{answered}`",
                row.version
            ))
            .help("write a subject of another context as `:.context:name`"));
        }
        let mut named = BTreeSet::new();
        let references = row
            .references
            .into_iter()
            .flatten()
            .filter(|reference| named.insert(reference.name.clone()));
        let qualified = |reference: Reference| Reference {
            subject: context::qualified(self.local(&reference.subject), answered),
            ..reference
        };
        Ok(Version {
            number,
            id: row.id.to_string(),
            format: row.schema_type.map_or(Ok(Format::Avro), |name| format_named(&name, subject))?,
            references: references.map(qualified).collect(),
            schema: Text::new(&row.schema),
        })
    }

    fn local<'a>(&self, subject: &'a str) -> &'a str {
        subject.strip_prefix(&self.implied_context).unwrap_or(subject)
    }

    /// Gives a subject that has no version yet its mode, unless somebody has given it one already.
    /// False if the server keeps settings only for subjects that exist.
    fn set_first_mode(&self, subject: &str, mode: Mode) -> Result<bool> {
        let Config { level, mut others, .. } = self.config(subject)?;
        let global = self.get("/config".to_owned())?;
        if self.http.read::<Config>(&global).is_ok_and(|global| global.level != level) {
            return Ok(true);
        }
        // A subject's record replaces the global one whole, so it must repeat the other settings.
        others.insert("compatibility".to_owned(), mode.name().into());
        let reply = self.send(Method::PUT, format!("/config/{}", encoded(subject)), Some(&others.into()))?;
        if reply.is_success() || reply.status == 404 {
            Ok(reply.is_success())
        } else {
            Err(self.http.refusal(&reply))
        }
    }

    /// Servers before Confluent 8 answer a registration with the id alone.
    fn number_of(&self, subject: &str, id: u64) -> Result<u64> {
        for number in self.numbers(subject)?.into_iter().rev() {
            if self.row(subject, number, "")?.id == id {
                return Ok(number);
            }
        }
        Err(Error::registry(format!("the registry gave the id {id}, and no version of `{subject}` has it")))
    }
}

impl Client for Confluent {
    /// Apicurio stops at a page's end and Karapace ignores paging, so pages are read until one adds nothing.
    fn names(&self) -> Result<Vec<String>> {
        let mut names: BTreeSet<String> = self.http.read(&self.get("/subjects".to_owned())?)?;
        for _ in 0..limits::REGISTRY_PAGES {
            let known = names.len();
            let reply = self.get(format!("/subjects?offset={known}&limit={PAGE_SIZE}"))?;
            if !matches!(reply.status, 400 | 404) {
                names.extend(self.http.read::<Vec<String>>(&reply)?);
            }
            if names.len() == known {
                return Ok(names.iter().map(|name| self.local(name).to_owned()).collect());
            }
        }
        Err(Error::registry("the registry's list of subjects does not end"))
    }

    fn subject(&self, name: &str) -> Result<Option<Subject>> {
        let mut config = self.config(name)?;
        let alias = config.alias.take().filter(|alias| !alias.is_empty());
        let alias_of = alias.map(|alias| context::qualified(self.local(&alias), name));
        if let Some(target) = &alias_of {
            config = self.config(target)?;
        }
        let target = alias_of.as_deref().unwrap_or(name);
        let versions = self.numbers(target)?.into_iter().map(|number| self.version(target, number, ""));
        let versions = versions.collect::<Result<Vec<_>>>()?;
        if versions.is_empty() {
            return Ok(None);
        }
        let given = |key: &str| config.others.get(key).filter(|value| !value.is_null() && *value != "");
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let json_policy = given("compatibilityPolicy").map_or(Ok(JsonPolicy::Strict), |policy| plain(policy).parse());
        let unmodelled = UNMODELLED.into_iter().filter_map(|(key, harmless)| {
            given(key)
                .filter(|value| **value != harmless)
                .map(|value| (key.to_owned(), plain(value)))
        });
        Ok(Some(Subject {
            mode: Some(
                config
                    .level
                    .as_ref()
                    .map_or(Ok(Mode::Backward), |level| mode_named(level, name))?,
            ),
            json_policy: Some(
                json_policy.map_err(|cause| Error::registry(format!("the subject `{name}` has an {cause}")))?,
            ),
            disabled: false,
            unmodelled: unmodelled.collect(),
            alias_of,
            versions,
        }))
    }

    fn referenced(&self, reference: &Reference) -> Result<Version> {
        self.version(&reference.subject, reference.version, "?deleted=true")
    }

    fn admit(&self, draft: &Draft) -> Result<()> {
        let name = &draft.subject;
        if name.contains(char::is_control) || ["", ".", "..", "__GLOBAL", "__EMPTY"].contains(&name.as_str()) {
            return Err(Error::registry(format!("the registry does not allow the subject name `{name}`")));
        }
        // Not every server has this route, nor every account the right to it; registering will tell then.
        let state = self
            .get(format!("/mode/{}?defaultToGlobal=true", encoded(name)))?
            .member("mode");
        match state.as_ref().and_then(Value::as_str) {
            Some(state @ ("READONLY" | "READONLY_OVERRIDE" | "IMPORT")) => {
                Err(Error::registry(format!("the subject `{name}` takes no ordinary registration while it is {state}"))
                    .help("ask the registry's operator to set it to READWRITE"))
            }
            _ => Ok(()),
        }
    }

    fn register(&self, draft: &Draft, references: &[Reference]) -> Result<Receipt> {
        #[derive(Deserialize)]
        struct Registered {
            id: u64,
            version: Option<u64>,
        }

        // The mode goes first: after an interruption, the next run would not touch that of a subject that exists.
        let late_mode = match draft.mode {
            Some(mode) if !self.set_first_mode(&draft.subject, mode)? => Some(mode),
            _ => None,
        };
        let mut body = json!({"schemaType": type_name(draft.format), "schema": draft.text});
        if !references.is_empty() {
            body["references"] = json!(references);
        }
        let reply = self.send(Method::POST, format!("/subjects/{}/versions", encoded(&draft.subject)), Some(&body))?;
        let Registered { id, version } = self.http.read(&reply)?;
        if let Some(mode) = late_mode
            && !self.set_first_mode(&draft.subject, mode)?
        {
            return Err(Error::registry(format!(
                "`{}` was created, but its mode cannot be set to {mode}",
                draft.subject
            )));
        }
        let version = version
            .filter(|&number| number > 0)
            .map_or_else(|| self.number_of(&draft.subject, id), Ok)?;
        Ok(Receipt { id: id.to_string(), version })
    }
}
