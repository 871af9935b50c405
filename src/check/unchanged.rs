//! `check --all`: validating the schemas that the change leaves alone.

use foldhash::HashSet;

use super::assemble::Judgement;
use super::judge;
use super::judged::Judged;
use super::options::Options;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::verdict::Status;
use crate::base::{RelPath, parallel};
use crate::baseline::{Basis, Case, Overrides, stored};
use crate::project::{Project, Skip, Subject, SubjectKey, World};
use crate::rules::{self, Class};

impl Judgement {
    /// Adds the faults of every subject in scope that has not been judged, and counts those that have none.
    pub(crate) fn validate_unchanged(&mut self, project: &Project, flags: Overrides) -> Result<()> {
        let Some(world) = self.world.clone() else { return Ok(()) };
        self.judged
            .retain(|judged| judged.status != Status::Unchanged || !judged.raised.is_empty());
        let mut seen: HashSet<SubjectKey> = self.judged.iter().map(|judged| judged.subject.key()).collect();
        seen.extend(self.settled.iter().map(|settled| settled.subject.key()));
        self.validated = self
            .settled
            .iter()
            .filter(|settled| settled.status == Status::Unchanged)
            .count();

        let mut subjects = world.subjects(|path| project.covers(path));
        subjects.retain(|subject| !seen.contains(&subject.key()));
        let mut reached = HashSet::default();
        for validated in parallel::map(subjects, |subject| validate(subject, &world, flags)) {
            let Validated { judged, files } = validated?;
            reached.extend(files);
            self.validated += usize::from(judged.status == Status::Unchanged);
            if !judged.raised.is_empty() {
                self.judged.push(judged);
            }
        }
        project.storage.require_contents()?;

        reached.extend(self.judged.iter().flat_map(files_of));
        let not_checked = self
            .findings
            .iter()
            .filter(|(finding, _)| finding.rule == rules::workflow::NOT_CHECKED);
        reached.extend(
            not_checked
                .flat_map(|(finding, _)| &finding.marks)
                .map(|mark| mark.at.source.path.clone()),
        );
        for (path, skip) in project.skipped(&world)? {
            if skip.looks_like_schema() && !reached.contains(&path) {
                self.findings
                    .extend(lookalike(&path, &skip, &world).map(|finding| (finding, world.settings(&path))));
            }
        }
        Ok(())
    }
}

struct Validated {
    /// Without its schema, so that a large repository is not held in memory.
    judged: Judged,
    files: Vec<RelPath>,
}

fn validate(subject: Subject, world: &World, flags: Overrides) -> Result<Validated> {
    let candidate = world.version(&subject, "");
    let mut judged =
        judge::judge(Case::new(subject, candidate, stored(Vec::new()), Basis::Git, flags), Options::default())?;
    let files = files_of(&judged);
    // Lints are for what a change introduces.
    judged
        .raised
        .retain(|raised| !matches!(raised.finding.rule.class, Class::Lint | Class::Hazard));
    judged.candidate = None;
    if judged.status != Status::Invalid {
        judged.status = Status::Unchanged;
    }
    Ok(Validated { judged, files })
}

fn files_of(judged: &Judged) -> Vec<RelPath> {
    let sources = judged.candidate.iter().flat_map(|candidate| candidate.sources.iter());
    sources.map(|source| source.path.clone()).collect()
}

fn lookalike(path: &RelPath, skip: &Skip, world: &World) -> Option<Finding> {
    let root = &world.tree.storage.root;
    let at = match world.tree.read(path)? {
        Ok(source) => source.at(source.line(1)),
        Err(unreadable) => unreadable.at,
    };
    let message = format!("{} was not checked: {}", root.show(path), skip.describe(root));
    Some(
        Finding::new(rules::workflow::NOT_CHECKED, path.as_str(), message)
            .at(at, "")
            .help(skip.way_out()),
    )
}
