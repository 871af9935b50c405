//! Reads captured messages through a candidate, and counts what it makes of them.

use foldhash::HashMap;

use crate::base::error::{Error, Result};
use crate::base::{Both, Rule, SchemaPath, Value};
use crate::check::sample_counts::{SampleHits, SampleTally};
use crate::formats::Schema;
use crate::formats::codec::{Loss, LossKind, NoCodec, Resolver};
use crate::messages::{Entry, Identified, Message, Place, Writers};

/// Places past this many that no finding explains are counted as one.
const MOST_UNEXPLAINED: usize = 10;

/// A finding about the candidate as the reader.
pub(super) struct Explanation<'a> {
    pub(super) rule: Rule,
    pub(super) path: &'a SchemaPath,
    pub(super) is_error: bool,
}

/// Losses of one kind and place that the findings do not account for.
pub(super) struct Unexplained<'a> {
    pub(super) loss: Loss,
    /// That of the first message.
    pub(super) writer: &'a Schema,
    pub(super) hits: SampleHits,
}

pub(super) struct Replay<'a> {
    pub(super) tally: SampleTally,
    /// One for each explanation.
    pub(super) explained: Vec<Option<SampleHits>>,
    pub(super) unexplained: Vec<Unexplained<'a>>,
    /// With the reason, where `decode` would not give it.
    pub(super) first_unreadable: Option<(Place, Option<String>)>,
    pub(super) writers: Writers<'a>,
    candidate: &'a Schema,
    /// `None` for a new subject.
    baseline: Option<&'a Schema>,
    explanations: &'a [Explanation<'a>],
    explanations_at: HashMap<&'a str, Vec<usize>>,
    shows_values: bool,
    /// By the writer's key.
    plans: Vec<Option<Plan<'a>>>,
}

/// How both versions read one writer's messages. `None` stands for a reader of another format.
struct Plan<'a> {
    candidate: Option<Box<dyn Resolver + 'a>>,
    baseline: Option<Box<dyn Resolver + 'a>>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(
        writers: Writers<'a>,
        candidate: &'a Schema,
        baseline: Option<&'a Schema>,
        explanations: &'a [Explanation<'a>],
        shows_values: bool,
    ) -> Self {
        let mut explanations_at = HashMap::<_, Vec<_>>::default();
        for (index, explanation) in explanations.iter().enumerate() {
            explanations_at.entry(explanation.path.as_str()).or_default().push(index);
        }
        Self {
            tally: SampleTally::default(),
            explained: vec![None; explanations.len()],
            unexplained: Vec::new(),
            first_unreadable: None,
            writers,
            candidate,
            baseline,
            explanations,
            explanations_at,
            shows_values,
            plans: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, entry: &Entry<'_>) -> Result<()> {
        self.tally.total += entry.messages();
        match entry {
            Entry::Damaged(damage) => self.unreadable(damage.place, damage.messages, None),
            Entry::Record(record) => match self.writers.identify(record)? {
                Identified::Tombstone => self.tally.tombstones += 1,
                Identified::Undecodable(miss) => {
                    let is_told = miss.is_of_example() && self.first_unreadable.is_none();
                    let reason = is_told.then(|| self.writers.diagnose(record, &miss).message);
                    self.unreadable(record.place, 1, reason);
                }
                Identified::Message(message) => self.read(&message, record.place)?,
            },
        }
        Ok(())
    }

    fn unreadable(&mut self, place: &Place, messages: usize, reason: Option<String>) {
        self.tally.unreadable += messages;
        self.first_unreadable.get_or_insert_with(|| (place.clone(), reason));
    }

    fn read(&mut self, message: &Message<'_>, place: &Place) -> Result<()> {
        let plan = self.plan(message)?;
        let mut losses = harm(plan.candidate.as_deref(), &message.body);
        let Some(worst) = losses.iter().map(|loss| loss.kind).max() else {
            self.tally.fine += 1;
            return Ok(());
        };
        let losses_before = harm(plan.baseline.as_deref(), &message.body);
        if worst == LossKind::Misread {
            self.tally.misread += 1;
        } else if losses_before.iter().any(|loss| loss.kind == LossKind::Fails) {
            let reason = if self.baseline.is_some() {
                "the previous version refuses it too"
            } else {
                "the new subject refuses it"
            };
            self.unreadable(place, 1, self.first_unreadable.is_none().then(|| reason.to_owned()));
            return Ok(());
        } else {
            self.tally.fail += 1;
        }
        losses.retain(|loss| loss.kind == worst);
        self.attribute(losses, &losses_before, message, place);
        Ok(())
    }

    /// Counts the message once for each finding that explains some of `losses`, which are all of one kind.
    fn attribute(&mut self, mut losses: Vec<Loss>, losses_before: &[Loss], message: &Message<'_>, place: &Place) {
        let Some(kind) = losses.first().map(|loss| loss.kind) else { return };
        let findings = distinct(losses.iter().flat_map(|loss| self.findings_for(loss)).collect());
        for &index in &findings {
            let hits = self.explained[index]
                .take()
                .unwrap_or_else(|| self.first_hit(kind, message, place));
            self.explained[index] = Some(SampleHits { count: hits.count + 1, ..hits });
        }
        if kind == LossKind::Misread {
            losses.retain(|loss| self.findings_for(loss).is_empty() && !losses_before.contains(loss));
        } else if findings.iter().any(|&index| self.explanations[index].is_error) {
            // One error is reason enough for a message to fail.
            return;
        }
        for index in distinct(losses.into_iter().map(|loss| self.slot_for(loss, message, place)).collect()) {
            self.unexplained[index].hits.count += 1;
        }
    }

    /// Made once for each writer.
    fn plan(&mut self, message: &Message<'_>) -> Result<&Plan<'a>> {
        let key = message.writer.0;
        if self.plans.len() <= key {
            self.plans.resize_with(key + 1, || None);
        }
        let writer = self.writers.writer(message.writer);
        let resolver =
            |reader| match Schema::resolver(Both { reader, writer: writer.schema }, writer.message_type.as_root()) {
                Ok(resolver) => Ok(Some(resolver)),
                Err(NoCodec::FormatsDiffer | NoCodec::UnknownType) => Ok(None),
                Err(reason @ NoCodec::Unsupported(_)) => {
                    Err(Error::new(format!("cannot replay samples through {}: {reason}", reader.main().path)))
                }
            };
        Ok(match &mut self.plans[key] {
            Some(plan) => plan,
            slot => {
                let baseline = self.baseline.map(resolver).transpose()?.flatten();
                slot.insert(Plan { candidate: resolver(self.candidate)?, baseline })
            }
        })
    }

    /// Those at the loss's place, and of them only those of its rule if there are any.
    fn findings_for(&self, loss: &Loss) -> Vec<usize> {
        let mut findings = self.explanations_at.get(loss.path.as_str()).cloned().unwrap_or_default();
        let has_rule = |index: &usize| Some(self.explanations[*index].rule) == loss.rule;
        if findings.iter().any(has_rule) {
            findings.retain(has_rule);
        }
        findings
    }

    fn slot_for(&mut self, mut loss: Loss, message: &Message<'_>, place: &Place) -> usize {
        let position =
            |unexplained: &[Unexplained<'_>], loss: &Loss| unexplained.iter().position(|known| known.loss == *loss);
        if self.unexplained.len() >= MOST_UNEXPLAINED && position(&self.unexplained, &loss).is_none() {
            loss = at_root(loss.kind);
        }
        position(&self.unexplained, &loss).unwrap_or_else(|| {
            let hits = self.first_hit(loss.kind, message, place);
            self.unexplained
                .push(Unexplained { loss, writer: self.writers.writer(message.writer).schema, hits });
            self.unexplained.len() - 1
        })
    }

    /// With counts of 0.
    fn first_hit(&self, kind: LossKind, message: &Message<'_>, place: &Place) -> SampleHits {
        let codec = &self.writers.writer(message.writer).codec;
        let value = || -> Option<Value> { Some(codec.show(&codec.decode(&message.body).ok()?.value)) };
        SampleHits {
            count: 0,
            total: 0,
            fail: kind == LossKind::Fails,
            first: place.clone(),
            value: if self.shows_values { value() } else { None },
        }
    }
}

/// The failures and misreadings. A reader that cannot be planned, or that stops, fails on the whole message.
fn harm(reader: Option<&dyn Resolver>, message: &[u8]) -> Vec<Loss> {
    match reader.map(|reader| reader.check(message)) {
        Some(Ok(mut reading)) => {
            reading.losses.retain(|loss| loss.kind >= LossKind::Misread);
            reading.losses
        }
        Some(Err(_)) | None => vec![at_root(LossKind::Fails)],
    }
}

fn at_root(kind: LossKind) -> Loss {
    Loss { kind, path: SchemaPath::default(), rule: None }
}

fn distinct(mut indexes: Vec<usize>) -> Vec<usize> {
    indexes.sort_unstable();
    indexes.dedup();
    indexes
}
