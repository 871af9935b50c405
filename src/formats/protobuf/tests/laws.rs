//! What must hold for any schemas and messages, tried on generated ones.

use fastrand::Rng;

use super::generate::{self, File};
use super::outside::Outside;
use super::{first_message, load, load_one, load_under};
use crate::base::finding::{Edit, Evidence, Fix, Safety};
use crate::base::{Both, Profile, Side, Value};
use crate::formats::codec::{LossKind, Reading, RootType};
use crate::formats::protobuf::Schema;
use crate::formats::traits::{Pair, SchemaFormat};

fn read(schemas: Both<&Schema>, bytes: &[u8]) -> Reading {
    Schema::resolver(schemas, RootType::Main).unwrap().read(bytes).unwrap()
}

/// Random messages of the schema's first type, each with its bytes.
fn messages(schema: &Schema, count: usize, random: &mut Rng) -> Vec<(Value, Vec<u8>)> {
    let codec = schema.codec(RootType::Main).unwrap();
    let values = (0..count).map(|_| generate::message(first_message(schema), 3, random));
    values.map(|value| (value.clone(), codec.encode(&value).unwrap())).collect()
}

#[test]
fn the_codec_and_the_outside_library_read_each_others_bytes() {
    let random = &mut Rng::with_seed(1);
    for round in 0..40 {
        let text = File::random(round % 2 == 0, random).text();
        let (schema, outside) = (load_one(&text), Outside::compile(&text));
        let codec = schema.codec(RootType::Main).unwrap();
        let decode = |bytes: &[u8]| codec.decode(bytes).unwrap().value;
        let messages = messages(&schema, 8, random);
        for (value, bytes) in &messages {
            assert_eq!(decode(bytes), *value, "{text}");
            assert_eq!(outside.decode(bytes), Some(value.to_json()), "{text}");
            assert_eq!(decode(&outside.encode_again(bytes)).to_json(), value.to_json(), "{text}");
        }
        // Messages that are sent one after the other merge.
        let joined: Vec<u8> = messages.into_iter().flat_map(|(_, bytes)| bytes).collect();
        assert_eq!(Some(decode(&joined).to_json()), outside.decode(&joined), "{text}");
    }
}

/// Only in proto3, and only this way round: see `witness::outside` for where the library is unlike Google's.
#[test]
fn damaged_bytes_that_the_outside_library_reads_give_the_same_value() {
    let random = &mut Rng::with_seed(2);
    let (mut agreed, mut refused) = (0, 0);
    for _ in 0..20 {
        let text = File::random(true, random).text();
        let (schema, outside) = (load_one(&text), Outside::compile(&text));
        let codec = schema.codec(RootType::Main).unwrap();
        let has_unknown_field =
            |bytes: &[u8]| read(Both { reader: &schema, writer: &schema }, bytes).has(LossKind::Dropped);
        for (_, mut bytes) in messages(&schema, 50, random).into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
            match (codec.decode(&bytes), outside.decode(&bytes)) {
                // The library reads a map's entry whatever its wire type, where Google's runtimes skip it.
                (Ok(_), _) if has_unknown_field(&bytes) => {}
                (decoded, Some(expected)) => {
                    assert_eq!(decoded.unwrap().value.to_json(), expected, "{text}{bytes:02x?}");
                    agreed += 1;
                }
                (Err(error), None) => {
                    assert!(error.offset <= bytes.len());
                    refused += 1;
                }
                (Ok(_), None) => {}
            }
        }
    }
    assert!(agreed > 200 && refused > 200, "{agreed} read, {refused} refused");
}

#[test]
fn a_reader_gets_what_the_outside_library_gets() {
    let random = &mut Rng::with_seed(3);
    let mut with_losses = 0;
    for _ in 0..40 {
        let old = File::random(true, random);
        let (writer, reader_text) = (load_one(&old.text()), old.edited(random).text());
        let (reader, outside) = (load_one(&reader_text), Outside::compile(&reader_text));
        for (_, bytes) in messages(&writer, 8, random) {
            let Some(expected) = outside.decode(&bytes) else { continue };
            let reading = read(Both { reader: &reader, writer: &writer }, &bytes);
            with_losses += usize::from(!reading.losses.is_empty());
            assert_eq!(reading.value.map(|value| value.to_json()), Some(expected), "{reader_text}{bytes:02x?}");
        }
    }
    assert!(with_losses > 40, "only {with_losses} messages had a loss");
}

/// So the hazards miss nothing, and no rejection is wrongly put down to the registry's strictness.
#[test]
fn where_no_finding_claims_harm_every_sampled_message_reads() {
    let random = &mut Rng::with_seed(4);
    let mut harmless = 0;
    for _ in 0..1_500 {
        let [old, new] = generate::change(random);
        let [writer, reader] = [&old, &new].map(|text| load_under(Profile::Wire, &[("order.proto", text)]).unwrap());
        let pair =
            Pair { profile: Profile::Wire, ..Pair::new(Both { reader: &reader, writer: &writer }, Side::Reader) };
        let rejections = Schema::rejections(pair).unwrap();
        if rejections
            .iter()
            .any(|rejection| !matches!(Schema::evidence(pair, &rejection.cause), Evidence::Strictness(_)))
            || Schema::hazards(pair, &[]).iter().any(|hazard| hazard.finding.witness.is_some())
        {
            continue;
        }
        harmless += 1;
        for (value, bytes) in messages(&writer, 10, random) {
            let losses = read(pair.schemas(), &bytes).losses;
            assert!(losses.iter().all(|loss| loss.kind <= LossKind::Dropped), "{old}{new}{value}\n{losses:?}");
        }
    }
    assert!(harmless > 100, "only {harmless} changes were harmless");
}

#[test]
fn a_schema_agrees_with_its_inlined_form() {
    let random = &mut Rng::with_seed(5);
    for _ in 0..30 {
        let text = File::random(random.bool(), random).text();
        let (preamble, rest) = text.split_at(text.find("message Order").unwrap());
        let (messages_text, enum_text) = rest.split_at(rest.find("message Spare").unwrap());
        let types = format!("{preamble}{}", &enum_text[enum_text.find("enum").unwrap()..]);
        let main = format!("{preamble}import \"status.proto\";\n{messages_text}");
        let split = load(&[("order.proto", &main), ("status.proto", &types)]);
        let inlined = load_one(&split.inlined().unwrap());
        for schemas in [Both { reader: &split, writer: &inlined }, Both { reader: &inlined, writer: &split }] {
            let pair = Pair::new(schemas, Side::Reader);
            assert!(Schema::rejections(pair).unwrap().is_empty() && Schema::hazards(pair, &[]).is_empty(), "{text}");
            for (value, bytes) in messages(schemas.writer, 3, random) {
                let reading = read(schemas, &bytes);
                assert_eq!((reading.value, reading.losses), (Some(value), Vec::new()), "{text}");
            }
        }
    }
}

/// Every fix for every finding of a backward check.
fn offered_fixes(schemas: Both<&Schema>) -> Vec<Fix> {
    let pair = Pair::new(schemas, Side::Reader);
    let findings =
        [Schema::rejections(pair).unwrap(), Schema::hazards(pair, &[]), schemas.reader.lints_since(&[schemas.writer])];
    findings
        .iter()
        .flatten()
        .flat_map(|raised| Schema::fixes(pair, &raised.cause))
        .collect()
}

#[test]
fn each_fix_compiles_and_a_safe_one_keeps_the_values_of_every_kept_field() {
    let random = &mut Rng::with_seed(6);
    let (mut safe, mut restored) = (0, 0);
    for _ in 0..120 {
        let [old_text, new_text] = generate::change(random);
        let (old, new) = (load_one(&old_text), load_one(&new_text));
        let mut fixes = offered_fixes(Both { reader: &new, writer: &old });
        fixes.dedup_by(|left, right| left.summary == right.summary);
        for fix in fixes {
            let fixed_text = Edit::apply(&fix.edits).unwrap()[0].1.text.clone();
            Outside::compile(&fixed_text);
            let fixed = load_one(&fixed_text);
            if fix.safety.max(Schema::fix_safety(&old, &new, &fixed)) == Safety::LosesData {
                continue;
            }
            safe += 1;
            let context = format!("{}\n{old_text}{new_text}{fixed_text}", fix.summary);
            for (sent, bytes) in messages(&old, 6, random) {
                let [before, after] = [&new, &fixed].map(|reader| read(Both { reader, writer: &old }, &bytes).value);
                let Some(after) = after else {
                    // A restored number can lay bare the author's other change to that field.
                    assert!(before.is_none() || fix.summary.starts_with("restore"), "{context}");
                    continue;
                };
                let Value::Record(fields) = &sent else { unreachable!() };
                for (name, value) in fields {
                    let was_read = before.as_ref().is_some_and(|before| before.field(name) == Some(value));
                    let number = |schema| Some(first_message(schema).wire().by_name(name)?.number);
                    let is_scalar = !value.to_string().contains(['{', 'V']);
                    let is_moved = number(&new) != number(&fixed) && number(&new).is_some() && is_scalar;
                    let signature = |schema| Some(first_message(schema).by_name().get(&**name)?.signature());
                    if was_read || (is_moved && signature(&old) == signature(&new)) {
                        assert_eq!(after.field(name), Some(value), "{name}: {context}");
                        restored += usize::from(!was_read);
                    }
                }
            }
        }
    }
    assert!(safe > 40 && restored > 40, "{safe} safe fixes, which restored {restored} values");
}

#[test]
fn a_fix_is_judged_by_its_values_whatever_it_says_of_itself() {
    let file = |members: &str| load_one(&super::proto3(&format!("message M {{ {members} }}")));
    let (old, shifted) = (file("bool a = 1; string b = 2; int64 c = 3;"), file("string b = 1; int64 c = 2;"));
    for (fixed, expected) in [
        ("string b = 2; int64 c = 3;", Safety::Safe),
        ("string b = 1; int64 c = 3;", Safety::Safe),
        ("string b = 4; int64 c = 5;", Safety::LosesData),
        ("string b = 2; int32 c = 3;", Safety::LosesData),
    ] {
        assert_eq!(Schema::fix_safety(&old, &shifted, &file(fixed)), expected, "{fixed}");
    }
}
