//! Which local file a `$ref` means. Nothing is ever fetched.

use std::borrow::Cow;

use url::Url;

use crate::base::RelPath;
use crate::formats::json_schema::syntax::address::{decoded, has_link_key, is_absolute, link_keys};
use crate::formats::json_schema::syntax::file::File;
use crate::formats::traits::Lookup;

/// What a reference may leave off a file's name.
const ENDINGS: [&str; 7] = ["", ".json", ".schema.json", ".yaml", ".yml", ".schema.yaml", ".schema.yml"];

/// Stands in for the tree's own address, so that relative ids can be joined like absolute ones.
const TREE: &str = "tree:///";

/// A `$ref` without its fragment.
pub(super) struct Address<'a> {
    pub(super) text: &'a str,
    pub(super) from: &'a File,
    /// `text` resolved against the ids around it. `None` for a relative one in a file that has no ids.
    pub(super) absolute: Option<Url>,
}

/// The address of a file: its id, or else its path.
pub(super) fn base_of(file: &File) -> Option<Url> {
    let place = Url::parse(TREE).ok()?.join(file.source.path.as_str()).ok()?;
    Some(file.id().and_then(|id| place.join(id).ok()).unwrap_or(place))
}

/// Where `reference` leads from the top of `file`.
pub(super) fn from_file(file: &File, reference: &str) -> Option<Url> {
    base_of(file)?.join(reference).ok()
}

/// Whether the address rests on a file's path, and on no absolute id.
pub(super) fn is_in_tree(address: &Url) -> bool {
    address.as_str().starts_with(TREE)
}

impl Address<'_> {
    /// A registry may hold the reference under its text, its path from the main file or its absolute URI.
    pub(super) fn pinned(&self, lookup: &dyn Lookup, main: &RelPath) -> Option<RelPath> {
        if !lookup.has_pins() {
            return None;
        }
        let from = &self.from.source.path;
        let names = [
            Some(self.text.to_owned()),
            self.text.strip_prefix("./").map(str::to_owned),
            from.folder().join(self.text).map(|path| path.seen_from(&main.folder())),
            self.absolute.as_ref().map(Url::to_string),
        ];
        for name in names.into_iter().flatten() {
            if let Some(path) = lookup.pinned(from, &name)
                && link_keys(&name).iter().any(|key| self.has_key(key))
            {
                return Some(path);
            }
        }
        None
    }

    /// Tries each way in the order that `docs/json.md` lists.
    pub(super) fn search(&self, lookup: &dyn Lookup) -> Option<RelPath> {
        let from = &self.from.source.path;
        let path = self.as_path();
        if let Some(path) = &path
            && !path.starts_with('/')
            && let Some(file) = self.existing(lookup, &from.folder(), path)
        {
            return Some(file);
        }
        if let Some(file) = self.by_id(lookup) {
            return Some(file);
        }
        if let Some(path) = self.seen_from_referrer_id()
            && let Some(file) = self.existing(lookup, &from.folder(), &path)
        {
            return Some(file);
        }
        let path = path?;
        let mut folders = lookup.roots().to_vec();
        if path.starts_with('/') {
            folders.extend(from.ancestors());
        }
        folders.iter().find_map(|folder| self.existing(lookup, folder, &path))
    }

    fn existing(&self, lookup: &dyn Lookup, folder: &RelPath, path: &str) -> Option<RelPath> {
        let mut paths = ENDINGS.iter().filter_map(|ending| folder.join(&format!("{path}{ending}")));
        paths.find(|path| lookup.read(path).is_some() && self.has_key(path.file_prefix()))
    }

    /// Dependants are found by their link keys. A file that is reached without one could change unnoticed, so a
    /// reference leads only to files and pins that share a key with it.
    fn has_key(&self, key: &str) -> bool {
        has_link_key(self.text, key)
    }

    /// The text as a file path. `file://sibling.json` is no proper URI, but is common.
    fn as_path(&self) -> Option<Cow<'_, str>> {
        let local = self.text.strip_prefix("file://").or_else(|| self.text.strip_prefix("file:"));
        match local {
            Some(path) => Some(decoded(path)),
            None if !is_absolute(self.text) => Some(decoded(self.text)),
            None => None,
        }
    }

    fn by_id(&self, lookup: &dyn Lookup) -> Option<RelPath> {
        let absolute = self.absolute.clone().or_else(|| from_file(self.from, self.text));
        let has_the_id = |path: &RelPath| {
            let file = lookup.read(path).and_then(|source| File::shared(&source.ok()?).ok());
            file.is_some_and(|file| file.id().is_some_and(|id| id == self.text || base_of(&file) == absolute))
        };
        let mut paths: Vec<RelPath> = link_keys(self.text).iter().flat_map(|key| lookup.defining(key)).collect();
        paths.sort_by_key(|path| self.from.source.path.distance_to(path));
        paths.into_iter().find(has_the_id)
    }

    /// Files are mostly laid out as their ids are, so the way from one id to another leads to the file too.
    fn seen_from_referrer_id(&self) -> Option<String> {
        self.from.id()?;
        Some(decoded(&base_of(self.from)?.make_relative(self.absolute.as_ref()?)?).into_owned())
    }
}
