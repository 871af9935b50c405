//! Where `confluent-8.3`, `confluent-7.9` and `wire` differ.

use super::{holding, order, said};
use crate::support::{Run, Scratch, compare};

const PROFILES: [&str; 3] = ["confluent-8.3", "confluent-7.9", "wire"];
const FIXED: &str = r#"{"type": "fixed", "name": "F", "size": 1}"#;

fn under(profile: &str, old: &str, new: &str) -> Run {
    compare("a.avsc", &[old, new], &["--profile", profile])
}

/// The findings under each profile, without their `avro/`.
fn rules(run: impl Fn(&str) -> Run) -> [String; 3] {
    PROFILES.map(|profile| run(profile).rules().join(", ").replace("avro/", ""))
}

fn nullable(name: &str, schema: &str) -> String {
    format!(r#"{{"name": "{name}", "type": ["null", {schema}], "default": null}}"#)
}

#[test]
fn each_profile_loads_what_its_parser_loads() {
    let cases = [
        (order(&[&nullable("größe", r#""int""#)]), ["error invalid-name", "", ""]),
        (order(&[&nullable("a", &FIXED.replace(r#""F""#, r#""my-team.F""#))]), ["error invalid-name", "", ""]),
        (order(&[&nullable("a", FIXED), &nullable("b", FIXED)]), ["", "error type-redefined", ""]),
        (order(&[&nullable("a", r#""F""#), &nullable("b", FIXED)]), ["", "error unknown-type", ""]),
        (order(&[&nullable("a", r#""Order""#)]), ["", "", ""]),
        (
            order(&[r#"{"name": "a", "type": "string", "default": null}"#]),
            ["error invalid-default", "warning default-does-not-fit", "error default-does-not-fit"],
        ),
        (
            order(&[r#"{"name": "a", "type": "double", "default": "nan"}"#]),
            ["error invalid-default", "error invalid-default", "error default-does-not-fit"],
        ),
    ];
    for (new, expected) in cases {
        assert_eq!(rules(|profile| under(profile, &order(&[]), &new)), expected, "{new}");
    }
}

#[test]
fn a_rule_of_one_registry_says_so() {
    let early = order(&[&nullable("a", r#""F""#), &nullable("b", FIXED)]);
    assert_eq!(
        said(&under("confluent-7.9", &order(&[]), &early)),
        ["unknown-type: type `F` is used above its definition, which confluent-7.9 refuses"]
    );
    // As an earlier version it is still compared.
    assert_eq!(
        under("confluent-7.9", &early, &holding(r#""int""#)).rules(),
        ["error avro/writer-missing-reader-field"]
    );
}

#[test]
fn references_follow_the_profile() {
    let with_reference = |schema: &str, referenced: &str| {
        let scratch = Scratch::folder();
        scratch
            .write("old/a.avsc", order(&[]))
            .write("new/a.avsc", order(&[&nullable("a", schema)]));
        scratch.write("new/types.avsc", referenced);
        rules(|profile| scratch.report(&["compare", "old/a.avsc", "new/a.avsc", "--profile", profile]))
    };
    assert_eq!(with_reference(r#""F""#, &format!("[{FIXED}]")), ["", "error malformed-schema", ""]);
    let parent = holding(r#""Order""#).replacen("Order", "Parent", 1);
    assert_eq!(with_reference(r#""Parent""#, &parent), ["error reference-cycle", "error reference-cycle", ""]);
}

#[test]
fn an_alias_with_a_leading_dot_names_a_type_without_a_namespace() {
    let new = r#"{"type": "fixed", "name": "shop.G", "size": 1, "aliases": [".F"]}"#;
    assert_eq!(rules(|profile| under(profile, FIXED, new)), ["error name-mismatch", "", "error name-mismatch"]);
}

#[test]
fn an_alias_that_repeats_the_name_hides_nothing_from_the_wire() {
    let new = |kind| order(&[&format!(r#"{{"name": "f", "type": "{kind}", "aliases": ["f"]}}"#)]);
    let ambiguous = "error ambiguous-field-alias";
    assert_eq!(rules(|profile| under(profile, &holding(r#""long""#), &new("long"))), [ambiguous, ambiguous, ""]);
    assert_eq!(
        rules(|profile| under(profile, &holding(r#""long""#), &new("int"))),
        [ambiguous, ambiguous, "error type-mismatch"]
    );
}

#[test]
fn the_wire_takes_the_branch_that_a_decoder_takes() {
    let item = |name, kind| {
        format!(r#"{{"type": "record", "name": "{name}", "fields": [{{"name": "n", "type": "{kind}"}}]}}"#)
    };
    let new = format!("[{}, {}]", item("a.Item", "int"), item("b.Item", "long"));
    assert_eq!(
        rules(|profile| under(profile, &item("a.Item", "long"), &new)),
        ["warning masked-break", "warning masked-break", "error type-mismatch"]
    );
}

#[test]
fn many_dropped_fields_do_not_hide_a_misread_one_from_the_wire() {
    let dropped: Vec<String> = (0..60)
        .map(|number| format!(r#"{{"name": "f{number}", "type": "int"}}"#))
        .collect();
    let old = order(&[&dropped.join(","), r#"{"name": "n", "type": "long"}"#]);
    let mut rules = under("wire", &old, &order(&[r#"{"name": "n", "type": "double"}"#])).rules();
    rules.dedup();
    assert_eq!(rules, ["error avro/lossy-promotion", "warning avro/reader-missing-writer-field"]);
}
