//! What `--registry` names: which protocol, and where.

use std::fmt;

use url::Url;

use super::http::without_credentials;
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

/// An HTTP or HTTPS URL. An `@` after the host means that a password with a bare `/`, `?` or `#` was cut in two,
/// and that its pieces would be taken for the host and path.
pub(super) fn web_address(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    (matches!(url.scheme(), "http" | "https") && !url[url::Position::BeforePath..].contains('@')).then_some(url)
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
            ["arn", _, "glue", region, _, resource] => {
                Some(Self::new(resource.strip_prefix("registry/")?, region, None))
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
            endpoint,
        }
    }
}

fn glue_region(url: &Url) -> Option<&str> {
    match url.domain()?.split('.').collect::<Vec<_>>()[..] {
        ["glue" | "glue-fips", region, "amazonaws", ..] => Some(region),
        _ => None,
    }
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

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Confluent(url) | Self::Rocketmq(url) => {
                formatter.write_str(without_credentials(url).as_str().trim_end_matches('/'))
            }
            Self::Glue(place) => write!(formatter, "glue://{}", place.registry),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glue_is_named_in_four_ways() {
        let parts = |text| match Address::parse(text, None).unwrap() {
            Address::Glue(place) => (place.registry, place.region.unwrap_or_default()),
            other => panic!("{other:?}"),
        };
        let shop = ("shop".to_owned(), "eu-west-1".to_owned());
        assert_eq!(parts("glue://"), ("default-registry".to_owned(), String::new()));
        assert_eq!(parts("glue://eu-west-1/shop"), shop);
        assert_eq!(parts("arn:aws:glue:eu-west-1:123456789012:registry/shop"), shop);
        assert_eq!(parts("https://glue.eu-west-1.amazonaws.com/shop"), shop);
    }

    #[test]
    fn rocketmq_gets_its_default_cluster_and_tenant() {
        let shown = |text, kind| Address::parse(text, kind).unwrap().to_string();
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
        assert_eq!(Address::parse("https://me:pw@sr.test/v7/", None).unwrap().to_string(), "https://sr.test/v7");
        for text in ["me:pw@sr.test", "https://me:12/pw@sr.test", "https://me:p#w@sr.test", "glue://me:pw@shop"] {
            assert_eq!(Address::parse(text, None).unwrap_err().message, "the registry's address is not a valid URL");
        }
    }
}
