//! The applications that AsyncAPI documents describe, and which of them reads what another one sends.

use std::collections::BTreeMap;

use super::config::{Consumer, Declaration, Located};
use super::subject::Subject;
use super::world::World;
use crate::base::{Location, RelPath, parallel};
use crate::formats::Format;
use crate::formats::asyncapi::{self, Kind, Role};
use crate::vfs::possible_formats;

pub(crate) struct Application {
    pub(crate) name: String,
    pub(crate) path: RelPath,
    pub(crate) operations: Vec<Operation>,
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
        Some(Application { name, path: path.clone(), operations: operations.collect() })
    }
}

/// Each receiver's message as a consumer, with the payload that another application sends on that topic. Where a
/// topic carries several messages, they pair by name.
pub(crate) fn receivers(applications: &[Application]) -> Vec<(Consumer, Subject)> {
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
    let mut consumers = Vec::new();
    for ((topic, path), mut readers) in received {
        readers.dedup_by_key(|(.., (_, reader))| reader.key());
        for (_, payloads) in sent.get(topic).into_iter().flatten().filter(|(sender, _)| **sender != path) {
            let is_sole = readers.len() == 1 && payloads.iter().all(|(_, writer)| writer.key() == payloads[0].1.key());
            for (application, operation, (message, reader)) in &readers {
                if let Some((_, writer)) =
                    payloads.iter().find(|(name, _)| is_sole || name.eq_ignore_ascii_case(message))
                {
                    let identity = if readers.len() == 1 { topic.to_owned() } else { format!("{topic}/{message}") };
                    consumers.push((receiver(application, operation, identity, reader), writer.clone()));
                }
            }
        }
    }
    consumers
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
