//! Which of the baseline's contracts each contract continues, through moves and new names.

use foldhash::{HashMap, HashSet};

use super::contracts::Contract;
use crate::project::{Subject, SubjectKey, World};

/// What the change does to the subjects.
pub(super) struct Succession<'a> {
    pub(super) old: &'a World,
    pub(super) new: &'a World,
    /// Of each subject that was compared with a version in git, that version.
    pub(super) previous: HashMap<SubjectKey, SubjectKey>,
    pub(super) retired: HashSet<SubjectKey>,
}

#[derive(PartialEq, Eq, Hash)]
enum Clue<'a> {
    /// A receiver's own payload, whatever its application is called.
    Copy(SubjectKey),
    NameAndSubject(&'a str, SubjectKey),
    Entry((&'a str, &'a str)),
    Name(&'a str),
}

impl Succession<'_> {
    /// For each of the `contracts`, a position in `earlier`.
    pub(super) fn predecessors(&self, earlier: &[Contract], contracts: &[Contract]) -> Vec<Option<usize>> {
        let mut by_clue = HashMap::<Clue<'_>, Vec<usize>>::default();
        let current: HashSet<SubjectKey> = contracts.iter().filter_map(subject_key).collect();
        for (position, old) in earlier.iter().enumerate() {
            // Its name alone leads only to a contract whose subject may have moved.
            let is_left = subject_key(old).is_some_and(|key| !current.contains(&key));
            for clue in clues(old).filter(|clue| is_left || !matches!(clue, Clue::Name(_))) {
                by_clue.entry(clue).or_default().push(position);
            }
        }
        let predecessor = |contract: &Contract| {
            let clues = clues(contract).filter(|clue| !contract.is_guess || matches!(clue, Clue::Copy(_)));
            let mut positions = clues.filter_map(|clue| by_clue.get(&clue)).flatten().copied();
            positions.find(|&position| self.continues(&earlier[position], contract))
        };
        contracts.iter().map(predecessor).collect()
    }

    fn continues(&self, old: &Contract, new: &Contract) -> bool {
        let config = |contract: &Contract| contract.consumer.name.at.source.path.clone();
        let is_same_entry = !new.is_inferred && old.consumer.key() == new.consumer.key() && config(old) == config(new);
        let is_successor = || match (&old.subject, &new.subject) {
            (Ok(old), Ok(new)) => self.succeeds(old, new),
            _ => false,
        };
        old.is_inferred == new.is_inferred && (is_same_entry || is_successor())
    }

    fn succeeds(&self, old: &Subject, new: &Subject) -> bool {
        let (from, to) = (old.key(), new.key());
        if from == to || (old.name == new.name && old.settings.series.is_some() && new.settings.series.is_some()) {
            return true;
        }
        match self.previous.get(&to) {
            Some(previous) => *previous == from,
            // A subject that only moves is compared with nothing.
            None => !self.retired.contains(&from) && !has(self.new, old) && !has(self.old, new),
        }
    }
}

fn subject_key(contract: &Contract) -> Option<SubjectKey> {
    contract.subject.as_ref().ok().map(Subject::key)
}

/// The surest first.
fn clues(contract: &Contract) -> impl Iterator<Item = Clue<'_>> {
    let (name, subject) = contract.consumer.key();
    let by_subject = subject_key(contract).map(|key| Clue::NameAndSubject(name, key));
    let sure = contract.copy().map(Clue::Copy).into_iter().chain(by_subject);
    sure.chain([Clue::Entry((name, subject)), Clue::Name(name)])
}

fn has(world: &World, subject: &Subject) -> bool {
    let Some(Ok(source)) = world.tree.read_reference(&subject.path) else { return false };
    match &subject.member {
        Some(member) if subject.settings.is_payload => {
            world.api(&subject.path, &source).payload(Some(member)).is_some()
        }
        _ => world
            .classify(&subject.path, None)
            .is_ok_and(|all| all.iter().any(|one| one.member == subject.member)),
    }
}
