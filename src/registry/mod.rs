//! The only code that touches the network: three clients behind one trait, and the snapshot that they fill.

mod address;
mod aws;
mod client;
mod confluent;
mod glue;
mod http;
mod pull;
mod rocketmq;
pub(crate) mod snapshot;

use self::address::Address;
use self::client::Client;
pub(crate) use self::client::{Draft, FirstMode, Receipt};
pub(crate) use self::confluent::context::prefix as context_of;
pub(crate) use self::http::Options;
pub(crate) use self::pull::Wanted;
use self::snapshot::{Kind, Reference, Snapshot, Version};
use crate::base::SchemaId;
use crate::base::error::{Error, Result};

pub(crate) struct Registry {
    client: Box<dyn Client>,
    pub(crate) kind: Kind,
    /// The address, without credentials.
    pub(crate) label: String,
}

/// A schema that was asked for by its id.
pub(crate) struct Fetched {
    /// `None` if the registry does not tell. The version's number then means nothing.
    pub(crate) subject: Option<String>,
    pub(crate) version: Version,
    /// Holds all that it refers to.
    pub(crate) references: Snapshot,
}

impl Registry {
    /// Reads the credentials, which for an AWS role takes a request. The registry is not asked yet.
    pub(crate) fn open(address: &str, kind: Option<Kind>, options: &Options) -> Result<Self> {
        Ok(match Address::parse(address, kind)? {
            Address::Confluent(url) => Self {
                client: Box::new(confluent::Confluent::new(&url, options)?),
                kind: Kind::Confluent,
                label: address::label(&url),
            },
            Address::Glue(place) => {
                let glue = glue::Glue::new(place, options)?;
                Self { label: glue.label(), client: Box::new(glue), kind: Kind::Glue }
            }
            Address::Rocketmq(url) => Self {
                client: Box::new(rocketmq::Rocketmq::new(&url, options)?),
                kind: Kind::Rocketmq,
                label: address::label(&url),
            },
        })
    }

    /// `progress` is told that one more of so many subjects has been read.
    pub(crate) fn pull(&self, wanted: &Wanted, progress: &(dyn Fn(usize) + Sync)) -> Result<Snapshot> {
        pull::snapshot(&*self.client, self.kind, wanted, progress)
    }

    /// The schema with this id, soft-deleted or not.
    pub(crate) fn fetch(&self, id: &SchemaId) -> Result<Option<Fetched>> {
        let Some((subject, version)) = self.client.by_id(id)? else { return Ok(None) };
        let mut references = Snapshot::new(self.kind, false);
        if let Some(missing) = pull::add_references(&*self.client, &mut references, version.references.clone())? {
            return Err(pull::dangling(&missing));
        }
        Ok(Some(Fetched { subject, version, references }))
    }

    /// Fails if a draft is known to be refused, whatever its compatibility. Writes nothing.
    /// For each draft it gives the mode that its subject would start with, if the draft asks for one.
    pub(crate) fn admit(&self, drafts: &[&Draft]) -> Result<Vec<Option<FirstMode>>> {
        pull::each(drafts, |draft| self.client.admit(draft))
    }

    pub(crate) fn register(&self, draft: &Draft, references: &[Reference]) -> Result<Receipt> {
        self.client.register(draft, references).map_err(|error| Error {
            message: format!("cannot register `{}`: {error}", draft.subject),
            help: error
                .help
                .or_else(|| Some("remove the cause and publish again; what is done stays".to_owned())),
            ..error
        })
    }
}
