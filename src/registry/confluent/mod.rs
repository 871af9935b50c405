//! The Confluent REST API, kept to the routes that Karapace, Redpanda and Apicurio answer in the same way.

mod api;
mod auth;
pub(super) mod context;
mod ids;
mod register;
mod settings;
mod variables;
mod versions;

use std::collections::BTreeSet;

use url::Url;

use self::api::Api;
use super::client::{Answer, Client, Draft, FirstMode, Listing, Receipt};
use super::http::Options;
use super::snapshot::{Reference, Subject, Version};
use crate::base::SchemaId;
use crate::base::error::{Error, Result};
use crate::base::{limits, listed};

const PAGE_SIZE: usize = 1000;
/// A server's limit on a list is a round number, such as Apicurio's 1,000.
const ROUND_NUMBER: usize = 100;

pub(super) struct Confluent {
    api: Api,
}

impl Confluent {
    pub(super) fn new(url: &Url, options: &Options) -> Result<Self> {
        Ok(Self { api: Api::new(url, options)? })
    }
}

impl Client for Confluent {
    /// Pages are read until one is empty. Karapace ignores paging and gives everything; Apicurio before 3.2 ignores
    /// it and stops at its limit. Only the list's length tells those two apart.
    fn list(&self, with_deleted: bool) -> Result<Listing> {
        let (first_page, deleted) = if with_deleted {
            ("/subjects?deleted=true", "&deleted=true")
        } else {
            ("/subjects", "")
        };
        let reply = self.api.get(first_page)?;
        if reply.status == 403 {
            return Ok(Listing::Denied(self.api.http.refusal(&reply)));
        }
        let mut names: BTreeSet<String> = self.api.http.read(&reply)?;
        for _ in 0..limits::REGISTRY_PAGES {
            let known = names.len();
            let reply = self.api.get(&format!("/subjects?offset={known}&limit={PAGE_SIZE}{deleted}"))?;
            let mut is_end = false;
            if !matches!(reply.status, 400 | 404) {
                let page: Vec<String> = self.api.http.read(&reply)?;
                is_end = page.is_empty();
                names.extend(page);
            }
            if names.len() == known {
                let names = names.iter().map(|name| self.api.local(name).to_owned()).collect();
                let may_be_cut = !is_end && known > 0 && known.is_multiple_of(ROUND_NUMBER);
                return Ok(if may_be_cut { Listing::Partial(names) } else { Listing::Whole(names) });
            }
        }
        Err(Error::registry("the registry's list of subjects does not end"))
    }

    fn subject(&self, name: &str) -> Result<Answer<Subject>> {
        let mut config = settings::of_subject(&self.api, name)?;
        let mut alias_of = None;
        if let Answer::Found(settings) = &config
            && let Some(alias) = settings.alias()
        {
            let target = context::qualified(self.api.local(alias), name);
            config = settings::of_subject(&self.api, &target)?;
            alias_of = Some(target);
        }
        let versions = match versions::live(&self.api, alias_of.as_deref().unwrap_or(name))? {
            Answer::Found(versions) => versions,
            Answer::Absent => return Ok(Answer::Absent),
            Answer::Denied(denial) => return Ok(Answer::Denied(denial)),
        };
        let subject = match settings::or_global(&self.api, config)? {
            Some(config) => config.describe(name)?,
            None => Subject { settings_denied: true, ..Subject::default() },
        };
        Ok(Answer::Found(Subject { alias_of, versions, ..subject }))
    }

    fn deleted_versions(&self, name: &str, live: &[Version]) -> Result<Vec<Version>> {
        versions::deleted(&self.api, name, live)
    }

    fn referenced(&self, reference: &Reference) -> Result<Option<Version>> {
        versions::even_if_deleted(&self.api, &reference.subject, reference.version)
    }

    fn by_id(&self, id: &SchemaId) -> Result<Option<(Option<String>, Version)>> {
        ids::find(&self.api, id)
    }

    fn unqualified<'a>(&self, name: &'a str) -> &'a str {
        context::unqualified(name)
    }

    fn hint(&self) -> Option<String> {
        let contexts: Vec<String> = self.api.http.read(&self.api.get("/contexts").ok()?).ok()?;
        let is_telling = contexts.len() > 1 || self.api.selects_context();
        is_telling.then(|| format!("the registry's contexts are {}", listed(&contexts)))
    }

    fn admit(&self, draft: &Draft) -> Result<Option<FirstMode>> {
        register::admit(&self.api, draft)
    }

    fn register(&self, draft: &Draft, references: &[Reference]) -> Result<Receipt> {
        register::register(&self.api, draft, references)
    }
}
