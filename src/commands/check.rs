//! `check`: judges the repository's schemas against a baseline.

use super::baseline::{self, BaselineOptions};
use super::fix;
use super::progress::Progress;
use crate::base::error::Result;
use crate::check::report::Report;
use crate::project::Project;

pub(crate) struct Options {
    pub(crate) baseline: BaselineOptions,
    pub(crate) deny_warnings: bool,
    /// Write the fixes to the work tree, and report what remains.
    pub(crate) fix: bool,
}

pub(crate) fn run(options: &Options, progress: &dyn Progress) -> Result<Report> {
    if options.fix {
        fix::until_none_is_left(|| judge(options, progress))
    } else {
        judge(options, progress)
    }
}

fn judge(options: &Options, progress: &dyn Progress) -> Result<Report> {
    let project = Project::open(&options.baseline.paths)?;
    let plan = baseline::plan(&project, &options.baseline, progress)?;
    let check = crate::check::Options {
        all_modes: options.baseline.all_modes,
        deny_warnings: options.deny_warnings,
        prove: true,
        profile: options.baseline.overrides.profile,
        ..Default::default()
    };
    baseline::run_plan(plan, &project.storage, check, progress)
}
