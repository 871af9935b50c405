//! What one path holds before and after a change.

use foldhash::{HashMap, HashSet};

use crate::base::RelPath;
use crate::project::{Skip, Subject, World};

/// A subject with its certain name.
#[derive(Clone)]
pub(crate) struct Named {
    pub(crate) subject: Subject,
    pub(crate) name: Option<String>,
}

#[derive(Default)]
pub(super) struct Sides {
    /// Each subject that is there now, with the one that was in its place.
    pub(super) present: Vec<(Named, Option<Named>)>,
    /// Those that have nothing in their place.
    pub(super) gone: Vec<Named>,
    /// Why the path holds no subject now, if something is there.
    pub(super) skip: Option<Skip>,
}

impl Named {
    pub(super) fn new(subject: Subject, world: &World) -> Self {
        Self { name: world.certain_name(&subject), subject }
    }
}

impl Sides {
    pub(super) fn at(path: &RelPath, old: &World, new: &World) -> Self {
        let mut before = old.classify(path, None).unwrap_or_default();
        // A file keeps its format when it no longer parses, but not when the entry that made it a schema is dropped.
        let was = before
            .first()
            .filter(|subject| !subject.settings.named || new.settings(path).named);
        // A document that no longer says that it is AsyncAPI is not one schema.
        let was = was.filter(|subject| !subject.settings.is_payload || subject.member.is_none());
        let (mut after, skip) = match new.classify(path, was.map(|subject| subject.format)) {
            Ok(subjects) => (subjects, None),
            Err(skip) => (Vec::new(), (new.tree.file(path).is_some() || new.tree.is_symlink(path)).then_some(skip)),
        };
        if let ([], Some(first)) = (&before[..], after.first()) {
            // The file was there, and was excluded, not named, or broken beyond recognition.
            before = new
                .with_tree(old.tree.clone())
                .read_as_subjects(path, Some(first.format))
                .unwrap_or_default();
        }
        // A link says nothing that its target does not, unless it now leads elsewhere.
        let is_repointed = before
            .first()
            .zip(after.first())
            .is_some_and(|(before, after)| before.file() != after.file());
        if !is_repointed
            && before.iter().all(|subject| old.is_double(subject))
            && after.iter().all(|subject| new.is_double(subject))
        {
            before.clear();
            after.clear();
        }
        let (nested_before, nested_after) = (nested(&after, &before, old), nested(&before, &after, new));
        before.extend(nested_before);
        after.extend(nested_after);
        let [before, after]: [Vec<Named>; 2] = [(before, old), (after, new)]
            .map(|(subjects, world)| subjects.into_iter().map(|subject| Named::new(subject, world)).collect());
        Self { skip, ..Self::matched(before, after) }
    }

    fn matched(before: Vec<Named>, after: Vec<Named>) -> Self {
        // An IDL file that does not parse shows no members, so they are neither removed nor new.
        let is_whole_file = |side: &[Named]| matches!(side, [only] if only.subject.member.is_none());
        if let (Some(first), false) = (before.first(), after.is_empty())
            && (is_whole_file(&before) || is_whole_file(&after))
        {
            let in_place = |now: &Named| {
                if now.subject.member == first.subject.member {
                    return first.clone();
                }
                Named {
                    subject: Subject { member: now.subject.member.clone(), ..first.subject.clone() },
                    name: now.name.clone(),
                }
            };
            return Self {
                present: after.iter().map(|now| (now.clone(), Some(in_place(now)))).collect(),
                ..Self::default()
            };
        }
        let mut by_member: HashMap<_, _> = before.iter().map(|earlier| (&earlier.subject.member, earlier)).collect();
        let present = after
            .iter()
            .map(|now| (now.clone(), by_member.remove(&now.subject.member).cloned()))
            .collect();
        let gone = before
            .iter()
            .filter(|earlier| by_member.contains_key(&earlier.subject.member))
            .cloned()
            .collect();
        Self { present, gone, skip: None }
    }
}

/// Those of `members` that the file in `world` also has, though not among its `subjects`: a named type is a subject
/// only while no record uses it.
fn nested(members: &[Subject], subjects: &[Subject], world: &World) -> Vec<Subject> {
    let Some(first) = subjects.first().filter(|first| first.member.is_some()) else { return Vec::new() };
    let known: HashSet<_> = subjects.iter().map(|subject| &subject.member).collect();
    let others = members
        .iter()
        .filter(|other| other.member.is_some() && !known.contains(&other.member));
    let in_file =
        others.map(|other| Subject { member: other.member.clone(), name: other.name.clone(), ..first.clone() });
    in_file
        .filter(|subject| world.version(subject, "").load_as_stored().schema.is_ok())
        .collect()
}
