//! The arguments and output of `publish`.

use std::path::PathBuf;

use super::flags::{RegistryArgs, ReportArgs, RequirementArgs};
use super::output;
use super::terminal::{self, Exit, ProgressBars};
use crate::base::error::Result;
use crate::base::{count, printable};
use crate::commands::publish::{self, Step};
use crate::registry::FirstMode;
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
    /// Send the Confluent rule set in this JSON file with the one subject named, and confirm that it is kept
    #[arg(long, value_name = "FILE")]
    rule_set: Option<PathBuf>,
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    registry: RegistryArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    output::validate(&args.report.output)?;
    let options = publish::Options {
        paths: args.paths,
        inline: args.inline,
        rule_set: args.rule_set,
        overrides: args.requirements.overrides(),
        deny_warnings: args.report.deny_warnings,
        registry: args.registry.connection(),
    };
    let checked = publish::check(&options, &ProgressBars)?;
    output::emit(&checked.report, &args.report.output, render::render)?;

    let say = |line: String| say(&args.report, &line);
    let Some(publication) = checked.admit()? else {
        say("nothing was published".to_owned());
        return Ok(Exit::Failed);
    };
    let root = &checked.report.root;
    for path in publication.unnamed {
        say(format!("skipped {}: its subject's name would be a guess", root.show(path)));
    }
    let origin = |step: &Step, mode| format!("({}{})", root.show(&step.path), creation(step, mode));
    let versions = count(publication.steps.len(), "version");
    if publication.steps.is_empty() {
        say("nothing to publish".to_owned());
    } else if args.dry_run {
        for (step, mode) in &publication.steps {
            say(format!("would register {} {}", step.draft.subject, origin(step, *mode)));
        }
        say(format!("dry run: {versions} to publish"));
    } else {
        publication.publish(|step, receipt| {
            let subject = &step.draft.subject;
            say(format!(
                "registered {subject} version {}, id {} {}",
                receipt.version,
                receipt.id,
                origin(step, receipt.mode)
            ));
            if receipt.dropped_metadata {
                say(format!(
                    "warning: the registry did not keep the metadata of {subject}, so it will count as changed"
                ));
            }
        })?;
        say(format!("published {versions}"));
    }
    Ok(Exit::Passed)
}

/// What a step's line says of a subject that the step creates.
fn creation(step: &Step, mode: Option<FirstMode>) -> String {
    match mode {
        _ if !step.draft.creates => String::new(),
        None => "; a new subject".to_owned(),
        Some(FirstMode::AsAsked(mode)) => format!("; a new subject with mode {mode}"),
        Some(FirstMode::Kept(mode)) => format!("; a new subject, which keeps the registry's mode {mode}"),
        Some(FirstMode::Unknown) => "; a new subject, whose mode the account cannot read".to_owned(),
    }
}

/// Beside a report for programs, these lines go to standard error. One that cannot be printed stops nothing.
fn say(report: &ReportArgs, line: &str) {
    let line = printable(line) + "\n";
    let mut printed = report.output.iter().filter(|output| output.file.is_none());
    if printed.any(|output| output.format != OutputFormat::Human) || terminal::print(&line).is_err() {
        terminal::print_aside(&line);
    }
}
