//! AWS keys, looked for in the order of AWS's own tools. Where those would take a way that is not built here, the
//! run stops: the next way down the list would sign as somebody else. No metadata service is ever asked.

use std::process::{Command, Stdio};

use serde::Deserialize;

use super::profiles::{Profiles, Section};
use super::sigv4::Keys;
use super::sts::{Proof, Role, Sts};
use crate::base::environment::{first_variable, variable};
use crate::base::error::{Error, Result};

pub(in crate::registry) const HELP: &str = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; \
    for any other login, run `eval \"$(aws configure export-credentials --format env)\"` first";

pub(super) fn find(profiles: &Profiles, sts: &Sts<'_>) -> Result<Keys> {
    if let Some(keys) = from_environment()? {
        return Ok(keys);
    }
    let name = &profiles.chosen;
    let profile = match profiles.merged(name) {
        Some(profile) => profile,
        None if name == "default" => Section::new(),
        None => return Err(no_such_profile(name)),
    };
    let mut search = Search { profiles, sts, visited: Vec::new() };
    let keys = if names_role(&profile) {
        Some(search.assume_role(name, &profile)?)
    } else {
        // For the profile in use, variables come before its own settings.
        let setting = |variable_name: &str, key: &str| variable(variable_name).or_else(|| profile.get(key).cloned());
        match setting("AWS_WEB_IDENTITY_TOKEN_FILE", "web_identity_token_file") {
            Some(file) => {
                let session_name = setting("AWS_ROLE_SESSION_NAME", "role_session_name");
                Some(search.web_identity(&file, setting("AWS_ROLE_ARN", "role_arn"), session_name)?)
            }
            None => search.without_role(name, &profile)?,
        }
    };
    match keys {
        Some(keys) => Ok(keys),
        None if first_variable(&["AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"])
            .is_some() =>
        {
            Err(unsupported("the container's keys come from a metadata service"))
        }
        None => Err(Error::registry("no AWS keys were found for Glue").help(HELP)),
    }
}

struct Search<'a> {
    profiles: &'a Profiles,
    sts: &'a Sts<'a>,
    /// The profiles whose roles are being assumed.
    visited: Vec<String>,
}

impl Search<'_> {
    fn assume_role(&mut self, name: &str, profile: &Section) -> Result<Keys> {
        if self.visited.iter().any(|visited| visited == name) {
            return Err(Error::registry(format!(
                "the AWS profile `{name}` is its own `source_profile`, and has no keys"
            )));
        }
        self.visited.push(name.to_owned());
        if profile.contains_key("mfa_serial") {
            return Err(unsupported(&format!("the AWS profile `{name}` needs an MFA code")));
        }
        let source_keys = match (profile.get("source_profile"), profile.get("credential_source")) {
            (Some(source), None) => self.of_source_profile(source)?,
            (None, Some(source)) if source.eq_ignore_ascii_case("Environment") => from_environment()?,
            (None, Some(_)) => {
                return Err(unsupported(&format!("the AWS profile `{name}` takes its keys from a metadata service")));
            }
            _ => {
                let needs = "needs either `source_profile` or `credential_source` beside its `role_arn`";
                return Err(Error::registry(format!("the AWS profile `{name}` {needs}")).help(HELP));
            }
        };
        let source_keys = source_keys
            .ok_or_else(|| Error::registry(format!("the source of the AWS profile `{name}` has no keys")).help(HELP))?;
        let setting = |key: &str| profile.get(key).cloned();
        let role = Role {
            arn: setting("role_arn").unwrap_or_default(),
            session_name: setting("role_session_name"),
            external_id: setting("external_id"),
            duration_seconds: setting("duration_seconds"),
        };
        self.sts.assume(&role, Proof::Keys(source_keys))
    }

    /// In a source profile, keys come before a role.
    fn of_source_profile(&mut self, name: &str) -> Result<Option<Keys>> {
        let profile = self.profiles.merged(name).ok_or_else(|| no_such_profile(name))?;
        if names_role(&profile) && !profile.contains_key("aws_access_key_id") {
            return self.assume_role(name, &profile).map(Some);
        }
        let setting = |key: &str| profile.get(key).cloned();
        match setting("web_identity_token_file") {
            Some(file) => self
                .web_identity(&file, setting("role_arn"), setting("role_session_name"))
                .map(Some),
            None => self.without_role(name, &profile),
        }
    }

    fn web_identity(&self, token_file: &str, arn: Option<String>, session_name: Option<String>) -> Result<Keys> {
        let arn = arn.ok_or_else(|| {
            Error::registry("a web identity token is set for AWS, and no role").help("set AWS_ROLE_ARN or `role_arn`")
        })?;
        // The path is left out: by mistake it may be the token itself.
        let token = std::fs::read_to_string(token_file)
            .map_err(|error| Error::io(format!("cannot read the AWS web identity token file: {error}")))?;
        let role = Role { arn, session_name, external_id: None, duration_seconds: None };
        self.sts.assume(&role, Proof::WebIdentityToken(token.trim().to_owned()))
    }

    fn without_role(&self, name: &str, profile: &Section) -> Result<Option<Keys>> {
        if ["sso_account_id", "sso_role_name"].iter().any(|key| profile.contains_key(*key)) {
            return Err(unsupported(&format!("the AWS profile `{name}` signs in with SSO")));
        }
        let from_section = |section: Option<&Section>| {
            static_keys(&format!("the AWS profile `{name}`"), |key| section?.get(key).cloned())
        };
        if let Some(keys) = from_section(self.profiles.in_credentials_file(name))? {
            return Ok(Some(keys));
        }
        if profile.contains_key("login_session") {
            return Err(unsupported(&format!("the AWS profile `{name}` signs in with `aws login`")));
        }
        match profile.get("credential_process") {
            Some(command) => from_process(name, command).map(Some),
            None => from_section(self.profiles.in_config_file(name)),
        }
    }
}

fn names_role(profile: &Section) -> bool {
    profile.contains_key("role_arn") && !profile.contains_key("web_identity_token_file")
}

fn from_environment() -> Result<Option<Keys>> {
    static_keys("the environment", |key| variable(&key.to_ascii_uppercase()))
}

fn static_keys(place: &str, setting: impl Fn(&str) -> Option<String>) -> Result<Option<Keys>> {
    let Some(id) = setting("aws_access_key_id") else { return Ok(None) };
    let secret = setting("aws_secret_access_key")
        .ok_or_else(|| Error::registry(format!("{place} has an AWS access key id, and no secret key")).help(HELP))?;
    let session_token = setting("aws_security_token").or_else(|| setting("aws_session_token"));
    Ok(Some(Keys { id, secret, session_token }))
}

/// Its output is never quoted, since it holds the keys. What it says on standard error reaches the user directly.
fn from_process(profile: &str, command_line: &str) -> Result<Keys> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Printed {
        version: u64,
        access_key_id: String,
        secret_access_key: String,
        session_token: Option<String>,
    }

    let failed = |why: &str| Error::registry(format!("`credential_process` of the AWS profile `{profile}` {why}"));
    // On Windows a backslash is part of a path.
    let command_line = if cfg!(windows) {
        command_line.replace('\\', r"\\")
    } else {
        command_line.to_owned()
    };
    let words = shlex::split(&command_line).unwrap_or_default();
    let (program, arguments) = words.split_first().ok_or_else(|| failed("is not a command"))?;
    let output = Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| failed(&format!("cannot be run: {error}")))?;
    if !output.status.success() {
        return Err(failed(&format!("ended with {}", output.status)));
    }
    match serde_json::from_slice(&output.stdout) {
        Ok(Printed { version: 1, access_key_id, secret_access_key, session_token }) => {
            Ok(Keys { id: access_key_id, secret: secret_access_key, session_token })
        }
        _ => Err(failed("did not print keys as JSON of `Version` 1")),
    }
}

fn no_such_profile(name: &str) -> Error {
    Error::registry(format!("no AWS keys were found for Glue: there is no profile `{name}`")).help(HELP)
}

fn unsupported(login: &str) -> Error {
    Error::registry(format!("{login}, which schemaward does not support"))
        .help("run `eval \"$(aws configure export-credentials --format env)\"` first")
}
