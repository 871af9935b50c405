//! A change to a file that a schema reaches is found, however the reference is spelled.

use super::*;

#[test]
fn no_spelling_of_a_json_reference_hides_it() {
    let user = |reference: &str| format!(r#"{{"type": "object", "properties": {{"total": {{{reference}}}}}}}"#);
    for (target, path, text) in [
        ("münze.json", "order.json", user(r#""$ref": "m\u00fcnze.json""#)),
        ("money.json", "order.json", user(r#""\u0024ref": "\u006doney.json""#)),
        ("money.json", "order.json", user("\"$ref\"\n: \"m%6Fney.json\"")),
        (".money.json", "order.json", user(r#""$ref": ".money.json""#)),
        ("money.inc", "order.json", user(r#""$ref": "money.inc""#)),
        ("pinned.json", "order.json", user(r#""$ref": "urn:shop:money""#)),
        (
            "money.json",
            "order.yaml",
            "x-to: &to \"mon\\\n  ey.json\"\ntype: object\nproperties:\n  total: {$ref: *to}\n".to_owned(),
        ),
    ] {
        let config = format!("exclude = [\"{target}\"]\n[references]\n\"urn:shop:money\" = \"pinned.json\"\n");
        let repo = Scratch::repo_with(&[(CONFIG, &config), (target, &object(&["cents:string"])), (path, &text)]);
        assert_eq!(
            statuses(repo.write(target, object(&["cents:integer"]))),
            [format!("{path}: incompatible")],
            "{text}"
        );
    }
}

#[test]
fn a_protobuf_import_is_followed_through_joined_strings_and_other_extensions() {
    let money = |kind| proto(&format!("message Money {{ {kind} cents = 1; }}"));
    let repo = Scratch::repo_with(&[
        ("money.proto", &money("string")),
        ("price.inc", &proto("import \"money.proto\"; message Price { Money net = 1; }")),
        ("order.proto", &proto("import \"price.inc\"; message Order { Price price = 1; }")),
        ("refund.proto", &proto("import \"mon\" \"ey.proto\"; message Refund { Money sum = 1; }")),
    ]);
    let expected = ["money.proto: incompatible", "order.proto: incompatible", "refund.proto: incompatible"];
    assert_eq!(statuses(repo.write("money.proto", money("int64"))), expected);
}

#[test]
fn an_ignored_file_is_no_subject_and_can_be_reached_through_a_root() {
    let repo = Scratch::repo_with(&[
        (".gitignore", "deps/\n"),
        (CONFIG, "import-roots = [\"deps\"]\n"),
        ("deps/money.avsc", &record("Money", &["cents:long"])),
        ("deps/lib/status.proto", &proto("message Status { int32 code = 1; }")),
    ]);
    repo.write("order.avsc", order(&["total:Money"]));
    repo.write("reply.proto", proto("import \"lib/status.proto\"; message Reply { Status status = 1; }"));
    let run = repo.report(&["check"]);
    assert_eq!(
        (run.statuses(), run.rules()),
        (vec!["order.avsc: new".to_owned(), "reply.proto: new".to_owned()], vec![])
    );
}

#[cfg(unix)]
#[test]
fn a_reference_is_followed_through_a_link() {
    let repo = Scratch::repo_with(&[
        (CONFIG, "exclude = [\"lib\", \"total.json\"]\n"),
        ("lib/money.json", &object(&["cents:string"])),
        ("order.json", r#"{"type": "object", "properties": {"total": {"$ref": "total.json"}}}"#),
    ]);
    link(&repo, "total.json", "lib/money.json");
    repo.commit();
    assert_eq!(statuses(repo.write("lib/money.json", object(&["cents:integer"]))), ["order.json: incompatible"]);
}
