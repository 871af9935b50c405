//! What a rule is. The catalogue of rules is in `rules`.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use serde::Serialize;

/// A format's enum of the error types that the registry gives.
pub(crate) trait RegistryCode {
    /// As the registry writes it: `TYPE_MISMATCH`.
    fn name(self) -> &'static str;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// The registry refuses the schema itself, in every mode.
    Invalid,
    /// The registry refuses the change. Only these decide the modes.
    Rejection,
    /// The registry accepts the change, and a consumer still fails or misreads.
    Hazard,
    /// A mistake that the change introduces.
    Lint,
    /// About the repository, the baseline or the gate.
    Workflow,
}

/// How much a finding counts. In a report it is never `Off`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

impl Level {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

pub(crate) struct Row {
    pub(crate) id: &'static str,
    pub(crate) class: Class,
    pub(crate) level: Level,
    pub(crate) registry_codes: &'static [&'static str],
    /// Markdown. The first line sums the rule up; the examples run as tests.
    pub(crate) page: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) struct Rule(pub(crate) &'static Row);

impl Rule {
    pub(crate) fn summary(self) -> &'static str {
        self.page.lines().next().unwrap_or_default()
    }
}

impl Deref for Rule {
    type Target = Row;

    fn deref(&self) -> &Row {
        self.0
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Rule {}

impl PartialOrd for Rule {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Rule {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id.cmp(other.id)
    }
}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.id)
    }
}
