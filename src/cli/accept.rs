//! The arguments and output of `accept`.

use super::flags::{BaselineArgs, SampleArgs};
use super::terminal::{self, Exit, ProgressBars};
use crate::base::count;
use crate::base::error::Result;
use crate::commands::accept::{self, ChangedFile, Chosen};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Why the break is intended; it is printed whenever the waiver applies
    #[arg(long, value_name = "TEXT", required_unless_present = "prune")]
    reason: Option<String>,
    /// Remove the waivers that cover nothing
    #[arg(long)]
    prune: bool,
    /// Waive only findings of this rule, warnings included; repeatable
    #[arg(long, value_name = "RULE", requires = "reason")]
    rule: Vec<String>,
    /// Waive only findings of this subject, given by its name or its file; repeatable
    #[arg(long, value_name = "NAME", requires = "reason")]
    subject: Vec<String>,
    /// Waive warnings too, for a gate that denies them
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    samples: SampleArgs,
    #[command(flatten)]
    baseline: BaselineArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let options = accept::Options {
        baseline: args.baseline.options(),
        reason: args.reason,
        rules: args.rule,
        subjects: args.subject,
        deny_warnings: args.deny_warnings,
        prune: args.prune,
        samples: args.samples.options(false),
    };
    let accepted = accept::run(&options, &ProgressBars)?;
    let mut lines = Vec::new();
    for Chosen { label, rule, message, is_waived } in &accepted.findings {
        if *is_waived {
            lines.push(format!("waived {label}: {message}"));
        } else {
            lines.push(format!("cannot waive {label}: {message} [{}]", rule.id));
        }
    }
    for ChangedFile { path, added, removed, is_ignored } in &accepted.files {
        if *removed > 0 {
            lines.push(format!("removed {} from {path}", count(*removed, "stale waiver")));
        }
        if *added > 0 {
            lines.push(format!("wrote {} to {path}; commit it with the change", count(*added, "waiver")));
            if *is_ignored {
                lines.push(format!("warning: git ignores {path}, so it waives nothing until `git add --force {path}`"));
            }
        }
    }
    if lines.is_empty() {
        let task = if options.reason.is_some() { "accept" } else { "prune" };
        lines.push(format!("nothing to {task} against {}", accepted.baseline));
    }
    terminal::print_lines(&lines)?;
    Ok(Exit::passed_if(accepted.findings.iter().all(|finding| finding.is_waived)))
}
