//! The entry point of the targets in `fuzz/`. It exists only in their build.

use std::sync::{Arc, Once};

use crate::base::finding::{Edit, Finding, Side};
use crate::base::mode::JsonPolicy;
use crate::base::{RelPath, Source};
use crate::formats::in_memory::Files;
use crate::formats::{Format, Pair, Request, Schema};
use crate::vfs::possible_formats;

/// Reads `data` as up to two versions of the file `name`, split at a zero byte, compares them and looks for proof.
pub fn read_and_compare(name: &str, data: &[u8]) {
    // The fuzzer's own hook would abort on the outside decoders' panics, which the product catches.
    static HOOK_REMOVED: Once = Once::new();
    HOOK_REMOVED.call_once(|| drop(std::panic::take_hook()));
    let path = RelPath::new(name);
    let Some(&format) = possible_formats(&path).last() else { return };
    let versions = data.splitn(2, |&byte| byte == 0).filter_map(|bytes| load(&path, format, bytes));
    let schemas: Vec<Schema> = versions.collect();
    let (Some(reader), Some(writer)) = (schemas.last(), schemas.first()) else { return };
    let _ = (reader.canonical(), reader.inlined(), reader.registrable(), reader.differences(writer));
    let pair =
        Pair { reader, writer, candidate: Side::Reader, policy: JsonPolicy::Strict, profile: Default::default() };
    let rejections = pair.rejections().and_then(Result::ok).unwrap_or_default();
    let _ = rejections.first().map(|found| pair.evidence(&found.cause));
    for found in [pair.with_hazards(rejections), reader.lints(), reader.lints_since(&[writer])].concat() {
        assert_marks_fit(&found.finding);
        for fix in pair.fixes(&found.cause) {
            let _ = Edit::apply(&fix.edits);
        }
    }
}

fn load(path: &RelPath, format: Format, bytes: &[u8]) -> Option<Schema> {
    let source = Source::decode(path.clone(), bytes.to_vec()).ok()?;
    let _ = (format.recognises(&source), format.outline(&source));
    let schema = format.load(&Request {
        main: &source,
        member: None,
        lookup: &Files(vec![Arc::clone(&source)]),
        stored: false,
        profile: Default::default(),
    });
    schema.as_ref().err().into_iter().flatten().for_each(assert_marks_fit);
    schema.ok()
}

fn assert_marks_fit(finding: &Finding) {
    for mark in &finding.marks {
        assert!(mark.at.source.text.get(mark.at.span.range()).is_some(), "a span lies outside its text");
    }
}
