//! The files that a change can reach through references. It may name too many, and never too few.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::base::RelPath;
use crate::base::parallel;
use crate::formats::Format;
use crate::project::World;
use crate::vfs::{Link, possible_formats};

/// `changed`, and every file that may use one of them, however indirectly.
pub(super) fn including(changed: &[RelPath], old: &World, new: &World) -> BTreeSet<RelPath> {
    let mut touched: BTreeSet<RelPath> = changed.iter().cloned().collect();
    if changed.is_empty() {
        return touched;
    }
    for format in Format::ALL {
        let may_hold = |path: &RelPath| possible_formats(path).contains(&format) || possible_formats(path).is_empty();
        let mut frontier: Vec<RelPath> = changed.iter().filter(|path| may_hold(path)).cloned().collect();
        let mut reached: HashSet<RelPath> = frontier.iter().cloned().collect();
        let mut asked = HashSet::default();
        while !frontier.is_empty()
            && new
                .tree
                .any_path(|path| possible_formats(path).contains(&format) && !touched.contains(path))
        {
            let keys = parallel::map(&frontier, |path| keys_of(path, format, old, new));
            let keys: Vec<String> = keys.into_iter().flatten().filter(|key| asked.insert(key.clone())).collect();
            frontier = new
                .tree
                .linked(format, Link::Uses, &keys.iter().map(String::as_str).collect::<Vec<_>>());
            frontier.retain(|path| reached.insert(path.clone()));
            touched.extend(frontier.iter().cloned());
        }
    }
    // Files with an extension of the team's own are not indexed, so they are always looked at.
    if new.configs.iter().any(|config| config.has_entries()) {
        touched.extend(
            new.tree
                .paths(|path| possible_formats(path).is_empty() && new.may_be_schema(path)),
        );
    }
    touched
}

/// The words by which another file can refer to this one, before or after the change.
fn keys_of(path: &RelPath, format: Format, old: &World, new: &World) -> Vec<String> {
    let files = [old, new].into_iter().filter_map(|side| side.tree.file(path));
    let mut keys: Vec<String> = files
        .flat_map(|file| new.tree.storage.outline(file, format).defines.clone())
        .collect();
    // Avro names a file only to import it into IDL, so with no IDL, JSON that defines no type is of no concern.
    let is_named = format != Format::Avro
        || !keys.is_empty()
        || !path.has_extension("json")
        || new.tree.any_path(|other| other.has_extension("avdl"));
    // The empty key of a file such as `.eslintrc.json` is found in every text.
    if is_named && (!path.file_prefix().is_empty() || old.classify(path, None).is_ok()) {
        keys.push(path.file_prefix().to_owned());
    }
    let mapped = new
        .configs
        .iter()
        .flat_map(|config| &config.references)
        .filter(|(_, file)| *file == path);
    keys.extend(mapped.map(|(name, _)| RelPath::new(name.trim_end_matches(['/', '#'])).file_prefix().to_owned()));
    keys
}
