//! The migration file, and the slips that people make in it.

use super::*;

fn case() -> Case {
    let lines = json!({"type": "array", "items": record("Line", &[("price", json!("int"))])});
    let fields = [("amount", json!("long")), ("name", json!("string")), ("lines", lines)];
    Case::avro(&fields, &fields)
}

#[test]
fn a_step_that_cannot_apply_is_refused_at_its_line() {
    let slips = [
        (r#"{ move = "amout", to = "cents" }"#, "did you mean `amount`?"),
        (r#"{ move = "amount" }"#, "`move` needs `to`"),
        (r#"{ move = "amount", to = "name" }"#, "this would overwrite `name`"),
        (r#"{ move = "lines.price", to = "price" }"#, "cannot move out of a list"),
        (r#"{ move = "amount", to = "lines.amount" }"#, "cannot move into a list"),
        (r#"{ set = "curency", value = "EUR" }"#, "the new schema has no field `curency`"),
        (r#"{ scale = "name", by = 2 }"#, "`name` is not a number"),
        (r#"{ scale = "amount", by = 0 }"#, "a number other than 0"),
        (r#"{ map = "amount", values = { one = 1 } }"#, "`amount` never has the value `one`"),
        (r#"{ drop = "name", convert = "amount" }"#, "`drop` does not go with `convert`"),
        (r#"{ drop = "lines." }"#, "a path is the names of fields"),
        (r#"{ dorp = "name" }"#, "did you mean `drop`?"),
    ];
    let case = case();
    for (step, complaint) in slips {
        let run = case.steps(step).scratch.run(&["migrate", "check", "m.toml"]);
        assert!(
            run.code == 2 && run.stderr.contains(complaint) && run.stderr.contains("m.toml:5:"),
            "{step}: {run:#?}"
        );
    }
}

#[test]
fn another_format_version_is_refused_before_its_keys_are() {
    let case = case();
    for (file, complaint) in [("version = 2\nlenses = []\n", "has format 2"), ("from = \"a\"\n", "has no `version`")] {
        let run = case.scratch.write("m.toml", file).run(&["migrate", "check", "m.toml"]);
        assert!(run.code == 2 && run.stderr.contains(complaint), "{run:#?}");
    }
}

#[test]
fn paths_start_at_its_folder_and_a_revision_brings_its_own_references() {
    let money = |name: &str| record("Money", &[(name, json!("long"))]).to_string();
    let repo = Scratch::repo_with(&[
        ("s/order.avsc", &order(&[("total", json!("Money"))])),
        ("types/money.avsc", &money("amount")),
    ]);
    let commit = repo.git(&["rev-parse", "HEAD"]);
    repo.write("types/money.avsc", money("amount_cents"));
    let proposed = repo.run(&["migrate", "init", "s/order.avsc@HEAD", "s/order.avsc"]).stdout;
    let step = r#"{ move = "total.amount", to = "total.amount_cents" }"#;
    assert_eq!(
        proposed,
        format!("version = 1\nfrom = \"s/order.avsc@{commit}\"\nto = \"s/order.avsc\"\nsteps = [\n  {step},\n]\n")
    );

    let saved_on_windows = format!("\u{feff}{}", proposed.replace("\"s/", "\"../s/").replace('\n', "\r\n"));
    repo.write("migrations/m.toml", saved_on_windows).commit();
    let run = repo.run(&["migrate", "check", "migrations/m.toml"]);
    assert_eq!(run.code, 0, "{run:#?}");

    let run = repo.run(&["migrate", "init", "s/order.avsc@nowhere", "s/order.avsc"]);
    assert!(run.code == 2 && run.stderr.contains("`nowhere` is no commit"), "{run:#?}");
}
