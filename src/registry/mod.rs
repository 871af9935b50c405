//! The only code that touches the network: three clients behind one trait, and `pull` and `publish` on top of it.

mod address;
mod confluent;
mod environment;
mod glue;
mod http;
mod publish;
mod pull;
mod rocketmq;
pub(crate) mod snapshot;

use self::address::Address;
pub(crate) use self::http::Options;
pub(crate) use self::publish::{Publication, Step};
use crate::base::error::{Error, Result};
use crate::base::mode::Mode;
use crate::formats::Format;
use crate::registry::snapshot::{Kind, Reference, Subject, Version};

/// One registry's protocol.
trait Client: Sync {
    /// Every live subject.
    fn names(&self) -> Result<Vec<String>>;

    /// Those of the `guesses` that may be registered. One listing saves a request for each that is not.
    fn narrow(&self, guesses: Vec<String>) -> Result<Vec<String>> {
        let names: foldhash::HashSet<String> = self.names()?.into_iter().collect();
        Ok(guesses.into_iter().filter(|guess| names.contains(guess)).collect())
    }

    /// The subject's settings and live versions; `None` if it has no live version.
    fn subject(&self, name: &str) -> Result<Option<Subject>>;

    /// The version that a stored schema refers to, even if it is soft-deleted.
    fn referenced(&self, reference: &Reference) -> Result<Version> {
        Err(Error::registry(format!("this registry cannot resolve the reference `{}`", reference.name)))
    }

    /// Fails if the registry is known to refuse `draft`, whatever its compatibility. Writes nothing.
    fn admit(&self, draft: &Draft) -> Result<()>;

    fn register(&self, draft: &Draft, references: &[Reference]) -> Result<Receipt>;
}

/// A version to register.
#[derive(Debug)]
pub(crate) struct Draft {
    pub(crate) subject: String,
    pub(crate) format: Format,
    pub(crate) text: String,
    /// Whether this is the subject's first version.
    pub(crate) creates: bool,
    /// The mode that a created subject gets; `None` leaves it to the registry.
    pub(crate) mode: Option<Mode>,
}

/// Where the registry keeps a version.
#[derive(Clone, Debug)]
pub(crate) struct Receipt {
    pub(crate) id: String,
    pub(crate) version: u64,
}

pub(crate) struct Registry {
    client: Box<dyn Client>,
    pub(crate) kind: Kind,
    /// The address, without credentials.
    pub(crate) label: String,
}

impl Registry {
    /// Reads the credentials. No request is sent yet.
    pub(crate) fn open(address: &str, kind: Option<Kind>, options: &Options) -> Result<Self> {
        let address = Address::parse(address, kind)?;
        let label = address.to_string();
        let (kind, client): (Kind, Box<dyn Client>) = match address {
            Address::Confluent(url) => (Kind::Confluent, Box::new(confluent::Confluent::new(&url, options)?)),
            Address::Glue(place) => (Kind::Glue, Box::new(glue::Glue::new(place, options)?)),
            Address::Rocketmq(url) => (Kind::Rocketmq, Box::new(rocketmq::Rocketmq::new(&url, options)?)),
        };
        Ok(Self { client, kind, label })
    }
}

/// The name that all three protocols give a format.
fn type_name(format: Format) -> &'static str {
    match format {
        Format::Avro => "AVRO",
        Format::Protobuf => "PROTOBUF",
        Format::Json => "JSON",
    }
}

fn format_named(name: &str, subject: &str) -> Result<Format> {
    Format::ALL
        .into_iter()
        .find(|&format| type_name(format).eq_ignore_ascii_case(name))
        .ok_or_else(|| {
            Error::registry(format!("the subject `{subject}` has the schema type `{name}`, which cannot be checked"))
                .help("only Avro, Protobuf and JSON Schema can; name another `subject` in schemaward.toml")
        })
}

fn mode_named(name: &str, subject: &str) -> Result<Mode> {
    name.parse()
        .map_err(|_| Error::registry(format!("the registry gives `{subject}` the unknown mode `{name}`")))
}
