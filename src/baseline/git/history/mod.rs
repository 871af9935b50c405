//! A subject's versions in git, from the baseline back. A change to any file that it reaches is a version.

mod deleted;
mod past;
mod timeline;
mod walk;

pub(super) use self::deleted::Evidence;
pub(crate) use self::past::Past;
pub(super) use self::past::{Gap, Search};
