//! Phrases that several findings share.

use super::Versions;
use crate::finding::Side;
use crate::text::shorten;

/// "`A`", "`A` and `B`", or "`A`, `B`, `C` and 4 more".
pub(super) fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 3;
    let hidden = names.len().saturating_sub(SHOWN);
    let mut shown: Vec<String> = names.take(SHOWN).map(|name| format!("`{}`", shorten(name, 80))).collect();
    let last = if hidden > 0 { format!("{hidden} more") } else { shown.pop().unwrap_or_default() };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// " at `Order.amount`", or nothing at the top of the schema.
pub(super) fn at_path(path: &str) -> String {
    if path.is_empty() { String::new() } else { format!(" at `{}`", shorten(path, 100)) }
}

/// The advice for whichever side the author can edit.
pub(super) fn by_candidate<T>(pair: Versions<'_>, as_reader: T, as_writer: T) -> T {
    if pair.candidate == Side::Reader { as_reader } else { as_writer }
}

/// A value that fits within a line.
pub(super) fn brief(value: &serde_json::Value) -> String {
    shorten(&value.to_string(), 60)
}
