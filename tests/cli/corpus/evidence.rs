//! Floors under how many rejections get a witness and a fix. `--nocapture` prints the figures of docs/accuracy.md.

use schemaward::{Direction, Format, Level, Mode, Options};

use super::case::{Case, assert_each, backward, in_parallel, load};

/// Protobuf's other rejections have no failing message, so they do not count towards its witnesses.
const WIRE_BREAKS: [&str; 3] = ["FIELD_SCALAR_KIND_CHANGED", "REQUIRED_FIELD_ADDED", "MULTIPLE_FIELDS_MOVED_TO_ONEOF"];

struct Floors {
    witnesses: usize,
    fixes: usize,
}

#[test]
fn avro() {
    assert_floors("avro", Floors { witnesses: 332, fixes: 234 });
}

#[test]
fn protobuf() {
    assert_floors("protobuf", Floors { witnesses: 219, fixes: 395 });
}

#[test]
fn json_schema() {
    assert_floors("json", Floors { witnesses: 564, fixes: 174 });
}

#[test]
fn hazards_get_a_witness_and_harmless_changes_stay_quiet() {
    assert_each(&load("hazards"), |case| {
        let report = case.compare(Options::default());
        let mut warnings = backward(&report, Level::Warning);
        let is_right = match case.hazard {
            Some(true) => warnings.any(|warning| warning.witness.is_some()),
            _ => warnings.count() == 0,
        };
        if report.passed && is_right {
            return Ok(());
        }
        Err(format!("{:?}", report.findings.iter().map(|finding| finding.rule).collect::<Vec<_>>()))
    });
}

fn assert_floors(corpus: &str, floors: Floors) {
    let mut cases = load(corpus);
    cases.retain(|case| case.is_valid_pair() && case.expect.passes(Mode::Backward) == Some(false));
    let results = in_parallel(&cases, |case| {
        let report = case.compare(Options::default());
        let has_witness = backward(&report, Level::Error).any(|error| error.witness.is_some());
        let has_fix = backward(&report, Level::Error).any(|error| error.fix.is_some());
        (can_have_witness(case) && has_witness, has_fix)
    });
    let witnesses = results.iter().filter(|(has_witness, _)| *has_witness).count();
    let fixes = results.iter().filter(|(_, has_fix)| *has_fix).count();
    let possible = cases.iter().filter(|case| can_have_witness(case)).count();
    println!("{corpus}: {witnesses} of {possible} with a witness, {fixes} of {} with a fix", cases.len());
    assert!(witnesses >= floors.witnesses, "{witnesses} witnesses, below the floor of {}", floors.witnesses);
    assert!(fixes >= floors.fixes, "{fixes} fixes, below the floor of {}", floors.fixes);
}

fn can_have_witness(case: &Case) -> bool {
    case.format != Format::Protobuf
        || WIRE_BREAKS
            .iter()
            .any(|&code| case.reasons[&Direction::Backward].contains(code))
}
