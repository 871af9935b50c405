//! A fix as the lines that it changes.

use similar::{ChangeTag, TextDiff};

use crate::base::finding::{Edit, Fix};
use crate::base::{RelPath, shorten};

/// Of each file, in a report for people.
pub(super) const SHOWN_LINES: usize = 12;
const LINE_WIDTH: usize = 140;

/// For each edited file, its removed lines as `- text` and its added ones as `+ text`. The text is not escaped.
pub(super) fn changed_lines(fix: &Fix) -> Vec<(RelPath, Vec<String>)> {
    let files = Edit::apply(&fix.edits).unwrap_or_default();
    files
        .iter()
        .map(|(before, after)| (before.path.clone(), lines(&before.text, &after.text)))
        .collect()
}

fn lines(before: &str, after: &str) -> Vec<String> {
    let diff = TextDiff::from_lines(before, after);
    let changed: Vec<(char, &str)> = diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal)
        .map(|change| (if change.tag() == ChangeTag::Delete { '-' } else { '+' }, change.value().trim_end()))
        .collect();
    let start = match changed[..] {
        [(_, old), (_, new)] if new.len() > LINE_WIDTH => old
            .chars()
            .zip(new.chars())
            .take_while(|(old, new)| old == new)
            .count()
            .saturating_sub(LINE_WIDTH / 3),
        _ => 0,
    };
    let indent = changed
        .iter()
        .map(|(_, line)| line.len() - line.trim_start_matches([' ', '\t']).len())
        .min();
    let cut = if start > 0 { "…" } else { "" };
    let shown = |line: &str| {
        line.chars()
            .skip(start.max(indent.unwrap_or(0)))
            .collect::<String>()
            .replace('\t', "    ")
    };
    changed
        .iter()
        .map(|(sign, line)| format!("{sign} {cut}{}", shorten(&shown(line), LINE_WIDTH)))
        .collect()
}
