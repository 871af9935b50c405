//! What is known of a subject's consumers once they are judged.

use crate::base::{Both, Name};
use crate::formats::pact::Allowed;
use crate::project::config::Consumer;

#[derive(Clone)]
pub(crate) struct ConsumerReport {
    pub(crate) name: String,
    /// The fields that it breaks on. The empty name stands for the whole message.
    pub(crate) broken_fields: Vec<String>,
}

pub(super) struct JudgedConsumer {
    pub(super) report: ConsumerReport,
    pub(super) consumer: Consumer,
    pub(super) watched: Vec<Watched>,
}

/// A field whose values only messages can show.
pub(super) struct Watched {
    pub(super) field: Both<Vec<Name>>,
    pub(super) allowed: Allowed,
}

impl ConsumerReport {
    pub(crate) fn is_affected(&self) -> bool {
        !self.broken_fields.is_empty()
    }
}

impl JudgedConsumer {
    pub(super) fn new(consumer: &Consumer, broken_fields: Vec<String>) -> Self {
        let report = ConsumerReport { name: consumer.name.value.clone(), broken_fields };
        Self { report, consumer: consumer.clone(), watched: Vec::new() }
    }
}
