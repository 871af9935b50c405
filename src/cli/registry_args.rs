//! The flags that say how to reach a registry. Its address never comes from the config, which a pull request can edit.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use clap::ValueHint;

use super::terminal::Progress;
use crate::base::error::Result;
use crate::baseline::registry::Inventory;
use crate::project::Project;
use crate::registry::snapshot::{Kind, Snapshot, Wanted};
use crate::registry::{Options, Registry};

const HEADING: &str = "Registry connection";

/// For the commands that always need a registry.
#[derive(clap::Args)]
pub(super) struct RegistryArgs {
    /// The registry's URL, or glue://REGION/REGISTRY
    #[arg(long, value_name = "URL", env = "SCHEMAWARD_REGISTRY", hide_env_values = true)]
    registry: String,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl RegistryArgs {
    pub(super) fn open(&self) -> Result<Registry> {
        self.connection.open(&self.registry)
    }
}

/// For the commands that may take a registry as their baseline. No variable stands in for `--registry` here:
/// they touch the network only when the command line says so.
#[derive(clap::Args)]
pub(super) struct RegistryBaselineArgs {
    /// Take the versions and modes from this file, which `pull` wrote
    #[arg(long, value_name = "FILE", conflicts_with = "registry")]
    snapshot: Option<PathBuf>,
    /// Take the versions and modes from this registry: a URL, or glue://REGION/REGISTRY
    #[arg(long, value_name = "URL")]
    registry: Option<String>,
    #[command(flatten)]
    connection: ConnectionArgs,
}

/// The two sides of a check against a registry.
pub(super) struct Sides {
    pub(super) inventory: Inventory,
    pub(super) snapshot: Snapshot,
    /// To follow the word "against".
    pub(super) label: String,
}

impl RegistryBaselineArgs {
    /// `None` if neither flag is given.
    pub(super) fn sides(&self, project: &Project, staged: bool) -> Result<Option<Sides>> {
        if let Some(file) = &self.snapshot {
            let (snapshot, label) = (Snapshot::read(file)?, format!("the snapshot {}", file.display()));
            return Ok(Some(Sides { inventory: inventory(project, staged)?, snapshot, label }));
        }
        let Some(address) = &self.registry else { return Ok(None) };
        let (registry, inventory) = (self.connection.open(address)?, inventory(project, staged)?);
        Ok(Some(Sides { snapshot: pull(&registry, &inventory.wanted())?, inventory, label: registry.label }))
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
    /// How often a request is repeated after a passing failure
    #[arg(long, value_name = "COUNT", env = "SCHEMAWARD_REGISTRY_RETRIES", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=20))]
    #[arg(help_heading = HEADING)]
    registry_retries: u32,
}

impl ConnectionArgs {
    fn open(&self, address: &str) -> Result<Registry> {
        // CI gives an empty variable for a secret that it withholds.
        let file = |name: &Option<OsString>| name.as_ref().filter(|name| !name.is_empty()).map(PathBuf::from);
        let options = Options {
            timeout: Duration::from_secs(self.registry_timeout),
            retries: self.registry_retries,
            ca: file(&self.registry_ca),
            certificate: file(&self.registry_cert),
            key: file(&self.registry_key),
        };
        Registry::open(address, self.registry_kind, &options)
    }
}

pub(super) fn inventory(project: &Project, staged: bool) -> Result<Inventory> {
    let world = project.world(staged)?;
    project.require_schemas(&[&world])?;
    Ok(Inventory::take(project, world))
}

pub(super) fn pull(registry: &Registry, wanted: &Wanted) -> Result<Snapshot> {
    let progress = OnceLock::new();
    registry.pull(wanted, &|total| progress.get_or_init(|| Progress::new("pulling", total)).advance())
}
