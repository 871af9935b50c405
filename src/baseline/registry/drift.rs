//! How a file stands to its subject's latest version, as `list` shows it.

use std::fmt;

use serde::Serialize;

use super::registry_match::RegistryMatch;

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub(crate) enum InRegistry {
    Current {
        version: u64,
    },
    Drift {
        /// The older version that the file equals, if any.
        #[serde(skip_serializing_if = "Option::is_none")]
        version: Option<u64>,
        latest: u64,
    },
    NotRegistered,
    Ambiguous {
        subjects: Vec<String>,
    },
}

impl InRegistry {
    pub(crate) fn of(matched: &RegistryMatch<'_>) -> Self {
        match matched {
            RegistryMatch::Registered(registered) => {
                match (registered.equal.map(|equal| equal.number), registered.latest()) {
                    (Some(version), latest) if version == latest => Self::Current { version },
                    (version, latest) => Self::Drift { version, latest },
                }
            }
            RegistryMatch::Unregistered => Self::NotRegistered,
            RegistryMatch::Ambiguous(names) => {
                Self::Ambiguous { subjects: names.iter().map(|&name| name.into()).collect() }
            }
        }
    }
}

impl fmt::Display for InRegistry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Current { version } => write!(formatter, "version {version}"),
            Self::Drift { version: Some(version), latest } => {
                write!(formatter, "drift: the file is version {version}, the latest is {latest}")
            }
            Self::Drift { version: None, latest } => write!(formatter, "drift: the file differs from version {latest}"),
            Self::NotRegistered => formatter.write_str("not registered"),
            Self::Ambiguous { subjects } => write!(formatter, "ambiguous: {}", subjects.join(", ")),
        }
    }
}
