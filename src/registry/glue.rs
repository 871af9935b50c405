//! AWS Glue Schema Registry. A subject is a schema of one registry; there are no references.

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::address::GluePlace;
use super::aws::{self, Service};
use super::client::{Answer, Client, Draft, FirstMode, Listing, Receipt, format_named, mode_named, type_name};
use super::http::{Dialect, Options, Reply};
use super::snapshot::{Reference, Subject, Version};
use crate::base::SchemaId;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::mode::Mode;

const LONGEST_NAME: usize = 255;
const LONGEST_DEFINITION: usize = 170_000;
/// The pauses, in milliseconds, between looks at a version whose check is pending: half a minute in all.
const POLL_PAUSES: [u64; 10] = [250, 500, 1000, 2000, 3000, 4000, 4000, 5000, 5000, 5000];
/// Glue makes this registry when the first schema is put in it.
const DEFAULT_REGISTRY: &str = "default-registry";

pub(super) struct Glue {
    service: Service,
    registry: String,
    /// The account that the address names.
    account: Option<String>,
    /// Whether the registry is known to exist.
    registry_exists: OnceLock<Result<bool>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct SchemaInfo {
    registry_arn: Option<String>,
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
    schema_arn: Option<String>,
    data_format: Option<String>,
}

impl Glue {
    pub(super) fn new(place: GluePlace, options: &Options) -> Result<Self> {
        let service =
            aws::glue(place.region, place.endpoint, options, Dialect { is_transient, ..Dialect::new(aws::HELP) })?;
        Ok(Self { service, registry: place.registry, account: place.account, registry_exists: OnceLock::new() })
    }

    pub(super) fn label(&self) -> String {
        let address = format!("glue://{}/{}", self.service.region, self.registry);
        match &self.account {
            Some(account) => format!("{address} of account {account}"),
            None => address,
        }
    }

    fn send(&self, operation: &str, body: &Value) -> Result<Reply> {
        let headers = vec![
            ("content-type", "application/x-amz-json-1.1".to_owned()),
            ("x-amz-target", format!("AWSGlue.{operation}")),
        ];
        self.service.post(headers, body.to_string())
    }

    fn call<T: DeserializeOwned>(&self, operation: &str, body: &Value) -> Result<T> {
        self.read(operation, &self.send(operation, body)?)
    }

    fn ask<T: DeserializeOwned>(&self, operation: &str, body: &Value) -> Result<Answer<T>> {
        let reply = self.send(operation, body)?;
        match (error_type(&reply).as_str(), self.read(operation, &reply)) {
            ("EntityNotFoundException", _) => Ok(Answer::Absent),
            ("AccessDeniedException", Err(denial)) => Ok(Answer::Denied(denial)),
            (_, outcome) => outcome.map(Answer::Found),
        }
    }

    fn read<T: DeserializeOwned>(&self, operation: &str, reply: &Reply) -> Result<T> {
        self.service.http.read(reply).map_err(|error| {
            let kind = self.service.http.quote(&error_type(reply));
            let is_denial = ["AccessDenied", "Signature", "Token", "UnrecognizedClient"]
                .iter()
                .any(|word| kind.contains(word));
            let kind = if kind.is_empty() { kind } else { format!(" ({kind})") };
            let error = Error { message: format!("Glue's {operation}{kind}: {error}"), ..error };
            if is_denial { error.help(aws::HELP) } else { error }
        })
    }

    /// `None` if there is no such version, or Glue has refused it.
    fn version(&self, request: &Value) -> Result<Option<VersionInfo>> {
        match self.ask::<VersionInfo>("GetSchemaVersion", request)? {
            Answer::Found(version) if version.status == "AVAILABLE" => Ok(Some(version)),
            Answer::Found(_) | Answer::Absent => Ok(None),
            Answer::Denied(denial) => Err(denial),
        }
    }

    fn registry_id(&self) -> Value {
        json!({"RegistryName": self.registry})
    }

    fn schema_id(&self, name: &str) -> Value {
        json!({"RegistryName": self.registry, "SchemaName": name})
    }

    /// Glue says "not found" alike of a schema and of its registry, and a wrong registry must not make all new.
    fn require_registry(&self) -> Result<bool> {
        let look = || match self.ask::<Value>("GetRegistry", &json!({"RegistryId": self.registry_id()}))? {
            Answer::Found(registry) => self.require_account(registry["RegistryArn"].as_str()).map(|()| true),
            Answer::Absent if self.registry == DEFAULT_REGISTRY && self.account.is_none() => Ok(false),
            Answer::Absent => {
                Err(Error::registry(format!("Glue has no registry `{}` in {}", self.registry, self.service.region))
                    .help("check the name, the region and the account"))
            }
            // An account may have rights to its own schemas only.
            Answer::Denied(_) if self.account.is_none() => Ok(false),
            Answer::Denied(denial) => Err(denial.help("to confirm the account in an ARN, allow `glue:GetRegistry`")),
        };
        self.registry_exists.get_or_init(look).clone()
    }

    /// Glue looks a registry's name up in the caller's account, whichever the address names.
    fn require_account(&self, registry_arn: Option<&str>) -> Result<()> {
        let Some(named) = &self.account else { return Ok(()) };
        let actual = registry_arn.and_then(|arn| arn.split(':').nth(4)).unwrap_or("unknown");
        if actual == named {
            return Ok(());
        }
        let actual = self.service.http.quote(actual);
        Err(Error::registry(format!("the address names the AWS account {named}, and the keys are of account {actual}"))
            .help("use keys or a role of that account"))
    }

    /// Waits until Glue's own check of a version has ended.
    fn wait_for_check(&self, name: &str, mut version: VersionInfo) -> Result<VersionInfo> {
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

impl VersionInfo {
    fn into_version(self, data_format: &str, name: &str) -> Result<Version> {
        let number = self.version_number;
        let text = self.schema_definition;
        let text = text.ok_or_else(|| Error::registry(format!("Glue gave version {number} of `{name}` no text")))?;
        Ok(Version::new(number, self.schema_version_id, format_named(data_format, name)?, &text))
    }
}

impl Client for Glue {
    fn list(&self, _with_deleted: bool) -> Result<Listing> {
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

        if self.account.is_some() {
            self.require_registry()?;
        }
        let mut names = BTreeSet::new();
        let mut request = json!({"RegistryId": self.registry_id(), "MaxResults": 100});
        for _ in 0..limits::REGISTRY_PAGES {
            let page: Page = self.call("ListSchemas", &request)?;
            names.extend(page.schemas.into_iter().map(|listed| listed.schema_name));
            match page.next_token.filter(|token| !token.is_empty()) {
                Some(token) => request["NextToken"] = token.into(),
                None => return Ok(Listing::Whole(names)),
            }
        }
        Err(Error::registry("Glue's list of schemas does not end"))
    }

    /// Asking by name needs no right to list.
    fn prefers_listing(&self) -> bool {
        false
    }

    fn subject(&self, name: &str) -> Result<Answer<Subject>> {
        let id = self.schema_id(name);
        let answer = if is_name(name) {
            self.ask("GetSchema", &json!({"SchemaId": id}))?
        } else {
            Answer::Absent
        };
        let SchemaInfo { registry_arn, data_format, compatibility, schema_checkpoint, latest_schema_version } =
            match answer {
                Answer::Found(schema) => schema,
                Answer::Absent => return self.require_registry().map(|_| Answer::Absent),
                Answer::Denied(denial) => return Ok(Answer::Denied(denial)),
            };
        if registry_arn.is_some() {
            self.require_account(registry_arn.as_deref())?;
        } else if self.account.is_some() {
            self.require_registry()?;
        }
        if latest_schema_version > limits::REGISTRY_VERSIONS {
            return Err(Error::registry(format!("`{name}` has more than {} versions", limits::REGISTRY_VERSIONS)));
        }
        let mut versions = Vec::new();
        for number in 1..=latest_schema_version {
            if let Some(version) =
                self.version(&json!({"SchemaId": id, "SchemaVersionNumber": {"VersionNumber": number}}))?
            {
                versions.push(Version { number, ..version.into_version(&data_format, name)? });
            }
        }
        if versions.is_empty() {
            return Ok(Answer::Absent);
        }
        let disabled = compatibility == "DISABLED";
        let mode = (!disabled).then(|| mode_named(&compatibility, name)).transpose()?;
        let moved_checkpoint = schema_checkpoint.filter(|&number| number > 1);
        let unmodelled = moved_checkpoint.map(|number| ("SchemaCheckpoint".to_owned(), number.to_string()));
        let unmodelled = unmodelled.into_iter().collect();
        Ok(Answer::Found(Subject { mode, disabled, unmodelled, versions, ..Subject::default() }))
    }

    fn by_id(&self, id: &SchemaId) -> Result<Option<(Option<String>, Version)>> {
        let SchemaId::Glue(_) = id else { return Ok(None) };
        let Some(version) = self.version(&json!({"SchemaVersionId": id.to_string()}))? else { return Ok(None) };
        // The ARN ends in `schema/REGISTRY/NAME`.
        let name = version
            .schema_arn
            .as_ref()
            .and_then(|arn| Some(arn.rsplit_once('/')?.1.to_owned()));
        let data_format = version.data_format.clone().unwrap_or_default();
        let version = version.into_version(&data_format, name.as_deref().unwrap_or_default())?;
        Ok(Some((name, version)))
    }

    fn hint(&self) -> Option<String> {
        match self.registry_exists.get()? {
            Ok(false) => {
                Some(format!("Glue shows this account no registry `{}` in {}", self.registry, self.service.region))
            }
            _ => None,
        }
    }

    fn admit(&self, draft: &Draft) -> Result<Option<FirstMode>> {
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
        Ok(draft.mode.map(FirstMode::AsAsked))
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
        let VersionInfo { schema_version_id: id, version_number: version, status, .. } =
            self.wait_for_check(name, version)?;
        if status != "AVAILABLE" {
            return Err(Error::registry(format!("Glue refused version {version} of `{name}`: its status is {status}"))
                .help("Glue's own checker can be stricter than Confluent's rules, and gives no reason"));
        }
        Ok(Receipt { id, version, mode: draft.mode.map(FirstMode::AsAsked), dropped_metadata: false })
    }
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
    let transient = ["ThrottlingException", "ConcurrentModificationException", "InternalServiceException"];
    reply.is_transient() || transient.contains(&error_type(reply).as_str())
}
