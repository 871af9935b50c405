//! The README's samples are what the program really prints.

use super::examples;
use crate::support::Scratch;

const README: &str = include_str!("../../../README.md");

/// The text of each fenced block in `language`.
fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = README.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// What `check` prints after `file` goes from `old` to `new`.
fn check_after(file: &str, old: &str, new: &str) -> String {
    Scratch::repo_with(&[(file, old)]).write(file, new).run(&["check"]).stdout
}

fn field_without_default() -> String {
    let order = |fields: &str| format!("{{\"type\": \"record\", \"name\": \"Order\", \"fields\": [\n{fields}\n]}}\n");
    let id = r#"  {"name": "order_id", "type": "string"}"#;
    let currency = r#"  {"name": "currency", "type": "string"}"#;
    check_after("order.avsc", &order(id), &order(&format!("{id},\n{currency}")))
}

fn rescaled_decimal() -> String {
    let payment = r#"{"type": "record", "name": "Payment", "fields": [
  {"name": "amount", "type":
    {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}}
]}
"#;
    check_after("payment.avsc", payment, &payment.replace(r#""scale": 2"#, r#""scale": 4"#))
}

fn field_that_billing_reads() -> String {
    let sale = include_str!("../../../schemas-examples/shop/sales-value.avsc");
    let repo = Scratch::repo_with(&[
        ("sales-value.avsc", sale),
        ("schemaward.toml", include_str!("../../../schemas-examples/shop/schemaward.toml")),
        ("search/sale.avsc", include_str!("../../../schemas-examples/shop/search/sale.avsc")),
    ]);
    let without_amount: String = sale.split_inclusive('\n').filter(|line| !line.contains("amount")).collect();
    repo.write("sales-value.avsc", without_amount).run(&["check"]).stdout
}

#[test]
fn each_sample_of_output_is_part_of_a_real_run() {
    let runs = [field_without_default(), rescaled_decimal(), field_that_billing_reads()];
    let samples = blocks("text");
    assert!(!samples.is_empty());
    for sample in samples {
        let is_real = runs.iter().any(|printed| printed.contains(sample));
        assert!(is_real, "no run prints this sample:\n{sample}\nThe runs print:\n{}", runs.join("\n"));
    }
}

#[test]
fn the_first_command_does_what_its_comment_says() {
    let line = blocks("sh")[0].lines().next().unwrap();
    let (command, comment) = line.split_once('#').unwrap();
    assert_eq!(comment.trim(), "passes with a warning; with `--mode FULL` it fails");
    let args: Vec<&str> = command
        .strip_prefix("cargo run --release --")
        .unwrap()
        .split_whitespace()
        .collect();
    let repo = examples();
    let run = repo.report(&args);
    let warnings = run.rules().iter().filter(|rule| rule.starts_with("warning")).count();
    assert_eq!((run.code, warnings), (0, 1));
    assert_eq!(repo.run(&[&args[..], &["--mode", "FULL"]].concat()).code, 1);
}
