//! Changes of meaning, as far as a schema states them: a field that now has another unit.
//!
//! It cannot tell a corrected description from changed data, and it sees nothing where no unit is written down.

mod units;

use foldhash::HashSet;

use super::judged::{Judged, Raised};
use crate::base::change::{Change, ChangeKind};
use crate::base::finding::Finding;
use crate::base::mode::Mode;
use crate::base::{Value, shorten, width};
use crate::formats::Schema;
use crate::rules::{self, Class};

/// Attributes and options that name a unit, in lower case and without punctuation.
const UNIT_KEYS: [&str; 6] = ["unit", "units", "xunit", "xunits", "uom", "unitofmeasure"];

/// Keywords and options that hold prose, besides those that are told as a doc.
const PROSE_KEYS: [&str; 4] = ["$comment", "title", "(confluent.field_meta)", "(confluent.field_meta).doc"];

/// Kafka Connect's and Debezium's names for what an integer counts.
const CONNECT_TYPES: [(&str, &str); 12] = [
    ("io.debezium.time.Date", "days since 1970"),
    ("org.apache.kafka.connect.data.Date", "days since 1970"),
    ("io.debezium.time.Timestamp", "milliseconds since 1970"),
    ("org.apache.kafka.connect.data.Timestamp", "milliseconds since 1970"),
    ("io.debezium.time.MicroTimestamp", "microseconds since 1970"),
    ("io.debezium.time.NanoTimestamp", "nanoseconds since 1970"),
    ("io.debezium.time.Time", "milliseconds since midnight"),
    ("org.apache.kafka.connect.data.Time", "milliseconds since midnight"),
    ("io.debezium.time.MicroTime", "microseconds since midnight"),
    ("io.debezium.time.NanoTime", "nanoseconds since midnight"),
    ("io.debezium.time.MicroDuration", "microseconds"),
    ("io.debezium.time.NanoDuration", "nanoseconds"),
];

impl Judged {
    /// `raised` is what the comparison found. A place that it speaks of already is left alone.
    pub(super) fn changed_units(&self, candidate: &Schema, raised: &[Raised]) -> Vec<Raised> {
        let Some(previous) = self.earlier.first() else { return Vec::new() };
        if self.requirements.modes().all(|mode| mode == Mode::None) {
            return Vec::new();
        }
        let is_told = |raised: &&Raised| {
            raised.age == Some(0)
                && (raised.finding.rule.class == Class::Rejection
                    || raised.finding.rule == rules::avro::LOGICAL_TYPE_CHANGED)
        };
        let mut told: HashSet<String> = raised
            .iter()
            .filter(is_told)
            .map(|raised| raised.finding.schema_path.to_string())
            .collect();
        let findings = candidate.changes(previous.schema()).into_iter().filter_map(unit_change);
        let findings = findings.filter(|finding| told.insert(finding.schema_path.to_string()));
        findings.map(|finding| Raised { age: Some(0), ..finding.into() }).collect()
    }
}

fn unit_change(change: Change) -> Option<Finding> {
    let (from, to) = match &change.kind {
        ChangeKind::DocChanged { from: Some(from), to: Some(to) } => units::swapped(from, to)?,
        ChangeKind::AttributeChanged { name, from: Some(from), to: Some(to) } => {
            attribute_change(name, [from, to].map(text))?
        }
        _ => return None,
    };
    let place = if change.path.is_empty() {
        "the message".to_owned()
    } else {
        format!("`{}`", shorten(change.path.as_str(), width::PATH))
    };
    let mut finding = Finding::new(
        rules::schema::UNIT_CHANGED,
        change.path,
        format!("the unit of {place} goes from {from} to {to}"),
    )
    .detail(format!("{from} -> {to}"))
    .help(
        "no decoder notices this: put the new unit in a new field; if only the description was wrong, nothing is to do",
    );
    if let Some(at) = change.new {
        finding = finding.reader(at, format!("in {to}"));
    }
    if let Some(at) = change.old {
        finding = finding.writer(at, format!("in {from}"));
    }
    Some(finding)
}

fn attribute_change(name: &str, [from, to]: [String; 2]) -> Option<(String, String)> {
    let counted = |type_name: &str| {
        CONNECT_TYPES
            .iter()
            .find(|(known, _)| *known == type_name)
            .map(|(_, unit)| *unit)
    };
    if let (Some(from), Some(to)) = (counted(&from), counted(&to)) {
        return (from != to).then(|| (from.to_owned(), to.to_owned()));
    }
    if PROSE_KEYS.contains(&name) {
        return units::swapped(&from, &to);
    }
    // A Protobuf option is written `(package.unit)`.
    let last_word = name.rsplit('.').next().unwrap_or(name);
    let key: String = last_word.chars().filter(char::is_ascii_alphabetic).collect();
    let is_unit = UNIT_KEYS.contains(&key.to_ascii_lowercase().as_str());
    (is_unit && !units::are_synonyms(&from, &to)).then(|| (shorten(&from, width::VALUE), shorten(&to, width::VALUE)))
}

/// An option's value is its source text, with the quotes.
fn text(value: &Value) -> String {
    value.key_text().trim_matches(['"', '\'']).to_owned()
}
