//! `log`: a subject's versions, from git or from its version files.

use crate::base::RelPath;
use crate::base::error::{Error, ErrorKind, Result};
use crate::baseline::git::{Options as GitOptions, Worlds, plan};
use crate::baseline::{Basis, Earlier, Overrides, stored};
use crate::check::log::{Log, judge_versions};
use crate::project::{Directory, Loaded, Project, Subject, World, working_folder};
use crate::vfs::git::{Git, HistoryKind, short};

pub(crate) struct Options {
    /// A subject's name or file.
    pub(crate) subject: String,
    pub(crate) history: HistoryKind,
    pub(crate) overrides: Overrides,
}

pub(crate) fn run(options: &Options) -> Result<Log> {
    let project = Project::open(&[])?;
    let in_git =
        GitOptions { against: Some("HEAD"), staged: false, history: options.history, flags: options.overrides };
    let worlds = project.git().map(|git| Worlds::open(&project, git, &in_git)).transpose()?;
    let world = match &worlds {
        Some(worlds) => worlds.new.clone(),
        None => project.world(false)?,
    };
    let subject = find_subject(&project, &world, &options.subject)?;
    let requirements = options.overrides.requirements(&subject.settings);
    let versions = match (project.git(), &worlds) {
        _ if subject.settings.series.is_some() => judge_versions(version_files(&world, &subject), requirements),
        (Some(git), Some(worlds)) => {
            let mut versions = judge_versions(
                commits(git, worlds, &subject, earlier(&project, git, worlds, &in_git, &subject)?)?,
                requirements,
            );
            let labels: Vec<&str> = versions
                .iter()
                .map(|version| &*version.label)
                .filter(|&label| label != WORK_TREE)
                .collect();
            let commits = git.describe(&labels)?;
            for version in &mut versions {
                if let Some(commit) = commits.iter().find(|commit| commit.id.starts_with(&version.label)) {
                    (version.date, version.title) = (Some(commit.date.clone()), Some(commit.title.clone()));
                }
            }
            versions
        }
        _ => {
            return Err(Error::usage(format!(
                "`{}` has no history, since this folder is in no git repository",
                subject.name
            ))
            .help("run it inside one, or declare version files with a `{version}` pattern in schemaward.toml"));
        }
    };
    project.storage.require_contents()?;
    let name = world.certain_name(&subject).unwrap_or(subject.name);
    Ok(Log { subject: name, path: project.root().show(&subject.path), versions })
}

const WORK_TREE: &str = "work tree";

/// By a name, or by a path from the working folder.
pub(super) fn find_subject(project: &Project, world: &World, name: &str) -> Result<Subject> {
    let folder = project.root().inside(&working_folder()?).unwrap_or_default();
    let directory = Directory::for_names(world, &[name]);
    let subject = directory
        .find(name, &folder)
        .and_then(|subject| subject.cloned().ok_or_else(|| directory.unknown(name)));
    subject.map_err(|error| Error { kind: ErrorKind::Usage, ..error })
}

/// Only the gate's plan knows the past of a subject that the work tree has moved or brought back.
fn earlier(
    project: &Project,
    git: &Git,
    worlds: &Worlds,
    options: &GitOptions<'_>,
    subject: &Subject,
) -> Result<Earlier> {
    let committed = worlds.old.classify(&subject.path, Some(subject.format)).unwrap_or_default();
    if let Some(committed) = committed.into_iter().find(|old| old.member == subject.member) {
        return Ok(worlds.past.versions(committed, None));
    }
    let mut cases = plan(project, git, options)?.cases.into_iter();
    let case = cases.find(|case| case.basis == Basis::Git && case.subject.key() == subject.key());
    Ok(case.map_or_else(|| stored(Vec::new()), |case| case.earlier))
}

fn commits(git: &Git, worlds: &Worlds, subject: &Subject, earlier: Earlier) -> Result<Vec<Loaded>> {
    let mut versions = vec![worlds.new.version(subject, WORK_TREE).load_as_stored()];
    for loaded in earlier {
        versions.push(loaded?);
    }
    if versions
        .get(1)
        .is_some_and(|head| head.version.same_main(&versions[0].version) && head.schema.is_err())
    {
        versions.remove(0);
    }
    // The newest comes labelled with HEAD, and not with the commit that made it.
    if let Some(Loaded { version, schema }) =
        versions.iter_mut().find(|loaded| loaded.version.label == short(&worlds.commit))
    {
        let sources = schema.iter().flat_map(|schema| schema.sources());
        let paths: Vec<&RelPath> = sources.map(|source| &source.path).chain([&version.path]).collect();
        if let Some(commit) = git.last_to_touch(&paths)? {
            version.label = short(&commit).to_owned();
        }
    }
    Ok(versions)
}

/// Newest first.
fn version_files(world: &World, newest: &Subject) -> Vec<Loaded> {
    let config = |subject: &Subject| subject.settings.config.as_ref().map(|config| config.folder.clone());
    let mut series = world.subjects(|path| world.settings(path).series.is_some());
    series.retain(|other| {
        (&other.name, &other.member) == (&newest.name, &newest.member) && config(other) == config(newest)
    });
    series.sort_by_cached_key(|subject| subject.settings.series.clone().map(|version| version.number));
    let load = |subject: &Subject| {
        world
            .version(subject, &world.tree.storage.root.show(&subject.path))
            .load_as_stored()
    };
    series.iter().rev().map(load).collect()
}
