//! Which local file a `$ref` means. Nothing is ever fetched.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::base::RelPath;
use crate::formats::json_schema::file::File;
use crate::formats::traits::Lookup;

/// What a reference may leave off a file's name.
const ENDINGS: [&str; 7] = ["", ".json", ".schema.json", ".yaml", ".yml", ".schema.yaml", ".schema.yml"];

/// Stands in for the tree's own address, so that relative ids can be joined like absolute ones.
const TREE: &str = "tree:///";

/// A `$ref` without its fragment.
pub(super) struct Address<'a> {
    pub(super) text: &'a str,
    pub(super) from: &'a File,
    /// `text` resolved against the ids around it.
    pub(super) absolute: Option<Url>,
}

/// The address of a file: its id, or else its path.
pub(super) fn base_of(file: &File) -> Option<Url> {
    let place = Url::parse(TREE).ok()?.join(file.source.path.as_str()).ok()?;
    Some(file.id().and_then(|id| place.join(id).ok()).unwrap_or(place))
}

/// The link key of a path or URI, which must not have a fragment.
pub(in crate::formats::json_schema) fn key_of(address: &str) -> &str {
    let name = address.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
    name.split('.').next().unwrap_or_default()
}

impl Address<'_> {
    /// A registry may hold the reference under its text, its path from the main file or its absolute URI.
    pub(super) fn pinned(&self, lookup: &dyn Lookup, main: &RelPath) -> Option<RelPath> {
        let from = &self.from.source.path;
        let pinned = |name: &str| lookup.pinned(from, name);
        pinned(self.text)
            .or_else(|| pinned(self.text.strip_prefix("./")?))
            .or_else(|| pinned(&from.folder().join(self.text)?.seen_from(&main.folder())))
            .or_else(|| pinned(self.absolute.as_ref()?.as_str()))
    }

    pub(super) fn search(&self, lookup: &dyn Lookup) -> Option<RelPath> {
        let from = &self.from.source.path;
        let path = self.as_path();
        let rooted = path.as_deref().filter(|path| path.starts_with('/'));
        path.as_deref()
            .filter(|_| rooted.is_none())
            .and_then(|path| existing(lookup, &from.folder(), path))
            .or_else(|| self.by_id(lookup))
            .or_else(|| existing(lookup, &from.folder(), &self.seen_from_own_id()?))
            .or_else(|| lookup.roots().iter().find_map(|root| existing(lookup, root, path.as_deref()?)))
            .or_else(|| from.ancestors().find_map(|folder| existing(lookup, &folder, rooted?)))
    }

    /// The text as a file path. `file://sibling.json` is no proper URI, but is common.
    fn as_path(&self) -> Option<String> {
        let local = self.text.strip_prefix("file://").or_else(|| self.text.strip_prefix("file:"));
        let path = local.or_else(|| Url::parse(self.text).is_err().then_some(self.text))?;
        Some(decoded(path))
    }

    fn by_id(&self, lookup: &dyn Lookup) -> Option<RelPath> {
        let has_the_id = |path: &RelPath| {
            let file = lookup.read(path).and_then(|source| File::shared(&source.ok()?).ok());
            file.is_some_and(|file| file.id().is_some_and(|id| id == self.text || base_of(&file) == self.absolute))
        };
        let mut paths = lookup.defining(key_of(self.text));
        paths.sort_by_key(|path| self.from.source.path.distance_to(path));
        paths.into_iter().find(has_the_id)
    }

    /// Files are mostly laid out as their ids are, so the way from one id to another leads to the file too.
    fn seen_from_own_id(&self) -> Option<String> {
        self.from.id()?;
        Some(decoded(&base_of(self.from)?.make_relative(self.absolute.as_ref()?)?))
    }
}

pub(in crate::formats::json_schema) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn existing(lookup: &dyn Lookup, folder: &RelPath, path: &str) -> Option<RelPath> {
    let mut paths = ENDINGS.iter().filter_map(|ending| folder.join(&format!("{path}{ending}")));
    paths.find(|path| lookup.read(path).is_some())
}
