//! Reads keys straight from a file's text. It builds no tree and never fails, so it also serves broken files.

use std::sync::LazyLock;

use regex::Regex;

use super::file;
use crate::base::Source;

/// A key as written, with any escapes left in.
pub(super) struct Key<'a> {
    pub(super) name: &'a str,
    /// Its value if that is a string, or else empty.
    pub(super) text: &'a str,
}

/// The keys of the top-level object. Exact for valid JSON; of YAML it sees only plain block style.
pub(super) fn top_level_keys(source: &Source) -> Vec<Key<'_>> {
    let text = source.text.trim_start();
    if file::is_yaml(source) && !text.starts_with('{') {
        block_keys(&source.text)
    } else if text.starts_with(['{', '/']) {
        json_keys(text)
    } else {
        Vec::new()
    }
}

/// Whatever looks like a key at any depth, in JSON or YAML, with or without quotes.
pub(super) fn all_keys(source: &Source) -> impl Iterator<Item = Key<'_>> {
    static KEY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([$A-Za-z0-9_.-]+)["']?[ \t\r\n]*:"#).expect("the pattern is valid"));
    KEY.captures_iter(&source.text).map(|captures| {
        let (_, [name]) = captures.extract();
        Key { name, text: scalar(&source.text[captures.get_match().end()..]) }
    })
}

/// The keys that are indented as far as the first one.
fn block_keys(text: &str) -> Vec<Key<'_>> {
    let (mut keys, mut top_indent) = (Vec::new(), None);
    for line in text.split(['\n', '\r']) {
        let content = line.trim_start();
        if content.starts_with(['#', '-', '%']) {
            continue;
        }
        let Some((name, value)) = content.split_once(':') else { continue };
        let indent = line.len() - content.len();
        if indent == *top_indent.get_or_insert(indent) {
            keys.push(Key { name: scalar(name), text: scalar(value) });
        }
    }
    keys
}

fn json_keys(text: &str) -> Vec<Key<'_>> {
    let (bytes, mut keys) = (text.as_bytes(), Vec::new());
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'[' if depth == 0 => break,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => break,
            b'}' | b']' => depth -= 1,
            b'"' => {
                let Some(end) = closing_quote(bytes, at) else { break };
                if depth == 1
                    && let Some(value) = text[end + 1..].trim_start().strip_prefix(':').map(str::trim_start)
                {
                    keys.push(Key {
                        name: &text[at..end],
                        text: if value.starts_with('"') { scalar(value) } else { "" },
                    });
                }
                at = end + 1;
            }
            _ => {}
        }
    }
    keys
}

fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// The quoted or plain scalar at the start of `text`.
fn scalar(text: &str) -> &str {
    /// Without a bound, a long line of keys would be read to its end once for each.
    const LONGEST: usize = 2_048;
    let text = text[..text.floor_char_boundary(LONGEST)].trim_start();
    let (body, ends): (_, &[char]) = match text.chars().next() {
        Some('"') => (&text[1..], &['"', '\n', '\r']),
        Some('\'') => (&text[1..], &['\'', '\n', '\r']),
        _ => (text, &['\n', '\r', ',', '{', '}', '[', ']']),
    };
    let value = body.split(ends).next().unwrap_or_default();
    value.split(" #").next().unwrap_or_default().trim_end()
}
