//! Noticing a change that weakens its own gate.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::finding::Finding;
use crate::base::mode::JsonPolicy;
use crate::base::{Location, RelPath, count};
use crate::formats::Format;
use crate::project::config::{Located, Settings};
use crate::project::{Skip, Subject, World};
use crate::rules::{self, Level};

struct Weakening {
    setting: String,
    before: String,
    after: String,
    at: Option<Location>,
}

/// Compares the settings in force for each schema, so it does not matter how the files spell them.
/// Levels come from the settings as they were: a change cannot switch off the warning about itself.
pub(super) fn weakenings(before: &World, after: &World) -> Vec<(Finding, Settings)> {
    let mut grouped = BTreeMap::<_, (Weakening, Settings, BTreeSet<RelPath>)>::new();
    for old in before.subjects(|path| after.tree.file(path).is_some()) {
        for weakening in of_subject(&old, after) {
            let key = (weakening.setting.clone(), weakening.before.clone(), weakening.after.clone());
            grouped
                .entry(key)
                .or_insert((weakening, old.settings.clone(), BTreeSet::new()))
                .2
                .insert(old.path.clone());
        }
    }
    let finding = |(weakening, settings, paths): (Weakening, Settings, BTreeSet<RelPath>)| {
        let Weakening { setting, before, after: now, at } = weakening;
        let first = paths.first()?;
        let whom = if paths.len() == 1 {
            first.file_name().to_owned()
        } else {
            count(paths.len(), "schema")
        };
        // A setting that was deleted has no line of its own.
        let config = || {
            [after.settings(first), settings.clone()]
                .into_iter()
                .find_map(|own| Some(own.config?.file.clone()))
        };
        let finding = Finding::new(
            rules::workflow::GATE_WEAKENED,
            &setting,
            format!("this change weakens the gate for {whom}: {setting} goes from {before} to {now}"),
        )
        .detail(format!("{before} -> {now}"))
        .at(at.or_else(config)?, format!("was {before}"))
        .help("make sure that this is meant; to ship one intended break, use `schemaward accept` instead");
        Some((finding, settings))
    };
    grouped.into_values().filter_map(finding).collect()
}

fn of_subject(old: &Subject, after: &World) -> Vec<Weakening> {
    let mut found = Vec::new();
    let mut note = |setting: &str, before: &dyn ToString, after: &dyn ToString, at: Option<&Location>| {
        found.push(Weakening {
            setting: setting.to_owned(),
            before: before.to_string(),
            after: after.to_string(),
            at: at.cloned(),
        });
    };
    let (was, now) = (&old.settings, after.settings(&old.path));
    match after.classify(&old.path, (!was.named).then_some(old.format)) {
        Err(Skip::Excluded(at)) => note(
            "`exclude`",
            &"checked",
            &format!("excluded by {}", &at.source.text[at.span.range()].trim()),
            Some(&at),
        ),
        Err(_) => note("`[[subjects]]`", &"checked", &"not checked", None),
        Ok(_) => {
            let (mode_before, mode_after) = (was.mode().unwrap_or_default(), now.mode().unwrap_or_default());
            if !mode_after.covers(mode_before) {
                note("`mode`", &mode_before, &mode_after, place(&now.keys.mode));
            }
            let lenient = |settings: &Settings| settings.json_policy() == Some(JsonPolicy::Lenient);
            if old.format == Format::Json && lenient(&now) && !lenient(was) {
                note("`json-policy`", &JsonPolicy::Strict, &JsonPolicy::Lenient, place(&now.keys.json_policy));
            }
            let since_before = was.keys.since.as_ref().map_or("the whole history", |set| &set.value);
            if let Some(since) = now.keys.since.as_ref().filter(|since| since.value != since_before) {
                note("`since`", &since_before, &since.value, Some(&since.at));
            }
            if was.series.is_some() && now.series.is_none() {
                note("`{version}`", &"a series", &"separate subjects", None);
            }
            let set_rules = [was, &now]
                .into_iter()
                .flat_map(|own| &own.config)
                .flat_map(|config| config.rules.keys());
            for &rule in set_rules.filter(|&&rule| now.level(rule) < was.level(rule) && was.level(rule) > Level::Note) {
                let at = now
                    .config
                    .as_ref()
                    .and_then(|config| config.rules.get(&rule))
                    .map(|set| &set.at);
                note(&format!("`{}`", rule.id), &was.level(rule).name(), &now.level(rule).name(), at);
            }
        }
    }
    found
}

fn place<T>(set: &Option<Located<T>>) -> Option<&Location> {
    set.as_ref().map(|set| &set.at)
}
