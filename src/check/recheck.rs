//! A format proposes fixes. One is offered only after the subject and its dependants have been checked with it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::judged::{Judged, Raised};
use super::policy::Entry;
use crate::base::finding::{Edit, Fix};
use crate::base::{RelPath, Source, parallel};
use crate::baseline::Basis;
use crate::formats::{Format, Schema};
use crate::project::World;
use crate::rules::{Class, Level};
use crate::vfs::telling_format;

pub(super) struct Fixer<'a> {
    /// The subjects that reach each file.
    users: HashMap<&'a RelPath, Vec<&'a Judged>>,
    /// `None` where files are compared outside any project.
    world: Option<&'a World>,
}

impl<'a> Fixer<'a> {
    pub(super) fn new(everyone: &'a [Judged], world: Option<&'a World>) -> Self {
        let mut users = HashMap::<_, Vec<_>>::default();
        for judged in everyone {
            for source in judged.candidate.iter().flat_map(|candidate| candidate.sources.iter()) {
                users.entry(&source.path).or_default().push(judged);
            }
        }
        Self { users, world }
    }

    /// The first proposal that holds and that plain `--fix` applies, or else the least risky that holds.
    pub(super) fn best_fix(&self, Entry { judged, raised, diagnostic, .. }: &Entry<'_>) -> Option<Fix> {
        let mut best: Option<Fix> = None;
        for proposal in judged.pair_of(raised)?.fixes(&raised.cause) {
            if best.as_ref().is_some_and(|best| best.safety <= proposal.safety) {
                continue;
            }
            let Some(fix) = self.verified(judged, raised, proposal) else { continue };
            if diagnostic.admits(fix.safety) {
                return Some(fix);
            }
            if best.as_ref().is_none_or(|best| fix.safety < best.safety) {
                best = Some(fix);
            }
        }
        best
    }

    /// The fix, if it ends the finding, keeps some of the change, and breaks nothing here or in a dependant.
    fn verified(&self, judged: &Judged, raised: &Raised, mut fix: Fix) -> Option<Fix> {
        let (before, edited): (Vec<_>, Vec<_>) = Edit::apply(&fix.edits)?.into_iter().unzip();
        if !before.iter().all(|file| self.may_edit(judged, file)) {
            return None;
        }
        let fixed = load_edited(judged, &edited)?;
        let previous = judged.earlier.first().map(|previous| previous.schema());
        // Most proposals that fail do so against the previous version, which spares a long history.
        let mut remaining = mends(judged, raised, &fixed, 1)?;
        if judged.versions_reached() > 1 {
            remaining = mends(judged, raised, &fixed, judged.versions_reached())?;
        }
        if previous.is_some_and(|previous| previous.canonical() == fixed.canonical()) {
            return None;
        }
        if !self.spares_dependants(judged, &edited) {
            return None;
        }
        let candidate = judged.candidate.as_ref()?.schema();
        for old in judged.earlier.iter().take(judged.versions_reached()) {
            fix.safety = fix.safety.max(Schema::fix_safety(old.schema(), candidate, &fixed));
        }
        if fix.cost.is_none() {
            let mut brought = newly_raised(judged, &remaining);
            fix.cost = brought
                .find(|new| judged.level(new) >= Level::Warning)
                .map(|new| new.finding.message.clone());
        }
        Some(fix)
    }

    fn spares_dependants(&self, judged: &Judged, edited: &[Arc<Source>]) -> bool {
        let dependants: Vec<&Judged> = self.users_of(edited).filter(|user| !std::ptr::eq(*user, judged)).collect();
        let recheck = |dependant: &&Judged| {
            let copy = dependant.without_findings();
            let raised = copy.findings_of(&load_edited(&copy, edited)?, copy.versions_reached()).ok()?;
            harmless(dependant, raised).map(drop)
        };
        // A few at a time, so that the first to be harmed ends the work.
        dependants
            .chunks(4 * parallel::WORTH_A_THREAD)
            .all(|some| parallel::map_quick(some, recheck).iter().all(Option::is_some))
    }

    fn users_of(&self, files: &[Arc<Source>]) -> impl Iterator<Item = &'a Judged> {
        files.iter().filter_map(|file| self.users.get(&file.path)).flatten().copied()
    }

    /// The dependants of a shared file are known only if that file has changed. An inlined text is no file at all.
    fn may_edit(&self, judged: &Judged, file: &Arc<Source>) -> bool {
        let Some(candidate) = &judged.candidate else { return false };
        let is_on_disk = candidate.version.path == judged.subject.path
            && candidate.sources.iter().any(|source| source.path == file.path);
        let previous = judged.earlier.first().map_or(&[][..], |previous| &previous.sources);
        let dependants_are_known = judged.basis == Basis::Files
            || file.path == candidate.schema().main().path
            || !previous.iter().any(|old| old.same_text(file));
        // The editors of Avro and Protobuf know nothing of the YAML around a payload.
        let is_embedded = candidate.schema().format() != Format::Json
            && telling_format(&file.path).is_none()
            && judged.subject.settings.is_payload;
        is_on_disk
            && dependants_are_known
            && !is_embedded
            && self.world.is_none_or(|world| world.is_editable(&file.path))
    }
}

/// The candidate with some files replaced, if it stays valid.
pub(super) fn load_edited(judged: &Judged, edited: &[Arc<Source>]) -> Option<Schema> {
    let candidate = judged.candidate.as_ref()?;
    let schema = candidate.version.edited(edited.to_vec()).load_as_candidate().schema.ok()?;
    // The candidate may have been let go, and is loaded again only if it has to be asked.
    let refusals = schema.refusals().len();
    (refusals == 0 || refusals <= candidate.schema().refusals().len()).then_some(schema)
}

/// What `fixed` raises, if that is harmless and `raised` is gone, in both directions.
fn mends(judged: &Judged, raised: &Raised, fixed: &Schema, versions: usize) -> Option<Vec<Raised>> {
    let remaining = harmless(judged, judged.findings_of(fixed, versions).ok()?)?;
    let is_same_edit = |other: &Raised| {
        let is_other_direction = other.finding.rule.class == Class::Rejection
            && other.finding.schema_path == raised.finding.schema_path
            && other.direction != raised.direction;
        other.key() == raised.key() || is_other_direction
    };
    if remaining.iter().any(is_same_edit) { None } else { Some(remaining) }
}

/// What an edited candidate has `raised`, if that holds no new rejection or error.
fn harmless(judged: &Judged, raised: Vec<Raised>) -> Option<Vec<Raised>> {
    let harms = |new: &Raised| new.finding.rule.class == Class::Rejection || judged.level(new) == Level::Error;
    let is_harmful = newly_raised(judged, &raised).any(harms);
    if is_harmful { None } else { Some(raised) }
}

fn newly_raised<'a>(judged: &'a Judged, after: &'a [Raised]) -> impl Iterator<Item = &'a Raised> {
    let before: HashSet<_> = judged.raised.iter().map(Raised::key).collect();
    after.iter().filter(move |raised| !before.contains(&raised.key()))
}
