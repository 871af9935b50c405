//! What was already wrong in an untouched file does not fail a change.

use super::*;

#[test]
fn an_untouched_dependant_that_was_already_invalid_is_one_note() {
    let money = |fields: &[&str]| record("Money", fields);
    let repo = Scratch::repo_with(&[
        ("money.avsc", &money(&["cents:int"])),
        ("order.avsc", &order(&["total:Money", "tax:Lost"])),
    ]);
    let run = repo.write("money.avsc", money(&["cents:long"])).report(&["check"]);
    assert_eq!((run.code, run.statuses()), (0, vec!["money.avsc: compatible".to_owned()]));
    assert_eq!(
        run.json()["notes"],
        serde_json::json!(["not compared, since they were invalid before this change too: `order.avsc`"])
    );
}

#[test]
fn a_dependant_that_the_change_makes_invalid_fails_it() {
    let repo = Scratch::repo_with(&[
        ("money.avsc", &record("Money", &["cents:int"])),
        ("order.avsc", &order(&["total:Money"])),
    ]);
    assert_eq!(statuses(repo.remove("money.avsc")), ["money.avsc: removed", "order.avsc: invalid"]);
}

#[test]
fn a_type_from_outside_is_an_error_only_where_the_change_brings_it_in() {
    let reply = |fields: &str| {
        proto(&format!("import \"rpc/status.proto\"; message Reply {{ rpc.Status status = 1; {fields} }}"))
    };
    let repo = Scratch::repo_with(&[("reply.proto", &reply(""))]);
    assert_eq!(statuses(repo.write("reply.proto", reply("rpc.Status cause = 2;"))), ["reply.proto: compatible"]);
    assert_eq!(rules(repo.write("reply.proto", reply("rpc.Code code = 2;"))), ["error protobuf/unknown-type"]);
}

#[test]
fn an_old_break_in_a_series_fails_only_a_change_to_that_series() {
    let config = entry("events/{subject}/v{version}.avsc", "");
    let (v1, v2) = (order(&["id:string"]), order(&["id:long"]));
    let repo = Scratch::repo_with(&[(CONFIG, &config), ("events/order/v1.avsc", &v1), ("events/order/v2.avsc", &v2)]);
    assert_eq!(rules(repo.write("README.md", "Events\n")), NOTHING);
    assert_eq!(rules(repo.write("events/order/v2.avsc", order(&["id:long", "note:string=\"\""]))), [RETYPED]);
}
