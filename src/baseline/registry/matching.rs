//! The repository's schemas, each with what the registry holds of it, and the plan that follows.

use foldhash::HashMap;

use super::inventory::{Inventory, Local};
use super::registry_match::{Registered, RegistryMatch};
use super::requirements::{Floor, requirements};
use super::{findings, stored};
use crate::base::error::{Error, Result};
use crate::base::mode::{Direction, JsonPolicy};
use crate::base::verdict::Status;
use crate::base::{Profile, listed, parallel};
use crate::baseline::{Basis, Case, Earlier, Overrides, Plan, Requirements, Settled, series};
use crate::formats::Format;
use crate::project::{Project, Subject};
use crate::registry::snapshot::{Kind, Snapshot};
use crate::rules;

pub(crate) struct Matching<'a> {
    inventory: &'a Inventory,
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) pairs: Vec<(&'a Local, RegistryMatch<'a>)>,
    /// Each schema reaches the registry as one text.
    pub(crate) inlines: bool,
}

impl<'a> Matching<'a> {
    pub(crate) fn new(inventory: &'a Inventory, snapshot: &'a Snapshot) -> Self {
        let inlines = inventory.is_inlined || !snapshot.registry.has_references();
        let pairs = parallel::map(&inventory.locals, |local| (local, RegistryMatch::of(local, snapshot, inlines)));
        Self { inventory, snapshot, pairs, inlines }
    }

    /// Whether the repository has subjects, and the registry shows none of them, in scope or out of it.
    pub(crate) fn finds_nothing(&self) -> bool {
        let is_new = |(_, matched): &(&Local, RegistryMatch<'_>)| matches!(matched, RegistryMatch::Unregistered);
        let is_registered = |name: &String| self.snapshot.subjects.contains_key(name);
        !self.pairs.is_empty()
            && self.pairs.iter().all(is_new)
            && !self.inventory.out_of_scope.iter().any(is_registered)
    }

    /// `baseline` says where the snapshot is from.
    pub(crate) fn plan(&self, project: &Project, baseline: String, flags: Overrides, floor: Floor) -> Result<Plan> {
        let world = &self.inventory.world;
        let mut plan = Plan { baseline, notes: self.notes(), ..Plan::of(project, world)? };
        let in_series = series::cases(project, world, None, flags)?.into_iter();
        let mut in_series: HashMap<_, Case> = in_series.map(|case| (case.subject.key(), case)).collect();
        let mut must_warn = self.finds_nothing();
        for (local, matched) in &self.pairs {
            let name = matched.name(local).unwrap_or(&local.subject.name).to_owned();
            let subject = Subject { name, ..local.subject.clone() };
            let among_files = in_series
                .remove(&subject.key())
                .map(|case| Case { subject: subject.clone(), ..case });
            let alone =
                Case::new(subject, local.version.clone(), crate::baseline::stored(Vec::new()), Basis::Registry, flags);
            match matched {
                RegistryMatch::Registered(registered) => {
                    let requirements = requirements(registered.remote, &local.subject.settings, flags, floor);
                    match settle(local, registered, &alone.subject, requirements) {
                        Some(settled) => plan.settled.push(settled),
                        None => {
                            plan.cases
                                .push(self.changed(local, registered, Case { requirements, ..alone }, flags));
                            plan.cases.extend(among_files);
                        }
                    }
                }
                RegistryMatch::Ambiguous(matches) => {
                    let findings = vec![findings::ambiguous(local, matches)];
                    plan.cases.push(Case { findings, ..among_files.unwrap_or(alone) });
                }
                RegistryMatch::Unregistered => {
                    let mut findings = Vec::from_iter(findings::unmatched(local, self.snapshot));
                    // A snapshot that was pulled without the name says nothing of the registry.
                    let was_asked = findings.iter().all(|finding| finding.rule != rules::registry::NOT_IN_SNAPSHOT);
                    if must_warn && was_asked && local.schema.is_some() {
                        findings.push(findings::nothing_found(local, self.snapshot));
                        must_warn = false;
                    }
                    findings.extend(findings::unsupported(local, self.snapshot.registry, true));
                    plan.cases.push(Case { findings, ..among_files.unwrap_or(alone) });
                }
            }
        }
        for case in &mut plan.cases {
            case.requirements.has_registry = true;
        }
        Ok(plan)
    }

    /// Completes the `case` of a file that would be a new version of its subject.
    fn changed(&self, local: &Local, registered: &Registered<'_>, mut case: Case, flags: Overrides) -> Case {
        case.earlier = self.history(registered, case.requirements, local.version.profile);
        case.findings = findings::caveats(local, registered, flags);
        case.findings
            .extend(findings::unsupported(local, self.snapshot.registry, false));
        if self.inlines
            && let Some(inlined) = local.inlined()
        {
            case.candidate = inlined;
        }
        case
    }

    /// The registry does judge by a version that we cannot read, so one that the mode reaches is not skipped.
    fn history(&self, registered: &Registered<'_>, requirements: Requirements, profile: Profile) -> Earlier {
        let name = registered.name.to_owned();
        let versions: Vec<_> = registered
            .history()
            .map(|version| stored::version(self.snapshot, &name, version))
            .collect();
        Box::new(versions.into_iter().enumerate().map(move |(age, version)| {
            let loaded = version.under(profile).load_as_stored();
            let is_reached = Direction::BOTH
                .into_iter()
                .any(|direction| requirements.reaches(direction, age));
            if is_reached
                && let Err(problems) = &loaded.schema
                && let Some(problem) = problems.first()
            {
                let error =
                    Error::registry(format!("cannot read {} of `{name}`: {}", loaded.version.label, problem.message))
                        .help("`exclude` the subject's file, and leave its check to the registry");
                return Err(Error { at: problem.marks.first().map(|mark| mark.at.clone()), ..error });
            }
            Ok(loaded)
        }))
    }

    fn notes(&self) -> Vec<String> {
        let kind = self.snapshot.registry;
        let mut notes = Vec::new();
        if kind != Kind::Confluent {
            notes.push(format!("Confluent's rules stand in for the {kind} registry's own checker, which may differ"));
        }
        if !kind.has_metadata()
            && self
                .pairs
                .iter()
                .any(|(local, _)| local.subject.settings.keys.metadata.is_some())
        {
            notes.push(format!("the config's `metadata` does not apply to the {kind} registry"));
        }
        let mut new = Vec::new();
        let mut is_overruled = false;
        for (local, matched) in &self.pairs {
            match matched {
                RegistryMatch::Unregistered => new.extend(&local.names.certain),
                RegistryMatch::Registered(registered) => {
                    is_overruled |= registered.equal.is_none()
                        && registered.remote.json_policy == Some(JsonPolicy::Strict)
                        && local.subject.format == Format::Json
                        && local.subject.settings.json_policy() == Some(JsonPolicy::Lenient);
                }
                RegistryMatch::Ambiguous(_) => {}
            }
        }
        if is_overruled {
            notes.push("the config's lenient JSON policy does not apply where the registry's is strict".to_owned());
        }
        // Karapace says the same of a subject that the account may not read.
        if !new.is_empty() {
            notes.push(format!("new, as far as the registry shows this account: {}", listed(new)));
        }
        notes
    }
}

/// The status of a registered subject that needs no comparison.
fn settle(
    local: &Local,
    registered: &Registered<'_>,
    subject: &Subject,
    requirements: Requirements,
) -> Option<Settled> {
    let (status, findings) = if registered.equal.is_some() {
        (Status::AlreadyRegistered, Vec::from_iter(findings::older_version(local, registered)))
    } else if registered.remote.disabled && local.schema.is_some() {
        (Status::Incompatible, vec![findings::disabled(local, registered.name)])
    } else {
        let refusals = findings::refused_by_normalize(local, registered);
        if refusals.is_empty() {
            return None;
        }
        (Status::Invalid, refusals)
    };
    Some(Settled { subject: subject.clone(), mode: requirements.mode, status, findings })
}
