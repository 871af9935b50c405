//! The arguments and output of `pull`.

use std::path::PathBuf;

use super::flags::RegistryArgs;
use super::terminal::{self, Exit, ProgressBars};
use crate::base::error::Result;
use crate::base::{Profile, count};
use crate::commands::pull::{self, Pulled, Unregistered};

const EXAMPLES: &str = "\
Examples:
  schemaward pull --registry https://registry.example.com --snapshot registry.json
  schemaward pull --registry glue://eu-west-1/shop --snapshot registry.json --all-subjects";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files or folders whose subjects to save; the whole repository if none
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The file to write; it is replaced only after a complete pull
    #[arg(long, value_name = "FILE")]
    snapshot: PathBuf,
    /// Save every subject of the registry, not only the repository's
    #[arg(long, alias = "all")]
    all_subjects: bool,
    /// Whose rules the schemas load by: confluent-8.3, confluent-7.9 or wire; beats the config
    #[arg(long, value_name = "NAME")]
    profile: Option<Profile>,
    #[command(flatten)]
    registry: RegistryArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let options = pull::Options {
        paths: args.paths,
        snapshot: args.snapshot,
        all_subjects: args.all_subjects,
        profile: args.profile,
        registry: args.registry.connection(),
    };
    let Pulled { registry, snapshot, unregistered, found_nothing } = pull::run(&options, &ProgressBars)?;
    let mut lines = Vec::new();
    for Unregistered { file, tried } in unregistered {
        lines.push(format!("not registered: {file} (tried {})", tried.join(", ")));
    }
    for (name, subject) in &snapshot.subjects {
        lines.extend(
            subject
                .unmodelled
                .keys()
                .map(|key| format!("warning: checks do not follow `{key}` of {name}")),
        );
    }
    if found_nothing {
        lines.push(format!("warning: the registry shows none of this repository's subjects; {}", snapshot.why_empty()));
    }
    if options.all_subjects && !snapshot.all_subjects {
        lines.push(
            "warning: the registry may have cut its list of subjects short; pull again when you add one".to_owned(),
        );
    }
    let versions = snapshot.subjects.values().map(|subject| subject.versions.len()).sum();
    let (subjects, versions) = (count(snapshot.subjects.len(), "subject"), count(versions, "version"));
    lines.push(format!("saved {subjects} with {versions} from {registry} to {}", options.snapshot.display()));
    terminal::print_lines(&lines)?;
    Ok(Exit::Passed)
}
