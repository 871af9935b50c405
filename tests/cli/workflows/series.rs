//! Versions kept side by side.

use super::*;

const CONFIG: &str = "[[subjects]]\nfiles = \"events/{subject}/v{version}.avsc\"\n";

#[test]
fn the_newest_is_judged_in_numeric_order_with_or_without_git() {
    let (v9, v10) = (order(&["id:int"]), order(&["id:long"]));
    let files = [("schemaward.toml", CONFIG), ("events/order/v9.avsc", &v9), ("events/order/v10.avsc", &v10)];
    let folder = Scratch::folder();
    folder.write_all(&files);
    for scratch in [folder, Scratch::repo_with(&files)] {
        let run = scratch.report(&["check"]);
        assert_eq!((run.code, run.statuses()), (0, vec!["events/order/v10.avsc: compatible".to_owned()]));
        assert_eq!(run.subject()["subject"], "order");
        let forward = scratch.report(&["check", "--mode", "forward"]);
        assert_eq!(forward.rules(), [RETYPED]);
        assert_eq!(forward.raw_findings()[0]["against"], "events/order/v9.avsc");
    }
}

#[test]
fn every_spelling_of_a_version_works_declared_or_guessed() {
    for (pattern, old, new) in [
        ("order/{version}.avsc", "order/1.9.0.avsc", "order/1.10.0.avsc"),
        ("order/{version}", "order/1-0-2", "order/1-0-10"),
        ("order.v{version}.schema.json", "order.v9.schema.json", "order.v10.schema.json"),
        ("v{version}/order.avsc", "v9/order.avsc", "v10/order.avsc"),
    ] {
        let repo = Scratch::repo_with(&[(old, &order(&["id:string"]))]);
        let guessed = repo.write(new, order(&["id:long"])).report(&["check"]);
        assert_eq!((guessed.code, guessed.rules()), (0, vec![RETYPED.replace("error", "warning")]), "{pattern}");
        assert_eq!(guessed.statuses(), [format!("{new}: new")]);
        let declared = repo
            .write("schemaward.toml", format!("[[subjects]]\nfiles = \"{pattern}\"\n"))
            .report(&["check"]);
        assert_eq!(declared.statuses(), [format!("{new}: incompatible")], "{pattern}");
    }
}

#[test]
fn a_version_file_edited_in_place_also_answers_to_its_own_baseline() {
    let (v1, v2) = (order(&["id:string"]), order(&["id:string", "total:long=0"]));
    let repo = Scratch::repo_with(&[
        ("schemaward.toml", CONFIG),
        ("events/order/v1.avsc", &v1),
        ("events/order/v2.avsc", &v2),
    ]);
    let run = repo
        .write("events/order/v2.avsc", order(&["id:string", "total:string=\"\""]))
        .report(&["check"]);
    assert_eq!(run.statuses(), ["events/order/v2.avsc: incompatible"]);
    assert_eq!(run.rules(), [RETYPED]);
}

#[test]
fn two_versions_added_at_once_are_both_judged() {
    let repo = Scratch::repo_with(&[("schemaward.toml", CONFIG), ("events/order/v1.avsc", &order(&["id:string"]))]);
    repo.write("events/order/v2.avsc", order(&["id:int"]))
        .write("events/order/v3.avsc", order(&["id:long"]));
    assert_eq!(
        repo.report(&["check"]).statuses(),
        ["events/order/v2.avsc: incompatible", "events/order/v3.avsc: compatible"]
    );
}

#[test]
fn since_cuts_a_series() {
    let folder = Scratch::folder();
    for (number, kind) in [(1, "id:string"), (2, "id:int"), (3, "id:long")] {
        folder.write(&format!("events/order/v{number}.avsc"), order(&[kind]));
    }
    let args = ["check", "--mode", "BACKWARD_TRANSITIVE"];
    assert_eq!(folder.write("schemaward.toml", CONFIG).report(&args).rules(), [RETYPED]);
    assert_eq!(
        folder
            .write("schemaward.toml", format!("{CONFIG}since = \"2\"\n"))
            .report(&args)
            .rules(),
        NOTHING
    );
}

#[test]
fn an_untouched_version_with_none_before_it_is_not_called_new() {
    let repo = Scratch::repo_with(&[("schemaward.toml", CONFIG), ("events/order/v1.avsc", &order(&["id:string"]))]);
    assert_eq!(repo.report(&["check"]).statuses(), NOTHING);
    repo.write("events/user/v1.avsc", record("User", &["name:string"]));
    assert_eq!(repo.report(&["check"]).statuses(), ["events/user/v1.avsc: new"]);
}
