//! The `SCHEMAWARD_REGISTRY_` variables that hold credentials, or name files that do.

use std::fs;

use crate::base::environment::variable;
use crate::base::error::{Error, Result};

/// `SCHEMAWARD_REGISTRY_<key>`, or else the content of the file that `SCHEMAWARD_REGISTRY_<key>_FILE` names.
pub(super) fn setting(key: &str) -> Result<Option<String>> {
    let name = setting_name(key);
    if let Some(value) = variable(&name) {
        return Ok(Some(value));
    }
    let Some(path) = variable(&format!("{name}_FILE")) else { return Ok(None) };
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim().to_owned())),
        // The path is left out: by mistake it may be the secret itself.
        Err(error) => Err(Error::registry(format!("cannot read the file that {name}_FILE names: {error}"))),
    }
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
