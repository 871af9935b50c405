//! Which subjects of a world have a given certain name.

use std::sync::OnceLock;

use foldhash::HashMap;

use crate::base::{RelPath, parallel};
use crate::formats::Format;
use crate::project::naming::{is_named_by_record, may_have_certain_name};
use crate::project::{Subject, World};
use crate::vfs::may_hold_members;

/// Names are worked out on first need, and only for the files that can have one.
pub(crate) struct Holders {
    world: World,
    by_name: OnceLock<HashMap<String, Vec<Subject>>>,
}

impl Holders {
    pub(crate) fn new(world: World) -> Self {
        Self { world, by_name: OnceLock::new() }
    }

    /// The one nearest to `near` among those under the config that governs `near`, or else `None`. Another config
    /// may well be for another registry.
    pub(crate) fn nearest(&self, name: &str, near: &RelPath) -> Option<&Subject> {
        let config_folder = |path: &RelPath| self.world.configs.nearest(path).map(|config| &config.folder);
        let holders = self.by_name.get_or_init(|| self.index()).get(name)?.iter();
        let holders = holders.filter(|holder| config_folder(&holder.path) == config_folder(near));
        // Of a series, the newest version.
        let number = |holder: &Subject| holder.settings.series.as_ref().map(|version| version.number.clone());
        holders.min_by_key(|holder| (std::cmp::Reverse(number(holder)), near.distance_to(&holder.path)))
    }

    fn index(&self) -> HashMap<String, Vec<Subject>> {
        let world = &self.world;
        let subjects = world.subjects(|path| world.may_be_schema(path) && may_be_named(path, world));
        let is_read = |subject: &&Subject| is_named_by_record(subject) || may_hold_members(&subject.path);
        world.tree.storage.prefetch(
            subjects
                .iter()
                .filter(is_read)
                .filter_map(|subject| world.tree.file(&subject.path)),
        );
        let mut index = HashMap::<_, Vec<_>>::default();
        for (name, subject) in parallel::map_quick(subjects, |subject| (world.certain_name(&subject), subject)) {
            if let Some(name) = name {
                index.entry(name).or_default().push(subject);
            }
        }
        index
    }
}

/// Whether a subject at `path` could have a certain name, whatever the file holds.
pub(crate) fn may_be_named(path: &RelPath, world: &World) -> bool {
    may_have_certain_name(&Subject::new(path.clone(), None, Format::Json, world.settings(path)))
}
