//! AsyncAPI 2 and 3. It is no format of its own: it says where the payloads are, and one of the three loads each.

mod api;
mod channels;
mod references;
mod sniff;

use std::sync::Arc;

pub(crate) use self::api::Api;
pub(crate) use self::channels::{Payload, Role};
use self::references::Site;
pub(crate) use self::sniff::{FOREIGN_PAYLOAD_KEYS, Kind, foreign_payload_key, kind_of};
use super::document::pointer;
use super::{Format, Request, Schema};
use crate::base::finding::Finding;
use crate::base::{SchemaPath, Source, Span, shorten, width};
use crate::rules;

/// The payload that `request.member` names. A file with only one needs no name.
pub(super) fn load(request: &Request<'_>) -> Result<Schema, Vec<Finding>> {
    let (main, lookup) = (request.main, request.lookup);
    let api = Api::of(main, lookup);
    let Some(payload) = api.payload(request.member) else {
        let message = match request.member {
            Some(member) => format!("the document has no message `{}`", shorten(member, width::PATH)),
            None => "the document has no single payload".to_owned(),
        };
        let finding = Finding::new(rules::asyncapi::INVALID, SchemaPath::default(), message);
        return Err(vec![
            finding
                .at(main.at(main.line(1)), "")
                .help("name one message, as `schemaward list` does"),
        ]);
    };
    let Site { path, pointer } = payload.site.as_ref().map_err(|fault| vec![fault.finding(main, lookup)])?;
    let source = match lookup.read(path).filter(|_| *path != main.path) {
        Some(content) => content.map_err(|unreadable| vec![unreadable.into()])?,
        None => Arc::clone(main),
    };
    match (payload.format, pointer) {
        (Format::Protobuf, Some(pointer)) => {
            let load = |main: &Arc<Source>| Format::Protobuf.load_plain(&Request { main, member: None, ..*request });
            let written = embedded_text(&source, pointer);
            // Authors leave `syntax` to the `schemaFormat`, which says version 3 even of proto2's labels.
            load(&written).or_else(|problems| {
                let as_proto3 = Source::new(written.path.clone(), format!("syntax = \"proto3\";{}", written.text));
                load(&as_proto3).map_err(|_| problems)
            })
        }
        (format, _) => format.load_plain(&Request { main: &source, member: pointer.as_deref(), ..*request }),
    }
}

/// The string at `pointer` as a file of its own, with its lines where the document has them.
fn embedded_text(source: &Arc<Source>, pointer: &str) -> Arc<Source> {
    let root = pointer::root_of(source).ok();
    let node = root.as_deref().and_then(|root| pointer::find(root, pointer));
    let (span, text) = node.map_or((Span::default(), ""), |node| (node.span, node.as_str().unwrap_or_default()));
    let first_word = text.split_whitespace().next().unwrap_or_default();
    let start = span.start() + source.text[span.range()].find(first_word).unwrap_or(0);
    let indent = " ".repeat((source.column_of(start) - 1).min(width::NAME));
    let lines: String = text.trim_start().lines().map(|line| format!("{indent}{line}\n")).collect();
    Source::new(source.path.clone(), "\n".repeat(source.line_of(start) - 1) + &lines)
}
