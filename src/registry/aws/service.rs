//! Where an AWS service is, and requests to it.

use jiff::Timestamp;
use url::{Position, Url};

use super::profiles::Profiles;
use super::sigv4::{Keys, Signer};
use crate::base::environment::variable;
use crate::base::error::{Error, Result};
use crate::registry::http::{Dialect, Http, Method, Options, Reply, Request, web_address};

/// The partitions outside `amazonaws.com`, by how their regions' names start.
const PARTITIONS: [(&str, &str); 6] = [
    ("cn-", "amazonaws.com.cn"),
    ("eusc-", "amazonaws.eu"),
    ("eu-isoe-", "cloud.adc-e.uk"),
    ("us-iso-", "c2s.ic.gov"),
    ("us-isob-", "sc2s.sgov.gov"),
    ("us-isof-", "csp.hci.ic.gov"),
];

pub(in crate::registry) struct Service {
    pub(in crate::registry) http: Http,
    pub(in crate::registry) region: String,
    endpoint: Url,
    /// `None` for a call that takes no signature.
    signer: Option<Signer>,
}

impl Service {
    pub(super) fn new(
        name: &'static str,
        endpoint: Url,
        region: &str,
        keys: Option<Keys>,
        options: &Options,
        dialect: Dialect,
    ) -> Result<Self> {
        let http = Http::new(&endpoint, options, dialect)?;
        if let Some(keys) = &keys {
            for secret in [&keys.id, &keys.secret].into_iter().chain(&keys.session_token) {
                http.conceal(secret);
            }
        }
        let signer = keys.map(|keys| Signer { keys, region: region.to_owned(), service: name });
        Ok(Self { http, region: region.to_owned(), endpoint, signer })
    }

    /// `headers` have lower-case names.
    pub(in crate::registry) fn post(&self, mut headers: Vec<(&'static str, String)>, body: String) -> Result<Reply> {
        headers.push(("host", self.endpoint[Position::BeforeHost..Position::AfterPort].to_owned()));
        if let Some(signer) = &self.signer {
            let path = format!("{}/", self.endpoint.path().trim_end_matches('/'));
            signer.sign(&path, &mut headers, &body, Timestamp::now());
        }
        self.http
            .send(&Request { method: Method::POST, path: "/".to_owned(), headers, body: Some(body) })
    }
}

pub(super) fn endpoint(service: &str, region: &str, profiles: &Profiles) -> Result<Url> {
    let is_on = |key: &str| {
        let value = variable(&format!("AWS_{}", key.to_ascii_uppercase())).or_else(|| profiles.setting(key));
        value.is_some_and(|value| value.eq_ignore_ascii_case("true"))
    };
    let configured = variable(&format!("AWS_ENDPOINT_URL_{}", service.to_ascii_uppercase()))
        .or_else(|| variable("AWS_ENDPOINT_URL"))
        .or_else(|| profiles.service_setting(service, "endpoint_url"))
        .or_else(|| profiles.setting("endpoint_url"));
    let address = match configured {
        Some(address) if !is_on("ignore_configured_endpoint_urls") => address,
        _ => format!("https://{}", host(service, region, is_on("use_fips_endpoint"))),
    };
    web_address(&address).ok_or_else(|| {
        Error::registry(format!("the AWS endpoint for {service} is not a valid URL"))
            .help("check the AWS_ENDPOINT_URL variables, and `endpoint_url` in the profile")
    })
}

fn host(service: &str, region: &str, fips: bool) -> String {
    // GovCloud's one STS endpoint meets FIPS.
    let has_fips_host = fips && !(service == "sts" && region.starts_with("us-gov-"));
    format!("{service}{}.{region}.{}", if has_fips_host { "-fips" } else { "" }, domain_of(region))
}

pub(in crate::registry) fn domain_of(region: &str) -> &'static str {
    let partition = PARTITIONS.iter().find(|(start, _)| region.starts_with(start));
    partition.map_or("amazonaws.com", |(_, domain)| domain)
}

#[cfg(test)]
mod tests {
    use super::host;

    #[test]
    fn each_partition_has_its_domain() {
        assert_eq!(host("glue", "eu-west-1", false), "glue.eu-west-1.amazonaws.com");
        assert_eq!(host("glue", "eusc-de-east-1", false), "glue.eusc-de-east-1.amazonaws.eu");
        assert_eq!(host("glue", "us-isob-east-1", false), "glue.us-isob-east-1.sc2s.sgov.gov");
        assert_eq!(host("glue", "us-gov-west-1", true), "glue-fips.us-gov-west-1.amazonaws.com");
        assert_eq!(host("sts", "us-gov-west-1", true), "sts.us-gov-west-1.amazonaws.com");
    }
}
