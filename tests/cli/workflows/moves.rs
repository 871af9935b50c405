//! A file that is moved and edited in one change must not pass as new.

use super::*;

#[test]
fn a_move_alone_changes_nothing() {
    let repo = order_repo();
    repo.remove("order.avsc").write("events/placed.avsc", order(&["id:string"]));
    assert_eq!(repo.report(&["check"]).statuses(), NOTHING);
}

#[test]
fn paired_by_full_name() {
    let repo = order_repo();
    repo.remove("order.avsc")
        .write("events/placed.avsc", order(&["id:long", "a:long=0", "b:long=0", "c:long=0"]));
    assert_eq!(repo.report(&["check"]).statuses(), ["events/placed.avsc: incompatible"]);
}

#[test]
fn paired_by_id() {
    let schema = |kind: &str| {
        format!(r#"{{"$id": "https://example.com/o", "type": "object", "properties": {{"id": {{"type": "{kind}"}}}}}}"#)
    };
    let repo = Scratch::repo_with(&[("a.json", &schema("string"))]);
    repo.remove("a.json").write("b.json", schema("boolean").replace(", ", ",\n"));
    assert_eq!(repo.report(&["check"]).statuses(), ["b.json: incompatible"]);
}

#[test]
fn paired_by_likeness_but_not_with_a_stranger() {
    let fields = ["id:string", "total:long", "city:string", "street:string"];
    let (repo, _) = order_history(&[&fields]);
    repo.remove("order.avsc").write("user.avsc", record("User", &["age:int"]));
    assert_eq!(repo.report(&["check"]).statuses(), ["order.avsc: removed", "user.avsc: new"]);
    repo.write("purchase.avsc", record("Purchase", &fields));
    assert_eq!(repo.report(&["check"]).statuses(), ["purchase.avsc: incompatible", "user.avsc: new"]);
}

#[test]
fn a_change_of_format_is_incompatible() {
    let repo = order_repo();
    repo.remove("order.avsc")
        .write("order.proto", "syntax = \"proto3\";\nmessage Order { string id = 1; }\n");
    assert_eq!(repo.report(&["check"]).rules(), ["error schema/format-changed"]);
}

#[test]
fn history_follows_a_move_and_outlives_a_deletion() {
    let repo = order_repo();
    repo.remove("order.avsc")
        .write("events/placed.avsc", order(&["id:string", "total:long=0"]))
        .commit();
    repo.remove("events/placed.avsc").commit();
    repo.write("events/placed.avsc", order(&["id:string", "total:long=0"])).commit();
    repo.write("events/placed.avsc", order(&["id:string", "total:long"]));
    assert_eq!(repo.report(&["check", "--mode", "backward-all"]).rules(), [NO_DEFAULT]);
}

#[test]
fn moving_a_type_to_another_file_is_a_break_in_protobuf_and_none_in_avro() {
    let proto = |body: &str| format!("syntax = \"proto3\";\n{body}\n");
    let repo = Scratch::repo_with(&[("a.proto", &proto("message A { B b = 1; } message B { int32 x = 1; }"))]);
    repo.write("a.proto", proto("import \"b.proto\"; message A { B b = 1; }"));
    repo.write("b.proto", proto("message B { int32 x = 1; }"));
    assert_eq!(repo.report(&["check"]).statuses(), ["a.proto: incompatible", "b.proto: new"]);

    let (money, split) = (record("Money", &["cents:long"]), order(&["total:Money"]));
    let repo = Scratch::repo_with(&[("order.avsc", &split.replace("\"Money\"", &money))]);
    let run = repo.write("order.avsc", split).write("money.avsc", money).report(&["check"]);
    assert_eq!((run.code, run.rules()), (0, vec![]));
}
