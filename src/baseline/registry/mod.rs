//! The registry baseline: pairs each of the repository's schemas with its subject in a snapshot.

mod drift;
mod findings;
mod inventory;
mod naming;
mod requirements;
mod stored;

use foldhash::HashMap;

pub(crate) use self::drift::InRegistry;
pub(crate) use self::inventory::{Inventory, Local};
pub(crate) use self::naming::subject_of_reference;
pub(crate) use self::requirements::{Floor, requirements};
use super::{Basis, Case, Earlier, Overrides, Plan, Requirements, Settled, series};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::mode::{Direction, JsonPolicy};
use crate::base::parallel;
use crate::base::verdict::Status;
use crate::baseline::waivers::Waivers;
use crate::formats::Format;
use crate::project::{Project, Subject};
use crate::registry::snapshot::{self, Kind, Snapshot};

/// The repository's schemas, each with what the registry holds of it.
pub(crate) struct Matching<'a> {
    inventory: &'a Inventory,
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) pairs: Vec<(&'a Local, Standing<'a>)>,
    /// Each schema reaches the registry as one text.
    pub(crate) inlines: bool,
}

pub(crate) enum Standing<'a> {
    Registered(Registered<'a>),
    Unregistered,
    Ambiguous(Vec<&'a str>),
}

pub(crate) struct Registered<'a> {
    pub(crate) name: &'a str,
    pub(crate) held: &'a snapshot::Subject,
    /// The newest live version that means the same as the file.
    pub(crate) equal: Option<&'a snapshot::Version>,
}

impl Registered<'_> {
    pub(crate) fn latest(&self) -> u64 {
        self.held.versions.last().map_or(0, |version| version.number)
    }

    /// The subject that really holds the versions.
    pub(crate) fn target(&self) -> &str {
        self.held.alias_of.as_deref().unwrap_or(self.name)
    }
}

impl<'a> Standing<'a> {
    fn of(local: &'a Local, snapshot: &'a Snapshot) -> Self {
        let registered = |name: &'a String| Some(Registered { name, held: snapshot.subjects.get(name)?, equal: None });
        let mut matches: Vec<Registered<'a>> = local.names.tried().iter().filter_map(registered).collect();
        if matches.windows(2).any(|pair| pair[0].target() != pair[1].target()) {
            return Self::Ambiguous(matches.iter().map(|each| each.name).collect());
        }
        let Some(found) = matches.pop() else { return Self::Unregistered };
        let equal = local.schema.as_ref().and_then(|schema| {
            let canonical = schema.canonical();
            let mut versions = found
                .held
                .versions
                .iter()
                .rev()
                .filter(|version| version.format == schema.format());
            versions.find(|version| {
                let stored = stored::version(snapshot, found.name, version).load_as_stored().schema;
                stored.is_ok_and(|stored| stored.canonical() == canonical)
            })
        });
        Self::Registered(Registered { equal, ..found })
    }

    /// The subject's name in the registry, if that is known.
    pub(crate) fn name(&self, local: &'a Local) -> Option<&'a str> {
        match self {
            Self::Registered(registered) => Some(registered.name),
            _ => local.names.certain.as_deref(),
        }
    }
}

impl<'a> Matching<'a> {
    pub(crate) fn new(inventory: &'a Inventory, snapshot: &'a Snapshot) -> Self {
        let pairs = parallel::map(&inventory.locals, |local| (local, Standing::of(local, snapshot)));
        Self { inventory, snapshot, pairs, inlines: !snapshot.registry.has_references() }
    }

    /// `baseline` says where the snapshot is from.
    pub(crate) fn plan(&self, project: &Project, baseline: String, flags: Overrides, floor: Floor) -> Result<Plan> {
        let world = &self.inventory.world;
        let mut plan =
            Plan { baseline, waivers: Waivers::read(project, world)?, notes: self.notes(), ..Plan::default() };
        let key = |subject: &Subject| (subject.path.clone(), subject.member.clone());
        let in_series = series::cases(project, world, None, flags)?.into_iter();
        let mut in_series: HashMap<_, Case> = in_series.map(|case| (key(&case.subject), case)).collect();
        for (local, standing) in &self.pairs {
            let name = standing.name(local).unwrap_or(&local.subject.name).to_owned();
            let subject = Subject { name, ..local.subject.clone() };
            let among_files = in_series
                .remove(&key(&subject))
                .map(|case| Case { subject: subject.clone(), ..case });
            let alone =
                |subject| Case::new(subject, local.version.clone(), super::stored(Vec::new()), Basis::Registry, flags);
            let Standing::Registered(registered) = standing else {
                let finding = match standing {
                    Standing::Ambiguous(matches) => Some(findings::ambiguous(local, matches)),
                    _ => findings::doubt(local, self.snapshot),
                };
                plan.cases
                    .push(Case { findings: Vec::from_iter(finding), ..among_files.unwrap_or_else(|| alone(subject)) });
                continue;
            };
            let requirements = requirements(registered.held, &subject.settings, flags, floor);
            if registered.equal.is_some() {
                let findings = Vec::from_iter(findings::older_version(local, registered));
                plan.settled.push(Settled {
                    subject,
                    mode: requirements.mode,
                    status: Status::AlreadyRegistered,
                    findings,
                });
            } else if registered.held.disabled && local.schema.is_some() {
                let findings = vec![findings::disabled(local, registered.name)];
                plan.settled
                    .push(Settled { subject, mode: requirements.mode, status: Status::Incompatible, findings });
            } else {
                let (earlier, findings) =
                    (self.history(registered, requirements), findings::caveats(local, registered, flags));
                let candidate = local
                    .inlined()
                    .filter(|_| self.inlines)
                    .unwrap_or_else(|| local.version.clone());
                plan.cases
                    .push(Case { candidate, earlier, requirements, findings, ..alone(subject) });
                plan.cases.extend(among_files);
            }
        }
        for case in &mut plan.cases {
            case.requirements.has_registry = true;
        }
        Ok(plan)
    }

    /// The registry does judge by a version that we cannot read, so one that the mode reaches is not skipped.
    fn history(&self, registered: &Registered<'_>, requirements: Requirements) -> Earlier {
        let newest_first = registered.held.versions.iter().rev();
        let versions: Vec<_> = newest_first
            .map(|each| stored::version(self.snapshot, registered.name, each))
            .collect();
        let name = registered.name.to_owned();
        Box::new(versions.into_iter().enumerate().map(move |(age, version)| {
            let loaded = version.load_as_stored();
            let is_reached = Direction::BOTH
                .into_iter()
                .any(|direction| requirements.reaches(direction, age));
            match loaded
                .schema
                .as_ref()
                .err()
                .and_then(|problems| problems.first())
                .filter(|_| is_reached)
            {
                None => Ok(loaded),
                Some(problem) => Err(Error {
                    kind: ErrorKind::Registry,
                    message: format!("cannot read {} of `{name}`: {}", loaded.version.label, problem.message),
                    help: Some("`exclude` the subject's file, and leave its check to the registry".to_owned()),
                    at: problem.marks.first().map(|mark| mark.at.clone()),
                }),
            }
        }))
    }

    fn notes(&self) -> Vec<String> {
        let kind = self.snapshot.registry;
        let stand_in = format!("Confluent's rules stand in for the {kind} registry's own checker, which may differ");
        let is_overruled = |(local, standing): &(&Local, Standing<'_>)| {
            matches!(standing, Standing::Registered(own) if own.equal.is_none() && own.held.json_policy == Some(JsonPolicy::Strict))
                && local.subject.format == Format::Json
                && local.subject.settings.json_policy() == Some(JsonPolicy::Lenient)
        };
        let overruled = "the config's lenient JSON policy does not apply where the registry's is strict".to_owned();
        let notes = [(kind != Kind::Confluent, stand_in), (self.pairs.iter().any(is_overruled), overruled)];
        notes
            .into_iter()
            .filter_map(|(applies, note)| applies.then_some(note))
            .collect()
    }
}
