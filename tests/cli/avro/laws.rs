//! A law that holds for any schemas, on generated ones. Those that need messages are beside the codec.

use fastrand::Rng;
use serde_json::{Value, json};

use super::said;
use crate::support::compare;

/// Versions of one seed share their shape, and differ where their `drift` says so.
struct Generator {
    shape: Rng,
    drift: Rng,
    names: usize,
}

impl Generator {
    fn version(seed: u64, version: u64) -> Value {
        Self { shape: Rng::with_seed(seed), drift: Rng::with_seed(seed * 10 + version), names: 0 }.record(2)
    }

    fn drifts(&mut self) -> bool {
        self.drift.u8(..10) == 0
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("T{}", self.names)
    }

    fn record(&mut self, depth: u8) -> Value {
        let name = self.name();
        let mut fields = Vec::new();
        for position in 0..self.shape.usize(1..4) {
            let schema = self.schema(depth);
            let field = if self.shape.bool() != self.drifts() {
                json!({"name": format!("f{position}"), "type": ["null", schema], "default": null})
            } else {
                json!({"name": format!("f{position}"), "type": schema})
            };
            fields.extend((!self.drifts()).then_some(field));
        }
        if self.shape.u8(..4) == 0 {
            fields.push(json!({"name": "next", "type": ["null", name]}));
        }
        json!({"type": "record", "name": name, "fields": fields})
    }

    fn schema(&mut self, depth: u8) -> Value {
        let primitives = ["int", "long", "double", "string", "bytes", "boolean"];
        match self.shape.u8(..if depth == 0 { 4 } else { 7 }) {
            0 => {
                json!({"type": "enum", "name": self.name(), "symbols": (["A", "B"][..1 + usize::from(self.drifts())])})
            }
            4 => json!({"type": "array", "items": self.schema(depth - 1)}),
            5 | 6 => self.record(depth - 1),
            _ => json!(primitives[self.shape.usize(..5) + usize::from(self.drifts())]),
        }
    }
}

#[test]
fn reformatting_changes_nothing() {
    for seed in 0..30 {
        let [old, mut new] = [0, 1].map(|version| Generator::version(seed, version));
        let findings = |new: &str| {
            let mut findings = said(&compare("a.avsc", &[&old.to_string(), new], &["--mode", "FULL"]));
            findings.sort();
            findings
        };
        let plain = findings(&new.to_string());
        new.sort_all_objects();
        assert_eq!(findings(&format!("// Sorted.\r\n{new:#}\n")), plain, "seed {seed}");
    }
}
