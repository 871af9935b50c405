//! The wording that several outputs share: a finding's place, its text without drawings, and its fingerprint.

use std::collections::HashMap;

use super::{one_line, witness};
use crate::base::finding::{Evidence, Fix, Side};
use crate::base::mode::Direction;
use crate::base::{Location, Root, count, digest, shorten, width};
use crate::check::report::{Copies, Diagnostic, Excerpt, Report, SubjectReport};

const COPIES_NAMED: usize = 3;

/// Sets off a path or a value from the words around it.
type Quote = fn(&str) -> String;

/// CI services want paths from the repository's root, wherever the job stands.
pub(super) fn repository_view(report: &Report) -> Root {
    let root = report.root.root();
    match root.ancestors().find(|folder| folder.join(".git").exists()) {
        Some(repository) => Root::new(root.to_owned(), repository),
        None => report.root.clone(),
    }
}

/// "schemas/order.avsc:8".
pub(super) fn place(at: &Location, root: &Root) -> String {
    format!("{}:{}", root.show(&at.source.path), at.line())
}

/// "writer (old, 3f2a9c1): has `amount`".
pub(super) fn label(excerpt: &Excerpt, file: &str) -> String {
    let version = match &excerpt.version {
        None => "new".to_owned(),
        Some(version) if version == file => "old".to_owned(),
        Some(version) => format!("old, {version}"),
    };
    let text = shorten(&excerpt.label, width::TEXT);
    match excerpt.side {
        Some(Side::Reader) => format!("reader ({version}): {text}"),
        Some(Side::Writer) => format!("writer ({version}): {text}"),
        None => text,
    }
}

pub(super) fn fix_summary(fix: &Fix, finding: &Diagnostic) -> String {
    if finding.admits(fix.safety) {
        format!("{} (re-checked)", fix.summary)
    } else {
        format!("{} (re-checked; needs `--unsafe-fixes`)", fix.summary)
    }
}

/// The other places that a drawn finding stands for, if there are any.
pub(super) fn copies(finding: &Diagnostic, root: &Root, quote: Quote) -> Option<String> {
    let Copies::Drawn(places) = &finding.copies else { return None };
    if places.is_empty() {
        return None;
    }
    let named: Vec<String> = places.iter().take(COPIES_NAMED).map(|at| quote(&place(at, root))).collect();
    let rest = if places.len() > named.len() { ", …" } else { "" };
    Some(format!("likewise in {}: {}{rest}", count(places.len(), "more place"), named.join(", ")))
}

/// The lines under a finding's message, such as "help: ...". Each starts with a word of ours.
pub(super) fn details(finding: &Diagnostic, root: &Root, quote: Quote) -> Vec<String> {
    if let Some(waived) = &finding.waived {
        return vec![one_line(&format!("waived: {}", waived.reason))];
    }
    let mut lines = Vec::new();
    for excerpt in finding.excerpts.iter().filter(|excerpt| excerpt.side.is_some()) {
        let file = root.show(&excerpt.at.source.path);
        lines.push(format!("{}, at {}", label(excerpt, &file), quote(&place(&excerpt.at, root))));
    }
    if let Some(consumer) = &finding.consumer {
        lines.push(format!(
            "consumer: {}, declared at {}",
            quote(&consumer.name),
            quote(&place(&consumer.declared_at, root))
        ));
    }
    if let Some(Evidence::Witness(witness)) = &finding.evidence {
        let (value, outcome) = (quote(&witness::sent(witness, &finding.path)), witness::outcome(witness));
        lines.push(format!("witness: the writer sends {value}; the reader {outcome}"));
    } else if let Some(why) = finding.evidence.as_ref().and_then(Evidence::absence) {
        lines.push(format!("witness: {why}"));
    }
    lines.extend(finding.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
    if let Some(fix) = &finding.fix {
        lines.push(format!("fix: {}", fix_summary(fix, finding)));
        lines.extend(fix.cost.iter().map(|cost| format!("cost: {cost}")));
    }
    lines.iter().map(|line| one_line(line)).collect()
}

/// The message and its details as plain text.
pub(super) fn full_text(finding: &Diagnostic, root: &Root) -> String {
    let mut lines = details(finding, root, str::to_owned);
    lines.insert(0, one_line(&finding.message));
    lines.join("\n")
}

/// Each finding that counts, with an id that is unique in the report and outlives moved lines and new wording.
pub(super) fn fingerprinted(report: &Report) -> impl Iterator<Item = (Option<&SubjectReport>, &Diagnostic, String)> {
    let mut seen = HashMap::<String, usize>::new();
    report.counted().map(move |(subject, finding)| {
        let (file, name) = match subject {
            Some(subject) => (&subject.path, subject.name.as_str()),
            None => (&finding.at.source.path, ""),
        };
        let direction = finding.direction.map_or("", Direction::name);
        let identity =
            digest(&[file.as_str(), name, finding.rule.id, finding.path.as_str(), &finding.detail, direction]);
        let occurrence = seen.entry(identity.clone()).or_default();
        *occurrence += 1;
        (subject, finding, format!("{identity}:{occurrence}"))
    })
}
