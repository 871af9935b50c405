//! `publish`: checks everything, and only then registers what changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::baseline;
use super::connection::{self, Connection};
use super::progress::Progress;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::baseline::registry::{Floor, Matching, Standing};
use crate::baseline::{Overrides, Plan};
use crate::check::report::{Report, Status};
use crate::project::Project;
use crate::registry::{Publication, Registry};
use crate::rules::{self, Level};

pub(crate) struct Options {
    /// The whole repository if empty.
    pub(crate) paths: Vec<PathBuf>,
    /// Register each schema as one text, with no references.
    pub(crate) inline: bool,
    pub(crate) overrides: Overrides,
    pub(crate) deny_warnings: bool,
    pub(crate) registry: Connection,
}

/// The check that comes before publishing. Nothing has been written yet.
pub(crate) struct Checked {
    pub(crate) report: Report,
    pub(crate) registry: Registry,
    /// A fault of the plan waits for the report, which may well explain it.
    publication: Result<Publication>,
}

impl Checked {
    /// What there is to register. `None` if the check failed.
    pub(crate) fn publication(&self) -> Result<Option<&Publication>> {
        if !self.report.passed() {
            return Ok(None);
        }
        let publication = self.publication.as_ref().map_err(Clone::clone)?;
        self.registry.admit(publication)?;
        Ok(Some(publication))
    }
}

pub(crate) fn check(options: &Options, progress: &dyn Progress) -> Result<Checked> {
    let registry = options.registry.open()?;
    let project = Project::open(&options.paths)?;
    let inline = options.inline || !registry.kind.has_references();
    let inventory = baseline::inventory(&project, false)?;
    let inventory = if inline { inventory } else { inventory.with_referenced() };
    let snapshot = connection::pull(&registry, &inventory.wanted(), progress)?;
    let mut matching = Matching::new(&inventory, &snapshot);
    matching.inlines = inline;

    let publication = Publication::plan(&matching, options.overrides, inline, project.root());
    let mut plan = matching.plan(&project, registry.label.clone(), options.overrides, Floor::Holds)?;
    if let Ok(publication) = &publication {
        adopt_names_from_references(&mut plan, publication);
    }
    let check = crate::check::Options {
        deny_warnings: options.deny_warnings,
        prove: true,
        profile: options.overrides.profile,
        ..Default::default()
    };
    let mut report = baseline::run_plan(plan, &project.storage, check, progress)?;
    if report.passed() {
        enforce_registry_mode(&mut report, &matching);
    }
    Ok(Checked { report, registry, publication })
}

/// A file that gets its subject from a reference to it is no longer unmatched.
fn adopt_names_from_references(plan: &mut Plan, publication: &Publication) {
    let named = publication.steps.iter().filter(|step| step.is_named_by_reference);
    let names: BTreeMap<_, _> = named.map(|step| (&step.path, &step.draft.subject)).collect();
    for case in &mut plan.cases {
        if let Some(name) = names.get(&case.subject.path) {
            case.subject.name.clone_from(name);
            case.findings
                .retain(|finding| finding.rule != rules::registry::UNMATCHED_SUBJECT);
        }
    }
}

/// Waivers and rule levels can pass what the registry will refuse, halfway through the run.
fn enforce_registry_mode(report: &mut Report, matching: &Matching<'_>) {
    for subject in report
        .subjects
        .iter_mut()
        .filter(|subject| subject.status == Status::Incompatible)
    {
        for (local, standing) in matching.pairs.iter().filter(|(local, _)| local.subject.path == subject.path) {
            let Standing::Registered(registered) = standing else { continue };
            let fails = |mode| subject.verdicts.and_then(|verdicts| verdicts.passes(mode)) != Some(true);
            if registered.name == subject.name && (registered.held.disabled || registered.held.mode.is_some_and(fails))
            {
                let message =
                    format!("the registry would refuse this version of `{}` under its own mode", subject.name);
                let finding = Finding::new(rules::registry::WOULD_REFUSE, "", message).at(local.top(), "").help(
                    "waivers and rule levels do not reach the registry; change the mode there, or use a new subject",
                );
                subject.findings.insert(0, crate::check::plain(&finding, Level::Error));
            }
        }
    }
}
