//! Which commit a run is judged against.

use serde_json::{Value, json};

use super::*;
use crate::support::Run;

const ZEROS: &str = "0000000000000000000000000000000000000000";

/// The break is committed on the branch `topic`. Returns main's commit too.
fn broken_branch() -> (Scratch, String) {
    let repo = order_repo();
    let base = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&["switch", "--quiet", "--create", "topic"]);
    break_order(&repo).commit();
    (repo, base)
}

fn on_github(repo: &Scratch, event: &Value) -> Run {
    let events = Scratch::folder();
    events.write("event.json", event.to_string());
    Run::of(
        repo.command(&["check", "--output", "json"])
            .env("GITHUB_EVENT_PATH", events.path("event.json")),
    )
}

/// Runs the command that a failed run printed.
fn mend(repo: &Scratch, failed: &Run) {
    assert_eq!((failed.code, failed.stdout.as_str()), (2, ""), "{failed:?}");
    let command = failed
        .stderr
        .lines()
        .find_map(|line| line.trim().strip_prefix("git "))
        .unwrap()
        .replace('\'', "");
    repo.git(&command.split(' ').collect::<Vec<_>>());
}

#[test]
fn a_clean_run_prints_one_line_that_names_the_baseline() {
    let (repo, commits) = order_history(&[&["id:string"]]);
    let run = repo.run(&["check"]);
    assert_eq!((run.code, run.stdout), (0, format!("passed: no schema changed against main ({})\n", commits[0])));
}

#[test]
fn the_default_is_the_merge_base_with_the_default_branch() {
    let (repo, base) = broken_branch();
    let run = repo.report(&["check"]);
    assert_eq!((run.code, run.rules()), (1, vec![RETYPED.to_owned()]));
    assert_eq!(run.raw_findings()[0]["against"], base[..7]);
}

#[test]
fn without_a_default_branch_it_is_head() {
    let repo = order_repo();
    repo.git(&["branch", "--move", "work"]);
    let run = break_order(&repo).report(&["check"]);
    assert_eq!(run.rules(), [RETYPED]);
    assert_eq!(run.json()["baseline"], format!("HEAD ({})", &repo.git(&["rev-parse", "HEAD"])[..7]));
}

#[test]
fn a_stale_branch_does_not_see_mains_new_field_as_deleted() {
    let repo = order_repo();
    repo.git(&["branch", "topic"]);
    repo.write("order.avsc", order(&["id:string", "total:long"])).commit();
    repo.git(&["switch", "--quiet", "topic"]);
    repo.write("order.avsc", order(&["id:string", "note:string=\"\""]));
    assert_eq!(repo.report(&["check", "--against", "main", "--mode", "FULL"]).rules(), NOTHING);
}

#[test]
fn an_unrelated_revision_is_used_as_it_stands_with_a_note() {
    let repo = order_repo();
    repo.git(&["switch", "--quiet", "--orphan", "other"]);
    break_order(&repo).commit();
    let run = repo.report(&["check", "--against", "main"]);
    assert_eq!(run.rules(), [RETYPED]);
    assert_eq!(run.json()["notes"], json!(["main shares no history with HEAD, so it is the baseline as it stands"]));
}

#[test]
fn github_events_give_the_base() {
    let (repo, base) = broken_branch();
    let head = repo.git(&["rev-parse", "HEAD"]);
    for event in [
        json!({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}}),
        json!({"merge_group": {"base_sha": base}}),
        json!({"before": base}),
        json!({"before": ZEROS, "ref": "refs/heads/topic", "repository": {"default_branch": "main"}}),
    ] {
        assert_eq!(on_github(&repo, &event).rules(), [RETYPED], "{event}");
    }
    assert_eq!(on_github(&repo, &json!({"before": head})).rules(), NOTHING);
}

#[test]
fn gitlab_variables_give_the_base() {
    let (repo, base) = broken_branch();
    repo.git(&["branch", "--move", "main", "stable"]);
    for variables in [
        [("CI_MERGE_REQUEST_DIFF_BASE_SHA", base.as_str()), ("CI_COMMIT_BEFORE_SHA", ZEROS)],
        [("CI_COMMIT_BEFORE_SHA", &base), ("CI_DEFAULT_BRANCH", "stable")],
        [("CI_COMMIT_BEFORE_SHA", ZEROS), ("CI_DEFAULT_BRANCH", "stable")],
    ] {
        assert_eq!(Run::of(repo.command(&["check", "--output", "json"]).envs(variables)).rules(), [RETYPED]);
    }
}

#[test]
fn before_the_first_commit_everything_is_new_and_validated() {
    let repo = Scratch::repo();
    repo.write("order.avsc", order(&["id:string"])).write("bad.avsc", "{");
    repo.git(&["add", "."]);
    for args in [&["check"][..], &["check", "--staged"], &["check", "--against", "HEAD"]] {
        let run = repo.report(args);
        assert_eq!(run.statuses(), ["bad.avsc: invalid", "order.avsc: new"]);
        assert_eq!(run.code, 1);
    }
}

#[test]
fn a_depth_one_clone_is_told_how_to_get_its_base() {
    let (origin, base) = broken_branch();
    origin.git(&["switch", "--quiet", "main"]);
    for args in [&["check"][..], &["check", "--against", "origin/main"], &["check", "--against", "HEAD~1"]] {
        let clone = clone_of(&origin, &["--depth=1", "--branch=topic"]);
        mend(&clone, &clone.report(args));
        assert_eq!(clone.report(args).rules(), [RETYPED], "{args:?}");
    }
    let (clone, push) = (clone_of(&origin, &["--depth=1", "--branch=topic"]), json!({"before": base}));
    mend(&clone, &on_github(&clone, &push));
    assert_eq!(on_github(&clone, &push).rules(), [RETYPED]);
}

#[test]
fn a_shallow_clone_cannot_pass_a_transitive_mode() {
    let (origin, _) = order_history(&[&["id:long"], &["id:string"]]);
    let clone = clone_of(&origin, &["--depth=1"]);
    clone.write("order.avsc", order(&["id:string", "note:string=\"\""]));
    assert_eq!(clone.run(&["check"]).code, 0);
    let transitive = ["check", "--mode", "BACKWARD_TRANSITIVE"];
    mend(&clone, &clone.report(&transitive));
    assert_eq!(clone.report(&transitive).rules(), [RETYPED]);
}

#[test]
fn a_partial_clone_is_not_fetched_into_and_cannot_pass() {
    let (origin, _) = order_history(&[&["id:long"], &["id:string"]]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = clone_of(&origin, &["--filter=blob:none"]);
    let args = ["check", "--against", "HEAD~1"];
    mend(&clone, &clone.report(&args));
    assert_eq!(clone.report(&args).rules(), [RETYPED]);
}

#[test]
fn outside_git_nothing_passes_for_want_of_a_baseline() {
    let folder = Scratch::folder();
    folder.write("order.avsc", order(&["id:string"]));
    for args in [&["check"][..], &["check", "--against", "main"], &["check", "--staged"]] {
        assert_eq!(folder.run(args).code, 2, "{args:?}");
    }
    assert_eq!(folder.write("order.avsc", "{").report(&["check"]).statuses(), ["order.avsc: invalid"]);
}

#[test]
fn a_subfolder_or_linked_work_tree_gives_the_same_result_and_nothing_is_written() {
    let repo = order_repo();
    repo.write("docs/readme.md", "").commit();
    let index = std::fs::read(repo.path(".git/index")).unwrap();
    let run = Run::of(
        break_order(&repo)
            .command(&["check", "--output", "json"])
            .current_dir(repo.path("docs")),
    );
    assert_eq!(run.statuses(), ["../order.avsc: incompatible"]);
    assert_eq!(std::fs::read(repo.path(".git/index")).unwrap(), index);

    let linked = Scratch::folder();
    repo.git(&["worktree", "add", "--quiet", "-b", "topic", linked.root().to_str().unwrap()]);
    assert_eq!(break_order(&linked).report(&["check"]).statuses(), ["order.avsc: incompatible"]);
    let mut from_hook = linked.command(&["check", "--output", "json"]);
    from_hook
        .env("GIT_DIR", linked.git(&["rev-parse", "--absolute-git-dir"]))
        .current_dir(linked.path("docs"));
    assert_eq!(Run::of(&mut from_hook).statuses(), ["../order.avsc: incompatible"]);
}
