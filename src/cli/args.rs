//! The command line. The comments on its items are the text of `--help`.

use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::publish::{self, PublishArgs};
use super::pull::{self, PullArgs};
use super::registry_args::RegistryBaselineArgs;
use crate::base::mode::{JsonPolicy, Mode};
use crate::baseline::Overrides;
use crate::formats::Format;
use crate::render::OutputFormat;
use crate::vfs::git::HistoryKind;

const EXAMPLES: &str = "\
Examples:
  schemaward check                       Judge the work tree against the default branch
  schemaward compare old.avsc new.avsc   Judge one file against another
  schemaward accept --reason 'No consumer reads it'

Exit codes: 0 passed, 1 found an error, 2 could not check.";

const CHECK_EXAMPLES: &str = "\
Examples:
  schemaward check --staged
  schemaward check schemas --against origin/main --mode FULL_TRANSITIVE
  schemaward check --snapshot registry.json --output human --output sarif=schemaward.sarif";

const COMPARE_EXAMPLES: &str = "\
Examples:
  schemaward compare old.proto new.proto
  schemaward compare v1.json v2.json v3.json --mode FULL_TRANSITIVE --json-policy lenient";

/// Checks Avro, Protobuf and JSON Schema changes offline, with the schema registry's verdict
#[derive(Parser)]
#[command(name = "schemaward", version, max_term_width = 110, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Judge the repository's schemas against a baseline
    #[command(after_help = CHECK_EXAMPLES)]
    Check(CheckArgs),
    /// Judge the last file against the earlier ones; needs no git
    #[command(after_help = COMPARE_EXAMPLES)]
    Compare(CompareArgs),
    /// Describe every change since the baseline, the modes it passes and who upgrades first
    Diff(DiffArgs),
    /// Waive the current errors, in a file to commit
    Accept(AcceptArgs),
    /// List each subject with its settings, and what was skipped
    List(ListArgs),
    /// Save a registry's versions and modes, for offline checks
    #[command(after_help = pull::EXAMPLES)]
    Pull(PullArgs),
    /// Check against a registry, then register what changed
    #[command(after_help = publish::EXAMPLES)]
    Publish(PublishArgs),
    /// Print a resolved schema as it would be registered
    Show {
        /// A name that `list` prints, or a file
        subject_or_file: String,
    },
    /// Write a commented schemaward.toml that fits the repository
    Init {
        /// Replace an existing file
        #[arg(long)]
        force: bool,
    },
    /// Explain a rule, or list them all
    Explain {
        /// A rule id, or a registry code such as READER_FIELD_MISSING_DEFAULT_VALUE
        rule: Option<String>,
        /// Print every rule's page, as Markdown
        #[arg(long, conflicts_with = "rule")]
        all: bool,
    },
    /// Print a shell completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(super) struct CheckArgs {
    #[command(flatten)]
    pub(super) baseline: BaselineArgs,
    #[command(flatten)]
    pub(super) report: ReportArgs,
    /// Apply the re-checked fixes to the work tree, then report what remains
    #[arg(long, conflicts_with = "staged")]
    pub(super) fix: bool,
}

#[derive(Args)]
pub(super) struct CompareArgs {
    /// The versions, oldest first; the last is the candidate
    #[arg(required = true, num_args = 2.., value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// The format, where the extension does not tell
    #[arg(long)]
    pub(super) format: Option<Format>,
    /// Accepted as on `check`; `compare` always knows all seven verdicts
    #[arg(long, hide = true)]
    all_modes: bool,
    #[command(flatten)]
    pub(super) requirements: RequirementArgs,
    #[command(flatten)]
    pub(super) report: ReportArgs,
}

#[derive(Args)]
pub(super) struct DiffArgs {
    #[command(flatten)]
    pub(super) baseline: BaselineArgs,
    /// human or json, to standard output or to a file; repeatable
    #[arg(long, value_name = "FORMAT[=FILE]")]
    pub(super) output: Vec<Output>,
}

#[derive(Args)]
pub(super) struct AcceptArgs {
    /// Why the break is intended; it is printed whenever the waiver applies
    #[arg(long, value_name = "TEXT")]
    pub(super) reason: String,
    /// Waive only findings of this rule, warnings included; repeatable
    #[arg(long, value_name = "RULE")]
    pub(super) rule: Vec<String>,
    /// Waive only findings of this subject; repeatable
    #[arg(long, value_name = "NAME")]
    pub(super) subject: Vec<String>,
    /// Waive warnings too, for a gate that denies them
    #[arg(long)]
    pub(super) deny_warnings: bool,
    #[command(flatten)]
    pub(super) baseline: BaselineArgs,
}

#[derive(Args)]
pub(super) struct ListArgs {
    /// Files or folders to list; the whole repository if none
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// List the git index, not the work tree
    #[arg(long)]
    pub(super) staged: bool,
    #[command(flatten)]
    pub(super) requirements: RequirementArgs,
    /// How to print the list
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub(super) output: ListFormat,
    #[command(flatten)]
    pub(super) registry: RegistryBaselineArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum ListFormat {
    Human,
    Json,
}

#[derive(Args)]
pub(super) struct BaselineArgs {
    /// Files or folders to judge, with their dependants; the whole repository if none
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) requirements: RequirementArgs,
    /// Judge against the merge base of REV and HEAD [default: the CI event's base, or the default branch]
    #[arg(long, value_name = "REV", conflicts_with_all = ["snapshot", "registry"])]
    pub(super) against: Option<String>,
    /// Judge the git index, not the work tree
    #[arg(long)]
    pub(super) staged: bool,
    /// Which commits count as released versions
    #[arg(long, value_name = "KIND", default_value = "first-parent", conflicts_with_all = ["snapshot", "registry"])]
    pub(super) history: HistoryKind,
    /// Load the whole history, so that all seven verdicts are known
    #[arg(long)]
    pub(super) all_modes: bool,
    #[command(flatten)]
    pub(super) registry: RegistryBaselineArgs,
}

#[derive(Args)]
pub(super) struct RequirementArgs {
    /// BACKWARD, FORWARD or FULL, each also with _TRANSITIVE, or NONE; beats the config. Default: the registry's mode, or BACKWARD
    #[arg(long)]
    mode: Option<Mode>,
    /// The registry's JSON Schema policy, strict or lenient; beats the config. Default: the registry's, or strict
    #[arg(long, value_name = "POLICY")]
    json_policy: Option<JsonPolicy>,
}

impl RequirementArgs {
    pub(super) fn overrides(&self) -> Overrides {
        Overrides { mode: self.mode, json_policy: self.json_policy }
    }
}

#[derive(Args)]
pub(super) struct ReportArgs {
    /// Warnings fail the run too
    #[arg(long)]
    pub(super) deny_warnings: bool,
    /// human, json, github, sarif, junit, gitlab or markdown, to standard output or to a file; repeatable
    #[arg(long, value_name = "FORMAT[=FILE]")]
    pub(super) output: Vec<Output>,
}

#[derive(Clone)]
pub(super) struct Output {
    pub(super) format: OutputFormat,
    /// Standard output if `None`.
    pub(super) file: Option<PathBuf>,
}

impl FromStr for Output {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, file) = text.split_once('=').map_or((text, None), |(name, file)| (name, Some(file)));
        let format = OutputFormat::from_str(name, true).map_err(|_| {
            let known = OutputFormat::value_variants().iter().filter_map(ValueEnum::to_possible_value);
            format!("use one of {}", known.map(|value| value.get_name().to_owned()).collect::<Vec<_>>().join(", "))
        })?;
        match file {
            Some("") => Err("a file name must follow `=`".to_owned()),
            file => Ok(Self { format, file: file.filter(|file| *file != "-").map(PathBuf::from) }),
        }
    }
}
