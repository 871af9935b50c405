//! Requests to a Confluent-compatible server.

use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::auth::Auth;
use super::context;
use crate::base::error::Result;
use crate::registry::client::Answer;
use crate::registry::http::{Dialect, Http, Method, Options, Reply, Request};

const MEDIA_TYPE: &str = "application/vnd.schemaregistry.v1+json";
const CREDENTIALS_HELP: &str = "set SCHEMAWARD_REGISTRY_USER and SCHEMAWARD_REGISTRY_PASSWORD, \
    SCHEMAWARD_REGISTRY_TOKEN or SCHEMAWARD_REGISTRY_OAUTH_URL, for an account that has the right to do this";

pub(super) struct Api {
    pub(super) http: Http,
    auth: Auth,
    /// The context that the base URL selects, which the server still writes before names in its answers.
    implied_context: String,
    pub(super) is_apicurio: bool,
}

impl Api {
    pub(super) fn new(url: &Url, options: &Options) -> Result<Self> {
        let http = Http::new(url, options, Dialect::new(CREDENTIALS_HELP))?;
        let auth = Auth::from_environment(url, &http, options)?;
        let is_apicurio = url.path().contains("/apis/ccompat/");
        Ok(Self { http, auth, implied_context: context::implied_by(url), is_apicurio })
    }

    pub(super) fn send(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Reply> {
        let mut headers = self.auth.headers(&self.http)?;
        headers.push(("accept", format!("{MEDIA_TYPE}, application/json")));
        if body.is_some() {
            headers.push(("content-type", MEDIA_TYPE.to_owned()));
        }
        self.http
            .send(&Request { method, path: path.to_owned(), headers, body: body.map(Value::to_string) })
    }

    pub(super) fn get(&self, path: &str) -> Result<Reply> {
        self.send(Method::GET, path, None)
    }

    /// Any 404 is "absent".
    pub(super) fn ask<T: DeserializeOwned>(&self, path: &str) -> Result<Answer<T>> {
        let reply = self.get(path)?;
        match reply.status {
            404 => Ok(Answer::Absent),
            403 => Ok(Answer::Denied(self.http.refusal(&reply))),
            _ => self.http.read(&reply).map(Answer::Found),
        }
    }

    /// `None` for any 404.
    pub(super) fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        match self.ask(path)? {
            Answer::Found(value) => Ok(Some(value)),
            Answer::Absent => Ok(None),
            Answer::Denied(denial) => Err(denial),
        }
    }

    /// A name from one of the server's answers, as it is written in requests.
    pub(super) fn local<'a>(&self, subject: &'a str) -> &'a str {
        subject.strip_prefix(&self.implied_context).unwrap_or(subject)
    }

    pub(super) fn selects_context(&self) -> bool {
        !self.implied_context.is_empty()
    }
}
