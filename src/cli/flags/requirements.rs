//! The flags that say what a subject must satisfy.

use crate::base::Profile;
use crate::base::mode::{JsonPolicy, Mode};
use crate::baseline::Overrides;

#[derive(clap::Args)]
pub(crate) struct RequirementArgs {
    /// BACKWARD, FORWARD or FULL, each also with _TRANSITIVE, or NONE; beats the config. Default: the registry's mode, or BACKWARD
    #[arg(long)]
    mode: Option<Mode>,
    #[command(flatten)]
    verdict: VerdictArgs,
}

#[derive(clap::Args)]
pub(crate) struct VerdictArgs {
    /// The registry's JSON Schema policy, strict or lenient; beats the config. Default: the registry's, or strict; lenient for AsyncAPI
    #[arg(long, value_name = "POLICY")]
    json_policy: Option<JsonPolicy>,
    /// Whose verdict to give: confluent-8.3, confluent-7.9, or wire for a team with no registry; beats the config. Default: confluent-8.3
    #[arg(long, value_name = "NAME")]
    profile: Option<Profile>,
}

impl RequirementArgs {
    pub(crate) fn overrides(&self) -> Overrides {
        Overrides { mode: self.mode, ..self.verdict.overrides() }
    }
}

impl VerdictArgs {
    pub(crate) fn overrides(&self) -> Overrides {
        Overrides { mode: None, json_policy: self.json_policy, profile: self.profile }
    }
}
