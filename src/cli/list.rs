//! The arguments and output of `list`.

use std::path::PathBuf;

use super::flags::{RegistryBaselineArgs, RequirementArgs};
use super::output::PlainFormat;
use super::terminal::{self, Exit, ProgressBars};
use crate::base::error::Result;
use crate::base::{Profile, count, printable};
use crate::baseline::registry::InRegistry;
use crate::commands::list::{self, InferredOperation, Listing, Row};
use crate::render::pretty_json;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files or folders to list; the whole repository if none
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List the git index, not the work tree
    #[arg(long)]
    staged: bool,
    #[command(flatten)]
    requirements: RequirementArgs,
    /// How to print the list
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    output: PlainFormat,
    #[command(flatten)]
    registry: RegistryBaselineArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let options = list::Options {
        paths: args.paths,
        staged: args.staged,
        overrides: args.requirements.overrides(),
        registry: args.registry.source(),
    };
    let listing = list::run(&options, &ProgressBars)?;
    terminal::print(&match args.output {
        PlainFormat::Human => table(&listing),
        PlainFormat::Json => pretty_json(&listing),
    })?;
    Ok(Exit::Passed)
}

fn table(listing: &Listing) -> String {
    let cells = |row: &Row| {
        let version = row
            .file_version
            .as_ref()
            .map(|number| format!(", version {number}"))
            .unwrap_or_default();
        let policy = row
            .json_policy
            .zip(row.json_policy_from.as_ref())
            .map(|(policy, from)| format!(", {policy} ({from})"));
        let mut mode = format!("{} ({}){}", row.mode, row.mode_from, policy.unwrap_or_default());
        if row.profile != Profile::default() {
            mode += &format!(", profile {}", row.profile);
        }
        let subject = format!("{} ({}){version}", row.subject, row.subject_from);
        let registry = row.registry.as_ref().map(InRegistry::to_string).unwrap_or_default();
        vec![row.path.clone(), row.format.to_string(), subject, mode, registry]
    };
    let registry = if listing.subjects.iter().any(|row| row.registry.is_some()) {
        "REGISTRY"
    } else {
        ""
    };
    let heading = ["FILE", "FORMAT", "SUBJECT", "MODE", registry].map(str::to_owned).to_vec();
    let rows: Vec<Vec<String>> = std::iter::once(heading).chain(listing.subjects.iter().map(cells)).collect();
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let aligned = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{cell:width$}  "))
            .collect()
    };
    let mut lines: Vec<String> = rows.iter().map(aligned).collect();
    for InferredOperation { application, action, topic, path, line, keyword, flipped } in &listing.operations {
        let flipped = if *flipped { ", flipped by the config" } else { "" };
        lines.push(format!("{application} {action} {topic} (`{keyword}` at {path}:{line}{flipped})"));
    }
    lines.extend(
        listing
            .skipped
            .iter()
            .map(|file| format!("skipped {}: {}", file.path, file.reason)),
    );
    lines.push(format!("{} found, {} skipped", count(listing.subjects.len(), "schema"), listing.skipped.len()));
    lines.iter().map(|line| printable(line.trim_end()) + "\n").collect()
}
