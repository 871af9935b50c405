//! A fix as the lines that it changes.

use std::fmt;

use similar::{ChangeTag, TextDiff};

use crate::base::finding::{Edit, Fix};
use crate::base::{Encoding, RelPath, Source, shorten};
use crate::check::fix::FixedFile;

/// Of each file, in a report for people.
pub(super) const SHOWN_LINES: usize = 12;
const LINE_WIDTH: usize = 140;

/// Shown as `- text` or `+ text`. The text is not escaped.
pub(super) struct ChangedLine {
    pub(super) is_removed: bool,
    text: String,
}

impl fmt::Display for ChangedLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", if self.is_removed { '-' } else { '+' }, self.text)
    }
}

/// A patch that `git apply` takes, unless a file is UTF-16. Its paths start at the repository's root, as git's do.
pub(crate) fn unified(files: &[FixedFile]) -> String {
    let text = |file: &Source| match file.encoding {
        Encoding::Utf8 { mark: true } => format!("\u{FEFF}{}", file.text),
        _ => file.text.clone(),
    };
    let mut patch = String::new();
    for FixedFile { before, after } in files {
        let (old_name, new_name) = (format!("a/{}", before.path), format!("b/{}", after.path));
        let (before, after) = (text(before), text(after));
        patch += &format!("diff --git {old_name} {new_name}\n");
        patch += &TextDiff::from_lines(&before, &after)
            .unified_diff()
            .header(&old_name, &new_name)
            .to_string();
    }
    patch
}

/// For each edited file, the lines that go and come.
pub(super) fn changed_lines(fix: &Fix) -> Vec<(RelPath, Vec<ChangedLine>)> {
    let files = Edit::apply(&fix.edits).unwrap_or_default();
    files
        .iter()
        .map(|(before, after)| (before.path.clone(), lines(&before.text, &after.text)))
        .collect()
}

fn lines(before: &str, after: &str) -> Vec<ChangedLine> {
    let diff = TextDiff::from_lines(before, after);
    let changed: Vec<(ChangeTag, &str)> = diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal)
        .map(|change| (change.tag(), change.value().trim_end()))
        .collect();
    // One long line, as in a minified file, is shown from just before its first difference.
    let start = match changed[..] {
        [(_, old), (_, new)] if new.len() > LINE_WIDTH => {
            let shared = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
            shared.saturating_sub(LINE_WIDTH / 3)
        }
        _ => 0,
    };
    let indents = changed
        .iter()
        .map(|(_, line)| line.len() - line.trim_start_matches([' ', '\t']).len());
    let skipped = start.max(indents.min().unwrap_or(0));
    let cut = if start > 0 { "…" } else { "" };
    let shown = |&(tag, line): &(ChangeTag, &str)| {
        let rest = line.chars().skip(skipped).collect::<String>().replace('\t', "    ");
        ChangedLine { is_removed: tag == ChangeTag::Delete, text: format!("{cut}{}", shorten(&rest, LINE_WIDTH)) }
    };
    changed.iter().map(shown).collect()
}
