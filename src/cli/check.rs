//! `check`, `compare` and `diff`: one pipeline, with different baselines and outputs.

use super::args::{BaselineArgs, CheckArgs, CompareArgs, DiffArgs, Output};
use super::registry_args::Sides;
use super::terminal::{self, Progress};
use super::{Outcome, fix};
use crate::base::error::{Error, Result};
use crate::base::save;
use crate::baseline::registry::{Floor, Matching};
use crate::baseline::{self, Plan};
use crate::check::report::Report;
use crate::check::{self, Options};
use crate::project::{Project, not_a_repository};
use crate::render::{self, OutputFormat, Style};
use crate::vfs::Storage;
use crate::vfs::git::HistoryKind;

pub(super) fn check(args: &CheckArgs) -> Result<Outcome> {
    let options = Options {
        all_modes: args.baseline.all_modes,
        deny_warnings: args.report.deny_warnings,
        prove: true,
        ..Options::default()
    };
    let judge = || {
        let project = Project::open(&args.baseline.paths)?;
        run_plan(plan(&project, &args.baseline)?, &project.storage, options)
    };
    let report = if args.fix { fix::until_none_is_left(judge)? } else { judge()? };
    emit(&report, &args.report.output, render::render)?;
    Ok(outcome(&report))
}

pub(super) fn compare(args: &CompareArgs) -> Result<Outcome> {
    let (plan, root) = baseline::files::plan(&args.files, args.format, args.requirements.overrides())?;
    let options = Options { deny_warnings: args.report.deny_warnings, prove: true, ..Options::default() };
    let report = run_plan(plan, &Storage::new(root, None), options)?;
    emit(&report, &args.report.output, render::render)?;
    Ok(outcome(&report))
}

/// It describes and does not judge, so a break does not fail it.
pub(super) fn diff(args: &DiffArgs) -> Result<Outcome> {
    let project = Project::open(&args.baseline.paths)?;
    // All seven modes are given where the history is there; a shallow clone leaves the transitive ones unknown.
    let all_modes = args.baseline.all_modes || project.git().is_some_and(|git| !git.is_shallow());
    let options = Options { all_modes, differences: true, ..Options::default() };
    let report = run_plan(plan(&project, &args.baseline)?, &project.storage, options)?;
    emit(&report, &args.output, |report, format, style| match format {
        OutputFormat::Human => render::diff::render(report),
        _ => render::render(report, format, style),
    })?;
    Ok(Outcome::Passed)
}

pub(super) fn plan(project: &Project, args: &BaselineArgs) -> Result<Plan> {
    let BaselineArgs { against, staged, history, requirements, registry, .. } = args;
    if let Some(Sides { inventory, snapshot, label }) = registry.sides(project, *staged)? {
        return Matching::new(&inventory, &snapshot).plan(
            project,
            label,
            requirements.overrides(),
            Floor::YieldsToFlags,
        );
    }
    let options = baseline::git::Options {
        against: against.as_deref(),
        staged: *staged,
        history: *history,
        flags: requirements.overrides(),
    };
    match project.git() {
        Some(git) => baseline::git::plan(project, git, &options),
        None if against.is_some() => Err(not_a_repository("--against")),
        None if *staged => Err(not_a_repository("--staged")),
        None if *history != HistoryKind::default() => Err(not_a_repository("--history")),
        None => baseline::without_git(project, options.flags),
    }
}

pub(super) fn run_plan(plan: Plan, storage: &Storage, options: Options) -> Result<Report> {
    let progress = Progress::new("checking", plan.cases.len());
    check::run(plan, storage, options, || progress.advance())
}

pub(super) fn outcome(report: &Report) -> Outcome {
    if report.passed() { Outcome::Passed } else { Outcome::Failed }
}

/// Files are written first. If nothing else goes to standard output, the report for people does.
pub(super) fn emit(
    report: &Report,
    outputs: &[Output],
    render: fn(&Report, OutputFormat, Style) -> String,
) -> Result<()> {
    let mut printed: Vec<OutputFormat> =
        outputs.iter().filter(|own| own.file.is_none()).map(|own| own.format).collect();
    printed.dedup();
    let is_document = |format: &OutputFormat| !matches!(format, OutputFormat::Human | OutputFormat::Github);
    if printed.len() > 1 && printed.iter().any(is_document) {
        return Err(Error::new("several outputs would be mixed on standard output")
            .help("send one to a file: `--output FORMAT=FILE`"));
    }
    for Output { format, file } in outputs {
        file.iter()
            .try_for_each(|file| save::replace(file, render(report, *format, Style::default()).as_bytes()))?;
    }
    let style = terminal::style_of(&std::io::stdout());
    let printed = if printed.is_empty() { &[OutputFormat::Human] } else { &printed[..] };
    printed
        .iter()
        .try_for_each(|&format| terminal::print(&render(report, format, style)))
}
