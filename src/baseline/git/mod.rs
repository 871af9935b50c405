//! The git baseline. Each changed file that is, was or looks like a schema ends as compared, new, retired or not
//! checked.

mod change;
mod changed;
mod dependants;
mod histories;
mod history;
mod new_subjects;
mod submodules;
mod unchecked;
mod weakenings;

use foldhash::HashMap;

use self::change::Change;
pub(crate) use self::change::{Options, Worlds};
pub(crate) use self::histories::histories;
use super::pairing::{Named, Pair, Retired};
use super::series::{self, Touch};
use super::{Basis, Case, Overrides, Plan, Settled};
use crate::base::error::Result;

use crate::base::{RelPath, count};
use crate::formats::Format;
use crate::project::config;
use crate::project::naming::may_be_registered;
use crate::project::{Project, Subject, SubjectKey};
use crate::vfs::git::{Git, short};
use crate::vfs::telling_format;

pub(crate) fn plan(project: &Project, git: &Git, options: &Options<'_>) -> Result<Plan> {
    let worlds = Worlds::open(project, git, options)?;
    worlds.require_both_sides(project)?;
    project.require_schemas(&[&worlds.new, &worlds.old])?;
    let is_transitive = |path: &RelPath| {
        options.flags.requirements(&worlds.new.settings(path)).mode.is_transitive()
            && worlds.new.classify(path, None).is_ok()
    };
    if worlds.base.commit.is_some() && worlds.changed.schemas.iter().any(is_transitive) {
        worlds.past.list_ahead();
    }
    plan_change(project, Change::new(project, worlds), options.flags)
}

/// [`plan`] with no shortcut.
#[cfg(test)]
pub(crate) fn plan_plainly(project: &Project, git: &Git, options: &Options<'_>) -> Result<Plan> {
    plan_change(project, Change::of_everything(Worlds::open(project, git, options)?), options.flags)
}

/// Adds to the plan of a run against a registry what only git can judge: the gate itself, and AsyncAPI payloads.
pub(crate) fn add_gate(plan: &mut Plan, project: &Project, git: &Git, options: &Options<'_>) -> Result<()> {
    let worlds = Worlds::open(project, git, options)?;
    worlds.require_both_sides(project)?;
    plan.before = Some(worlds.before(options.flags));
    let change = Change::new(project, worlds);
    let planned = plan.cases.len() + plan.settled.len();
    plan_subjects(plan, project, &change, options.flags, |subject| !may_be_registered(subject))?;
    if plan.cases.len() + plan.settled.len() > planned {
        let base = &change.worlds.base.description;
        plan.notes
            .push(format!("AsyncAPI payloads are in no registry, so they were judged against {base}"));
    }
    Ok(())
}

fn plan_change(project: &Project, change: Change, flags: Overrides) -> Result<Plan> {
    let Worlds { base, old, new, .. } = &change.worlds;
    let mut plan = Plan::of(project, new)?;
    plan.baseline = base.description.clone();
    plan.before = Some(change.worlds.before(flags));
    plan.waivers = plan.waivers.over(&old.tree, base.commit.clone());
    plan.notes.extend(base.note.clone());

    plan.cases = series_cases(project, &change, flags)?;
    // A version with none before it would be called new, which only the change can make it.
    plan.cases.retain(|case| case.earlier.size_hint().1 != Some(0));
    let root_settings = || new.settings(&RelPath::new(config::FILE_NAME));
    plan.findings
        .extend(base.warning.clone().map(|warning| (warning, root_settings())));

    plan_subjects(&mut plan, project, &change, flags, |_| true)?;
    plan.notes.extend(sparse_note(&change));
    Ok(plan)
}

/// Adds the subjects that are wanted, and what the change does to the gate for all of them.
fn plan_subjects(
    plan: &mut Plan,
    project: &Project,
    change: &Change,
    flags: Overrides,
    is_wanted: fn(&Subject) -> bool,
) -> Result<()> {
    let Worlds { commit, old, new, past, .. } = &change.worlds;
    for Pair { before, after } in &change.pairing.pairs {
        let may_differ =
            change.touched.contains(&after.path) || before.key() != after.key() || before.format != after.format;
        if may_differ && is_wanted(after) && change.concerns(project, [&before.path, &after.path]) {
            let earlier = past.versions(before.clone(), after.settings.keys.since.clone());
            plan.cases
                .push(Case::new(after.clone(), new.version(after, ""), earlier, Basis::Git, flags));
        }
    }
    let added = change
        .pairing
        .added
        .iter()
        .filter(|added| is_wanted(&added.subject) && change.concerns(project, [&added.subject.path; 2]));
    let continued = new_subjects::plan(plan, added.collect(), &change.worlds, flags)?;
    plan.findings.extend(weakenings::weakenings(project, change, &continued, flags));
    plan.findings.extend(unchecked::unchecked(project, change));
    submodules::account_for(plan, project, change);
    for Retired { before, renamed_to } in &change.pairing.retired {
        let successor = renamed_to.as_ref().unwrap_or(before);
        if !is_wanted(&before.subject) || !change.concerns(project, [&before.subject.path, &successor.subject.path]) {
            continue;
        }
        plan.settled.push(match (&before.name, renamed_to) {
            (Some(from), Some(Named { subject, name: Some(to) })) => {
                let keys = &subject.settings.keys;
                let setting = keys.subject.as_ref().or(keys.topic.as_ref()).map(|name| name.at.clone());
                let at = setting.unwrap_or_else(|| new.version(subject, "").top());
                Settled::renamed(before.subject.clone(), [from.clone(), to.clone()], at, flags)
            }
            _ => Settled::removed(before.subject.clone(), &old.version(&before.subject, short(commit)), flags),
        });
    }
    Ok(())
}

/// A series that the change leaves alone is not its fault. With no change to blame, every series is judged.
fn series_cases(project: &Project, change: &Change, flags: Overrides) -> Result<Vec<Case>> {
    let Worlds { old, new, changed, .. } = &change.worlds;
    if !changed.anything {
        return series::cases(project, new, None, flags);
    }
    let mut predecessors = HashMap::<SubjectKey, Option<&Subject>>::default();
    predecessors.extend(change.pairing.added.iter().map(|added| (added.subject.key(), None)));
    predecessors.extend(change.pairing.pairs.iter().map(|pair| (pair.after.key(), Some(&pair.before))));
    let touch = |subject: &Subject| match predecessors.get(&subject.key()) {
        None => Touch::Untouched,
        Some(None) => Touch::New,
        Some(Some(before)) => {
            let is_same_series = before.settings.guards_as_well_as(&subject.settings)
                && before.settings.series.as_ref().map(|version| &version.number)
                    == subject.settings.series.as_ref().map(|version| &version.number);
            let (earlier, now) = (old.version(before, ""), new.version(subject, ""));
            let is_same = is_same_series && earlier.load_as_stored().same_files(&now.load_as_stored());
            if is_same { Touch::Untouched } else { Touch::Edited }
        }
    };
    let paths: Vec<&RelPath> = predecessors
        .keys()
        .map(|(path, _)| path)
        .filter(|path| change.concerns(project, [path; 2]))
        .collect();
    series::cases(project, new, Some(series::Touched { paths: &paths, touch: &touch }), flags)
}

/// The schemas that a sparse clone lacks were not searched for references to what changed.
fn sparse_note(change: &Change) -> Option<String> {
    let world = &change.worlds.new;
    if !world.tree.storage.lacks_files() {
        return None;
    }
    let files = Format::ALL.into_iter().flat_map(|format| world.tree.indexed(format));
    let lacking = files.filter(|file| {
        file.lack().is_some() && telling_format(&file.path).is_some() && world.exclusion(&file.path).is_none()
    });
    match lacking.count() {
        0 => None,
        number => Some(format!(
            "could not tell whether {} outside this sparse checkout can reach what changed",
            count(number, "schema")
        )),
    }
}
