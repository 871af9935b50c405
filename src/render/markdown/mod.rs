//! Markdown for a job summary or a pull request comment.

mod escape;

use foldhash::HashMap;

use self::escape::{code, prose};
use super::diagram::Diagram;
use super::{diff, entry, one_line, patch};
use crate::base::{Root, count, printable};
use crate::check::report::{Diagnostic, Report, Status, SubjectReport};

/// Bytes for each part. Together they stay under GitHub's smaller limit: a comment's 65,536 characters.
const SUBJECT_BYTES: usize = 10_000;
const PICTURE_BYTES: usize = 2_500;
const NOTE_BYTES: usize = 3_000;
const FINDING_BYTES: usize = 30_000;
const WAIVED_BYTES: usize = 5_000;
const CHANGE_BYTES: usize = 14_000;

/// Of one subject, so that it leaves room for the others.
const CHANGES_LISTED: usize = 25;
const SUBJECTS_NAMED: usize = 3;

/// The report of a check.
pub(super) fn render(report: &Report) -> String {
    let summary = report.summary();
    let mut page = format!("## Schema check {}\n\nResult: {}\n", summary.outcome(), line(&summary.details()));
    if let Some(way_to_ship) = report.way_to_ship() {
        page += &format!("\nHelp: {way_to_ship}.\n");
    }
    page + &body(report)
}

/// The report of `diff`, which passes no judgement.
pub(crate) fn render_diff(report: &Report) -> String {
    format!("## Schema changes\n\nResult: {}\n{}", line(&report.summary().details()), body(report))
}

fn body(report: &Report) -> String {
    let root = entry::repository_view(report);
    let subjects = report.changed_subjects();
    let mut page = String::new();
    if !subjects.is_empty() {
        page += "\n| Subject | File | Mode | Status | Rollout |\n|---|---|---|---|---|\n";
        page += &within(SUBJECT_BYTES, "more subject", subjects.iter().map(|subject| row(subject, &root)));
    }
    let pictures: Vec<Diagram> = report.subjects.iter().filter_map(Diagram::of_break).collect();
    page += &within(
        PICTURE_BYTES,
        "more picture",
        pictures
            .iter()
            .map(|picture| format!("\n```mermaid\n{}```\n", picture.mermaid())),
    );
    let notes = report.notes.iter().map(|note| format!("\nNote: {}\n", line(note)));
    page += &within(NOTE_BYTES, "more note", notes);

    let (waived, findings): (Vec<_>, Vec<_>) = report.drawn().into_iter().partition(|finding| finding.waived.is_some());
    page += &within(FINDING_BYTES, "more finding", findings.iter().map(|finding| section(finding, &root)));
    if !waived.is_empty() {
        page += "\n### Waived breaks\n\n";
        page += &within(WAIVED_BYTES, "more waived break", waived.iter().map(|finding| waived_item(finding, &root)));
    }
    let lists = change_lists(&subjects, &root);
    if !lists.is_empty() {
        page += "\n### What changed\n";
        page += &within(CHANGE_BYTES, "more list", lists.iter().map(ChangeList::render));
    }
    page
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
    let rollout = line(&subject.rollout_advice().unwrap_or_default().replace('|', "\\u{7c}"));
    format!("| {name} | {file} | {} | {weight}{}{weight} | {rollout} |\n", subject.mode, subject.status.name())
}

fn section(finding: &Diagnostic, root: &Root) -> String {
    let mut text =
        format!("\n### {}: {}\n\n- {}\n", finding.level.name(), line(&finding.message), origin(finding, root));
    for detail in details(finding, root) {
        text += &format!("- {detail}\n");
    }
    for (_, lines) in finding.fix.iter().flat_map(patch::changed_lines) {
        text += "\n```diff\n";
        // Each line starts with its sign, so none can close the fence.
        for changed in lines.iter().take(patch::SHOWN_LINES) {
            text += &(printable(&changed.to_string()) + "\n");
        }
        text += if lines.len() > patch::SHOWN_LINES { "…\n```\n" } else { "```\n" };
    }
    text
}

fn waived_item(finding: &Diagnostic, root: &Root) -> String {
    let mut text = format!("- {}: {}\n", origin(finding, root), line(&finding.message));
    for detail in details(finding, root) {
        text += &format!("  - {detail}\n");
    }
    text
}

fn origin(finding: &Diagnostic, root: &Root) -> String {
    format!("rule `{}`, at {}", finding.rule.id, code(&one_line(&entry::place(&finding.at, root))))
}

fn details(finding: &Diagnostic, root: &Root) -> Vec<String> {
    let quote = |text: &str| format!("`{text}`");
    let mut details = entry::details(finding, root, quote);
    details.extend(entry::copies(finding, root, quote).map(|copies| one_line(&copies)));
    details.iter().map(|detail| prose(detail)).collect()
}

/// The changes that one or more subjects have in common.
struct ChangeList {
    labels: Vec<String>,
    changes: Vec<String>,
}

/// In the order of `subjects`.
fn change_lists(subjects: &[&SubjectReport], root: &Root) -> Vec<ChangeList> {
    let mut lists: Vec<ChangeList> = Vec::new();
    let mut positions = HashMap::default();
    for subject in subjects {
        let Some(changes) = &subject.changes else { continue };
        let changes = diff::change_lines(changes, root);
        let position = *positions.entry(changes.clone()).or_insert(lists.len());
        if position == lists.len() {
            lists.push(ChangeList { labels: Vec::new(), changes });
        }
        lists[position].labels.push(subject.label(root));
    }
    lists
}

impl ChangeList {
    fn render(&self) -> String {
        let named: Vec<String> = self
            .labels
            .iter()
            .take(SUBJECTS_NAMED)
            .map(|label| code(&one_line(label)))
            .collect();
        let mut text = format!("\nIn {}", named.join(", "));
        if self.labels.len() > named.len() {
            text += &format!(" and {}", count(self.labels.len() - named.len(), "more subject"));
        }
        text += ":\n\n";
        for change in self.changes.iter().take(CHANGES_LISTED) {
            text += &format!("- {}\n", line(change));
        }
        if self.changes.len() > CHANGES_LISTED {
            text += &format!("- and {}\n", count(self.changes.len() - CHANGES_LISTED, "more change"));
        }
        text
    }
}

fn line(text: &str) -> String {
    prose(&one_line(text))
}
