//! Seeded schemas, edits of them, and messages that are likely to fit.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const NAMES: [&str; 4] = ["a", "b", "c", "xa"];
const DRAFTS: [&str; 3] = [
    "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft/2019-09/schema",
    "https://json-schema.org/draft/2020-12/schema",
];

/// Each choice has a seed of its own, so that another outcome of one leaves the rest of the schema as it is.
struct Generator {
    draft: usize,
    choices: usize,
    edited_choice: Option<usize>,
    may_refer: bool,
}

pub(super) fn schema(seed: u64) -> Value {
    build(seed, None).0
}

/// The schema of `seed`, and one that differs from it in one place.
pub(super) fn versions(seed: u64) -> (Value, Value) {
    let (old, choices) = build(seed, None);
    let mut rng = Rng::with_seed(seed);
    let mut edits = (0..20).map(|_| build(seed, Some(rng.usize(..choices))).0);
    let new = edits.find(|new| *new != old).unwrap_or_else(|| old.clone());
    (old, new)
}

fn build(seed: u64, edited_choice: Option<usize>) -> (Value, usize) {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator { draft: rng.usize(..DRAFTS.len()), choices: 0, edited_choice, may_refer: false };
    let shared = generator.schema(rng.u64(..), 1);
    generator.may_refer = true;
    let mut root = generator.object(&mut rng, 2);
    root["$schema"] = DRAFTS[generator.draft].into();
    root["definitions"] = json!({"Shared": shared});
    (root, generator.choices)
}

impl Generator {
    fn choice(&mut self, seed: u64) -> Rng {
        self.choices += 1;
        Rng::with_seed(if self.edited_choice == Some(self.choices - 1) { !seed } else { seed })
    }

    /// Gives the schema `keyword` one time in three.
    fn maybe(
        &mut self,
        rng: &mut Rng,
        schema: &mut Value,
        keyword: &str,
        value: impl FnOnce(&mut Self, &mut Rng) -> Value,
    ) {
        let mut rng = self.choice(rng.u64(..));
        if rng.usize(..3) == 0 {
            schema[keyword] = value(self, &mut rng);
        }
    }

    fn schema(&mut self, seed: u64, depth: usize) -> Value {
        let rng = &mut self.choice(seed);
        let mut schema;
        match rng.usize(..if depth == 0 { 7 } else { 14 }) {
            0 | 1 => {
                schema = json!({"type": if rng.bool() { json!("string") } else { json!(["string", "null"]) }});
                self.maybe(rng, &mut schema, "maxLength", |_, rng| rng.usize(1..4).into());
                self.maybe(rng, &mut schema, "pattern", |_, rng| pick(rng, &["^a", "b$"]).into());
            }
            2 | 3 => {
                schema = json!({"type": pick(rng, &["integer", "number"])});
                self.maybe(rng, &mut schema, "minimum", |_, rng| rng.i32(-1..2).into());
                self.maybe(rng, &mut schema, "exclusiveMaximum", |_, rng| rng.i32(2..5).into());
                self.maybe(rng, &mut schema, "multipleOf", |_, rng| pick(rng, &[0.5, 2.0]).into());
            }
            4 => schema = json!({"enum": [pick(rng, &["a", "b"]), pick(rng, &["ab", "é"]), rng.i32(0..2)]}),
            5 if self.may_refer => schema = json!({"$ref": "#/definitions/Shared"}),
            5 | 6 => schema = pick(rng, &[json!({}), json!({"type": "boolean"}), json!({"const": "a"})]),
            7 | 8 => schema = self.array(rng, depth - 1),
            9 | 10 => {
                let branches = [(); 2].map(|()| self.schema(rng.u64(..), depth - 1));
                schema = json!({pick(&mut self.choice(rng.u64(..)), &["anyOf", "oneOf", "allOf"]): branches});
            }
            11 => schema = json!({"not": self.schema(rng.u64(..), 0)}),
            _ => schema = self.object(rng, depth - 1),
        }
        schema
    }

    fn array(&mut self, rng: &mut Rng, depth: usize) -> Value {
        let mut schema = json!({"type": "array"});
        self.maybe(rng, &mut schema, "items", |this, rng| this.schema(rng.u64(..), depth));
        self.maybe(rng, &mut schema, "maxItems", |_, rng| rng.usize(1..3).into());
        self.maybe(rng, &mut schema, "uniqueItems", |_, _| true.into());
        self.maybe(rng, &mut schema, "contains", |this, rng| this.schema(rng.u64(..), 0));
        if self.draft == 2 {
            self.maybe(rng, &mut schema, "prefixItems", |this, rng| json!([this.schema(rng.u64(..), 0)]));
            self.maybe(rng, &mut schema, "unevaluatedItems", |_, _| false.into());
        }
        schema
    }

    fn object(&mut self, rng: &mut Rng, depth: usize) -> Value {
        let mut properties = Map::new();
        for name in &NAMES[..3] {
            let (is_declared, seed) = (self.choice(rng.u64(..)).usize(..4) > 0, rng.u64(..));
            if is_declared {
                properties.insert((*name).to_owned(), self.schema(seed, depth));
            }
        }
        let mut schema = json!({"type": "object", "properties": properties});
        self.maybe(rng, &mut schema, "required", |_, rng| json!([pick(rng, &NAMES[..2])]));
        let rest = if self.draft > 0 && rng.bool() {
            "unevaluatedProperties"
        } else {
            "additionalProperties"
        };
        self.maybe(
            rng,
            &mut schema,
            rest,
            |this, rng| if rng.bool() { false.into() } else { this.schema(rng.u64(..), 0) },
        );
        match rng.usize(..6) {
            0 => self.maybe(
                rng,
                &mut schema,
                "patternProperties",
                |this, rng| json!({"^x": this.schema(rng.u64(..), 0)}),
            ),
            1 => {
                let keyword = if self.draft == 0 { "dependencies" } else { "dependentRequired" };
                self.maybe(rng, &mut schema, keyword, |_, _| json!({"a": ["c"]}));
            }
            2 => {
                schema["if"] = json!({"required": ["a"]});
                self.maybe(
                    rng,
                    &mut schema,
                    "then",
                    |this, rng| json!({"properties": {"c": this.schema(rng.u64(..), 0)}}),
                );
            }
            _ => {}
        }
        schema
    }
}

/// A message that follows the outline of `schema`, and often breaks one of its details.
pub(super) fn message(rng: &mut Rng, schema: &Value) -> Value {
    value(rng, schema, schema)
}

fn value(rng: &mut Rng, schema: &Value, root: &Value) -> Value {
    let branches = ["anyOf", "oneOf", "allOf"]
        .iter()
        .find_map(|keyword| schema[keyword].as_array());
    let scalars = match schema["type"].as_str() {
        _ if rng.usize(..20) == 0 => json!([null, true, "a", 1, [], {}]),
        _ if schema.get("$ref").is_some() => return value(rng, &root["definitions"]["Shared"], root),
        _ if let Some(branches) = branches => {
            let branch = pick(rng, branches);
            return value(rng, &branch, root);
        }
        _ if schema.get("enum").is_some() => schema["enum"].clone(),
        Some("object") => {
            let mut object = Map::new();
            for name in NAMES {
                let property = &schema["properties"][name];
                if rng.usize(..6) < if property.is_null() { 1 } else { 3 } {
                    object.insert(name.to_owned(), value(rng, property, root));
                }
            }
            return object.into();
        }
        Some("array") => return (0..rng.usize(..4)).map(|_| value(rng, &schema["items"], root)).collect(),
        Some("string") => json!(["", "a", "b", "ab", "abb", "é\"\n"]),
        Some("integer" | "number") => json!([-1, 0, 1, 2, 2.0, 4, 0.5, 1.25]),
        _ => json!([null, false, "a", "ab", 1, 2.5]),
    };
    pick(rng, scalars.as_array().unwrap())
}

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}
