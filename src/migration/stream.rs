//! Runs a migration over captured messages, one at a time and in their order.

use foldhash::HashMap;

use super::Migration;
use crate::base::error::Result;
use crate::base::{Both, SchemaId, Value};
use crate::formats::codec::{LossKind, Resolver};
use crate::formats::{Format, Schema};
use crate::messages::{Captures, Entry, Identified, Message, Place, Record, Registered, SchemaName, Store, Writers};

pub(crate) struct Migrated<'a> {
    pub(crate) record: Record<'a>,
    /// The new message, with no prefix. `None` for a tombstone.
    pub(crate) body: Option<Vec<u8>>,
    /// That of the old message.
    pub(crate) id: Option<SchemaId>,
}

/// Messages that were not transformed.
pub(crate) struct Miss {
    pub(crate) place: Place,
    /// More than 1 for damage that hides several.
    pub(crate) messages: usize,
    pub(crate) reason: String,
    /// It is no message of the old schema, so the steps are not to blame.
    pub(crate) is_unreadable: bool,
}

pub(crate) type Outcome<'a> = std::result::Result<Migrated<'a>, Miss>;

/// What the user should know about the captures, one line each.
#[derive(Default)]
pub(crate) struct Remarks {
    pub(crate) notes: Vec<String>,
    /// Some messages were read as the old schema, though their ids give reason to doubt it.
    pub(crate) doubt: Option<String>,
}

/// How the messages of one writer get into the migration.
enum Entrance<'a> {
    Direct,
    /// Another version wrote them, so the old schema reads them first.
    Resolved(Box<dyn Resolver + 'a>),
    /// The new schema wrote them.
    Done,
    Closed(String),
}

impl Migration<'_> {
    pub(crate) fn stream(
        &self,
        captures: &Captures,
        registry: Option<&dyn Registered>,
        visit: &mut dyn FnMut(Outcome<'_>) -> Result<()>,
    ) -> Result<Remarks> {
        let store = Store::default();
        let known = [(SchemaName::of_file(self.old.label.clone()), self.old.schema)];
        let mut writers = Writers::new(&store, captures, registry, known);
        if let Some(name) = self.old.codec.type_name().filter(|_| self.old.format() != Format::Json) {
            writers.set_default_type(&name);
        }
        writers.take_examples();
        let (mut entrances, mut guessed_ids) = (HashMap::default(), Vec::new());
        let notes = captures.read(&mut |entry| {
            let miss = |place: &Place, reason, is_unreadable| Miss {
                place: place.clone(),
                messages: entry.messages(),
                reason,
                is_unreadable,
            };
            let record = match &entry {
                Entry::Record(record) => *record,
                Entry::Damaged(damage) => {
                    return visit(Err(miss(damage.place, format!("the capture is damaged: {}", damage.reason), true)));
                }
            };
            visit(match writers.identify(&record)? {
                Identified::Tombstone => Ok(Migrated { record, body: None, id: None }),
                Identified::Undecodable(cause) => {
                    Err(miss(record.place, writers.diagnose(&record, &cause).message, true))
                }
                Identified::Message(message) => {
                    if message.is_guess && guessed_ids.len() < 2 && !guessed_ids.contains(&message.id) {
                        guessed_ids.push(message.id);
                    }
                    let entrance = entrances
                        .entry(message.writer)
                        .or_insert_with(|| self.entrance(&writers, &message));
                    let body = match self.read(entrance, &message) {
                        Ok(Some(value)) => self
                            .transform(&value)
                            .map_err(|failure| miss(record.place, failure.to_string(), false)),
                        Ok(None) => Ok(message.body.to_vec()),
                        Err(reason) => Err(miss(record.place, reason, true)),
                    };
                    body.map(|body| Migrated { record, body: Some(body), id: message.id })
                }
            })
        })?;
        let label = &self.old.label;
        let doubt = match (registry, guessed_ids.iter().flatten().next()) {
            (Some(_), Some(id)) => Some(format!(
                "the registry lacks the id {id}, so it is a guess that {label} wrote those messages; check their values"
            )),
            (None, _) if guessed_ids.len() > 1 => Some(format!(
                "the messages have several schema ids, and all were read as {label}; `--snapshot` or `--registry` tells them apart"
            )),
            _ => None,
        };
        Ok(Remarks { notes, doubt })
    }

    fn entrance<'w>(&'w self, writers: &Writers<'w>, message: &Message<'_>) -> Entrance<'w> {
        let writer = writers.writer(message.writer);
        let (name, canonical) = (writer.codec.type_name(), writer.schema.canonical());
        let has_type = |wanted: Option<String>| writer.schema.format() != Format::Protobuf || name == wanted;
        if canonical == self.old.schema.canonical() && has_type(self.old.codec.type_name()) {
            return Entrance::Direct;
        }
        if canonical == self.new.schema.canonical() && has_type(self.new.codec.type_name()) {
            return Entrance::Done;
        }
        if !has_type(self.old.codec.type_name()) {
            return Entrance::Closed(format!(
                "it is a `{}`, which this migration is not for; `from_type` names the type",
                name.unwrap_or_default()
            ));
        }
        match Schema::resolver(Both { reader: self.old.schema, writer: writer.schema }, writer.message_type.as_root()) {
            Ok(resolver) => Entrance::Resolved(resolver),
            Err(why) => Entrance::Closed(format!("{} wrote it, and {why}", writer.name)),
        }
    }

    /// `None` for a message that is a new one already.
    fn read(&self, entrance: &Entrance<'_>, message: &Message<'_>) -> std::result::Result<Option<Value>, String> {
        let label = &self.old.label;
        match entrance {
            Entrance::Done => Ok(None),
            Entrance::Closed(reason) => Err(reason.clone()),
            _ if message.has_unknown_fields => {
                Err("it has fields that its schema lacks, which would be lost".to_owned())
            }
            Entrance::Direct => self
                .old
                .codec
                .decode(&message.body)
                .map(|decoded| Some(decoded.value))
                .map_err(|error| error.to_string()),
            Entrance::Resolved(resolver) => {
                let reading = resolver.read(&message.body).map_err(|error| error.to_string())?;
                match (reading.losses.iter().find(|loss| loss.kind > LossKind::Defaulted), reading.value) {
                    (None, Some(value)) => Ok(Some(value)),
                    (loss, _) => {
                        let field = loss.map(|loss| loss.path.data_path()).unwrap_or_default();
                        Err(format!(
                            "another version wrote it, and {label} does not keep {}",
                            super::place::called(&field)
                        ))
                    }
                }
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) migrated: usize,
    pub(crate) tombstones: usize,
    pub(crate) failed: usize,
    pub(crate) unreadable: usize,
    pub(crate) first_failed: Option<Miss>,
    pub(crate) first_unreadable: Option<Miss>,
    pub(crate) remarks: Remarks,
}

impl Tally {
    /// `Ok(false)` is a tombstone.
    pub(crate) fn count(&mut self, outcome: std::result::Result<bool, Miss>) {
        match outcome {
            Ok(true) => self.migrated += 1,
            Ok(false) => self.tombstones += 1,
            Err(miss) if miss.is_unreadable => {
                self.unreadable += miss.messages;
                self.first_unreadable.get_or_insert(miss);
            }
            Err(miss) => {
                self.failed += miss.messages;
                self.first_failed.get_or_insert(miss);
            }
        }
    }

    pub(crate) fn misses(&self) -> usize {
        self.failed + self.unreadable
    }
}
