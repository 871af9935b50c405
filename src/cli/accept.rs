//! `accept`: writes waivers for the current errors.

use std::collections::BTreeMap;

use super::args::AcceptArgs;
use super::{Outcome, check, explain, terminal};
use crate::base::error::{Error, Result};
use crate::base::{RelPath, count, printable};
use crate::baseline::waivers::{self, Waiver};
use crate::check::Options;
use crate::check::report::{Diagnostic, SubjectReport};
use crate::project::Project;
use crate::project::config;
use crate::rules::Rule;

pub(super) fn run(args: &AcceptArgs) -> Result<Outcome> {
    let reason = args.reason.trim();
    if reason.is_empty() {
        return Err(Error::new("the reason is empty").help("say why the break is intended; reviewers will read it"));
    }
    let rules: Vec<Rule> = args
        .rule
        .iter()
        .map(|name| explain::rules_named(name))
        .collect::<Result<Vec<_>>>()?
        .concat();
    let project = Project::open(&args.baseline.paths)?;
    let plan = check::plan(&project, &args.baseline)?;
    let baseline = plan.waivers.baseline.clone();
    let options =
        Options { accepting: true, deny_warnings: args.deny_warnings || !rules.is_empty(), ..Options::default() };
    let report = check::run_plan(plan, &project.storage, options)?;
    if let Some(unknown) = args
        .subject
        .iter()
        .find(|name| report.subjects.iter().all(|own| own.name != **name))
    {
        return Err(
            Error::new(format!("no changed subject is called `{unknown}`")).help("`schemaward list` gives the names")
        );
    }
    let chosen = |subject: &SubjectReport, found: &Diagnostic| {
        report.fails_on(found)
            && (rules.is_empty() || rules.contains(&found.rule))
            && (args.subject.is_empty() || args.subject.contains(&subject.name))
    };
    let mut by_file = BTreeMap::<RelPath, Vec<Waiver>>::new();
    let (mut lines, mut outcome) = (Vec::new(), Outcome::Passed);
    for subject in &report.subjects {
        for found in subject.findings.iter().filter(|found| chosen(subject, found)) {
            let Some(covers) = found.waivable.clone() else {
                lines.push(format!("cannot waive {}: {} [{}]", subject.name, found.message, found.rule.id));
                outcome = Outcome::Failed;
                continue;
            };
            lines.push(format!("waived {}: {}", subject.name, found.message));
            let path = waiver_file(&project, &subject.path);
            let (finding, file) = (found.message.clone(), subject.path.seen_from(&path.folder()));
            by_file.entry(path).or_default().push(Waiver {
                reason: reason.to_owned(),
                finding,
                file,
                covers,
                baseline: baseline.clone(),
            });
        }
    }
    for (path, waivers) in &by_file {
        waivers::append(&project.storage, path, waivers)?;
        lines.push(format!(
            "wrote {} to {}; commit it with the change",
            count(waivers.len(), "waiver"),
            project.root().show(path)
        ));
    }
    if lines.is_empty() {
        lines.push(format!("nothing to accept against {}", report.baseline));
    }
    terminal::print(&lines.iter().map(|line| printable(line) + "\n").collect::<String>()).map(|()| outcome)
}

/// Beside the schema's config, or else at the root.
fn waiver_file(project: &Project, schema: &RelPath) -> RelPath {
    let configured = |folder: &RelPath| project.root().on_disk(folder).join(config::FILE_NAME).is_file();
    schema
        .ancestors()
        .find(configured)
        .unwrap_or_default()
        .join(waivers::FILE_NAME)
        .unwrap_or_default()
}
