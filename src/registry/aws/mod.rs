//! What any AWS service needs: the shared settings, an identity, an endpoint and signed requests.

mod credentials;
mod profiles;
mod service;
mod sigv4;
mod sts;

use url::Url;

pub(super) use self::credentials::HELP;
use self::profiles::Profiles;
pub(super) use self::service::{Service, domain_of};
use super::http::{Dialect, Options};
use crate::base::environment::first_variable;
use crate::base::error::{Error, Result};

/// Glue, for the identity that AWS's own tools would use. `region` and `endpoint` beat the settings.
pub(super) fn glue(
    region: Option<String>,
    endpoint: Option<Url>,
    options: &Options,
    dialect: Dialect,
) -> Result<Service> {
    let profiles = Profiles::read()?;
    let is_region = |text: &String| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let region = region
        .or_else(|| first_variable(&["AWS_REGION", "AWS_DEFAULT_REGION"]))
        .or_else(|| profiles.setting("region"))
        .filter(is_region)
        .ok_or_else(|| {
            Error::registry("no valid AWS region is set for Glue")
                .help("set AWS_REGION, or write `glue://REGION/REGISTRY`")
        })?;
    let mut options = options.clone();
    if options.ca.is_none() {
        options.ca = first_variable(&["AWS_CA_BUNDLE"])
            .or_else(|| profiles.setting("ca_bundle"))
            .map(Into::into);
    }
    let endpoint = match endpoint {
        Some(endpoint) => endpoint,
        None => service::endpoint("glue", &region, &profiles)?,
    };
    let keys = credentials::find(&profiles, &sts::Sts { profiles: &profiles, region: &region, options: &options })?;
    Service::new("glue", endpoint, &region, Some(keys), &options, dialect)
}
