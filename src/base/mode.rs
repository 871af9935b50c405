//! The registry's seven compatibility modes and its two JSON Schema policies.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Which way a message travels between the candidate and an earlier version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// The candidate reads what the earlier version wrote.
    Backward,
    /// The earlier version reads what the candidate writes.
    Forward,
}

impl Direction {
    pub(crate) const BOTH: [Self; 2] = [Self::Backward, Self::Forward];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Backward => "backward",
            Self::Forward => "forward",
        }
    }
}

/// A compatibility mode of the registry: which directions must work, and against how many earlier versions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
pub enum Mode {
    #[default]
    Backward,
    BackwardTransitive,
    Forward,
    ForwardTransitive,
    Full,
    FullTransitive,
    None,
}

/// How far back a mode looks in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Nothing,
    Latest,
    Every,
}

impl Mode {
    pub(crate) const ALL: [Self; 7] = [
        Self::Backward,
        Self::BackwardTransitive,
        Self::Forward,
        Self::ForwardTransitive,
        Self::Full,
        Self::FullTransitive,
        Self::None,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Backward => "BACKWARD",
            Self::BackwardTransitive => "BACKWARD_TRANSITIVE",
            Self::Forward => "FORWARD",
            Self::ForwardTransitive => "FORWARD_TRANSITIVE",
            Self::Full => "FULL",
            Self::FullTransitive => "FULL_TRANSITIVE",
            Self::None => "NONE",
        }
    }

    pub(crate) fn reach(self, direction: Direction) -> Reach {
        match (self, direction) {
            (Self::Full, _) | (Self::Backward, Direction::Backward) | (Self::Forward, Direction::Forward) => {
                Reach::Latest
            }
            (Self::FullTransitive, _)
            | (Self::BackwardTransitive, Direction::Backward)
            | (Self::ForwardTransitive, Direction::Forward) => Reach::Every,
            _ => Reach::Nothing,
        }
    }

    pub(crate) fn is_transitive(self) -> bool {
        Direction::BOTH.iter().any(|&direction| self.reach(direction) == Reach::Every)
    }

    /// Whether this mode refuses everything that `other` refuses.
    pub(crate) fn covers(self, other: Self) -> bool {
        Direction::BOTH
            .iter()
            .all(|&direction| self.reach(direction) >= other.reach(direction))
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl From<Mode> for &'static str {
    fn from(mode: Mode) -> Self {
        mode.name()
    }
}

impl FromStr for Mode {
    type Err = String;

    /// Takes any letter case, `-` for `_`, and AWS Glue's `_ALL` for `_TRANSITIVE`.
    fn from_str(text: &str) -> Result<Self, String> {
        let name = text
            .trim()
            .to_ascii_uppercase()
            .replace('-', "_")
            .replace("_ALL", "_TRANSITIVE");
        Self::ALL
            .into_iter()
            .find(|mode| mode.name() == name)
            .ok_or_else(|| format!("unknown mode `{text}`; use one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl TryFrom<String> for Mode {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// The registry's `compatibilityPolicy`, which matters to JSON Schema alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
pub enum JsonPolicy {
    #[default]
    Strict,
    Lenient,
}

impl From<JsonPolicy> for &'static str {
    fn from(policy: JsonPolicy) -> Self {
        match policy {
            JsonPolicy::Strict => "strict",
            JsonPolicy::Lenient => "lenient",
        }
    }
}

impl fmt::Display for JsonPolicy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad((*self).into())
    }
}

impl FromStr for JsonPolicy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "strict" => Ok(Self::Strict),
            "lenient" => Ok(Self::Lenient),
            _ => Err(format!("unknown JSON policy `{text}`; use strict or lenient")),
        }
    }
}

impl TryFrom<String> for JsonPolicy {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
