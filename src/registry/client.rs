//! What each registry's protocol provides.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::snapshot::{Metadata, Reference, Subject, Version};
use crate::base::SchemaId;
use crate::base::error::{Error, Result};
use crate::base::mode::Mode;
use crate::formats::Format;

pub(super) trait Client: Send + Sync {
    fn list(&self, with_deleted: bool) -> Result<Listing>;

    /// Whether one listing is the better way to rule out guessed names than a request for each.
    fn prefers_listing(&self) -> bool {
        true
    }

    /// The subject's settings and live versions. It is absent if it has no live version.
    fn subject(&self, name: &str) -> Result<Answer<Subject>>;

    /// The subject's soft-deleted versions, given its `live` ones.
    fn deleted_versions(&self, _name: &str, _live: &[Version]) -> Result<Vec<Version>> {
        Ok(Vec::new())
    }

    /// The version that a stored schema refers to, even if it is soft-deleted.
    fn referenced(&self, _reference: &Reference) -> Result<Option<Version>> {
        Ok(None)
    }

    /// The schema with this id, and its subject if the registry tells.
    fn by_id(&self, id: &SchemaId) -> Result<Option<(Option<String>, Version)>>;

    /// `name` less the part that says in which of the registry's name spaces it lies.
    fn unqualified<'a>(&self, name: &'a str) -> &'a str {
        name
    }

    /// What the registry has where no subject was found, such as its contexts. It is only advice, so it cannot fail.
    fn hint(&self) -> Option<String>;

    /// Fails if the registry is known to refuse `draft`, whatever its compatibility. Writes nothing.
    fn admit(&self, draft: &Draft) -> Result<Option<FirstMode>>;

    fn register(&self, draft: &Draft, references: &[Reference]) -> Result<Receipt>;
}

/// The names of a registry's subjects.
pub(super) enum Listing {
    Whole(BTreeSet<String>),
    /// The server may have left some out.
    Partial(BTreeSet<String>),
    Denied(Error),
}

/// The answer to a request for one thing. "Denied" must never be taken for "absent".
pub(super) enum Answer<T> {
    Found(T),
    Absent,
    Denied(Error),
}

/// A version to register.
#[derive(Debug)]
pub(crate) struct Draft {
    pub(crate) subject: String,
    pub(crate) format: Format,
    pub(crate) text: String,
    /// Whether this is the subject's first version.
    pub(crate) creates: bool,
    /// The mode that a created subject should get; `None` leaves it to the registry.
    pub(crate) mode: Option<Mode>,
    pub(crate) metadata: Metadata,
    /// Confluent's `ruleSet`.
    pub(crate) rule_set: Option<Map<String, Value>>,
}

/// The mode of a new subject whose draft asks for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FirstMode {
    /// The mode that was asked for.
    AsAsked(Mode),
    /// Another mode, which the registry's operator has set.
    Kept(Mode),
    /// The account may not read the mode, so it is left alone.
    Unknown,
}

/// Where the registry keeps a version.
#[derive(Clone, Debug)]
pub(crate) struct Receipt {
    pub(crate) id: String,
    pub(crate) version: u64,
    pub(crate) mode: Option<FirstMode>,
    /// The draft has metadata, and the stored version has none of it.
    pub(crate) dropped_metadata: bool,
}

/// The name that all three protocols give a format.
pub(super) fn type_name(format: Format) -> &'static str {
    match format {
        Format::Avro => "AVRO",
        Format::Protobuf => "PROTOBUF",
        Format::Json => "JSON",
    }
}

pub(super) fn format_named(name: &str, subject: &str) -> Result<Format> {
    Format::ALL
        .into_iter()
        .find(|&format| type_name(format).eq_ignore_ascii_case(name))
        .ok_or_else(|| {
            Error::registry(format!("the subject `{subject}` has the schema type `{name}`, which cannot be checked"))
                .help("only Avro, Protobuf and JSON Schema can; name another `subject` in schemaward.toml")
        })
}

pub(super) fn mode_named(name: &str, subject: &str) -> Result<Mode> {
    name.parse()
        .map_err(|_| Error::registry(format!("the registry gives `{subject}` the unknown mode `{name}`")))
}
