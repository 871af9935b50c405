//! Messages that are written as text: base64, hexadecimal and JSON.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT};

use crate::formats::document::Node;
use crate::formats::document::json::{self, Dialect};

pub(crate) fn from_base64(text: &[u8]) -> Option<Vec<u8>> {
    let text = text.trim_ascii();
    STANDARD_PAD_INDIFFERENT
        .decode(text)
        .or_else(|_| URL_SAFE_PAD_INDIFFERENT.decode(text))
        .ok()
}

/// Takes digits as tools print them: `00ff`, `00 FF`, `0x00ff` or `00:ff`.
pub(crate) fn from_hex(text: &[u8]) -> Option<Vec<u8>> {
    let text = text.trim_ascii();
    let text = text.strip_prefix(b"0x").unwrap_or(text);
    let is_digit = |byte: &u8| !byte.is_ascii_whitespace() && *byte != b':';
    hex::decode(text.iter().copied().filter(is_digit).collect::<Vec<u8>>()).ok()
}

/// The one JSON value that `bytes` hold, with its numbers as they are written.
pub(super) fn parse_json(bytes: &[u8]) -> Option<Node> {
    let text = str::from_utf8(bytes).ok()?;
    let node = json::parse(text, Dialect::JsonSchema).ok()?;
    bytes[node.span.end()..].trim_ascii().is_empty().then_some(node)
}

/// Whether it has a control character that no text file has.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().any(|byte| *byte < b' ' && !matches!(byte, b'\t' | b'\n' | b'\r'))
}
