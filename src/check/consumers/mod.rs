//! Consumers: who reads a subject, and whether a change breaks them.
//!
//! A consumer is a reader, and the candidate its writer. It is compared with the subject before and after the change,
//! and only the breaks that are new count. Consumers only add findings, since there may be others that nobody declared.

mod alignment;
mod breaks;
mod compare;
pub(crate) mod contracts;
mod expectations;
mod fields;
mod findings;
mod pairing;
pub(crate) mod reader;
mod renamed;
mod samples;
mod subject;
mod succession;
mod values;
mod witness;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::contracts::Contract;
pub(super) use self::samples::unhandled_samples;
use self::subject::{Continued, Scene, Verdict};
use self::succession::Succession;
use super::assemble::Judgement;
use super::consumer_report::JudgedConsumer;
use super::judged::{Judged, Raised};
use super::report::{Status, subject_label};
use crate::base::error::{Error, Result};
use crate::base::{listed, parallel};
use crate::baseline::{Basis, Before, Settled};
use crate::project::config::Consumer;
use crate::project::{Application, Subject, SubjectKey, World};

impl Judgement {
    pub(super) fn judge_consumers(&mut self, world: &World, before: Option<&Before>) -> Result<()> {
        let may_flip = before.is_some_and(|before| {
            let configs = [&before.world.configs, &world.configs];
            !Arc::ptr_eq(configs[0], configs[1]) && configs.iter().any(|configs| configs.flip_directions())
        });
        let mut subjects = self
            .judged
            .iter()
            .map(|judged| &judged.subject)
            .chain(self.settled.iter().map(|settled| &settled.subject));
        let reads_documents = may_flip || subjects.any(|subject| subject.settings.is_payload);
        let applications_of = |world: &World| if reads_documents { world.applications() } else { Vec::new() };
        let contracts_of = |world: &World, applications: &[Application]| {
            let mut contracts = contracts::declared(world);
            contracts.extend(contracts::inferred(applications));
            contracts
        };
        let applications = applications_of(world);
        self.note_unread(&applications, world);
        let contracts = contracts_of(world, &applications);
        let mut earlier = before
            .map(|before| contracts_of(&before.world, &applications_of(&before.world)))
            .unwrap_or_default();
        if contracts.is_empty() && earlier.is_empty() {
            return Ok(());
        }
        let mut continued: Vec<Continued<'_>> = contracts.iter().map(|now| Continued { now, old: None }).collect();
        if let Some(before) = before {
            let stated = earlier.len();
            if may_flip {
                // A corrected direction finds differences that the documents had already.
                earlier.extend(contracts::inferred(&world.with_tree(before.world.tree.clone()).applications()));
            }
            let predecessors = self.succession(&before.world, world).predecessors(&earlier, &contracts);
            for (continued, position) in continued.iter_mut().zip(&predecessors) {
                continued.old = position.map(|position| &earlier[position]);
            }
            let kept: HashSet<usize> = predecessors.into_iter().flatten().collect();
            let ended = (0..stated).filter(|position| !kept.contains(position));
            self.note_ended(ended.map(|position| &earlier[position]), &contracts, &applications, before, world);
        }
        let by_subject = self.by_subject(continued, world, before)?;
        let registered = self
            .settled
            .iter()
            .filter(|settled| settled.status == Status::AlreadyRegistered);
        let scene = Scene { world, before, registered: registered.map(|settled| settled.subject.key()).collect() };
        let positions = self.positions();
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

    /// A document that the change itself breaks has a finding.
    fn note_unread(&mut self, applications: &[Application], world: &World) {
        let is_told = |application: &&Application| {
            let mut judged = self.judged.iter().filter(|judged| judged.status != Status::Unchanged);
            judged.any(|judged| judged.subject.path == application.path)
        };
        let unread = applications
            .iter()
            .filter(|application| !application.is_read && !is_told(application));
        let paths: Vec<String> = unread
            .map(|application| world.tree.storage.root.show(&application.path))
            .collect();
        if !paths.is_empty() {
            let files = listed(&paths);
            self.notes
                .push(format!("no receiver was judged in the AsyncAPI documents that cannot be read: {files}"));
        }
    }

    fn succession<'a>(&self, old: &'a World, new: &'a World) -> Succession<'a> {
        let previous = self
            .judged
            .iter()
            .filter(|judged| judged.basis == Basis::Git)
            .filter_map(|judged| {
                let version = &judged.earlier.first()?.version;
                Some((judged.subject.key(), (version.path.clone(), version.member.clone())))
            });
        let retired = self.settled.iter().filter(|settled| settled.status == Status::Removed);
        Succession {
            old,
            new,
            previous: previous.collect(),
            retired: retired.map(|settled| settled.subject.key()).collect(),
        }
    }

    /// `ended` are the baseline's contracts that nothing continues. A receiver that loses its last sender is broken
    /// by that, and any other such contract weakens the gate.
    fn note_ended<'a>(
        &mut self,
        ended: impl Iterator<Item = &'a Contract>,
        contracts: &[Contract],
        applications: &[Application],
        before: &Before,
        world: &World,
    ) {
        let served: HashSet<SubjectKey> = contracts
            .iter()
            .filter(|now| !now.is_guess)
            .filter_map(Contract::copy)
            .collect();
        let (received, mut told) = (contracts::received(applications), HashSet::default());
        for old in ended.filter(|old| !old.is_guess) {
            let (consumer, copy) = (&old.consumer, old.copy());
            let file = &consumer.name.at.source.path;
            if copy.as_ref().is_some_and(|copy| served.contains(copy)) || !told.insert((file, consumer.key())) {
                continue;
            }
            if let (Some(topic), Ok(sent)) = (copy.and_then(|copy| received.get(&copy)), &old.subject) {
                if self.break_by_retiring(consumer, sent) {
                    continue;
                }
                let mut senders = applications.iter().filter(|application| application.path == sent.path);
                if let Some(sender) = senders.find(|sender| sender.has_left(topic)) {
                    self.findings
                        .push((findings::topic_left(consumer, sender, topic), world.settings(&sent.path)));
                    continue;
                }
            }
            if world.concerns(&file.folder()) {
                self.findings.push((findings::dropped(consumer), before.world.settings(file)));
            }
        }
    }

    /// False if the change does not retire `subject`.
    fn break_by_retiring(&mut self, consumer: &Consumer, subject: &Subject) -> bool {
        let mut retired = self.settled.iter_mut().filter(|settled| settled.status == Status::Removed);
        let Some(Settled { subject, findings, .. }) = retired.find(|settled| settled.subject.key() == subject.key())
        else {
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

    fn by_subject<'a>(
        &mut self,
        contracts: Vec<Continued<'a>>,
        world: &World,
        before: Option<&Before>,
    ) -> Result<BTreeMap<SubjectKey, (&'a Subject, Vec<Continued<'a>>)>> {
        let mut by_subject = BTreeMap::new();
        for contract in contracts {
            let consumer = &contract.now.consumer;
            match (&contract.now.subject, contract.old_subject().zip(before)) {
                (Ok(subject), _) => by_subject
                    .entry(subject.key())
                    .or_insert((subject, Vec::new()))
                    .1
                    .push(contract),
                (Err(error), Some((old, before))) => self.lose_subject(consumer, old, error, before, world)?,
                (Err(error), None) if world.concerns(&consumer.name.at.source.path.folder()) => {
                    return Err(error.clone());
                }
                (Err(_), None) => {}
            }
        }
        Ok(by_subject)
    }

    /// The consumer's entry named `old`, and now names nothing. If the change retires that subject, it breaks the consumer.
    fn lose_subject(
        &mut self,
        consumer: &Consumer,
        old: &Subject,
        error: &Error,
        before: &Before,
        world: &World,
    ) -> Result<()> {
        if self.break_by_retiring(consumer, old) || !world.concerns(&consumer.name.at.source.path.folder()) {
            return Ok(());
        }
        // A run against a registry lists no retired subjects. A certain name that no file has any longer is one.
        let name = &consumer.subject.value;
        let is_gone = world.tree.file(&old.path).is_none() && before.world.certain_name(old).as_ref() == Some(name);
        if !is_gone {
            let path = world.tree.storage.root.show(&old.path);
            return Err(error.clone().help(format!(
                "that was {path} before this change; give the entry the name that `schemaward list` prints now"
            )));
        }
        let (subject, mode) =
            (Subject { name: name.clone(), ..old.clone() }, before.flags.requirements(&old.settings).mode);
        self.settled
            .push(Settled { subject, mode, status: Status::Removed, findings: Vec::new() });
        self.break_by_retiring(consumer, old);
        Ok(())
    }

    fn record(&mut self, subject: &Subject, position: Option<usize>, verdict: Verdict, scene: &Scene<'_>) {
        let Verdict { raised, weakenings, consumers, loaded, is_changed } = verdict;
        self.findings.extend(weakenings);
        let position = position.unwrap_or_else(|| self.add_judged(subject, scene));
        let judged = &mut self.judged[position];
        if loaded.is_some() {
            judged.candidate = loaded;
        }
        if !is_changed {
            let label = subject_label(&subject.name, &subject.path, &scene.world.tree.storage.root);
            let names = listed(consumers.iter().map(|consumer| &consumer.report.name));
            self.notes
                .push(format!("{label} is unchanged, and was judged for the consumers that changed: {names}"));
        }
        judged.raised.extend(raised);
        self.consumers
            .insert((judged.subject.path.clone(), judged.subject.name.clone()), consumers);
    }

    /// The position of a subject that was compared with nothing. One that a registry has settled stays one subject.
    fn add_judged(&mut self, subject: &Subject, scene: &Scene<'_>) -> usize {
        let flags = scene.before.map(|before| before.flags).unwrap_or_default();
        let mut judged =
            Judged::new(subject.clone(), Basis::Git, flags.requirements(&subject.settings), Status::Unchanged);
        let is_it = |settled: &Settled| settled.status != Status::Removed && settled.subject.key() == subject.key();
        if let Some(position) = self.settled.iter().position(is_it) {
            let Settled { subject, mode, status, findings } = self.settled.remove(position);
            judged = Judged { subject, status, raised: findings.into_iter().map(Raised::from).collect(), ..judged };
            judged.requirements.mode = mode;
        }
        self.judged.push(judged);
        self.judged.len() - 1
    }
}
