//! Changed files that were schemas or look like one, and that nothing judges.

use foldhash::HashSet;

use super::change::Change;
use crate::base::finding::Finding;
use crate::base::{RelPath, Source, Span, parallel};
use crate::baseline::pairing::Pair;
use crate::formats::{Format, holds_only_definitions};
use crate::project::config::Settings;
use crate::project::{Project, Skip, World};
use crate::rules;

pub(super) fn unchecked(project: &Project, change: &Change) -> Vec<(Finding, Settings)> {
    let (old, new, changed) = (&change.worlds.old, &change.worlds.new, &change.worlds.changed.schemas);
    let is_of_concern = |path: &RelPath| changed.contains(path) && project.covers(path);
    let mut files: Vec<(&RelPath, &World, Skip)> = Vec::new();
    for (path, skip) in change.pairing.skipped.iter().filter(|(path, _)| is_of_concern(path)) {
        files.extend(as_lookalike(path, skip, new).map(|skip| (path, new, skip)));
    }
    for path in changed
        .iter()
        .filter(|path| is_of_concern(path) && new.tree.file(path).is_none())
    {
        files.extend(
            old.classify(path, None)
                .err()
                .filter(|skip| skip.looks_like_schema())
                .map(|skip| (path, old, skip)),
        );
    }
    if !files.is_empty() {
        let reached = reached_files(change);
        files.retain(|(path, ..)| !reached.contains(path));
    }
    for dropped in &change.pairing.dropped {
        let [before, after] =
            [(old, &dropped.before.path), (new, &dropped.path)].map(|(world, path)| world.tree.read(path));
        let is_same = matches!((before, after), (Some(Ok(before)), Some(Ok(after))) if before.same_text(&after));
        if !is_same && change.concerns(project, [&dropped.before.path, &dropped.path]) {
            files.push((&dropped.path, new, dropped.skip.clone()));
        }
    }
    let collections: Vec<&RelPath> = change
        .pairing
        .pairs
        .iter()
        .filter(|pair| is_of_concern(&pair.after.path) && is_edit_of_definitions(pair, old, new))
        .map(|pair| pair.after.file())
        .collect();
    if !collections.is_empty() {
        let reached = reached_files(change);
        let unused = collections.into_iter().filter(|path| !reached.contains(path));
        files.extend(unused.map(|path| (path, new, Skip::UnusedDefinitions)));
    }
    files.sort_by_key(|(path, ..)| *path);
    files.dedup_by_key(|(path, ..)| *path);
    files
        .into_iter()
        .map(|(path, world, skip)| (finding(path, world, &skip), new.settings(path)))
        .collect()
}

/// The registry compares a definition only where it is used, so alone such a file passes whatever is done to it.
fn is_edit_of_definitions(Pair { before, after }: &Pair, old: &World, new: &World) -> bool {
    if after.format != Format::Json || after.settings.is_payload {
        return false;
    }
    let (Some(Ok(now)), Some(Ok(earlier))) = (new.tree.read(&after.path), old.tree.read(&before.path)) else {
        return false;
    };
    holds_only_definitions(&now) && holds_only_definitions(&earlier) && !now.same_text(&earlier)
}

/// `skip`, if the file looks like a schema all the same.
fn as_lookalike(path: &RelPath, skip: &Skip, world: &World) -> Option<Skip> {
    let is_lookalike = match skip {
        Skip::Excluded(_) | Skip::Contract(_) | Skip::NoPayload => false,
        Skip::BrokenLink => true,
        _ if world.is_on_command_line(path) => true,
        // Its extension is not one that is read.
        Skip::NotASchema if !world.may_be_schema(path) => {
            let is_schema = world
                .read_as_subjects(path, None)
                .map_or_else(|skip| skip.looks_like_schema(), |_| true);
            return (is_schema && world.exclusion(path).is_none()).then_some(Skip::UnknownExtension);
        }
        _ => skip.looks_like_schema(),
    };
    is_lookalike.then(|| skip.clone())
}

/// The files that the touched subjects refer to. Those are judged as part of them.
pub(super) fn reached_files(change: &Change) -> HashSet<RelPath> {
    let world = &change.worlds.new;
    let subjects = change
        .pairing
        .pairs
        .iter()
        .map(|pair| &pair.after)
        .chain(change.pairing.added.iter().map(|added| &added.subject));
    let by_subject =
        parallel::map_quick(subjects.filter(|subject| change.touched.contains(&subject.path)), |subject| {
            let schema = world.version(subject, "").load_as_stored().schema;
            schema
                .iter()
                .flat_map(|schema| schema.sources())
                .map(|source| source.path.clone())
                .filter(|path| *path != subject.path)
                .collect::<Vec<_>>()
        });
    by_subject.into_iter().flatten().collect()
}

fn finding(path: &RelPath, world: &World, skip: &Skip) -> Finding {
    let root = &world.tree.storage.root;
    let (at, help) = match world.tree.read(path) {
        Some(Ok(source)) => (source.at(source.line(1)), skip.way_out()),
        Some(Err(unreadable)) => (unreadable.at, unreadable.help.to_owned()),
        None => (Source::new(path.clone(), String::new()).at(Span::default()), "link to a committed file".to_owned()),
    };
    let help = if let Skip::Excluded(_) = skip { skip.way_out() } else { help };
    let message = format!("{} changed and was not checked: {}", root.show(path), skip.describe(root));
    Finding::new(rules::workflow::NOT_CHECKED, path.as_str(), message)
        .at(at, "")
        .help(help)
}
