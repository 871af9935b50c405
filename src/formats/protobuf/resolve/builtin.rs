//! The 30 files that the registry knows without a reference: their names, numbers and types, and nothing else.

use std::sync::{Arc, LazyLock, OnceLock};

use crate::base::{RelPath, Source};

/// Each file follows a line `# <import path>`.
const FILES: &str = include_str!("builtin.txt");

pub(crate) const DESCRIPTOR: &str = "google/protobuf/descriptor.proto";

struct Builtin {
    path: &'static str,
    text: &'static str,
    source: OnceLock<Arc<Source>>,
}

static ALL: LazyLock<Vec<Builtin>> = LazyLock::new(|| {
    let files = FILES.split("# ").filter_map(|file| file.split_once('\n'));
    files
        .map(|(path, text)| Builtin { path: path.trim_end(), text, source: OnceLock::new() })
        .collect()
});

fn find(path: &str) -> Option<&'static Builtin> {
    let may_be = path.starts_with("google/") || path.starts_with("confluent/");
    may_be.then(|| ALL.iter().find(|builtin| builtin.path == path))?
}

pub(super) fn exists(path: &str) -> bool {
    find(path).is_some()
}

pub(crate) fn source(path: &str) -> Option<Arc<Source>> {
    let builtin = find(path)?;
    Some(Arc::clone(
        builtin
            .source
            .get_or_init(|| Source::new(RelPath::new(path), builtin.text.to_owned())),
    ))
}

/// The path of each built-in file, with the name of each type at its top level.
pub(crate) fn types() -> impl Iterator<Item = (&'static str, &'static str)> {
    ALL.iter().flat_map(|builtin| {
        builtin.text.lines().filter_map(|line| {
            let declared = line.strip_prefix("message ").or_else(|| line.strip_prefix("enum "))?;
            Some((builtin.path, declared.split(' ').next()?))
        })
    })
}

/// Whether `file` is a built-in, rather than a file of the tree, which may have the same path.
pub(crate) fn is_source(file: &Arc<Source>) -> bool {
    source(file.path.as_str()).is_some_and(|own| Arc::ptr_eq(&own, file))
}
