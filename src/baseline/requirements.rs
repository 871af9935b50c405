//! What a subject must satisfy, from its config and the flags.

use crate::base::Profile;
use crate::base::mode::{Direction, JsonPolicy, Mode, Reach};
use crate::project::config::Settings;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Requirements {
    pub(crate) mode: Mode,
    /// A second mode that must hold as well, where neither covers the other.
    pub(crate) also: Option<Mode>,
    pub(crate) policy: JsonPolicy,
    pub(crate) profile: Profile,
    /// A registry will judge the schema too, so `wire` can only add errors.
    pub(crate) has_registry: bool,
}

/// The flags that beat the config.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Overrides {
    pub(crate) mode: Option<Mode>,
    pub(crate) json_policy: Option<JsonPolicy>,
    pub(crate) profile: Option<Profile>,
}

impl Overrides {
    pub(crate) fn requirements(self, settings: &Settings) -> Requirements {
        Requirements {
            mode: self.mode.or(settings.mode()).unwrap_or_default(),
            also: None,
            policy: self.json_policy.or(settings.json_policy()).unwrap_or_default(),
            profile: self.profile.or(settings.profile()).unwrap_or_default(),
            has_registry: false,
        }
    }
}

impl Requirements {
    pub(crate) fn modes(self) -> impl Iterator<Item = Mode> {
        std::iter::once(self.mode).chain(self.also)
    }

    /// Whether the version that is `age` steps older than the previous one counts in `direction`.
    pub(crate) fn reaches(self, direction: Direction, age: usize) -> bool {
        self.modes()
            .any(|mode| mode.reach(direction) >= if age == 0 { Reach::Latest } else { Reach::Every })
    }
}
