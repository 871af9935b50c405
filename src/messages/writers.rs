//! Which schema wrote a message: the one that its id names, else its container file's, else a guess.
//!
//! A guess is the newest known version that reads the most of an id's messages to the last byte. Two versions that
//! differ only in meaning, such as a decimal's scale, cannot be told apart this way.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::diagnose::{self, Diagnosis, Reason, Suspects};
use super::library::{Fit, Library, Misfit, Registered, SchemaKey, SchemaName, Store, Writer, WriterKey};
use super::prefix::{Framing, Framings};
use super::type_mark::{MessageType, TypeMark};
use super::{Captures, Entry, Origin, Record};
use crate::base::error::Result;
use crate::base::{SchemaId, limits};
use crate::formats::Schema;

const GUESSES_SHOWN: usize = 5;

pub(crate) struct Writers<'a> {
    captures: &'a Captures,
    library: Library<'a>,
    /// Newest first.
    known: Vec<SchemaKey>,
    last_resort: Option<SchemaKey>,
    /// Made when the first guess is needed.
    survey: Option<HashMap<SchemaId, Guess>>,
    container: Option<(Arc<Schema>, WriterKey)>,
    suspects: Suspects,
    /// The guesses that were used, for each id and for messages that have none.
    guessed: Vec<(Option<SchemaId>, Rc<SchemaName>)>,
}

pub(crate) enum Identified<'m> {
    Tombstone,
    Message(Message<'m>),
    /// [`Writers::diagnose`] says why.
    Undecodable(Box<Miss>),
}

/// Bytes that their writer reads to the last one.
pub(crate) struct Message<'m> {
    pub(crate) writer: WriterKey,
    /// Without the prefix, and uncompressed.
    pub(crate) body: Cow<'m, [u8]>,
    pub(crate) id: Option<SchemaId>,
    pub(crate) is_guess: bool,
    /// It has Protobuf fields that the writer lacks, which is the only sign of a wrong id there.
    pub(crate) has_unknown_fields: bool,
}

pub(crate) struct Miss(pub(super) Reason);

#[derive(Clone, Copy)]
enum Guess {
    Version(SchemaKey),
    /// What looks like an id is the start of a bare message.
    NoPrefix,
}

/// How the messages of one id fare.
struct Votes {
    /// For each known version: how many it reads without skipping a field, and how many at all.
    by_version: Vec<(usize, usize)>,
    only_bare: usize,
}

impl<'a> Writers<'a> {
    /// `known` come newest first. To guess among several from a pipe, call [`Captures::spool_pipes`] first;
    /// otherwise each message is guessed on its own.
    pub(crate) fn new(
        store: &'a Store,
        captures: &'a Captures,
        registry: Option<&'a dyn Registered>,
        known: impl IntoIterator<Item = (SchemaName, &'a Schema)>,
    ) -> Self {
        let mut library = Library::new(store);
        library.registry = registry;
        let known = known.into_iter().map(|(name, schema)| library.add(name, schema)).collect();
        Self {
            captures,
            library,
            known,
            last_resort: None,
            survey: None,
            container: None,
            suspects: Suspects::default(),
            guessed: Vec::new(),
        }
    }

    /// Names the type of the messages whose prefix does not.
    pub(crate) fn set_default_type(&mut self, name: &str) {
        self.library.default_type = MessageType::Named(name.to_owned());
    }

    /// A schema to try on a message that no known version reads.
    pub(crate) fn set_last_resort(&mut self, name: SchemaName, schema: &'a Schema) {
        self.last_resort = Some(self.library.add(name, schema));
    }

    pub(crate) fn writer(&self, key: WriterKey) -> &Writer<'a> {
        self.library.writer(key)
    }

    /// The error is a registry or a capture that cannot be read.
    pub(crate) fn identify<'m>(&mut self, record: &Record<'m>) -> Result<Identified<'m>> {
        let Some(payload) = record.part(self.captures.part) else { return Ok(Identified::Tombstone) };
        let outcome = match record.origin {
            Origin::Container(schema) => self.in_container(schema, payload),
            _ => self.on_wire(&Framings::of_record(record, self.captures.part, payload), payload)?,
        };
        Ok(match outcome {
            Ok(message) => {
                if message.is_guess {
                    self.remember_guess(&message);
                }
                Identified::Message(message)
            }
            Err(reason) => Identified::Undecodable(Box::new(Miss(reason))),
        })
    }

    /// Looks for the cause, which can take trying every schema there is.
    pub(crate) fn diagnose(&mut self, record: &Record<'_>, miss: &Miss) -> Diagnosis {
        let payload = record.part(self.captures.part).unwrap_or_default();
        let framing = Framings::of_record(record, self.captures.part, payload).likely;
        let suspects = self.suspects.for_next_message(&mut self.library, &self.known);
        diagnose::diagnose(payload, framing, &miss.0, &mut self.library, suspects)
    }

    /// What the user should know about the choices so far, one line each.
    pub(crate) fn notes(&self) -> Vec<String> {
        self.guesses().into_iter().chain(self.suspects.notes()).collect()
    }

    /// Says which schemas were guessed, if any.
    pub(crate) fn guesses(&self) -> Option<String> {
        let describe = |(id, name): &(Option<SchemaId>, Rc<SchemaName>)| match id {
            Some(id) => format!("{name} for id {id}"),
            None => format!("{name} for messages with no id"),
        };
        let mut guesses: Vec<String> = self.guessed.iter().take(GUESSES_SHOWN).map(describe).collect();
        if self.guessed.len() > GUESSES_SHOWN {
            guesses.push("and more".to_owned());
        }
        (!guesses.is_empty()).then(|| format!("the writer's schema is a guess, from what fits: {}", guesses.join(", ")))
    }

    fn remember_guess(&mut self, message: &Message<'_>) {
        let name = &self.library.writer(message.writer).name;
        let is_same = |(id, known): &(Option<SchemaId>, Rc<SchemaName>)| *id == message.id && Rc::ptr_eq(known, name);
        if self.guessed.len() <= GUESSES_SHOWN && !self.guessed.iter().any(is_same) {
            self.guessed.push((message.id, Rc::clone(name)));
        }
    }

    fn in_container<'m>(&mut self, schema: &Arc<Schema>, payload: &'m [u8]) -> Result<Message<'m>, Reason> {
        let writer = match &self.container {
            Some((last, writer)) if Arc::ptr_eq(last, schema) => *writer,
            _ => {
                let key = self.library.of_container(schema);
                let writer = self.library.plan(key, MessageType::Main);
                let writer =
                    writer.map_err(|misfit| Reason::Misfit { schema: key, misfit, start: 0, is_guess: false })?;
                self.container = Some((Arc::clone(schema), writer));
                writer
            }
        };
        Ok(Message { writer, body: Cow::Borrowed(payload), id: None, is_guess: false, has_unknown_fields: false })
    }

    fn on_wire<'m>(&mut self, framings: &Framings<'m>, payload: &'m [u8]) -> Result<Result<Message<'m>, Reason>> {
        for framing in framings.iter() {
            let registered = self.library.registered(framing.id)?;
            if !registered.is_empty() {
                return Ok(best_fit(&mut self.library, &registered, Some(framing), payload, false));
            }
        }
        let guess = match &framings.likely {
            Some(framing) => self.guess(framing.id)?,
            None => None,
        };
        let likely = framings.likely.as_ref();
        let outcome = match guess {
            Some(Guess::Version(schema)) => best_fit(&mut self.library, &[schema], likely, payload, true),
            Some(Guess::NoPrefix) => best_fit(&mut self.library, &self.known, None, payload, true),
            None => fit_any_framing(&mut self.library, &self.known, framings, payload),
        };
        Ok(outcome.or_else(|reason| {
            best_fit(&mut self.library, self.last_resort.as_slice(), likely, payload, true).map_err(|_| reason)
        }))
    }

    fn guess(&mut self, id: SchemaId) -> Result<Option<Guess>> {
        if self.survey.is_none() {
            let can_survey = !self.known.is_empty() && !self.captures.has_pipe();
            self.survey = Some(if can_survey { self.take_survey()? } else { HashMap::default() });
        }
        Ok(self.survey.as_ref().and_then(|survey| survey.get(&id)).copied())
    }

    /// Reads the captures once more from the start, and tries every known version on every message that has an id.
    fn take_survey(&mut self) -> Result<HashMap<SchemaId, Guess>> {
        let Self { captures, library, known, .. } = self;
        let mut votes = HashMap::<SchemaId, Votes>::default();
        captures.read(&mut |entry| {
            let Entry::Record(record @ Record { origin: Origin::Wire | Origin::Stripped { .. }, .. }) = entry else {
                return Ok(());
            };
            let Some(payload) = record.part(captures.part) else { return Ok(()) };
            let Some(framing) = Framings::of_record(&record, captures.part, payload).likely else { return Ok(()) };
            if votes.len() < limits::SCHEMA_IDS || votes.contains_key(&framing.id) {
                let of_id = votes
                    .entry(framing.id)
                    .or_insert_with(|| Votes { by_version: vec![(0, 0); known.len()], only_bare: 0 });
                of_id.cast(library, known, &framing, payload);
            }
            Ok(())
        })?;
        Ok(votes
            .into_iter()
            .filter_map(|(id, votes)| Some((id, votes.winner(known)?)))
            .collect())
    }
}

impl Votes {
    fn cast(&mut self, library: &mut Library<'_>, known: &[SchemaKey], framing: &Framing<'_>, payload: &[u8]) {
        let Ok(bytes) = framing.unpack() else { return };
        let mut any_fits = false;
        for (schema, (whole, at_all)) in known.iter().zip(&mut self.by_version) {
            if let Ok(fit) = library.fit(*schema, framing.type_mark, &bytes) {
                *whole += usize::from(!fit.skips_fields);
                *at_all += 1;
                any_fits = true;
            }
        }
        self.only_bare += usize::from(!any_fits && best_fit(library, known, None, payload, true).is_ok());
    }

    fn winner(&self, known: &[SchemaKey]) -> Option<Guess> {
        let (schema, (_, read)) = known.iter().zip(&self.by_version).min_by_key(|(_, votes)| Reverse(**votes))?;
        if self.only_bare > *read {
            return Some(Guess::NoPrefix);
        }
        (*read > 0).then_some(Guess::Version(*schema))
    }
}

/// The failure is that of the likeliest framing.
fn fit_any_framing<'m>(
    library: &mut Library<'_>,
    schemas: &[SchemaKey],
    framings: &Framings<'m>,
    payload: &'m [u8],
) -> Result<Message<'m>, Reason> {
    let likely = framings.likely.as_ref();
    best_fit(library, schemas, likely, payload, true).or_else(|reason| {
        let bare = likely.is_some().then_some(None);
        let mut others = bare.into_iter().chain(framings.possible.iter().map(Some));
        others
            .find_map(|framing| best_fit(library, schemas, framing, payload, true).ok())
            .ok_or(reason)
    })
}

/// The first schema that reads the message without skipping a field, or else the first that reads it.
fn best_fit<'m>(
    library: &mut Library<'_>,
    schemas: &[SchemaKey],
    framing: Option<&Framing<'m>>,
    payload: &'m [u8],
    is_guess: bool,
) -> Result<Message<'m>, Reason> {
    if schemas.is_empty() {
        return Err(Reason::NoSchema);
    }
    let (bytes, type_mark, start) = match framing {
        Some(framing) => (framing.unpack().map_err(Reason::Packing)?, framing.type_mark, framing.start_in(payload)),
        None => (Cow::Borrowed(payload), TypeMark::Absent, 0),
    };
    let mut best: Option<Fit> = None;
    let mut nearest: Option<(SchemaKey, Misfit)> = None;
    for &schema in schemas {
        match library.fit(schema, type_mark, &bytes) {
            Ok(fit) if fit.skips_fields => best = best.or(Some(fit)),
            Ok(fit) => {
                best = Some(fit);
                break;
            }
            Err(misfit) if nearest.as_ref().is_none_or(|(_, other)| misfit.progress() > other.progress()) => {
                nearest = Some((schema, misfit));
            }
            Err(_) => {}
        }
    }
    let Some(fit) = best else {
        return Err(nearest.map_or(Reason::NoSchema, |(schema, misfit)| Reason::Misfit {
            schema,
            misfit,
            start,
            is_guess,
        }));
    };
    let body = match bytes {
        Cow::Borrowed(bytes) => Cow::Borrowed(&bytes[fit.start..]),
        Cow::Owned(mut bytes) => Cow::Owned(bytes.split_off(fit.start)),
    };
    Ok(Message {
        writer: fit.writer,
        body,
        id: framing.map(|framing| framing.id),
        is_guess,
        has_unknown_fields: fit.skips_fields,
    })
}
