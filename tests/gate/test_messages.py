"""Messages that the real confluent-kafka client serializes, decoded by us."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from scratch import BINARY, Repository, record

AVRO = record(
    {"name": "id", "type": "string"},
    {"name": "amount", "type": "long"},
    {"name": "coupon", "type": ["null", "string"]},
    {"name": "tax", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
    {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    {"name": "labels", "type": {"type": "map", "values": "double"}},
)
JSON_SCHEMA = json.dumps({"title": "Order", "type": "object", "properties": {"amount": {"type": "integer"}}})
PROTO = """syntax = "proto3";
package shop;
message Order { string id = 1; sint32 change = 2; }
message Shipment {
  message Parcel { double kilos = 1; }
  repeated Parcel parcels = 1;
}
"""
# The same file as protoc would describe it, which spares the tests a compiler.
DESCRIPTOR = """name: "shop.proto" package: "shop" syntax: "proto3"
message_type {
  name: "Order"
  field { name: "id" number: 1 type: TYPE_STRING label: LABEL_OPTIONAL }
  field { name: "change" number: 2 type: TYPE_SINT32 label: LABEL_OPTIONAL }
}
message_type {
  name: "Shipment"
  nested_type { name: "Parcel" field { name: "kilos" number: 1 type: TYPE_DOUBLE label: LABEL_OPTIONAL } }
  field { name: "parcels" number: 1 type: TYPE_MESSAGE type_name: ".shop.Shipment.Parcel" label: LABEL_REPEATED }
}
"""
BEYOND_A_DOUBLE = -(2**53) - 1

Serializer = Callable[[Any, SerializationContext], bytes]


@dataclass(frozen=True)
class Case:
    format: str
    text: str
    serializer: Callable[[SchemaRegistryClient, dict[str, object]], Serializer]
    message: object
    expected: object


def protobuf_case(name: str, fields: dict[str, object]) -> Case:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(text_format.Parse(DESCRIPTOR, descriptor_pb2.FileDescriptorProto()))
    kind = message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
    return Case("protobuf", PROTO, lambda client, conf: ProtobufSerializer(kind, client, conf), kind(**fields), fields)


ORDER = {"id": "订单\n😀", "amount": BEYOND_A_DOUBLE, "coupon": "SPRING", "labels": {"kilos": 1.5}}
CASES = {
    "avro": Case(
        "avro",
        AVRO,
        lambda client, conf: AvroSerializer(client, AVRO, conf=conf),
        ORDER | {"tax": Decimal("-4.15"), "at": datetime(2025, 1, 1, tzinfo=UTC)},
        ORDER | {"tax": "-4.15", "at": "2025-01-01T00:00:00Z"},
    ),
    "json": Case(
        "json", JSON_SCHEMA, lambda client, conf: JSONSerializer(JSON_SCHEMA, client, conf=conf), ORDER, ORDER
    ),
    "protobuf-first": protobuf_case("shop.Order", {"id": "订单", "change": -300}),
    "protobuf-second": protobuf_case("shop.Shipment", {"parcels": [{"kilos": 1.5}, {}]}),
    "protobuf-nested": protobuf_case("shop.Shipment.Parcel", {"kilos": 0.25}),
}


def snapshot(client: SchemaRegistryClient, case: Case) -> str:
    """The client registers a Protobuf descriptor, which a real registry would keep as text."""
    registered = client.get_latest_version("orders-value")
    version = {"version": registered.version, "id": str(registered.schema_id), "guid": registered.guid}
    version |= {"format": case.format, "schema": {"lines": case.text.split("\n")}}
    subjects = {"orders-value": {"versions": [version]}}
    return json.dumps({"snapshot_format": 2, "registry": "confluent", "all_subjects": True, "subjects": subjects})


def lambda_event(payload: bytes, headers: dict[str, bytes]) -> str:
    """A capture that holds headers and is plain JSON."""
    message = {"partition": 0, "offset": 7, "value": base64.b64encode(payload).decode()}
    message["headers"] = [{name: list(value)} for name, value in headers.items()]
    return json.dumps({"eventSource": "aws:kafka", "records": {"orders-0": [message]}})


@pytest.mark.parametrize("id_in_header", [False, True], ids=["prefix", "header"])
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_we_decode_what_the_client_serializes(tmp_path: Path, case: Case, id_in_header: bool) -> None:
    client = SchemaRegistryClient.new_client({"url": "mock://"})
    conf: dict[str, object] = {"schema.id.serializer": header_schema_id_serializer} if id_in_header else {}
    headers: dict[str, bytes] = {}
    payload = case.serializer(client, conf)(case.message, SerializationContext("orders", MessageField.VALUE, headers))
    assert bool(headers) == id_in_header

    folder = Repository(tmp_path)
    folder.write({"registry.json": snapshot(client, case), "event.json": lambda_event(payload, headers)})
    done = folder.run(BINARY, "decode", "--snapshot=registry.json", "--output=json", "event.json")
    assert done.returncode == 0, done.stdout + done.stderr
    decoded = json.loads(done.stdout)
    assert (decoded["schema"]["subject"], decoded["value"]) == ("orders-value", case.expected)
