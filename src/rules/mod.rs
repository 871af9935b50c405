//! The rule catalogue: one row and one page for each rule. `explain`, the docs, SARIF and the config read it.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use serde::Serialize;

/// Declares a group's rules: `NAME = "id", Class, default Level, [registry codes];`. Each needs `pages/<id>.md`.
macro_rules! rules {
    ($($name:ident = $id:literal, $class:ident, $level:ident, [$($code:literal),* $(,)?];)*) => {
        $(pub(crate) const $name: super::Rule = super::Rule(&super::Row {
            id: $id,
            class: super::Class::$class,
            level: super::Level::$level,
            registry_codes: &[$($code),*],
            page: include_str!(concat!("pages/", $id, ".md")),
        });)*

        pub(super) const ALL: &[super::Rule] = &[$($name),*];
    };
}

pub(crate) mod avro;
pub(crate) mod json;
pub(crate) mod protobuf;
pub(crate) mod registry;
pub(crate) mod schema;
pub(crate) mod workflow;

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
pub(crate) enum Level {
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
pub(crate) struct Rule(&'static Row);

impl Rule {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        [avro::ALL, protobuf::ALL, json::ALL, schema::ALL, workflow::ALL, registry::ALL]
            .into_iter()
            .flatten()
            .copied()
    }

    pub(crate) fn with_id(id: &str) -> Option<Self> {
        Self::all().find(|rule| rule.id == id)
    }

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
