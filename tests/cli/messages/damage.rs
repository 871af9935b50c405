//! Damage is counted and the rest go on. Forged lengths and compression bombs meet a limit.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, ZlibEncoder};

use super::{BARE_ORDER, assert_refused, base64, bytes_of, decode, decode_registered, fixture, outcomes};
use crate::support::{Scratch, text};

const SYNC: &[u8] = b"0123456789abcdef";

fn zigzag(number: usize) -> Vec<u8> {
    let mut rest = 2 * number;
    let mut bytes = Vec::new();
    while rest >= 0x80 {
        bytes.push(rest.to_le_bytes()[0] | 0x80);
        rest >>= 7;
    }
    bytes.push(rest.to_le_bytes()[0]);
    bytes
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&zigzag(bytes.len()), bytes].concat()
}

fn container(schema: &[u8], codec: &str, blocks: &[(usize, &[u8])]) -> Vec<u8> {
    let entries = [b"avro.schema", schema, b"avro.codec", codec.as_bytes()].map(sized).concat();
    let mut file = [b"Obj\x01\x04", &entries[..], b"\0", SYNC].concat();
    for (count, data) in blocks {
        file.extend([&zigzag(*count), &sized(data), SYNC].concat());
    }
    file
}

/// Deflate blocks of a mebibyte of zeros each, which can follow one another since each ends on a byte.
fn deflated_zeros(mebibytes: usize) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&vec![0; 1 << 20]).unwrap();
    encoder.flush().unwrap();
    encoder.get_ref().repeat(mebibytes)
}

#[test]
fn a_cut_line_spoils_one_message() {
    let capture = bytes_of("kcat/orders.J.jsonl");
    let run = decode_registered(&capture[30..capture.len() - 10], &[]);
    assert_eq!(outcomes(&run), ["malformed", "订单-é😀", "C3", "malformed"]);
}

#[test]
fn a_cut_binary_capture_gives_what_came_before() {
    for (file, expected) in [
        ("kcat/orders.R.bin", &["A1001", "订单-é😀", "C3", "malformed"][..]),
        ("segments/java-none.log", &["A1001", "订单-é😀", "malformed"]),
    ] {
        let capture = bytes_of(file);
        assert_eq!(outcomes(&decode_registered(&capture[..capture.len() - 3], &[])), expected, "{file}");
    }
}

#[test]
fn a_batch_with_a_wrong_checksum_is_counted_whole() {
    let mut segment = bytes_of("segments/java-none.log");
    segment[80] ^= 1;
    let run = decode_registered(&segment, &[]);
    assert_eq!(outcomes(&run), ["malformed", "C3", "C3", "tombstone"]);
    assert_eq!(run.stderr, "5 messages: 2 decoded, 1 tombstone, 2 undecodable (2 malformed)\n");
}

#[test]
fn a_container_goes_on_at_the_next_block() {
    let schema = bytes_of("schemas/order.v1.avsc");
    let half_bad = [BARE_ORDER, &BARE_ORDER[..9]].concat();
    let mut file = container(&schema, "null", &[(3, &half_bad)]);
    // A block whose length misses the sync marker.
    file.extend([&zigzag(1), &zigzag(7), BARE_ORDER, SYNC, &zigzag(1), &sized(BARE_ORDER), SYNC].concat());
    let run = decode_registered(&file, &[]);
    assert_eq!(outcomes(&run), ["A1001", "malformed", "malformed", "A1001"]);
    assert_eq!(run.stderr, "5 messages: 2 decoded, 3 undecodable (3 malformed)\n");
}

#[test]
fn forged_lengths_and_counts_meet_a_limit() {
    let framed = [bytes_of("kcat/orders.R.bin"), b"\x7f\xff\xff\xff".to_vec()].concat();
    assert_refused(&decode_registered(&framed, &[]), &["limit of 32 MiB"]);
    let block = [container(b"\"int\"", "null", &[]), zigzag(1), zigzag(1 << 40)].concat();
    assert_refused(&decode_registered(&block, &[]), &["limit of 64 MiB"]);
    let endless_nulls = container(b"\"null\"", "null", &[(1 << 60, b"")]);
    assert_eq!(outcomes(&decode_registered(&endless_nulls, &[])), ["malformed"]);
}

#[test]
fn compression_bombs_meet_a_limit() {
    let bomb = container(b"\"int\"", "deflate", &[(1, &deflated_zeros(200))]);
    assert_refused(&decode_registered(&bomb, &[]), &["unpacks to more than the limit of 64 MiB"]);

    let zlib_header = &ZlibEncoder::new(Vec::new(), Compression::fast()).finish().unwrap()[..2];
    let scratch = Scratch::folder();
    scratch.write("glue", base64(&[b"\x03\x05".as_slice(), &[7; 16], zlib_header, &deflated_zeros(100)].concat()));
    let run = decode(&scratch, &["--schema", &fixture("schemas/order.v1.avsc"), "glue"]);
    assert_eq!(run.json()["message"], "the zlib payload unpacks to more than the limit of 32 MiB");
}

#[test]
fn deep_nesting_meets_a_limit() {
    let scratch = Scratch::folder();
    scratch
        .write("any.json", "{}")
        .write("deep", "[".repeat(100_000) + &"]".repeat(100_000));
    let result = decode(&scratch, &["--schema", "any.json", "deep"]).json();
    assert!(text(&result["message"]).contains("nested more than 1000 levels"), "{result}");
}
