//! `schemaward.toml`.

use super::*;

#[test]
fn the_nearest_config_applies_alone_later_entries_win_and_a_flag_beats_both() {
    let schema = order(&["id:string"]);
    let entries = "[[subjects]]\nfiles = \"b/*.avsc\"\nmode = \"forward\"\n[[subjects]]\nfiles = \"b/two.avsc\"\nmode = \"NONE\"\nsubject = \"two-value\"\n";
    let repo = Scratch::repo_with(&[
        ("schemaward.toml", &format!("mode = \"FULL\"\nexclude = [\"vendor\"]\n{entries}")),
        ("c/schemaward.toml", ""),
        ("a.avsc", &schema),
        ("b/one.avsc", &schema),
        ("b/two.avsc", &schema),
        ("c/three.avsc", &schema),
        ("vendor/x/four.avsc", &schema),
    ]);
    let expected = "\
FILE          FORMAT  SUBJECT                        MODE
a.avsc        Avro    a (file name)                  FULL (schemaward.toml:1)
b/one.avsc    Avro    one (file name)                FORWARD (schemaward.toml:5)
b/two.avsc    Avro    two-value (schemaward.toml:9)  NONE (schemaward.toml:8)
c/three.avsc  Avro    three (file name)              BACKWARD (default)
skipped vendor/x/four.avsc: excluded by schemaward.toml:2
4 schemas found, 1 skipped
";
    assert_eq!(repo.run(&["list"]).stdout, expected);
    repo.write("b/two.avsc", order(&["id:long"]));
    assert_eq!((repo.run(&["check"]).code, repo.run(&["check", "--mode", "Backward"]).code), (0, 1));
}

#[test]
fn rule_levels_change_the_exit_code_and_never_the_verdict() {
    let rules = "[rules]\n\"avro/reader-missing-writer-field\" = \"error\"\n\"avro/type-mismatch\" = \"off\"\n";
    let repo = Scratch::repo_with(&[("order.avsc", &order(&["id:string", "amount:long"])), ("schemaward.toml", rules)]);
    let run = repo.write("order.avsc", order(&["id:string"])).report(&["check"]);
    assert_eq!((run.code, run.statuses()), (1, vec!["order.avsc: compatible".to_owned()]));
    let run = repo.write("order.avsc", order(&["id:long", "amount:long"])).report(&["check"]);
    assert_eq!((run.code, run.statuses()), (0, vec!["order.avsc: incompatible".to_owned()]));
}

#[test]
fn a_mistake_gets_its_line_and_the_nearest_name() {
    for (config, place, advice) in [
        ("\nmdoe = \"FULL\"\n", "schemaward.toml:2:1", "did you mean `mode`?"),
        ("[[subjects]]\nfiles = \"*\"\nsubjcet = \"a\"\n", "schemaward.toml:3:1", "did you mean `subject`?"),
        ("[rules]\n\"avro/type-mismach\" = \"off\"\n", "schemaward.toml:2:1", "did you mean `avro/type-mismatch`?"),
        ("[rules]\n\"avro/type-mismatch\" = \"warn\"\n", "schemaward.toml:2:24", "did you mean `warning`?"),
        ("mode = \"SIDEWAYS\"\n", "schemaward.toml:1:8", "use one of BACKWARD"),
        ("exclude = [\"a[\"]\n", "schemaward.toml:1:12", "not a usable glob"),
        ("import-roots = [\"../up\"]\n", "schemaward.toml:1:17", "outside the repository"),
    ] {
        let run = order_repo().write("schemaward.toml", config).run(&["check"]);
        assert_eq!(run.code, 2);
        assert!(run.stderr.contains(place) && run.stderr.contains(advice), "{}", run.stderr);
    }
}

#[test]
fn init_writes_a_config_that_fits_and_keeps_an_existing_one() {
    let (v1, v2) = (order(&["id:string"]), order(&["id:string", "a:long=0"]));
    let repo = Scratch::repo_with(&[("order/v1.avsc", &v1), ("order/v2.avsc", &v2), ("third_party/x.avsc", "{")]);
    assert_eq!(repo.run(&["init"]).code, 0);
    let written = repo.read("schemaward.toml");
    let settings: Vec<&str> = written
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    assert_eq!(
        settings,
        ["mode = \"BACKWARD\"", "exclude = [\"third_party/**\"]", "[[subjects]]", "files = \"order/v{version}.avsc\""]
    );
    assert_eq!(repo.report(&["check"]).statuses(), ["order/v2.avsc: compatible"]);
    assert_eq!(repo.run(&["init"]).code, 2);
}

#[test]
fn list_gives_a_strategy_s_name_without_a_registry() {
    for (keys, name, from) in [
        ("topic = \"sales\"", "sales-value", "topic strategy"),
        ("naming = \"record\"", "Order", "record strategy"),
        ("naming = \"topic-record\"\ntopic = \"sales\"", "sales-Order", "topic-record strategy"),
    ] {
        let config = format!("[[subjects]]\nfiles = \"order.avsc\"\n{keys}\n");
        let row = order_repo().write("schemaward.toml", config).report(&["list"]).subject();
        assert_eq!([&row["subject"], &row["subject_from"]], [name, from]);
    }
}
