//! Every case gets the verdicts and codes that the registry gave it.

use std::collections::BTreeSet;

use schemaward::{JsonPolicy, Mode, Options, Profile, Report, Status};

use super::case::{Case, Verdicts, assert_each, load};

/// Stand-ins in the corpus for failures to which the registry gives no code.
const NOT_CODES: [&str; 2] = ["UNEXPECTED_EXCEPTION", "REGISTRY_ERROR"];

#[test]
fn avro() {
    assert_agrees("avro", Profile::Confluent83);
}

#[test]
fn protobuf() {
    assert_agrees("protobuf", Profile::Confluent83);
}

#[test]
fn protobuf_where_protoc_disagrees() {
    assert_agrees("protobuf-divergent", Profile::Confluent83);
}

#[test]
fn json_schema() {
    assert_agrees("json", Profile::Confluent83);
}

#[test]
fn files_at_the_edge_of_the_syntax() {
    assert_agrees("loading", Profile::Confluent83);
}

#[test]
fn an_older_registry() {
    assert_agrees("confluent-7.9", Profile::Confluent79);
}

fn assert_agrees(corpus: &str, profile: Profile) {
    let options = Options::default().mode(Mode::Full).profile(profile).evidence(false);
    assert_each(&load(corpus), |case| {
        let strict = case.compare(options);
        check_verdicts(&strict, &case.expect)?;
        if strict.status != Status::Invalid {
            check_codes(&strict, case)?;
        }
        match &case.expect_lenient {
            Some(expected) => check_verdicts(&case.compare(options.json_policy(JsonPolicy::Lenient)), expected),
            None => Ok(()),
        }
    });
}

fn check_verdicts(report: &Report, expected: &Verdicts) -> Result<(), String> {
    let verdicts = match report.status {
        Status::Invalid => Verdicts::Invalid("invalid".to_owned()),
        _ => Verdicts::Modes(report.modes.clone()),
    };
    if verdicts != *expected || report.passed != (expected.passes(Mode::Full) == Some(true)) {
        return Err(format!("passed: {}, with {verdicts:?}; expected {expected:?}", report.passed));
    }
    Ok(())
}

fn check_codes(report: &Report, case: &Case) -> Result<(), String> {
    for (&direction, expected) in &case.reasons {
        let findings = report.findings.iter().filter(|finding| finding.direction == Some(direction));
        let codes: BTreeSet<String> = findings
            .flat_map(|finding| &finding.registry_codes)
            .map(|&code| code.to_owned())
            .collect();
        let is_comparable = !NOT_CODES.iter().any(|&code| expected.contains(code));
        if is_comparable && codes != *expected {
            return Err(format!("{direction:?} codes {codes:?}, expected {expected:?}"));
        }
    }
    Ok(())
}
