//! The JSON report, version 1. Its fields are a promise: add to them, and never change one.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::finding::{Edit, Effect, Evidence, Fix, Witness};
use crate::base::mode::{Direction, Mode};
use crate::base::verdict::{Rollout, Verdicts};
use crate::base::{LOG_COMMAND, Profile, Root, is_control_or_bidi};
use crate::check::report::{Diagnostic, Report, Status, SubjectReport};
use crate::formats::Format;
use crate::rules::Level;

#[derive(Serialize)]
struct JsonReport<'a> {
    version: u32,
    passed: bool,
    counts: JsonCounts,
    baseline: &'a str,
    profile: Profile,
    subjects: Vec<JsonSubject<'a>>,
    findings: Vec<JsonFinding<'a>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct JsonCounts {
    errors: usize,
    warnings: usize,
    notes: usize,
}

#[derive(Serialize)]
struct JsonSubject<'a> {
    subject: &'a str,
    path: String,
    format: Format,
    mode: Mode,
    profile: Profile,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    modes: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rollout: Option<Rollout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<JsonChange<'a>>>,
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct JsonChange<'a> {
    schema_path: &'a str,
    description: &'a str,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'static str,
    severity: Level,
    message: &'a str,
    direction: Option<Direction>,
    against: Option<&'a str>,
    registry_codes: &'a [&'static str],
    file: String,
    line: usize,
    column: usize,
    schema_path: &'a str,
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    waived: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    repeat: bool,
    witness: Option<JsonWitness<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no_witness: Option<String>,
    fix: Option<JsonFix<'a>>,
}

#[derive(Serialize)]
struct JsonWitness<'a> {
    effect: Effect,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    type_name: Option<&'a str>,
    value: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    read_as: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base64: Option<String>,
    outcome: &'a str,
    confirmed_by: Option<&'static str>,
}

#[derive(Serialize)]
struct JsonFix<'a> {
    summary: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<&'a str>,
    edits: Vec<JsonEdit<'a>>,
}

#[derive(Serialize)]
struct JsonEdit<'a> {
    file: String,
    start: usize,
    end: usize,
    text: &'a str,
}

pub(super) fn render(report: &Report) -> String {
    let json = JsonReport {
        version: 1,
        passed: report.passed(),
        counts: JsonCounts {
            errors: report.count(Level::Error),
            warnings: report.count(Level::Warning),
            notes: report.count(Level::Note),
        },
        baseline: &report.baseline,
        profile: report.profile,
        subjects: report.subjects.iter().map(|own| subject(own, &report.root)).collect(),
        findings: report.findings.iter().map(|own| finding(own, &report.root)).collect(),
        notes: &report.notes,
    };
    pretty(&json)
}

/// Indented JSON with a final newline. What could steer a terminal or a log is written as a JSON escape.
pub(crate) fn pretty(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("reports have only string keys");
    let mut escaped = String::with_capacity(json.len() + 1);
    for character in json.replace(LOG_COMMAND, "##\\u005b").chars() {
        match character != '\n' && is_control_or_bidi(character) {
            true => escaped += &format!("\\u{:04x}", u32::from(character)),
            false => escaped.push(character),
        }
    }
    escaped + "\n"
}

fn subject<'a>(subject: &'a SubjectReport, root: &Root) -> JsonSubject<'a> {
    let modes = |verdicts: Verdicts| {
        Mode::ALL
            .iter()
            .map(|&mode| (mode.to_string(), verdicts.passes(mode).into()))
            .collect()
    };
    JsonSubject {
        subject: &subject.name,
        path: root.show(&subject.path),
        format: subject.format,
        mode: subject.mode,
        profile: subject.profile,
        status: subject.status,
        modes: subject.verdicts.map(modes),
        rollout: subject.verdicts.map(Verdicts::rollout),
        changes: subject.differences.as_ref().map(|differences| {
            differences
                .iter()
                .map(|one| JsonChange { schema_path: &one.path, description: &one.description })
                .collect()
        }),
        findings: subject.findings.iter().map(|own| finding(own, root)).collect(),
    }
}

fn finding<'a>(found: &'a Diagnostic, root: &Root) -> JsonFinding<'a> {
    JsonFinding {
        rule: found.rule.id,
        severity: found.level,
        message: &found.message,
        direction: found.direction,
        against: found.against.as_deref(),
        registry_codes: &found.registry_codes,
        file: root.show(&found.at.source.path),
        line: found.at.line(),
        column: found.at.column(),
        schema_path: &found.path,
        help: found.help.as_deref(),
        notes: &found.notes,
        waived: found.waived.as_deref(),
        repeat: found.repeat,
        witness: if let Some(Evidence::Witness(own)) = &found.evidence {
            Some(witness(own))
        } else {
            None
        },
        no_witness: found.evidence.as_ref().and_then(Evidence::absence),
        fix: found.fix.as_ref().map(|own| fix(own, root)),
    }
}

fn witness(witness: &Witness) -> JsonWitness<'_> {
    JsonWitness {
        effect: witness.effect,
        type_name: witness.type_name.as_deref(),
        value: &witness.value,
        read_as: witness.read_as.as_ref(),
        base64: witness.bytes.as_ref().map(|bytes| STANDARD.encode(bytes)),
        outcome: &witness.outcome,
        confirmed_by: witness.confirmed_by,
    }
}

fn fix<'a>(fix: &'a Fix, root: &Root) -> JsonFix<'a> {
    let edit = |Edit { at, text }: &'a Edit| JsonEdit {
        file: root.show(&at.source.path),
        start: at.source.disk_offset(at.span.start()),
        end: at.source.disk_offset(at.span.end()),
        text,
    };
    JsonFix { summary: &fix.summary, cost: fix.cost.as_deref(), edits: fix.edits.iter().map(edit).collect() }
}
