//! Every subject with its past, whether or not a change touches it.

use super::change::{Options, Worlds};
use crate::base::error::Result;
use crate::baseline::plan::{Basis, Case, Plan, stored};
use crate::baseline::series;
use crate::project::Project;
use crate::vfs::git::Git;

/// A subject that the base commit lacks under its path has no earlier versions here, and a series has only its files.
pub(crate) fn histories(project: &Project, git: &Git, options: &Options<'_>) -> Result<Plan> {
    let Worlds { base, old, new, past, .. } = Worlds::open(project, git, options)?;
    let mut plan = Plan::of(project, &new)?;
    plan.waivers = plan.waivers.over(&old.tree, base.commit);
    plan.cases = series::cases(project, &new, None, options.flags)?;
    for subject in new.subjects(|path| project.covers(path)) {
        let in_baseline = old.classify(&subject.path, Some(subject.format)).unwrap_or_default();
        let earlier = match in_baseline.into_iter().find(|before| before.member == subject.member) {
            Some(before) if subject.settings.series.is_none() => {
                past.versions(before, subject.settings.keys.since.clone())
            }
            _ => stored(Vec::new()),
        };
        let candidate = new.version(&subject, "");
        plan.cases
            .push(Case::new(subject, candidate, earlier, Basis::Git, options.flags));
    }
    Ok(plan)
}
