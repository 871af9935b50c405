//! Seeded properties of generated schemas.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{modern, with};
use crate::support::{Scratch, compare};

fn generated(rng: &mut Rng, depth: usize) -> Value {
    let kinds = if depth == 0 { 5 } else { 10 };
    match rng.usize(..kinds) {
        0 => json!({"type": "string", "maxLength": rng.usize(1..4)}),
        1 => json!({"type": if rng.bool() { "integer" } else { "number" }, "minimum": rng.i32(-1..2)}),
        2 => json!({"enum": &["a", "b", "c"][..rng.usize(1..4)]}),
        3 => json!({"type": ["string", "null"], "format": "date"}),
        4 => json!({"$ref": "#/definitions/Shared"}),
        5 => json!({"type": "array", "items": generated(rng, depth - 1)}),
        6 => json!({"anyOf": [generated(rng, depth - 1), {"type": "boolean"}]}),
        _ => object(rng, depth - 1),
    }
}

fn object(rng: &mut Rng, depth: usize) -> Value {
    let names = &["a", "b", "c"][..rng.usize(1..4)];
    let properties: Value = names.iter().map(|name| (*name, generated(rng, depth))).collect();
    json!({"type": "object", "properties": properties, "required": names[..rng.usize(..2)], "additionalProperties": rng.bool()})
}

/// Versions that share their outline and differ in one definition.
fn versions(seed: u64) -> [Value; 3] {
    let mut rng = Rng::with_seed(seed);
    let outline = with(object(&mut rng, 2), json!({"patternProperties": {}}));
    [(); 3].map(|()| {
        let mut schema = with(outline.clone(), json!({"definitions": {"Shared": object(&mut rng, 0)}}));
        schema["properties"]["shared"] = json!({"$ref": "#/definitions/Shared"});
        if seed.is_multiple_of(2) { modern(schema) } else { schema }
    })
}

fn modes(name: &str, versions: &[&str]) -> Value {
    compare(name, versions, &["--mode", "NONE"]).subject()["modes"].clone()
}

#[test]
fn reformatting_changes_nothing() {
    for seed in 0..25 {
        let [old, mut new, _] = versions(seed);
        let expected = modes("a.json", &[&old.to_string(), &new.to_string()]);
        new.sort_all_objects();
        assert_eq!(modes("a.yaml", &[&old.to_string(), &format!("# as YAML\n{new:#}")]), expected, "seed {seed}");
    }
}

#[test]
fn damaged_files_get_a_verdict_or_an_error() {
    let yaml = "$schema: http://json-schema.org/draft-07/schema#\ntype: object # é\nproperties:\n  a: &t\n    \
                enum: [1, 'b', \"ü\"]\n  b: {<<: *t, pattern: '^[a-z]{2}(x|y)$'}\n  c:\n    description: |\n      €\n    \
                $ref: '#/properties/a'\nrequired:\n- a\n";
    let originals: Vec<(String, String)> = (0..300)
        .map(|seed| match seed % 2 {
            0 => (format!("s{seed}.schema.yaml"), yaml.to_owned()),
            _ => (format!("s{seed}.schema.json"), format!("{:#}", versions(seed / 2)[0])),
        })
        .collect();
    let repo = Scratch::repo_with(&originals.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    let (mut rng, noise): (_, Vec<char>) = (Rng::with_seed(7), "{}[]\"':,-*&#\\|>\n é0a".chars().collect());
    for (name, text) in &originals {
        let mut characters: Vec<char> = text.chars().collect();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..characters.len() - 2);
            characters.splice(at..at + rng.usize(..3), rng.choice(noise.iter().copied()));
        }
        repo.write(name, characters.into_iter().collect::<String>());
    }
    let run = repo.report(&["check", "--mode", "FULL"]);
    assert_eq!((run.code, run.stderr.as_str()), (1, ""));
    assert!(run.subjects().len() > 250);
}
