//! With exit code 2, the JSON output holds an error in place of the report.

use serde_json::{Value, json};

use super::schemas::published;
use super::{ID, ORDER, record};
use crate::support::Scratch;

fn repo() -> Scratch {
    Scratch::repo_with(&[(ORDER, &record("Order", &[ID]))])
}

#[test]
fn each_cause_has_its_kind_and_fits_the_published_schema() {
    let validator = jsonschema::validator_for(&published("error")).unwrap();
    let repo = repo();
    let kind_of = |args: &[&str]| {
        let run = repo.report(args);
        assert!(run.code == 2 && run.stderr.starts_with("error: ") && validator.is_valid(&run.json()), "{run:#?}");
        run.json()["error"]["kind"].clone()
    };
    assert_eq!(kind_of(&["check", "--mode", "sideways"]), "usage");
    assert_eq!(kind_of(&["check", "tpyo"]), "usage");
    assert_eq!(kind_of(&["compare", "one.avsc", "two.avsc"]), "io");
    assert_eq!(kind_of(&["check", "--registry", "no address"]), "registry");
    assert_eq!(kind_of(&["check", "--against", "nowhere"]), "no-base");
    repo.git(&["remote", "add", "origin", "."]);
    assert_eq!(kind_of(&["check", "--against", "nowhere"]), "missing-history");
    repo.write("schemaward.toml", "mode = ");
    assert_eq!(kind_of(&["list"]), "config");
}

#[test]
fn an_error_replaces_the_report_of_an_earlier_run() {
    let repo = repo();
    let args = ["check", "--output=json=report.out"];
    assert_eq!(repo.run(&args).code, 0);
    let run = repo.write("schemaward.toml", "\nmode = 'sideways'\n").run(&args);
    assert_eq!((run.code, run.stdout.as_str()), (2, ""));
    let written: Value = serde_json::from_str(&repo.read("report.out")).unwrap();
    let error = &written["error"];
    assert_eq!(
        json!([written["passed"], error["kind"], error["file"], error["line"], error["fetch"]]),
        json!([false, "config", "schemaward.toml", 2, null])
    );
}
