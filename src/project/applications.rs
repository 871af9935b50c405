//! The applications that AsyncAPI documents describe, and which of them reads what another one sends.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::config::{Consumer, Declaration, Located};
use super::subject::Subject;
use super::world::World;
use crate::base::{Location, RelPath, parallel};
use crate::formats::Format;
use crate::formats::asyncapi::{self, Kind, Role};
use crate::vfs::possible_formats;

/// Beyond so many pairs of messages without a namesake on one topic, none is tried.
const GUESSES: usize = 256;

pub(crate) struct Application {
    pub(crate) name: String,
    pub(crate) path: RelPath,
    pub(crate) operations: Vec<Operation>,
    /// False if it does not parse or is of another version, so that its operations are unknown.
    pub(crate) is_read: bool,
}

/// One message that an application receives, and a payload that another sends on that topic.
pub(crate) struct Receiver {
    pub(crate) consumer: Consumer,
    pub(crate) sent: Subject,
    /// The names do not show that the two are one message.
    pub(crate) is_guess: bool,
}

pub(crate) struct Operation {
    pub(crate) topic: String,
    has_address: bool,
    /// After `flip-direction`.
    pub(crate) role: Role,
    /// The word of the document that the role is inferred from.
    pub(crate) keyword: &'static str,
    pub(crate) is_flipped: bool,
    pub(crate) at: Location,
    /// Each with its message's name.
    pub(crate) payloads: Vec<(String, Subject)>,
}

impl Application {
    /// Whether it has other topics, and nothing to do with this one.
    pub(crate) fn has_left(&self, topic: &str) -> bool {
        !self.operations.is_empty() && self.operations.iter().all(|operation| operation.topic != topic)
    }
}

impl World {
    /// Sorted by path. It reads every JSON and YAML file.
    pub(crate) fn applications(&self) -> Vec<Application> {
        let paths =
            self.schema_paths(|path| possible_formats(path).contains(&Format::Json) || self.settings(path).named);
        parallel::map_quick(paths, |path| self.application(&path))
            .into_iter()
            .flatten()
            .collect()
    }

    pub(crate) fn application(&self, path: &RelPath) -> Option<Application> {
        let source = self.tree.storage.peek(self.tree.file(path)?).as_ref().ok()?;
        if asyncapi::kind_of(source) != Some(Kind::Document) {
            return None;
        }
        let subjects = self.classify(path, None).ok()?;
        let first = subjects.first().filter(|first| !self.is_double(first))?;
        let is_flipped = first.settings.keys.flip_direction.as_ref().is_some_and(|flip| flip.value);
        let api = self.api(path, source);
        let operations = api.operations.iter().map(|operation| Operation {
            topic: operation.topic.clone(),
            has_address: operation.has_address,
            role: if is_flipped { operation.role.other() } else { operation.role },
            keyword: operation.keyword,
            is_flipped,
            at: source.at(operation.span),
            payloads: operation
                .payloads
                .iter()
                .filter_map(|&position| Some((api.payloads[position].message.clone(), subjects.get(position)?.clone())))
                .collect(),
        });
        let name = api.title.clone().unwrap_or_else(|| path.to_string());
        Some(Application {
            name,
            path: path.clone(),
            operations: operations.collect(),
            is_read: first.member.is_some(),
        })
    }
}

/// Where a topic carries several messages, they pair by name.
pub(crate) fn receivers(applications: &[Application]) -> Vec<Receiver> {
    let mut sent = BTreeMap::<&str, BTreeMap<&RelPath, Vec<&(String, Subject)>>>::new();
    let mut received = BTreeMap::<(&str, &RelPath), Vec<_>>::new();
    for application in applications {
        for operation in application.operations.iter().filter(|operation| operation.has_address) {
            let (topic, payloads) = (operation.topic.as_str(), operation.payloads.iter());
            match operation.role {
                Role::Sends => sent
                    .entry(topic)
                    .or_default()
                    .entry(&application.path)
                    .or_default()
                    .extend(payloads),
                Role::Receives => received
                    .entry((topic, &application.path))
                    .or_default()
                    .extend(payloads.map(|payload| (application, operation, payload))),
            }
        }
    }
    let mut receivers = Vec::new();
    for ((topic, path), mut readers) in received {
        let mut seen = HashSet::default();
        readers.retain(|(.., (_, reader))| seen.insert(reader.key()));
        let senders = || sent.get(topic).into_iter().flatten().filter(|(sender, _)| **sender != path);
        let wanted: HashSet<String> = readers.iter().map(|(.., (name, _))| name.to_lowercase()).collect();
        let offered: HashSet<String> = senders()
            .flat_map(|(_, payloads)| payloads)
            .map(|(name, _)| name.to_lowercase())
            .collect();
        for (_, payloads) in senders() {
            let by_name: HashMap<String, &Subject> = payloads
                .iter()
                .rev()
                .map(|(name, writer)| (name.to_lowercase(), writer))
                .collect();
            let mut unclaimed: Vec<&Subject> = by_name
                .iter()
                .filter(|(name, _)| !wanted.contains(*name))
                .map(|(_, writer)| *writer)
                .collect();
            unclaimed.sort_by_key(|writer| writer.key());
            let is_sole = readers.len() == 1 && by_name.len() == 1;
            for (application, operation, (message, reader)) in &readers {
                let name = message.to_lowercase();
                let (writers, is_guess) = match (by_name.get(&name), offered.contains(&name)) {
                    (Some(namesake), _) => (std::slice::from_ref(namesake), false),
                    (None, is_offered) if is_sole => (&unclaimed[..], is_offered),
                    (None, false) if readers.len() * unclaimed.len() <= GUESSES => (&unclaimed[..], true),
                    (None, _) => continue,
                };
                let identity = if readers.len() == 1 { topic.to_owned() } else { format!("{topic}/{message}") };
                let consumer = receiver(application, operation, identity, reader);
                let pair = |&sent: &&Subject| Receiver { consumer: consumer.clone(), sent: sent.clone(), is_guess };
                receivers.extend(writers.iter().map(pair));
            }
        }
    }
    receivers
}

fn receiver(application: &Application, operation: &Operation, subject: String, reader: &Subject) -> Consumer {
    let at = &operation.at;
    Consumer {
        name: Located { value: application.name.clone(), at: at.clone() },
        subject: Located { value: subject, at: at.clone() },
        declaration: Declaration::Schema {
            file: Located { value: reader.path.clone(), at: at.clone() },
            member: reader.member.clone(),
        },
        values: Vec::new(),
    }
}
