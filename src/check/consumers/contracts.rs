//! Who the consumers of one world are: those in its configs, and the receivers in its AsyncAPI documents.

use foldhash::HashMap;

use crate::base::error::Result;
use crate::formats::asyncapi::Role;
use crate::project::config::{Consumer, Declaration};
use crate::project::{Application, Directory, Receiver, Subject, SubjectKey, World, receivers};

pub(crate) struct Contract {
    pub(crate) consumer: Consumer,
    /// The error says why no subject answers to the name.
    pub(crate) subject: Result<Subject>,
    /// An AsyncAPI document implies it, and no config declares it.
    pub(crate) is_inferred: bool,
    /// It is inferred, and holds only if the receiver could read this payload before the change.
    pub(crate) is_guess: bool,
}

impl Contract {
    /// A receiver's own payload.
    pub(crate) fn copy(&self) -> Option<SubjectKey> {
        match &self.consumer.declaration {
            Declaration::Schema { file, member } if self.is_inferred => Some((file.value.clone(), member.clone())),
            _ => None,
        }
    }
}

pub(crate) fn declared(world: &World) -> Vec<Contract> {
    let configs = world.configs.with_consumers();
    if configs.is_empty() {
        return Vec::new();
    }
    let consumers = || {
        configs
            .iter()
            .flat_map(|config| config.consumers.iter().map(move |consumer| (config, consumer)))
    };
    let names: Vec<&str> = consumers().map(|(_, consumer)| consumer.subject.value.as_str()).collect();
    let directory = Directory::for_names(world, &names);
    let contracts = consumers().map(|(config, consumer)| {
        let name = &consumer.subject;
        let subject = directory
            .find(&name.value, &config.folder)
            .and_then(|subject| subject.cloned().ok_or_else(|| directory.unknown(&name.value)));
        Contract {
            consumer: consumer.clone(),
            subject: subject.map_err(|error| error.at(name.at.clone())),
            is_inferred: false,
            is_guess: false,
        }
    });
    contracts.collect()
}

pub(crate) fn inferred(applications: &[Application]) -> Vec<Contract> {
    let contract =
        |Receiver { consumer, sent, is_guess }| Contract { consumer, subject: Ok(sent), is_inferred: true, is_guess };
    receivers(applications).into_iter().map(contract).collect()
}

/// The topic on which each payload is received.
pub(super) fn received(applications: &[Application]) -> HashMap<SubjectKey, &str> {
    let operations = applications.iter().flat_map(|application| &application.operations);
    operations
        .filter(|operation| operation.role == Role::Receives)
        .flat_map(|operation| {
            operation
                .payloads
                .iter()
                .map(|(_, payload)| (payload.key(), operation.topic.as_str()))
        })
        .collect()
}
