//! What moving a submodule's pointer changes. Its files are no subjects, so they are judged only where one reaches them.

use super::change::{Change, Worlds};
use super::unchecked::reached_files;
use crate::base::finding::Finding;
use crate::base::{RelPath, Source, Span, listed};
use crate::baseline::Plan;
use crate::project::{Project, World, config, recognise};
use crate::rules;
use crate::vfs::{Tree, has_schema_extension, telling_format};

pub(super) fn account_for(plan: &mut Plan, project: &Project, change: &Change) {
    let Worlds { old, new, changed, .. } = &change.worlds;
    for path in &changed.mounts {
        let (Some(before), Some(after)) = (old.tree.submodule(path), new.tree.submodule(path)) else { continue };
        require_link_targets(path, project, [old, new]);
        if !project.reaches_into(path) || is_excluded(path, new) {
            continue;
        }
        let shown = project.root().show(path);
        let (Ok(Some(before)), Ok(Some(after))) = (before, after) else {
            plan.notes.push(format!(
                "could not tell whether schemas changed in the submodule {shown}, since this clone lacks one of its commits"
            ));
            continue;
        };
        let mut schemas = before.paths(|file| project.covers(file) && is_edited_schema(file, [&before, &after], new));
        if !schemas.is_empty() {
            let reached = reached_files(change);
            schemas.retain(|file| !reached.contains(file));
        }
        if schemas.is_empty() {
            continue;
        }
        let files = listed(schemas.iter().map(|file| file.seen_from(path)));
        let message =
            format!("the submodule {shown} changed schemas that nothing here uses, and they were not checked: {files}");
        let finding = Finding::new(rules::workflow::NOT_CHECKED, path.as_str(), message)
            .at(Source::new(path.clone(), String::new()).at(Span::default()), "")
            .help(format!("check them in their own repository, and `exclude` the submodule in {}", config::FILE_NAME));
        plan.findings.push((finding, new.settings(path)));
    }
}

/// A subject that is a link into the submodule would otherwise pass as new, or go unseen, in a clone that lacks a side.
fn require_link_targets(submodule: &RelPath, project: &Project, sides @ [_, new]: [&World; 2]) {
    for link in new.tree.symlinks() {
        let leads_in = new.tree.resolve(&link).is_some_and(|target| target.below(submodule).is_some());
        if leads_in && has_schema_extension(&link) && project.covers(&link) && new.exclusion(&link).is_none() {
            for world in sides {
                world.tree.read_reference(&link);
            }
        }
    }
}

/// `third/**` matches what is in the folder, and not the folder.
fn is_excluded(submodule: &RelPath, world: &World) -> bool {
    submodule.join("file").is_some_and(|inside| world.exclusion(&inside).is_some())
}

fn is_edited_schema(path: &RelPath, [before, after]: [&Tree; 2], world: &World) -> bool {
    let Some(file) = before.file(path) else { return false };
    let is_same = after.file(path).is_some_and(|now| now.is_same_blob(file));
    !is_same
        && world.may_be_schema(path)
        && world.exclusion(path).is_none()
        && (telling_format(path).is_some() || recognise(path, before.storage.peek(file)).is_some())
}
