//! Versions that are kept side by side as files.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::{Basis, Case, Overrides, stored};
use crate::base::RelPath;
use crate::base::error::{Error, Result};
use crate::project::config::VersionNumber;
use crate::project::{Project, Subject, Version, World};

/// For each `{version}` series of the config, the newest version against the earlier ones. Where a change adds
/// several to a series that `baseline` has, each of them is judged.
pub(super) fn cases(project: &Project, world: &World, baseline: Option<&World>, flags: Overrides) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for versions in declared(world)
        .values()
        .filter(|all| all.iter().any(|(_, own)| project.covers(&own.path)))
    {
        let is_released = |subject: &Subject| baseline.is_some_and(|old| old.tree.file(&subject.path).is_some());
        let last_released = versions.iter().rposition(|(_, subject)| is_released(subject));
        let first_judged = last_released.map_or(usize::MAX, |index| index + 1).min(versions.len() - 1);
        for (index, (_, subject)) in versions.iter().enumerate().skip(first_judged) {
            let since = since(subject)?;
            let counted = versions[..index]
                .iter()
                .rev()
                .filter(|(number, _)| since.as_ref().is_none_or(|since| number >= since));
            let earlier = stored(counted.map(|(_, own)| as_file(world, own)).collect());
            cases.push(Case::new(subject.clone(), world.version(subject, ""), earlier, Basis::Series, flags));
        }
    }
    Ok(cases)
}

type Versions = Vec<(VersionNumber, Subject)>;

/// Each series with its versions, oldest first.
fn declared(world: &World) -> BTreeMap<(String, Option<String>), Versions> {
    let mut all = BTreeMap::<_, Versions>::new();
    if world.configs.iter().any(|config| config.has_series()) {
        for subject in world.subjects(|path| world.settings(path).series.is_some()) {
            if let Some(own) = subject.settings.series.clone() {
                all.entry((own.series, subject.member.clone()))
                    .or_default()
                    .push((own.number, subject));
            }
        }
    }
    all.values_mut()
        .for_each(|versions| versions.sort_by(|left, right| left.0.cmp(&right.0)));
    all
}

fn since(subject: &Subject) -> Result<Option<VersionNumber>> {
    let parse = |since: &crate::project::config::Located<String>| {
        VersionNumber::parse(&since.value).ok_or_else(|| {
            Error::config(format!(
                "`since` is `{}`, but {} is one of a series of version files",
                since.value, subject.path
            ))
            .at(since.at.clone())
            .help("give the first version that should count, such as `since = \"3\"`")
        })
    };
    subject.settings.keys.since.as_ref().map(parse).transpose()
}

fn as_file(world: &World, subject: &Subject) -> Version {
    world.version(subject, &world.tree.storage.root.show(&subject.path))
}

/// Files that look like versions of one another, where the config does not say so.
pub(super) struct Siblings<'a> {
    world: &'a World,
    by_pattern: OnceCell<BTreeMap<(String, VersionNumber), RelPath>>,
}

impl<'a> Siblings<'a> {
    pub(super) fn new(world: &'a World) -> Self {
        Self { world, by_pattern: OnceCell::new() }
    }

    /// The version just before `subject`.
    pub(super) fn before(&self, subject: &Subject) -> Option<Version> {
        let own = VersionNumber::guess(&subject.path).filter(|_| subject.settings.series.is_none())?;
        let by_pattern = self.by_pattern.get_or_init(|| {
            let paths = self.world.tree.paths(|path| self.world.may_be_schema(path));
            paths
                .into_iter()
                .filter_map(|path| Some((VersionNumber::guess(&path)?, path)))
                .collect()
        });
        let (_, path) = by_pattern
            .range(..&own)
            .next_back()
            .filter(|((pattern, _), _)| *pattern == own.0)?;
        let earlier = self
            .world
            .classify(path, None)
            .ok()?
            .into_iter()
            .find(|other| other.member == subject.member)?;
        Some(as_file(self.world, &earlier))
    }
}
