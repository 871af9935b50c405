//! `log`.

use serde_json::json;

use super::edited;
use crate::support::Scratch;

const FIRST: &str = r#"{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "int"}]}"#;

#[test]
fn it_lists_each_version_with_its_changes_and_modes() {
    let repo = Scratch::repo();
    let second = edited(FIRST, &[("}]", r#"}, {"name": "note", "type": "string", "default": ""}]"#)]);
    let third = edited(&second, &[("int", "long")]);
    let commit = |file: &str, text: &str| repo.write(file, text).commit()[..7].to_owned();
    let first = commit("old/order.avsc", FIRST);
    repo.remove("old/order.avsc");
    let with_note = commit("order.avsc", &second);
    commit("order.avsc", &second.replace(", ", ",\n"));
    let widened = commit("order.avsc", &third);
    commit("README.md", "");
    repo.write("order.avsc", edited(&third, &[("long", "string")]));
    let expected = format!(
        "order (order.avsc): 4 versions

work tree
  changed the type of `Order.id` from `long` to `string`
  passes only NONE

{widened}  2026-01-01  change
  changed the type of `Order.id` from `int` to `long`
  passes BACKWARD, BACKWARD_TRANSITIVE

{with_note}  2026-01-01  change
  added field `note` (string, default \"\")
  passes every mode

{first}  2026-01-01  change
  the first version
"
    );
    assert_eq!(repo.run(&["log", "order"]).stdout, expected);
    assert_eq!(repo.run(&["log", "ordre"]).code, 2);
}

#[test]
fn version_files_need_no_git_and_an_invalid_one_is_named() {
    let folder = Scratch::folder();
    folder.write_all(&[
        ("schemaward.toml", "[[subjects]]\nfiles = \"{subject}/v{version}.avsc\"\n"),
        ("order/v1.avsc", FIRST),
        ("order/v2.avsc", "{"),
        ("order/v10.avsc", &edited(FIRST, &[("int", "long")])),
    ]);
    let versions = folder.report(&["log", "order"]).json()["versions"].as_array().unwrap().clone();
    let facts: Vec<_> = versions
        .iter()
        .map(|version| json!([version["label"], version["invalid"].is_string(), version["modes"]["FORWARD"]]))
        .collect();
    assert_eq!(
        facts,
        [
            json!(["order/v10.avsc", false, false]),
            json!(["order/v2.avsc", true, null]),
            json!(["order/v1.avsc", false, null])
        ]
    );
}

#[test]
fn it_follows_a_move_that_is_not_committed() {
    let repo = Scratch::repo_with(&[("order.avsc", super::AVRO)]);
    repo.remove("order.avsc")
        .write("shop/order.avsc", super::AVRO.replace("\"int\"", "\"long\""));
    let log = repo.report(&["log", "order"]).json();
    assert_eq!(log["versions"].as_array().unwrap().len(), 2);
    assert_eq!(log["versions"][0]["modes"]["FORWARD"], false);
}
