//! AWS keys and the region, from the environment or the shared files. No metadata service is ever asked.

use std::path::PathBuf;

use crate::base::error::{Error, Result};
use crate::registry::environment::{first_variable, variable};

pub(super) const HELP: &str = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; for SSO or a role, \
    run `eval \"$(aws configure export-credentials --format env)\"` first";

pub(super) struct Keys {
    pub(super) id: String,
    pub(super) secret: String,
    pub(super) session_token: Option<String>,
}

impl Keys {
    pub(super) fn find() -> Result<Self> {
        let from = |value: &dyn Fn(&str) -> Option<String>| {
            Some(Self {
                id: value("aws_access_key_id")?,
                secret: value("aws_secret_access_key")?,
                session_token: value("aws_session_token"),
            })
        };
        let from_file = |file: String| from(&|key| profile_value(&file, key));
        from(&|key| variable(&key.to_ascii_uppercase()))
            .or_else(|| from_file(shared_file("AWS_SHARED_CREDENTIALS_FILE", "credentials")?))
            .or_else(|| from_file(shared_file("AWS_CONFIG_FILE", "config")?))
            .ok_or_else(|| Error::registry("no AWS keys were found for Glue").help(HELP))
    }
}

pub(super) fn region() -> Option<String> {
    first_variable(&["AWS_REGION", "AWS_DEFAULT_REGION"])
        .or_else(|| profile_value(&shared_file("AWS_CONFIG_FILE", "config")?, "region"))
}

fn shared_file(overriding_variable: &str, name: &str) -> Option<String> {
    let usual = || Some(std::env::home_dir()?.join(".aws").join(name));
    std::fs::read_to_string(variable(overriding_variable).map(PathBuf::from).or_else(usual)?).ok()
}

/// The value of `key` in the chosen profile, whose heading is `[NAME]` or `[profile NAME]`.
fn profile_value(file: &str, key: &str) -> Option<String> {
    let profile = variable("AWS_PROFILE").unwrap_or_else(|| "default".to_owned());
    let opens_profile = |line: &str| {
        let heading = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        heading.is_some_and(|(name, _)| name.strip_prefix("profile ").unwrap_or(name).trim() == profile)
    };
    let section = file.lines().map(str::trim).skip_while(|line| !opens_profile(line)).skip(1);
    let mut entries = section
        .take_while(|line| !line.starts_with('['))
        .filter_map(|line| line.split_once('='));
    entries
        .find(|(name, _)| name.trim().eq_ignore_ascii_case(key))
        .map(|(_, value)| value.trim().to_owned())
}
