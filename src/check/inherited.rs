//! Conflicts that the previous version already had with older ones. They still fail, as they would at the registry,
//! but the author did not make them: a subject gets one finding, which names the `since` that leaves them out.

use super::judged::Judged;
use super::policy::{self, Entry};
use super::report::Diagnostic;
use super::review::top_of;
use crate::base::finding::Finding;
use crate::base::{SchemaPath, count};
use crate::baseline::Basis;
use crate::rules::{self, Level};

/// `entries` are one subject's.
pub(super) fn fold(entries: &mut Vec<Entry<'_>>) {
    let is_inherited = |entry: &Entry<'_>| entry.raised.inherited && entry.diagnostic.waived.is_none();
    let inherited = entries.iter().filter(|entry| is_inherited(entry));
    let Some(newest) = inherited.min_by_key(|entry| entry.raised.age) else { return };
    let (judged, raised) = (newest.judged, newest.raised);
    let (Some(since), Some(candidate)) = (raised.age.and_then(|age| since_after(judged, age)), &judged.candidate)
    else {
        return;
    };
    let example = newest.diagnostic.clone();
    let conflicts: Vec<Entry<'_>> = entries.extract_if(.., |entry| is_inherited(entry)).collect();

    let rule = rules::workflow::INHERITED_CONFLICT;
    let worst = conflicts
        .iter()
        .map(|entry| entry.diagnostic.level)
        .max()
        .unwrap_or(example.level);
    let level = worst.min(judged.subject.settings.level(rule));
    if level == Level::Off {
        return;
    }
    let mut finding =
        Finding::new(rule, SchemaPath::default(), "the schema conflicted with older versions before this change")
            .detail(&since)
            .at(top_of(candidate.schema()), "")
            .help(format!(
                "if nothing uses those versions any more, set `since = \"{since}\"` for this subject in schemaward.toml"
            ));
    finding.registry_codes = conflicts
        .iter()
        .flat_map(|entry| entry.diagnostic.registry_codes.iter().copied())
        .collect();
    finding.registry_codes.sort_unstable();
    finding.registry_codes.dedup();
    let note = format!(
        "{} inherited; the latest is with {}: {} [{}]",
        count(conflicts.len(), "conflict"),
        example.against.as_deref().unwrap_or_default(),
        example.message,
        example.rule.id
    );
    let diagnostic = Diagnostic {
        direction: example.direction,
        against: example.against,
        waivable: example.waivable,
        deny_warnings: example.deny_warnings,
        notes: vec![note],
        ..policy::plain(&finding, level)
    };
    entries.push(Entry { judged, raised, diagnostic, leader: None });
}

/// The `since` that starts the history just after the version of this `age`. `None` where `since` has no say.
fn since_after(judged: &Judged, age: usize) -> Option<String> {
    let first = &judged.earlier.get(age.checked_sub(1)?)?.version;
    match judged.basis {
        // In a series `since` is a version number, and cannot cut one file's commits.
        Basis::Git if judged.subject.settings.series.is_none() => Some(first.label.clone()),
        Basis::Series => {
            let config = judged.subject.settings.config.as_ref()?;
            let series = config.settings(&first.path).series?;
            Some(series.number.to_string())
        }
        _ => None,
    }
}
