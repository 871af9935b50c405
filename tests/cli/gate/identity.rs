//! A subject keeps its identity through moves, renames and deletions.

use super::*;

#[test]
fn a_certain_name_is_judged_against_the_file_that_had_it() {
    let named = |file| entry(file, "subject = \"orders-value\"");
    let (text, number) = (order(&["id:string"]), order(&["id:long"]));
    let repo = Scratch::repo_with(&[(CONFIG, &named("a.avsc")), ("a.avsc", &text), ("b.avsc", &number)]);
    assert_eq!(statuses(repo.write(CONFIG, named("b.avsc"))), ["b.avsc: incompatible"]);

    let repo = Scratch::repo_with(&[("a/orders-value.avsc", &text)]);
    repo.write("b/orders-value.avsc", record("Purchase", &["key:long"]));
    assert_eq!(statuses(&repo), ["b/orders-value.avsc: incompatible"]);
}

#[test]
fn another_certain_name_retires_one_subject_and_starts_another() {
    let repo = order_repo();
    repo.write(CONFIG, entry("order.avsc", "topic = \"orders\"")).commit();
    let run = break_order(&repo)
        .write(CONFIG, entry("order.avsc", "topic = \"orders-v2\""))
        .report(&["check"]);
    let message =
        "subject `orders-value` is retired and `orders-v2-value` takes its place, so the two are not compared";
    assert_eq!((run.code, run.findings()), (0, vec![format!("schemaward.toml:3 {RETIRED}: {message}")]));
    assert_eq!(run.statuses(), ["order.avsc: new", "order.avsc: removed"]);

    // The new subject's history starts here, and the old one's is still there to come back to.
    repo.commit();
    repo.write("order.avsc", order(&["id:long", "note:string=\"\""]));
    assert_eq!(repo.report(&["check", "--mode", "FULL_TRANSITIVE"]).statuses(), ["order.avsc: compatible"]);
    repo.write(CONFIG, entry("order.avsc", "topic = \"orders\""));
    assert_eq!(rules(&repo), [RETYPED, RETIRED]);
}

#[test]
fn renaming_a_value_file_starts_a_subject() {
    let repo = Scratch::repo_with(&[("orders-value.avsc", &order(&["id:string"]))]);
    repo.remove("orders-value.avsc")
        .write("orders-v2-value.avsc", order(&["id:long"]));
    assert_eq!(statuses(&repo), ["orders-v2-value.avsc: new", "orders-value.avsc: removed"]);
}

#[test]
fn naming_a_file_for_the_first_time_keeps_its_past() {
    let repo = order_repo();
    assert_eq!(rules(break_order(&repo).write(CONFIG, entry("order.avsc", "topic = \"orders\""))), [RETYPED]);
}

#[test]
fn each_possible_successor_is_judged() {
    let repo = order_repo();
    repo.remove("order.avsc").write("testdata/order.avsc", order(&["id:string"]));
    assert_eq!(statuses(repo.write("schemas/order.avsc", order(&["id:long"]))), ["schemas/order.avsc: incompatible"]);
}

#[test]
fn a_folder_that_moved_pairs_its_files_whatever_became_of_them() {
    let (kept, rewritten) = (object(&["id:string"]), object(&["total:string"]));
    let repo = Scratch::repo_with(&[
        ("a/kept.json", &kept),
        ("a/event.json", &rewritten),
        ("a/torn.json", &object(&["x:null"])),
    ]);
    repo.git(&["mv", "a", "b"]);
    repo.write("b/event.json", object(&["weight:number"]))
        .write("b/torn.json", object(&["x:null"]).replace("}}}", "}},,}"));
    assert_eq!(statuses(&repo), ["b/event.json: incompatible", "b/torn.json: invalid"]);
}

#[test]
fn structure_pairs_files_and_a_shared_file_name_does_not() {
    let repo = Scratch::repo_with(&[("billing/schema.json", &object(&["id:string", "total:integer"]))]);
    repo.remove("billing/schema.json")
        .write("shipping/schema.json", object(&["id:integer", "weight:number"]));
    assert_eq!(statuses(&repo), ["billing/schema.json: removed", "shipping/schema.json: new"]);
    repo.write("invoice.yaml", "type: object\nproperties:\n  total: {type: string}\n  id: {type: string}\n");
    assert_eq!(statuses(&repo), ["invoice.yaml: incompatible", "shipping/schema.json: new"]);
}

#[test]
fn idl_records_pair_as_files_do() {
    let old = "@namespace(\"a\") protocol P { record Order { string id; } record Other { int n; } }";
    for new in [
        "@namespace(\"b\") protocol P { record Order { long id; } record Other { int n; } }",
        "@namespace(\"a\") protocol P { @aliases([\"Order\"]) record Purchase { long id; } record Other { int n; } }",
    ] {
        assert!(
            rules(Scratch::repo_with(&[("p.avdl", old)]).write("p.avdl", new)).contains(&RETYPED.to_owned()),
            "{new}"
        );
        assert_eq!(crate::support::compare("p.avdl", &[old, new], &[]).code, 1, "{new}");
    }
}

#[test]
fn a_named_type_is_followed_when_a_record_stops_using_it() {
    let repo = Scratch::repo_with(&[("e.avdl", "protocol P { enum E { A, B } record R { E a; } }")]);
    repo.write("r.avdl", "protocol Q { import idl \"e.avdl\"; record R { E a; } }");
    assert_eq!(rules(repo.write("e.avdl", "protocol P { enum E { A, B } }")), NOTHING);
    assert_eq!(
        repo.remove("r.avdl")
            .write("e.avdl", "protocol P { enum E { A } }")
            .run(&["check"])
            .code,
        1
    );
}

#[test]
fn deleting_a_subject_does_not_clear_its_past() {
    for (path, text) in [
        ("order.avsc", order(&["id:long"])),
        ("elsewhere/purchase.avsc", order(&["id:long"])),
        ("order.avdl", "protocol P { record Order { long id; } }".to_owned()),
    ] {
        let repo = order_repo();
        repo.remove("order.avsc").commit();
        let run = repo.write(path, text).report(&["check"]);
        assert_eq!(run.rules(), [RETYPED], "{path}");
        let name = if path == "order.avdl" { "Order" } else { path };
        let note = format!("judged against what history once deleted, since the registry keeps it: `{name}`");
        assert_eq!(run.json()["notes"][0], note);
    }
}

#[test]
fn a_file_that_only_moved_away_is_no_deleted_subject() {
    let repo = order_repo();
    repo.remove("order.avsc")
        .write("legacy/order.avsc", order(&["id:string"]))
        .commit();
    assert_eq!(statuses(break_order(&repo)), ["order.avsc: new"]);
}

#[test]
fn a_name_that_many_schemas_share_does_not_tie_a_new_one_to_a_deleted_one() {
    let repo = Scratch::repo_with(&[
        ("wind.avsc", &record("Flags", &["speed:int"])),
        ("rain.avsc", &record("Flags", &["depth:int"])),
    ]);
    repo.remove("rain.avsc").commit();
    assert_eq!(statuses(repo.write("snow.avsc", record("Flags", &["depth:string"]))), ["snow.avsc: new"]);
}

#[test]
fn a_shallow_clone_says_that_it_could_not_look() {
    let origin = order_repo();
    origin.remove("order.avsc").write("other.avsc", "\"int\"").commit();
    let run = break_order(&clone_of(&origin, &["--depth=1"])).report(&["check"]);
    assert_eq!((run.code, run.statuses()), (0, vec!["order.avsc: new".to_owned()]));
    let note = "could not look through all of the history for earlier versions of 1 new subject: \
                this clone is shallow; `git fetch --unshallow` gets the history";
    assert_eq!(run.json()["notes"], serde_json::json!([note]));
}

#[test]
fn a_path_covers_what_is_in_it_on_either_side() {
    let repo = Scratch::repo_with(&[("schemas/order.avsc", &order(&["id:string"]))]);
    repo.git(&["mv", "schemas", "contracts"]);
    repo.write("contracts/order.avsc", order(&["id:long"]));
    for path in ["schemas", "contracts"] {
        assert_eq!(repo.report(&["check", path]).rules(), [RETYPED], "{path}");
    }
}

#[test]
fn a_path_covers_its_dependants_and_not_those_of_a_namesake() {
    let money = |kind: &str| proto(&format!("message Money {{ {kind} units = 1; }}"));
    let user = |team: &str| proto(&format!("import \"{team}/money.proto\"; message User {{ Money total = 1; }}"));
    let repo = Scratch::repo_with(&[
        ("a/money.proto", &money("int64")),
        ("b/money.proto", &money("int64")),
        ("c/of_a.proto", &user("a")),
        ("c/of_b.proto", &user("b")),
    ]);
    repo.write("a/money.proto", money("double"))
        .write("b/money.proto", money("double"));
    assert_eq!(repo.report(&["check", "a"]).statuses(), ["a/money.proto: incompatible", "c/of_a.proto: incompatible"]);
    repo.remove("a/money.proto").write("a/other.proto", proto("message Other {}"));
    assert!(
        repo.report(&["check", "a"])
            .statuses()
            .contains(&"c/of_a.proto: invalid".to_owned())
    );
}

#[test]
fn a_syntax_error_in_idl_retires_nothing_and_clears_no_past() {
    let idl = |middle: &str, last: &str| {
        format!("protocol P {{ record A {{ int a; }} record B {{ {middle} }} record Order {{ {last} id; }} }}")
    };
    let repo = Scratch::repo_with(&[("p.avdl", &idl("int b;", "string"))]);
    assert_eq!(rules(repo.write("p.avdl", idl("int b", "string"))), ["error avro/syntax-error"]);
    repo.commit();
    assert!(rules(repo.write("p.avdl", idl("int b;", "long"))).contains(&RETYPED.to_owned()));
}

#[test]
fn deleting_the_earlier_versions_does_not_clear_a_series() {
    for is_committed in [false, true] {
        let config = entry("events/{subject}/v{version}.avsc", "");
        let repo = Scratch::repo_with(&[(CONFIG, &config), ("events/order/v1.avsc", &order(&["id:string"]))]);
        repo.remove("events/order/v1.avsc");
        if is_committed {
            repo.commit();
        }
        repo.write("events/order/v2.avsc", record("Purchase", &["key:long"]));
        assert_eq!(statuses(&repo), ["events/order/v2.avsc: incompatible"]);
    }
}

#[test]
fn the_versions_of_one_subject_may_lie_in_different_folders() {
    let config = entry("s/*/{subject}.v{version}.avsc", "");
    let repo = Scratch::repo_with(&[(CONFIG, &config), ("s/spring/order.v1.avsc", &order(&["id:string"]))]);
    assert_eq!(rules(repo.write("s/autumn/order.v2.avsc", order(&["id:long"]))), [RETYPED]);
}

#[test]
fn a_renamed_file_is_not_taken_for_a_similar_one_that_was_deleted() {
    let session = object(&["id:string", "user:string", "start:integer"]);
    for (deleted, properties) in [
        ("new/badge.json", &["id:integer", "user:string"][..]),
        ("old/badge.json", &["id:integer", "user:string", "start:integer"]),
    ] {
        let repo = Scratch::repo_with(&[("old/session.json", &session), (deleted, &object(properties))]);
        repo.remove("old/session.json").remove(deleted);
        repo.write("new/session-started.json", session.replace(", ", ",\n"));
        assert_eq!(rules(&repo), [RETIRED], "{deleted}");
    }
}
