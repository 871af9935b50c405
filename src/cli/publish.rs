//! `publish`: checks everything, and only then registers what changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::args::{ReportArgs, RequirementArgs};
use super::registry_args::{self, RegistryArgs};
use super::{Outcome, check, terminal};
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::{count, printable};
use crate::baseline::Plan;
use crate::baseline::registry::{Floor, Matching, Standing};
use crate::check::Options;
use crate::check::report::{Report, Status};
use crate::project::Project;
use crate::registry::{Publication, Step};
use crate::render::{self, OutputFormat};
use crate::rules::{self, Level};

pub(super) const EXAMPLES: &str = "\
Examples:
  schemaward publish --registry https://registry.example.com --dry-run
  schemaward publish schemas/payments --registry glue://eu-west-1/shop";

#[derive(clap::Args)]
pub(super) struct PublishArgs {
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

pub(super) fn run(args: &PublishArgs) -> Result<Outcome> {
    let registry = args.registry.open()?;
    let project = Project::open(&args.paths)?;
    let (flags, inline) = (args.requirements.overrides(), args.inline || !registry.kind.has_references());
    let inventory = registry_args::inventory(&project, false)?;
    let inventory = if inline { inventory } else { inventory.with_referenced() };
    let snapshot = registry_args::pull(&registry, &inventory.wanted())?;
    let mut matching = Matching::new(&inventory, &snapshot);
    matching.inlines = inline;

    // A fault of the plan waits for the report, which may well explain it.
    let publication = Publication::plan(&matching, flags, inline, project.root());
    let mut plan = matching.plan(&project, registry.label.clone(), flags, Floor::Holds)?;
    if let Ok(publication) = &publication {
        adopt_names_from_references(&mut plan, publication);
    }
    let options = Options { deny_warnings: args.report.deny_warnings, prove: true, ..Options::default() };
    let mut report = check::run_plan(plan, &project.storage, options)?;
    if report.passed() {
        hold_the_floor(&mut report, &matching);
    }
    check::emit(&report, &args.report.output, render::render)?;

    let say = |line: String| say(args, &line);
    if !report.passed() {
        say("nothing was published".to_owned());
        return Ok(Outcome::Failed);
    }
    let publication = publication?;
    registry.admit(&publication)?;
    for path in &publication.unnamed {
        say(format!("skipped {}: its subject's name would be a guess", project.root().show(path)));
    }
    let origin = |step: &Step| {
        let with_mode = step.draft.mode.map(|mode| format!(" with mode {mode}")).unwrap_or_default();
        let created = if step.draft.creates {
            format!("; a new subject{with_mode}")
        } else {
            String::new()
        };
        format!("({}{created})", project.root().show(&step.path))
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
        registry.publish(&publication, |step, held| {
            say(format!("registered {} version {}, id {} {}", step.draft.subject, held.version, held.id, origin(step)));
        })?;
        say(format!("published {versions}"));
    }
    Ok(Outcome::Passed)
}

/// A file that gets its subject from a reference to it is no longer unmatched.
fn adopt_names_from_references(plan: &mut Plan, publication: &Publication) {
    let named = publication.steps.iter().filter(|step| step.is_named_by_reference);
    let names: BTreeMap<_, _> = named.map(|step| (&step.path, &step.draft.subject)).collect();
    for case in &mut plan.cases {
        if let Some(name) = names.get(&case.subject.path) {
            case.subject.name.clone_from(name);
            case.findings.retain(|found| found.rule != rules::registry::UNMATCHED_SUBJECT);
        }
    }
}

/// Waivers and rule levels can pass what the registry will refuse, halfway through the run.
fn hold_the_floor(report: &mut Report, matching: &Matching<'_>) {
    for own in report.subjects.iter_mut().filter(|own| own.status == Status::Incompatible) {
        for (local, standing) in matching.pairs.iter().filter(|(local, _)| local.subject.path == own.path) {
            let Standing::Registered(registered) = standing else { continue };
            let fails = |mode| own.verdicts.and_then(|verdicts| verdicts.passes(mode)) != Some(true);
            if registered.name == own.name && (registered.held.disabled || registered.held.mode.is_some_and(fails)) {
                let message = format!("the registry would refuse this version of `{}` under its own mode", own.name);
                let finding = Finding::new(rules::registry::WOULD_REFUSE, "", message).at(local.top(), "").help(
                    "waivers and rule levels do not reach the registry; change the mode there, or use a new subject",
                );
                own.findings.insert(0, crate::check::plain(&finding, Level::Error));
            }
        }
    }
}

/// Beside a report for programs, these lines go to standard error. One that cannot be printed stops nothing.
fn say(args: &PublishArgs, line: &str) {
    let line = printable(line) + "\n";
    let mut printed = args.report.output.iter().filter(|own| own.file.is_none());
    if printed.any(|own| own.format != OutputFormat::Human) || terminal::print(&line).is_err() {
        terminal::print_aside(&line);
    }
}
