//! The flags that say what is judged, and against what.

use std::path::PathBuf;

use super::registry::RegistryBaselineArgs;
use super::requirements::RequirementArgs;
use crate::commands::baseline::BaselineOptions;
use crate::vfs::git::HistoryKind;

#[derive(clap::Args)]
pub(crate) struct BaselineArgs {
    /// Files or folders to judge, with their dependants; the whole repository if none
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    requirements: RequirementArgs,
    /// Judge against the merge base of REV and HEAD [default: the CI event's base, or the default branch]
    #[arg(long, value_name = "REV", conflicts_with_all = ["snapshot", "registry"])]
    against: Option<String>,
    /// Judge the git index, not the work tree
    #[arg(long)]
    staged: bool,
    /// Which commits count as released versions
    #[arg(long, value_name = "KIND", default_value = "first-parent", conflicts_with_all = ["snapshot", "registry"])]
    history: HistoryKind,
    /// Load the whole history, so that all seven verdicts are known
    #[arg(long)]
    all_modes: bool,
    /// Against a registry or snapshot: judge each schema as the one text that `publish --inline` registers
    #[arg(long)]
    inline: bool,
    #[command(flatten)]
    registry: RegistryBaselineArgs,
}

impl BaselineArgs {
    pub(crate) fn options(self) -> BaselineOptions {
        BaselineOptions {
            paths: self.paths,
            overrides: self.requirements.overrides(),
            against: self.against,
            staged: self.staged,
            history: self.history,
            all_modes: self.all_modes,
            registry: self.registry.source(),
            inline: self.inline,
        }
    }
}
