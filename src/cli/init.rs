//! The arguments and output of `init`.

use super::terminal::{self, Exit, ProgressBars};
use crate::base::error::Result;
use crate::base::{Root, count};
use crate::check::report::subject_label;
use crate::check::survey::Survey;
use crate::commands::init::{self, Initialised};
use crate::vfs::git::short;

const LISTED: usize = 10;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

/// What is already wrong is news, and no failure of `init`.
pub(super) fn run(args: Args) -> Result<Exit> {
    let Initialised { root, file, schemas, survey, since } = init::run(args.force, &ProgressBars)?;
    let mut lines = invalid_lines(&survey, &root);
    lines.extend(conflict_lines(&survey, &root));
    if let Some(error) = &survey.failure {
        lines.push(format!("could not look for conflicts in all of history: {error}"));
    }
    if let Some(commit) = &since {
        lines.push(format!("set `since` to {}, so that a transitive mode starts clean", short(commit)));
    }
    let (file, schemas) = (root.show(&file), count(schemas, "schema"));
    lines.push(format!("wrote {file} for {schemas}; `schemaward list` shows what it does"));
    terminal::print_lines(&lines)?;
    Ok(Exit::Passed)
}

fn invalid_lines(survey: &Survey, root: &Root) -> Vec<String> {
    let heading =
        format!("{}; `schemaward check --all` gives the details:", count(survey.invalid.len(), "invalid schema"));
    let items = survey
        .invalid
        .iter()
        .map(|(subject, fault)| format!("{}: {}", subject_label(&subject.name, &subject.path, root), fault.message));
    list(heading, items)
}

fn conflict_lines(survey: &Survey, root: &Root) -> Vec<String> {
    let at_least = if survey.stopped_early { "at least " } else { "" };
    let subjects = count(survey.conflicts.len(), "subject");
    let heading = format!("{at_least}{subjects} with a conflict in history, which FULL_TRANSITIVE would refuse:");
    let items = survey.conflicts.iter().map(|conflict| {
        let label = subject_label(&conflict.subject.name, &conflict.subject.path, root);
        format!("{label}: with {}", conflict.older.label)
    });
    list(heading, items)
}

/// Nothing if there are no `items`.
fn list(heading: String, items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let total = items.len();
    if total == 0 {
        return Vec::new();
    }
    let mut lines = vec![heading];
    lines.extend(items.take(LISTED).map(|item| format!("  {item}")));
    if total > LISTED {
        lines.push(format!("  and {} more", total - LISTED));
    }
    lines
}
