//! Random histories of everyday changes, with and without a planted break.
//!
//! The fast way to choose what to compare must give what the plain way gives, every planted break must fail, and
//! every other change must pass.

mod files;
mod model;

use std::path::Path;
use std::process::Command;

use self::model::Model;
use super::report::Report;
use super::{Options, judge};
use crate::baseline::{Overrides, git};
use crate::project::Project;
use crate::vfs::git::HistoryKind;

const HISTORIES: u64 = 10;
const CHANGES: usize = 8;

#[test]
fn the_fast_way_equals_the_plain_way_and_only_planted_breaks_fail() {
    let histories = std::env::var("SCHEMAWARD_MODEL_HISTORIES").map_or(HISTORIES, |number| number.parse().unwrap());
    crate::base::parallel::map(0..histories, run_history);
}

fn run_history(seed: u64) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    run_git(root, &["init", "--quiet", "--initial-branch=main"]);
    let mut model = Model::new(seed);
    files::write(&model, root);
    for _ in 0..CHANGES {
        run_git(root, &["add", "--all"]);
        run_git(root, &["commit", "--quiet", "--allow-empty", "--message=change"]);
        model.commit();
        model.change();
        let broken = model.with_break();
        for (model, is_broken) in [(&broken, true), (&model, false)] {
            files::write(model, root);
            let [fast, plain] = [git::plan, git::plan_plainly].map(|plan| check(root, plan));
            let story = format!("seed {seed}:\n{}\n{:#?}", model.log.join("\n"), outline(&fast));
            assert_eq!(outline(&fast), outline(&plain), "{story}");
            assert_eq!(fast.passed(), !is_broken, "{story}");
        }
    }
}

type Planner =
    fn(&Project, &crate::vfs::git::Git, &git::Options<'_>) -> crate::base::error::Result<crate::baseline::Plan>;

fn check(root: &Path, plan: Planner) -> Report {
    let project = Project::open(&[root.to_owned()]).unwrap();
    let options = git::Options {
        against: Some("HEAD"),
        staged: false,
        history: HistoryKind::default(),
        flags: Overrides::default(),
    };
    let plan = plan(&project, project.git().unwrap(), &options).unwrap();
    let judgement = judge(plan, &project.storage, Options::default(), || ()).unwrap();
    judgement.into_report(&project.storage, Options::default()).unwrap()
}

fn outline(report: &Report) -> Vec<String> {
    let statuses = report
        .subjects
        .iter()
        .map(|subject| format!("{}: {:?}", subject.path, subject.status));
    let findings = report
        .diagnostics()
        .map(|(_, finding)| format!("{:?} {}: {}", finding.level, finding.at.source.path, finding.message));
    statuses.chain(findings).collect()
}

fn run_git(root: &Path, args: &[&str]) {
    let mut git = Command::new("git");
    git.env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1");
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
    assert!(git.current_dir(root).args(identity).args(args).status().unwrap().success());
}
