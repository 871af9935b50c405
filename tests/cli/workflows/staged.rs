//! `--staged` judges what is about to be committed.

use super::*;
use crate::support::Run;

#[test]
fn a_staged_break_fails_behind_a_clean_work_tree() {
    let repo = order_repo();
    break_order(&repo).git(&["add", "."]);
    repo.write("order.avsc", order(&["id:string"]));
    assert_eq!(repo.report(&["check", "--staged"]).rules(), [RETYPED]);
    assert_eq!(repo.report(&["check"]).rules(), NOTHING);
}

#[test]
fn references_and_the_config_come_from_the_index() {
    let repo = Scratch::repo_with(&[
        ("money.avsc", &record("Money", &["cents:long"])),
        ("order.avsc", &order(&["total:Money"])),
    ]);
    repo.write("order.avsc", order(&["total:Money", "id:string"]))
        .git(&["add", "."]);
    repo.write("money.avsc", "{").write("schemaward.toml", "mode = \"NONE\"\n");
    assert_eq!(repo.report(&["check", "--staged"]).rules(), [NO_DEFAULT]);
}

#[test]
fn another_index_file_is_honoured() {
    let repo = order_repo();
    std::fs::copy(repo.path(".git/index"), repo.path(".git/other")).unwrap();
    Run::of(
        break_order(&repo)
            .program("git")
            .args(["add", "."])
            .env("GIT_INDEX_FILE", ".git/other"),
    );
    assert_eq!(repo.report(&["check", "--staged"]).rules(), NOTHING);
    let run = Run::of(
        repo.command(&["check", "--staged", "--output", "json"])
            .env("GIT_INDEX_FILE", ".git/other"),
    );
    assert_eq!(run.rules(), [RETYPED]);
}

#[cfg(unix)]
#[test]
fn a_real_hook_blocks_commit_all() {
    use std::os::unix::fs::PermissionsExt;
    let repo = order_repo();
    repo.write(
        ".git/hooks/pre-commit",
        format!("#!/bin/sh\nexec '{}' check --staged\n", env!("CARGO_BIN_EXE_schemaward")),
    );
    std::fs::set_permissions(repo.path(".git/hooks/pre-commit"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let commit = || Run::of(repo.program("git").args(["commit", "--all", "--message=change"])).code;
    break_order(&repo);
    assert_eq!(commit(), 1);
    repo.write("order.avsc", order(&["id:string", "a:long=0"]));
    assert_eq!(commit(), 0);
}

#[test]
fn merging_the_default_branch_is_not_blamed_for_its_breaks() {
    let repo = order_repo();
    repo.git(&["branch", "topic"]);
    break_order(&repo).commit();
    repo.git(&["switch", "--quiet", "topic"]);
    repo.write("notes.md", "").commit();
    repo.git(&["merge", "--quiet", "--no-commit", "main"]);
    assert_eq!(repo.report(&["check", "--staged"]).statuses(), NOTHING);
}
