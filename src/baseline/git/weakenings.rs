//! Noticing a change that weakens its own gate.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::Arc;

use super::change::Change;
use crate::base::finding::Finding;
use crate::base::mode::JsonPolicy;
use crate::base::{Location, RelPath, Value, count};
use crate::baseline::Overrides;
use crate::baseline::pairing::{Dropped, Pair};
use crate::formats::Format;
use crate::project::config::{Located, Settings};
use crate::project::{Project, Skip};
use crate::rules::{self, Level, Rule};

struct Weakening {
    setting: String,
    before: String,
    after: String,
    at: Option<Location>,
}

/// The schemas that one weakening applies to.
struct Group<'a> {
    weakening: Weakening,
    /// Those that the first of them had.
    settings: &'a Settings,
    paths: BTreeSet<&'a RelPath>,
    is_moved: bool,
}

/// Compares the settings in force for each subject, so it does not matter how the files spell them, or whether the
/// subject moved. Levels come from the settings as they were: a change cannot switch off the warning about itself.
/// `continued` are the new files that have a past.
pub(super) fn weakenings(
    project: &Project,
    change: &Change,
    continued: &[Pair],
    flags: Overrides,
) -> Vec<(Finding, Settings)> {
    // A first config takes nothing away by saying where history starts, unless a flag had it read.
    let had_history = |was: &Settings| was.config.is_some() || flags.requirements(was).mode.is_transitive();
    let pairs = change
        .pairing
        .pairs
        .iter()
        .map(|pair| (pair, had_history(&pair.before.settings)));
    let of_pairs = pairs
        .chain(continued.iter().map(|pair| (pair, true)))
        .map(|(pair, had_history)| (&pair.before, &pair.after.path, of_pair(pair, had_history)));
    let of_dropped = change
        .pairing
        .dropped
        .iter()
        .map(|dropped| (&dropped.before, &dropped.path, vec![of_dropped(dropped)]));
    let mut groups = BTreeMap::<_, Group<'_>>::new();
    for (before, path, weakenings) in of_pairs.chain(of_dropped) {
        if !change.concerns(project, [&before.path, path]) {
            continue;
        }
        for weakening in weakenings {
            let level = before.settings.level(rules::workflow::GATE_WEAKENED);
            let key = (weakening.setting.clone(), weakening.before.clone(), weakening.after.clone(), level);
            let new_group =
                Group { weakening, settings: &before.settings, paths: BTreeSet::new(), is_moved: before.path != *path };
            groups.entry(key).or_insert(new_group).paths.insert(path);
        }
    }
    groups
        .into_values()
        .filter_map(|group| Some((group.finding(change)?, group.settings.clone())))
        .collect()
}

impl Group<'_> {
    fn finding(&self, change: &Change) -> Option<Finding> {
        let Weakening { setting, before, after, at } = &self.weakening;
        let (first, world) = (*self.paths.first()?, &change.worlds.new);
        let whom = if self.paths.len() == 1 {
            first.file_name().to_owned()
        } else {
            count(self.paths.len(), "schema")
        };
        let how = if self.is_moved { "move" } else { "change" };
        // A setting that was deleted, or that no longer applies, has no line of its own.
        let config = || {
            world
                .configs
                .nearest(first)
                .or(self.settings.config.as_ref())
                .map(|config| config.file.clone())
        };
        let message = format!("this {how} weakens the gate for {whom}: {setting} goes from {before} to {after}");
        let finding = Finding::new(rules::workflow::GATE_WEAKENED, setting, message)
            .detail(format!("{before} -> {after}"))
            .fact("schemas", Value::List(self.paths.iter().map(|path| path.as_str().into()).collect()))
            .help("make sure that this is meant; to ship one intended break, use `schemaward accept` instead");
        let file = || world.tree.read(first)?.ok().map(|source| source.at(source.line(1)));
        Some(match at.clone().or_else(config).or_else(file) {
            Some(at) => finding.at(at, format!("was {before}")),
            None => finding,
        })
    }
}

impl Weakening {
    fn new(setting: &str, before: impl Display, after: impl Display, at: Option<&Location>) -> Self {
        Self { setting: setting.to_owned(), before: before.to_string(), after: after.to_string(), at: at.cloned() }
    }
}

fn of_dropped(dropped: &Dropped) -> Weakening {
    match &dropped.skip {
        Skip::Excluded(at) => {
            let pattern = at.source.text[at.span.range()].trim();
            Weakening::new("`exclude`", "checked", format!("excluded by {pattern}"), Some(at))
        }
        Skip::Contract(_) => Weakening::new("`[[consumers]]`", "a subject", "a consumer's schema", None),
        _ if dropped.before.settings.named => Weakening::new("`[[subjects]]`", "checked", "not checked", None),
        _ => Weakening::new("the file", "checked", "not checked", None),
    }
}

fn of_pair(Pair { before, after }: &Pair, had_history: bool) -> Vec<Weakening> {
    let (was, now) = (&before.settings, &after.settings);
    let is_same_config = match (&was.config, &now.config) {
        (Some(was), Some(now)) => Arc::ptr_eq(was, now) && before.path == after.path,
        (was, now) => was.is_none() && now.is_none(),
    };
    if is_same_config {
        return Vec::new();
    }
    let mut weakenings = Vec::new();
    let [mode_before, mode] = [was, now].map(|settings| settings.mode().unwrap_or_default());
    if !mode.covers(mode_before) {
        weakenings.push(Weakening::new("`mode`", mode_before, mode, place(&now.keys.mode)));
    }
    let [policy_before, policy] = [was, now].map(|settings| settings.json_policy().unwrap_or_default());
    if before.format == Format::Json && (policy_before, policy) == (JsonPolicy::Strict, JsonPolicy::Lenient) {
        weakenings.push(Weakening::new("`json-policy`", policy_before, policy, place(&now.keys.json_policy)));
    }
    // Each profile passes something that the others refuse.
    let [profile_before, profile] = [was, now].map(|settings| settings.profile().unwrap_or_default());
    if profile != profile_before {
        weakenings.push(Weakening::new("`profile`", profile_before, profile, place(&now.keys.profile)));
    }
    let since_before = was.keys.since.as_ref().map_or("the whole history", |since| &since.value);
    // In a series it counts version files, which were not compared before there was one.
    let is_new_series = was.series.is_none() && now.series.is_some();
    if let Some(since) = now.keys.since.as_ref().filter(|since| since.value != since_before)
        && had_history
        && !is_new_series
    {
        weakenings.push(Weakening::new("`since`", since_before, &since.value, Some(&since.at)));
    }
    let globs = now.keys.samples.as_ref().map_or(&[][..], |samples| &samples.value);
    for glob in was.keys.samples.iter().flat_map(|samples| &samples.value) {
        if !globs.contains(glob) {
            weakenings.push(Weakening::new("`samples`", glob, "not replayed", place(&now.keys.samples)));
        }
    }
    if was.series.is_some() && now.series.is_none() {
        weakenings.push(Weakening::new("`{version}`", "a series", "separate subjects", None));
    }
    if was.denies_warnings() && !now.denies_warnings() {
        weakenings.push(Weakening::new("`deny-warnings`", true, false, place(&now.keys.deny_warnings)));
    }
    let set_rules: BTreeSet<Rule> = was.keys.rules.rules().chain(now.keys.rules.rules()).collect();
    for rule in set_rules {
        let (level_before, level) = (was.level(rule), now.level(rule));
        if level < level_before && level_before > Level::Note {
            // A glob is named once, and not for each of its rules.
            let setting = now.keys.rules.get(rule);
            let key = setting.or(was.keys.rules.get(rule)).map_or(rule.id, |setting| &*setting.key);
            let at = setting.map(|setting| &setting.level.at);
            weakenings.push(Weakening::new(&format!("`{key}`"), level_before.name(), level.name(), at));
        }
    }
    weakenings
}

fn place<T>(setting: &Option<Located<T>>) -> Option<&Location> {
    setting.as_ref().map(|setting| &setting.at)
}
