//! The files that a change can reach through references. It may name too many, and never too few.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::changed::Changed;
use crate::base::{RelPath, parallel};
use crate::formats::Format;
use crate::formats::asyncapi::FOREIGN_PAYLOAD_KEYS;
use crate::project::{Loaded, Subject, World};
use crate::vfs::{Link, possible_formats};

/// The changed schemas, and every file whose references may lead to something else than before.
pub(super) fn including(changed: &Changed, old: &World, new: &World) -> BTreeSet<RelPath> {
    let mut touched = changed.schemas.clone();
    if changed.count() == 0 {
        return touched;
    }
    let search = Search::new(old, new);
    for format in Format::ALL {
        let holds_format =
            |path: &&RelPath| possible_formats(path).contains(&format) || possible_formats(path).is_empty();
        let seeds: Vec<RelPath> = changed
            .schemas
            .iter()
            .chain(&changed.others)
            .filter(holds_format)
            .cloned()
            .collect();
        if !seeds.is_empty() {
            touched.extend(search.users(seeds, format));
        }
    }
    touched.extend(resolving_differently(changed, old, new));
    // An AsyncAPI payload is indexed as JSON, and can reach the other formats' files.
    let is_foreign = |path: &RelPath| possible_formats(path) != [Format::Json];
    if touched.iter().chain(&changed.others).any(is_foreign) {
        let documents = new.tree.linked(Format::Json, Link::Uses, &FOREIGN_PAYLOAD_KEYS);
        if !documents.is_empty() {
            touched.extend(search.users(documents.clone(), Format::Json));
            touched.extend(documents);
        }
    }
    let aliases: Vec<RelPath> = touched.iter().flat_map(|path| search.aliases_of(path)).cloned().collect();
    touched.extend(aliases);
    touched
}

/// Those of `suspects` that read a changed file on either side, or may: a shared file name alone is no reference.
pub(super) fn confirmed(
    suspects: impl Iterator<Item = RelPath>,
    changed: &Changed,
    old: &World,
    new: &World,
) -> BTreeSet<RelPath> {
    if !changed.settings.is_empty() || !changed.mounts.is_empty() {
        return suspects.collect();
    }
    let paths = changed.schemas.iter().chain(&changed.others);
    // A link is read as the file that it leads to.
    let files = paths.flat_map(|path| [old, new].map(|world| world.tree.file(path))).flatten();
    let targets: HashSet<&RelPath> = files.map(|file| &file.path).collect();
    let reads_target = |path: &RelPath, world: &World| {
        let subjects = world.classify(path, None).unwrap_or_default();
        subjects.iter().any(|subject| {
            let Loaded { version, schema } = world.version(subject, "").load_as_stored();
            let Ok(schema) = schema else { return true };
            schema.sources().iter().any(|source| targets.contains(&source.path))
                || version.files_read().iter().any(|source| targets.contains(&source.path))
        })
    };
    let kept =
        parallel::map_quick(suspects, |path| (reads_target(&path, new) || reads_target(&path, old)).then_some(path));
    kept.into_iter().flatten().collect()
}

/// The files with references whose roots, pins or submodules are not what they were.
fn resolving_differently(changed: &Changed, old: &World, new: &World) -> Vec<RelPath> {
    if changed.settings.is_empty() && changed.mounts.is_empty() {
        return Vec::new();
    }
    let mut by_config = HashMap::default();
    let mut has_other_settings = |path: &RelPath| {
        let [before, after] = [old, new].map(|world| world.configs.nearest(path));
        let key = [before, after].map(|config| config.map(|config| config.folder.clone()));
        let is_alike = *by_config.entry(key).or_insert_with(|| match (before, after) {
            (Some(before), Some(after)) => before.resolves_like(after),
            (Some(only), None) | (None, Some(only)) => !only.affects_references(),
            (None, None) => true,
        });
        let [before, after] = [old, new].map(|world| world.configs.import_roots(path, Format::Protobuf));
        !is_alike || before != after
    };
    let mut paths = new.schema_paths(|_| true);
    paths.retain(|path| !changed.mounts.is_empty() || has_other_settings(path));
    let has_references = |subject: &Subject| {
        let file = new.tree.file(&subject.path);
        file.is_some_and(|file| !new.tree.storage.outline(file, subject.format).uses.is_empty())
    };
    let kept = parallel::map_quick(paths, |path| {
        new.classify(&path, None)
            .ok()?
            .first()
            .is_some_and(has_references)
            .then_some(path)
    });
    kept.into_iter().flatten().collect()
}

struct Search<'a> {
    old: &'a World,
    new: &'a World,
    /// By the file that they lead to.
    aliases: HashMap<RelPath, Vec<RelPath>>,
    /// The names in `[references]`, by the file that they lead to.
    pins: HashMap<RelPath, Vec<&'a str>>,
}

impl<'a> Search<'a> {
    fn new(old: &'a World, new: &'a World) -> Self {
        let mut search = Self { old, new, aliases: HashMap::default(), pins: HashMap::default() };
        for alias in new.tree.aliases() {
            search.aliases.entry(alias.target).or_default().push(alias.path);
        }
        for (name, path) in new.configs.all().into_iter().flat_map(|config| &config.references) {
            search.pins.entry(path.clone()).or_default().push(name);
        }
        search
    }

    fn aliases_of(&self, path: &RelPath) -> &[RelPath] {
        self.aliases.get(path).map_or(&[], Vec::as_slice)
    }

    /// Every file that may use one of `seeds`, however indirectly.
    fn users(&self, seeds: Vec<RelPath>, format: Format) -> Vec<RelPath> {
        let tree = &self.new.tree;
        // Avro names a file only to import it into IDL.
        let names_files = format != Format::Avro || tree.any_path(|path| path.has_extension("avdl"));
        let mut reached: HashSet<RelPath> = seeds.iter().cloned().collect();
        let (mut frontier, mut users, mut asked) = (seeds, Vec::new(), HashSet::default());
        let mut unindexed = None;
        loop {
            let keys = parallel::map_quick(&frontier, |path| self.keys_of(path, format, names_files));
            let keys: Vec<String> = keys.into_iter().flatten().filter(|key| asked.insert(key.clone())).collect();
            if keys.is_empty() {
                return users;
            }
            frontier = tree.linked(format, Link::Uses, &keys.iter().map(String::as_str).collect::<Vec<_>>());
            let unindexed = unindexed.get_or_insert_with(|| self.unindexed_users(format));
            frontier.extend(keys.iter().filter_map(|key| unindexed.get(key)).flatten().cloned());
            frontier.retain(|path| reached.insert(path.clone()));
            users.extend(frontier.iter().cloned());
        }
    }

    /// By the keys that they use: the files with other extensions that are subjects, pinned, linked or referred to.
    fn unindexed_users(&self, format: Format) -> HashMap<String, Vec<RelPath>> {
        let (world, tree) = (self.new, &self.new.tree);
        let is_unindexed = |path: &RelPath| possible_formats(path).is_empty();
        let mut known = tree.paths(|path| is_unindexed(path) && world.may_be_schema(path));
        known.extend(
            self.pins
                .keys()
                .chain(self.aliases.keys())
                .filter(|path| is_unindexed(path))
                .cloned(),
        );
        let mut by_key = HashMap::<_, Vec<_>>::default();
        for path in tree.unindexed_references(format, known) {
            for key in tree
                .file(&path)
                .iter()
                .flat_map(|file| &tree.storage.outline(file, format).uses)
            {
                by_key.entry(key.clone()).or_default().push(path.clone());
            }
        }
        by_key
    }

    /// The words by which another file can refer to this one, before or after the change.
    fn keys_of(&self, path: &RelPath, format: Format, names_files: bool) -> Vec<String> {
        let mut keys = Vec::new();
        if possible_formats(path).contains(&format) {
            for file in [self.old, self.new].iter().filter_map(|world| world.tree.file(path)) {
                keys.extend(self.new.tree.storage.outline(file, format).defines.iter().cloned());
            }
        }
        for path in std::iter::once(path).chain(self.aliases_of(path)) {
            if names_files {
                keys.push(path.file_prefix().to_owned());
            }
            keys.extend(
                self.pins
                    .get(path)
                    .into_iter()
                    .flatten()
                    .flat_map(|name| format.link_keys(name)),
            );
        }
        keys
    }
}
