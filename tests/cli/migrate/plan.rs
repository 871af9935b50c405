//! Which ways `migrate plan` offers.

use super::*;

fn plan(case: &Case, mode: &str) -> Value {
    case.scratch
        .report(&["migrate", "plan", &case.old, &case.new, "--mode", mode])
        .json()
}

fn ways(plan: &Value) -> Vec<&str> {
    plan["ways"].as_array().unwrap().iter().map(|way| text(&way["way"])).collect()
}

/// Holds the intermediate schema to `compare`.
fn assert_two_steps_pass(case: &Case, mode: &str) {
    let plan = plan(case, mode);
    assert_eq!(ways(&plan)[0], "expand-and-contract", "{plan:#}");
    let middle = case.old.replace("v1", "between");
    case.scratch.write(&middle, text(&plan["ways"][0]["schema"]));
    let passes = |old: &str, new: &str| case.scratch.run(&["compare", old, new, "--mode", mode]).code == 0;
    assert_eq!(
        [passes(&case.old, &case.new), passes(&case.old, &middle), passes(&middle, &case.new)],
        [false, true, true]
    );
}

#[test]
fn a_renamed_avro_field_goes_through_a_schema_that_has_both() {
    let lines = |name: &str| json!({"type": "array", "items": record("Line", &[(name, json!("long"))])});
    let money = record("Money", &[("cents", json!("long"))]);
    let case = Case::avro(
        &[("amount", json!("long")), ("lines", lines("price"))],
        &[("total", money), ("lines", lines("cost"))],
    );
    for mode in ["BACKWARD", "FORWARD", "FULL"] {
        assert_two_steps_pass(&case, mode);
    }
    assert_eq!(ways(&plan(&case, "BACKWARD_TRANSITIVE")), ["up-cast", "side-by-side", "copy-and-transform"]);
}

#[test]
fn what_cannot_work_is_ruled_out() {
    let retyped = Case::avro(&[("id", json!("string"))], &[("id", json!("long"))]);
    assert_eq!(ways(&plan(&retyped, "BACKWARD")), ["side-by-side", "copy-and-transform"]);
    let file = |of: &str| format!("syntax = \"proto3\";\nmessage Order {{ {of} id = 1; }}\n");
    let plan = plan(&Case::new("proto", &file("string"), &file("int64")), "BACKWARD");
    assert_eq!(ways(&plan), ["side-by-side", "copy-and-transform"]);
    assert!(text(&plan["ruled_out"][0]["reason"]).contains("a new name and number"));
}

#[test]
fn a_harmless_change_needs_no_migration_and_a_misread_one_does() {
    assert_eq!(ways(&plan(&Case::avro(&[("n", json!("int"))], &[("n", json!("long"))]), "BACKWARD")), ["as-it-is"]);
    let at = |unit: &str| [("at", json!({"type": "long", "logicalType": unit}))];
    let misread = plan(&Case::avro(&at("timestamp-millis"), &at("timestamp-micros")), "BACKWARD");
    assert_eq!(ways(&misread), ["side-by-side", "copy-and-transform"]);
}

#[test]
fn a_field_that_the_mode_lets_go_is_first_given_up_by_the_consumers() {
    let case = Case::avro(&[("n", json!("int")), ("fax", json!("string"))], &[("n", json!("int"))]);
    assert_eq!(plan(&case, "BACKWARD")["ways"][0]["steps"][0], "Make the consumers stop relying on `fax`.");
}
