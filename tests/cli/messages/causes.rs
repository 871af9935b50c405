//! Why a message does not decode.

use serde_json::{Value, json};

use super::{BARE_ORDER, base64, bytes_of, decode, decode_registered, fixture, json_lines, outcomes, with_registry};
use crate::support::{Scratch, text};

fn diagnosis(message: &[u8]) -> Value {
    let run = decode(&with_registry(), &["--snapshot", "registry.json", "--base64", &base64(message)]);
    assert_eq!(run.code, 1, "{run:#?}");
    run.json()
}

#[test]
fn each_poison_message_gets_its_cause_and_the_schemas_that_fit() {
    let run = decode_registered(&bytes_of("kcat/poison.J.jsonl"), &[]);
    let results: Vec<Value> = json_lines(&run.stdout)
        .iter()
        .map(|line| json!([line["key"], line["cause"], line["fits"]]))
        .collect();
    let expected = json!([
        ["poison-tombstone", null, null],
        ["poison-empty", "empty", []],
        ["poison-plain-json", "plain-json", ["orders-json-value version 1"]],
        ["poison-bare-avro", "no-prefix", ["orders-value version 1"]],
        ["poison-unknown-id", "unknown-id", ["orders-value version 1"]],
        ["poison-truncated", "truncated", []],
        ["poison-trailing", "trailing-bytes", []],
        ["poison-wrong-id", "trailing-bytes", ["orders-value version 2"]],
        ["poison-base64-twice", "base64-text", ["orders-value version 1"]],
        ["poison-utf8-mangled", "passed-through-text", []],
        ["poison-long-key", "unknown-id", []],
    ]);
    assert_eq!((run.code, Value::from(results)), (1, expected));
}

#[test]
fn people_get_the_words_that_they_search_for() {
    let run = with_registry().run(&["decode", "--snapshot", "registry.json", &fixture("kcat/poison.J.jsonl")]);
    let headlines: Vec<&str> = run.stdout.lines().filter_map(|line| Some(line.split_once("]: ")?.1)).collect();
    assert_eq!(
        headlines,
        [
            "the message has 0 bytes, which is not the same as a tombstone",
            "Unknown magic byte 0x7b: the message is plain JSON, with no prefix",
            "Unknown magic byte 0x0a: the message has no prefix that names its schema",
            "Schema not found: id 99999 is not in this registry",
            "under orders-value version 1, the message ends too early in `at` at byte 18",
            "orders-value version 1 reads up to byte 25, with 1 byte left over",
            "orders-value version 1 reads up to byte 28, with 4 bytes left over",
            "Unknown magic byte 0x41: the message is base64 text of a message with the id 1",
            "the bytes passed through a string: in 6 places, from byte 11 on, the replacement character (EF BF BD) \
             stands for bytes that are lost",
            "Schema not found: id 0, since these 8 bytes are the long number 42 and no prefix",
        ]
    );
    assert!(
        run.stderr
            .starts_with("11 messages: 0 decoded, 1 tombstone, 10 undecodable (1 empty, "),
        "{}",
        run.stderr
    );
}

#[test]
fn a_message_cut_anywhere_is_truncated() {
    let whole = [b"\0\0\0\0\x01", BARE_ORDER].concat();
    let capture: String = (1..whole.len()).map(|length| hex::encode(&whole[..length]) + "\n").collect();
    assert_eq!(
        outcomes(&decode_registered(capture.as_bytes(), &["--capture", "hex"])),
        vec!["truncated"; whole.len() - 1]
    );
    let cut = diagnosis(&whole[..8]);
    assert_eq!(json!([cut["field"], cut["byte"]]), json!(["id", 5]));
}

#[test]
fn bytes_that_were_read_as_latin_1_can_be_restored() {
    let spoiled: String = [b"\0\0\0\0\x01", BARE_ORDER].concat().into_iter().map(char::from).collect();
    let result = diagnosis(spoiled.as_bytes());
    assert_eq!(json!([result["cause"], result["fits"]]), json!(["passed-through-text", ["orders-value version 1"]]));
}

#[test]
fn wrong_protobuf_indexes_are_named() {
    for (message, reason) in [
        (b"\0\0\0\0\x03\x0a\x05A1001\x10\x07".as_slice(), "the Protobuf message indexes are left out"),
        (b"\0\0\0\0\x03\x02\x01\x0a\x01A", "are negative, too many or cut short"),
        (b"\0\0\0\0\x03\x02\x12\x0a\x01A", "has no message type at the message indexes [9]"),
    ] {
        let result = diagnosis(message);
        assert!(result["cause"] == "malformed" && text(&result["message"]).contains(reason), "{result}");
    }
}

#[test]
fn a_schema_file_tells_a_damaged_bare_message_from_another_kind() {
    let messages = [&BARE_ORDER[..15], &[BARE_ORDER, b"\x02"].concat(), br#"{"id":"A1001"}"#, b"customer-17"];
    let scratch = Scratch::folder();
    scratch.write("capture", messages.map(base64).join("\n"));
    let run = decode(&scratch, &["--schema", &fixture("schemas/order.v1.avsc"), "capture"]);
    assert_eq!(outcomes(&run), ["truncated", "trailing-bytes", "plain-json", "no-prefix"]);
}

#[test]
fn json_is_held_to_its_schema_and_keeps_every_digit() {
    let scratch = Scratch::folder();
    let exact = r#"{"id":"A1","amount":123456789012345678901234567890}"#;
    scratch.write("capture", format!("{exact}\n{{\"id\":7,\"amount\":1}}\n{{\"id\":\"A3\",\"amo\n"));
    let run = decode(&scratch, &["--schema", &fixture("schemas/order.schema.json"), "capture"]);
    assert_eq!(outcomes(&run), ["A1", "malformed", "truncated"]);
    assert!(run.stdout.contains(exact), "{}", run.stdout);
}

#[test]
fn with_no_schema_the_id_is_still_told() {
    let run = decode(&Scratch::folder(), &["--base64", &base64(&[b"\0\0\0\0\x07", BARE_ORDER].concat())]);
    assert_eq!(run.json()["message"], "Schema not found: id 7, and no schema was given");
}

#[test]
fn a_message_cannot_steer_a_terminal_or_a_log() {
    let scratch = Scratch::folder();
    let value = json!({"id": "\u{1b}[2J\u{9b}\u{202e}##[error]", "amount": 1});
    scratch.write("capture", value.to_string());
    for output in ["human", "json"] {
        let run =
            scratch.run(&["decode", "--schema", &fixture("schemas/order.schema.json"), "capture", "--output", output]);
        assert!(
            run.code == 0 && run.stdout.is_ascii() && !run.stdout.contains('\u{1b}') && !run.stdout.contains("##[")
        );
        assert!(output == "human" || run.json()["value"] == value);
    }
}

#[test]
fn a_schema_of_no_known_format_is_refused_with_advice_that_decode_can_follow() {
    let run = Scratch::folder()
        .write("a.txt", "text")
        .run(&["decode", "--schema", "a.txt", "--hex", "00"]);
    assert!(run.code == 2 && run.stderr.contains("ends in .avsc") && !run.stderr.contains("--format"), "{run:#?}");
}

#[test]
fn an_error_is_one_more_line_of_json() {
    let scratch = Scratch::folder();
    scratch.write_all(&[("a.avsc", "\"int\""), ("a.txt", "Ag==\n"), ("b.txt", "no capture!\n")]);
    let run = scratch.report(&["decode", "--schema", "a.avsc", "a.txt", "b.txt"]);
    assert_eq!(run.code, 2);
    assert!(text(&json_lines(&run.stdout).last().unwrap()["error"]["message"]).contains("b.txt"), "{run:#?}");
}
