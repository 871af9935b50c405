//! Subjects that the baseline lacks: each is looked for in history, and among version files beside it.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::change::Worlds;
use super::history::{Evidence, Gap, Search};
use crate::base::error::Result;
use crate::base::{RelPath, count, limits, listed, parallel};
use crate::baseline::pairing::{Named, Pair};
use crate::baseline::series::{self, Siblings};
use crate::baseline::{Basis, Case, Earlier, Overrides, Plan, stored};
use crate::project::Subject;

struct Planned {
    case: Case,
    gap: Option<Gap>,
    /// The path that the subject had, or its own if it continues a series.
    earlier_path: Option<RelPath>,
}

/// Adds a case for each to the plan, and a note where the history could not be searched. Returns those that have a
/// past, each after itself as the baseline's settings would have it.
pub(super) fn plan(plan: &mut Plan, added: Vec<&Named>, worlds: &Worlds, flags: Overrides) -> Result<Vec<Pair>> {
    if added.is_empty() {
        return Ok(Vec::new());
    }
    let siblings = Siblings::new(&worlds.new);
    let paths: HashSet<&RelPath> = added.iter().map(|added| &added.subject.path).collect();
    let later_versions = series::later_versions(&worlds.new, |path| paths.contains(path));
    let case = |added: &Named| -> Result<Planned> {
        let subject = &added.subject;
        let sibling = siblings.before(subject);
        let continues_series = later_versions.contains(&subject.key());
        let is_version = sibling.is_some() || continues_series;
        let evidence = if is_version { Evidence::PathOrCertainName } else { Evidence::Any };
        let needs_all = !is_version && flags.requirements(&subject.settings).mode.is_transitive();
        let search = match worlds.base.commit {
            Some(_) => worlds.past.search(added, evidence, needs_all)?,
            None => Search::NotFound,
        };
        let gap = if let Search::Unfinished(gap) = search { Some(gap) } else { None };
        let was_series = continues_series && worlds.old.settings(&subject.path).series.is_some();
        let (mut earlier_path, mut is_restored) = (was_series.then(|| subject.path.clone()), false);
        let (earlier, basis): (Earlier, _) = match (search, sibling) {
            (Search::Found { step, subject: deleted }, _) => {
                earlier_path = Some(deleted.path.clone());
                let since = subject.settings.keys.since.clone();
                let mut versions = worlds.past.versions_from(step, *deleted, since).peekable();
                // `since` may leave all of them out.
                is_restored = versions.peek().is_some();
                (Box::new(versions), Basis::Git)
            }
            (_, Some(sibling)) => (stored(vec![sibling]), Basis::Sibling),
            (_, None) => (stored(Vec::new()), Basis::Series),
        };
        let case = Case::new(subject.clone(), worlds.new.version(subject, ""), earlier, basis, flags);
        Ok(Planned { case: Case { is_restored, ..case }, gap, earlier_path })
    };
    let (mut gaps, mut restored, mut continued) = (BTreeMap::<Gap, usize>::new(), Vec::new(), Vec::new());
    for planned in parallel::map_quick(added, case) {
        let Planned { case, gap, earlier_path } = planned?;
        if case.is_restored {
            // Files often share a name, such as `schema.json`.
            let path = || worlds.new.tree.storage.root.show(&case.subject.path);
            restored.push(case.subject.member.clone().unwrap_or_else(path));
        }
        if let Some(path) = earlier_path {
            let before = Subject { settings: worlds.old.settings(&path), path, ..case.subject.clone() };
            continued.push(Pair { before, after: case.subject.clone() });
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
    plan.lacks_history = gaps.contains_key(&Gap::ShallowClone);
    plan.notes.extend(gaps.into_iter().map(|(gap, subjects)| note(gap, subjects)));
    Ok(continued)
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
