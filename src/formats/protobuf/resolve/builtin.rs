//! The 30 files that the registry knows without a reference: their names, numbers and types, and nothing else.

use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::HashMap;

use crate::base::{Profile, Quirk, RelPath, Source};
use crate::formats::protobuf::syntax::{File, parse_shared};

/// Each file follows a line `# <import path>`.
const FILES: &str = include_str!("builtin.txt");

pub(crate) const DESCRIPTOR: &str = "google/protobuf/descriptor.proto";

pub(super) const PACKAGES: [&str; 4] = ["google.protobuf", "google.type", "confluent", "confluent.type"];

const VARIANT: &str = "confluent/type/variant.proto";

/// The registry has `confluent.type.Variant` from 8.0.6, 8.1.4 and 8.2.2 (corpus: `version-variant-builtin`).
const LACKS_VARIANT: Quirk = Quirk::of(&[Profile::Confluent79]);

/// A built-in type beats a copy of it that is imported by another path (corpus: `minimal-vendored-builtin`).
pub(super) const BEATS_COPIES: Quirk = Quirk::of(&[Profile::Confluent83, Profile::Confluent79]);

/// `stream.p.M` in a method is one name, where protoc reads the keyword and `.p.M`.
pub(super) const STREAM_JOINS_NAME: Quirk = Quirk::of(&[Profile::Confluent83, Profile::Confluent79]);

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
    if !path.starts_with("google/") && !path.starts_with("confluent/") {
        return None;
    }
    ALL.iter().find(|builtin| builtin.path == path)
}

pub(super) fn exists(path: &str) -> bool {
    find(path).is_some()
}

/// The built-in file that declares `name` at the top level of `package`.
pub(super) fn declaring(package: &str, name: &str, profile: Profile) -> Option<(Arc<Source>, Arc<File>)> {
    // Each file's folder spells its package.
    static PATHS: LazyLock<HashMap<(String, &str), &str>> = LazyLock::new(|| {
        let package_of = |path: &str| RelPath::new(path).folder().as_str().replace('/', ".");
        types().map(|(path, name)| ((package_of(path), name), path)).collect()
    });
    let paths: &HashMap<(String, &str), &str> = &PATHS;
    parsed(paths.get(&(package.to_owned(), name))?, profile)
}

pub(crate) fn parsed(path: &str, profile: Profile) -> Option<(Arc<Source>, Arc<File>)> {
    if path == VARIANT && profile.has(LACKS_VARIANT) {
        return None;
    }
    let source = source(path)?;
    let file = parse_shared(&source).ok()?;
    Some((source, file))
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
    source(file.path.as_str()).is_some_and(|builtin| Arc::ptr_eq(&builtin, file))
}
