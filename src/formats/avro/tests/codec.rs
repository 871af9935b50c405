//! One schema's bytes and values, held to the `apache-avro` crate in both directions.

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::types::Value as Outside;
use apache_avro::writer::datum::GenericDatumWriter;
use fastrand::Rng;
use serde_json::json;

use super::generate::{self, Range};
use super::{avsc, idl};
use crate::base::{Exhausted, Value, limits};
use crate::formats::avro::codec::AvroCodec;
use crate::formats::avro::model::{Kind, Primitive, Schema, Slot};
use crate::formats::avro::print;
use crate::formats::codec::{Codec, DecodeErrorKind, RootType};
use crate::formats::traits::SchemaFormat;

fn for_each_sample(mut test: impl FnMut(&Schema, AvroCodec<'_>, Value)) {
    for seed in 0..150 {
        let schema = generate::versions(seed).writer;
        let mut random = Rng::with_seed(seed);
        for _ in 0..4 {
            test(&schema, AvroCodec::new(&schema), generate::value(&schema, &mut random, Range::Full));
        }
    }
}

fn to_outside(schema: &Schema, slot: Slot, value: &Value) -> Outside {
    match (&schema[slot].kind, value.clone()) {
        (_, Value::Null) => Outside::Null,
        (_, Value::Bool(truth)) => Outside::Boolean(truth),
        (Kind::Primitive(Primitive::Int), Value::Integer(number)) => Outside::Int(number.try_into().unwrap()),
        (_, Value::Integer(number)) => Outside::Long(number.try_into().unwrap()),
        (_, Value::Float(number)) => Outside::Float(number),
        (_, Value::Double(number)) => Outside::Double(number),
        (_, Value::String(text)) => Outside::String(text),
        (Kind::Fixed(size), Value::Bytes(bytes)) => Outside::Fixed(*size, bytes),
        (_, Value::Bytes(bytes)) => Outside::Bytes(bytes),
        (Kind::Enum(symbols), Value::Symbol(name)) => {
            Outside::Enum(symbols.position(&name).unwrap() as u32, name.to_string())
        }
        (Kind::Array(slot), Value::List(items)) => {
            Outside::Array(items.iter().map(|item| to_outside(schema, *slot, item)).collect())
        }
        (Kind::Map(slot), Value::Map(entries)) => Outside::Map(
            entries
                .iter()
                .map(|(key, value)| (key.key_text(), to_outside(schema, *slot, value)))
                .collect(),
        ),
        (Kind::Record(record), Value::Record(values)) => {
            let fields = record.fields.iter().zip(&values);
            Outside::Record(
                fields
                    .map(|(field, (name, value))| (name.to_string(), to_outside(schema, field.slot, value)))
                    .collect(),
            )
        }
        (Kind::Union(union), Value::Branch(position, inner)) => {
            Outside::Union(position as u32, Box::new(to_outside(schema, union.branches[position], &inner)))
        }
        (_, other) => panic!("{other:?} is not a {}", schema.describe(slot)),
    }
}

fn outside_schema(schema: &Schema) -> apache_avro::Schema {
    apache_avro::Schema::parse(print::bare(schema, &print::Renames::default())).unwrap()
}

#[test]
fn apache_avro_reads_what_is_encoded() {
    for_each_sample(|schema, codec, value| {
        let bytes = codec.encode(&value).unwrap();
        let (outside, mut rest) = (outside_schema(schema), &bytes[..]);
        let read = GenericDatumReader::builder(&outside)
            .build()
            .unwrap()
            .read_value(&mut rest)
            .unwrap();
        assert_eq!((read, rest.len()), (to_outside(schema, schema.root, &value), 0));
    });
}

#[test]
fn what_apache_avro_writes_is_decoded() {
    for_each_sample(|schema, codec, value| {
        let (outside, sent) = (outside_schema(schema), to_outside(schema, schema.root, &value));
        let bytes = GenericDatumWriter::builder(&outside)
            .build()
            .unwrap()
            .write_value_to_vec(sent.clone())
            .unwrap();
        let decoded = codec.decode(&bytes).unwrap();
        // Compared in the crate's form, whose maps have no order.
        assert_eq!((to_outside(schema, schema.root, &decoded.value), decoded.length), (sent, bytes.len()));
    });
}

#[test]
fn a_cut_message_is_truncated_and_a_damaged_one_does_not_panic() {
    let mut random = Rng::with_seed(1);
    for_each_sample(|_, codec, value| {
        let mut bytes = codec.encode(&value).unwrap();
        if bytes.is_empty() {
            return;
        }
        let cut = random.usize(..bytes.len());
        let error = codec.decode(&bytes[..cut]).unwrap_err();
        assert!(error.kind == DecodeErrorKind::Truncated && error.offset <= cut, "{error}");
        bytes[cut] = random.u8(..);
        if let Ok(decoded) = codec.decode(&bytes) {
            codec.encode(&decoded.value).unwrap();
            codec.show(&decoded.value);
        }
    });
}

#[test]
fn an_error_names_the_field_and_the_byte() {
    let schema =
        idl("record R { boolean ok; array<L> lines; map<int> counts; } record L { E? e; string s; } enum E { A }");
    let error = |bytes: &[u8]| AvroCodec::new(&schema).decode(bytes).unwrap_err().to_string();
    assert_eq!(error(&[2]), "a boolean is 2, not 0 or 1 in `ok` at byte 0");
    assert_eq!(error(&[1, 4, 0, 0, 0, 6, b'a']), "the message ends too early in `lines[1].s` at byte 5");
    assert_eq!(error(&[1, 2, 14]), "union branch 7 does not exist in `lines[0].e` at byte 2");
    assert_eq!(error(&[1, 2, 2, 1]), "enum symbol -1 does not exist in `lines[0].e` at byte 3");
    assert_eq!(error(&[1, 2, 0, 3]), "a length is negative (-2) in `lines[0].s` at byte 3");
    assert_eq!(
        error(&[1, 0, 2, 2, b'k', 0x80, 0x80, 0x80, 0x80, 0x10]),
        "2147483648 is too large for an int in `counts[\"k\"]` at byte 5"
    );
    assert_eq!(error(&[[1].as_slice(), &[0xFF; 11]].concat()), "a number has more than 64 bits in `lines` at byte 1");
}

#[test]
fn blocks_may_be_several_and_carry_their_size() {
    let schema = avsc(r#"{"type": "array", "items": "int"}"#);
    let decoded = AvroCodec::new(&schema).decode(&[3, 4, 2, 4, 2, 6, 0, 0xFF]).unwrap();
    assert_eq!((decoded.value.to_string(), decoded.length), ("[1,2,3]".to_owned(), 7));
}

#[test]
fn forged_lengths_meet_a_limit() {
    let huge = [0xFE, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F];
    let kind = |schema: Schema, bytes: &[u8]| AvroCodec::new(&schema).decode(bytes).unwrap_err().kind;
    assert_eq!(kind(avsc(r#""bytes""#), &huge), DecodeErrorKind::Truncated);
    assert_eq!(kind(idl("fixed R(2000000000);"), &huge), DecodeErrorKind::Truncated);
    assert_eq!(kind(idl("record R { array<null> a; }"), &huge), Exhausted::Steps.into());
    let doubling: String = (0..40)
        .map(|level| format!("record R{level} {{ R{0} a; R{0} b; }}", level + 1))
        .collect();
    assert_eq!(kind(idl(&format!("record R {{ R0 a; }} {doubling} record R40 {{}}")), &[]), Exhausted::Steps.into());
}

#[test]
fn endless_nesting_meets_a_limit() {
    let test = || {
        let (list, endless) = (idl("record R { R? next; }"), idl("record R { R again; }"));
        assert_eq!(AvroCodec::new(&list).decode(&[2; 5_000]).unwrap_err().kind, Exhausted::Depth.into());
        assert_eq!(AvroCodec::new(&endless).decode(&[]).unwrap_err().kind, Exhausted::Depth.into());
    };
    std::thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

/// Why `json` does not fit a field `f` of this type.
fn refusal(field_type: &str, json: serde_json::Value) -> String {
    let schema = idl(&format!(r#"record R {{ {field_type} f; }} record Inner {{ int n; string s = "x"; }}"#));
    AvroCodec::new(&schema)
        .encode(&Value::from(&json!({"f": json})))
        .unwrap_err()
        .to_string()
}

#[test]
fn nothing_is_rounded_or_cut_to_fit() {
    let cases = [
        ("int", json!(2_147_483_648_i64), "the value does not fit `int` in `f`"),
        ("float", json!(16_777_217), "the value does not fit `float` in `f`"),
        ("date", json!("2025-02-28"), "the value does not fit `date` in `f`"),
        ("int?", json!("1"), "the value does not fit `null | int` in `f`"),
        ("Inner?", json!({}), "a value is missing in `f.n`"),
        ("array<Inner>", json!([{"n": 1, "m": 2}]), "the schema has no place for the value in `f[0].m`"),
    ];
    for (field_type, json, expected) in cases {
        assert_eq!(refusal(field_type, json), expected);
    }
}

#[test]
fn a_branch_that_no_longer_fits_is_found_again() {
    let schema = avsc(r#"["string", "null"]"#);
    let from_other_union = Value::Branch(1, Box::new("a".into()));
    assert_eq!(AvroCodec::new(&schema).encode(&from_other_union), Ok(vec![0, 2, b'a']));
}

#[test]
fn an_inner_type_can_be_the_root() {
    let schema = idl(r#"record R { shop.Line line; } @namespace("shop") record Line { int n; }"#);
    let name = |name| schema.codec(RootType::Named(name)).ok().and_then(|codec| codec.type_name());
    assert_eq!(["shop.Line", "Line", "int"].map(name), [Some("shop.Line".into()), Some("shop.Line".into()), None]);
}

#[test]
fn a_logical_value_is_shown_as_it_was_written_or_refused() {
    let (decimal, date) =
        (r#""bytes", "logicalType": "decimal", "precision": 9, "scale": 2"#, r#""int", "logicalType": "date""#);
    let (time, timestamp) = (r#""int", "logicalType": "time-millis""#, r#""long", "logicalType": "timestamp-millis""#);
    for (annotation, text, expected) in [
        (decimal, "-1.5", Some("-1.50")),
        (decimal, "0.125", None),
        (date, "2024-02-29", Some("2024-02-29")),
        (date, "2025-02-29", None),
        (time, "23:59:59.5", Some("23:59:59.500")),
        (time, "12:00:00.0001", None),
        (timestamp, "2025-01-01T02:00:00+02:00", Some("2025-01-01T00:00:00Z")),
    ] {
        let schema = avsc(&format!(r#"{{"type": {annotation}}}"#));
        let annotated = &schema[schema.root];
        let logical = crate::formats::avro::model::logical::Logical::of(annotated).unwrap();
        assert_eq!(
            logical.parse(text, annotated).and_then(|value| logical.show(&value)).as_deref(),
            expected,
            "{text}"
        );
    }
}
