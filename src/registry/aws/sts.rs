//! Temporary keys for a role.

use super::profiles::Profiles;
use super::service::{self, Service};
use super::sigv4::Keys;
use crate::base::error::{Error, Result};
use crate::registry::http::{Dialect, Options, encoded};

const HELP: &str = "check the role's ARN and its trust policy";

pub(super) struct Sts<'a> {
    pub(super) profiles: &'a Profiles,
    pub(super) region: &'a str,
    pub(super) options: &'a Options,
}

pub(super) struct Role {
    pub(super) arn: String,
    pub(super) session_name: Option<String>,
    pub(super) external_id: Option<String>,
    pub(super) duration_seconds: Option<String>,
}

/// What shows that the caller may take a role.
pub(super) enum Proof {
    Keys(Keys),
    WebIdentityToken(String),
}

impl Sts<'_> {
    pub(super) fn assume(&self, role: &Role, proof: Proof) -> Result<Keys> {
        self.request(role, proof)
            .map_err(|error| Error { message: format!("cannot assume the AWS role {}: {error}", role.arn), ..error })
    }

    fn request(&self, role: &Role, proof: Proof) -> Result<Keys> {
        let (action, keys, token, external_id) = match proof {
            Proof::Keys(keys) => ("AssumeRole", Some(keys), None, role.external_id.as_deref()),
            Proof::WebIdentityToken(token) => ("AssumeRoleWithWebIdentity", None, Some(token), None),
        };
        let endpoint = service::endpoint("sts", self.region, self.profiles)?;
        let sts = Service::new("sts", endpoint, self.region, keys, self.options, Dialect::new(HELP))?;
        if let Some(token) = &token {
            sts.http.conceal(token);
        }
        let parameters = [
            ("Action", Some(action)),
            ("Version", Some("2011-06-15")),
            ("RoleArn", Some(role.arn.as_str())),
            ("RoleSessionName", Some(role.session_name.as_deref().unwrap_or("schemaward"))),
            ("DurationSeconds", role.duration_seconds.as_deref()),
            ("ExternalId", external_id),
            ("WebIdentityToken", token.as_deref()),
        ];
        let form: Vec<String> = parameters
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name}={}", encoded(value?))))
            .collect();
        let reply = sts.post(vec![("content-type", "application/x-www-form-urlencoded".to_owned())], form.join("&"))?;
        let element = |name: &str| element(&reply.body, name).map(str::to_owned);
        if !reply.is_success() {
            return Err(match (element("Code"), element("Message")) {
                (Some(code), Some(message)) => {
                    Error::registry(sts.http.quote(&format!("{code}: {message}"))).help(HELP)
                }
                _ => sts.http.refusal(&reply),
            });
        }
        match (element("AccessKeyId"), element("SecretAccessKey"), element("SessionToken")) {
            (Some(id), Some(secret), Some(token)) => Ok(Keys { id, secret, session_token: Some(token) }),
            _ => Err(Error::registry("the answer of STS holds no keys").help("check the AWS_ENDPOINT_URL variables")),
        }
    }
}

/// The text of the first XML element called `name`. Keys are base64, so they need no unescaping.
fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = xml.split_once(&format!("<{name}>"))?;
    Some(rest.split_once('<')?.0.trim())
}
