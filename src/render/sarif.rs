//! SARIF 2.1.0, for code scanning services and editors.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::json::pretty;
use super::{entry, one_line};
use crate::base::finding::{Edit, Fix};
use crate::base::{Location, RelPath, Root};
use crate::check::report::{Diagnostic, Report, SubjectReport};
use crate::rules::{Level, Rule};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ENCODED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

pub(super) fn render(report: &Report) -> String {
    let root = entry::repository_view(report);
    let rules: BTreeSet<Rule> = report.diagnostics().map(|(_, finding)| finding.rule).collect();
    let results = entry::fingerprinted(report).map(|(subject, finding, id)| result(subject, finding, &id, &root));
    let notes = report
        .notes
        .iter()
        .map(|note| json!({"level": "note", "message": message(&one_line(note))}));
    let mut run = json!({
        "tool": {"driver": {
            "name": "schemaward",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.into_iter().map(descriptor).collect::<Value>(),
        }},
        "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notes.collect::<Value>()}],
        "columnKind": "unicodeCodePoints",
        "properties": {"passed": report.passed(), "baseline": report.baseline},
    });
    // `json!` copies its arguments, so the bulk is moved in.
    run["results"] = results.collect();
    let mut log = json!({"$schema": SCHEMA, "version": "2.1.0"});
    log["runs"] = Value::Array(vec![run]);
    pretty(&log)
}

fn descriptor(rule: Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.summary()},
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"enabled": rule.level != Level::Off, "level": level(rule.level)},
    })
}

fn result(subject: Option<&SubjectReport>, finding: &Diagnostic, fingerprint: &str, root: &Root) -> Value {
    let mut result = json!({
        "ruleId": finding.rule.id,
        "level": level(finding.level),
        "message": message(&entry::full_text(finding, root)),
        "locations": [{"physicalLocation": {
            "artifactLocation": artifact(&finding.at.source.path, root),
            "region": region(&finding.at),
        }}],
        "partialFingerprints": {"schemaward/v1": fingerprint},
        "properties": {
            "subject": subject.map(|subject| &subject.name),
            "mode": subject.map(|subject| subject.mode),
            "schemaPath": finding.path.as_str(),
            "direction": finding.direction,
            "against": finding.against,
            "registryCodes": finding.registry_codes,
        },
    });
    if let Some(waived) = &finding.waived {
        result["suppressions"] = json!([{"kind": "external", "justification": one_line(&waived.reason)}]);
    }
    if let Some(offered) = &finding.fix {
        result["fixes"] = json!([fix(offered, root)]);
    }
    result
}

fn fix(fix: &Fix, root: &Root) -> Value {
    let mut edits: Vec<&Edit> = fix.edits.iter().collect();
    edits.sort_by_key(|edit| (&edit.at.source.path, edit.at.span));
    let replacement = |edit: &&Edit| json!({"deletedRegion": region(&edit.at), "insertedContent": {"text": edit.text}});
    let changes = edits
        .chunk_by(|left, right| left.at.source.path == right.at.source.path)
        .map(|edits| {
            json!({
                "artifactLocation": artifact(&edits[0].at.source.path, root),
                "replacements": edits.iter().map(replacement).collect::<Value>(),
            })
        });
    let cost = fix.cost.as_ref().map(|cost| format!("; {cost}")).unwrap_or_default();
    let description = message(&one_line(&format!("{}{cost}", fix.summary)));
    json!({"description": description, "artifactChanges": changes.collect::<Value>()})
}

fn level(level: Level) -> &'static str {
    if level == Level::Off { "none" } else { level.name() }
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn artifact(path: &RelPath, root: &Root) -> Value {
    json!({"uri": utf8_percent_encode(&root.show(path), ENCODED_IN_URI).to_string(), "uriBaseId": "%SRCROOT%"})
}

fn region(at: &Location) -> Value {
    json!({
        "startLine": at.line(),
        "startColumn": at.column(),
        "endLine": at.source.line_of(at.span.end()),
        "endColumn": at.source.column_of(at.span.end()),
    })
}
