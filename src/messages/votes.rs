//! Which known version an id stands for: the newest that reads the most of its messages to the last byte.
//!
//! Two versions that differ only in meaning, such as a decimal's scale, cannot be told apart this way.

use std::cmp::Reverse;

use super::fitting::best_fit;
use super::library::{Library, SchemaKey};
use super::prefix::Framing;

#[derive(Clone, Copy)]
pub(super) enum Guess {
    Version(SchemaKey),
    /// What looks like an id is the start of a bare message.
    NoPrefix,
}

/// How the messages of one id fare.
pub(super) struct Votes {
    pub(super) messages: usize,
    /// For each known version: how many it reads without skipping a field, and how many at all.
    by_version: Vec<(usize, usize)>,
    only_bare: usize,
}

impl Votes {
    pub(super) fn new(known: &[SchemaKey]) -> Self {
        Self { messages: 0, by_version: vec![(0, 0); known.len()], only_bare: 0 }
    }

    pub(super) fn cast(
        &mut self,
        library: &mut Library<'_>,
        known: &[SchemaKey],
        framing: &Framing<'_>,
        payload: &[u8],
    ) {
        let Ok(bytes) = framing.unpack() else { return };
        let mut any_fits = false;
        for (schema, (whole, at_all)) in known.iter().zip(&mut self.by_version) {
            if let Ok(fit) = library.fit(*schema, framing.type_mark, &bytes) {
                *whole += usize::from(!fit.skips_fields);
                *at_all += 1;
                any_fits = true;
            }
        }
        self.messages += 1;
        self.only_bare += usize::from(!any_fits && best_fit(library, known, None, payload, true).is_ok());
    }

    /// Among the versions of one subject.
    pub(super) fn winner(&self, known: &[SchemaKey]) -> Option<Guess> {
        let (schema, (_, read)) = known.iter().zip(&self.by_version).min_by_key(|(_, votes)| Reverse(**votes))?;
        if self.only_bare > *read {
            return Some(Guess::NoPrefix);
        }
        (*read > 0).then_some(Guess::Version(*schema))
    }

    /// Among many subjects, some of which fit by chance: it must read most messages whole, and no other subject as many.
    pub(super) fn sole_winner(&self, library: &Library<'_>, known: &[SchemaKey]) -> Option<Guess> {
        let most = self
            .by_version
            .iter()
            .map(|(whole, _)| *whole)
            .max()
            .filter(|most| 2 * most > self.messages)?;
        let mut best = known.iter().zip(&self.by_version).filter(|(_, (whole, _))| *whole == most);
        let (&winner, _) = best.next()?;
        best.all(|(other, _)| library.name(*other).subject == library.name(winner).subject)
            .then_some(Guess::Version(winner))
    }
}
