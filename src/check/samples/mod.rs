//! Replays captured messages through each changed subject's candidate.
//!
//! A replay only adds: counts to the findings that explain failures, and findings where none does. It never lifts a
//! finding, since a sample cannot show that no such message exists.

mod files;
mod findings;
mod replay;

use foldhash::{HashMap, HashSet};

use self::replay::{Explanation, Replay};
use super::assemble::Judgement;
use super::consumer_report::JudgedConsumer;
use super::consumers::unhandled_samples;
use super::judged::Judged;
use super::sample_counts::{SampleTally, sampled_messages};
use crate::base::error::Result;
use crate::base::mode::Direction;
use crate::base::{RelPath, Root, grouped};
use crate::baseline::Basis;
use crate::check::report::{Status, subject_label};
use crate::messages::{Captures, Part, Place, Registered, SchemaName, Store, Writers};
use crate::rules::Level;

pub(crate) struct Sampling<'a> {
    /// Its inputs, if there are any, take the place of the config's. They are read once for each subject.
    pub(crate) captures: Captures,
    pub(crate) registry: Option<&'a dyn Registered>,
    pub(crate) shows_values: bool,
    /// Called for each message.
    pub(crate) progress: &'a dyn Fn(),
}

impl Judgement {
    pub(crate) fn has_configured_samples(&self) -> bool {
        self.judged.iter().any(|judged| {
            (is_replayed(judged) || is_watched(judged, &self.consumers))
                && judged.subject.settings.keys.samples.is_some()
        })
    }

    pub(crate) fn replay_samples(&mut self, root: &Root, mut sampling: Sampling<'_>) -> Result<()> {
        let mut subjects: Vec<&mut Judged> = self
            .judged
            .iter_mut()
            .filter(|judged| is_replayed(judged) || is_watched(judged, &self.consumers))
            .collect();
        // A version file can have two cases, and its series is the history that a topic holds.
        subjects.sort_by_key(|judged| judged.basis != Basis::Series);
        let mut seen = HashSet::default();
        subjects.retain(|judged| seen.insert((judged.subject.path.clone(), judged.subject.name.clone())));
        let is_configured = sampling.captures.inputs.is_empty();
        let asked_part = sampling.captures.part;
        if subjects.is_empty() && !is_configured {
            self.notes
                .push("the samples were not read, since no valid schema changed".to_owned());
        }
        for judged in subjects {
            sampling.captures.part = if judged.subject.name.ends_with("-key") { Part::Key } else { asked_part };
            if is_configured {
                sampling.captures.inputs = files::of(&judged.subject, root)?;
            }
            let label = subject_label(&judged.subject.name, &judged.subject.path, root);
            if !sampling.captures.inputs.is_empty() {
                let key = (judged.subject.path.clone(), judged.subject.name.clone());
                if is_watched(judged, &self.consumers)
                    && let Some(consumers) = self.consumers.get_mut(&key)
                {
                    let store = Store::default();
                    let reading = (&sampling.captures, writers(judged, &store, &sampling));
                    let raised = unhandled_samples(consumers, judged, reading, sampling.shows_values)?;
                    drop(store);
                    judged.raised.extend(raised);
                }
                if is_replayed(judged) {
                    let (tally, notes) = replay_subject(judged, &sampling)?;
                    self.notes.extend(notes.into_iter().map(|note| format!("{label}: {note}")));
                    self.samples.insert(key, tally);
                }
            } else if judged.subject.settings.keys.samples.is_some() {
                self.notes.push(format!("{label}: no file matches its samples"));
            }
        }
        Ok(())
    }
}

fn is_replayed(judged: &Judged) -> bool {
    judged.candidate.is_some() && matches!(judged.status, Status::Compatible | Status::Incompatible | Status::New)
}

/// Whether some consumer handles only certain values of a field that the schema leaves open.
fn is_watched(judged: &Judged, consumers: &HashMap<(RelPath, String), Vec<JudgedConsumer>>) -> bool {
    let of_subject = || consumers.get(&(judged.subject.path.clone(), judged.subject.name.clone()));
    judged.candidate.is_some()
        && of_subject().is_some_and(|consumers| consumers.iter().any(|judged| !judged.watched.is_empty()))
}

fn writers<'a>(judged: &'a Judged, store: &'a Store, sampling: &'a Sampling<'_>) -> Writers<'a> {
    let known = judged
        .earlier
        .iter()
        .map(|old| (SchemaName::of_file(old.version.label.clone()), old.schema()));
    let mut writers = Writers::new(store, &sampling.captures, sampling.registry, known);
    writers.take_examples();
    if let Some(candidate) = &judged.candidate {
        writers.set_last_resort(SchemaName::of_file("the candidate".to_owned()), candidate.schema());
    }
    writers
}

/// Adds to what the subject raised, and gives the counts and the notes.
fn replay_subject(judged: &mut Judged, sampling: &Sampling<'_>) -> Result<(SampleTally, Vec<String>)> {
    let Some(candidate) = &judged.candidate else { return Ok(Default::default()) };
    let store = Store::default();
    let writers = writers(judged, &store, sampling);

    let (positions, explanations): (Vec<usize>, Vec<Explanation<'_>>) = judged
        .raised
        .iter()
        .enumerate()
        .filter(|(_, raised)| raised.direction == Some(Direction::Backward) && judged.level(raised) != Level::Off)
        .map(|(position, raised)| {
            let is_error = judged.level(raised) == Level::Error;
            (position, Explanation { rule: raised.finding.rule, path: &raised.finding.schema_path, is_error })
        })
        .unzip();
    let baseline = judged.earlier.first().map(|previous| previous.schema());
    let mut replay = Replay::new(writers, candidate.schema(), baseline, &explanations, sampling.shows_values);
    let mut notes = sampling.captures.read(&mut |entry| {
        (sampling.progress)();
        replay.add(&entry)
    })?;

    let tally = replay.tally;
    notes.insert(0, summary(tally, replay.first_unreadable.as_ref()));
    notes.extend(replay.writers.guesses());
    let mut raised: Vec<_> = replay
        .unexplained
        .iter()
        .map(|failure| findings::unexplained(judged, candidate.schema(), failure, tally))
        .collect();
    raised.extend(findings::nothing_read(candidate.schema(), tally));
    let explained = std::mem::take(&mut replay.explained);
    drop(replay);
    for (position, hits) in positions.into_iter().zip(explained) {
        judged.raised[position].samples = hits.map(|hits| hits.out_of(tally.total));
    }
    judged.raised.extend(raised);
    Ok((tally, notes))
}

/// "replayed 1,000 sampled messages: 952 fine, 48 fail".
fn summary(tally: SampleTally, first_unreadable: Option<&(Place, Option<String>)>) -> String {
    let mut text = format!("replayed {}: {} fine", sampled_messages(tally.total), grouped(tally.fine));
    let tombstones = if tally.tombstones == 1 { "tombstone" } else { "tombstones" };
    let others = [
        (tally.fail, "fail"),
        (tally.misread, "misread"),
        (tally.tombstones, tombstones),
        (tally.unreadable, "unreadable"),
    ];
    for (number, outcome) in others.into_iter().filter(|(number, _)| *number > 0) {
        text += &format!(", {} {outcome}", grouped(number));
    }
    match first_unreadable {
        Some((place, reason)) => {
            let reason = reason.as_deref().unwrap_or("`schemaward decode` says why");
            format!("{text} (first at {place} of {}; {reason})", place.file)
        }
        None => text,
    }
}
