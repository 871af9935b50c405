//! The profile `wire` against decoders that we did not write.
//!
//! Each format's module makes messages from the writer's schema with its outside library alone, and has that library
//! read them. That finds messages which the reader refuses. Misreads are known from the recorded hazards.

mod avro;
mod json;
mod protobuf;

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use schemaward::{Format, JsonPolicy, Level, Mode, Options, Profile, Report};

use super::case::{Case, assert_each, backward, load};

/// For each pair that passes.
const MESSAGES: usize = 12;

/// What an outside library made of a pair's messages.
enum Trial {
    AllRead,
    Refused {
        message: String,
    },
    /// It cannot load the schemas, or no message could be made.
    Unjudged,
}

#[test]
fn avro() {
    assert_holds("avro", 240);
}

#[test]
fn protobuf() {
    assert_holds("protobuf", 300);
}

#[test]
fn json_schema() {
    assert_holds("json", 300);
}

#[test]
fn a_recorded_hazard_fails() {
    assert_each(&load("hazards"), |case| {
        let report = case.compare(wire());
        check_errors(&report)?;
        match case.hazard {
            // A JSON writer is taken to send nothing undeclared, which is all that some hazards consist of.
            Some(true) if report.passed && case.id.starts_with("json/") => check_no_known_witness(case),
            Some(true) if report.passed => Err("a real decoder fails or misreads, and it passes".to_owned()),
            Some(false) if !report.passed => Err("it is harmless, and it fails".to_owned()),
            _ => Ok(()),
        }
    });
}

fn wire() -> Options {
    Options::default().profile(Profile::Wire)
}

/// `least_tried` keeps the test from passing because the outside library judged nothing.
fn assert_holds(corpus: &str, least_tried: usize) {
    let mut cases = load(corpus);
    cases.retain(Case::is_valid_pair);
    let tried = AtomicUsize::new(0);
    assert_each(&cases, |case| {
        let report = case.compare(wire());
        check_errors(&report)?;
        if !report.passed {
            return Ok(());
        }
        check_no_known_witness(case)?;
        match try_messages(case) {
            Trial::Refused { message } => return Err(format!("it passes, and the reader refuses {message}")),
            Trial::AllRead => drop(tried.fetch_add(1, Ordering::Relaxed)),
            Trial::Unjudged => {}
        }
        Ok(())
    });
    let tried = tried.into_inner();
    println!("{corpus}: of {} pairs, the outside decoder read the messages of {tried} that pass", cases.len());
    assert!(tried >= least_tried, "only {tried} pairs were tried");
}

fn check_errors(report: &Report) -> Result<(), String> {
    if report.modes.get(&Mode::Backward) != Some(&report.passed) {
        return Err(format!("passed: {}, with the status {:?} and {:?}", report.passed, report.status, report.modes));
    }
    for error in backward(report, Level::Error) {
        if error.witness.is_none() && !error.notes.iter().any(|note| note.starts_with("could not tell")) {
            return Err(format!("{} has no witness and does not say why", error.rule));
        }
    }
    Ok(())
}

/// The lenient policy is the registry's nearest to a JSON writer that sends only what it declares.
fn check_no_known_witness(case: &Case) -> Result<(), String> {
    if case.expect_lenient.as_ref().unwrap_or(&case.expect).passes(Mode::Backward) == Some(true) {
        return Ok(());
    }
    let report = case.compare(Options::default().json_policy(JsonPolicy::Lenient));
    // Deleting a oneof's member drops a field that the reader no longer wants, like deleting any other.
    let mut errors =
        backward(&report, Level::Error).filter(|error| error.rule != "protobuf/reader-missing-oneof-field");
    match errors.find_map(|error| error.witness.as_ref()) {
        Some(witness)
            if case.format == Format::Json
                && json::has_undeclared(&serde_json::from_str(&witness.value).unwrap(), case) =>
        {
            Ok(())
        }
        Some(witness) => Err(format!("it passes, and the registry's profile has the witness {}", witness.value)),
        None => Ok(()),
    }
}

fn try_messages(case: &Case) -> Trial {
    if case.versions.iter().any(|files| files.len() > 1) {
        return Trial::Unjudged;
    }
    let texts = Texts { writer: &case.versions[0][&case.main], reader: &case.versions[1][&case.main] };
    let mut random = Rng::with_seed(1);
    let trial = match case.format {
        Format::Avro => avro::try_messages(texts, &mut random),
        Format::Protobuf => protobuf::try_messages(texts, &mut random),
        _ => json::try_messages(texts, &mut random),
    };
    trial.unwrap_or(Trial::Unjudged)
}

#[derive(Clone, Copy)]
struct Texts<'a> {
    reader: &'a str,
    writer: &'a str,
}
