//! Each side has its own settings, and a change to them is judged like any other.

use super::*;

#[test]
fn a_move_to_weaker_settings_is_told_at_the_level_that_held_before() {
    let config = format!("{}[rules]\n\"gate/weakened\" = \"error\"\n", entry("payments/*.avsc", "mode = \"FULL\""));
    let repo = Scratch::repo_with(&[(CONFIG, &config), ("payments/order.avsc", &order(&["id:int"]))]);
    repo.git(&["mv", "payments", "billing"]);
    let message = "this move weakens the gate for order.avsc: `mode` goes from FULL to NONE";
    let findings = repo
        .write("billing/schemaward.toml", "mode = \"NONE\"\n")
        .report(&["check"])
        .findings();
    assert!(findings.contains(&format!("billing/schemaward.toml:1 error gate/weakened: {message}")), "{findings:#?}");
}

#[test]
fn a_move_into_an_excluded_folder_is_weakened_and_not_checked() {
    let repo = order_repo();
    repo.write(CONFIG, "exclude = [\"old\"]\n")
        .write("other.avsc", "\"int\"")
        .commit();
    assert_eq!(rules(repo.remove("order.avsc").write("old/order.avsc", order(&["id:long"]))), [WEAKENED, NOT_CHECKED]);
}

#[test]
fn another_profile_is_a_weakening() {
    assert_eq!(rules(order_repo().write(CONFIG, "profile = \"wire\"\n")), [WEAKENED]);
}

#[test]
fn a_weakened_gate_is_seen_against_a_snapshot_too() {
    let repo = order_repo();
    let snapshot = r#"{"snapshot_format": 1, "registry": "confluent", "all_subjects": true, "subjects": {}}"#;
    repo.write("other.avsc", "\"int\"").write("registry.json", snapshot).commit();
    let run = repo
        .write(CONFIG, "exclude = [\"order.avsc\"]\n")
        .report(&["check", "--snapshot", "registry.json"]);
    assert!(run.rules().contains(&WEAKENED.to_owned()), "{}", run.stdout);
}

#[test]
fn pointing_a_root_at_other_files_is_a_change() {
    let config = |version| format!("import-roots = [\"dep/{version}\"]\nexclude = [\"dep\"]\n");
    let repo = Scratch::repo_with(&[
        (CONFIG, &config(1)),
        ("dep/1/money.proto", &proto("message Money { string cents = 1; }")),
        ("dep/2/money.proto", &proto("message Money { int64 cents = 1; }")),
        ("order.proto", &proto("import \"money.proto\"; message Order { Money total = 1; }")),
    ]);
    assert_eq!(statuses(repo.write(CONFIG, config(2))), ["order.proto: incompatible"]);
}

#[test]
fn a_pin_moves_with_its_file_and_mending_one_is_not_blocked() {
    let pin = |path| format!("[references]\n\"urn:money\" = \"{path}\"\n");
    let user = |kind| {
        format!(
            r#"{{"type": "object", "properties": {{"id": {{"type": "{kind}"}}, "total": {{"$ref": "urn:money"}}}}}}"#
        )
    };
    for old_pin in ["common/money.json", "nowhere.json"] {
        let repo = Scratch::repo_with(&[
            (CONFIG, &pin(old_pin)),
            ("common/money.json", &object(&["cents:integer"])),
            ("order.json", &user("string")),
        ]);
        let path = if old_pin == "nowhere.json" { "common/money.json" } else { "types/money.json" };
        repo.remove("common/money.json")
            .write(path, object(&["cents:integer"]))
            .write(CONFIG, pin(path));
        assert_eq!(statuses(repo.write("order.json", user("integer"))), ["order.json: incompatible"], "{old_pin}");
    }
}

#[test]
fn an_ignored_config_applies_to_both_sides() {
    let repo = Scratch::repo_with(&[(".gitignore", CONFIG), ("order.avsc", &order(&["id:int"]))]);
    break_order(&repo)
        .write(CONFIG, "mode = \"FORWARD\"\n")
        .git(&["add", "order.avsc"]);
    assert_eq!(rules(&repo), [RETYPED]);
    assert_eq!(repo.report(&["check", "--staged"]).rules(), [RETYPED]);
}

#[cfg(unix)]
#[test]
fn a_linked_config_governs_the_folder_of_the_link() {
    let repo = Scratch::repo_with(&[
        ("shared/strict.toml", &entry("*.avsc", "mode = \"FULL\"")),
        ("order.avsc", &order(&["id:int"])),
    ]);
    link(&repo, CONFIG, "shared/strict.toml");
    repo.commit();
    assert_eq!(rules(break_order(&repo)), [RETYPED]);
    assert_eq!(rules(repo.write("shared/strict.toml", "")), [WEAKENED]);
    link(&repo, CONFIG, "../outside.toml");
    assert!(
        repo.run(&["check"])
            .stderr
            .contains("schemaward.toml is a symbolic link to no file of the repository")
    );
}

#[test]
fn a_glob_may_be_a_folder_and_one_that_matches_nothing_is_a_warning() {
    for folder in ["s", "s/", "*/"] {
        let repo =
            Scratch::repo_with(&[(CONFIG, &entry(folder, "mode = \"FULL\"")), ("s/order.avsc", &order(&["id:int"]))]);
        assert_eq!(rules(repo.write("s/order.avsc", order(&["id:long"]))), [RETYPED], "{folder}");
    }
    let repo = order_repo();
    repo.write(CONFIG, entry("ordr.avsc", "")).commit();
    let warning = "warning gate/unused-glob: the glob `ordr.avsc` matches no file, so its settings apply to nothing";
    assert_eq!(repo.report(&["check"]).findings(), [format!("schemaward.toml:2 {warning}")]);
}

#[test]
fn buf_includes_leave_the_other_folders_out() {
    let message = |kind| proto(&format!("message M {{ {kind} x = 1; }}"));
    let buf = "version: v2\nmodules:\n  - path: proto\n    includes: [proto/a]\n";
    let repo = Scratch::repo_with(&[
        ("buf.yaml", buf),
        ("proto/a/m.proto", &message("string")),
        ("proto/b/m.proto", &message("string")),
    ]);
    repo.write("proto/a/m.proto", message("double"))
        .write("proto/b/m.proto", message("double"));
    assert_eq!(statuses(&repo), ["proto/a/m.proto: incompatible"]);
}

#[test]
fn a_broken_settings_file_stops_a_run_only_if_it_governs_something() {
    let repo = order_repo();
    repo.write("vendor/buf.yaml", "name: {{ .Name }: x")
        .write("vendor/a.proto", proto(""))
        .write("vendor/schemaward.toml", "mode = ");
    assert_eq!(repo.run(&["check"]).code, 2);
    assert_eq!(repo.write(CONFIG, "exclude = [\"vendor\"]\n").run(&["check"]).code, 0);
    assert_eq!(repo.write(CONFIG, "mode = ").run(&["init", "--force"]).code, 0);
}

#[test]
fn a_subject_that_comes_back_under_weaker_settings_weakens_the_gate() {
    let repo = order_repo();
    let deleted = repo
        .write("user.avsc", record("User", &["name:string"]))
        .remove("order.avsc")
        .commit();
    for keys in ["mode = \"NONE\"", &format!("since = \"{deleted}\"")] {
        break_order(&repo).write(CONFIG, entry("order.avsc", keys));
        assert_eq!(rules(&repo), [WEAKENED], "{keys}");
    }
    assert_eq!(repo.report(&["check"]).json()["notes"], serde_json::json!([]));
}

#[test]
fn exempting_the_next_version_of_a_series_weakens_the_gate() {
    let series = entry("order/v{version}.avsc", "");
    let repo = Scratch::repo_with(&[(CONFIG, &series), ("order/v1.avsc", &order(&["id:string"]))]);
    repo.write("order/v2.avsc", order(&["id:long"]));
    repo.write(CONFIG, series + &entry("order/v2.avsc", "mode = \"NONE\""));
    assert_eq!(rules(&repo), [WEAKENED]);
}
