//! Levels and waivers. They may change the exit code, and never the verdict.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::judge::Judged;
use super::review::Raised;
use crate::base::finding::{Evidence, Finding, Mark, Side};
use crate::base::mode::Direction;
use crate::base::{RelPath, Source, Span, digest};
use crate::baseline::Basis;
use crate::baseline::waivers::{Break, Waivers};
use crate::check::report::{Diagnostic, Excerpt};
use crate::rules::{self, Class, Level};
use crate::vfs::Storage;

/// A diagnostic, with the index of the [`Raised`] that it shows.
pub(super) struct Entry {
    pub(super) diagnostic: Diagnostic,
    pub(super) raised: usize,
    /// The subject and entry that show the same edit first.
    pub(super) leader: Option<(usize, usize)>,
}

/// The subject's findings that are not switched off, errors first. The waivers that apply are added to `used`.
pub(super) fn entries(
    judged: &Judged,
    waivers: Option<&Waivers>,
    storage: &Storage,
    used: &mut BTreeSet<usize>,
) -> Vec<Entry> {
    let mut digests = HashMap::default();
    let mut entry = |(index, raised): (usize, &Raised)| {
        let mut diagnostic = compared(judged, raised)?;
        if waivers.is_some() {
            diagnostic.waivable = waivable(judged, raised, &mut digests);
        }
        if let Some((waivers, wanted)) = waivers.zip(diagnostic.waivable.as_ref()) {
            let previous = judged
                .earlier
                .first()
                .filter(|_| judged.basis == Basis::Git && raised.age.unwrap_or(0) == 0);
            if let Some(index) =
                waivers.find(wanted, &judged.subject.path, previous.map(|own| &own.version.path), storage)
            {
                used.insert(index);
                diagnostic.level = Level::Note;
                diagnostic.waived = Some(waivers.all[index].waiver.reason.clone());
            }
        }
        Some(Entry { diagnostic, raised: index, leader: None })
    };
    let mut entries: Vec<Entry> = judged.raised.iter().enumerate().filter_map(&mut entry).collect();
    entries.sort_by_cached_key(|Entry { diagnostic: own, .. }| {
        (
            std::cmp::Reverse(own.level),
            own.at.source.path != judged.subject.path,
            own.at.source.path.clone(),
            own.at.span.start(),
            own.direction,
        )
    });
    entries
}

/// The break that a waiver must name to cover `raised`. An invalid schema cannot be waived.
fn waivable(judged: &Judged, raised: &Raised, digests: &mut HashMap<usize, String>) -> Option<Break> {
    let Finding { rule, path, detail, .. } = &raised.finding;
    let age = raised.age.unwrap_or(0);
    let older = judged
        .earlier
        .get(age)
        .filter(|_| !matches!(rule.class, Class::Invalid | Class::Workflow))?;
    // Two version files can hold the same text, so the file's number is part of what is named.
    let number =
        || crate::project::config::VersionNumber::guess(&older.version.path).map(|(_, number)| number.to_string());
    let against = digests.entry(age).or_insert_with(|| {
        let number = (judged.basis == Basis::Series).then(number).flatten().unwrap_or_default();
        digest(&[&older.schema.canonical(), &number])
    });
    let subject = judged.subject.name.clone();
    Some(Break {
        subject,
        rule: rule.id.to_owned(),
        path: path.clone(),
        detail: detail.clone(),
        direction: raised.direction,
        against: against.clone(),
    })
}

fn compared(judged: &Judged, raised: &Raised) -> Option<Diagnostic> {
    let finding = &raised.finding;
    let advisory = judged.basis == Basis::Sibling && raised.age.is_some();
    let level = judged.level(raised).min(if advisory { Level::Warning } else { Level::Error });
    if level == Level::Off {
        return None;
    }
    let against = raised.age.map(|age| judged.earlier[age].version.label.clone());
    let old_side = if raised.direction == Some(Direction::Forward) {
        Side::Reader
    } else {
        Side::Writer
    };
    let mut diagnostic = diagnostic(finding, level, &judged.subject.path, |mark| {
        (mark.side == Some(old_side)).then(|| against.clone().unwrap_or_else(|| "earlier".to_owned()))
    });
    if let Some(label) = against.as_ref().filter(|_| raised.inherited) {
        diagnostic.notes.push(format!("inherited: the previous version conflicts with {label} in the same way; `since` in the config cuts the history"));
    }
    if advisory && finding.rule.class == Class::Rejection {
        diagnostic.notes.push("only a warning, since a new version file is often a deliberate break; a `{version}` pattern in the config enforces it".to_owned());
    }
    Some(Diagnostic { direction: raised.direction, against, ..diagnostic })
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
    let at = excerpts
        .first()
        .map_or_else(|| Source::new(file.clone(), String::new()).at(Span::default()), |own| own.at.clone());
    // A mark with no label only says which file is meant.
    excerpts.retain(|excerpt| !excerpt.label.is_empty());
    Diagnostic {
        rule: finding.rule,
        level,
        message: finding.message.clone(),
        help: finding.help.clone(),
        path: finding.path.clone(),
        detail: finding.detail.clone(),
        direction: None,
        against: None,
        registry_codes: finding.registry_codes.clone(),
        at,
        excerpts,
        evidence: finding.witness.clone().map(Evidence::Witness),
        fix: None,
        waived: None,
        waivable: None,
        notes: Vec::new(),
        repeat: false,
    }
}

/// Under a transitive mode a waiver is needed again at each later change, so it is stale only once its subject
/// has been judged without it.
pub(super) fn stale_waivers(waivers: &Waivers, used: &BTreeSet<usize>, judged: &[Judged]) -> Vec<Diagnostic> {
    let unused = waivers
        .all
        .iter()
        .enumerate()
        .filter(|(index, filed)| filed.in_scope && !used.contains(index));
    let stale = unused.map(|(_, filed)| filed).filter(|filed| {
        let own = judged.iter().find(|own| own.subject.name == filed.waiver.covers.subject);
        own.map_or(!filed.settings.mode().unwrap_or_default().is_transitive(), |own| own.candidate.is_some())
    });
    let note = |filed: &crate::baseline::waivers::Filed| {
        let Break { subject, rule, .. } = &filed.waiver.covers;
        let finding = Finding::new(
            rules::workflow::STALE_WAIVER,
            subject,
            format!("the waiver of {rule} for `{subject}` is stale: it covers nothing"),
        )
        .detail(format!("{rule} {}", filed.waiver.covers.path))
        .at(filed.at.clone(), "")
        .help("its break has shipped or is gone; delete the waiver");
        plain(&finding, filed.settings.level(finding.rule))
    };
    stale.map(note).collect()
}
