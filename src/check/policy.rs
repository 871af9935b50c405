//! From what a subject raised to the diagnostics that show it, each at its level. Levels may change the exit code,
//! and never the verdict.

use std::cmp::Reverse;

use super::judged::{Judged, Raised};
use super::report::{Copies, Diagnostic, Excerpt};
use crate::base::finding::{Evidence, Finding, Mark, Side};
use crate::base::mode::Direction;
use crate::base::{RelPath, Source, Span};
use crate::baseline::Basis;
use crate::project::config::Settings;
use crate::rules::{self, Class, Level, Rule};

/// A diagnostic in the making, with what it came from.
pub(super) struct Entry<'a> {
    pub(super) judged: &'a Judged,
    pub(super) raised: &'a Raised,
    pub(super) diagnostic: Diagnostic,
    /// The position, among all the run's entries, of the one that shows the same edit first.
    pub(super) leader: Option<usize>,
}

impl Entry<'_> {
    pub(super) fn has_same_subject(&self, other: &Self) -> bool {
        std::ptr::eq(self.judged, other.judged)
    }
}

/// The subject's findings that are not switched off.
pub(super) fn entries(judged: &Judged) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for raised in &judged.raised {
        let mut level = at_least_visible(raised.finding.rule, judged.level(raised));
        if is_advisory(judged, raised) {
            level = level.min(Level::Warning);
        }
        // The author did not cause what is inherited, so it is told only where it stands in the way.
        let is_obstacle =
            level == Level::Error || (level == Level::Warning && raised.finding.rule.class == Class::Rejection);
        if level != Level::Off && (is_obstacle || !raised.inherited) {
            entries.push(Entry { judged, raised, diagnostic: compared(judged, raised, level), leader: None });
        }
    }
    entries
}

/// Puts one subject's errors first, and then its own file.
pub(super) fn sort(entries: &mut [Entry<'_>]) {
    entries.sort_by_cached_key(|Entry { judged, diagnostic, .. }| {
        let file = &diagnostic.at.source.path;
        let place = (*file != judged.subject.path, file.clone(), diagnostic.at.span.start());
        (Reverse(diagnostic.level), place, diagnostic.direction)
    });
}

fn is_advisory(judged: &Judged, raised: &Raised) -> bool {
    judged.basis == Basis::Sibling && raised.age.is_some()
}

/// A file that was not checked is never passed over in silence, since the summary would then say that nothing changed.
fn at_least_visible(rule: Rule, level: Level) -> Level {
    if rule == rules::workflow::NOT_CHECKED {
        level.max(Level::Note)
    } else {
        level
    }
}

fn compared(judged: &Judged, raised: &Raised, level: Level) -> Diagnostic {
    let finding = &raised.finding;
    let against = raised.age.map(|age| judged.earlier[age].version.label.clone());
    let old_side = if raised.direction == Some(Direction::Forward) {
        Side::Reader
    } else {
        Side::Writer
    };
    let mut diagnostic = diagnostic(finding, level, &judged.subject.path, |mark| {
        (mark.side == Some(old_side)).then(|| against.clone().unwrap_or_else(|| "earlier".to_owned()))
    });
    if let Some(label) = &against
        && raised.inherited
    {
        let note = format!("inherited: the previous version conflicts with {label} in the same way");
        diagnostic.notes.push(note);
    }
    if is_advisory(judged, raised) && finding.rule.class == Class::Rejection {
        let note = "only a warning, since a new version file is often a deliberate break; \
                    a `{version}` pattern in the config enforces it";
        diagnostic.notes.push(note.to_owned());
    }
    if let Some(hits) = &raised.samples {
        diagnostic.notes.extend(hits.notes());
        diagnostic.samples = Some(hits.clone());
    }
    // `compare` reads no waivers.
    let waivable = judged.basis != Basis::Files && is_waivable(finding.rule, level);
    let deny_warnings = judged.subject.settings.denies_warnings();
    Diagnostic { direction: raised.direction, against, waivable, deny_warnings, ..diagnostic }
}

/// A team that denies warnings must still be able to retire a schema or change a setting. One that has raised such a
/// rule to an error has forbidden that.
fn is_waivable(rule: Rule, level: Level) -> bool {
    use rules::workflow::{GATE_WEAKENED, NOT_CHECKED, REMOVED};
    match rule.class {
        Class::Invalid => false,
        Class::Workflow => level == Level::Warning && [REMOVED, GATE_WEAKENED, NOT_CHECKED].contains(&rule),
        Class::Rejection | Class::Hazard | Class::Lint => true,
    }
}

/// A finding that compares no versions, unless `settings` switch it off.
pub(super) fn configured(finding: &Finding, settings: &Settings) -> Option<Diagnostic> {
    match at_least_visible(finding.rule, settings.level(finding.rule)) {
        Level::Off => None,
        level => Some(Diagnostic {
            deny_warnings: settings.denies_warnings(),
            waivable: is_waivable(finding.rule, level),
            ..plain(finding, level)
        }),
    }
}

/// A finding that compares no versions.
pub(crate) fn plain(finding: &Finding, level: Level) -> Diagnostic {
    diagnostic(finding, level, &RelPath::default(), |_| None)
}

fn diagnostic(
    finding: &Finding,
    level: Level,
    file: &RelPath,
    version_of: impl Fn(&Mark) -> Option<String>,
) -> Diagnostic {
    let excerpt = |mark: &Mark| Excerpt {
        at: mark.at.clone(),
        label: mark.label.clone(),
        side: mark.side,
        version: version_of(mark),
    };
    let mut excerpts: Vec<Excerpt> = finding.marks.iter().map(excerpt).collect();
    excerpts.sort_by_key(|excerpt| excerpt.version.is_some());
    let at = match excerpts.first() {
        Some(first) => first.at.clone(),
        None => Source::new(file.clone(), String::new()).at(Span::default()),
    };
    // A mark with no label only says which file is meant.
    excerpts.retain(|excerpt| !excerpt.label.is_empty());
    Diagnostic {
        rule: finding.rule,
        level,
        deny_warnings: false,
        message: finding.message.clone(),
        help: finding.help.clone(),
        path: finding.schema_path.clone(),
        detail: finding.detail.clone(),
        direction: None,
        against: None,
        registry_codes: finding.registry_codes.clone(),
        at,
        excerpts,
        evidence: finding.witness.clone().map(Evidence::Witness),
        fix: None,
        samples: None,
        consumer: finding.consumer.clone(),
        waived: None,
        waivable: false,
        notes: Vec::new(),
        repeat: false,
        copies: Copies::Drawn(Vec::new()),
    }
}
