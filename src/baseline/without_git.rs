//! A folder that is in no repository, and so has no history but its version files.

use super::plan::{Basis, Case, Plan, stored};
use super::requirements::Overrides;
use super::series;
use crate::base::error::{Error, Result};
use crate::project::{Project, Subject};

/// Outside git, only versions that are kept side by side can be compared; the other schemas are validated.
pub(crate) fn without_git(project: &Project, flags: Overrides) -> Result<Plan> {
    let world = project.world(false)?;
    let alone = project
        .subjects(&world)?
        .into_iter()
        .filter(|subject| subject.settings.series.is_none());
    let case = |subject: Subject| {
        let candidate = world.version(&subject, "");
        Case::new(subject, candidate, stored(Vec::new()), Basis::Series, flags)
    };
    let alone: Vec<Case> = alone.map(case).collect();
    let mut plan = Plan {
        baseline: "their earlier version files".to_owned(),
        cases: series::cases(project, &world, None, flags)?,
        ..Plan::of(project, &world)?
    };
    if plan.cases.is_empty() {
        plan.baseline = "nothing".to_owned();
        plan.inconclusive =
            Some(Error::no_base("the schemas are valid, but there is nothing to compare them with").help(
                "run it in a git repository, pass `--snapshot FILE` or `--registry URL`, or\n\
             declare versions with a `{version}` pattern in schemaward.toml",
            ));
    } else if !alone.is_empty() {
        plan.notes
            .push("outside git, a schema with no `{version}` pattern is only validated".to_owned());
    }
    plan.cases.extend(alone);
    Ok(plan)
}
