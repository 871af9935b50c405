//! What must hold for any schemas, tried on generated ones.

use fastrand::Rng;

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

/// Two versions, one edit apart.
fn changes() -> impl Iterator<Item = [String; 2]> {
    let mut random = Rng::with_seed(11);
    (0..25).map(move |_| {
        let mut genes: Vec<usize> = (0..7).map(|_| random.usize(..70)).collect();
        [(); 2].map(|()| {
            let edited = random.usize(..genes.len());
            genes[edited] = (genes[edited] + random.usize(1..70)) % 70;
            schema(&genes)
        })
    })
}

#[test]
fn reformatting_changes_nothing() {
    let judge = |old: &str, new: &str| {
        let run = compare("m.proto", &[old, new], &["--mode", "FULL"]);
        let mut messages = super::messages(&run);
        messages.sort_unstable();
        (run.subject()["modes"].clone(), messages)
    };
    for [old, new] in changes() {
        let reformatted = new.replace(';', "; // note\r\n\t").replace(" = ", "=/* is */");
        assert_eq!(judge(&old, &reformatted), judge(&old, &new), "{old}{new}");
    }
}
