//! Requests to one server: with timeouts, bounded retries and a cap on replies, and with secrets kept out of errors.

mod long_status;
mod proxy;
mod retry;
mod secrets;
mod tls;
mod trust;
mod urls;

use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
pub(super) use ureq::http::Method;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{ConnectProxyConnector, Connector, TcpConnector};
use url::Url;

use self::retry::Retries;
use self::secrets::Secrets;
use self::tls::Tls;
use self::trust::Certificates;
pub(super) use self::urls::{decoded, encoded, web_address, without_credentials};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::shorten;

const MOST_REDIRECTS: usize = 5;
const QUOTED_CHARACTERS: usize = 400;

/// How to reach a server.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// For one request, from looking up the host to the reply's last byte.
    pub(crate) timeout: Duration,
    pub(crate) retries: u32,
    pub(crate) ca: Option<PathBuf>,
    pub(crate) certificate: Option<PathBuf>,
    pub(crate) key: Option<PathBuf>,
}

pub(super) struct Request {
    pub(super) method: Method,
    /// Encoded already, and added to the base URL.
    pub(super) path: String,
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) body: Option<String>,
}

pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) body: String,
    /// The method and URL that were asked, for messages.
    request: String,
    location: Option<String>,
    retry_after: Option<String>,
}

impl Reply {
    pub(super) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Whether the status says that the same request may succeed later.
    pub(super) fn is_transient(&self) -> bool {
        matches!(self.status, 408 | 429 | 500 | 502 | 503 | 504)
    }

    /// A member of the body, if that is a JSON object.
    pub(super) fn member(&self, key: &str) -> Option<Value> {
        serde_json::from_str::<Value>(&self.body).ok()?.get_mut(key).map(Value::take)
    }

    /// The server's own words on a failure.
    fn explanation(&self) -> String {
        let message = ["message", "Message", "error_description", "error"]
            .iter()
            .find_map(|key| self.member(key));
        message.as_ref().and_then(Value::as_str).unwrap_or(&self.body).to_owned()
    }
}

/// What differs between the protocols at this level.
pub(super) struct Dialect {
    pub(super) is_transient: fn(&Reply) -> bool,
    /// What to do about a 401 or 403.
    pub(super) credentials_help: &'static str,
    /// The server sends five-digit statuses.
    pub(super) has_long_statuses: bool,
}

impl Dialect {
    /// Plain HTTP.
    pub(super) fn new(credentials_help: &'static str) -> Self {
        Self { is_transient: Reply::is_transient, credentials_help, has_long_statuses: false }
    }
}

pub(super) struct Http {
    agent: Agent,
    base: Url,
    options: Options,
    dialect: Dialect,
    secrets: Secrets,
}

impl Http {
    pub(super) fn new(url: &Url, options: &Options, dialect: Dialect) -> Result<Self> {
        let secrets = Secrets::default();
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(options.timeout))
            .max_idle_connections_per_host(limits::PARALLEL_REQUESTS)
            .user_agent(concat!("schemaward/", env!("CARGO_PKG_VERSION")))
            .proxy(proxy::for_url(url, &secrets)?)
            .build();
        let certificates =
            Certificates::read(options.ca.as_deref(), options.certificate.as_deref(), options.key.as_deref())?;
        let connector =
            ().chain(ConnectProxyConnector::default())
                .chain(TcpConnector::default())
                .chain(Tls::new(certificates));
        let agent = if dialect.has_long_statuses {
            Agent::with_parts(config, connector.chain(long_status::Shorten), DefaultResolver::default())
        } else {
            Agent::with_parts(config, connector, DefaultResolver::default())
        };
        Ok(Self { agent, base: without_credentials(url), options: options.clone(), dialect, secrets })
    }

    /// Masks `secret` in every later error, should a server repeat it.
    pub(super) fn conceal(&self, secret: &str) {
        self.secrets.add(secret);
    }

    /// Any status is a reply; only the failure to get one is an error.
    pub(super) fn send(&self, request: &Request) -> Result<Reply> {
        let address = format!("{}{}", self.base.as_str().trim_end_matches('/'), request.path);
        let mut url =
            Url::parse(&address).map_err(|error| Error::registry(format!("cannot ask for {address}: {error}")))?;
        for _ in 0..=MOST_REDIRECTS {
            let reply = self.send_with_retries(request, &url)?;
            let keeps_method = request.method == Method::GET || matches!(reply.status, 307 | 308);
            let target = reply.location.as_deref().and_then(|location| url.join(location).ok());
            let (300..400, Some(target)) = (reply.status, target) else { return Ok(reply) };
            if target.origin() != self.base.origin() || !keeps_method {
                let target = self.quote(without_credentials(&target).as_str());
                return Err(Error::registry(format!(
                    "{} is redirected to {target}, which is not followed",
                    reply.request
                ))
                .help("credentials go only to the address that you give; if you trust the new one, give that"));
            }
            url = target;
        }
        Err(Error::registry(format!("{address} is redirected more than {MOST_REDIRECTS} times")))
    }

    /// The body of a successful reply.
    pub(super) fn read<T: DeserializeOwned>(&self, reply: &Reply) -> Result<T> {
        if !reply.is_success() {
            return Err(self.refusal(reply));
        }
        serde_json::from_str(&reply.body).map_err(|error| {
            let cause = self.quote(&error.to_string());
            Error::registry(format!("the answer to {} is not the JSON that was expected: {cause}", reply.request))
                .help("check the address with its path, and `--registry-kind`")
        })
    }

    pub(super) fn refusal(&self, reply: &Reply) -> Error {
        let words = self.quote(&reply.explanation());
        let colon = if words.is_empty() { "" } else { ": " };
        let error = Error::registry(format!("{} failed with status {}{colon}{words}", reply.request, reply.status));
        match reply.status {
            401 | 403 => error.help(self.dialect.credentials_help),
            404 | 405 => error.help("check the address with its path, and `--registry-kind`"),
            _ if (self.dialect.is_transient)(reply) => error.help("try again later, or raise `--registry-retries`"),
            _ => error,
        }
    }

    /// A server's text as one short line. Masking comes first, so that no secret is cut to an unknown piece.
    pub(super) fn quote(&self, text: &str) -> String {
        shorten(&self.secrets.mask(text).split_whitespace().collect::<Vec<_>>().join(" "), QUOTED_CHARACTERS)
    }

    fn send_with_retries(&self, request: &Request, url: &Url) -> Result<Reply> {
        let mut retries = Retries::new(self.options.retries);
        loop {
            let outcome = self.send_once(request, url);
            let pause = match &outcome {
                Ok(reply) if (self.dialect.is_transient)(reply) => retries.after_reply(reply.retry_after.as_deref()),
                Ok(_) => None,
                Err(failure) => retries.after_failure(failure),
            };
            match pause {
                Some(pause) => std::thread::sleep(pause),
                None => return outcome.map_err(|failure| self.unanswered(url, &failure)),
            }
        }
    }

    fn send_once(&self, request: &Request, url: &Url) -> Result<Reply, ureq::Error> {
        let start = ureq::http::Request::builder().method(request.method.clone()).uri(url.as_str());
        let head = request
            .headers
            .iter()
            .fold(start, |head, (name, value)| head.header(*name, value));
        let mut response = match &request.body {
            Some(body) => self.agent.run(head.body(body.as_str())?),
            None => self.agent.run(head.body(())?),
        }?;
        let body = response.body_mut().with_config().limit(limits::REPLY_BYTES).read_to_vec()?;
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        Ok(Reply {
            status: response.status().as_u16(),
            body: String::from_utf8_lossy(&body).into_owned(),
            request: format!("{} {}", request.method, self.quote(without_credentials(url).as_str())),
            location: header("location"),
            retry_after: header("retry-after"),
        })
    }

    fn unanswered(&self, url: &Url, failure: &ureq::Error) -> Error {
        let (cause, help) = match failure {
            ureq::Error::Timeout(_) => (
                format!("timed out after {} s", self.options.timeout.as_secs_f64()),
                "check the address and the network, or raise `--registry-timeout`",
            ),
            ureq::Error::BodyExceedsLimit(_) => (
                format!("the reply is larger than the limit of {} MiB", limits::REPLY_BYTES >> 20),
                "check that the address is a schema registry's",
            ),
            ureq::Error::Http(_) => {
                ("the request cannot be written".to_owned(), "check the credentials for line breaks")
            }
            _ => match tls::error_in(failure) {
                Some(error) => (format!("TLS failed: {error}"), trust::help(error, self.options.ca.is_some())),
                None => (cause_of(failure), "check the address, the network and the proxy variables"),
            },
        };
        Error::registry(self.quote(&format!("no answer from {}: {cause}", without_credentials(url)))).help(help)
    }
}

fn cause_of(failure: &ureq::Error) -> String {
    match failure {
        ureq::Error::Io(error) => error.to_string(),
        other => other.to_string(),
    }
}
