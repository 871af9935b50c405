//! The report for a person at a terminal or reading a CI log.

use std::collections::BTreeMap;

use super::{Style, TEXT_WIDTH, excerpt, one_line, patch, witness};
use crate::base::error::Error;
use crate::base::finding::{Evidence, Fix, Side, Witness};
use crate::base::{Root, count, printable, shorten};
use crate::check::report::{Diagnostic, Excerpt, Report, Status, SubjectReport};
use crate::rules::Level;

/// Findings drawn in full, on a terminal and in a log. The rest are counted by rule.
const DRAWN_ON_TERMINAL: usize = 20;
const DRAWN_IN_LOG: usize = 100;
const SUBJECTS_LISTED: usize = 20;

const BOLD: &str = "1";
const RED: &str = "1;31";
const GREEN: &str = "1;32";
const YELLOW: &str = "1;33";
const CYAN: &str = "1;36";

pub(super) fn render(report: &Report, style: Style) -> String {
    let mut page = Page { text: String::new(), style };
    let mut shown: Vec<_> = report.diagnostics().filter(|(_, found)| !found.repeat).collect();
    let most = if style.terminal { DRAWN_ON_TERMINAL } else { DRAWN_IN_LOG };
    if shown.len() > most {
        shown.sort_by_key(|(_, found)| std::cmp::Reverse(found.level));
    }
    let (drawn, counted) = shown.split_at(shown.len().min(most));
    for (_, found) in drawn {
        page.diagnostic(found, &report.root);
    }
    page.tally(counted.iter().map(|(_, found)| *found));
    if !shown.is_empty() {
        page.subjects(report);
    }
    for note in &report.notes {
        page.line(0, CYAN, "note", note);
    }
    page.summary(report);
    page.text
}

/// A failure that ended the run.
pub(crate) fn render_error(error: &Error, style: Style) -> String {
    let mut page = Page { text: String::new(), style };
    page.line(0, RED, "error", &error.message);
    if let Some(at) = &error.at {
        page.text += &excerpt::draw(at, at.source.path.as_str(), "here", style);
    }
    for (index, line) in error.help.iter().flat_map(|help| help.lines()).enumerate() {
        match index {
            0 => page.line(2, CYAN, "help", line),
            _ => page.text += &format!("        {}\n", one_line(line)),
        }
    }
    page.text
}

struct Page {
    text: String,
    style: Style,
}

impl Page {
    fn paint(&self, colour: &str, text: &str) -> String {
        if self.style.colour {
            format!("\x1b[{colour}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    }

    fn line(&mut self, indent: usize, colour: &str, heading: &str, text: &str) {
        self.text += &format!("{:indent$}{}: {}\n", "", self.paint(colour, heading), one_line(text));
    }

    fn diagnostic(&mut self, found: &Diagnostic, root: &Root) {
        let colour = match found.level {
            Level::Error => RED,
            Level::Warning => YELLOW,
            Level::Note | Level::Off => CYAN,
        };
        let heading = self.paint(colour, &format!("{}[{}]", found.level.name(), found.rule.id));
        self.text += &format!("{heading}: {}\n", self.paint(BOLD, &one_line(&found.message)));
        if found.excerpts.is_empty() || found.waived.is_some() {
            self.line(2, CYAN, "at", &format!("{}:{}", root.show(&found.at.source.path), found.at.line()));
        }
        match &found.waived {
            Some(reason) => self.line(2, CYAN, "waived", reason),
            None => self.explanation(found, root),
        }
        self.text.push('\n');
    }

    fn explanation(&mut self, found: &Diagnostic, root: &Root) {
        for own in &found.excerpts {
            let file = root.show(&own.at.source.path);
            self.text += &excerpt::draw(&own.at, &file, &label(own, &file), self.style);
        }
        match &found.evidence {
            Some(Evidence::Witness(own)) => self.witness(own, &found.path),
            other => other
                .iter()
                .flat_map(Evidence::absence)
                .for_each(|why| self.line(2, CYAN, "witness", &why)),
        }
        for note in &found.notes {
            self.line(2, CYAN, "note", note);
        }
        if let Some(help) = &found.help {
            self.line(2, CYAN, "help", help);
        }
        if let Some(fix) = &found.fix {
            self.fix(fix, found, root);
        }
    }

    fn witness(&mut self, own: &Witness, path: &str) {
        self.line(2, CYAN, "witness", &format!("the writer sends {}", witness::sent(own, path)));
        self.text += &format!("           the reader {}\n", one_line(&witness::outcome(own)));
    }

    fn fix(&mut self, fix: &Fix, found: &Diagnostic, root: &Root) {
        self.line(2, GREEN, "fix", &format!("{} (re-checked)", fix.summary));
        for (path, lines) in patch::changed_lines(fix) {
            if path != found.at.source.path {
                self.text += &format!("       in {}\n", one_line(&root.show(&path)));
            }
            for line in lines.iter().take(patch::SHOWN_LINES) {
                let colour = if line.starts_with('-') { "31" } else { "32" };
                self.text += &format!("       {}\n", self.paint(colour, &printable(line)));
            }
            if lines.len() > patch::SHOWN_LINES {
                self.text += &format!("       and {}\n", count(lines.len() - patch::SHOWN_LINES, "more line"));
            }
        }
        if let Some(cost) = &fix.cost {
            self.line(2, YELLOW, "cost", cost);
        }
    }

    fn tally<'a>(&mut self, findings: impl Iterator<Item = &'a Diagnostic>) {
        let mut counts = BTreeMap::new();
        for found in findings {
            *counts.entry((std::cmp::Reverse(found.level), found.rule)).or_insert(0) += 1;
        }
        if !counts.is_empty() {
            self.text += "not shown here; `--output json` lists every finding:\n";
            for ((level, rule), number) in counts {
                self.text += &format!("  {number:>6} {}[{}]\n", level.0.name(), rule.id);
            }
            self.text.push('\n');
        }
    }

    fn subjects(&mut self, report: &Report) {
        let mut subjects: Vec<&SubjectReport> = judged(report).collect();
        subjects.sort_by_key(|subject| subject.status);
        let listed = &subjects[..subjects.len().min(SUBJECTS_LISTED)];
        let width = listed.iter().map(|subject| subject.status.name().len()).max().unwrap_or(0);
        for subject in listed {
            let colour = if subject.status <= Status::Incompatible { RED } else { GREEN };
            let status = self.paint(colour, &format!("{:width$}", subject.status.name()));
            let requirements = subject.advice().map(|advice| format!(" under {}: {advice}", subject.mode));
            let path = report.root.show(&subject.path);
            let name = if path.contains(&subject.name) {
                path
            } else {
                format!("{} ({path})", subject.name)
            };
            self.text += &format!("{status}  {}{}\n", one_line(&name), requirements.unwrap_or_default());
        }
        if subjects.len() > listed.len() {
            self.text += &format!("and {}\n", count(subjects.len() - listed.len(), "more subject"));
        }
    }

    fn summary(&mut self, report: &Report) {
        if report.diagnostics().next().is_none() {
            self.rollouts(report);
        }
        let summary = report.summary();
        let (outcome, rest) = summary.split_once(": ").unwrap_or_default();
        self.line(0, if report.passed() { GREEN } else { RED }, outcome, rest);
    }

    /// A clean run gives the order of all its subjects in one line.
    fn rollouts(&mut self, report: &Report) {
        let mut groups = BTreeMap::<_, Vec<&str>>::new();
        for (subject, verdicts) in judged(report).filter_map(|subject| Some((subject, subject.verdicts?))) {
            groups.entry(verdicts.rollout()).or_default().push(&subject.name);
        }
        let named = |names: &[&str]| if names.len() > 3 { count(names.len(), "subject") } else { names.join(", ") };
        let parts: Vec<String> = groups
            .iter()
            .rev()
            .map(|(rollout, names)| format!("{} ({})", rollout.advice(), named(names)))
            .collect();
        if !parts.is_empty() {
            self.line(0, CYAN, "rollout", &parts.join("; "));
        }
    }
}

fn judged(report: &Report) -> impl Iterator<Item = &SubjectReport> {
    report.subjects.iter().filter(|subject| subject.status != Status::Unchanged)
}

/// "writer (old, 3f2a9c1): has `amount`".
pub(super) fn label(excerpt: &Excerpt, file: &str) -> String {
    let version = match &excerpt.version {
        None => "new".to_owned(),
        Some(version) if version == file => "old".to_owned(),
        Some(version) => format!("old, {version}"),
    };
    let text = shorten(&excerpt.label, TEXT_WIDTH / 2);
    match excerpt.side {
        Some(Side::Reader) => format!("reader ({version}): {text}"),
        Some(Side::Writer) => format!("writer ({version}): {text}"),
        None => text,
    }
}
