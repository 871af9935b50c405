//! `list`: each subject with its settings and their sources, and what was skipped.

use std::collections::BTreeMap;

use serde::Serialize;

use super::args::{ListArgs, ListFormat};
use super::{Outcome, terminal};
use crate::base::error::Result;
use crate::base::mode::{JsonPolicy, Mode};
use crate::base::{Root, count, printable};
use crate::baseline::Overrides;
use crate::baseline::registry::{self, Floor, InRegistry, Inventory, Local, Matching, Registered, Standing};
use crate::formats::Format;
use crate::project::config::Located;
use crate::project::{Project, Subject};
use crate::render::pretty_json;

#[derive(Serialize)]
struct Listing {
    version: u32,
    subjects: Vec<Row>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct Row {
    subject: String,
    subject_from: String,
    path: String,
    format: Format,
    mode: Mode,
    mode_from: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    json_policy: Option<JsonPolicy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    json_policy_from: Option<String>,
    /// Its number, if it is one of a series of version files.
    #[serde(skip_serializing_if = "Option::is_none")]
    file_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    registry: Option<InRegistry>,
}

#[derive(Serialize)]
struct Skipped {
    path: String,
    reason: String,
}

pub(super) fn run(args: &ListArgs) -> Result<Outcome> {
    let project = Project::open(&args.paths)?;
    let (world, root) = (project.world(args.staged)?, project.root());
    let subjects = project.subjects(&world)?;
    let skipped = project.skipped(&world)?;
    let mut listing = Listing {
        version: 1,
        subjects: subjects
            .iter()
            .map(|subject| row(subject, args.requirements.overrides(), root))
            .collect(),
        skipped: skipped
            .iter()
            .map(|(path, why)| Skipped { path: root.show(path), reason: why.describe(root) })
            .collect(),
    };
    if let Some(sides) = args.registry.sides(&project, args.staged)? {
        let matching = Matching::new(&sides.inventory, &sides.snapshot);
        let pairs = matching
            .pairs
            .iter()
            .map(|pair| ((&pair.0.subject.path, &pair.0.subject.member), pair));
        let pairs: BTreeMap<_, _> = pairs.collect();
        for (subject, row) in subjects.iter().zip(&mut listing.subjects) {
            if let Some((local, standing)) = pairs.get(&(&subject.path, &subject.member)) {
                add_registry(row, local, standing, args.requirements.overrides());
            }
        }
    } else if subjects.iter().any(follows_strategy) {
        add_strategy_names(&mut listing.subjects, &subjects, &Inventory::take(&project, world));
    }
    let text = if args.output == ListFormat::Json {
        pretty_json(&listing)
    } else {
        table(&listing)
    };
    terminal::print(&text).map(|()| Outcome::Passed)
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
        json_policy: (subject.format == Format::Json).then_some(requirements.policy),
        json_policy_from: (subject.format == Format::Json).then(policy_from),
        file_version: settings.series.as_ref().map(|own| own.number.to_string()),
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
fn add_registry(row: &mut Row, local: &Local, standing: &Standing<'_>, flags: Overrides) {
    row.registry = Some(InRegistry::of(standing));
    if let Some(name) = standing.name(local).filter(|name| *name != row.subject) {
        (row.subject, row.subject_from) = (name.to_owned(), local.names.source.to_owned());
    }
    let Standing::Registered(Registered { held, .. }) = standing else { return };
    let requirements = registry::requirements(held, &local.subject.settings, flags, Floor::YieldsToFlags);
    if flags.mode.is_none() && held.mode.is_some() {
        let is_added_to = held.mode != Some(requirements.mode) || requirements.also.is_some();
        row.mode_from = if is_added_to {
            format!("registry and {}", row.mode_from)
        } else {
            "registry".to_owned()
        };
        row.mode = requirements.mode;
    }
    if row.json_policy.is_some() && flags.json_policy.is_none() && held.json_policy == Some(requirements.policy) {
        (row.json_policy, row.json_policy_from) = (Some(requirements.policy), Some("registry".to_owned()));
    }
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
        let mode = format!("{} ({}){}", row.mode, row.mode_from, policy.unwrap_or_default());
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
    lines.extend(
        listing
            .skipped
            .iter()
            .map(|own| format!("skipped {}: {}", own.path, own.reason)),
    );
    lines.push(format!("{} found, {} skipped", count(listing.subjects.len(), "schema"), listing.skipped.len()));
    lines.iter().map(|line| printable(line.trim_end()) + "\n").collect()
}
