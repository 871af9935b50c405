//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::json::pretty;
use super::{entry, one_line};
use crate::base::Root;
use crate::check::report::{Diagnostic, Report};
use crate::rules::Level;

pub(super) fn render(report: &Report) -> String {
    let root = entry::repository_view(report);
    let issues: Vec<Value> = entry::fingerprinted(report)
        .map(|(_, found, id)| issue(found, &id, &root))
        .collect();
    pretty(&issues)
}

fn issue(found: &Diagnostic, fingerprint: &str, root: &Root) -> Value {
    let severity = match found.level {
        Level::Error => "major",
        Level::Warning => "minor",
        Level::Note | Level::Off => "info",
    };
    let waived = found
        .waived
        .as_ref()
        .map(|reason| format!(" (waived: {reason})"))
        .unwrap_or_default();
    json!({
        "type": "issue",
        "check_name": found.rule.id,
        "description": one_line(&format!("{}{waived}", found.message)),
        "categories": ["Compatibility"],
        "severity": severity,
        "fingerprint": fingerprint,
        "location": {"path": root.show(&found.at.source.path), "lines": {"begin": found.at.line()}},
    })
}
