//! Version numbers in file and folder names.

use std::ops::Range;

use crate::base::RelPath;

/// `9`, `10`, `1.0.0`, `1-0-2`: ordered by value, part by part.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct VersionNumber(Vec<u128>);

impl VersionNumber {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        text.trim_start_matches(['v', 'V'])
            .split(['.', '-', '_'])
            .map(|part| part.parse().ok())
            .collect::<Option<_>>()
            .map(Self)
    }

    /// Where a path looks like one version of several: the path with `{version}` for the number, and the number.
    /// That is `v2` as a word, a dotted or dashed number, or a number that is a whole file or folder name.
    pub(crate) fn guess(path: &RelPath) -> Option<(String, Self)> {
        let text = path.as_str();
        let number = numbers(text).filter(|range| looks_like_version(text, range)).last()?;
        let pattern = format!("{}{{version}}{}", &text[..number.start], &text[number.end..]);
        Some((pattern, Self::parse(&text[number])?))
    }
}

impl std::fmt::Display for VersionNumber {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0.iter().map(u128::to_string).collect::<Vec<_>>().join("."))
    }
}

/// Each run of digits, with the separators inside it.
fn numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(u8::is_ascii_digit)?;
        end = start;
        while let [b'0'..=b'9', ..] | [b'.' | b'-' | b'_', b'0'..=b'9', ..] = bytes[end..] {
            end += 1;
        }
        Some(start..end)
    })
}

fn looks_like_version(text: &str, number: &Range<usize>) -> bool {
    let (before, after) = (&text[..number.start], &text[number.end..]);
    let ends_word = |text: &str| !text.ends_with(char::is_alphanumeric);
    let marked = before.strip_suffix('v').is_some_and(ends_word) || before.ends_with('V');
    let whole_name =
        (before.is_empty() || before.ends_with('/')) && (after.is_empty() || after.starts_with(['/', '.']));
    let dotted = ends_word(before) && text[number.clone()].contains(['.', '-']);
    (marked || whole_name || dotted) && !after.starts_with(char::is_alphanumeric)
}
