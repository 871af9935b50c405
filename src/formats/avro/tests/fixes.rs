//! Each fix is applied, and old messages are read through the result.

use fastrand::Rng;

use super::generate::{self, Range};
use super::{findings, idl, load, resolver};
use crate::base::finding::{Edit, Fix, Safety};
use crate::base::{Both, Side, Value};
use crate::formats::avro::Schema;
use crate::formats::avro::codec::AvroCodec;
use crate::formats::avro::model::Versions;
use crate::formats::codec::{Codec, Resolver};
use crate::formats::traits::SchemaFormat;

/// The schema after each proposed fix, with the safety that the fix is offered at.
fn fixed_schemas(schemas: Both<&Schema>) -> Vec<(Schema, Fix)> {
    let pair = Versions::new(schemas, Side::Reader);
    let fixes = findings(schemas)
        .into_iter()
        .flat_map(|raised| Schema::fixes(pair, &raised.cause));
    let apply = |fix: Fix| {
        let (_, edited) = Edit::apply(&fix.edits).unwrap().remove(0);
        let fixed =
            load(&[(edited.path.as_str(), &edited.text)], false).unwrap_or_else(|| panic!("invalid: {}", edited.text));
        let safety = fix.safety.max(Schema::fix_safety(schemas.writer, schemas.reader, &fixed));
        (fixed, Fix { safety, ..fix })
    };
    fixes.map(apply).collect()
}

/// Whether each field that both have holds the same. The values are shown ones.
fn keeps(sent: &Value, read: &Value) -> bool {
    let number = |value: &Value| value.to_json().as_f64();
    match (sent, read) {
        (Value::Record(fields), Value::Record(_)) => fields
            .iter()
            .all(|(name, sent)| read.field(name).is_none_or(|read| keeps(sent, read))),
        (Value::List(sent), Value::List(read)) => {
            sent.len() == read.len() && sent.iter().zip(read).all(|(sent, read)| keeps(sent, read))
        }
        _ => sent == read || number(sent).is_some() && number(sent) == number(read),
    }
}

#[test]
fn only_a_fix_that_says_so_changes_what_old_messages_hold() {
    let (mut kept, mut changed) = (0, 0);
    for seed in 0..400 {
        let versions = generate::versions(seed);
        let old = &versions.writer;
        let mut random = Rng::with_seed(seed);
        for (fixed, fix) in fixed_schemas(versions.as_ref()) {
            let schemas = Both { reader: &fixed, writer: old };
            let (codecs, resolver) = (schemas.map(AvroCodec::new), resolver(schemas));
            let is_accepted = Schema::rejections(Versions::new(schemas, Side::Reader)).unwrap().is_empty();
            for _ in 0..8 {
                let sent = generate::value(old, &mut random, Range::Tame);
                let Some(read) = resolver.read(&codecs.writer.encode(&sent).unwrap()).unwrap().value else {
                    assert!(!is_accepted, "seed {seed}: `{}` passes the check, and a message fails", fix.summary);
                    continue;
                };
                if keeps(&codecs.writer.show(&sent), &codecs.reader.show(&read)) {
                    kept += 1;
                } else {
                    assert_eq!(fix.safety, Safety::LosesData, "seed {seed}: `{}` reads {sent} as {read}", fix.summary);
                    changed += 1;
                }
            }
        }
    }
    assert!(kept >= 500 && changed > 0, "{kept} messages were kept and {changed} changed");
}

#[test]
fn each_fix_has_its_safety() {
    use Safety::{Guesses, LosesData, Safe};
    let cases: [(&str, &str, &[Safety]); 8] = [
        ("record R {}", "record R { string a; }", &[Guesses, Safe]),
        ("record R {}", "record R { union { null, int } a; }", &[Safe]),
        ("record R { int a; }", "record R { int b; }", &[Guesses, LosesData, LosesData]),
        ("record R { long a; }", "record R { string a; }", &[Safe]),
        ("enum R { A, B }", "enum R { A }", &[LosesData]),
        ("record R { A a; } record A { int n; }", "record R { B a; } record B { int n; }", &[Safe]),
        ("record R { A a; } record A { int n; }", "record R { B a; } record B { int m = 0; }", &[LosesData]),
        // The alias lets the check pass, and every amount is then read a hundred times too small.
        (
            "record R { A a; } record A { decimal(9, 2) n; }",
            "record R { B a; } record B { decimal(9, 4) n; }",
            &[LosesData],
        ),
    ];
    for (writer, reader, expected) in cases {
        let schemas = Both { reader, writer }.map(idl);
        let safeties: Vec<Safety> = fixed_schemas(schemas.as_ref()).iter().map(|(_, fix)| fix.safety).collect();
        assert_eq!(safeties, expected, "{reader}");
    }
}
