//! The rules that `--rule-set` sends with one subject.

use std::path::Path;

use serde_json::{Map, Value};

use crate::base::error::{Error, Result};

const LISTS: [&str; 3] = ["migrationRules", "domainRules", "encodingRules"];

/// Confluent's `ruleSet`, from a file that holds it bare or under that key.
pub(super) fn read(path: &Path) -> Result<Map<String, Value>> {
    let unusable = |why: String| {
        Error::usage(format!("cannot use the rule set {}: {why}", path.display()))
            .help("it must be a JSON object such as {\"migrationRules\": [{\"name\": ..., \"expr\": ...}]}")
    };
    let text = std::fs::read_to_string(path).map_err(|error| unusable(error.to_string()))?;
    let mut object: Map<String, Value> =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| unusable(error.to_string()))?;
    if let Some(Value::Object(inner)) = object.remove("ruleSet") {
        object = inner;
    }
    if !LISTS.iter().any(|list| object.get(*list).is_some_and(Value::is_array)) {
        return Err(unusable("it has no list of rules".to_owned()));
    }
    Ok(object)
}
