//! Settings that come from environment variables, or from files that these name.

use std::fs;

use crate::base::error::{Error, Result};

/// An empty variable counts as unset, since that is what CI gives for a secret that it withholds.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

pub(super) fn first_variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| variable(name))
}

/// `SCHEMAWARD_REGISTRY_<key>`, or else the content of the file that `SCHEMAWARD_REGISTRY_<key>_FILE` names.
pub(super) fn setting(key: &str) -> Result<Option<String>> {
    let name = setting_name(key);
    let from_file = |path| match fs::read_to_string(path) {
        Ok(text) => Ok(text.trim().to_owned()),
        // The path is left out: by mistake it may be the secret itself.
        Err(error) => Err(Error::registry(format!("cannot read the file that {name}_FILE names: {error}"))),
    };
    variable(&name)
        .map(Ok)
        .or_else(|| variable(&format!("{name}_FILE")).map(from_file))
        .transpose()
}

/// A [`setting`] without which the setting `needed_by` is of no use.
pub(super) fn required_setting(key: &str, needed_by: &str) -> Result<String> {
    setting(key)?.ok_or_else(|| {
        Error::registry(format!("{} is set, and {} is not", setting_name(needed_by), setting_name(key)))
            .help("set both, or neither")
    })
}

fn setting_name(key: &str) -> String {
    format!("SCHEMAWARD_REGISTRY_{key}")
}
