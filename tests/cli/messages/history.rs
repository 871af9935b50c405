//! `decode` with the versions that git holds.

use serde_json::json;

use super::{decode, json_lines, outcomes, piped};
use crate::support::{Run, Scratch, text};

/// Order `A` with the id 1, and order `B`, which has a count, with the id 2.
const CAPTURE: &str = "00000000010241\n0000000002024204\n";

fn order(name: &str, fields: &[(&str, &str)]) -> String {
    let fields: Vec<_> = fields.iter().map(|(name, of)| json!({"name": name, "type": of})).collect();
    json!({"type": "record", "name": name, "fields": fields}).to_string()
}

/// The second version refers to a type in another folder. Gives the first one's commit.
fn repository() -> (Scratch, String) {
    let scratch = Scratch::repo();
    let first = scratch.write("shop/orders.avsc", order("Order", &[("id", "string")])).commit();
    scratch.write("common/count.avsc", order("Count", &[("n", "int")]));
    scratch
        .write("shop/orders.avsc", order("Order", &[("id", "string"), ("count", "Count")]))
        .commit();
    scratch.write("capture", CAPTURE);
    (scratch, first[..7].to_owned())
}

fn writers(run: &Run) -> Vec<String> {
    assert_eq!(run.code, 0, "{run:#?}");
    json_lines(&run.stdout)
        .iter()
        .map(|line| text(&line["schema"]["file"]).to_owned())
        .collect()
}

#[test]
fn a_schema_file_brings_its_earlier_versions() {
    let (scratch, first) = repository();
    let expected = [format!("shop/orders.avsc@{first}"), "shop/orders.avsc".to_owned()];
    assert_eq!(writers(&decode(&scratch, &["--schema", "shop/orders.avsc", "capture"])), expected);
    let from_pipe = ["decode", "--output", "json", "--schema", "shop/orders.avsc", "-"];
    assert_eq!(writers(&piped(&scratch, &from_pipe, CAPTURE.as_bytes())), expected);
}

#[test]
fn with_no_flag_the_one_subject_that_fits_is_taken() {
    let (scratch, _) = repository();
    let run = decode(&scratch, &["capture"]);
    assert_eq!(outcomes(&run), ["A", "B"]);
    assert!(run.stderr.contains("is a guess"), "{run:#?}");
    assert_eq!(outcomes(&piped(&scratch, &["decode", "--output", "json", "-"], CAPTURE.as_bytes())), ["A", "B"]);
}

#[test]
fn with_no_flag_two_subjects_that_fit_or_a_missing_prefix_are_only_listed() {
    let (scratch, _) = repository();
    scratch.write("users.avsc", order("User", &[("name", "string"), ("age", "int")]));
    scratch.write("capture", format!("{CAPTURE}0241\n"));
    let run = decode(&scratch, &["capture"]);
    assert_eq!(outcomes(&run), ["A", "unknown-id", "no-prefix"]);
    assert_eq!(json_lines(&run.stdout)[1]["fits"], json!(["users.avsc", "shop/orders.avsc"]));
}

#[test]
fn a_shallow_clone_decodes_what_it_can_and_says_what_it_lacks() {
    let (scratch, _) = repository();
    scratch.git(&["clone", "--quiet", "--no-local", "--depth=1", ".", "clone"]);
    let run = decode(&scratch, &["--schema", "clone/shop/orders.avsc", "capture"]);
    assert_eq!(outcomes(&run), ["truncated", "B"]);
    assert!(run.stderr.contains("not every version in git was tried: this shallow clone"), "{run:#?}");
}
