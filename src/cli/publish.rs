//! The arguments and output of `publish`.

use std::path::PathBuf;

use super::flags::{RegistryArgs, ReportArgs, RequirementArgs};
use super::output;
use super::terminal::{self, Exit, ProgressBars};
use crate::base::error::Result;
use crate::base::{count, printable};
use crate::commands::publish;
use crate::registry::Step;
use crate::render::{self, OutputFormat};

const EXAMPLES: &str = "\
Examples:
  schemaward publish --registry https://registry.example.com --dry-run
  schemaward publish schemas/payments --registry glue://eu-west-1/shop";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files or folders to publish, with their dependants; the whole repository if none
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show what would be registered, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Register each schema as one text, with no references; Glue and RocketMQ always do
    #[arg(long)]
    inline: bool,
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    registry: RegistryArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let options = publish::Options {
        paths: args.paths,
        inline: args.inline,
        overrides: args.requirements.overrides(),
        deny_warnings: args.report.deny_warnings,
        registry: args.registry.connection(),
    };
    let checked = publish::check(&options, &ProgressBars)?;
    output::emit(&checked.report, &args.report.output, render::render)?;

    let say = |line: String| say(&args.report, &line);
    let Some(publication) = checked.publication()? else {
        say("nothing was published".to_owned());
        return Ok(Exit::Failed);
    };
    let root = &checked.report.root;
    for path in &publication.unnamed {
        say(format!("skipped {}: its subject's name would be a guess", root.show(path)));
    }
    let origin = |step: &Step| {
        let with_mode = step.draft.mode.map(|mode| format!(" with mode {mode}")).unwrap_or_default();
        let created = if step.draft.creates {
            format!("; a new subject{with_mode}")
        } else {
            String::new()
        };
        format!("({}{created})", root.show(&step.path))
    };
    let versions = count(publication.steps.len(), "version");
    if publication.steps.is_empty() {
        say("nothing to publish".to_owned());
    } else if args.dry_run {
        publication
            .steps
            .iter()
            .for_each(|step| say(format!("would register {} {}", step.draft.subject, origin(step))));
        say(format!("dry run: {versions} to publish"));
    } else {
        checked.registry.publish(publication, |step, held| {
            say(format!("registered {} version {}, id {} {}", step.draft.subject, held.version, held.id, origin(step)));
        })?;
        say(format!("published {versions}"));
    }
    Ok(Exit::Passed)
}

/// Beside a report for programs, these lines go to standard error. One that cannot be printed stops nothing.
fn say(report: &ReportArgs, line: &str) {
    let line = printable(line) + "\n";
    let mut printed = report.output.iter().filter(|output| output.file.is_none());
    if printed.any(|output| output.format != OutputFormat::Human) || terminal::print(&line).is_err() {
        terminal::print_aside(&line);
    }
}
