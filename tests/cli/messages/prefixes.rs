//! Each registry's way to name a schema, and the guess where nothing does.

use serde_json::{Value, json};

use super::{
    BARE_ORDER, base64, bytes_of, decode, decode_registered, fixture, json_lines, outcomes, piped, rows_of, snapshot,
};
use crate::support::{Run, Scratch, text};

/// The recording is Python's view: it writes times and Protobuf's 64-bit integers and bytes in its own way.
fn as_we_show(mut recorded: Value) -> Value {
    if recorded.get("at").is_some() {
        recorded["at"] = json!("2025-01-01T00:00:00Z");
    }
    if let Some(digits) = recorded["amount"].as_str() {
        recorded["amount"] = json!(digits.parse::<i64>().unwrap());
    }
    recorded
}

fn with_schema(file: &str, message: &[u8], flags: &[&str]) -> Run {
    let schema = fixture(&format!("schemas/{file}"));
    decode(&Scratch::folder(), &[&["--schema", &schema, "--base64", &base64(message)], flags].concat())
}

#[test]
fn every_message_of_the_confluent_client_decodes_to_its_recorded_value() {
    let captures = ["orders", "shop", "orders-json"].map(|topic| bytes_of(&format!("kcat/{topic}.J.jsonl")));
    let run = decode_registered(&captures.concat(), &[]);
    let decoded: Vec<Value> = json_lines(&run.stdout)
        .iter()
        .map(|line| json!([line["key"], line["value"]]))
        .collect();
    let recorded: Vec<Value> = rows_of("confluent/messages.jsonl")
        .iter()
        .filter(|row| row["topic"] != "poison")
        .map(|row| json!([row["name"], as_we_show(row["decoded"].clone())]))
        .collect();
    assert_eq!((run.code, decoded), (0, recorded));
}

#[test]
fn a_line_names_the_place_and_the_schema() {
    let lines = json_lines(&decode_registered(&bytes_of("kcat/shop.J.jsonl"), &[]).stdout);
    let expected = json!({
        "index": 4, "line": 5, "partition": 0, "offset": 4, "key": "proto-third", "status": "decoded",
        "schema": {"subject": "shop-value", "version": 1, "id": "3"}, "type": "shop.Audit", "value": {"who": "ana"},
    });
    assert_eq!(lines[4], expected);
}

#[test]
fn glue_messages_decode_with_and_without_zlib() {
    let rows = rows_of("glue/messages.jsonl");
    let version =
        |row: &Value| json!({"subject": row["name"], "version": 1, "id": row["version_id"], "file": row["schema"]});
    let scratch = Scratch::folder();
    scratch.write("registry.json", snapshot("glue", &[version(&rows[0]), version(&rows[2])]));
    scratch.write(
        "capture",
        rows.iter()
            .map(|row| format!("{}\n", text(&row["value_base64"])))
            .collect::<String>(),
    );
    let lines = json_lines(&decode(&scratch, &["--snapshot", "registry.json", "capture"]).stdout);
    let values: Vec<Value> = lines.iter().map(|line| line["value"].clone()).collect();
    assert_eq!(values, rows.iter().map(|row| as_we_show(row["decoded"].clone())).collect::<Vec<_>>());
}

#[test]
fn each_protobuf_prefix_names_its_type() {
    let who = b"\x0a\x03ana".as_slice();
    let parcel = b"\x09\0\0\0\0\0\0\xf8\x3f".as_slice();
    for (prefix, body, type_name) in [
        (b"\0\0\0\0\x03\x04\x02\x00".to_vec(), parcel, "shop.Shipment.Parcel"),
        (b"\0\0\0\0\x03\x04\x02\x02".to_vec(), parcel, "shop.Shipment.Parcel"),
        ([b"\x03\0".as_slice(), &[7; 16], b"\0"].concat(), who, "shop.Audit"),
        ([b"\x03\0".as_slice(), &[7; 16], b"\x04"].concat(), parcel, "shop.Shipment.Parcel"),
        (b"\0\0\0\0\x03\x07\x0a\x05Audit".to_vec(), who, "shop.Audit"),
        (Vec::new(), who, "shop.Order"),
    ] {
        assert_eq!(with_schema("shop.proto", &[&prefix, body].concat(), &[]).json()["type"], type_name, "{prefix:?}");
    }
    assert_eq!(with_schema("shop.proto", who, &["--type", "Audit"]).json()["value"], json!({"who": "ana"}));
    assert_eq!(with_schema("shop.proto", who, &["--type", "Audits"]).code, 2);
}

#[test]
fn rocketmq_ids_are_looked_up() {
    let id = 0x0123_4567_89AB_C001_u64;
    let version =
        |subject, id: u64, file| json!({"subject": subject, "version": 1, "id": id.to_string(), "file": file});
    let versions = [version("avro", id, "order.v1.avsc"), version("json", id + 0x4000, "order.schema.json")];
    let avro = [b"\x10", &id.to_be_bytes()[..], BARE_ORDER].concat();
    let plain = [&(id + 0x4000).to_be_bytes()[..], br#"{"id":"J1","amount":1}"#].concat();
    let scratch = Scratch::folder();
    scratch.write("registry.json", snapshot("rocketmq", &versions));
    scratch.write("capture", format!("{}\n{}\n", base64(&avro), base64(&plain)));
    assert_eq!(outcomes(&decode(&scratch, &["--snapshot", "registry.json", "capture"])), ["A1001", "J1"]);
}

#[test]
fn a_schema_file_reads_through_every_prefix() {
    let glue = [b"\x03\0".as_slice(), &[7; 16]].concat();
    let guid = [b"\x01".as_slice(), &[7; 16]].concat();
    let prefixes: [&[u8]; 6] =
        [b"", b"\0\0\x01\x86\x9f", b"\0\0\0\0\0\0\0\0\x2a", b"\x10\x01\x02\x03\x04\x05\x06\x07\x08", &glue, &guid];
    for prefix in prefixes {
        let run = with_schema("order.v1.avsc", &[prefix, BARE_ORDER].concat(), &[]);
        assert_eq!((outcomes(&run), &run.json()["guessed"]), (vec!["A1001".to_owned()], &json!(true)), "{prefix:?}");
    }
}

#[test]
fn an_apicurio_header_names_the_schema() {
    let record =
        json!({"value": base64(BARE_ORDER), "headers": [{"apicurio.value.contentId": [0, 0, 0, 0, 0, 0, 0, 1]}]});
    let event = json!({"eventSource": "aws:kafka", "records": {"orders-0": [record]}});
    assert_eq!(outcomes(&decode_registered(event.to_string().as_bytes(), &[])), ["A1001"]);
}

#[test]
fn a_bare_message_that_starts_like_a_prefix_is_read_bare() {
    let scratch = Scratch::folder();
    let fields: Vec<Value> = ('a'..='f').map(|name| json!({"name": name, "type": "int"})).collect();
    scratch.write("zeros.avsc", json!({"type": "record", "name": "Zeros", "fields": fields}).to_string());
    let run = decode(&scratch, &["--schema", "zeros.avsc", "--hex", "00 00 00 00 02 04"]);
    assert_eq!(run.json()["value"], json!({"a": 0, "b": 0, "c": 0, "d": 0, "e": 1, "f": 2}));
}

#[test]
fn one_version_is_guessed_for_all_the_messages_of_an_id() {
    let scratch = Scratch::folder();
    let with_symbols = |symbols: Value| json!({"type": "enum", "name": "Colour", "symbols": symbols}).to_string();
    scratch.write("v1.avsc", with_symbols(json!(["RED", "GREEN"])));
    scratch.write("v2.avsc", with_symbols(json!(["BLUE"])));
    // The first message fits both versions, and only the second tells that id 1 is the older one.
    let capture = b"000000000100\n000000000102\n000000000200\n";
    let run = piped(&scratch, &["decode", "--schema", "v1.avsc", "--schema", "v2.avsc", "-"], capture);
    assert_eq!(run.stdout, "line 1 (v1.avsc): \"RED\"\nline 2 (v1.avsc): \"GREEN\"\nline 3 (v2.avsc): \"BLUE\"\n");
    let note = "note: the writer's schema is a guess, from what fits: v1.avsc for id 1, v2.avsc for id 2";
    assert_eq!(run.stderr, format!("{note}\n3 messages: 3 decoded\n"));
}

#[test]
fn a_protobuf_version_that_skips_no_field_is_the_better_guess() {
    let scratch = Scratch::folder();
    scratch.write("v1.proto", "syntax = \"proto3\"; message Order { string id = 1; int32 count = 2; }");
    scratch.write("v2.proto", "syntax = \"proto3\"; message Order { string id = 1; }");
    let run = decode(&scratch, &["--schema", "v1.proto", "--schema", "v2.proto", "--hex", "0a01411007"]);
    assert_eq!(run.json()["value"], json!({"id": "A", "count": 7}));
}

#[test]
fn fields_that_the_schema_lacks_are_not_dropped_in_silence() {
    let line = with_schema("shop.proto", b"\x0a\x01A\x78\x07", &[]).json();
    assert_eq!(json!([line["value"], line["unknown_fields"]]), json!([{"id": "A"}, true]));
}

#[test]
fn each_record_of_an_idl_file_is_a_schema_of_its_own() {
    let scratch = Scratch::folder();
    scratch.write("shop.avdl", "protocol Shop { record Order { string id; } record Count { long number; } }");
    scratch.write("capture", "0241\n02\n");
    let run = scratch.run(&["decode", "--schema", "shop.avdl", "capture"]);
    assert_eq!(
        run.stdout,
        "line 1 (Order in shop.avdl): {\"id\":\"A\"}\nline 2 (Count in shop.avdl): {\"number\":1}\n"
    );
}
