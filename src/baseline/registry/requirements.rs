//! A subject's own mode and policy in the registry are the default and the floor.

use crate::base::mode::{Direction, JsonPolicy, Mode};
use crate::baseline::{Overrides, Requirements};
use crate::project::config::Settings;
use crate::registry::snapshot;

/// What the flags may do about the floor. The config can only ever add to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Floor {
    YieldsToFlags,
    Holds,
}

pub(crate) fn requirements(
    remote: &snapshot::Subject,
    settings: &Settings,
    flags: Overrides,
    floor: Floor,
) -> Requirements {
    let least_mode = if floor == Floor::Holds || flags.mode.is_none() { remote.mode } else { None };
    let (mode, also) = match (least_mode, flags.mode.or(settings.mode())) {
        (Some(least), Some(asked)) => both(least, asked),
        // What passes the strictest mode passes the one that cannot be read.
        (None, None) if remote.settings_denied => (Mode::FullTransitive, None),
        (least, asked) => (least.or(asked).unwrap_or_default(), None),
    };
    let least_policy = if floor == Floor::Holds || flags.json_policy.is_none() {
        remote.json_policy
    } else {
        None
    };
    let policy = match least_policy {
        Some(JsonPolicy::Strict) => JsonPolicy::Strict,
        _ => flags
            .json_policy
            .or(settings.json_policy())
            .or(least_policy)
            .unwrap_or_default(),
    };
    Requirements { mode, also, policy, ..flags.requirements(settings) }
}

/// The one mode that asks exactly what the two do together, or else both.
fn both(least: Mode, asked: Mode) -> (Mode, Option<Mode>) {
    let together = |direction| least.reach(direction).max(asked.reach(direction));
    let is_exact = |mode: &Mode| Direction::BOTH.iter().all(|&way| mode.reach(way) == together(way));
    Mode::ALL
        .into_iter()
        .find(is_exact)
        .map_or((least, Some(asked)), |mode| (mode, None))
}
