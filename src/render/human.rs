//! The report for a person at a terminal or reading a CI log.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style as Ink};

use super::{Style, entry, excerpt, one_line, patch, witness};
use crate::base::error::Error;
use crate::base::finding::{Edit, Evidence, Fix};
use crate::base::{Root, count, printable};
use crate::check::report::{Copies, Diagnostic, Report, Status};
use crate::rules::Level;

/// Findings drawn in full, on a terminal and in a log. The rest are counted by rule.
const DRAWN_ON_TERMINAL: usize = 20;
const DRAWN_IN_LOG: usize = 100;
const SUBJECTS_LISTED: usize = 20;
const SUBJECTS_NAMED: usize = 3;

pub(super) const BOLD: Ink = Ink::new().bold();
pub(super) const RED: Ink = AnsiColor::Red.on_default().bold();
pub(super) const GREEN: Ink = AnsiColor::Green.on_default().bold();
pub(super) const YELLOW: Ink = AnsiColor::Yellow.on_default().bold();
pub(super) const CYAN: Ink = AnsiColor::Cyan.on_default().bold();
const REMOVED: Ink = AnsiColor::Red.on_default();
const ADDED: Ink = AnsiColor::Green.on_default();

pub(super) fn render(report: &Report, style: Style) -> String {
    let mut page = Page { text: String::new(), style };
    let findings = report.drawn();
    let most = if style.terminal { DRAWN_ON_TERMINAL } else { DRAWN_IN_LOG };
    let (drawn, counted) = findings.split_at(findings.len().min(most));
    let mut fix_above = None;
    for finding in drawn {
        page.diagnostic(finding, fix_above, &report.root);
        fix_above = finding.fix.as_ref();
    }
    page.tally(counted);
    if !findings.is_empty() {
        page.subjects(report);
    }
    for note in &report.notes {
        page.line(0, CYAN, "note", note);
    }
    if findings.is_empty() {
        page.rollouts(report);
    }
    if let Some(way_to_ship) = report.way_to_ship() {
        page.line(0, CYAN, "help", &way_to_ship);
    }
    let summary = report.summary();
    page.line(0, if summary.passed { GREEN } else { RED }, summary.outcome(), &summary.details());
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

pub(super) struct Page {
    pub(super) text: String,
    pub(super) style: Style,
}

impl Page {
    pub(super) fn paint(&self, ink: Ink, text: &str) -> String {
        if self.style.colour { format!("{ink}{text}{ink:#}") } else { text.to_owned() }
    }

    pub(super) fn line(&mut self, indent: usize, ink: Ink, heading: &str, text: &str) {
        self.text += &format!("{:indent$}{}: {}\n", "", self.paint(ink, heading), one_line(text));
    }

    fn diagnostic(&mut self, finding: &Diagnostic, fix_above: Option<&Fix>, root: &Root) {
        let ink = match finding.level {
            Level::Error => RED,
            Level::Warning => YELLOW,
            Level::Note | Level::Off => CYAN,
        };
        let heading = self.paint(ink, &format!("{}[{}]", finding.level.name(), finding.rule.id));
        self.text += &format!("{heading}: {}\n", self.paint(BOLD, &one_line(&finding.message)));
        if finding.excerpts.is_empty() || finding.waived.is_some() {
            self.line(2, CYAN, "at", &entry::place(&finding.at, root));
        }
        match &finding.waived {
            Some(waived) => self.line(2, CYAN, "waived", &waived.reason),
            None => self.explanation(finding, fix_above, root),
        }
        if let Some(copies) = entry::copies(finding, root, str::to_owned) {
            self.line(2, ink, "also", &copies);
        }
        self.text.push('\n');
    }

    fn explanation(&mut self, finding: &Diagnostic, fix_above: Option<&Fix>, root: &Root) {
        for excerpt in &finding.excerpts {
            let file = root.show(&excerpt.at.source.path);
            self.text += &excerpt::draw(&excerpt.at, &file, &entry::label(excerpt, &file), self.style);
        }
        if let Some(Evidence::Witness(witness)) = &finding.evidence {
            self.line(2, CYAN, "witness", &format!("the writer sends {}", witness::sent(witness, &finding.path)));
            self.text += &format!("           the reader {}\n", one_line(&witness::outcome(witness)));
        } else if let Some(why) = finding.evidence.as_ref().and_then(Evidence::absence) {
            self.line(2, CYAN, "witness", &why);
        }
        for note in &finding.notes {
            self.line(2, CYAN, "note", note);
        }
        if let Some(help) = &finding.help {
            self.line(2, CYAN, "help", help);
        }
        match &finding.fix {
            Some(fix) if fix_above.is_some_and(|above| has_same_edits(above, fix)) => {
                self.line(2, GREEN, "fix", "the same as above")
            }
            Some(fix) => self.fix(fix, finding, root),
            None => {}
        }
    }

    fn fix(&mut self, fix: &Fix, finding: &Diagnostic, root: &Root) {
        self.line(2, GREEN, "fix", &entry::fix_summary(fix, finding));
        for (path, lines) in patch::changed_lines(fix) {
            if path != finding.at.source.path {
                self.text += &format!("       in {}\n", one_line(&root.show(&path)));
            }
            for line in lines.iter().take(patch::SHOWN_LINES) {
                let ink = if line.is_removed { REMOVED } else { ADDED };
                self.text += &format!("       {}\n", self.paint(ink, &printable(&line.to_string())));
            }
            if lines.len() > patch::SHOWN_LINES {
                self.text += &format!("       and {}\n", count(lines.len() - patch::SHOWN_LINES, "more line"));
            }
        }
        if let Some(cost) = &fix.cost {
            self.line(2, YELLOW, "cost", cost);
        }
    }

    fn tally(&mut self, findings: &[&Diagnostic]) {
        let mut counts = BTreeMap::new();
        for finding in findings {
            let copies = if let Copies::Drawn(places) = &finding.copies { places.len() } else { 0 };
            *counts.entry((Reverse(finding.level), finding.rule)).or_insert(0) += 1 + copies;
        }
        if !counts.is_empty() {
            self.text += "not shown here; `--output json` lists every finding:\n";
            for ((Reverse(level), rule), number) in counts {
                self.text += &format!("  {number:>6} {}[{}]\n", level.name(), rule.id);
            }
            self.text.push('\n');
        }
    }

    fn subjects(&mut self, report: &Report) {
        let subjects = report.changed_subjects();
        let listed = &subjects[..subjects.len().min(SUBJECTS_LISTED)];
        let width = listed.iter().map(|subject| subject.status.name().len()).max().unwrap_or(0);
        for subject in listed {
            let ink = if subject.status <= Status::Incompatible { RED } else { GREEN };
            let status = self.paint(ink, &format!("{:width$}", subject.status.name()));
            let advice = subject
                .rollout_advice()
                .map(|advice| format!(" under {}: {advice}", subject.mode));
            self.text +=
                &format!("{status}  {}\n", one_line(&(subject.label(&report.root) + &advice.unwrap_or_default())));
        }
        if subjects.len() > listed.len() {
            self.text += &format!("and {}\n", count(subjects.len() - listed.len(), "more subject"));
        }
    }

    /// A clean run gives the order of all its subjects in one line.
    fn rollouts(&mut self, report: &Report) {
        let mut groups = BTreeMap::<_, Vec<String>>::new();
        for subject in report.changed_subjects() {
            // In a clean run, a subject is incompatible only by a break that shipped under a waiver.
            if let Some(advice) = subject.advice()
                && subject.status == Status::Compatible
            {
                groups.entry(advice).or_default().push(subject.label(&report.root));
            }
        }
        let mut parts = Vec::new();
        for (advice, labels) in groups.iter().rev() {
            let subjects = if labels.len() > SUBJECTS_NAMED {
                count(labels.len(), "subject")
            } else {
                labels.join(", ")
            };
            parts.push(format!("{} ({subjects})", advice.text()));
        }
        if !parts.is_empty() {
            self.line(0, CYAN, "rollout", &parts.join("; "));
        }
        let read = report
            .changed_subjects()
            .into_iter()
            .filter_map(|subject| Some((subject, subject.consumer_advice()?)));
        for (subject, advice) in read.take(SUBJECTS_LISTED) {
            self.line(0, CYAN, "consumers", &format!("{}: {advice}", subject.label(&report.root)));
        }
    }
}

/// One fix can end several findings, as when it restores a run of field numbers.
fn has_same_edits(left: &Fix, right: &Fix) -> bool {
    let parts = |edit: &Edit| (edit.at.source.path.clone(), edit.at.span, edit.text.clone());
    left.edits.iter().map(parts).eq(right.edits.iter().map(parts))
}
