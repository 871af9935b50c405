//! The waivers of a change: which files hold them, and which of them the baseline has already.

mod file;

use foldhash::{HashMap, HashSet};

pub(crate) use self::file::{Key, Updated, Waiver, place_for, update};
use crate::base::error::Result;
use crate::base::{Location, RelPath, Source};
use crate::project::config::Settings;
use crate::project::{Project, World};
use crate::vfs::Tree;
use crate::vfs::git::{Entry, Git, Touch};

/// A waiver as it stands in a file.
#[derive(Clone)]
pub(crate) struct Filed {
    pub(crate) waiver: Waiver,
    /// The path by which the file was found. Where that is a link, `at` may name its target.
    pub(crate) file: RelPath,
    pub(crate) at: Location,
    pub(crate) schema: RelPath,
    pub(crate) schema_exists: bool,
    pub(crate) settings: Settings,
    /// Its schema is among the paths that this run looks at.
    pub(crate) in_scope: bool,
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The change under review adds it.
    Change,
    /// The base commit holds it, so its break may have shipped.
    Baseline,
    /// There is no base commit to ask.
    Unknown,
}

#[derive(Default)]
pub(crate) struct Waivers {
    pub(crate) all: Vec<Filed>,
    pub(crate) base_commit: Option<String>,
    base_tree: Option<Tree>,
    by_schema: HashMap<RelPath, Vec<usize>>,
    /// Those whose schema is gone from its path, by subject.
    orphans: HashMap<String, Vec<usize>>,
}

impl Waivers {
    pub(crate) fn read(project: &Project, world: &World) -> Result<Self> {
        let mut waivers = Self::default();
        for path in world.tree.paths(file::holds_waivers) {
            if world.exclusion(&path).is_some() {
                continue;
            }
            let Some(source) = world.tree.read(&path).transpose()? else { continue };
            let folder = file::home_folder(&path);
            for (waiver, at) in file::parse(&source)? {
                let schema = folder.join(&waiver.file).unwrap_or_default();
                waivers.add(Filed {
                    in_scope: project.covers(&schema),
                    settings: world.settings(&schema),
                    schema_exists: world.tree.file(&schema).is_some(),
                    origin: Origin::Unknown,
                    file: path.clone(),
                    waiver,
                    at,
                    schema,
                });
            }
        }
        Ok(waivers)
    }

    /// Sets each waiver's origin. A waiver stays the same one when its file moves or its reason is reworded.
    pub(crate) fn over(mut self, base_tree: &Tree, base_commit: Option<String>) -> Self {
        if !self.all.is_empty() {
            let held = held_in(base_tree);
            let held: HashSet<&Key> = held.iter().map(|waiver| &waiver.key).collect();
            for filed in &mut self.all {
                filed.origin = if held.contains(&filed.waiver.key) { Origin::Baseline } else { Origin::Change };
            }
        }
        Self { base_commit, base_tree: Some(base_tree.clone()), ..self }
    }

    /// Indexes into [`Self::all`] of the waivers that name this file.
    pub(crate) fn naming(&self, schema: &RelPath) -> &[usize] {
        self.by_schema.get(schema).map_or(&[], Vec::as_slice)
    }

    /// Indexes into [`Self::all`] of the waivers of a subject with this name whose file is no longer there.
    pub(crate) fn orphans_of(&self, subject: &str) -> &[usize] {
        self.orphans.get(subject).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn baseline_has(&self, path: &RelPath) -> bool {
        self.base_tree.as_ref().is_some_and(|tree| tree.file(path).is_some())
    }

    fn add(&mut self, filed: Filed) {
        let index = self.all.len();
        self.by_schema.entry(filed.schema.clone()).or_default().push(index);
        if !filed.schema_exists {
            self.orphans.entry(filed.waiver.key.subject.clone()).or_default().push(index);
        }
        self.all.push(filed);
    }
}

/// The waivers that any commit of a stretch of history held in a file that it `touched`.
pub(crate) fn merged_in(touched: &[Touch], git: &Git) -> HashSet<Key> {
    let versions = touched.iter().filter_map(|touch| match &touch.entry {
        Entry::File(origin) if file::holds_waivers(&touch.path) => Some((&touch.path, origin)),
        _ => None,
    });
    let versions: Vec<_> = versions.collect();
    let parse = |((path, _), bytes): (&(&RelPath, _), Result<Vec<u8>>)| {
        file::parse(&Source::decode((*path).clone(), bytes.ok()?).ok()?).ok()
    };
    let held = versions.iter().zip(git.read_blobs(&versions)).filter_map(parse);
    held.flatten().map(|(waiver, _)| waiver.key).collect()
}

/// A file that does not load is passed over, since mending it must not be blocked.
fn held_in(tree: &Tree) -> Vec<Waiver> {
    let mut held = Vec::new();
    for path in tree.paths(file::holds_waivers) {
        let source = tree.read(&path).and_then(Result::ok);
        if let Some(Ok(waivers)) = source.as_ref().map(file::parse) {
            held.extend(waivers.into_iter().map(|(waiver, _)| waiver));
        }
    }
    held
}
