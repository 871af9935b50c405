//! Each side's files are what git would check out.

use super::*;

#[test]
fn a_file_that_git_was_told_not_to_look_at_is_not_its_own_baseline() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = order_repo();
        repo.git(&["update-index", flag, "order.avsc"]);
        assert_eq!(rules(break_order(&repo)), [RETYPED], "{flag}");
        assert_eq!(repo.report(&["check", "--staged"]).rules(), NOTHING, "{flag}");
    }
}

#[cfg(unix)]
#[test]
fn earlier_versions_go_through_filters() {
    let repo = Scratch::repo();
    repo.git(&["config", "filter.rot.clean", "tr a-z n-za-m"]);
    repo.git(&["config", "filter.rot.smudge", "tr a-z n-za-m"]);
    repo.git(&["config", "filter.rot.required", "true"]);
    repo.write(".gitattributes", "*.avsc filter=rot\n")
        .write("order.avsc", order(&["id:string"]))
        .commit();
    assert_eq!(rules(break_order(&repo)), [RETYPED]);
    repo.git(&["config", "filter.rot.smudge", "false"]);
    let run = repo.run(&["check"]);
    assert_eq!(
        (run.code, run.stderr.lines().next()),
        (2, Some("error: git's filter failed on an earlier version of order.avsc"))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_name_need_not_be_utf8() {
    let repo = Scratch::repo();
    let path = repo
        .root()
        .join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9.avsc"));
    std::fs::write(&path, order(&["id:string"])).unwrap();
    assert_eq!(repo.report(&["check"]).subject()["status"], "new");
    repo.commit();
    std::fs::write(&path, order(&["id:long"])).unwrap();
    assert_eq!(rules(&repo), [RETYPED]);
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_elsewhere_is_a_change_and_a_linked_file_is_reported_once() {
    let repo =
        Scratch::repo_with(&[("one/order.avsc", &order(&["id:string"])), ("two/order.avsc", &order(&["id:long"]))]);
    link(&repo, "current.avsc", "one/order.avsc");
    link(&repo, "live", "one");
    repo.commit();
    link(&repo, "current.avsc", "two/order.avsc");
    link(&repo, "live", "two");
    assert_eq!(statuses(&repo), ["current.avsc: incompatible", "live/order.avsc: incompatible"]);
    repo.commit();
    assert_eq!(statuses(repo.write("two/order.avsc", order(&["id:int"]))), ["two/order.avsc: incompatible"]);
    link(&repo, "outside.avsc", "../order.avsc");
    assert_eq!(rules(&repo), [RETYPED, NOT_CHECKED]);
}

#[test]
fn each_side_has_its_own_commit_of_a_submodule() {
    let money = |kind| proto(&format!("message Money {{ {kind} cents = 1; }}"));
    let library =
        Scratch::repo_with(&[("money.proto", &money("string")), ("tax.avsc", &record("Tax", &["rate:string"]))]);
    let repo = Scratch::repo();
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", library.root().to_str().unwrap(), "third"]);
    repo.write("order.avsc", order(&["tax:Tax"]));
    repo.write("order.proto", proto("import \"third/money.proto\"; message Order { Money total = 1; }"))
        .commit();
    repo.write("third/tax.avsc", record("Tax", &["rate:long"]));
    repo.write("third/money.proto", money("int64"))
        .git(&["-C", "third", "commit", "--all", "--message=retype"]);
    assert_eq!(statuses(&repo), ["order.avsc: incompatible", "order.proto: incompatible"]);

    repo.commit();
    let run = clone_of(&repo, &[]).run(&["check", "--against", "HEAD~1"]);
    assert!(run.code == 2 && run.stderr.contains("git submodule update --init"), "{run:#?}");
}

#[test]
fn a_treeless_clone_names_the_fetch_that_mends_it() {
    let origin = Scratch::repo_with(&[("s/order.avsc", &order(&["id:string"]))]);
    origin.write("s/order.avsc", order(&["id:long"])).commit();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let run = clone_of(&origin, &["--filter=tree:0"]).report(&["check", "--against", "HEAD~1"]);
    assert_eq!((run.code, &run.json()["error"]["kind"]), (2, &"missing-content".into()));
}

#[test]
fn a_sparse_clone_needs_only_what_the_change_reaches() {
    let origin = Scratch::repo_with(&[
        ("s/order.avsc", &order(&["id:string"])),
        ("web/package.json", "{}"),
        ("web/far.avsc", "\"int\""),
    ]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = clone_of(&origin, &["--filter=blob:none", "--sparse"]);
    clone.git(&["sparse-checkout", "set", "s"]);
    let run = clone.write("s/order.avsc", order(&["id:long"])).report(&["check"]);
    assert_eq!(run.rules(), [RETYPED]);
    assert_eq!(
        run.json()["notes"][0],
        "could not tell whether 1 schema outside this sparse checkout can reach what changed"
    );
    assert_eq!(clone.write("s/order.avsc", order(&["id:Far"])).run(&["check"]).code, 2);
}

/// The submodule `third` holds `order.avsc`, and has moved to a commit that breaks it. `link_to_it` is committed before.
#[cfg(unix)]
fn with_moved_submodule(link_to_it: Option<&str>) -> Scratch {
    let (library, repo) = (order_repo(), Scratch::repo_with(&[("user.avsc", &record("User", &["name:string"]))]));
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", library.root().to_str().unwrap(), "third"]);
    if let Some(path) = link_to_it {
        link(&repo, path, "third/order.avsc");
    }
    repo.commit();
    repo.write("third/order.avsc", order(&["id:long"]));
    repo.git(&["-C", "third", "commit", "--all", "--message=retype"]);
    repo
}

#[cfg(unix)]
#[test]
fn a_link_into_a_submodule_is_a_subject() {
    let repo = with_moved_submodule(Some("orders-value.avsc"));
    assert_eq!((statuses(&repo), rules(&repo)), (vec!["orders-value.avsc: incompatible".into()], vec![RETYPED.into()]));
    repo.run(&["check", "--fix"]);
    assert_eq!(repo.read("third/order.avsc"), order(&["id:long"]));
    repo.commit();
    assert_eq!(clone_of(&repo, &[]).run(&["check", "--against", "HEAD~1"]).code, 2);
}

#[cfg(unix)]
#[test]
fn a_submodules_changed_schemas_that_nothing_uses_are_not_checked() {
    let repo = with_moved_submodule(None);
    assert_eq!(rules(&repo), [NOT_CHECKED]);
    repo.commit();
    let run = clone_of(&repo, &[]).report(&["check", "--against", "HEAD~1"]);
    let note =
        "could not tell whether schemas changed in the submodule third, since this clone lacks one of its commits";
    assert_eq!((run.code, &run.json()["notes"][0]), (0, &note.into()));
    let run = repo
        .write(CONFIG, "exclude = [\"third/**\"]\n")
        .report(&["check", "--against", "HEAD~1"]);
    assert_eq!(run.rules(), NOTHING);
}

#[cfg(unix)]
#[test]
fn a_config_in_a_submodule_can_weaken_the_gate_and_is_waived_outside_it() {
    let (library, repo) = (Scratch::repo_with(&[(CONFIG, "mode = \"FULL\"\n")]), order_repo());
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", library.root().to_str().unwrap(), "third"]);
    link(&repo, CONFIG, "third/schemaward.toml");
    repo.commit();
    repo.write("third/schemaward.toml", "mode = \"NONE\"\n");
    repo.git(&["-C", "third", "commit", "--all", "--message=relax"]);
    assert_eq!(rules(&repo), [WEAKENED]);
    repo.run(&["accept", "--reason", "Intended", "--deny-warnings"]);
    assert_eq!(rules(&repo), ["note gate/weakened"]);
}
