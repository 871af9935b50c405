//! `compare`, `show`, `explain` and `completions`, and how output behaves.

use std::process::Stdio;

use super::*;
use crate::support::Run;

#[test]
fn compare_needs_a_format_a_file_and_a_baseline_that_loads() {
    let folder = Scratch::folder();
    folder.write_all(&[("old", "\"int\""), ("new", "\"long\""), ("bad", "{")]);
    assert_eq!(folder.run(&["compare", "old", "new"]).code, 2);
    assert_eq!(folder.report(&["compare", "old", "new", "--format", "avro"]).statuses(), ["new: compatible"]);
    assert_eq!(folder.run(&["compare", "gone", "new", "--format", "avro"]).code, 2);
    assert_eq!(folder.run(&["compare", "bad", "new", "--format", "avro"]).code, 2);
    assert_eq!(
        folder.report(&["compare", "old", "bad", "new", "--format", "avro"]).rules(),
        ["note history/version-skipped"]
    );
}

#[test]
fn show_prints_one_self_contained_schema_by_name_or_file() {
    let repo = Scratch::repo_with(&[
        ("money.avsc", &record("Money", &["cents:long"])),
        ("order.avsc", &order(&["total:Money"])),
    ]);
    let money: serde_json::Value = serde_json::from_str(&repo.read("money.avsc")).unwrap();
    assert_eq!(repo.run(&["show", "order"]).json()["fields"][0]["type"], money);
    assert_eq!(repo.run(&["show", "order.avsc"]).stdout, repo.run(&["show", "order"]).stdout);
    assert!(repo.run(&["show", "ordr"]).stderr.contains("did you mean `order`?"));
    let invalid = repo.remove("money.avsc").run(&["show", "order"]);
    assert_eq!((invalid.code, invalid.stdout.as_str()), (1, ""));
}

#[test]
fn explain_takes_an_id_or_a_registry_code() {
    let folder = Scratch::folder();
    let page = folder.run(&["explain", "avro/writer-missing-reader-field"]).stdout;
    assert!(page.starts_with("## avro/writer-missing-reader-field\n\nDefault level: error"), "{page}");
    assert!(
        folder
            .run(&["explain", "READER_FIELD_MISSING_DEFAULT_VALUE"])
            .stdout
            .contains(&page)
    );
    assert_eq!(folder.run(&["explain", "nonsense"]).code, 2);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Scratch::folder().run(&["completions", shell]).stdout.contains("deny-warnings"), "{shell}");
    }
}

#[test]
fn colour_follows_the_environment_and_a_schema_cannot_steer_the_terminal() {
    let repo = order_repo();
    repo.write("order.avsc", order(&["id:string", "a:\\u001b[2J"]).replace("\n]", "/* \x1b[2J */]"));
    assert!(!repo.run(&["check"]).stdout.contains('\x1b'));
    let coloured = Run::of(repo.command(&["check"]).env("CLICOLOR_FORCE", "1")).stdout;
    assert!(coloured.contains("\x1b[31m") && !coloured.contains("\x1b[2J"));
    assert!(
        !Run::of(repo.command(&["check"]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"))
            .stdout
            .contains('\x1b')
    );
}

#[test]
fn a_closed_pipe_does_not_turn_a_failure_into_a_pass() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let repo = order_repo();
    assert_eq!(
        break_order(&repo)
            .command(&["check"])
            .stdout(Stdio::from(writer))
            .status()
            .unwrap()
            .code(),
        Some(1)
    );
}

#[test]
fn one_edit_that_fails_both_ways_is_shown_once() {
    let repo = order_repo();
    assert_eq!(break_order(&repo).report(&["check", "--mode", "FULL"]).rules(), [RETYPED, RETYPED]);
    let shown = repo.run(&["check", "--mode", "FULL"]).stdout;
    assert_eq!(shown.matches("error[").count(), 1, "{shown}");
    assert!(shown.contains("it also fails forward: reader type `string` cannot read writer type `long`"), "{shown}");
}

#[test]
fn compare_pairs_idl_records_by_name() {
    let folder = Scratch::folder();
    folder.write_all(&[
        ("a/order.avsc", &order(&["id:string"])),
        ("b/all.avdl", "protocol P { record Order { string id; } record Gone { int a; } }"),
        ("c/all.avdl", "protocol P { record Order { long id; } record Added { int a; } }"),
    ]);
    assert_eq!(folder.report(&["compare", "a/order.avsc", "c/all.avdl"]).rules(), [RETYPED]);
    assert_eq!(
        folder.report(&["compare", "b/all.avdl", "c/all.avdl"]).rules(),
        ["warning history/subject-removed", RETYPED]
    );
}
