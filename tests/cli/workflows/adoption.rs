//! A team's first day: `init`, `check --all`, and the settings that tune the gate.

use super::*;

const CONFIG: &str = "schemaward.toml";
const DROPPED: &str = "warning avro/reader-missing-writer-field";

fn settings(repo: &Scratch) -> Vec<String> {
    let written = repo.read(CONFIG);
    written
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(str::to_owned)
        .collect()
}

#[test]
fn all_validates_what_did_not_change_and_lints_nothing() {
    let linted = r#"{"type": "record", "name": "User", "fields": [{"name": "a", "type": ["null", "string"], "default": "null"}]}"#;
    let repo = Scratch::repo_with(&[
        ("bad.avsc", &record("Bad", &["id:int8"])),
        ("order.avsc", &order(&["id:int"])),
        ("user.avsc", linted),
    ]);
    repo.write("order.avsc", order(&["id:long"]));
    assert_eq!(repo.run(&["check"]).code, 0);
    let run = repo.report(&["check", "--all"]);
    assert_eq!((run.code, run.statuses()), (1, vec!["bad.avsc: invalid".into(), "order.avsc: compatible".into()]));
    assert_eq!((run.rules().len(), run.json()["counts"]["validated"].as_u64()), (1, Some(1)));
    assert_eq!(repo.run(&["check", "--all", "user.avsc"]).code, 0);
}

#[test]
fn init_reports_what_is_wrong_and_a_transitive_mode_starts_clean() {
    let (repo, commits) = order_history(&[&["id:long"], &["id:string"]]);
    let head = repo.write("bad.avsc", "{").commit();
    let run = repo.run(&["init"]);
    let lines: Vec<&str> = run.stdout.lines().collect();
    assert_eq!((run.code, lines[0]), (0, "1 invalid schema; `schemaward check --all` gives the details:"));
    assert!(lines[1].starts_with("  bad.avsc: "), "{lines:?}");
    let rest = [
        "1 subject with a conflict in history, which FULL_TRANSITIVE would refuse:",
        &format!("  order.avsc: with {}", commits[0]),
        &format!("set `since` to {}, so that a transitive mode starts clean", &head[..7]),
        "wrote schemaward.toml for 2 schemas; `schemaward list` shows what it does",
    ];
    assert_eq!(lines[2..], rest);
    assert_eq!(repo.report(&["check"]).rules(), NOTHING);
    assert_eq!(repo.report(&["check", "--mode", "FULL_TRANSITIVE"]).rules(), ["warning gate/weakened"]);
    repo.commit();
    let run =
        repo.write("order.avsc", order(&["id:string", "a:long=0"]))
            .report(&["check", "--mode", "FULL_TRANSITIVE"]);
    assert_eq!((run.code, run.rules()), (0, vec![]));
}

#[test]
fn init_writes_nothing_that_the_repository_has_no_use_for() {
    let repo = Scratch::repo_with(&[("order.proto", "syntax = \"proto3\";\nmessage Order {}\n")]);
    repo.run(&["init"]);
    assert_eq!(settings(&repo), ["mode = \"BACKWARD\""]);
    let written = repo.read(CONFIG);
    assert!(["avro/", "json", "vendor", "since"].iter().all(|word| !written.contains(word)), "{written}");

    let uncommented: String = written.replace("# [", "[").replace("# \"", "\"").replace("# files", "files");
    assert_eq!(repo.write(CONFIG, uncommented).run(&["list"]).code, 0);
}

#[test]
fn init_gives_each_series_a_since_of_its_own_beside_a_commit() {
    let (repo, _) = order_history(&[&["id:long"], &["id:string"]]);
    for (file, kind) in
        [("cart/v1", "string"), ("cart/v2", "long"), ("cart/v3", "long"), ("user/v1", "int"), ("user/v2", "int")]
    {
        repo.write(&format!("{file}.avsc"), record("Event", &[&format!("id:{kind}")]));
    }
    let head = repo.commit();
    repo.run(&["init"]);
    let expected = [
        "mode = \"BACKWARD\"",
        &format!("since = \"{head}\""),
        "[[subjects]]",
        "files = \"cart/v{version}.avsc\"",
        "since = \"2\"",
        "[[subjects]]",
        "files = \"user/v{version}.avsc\"",
        "since = \"1\"",
    ];
    assert_eq!(settings(&repo), expected);
    assert_eq!(repo.report(&["check"]).rules(), NOTHING);
    repo.commit();
    assert_eq!(repo.run(&["check", "--mode", "FULL_TRANSITIVE"]).code, 0);
}

#[test]
fn the_most_specific_rule_level_wins() {
    let levels = |config: &str| {
        let repo = Scratch::repo_with(&[(CONFIG, config), ("order.avsc", &order(&["id:string", "note:string"]))]);
        repo.write("order.avsc", order(&["id:long"])).report(&["check"]).rules()
    };
    let all_notes = "[rules]\n\"avro/type-mismatch\" = \"warning\"\n\"avro/*\" = \"note\"\n\"*\" = \"error\"\n";
    assert_eq!(levels(all_notes), ["warning avro/type-mismatch", "note avro/reader-missing-writer-field"]);
    let entry = |files: &str| {
        format!("{all_notes}[[subjects]]\nfiles = \"{files}\"\nrules = {{ \"avro/type-*\" = \"off\" }}\n")
    };
    assert_eq!(levels(&entry("order.avsc")), ["note avro/reader-missing-writer-field"]);

    let run = order_repo().write(CONFIG, "[rules]\n\"protbuf/*\" = \"off\"\n").run(&["check"]);
    assert!(run.code == 2 && run.stderr.contains("`protbuf/*` matches no rule"), "{}", run.stderr);
}

#[test]
fn a_glob_that_lowers_many_rules_weakens_the_gate_once_for_each_level() {
    let run = order_repo().write(CONFIG, "[rules]\n\"avro/*\" = \"off\"\n").report(&["check"]);
    let weakens = "schemaward.toml:2 warning gate/weakened: this change weakens the gate for order.avsc: `avro/*`";
    assert_eq!(
        run.findings(),
        [format!("{weakens} goes from error to off"), format!("{weakens} goes from warning to off")]
    );
}

#[test]
fn the_config_can_deny_warnings_and_a_waiver_still_lets_a_schema_retire() {
    let user = record("User", &["name:string"]);
    let files = [
        (CONFIG, "deny-warnings = true\n"),
        ("order.avsc", &order(&["id:string", "note:string"])),
        ("user.avsc", &user),
    ];
    let repo = Scratch::repo_with(&files);
    let run = repo
        .write("order.avsc", order(&["id:string"]))
        .remove("user.avsc")
        .report(&["check"]);
    assert_eq!((run.code, run.rules()), (1, vec![DROPPED.into(), "warning history/subject-removed".into()]));
    assert_eq!(repo.run(&["accept", "--reason", "Unused"]).code, 0);
    assert_eq!(repo.run(&["check"]).code, 0);

    repo.commit();
    repo.write("user.avsc", &user).commit();
    assert_eq!(repo.remove("user.avsc").run(&["check"]).code, 1, "the waiver is spent");
    repo.commit();
    let run = repo.write(CONFIG, "").report(&["check"]);
    assert_eq!((run.code, run.rules()), (1, vec!["warning gate/weakened".into()]));
}

#[test]
fn a_gate_rule_that_is_raised_to_an_error_cannot_be_waived() {
    let strict = "[rules]\n\"gate/weakened\" = \"error\"\n";
    let repo = Scratch::repo_with(&[(CONFIG, strict), ("order.avsc", &order(&["id:string"]))]);
    repo.write(CONFIG, format!("mode = \"NONE\"\n{strict}"));
    assert_eq!([repo.run(&["accept", "--reason", "Please"]).code, repo.run(&["check"]).code], [1, 1]);
}
