//! The headers that say who is asking: Basic, a fixed bearer token, or OAuth client credentials.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::variables::{required_setting, setting};
use crate::base::error::{Error, Result};
use crate::registry::http::{Dialect, Http, Method, Options, Reply, Request, decoded, encoded, web_address};

const RENEWAL_MARGIN: Duration = Duration::from_secs(300);
const ASSUMED_LIFE_SECONDS: u64 = 3600;

pub(super) struct Auth {
    fixed: Vec<(&'static str, String)>,
    oauth: Option<OAuth>,
}

impl Auth {
    /// Every secret is concealed in the errors of `http`.
    pub(super) fn from_environment(url: &Url, http: &Http, options: &Options) -> Result<Self> {
        let oauth = setting("OAUTH_URL")?.map(|issuer| OAuth::new(&issuer, options)).transpose()?;
        let token = setting("TOKEN")?;
        let login = login(url)?;
        if [oauth.is_some(), token.is_some(), login.is_some()]
            .iter()
            .filter(|given| **given)
            .count()
            > 1
        {
            return Err(Error::registry("more than one kind of registry credential is set")
                .help("keep one: a user and password, SCHEMAWARD_REGISTRY_TOKEN, or SCHEMAWARD_REGISTRY_OAUTH_URL"));
        }
        let authorization = login.map(|(user, password)| basic(&user, &password, http));
        let headers = [
            ("authorization", authorization.or(token.map(|token| bearer(&token, http)))),
            ("target-sr-cluster", setting("CLUSTER")?),
            ("confluent-identity-pool-id", setting("IDENTITY_POOL")?),
        ];
        Ok(Self { fixed: headers.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(), oauth })
    }

    pub(super) fn headers(&self, http: &Http) -> Result<Vec<(&'static str, String)>> {
        let mut headers = self.fixed.clone();
        if let Some(oauth) = &self.oauth {
            headers.push(("authorization", oauth.authorization(http)?));
        }
        Ok(headers)
    }
}

fn login(url: &Url) -> Result<Option<(String, String)>> {
    let user = Some(decoded(url.username())).filter(|user| !user.is_empty());
    if let (Some(user), Some(password)) = (&user, url.password()) {
        return Ok(Some((user.clone(), decoded(password))));
    }
    match (user, setting("PASSWORD")?) {
        (Some(user), password) => Ok(Some((user, password.unwrap_or_default()))),
        (None, Some(password)) => Ok(Some((required_setting("USER", "PASSWORD")?, password))),
        (None, None) => setting("USER")?
            .map(|user| Ok((user, required_setting("PASSWORD", "USER")?)))
            .transpose(),
    }
}

fn basic(user: &str, password: &str, http: &Http) -> String {
    let pair = STANDARD.encode(format!("{user}:{password}"));
    // A lone user name is an API key.
    http.conceal(if password.is_empty() { user } else { password });
    http.conceal(&pair);
    format!("Basic {pair}")
}

fn bearer(token: &str, http: &Http) -> String {
    http.conceal(token);
    format!("Bearer {token}")
}

struct OAuth {
    issuer: Http,
    path: String,
    form: String,
    id: String,
    secret: String,
    token: Mutex<Option<Token>>,
}

struct Token {
    authorization: String,
    issued: Instant,
    used_for: Duration,
}

impl OAuth {
    fn new(issuer: &str, options: &Options) -> Result<Self> {
        let url =
            web_address(issuer).ok_or_else(|| Error::registry("SCHEMAWARD_REGISTRY_OAUTH_URL is not a valid URL"))?;
        let credentials_help = "check SCHEMAWARD_REGISTRY_CLIENT_ID and SCHEMAWARD_REGISTRY_CLIENT_SECRET";
        let mut origin = url.clone();
        origin.set_path("/");
        let issuer = Http::new(&origin, options, Dialect::new(credentials_help))?;
        let id = required_setting("CLIENT_ID", "OAUTH_URL")?;
        let secret = required_setting("CLIENT_SECRET", "OAUTH_URL")?;
        let scope = setting("SCOPE")?
            .map(|scope| format!("&scope={}", encoded(&scope)))
            .unwrap_or_default();
        issuer.conceal(&secret);
        let path = url[url::Position::BeforePath..url::Position::AfterQuery].to_owned();
        let form = format!("grant_type=client_credentials{scope}");
        Ok(Self { issuer, path, form, id, secret, token: Mutex::default() })
    }

    fn ask(&self, id: &str, secret: &str) -> Result<Reply> {
        let headers = vec![
            ("authorization", basic(id, secret, &self.issuer)),
            ("content-type", "application/x-www-form-urlencoded".to_owned()),
            ("accept", "application/json".to_owned()),
        ];
        let request = Request { method: Method::POST, path: self.path.clone(), headers, body: Some(self.form.clone()) };
        self.issuer.send(&request)
    }

    fn authorization(&self, registry: &Http) -> Result<String> {
        let mut current = self.token.lock().unwrap_or_else(PoisonError::into_inner);
        let token = match current.take().filter(|token| token.issued.elapsed() < token.used_for) {
            Some(token) => token,
            None => self.new_token(registry)?,
        };
        Ok(current.insert(token).authorization.clone())
    }

    fn new_token(&self, registry: &Http) -> Result<Token> {
        #[derive(Deserialize)]
        struct Grant {
            access_token: String,
            /// Seconds; some issuers send them as a string.
            #[serde(default)]
            expires_in: Value,
        }

        let issued = Instant::now();
        // RFC 6749 has the pair form-encoded, and some issuers take it only as it is.
        let (id, secret) = (encoded(&self.id), encoded(&self.secret));
        let mut reply = self.ask(&id, &secret)?;
        if matches!(reply.status, 400 | 401 | 403) && (id != self.id || secret != self.secret) {
            reply = self.ask(&self.id, &self.secret)?;
        }
        if !reply.is_success() {
            return Err(self.issuer.refusal(&reply));
        }
        // The parser's own message could quote the token.
        let Grant { access_token, expires_in } = serde_json::from_str(&reply.body).map_err(|_| {
            Error::registry("the OAuth issuer's answer holds no `access_token`")
                .help("check SCHEMAWARD_REGISTRY_OAUTH_URL")
        })?;
        let seconds = expires_in.as_u64().or_else(|| expires_in.as_str()?.parse().ok());
        let life = Duration::from_secs(seconds.unwrap_or(ASSUMED_LIFE_SECONDS));
        let used_for = life.saturating_sub(RENEWAL_MARGIN).max(life / 2);
        Ok(Token { authorization: bearer(&access_token, registry), issued, used_for })
    }
}
