//! A waiver covers one edit of one subject, once.

use super::*;

const WAIVED: &str = "note avro/type-mismatch";
const STALE: &str = "note gate/stale-waiver";
const TRANSITIVE: &str = "mode = \"BACKWARD_TRANSITIVE\"\n";
const SERIES: &str = "[[subjects]]\nfiles = \"*/order/v{version}.avsc\"\n";

fn accept(repo: &Scratch) -> &Scratch {
    let run = repo.run(&["accept", "--reason", "Intended"]);
    assert_eq!(run.code, 0, "{run:?}");
    repo
}

fn rules(repo: &Scratch) -> Vec<String> {
    repo.report(&["check"]).rules()
}

#[test]
fn a_missing_default_is_waived_for_that_type_alone() {
    let repo = order_repo();
    accept(repo.write("order.avsc", order(&["id:string", "total:long"])));
    let run = repo
        .write("order.avsc", order(&["id:string", "total:bytes"]))
        .report(&["check"]);
    assert_eq!(run.rules(), [NO_DEFAULT, STALE]);
    let expected = "the waiver at schemaward-waivers.toml:4 was written for another edit of this place; \
                    if this is intended, run `schemaward accept` again";
    assert_eq!(run.raw_findings()[0]["notes"][0], expected);
    assert_eq!(rules(accept(&repo)), ["note avro/writer-missing-reader-field"]);
    assert_eq!(repo.read("schemaward-waivers.toml").matches("[[waiver]]").count(), 1);
}

#[test]
fn another_edit_of_a_json_keyword_is_not_covered() {
    let schema = |not: &str| {
        format!(r#"{{"$schema": "http://json-schema.org/draft-07/schema#", "type": "string", "not": {not}}}"#)
    };
    let repo = Scratch::repo_with(&[("name.json", &schema(r#"{"const": "a"}"#))]);
    assert_eq!(
        accept(repo.write("name.json", schema(r#"{"enum": ["a", "b"]}"#)))
            .run(&["check"])
            .code,
        0
    );
    assert_eq!(
        repo.write("name.json", schema(r#"{"enum": ["a", "b", "c"]}"#))
            .run(&["check"])
            .code,
        1
    );
}

#[test]
fn it_survives_a_harmless_change_on_either_side() {
    let repo = order_repo();
    accept(break_order(&repo));
    assert_eq!(rules(repo.write("order.avsc", order(&["id:long", "a:long=0"]))), [WAIVED]);
    repo.write("order.avsc", order(&["id:string", "b:long=0"])).git(&[
        "commit",
        "--quiet",
        "--all",
        "--message=meanwhile",
    ]);
    assert_eq!(rules(repo.write("order.avsc", order(&["id:long", "b:long=0"]))), [WAIVED]);
}

#[test]
fn a_break_in_a_referenced_file_cannot_ship_twice() {
    let money = |kind: &str| format!(r#"{{"definitions": {{"cents": {{"type": "{kind}"}}}}}}"#);
    let holder = r#"{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "money.json#/definitions/cents"}"#;
    let repo = Scratch::repo_with(&[("money.json", &money("string")), ("order.json", holder)]);
    accept(repo.write("money.json", money("integer"))).commit();
    repo.write("money.json", money("string")).commit();
    let run = repo.write("money.json", money("integer")).report(&["check", "order.json"]);
    assert_eq!((run.code, run.json()["counts"]["waived"].clone()), (1, 0.into()));
}

#[test]
fn a_shipped_waiver_is_not_renewed_by_moving_or_rewording_it() {
    let repo = Scratch::repo_with(&[("a/schemaward.toml", ""), ("a/order.avsc", &order(&["id:string"]))]);
    accept(repo.write("a/order.avsc", order(&["id:long"]))).commit();
    repo.write("a/order.avsc", order(&["id:string"])).commit();
    repo.git(&["mv", "a", "b"]);
    let reworded = repo.read("b/schemaward-waivers.toml").replace("\"Intended\"", "\"Planned\"");
    repo.write("b/schemaward-waivers.toml", reworded);
    assert_eq!(rules(repo.write("b/order.avsc", order(&["id:long"]))), [RETYPED]);
}

#[test]
fn a_conflict_with_an_old_version_cannot_return() {
    let (repo, _) = order_history(&[&["id:string"], &[]]);
    repo.write("schemaward.toml", TRANSITIVE).commit();
    assert_eq!(rules(accept(repo.write("order.avsc", order(&["id:long=0"])))), [WAIVED]);
    repo.commit();
    repo.write("order.avsc", order(&[])).commit();
    assert_eq!(rules(repo.write("order.avsc", order(&["id:long=0"]))), [RETYPED]);
}

#[test]
fn a_namesake_is_not_covered() {
    let repo = Scratch::repo_with(&[("schemaward.toml", TRANSITIVE)]);
    for fields in [&["id:string"][..], &[]] {
        repo.write("a/order.avsc", order(fields))
            .write("b/order.avsc", order(fields))
            .commit();
    }
    accept(repo.write("a/order.avsc", order(&["id:long=0"])));
    assert_eq!(rules(repo.write("b/order.avsc", order(&["id:long=0"]))), [WAIVED, RETYPED]);
}

#[test]
fn it_follows_a_move_before_and_after_it_ships() {
    let repo = Scratch::repo_with(&[("schemaward.toml", TRANSITIVE), ("a/order.avsc", &order(&["id:string"]))]);
    accept(repo.write("a/order.avsc", order(&["id:long"]))).git(&["mv", "a", "b"]);
    assert_eq!(rules(&repo), [WAIVED]);
    repo.commit();
    assert_eq!(rules(repo.write("b/order.avsc", order(&["id:long", "a:long=0"]))), [WAIVED]);
}

#[test]
fn in_a_series_it_covers_its_own_version_file_wherever_that_moves() {
    let first = order(&["id:string"]);
    let repo =
        Scratch::repo_with(&[("schemaward.toml", SERIES), ("a/order/v1.avsc", &first), ("b/order/v1.avsc", &first)]);
    assert_eq!(rules(accept(repo.write("a/order/v2.avsc", order(&["id:long"])))), [WAIVED]);
    repo.commit();
    let quiet = repo.run(&["check", "--output", "github"]);
    assert_eq!((quiet.code, quiet.stdout.lines().count()), (0, 1), "{}", quiet.stdout);

    repo.git(&["mv", "a", "c"]);
    assert_eq!(repo.run(&["check"]).code, 0);
    repo.commit();
    assert_eq!(repo.run(&["check"]).code, 0);
    let run = repo.write("b/order/v2.avsc", order(&["id:long"])).report(&["check", "b"]);
    assert_eq!(run.rules(), [RETYPED]);
}

#[test]
fn a_break_inside_the_message_that_a_field_now_holds_is_not_covered() {
    let proto = |holds: &str, kind: &str| {
        format!("syntax = \"proto3\";\nmessage M {{ {holds} a = 1; }}\nmessage Old {{ int32 x = 1; }}\n{kind}\n")
    };
    let repo = Scratch::repo_with(&[("m.proto", &proto("Old", ""))]);
    assert_eq!(
        accept(repo.write("m.proto", proto("New", "message New { int32 x = 1; }")))
            .run(&["check"])
            .code,
        0
    );
    let run = repo
        .write("m.proto", proto("New", "message New { string x = 1; }"))
        .report(&["check"]);
    assert_eq!(run.rules(), ["error protobuf/field-type-changed", STALE]);
}

#[test]
fn a_moved_series_keeps_the_waiver_that_its_next_version_inherits() {
    let config = format!("{TRANSITIVE}{SERIES}");
    let repo = Scratch::repo_with(&[("schemaward.toml", &config), ("a/order/v1.avsc", &order(&["id:string"]))]);
    accept(repo.write("a/order/v2.avsc", order(&["id:long"]))).commit();
    repo.git(&["mv", "a", "b"]);
    repo.commit();
    assert_eq!(rules(repo.write("b/order/v3.avsc", order(&["id:long", "a:long=0"]))), [WAIVED]);
}

#[test]
fn reverting_a_revert_does_not_revive_the_waiver() {
    let repo = order_repo();
    accept(break_order(&repo)).commit();
    repo.git(&["revert", "--no-edit", "HEAD"]);
    repo.git(&["revert", "--no-commit", "HEAD"]);
    assert_eq!(rules(&repo), [RETYPED, STALE]);
    assert_eq!(rules(accept(&repo)), [WAIVED]);
}

#[test]
fn accept_takes_any_spelling_of_a_path_and_says_when_git_ignores_the_waiver() {
    let repo = order_repo();
    repo.write(".gitignore", "*.toml\n").commit();
    let run = break_order(&repo).run(&["accept", "--reason", "Intended", "--subject", "./order.avsc"]);
    let warning = "warning: git ignores schemaward-waivers.toml, so it waives nothing until \
                   `git add --force schemaward-waivers.toml`";
    assert_eq!(run.stdout.lines().last(), Some(warning), "{run:?}");
    repo.git(&["add", "--force", "schemaward-waivers.toml"]);
    assert_eq!(rules(&repo), [WAIVED]);
}
