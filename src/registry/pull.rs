//! Reads subjects, and all that they refer to, into a snapshot.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::Registry;
use crate::base::error::{Error, Result};
use crate::base::{limits, parallel};
use crate::registry::snapshot::{Reference, Snapshot, Wanted};

/// Told that one more of so many subjects has been read.
type Progress<'a> = &'a (dyn Fn(usize) + Sync);

impl Registry {
    pub(crate) fn pull(&self, wanted: &Wanted, progress: Progress<'_>) -> Result<Snapshot> {
        let mut names = wanted.names.clone();
        if wanted.all_subjects {
            names.extend(self.client.names()?);
        } else if !wanted.guesses.is_empty() {
            names.extend(self.client.narrow(wanted.guesses.iter().cloned().collect())?);
        }
        let subjects = each(&names, |name| self.client.subject(name).inspect(|_| progress(names.len())))?;

        let mut snapshot = Snapshot::new(self.kind, wanted.all_subjects);
        snapshot.subjects = names
            .into_iter()
            .zip(subjects)
            .filter_map(|(name, found)| Some((name, found?)))
            .collect();
        if !wanted.all_subjects {
            let asked = wanted.names.union(&wanted.guesses);
            snapshot.absent = asked.filter(|name| !snapshot.subjects.contains_key(*name)).cloned().collect();
        }
        self.add_referenced(&mut snapshot)?;
        Ok(snapshot)
    }

    fn add_referenced(&self, snapshot: &mut Snapshot) -> Result<()> {
        for _ in 0..limits::REFERENCE_DEPTH {
            let by_target = snapshot
                .dangling()
                .map(|reference| ((&reference.subject, reference.version), reference));
            let missing: Vec<Reference> = by_target.collect::<BTreeMap<_, _>>().into_values().cloned().collect();
            if missing.is_empty() {
                return Ok(());
            }
            let found = each(&missing, |reference| self.client.referenced(reference))?;
            for (reference, version) in missing.into_iter().zip(found) {
                let versions = snapshot.referenced.entry(reference.subject).or_default();
                versions.insert(versions.partition_point(|known| known.number < version.number), version);
            }
        }
        Err(Error::registry(format!("the registry has a chain of more than {} references", limits::REFERENCE_DEPTH)))
    }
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
