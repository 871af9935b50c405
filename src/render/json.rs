//! The JSON report, version 1. Its fields are a promise: add to them, and never change one.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::change::Change;
use crate::base::error::Fetch;
use crate::base::finding::{Edit, Effect, Evidence, Fix, Safety, Witness};
use crate::base::mode::{Direction, Mode};
use crate::base::verdict::{Rollout, Verdicts};
use crate::base::{Profile, Root, inert};
use crate::check::report::{Diagnostic, Report, Status, SubjectReport};
use crate::check::{SampleHits, SampleTally};
use crate::formats::Format;
use crate::messages::Place;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    fetch: Option<Vec<&'a str>>,
}

#[derive(Serialize)]
struct JsonCounts {
    errors: usize,
    warnings: usize,
    notes: usize,
    waived: usize,
    compared: usize,
    invalid: usize,
    new: usize,
    retired: usize,
    not_checked: usize,
    validated: usize,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    samples: Option<SampleTally>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    consumers: Vec<JsonConsumer<'a>>,
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct JsonChange<'a> {
    schema_path: &'a str,
    description: String,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    samples: Option<JsonHits<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    consumer: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    declared_at: Option<JsonPlace>,
}

#[derive(Serialize)]
struct JsonConsumer<'a> {
    name: &'a str,
    affected: bool,
}

#[derive(Serialize)]
struct JsonPlace {
    file: String,
    line: usize,
}

#[derive(Serialize)]
struct JsonHits<'a> {
    count: usize,
    first: JsonSample<'a>,
}

#[derive(Serialize)]
struct JsonSample<'a> {
    #[serde(flatten)]
    place: &'a Place,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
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
    safety: Safety,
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
    pretty(&report_json(report))
}

/// The report with each subject's changes.
pub(crate) fn render_diff(report: &Report) -> String {
    let mut json = report_json(report);
    for (json, subject) in json.subjects.iter_mut().zip(&report.subjects) {
        json.changes = subject
            .changes
            .as_ref()
            .map(|changes| changes.list.iter().map(change_json).collect());
    }
    pretty(&json)
}

fn report_json(report: &Report) -> JsonReport<'_> {
    let summary = report.summary();
    JsonReport {
        version: 1,
        passed: summary.passed,
        counts: JsonCounts {
            errors: summary.errors,
            warnings: summary.warnings,
            notes: summary.notes,
            waived: summary.waived,
            compared: summary.compared,
            invalid: summary.invalid,
            new: summary.new,
            retired: summary.retired,
            not_checked: summary.not_checked,
            validated: summary.validated,
        },
        baseline: &report.baseline,
        profile: report.profile,
        subjects: report
            .subjects
            .iter()
            .map(|subject| subject_json(subject, &report.root))
            .collect(),
        findings: report
            .findings
            .iter()
            .map(|finding| finding_json(finding, &report.root))
            .collect(),
        notes: &report.notes,
        fetch: report.fetch.as_ref().map(Fetch::command),
    }
}

/// Indented JSON with a final newline. What could steer a terminal or a log is written as a JSON escape.
pub(crate) fn pretty(value: &impl Serialize) -> String {
    inert(&serde_json::to_string_pretty(value).expect("reports have only string keys"))
}

fn subject_json<'a>(subject: &'a SubjectReport, root: &Root) -> JsonSubject<'a> {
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
        rollout: subject.verdicts.map(|verdicts| verdicts.rollout(subject.mode)),
        changes: None,
        samples: subject.samples,
        consumers: subject
            .consumers
            .iter()
            .map(|consumer| JsonConsumer { name: &consumer.name, affected: consumer.is_affected() })
            .collect(),
        findings: subject.findings.iter().map(|finding| finding_json(finding, root)).collect(),
    }
}

fn change_json(change: &Change) -> JsonChange<'_> {
    JsonChange { schema_path: change.path.as_str(), description: change.to_string() }
}

fn finding_json<'a>(finding: &'a Diagnostic, root: &Root) -> JsonFinding<'a> {
    JsonFinding {
        rule: finding.rule.id,
        severity: finding.level,
        message: &finding.message,
        direction: finding.direction,
        against: finding.against.as_deref(),
        registry_codes: &finding.registry_codes,
        file: root.show(&finding.at.source.path),
        line: finding.at.line(),
        column: finding.at.column(),
        schema_path: finding.path.as_str(),
        help: finding.help.as_deref(),
        notes: &finding.notes,
        waived: finding.waived.as_ref().map(|waived| waived.reason.as_str()),
        repeat: finding.repeat,
        witness: if let Some(Evidence::Witness(witness)) = &finding.evidence {
            Some(witness_json(witness))
        } else {
            None
        },
        no_witness: finding.evidence.as_ref().and_then(Evidence::absence),
        fix: finding.fix.as_ref().map(|fix| fix_json(fix, root)),
        samples: finding.samples.as_ref().map(hits_json),
        consumer: finding.consumer.as_ref().map(|consumer| &*consumer.name),
        declared_at: finding.consumer.as_ref().map(|consumer| JsonPlace {
            file: root.show(&consumer.declared_at.source.path),
            line: consumer.declared_at.line(),
        }),
    }
}

fn hits_json(hits: &SampleHits) -> JsonHits<'_> {
    let value = hits.value.as_ref().map(crate::base::Value::to_json);
    JsonHits { count: hits.count, first: JsonSample { place: &hits.first, value } }
}

fn witness_json(witness: &Witness) -> JsonWitness<'_> {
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

fn fix_json<'a>(fix: &'a Fix, root: &Root) -> JsonFix<'a> {
    let edit = |Edit { at, text }: &'a Edit| JsonEdit {
        file: root.show(&at.source.path),
        start: at.source.disk_offset(at.span.start()),
        end: at.source.disk_offset(at.span.end()),
        text,
    };
    JsonFix {
        summary: &fix.summary,
        cost: fix.cost.as_deref(),
        safety: fix.safety,
        edits: fix.edits.iter().map(edit).collect(),
    }
}
