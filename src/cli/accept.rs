//! The arguments and output of `accept`.

use super::flags::BaselineArgs;
use super::terminal::{self, Exit, ProgressBars};
use crate::base::count;
use crate::base::error::Result;
use crate::commands::accept::{self, Chosen};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Why the break is intended; it is printed whenever the waiver applies
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Waive only findings of this rule, warnings included; repeatable
    #[arg(long, value_name = "RULE")]
    rule: Vec<String>,
    /// Waive only findings of this subject; repeatable
    #[arg(long, value_name = "NAME")]
    subject: Vec<String>,
    /// Waive warnings too, for a gate that denies them
    #[arg(long)]
    deny_warnings: bool,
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
    };
    let accepted = accept::run(&options, &ProgressBars)?;
    let mut lines = Vec::new();
    for Chosen { subject, rule, message, is_waived } in &accepted.findings {
        if *is_waived {
            lines.push(format!("waived {subject}: {message}"));
        } else {
            lines.push(format!("cannot waive {subject}: {message} [{}]", rule.id));
        }
    }
    for (file, waivers) in &accepted.written {
        lines.push(format!("wrote {} to {file}; commit it with the change", count(*waivers, "waiver")));
    }
    if lines.is_empty() {
        lines.push(format!("nothing to accept against {}", accepted.baseline));
    }
    terminal::print_lines(&lines)?;
    Ok(Exit::passed_if(accepted.findings.iter().all(|finding| finding.is_waived)))
}
