//! Who the consumers of one world are: those in its configs, and the receivers in its AsyncAPI documents.

use crate::base::error::Result;
use crate::formats::asyncapi::Role;
use crate::project::config::{Consumer, Declaration};
use crate::project::{Directory, Subject, World, receivers};

pub(crate) struct Contract {
    pub(crate) consumer: Consumer,
    /// The error says why no subject answers to the name.
    pub(crate) subject: Result<Subject>,
    /// An AsyncAPI document implies it, and no config declares it.
    pub(crate) is_inferred: bool,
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
        }
    });
    contracts.collect()
}

pub(crate) fn inferred(world: &World) -> Vec<Contract> {
    let contract = |(consumer, subject)| Contract { consumer, subject: Ok(subject), is_inferred: true };
    receivers(&world.applications()).into_iter().map(contract).collect()
}

/// Whether the document of an earlier receiver still has it receive that message.
pub(super) fn still_receives(receiver: &Consumer, world: &World) -> bool {
    let Declaration::Schema { file, member } = &receiver.declaration else { return false };
    let operations = world
        .application(&file.value)
        .into_iter()
        .flat_map(|application| application.operations);
    let mut received = operations
        .filter(|operation| operation.role == Role::Receives)
        .flat_map(|operation| operation.payloads);
    received.any(|(_, payload)| payload.member == *member)
}
