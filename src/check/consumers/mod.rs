//! Consumers: who reads a subject, and whether a change breaks them.
//!
//! A consumer is a reader, and the candidate its writer. It is compared with the subject before and after the change,
//! and only the breaks that are new count. Consumers only add findings, since there may be others that nobody declared.

mod breaks;
mod compare;
pub(crate) mod contracts;
mod expectations;
mod fields;
mod findings;
pub(crate) mod reader;
mod renamed;
mod samples;
mod subject;
mod values;
mod witness;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::contracts::Contract;
pub(super) use self::samples::unhandled_samples;
use self::subject::{Scene, Verdict};
use super::assemble::Judgement;
use super::consumer_report::JudgedConsumer;
use super::judged::Judged;
use super::report::{Status, subject_label};
use crate::base::error::Result;
use crate::base::{listed, parallel};
use crate::baseline::{Basis, Before, Settled};
use crate::project::config::Consumer;
use crate::project::{Subject, SubjectKey, World};

impl Judgement {
    pub(super) fn judge_consumers(&mut self, world: &World, before: Option<&Before>) -> Result<()> {
        let is_reconfigured = before.is_some_and(|before| !Arc::ptr_eq(&before.world.configs, &world.configs));
        let may_flip = is_reconfigured
            && before
                .iter()
                .map(|before| &before.world)
                .chain([world])
                .any(|world| world.configs.flip_directions());
        let mut subjects = self
            .judged
            .iter()
            .map(|judged| &judged.subject)
            .chain(self.settled.iter().map(|settled| &settled.subject));
        let reads_documents = may_flip || subjects.any(|subject| subject.settings.is_payload);
        let contracts_of = |world: &World| {
            let mut contracts = contracts::declared(world);
            if reads_documents {
                contracts.extend(contracts::inferred(world));
            }
            contracts
        };
        let contracts = contracts_of(world);
        let mut earlier = before.map(|before| contracts_of(&before.world)).unwrap_or_default();
        if contracts.is_empty() && earlier.is_empty() {
            return Ok(());
        }
        if let Some(before) = before {
            self.note_dropped(&earlier, &contracts, before, world);
            if may_flip {
                // A corrected direction finds differences that the documents had already.
                earlier.extend(contracts::inferred(&world.with_tree(before.world.tree.clone())));
            }
        }
        let mut by_key = HashMap::<_, Vec<&Contract>>::default();
        for contract in &earlier {
            by_key.entry(contract.consumer.key()).or_default().push(contract);
        }
        let scene = Scene { world, before, earlier: by_key };
        let positions = self.positions();
        let by_subject = self.by_subject(&contracts, world)?;
        let verdicts = parallel::map(by_subject.values(), |(subject, contracts)| {
            scene.judge(subject, positions.get(&subject.key()).map(|&position| &self.judged[position]), contracts)
        });
        for ((subject, _), verdict) in by_subject.values().zip(verdicts) {
            if let Some(verdict) = verdict? {
                self.record(subject, positions.get(&subject.key()).copied(), verdict, &scene);
            }
        }
        Ok(())
    }

    fn note_dropped(&mut self, earlier: &[Contract], contracts: &[Contract], before: &Before, world: &World) {
        let mut kept: HashSet<_> = contracts.iter().map(|contract| contract.consumer.key()).collect();
        for Contract { consumer, subject, is_inferred } in earlier {
            let file = &consumer.name.at.source.path;
            if !kept.insert(consumer.key()) {
                continue;
            }
            let is_sender = |retired: &Subject| subject.as_ref().is_ok_and(|sender| sender.key() == retired.key());
            let is_abandoned = *is_inferred
                && contracts::still_receives(consumer, world)
                && self.break_by_retiring(consumer, is_sender);
            if !is_abandoned && world.concerns(&file.folder()) {
                self.findings.push((findings::dropped(consumer), before.world.settings(file)));
            }
        }
    }

    /// False if the change retires no subject that `is_its_subject`.
    fn break_by_retiring(&mut self, consumer: &Consumer, is_its_subject: impl Fn(&Subject) -> bool) -> bool {
        let mut retired = self.settled.iter_mut().filter(|settled| settled.status == Status::Removed);
        let Some(Settled { subject, findings, .. }) = retired.find(|settled| is_its_subject(&settled.subject)) else {
            return false;
        };
        let last = findings
            .first()
            .and_then(|finding| finding.marks.first())
            .map(|mark| mark.at.clone());
        findings.push(findings::subject_removed(consumer, last));
        let consumers = self.consumers.entry((subject.path.clone(), subject.name.clone())).or_default();
        consumers.push(JudgedConsumer::new(consumer, vec![String::new()]));
        true
    }

    /// A version file can have two cases. Its own history is what the change adds, and else its series is.
    fn positions(&self) -> HashMap<SubjectKey, usize> {
        let mut positions: Vec<usize> = (0..self.judged.len()).collect();
        positions.sort_by_key(|&position| {
            let judged = &self.judged[position];
            (judged.status != Status::Unchanged, !judged.earlier.is_empty(), judged.basis == Basis::Git)
        });
        positions
            .into_iter()
            .map(|position| (self.judged[position].subject.key(), position))
            .collect()
    }

    /// A consumer whose subject the change retires is broken by that.
    fn by_subject<'a>(
        &mut self,
        contracts: &'a [Contract],
        world: &World,
    ) -> Result<BTreeMap<SubjectKey, (&'a Subject, Vec<&'a Contract>)>> {
        let mut by_subject = BTreeMap::new();
        for contract in contracts {
            let consumer = &contract.consumer;
            let error = match &contract.subject {
                Ok(subject) => {
                    by_subject
                        .entry(subject.key())
                        .or_insert((subject, Vec::new()))
                        .1
                        .push(contract);
                    continue;
                }
                Err(error) => error,
            };
            let (name, folder) = (&consumer.subject.value, consumer.subject.at.source.path.folder());
            let is_named = |subject: &Subject| {
                [name.as_str(), name.trim_end_matches("-value")].contains(&&*subject.name)
                    || folder.join(name).as_ref() == Some(&subject.path)
            };
            if !self.break_by_retiring(consumer, is_named) && world.concerns(&folder) {
                return Err(error.clone());
            }
        }
        Ok(by_subject)
    }

    fn record(&mut self, subject: &Subject, position: Option<usize>, verdict: Verdict, scene: &Scene<'_>) {
        let Verdict { raised, weakenings, consumers, unchanged } = verdict;
        self.findings.extend(weakenings);
        let position = position.unwrap_or(self.judged.len());
        if position == self.judged.len() {
            let flags = scene.before.map(|before| before.flags).unwrap_or_default();
            self.judged.push(Judged::new(
                subject.clone(),
                Basis::Git,
                flags.requirements(&subject.settings),
                Status::Unchanged,
            ));
        }
        let judged = &mut self.judged[position];
        if unchanged.is_some() {
            judged.candidate = unchanged;
            let label = subject_label(&subject.name, &subject.path, &scene.world.tree.storage.root);
            let names = listed(consumers.iter().map(|consumer| &consumer.report.name));
            self.notes
                .push(format!("{label} is unchanged, and was judged for the consumers that changed: {names}"));
        }
        judged.raised.extend(raised);
        self.consumers
            .insert((judged.subject.path.clone(), judged.subject.name.clone()), consumers);
    }
}
