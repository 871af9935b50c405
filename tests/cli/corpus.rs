//! Every case of `tests/corpus` gets the verdicts and codes that the registry gave it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Run, Scratch, text};

/// Stand-ins in the corpus for failures to which the registry gives no code.
const NOT_CODES: [&str; 2] = ["UNEXPECTED_EXCEPTION", "REGISTRY_ERROR"];

#[test]
fn avro() {
    assert_no_faults("avro", verdict_fault);
}

#[test]
fn protobuf() {
    assert_no_faults("protobuf", verdict_fault);
}

#[test]
fn protobuf_where_protoc_disagrees() {
    assert_no_faults("protobuf-divergent", verdict_fault);
}

#[test]
fn json_schema() {
    assert_no_faults("json", verdict_fault);
}

#[test]
fn hazards_get_a_witness_and_harmless_changes_stay_quiet() {
    assert_no_faults("hazards", |case| {
        let run = compare(case, &[]);
        let findings = run.raw_findings();
        let mut warnings = findings
            .iter()
            .filter(|found| found["direction"] == "backward" && found["severity"] == "warning");
        let right = if case["hazard"] == true {
            warnings.any(|found| found["witness"].is_object())
        } else {
            warnings.count() == 0
        };
        (run.code != 0 || !right).then(|| format!("exit {} with {:?}", run.code, run.rules()))
    });
}

fn assert_no_faults(corpus: &str, fault: fn(&Value) -> Option<String>) {
    let lines = std::fs::read_to_string(format!("{}/tests/corpus/{corpus}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let cases: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let faults: Vec<String> = cases
        .iter()
        .filter_map(|case| Some(format!("{}: {}", case["id"], fault(case)?)))
        .collect();
    assert!(!cases.is_empty());
    assert!(faults.is_empty(), "{} of {} cases disagree:\n{}", faults.len(), cases.len(), faults.join("\n"));
}

fn compare(case: &Value, flags: &[&str]) -> Run {
    let scratch = Scratch::folder();
    let mut command = scratch.command(&["compare", "--output", "json"]);
    for (number, files) in case["versions"].as_array().unwrap().iter().enumerate() {
        for (name, content) in files.as_object().unwrap() {
            scratch.write(&format!("v{number}/{name}"), text(content));
        }
        command.arg(format!("v{number}/{}", text(&case["main"])));
    }
    Run::of(command.args(flags))
}

fn verdict_fault(case: &Value) -> Option<String> {
    let strict = compare(case, &["--mode", "FULL"]);
    let lenient = |expected| mode_fault(&compare(case, &["--mode", "FULL", "--json-policy", "lenient"]), expected);
    mode_fault(&strict, &case["expect"])
        .or_else(|| code_fault(&strict, case))
        .or_else(|| lenient(case.get("expect_lenient")?))
}

fn mode_fault(run: &Run, expected: &Value) -> Option<String> {
    let subject = run.subject();
    let found = if subject["status"] == "invalid" {
        &subject["status"]
    } else {
        &subject["modes"]
    };
    let code = i32::from(expected["FULL"] != true);
    ((found, run.code) != (expected, code)).then(|| format!("exit {} and {found}, expected {expected}", run.code))
}

fn code_fault(run: &Run, case: &Value) -> Option<String> {
    let findings = run.raw_findings();
    case["reasons"]
        .as_object()
        .filter(|_| case["expect"] != "invalid")?
        .iter()
        .find_map(|(direction, expected)| {
            let expected: BTreeSet<&str> = expected.as_array().unwrap().iter().map(text).collect();
            let own = findings.iter().filter(|found| found["direction"] == direction.as_str());
            let found: BTreeSet<&str> = own
                .flat_map(|found| found["registry_codes"].as_array().unwrap())
                .map(text)
                .collect();
            let comparable = !NOT_CODES.iter().any(|code| expected.contains(code));
            (comparable && found != expected).then(|| format!("{direction} codes {found:?}, expected {expected:?}"))
        })
}
