//! What `--registry` names: which protocol, and where.

use url::Url;

use super::aws;
use super::http::{web_address, without_credentials};
use crate::base::error::{Error, Result};
use crate::registry::snapshot::Kind;

const ROCKETMQ_BASE: &str = "/schema-registry/v1";

#[derive(Debug, PartialEq)]
pub(super) enum Address {
    Confluent(Url),
    Glue(GluePlace),
    /// Ends with the cluster and the tenant.
    Rocketmq(Url),
}

#[derive(Debug, PartialEq)]
pub(super) struct GluePlace {
    pub(super) registry: String,
    pub(super) region: Option<String>,
    /// The account that an ARN names.
    pub(super) account: Option<String>,
    pub(super) endpoint: Option<Url>,
}

impl Address {
    /// Errors never repeat `text`, which may hold a password.
    pub(super) fn parse(text: &str, kind: Option<Kind>) -> Result<Self> {
        let text = text.trim();
        if let Some(place) = GluePlace::named(text) {
            return match kind {
                None | Some(Kind::Glue) => Ok(Self::Glue(place)),
                Some(kind) => Err(Error::registry(format!("the address names an AWS Glue registry, not a {kind} one"))
                    .help("leave `--registry-kind` out")),
            };
        }
        let url = web_address(text).ok_or_else(|| {
            Error::registry("the registry's address is not a valid URL").help(
                "write `https://HOST[:PORT][/PATH]` or `glue://REGISTRY`, and percent-encode a password in the URL",
            )
        })?;
        let guessed = match (glue_region(&url), url.path().contains(ROCKETMQ_BASE)) {
            (Some(_), _) => Kind::Glue,
            (None, true) => Kind::Rocketmq,
            (None, false) => Kind::Confluent,
        };
        Ok(match kind.unwrap_or(guessed) {
            Kind::Confluent => Self::Confluent(url),
            Kind::Glue => Self::Glue(GluePlace::at(url)),
            Kind::Rocketmq => Self::Rocketmq(with_cluster_and_tenant(url)),
        })
    }
}

impl GluePlace {
    /// `glue://REGISTRY`, `glue://REGION/REGISTRY`, or a registry's ARN.
    fn named(text: &str) -> Option<Self> {
        if text.contains('@') {
            return None;
        }
        if let Some(rest) = text.strip_prefix("glue://") {
            let rest = rest.trim_end_matches('/');
            let (region, registry) = rest.split_once('/').unwrap_or(("", rest));
            return Some(Self::new(registry, region, None));
        }
        match text.split(':').collect::<Vec<_>>()[..] {
            ["arn", _, "glue", region, account, resource] => {
                let place = Self::new(resource.strip_prefix("registry/")?, region, None);
                Some(Self { account: (!account.is_empty()).then(|| account.to_owned()), ..place })
            }
            _ => None,
        }
    }

    /// An endpoint, with the registry's name as its path.
    fn at(mut url: Url) -> Self {
        let registry = url.path().trim_matches('/').to_owned();
        let region = glue_region(&url).unwrap_or_default().to_owned();
        url.set_path("/");
        Self::new(&registry, &region, Some(url))
    }

    fn new(registry: &str, region: &str, endpoint: Option<Url>) -> Self {
        Self {
            registry: if registry.is_empty() { "default-registry" } else { registry }.to_owned(),
            region: (!region.is_empty()).then(|| region.to_owned()),
            account: None,
            endpoint,
        }
    }
}

/// The region in one of AWS's host names for Glue.
fn glue_region(url: &Url) -> Option<&str> {
    let host = url.domain()?;
    let host = if host.starts_with("vpce-") { host.split_once('.')?.1 } else { host };
    let (service, rest) = host.split_once('.')?;
    let (region, domain) = rest.split_once('.')?;
    let domain = domain.strip_prefix("vpce.").unwrap_or(domain);
    let is_aws = domain == "api.aws" || domain == aws::domain_of(region);
    (matches!(service, "glue" | "glue-fips") && is_aws).then_some(region)
}

fn with_cluster_and_tenant(mut url: Url) -> Url {
    let path = url.path().to_owned();
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    let named = |key| parts.iter().skip_while(|part| **part != key).nth(1).unwrap_or(&"default");
    let prefix = parts
        .iter()
        .take_while(|part| !["schema-registry", "cluster", "tenant"].contains(part));
    let prefix: String = prefix.flat_map(|part| ["/", part]).collect();
    url.set_path(&format!("{prefix}{ROCKETMQ_BASE}/cluster/{}/tenant/{}", named("cluster"), named("tenant")));
    url
}

/// `url` as reports show it.
pub(super) fn label(url: &Url) -> String {
    without_credentials(url).as_str().trim_end_matches('/').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glue_is_named_in_four_ways() {
        let parts = |text: &str| match Address::parse(text, None).unwrap() {
            Address::Glue(place) => (place.registry, place.region.unwrap_or_default()),
            other => panic!("{other:?}"),
        };
        let shop = ("shop".to_owned(), "eu-west-1".to_owned());
        assert_eq!(parts("glue://"), ("default-registry".to_owned(), String::new()));
        assert_eq!(parts("glue://eu-west-1/shop"), shop);
        assert_eq!(parts("arn:aws:glue:eu-west-1:123456789012:registry/shop"), shop);
        for host in
            ["glue.eu-west-1.amazonaws.com", "glue.eu-west-1.api.aws", "vpce-1.glue.eu-west-1.vpce.amazonaws.com"]
        {
            assert_eq!(parts(&format!("https://{host}/shop")), shop);
        }
    }

    #[test]
    fn rocketmq_gets_its_default_cluster_and_tenant() {
        let shown = |text, kind| match Address::parse(text, kind).unwrap() {
            Address::Rocketmq(url) => label(&url),
            other => panic!("{other:?}"),
        };
        assert_eq!(
            shown("http://mq.test:8080", Some(Kind::Rocketmq)),
            "http://mq.test:8080/schema-registry/v1/cluster/default/tenant/default"
        );
        assert_eq!(
            shown("http://mq.test/gate/schema-registry/v1/tenant/shop/", None),
            "http://mq.test/gate/schema-registry/v1/cluster/default/tenant/shop"
        );
    }

    #[test]
    fn a_password_is_never_shown() {
        assert_eq!(label(&"https://me:pw@sr.test/v7/".parse().unwrap()), "https://sr.test/v7");
        for text in ["me:pw@sr.test", "https://me:12/pw@sr.test", "https://me:p#w@sr.test", "glue://me:pw@shop"] {
            assert_eq!(Address::parse(text, None).unwrap_err().message, "the registry's address is not a valid URL");
        }
    }
}
