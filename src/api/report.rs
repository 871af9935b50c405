//! The result of a comparison. The fields mean what those of the JSON report do.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::finding::{self, Effect, Evidence, Safety};
use crate::base::mode::{Direction, Mode};
use crate::base::rule::Level;
use crate::base::verdict::Status;
use crate::check::report::{self, Diagnostic};

/// What [`compare`](crate::compare) found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// No finding is an error.
    pub passed: bool,
    pub status: Status,
    /// Whether the candidate passes in each of the seven modes. Empty if nothing was compared.
    pub modes: BTreeMap<Mode, bool>,
    /// Those of the mode that was asked for, errors first.
    pub findings: Vec<Finding>,
}

/// One problem. Its texts may quote a schema, so escape them before they are shown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id, such as `avro/type-mismatch`. Ids stay as they are between releases.
    pub rule: &'static str,
    pub level: Level,
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// More to know, one line each.
    pub notes: Vec<String>,
    pub direction: Option<Direction>,
    /// The earlier version, such as "version 2".
    pub against: Option<String>,
    /// The registry's codes for a rejection.
    pub registry_codes: Vec<&'static str>,
    /// The place in the schema by names, such as `Order.amount`.
    pub schema_path: String,
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    pub witness: Option<Witness>,
    pub fix: Option<Fix>,
}

/// A message that the writer can produce and the reader rejects or misreads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Witness {
    pub effect: Effect,
    /// The full name of the record or message.
    pub type_name: Option<String>,
    /// The message, as JSON text.
    pub value: String,
    /// What the reader makes of it where it is misread, as JSON text.
    pub read_as: Option<String>,
    /// The bare Avro or Protobuf encoding under the writer's schema.
    pub bytes: Option<Vec<u8>>,
    /// The outside decoder that showed the effect, if one did.
    pub confirmed_by: Option<&'static str>,
}

/// Edits of the candidate with which the finding goes away.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    pub summary: String,
    pub safety: Safety,
    /// What it gives up or makes up.
    pub cost: Option<String>,
    pub edits: Vec<Edit>,
}

/// Puts `text` in place of a range of bytes of one of the candidate's files.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    pub file: String,
    pub range: Range<usize>,
    pub text: String,
}

impl Report {
    pub(super) fn of(report: &report::Report) -> Result<Self> {
        let [subject] = &report.subjects[..] else {
            return Err(Error::of_kind(ErrorKind::Internal, "the candidate was not judged"));
        };
        let verdict = |mode| Some((mode, subject.verdicts?.passes(mode)?));
        Ok(Self {
            passed: report.passed(),
            status: subject.status,
            modes: Mode::ALL.into_iter().filter_map(verdict).collect(),
            findings: subject.findings.iter().map(Finding::of).collect(),
        })
    }
}

impl Finding {
    fn of(diagnostic: &Diagnostic) -> Self {
        let witness = match &diagnostic.evidence {
            Some(Evidence::Witness(witness)) => Some(Witness::of(witness)),
            _ => None,
        };
        Self {
            rule: diagnostic.rule.id,
            level: diagnostic.level,
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            notes: diagnostic.notes.clone(),
            direction: diagnostic.direction,
            against: diagnostic.against.clone(),
            registry_codes: diagnostic.registry_codes.clone(),
            schema_path: diagnostic.path.to_string(),
            file: diagnostic.at.source.path.to_string(),
            line: diagnostic.at.line(),
            column: diagnostic.at.column(),
            witness,
            fix: diagnostic.fix.as_ref().map(Fix::of),
        }
    }
}

impl Witness {
    fn of(witness: &finding::Witness) -> Self {
        Self {
            effect: witness.effect,
            type_name: witness.type_name.clone(),
            value: witness.value.to_string(),
            read_as: witness.read_as.as_ref().map(ToString::to_string),
            bytes: witness.bytes.clone(),
            confirmed_by: witness.confirmed_by,
        }
    }
}

impl Fix {
    fn of(fix: &finding::Fix) -> Self {
        let edit = |finding::Edit { at, text }: &finding::Edit| Edit {
            file: at.source.path.to_string(),
            range: at.source.disk_offset(at.span.start())..at.source.disk_offset(at.span.end()),
            text: text.clone(),
        };
        Self {
            summary: fix.summary.clone(),
            safety: fix.safety,
            cost: fix.cost.clone(),
            edits: fix.edits.iter().map(edit).collect(),
        }
    }
}
