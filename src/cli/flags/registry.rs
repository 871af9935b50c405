//! The flags that say how to reach a registry. Its address never comes from the config, which a pull request can edit.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::ValueHint;

use crate::base::error::{Error, Result};
use crate::commands::baseline::RegistrySource;
use crate::commands::connection::Connection;
use crate::registry::Options;
use crate::registry::snapshot::Kind;

const HEADING: &str = "Registry connection";

// For the commands that always need a registry.
#[derive(clap::Args)]
pub(crate) struct RegistryArgs {
    /// The registry's URL, or glue://REGION/REGISTRY
    #[arg(long, value_name = "URL", env = "SCHEMAWARD_REGISTRY", hide_env_values = true)]
    registry: String,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl RegistryArgs {
    pub(crate) fn connection(self) -> Connection {
        self.connection.to(self.registry)
    }
}

// For the commands that may take a registry as their baseline. No variable stands in for `--registry` here:
// they touch the network only when the command line says so.
#[derive(clap::Args)]
pub(crate) struct RegistryBaselineArgs {
    /// Take the versions and modes from this file, which `pull` wrote
    #[arg(long, value_name = "FILE", conflicts_with = "registry")]
    snapshot: Option<PathBuf>,
    /// Take the versions and modes from this registry: a URL, or glue://REGION/REGISTRY
    #[arg(long, value_name = "URL")]
    registry: Option<String>,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl RegistryBaselineArgs {
    /// `None` if neither flag is given.
    pub(crate) fn source(self) -> Option<RegistrySource> {
        match self.snapshot {
            Some(file) => Some(RegistrySource::Snapshot(file)),
            None => Some(RegistrySource::Live(self.connection.to(self.registry?))),
        }
    }
}

#[derive(clap::Args)]
struct ConnectionArgs {
    /// The registry's protocol, where its address does not tell
    #[arg(long, value_name = "KIND", env = "SCHEMAWARD_REGISTRY_KIND", ignore_case = true)]
    #[arg(help_heading = HEADING)]
    registry_kind: Option<Kind>,
    /// Trust the CA certificates in this PEM file instead of the system's
    #[arg(long, value_name = "FILE", env = "SCHEMAWARD_REGISTRY_CA", hide_env_values = true)]
    #[arg(help_heading = HEADING, value_hint = ValueHint::FilePath)]
    registry_ca: Option<OsString>,
    /// The client certificate for mutual TLS, as PEM
    #[arg(long, value_name = "FILE", env = "SCHEMAWARD_REGISTRY_CERT", hide_env_values = true)]
    #[arg(help_heading = HEADING, value_hint = ValueHint::FilePath)]
    registry_cert: Option<OsString>,
    /// The client certificate's private key, if it is in another file
    #[arg(long, value_name = "FILE", env = "SCHEMAWARD_REGISTRY_KEY", hide_env_values = true)]
    #[arg(help_heading = HEADING, value_hint = ValueHint::FilePath)]
    registry_key: Option<OsString>,
    /// How long one request may take
    #[arg(long, value_name = "SECONDS", env = "SCHEMAWARD_REGISTRY_TIMEOUT", default_value_t = 15)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=3600))]
    #[arg(help_heading = HEADING)]
    registry_timeout: u64,
    /// How often a request is repeated after a temporary failure
    #[arg(long, value_name = "COUNT", env = "SCHEMAWARD_REGISTRY_RETRIES", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=20))]
    #[arg(help_heading = HEADING)]
    registry_retries: u32,
}

impl ConnectionArgs {
    fn to(&self, address: String) -> Connection {
        // CI gives an empty variable for a secret that it withholds.
        let file = |name: &Option<OsString>| name.as_ref().filter(|name| !name.is_empty()).map(PathBuf::from);
        let options = Options {
            timeout: Duration::from_secs(self.registry_timeout),
            retries: self.registry_retries,
            ca: file(&self.registry_ca),
            certificate: file(&self.registry_cert),
            key: file(&self.registry_key),
        };
        Connection { address, kind: self.registry_kind, options }
    }
}

/// Fails if a URL with a password stands anywhere but after `--registry`, where messages would repeat it.
pub(crate) fn refuse_stray_password(args: &[OsString]) -> Result<()> {
    for (previous, argument) in args.iter().zip(args.iter().skip(1)) {
        let argument = argument.to_string_lossy();
        if previous == "--registry" || argument.starts_with("--registry=") {
            continue;
        }
        let Some((_, address)) = argument.split_once("://") else { continue };
        let address = address.split(char::is_whitespace).next().unwrap_or_default();
        if let Some((login, _)) = address.rsplit_once('@')
            && login.split('/').next().is_some_and(|start| start.contains(':'))
        {
            return Err(Error::usage("an argument is a URL with a password, and does not follow `--registry`")
                .help("write `--registry URL`"));
        }
    }
    Ok(())
}
