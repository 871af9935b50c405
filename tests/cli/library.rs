//! The library API. The corpus holds its verdicts to the registry's.

use schemaward::{Effect, Format, Mode, Options, Safety, Schema, Status, compare};

const ORDER: &str = r#"{"type": "record", "name": "Order", "fields": [{"name": "total", "type": "Money"}]}"#;

fn money(fields: &str) -> String {
    format!("{{\"type\": \"record\", \"name\": \"Money\",\n \"fields\": [{fields}]}}")
}

fn order_with(money: &str) -> Schema {
    Schema::new(Format::Avro, "order.avsc", ORDER).with_file("common/types.avsc", money)
}

#[test]
fn a_break_in_a_referenced_file_comes_with_its_place_a_witness_and_a_fix_that_passes() {
    let old = [order_with(&money(""))];
    let mut new = format!("\u{FEFF}{}", money(r#"{"name": "cents", "type": "long"}"#));
    let report = compare(&old, &order_with(&new), Options::default()).unwrap();
    assert_eq!((report.passed, report.status), (false, Status::Incompatible));
    let error = &report.findings[0];
    assert_eq!(
        (error.rule, &*error.file, error.line, error.against.as_deref()),
        ("avro/writer-missing-reader-field", "common/types.avsc", 2, Some("version 1"))
    );
    let witness = error.witness.as_ref().unwrap();
    assert_eq!((witness.effect, &*witness.value), (Effect::Rejected, r#"{"total":{}}"#));

    let fix = error.fix.as_ref().unwrap();
    assert_eq!(fix.safety, Safety::Guesses);
    for edit in fix.edits.iter().rev() {
        new.replace_range(edit.range.clone(), &edit.text);
    }
    assert!(compare(&old, &order_with(&new), Options::default()).unwrap().passed);
}

#[test]
fn earlier_versions_come_oldest_first() {
    let schema = |text: &str| Schema::new(Format::Avro, "id.avsc", format!("\"{text}\""));
    let options = Options::default().mode(Mode::BackwardTransitive);
    let report = compare(&[schema("string"), schema("int")], &schema("long"), options).unwrap();
    assert_eq!((report.modes[&Mode::Backward], report.modes[&Mode::BackwardTransitive]), (true, false));
    assert_eq!(report.findings[0].against.as_deref(), Some("version 1"));
}

#[test]
fn an_invalid_candidate_gets_a_report_and_an_invalid_history_an_error() {
    let (valid, invalid) = (order_with(&money("")), order_with("{"));
    let report = compare(&[], &invalid, Options::default()).unwrap();
    assert_eq!((report.passed, report.status, report.modes.len()), (false, Status::Invalid, 0));
    assert_eq!(compare(&[], &valid, Options::default()).unwrap().status, Status::New);
    let error = compare(&[invalid], &valid, Options::default()).unwrap_err();
    assert!(error.message.starts_with("cannot compare with version 1, which is invalid"), "{error}");
}

#[test]
fn a_path_that_leaves_the_folder_is_an_error() {
    let error = compare(&[], &order_with("{}").with_file("../a.avsc", "{}"), Options::default()).unwrap_err();
    assert_eq!(error.message, "`../a.avsc` leads out of its folder");
}

#[test]
fn deep_nesting_needs_no_large_stack_of_the_caller() {
    let text = format!("{}\"int\"{}", r#"{"type": "array", "items": "#.repeat(900), "}".repeat(900));
    let schema = Schema::new(Format::Avro, "deep.avsc", text);
    let small = std::thread::Builder::new().stack_size(128 << 10);
    let report = small.spawn(move || compare(std::slice::from_ref(&schema), &schema, Options::default()));
    assert_eq!(report.unwrap().join().unwrap().unwrap().status, Status::Compatible);
}
