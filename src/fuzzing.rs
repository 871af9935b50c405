//! The entry point of the targets in `fuzz/`. It exists only in their build.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::finding::Side;
use crate::formats::{Format, Pair, Schema};
use crate::mode::JsonPolicy;
use crate::text::{Place, RelPath, Source};
use crate::tree::{Storage, Tree, possible_formats};
use crate::workspace::{Resolver, Version};

/// Reads `data` as up to two versions of the file `name`, split at a zero byte, and compares them.
pub fn read_and_compare(name: &str, data: &[u8]) {
    let path = RelPath::new(name);
    let Some(&format) = possible_formats(&path).last() else { return };
    let versions = data.splitn(2, |&byte| byte == 0).filter_map(|bytes| load(&path, format, bytes));
    let schemas: Vec<Schema> = versions.collect();
    if let (Some(reader), Some(writer)) = (schemas.last(), schemas.first()) {
        let _ = Pair { reader, writer, candidate: Side::Reader, policy: JsonPolicy::Strict }.rejections();
        let _ = (reader.canonical(), reader.inlined(), reader.parts(), reader.lints(), reader.differences(writer));
    }
}

fn load(path: &RelPath, format: Format, bytes: &[u8]) -> Option<Schema> {
    let source = Source::decode(path.clone(), bytes.to_vec()).ok()?;
    let _ = (format.recognises(&source), format.outline(&source));
    let storage = Storage::new(Place::new(PathBuf::new(), Path::new("")), None);
    let tree = Tree::of_sources(&storage, [source]);
    let lookup = Arc::new(Resolver { tree, format, roots: Vec::new(), config: None });
    let version = Version { label: String::new(), path: path.clone(), member: None, format, lookup };
    let schema = version.load_as_candidate().schema;
    for mark in schema.as_ref().err().into_iter().flatten().flat_map(|problem| &problem.marks) {
        assert!(mark.at.source.text.get(mark.at.span.range()).is_some(), "a span lies outside its text");
    }
    schema.ok()
}
