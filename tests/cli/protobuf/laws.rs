//! What must hold for any schemas, tried on generated ones.

use fastrand::Rng;
use serde_json::Value;

use super::proto2;
use crate::support::compare;

const TYPES: &[&str] = &["int32", "int64", "sint32", "bool", "double", "string", "bytes", "E", "M", "N"];
const LABELS: &[&str] = &["optional", "optional", "repeated", "required"];

/// Each number picks one declaration, so that changing one number is one edit.
fn schema(genes: &[usize]) -> String {
    let field = |(index, gene): (usize, &usize)| {
        let declaration = format!("{} f{index} = {};", TYPES[gene % TYPES.len()], index + 1);
        match gene / TYPES.len() % 7 {
            0 => (0, String::new()),
            1 | 2 => (1, declaration),
            choice => (0, format!("{} {declaration}", LABELS[choice - 3])),
        }
    };
    let message = |name: &str, genes: &[usize]| {
        let mut parts = [String::new(), String::new()];
        for (part, text) in genes.iter().enumerate().map(field) {
            parts[part] += &text;
        }
        format!("message {name} {{ {} oneof o {{ bool last = 99; {} }} }}\n", parts[0], parts[1])
    };
    proto2(&[message("M", &genes[..4]), message("N", &genes[4..]), "enum E { A = 0; B = 1; }".to_owned()].concat())
}

/// Three versions, each one edit from the last.
fn histories() -> impl Iterator<Item = [String; 3]> {
    let mut random = Rng::with_seed(11);
    (0..25).map(move |_| {
        let mut genes: Vec<usize> = (0..7).map(|_| random.usize(..70)).collect();
        [(); 3].map(|()| {
            let edited = random.usize(..genes.len());
            genes[edited] = (genes[edited] + random.usize(1..70)) % 70;
            schema(&genes)
        })
    })
}

fn modes(versions: &[&str]) -> Value {
    let modes = compare("m.proto", versions, &["--mode", "NONE"]).subject()["modes"].clone();
    assert!(modes["FULL"].is_boolean(), "no verdict on {versions:#?}");
    modes
}

#[test]
fn forward_is_backward_with_the_sides_swapped() {
    for [old, new, _] in histories() {
        let (there, back) = (modes(&[&old, &new]), modes(&[&new, &old]));
        assert_eq!((&there["FORWARD"], &there["BACKWARD"]), (&back["BACKWARD"], &back["FORWARD"]), "{old}{new}");
    }
}

#[test]
fn reformatting_changes_nothing() {
    let judge = |old: &str, new: &str| {
        let run = compare("m.proto", &[old, new], &["--mode", "FULL"]);
        let mut messages = super::messages(&run);
        messages.sort_unstable();
        (run.subject()["modes"].clone(), messages)
    };
    for [old, new, _] in histories() {
        let reformatted = new.replace(';', "; // note\r\n\t").replace(" = ", "=/* is */");
        assert_eq!(judge(&old, &reformatted), judge(&old, &new), "{old}{new}");
    }
}

#[test]
fn a_transitive_mode_implies_its_plain_one() {
    for [first, second, third] in histories() {
        let modes = modes(&[&first, &second, &third]);
        for plain in ["BACKWARD", "FORWARD", "FULL"] {
            assert!(modes[format!("{plain}_TRANSITIVE")] == false || modes[plain] == true, "{first}{second}{third}");
        }
    }
}
