//! Which schema wrote a message: the one that its id names, else its container file's, else a guess.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::diagnose::{self, Diagnosis, Reason, Suspects};
use super::fitting::{Message, best_fit, fit_any_framing, fit_example};
use super::library::{Library, Registered, SchemaKey, SchemaName, Store, Writer, WriterKey};
use super::prefix::{Framing, Framings};
use super::type_mark::MessageType;
use super::votes::{Guess, Votes};
use super::{Captures, Entry, Origin, Record};
use crate::base::error::Result;
use crate::base::{SchemaId, limits};
use crate::formats::{Format, Schema};

const GUESSES_SHOWN: usize = 5;
/// How many messages of one id are tried on every schema of a repository.
const SEARCH_VOTES: usize = 1_000;

/// Loads the versions of many subjects, newest first.
pub(crate) type Search<'a> = &'a dyn Fn() -> Vec<(SchemaName, Schema)>;

pub(crate) struct Writers<'a> {
    captures: &'a Captures,
    library: Library<'a>,
    /// Newest first.
    known: Vec<SchemaKey>,
    /// Fills `known` when the first message needs it.
    search: Option<Search<'a>>,
    is_searching: bool,
    takes_examples: bool,
    last_resort: Option<SchemaKey>,
    /// Made when the first guess is needed.
    survey: Option<HashMap<SchemaId, Option<Guess>>>,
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

pub(crate) struct Miss(Reason);

impl Miss {
    pub(crate) fn is_of_example(&self) -> bool {
        matches!(self.0, Reason::Example { .. })
    }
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
            search: None,
            is_searching: false,
            takes_examples: false,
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

    /// For a user who named no schema.
    pub(crate) fn set_search(&mut self, search: Search<'a>) {
        (self.search, self.is_searching) = (Some(search), true);
    }

    /// Takes JSON text for the Avro or Protobuf message that it spells out, and not for a stray message.
    pub(crate) fn take_examples(&mut self) {
        self.takes_examples = true;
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
        let settled = match record.origin {
            Origin::Container(schema) => Some(self.in_container(schema, payload)),
            Origin::JsonText if self.takes_examples => self.as_example(payload),
            _ => None,
        };
        let outcome = match settled {
            Some(outcome) => outcome,
            None => self.on_wire(&Framings::of_record(record, self.captures.part, payload), payload)?,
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

    /// `None` where JSON is the subject's own format, or was.
    fn as_example<'m>(&mut self, payload: &[u8]) -> Option<Result<Message<'m>, Reason>> {
        let schemas = || self.known.iter().copied().chain(self.last_resort);
        if schemas().any(|schema| self.library.format(schema) == Format::Json) {
            return None;
        }
        fit_example(&mut self.library, schemas(), payload)
    }

    fn on_wire<'m>(&mut self, framings: &Framings<'m>, payload: &'m [u8]) -> Result<Result<Message<'m>, Reason>> {
        for framing in framings.iter() {
            let registered = self.library.registered(framing.id)?;
            if !registered.is_empty() {
                return Ok(best_fit(&mut self.library, &registered, Some(framing), payload, false));
            }
        }
        if let Some(search) = self.search.take() {
            self.known = self.library.keep(search());
        }
        let guess = match &framings.likely {
            Some(framing) => self.guess(framing, payload)?,
            None => None,
        };
        let likely = framings.likely.as_ref();
        let outcome = match guess {
            Some(Guess::Version(schema)) => best_fit(&mut self.library, &[schema], likely, payload, true),
            Some(Guess::NoPrefix) => best_fit(&mut self.library, &self.known, None, payload, true),
            None if self.is_searching => Err(Reason::NoSchema),
            None => fit_any_framing(&mut self.library, &self.known, framings, payload),
        };
        Ok(outcome.or_else(|reason| {
            best_fit(&mut self.library, self.last_resort.as_slice(), likely, payload, true).map_err(|_| reason)
        }))
    }

    fn guess(&mut self, framing: &Framing<'_>, payload: &[u8]) -> Result<Option<Guess>> {
        if self.survey.is_none() {
            let can_survey = !self.known.is_empty() && !self.captures.has_pipe();
            self.survey = Some(if can_survey { self.take_survey()? } else { HashMap::default() });
        }
        let surveyed = self.survey.as_ref().and_then(|survey| survey.get(&framing.id)).copied();
        if surveyed.is_some() || !self.is_searching {
            return Ok(surveyed.flatten());
        }
        let mut votes = Votes::new(&self.known);
        votes.cast(&mut self.library, &self.known, framing, payload);
        Ok(votes.sole_winner(&self.library, &self.known))
    }

    /// Reads the captures once more from the start, and tries every known version on every message that has an id.
    fn take_survey(&mut self) -> Result<HashMap<SchemaId, Option<Guess>>> {
        let Self { captures, library, known, is_searching, .. } = self;
        let mut votes = HashMap::<SchemaId, Votes>::default();
        captures.read(&mut |entry| {
            let Entry::Record(record @ Record { origin: Origin::Wire | Origin::Stripped { .. }, .. }) = entry else {
                return Ok(());
            };
            let Some(payload) = record.part(captures.part) else { return Ok(()) };
            let Some(framing) = Framings::of_record(&record, captures.part, payload).likely else { return Ok(()) };
            if votes.len() < limits::SCHEMA_IDS || votes.contains_key(&framing.id) {
                let of_id = votes.entry(framing.id).or_insert_with(|| Votes::new(known));
                if !*is_searching || of_id.messages < SEARCH_VOTES {
                    of_id.cast(library, known, &framing, payload);
                }
            }
            Ok(())
        })?;
        let winner = |votes: Votes| {
            if *is_searching {
                votes.sole_winner(library, known)
            } else {
                votes.winner(known)
            }
        };
        Ok(votes.into_iter().map(|(id, votes)| (id, winner(votes))).collect())
    }
}
