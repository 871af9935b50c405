//! The released commits as worlds. Step N is the Nth commit back, and step 0 is the baseline.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use crate::base::RelPath;
use crate::base::error::Result;
use crate::baseline::pairing::{self, Holders};
use crate::formats::Format;
use crate::project::{Subject, SubjectKey, World, is_settings_file};
use crate::vfs::git::{Chain, Git, short};
use crate::vfs::{Tree, may_hold_members, possible_formats};

pub(super) struct Timeline {
    pub(super) chain: Chain,
    pub(super) trees: Tree,
    baseline: World,
    pub(super) steps: Vec<Step>,
    /// The steps whose settings differ from those of the step before, each with its world.
    settings: Vec<(usize, OnceLock<World>)>,
    /// For each format, the steps that change any of its files, and those that bring one back.
    changing: [Vec<usize>; Format::ALL.len()],
    restoring: [Vec<usize>; Format::ALL.len()],
}

/// How a commit differs from the one after it.
#[derive(Default)]
pub(super) struct Step {
    /// The files that may hold subjects that the later commit lacks.
    pub(super) vanishing: Vec<RelPath>,
    /// The files that only the later commit has.
    appearing: Vec<RelPath>,
    moves: OnceLock<Moves>,
    holders: OnceLock<Holders>,
}

#[derive(Default)]
pub(super) struct Moves {
    /// By the subject as the later commit has it.
    pub(super) predecessors: HashMap<SubjectKey, Subject>,
    pub(super) moved_away: HashSet<SubjectKey>,
}

impl Timeline {
    pub(super) fn new(git: &Git, chain: Chain, baseline: &World) -> Result<Self> {
        let changes = git.steps_between(&chain.commits)?;
        let paths: Vec<Vec<RelPath>> = changes
            .iter()
            .map(|changes| changes.iter().map(|(path, _)| path.clone()).collect())
            .collect();
        let mut timeline = Self {
            chain,
            trees: baseline.tree.with_past(changes),
            baseline: baseline.clone(),
            steps: vec![Step::default()],
            settings: Vec::new(),
            changing: Default::default(),
            restoring: Default::default(),
        };
        for paths in paths {
            timeline.push_step(paths);
        }
        Ok(timeline)
    }

    fn push_step(&mut self, paths: Vec<RelPath>) {
        let number = self.steps.len();
        let (tree, later) = (self.trees.at_step(number), self.trees.at_step(number - 1));
        let mut step = Step::default();
        if paths.iter().any(is_settings_file) {
            self.settings.push((number, OnceLock::new()));
        }
        for path in paths {
            // A link or a submodule can stand for files of any format.
            let is_indirect = [&tree, &later]
                .iter()
                .any(|tree| tree.is_symlink(&path) || tree.pins_submodule(&path));
            if !is_indirect && !self.baseline.may_be_schema(&path) {
                continue;
            }
            let (is_there, is_there_later) = (tree.file(&path).is_some(), later.file(&path).is_some());
            for &format in if is_indirect { &Format::ALL } else { possible_formats(&path) } {
                note(&mut self.changing[format as usize], number);
                if is_indirect || !is_there_later {
                    note(&mut self.restoring[format as usize], number);
                }
            }
            if is_there && (!is_there_later || may_hold_members(&path)) {
                step.vanishing.push(path);
            } else if !is_there {
                step.appearing.push(path);
            }
        }
        self.steps.push(step);
    }

    pub(super) fn label(&self, step: usize) -> &str {
        short(&self.chain.commits[step])
    }

    pub(super) fn world(&self, step: usize) -> World {
        let settled = match self.settings[..self.settings.partition_point(|(first, _)| *first <= step)].last() {
            Some((first, world)) => world.get_or_init(|| self.baseline.earlier(self.trees.at_step(*first))),
            None => &self.baseline,
        };
        settled.with_tree(self.trees.at_step(step))
    }

    /// The steps after `step` whose settings differ from those of the step before.
    pub(super) fn settings_steps(&self, step: usize) -> impl Iterator<Item = usize> {
        self.settings[self.settings.partition_point(|(first, _)| *first <= step)..]
            .iter()
            .map(|(first, _)| *first)
    }

    pub(super) fn holders(&self, step: usize) -> &Holders {
        self.steps[step].holders.get_or_init(|| Holders::new(self.world(step)))
    }

    /// What the commit after `step` moved. It is worked out once for all subjects.
    pub(super) fn moves(&self, number: usize) -> &Moves {
        let step = &self.steps[number];
        step.moves.get_or_init(|| {
            let mut moves = Moves::default();
            if step.vanishing.is_empty() {
                return moves;
            }
            let (old, new) = (self.world(number), self.world(number - 1));
            let paths = || step.vanishing.iter().chain(&step.appearing);
            old.tree
                .storage
                .prefetch(paths().flat_map(|path| [old.tree.file(path), new.tree.file(path)]).flatten());
            for pair in pairing::pair(paths(), &old, &new).pairs {
                moves.moved_away.insert(pair.before.key());
                moves.predecessors.entry(pair.after.key()).or_insert(pair.before);
            }
            moves
        })
    }

    /// The first step after `step` at which a version that reaches these files can differ.
    pub(super) fn next_step(&self, step: usize, subject: &Subject, reach: Option<&[RelPath]>) -> Option<usize> {
        let after = |steps: &[usize]| steps.get(steps.partition_point(|&earlier| earlier <= step)).copied();
        let next_settings = self.settings_steps(step).next();
        let elsewhere = match reach {
            // What an invalid version reaches is unknown, so any file of its format could mend it.
            None => [after(&self.changing[subject.format as usize]), next_settings],
            Some([] | [_]) if subject.link_target.is_none() => [None, None],
            // A file that comes back may be nearer than the one that a reference resolves to now.
            Some(_) => [after(&self.restoring[subject.format as usize]), next_settings],
        };
        self.next_edit(step, subject, reach.unwrap_or_default())
            .into_iter()
            .chain(elsewhere.into_iter().flatten())
            .min()
    }

    /// The first step after `step` that changes the subject's file or one of `reach`.
    pub(super) fn next_edit(&self, step: usize, subject: &Subject, reach: &[RelPath]) -> Option<usize> {
        let tree = self.trees.at_step(step);
        reach
            .iter()
            .chain([&subject.path])
            .filter_map(|path| tree.next_change(path))
            .min()
    }
}

fn note(steps: &mut Vec<usize>, step: usize) {
    if steps.last() != Some(&step) {
        steps.push(step);
    }
}
