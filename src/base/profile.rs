//! Whose verdict is given: that of a family of registry versions, or of the wire.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Whose verdict is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&'static str", try_from = "String")]
#[non_exhaustive]
pub enum Profile {
    /// A current Confluent registry.
    #[default]
    Confluent83,
    /// Confluent 7.6 to 7.9, and early 8.0 and 8.1.
    Confluent79,
    /// No registry: only what makes a reader fail or misread counts.
    Wire,
}

/// A behaviour that only some profiles have. Each format names its quirks as constants, and its one loader and one
/// comparison ask [`Profile::has`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quirk(&'static [Profile]);

impl Quirk {
    pub(crate) const fn of(profiles: &'static [Profile]) -> Self {
        Self(profiles)
    }
}

impl Profile {
    pub(crate) const ALL: [Self; 3] = [Self::Confluent83, Self::Confluent79, Self::Wire];

    pub(crate) fn has(self, quirk: Quirk) -> bool {
        quirk.0.contains(&self)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Confluent83 => "confluent-8.3",
            Self::Confluent79 => "confluent-7.9",
            Self::Wire => "wire",
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl From<Profile> for &'static str {
    fn from(profile: Profile) -> Self {
        profile.name()
    }
}

impl FromStr for Profile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|profile| profile.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("unknown profile `{text}`; use one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl TryFrom<String> for Profile {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
