//! `publish`: checks everything, and only then registers what changed.

mod plan;
mod rule_set;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use self::plan::Step;
use self::plan::{Publication, Rules};
use super::baseline;
use super::connection::{self, Connection, Extent};
use super::progress::Progress;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::{Profile, RelPath};
use crate::baseline::registry::{Floor, Matching, Registered, RegistryMatch};
use crate::baseline::{Overrides, Plan};
use crate::check::report::{Report, Status, SubjectReport};
use crate::project::Project;
use crate::project::config::Settings;
use crate::registry::{Draft, FirstMode, Receipt, Registry};
use crate::rules::{self, Class, Level, Rule};

pub(crate) struct Options {
    /// The whole repository if empty.
    pub(crate) paths: Vec<PathBuf>,
    /// Register each schema as one text, with no references.
    pub(crate) inline: bool,
    /// A file with rules to send with the one subject that `paths` names.
    pub(crate) rule_set: Option<PathBuf>,
    pub(crate) overrides: Overrides,
    pub(crate) deny_warnings: bool,
    pub(crate) registry: Connection,
}

/// The check that comes before publishing. Nothing has been written yet.
pub(crate) struct Checked {
    pub(crate) report: Report,
    registry: Registry,
    /// A fault of the plan waits for the report, which may well explain it.
    publication: Result<Publication>,
}

/// What there is to register, none of which the registry is known to refuse.
pub(crate) struct Admitted<'a> {
    registry: &'a Registry,
    /// Each with the mode that its subject would start with.
    pub(crate) steps: Vec<(&'a Step, Option<FirstMode>)>,
    /// The files that are left out, since their subjects' names would be guesses.
    pub(crate) unnamed: &'a [RelPath],
}

impl Checked {
    /// `None` if the check failed.
    pub(crate) fn admit(&self) -> Result<Option<Admitted<'_>>> {
        if !self.report.passed() {
            return Ok(None);
        }
        let Publication { steps, unnamed } = self.publication.as_ref().map_err(Clone::clone)?;
        let drafts: Vec<&Draft> = steps.iter().map(|step| &step.draft).collect();
        let modes = self.registry.admit(&drafts)?;
        Ok(Some(Admitted { registry: &self.registry, steps: steps.iter().zip(modes).collect(), unnamed }))
    }
}

impl Admitted<'_> {
    /// Takes the steps in order, and tells `done` of each as it ends.
    pub(crate) fn publish(&self, done: impl Fn(&Step, &Receipt)) -> Result<()> {
        let mut numbers = Vec::new();
        for (step, _) in &self.steps {
            let receipt = self.registry.register(&step.draft, &step.references(&numbers))?;
            done(step, &receipt);
            numbers.push(receipt.version);
        }
        Ok(())
    }
}

pub(crate) fn check(options: &Options, progress: &dyn Progress) -> Result<Checked> {
    let registry = options.registry.open()?;
    let project = Project::open(&options.paths)?;
    let inline = options.inline || !registry.kind.has_references();
    let inventory = baseline::inventory(&project, false, options.overrides.profile)?;
    let mut inventory = if inline { inventory } else { inventory.with_referenced() };
    inventory.is_inlined = inline;
    let snapshot = connection::pull(&registry, &mut inventory, Extent::default(), progress)?;
    let matching = Matching::new(&inventory, &snapshot);

    let rules = options
        .rule_set
        .as_deref()
        .map(|file| rules(file, &matching, &project))
        .transpose()?;
    let publication = Publication::plan(&matching, options.overrides, rules.as_ref(), project.root());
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

fn rules(file: &Path, matching: &Matching<'_>, project: &Project) -> Result<Rules> {
    let kind = matching.snapshot.registry;
    if !kind.has_metadata() {
        return Err(Error::usage(format!("the {kind} registry has no rules")).help("leave `--rule-set` out"));
    }
    let mut named = Vec::new();
    for (index, (local, matched)) in matching.pairs.iter().enumerate() {
        if local.is_asked_for && project.covers(&local.subject.path) && matched.name(local).is_some() {
            named.push(index);
        }
    }
    let [subject] = named[..] else {
        return Err(Error::usage(format!("`--rule-set` is for one subject, and there are {}", named.len()))
            .help("name its file: `schemaward publish FILE --rule-set RULES`"));
    };
    Ok(Rules { rule_set: rule_set::read(file)?, subject })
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
    for subject in &mut report.subjects {
        if subject.status != Status::Incompatible {
            continue;
        }
        for (local, matched) in &matching.pairs {
            if let RegistryMatch::Registered(registered) = matched
                && (&local.subject.path, registered.name) == (&subject.path, subject.name.as_str())
                && would_refuse(registered, subject, &local.subject.settings)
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

fn would_refuse(registered: &Registered<'_>, subject: &SubjectReport, settings: &Settings) -> bool {
    if registered.remote.disabled {
        return true;
    }
    // Under `wire` a hazard fails the mode too, and the registry has nothing against that.
    if subject.profile == Profile::Wire {
        let is_shown = subject.findings.iter().any(|finding| finding.rule.class == Class::Rejection);
        let may_be_hidden =
            Rule::all().any(|rule| rule.class == Class::Rejection && settings.level(rule) == Level::Off);
        if !is_shown && !may_be_hidden {
            return false;
        }
    }
    let passes = |mode| subject.verdicts.and_then(|verdicts| verdicts.passes(mode)) == Some(true);
    registered.remote.mode.is_some_and(|mode| !passes(mode))
}
