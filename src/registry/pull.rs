//! Reads subjects, and all that they refer to, into a snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::client::{Answer, Client, Listing};
use super::snapshot::{Kind, Reference, Snapshot, Version};
use crate::base::error::{Error, Result};
use crate::base::{limits, parallel};

/// How many of [`Wanted::out_of_scope`] are tried.
const PROBES: usize = 20;

/// The subjects that a snapshot should hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wanted {
    /// Asked for one by one, since no listing shows an alias. A denial is an error.
    pub(crate) names: BTreeSet<String>,
    /// Read if the registry has them. A denial is an error if the registry lists the name.
    pub(crate) guesses: BTreeSet<String>,
    /// Read if the registry has them and the account may.
    pub(crate) optional: BTreeSet<String>,
    /// Tried only where nothing else is found, to show that the registry is the right one.
    pub(crate) out_of_scope: BTreeSet<String>,
    pub(crate) all_subjects: bool,
    /// Soft-deleted versions too.
    pub(crate) deleted: bool,
}

impl Wanted {
    /// Whether a snapshot of `self` can answer all that `other` asks for.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        let is_asked = |name| self.names.contains(name) || self.guesses.contains(name) || self.optional.contains(name);
        other.names.is_subset(&self.names) && other.guesses.iter().chain(&other.optional).all(is_asked)
    }
}

struct Pull<'a> {
    client: &'a dyn Client,
    wanted: &'a Wanted,
    listing: Option<Listing>,
    snapshot: Snapshot,
}

pub(super) fn snapshot(
    client: &dyn Client,
    kind: Kind,
    wanted: &Wanted,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Snapshot> {
    let needs_listing = wanted.all_subjects || client.prefers_listing();
    let listing = if needs_listing { Some(client.list(wanted.deleted)?) } else { None };
    let mut pull = Pull { client, wanted, listing, snapshot: Snapshot::new(kind, false) };

    let names = pull.names_to_ask()?;
    pull.read_subjects(&names, progress)?;
    if pull.snapshot.subjects.is_empty() {
        pull.look_for_any_subject()?;
    }
    pull.record_absent();
    let references = pull.snapshot.dangling().cloned().collect();
    if let Some(missing) = add_references(client, &mut pull.snapshot, references)? {
        return Err(dangling(&missing));
    }
    if wanted.deleted {
        pull.add_deleted(&names)?;
    }
    Ok(pull.snapshot)
}

impl Pull<'_> {
    fn listed(&self) -> Option<&BTreeSet<String>> {
        match &self.listing {
            Some(Listing::Whole(names) | Listing::Partial(names)) => Some(names),
            Some(Listing::Denied(_)) | None => None,
        }
    }

    fn may_exist(&self, name: &str) -> bool {
        match &self.listing {
            Some(Listing::Whole(names)) => names.contains(name),
            _ => true,
        }
    }

    fn names_to_ask(&self) -> Result<BTreeSet<String>> {
        let mut names = self.wanted.names.clone();
        let uncertain = self.wanted.guesses.union(&self.wanted.optional);
        names.extend(uncertain.filter(|name| self.may_exist(name)).cloned());
        if self.wanted.all_subjects {
            if let Some(Listing::Denied(denial)) = &self.listing {
                return Err(denial.clone());
            }
            names.extend(self.listed().into_iter().flatten().cloned());
        }
        Ok(names)
    }

    fn read_subjects(&mut self, names: &BTreeSet<String>, progress: &(dyn Fn(usize) + Sync)) -> Result<()> {
        let is_needed = |name: &String| {
            let is_listed = self.listed().is_some_and(|listed| listed.contains(name));
            self.wanted.names.contains(name) || (is_listed && self.wanted.guesses.contains(name))
        };
        let answers = each(names, |name| {
            let answer = self.client.subject(name)?;
            progress(names.len());
            match answer {
                Answer::Denied(denial) if is_needed(name) => Err(denial),
                answer => Ok(answer),
            }
        })?;
        // An account that is denied everything has the wrong credentials.
        if let Some(Answer::Denied(denial)) = answers.first()
            && answers.iter().all(|answer| matches!(answer, Answer::Denied(_)))
            && self.listed().is_none()
        {
            return Err(denial.clone());
        }
        for (name, answer) in names.iter().zip(answers) {
            match answer {
                Answer::Found(subject) => drop(self.snapshot.subjects.insert(name.clone(), subject)),
                Answer::Denied(_) => drop(self.snapshot.denied.insert(name.clone())),
                Answer::Absent => {}
            }
        }
        Ok(())
    }

    fn look_for_any_subject(&mut self) -> Result<()> {
        let probes: Vec<&String> = self.wanted.out_of_scope.iter().filter(|name| self.may_exist(name)).collect();
        for name in probes.into_iter().take(PROBES) {
            if let Answer::Found(subject) = self.client.subject(name)? {
                self.snapshot.subjects.insert(name.clone(), subject);
                return Ok(());
            }
        }
        self.snapshot.hint = self.client.hint();
        Ok(())
    }

    fn record_absent(&mut self) {
        let Wanted { names, guesses, optional, all_subjects, .. } = self.wanted;
        let is_absent =
            |name: &&String| !self.snapshot.subjects.contains_key(*name) && !self.snapshot.denied.contains(*name);
        let absent: BTreeSet<String> = names.iter().chain(guesses).chain(optional).filter(is_absent).cloned().collect();

        let by_bare_name = |name: &'_ String| (self.client.unqualified(name).to_owned(), name.clone());
        let listed = self.listed().into_iter().flatten().filter(|name| !absent.contains(*name));
        let listed: BTreeMap<String, String> = listed.map(by_bare_name).collect();
        for name in names.intersection(&absent) {
            if let Some(namesake) = listed.get(self.client.unqualified(name)) {
                self.snapshot.namesakes.insert(name.clone(), namesake.clone());
            }
        }
        self.snapshot.all_subjects = *all_subjects && matches!(self.listing, Some(Listing::Whole(_)));
        if !self.snapshot.all_subjects {
            self.snapshot.absent = absent;
        }
    }

    fn add_deleted(&mut self, names: &BTreeSet<String>) -> Result<()> {
        let readable: Vec<&String> = names.difference(&self.snapshot.denied).collect();
        let deleted = each(readable, |name| {
            let (holder, live) = match self.snapshot.subjects.get(name) {
                Some(subject) => (subject.alias_of.as_ref().unwrap_or(name), &subject.versions[..]),
                None => (name, &[][..]),
            };
            Ok((holder.clone(), self.client.deleted_versions(holder, live)?))
        })?;
        let mut kept = Vec::new();
        for (name, versions) in deleted {
            for version in versions {
                // Once a version is deleted, what it refers to may be deleted for good. It is of no use then.
                if add_references(self.client, &mut self.snapshot, version.references.clone())?.is_none() {
                    kept.push((name.clone(), version));
                }
            }
        }
        for (name, version) in kept {
            self.snapshot.add_other(name, version);
        }
        Ok(())
    }
}

/// Adds the versions that `references` reach. If the registry lacks one, that reference is given and nothing is added.
pub(super) fn add_references(
    client: &dyn Client,
    snapshot: &mut Snapshot,
    mut references: Vec<Reference>,
) -> Result<Option<Reference>> {
    let mut asked = BTreeSet::new();
    let mut added: Vec<(String, Version)> = Vec::new();
    for _ in 0..limits::REFERENCE_DEPTH {
        references.retain(|reference| {
            snapshot.target(reference).is_none() && asked.insert((reference.subject.clone(), reference.version))
        });
        if references.is_empty() {
            for (subject, version) in added {
                snapshot.add_other(subject, version);
            }
            return Ok(None);
        }
        let targets = each(&references, |reference| client.referenced(reference))?;
        for (reference, target) in std::mem::take(&mut references).into_iter().zip(targets) {
            let Some(version) = target else { return Ok(Some(reference)) };
            references.extend(version.references.iter().cloned());
            added.push((reference.subject, version));
        }
    }
    Err(Error::registry(format!("the registry has a chain of more than {} references", limits::REFERENCE_DEPTH)))
}

pub(super) fn dangling(Reference { subject, version, .. }: &Reference) -> Error {
    Error::registry(format!("a registered schema refers to version {version} of `{subject}`, which is not found"))
        .help("check that the account may read that subject")
}

/// Runs a few requests at a time, and starts no more after the first failure.
pub(super) fn each<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    request: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let failure = OnceLock::<Error>::new();
    let results = parallel::map_on(limits::PARALLEL_REQUESTS, items, |item| match failure.get() {
        Some(earlier) => Err(earlier.clone()),
        None => request(item).inspect_err(|error| drop(failure.set(error.clone()))),
    });
    results.into_iter().collect()
}
