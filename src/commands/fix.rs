//! `check --fix`: writes re-checked fixes to the work tree.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::base::finding::Edit;
use crate::base::{limits, save};
use crate::check::report::Report;
use crate::rules::Level;

/// Each fix was re-checked alone, and two may clash, as when both take the next free field number. So a round
/// applies one fix to each file, and the next round checks afresh.
pub(super) fn until_none_is_left(judge: impl Fn() -> Result<Report>) -> Result<Report> {
    let mut applied = Vec::new();
    let (mut tried, mut rounds) = (BTreeSet::new(), 0);
    let mut report = loop {
        let report = judge()?;
        if rounds == limits::FIX_ROUNDS {
            applied.push(format!("stopped after {rounds} rounds of fixes; run it again for more"));
            break report;
        }
        let (mut files, mut subjects) = (BTreeSet::new(), BTreeSet::new());
        for (subject, found) in report
            .diagnostics()
            .filter(|(_, found)| found.level >= Level::Warning && !found.repeat)
        {
            let Some((fix, edited)) = found.fix.as_ref().and_then(|fix| Some((fix, Edit::apply(&fix.edits)?))) else {
                continue;
            };
            let subject = subject.map(|subject| &subject.path);
            let clashes = subjects.contains(&subject) || edited.iter().any(|(file, _)| files.contains(&file.path));
            // A finding that comes back after its fix is left to the author.
            if clashes
                || !tried.insert((found.at.source.path.clone(), found.rule, found.path.clone(), found.detail.clone()))
            {
                continue;
            }
            subjects.insert(subject);
            for (_, after) in edited {
                save::replace(&report.root.on_disk(&after.path), &after.encoding.encode(&after.text))?;
                files.insert(after.path.clone());
            }
            let cost = fix.cost.as_ref().map(|cost| format!(" ({cost})")).unwrap_or_default();
            applied.push(format!("fixed {}: {}{cost}", report.root.show(&found.at.source.path), fix.summary));
        }
        rounds += 1;
        if files.is_empty() {
            break report;
        }
    };
    report.notes.splice(0..0, applied);
    Ok(report)
}
