//! What each subject is judged against: git history, versions kept side by side, a registry, or named files.

mod before;
pub(crate) mod files;
pub(crate) mod git;
mod pairing;
mod plan;
pub(crate) mod registry;
mod requirements;
mod series;
pub(crate) mod waivers;
mod without_git;

pub(crate) use self::before::{Before, world_at};
pub(crate) use self::plan::{Basis, Case, Earlier, Plan, Settled, stored};
pub(crate) use self::requirements::{Overrides, Requirements};
pub(crate) use self::without_git::without_git;
