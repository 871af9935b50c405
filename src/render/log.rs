//! A subject's history, for people and as JSON.

use serde_json::{Map, Value, json};

use super::{one_line, pretty_json};
use crate::base::count;
use crate::base::mode::Mode;
use crate::check::log::{Log, LoggedVersion};

const CHANGES_LISTED: usize = 25;

pub(crate) fn human(log: &Log) -> String {
    let mut lines = vec![format!("{} ({}): {}", log.subject, log.path, count(log.versions.len(), "version"))];
    for version in &log.versions {
        let heading = [Some(&version.label), version.date.as_ref(), version.title.as_ref()];
        lines.extend([String::new(), heading.into_iter().flatten().cloned().collect::<Vec<_>>().join("  ")]);
        lines.extend(version.changes.iter().take(CHANGES_LISTED).map(|change| format!("  {change}")));
        if version.changes.len() > CHANGES_LISTED {
            lines.push(format!("  and {}", count(version.changes.len() - CHANGES_LISTED, "more change")));
        }
        lines.push(format!("  {}", outcome(version)));
    }
    lines.iter().map(|line| one_line(line) + "\n").collect()
}

fn outcome(version: &LoggedVersion) -> String {
    match (&version.problem, version.verdicts) {
        (Some(problem), _) => format!("invalid: {problem}"),
        (None, None) => "the first version".to_owned(),
        (None, Some(verdicts)) => {
            let passed = Mode::ALL
                .into_iter()
                .filter(|&mode| mode != Mode::None && verdicts.passes(mode) == Some(true));
            let names: Vec<String> = passed.map(|mode| mode.to_string()).collect();
            match names.len() {
                0 => "passes only NONE".to_owned(),
                6 => "passes every mode".to_owned(),
                _ => format!("passes {}", names.join(", ")),
            }
        }
    }
}

pub(crate) fn json(log: &Log) -> String {
    let versions: Vec<Value> = log.versions.iter().map(version_json).collect();
    pretty_json(&json!({"version": 1, "subject": log.subject, "path": log.path, "versions": versions}))
}

fn version_json(version: &LoggedVersion) -> Value {
    let changes = version.changes.iter();
    let changes: Vec<Value> = changes
        .map(|change| json!({"schema_path": change.path.as_str(), "description": change.to_string()}))
        .collect();
    let modes = version.verdicts.map(|verdicts| {
        Mode::ALL
            .iter()
            .map(|&mode| (mode.to_string(), verdicts.passes(mode).into()))
            .collect::<Map<_, _>>()
    });
    json!({
        "label": version.label,
        "date": version.date,
        "title": version.title,
        "invalid": version.problem,
        "changes": changes,
        "modes": modes,
    })
}
