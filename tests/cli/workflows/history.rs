//! Which earlier versions count.

use serde_json::json;

use super::*;

const TRANSITIVE: [&str; 3] = ["check", "--mode", "BACKWARD_TRANSITIVE"];

fn transitive(repo: &Scratch, flags: &[&str]) -> crate::support::Run {
    repo.report(&[&TRANSITIVE[..], flags].concat())
}

#[test]
fn a_transitive_mode_names_the_commit_of_the_version_that_breaks() {
    let (repo, commits) = order_history(&[&["id:string"], &["id:string"], &["id:string", "total:long=0"]]);
    repo.write("order.avsc", order(&["id:string", "total:long"]));
    let run = transitive(&repo, &[]);
    assert_eq!(run.rules(), [NO_DEFAULT]);
    assert_eq!(run.raw_findings()[0]["against"], commits[0]);
    assert_eq!(repo.report(&["check"]).subject()["modes"]["BACKWARD_TRANSITIVE"], json!(null));
    let all_known = repo.report(&["check", "--all-modes"]);
    assert_eq!((all_known.code, &all_known.subject()["modes"]["BACKWARD_TRANSITIVE"]), (0, &json!(false)));
}

#[test]
fn work_in_progress_counts_only_under_history_all() {
    let repo = order_repo();
    repo.git(&["switch", "--quiet", "--create", "topic"]);
    break_order(&repo).commit();
    repo.write("order.avsc", order(&["id:string", "a:long=0"])).commit();
    assert_eq!(transitive(&repo, &["--history", "all"]).rules(), NOTHING, "the branch's own commits never count");
    repo.git(&["switch", "--quiet", "main"]);
    repo.git(&["merge", "--quiet", "--no-ff", "--no-edit", "topic"]);
    repo.write("order.avsc", order(&["id:string", "a:long=0", "b:long=0"]));
    assert_eq!(transitive(&repo, &[]).rules(), NOTHING);
    assert_eq!(transitive(&repo, &["--history", "all"]).rules(), [INHERITED]);
}

#[test]
fn under_history_tags_only_tagged_commits_are_versions() {
    let (repo, commits) = order_history(&[&["id:int"], &["id:string"], &["id:long"], &["id:boolean"]]);
    repo.write("order.avsc", order(&["id:long", "a:long=0"]));
    assert_eq!(transitive(&repo, &["--history", "tags"]).code, 2, "no tag is no baseline");
    repo.git(&["tag", "v1", &commits[0]]);
    repo.git(&["tag", "--message=release", "v2", &commits[2]]);
    assert_eq!(transitive(&repo, &["--history", "tags"]).statuses(), ["order.avsc: compatible"]);
    repo.git(&["tag", "v1.5", &commits[1]]);
    assert_eq!(transitive(&repo, &["--history", "tags"]).rules(), [INHERITED]);
}

#[test]
fn an_old_break_is_left_alone_then_called_inherited_and_since_cuts_it() {
    let (repo, commits) = order_history(&[&["id:long"], &["id:string"]]);
    assert_eq!(transitive(&repo, &[]).statuses(), NOTHING);
    repo.write("order.avsc", order(&["id:string"]).replace("\n  ", "\n    "));
    assert_eq!(transitive(&repo, &[]).statuses(), NOTHING, "reformatting makes no version");
    repo.write("order.avsc", order(&["id:string", "a:long=0"]));
    let run = transitive(&repo, &[]);
    assert_eq!(run.rules(), [INHERITED]);
    assert!(
        run.raw_findings()[0]["help"]
            .as_str()
            .unwrap()
            .contains(&format!("`since = \"{}\"`", commits[1]))
    );
    repo.write("schemaward.toml", format!("[[subjects]]\nfiles = \"order.avsc\"\nsince = \"{}\"\n", commits[1]));
    assert_eq!(transitive(&repo, &[]).rules(), ["warning gate/weakened"]);
    repo.write("schemaward.toml", "since = \"no-such-tag\"\n");
    assert_eq!(transitive(&repo, &[]).code, 2);
}

#[test]
fn a_repair_is_judged_against_the_last_version_that_loads() {
    let (repo, commits) = order_history(&[&["id:string"]]);
    repo.write("order.avsc", "{").commit();
    assert_eq!(repo.report(&["check"]).statuses(), NOTHING, "an untouched invalid file is not this change's fault");
    let run = break_order(&repo).report(&["check"]);
    assert_eq!(run.rules(), [RETYPED, "note history/version-skipped"]);
    assert_eq!(run.raw_findings()[0]["against"], commits[0]);
}

#[test]
fn a_revert_is_an_ordinary_change() {
    let (repo, _) = order_history(&[&["id:int"], &["id:long"]]);
    assert_eq!(repo.write("order.avsc", order(&["id:int"])).report(&["check"]).rules(), [RETYPED]);
}

fn shared_money() -> Scratch {
    Scratch::repo_with(&[
        ("common/money.avsc", &record("Money", &["cents:long"])),
        ("events/order.avsc", &order(&["total:Money"])),
        ("events/refund.avsc", &record("Refund", &["of:Order"])),
        ("events/user.avsc", &record("User", &["id:string"])),
    ])
}

#[test]
fn a_shared_type_rechecks_its_dependants_and_is_shown_once() {
    let repo = shared_money();
    repo.write("common/money.avsc", record("Money", &["cents:string"]));
    let all =
        ["common/money.avsc: incompatible", "events/order.avsc: incompatible", "events/refund.avsc: incompatible"];
    assert_eq!(repo.report(&["check"]).statuses(), all);
    assert_eq!(repo.report(&["check", "common"]).statuses(), all);
    assert_eq!(repo.report(&["check", "events/order.avsc"]).statuses(), all[1..2]);
    let shown = repo.run(&["check"]).stdout;
    assert_eq!(shown.matches("error[").count(), 1, "{shown}");
    assert!(shown.contains("through references, this also affects events/order.avsc, events/refund.avsc"), "{shown}");
}

#[test]
fn an_old_edit_of_a_shared_type_is_a_version_of_its_dependants() {
    let repo = shared_money();
    repo.write("common/money.avsc", record("Money", &["cents:string"])).commit();
    repo.write("events/order.avsc", order(&["total:Money", "a:long=0"]));
    assert_eq!(transitive(&repo, &["events/order.avsc"]).statuses()[0], "events/order.avsc: incompatible");
}

#[test]
fn a_name_written_with_escapes_still_finds_its_dependant() {
    let repo = Scratch::repo_with(&[
        ("m.avsc", &record("Money", &["cents:long"])),
        ("order.avsc", &order(&["total:\\u004doney"])),
    ]);
    repo.write("m.avsc", record("Money", &["cents:string"]));
    assert_eq!(repo.report(&["check"]).statuses(), ["m.avsc: incompatible", "order.avsc: incompatible"]);
}

#[test]
fn a_deleted_file_is_a_warning_and_a_dangling_reference_an_error() {
    let repo = shared_money();
    let run = repo.remove("events/user.avsc").report(&["check"]);
    assert_eq!(run.findings(), ["events/user.avsc:1 warning history/subject-removed: subject `user` was removed"]);
    assert_eq!((run.code, repo.run(&["check", "--deny-warnings"]).code), (0, 1));
    let run = repo.remove("events/order.avsc").report(&["check"]);
    assert_eq!(
        run.statuses(),
        ["events/order.avsc: removed", "events/refund.avsc: invalid", "events/user.avsc: removed"]
    );
    assert_eq!(run.code, 1);
}

/// Long enough for its commits to be listed, and its versions loaded, in several shares.
#[test]
fn a_long_history_keeps_its_order() {
    let commit = |number: usize| {
        let field = format!("f{}:long=0", number / 20);
        let text = order(&["id:string", &field, if number == 140 { "total:string=\"\"" } else { "total:long=0" }]);
        let head = format!("commit refs/heads/main\ncommitter a <a@example.invalid> {number} +0000\ndata 0\n");
        format!("{head}M 644 inline order.avsc\ndata {}\n{text}\n", text.len())
    };
    let (repo, elsewhere) = (Scratch::repo(), Scratch::folder());
    elsewhere.write("stream", (0..600).map(commit).collect::<String>());
    let stream = std::fs::File::open(elsewhere.path("stream")).unwrap();
    assert!(
        repo.program("git")
            .args(["fast-import", "--quiet"])
            .stdin(stream)
            .status()
            .unwrap()
            .success()
    );
    repo.git(&["reset", "--quiet", "--hard"]);
    let run = transitive(repo.write("order.avsc", order(&["id:string", "total:long=0"])), &[]);
    assert_eq!(run.rules(), [INHERITED]);
    assert_eq!(run.raw_findings()[0]["against"], repo.git(&["rev-parse", "main~459"])[..7]);
}

#[test]
fn inherited_conflicts_are_one_finding_beside_those_of_the_change() {
    let (repo, commits) = order_history(&[
        &["a:string", "b:string"],
        &["a:long", "b:string"],
        &["a:long", "b:long"],
        &["a:long", "b:long", "c:long=0"],
    ]);
    repo.write("order.avsc", order(&["a:long", "b:long", "c:string=\"\""]));
    let run = transitive(&repo, &[]);
    assert_eq!(run.rules(), [INHERITED, RETYPED]);
    let inherited = &run.raw_findings()[0];
    let note = format!(
        "2 conflicts inherited; the latest is with {}: reader type `long` cannot read writer type `string` at `Order.b` [avro/type-mismatch]",
        commits[1]
    );
    assert_eq!(inherited["notes"][0], note);
    assert!(inherited["help"].as_str().unwrap().contains(&commits[2]));
    repo.run(&["accept", "--reason", "Old", "--mode", "BACKWARD_TRANSITIVE", "--rule", "history/inherited-conflict"]);
    assert_eq!(transitive(&repo, &[]).rules(), [RETYPED, "note avro/type-mismatch", "note avro/type-mismatch"]);
}
