//! Which files really differ between the two sides, among those that can matter to a schema.

use std::collections::BTreeSet;

use crate::base::{RelPath, parallel};
use crate::formats::Format;
use crate::project::{World, is_settings_file, recognise};
use crate::vfs::{Content, Tree, has_schema_extension};

/// Of so many changed files with other extensions it is quicker to ask the schemas which ones they refer to.
const OTHERS_READ: usize = 64;

#[derive(Clone, Default)]
pub(super) struct Changed {
    /// Files that may be schemas, by their name, the config or their content.
    pub(super) schemas: BTreeSet<RelPath>,
    pub(super) settings: BTreeSet<RelPath>,
    /// Files that are no subjects, and that a schema might refer to.
    pub(super) others: BTreeSet<RelPath>,
    /// Submodules, and links to folders.
    pub(super) mounts: BTreeSet<RelPath>,
    /// Whether any file at all differs.
    pub(super) anything: bool,
}

impl Changed {
    pub(super) fn between(old: &World, new: &World) -> Self {
        let (mut changed, sides) = (Self::default(), [&old.tree, &new.tree]);
        let mut paths = new.tree.changed_paths();
        if paths.is_empty() {
            return changed;
        }
        changed
            .mounts
            .extend(paths.iter().filter(|path| is_remounted(path, sides)).cloned());
        paths.extend(sides.iter().flat_map(|tree| tree.aliases()).map(|alias| alias.path));
        paths.retain(|path| !is_known_same(path, sides));
        let is_schema = |path: &RelPath| old.may_be_schema(path) || new.may_be_schema(path) || has_schema_name(path);
        let (mut read, mut unread): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| is_schema(path) || is_settings_file(path));
        if unread.len() <= OTHERS_READ {
            read.append(&mut unread);
        }
        changed.anything = !changed.mounts.is_empty() || !unread.is_empty();
        changed.others.extend(unread);

        new.tree
            .storage
            .prefetch(read.iter().flat_map(|path| sides.map(|tree| tree.file(path))).flatten());
        let contents = |path: &RelPath| sides.map(|tree| tree.file(path).map(|file| tree.storage.peek(file)));
        let differing = parallel::map_quick(read, |path| differ(contents(&path)).then_some(path));
        for path in differing.into_iter().flatten() {
            changed.anything = true;
            if is_settings_file(&path) {
                changed.settings.insert(path);
            } else if is_schema(&path) || is_edit_of_schema(&path, contents(&path)) {
                changed.schemas.insert(path);
            } else if sides
                .iter()
                .filter_map(|tree| tree.file(&path))
                .any(|file| file.lack().is_some())
                || contents(&path).into_iter().flatten().any(may_be_referred_to)
            {
                changed.others.insert(path);
            }
        }
        changed
    }

    pub(super) fn within(&self, is_wanted: impl Fn(&RelPath) -> bool) -> Self {
        let wanted = |paths: &BTreeSet<RelPath>| paths.iter().filter(|path| is_wanted(path)).cloned().collect();
        Self {
            schemas: wanted(&self.schemas),
            settings: wanted(&self.settings),
            others: wanted(&self.others),
            mounts: wanted(&self.mounts),
            anything: self.anything,
        }
    }

    pub(super) fn count(&self) -> usize {
        self.schemas.len() + self.settings.len() + self.others.len() + self.mounts.len()
    }
}

fn is_remounted(path: &RelPath, sides: [&Tree; 2]) -> bool {
    let leads_to_folder = |tree: &Tree| tree.is_symlink(path) && tree.file(path).is_none();
    let [before, after] = sides.map(|tree| tree.resolve(path));
    sides.iter().any(|tree| tree.pins_submodule(path)) || (sides.into_iter().any(leads_to_folder) && before != after)
}

fn is_known_same(path: &RelPath, sides: [&Tree; 2]) -> bool {
    match sides.map(|tree| tree.file(path)) {
        [Some(before), Some(after)] => {
            std::sync::Arc::ptr_eq(before, after) || (before.path == after.path && before.is_same_blob(after))
        }
        // A link to nothing is worth a word if it is named like a schema.
        [None, None] => !(has_schema_extension(path) && sides[1].is_symlink(path)),
        _ => false,
    }
}

fn differ(contents: [Option<&Content>; 2]) -> bool {
    match contents {
        [Some(Ok(old)), Some(Ok(new))] => old.path != new.path || old.encoding != new.encoding || !old.same_text(new),
        _ => true,
    }
}

/// `order.avsc.txt`, `order.schema.jsonc`: an extension that is not read, after or near one that is.
fn has_schema_name(path: &RelPath) -> bool {
    let inner = path.file_name().rsplit_once('.').map(|(inner, _)| RelPath::new(inner));
    inner.is_some_and(|inner| has_schema_extension(&inner))
        || path.has_extension("jsonc")
        || path.has_extension("json5")
}

/// Whatever its extension, such as `com.example.Order`.
fn is_edit_of_schema(path: &RelPath, contents: [Option<&Content>; 2]) -> bool {
    matches!(contents, [Some(before), Some(_)] if recognise(path, before).is_some())
}

/// Source code and prose cannot be loaded as part of a schema.
fn may_be_referred_to(content: &Content) -> bool {
    let Ok(source) = content else { return false };
    let text = source.text.trim_start();
    let is_json = text.starts_with(['{', '[', '"']) || matches!(text.trim_end(), "true" | "false");
    is_json
        || Format::ALL
            .iter()
            .any(|format| format.recognises(source) || format.resembles(source))
}
