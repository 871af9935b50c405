//! Phrases that several findings share.

use crate::base::finding::Side;
use crate::base::shorten;
use crate::formats::avro::Versions;

/// " at `Order.amount`", or nothing at the top of the schema.
pub(crate) fn at_path(path: &str) -> String {
    if path.is_empty() {
        String::new()
    } else {
        format!(" at `{}`", shorten(path, 100))
    }
}

/// The advice for whichever side the author can edit.
pub(crate) fn by_candidate<T>(pair: Versions<'_>, as_reader: T, as_writer: T) -> T {
    if pair.candidate == Side::Reader { as_reader } else { as_writer }
}

/// A value that fits within a line.
pub(crate) fn brief(value: &serde_json::Value) -> String {
    shorten(&value.to_string(), 60)
}
