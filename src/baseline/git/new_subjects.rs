//! Subjects that the baseline lacks: each is looked for in history, and among version files beside it.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::change::Worlds;
use super::history::{Evidence, Gap, Search};
use crate::base::error::Result;
use crate::base::{RelPath, count, limits, listed, parallel};
use crate::baseline::pairing::Named;
use crate::baseline::series::{self, Siblings};
use crate::baseline::{Basis, Case, Overrides, Plan, stored};

/// Adds a case for each to the plan, and a note where the history could not be searched.
pub(super) fn plan(plan: &mut Plan, added: Vec<&Named>, worlds: &Worlds, flags: Overrides) -> Result<()> {
    if added.is_empty() {
        return Ok(());
    }
    let siblings = Siblings::new(&worlds.new);
    let paths: HashSet<&RelPath> = added.iter().map(|added| &added.subject.path).collect();
    let later_versions = series::later_versions(&worlds.new, |path| paths.contains(path));
    let case = |added: &Named| -> Result<(Case, Option<Gap>)> {
        let subject = &added.subject;
        let sibling = siblings.before(subject);
        let is_version = sibling.is_some() || later_versions.contains(&subject.key());
        let evidence = if is_version { Evidence::PathOrCertainName } else { Evidence::Any };
        let needs_all = !is_version && flags.requirements(&subject.settings).mode.is_transitive();
        let search = match worlds.base.commit {
            Some(_) => worlds.past.search(added, evidence, needs_all)?,
            None => Search::NotFound,
        };
        let gap = if let Search::Unfinished(gap) = search { Some(gap) } else { None };
        let is_restored = matches!(search, Search::Found { .. });
        let (earlier, basis) = match (search, sibling) {
            (Search::Found { step, subject: deleted }, _) => {
                (worlds.past.versions_from(step, *deleted, subject.settings.keys.since.clone()), Basis::Git)
            }
            (_, Some(sibling)) => (stored(vec![sibling]), Basis::Sibling),
            (_, None) => (stored(Vec::new()), Basis::Series),
        };
        let case = Case::new(subject.clone(), worlds.new.version(subject, ""), earlier, basis, flags);
        Ok((Case { is_restored, ..case }, gap))
    };
    let (mut gaps, mut restored) = (BTreeMap::<Gap, usize>::new(), Vec::new());
    for planned in parallel::map_quick(added, case) {
        let (case, gap) = planned?;
        if case.is_restored {
            restored.push(case.subject.name.clone());
        }
        plan.cases.push(case);
        if let Some(gap) = gap {
            *gaps.entry(gap).or_default() += 1;
        }
    }
    if !restored.is_empty() {
        let names = listed(restored.iter());
        plan.notes
            .push(format!("judged against what history once deleted, since the registry keeps it: {names}"));
    }
    plan.notes.extend(gaps.into_iter().map(|(gap, subjects)| note(gap, subjects)));
    Ok(())
}

fn note(gap: Gap, subjects: usize) -> String {
    let reason = match gap {
        Gap::ShallowClone => "this clone is shallow; `git fetch --unshallow` gets the history".to_owned(),
        Gap::PartialClone => {
            "this partial clone lacks earlier files; `git fetch --refetch --no-filter` gets them".to_owned()
        }
        Gap::Limit => {
            format!("only a transitive mode searches more than the last {} commits", limits::COMMITS_SEARCHED)
        }
    };
    format!(
        "could not look through all of the history for earlier versions of {}: {reason}",
        count(subjects, "new subject")
    )
}
