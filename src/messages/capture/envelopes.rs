//! JSON that wraps records: AWS Lambda's events for Kafka and Kinesis, and the replies of Confluent's REST Proxy.

use super::sink::Sink;
use crate::base::error::Result;
use crate::formats::document::{Node, Value};
use crate::messages::text::{from_base64, parse_json};
use crate::messages::{Header, Origin};

/// How the Kinesis Producer Library starts a record that packs many.
const KINESIS_AGGREGATE: &[u8] = b"\xF3\x89\x9A\xC2";

/// A key or value that is not the base64 that it should be.
struct NotBase64;

pub(super) fn lambda_event(text: &[u8], sink: &mut Sink<'_, '_>) -> Result<()> {
    // An event holds many records, so its line is no use in finding one.
    sink.place.line = None;
    let Some(event) = parse_json(text) else { return sink.damaged(1, "the Lambda event is not valid JSON") };
    if let Some(partitions) = event.get("records").and_then(Node::as_object) {
        let mut records = partitions
            .iter()
            .flat_map(|partition| partition.node.as_array().unwrap_or_default());
        return records.try_for_each(|record| lambda_kafka_record(record, sink));
    }
    match event.get("Records").and_then(Node::as_array) {
        Some(records) => records.iter().try_for_each(|record| kinesis_record(record, sink)),
        None => sink.damaged(1, "the Lambda event has no records"),
    }
}

fn lambda_kafka_record(record: &Node, sink: &mut Sink<'_, '_>) -> Result<()> {
    set_position(record, sink);
    let (Ok(key), Ok(value)) = (base64_member(record, "key"), base64_member(record, "value")) else {
        return sink.damaged(1, "the record's key or value is not base64");
    };
    let mut headers = Vec::new();
    for header in record.get("headers").and_then(Node::as_array).unwrap_or_default() {
        for member in header.as_object().unwrap_or_default() {
            headers.push((member.key.as_bytes(), member.node.as_array().and_then(signed_bytes)));
        }
    }
    let headers: Vec<Header<'_>> = headers
        .iter()
        .map(|(name, value)| Header { name, value: value.as_deref() })
        .collect();
    let schema_id = |metadata: &str| {
        let id = record.get(metadata)?.get("schemaId")?;
        id.as_str().or(id.as_number())
    };
    let origin =
        Origin::Stripped { key_id: schema_id("keySchemaMetadata"), value_id: schema_id("valueSchemaMetadata") };
    sink.record(key.as_deref(), value.as_deref(), &headers, origin)
}

/// Java's bytes run from -128 to 127, and Lambda prints them so.
fn signed_bytes(numbers: &[Node]) -> Option<Vec<u8>> {
    let byte = |number: &Node| Some(number.as_number()?.parse::<i16>().ok()?.to_le_bytes()[0]);
    numbers.iter().map(byte).collect()
}

fn kinesis_record(record: &Node, sink: &mut Sink<'_, '_>) -> Result<()> {
    let Some(kinesis) = record.get("kinesis") else { return sink.damaged(1, "the record is not from Kinesis") };
    let key = kinesis.get("partitionKey").and_then(Node::as_str).map(str::as_bytes);
    match base64_member(kinesis, "data") {
        Ok(Some(data)) if data.starts_with(KINESIS_AGGREGATE) => {
            sink.damaged(1, "the record is an aggregate of the Kinesis Producer Library; deaggregate it first")
        }
        Ok(Some(data)) => sink.record(key, Some(&data), &[], Origin::Wire),
        Ok(None) | Err(NotBase64) => sink.damaged(1, "the record's data is not base64"),
    }
}

pub(super) fn rest_proxy_record(text: &[u8], sink: &mut Sink<'_, '_>) -> Result<()> {
    let Some(record) = parse_json(text).filter(|record| record.get("value").is_some()) else {
        return sink.damaged(1, "the item is not a whole record of the REST Proxy");
    };
    set_position(&record, sink);
    let as_written = |name: &str| {
        let node = record.get(name).filter(|node| !matches!(node.value, Value::Null))?;
        Some(&text[node.span.range()])
    };
    // The binary format has base64 in both parts. The others have the messages themselves, as JSON.
    match (base64_member(&record, "key"), base64_member(&record, "value")) {
        (Ok(key), Ok(value)) => sink.record(key.as_deref(), value.as_deref(), &[], Origin::Wire),
        _ => sink.record(as_written("key"), as_written("value"), &[], Origin::JsonText),
    }
}

fn set_position(record: &Node, sink: &mut Sink<'_, '_>) {
    let number = |name: &str| record.get(name)?.as_number()?.parse().ok();
    sink.place.partition = number("partition");
    sink.place.offset = number("offset");
}

fn base64_member(record: &Node, name: &str) -> Result<Option<Vec<u8>>, NotBase64> {
    match record.get(name).map(|node| &node.value) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => from_base64(text.as_bytes()).map(Some).ok_or(NotBase64),
        Some(_) => Err(NotBase64),
    }
}
