//! Whether a waiver covers a finding: one edit of one subject, once.

use foldhash::HashMap;

use super::edit::Edits;
use super::history::History;
use crate::base::{RelPath, digest};
use crate::baseline::Basis;
use crate::baseline::waivers::{Filed, Key, Origin, Waivers};
use crate::check::judged::{Judged, Raised};
use crate::project::config::VersionNumber;
use crate::project::is_settings_file;
use crate::vfs::git::{Entry, Touch};

/// What a waiver of the right subject, rule and place makes of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cover {
    Covers,
    /// It covers a break that the baseline has too.
    CoversShipped,
    OtherEdit,
    OtherVersion,
    /// It is or was merged, and its break may have shipped since.
    Spent,
}

/// How a waiver's `file` leads to a subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Link {
    /// It is the subject's file, or was until this change moved it.
    OwnFile,
    /// An earlier version was there.
    EarlierFile,
    /// The file is gone and the name is the same. Only equal contents can tell that it is the same subject.
    NameOnly,
}

/// One subject, with the digests that its waivers are compared with.
pub(super) struct Claimant<'a> {
    judged: &'a Judged,
    waivers: &'a Waivers,
    version_digests: HashMap<usize, String>,
    edits: HashMap<usize, Edits>,
}

impl<'a> Claimant<'a> {
    pub(super) fn new(judged: &'a Judged, waivers: &'a Waivers) -> Self {
        Self { judged, waivers, version_digests: HashMap::default(), edits: HashMap::default() }
    }

    /// The waivers that may be this subject's, by index. A namesake in another folder has no link to them.
    pub(super) fn linked_waivers(&self) -> Vec<(usize, Link)> {
        let Judged { subject, earlier, basis, .. } = self.judged;
        let mut linked: Vec<_> = self
            .waivers
            .naming(&subject.path)
            .iter()
            .map(|&index| (index, Link::OwnFile))
            .collect();
        if *basis != Basis::Registry {
            let mut paths: Vec<&RelPath> = earlier.iter().map(|version| &version.version.path).collect();
            paths.dedup();
            for (position, path) in paths.into_iter().enumerate() {
                for &index in self.waivers.naming(path) {
                    let has_just_moved =
                        *basis == Basis::Git && position == 0 && !self.waivers.all[index].schema_exists;
                    linked.push((index, if has_just_moved { Link::OwnFile } else { Link::EarlierFile }));
                }
            }
        }
        if matches!(basis, Basis::Series | Basis::Registry) {
            linked.extend(
                self.waivers
                    .orphans_of(&subject.name)
                    .iter()
                    .map(|&index| (index, Link::NameOnly)),
            );
        }
        // A file's name may change with its path. An IDL record's and a registry subject's may not.
        if subject.member.is_some() || *basis == Basis::Registry {
            linked.retain(|&(index, _)| self.waivers.all[index].waiver.key.subject == subject.name);
        }
        linked.sort_unstable();
        linked.dedup_by_key(|(index, _)| *index);
        linked
    }

    /// What a new waiver for `raised` says.
    pub(super) fn key(&mut self, raised: &Raised) -> Key {
        Key {
            subject: self.judged.subject.name.clone(),
            rule: raised.finding.rule.id.to_owned(),
            path: raised.finding.schema_path.to_string(),
            detail: raised.finding.detail.clone(),
            direction: raised.direction,
            facts: raised.finding.fingerprint(),
            edit: Some(self.edit_digest(raised)),
            against: self.version_digest(0).to_owned(),
            baseline: self.waivers.base_commit.clone(),
        }
    }

    /// `filed` has the rule, path and direction of `raised`. `None` if it is another file's waiver after all.
    pub(super) fn cover(
        &mut self,
        filed: &Filed,
        link: Link,
        raised: &Raised,
        history: &mut History<'_>,
    ) -> Option<Cover> {
        let key = &filed.waiver.key;
        let is_format_1 = key.edit.is_none();
        let age = if is_format_1 { raised.age.unwrap_or(0) } else { 0 };
        let same_version = key.against == self.version_digest(age);
        let is_same_subject = match link {
            Link::OwnFile => true,
            Link::EarlierFile => raised.inherited,
            Link::NameOnly if same_version || self.judged.basis == Basis::Registry => true,
            Link::NameOnly => raised.inherited && self.has_version(&key.against),
        };
        if !is_same_subject {
            return None;
        }
        if key.detail != raised.finding.detail || (!is_format_1 && key.facts != raised.finding.fingerprint()) {
            return Some(Cover::OtherEdit);
        }
        // The previous version has this very conflict, so it is the break that was waived, and no return of it.
        if raised.inherited {
            return Some(if filed.origin == Origin::Change {
                Cover::Covers
            } else {
                Cover::CoversShipped
            });
        }
        if key.edit.as_ref().is_some_and(|edit| *edit != self.edit_digest(raised)) {
            return Some(Cover::OtherEdit);
        }
        // The edit is known exactly, so other changes to the version under it do not matter.
        let same_edit = same_version || !is_format_1;
        let origin = if self.judged.basis == Basis::Registry {
            Origin::Unknown
        } else {
            filed.origin
        };
        Some(match origin {
            Origin::Change if same_edit && history.once_held(key) && !self.is_untouched(key, history) => Cover::Spent,
            Origin::Change if same_edit => Cover::Covers,
            Origin::Unknown if same_version => Cover::Covers,
            Origin::Baseline if same_edit && self.is_shipped_version_file(same_version) => Cover::CoversShipped,
            Origin::Baseline if same_version && link == Link::OwnFile && self.is_untouched(key, history) => {
                Cover::Covers
            }
            Origin::Baseline => Cover::Spent,
            Origin::Change | Origin::Unknown => Cover::OtherVersion,
        })
    }

    /// The newest file of a series is judged in every run, long after its break has shipped. An edit of the file
    /// itself is judged against its own history, which this does not cover.
    fn is_shipped_version_file(&self, same_version: bool) -> bool {
        let Judged { subject, earlier, basis, .. } = self.judged;
        if *basis != Basis::Series || subject.settings.series.is_none() {
            return false;
        }
        let has_moved = same_version && !earlier.iter().any(|older| self.waivers.baseline_has(&older.version.path));
        self.waivers.baseline_has(&subject.path) || has_moved
    }

    /// A waiver may be merged ahead of its break. But a schema can return to the very text that the waiver names, so
    /// no commit since may have touched anything through which the break could have shipped and been taken back.
    fn is_untouched(&self, key: &Key, history: &mut History<'_>) -> bool {
        let versions = self.judged.earlier.first().into_iter().chain(&self.judged.candidate);
        let files: Vec<&RelPath> = versions
            .flat_map(|version| version.sources.iter())
            .map(|file| &file.path)
            .collect();
        let could_matter = |touch: &Touch| {
            // A file that came and went may have stood in for one that the subject refers to.
            let may_have_shadowed = matches!(touch.entry, Entry::Absent)
                && files.iter().any(|file| file.extension() == touch.path.extension());
            files.contains(&&touch.path) || touch.is_pointer || is_settings_file(&touch.path) || may_have_shadowed
        };
        history
            .touched_since(key)
            .is_some_and(|touched| !touched.iter().any(could_matter))
    }

    fn has_version(&mut self, wanted: &str) -> bool {
        (0..self.judged.earlier.len()).any(|age| self.version_digest(age) == wanted)
    }

    fn version_digest(&mut self, age: usize) -> &str {
        let judged = self.judged;
        self.version_digests.entry(age).or_insert_with(|| {
            let Some(older) = judged.earlier.get(age) else { return digest(&[]) };
            // Two version files can hold the same text, so the file's number is part of what is named.
            let number = match VersionNumber::guess(&older.version.path) {
                Some((_, number)) if judged.basis == Basis::Series => number.to_string(),
                _ => String::new(),
            };
            digest(&[&older.schema().canonical(), &number])
        })
    }

    fn edit_digest(&mut self, raised: &Raised) -> String {
        let (judged, age) = (self.judged, raised.age.unwrap_or(0));
        let edits = self
            .edits
            .entry(age)
            .or_insert_with(|| match (&judged.candidate, judged.earlier.get(age)) {
                (Some(candidate), Some(older)) => Edits::of(&candidate.schema().changes(older.schema())),
                _ => Edits::default(),
            });
        let changes = edits.digest_at(&raised.finding.schema_path);
        match judged.pair_of(raised).and_then(|pair| pair.uncompared(&raised.cause)) {
            Some(beneath) => digest(&[&changes, &beneath.to_string()]),
            None => changes,
        }
    }
}
