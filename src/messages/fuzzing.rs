//! What the fuzz targets for captures and prefixes run, and a seeded test that runs the same on mutated recordings.

use std::sync::{Arc, LazyLock};

use super::decoded::Decoded;
use super::{CaptureKind, Captures, Entry, Inference, Input, Part, SchemaName, Store, Writers};
use crate::base::error::Result;
use crate::base::{Profile, RelPath, Source};
use crate::formats::in_memory::Files;
use crate::formats::{Format, Request, Schema};

const AVRO: &str = r#"{"type": "record", "name": "Order", "fields": [
    {"name": "id", "type": "string"}, {"name": "amount", "type": "long"},
    {"name": "rest", "type": ["null", {"type": "array", "items": "Order"}]}]}"#;
const PROTOBUF: &str = r#"syntax = "proto3";
    message Order { string id = 1; int64 amount = 2; }
    message Shipment { map<string, Order> orders = 1; message Parcel { double kilos = 1; } }"#;
const JSON: &str = r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#;

static SCHEMAS: LazyLock<Vec<Schema>> = LazyLock::new(|| {
    let files =
        [(Format::Avro, "a.avsc", AVRO), (Format::Protobuf, "a.proto", PROTOBUF), (Format::Json, "a.json", JSON)];
    let load = |(format, name, text): (Format, &str, &str)| {
        let main = &Source::new(RelPath::new(name), text.to_owned());
        let lookup = &Files(vec![Arc::clone(main)]);
        let request = Request { main, member: None, lookup, stored: true, profile: Profile::default() };
        format.load(&request).unwrap_or_else(|_| panic!("{name} is invalid"))
    };
    files.map(load).into()
});

/// Reads `data` as the capture that it looks like, and again with the checksum of a first record batch mended,
/// which chance alone would never get past.
pub(crate) fn read_capture(data: &[u8]) {
    let _ = read(data, None);
    if let Some(mended) = with_batch_checksum(data) {
        let _ = read(&mended, Some(CaptureKind::Segment));
    }
}

pub(crate) fn read_message(data: &[u8]) {
    assert_eq!(read(data, Some(CaptureKind::Raw)).ok(), Some(1), "one message has one outcome");
}

fn with_batch_checksum(data: &[u8]) -> Option<Vec<u8>> {
    let length = u32::from_be_bytes(data.get(8..12)?.try_into().ok()?) as usize;
    let checksum = crc32c::crc32c(data.get(21..length.checked_add(12)?)?);
    Some([&data[..17], &checksum.to_be_bytes(), &data[21..]].concat())
}

/// Decodes and infers from every message, and gives their number.
fn read(data: &[u8], kind: Option<CaptureKind>) -> Result<usize> {
    let input = Input::Bytes { bytes: data.to_vec(), name: "capture".to_owned() };
    let captures = Captures { inputs: vec![input], kind, part: Part::Value, expects_json: false };
    let store = Store::default();
    let known = SCHEMAS.iter().map(|schema| (SchemaName::default(), schema));
    let mut writers = Writers::new(&store, &captures, None, known);
    let mut inference = Inference::default();
    let mut messages = 0;
    captures.read(&mut |entry| {
        let decoded = Decoded::of(&entry, messages, &mut writers)?;
        assert_eq!(decoded.place.index, messages, "messages are numbered without a gap");
        messages += entry.messages();
        if let Entry::Record(record) = &entry {
            inference.add(record, Part::Value)?;
        }
        Ok(())
    })?;
    inference.into_schema(None, false);
    Ok(messages)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use fastrand::Rng;

    use super::{read, read_capture, read_message};
    use crate::base::limits;
    use crate::messages::{files_below, from_base64};

    fn recordings() -> impl Iterator<Item = Vec<u8>> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/messages");
        let folders = ["kcat", "container", "segments", "lambda", "console"].map(|folder| root.join(folder));
        let files: Vec<_> = folders.iter().flat_map(|folder| files_below(folder)).collect();
        files.into_iter().map(|file| std::fs::read(file.unwrap()).unwrap())
    }

    fn mutated(original: &[u8], random: &mut Rng) -> Vec<u8> {
        const AWKWARD: [&[u8]; 6] =
            [b"\xff\xff\xff\xff\xff\xff\xff\xff\x7f", b"\x7f\xff\xff\xff", b"\0", b"\n", b"[", b"\\"];
        let mut bytes = original.to_vec();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=bytes.len());
            let end = bytes.len().min(start + random.usize(..9));
            let replacement = match random.usize(..5) {
                0 => AWKWARD[random.usize(..AWKWARD.len())].to_vec(),
                1 => bytes[start..end].repeat(random.usize(..3)),
                2 => {
                    bytes.truncate(end);
                    Vec::new()
                }
                _ => (start..end).map(|_| random.u8(..)).collect(),
            };
            bytes.splice(start..end, replacement);
        }
        bytes
    }

    fn on_a_large_stack(test: fn()) {
        std::thread::Builder::new()
            .stack_size(limits::STACK_BYTES)
            .spawn(test)
            .unwrap()
            .join()
            .unwrap();
    }

    #[test]
    fn no_mutated_capture_panics() {
        on_a_large_stack(|| {
            let mut random = Rng::with_seed(1);
            let (mut accepted, mut refused) = (0, 0);
            for recording in recordings() {
                for _ in 0..40 {
                    let capture = mutated(&recording, &mut random);
                    read_capture(&capture);
                    *(if read(&capture, None).is_ok() { &mut accepted } else { &mut refused }) += 1;
                }
            }
            assert!(accepted > 400 && refused > 100, "the mutants must reach the readers: {accepted}, {refused}");
        });
    }

    #[test]
    fn every_mutated_message_has_one_outcome() {
        on_a_large_stack(|| {
            let mut random = Rng::with_seed(2);
            let rows = [
                include_str!("../../tests/messages/confluent/messages.jsonl"),
                include_str!("../../tests/messages/glue/messages.jsonl"),
            ];
            for row in rows.concat().lines() {
                let row: serde_json::Value = serde_json::from_str(row).unwrap();
                let message = from_base64(row["value_base64"].as_str().unwrap_or_default().as_bytes()).unwrap();
                for _ in 0..100 {
                    read_message(&mutated(&message, &mut random));
                }
            }
        });
    }
}
