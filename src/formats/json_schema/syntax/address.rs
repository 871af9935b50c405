//! The part of a `$ref` or an `$id` that names a document.

use percent_encoding::percent_decode_str;

/// The keys under which a reference, an id or the name of a pin is indexed. Two addresses that lead to one file
/// share a key, and an address that names a file by its path has that file's prefix among them.
///
/// The key of a file whose name starts with a dot is empty. A reference within its own file has no key.
pub(crate) fn link_keys(uri: &str) -> Vec<String> {
    let address = uri.split('#').next().unwrap_or_default();
    if address.is_empty() {
        return Vec::new();
    }
    let mut keys = Vec::new();
    for spelling in [address.to_owned(), decoded(address)] {
        let segment = spelling.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        // A colon separates the parts of a URN, and may also stand in a file's name.
        let last_part = segment.rsplit(':').next().unwrap_or_default();
        for name in [segment, segment.trim_start_matches("file:"), last_part] {
            keys.push(name.split('.').next().unwrap_or_default().to_owned());
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

pub(crate) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
