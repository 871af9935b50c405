//! `accept`: writes waivers for the current errors.

use std::collections::BTreeMap;

use super::baseline::{self, BaselineOptions};
use super::explain;
use super::progress::Progress;
use crate::base::RelPath;
use crate::base::error::{Error, Result};
use crate::baseline::waivers::{self, Waiver};
use crate::check::report::{Diagnostic, SubjectReport};
use crate::project::Project;
use crate::project::config;
use crate::rules::Rule;

pub(crate) struct Options {
    pub(crate) baseline: BaselineOptions,
    pub(crate) reason: String,
    /// Rule ids or registry codes. If there are any, only their findings are waived, warnings included.
    pub(crate) rules: Vec<String>,
    /// If there are any, only their findings are waived.
    pub(crate) subjects: Vec<String>,
    pub(crate) deny_warnings: bool,
}

pub(crate) struct Accepted {
    /// To follow the word "against".
    pub(crate) baseline: String,
    pub(crate) findings: Vec<Chosen>,
    /// Each waiver file as the user would type it, and how many waivers it gained.
    pub(crate) written: Vec<(String, usize)>,
}

/// A finding that the options ask to waive.
pub(crate) struct Chosen {
    pub(crate) subject: String,
    pub(crate) rule: Rule,
    pub(crate) message: String,
    /// An invalid schema, for one, cannot be waived.
    pub(crate) is_waived: bool,
}

pub(crate) fn run(options: &Options, progress: &dyn Progress) -> Result<Accepted> {
    let reason = options.reason.trim();
    if reason.is_empty() {
        return Err(Error::usage("the reason is empty").help("say why the break is intended; reviewers will read it"));
    }
    let rules: Vec<Rule> = options
        .rules
        .iter()
        .map(|name| explain::rules_named(name))
        .collect::<Result<Vec<_>>>()?
        .concat();
    let project = Project::open(&options.baseline.paths)?;
    let plan = baseline::plan(&project, &options.baseline, progress)?;
    let baseline = plan.waivers.baseline.clone();
    let check = crate::check::Options {
        accepting: true,
        deny_warnings: options.deny_warnings || !rules.is_empty(),
        ..Default::default()
    };
    let report = baseline::run_plan(plan, &project.storage, check, progress)?;
    if let Some(unknown) = options
        .subjects
        .iter()
        .find(|name| report.subjects.iter().all(|subject| subject.name != **name))
    {
        return Err(
            Error::usage(format!("no changed subject is called `{unknown}`")).help("`schemaward list` gives the names")
        );
    }
    let chosen = |subject: &SubjectReport, found: &Diagnostic| {
        report.fails_on(found)
            && (rules.is_empty() || rules.contains(&found.rule))
            && (options.subjects.is_empty() || options.subjects.contains(&subject.name))
    };
    let mut by_file = BTreeMap::<RelPath, Vec<Waiver>>::new();
    let mut findings = Vec::new();
    for subject in &report.subjects {
        for found in subject.findings.iter().filter(|found| chosen(subject, found)) {
            findings.push(Chosen {
                subject: subject.name.clone(),
                rule: found.rule,
                message: found.message.clone(),
                is_waived: found.waivable.is_some(),
            });
            let Some(covers) = found.waivable.clone() else { continue };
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
    let mut written = Vec::new();
    for (path, waivers) in &by_file {
        waivers::append(&project.storage, path, waivers)?;
        written.push((project.root().show(path), waivers.len()));
    }
    Ok(Accepted { baseline: report.baseline, findings, written })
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
