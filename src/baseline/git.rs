//! The git baseline: pairs the subjects that a change may touch with their versions at the base commit.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::history::Past;
use super::{Basis, Case, Overrides, Plan, Settled, dependants, gate, moves, series, stored};
use crate::base::RelPath;
use crate::base::error::Result;
use crate::base::parallel;
use crate::baseline::waivers::Waivers;
use crate::project::{Project, Subject, World, is_settings_file};
use crate::vfs::Tree;
use crate::vfs::git::{Git, HistoryKind, short};

pub(crate) struct Options<'a> {
    pub(crate) against: Option<&'a str>,
    pub(crate) staged: bool,
    pub(crate) history: HistoryKind,
    pub(crate) flags: Overrides,
}

pub(crate) fn plan(project: &Project, git: &Git, options: &Options<'_>) -> Result<Plan> {
    let base = git.base(options.against, options.history)?;
    let has_past = base.commit.is_some();
    let commit = base.commit.clone().map_or_else(|| git.empty_tree(), Ok)?;
    let (old_tree, new_tree) = Tree::checkout(&project.storage, git, &commit, options.staged)?;
    let new = World::new(new_tree)?;
    // Today's settings say what is a schema and how it resolves on both sides, so mending them also mends the past.
    let old = new.with_tree(old_tree);
    let changed = changed_files(&old, &new);
    let mut plan = Plan {
        baseline: base.description,
        notes: base.note.into_iter().collect(),
        cases: series::cases(project, &new, Some(&old), options.flags)?,
        waivers: Waivers::read(project, &new)?.over(&old.tree, base.commit),
        ..Plan::default()
    };
    if changed.iter().any(is_settings_file) {
        plan.findings = World::new(old.tree.clone())
            .map(|before| gate::weakenings(&before, &new))
            .unwrap_or_default();
        plan.notes.extend(new.idle_entries());
    }
    plan.findings.extend(
        base.warning
            .map(|warning| (warning, new.settings(&RelPath::new("schemaward.toml")))),
    );
    project
        .require_schemas(&[&new, &old])
        .or_else(|error| git.require_blobs().and(Err(error)))?;

    let past = Arc::new(Past::new(old.clone(), commit.clone(), options.history));
    let is_transitive = |path: &RelPath| options.flags.requirements(&new.settings(path)).mode.is_transitive();
    if has_past
        && changed
            .iter()
            .any(|path| is_transitive(path) && new.classify(path, None).is_ok())
    {
        past.list_ahead();
    }
    let touched = touched_files(project, &changed, &old, &new);
    let mut case = |subject: Subject, earlier, basis| {
        let candidate = new.version(&subject, "");
        plan.cases.push(Case::new(subject, candidate, earlier, basis, options.flags));
    };
    let Pairing { pairs, added, removed } = pair(&touched, &old, &new);
    for (before, after) in pairs.into_iter().filter(|(_, after)| touched.judged.contains(&after.path)) {
        let earlier = past.versions(before, after.settings.keys.since.clone());
        case(after, earlier, Basis::Git);
    }
    let siblings = series::Siblings::new(&new);
    for subject in added.into_iter().filter(|subject| touched.judged.contains(&subject.path)) {
        match siblings.before(&subject) {
            Some(version) => case(subject, stored(vec![version]), Basis::Sibling),
            // The registry still holds the versions of a file that was once deleted.
            None if has_past && is_transitive(&subject.path) => {
                let earlier = past.versions_before_deletion(subject.clone());
                case(subject, earlier, Basis::Git);
            }
            None => case(subject, stored(Vec::new()), Basis::Series),
        }
    }
    let removed = removed.into_iter().filter(|subject| project.covers(&subject.path));
    for subject in removed {
        let version = old.version(&subject, short(&commit));
        plan.settled.push(Settled::removed(subject, &version, options.flags));
    }
    Ok(plan)
}

/// The files that could hold schemas or settings, and whose content really differs.
fn changed_files(old: &World, new: &World) -> Vec<RelPath> {
    let mut paths = new.tree.changed_paths();
    paths.retain(|path| new.may_be_schema(path) || is_settings_file(path));
    let sides = [&old.tree, &new.tree];
    new.tree
        .storage
        .prefetch(paths.iter().flat_map(|path| sides.map(|tree| tree.file(path))).flatten());
    let differs = parallel::map(&paths, |path| match sides.map(|tree| tree.read(path)) {
        [Some(Ok(old)), Some(Ok(new))] => old.encoding != new.encoding || !old.same_text(&new),
        [None, None] => false,
        _ => true,
    });
    paths
        .into_iter()
        .zip(differs)
        .filter(|(_, differs)| *differs)
        .map(|(path, _)| path)
        .collect()
}

struct Touched {
    /// Moves are looked for among all of them, also outside the paths that the user named.
    all: BTreeSet<RelPath>,
    /// Those in the named paths, and those that depend on a change there.
    judged: BTreeSet<RelPath>,
}

fn touched_files(project: &Project, changed: &[RelPath], old: &World, new: &World) -> Touched {
    let all = dependants::including(changed, old, new);
    let named: Vec<RelPath> = changed.iter().filter(|path| project.covers(path)).cloned().collect();
    let mut judged = if named.len() == changed.len() {
        all.clone()
    } else {
        dependants::including(&named, old, new)
    };
    judged.extend(all.iter().filter(|path| project.covers(path)).cloned());
    Touched { all, judged }
}

#[derive(Default)]
struct Pairing {
    pairs: Vec<(Subject, Subject)>,
    added: Vec<Subject>,
    removed: Vec<Subject>,
}

fn pair(touched: &Touched, old: &World, new: &World) -> Pairing {
    let both_sides = |path: &RelPath| {
        let before = old.classify(path, None).unwrap_or_default();
        let after = new
            .classify(path, before.first().map(|subject| subject.format))
            .unwrap_or_default();
        match (before.is_empty(), after.first()) {
            // It was broken beyond recognition, and is being repaired.
            (true, Some(subject)) => (old.classify(path, Some(subject.format)).unwrap_or_default(), after),
            _ => (before, after),
        }
    };
    let mut pairing = Pairing::default();
    for (before, after) in parallel::map(&touched.all, both_sides) {
        // An IDL file that does not parse shows no records, so they are neither removed nor new.
        let whole_file = |side: &[Subject]| matches!(side, [only] if only.member.is_none());
        let still_there = !after.is_empty() && (whole_file(&before) || whole_file(&after));
        let mut unpaired: foldhash::HashMap<_, _> = before.iter().map(|subject| (&subject.member, subject)).collect();
        for subject in after {
            let same_file = before.first().filter(|_| still_there);
            let broken_side = same_file.map(|file| Subject { member: subject.member.clone(), ..file.clone() });
            match unpaired.remove(&subject.member).cloned().or(broken_side) {
                Some(earlier) => pairing.pairs.push((earlier, subject)),
                None => pairing.added.push(subject),
            }
        }
        if !still_there {
            pairing
                .removed
                .extend(before.iter().filter(|subject| unpaired.contains_key(&subject.member)).cloned());
        }
    }
    pairing
        .pairs
        .extend(moves::take_pairs(&mut pairing.removed, &old.tree, &mut pairing.added, &new.tree));
    pairing
}
