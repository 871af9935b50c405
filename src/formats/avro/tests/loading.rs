//! Damaged files, and the texts that the registry and `diff` are given.

use super::{findings, idl, load, source};
use crate::base::{Both, RelPath, Side};
use crate::formats::avro::Schema;
use crate::formats::avro::model::Versions;
use crate::formats::traits::SchemaFormat;

const JSON: &str = r#"{"type": "record", "name": "Order", "namespace": "shop", "aliases": ["Sale"], "fields": [
  {"name": "id", "type": {"type": "string", "logicalType": "uuid"}, "aliases": ["key"], "default": ""},
  {"name": "total", "type": {"type": "fixed", "name": "F", "size": 4, "logicalType": "decimal", "precision": 5}},
  {"name": "status", "type": {"type": "enum", "name": "S", "symbols": ["A", "B"], "default": "A"}, "order": "ignore"},
  {"name": "at", "type": ["long", "null"], "logicalType": "timestamp-millis", "default": null}, // é
  {"name": "line", "type": {"type": "record", "name": "L", "fields": [{"name": "n", "type": "float"}]}, "default": {"n": 1}},
  {"name": "parts", "type": {"type": "map", "values": {"type": "array", "items": ["null", "Order", "S"]}}}]}"#;

const IDL: &str = r#"/** Dóc.
   * More. */ @namespace("shop") protocol P {
  @aliases(["Sale"]) record Order { uuid? id; decimal(5, 2) `total` = "1.5"; S @order("ignore") a = "\101é", b;
    map<array<union { null, Order }>> parts = {"k": [null]}; double d = -1.5e3; time_ms t = 0x1F; F f; }
  enum S { A, B } = A; fixed F(4); error E { string m; }
  Order get(int id = 1) throws E; void ping() oneway; }"#;

/// Replaces a few words or signs by others from the same text, which often leaves it valid.
fn damaged(text: &str, random: &mut fastrand::Rng) -> String {
    let words = text.split_inclusive(|character: char| !character.is_alphanumeric());
    let mut pieces: Vec<&str> = words.collect();
    for _ in 0..random.usize(1..3) {
        let (target, donor) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
        let alike = pieces[donor..]
            .iter()
            .find(|piece| piece.chars().last() == pieces[target].chars().last());
        match random.u8(..10) {
            0 => pieces[target] = "",
            1 => pieces[target] = pieces[donor],
            2 => pieces.truncate(target + 1),
            _ => pieces[target] = alike.copied().unwrap_or_default(),
        }
    }
    pieces.concat()
}

#[test]
fn damaged_files_are_refused_or_compared_without_a_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    for (path, text) in [("a.avsc", JSON), ("a.avdl", IDL)] {
        let original = load(&[(path, text)], false).unwrap();
        let mut compared = 0;
        for _ in 0..1_500 {
            let damaged = damaged(text, &mut random);
            Schema::outline(&source(path, &damaged));
            Schema::shapes(&source(path, &damaged));
            let Some(changed) = load(&[(path, &damaged)], random.bool()) else { continue };
            compared += 1;
            assert_eq!(changed.changes(&changed).len(), 0);
            changed.changes(&original);
            for schemas in [Both { reader: &changed, writer: &original }, Both { reader: &original, writer: &changed }]
            {
                let pair = Versions::new(schemas, Side::Reader);
                for raised in findings(schemas) {
                    Schema::evidence(pair, &raised.cause);
                    Schema::fixes(pair, &raised.cause);
                }
            }
        }
        assert!(compared > 100, "only {compared} damaged versions of {path} loaded");
    }
}

#[test]
fn the_inlined_text_is_the_same_schema() {
    for (path, text) in [("a.avsc", JSON), ("a.avdl", IDL)] {
        let schema = load(&[(path, text)], false).unwrap();
        let again = load(&[("b.avsc", &schema.inlined().unwrap())], false).unwrap();
        assert_eq!(again.canonical(), schema.canonical());
    }
}

#[test]
fn a_split_schema_equals_its_inlined_form_and_registers_references_first() {
    let money = r#"{"type": "fixed", "name": "shop.Money", "size": 8, "b": 1, "a": 2}"#;
    let split = load(&[("order.avsc", r#"["null", "shop.Money"]"#), ("money.avsc", money)], false).unwrap();
    let whole =
        r#"[{"type": "null"}, {"a": 2, "b": 1, "size": 8, "namespace": "shop", "name": "Money", "type": "fixed"}]"#;
    let canonical = |text: &str| load(&[("a.avsc", text)], false).unwrap().canonical();
    assert_eq!(split.canonical(), canonical(whole));
    assert_ne!(split.canonical(), canonical(&whole.replace("\"a\": 2", "\"a\": 2, \"doc\": \"Cents.\"")));
    assert_eq!(split.registrable().references, [("shop.Money".to_owned(), RelPath::new("money.avsc"))]);
}

#[test]
fn changes_are_told_in_plain_words() {
    let old = idl("record R { int a; string b; E e; long gone; } enum E { X, Y }");
    let new = idl(r#"/** New. */ record R { string @aliases(["b"]) c; long? a; E e = "X"; } enum E { X, Z }"#);
    assert_eq!(
        new.changes(&old).iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "changed the doc of `R`",
            "renamed field `b` to `c`",
            "set `aliases` of `R.c` to [\"b\"]",
            "changed the type of `R.a` from `int` to `null | long`",
            "set `default` of `R.e` to \"X\"",
            "added symbol `Z` to `E`",
            "removed symbol `Y` from `E`",
            "removed field `gone` (long, no default)",
            "reordered the fields of `R`",
        ]
    );
}
