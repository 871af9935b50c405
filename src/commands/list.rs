//! `list`: each subject with its settings and their sources, and what was skipped.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::baseline::RegistrySource;
use super::progress::Progress;
use crate::base::error::Result;
use crate::base::mode::{JsonPolicy, Mode};
use crate::base::{Profile, Root};
use crate::baseline::Overrides;
use crate::baseline::registry::{self, Floor, InRegistry, Inventory, Local, Matching, Registered, RegistryMatch};
use crate::formats::Format;
use crate::project::config::Located;
use crate::project::{Project, Subject, World};

pub(crate) struct Options {
    /// The whole repository if empty.
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) staged: bool,
    pub(crate) overrides: Overrides,
    pub(crate) registry: Option<RegistrySource>,
}

#[derive(Serialize)]
pub(crate) struct Listing {
    pub(crate) version: u32,
    pub(crate) subjects: Vec<Row>,
    pub(crate) skipped: Vec<Skipped>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) operations: Vec<InferredOperation>,
}

/// What an AsyncAPI document is taken to say that its application does.
#[derive(Serialize)]
pub(crate) struct InferredOperation {
    pub(crate) application: String,
    pub(crate) action: &'static str,
    pub(crate) topic: String,
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) keyword: &'static str,
    pub(crate) flipped: bool,
}

#[derive(Serialize)]
pub(crate) struct Row {
    pub(crate) subject: String,
    pub(crate) subject_from: String,
    pub(crate) path: String,
    pub(crate) format: Format,
    pub(crate) mode: Mode,
    pub(crate) mode_from: String,
    pub(crate) profile: Profile,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) json_policy: Option<JsonPolicy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) json_policy_from: Option<String>,
    /// Its number, if it is one of a series of version files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) file_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) registry: Option<InRegistry>,
}

#[derive(Serialize)]
pub(crate) struct Skipped {
    pub(crate) path: String,
    pub(crate) reason: String,
}

pub(crate) fn run(options: &Options, progress: &dyn Progress) -> Result<Listing> {
    let project = Project::open(&options.paths)?;
    let (world, root) = (project.world(options.staged)?, project.root());
    let subjects = project.subjects(&world)?;
    let skipped = project.skipped(&world)?;
    let mut listing = Listing {
        version: 1,
        operations: operations(&subjects, &world),
        subjects: subjects.iter().map(|subject| row(subject, options.overrides, root)).collect(),
        skipped: skipped
            .iter()
            .map(|(path, why)| Skipped { path: root.show(path), reason: why.describe(root) })
            .collect(),
    };
    if let Some(registry) = &options.registry {
        let sides = registry.sides(&project, options.staged, options.overrides.profile, progress)?;
        let matching = Matching::new(&sides.inventory, &sides.snapshot);
        let pairs = matching
            .pairs
            .iter()
            .map(|pair| ((&pair.0.subject.path, &pair.0.subject.member), pair));
        let pairs: BTreeMap<_, _> = pairs.collect();
        for (subject, row) in subjects.iter().zip(&mut listing.subjects) {
            if let Some((local, matched)) = pairs.get(&(&subject.path, &subject.member)) {
                add_registry(row, local, matched, options.overrides);
            }
        }
    } else if subjects.iter().any(follows_strategy) {
        add_strategy_names(
            &mut listing.subjects,
            &subjects,
            &Inventory::take(&project, world, options.overrides.profile),
        );
    }
    Ok(listing)
}

fn operations(subjects: &[Subject], world: &World) -> Vec<InferredOperation> {
    let mut paths: Vec<_> = subjects
        .iter()
        .filter(|subject| subject.settings.is_payload)
        .map(|subject| &subject.path)
        .collect();
    paths.dedup();
    let mut operations = Vec::new();
    for application in paths.into_iter().filter_map(|path| world.application(path)) {
        operations.extend(application.operations.into_iter().map(|operation| InferredOperation {
            application: application.name.clone(),
            action: operation.role.verb(),
            topic: operation.topic,
            path: world.tree.storage.root.show(&application.path),
            line: operation.at.line(),
            keyword: operation.keyword,
            flipped: operation.is_flipped,
        }));
    }
    operations
}

fn row(subject: &Subject, flags: Overrides, root: &Root) -> Row {
    fn source<T>(flag: Option<&str>, set: Option<&Located<T>>, otherwise: &str, root: &Root) -> String {
        let line = |set: &Located<T>| format!("{}:{}", root.show(&set.at.source.path), set.at.line());
        flag.map(str::to_owned)
            .or_else(|| set.map(line))
            .unwrap_or_else(|| otherwise.to_owned())
    }
    let (settings, requirements) = (&subject.settings, flags.requirements(&subject.settings));
    let named_by = match (&settings.captured_subject, &subject.member) {
        (Some(_), _) => "{subject} pattern",
        (None, Some(_)) if settings.is_payload => "message",
        (None, Some(_)) => "record name",
        (None, None) => "file name",
    };
    let policy_from =
        || source(flags.json_policy.map(|_| "--json-policy"), settings.keys.json_policy.as_ref(), "default", root);
    Row {
        subject: subject.name.clone(),
        subject_from: source(None, settings.keys.subject.as_ref(), named_by, root),
        path: root.show(&subject.path),
        format: subject.format,
        mode: requirements.mode,
        mode_from: source(flags.mode.map(|_| "--mode"), settings.keys.mode.as_ref(), "default", root),
        profile: requirements.profile,
        json_policy: (subject.format == Format::Json).then_some(requirements.policy),
        json_policy_from: (subject.format == Format::Json).then(policy_from),
        file_version: settings.series.as_ref().map(|series| series.number.to_string()),
        registry: None,
    }
}

fn follows_strategy(subject: &Subject) -> bool {
    subject.settings.keys.naming.is_some() || subject.settings.keys.topic.is_some()
}

/// A strategy may need the record's name, so only here does `list` load the schemas.
fn add_strategy_names(rows: &mut [Row], subjects: &[Subject], inventory: &Inventory) {
    let names = inventory
        .locals
        .iter()
        .map(|local| ((&local.subject.path, &local.subject.member), &local.names));
    let names: BTreeMap<_, _> = names.collect();
    for (subject, row) in subjects.iter().zip(rows).filter(|(subject, _)| follows_strategy(subject)) {
        if let Some(names) = names.get(&(&subject.path, &subject.member))
            && let Some(name) = names.certain.as_ref().filter(|name| **name != row.subject)
        {
            (row.subject, row.subject_from) = (name.clone(), names.source.to_owned());
        }
    }
}

/// Puts the registry's name and settings in place of those that they overrule.
fn add_registry(row: &mut Row, local: &Local, matched: &RegistryMatch<'_>, flags: Overrides) {
    row.registry = Some(InRegistry::of(matched));
    if let Some(name) = matched.name(local).filter(|name| *name != row.subject) {
        (row.subject, row.subject_from) = (name.to_owned(), local.names.source.to_owned());
    }
    let RegistryMatch::Registered(Registered { remote, .. }) = matched else { return };
    let requirements = registry::requirements(remote, &local.subject.settings, flags, Floor::YieldsToFlags);
    if flags.mode.is_none() && remote.mode.is_some() {
        let is_added_to = remote.mode != Some(requirements.mode) || requirements.also.is_some();
        row.mode_from = if is_added_to {
            format!("registry and {}", row.mode_from)
        } else {
            "registry".to_owned()
        };
        row.mode = requirements.mode;
    }
    if row.json_policy.is_some() && flags.json_policy.is_none() && remote.json_policy == Some(requirements.policy) {
        (row.json_policy, row.json_policy_from) = (Some(requirements.policy), Some("registry".to_owned()));
    }
}
