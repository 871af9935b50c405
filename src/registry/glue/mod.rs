//! AWS Glue Schema Registry. A subject is a schema of one registry; there are no references.

mod credentials;
mod sigv4;

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::{Position, Url};

use self::credentials::Keys;
use self::sigv4::Signer;
use super::address::{GluePlace, web_address};
use super::environment::first_variable;
use super::http::{Dialect, Http, Method, Options, Reply, Request};
use super::{Client, Draft, Receipt, format_named, mode_named, type_name};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::mode::Mode;
use crate::registry::snapshot::{Reference, Subject, Text, Version};

const LONGEST_NAME: usize = 255;
const LONGEST_DEFINITION: usize = 170_000;
/// Glue keeps at most 10,000 versions; the rest is room for deleted ones.
const HIGHEST_VERSION: u64 = 100_000;
/// The pauses, in milliseconds, between looks at a version whose check is pending: half a minute in all.
const POLL_PAUSES: [u64; 10] = [250, 500, 1000, 2000, 3000, 4000, 4000, 5000, 5000, 5000];
/// Glue makes this registry when the first schema is put in it.
const DEFAULT_REGISTRY: &str = "default-registry";

pub(super) struct Glue {
    http: Http,
    signer: Signer,
    endpoint: Url,
    registry: String,
    registry_exists: OnceLock<Result<()>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct SchemaInfo {
    data_format: String,
    compatibility: String,
    schema_checkpoint: Option<u64>,
    latest_schema_version: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct VersionInfo {
    schema_version_id: String,
    #[serde(alias = "LatestSchemaVersion")]
    version_number: u64,
    #[serde(alias = "SchemaVersionStatus")]
    status: String,
    schema_definition: Option<String>,
}

impl Glue {
    pub(super) fn new(place: GluePlace, options: &Options) -> Result<Self> {
        let is_region = |text: &String| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let region = place.region.or_else(credentials::region).filter(is_region).ok_or_else(|| {
            Error::registry("no valid AWS region is set for Glue")
                .help("set AWS_REGION, or write `glue://REGION/REGISTRY`")
        })?;
        let endpoint = place.endpoint.map_or_else(|| endpoint_of(&region), Ok)?;
        let keys = Keys::find()?;
        let http = Http::new(&endpoint, options, Dialect { is_transient, credentials_help: credentials::HELP })?;
        [&keys.id, &keys.secret]
            .into_iter()
            .chain(&keys.session_token)
            .for_each(|secret| http.conceal(secret));
        let signer = Signer { keys, region, service: "glue" };
        Ok(Self { http, signer, endpoint, registry: place.registry, registry_exists: OnceLock::new() })
    }

    fn send(&self, operation: &str, body: &Value) -> Result<Reply> {
        let body = body.to_string();
        let mut headers = vec![
            ("content-type", "application/x-amz-json-1.1".to_owned()),
            ("host", self.endpoint[Position::BeforeHost..Position::AfterPort].to_owned()),
            ("x-amz-target", format!("AWSGlue.{operation}")),
        ];
        let signed_path = format!("{}/", self.endpoint.path().trim_end_matches('/'));
        self.signer.sign(&signed_path, &mut headers, &body, SystemTime::now());
        self.http
            .send(&Request { method: Method::POST, path: "/".to_owned(), headers, body: Some(body) })
    }

    fn call<T: DeserializeOwned>(&self, operation: &str, body: &Value) -> Result<T> {
        self.read(operation, &self.send(operation, body)?)
    }

    /// `None` if there is no such thing.
    fn find<T: DeserializeOwned>(&self, operation: &str, body: &Value) -> Result<Option<T>> {
        let reply = self.send(operation, body)?;
        if error_type(&reply) == "EntityNotFoundException" {
            Ok(None)
        } else {
            self.read(operation, &reply).map(Some)
        }
    }

    fn read<T: DeserializeOwned>(&self, operation: &str, reply: &Reply) -> Result<T> {
        self.http.read(reply).map_err(|error| {
            let kind = self.http.quote(&error_type(reply));
            let is_denial =
                ["AccessDenied", "Signature", "Token", "UnrecognizedClient"].map(|word| kind.contains(word));
            let kind = if kind.is_empty() { kind } else { format!(" ({kind})") };
            let error = Error { message: format!("Glue's {operation}{kind}: {error}"), ..error };
            if is_denial.contains(&true) { error.help(credentials::HELP) } else { error }
        })
    }

    fn registry_id(&self) -> Value {
        json!({"RegistryName": self.registry})
    }

    fn schema_id(&self, name: &str) -> Value {
        json!({"RegistryName": self.registry, "SchemaName": name})
    }

    /// Glue says "not found" alike of a schema and of its registry, and a wrong registry must not make all new.
    fn require_registry(&self) -> Result<()> {
        let look = || match self.find::<Value>("GetRegistry", &json!({"RegistryId": self.registry_id()}))? {
            None if self.registry != DEFAULT_REGISTRY => {
                Err(Error::registry(format!("Glue has no registry `{}` in {}", self.registry, self.signer.region))
                    .help("check the name, the region and the account"))
            }
            _ => Ok(()),
        };
        self.registry_exists.get_or_init(look).clone()
    }

    /// Waits until Glue's own check of a version has ended.
    fn settled(&self, name: &str, mut version: VersionInfo) -> Result<VersionInfo> {
        let mut pauses = POLL_PAUSES.into_iter().map(Duration::from_millis);
        while version.status == "PENDING" {
            std::thread::sleep(pauses.next().ok_or_else(|| {
                Error::registry(format!("Glue is still checking version {} of `{name}`", version.version_number))
                    .help("run the command again in a while")
            })?);
            version = self.call("GetSchemaVersion", &json!({"SchemaVersionId": version.schema_version_id}))?;
        }
        Ok(version)
    }
}

impl Client for Glue {
    fn names(&self) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct Page {
            schemas: Vec<Listed>,
            next_token: Option<String>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct Listed {
            schema_name: String,
        }

        let mut names = Vec::new();
        let mut request = json!({"RegistryId": self.registry_id(), "MaxResults": 100});
        for _ in 0..limits::REGISTRY_PAGES {
            let page: Page = self.call("ListSchemas", &request)?;
            names.extend(page.schemas.into_iter().map(|listed| listed.schema_name));
            match page.next_token.filter(|token| !token.is_empty()) {
                Some(token) => request["NextToken"] = token.into(),
                None => return Ok(names),
            }
        }
        Err(Error::registry("Glue's list of schemas does not end"))
    }

    /// Asking by name needs no right to list.
    fn narrow(&self, guesses: Vec<String>) -> Result<Vec<String>> {
        Ok(guesses)
    }

    fn subject(&self, name: &str) -> Result<Option<Subject>> {
        let id = self.schema_id(name);
        let found = if is_name(name) {
            self.find("GetSchema", &json!({"SchemaId": id}))?
        } else {
            None
        };
        let Some(SchemaInfo { data_format, compatibility, schema_checkpoint, latest_schema_version }) = found else {
            return self.require_registry().map(|()| None);
        };
        if latest_schema_version > HIGHEST_VERSION {
            return Err(Error::registry(format!("`{name}` has more than {HIGHEST_VERSION} versions")));
        }
        let format = format_named(&data_format, name)?;
        let mut versions = Vec::new();
        for number in 1..=latest_schema_version {
            let request = json!({"SchemaId": id, "SchemaVersionNumber": {"VersionNumber": number}});
            let found = self.find::<VersionInfo>("GetSchemaVersion", &request)?;
            let Some(version) = found.filter(|version| version.status == "AVAILABLE") else { continue };
            let text = version.schema_definition;
            let text =
                text.ok_or_else(|| Error::registry(format!("Glue gave version {number} of `{name}` no text")))?;
            let (id, schema) = (version.schema_version_id, Text::new(&text));
            versions.push(Version { number, id, format, references: Vec::new(), schema });
        }
        let disabled = compatibility == "DISABLED";
        let mode = (!disabled).then(|| mode_named(&compatibility, name)).transpose()?;
        let moved_checkpoint = schema_checkpoint.filter(|&number| number > 1);
        let unmodelled = moved_checkpoint.map(|number| ("SchemaCheckpoint".to_owned(), number.to_string()));
        let subject = Subject { mode, disabled, unmodelled: unmodelled.into_iter().collect(), ..Subject::default() };
        Ok((!versions.is_empty()).then_some(Subject { versions, ..subject }))
    }

    fn admit(&self, draft: &Draft) -> Result<()> {
        let name = &draft.subject;
        if !is_name(name) {
            return Err(Error::registry(format!("Glue does not allow the schema name `{name}`"))
                .help("set a `subject` of letters, digits and `-_$#.` in schemaward.toml"));
        }
        if draft.text.chars().count() > LONGEST_DEFINITION {
            return Err(Error::registry(format!(
                "`{name}` is longer than Glue's limit of {LONGEST_DEFINITION} characters"
            )));
        }
        Ok(())
    }

    fn register(&self, draft: &Draft, _: &[Reference]) -> Result<Receipt> {
        let name = &draft.subject;
        let version = if draft.creates {
            let request = json!({
                "RegistryId": self.registry_id(),
                "SchemaName": name,
                "DataFormat": type_name(draft.format),
                "Compatibility": draft.mode.unwrap_or(Mode::Backward).name().replace("_TRANSITIVE", "_ALL"),
                "SchemaDefinition": draft.text,
            });
            self.call("CreateSchema", &request)?
        } else {
            self.call(
                "RegisterSchemaVersion",
                &json!({"SchemaId": self.schema_id(name), "SchemaDefinition": draft.text}),
            )?
        };
        let VersionInfo { schema_version_id: id, version_number: version, status, .. } = self.settled(name, version)?;
        if status != "AVAILABLE" {
            return Err(Error::registry(format!("Glue refused version {version} of `{name}`: its status is {status}"))
                .help("Glue's own checker can be stricter than Confluent's rules, and gives no reason"));
        }
        Ok(Receipt { id, version })
    }
}

fn endpoint_of(region: &str) -> Result<Url> {
    let country = if region.starts_with("cn-") { ".cn" } else { "" };
    let address = first_variable(&["AWS_ENDPOINT_URL_GLUE", "AWS_ENDPOINT_URL"])
        .unwrap_or_else(|| format!("https://glue.{region}.amazonaws.com{country}"));
    web_address(&address).ok_or_else(|| Error::registry("AWS_ENDPOINT_URL_GLUE or AWS_ENDPOINT_URL is not a valid URL"))
}

fn is_name(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "-_$#.".contains(character))
}

/// `EntityNotFoundException`, with or without a `namespace#` before it; empty if the reply names no error.
fn error_type(reply: &Reply) -> String {
    let named = if reply.is_success() { None } else { reply.member("__type") };
    named
        .as_ref()
        .and_then(Value::as_str)
        .and_then(|name| name.rsplit('#').next())
        .unwrap_or_default()
        .to_owned()
}

fn is_transient(reply: &Reply) -> bool {
    let passing = ["ThrottlingException", "ConcurrentModificationException", "InternalServiceException"];
    reply.is_transient() || passing.contains(&error_type(reply).as_str())
}
