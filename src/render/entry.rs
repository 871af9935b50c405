//! What the CI formats share: a finding's file, its text without drawings, and its fingerprint.

use std::collections::HashMap;

use super::{human, one_line, witness};
use crate::base::finding::Evidence;
use crate::base::mode::Direction;
use crate::base::{Root, digest};
use crate::check::report::{Diagnostic, Report, SubjectReport};

/// CI services want paths from the repository's root, wherever the job stands.
pub(super) fn repository_view(report: &Report) -> Root {
    let root = report.root.root();
    let repository = root.ancestors().find(|folder| folder.join(".git").exists());
    repository.map_or_else(|| report.root.clone(), |repository| Root::new(root.to_owned(), repository))
}

/// The lines under a finding's message, such as "help: ...". Each starts with a word of ours.
/// `quote` sets off paths and values.
pub(super) fn details(found: &Diagnostic, root: &Root, quote: fn(&str) -> String) -> Vec<String> {
    if let Some(reason) = &found.waived {
        return vec![one_line(&format!("waived: {reason}"))];
    }
    let mut lines = Vec::new();
    for excerpt in found.excerpts.iter().filter(|excerpt| excerpt.side.is_some()) {
        let file = root.show(&excerpt.at.source.path);
        let at = quote(&format!("{file}:{}", excerpt.at.line()));
        lines.push(format!("{}, at {at}", human::label(excerpt, &file)));
    }
    match &found.evidence {
        Some(Evidence::Witness(own)) => {
            let (value, outcome) = (quote(&witness::sent(own, &found.path)), witness::outcome(own));
            lines.push(format!("witness: the writer sends {value}; the reader {outcome}"));
        }
        other => lines.extend(other.iter().flat_map(Evidence::absence).map(|why| format!("witness: {why}"))),
    }
    lines.extend(found.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(found.help.iter().map(|help| format!("help: {help}")));
    if let Some(fix) = &found.fix {
        lines.push(format!("fix: {} (re-checked)", fix.summary));
        lines.extend(fix.cost.iter().map(|cost| format!("cost: {cost}")));
    }
    lines.iter().map(|line| one_line(line)).collect()
}

/// The message and its details as plain text.
pub(super) fn full_text(found: &Diagnostic, root: &Root) -> String {
    let mut lines = details(found, root, str::to_owned);
    lines.insert(0, one_line(&found.message));
    lines.join("\n")
}

/// Each finding but the repeats, with an id that is unique in the report and outlives moved lines and new wording.
pub(super) fn fingerprinted(report: &Report) -> impl Iterator<Item = (Option<&SubjectReport>, &Diagnostic, String)> {
    let mut seen = HashMap::<String, usize>::new();
    report
        .diagnostics()
        .filter(|(_, found)| !found.repeat)
        .map(move |(subject, found)| {
            let (file, name) = subject.map_or((&found.at.source.path, ""), |subject| (&subject.path, &subject.name));
            let (file, direction) = (file.as_str(), found.direction.map_or("", Direction::name));
            let identity = digest(&[file, name, found.rule.id, &found.path, &found.detail, direction]);
            let occurrence = seen.entry(identity.clone()).or_default();
            *occurrence += 1;
            (subject, found, format!("{identity}:{occurrence}"))
        })
}
