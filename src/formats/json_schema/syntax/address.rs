//! The part of a `$ref` or an `$id` that names a document.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use url::Url;

/// The keys under which a reference, an id or the name of a pin is indexed. Two addresses that lead to one file
/// share a key, and an address that names a file by its path has that file's prefix among them.
///
/// The key of a file whose name starts with a dot is empty. A reference within its own file has no key.
pub(crate) fn link_keys(uri: &str) -> Vec<String> {
    let Some(address) = address_of(uri) else { return Vec::new() };
    let mut keys = [keys_in(address), keys_in(&decoded(address))]
        .as_flattened()
        .iter()
        .map(|&key| key.to_owned())
        .collect::<Vec<_>>();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Whether `key` is among the [`link_keys`].
pub(crate) fn has_link_key(uri: &str, key: &str) -> bool {
    address_of(uri).is_some_and(|address| keys_in(address).contains(&key) || keys_in(&decoded(address)).contains(&key))
}

fn address_of(uri: &str) -> Option<&str> {
    uri.split('#').next().filter(|address| !address.is_empty())
}

fn keys_in(address: &str) -> [&str; 3] {
    let segment = address.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    // A colon separates the parts of a URN, and may also stand in a file's name.
    let last_part = segment.rsplit(':').next().unwrap_or_default();
    [segment, segment.trim_start_matches("file:"), last_part].map(|name| name.split('.').next().unwrap_or_default())
}

pub(crate) fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

/// `None` for a relative one. Most are, and their lack of a scheme is seen sooner than the parser sees it.
pub(crate) fn absolute(uri: &str) -> Option<Url> {
    if uri.contains(':') { Url::parse(uri).ok() } else { None }
}

pub(crate) fn is_absolute(uri: &str) -> bool {
    absolute(uri).is_some()
}

/// Where `reference` leads from `base`, as Java resolves it: `base` may be relative, and an empty or opaque one
/// leaves the reference as it is written, even with a leading `./`.
pub(crate) fn resolved(base: &str, reference: &str) -> String {
    if base.is_empty() || is_absolute(reference) {
        return reference.to_owned();
    }
    if let Some(base) = absolute(base) {
        return base.join(reference).map_or_else(|_| reference.to_owned(), String::from);
    }
    let folder = match base.rfind('/') {
        Some(slash) if !reference.starts_with('/') => &base[..=slash],
        _ => "",
    };
    let path = format!("{folder}{reference}");
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "." => {}
            ".." if segments.last().is_some_and(|last| !["..", ""].contains(last)) => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// Whether `java.net.URI` takes the text.
pub(crate) fn is_uri(text: &str) -> bool {
    let is_illegal =
        |character: char| character.is_whitespace() || character.is_control() || "\"<>\\^`{|}".contains(character);
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if text.contains(is_illegal) || !text.split('%').skip(1).all(is_escape) || text.matches('#').count() > 1 {
        return false;
    }
    let start = text.split(['/', '?', '#']).next().unwrap_or_default();
    let Some((scheme, _)) = start.split_once(':') else { return true };
    scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "+-.".contains(character))
        && text.len() > scheme.len() + 1
}
