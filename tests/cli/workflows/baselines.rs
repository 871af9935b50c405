//! Which commit a run is judged against.

use serde_json::{Value, json};

use super::*;
use crate::support::{Run, text};

const NO_BASE: &str = "warning gate/no-base";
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

fn report_with(repo: &Scratch, variables: &[(&str, &str)]) -> Run {
    Run::of(repo.command(&["check", "--output", "json"]).envs(variables.iter().copied()))
}

fn push(branch: &str, before: &str) -> Value {
    json!({"ref": format!("refs/heads/{branch}"), "before": before, "repository": {"default_branch": "main"}})
}

#[track_caller]
fn error_kind(run: &Run) -> String {
    assert_eq!(run.code, 2, "{run:?}");
    text(&run.json()["error"]["kind"]).to_owned()
}

/// Runs the fetch that a failed run asks for, which people are shown too.
#[track_caller]
fn mend(repo: &Scratch, failed: &Run) {
    assert!(error_kind(failed).starts_with("missing-"), "{failed:?}");
    let error = failed.json();
    let command: Vec<&str> = error["error"]["fetch"].as_array().unwrap().iter().map(text).collect();
    assert!(failed.stderr.replace('\'', "").contains(&command.join(" ")), "{failed:?}");
    repo.git(&command[1..]);
}

/// Runs the git commands in the help of a run's `gate/no-base` warning.
#[track_caller]
fn follow_warning(repo: &Scratch) {
    let run = repo.report(&["check"]);
    assert_eq!((run.code, run.rules()), (0, vec![NO_BASE.to_owned()]));
    let help = text(&run.raw_findings()[0]["help"]).replace('\'', "");
    let commands = help.split('`').find(|part| part.starts_with("git ")).unwrap();
    for command in commands.split(" && ") {
        repo.git(&command.split(' ').skip(1).collect::<Vec<_>>());
    }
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
fn with_one_branch_and_no_remote_it_is_head() {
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
}

#[test]
fn a_branch_is_judged_against_the_default_branch_however_often_it_is_pushed() {
    let (repo, _) = broken_branch();
    let broken = repo.git(&["rev-parse", "HEAD"]);
    let on_gitlab = [("CI_COMMIT_BEFORE_SHA", &*broken), ("CI_COMMIT_BRANCH", "topic"), ("CI_DEFAULT_BRANCH", "main")];
    let rules = || {
        let tag = json!({"ref": "refs/tags/main", "before": broken, "repository": {"default_branch": "main"}});
        let no_default = json!({"ref": "refs/heads/topic", "before": broken});
        let mut runs = Vec::from([push("topic", &broken), tag, no_default].map(|event| on_github(&repo, &event)));
        runs.push(report_with(&repo, &on_gitlab));
        runs.iter().map(Run::rules).collect::<Vec<_>>()
    };
    repo.commit();
    assert_eq!(rules(), [[RETYPED]; 4]);
    repo.write("order.avsc", order(&["id:string"])).commit();
    assert_eq!(rules(), [NOTHING; 4]);
}

#[test]
fn a_force_push_to_the_default_branch_is_judged_against_what_it_replaced() {
    let repo = Scratch::repo_with(&[("readme.md", "")]);
    let before = repo.write("order.avsc", order(&["id:string"])).commit();
    repo.git(&["reset", "--quiet", "--hard", "HEAD~1"]);
    break_order(&repo).commit();
    assert_eq!(on_github(&repo, &push("main", &before)).rules(), [RETYPED]);
    let on_gitlab = [("CI_COMMIT_BEFORE_SHA", &*before), ("CI_COMMIT_BRANCH", "main"), ("CI_DEFAULT_BRANCH", "main")];
    assert_eq!(report_with(&repo, &on_gitlab).rules(), [RETYPED]);
    assert_eq!(on_github(&repo, &push("main", ZEROS)).statuses(), ["order.avsc: new"]);
}

#[test]
fn a_manual_run_takes_the_default_branch_from_its_event() {
    let (origin, _) = broken_branch();
    origin.git(&["branch", "--move", "main", "release/next"]);
    let clone = clone_of(&origin, &["--depth=1"]);
    let event = json!({"ref": "refs/heads/topic", "repository": {"default_branch": "release/next"}});
    mend(&clone, &on_github(&clone, &event));
    assert_eq!(on_github(&clone, &event).rules(), [RETYPED]);
    let scheduled = [("CI_PIPELINE_SOURCE", "schedule"), ("CI_DEFAULT_BRANCH", "release/next")];
    assert_eq!(report_with(&clone, &scheduled).rules(), [RETYPED]);
}

#[test]
fn a_pull_request_that_is_not_checked_out_cannot_pass() {
    let (repo, base) = broken_branch();
    let head = repo.git(&["rev-parse", "HEAD"]);
    let events = [
        json!({"pull_request": {"base": {"sha": base, "ref": "main"}, "head": {"sha": head}}}),
        json!({"issue": {"pull_request": {}}}),
        json!({"workflow_run": {"event": "pull_request"}}),
    ];
    for event in &events {
        assert_eq!(on_github(&repo, event).rules(), [RETYPED], "{event}");
    }
    repo.git(&["switch", "--quiet", "main"]);
    repo.commit();
    for event in &events {
        assert_eq!(error_kind(&on_github(&repo, event)), "no-base", "{event}");
    }
}

#[test]
fn other_services_give_the_target_branch_or_have_their_last_commit_judged() {
    let (repo, base) = broken_branch();
    repo.git(&["branch", "--move", "main", "stable"]);
    for target in [("CHANGE_TARGET", "stable"), ("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/stable")] {
        assert_eq!(report_with(&repo, &[target]).rules(), [RETYPED]);
    }
    repo.git(&["branch", "--move", "topic", "main"]);
    assert_eq!(report_with(&repo, &[("CIRCLECI", "true")]).rules(), [RETYPED]);
    repo.commit();
    let on_jenkins = [("JENKINS_URL", "set"), ("GIT_PREVIOUS_SUCCESSFUL_COMMIT", &base)];
    assert_eq!(report_with(&repo, &on_jenkins).rules(), [RETYPED]);
}

#[test]
fn any_remotes_head_names_the_default_branch() {
    let (origin, base) = broken_branch();
    origin.git(&["switch", "--quiet", "main"]);
    origin.git(&["branch", "--move", "develop"]);
    let run = clone_of(&origin, &["--origin=work", "--branch=topic"]).report(&["check"]);
    assert_eq!(run.rules(), [RETYPED]);
    assert_eq!(run.json()["baseline"], format!("work/develop ({})", &base[..7]));
}

#[test]
fn a_clone_without_its_default_branch_warns_and_in_ci_stops() {
    let (origin, _) = broken_branch();
    origin.git(&["switch", "--quiet", "main"]);
    origin.git(&["branch", "--move", "develop"]);
    let flags = ["--origin=work", "--single-branch", "--branch=topic"];

    let at_home = clone_of(&origin, &flags);
    assert_eq!(at_home.report(&["check", "--against", "HEAD"]).rules(), NOTHING);
    follow_warning(&at_home);
    assert_eq!(at_home.report(&["check"]).rules(), [RETYPED]);

    let in_ci = clone_of(&origin, &flags);
    mend(&in_ci, &report_with(&in_ci, &[("CI", "true")]));
    assert_eq!(report_with(&in_ci, &[("CI", "true")]).rules(), [RETYPED]);
}

#[test]
fn an_unusual_default_branch_with_no_remote_can_be_named() {
    let (repo, _) = broken_branch();
    repo.git(&["branch", "--move", "main", "develop"]);
    assert_eq!(error_kind(&report_with(&repo, &[("CI", "true")])), "no-base");
    follow_warning(&repo);
    assert_eq!(repo.report(&["check"]).rules(), [RETYPED]);
}

#[test]
fn an_orphan_branch_warns_and_in_ci_stops() {
    let repo = order_repo();
    repo.git(&["switch", "--quiet", "--orphan", "other"]);
    break_order(&repo).commit();
    let run = repo.report(&["check", "--deny-warnings"]);
    let message = "this branch shares no history with main, so committed changes may go unjudged";
    assert_eq!((run.code, run.findings()), (1, vec![format!(".git/HEAD:1 {NO_BASE}: {message}")]));
    assert_eq!(error_kind(&on_github(&repo, &push("other", ZEROS))), "no-base");
}

#[test]
fn a_damaged_head_is_not_a_repository_without_commits() {
    let repo = order_repo();
    for content in ["garbage\n", ""] {
        break_order(&repo).write(".git/refs/heads/main", content);
        for args in [&["check"][..], &["check", "--against", "HEAD"]] {
            assert_eq!(error_kind(&repo.report(args)), "no-base", "{content:?} {args:?}");
        }
    }
}

#[test]
fn the_hook_in_a_shallow_github_job_names_both_ways_out() {
    let (origin, _) = broken_branch();
    let clone = clone_of(&origin, &["--depth=1"]);
    let run = report_with(&clone, &[("GITHUB_ACTIONS", "true"), ("GITHUB_BASE_REF", "main"), ("PRE_COMMIT", "1")]);
    assert_eq!(error_kind(&run), "missing-history");
    assert!(run.stderr.contains("`fetch-depth: 0`") && run.stderr.contains("`SKIP=schemaward"), "{}", run.stderr);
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
    let (clone, event) = (clone_of(&origin, &["--depth=1", "--branch=topic"]), json!({"before": base}));
    mend(&clone, &on_github(&clone, &event));
    assert_eq!(on_github(&clone, &event).rules(), [RETYPED]);
}

#[test]
fn a_shallow_clone_cannot_pass_a_transitive_mode() {
    let (origin, _) = order_history(&[&["id:long"], &["id:string"]]);
    let clone = clone_of(&origin, &["--depth=1"]);
    clone.write("order.avsc", order(&["id:string", "note:string=\"\""]));
    assert_eq!(clone.run(&["check"]).code, 0);
    let transitive = ["check", "--mode", "BACKWARD_TRANSITIVE"];
    mend(&clone, &clone.report(&transitive));
    assert_eq!(clone.report(&transitive).rules(), [INHERITED]);
}

#[test]
fn a_partial_clone_is_not_fetched_into_and_cannot_pass() {
    let (origin, _) = order_history(&[&["id:long"], &["id:string"]]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = clone_of(&origin, &["--filter=blob:none"]);
    let args = ["check", "--against", "HEAD~1"];
    let failed = clone.report(&args);
    assert_eq!(error_kind(&failed), "missing-content");
    mend(&clone, &failed);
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

#[test]
fn a_push_to_the_branch_that_is_named_is_not_its_own_baseline() {
    let repo = order_repo();
    let before = repo.git(&["rev-parse", "HEAD"]);
    break_order(&repo).commit();
    let check = |pushed: &str| {
        let variables = [("CI_COMMIT_BEFORE_SHA", &*before), ("CI_COMMIT_BRANCH", pushed)];
        Run::of(
            repo.command(&["check", "--against", "main", "--output", "json"])
                .envs(variables),
        )
    };
    let run = check("main");
    assert_eq!(run.rules(), [RETYPED]);
    assert_eq!(run.json()["baseline"], format!("main before the push ({})", &before[..7]));
    assert_eq!(check("copy-of-main").rules(), NOTHING);
}

#[test]
fn the_run_of_a_tag_is_judged_against_the_tag_before_it() {
    let repo = order_repo();
    let check = |variables: &[(&str, &str)]| {
        Run::of(
            repo.command(&["check", "--history", "tags", "--output", "json"])
                .envs(variables.iter().copied()),
        )
    };
    let of_tag = [("GITLAB_CI", "true"), ("CI_COMMIT_TAG", "v2")];
    repo.git(&["tag", "v1"]);
    assert_eq!(error_kind(&check(&of_tag)), "missing-history");
    break_order(&repo).commit();
    repo.git(&["tag", "v2"]);
    assert_eq!(check(&of_tag).rules(), [RETYPED]);
    assert_eq!(check(&[]).rules(), NOTHING);
}
