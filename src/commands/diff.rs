//! `diff`: every change since the baseline, harmless ones too.

use super::baseline::{self, BaselineOptions};
use super::progress::Progress;
use crate::base::error::Result;
use crate::check::report::Report;
use crate::project::Project;

pub(crate) fn run(options: &BaselineOptions, progress: &dyn Progress) -> Result<Report> {
    let project = Project::open(&options.paths)?;
    let plan = baseline::plan(&project, options, progress)?;
    // All seven modes are given where the history is there; a shallow clone leaves the transitive ones unknown.
    let all_modes = options.all_modes || project.git().is_some_and(|git| !git.is_shallow());
    let check =
        crate::check::Options { all_modes, changes: true, profile: options.overrides.profile, ..Default::default() };
    baseline::run_plan(plan, &project.storage, check, progress)
}
