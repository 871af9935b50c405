//! The entry point of the targets in `fuzz/`. It exists only in their build.

use std::sync::{Arc, Once};

use crate::base::finding::{Edit, Finding, Side};
use crate::base::{Both, RelPath, Source};
use crate::formats::codec::RootType;
use crate::formats::in_memory::Files;
use crate::formats::{Format, Pair, Request, Schema};
use crate::vfs::possible_formats;

/// Splits `data` at its first two zero bytes into two versions of the file `name` and a message. It compares the
/// versions, looks for proof, and reads the message.
pub fn read_and_compare(name: &str, data: &[u8]) {
    // The fuzzer's own hook would abort on the outside decoders' panics, which the product catches.
    static HOOK_REMOVED: Once = Once::new();
    HOOK_REMOVED.call_once(|| drop(std::panic::take_hook()));
    let path = RelPath::new(name);
    let Some(&format) = possible_formats(&path).last() else { return };
    let mut parts = data.splitn(3, |&byte| byte == 0);
    let schemas: Vec<Schema> = parts.by_ref().take(2).filter_map(|bytes| load(&path, format, bytes)).collect();
    let (Some(reader), Some(writer)) = (schemas.last(), schemas.first()) else { return };
    let _ = (reader.canonical(), reader.inlined(), reader.registrable(), reader.changes(writer));
    if let Some(message) = parts.next() {
        read_message(Both { reader, writer }, message);
    }
    let pair = Pair::new(Both { reader, writer }, Side::Reader);
    let rejections = pair.rejections().and_then(Result::ok).unwrap_or_default();
    let _ = rejections.first().map(|found| pair.evidence(&found.cause));
    for found in [pair.with_hazards(rejections), reader.lints(), reader.lints_since(&[writer])].concat() {
        assert_marks_fit(&found.finding);
        for fix in pair.fixes(&found.cause) {
            let _ = Edit::apply(&fix.edits);
        }
    }
}

fn read_message(schemas: Both<&Schema>, message: &[u8]) {
    if let Ok(codec) = schemas.writer.codec(RootType::Main)
        && let Ok(decoded) = codec.decode(message)
    {
        assert!(decoded.length <= message.len(), "a message is longer than its bytes");
        let _ = (codec.encode(&decoded.value), codec.show(&decoded.value));
    }
    if let Ok(resolver) = Schema::resolver(schemas, RootType::Main) {
        let _ = resolver.read(message);
    }
}

/// Reads `data` as a capture of whatever kind it looks like, and decodes its messages.
pub fn read_capture(data: &[u8]) {
    crate::messages::fuzzing::read_capture(data);
}

/// Reads `data` as one message with any prefix, and decodes it or finds the cause.
pub fn read_prefixed_message(data: &[u8]) {
    crate::messages::fuzzing::read_message(data);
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
