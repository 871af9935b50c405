//! Markdown for a job summary or a pull request comment.

use std::cmp::Reverse;

use super::{entry, one_line, patch};
use crate::base::{Root, count, printable};
use crate::check::report::{Diagnostic, Report, Status, SubjectReport};

/// Bytes for each part. Together they stay under GitHub's smaller limit: a comment's 65,536 characters.
const SUBJECT_BYTES: usize = 12_000;
const NOTE_BYTES: usize = 4_000;
const FINDING_BYTES: usize = 45_000;

pub(super) fn render(report: &Report) -> String {
    let root = entry::repository_view(report);
    let summary = report.summary();
    let (outcome, rest) = summary.split_once(": ").unwrap_or_default();
    let mut page = format!("## Schema check {outcome}\n\nResult: {}\n", prose(&one_line(rest)));

    let mut subjects: Vec<&SubjectReport> = report
        .subjects
        .iter()
        .filter(|subject| subject.status != Status::Unchanged)
        .collect();
    subjects.sort_by_key(|subject| subject.status);
    if !subjects.is_empty() {
        page += "\n| Subject | File | Mode | Status | Rollout |\n|---|---|---|---|---|\n";
        page += &within(SUBJECT_BYTES, "more subject", subjects.iter().map(|subject| row(subject, &root)));
    }

    let notes = report.notes.iter().map(|note| format!("\nNote: {}\n", prose(&one_line(note))));
    page += &within(NOTE_BYTES, "more note", notes);

    let mut findings: Vec<_> = report
        .diagnostics()
        .map(|(_, found)| found)
        .filter(|found| !found.repeat)
        .collect();
    findings.sort_by_key(|found| Reverse(found.level));
    page + &within(FINDING_BYTES, "more finding", findings.iter().map(|found| section(found, &root)))
}

/// As many whole `items` as fit in `bytes`, then the count of the rest.
fn within(bytes: usize, noun: &str, items: impl ExactSizeIterator<Item = String>) -> String {
    let (mut text, total) = (String::new(), items.len());
    for (index, item) in items.enumerate() {
        if text.len() + item.len() > bytes {
            return text + &format!("\nAnd {}; `--output json` lists them all.\n", count(total - index, noun));
        }
        text += &item;
    }
    text
}

fn row(subject: &SubjectReport, root: &Root) -> String {
    // Renderers disagree on a `\|` that follows a backslash, so no bar is left in a cell.
    let cell = |text: &str| code(&one_line(text).replace('|', "\\u{7c}"));
    let (name, file) = (cell(&subject.name), cell(&root.show(&subject.path)));
    let weight = if subject.status <= Status::Incompatible { "**" } else { "" };
    let rollout = subject.advice().unwrap_or_default();
    format!("| {name} | {file} | {} | {weight}{}{weight} | {rollout} |\n", subject.mode, subject.status.name())
}

fn section(found: &Diagnostic, root: &Root) -> String {
    let at = one_line(&format!("{}:{}", root.show(&found.at.source.path), found.at.line()));
    let message = prose(&one_line(&found.message));
    let mut text = format!("\n### {}: {message}\n\n- rule `{}`, at {}\n", found.level.name(), found.rule.id, code(&at));
    for line in entry::details(found, root, |quoted| format!("`{quoted}`")) {
        text += &format!("- {}\n", prose(&line));
    }
    for (_, lines) in found
        .fix
        .iter()
        .filter(|_| found.waived.is_none())
        .flat_map(patch::changed_lines)
    {
        // Each line starts with its sign, so none can close the fence.
        let shown: String = lines
            .iter()
            .take(patch::SHOWN_LINES)
            .map(|line| printable(line) + "\n")
            .collect();
        let cut = if lines.len() > patch::SHOWN_LINES { "…\n" } else { "" };
        text += &format!("\n```diff\n{shown}{cut}```\n");
    }
    text
}

/// One line of our wording, which quotes names in backticks, as Markdown with no markup but code spans.
///
/// A schema's own backticks can end a quotation early, and no backslash stops GitHub from linking an address or
/// a mention. So each word that is not plainly a word becomes code too.
fn prose(line: &str) -> String {
    let mut runs: Vec<(bool, &str)> = Vec::new();
    for (index, part) in line.split('`').enumerate() {
        if index % 2 == 1 {
            // An empty quotation still keeps its neighbours apart, which together might spell an address.
            runs.push((true, if part.is_empty() { "``" } else { part }));
            continue;
        }
        for spaced in part.split_inclusive(' ') {
            let word = spaced.trim_end_matches([' ', ',', '.', ';', ':']);
            runs.extend([(!is_plain(word), word), (false, &spaced[word.len()..])]);
        }
    }
    runs.retain(|(_, text)| !text.is_empty());
    // Code spans that touch would run their fences together, so they are joined.
    let join = |runs: &[(bool, &str)]| {
        let text: String = runs.iter().map(|(_, text)| *text).collect();
        if runs[0].0 { code(&text) } else { text }
    };
    runs.chunk_by(|left, right| left.0 == right.0).map(join).collect()
}

fn is_plain(word: &str) -> bool {
    let harmless = |character: char| !character.is_ascii_punctuation() || "'\"(),-./;?".contains(character);
    word.chars().all(harmless) && !word.to_ascii_lowercase().contains("www.")
}

/// `text` as a code span, fenced by more backticks than it holds in a row.
fn code(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", printable(text))
}
