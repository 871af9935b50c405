//! Single messages: the corners of the encoding, errors and their places, losses, and the choice of a root.

use super::{load_one, proto2, proto3};
use crate::base::{Both, Exhausted, Value, limits};
use crate::formats::codec::{DecodeErrorKind, RootType, TypePosition};
use crate::formats::protobuf::Schema;
use crate::formats::traits::SchemaFormat;

/// The message in `hex` as `decode` prints it, or the error.
fn decode(text: &str, hex: &str) -> String {
    let schema = load_one(text);
    let codec = schema.codec(RootType::Main).unwrap();
    match codec.decode(&hex::decode(hex.replace(' ', "")).unwrap()) {
        Ok(decoded) => codec.show(&decoded.value).to_string(),
        Err(error) => error.to_string(),
    }
}

fn encode_json(schema: &Schema, json: &str) -> Result<Vec<u8>, String> {
    let codec = schema.codec(RootType::Main).unwrap();
    codec
        .encode(&message(&serde_json::from_str(json).unwrap()))
        .map_err(|error| error.to_string())
}

/// An object whose keys are numbers or booleans stands for a map.
fn message(json: &serde_json::Value) -> Value {
    let as_key = |key: &String| serde_json::from_str::<serde_json::Value>(key).ok().map(|key| Value::from(&key));
    match json {
        serde_json::Value::Array(items) => Value::List(items.iter().map(message).collect()),
        serde_json::Value::Object(members) if members.keys().any(|key| as_key(key).is_some()) => Value::Map(
            members
                .iter()
                .map(|(key, value)| (as_key(key).unwrap(), message(value)))
                .collect(),
        ),
        serde_json::Value::Object(members) => Value::Record(
            members
                .iter()
                .map(|(key, value)| (key.as_str().into(), message(value)))
                .collect(),
        ),
        scalar => Value::from(scalar),
    }
}

const ORDER: &str =
    "message Order { string id = 1; repeated Line lines = 2; repeated sint32 sizes = 3; Order next = 4; }
                     message Line { double price = 1; }";

#[test]
fn an_error_has_its_field_and_byte() {
    for (hex, expected) in [
        ("0a05 4131", "the message ends too early in `id` at byte 1"),
        ("1200 1203 090000", "the message ends too early in `lines[1].price` at byte 5"),
        ("1203 090000 0a00", "a value runs past the end of the one that holds it in `lines[0].price` at byte 3"),
        ("0a ffffffffffffffff7f", "the message ends too early in `id` at byte 1"),
        ("18 ffffffffffffffffffff01", "a number is longer than 10 bytes in `sizes[0]` at byte 1"),
        ("0a01 ff", "a string is not UTF-8 text in `id` at byte 1"),
        ("0a00 00", "a field has the number 0 at byte 2"),
        ("0f", "15 is not a field's tag at byte 0"),
        ("4c", "group 9 ends without a start at byte 0"),
    ] {
        assert_eq!(decode(&proto3(ORDER), hex), expected);
    }
    let required = proto2("message M { optional M inner = 1; required bool ok = 2; }");
    assert_eq!(decode(&required, "1001 0a00"), "a required field is missing in `inner.ok` at byte 4");
}

#[test]
fn what_the_schema_does_not_expect_is_read_as_googles_runtimes_read_it() {
    // Packed and single items mix. An unknown field, an unknown group and a wrong wire type are skipped.
    assert_eq!(decode(&proto3(ORDER), "1a020102 1803 4801 4b08014c 0807"), r#"{"sizes":[-1,1,-2]}"#);
    let closed = proto2("message M { optional E e = 1; map<bool, E> m = 2; enum E { A = 0; B = 1; } }");
    assert_eq!(decode(&closed, "0801 0807 120408011007 1200"), r#"{"e":"B","m":{"false":"A"}}"#);
    let group = proto2(
        "message M { repeated group G = 1 { optional float x = 2; } extensions 9; } extend M { optional bytes y = 9; }",
    );
    assert_eq!(decode(&group, "0b15cdcccc3d0c 4a01ff"), r#"{"G":[{"x":0.1}],"y":"/w=="}"#);
    let edition = "edition = \"2023\"; message M { M m = 1 [features.message_encoding = DELIMITED]; int32 a = 2;
                   int32 b = 3 [features.field_presence = IMPLICIT]; }";
    assert_eq!(decode(edition, "0b 1000 1800 0c"), r#"{"m":{"a":0}}"#);
}

#[test]
fn endless_nesting_meets_the_limit() {
    let check = || {
        let schema = load_one(&proto2("message M { optional group G = 1 { optional M m = 1; } }"));
        // The known group and then unknown ones, and unknown ones alone.
        for start_tag in [0x0b, 0x13] {
            let error = schema
                .codec(RootType::Main)
                .unwrap()
                .decode(&vec![start_tag; 1 << 20])
                .unwrap_err();
            assert_eq!((error.kind, error.offset), (DecodeErrorKind::Limit(Exhausted::Depth), limits::NESTING));
        }
    };
    std::thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}

/// Merging each part as it comes would take minutes.
#[test]
fn a_message_that_is_sent_in_many_parts_is_merged() {
    let schema = load_one(&proto3(ORDER));
    let decoded = schema
        .codec(RootType::Main)
        .unwrap()
        .decode(&[0x22, 2, 0x18, 2].repeat(200_000))
        .unwrap();
    let sizes = decoded.value.field("next").unwrap().field("sizes");
    assert_eq!(sizes, Some(&Value::List(vec![Value::Integer(1); 200_000])));
}

#[test]
fn a_value_that_does_not_fit_is_refused_with_its_place() {
    let schema = load_one(&proto2(
        "message M { repeated uint32 a = 1; oneof o { bool b = 2; bool c = 3; } map<int32, N> d = 4; }
         message N { required bool e = 1; }",
    ));
    for (json, expected) in [
        (r#"{"a": [1, -1]}"#, "the value does not fit `repeated uint32` in `a[1]`"),
        (r#"{"a": [1.5]}"#, "the value does not fit `repeated uint32` in `a[0]`"),
        (r#"{"z": 1}"#, "the schema has no place for the value in `z`"),
        (r#"{"b": true, "c": true}"#, "`b` of the same oneof is set too in `c`"),
        (r#"{"d": {"7": {}}}"#, r#"a value is missing in `d["7"].e`"#),
    ] {
        assert_eq!(encode_json(&schema, json), Err(expected.to_owned()));
    }
}

#[test]
fn a_root_is_found_by_name_indexes_or_rank() {
    let schema = load_one(&proto3(
        "package shop; message Order {} message Shipment { map<string, string> labels = 1; message Parcel {} } message Audit {}",
    ));
    let name = |root| schema.codec(root).ok().and_then(|codec| codec.type_name());
    let parcel = Some("shop.Shipment.Parcel".to_owned());
    assert_eq!(name(RootType::Main).unwrap(), "shop.Order");
    for root in [
        RootType::Named("Shipment.Parcel"),
        RootType::Named("shop.Shipment.Parcel"),
        RootType::Indexes(&[1, 0]),
        RootType::Indexes(&[1, 1]),
        RootType::Rank(4),
    ] {
        assert_eq!(name(root), parcel, "{root:?}");
    }
    assert_eq!([RootType::Named("Parcel"), RootType::Indexes(&[3]), RootType::Rank(5)].map(name), [None, None, None]);
    let position = schema.codec(RootType::Rank(4)).unwrap().position();
    assert_eq!(position, Some(TypePosition { indexes: vec![1, 0], rank: 4 }));
}

/// Each loss as its kind, the place of its finding, and the field in the data.
fn losses(writer: &str, reader: &str, json: &str) -> Vec<String> {
    let (writer, reader) = (load_one(writer), load_one(reader));
    let resolver = Schema::resolver(Both { reader: &reader, writer: &writer }, RootType::Main).unwrap();
    let reading = resolver.read(&encode_json(&writer, json).unwrap()).unwrap();
    let losses = reading.losses.iter();
    losses
        .map(|loss| format!("{:?} {} at {}", loss.kind, loss.path, loss.path.data_path()))
        .collect()
}

#[test]
fn each_loss_has_the_path_of_its_finding() {
    let file = |members: &str| proto2(&format!("message M {{ repeated N n = 1; }} message N {{ {members} }}"));
    let enumeration = |values: &str| format!("optional E a = 1; enum E {{ X = 0; {values} }}");
    for (writer, reader, item, expected) in [
        ("optional int64 a = 1;", "optional int32 a = 1;", r#"{"a": 5}"#, ""),
        ("optional int64 a = 1;", "optional int32 a = 1;", r#"{"a": 4294967301}"#, "Misread N.a at n.a"),
        ("optional int64 a = 1;", "optional int64 renamed = 1;", r#"{"a": 5}"#, ""),
        ("optional int64 a = 1;", "", r#"{"a": 5}"#, "Dropped N.a at n.a"),
        ("", "optional int64 a = 1;", "{}", "Defaulted N.a at n.a"),
        ("", "required int64 a = 1;", "{}", "Fails N.a at n.a"),
        ("optional string a = 1;", "optional N a = 1;", r#"{"a": "hello"}"#, "Fails N.a at n.a"),
        ("optional int64 a = 1 [default = 1];", "optional int64 a = 1;", "{}", "Misread N.a at n.a"),
        ("map<bool, int64> a = 1;", "map<bool, sint64> a = 1;", r#"{"a": {"true": 5}}"#, "Misread N.a.value at n.a"),
        (
            "optional bool a = 1; optional bool b = 2;",
            "optional bool a = 2; optional bool b = 1;",
            r#"{"b": true}"#,
            "Misread N at n.a",
        ),
        (
            "optional bool a = 1; optional bool b = 2;",
            "oneof o { bool a = 1; bool b = 2; }",
            r#"{"a": true, "b": true}"#,
            "Misread N.o at n.a",
        ),
        (&enumeration("Y = 1; Z = 2;"), &enumeration("Z = 1; Y = 2;"), r#"{"a": "Y"}"#, "Misread N.E at n.a"),
        (&enumeration("Y = 1;"), &enumeration("RENAMED = 1;"), r#"{"a": "Y"}"#, ""),
    ] {
        let json = format!(r#"{{"n": [{item}, {item}]}}"#);
        assert_eq!(losses(&file(writer), &file(reader), &json).join("; "), expected, "{writer} -> {reader}");
    }
}

#[test]
fn a_renamed_root_is_followed_and_a_removed_one_fails() {
    let writer = proto3("message Order { bool a = 1; } message Other {}");
    assert_eq!(losses(&writer, &writer.replace("Order", "Sale"), r#"{"a": true}"#), [""; 0]);
    assert_eq!(losses(&writer, &proto3("message Other {}"), "{}"), ["Fails Order at "]);
}
