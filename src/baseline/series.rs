//! Versions that are kept side by side as files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::{Basis, Case, Overrides, stored};
use crate::base::error::{Error, Result};
use crate::base::{RelPath, parallel};
use crate::formats::Format;
use crate::project::config::VersionNumber;
use crate::project::{Project, Subject, SubjectKey, Version, World};

/// What a change does to one version file, or to the files that it reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Touch {
    Untouched,
    Edited,
    New,
}

pub(super) struct Touched<'a> {
    /// Every file that `touch` may call edited or new.
    pub(super) paths: &'a [&'a RelPath],
    pub(super) touch: &'a dyn Fn(&Subject) -> Touch,
}

/// Oldest first.
type Series = Vec<(VersionNumber, Subject)>;

/// For each `{version}` series of the config, the newest version against the earlier ones. Given a change, only what
/// that bears on is judged, and each version that it adds to a series.
pub(super) fn cases(
    project: &Project,
    world: &World,
    change: Option<Touched<'_>>,
    flags: Overrides,
) -> Result<Vec<Case>> {
    let all = match &change {
        Some(change) => {
            let paths: BTreeSet<&RelPath> = change.paths.iter().copied().collect();
            declared(world, |path| paths.contains(path))
        }
        None => declared(world, |path| project.covers(path)),
    };
    let mut cases = Vec::new();
    for series in all {
        let judged = match &change {
            Some(change) => judged_positions(&series, change.touch, flags),
            None => vec![series.len() - 1],
        };
        for position in judged {
            let (_, subject) = &series[position];
            let since = since(subject)?;
            let counted = series[..position]
                .iter()
                .rev()
                .filter(|(number, _)| since.as_ref().is_none_or(|since| number >= since));
            let earlier = stored(counted.map(|(_, earlier)| as_file(world, earlier)).collect());
            cases.push(Case::new(subject.clone(), world.version(subject, ""), earlier, Basis::Series, flags));
        }
    }
    Ok(cases)
}

/// The keys of the subjects that a later file of their series has replaced.
pub(super) fn superseded(world: &World) -> BTreeSet<SubjectKey> {
    let mut keys = BTreeSet::new();
    for mut series in declared(world, |_| true) {
        series.pop();
        keys.extend(series.iter().map(|(_, subject)| subject.key()));
    }
    keys
}

/// The version files that have an earlier one, in each series that has a `wanted` file.
pub(super) fn later_versions(world: &World, wanted: impl Fn(&RelPath) -> bool) -> BTreeSet<SubjectKey> {
    declared(world, wanted)
        .iter()
        .flat_map(|series| &series[1..])
        .map(|(_, subject)| subject.key())
        .collect()
}

fn judged_positions(series: &Series, touch: &dyn Fn(&Subject) -> Touch, flags: Overrides) -> Vec<usize> {
    let touches: Vec<Touch> = series.iter().map(|(_, subject)| touch(subject)).collect();
    let newest = series.len() - 1;
    let mut judged: Vec<usize> = (0..newest).filter(|&position| touches[position] == Touch::New).collect();
    // A series that is imported whole brings its past along.
    if touches.iter().all(|&touch| touch == Touch::New) {
        judged.clear();
    }
    let is_transitive = flags.requirements(&series[newest].1.settings).mode.is_transitive();
    let counted = if is_transitive { &touches[..] } else { &touches[newest.saturating_sub(1)..] };
    if counted.iter().any(|&touch| touch != Touch::Untouched) {
        judged.push(newest);
    }
    judged
}

/// Each series that has a `wanted` file. The files of the others are not read.
fn declared(world: &World, wanted: impl Fn(&RelPath) -> bool) -> Vec<Series> {
    if !world.configs.all().iter().any(|config| config.has_series()) {
        return Vec::new();
    }
    let mut paths = BTreeMap::<String, Vec<RelPath>>::new();
    for path in world.schema_paths(|_| true) {
        if let Some(name) = series_of(&Subject::new(path.clone(), None, Format::Json, world.settings(&path))) {
            paths.entry(name).or_default().push(path);
        }
    }
    let paths = paths.into_values().filter(|paths| paths.iter().any(&wanted));
    let by_name = parallel::map_quick(paths, |paths| {
        let mut by_member = BTreeMap::<_, Series>::new();
        for subject in paths.iter().flat_map(|path| world.classify(path, None).unwrap_or_default()) {
            if let Some(version) = subject.settings.series.clone() {
                by_member
                    .entry(subject.member.clone())
                    .or_default()
                    .push((version.number, subject));
            }
        }
        by_member.into_values().flat_map(split_namesakes).collect::<Vec<_>>()
    });
    by_name.into_iter().flatten().collect()
}

/// What the files of one series share. Where the config or the file's own name says which subject it is, they may lie
/// in different folders.
fn series_of(subject: &Subject) -> Option<String> {
    let (settings, layout) = (&subject.settings, &subject.settings.series.as_ref()?.series);
    let file_name = layout.rsplit('/').next().unwrap_or_default();
    let is_named =
        settings.subject().is_some() || (file_name.contains("{version}") && file_name.contains(&subject.name));
    Some(if is_named {
        format!("{}/{}", settings.config.as_ref()?.folder, subject.name)
    } else {
        layout.clone()
    })
}

/// One number twice shows that these are several series of one name, which only their paths tell apart.
fn split_namesakes(mut series: Series) -> Vec<Series> {
    series.sort_by(|left, right| left.0.cmp(&right.0));
    if series.windows(2).all(|pair| pair[0].0 != pair[1].0) {
        return vec![series];
    }
    let mut by_layout = BTreeMap::<_, Series>::new();
    for (number, subject) in series {
        let layout = subject.settings.series.as_ref().map(|version| version.series.clone());
        by_layout.entry(layout).or_default().push((number, subject));
    }
    by_layout.into_values().collect()
}

fn since(subject: &Subject) -> Result<Option<VersionNumber>> {
    let Some(since) = &subject.settings.keys.since else { return Ok(None) };
    match VersionNumber::parse(&since.value) {
        Some(number) => Ok(Some(number)),
        None => Err(Error::config(format!(
            "`since` is `{}`, but {} is one of a series of version files",
            since.value, subject.path
        ))
        .at(since.at.clone())
        .help("give the first version that should count, such as `since = \"3\"`")),
    }
}

fn as_file(world: &World, subject: &Subject) -> Version {
    world.version(subject, &world.tree.storage.root.show(&subject.path))
}

/// Files that look like versions of one another, where the config does not say so.
pub(super) struct Siblings<'a> {
    world: &'a World,
    by_pattern: OnceLock<BTreeMap<(String, VersionNumber), RelPath>>,
}

impl<'a> Siblings<'a> {
    pub(super) fn new(world: &'a World) -> Self {
        Self { world, by_pattern: OnceLock::new() }
    }

    /// The version just before `subject`.
    pub(super) fn before(&self, subject: &Subject) -> Option<Version> {
        if subject.settings.series.is_some() {
            return None;
        }
        let version = VersionNumber::guess(&subject.path)?;
        let by_pattern = self.by_pattern.get_or_init(|| {
            let paths = self.world.tree.paths(|path| self.world.may_be_schema(path));
            paths
                .into_iter()
                .filter_map(|path| Some((VersionNumber::guess(&path)?, path)))
                .collect()
        });
        let (_, path) = by_pattern
            .range(..&version)
            .next_back()
            .filter(|((pattern, _), _)| *pattern == version.0)?;
        let earlier = self
            .world
            .classify(path, None)
            .ok()?
            .into_iter()
            .find(|other| other.member == subject.member)?;
        Some(as_file(self.world, &earlier))
    }
}
