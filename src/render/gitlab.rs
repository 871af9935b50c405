//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::json::pretty;
use super::{entry, one_line};
use crate::base::Root;
use crate::check::report::{Diagnostic, Report};
use crate::rules::Level;
use crate::rules::samples::{MISREAD, REJECTED};

pub(super) fn render(report: &Report) -> String {
    let root = entry::repository_view(report);
    let issues: Vec<Value> = entry::fingerprinted(report)
        .map(|(_, finding, id)| issue(finding, &id, &root))
        .collect();
    pretty(&issues)
}

fn issue(finding: &Diagnostic, fingerprint: &str, root: &Root) -> Value {
    let severity = match finding.level {
        Level::Error => "major",
        Level::Warning => "minor",
        Level::Note | Level::Off => "info",
    };
    let waived = finding
        .waived
        .as_ref()
        .map(|waived| format!(" (waived: {})", waived.reason))
        .unwrap_or_default();
    // A finding that only samples raise has their count in its message.
    let sampled = match &finding.samples {
        Some(hits) if ![REJECTED, MISREAD].contains(&finding.rule) => format!("; {}", hits.share()),
        _ => String::new(),
    };
    json!({
        "type": "issue",
        "check_name": finding.rule.id,
        "description": one_line(&format!("{}{sampled}{waived}", finding.message)),
        "categories": ["Compatibility"],
        "severity": severity,
        "fingerprint": fingerprint,
        "location": {"path": root.show(&finding.at.source.path), "lines": {"begin": finding.at.line()}},
    })
}
