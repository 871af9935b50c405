//! Each kind of capture is told from its content and gives the same messages; the unsafe kinds are refused.

use serde_json::{Value, json};

use super::{
    BARE_ORDER, assert_refused, base64, bytes_of, decode, decode_registered, fixture, json_lines, outcomes, piped,
    with_registry,
};
use crate::support::Scratch;

const ORDERS: [&str; 4] = ["A1001", "订单-é😀", "C3", "C3"];

fn order() -> Vec<u8> {
    [b"\0\0\0\0\x01", BARE_ORDER].concat()
}

fn column(capture: &[u8], name: &str) -> Value {
    json_lines(&decode_registered(capture, &[]).stdout)
        .iter()
        .map(|line| line[name].clone())
        .collect()
}

#[test]
fn kcat_and_lambda_keep_headers() {
    for file in ["kcat/orders.J.jsonl", "lambda/msk-event.json"] {
        assert_eq!(outcomes(&decode_registered(&bytes_of(file), &[])), ORDERS, "{file}");
        assert_eq!(column(&bytes_of(file), "offset"), json!([0, 1, 2, 3]), "{file}");
    }
}

#[test]
fn kcat_gives_back_every_byte_of_key_and_value() {
    let scratch = Scratch::folder();
    scratch.write("all.avsc", r#"{"type": "fixed", "name": "All", "size": 256}"#);
    let every_byte: String = (0..=255_u8).map(char::from).collect();
    for flags in [&[][..], &["--key"]] {
        let run = decode(&scratch, &[&["--schema", "all.avsc", &fixture("kcat/allbytes.J.jsonl")], flags].concat());
        assert_eq!(run.json()["value"], every_byte);
    }
}

#[test]
fn length_prefixes_keep_tombstones_and_lose_headers() {
    assert_eq!(
        outcomes(&decode_registered(&bytes_of("kcat/orders.R.bin"), &[])),
        ["A1001", "订单-é😀", "C3", "no-prefix"]
    );
    let [framed, whole] =
        ["R.bin", "J.jsonl"].map(|kind| decode_registered(&bytes_of(&format!("kcat/poison.{kind}")), &[]));
    assert_eq!(outcomes(&framed), outcomes(&whole));
    assert_refused(&decode_registered(&bytes_of("kcat/orders.R.bin"), &["--key"]), &["no keys", "kcat -C"]);
}

#[test]
fn a_container_needs_no_schema_under_any_codec() {
    for codec in ["null", "deflate", "snappy", "bzip2", "xz", "zstandard"] {
        let run = decode(&Scratch::folder(), &[&fixture(&format!("container/orders-{codec}.avro"))]);
        assert_eq!(outcomes(&run), ORDERS[..2].repeat(3), "{codec}");
    }
}

#[test]
fn segments_are_read_under_any_codec() {
    let sample = json_lines(&decode_registered(&bytes_of("replay/sample.kcat-J.jsonl"), &[]).stdout);
    let expected: Value = sample[390..410].iter().map(|line| line["value"].clone()).collect();
    for codec in ["none", "gzip", "snappy", "lz4", "zstd"] {
        let java = bytes_of(&format!("segments/java-{codec}.log"));
        assert_eq!(outcomes(&decode_registered(&java, &[])), [&ORDERS[..], &["tombstone"]].concat(), "{codec}");
        assert_eq!(column(&bytes_of(&format!("segments/librdkafka-{codec}.batch")), "value"), expected, "{codec}");
    }
    let preallocated = [bytes_of("segments/java-none.log"), vec![0; 500]].concat();
    assert_eq!(column(&preallocated, "offset"), json!([0, 1, 2, 3, 4]));
}

#[test]
fn an_aborted_transaction_is_left_out_and_an_open_one_is_not() {
    let segment = bytes_of("segments/java-transactions.log");
    let run = decode_registered(&segment, &[]);
    assert_eq!(outcomes(&run), ["A1001"]);
    assert!(run.stderr.contains("left out 1 message of aborted transactions"), "{}", run.stderr);
    let marker_bytes = 78;
    let run = decode_registered(&segment[..segment.len() - marker_bytes], &[]);
    assert_eq!(outcomes(&run), ORDERS[..2]);
    assert!(run.stderr.contains("may yet have been aborted"), "{}", run.stderr);
}

#[test]
fn lines_are_read_however_they_were_saved() {
    let (in_base64, in_hex) = (base64(&order()), hex::encode(order()));
    for capture in [
        format!("{in_base64}\nnull\n{in_base64}"),
        format!("\u{feff}{in_base64}\r\n\r\nnull\r\n  {} \r\n", in_base64.trim_end_matches('=')),
        format!("{in_hex}\rnull\r0x{}\r", in_hex.to_uppercase()),
        format!("3 10 {in_base64}\n3 11 \n3 12 {in_base64}\n"),
    ] {
        assert_eq!(outcomes(&decode_registered(capture.as_bytes(), &[])), ["A1001", "tombstone", "A1001"], "{capture}");
    }
    assert_eq!(column(format!("3 10 {in_hex}\n").as_bytes(), "offset"), json!([10]));
}

#[test]
fn envelopes_give_their_records() {
    let proxied = |value: Value| json!({"topic": "orders", "key": null, "value": value, "partition": 1, "offset": 9});
    let stripped = json!({"value": base64(BARE_ORDER), "valueSchemaMetadata": {"dataFormat": "AVRO", "schemaId": "1"}});
    for (capture, expected) in [
        (json!([proxied(base64(&order()).into()), proxied(Value::Null)]), &["A1001", "tombstone"][..]),
        (json!([proxied(json!({"id": "J1"}))]), &["plain-json"]),
        (json!({"Records": [{"kinesis": {"partitionKey": "k", "data": base64(&order())}}]}), &["A1001"]),
        (json!({"eventSource": "aws:kafka", "records": {"orders-0": [stripped]}}), &["A1001"]),
    ] {
        for text in [format!("{capture}"), format!("{capture:#}\n")] {
            assert_eq!(outcomes(&decode_registered(text.as_bytes(), &[])), expected, "{text}");
        }
    }
}

#[test]
fn a_folder_is_read_in_order_and_its_files_are_named() {
    let scratch = Scratch::folder();
    scratch.write("examples/b/second.json", "{\n  \"id\": \"B\",\n  \"amount\": 2\n}\n");
    scratch.write("examples/a.json", "{\"id\": \"A\", \"amount\": 1}");
    scratch.write_all(&[("examples/README.md", "# Examples"), ("examples/.gitkeep", "x y z")]);
    let run = decode(&scratch, &["--schema", &fixture("schemas/order.schema.json"), "examples"]);
    let lines: Value = json_lines(&run.stdout)
        .iter()
        .map(|line| json!([line["index"], line["file"], line["value"]["id"]]))
        .collect();
    assert_eq!(lines, json!([[0, "examples/a.json", "A"], [1, "examples/b/second.json", "B"]]));
}

#[test]
fn a_pipe_is_read_like_a_file_and_kcats_remarks_are_skipped() {
    let capture =
        [b"% Auto-selecting Consumer mode\n", &bytes_of("kcat/orders.J.jsonl")[..], b"% Reached end of topic\n"]
            .concat();
    let run = piped(&with_registry(), &["decode", "--snapshot", "registry.json", "--output", "json", "-"], &capture);
    assert_eq!((run.code, outcomes(&run)), (0, ORDERS.map(str::to_owned).to_vec()));
}

#[test]
fn a_file_can_be_one_message() {
    assert_eq!(outcomes(&decode_registered(&order(), &[])), ["A1001"]);
    assert_eq!(outcomes(&decode_registered(&[&order()[..], b"\n"].concat(), &[])), ["trailing-bytes"]);
}

#[test]
fn captures_with_line_breaks_for_framing_are_refused() {
    for file in [
        "kcat/orders.default.bin",
        "kcat/poison.default.bin",
        "console/orders.default.bin",
        "console/orders.string-deserializer.bin",
    ] {
        assert_refused(&decode_registered(&bytes_of(file), &[]), &["cannot be split", "kcat -C -b BROKER -t TOPIC -J"]);
    }
}

#[test]
fn lossy_and_ambiguous_text_is_refused_with_the_way_out() {
    let kcat = |payload: Value| json!({"topic": "t", "partition": 0, "offset": 0, "key": null, "payload": payload});
    let mut decoded = kcat(json!({"id": "A1"}));
    decoded["value_schema_id"] = json!(1);
    let long = base64(&[order(), order(), order()].concat());
    for (capture, way_out) in [
        (json!({"topic": "t", "value": "x", "timestamp": 1, "partition": 0, "offset": 0}).to_string(), "%v{base64}"),
        (format!("{:#}", json!({"Partition": 0, "Offset": 0, "Value": "eA=="})), "--value-encoding=base64"),
        (format!("{:#}", kcat(json!("\0\u{fffd}"))), "such as jq"),
        (kcat(json!("\0?")).to_string().replace('?', "\\u00ce"), "rewritten by a JSON tool"),
        (decoded.to_string(), "what `kcat -s` decoded"),
        (json!([{"id": "A1"}, {"id": "A2"}]).to_string(), "--capture json-array"),
        (format!("{}\n{}\n", &long[..76], &long[76..]), "base64 -w0"),
        ("id;amount\nA1;25\n".to_owned(), "not JSON, base64 or hexadecimal"),
    ] {
        assert_refused(&decode_registered(capture.as_bytes(), &[]), &[way_out]);
    }
    assert_refused(&decode_registered(b"\xff\xfe{\0}\0", &[]), &["UTF-16"]);
    assert_refused(&decode(&Scratch::folder(), &["absent.jsonl"]), &["cannot read absent.jsonl"]);
}

#[test]
fn a_capture_that_is_packed_or_not_fetched_is_refused_with_the_way_out() {
    for (start, advice) in [
        (&b"\x1f\x8b\x08\0"[..], "`gzip -dc`"),
        (b"\x28\xb5\x2f\xfd\x04", "`zstd -dc`"),
        (b"\xfd7zXZ\0", "`xz -dc`"),
        (b"PK\x03\x04\x14\0", "unpack it"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "`git lfs pull`"),
    ] {
        assert_refused(&decode_registered(start, &[]), &[advice]);
    }
}
