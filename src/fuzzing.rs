//! The entry point of the targets in `fuzz/`. It exists only in their build.

use std::sync::Arc;

use crate::finding::Side;
use crate::formats::{Format, Lookup, Pair, Request, Schema};
use crate::mode::JsonPolicy;
use crate::text::{RelPath, Source};
use crate::tree::{Content, possible_formats};

/// Reads `data` as up to two versions of the file `name`, split at a zero byte, and compares them.
pub fn read_and_compare(name: &str, data: &[u8]) {
    let path = RelPath::new(name);
    let Some(&format) = possible_formats(&path).last() else { return };
    let versions = data.splitn(2, |&byte| byte == 0).filter_map(|bytes| load(&path, format, bytes));
    let schemas: Vec<Schema> = versions.collect();
    if let (Some(reader), Some(writer)) = (schemas.last(), schemas.first()) {
        let _ = Pair { reader, writer, candidate: Side::Reader, policy: JsonPolicy::Strict }.rejections();
        let _ =
            (reader.canonical(), reader.inlined(), reader.registrable(), reader.lints(), reader.differences(writer));
    }
}

fn load(path: &RelPath, format: Format, bytes: &[u8]) -> Option<Schema> {
    let source = Source::decode(path.clone(), bytes.to_vec()).ok()?;
    let _ = (format.recognises(&source), format.outline(&source));
    let schema =
        format.load(&Request { main: &source, member: None, lookup: &Alone(Arc::clone(&source)), stored: false });
    for mark in schema.as_ref().err().into_iter().flatten().flat_map(|problem| &problem.marks) {
        assert!(mark.at.source.text.get(mark.at.span.range()).is_some(), "a span lies outside its text");
    }
    schema.ok()
}

/// A tree of one file.
struct Alone(Arc<Source>);

impl Lookup for Alone {
    fn read(&self, path: &RelPath) -> Option<Content> {
        (*path == self.0.path).then(|| Ok(Arc::clone(&self.0)))
    }

    fn named(&self, _key: &str) -> Vec<RelPath> {
        Vec::new()
    }

    fn defining(&self, _key: &str) -> Vec<RelPath> {
        Vec::new()
    }

    fn pinned(&self, _from: &RelPath, _name: &str) -> Option<RelPath> {
        None
    }

    fn roots(&self) -> &[RelPath] {
        &[]
    }
}
