//! Finds the file that an import path means. Nothing tells us protoc's `-I` flags, so the roots are inferred.

use std::sync::Arc;

use super::builtin;
use crate::base::{RelPath, Source, Unreadable};
use crate::formats::protobuf::syntax::Import;
use crate::formats::protobuf::syntax::outline::go_package;
use crate::formats::traits::Lookup;

pub(super) struct Located {
    pub(super) source: Result<Arc<Source>, Unreadable>,
    /// The folder below which the import path led to the file.
    pub(super) root: Option<RelPath>,
}

/// The folder above `file` that resolves most of its imports; the nearest of several.
pub(super) fn infer_root(lookup: &dyn Lookup, file: &RelPath, imports: &[Import]) -> Option<RelPath> {
    let paths: Vec<&str> = imports
        .iter()
        .map(|import| &*import.path)
        .filter(|path| !builtin::exists(path))
        .collect();
    let (mut best, mut most) = (None, 0);
    for folder in file.ancestors() {
        if most == paths.len() {
            break;
        }
        let resolved = paths.iter().filter(|path| below(lookup, &folder, path, file).is_some()).count();
        if resolved > most {
            (best, most) = (Some(folder), resolved);
        }
    }
    best
}

/// Looks in the tree for what `from`, whose own root is `root`, imports as `path`.
pub(super) fn locate(lookup: &dyn Lookup, from: &RelPath, root: Option<&RelPath>, path: &str) -> Option<Located> {
    if let Some(pinned) = lookup.pinned(from, path) {
        return Some(Located { source: lookup.read(&pinned)?, root: root_of(&pinned, path) });
    }
    // Modules of one workspace may hold the same path, so the importer's own module comes first.
    let (around, others): (Vec<_>, Vec<_>) = lookup.roots().iter().partition(|root| from.below(root).is_some());
    let mut folders = around.into_iter().chain(others).chain(root).cloned().chain(from.ancestors());
    folders
        .find_map(|folder| below(lookup, &folder, path, from))
        .or_else(|| elsewhere(lookup, from, path))
        .or_else(|| in_go_module(lookup, from, path))
}

/// The registry's file for an import that is neither in the tree nor built in.
pub(super) fn external(lookup: &dyn Lookup, path: &str) -> Option<Located> {
    if builtin::exists(path) {
        return None;
    }
    Some(Located { source: lookup.read(&lookup.external(path)?)?, root: None })
}

/// A file never imports itself: `a/common.proto` means another `common.proto`.
fn below(lookup: &dyn Lookup, folder: &RelPath, path: &str, from: &RelPath) -> Option<Located> {
    let file = folder.join(path).filter(|file| file != from)?;
    Some(Located { source: lookup.read(&file)?, root: Some(folder.clone()) })
}

/// The nearest file whose path ends with `path`.
fn elsewhere(lookup: &dyn Lookup, from: &RelPath, path: &str) -> Option<Located> {
    let name = RelPath::new(path);
    for folder in from.ancestors() {
        let files = lookup.named_below(name.file_prefix(), &folder);
        let matches = files
            .iter()
            .filter(|file| *file != from)
            .filter_map(|file| Some((file, root_of(file, path)?)));
        if let Some((file, root)) = matches.min_by_key(|(file, _)| from.distance_to(file)) {
            return Some(Located { source: lookup.read(file)?, root: Some(root) });
        }
    }
    None
}

/// Go projects import their own files by the module's address, as in `github.com/acme/shop/types/money.proto`. The
/// file's `go_package` tells it from a namesake in another module.
fn in_go_module(lookup: &dyn Lookup, from: &RelPath, path: &str) -> Option<Located> {
    let (package, _) = path.rsplit_once('/')?;
    if !package.split('/').next()?.contains('.') {
        return None;
    }
    let tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
    let files = tails.flat_map(|tail| from.ancestors().filter_map(move |folder| below(lookup, &folder, tail, from)));
    let mut sources = files.filter_map(|located| located.source.ok());
    let source = sources.find(|source| go_package(&source.text).is_some_and(|stated| stated == package))?;
    Some(Located { source: Ok(source), root: None })
}

/// What is left of `file` without `tail`, if it ends with that path.
fn root_of(file: &RelPath, tail: &str) -> Option<RelPath> {
    let head = file.as_str().strip_suffix(tail)?;
    if head.is_empty() {
        Some(RelPath::default())
    } else {
        head.strip_suffix('/').map(RelPath::new)
    }
}

/// How other files import `file`: from a listed root, the root of its own imports, or the one that its package implies.
pub(super) fn import_path(lookup: &dyn Lookup, file: &RelPath, root: Option<&RelPath>, package: &str) -> String {
    let listed = lookup.roots().iter().find_map(|root| file.below(root));
    let by_package = || root_of(&file.folder(), &package.replace('.', "/")).and_then(|root| file.below(&root));
    listed
        .or_else(|| file.below(root?))
        .or_else(by_package)
        .unwrap_or(file.file_name())
        .to_owned()
}
