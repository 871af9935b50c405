//! Huge schemas get a verdict, and runaway ones a refusal.

use super::{holding, judge, order};
use crate::support::{Scratch, compare};

const MANY: usize = 50_000;
const REFUSED: [&str; 1] = ["error schema/limit-exceeded"];

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",\n")
}

#[test]
fn deep_nesting_is_refused() {
    let json = r#"{"type": "array", "items": "#.repeat(MANY) + r#""int""# + &"}".repeat(MANY);
    assert_eq!(judge(r#""int""#, &json, "FULL").rules(), REFUSED);
    let idl = format!("schema {}int{};", "array<".repeat(MANY), ">".repeat(MANY));
    assert_eq!(compare("a.avdl", &["schema int;", &idl], &[]).rules(), REFUSED);
}

#[test]
fn a_long_chain_of_names_is_refused() {
    let chain: String = (0..12_000)
        .map(|level| format!("record R{level} {{ R{} next; }}\n", level + 1))
        .collect();
    let idl = format!("schema R0;\n{chain}record R12000 {{}}");
    assert_eq!(compare("a.avdl", &["schema int;", &idl], &[]).rules(), REFUSED);
}

#[test]
fn a_long_chain_of_files_is_refused() {
    let scratch = Scratch::folder();
    for level in 0..1_100 {
        let text = holding(&format!("\"R{}\"", level + 1)).replace("Order", &format!("R{level}"));
        scratch.write(&format!("new/{level}.avsc"), text);
    }
    assert_eq!(
        scratch
            .write("old/0.avsc", r#""int""#)
            .report(&["compare", "old/0.avsc", "new/0.avsc"])
            .rules(),
        REFUSED
    );
}

#[test]
fn levels_that_double_the_work_give_one_finding() {
    let version = |leaf: &str, more: &str| {
        let levels = (0..40).map(|level| format!("record R{level} {{ R{0} a{more}; R{0} b{more}; }}\n", level + 1));
        format!("schema R0;\n{}record R40 {{ {leaf} n = 0; }}", levels.collect::<String>())
    };
    for more in ["", " = {}"] {
        let run = compare("a.avdl", &[&version("long", more), &version("int", more)], &[]);
        let mut findings = run.findings();
        findings.dedup();
        assert_eq!(
            findings,
            ["v2/a.avdl:42 error avro/type-mismatch: reader type `int` cannot read writer type `long` at `R40.n`"]
        );
    }
}

#[test]
fn a_wide_record_is_routine() {
    let field = |position, name| format!(r#"{{"name": "f{position}", "type": "{name}"}}"#);
    let old = order(&[&list(MANY, |position| field(position, "int"))]);
    let new = order(&[&list(MANY, |position| field(MANY - 1 - position, "long"))]);
    let run = judge(&old, &new, "BACKWARD");
    assert_eq!((run.rules().len(), &run.subject()["modes"]["FORWARD"]), (0, &false.into()));
}

#[test]
fn wide_enums_and_unions_are_routine() {
    let symbols = |prefix| {
        format!(
            r#"{{"type": "enum", "name": "E", "symbols": [{}]}}"#,
            list(MANY, |number| format!("\"{prefix}{number}\""))
        )
    };
    assert_eq!(judge(&symbols("A"), &symbols("B"), "BACKWARD").rules(), ["error avro/reader-missing-enum-symbol"]);
    let branches = |prefix| {
        format!(
            "[{}]",
            list(MANY, |number| format!(r#"{{"type": "record", "name": "{prefix}{number}", "fields": []}}"#))
        )
    };
    assert_eq!(judge(&branches("A"), &branches("B"), "BACKWARD").rules(), ["error avro/reader-missing-union-branch"]);
}
