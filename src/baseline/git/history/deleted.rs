//! Subjects that history deleted. The registry still has their versions, so adding one again does not clear its past.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::timeline::Timeline;
use crate::base::{RelPath, parallel};
use crate::baseline::pairing::{Features, Lookalikes, Named, may_be_named};
use crate::formats::Format;
use crate::project::naming::is_named_by_config;
use crate::project::{Subject, World};
use crate::vfs::{Link, Tree, possible_formats};

/// How many deletions of files of one name are looked at, besides those of the very path.
const NAMESAKES: usize = 16;

/// A file as a step has it, before the next commit deleted it or a member of it.
type Place = (usize, RelPath);

/// Which evidence shows that a subject is one that was deleted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// For one of several versions side by side, which all look alike.
    PathOrCertainName,
    Any,
}

pub(super) struct Deleted {
    /// Both newest first.
    by_path: HashMap<RelPath, Vec<usize>>,
    by_file_prefix: HashMap<String, Vec<Place>>,
    /// By the name that the settings give the path.
    by_name: OnceLock<HashMap<String, Vec<Place>>>,
    /// The files of a format are read only once a subject of that format is looked for.
    by_content: [OnceLock<(Vec<Place>, Lookalikes)>; Format::ALL.len()],
}

impl Deleted {
    pub(super) fn new(timeline: &Timeline) -> Self {
        let mut deleted = Self {
            by_path: HashMap::default(),
            by_file_prefix: HashMap::default(),
            by_name: OnceLock::new(),
            by_content: Default::default(),
        };
        for (step, path) in places(timeline) {
            deleted.by_path.entry(path.clone()).or_default().push(step);
            deleted
                .by_file_prefix
                .entry(path.file_prefix().to_lowercase())
                .or_default()
                .push((step, path));
        }
        deleted
    }

    /// The newest step beyond `beyond` that has the subject, which `world` holds, and the subject as it was there.
    pub(super) fn find(
        &self,
        timeline: &Timeline,
        (wanted, world): (&Named, &World),
        beyond: usize,
        evidence: Evidence,
    ) -> Option<(usize, Subject)> {
        let by_config = wanted
            .name
            .as_deref()
            .and_then(|name| last_configured(timeline, &wanted.subject, name, beyond));
        let by_file = self.find_file(timeline, (wanted, world), beyond, evidence);
        by_file.into_iter().chain(by_config).min_by_key(|(step, _)| *step)
    }

    fn find_file(
        &self,
        timeline: &Timeline,
        (wanted, world): (&Named, &World),
        beyond: usize,
        evidence: Evidence,
    ) -> Option<(usize, Subject)> {
        if self.by_path.is_empty() {
            return None;
        }
        let features = Features::in_world(&wanted.subject, world);
        let is_unique = OnceLock::new();
        for (step, path) in self.candidates(timeline, wanted, &features, beyond) {
            let then = timeline.world(step);
            for subject in vanished(timeline, step, &path) {
                let is_same = match (&wanted.name, then.certain_name(&subject)) {
                    (Some(name), Some(earlier)) => {
                        *name == earlier && (evidence == Evidence::Any || is_same_version(&wanted.subject, &subject))
                    }
                    _ => {
                        let is_alike = || {
                            let is_unique = *is_unique.get_or_init(|| {
                                has_unique_name(&wanted.subject, world, &timeline.trees.at_step(beyond))
                            });
                            looks_like(&features, &Features::in_world(&subject, &then), is_unique)
                        };
                        (is_in_place_of(&wanted.subject, &subject) || (evidence == Evidence::Any && is_alike()))
                            && !timeline.moves(step).moved_away.contains(&subject.key())
                    }
                };
                if is_same {
                    return Some((step, subject));
                }
            }
        }
        None
    }

    /// The deletions beyond `beyond` that may be of the subject, newest first.
    fn candidates(&self, timeline: &Timeline, wanted: &Named, features: &Features, beyond: usize) -> Vec<Place> {
        let Subject { path, format, .. } = &wanted.subject;
        let same_path = self.by_path.get(path).into_iter().flatten().map(|&step| (step, path.clone()));
        let namesakes = self
            .by_file_prefix
            .get(&path.file_prefix().to_lowercase())
            .into_iter()
            .flatten();
        let namesakes = namesakes.filter(|(step, _)| *step > beyond).take(NAMESAKES).cloned();
        let by_name = wanted
            .name
            .as_ref()
            .and_then(|name| self.by_name.get_or_init(|| index_by_name(timeline)).get(name));
        let same_name = by_name.into_iter().flatten().cloned();
        let (by_position, lookalikes) =
            self.by_content[*format as usize].get_or_init(|| index_by_content(timeline, *format));
        let alike = lookalikes
            .of(features)
            .into_iter()
            .map(|position| by_position[position].clone());
        let mut candidates: Vec<Place> = same_path
            .chain(namesakes)
            .chain(same_name)
            .chain(alike)
            .filter(|(step, _)| *step > beyond)
            .collect();
        candidates.sort();
        candidates.dedup();
        candidates
    }
}

fn places(timeline: &Timeline) -> impl Iterator<Item = Place> {
    let steps = timeline.steps.iter().enumerate();
    steps.flat_map(|(number, step)| step.vanishing.iter().map(move |path| (number, path.clone())))
}

fn index_by_name(timeline: &Timeline) -> HashMap<String, Vec<Place>> {
    let mut index = HashMap::<_, Vec<_>>::default();
    for (step, path) in places(timeline) {
        let world = timeline.world(step);
        if may_be_named(&path, &world) {
            for name in vanished(timeline, step, &path)
                .iter()
                .filter_map(|subject| world.certain_name(subject))
            {
                index.entry(name).or_default().push((step, path.clone()));
            }
        }
    }
    index
}

fn index_by_content(timeline: &Timeline, format: Format) -> (Vec<Place>, Lookalikes) {
    let places: Vec<Place> = places(timeline)
        .filter(|(_, path)| possible_formats(path).contains(&format))
        .collect();
    let files: Vec<_> = places
        .iter()
        .filter_map(|(step, path)| timeline.trees.at_step(*step).file(path).cloned())
        .collect();
    timeline.trees.storage.prefetch(&files);
    let by_place = parallel::map_quick(&places, |(step, path)| {
        let (world, subjects) = (timeline.world(*step), vanished(timeline, *step, path));
        subjects
            .iter()
            .map(|subject| Features::in_world(subject, &world))
            .collect::<Vec<_>>()
    });
    let features = by_place
        .iter()
        .enumerate()
        .flat_map(|(position, all)| all.iter().map(move |features| (position, features)));
    let lookalikes = Lookalikes::new(features);
    (places, lookalikes)
}

/// The subjects at `path` that the commit after `step` lacks there.
fn vanished(timeline: &Timeline, step: usize, path: &RelPath) -> Vec<Subject> {
    let [mut then, later] = [step, step - 1].map(|step| timeline.world(step).classify(path, None).unwrap_or_default());
    let kept: HashSet<Option<String>> = later.into_iter().map(|subject| subject.member).collect();
    // A file that does not parse shows no members, and has lost none.
    then.retain(|subject| !kept.contains(&subject.member) && !kept.contains(&None));
    then
}

/// The same path, but for the extension.
fn is_in_place_of(subject: &Subject, earlier: &Subject) -> bool {
    subject.path.folder() == earlier.path.folder()
        && subject.stem() == earlier.stem()
        && subject.member == earlier.member
}

/// A new number in a series is a new version, which the series judges.
fn is_same_version(subject: &Subject, earlier: &Subject) -> bool {
    match (&subject.settings.series, &earlier.settings.series) {
        (Some(version), Some(earlier)) => version.number == earlier.number,
        _ => true,
    }
}

/// Years of history hold many similar schemas, so more is asked than within one change.
fn looks_like(subject: &Features, earlier: &Features, has_unique_name: bool) -> bool {
    if subject.shares_name_with(earlier) && has_unique_name {
        return true;
    }
    if subject.shares_telling_stem_with(earlier) {
        return subject.resembles(earlier);
    }
    subject.has_only_structure() && subject.closely_resembles(earlier) && !subject.is_slight()
}

/// Whether no file of `then` has a full name or `$id` of the subject. Many repositories copy one name into dozens of
/// schemas, where it tells nothing.
fn has_unique_name(subject: &Subject, world: &World, then: &Tree) -> bool {
    let Some(file) = world.tree.file(&subject.path) else { return true };
    let outline = then.storage.outline(file, subject.format);
    let keys: Vec<&str> = outline.defines.iter().map(String::as_str).collect();
    let has_same_name = |other: &RelPath| {
        let names = then
            .file(other)
            .map(|other| &then.storage.outline(other, subject.format).identities);
        names.is_some_and(|names| names.iter().any(|name| outline.identities.contains(name)))
    };
    !then.linked(subject.format, Link::Defines, &keys).iter().any(has_same_name)
}

/// The last step at which the config gave `name` to some file, which may have stayed when the name was taken from it.
fn last_configured(timeline: &Timeline, subject: &Subject, name: &str, beyond: usize) -> Option<(usize, Subject)> {
    if !is_named_by_config(subject) || subject.settings.series.is_some() {
        return None;
    }
    let topic = subject.settings.filled(subject.settings.keys.topic.as_ref());
    let spelled = topic
        .as_deref()
        .or(name.strip_suffix("-value"))
        .or(name.strip_suffix("-key"))
        .unwrap_or(name);
    let config_file = &subject.settings.config.as_ref()?.file.source.path;
    timeline.settings_steps(beyond).find_map(|step| {
        let tree = timeline.trees.at_step(step);
        let config = tree.storage.peek(tree.file(config_file)?).as_ref().ok()?;
        if !config.text.contains(spelled) {
            return None;
        }
        Some((step, timeline.holders(step).nearest(name, &subject.path)?.clone()))
    })
}
