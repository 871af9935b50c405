"""Exported rules on real JSONata engines, and migrated messages through kcat and a mock Kafka cluster."""

import io
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fastavro
import pytest
from confluent_kafka import Producer
from confluent_kafka.schema_registry import Metadata, MetadataProperties, RuleSet, Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.rules.jsonata.jsonata_executor import JsonataExecutor
from confluent_kafka.serialization import MessageField, SerializationContext
from scratch import BINARY, PROJECT, Repository

CONTEXT = SerializationContext("orders", MessageField.VALUE)
Message = dict[str, Any]

# Reads a rule and messages, and prints what the reference engine makes of each.
REFERENCE_ENGINE = """
const {rule, messages} = JSON.parse(require("fs").readFileSync(0));
const expression = require("jsonata")(rule);
Promise.all(messages.map((message) => expression.evaluate(message))).then((all) => console.log(JSON.stringify(all)));
"""


def record(name: str, **fields: object) -> Message:
    return {"type": "record", "name": name, "fields": [{"name": key, "type": of} for key, of in fields.items()]}


def array(items: object) -> Message:
    return {"type": "array", "items": items}


def status(*symbols: str) -> Message:
    return {"type": "enum", "name": "Status", "symbols": symbols}


def json_object(required: list[str], **properties: object) -> Message:
    return {"title": "Order", "type": "object", "properties": properties, "required": required}


@dataclass(frozen=True)
class Case:
    old: Message
    new: Message
    steps: str
    messages: list[Message]

    @property
    def is_avro(self) -> bool:
        return "fields" in self.old


NULLABLE = ["null", "string"]
TEXT = {"type": "string"}
WITH_DEFAULTS = record("Order", id="long")
WITH_DEFAULTS["fields"] += [
    {"name": "note", "type": NULLABLE, "default": None},
    {"name": "tags", "type": array(["string", "null"]), "default": ['it\'s "new"\n']},
]
CASES = {
    "seven steps": Case(
        record(
            "Order", id="int", amount="long", coupon=NULLABLE, status=status("NEW", "CANCELED"), kg="int", fax="string"
        ),
        record(
            "Order",
            id="string",
            total=record("Money", cents="long"),
            currency=NULLABLE,
            coupon="string",
            status=status("CANCELLED", "NEW"),
            kg="long",
        ),
        """{ move = "amount", to = "total.cents" }, { set = "currency", value = "EUR" }, { fill = "coupon", value = "" },
           { map = "status", values = { CANCELED = "CANCELLED" } }, { scale = "kg", by = 1000 }, { convert = "id" },
           { drop = "fax" }""",
        [
            {"id": -(2**31), "amount": 2**53 - 1, "coupon": None, "status": "CANCELED", "kg": 2**31 - 1, "fax": ""},
            {"id": 7, "amount": 0, "coupon": "é", "status": "NEW", "kg": 0, "fax": "1"},
        ],
    ),
    "lists of none, one and two": Case(
        record("Order", lines=array(record("Line", price="int", tags=array("string"), note=NULLABLE))),
        record("Order", lines=array(record("Line", euros="double", tags=array("string"), note=NULLABLE))),
        '{ move = "lines.price", to = "lines.euros" }, { scale = "lines.euros", by = 0.01 }',
        [{"lines": [{"price": 2599, "tags": ["a"] * count, "note": None}] * count} for count in range(3)]
        + [{"lines": [{"price": 1, "tags": [], "note": "n"}]}],
    ),
    "a hoist from a nullable record": Case(
        record("Order", address=["null", record("Address", zip="string", lines=array("string"))]),
        record("Order", zip=NULLABLE, address=["null", record("Place", lines=array("string"))]),
        '{ move = "address.zip", to = "zip" }',
        [{"address": None}, {"address": {"zip": "1", "lines": ["one"]}}],
    ),
    "a union of scalars": Case(
        record("Order", id=["null", "int", "boolean"]),
        record("Order", id=["boolean", "long", "null"]),
        '{ scale = "id", by = 2 }',
        [{"id": None}, {"id": 4}, {"id": False}],
    ),
    "defaults": Case(record("Order", id="int"), WITH_DEFAULTS, "", [{"id": 1}]),
    "JSON Schema": Case(
        json_object(["id"], id=TEXT, coupon={"type": ["string", "null"]}, note=TEXT),
        json_object(["order_id", "coupon"], order_id=TEXT, coupon=TEXT, note=TEXT),
        '{ move = "id", to = "order_id" }, { fill = "coupon", value = "" }',
        [{"id": "a"}, {"id": "b", "coupon": None, "note": "n", "undeclared": [1]}, {"id": "c", "coupon": "X"}],
    ),
}


class Migration:
    """A case's files, with its messages as the real client serializes them."""

    def __init__(self, case: Case, root: Path) -> None:
        self.folder = Repository.create(root / "migration")
        extension = "avsc" if case.is_avro else "json"
        self.folder.write(
            {
                f"v1/order.{extension}": json.dumps(case.old),
                f"v2/order.{extension}": json.dumps(case.new),
                "m.toml": f'version = 1\nfrom = "v1/order.{extension}"\nto = "v2/order.{extension}"\nsteps = [{case.steps}]',
            }
        )
        self.registry = SchemaRegistryClient.new_client({"url": "mock://"})
        old = json.dumps(case.old)
        serialize = AvroSerializer(self.registry, old) if case.is_avro else JSONSerializer(old, self.registry)
        self.payloads: list[bytes] = [serialize(message, CONTEXT) for message in case.messages]
        self.folder.write({"old.hex": "".join(payload.hex() + "\n" for payload in self.payloads)})

    def schemaward(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        done = self.folder.run(BINARY, *arguments)
        assert done.returncode == 0, done.stderr
        return done

    def rule_set(self, client: str) -> Any:
        return json.loads(self.schemaward("migrate", "export", "m.toml", "--for", client).stdout)

    def values(self) -> list[Message]:
        lines = self.schemaward("migrate", "run", "m.toml", "old.hex", "--capture", "hex", "--output", "json").stdout
        return [json.loads(line)["value"] for line in lines.splitlines()]


@pytest.mark.parametrize("name", CASES)
def test_the_python_deserializer_gives_what_run_gives(name: str, tmp_path: Path) -> None:
    case = CASES[name]
    migration = Migration(case, tmp_path)
    metadata = Metadata(None, MetadataProperties({"major": "2"}), None)
    rule_set = RuleSet.from_dict(migration.rule_set("python"))
    schema = Schema(json.dumps(case.new), "AVRO" if case.is_avro else "JSON", [], metadata, rule_set)
    migration.registry.register_schema("orders-value", schema)
    JsonataExecutor.register()
    conf = {"use.latest.with.metadata": {"major": "2"}}
    if case.is_avro:
        deserialize = AvroDeserializer(migration.registry, conf=conf)
    else:
        deserialize = JSONDeserializer(None, schema_registry_client=migration.registry, conf=conf)

    assert [deserialize(payload, CONTEXT) for payload in migration.payloads] == migration.values()


def as_java_gives_it(case: Case, schema: Message, messages: list[Message]) -> list[object]:
    if not case.is_avro:
        return list(messages)
    text = io.StringIO()
    fastavro.json_writer(text, fastavro.parse_schema(json.loads(json.dumps(schema))), messages)
    return [json.loads(line) for line in text.getvalue().splitlines()]


@pytest.mark.parametrize("name", CASES)
def test_the_rule_for_java_gives_avros_json_encoding_of_what_run_gives(name: str, tmp_path: Path) -> None:
    case = CASES[name]
    migration = Migration(case, tmp_path)
    rule = migration.rule_set("java")["migrationRules"][0]["expr"]
    request = json.dumps({"rule": rule, "messages": as_java_gives_it(case, case.old, case.messages)})

    done = subprocess.run(["node", "-e", REFERENCE_ENGINE], input=request, capture_output=True, text=True, check=True)

    assert json.loads(done.stdout) == as_java_gives_it(case, case.new, migration.values())


def test_a_topic_is_copied_through_kcat(tmp_path: Path) -> None:
    # Every byte that could be taken for a delimiter, in messages that straddle kcat's buffers.
    messages = [{"id": number, "note": "<schemaward:\n\0é" * (number % 150)} for number in range(600)]
    case = Case(
        record("Order", id="int", note="string"),
        record("Order", id="string", note="string"),
        '{ convert = "id" }',
        messages,
    )
    migration = Migration(case, tmp_path)
    keys = [None if number % 7 == 0 else b"\xff\0%d" % number for number in range(len(messages))]
    records: list[tuple[bytes | None, bytes | None]] = list(zip(keys, migration.payloads, strict=True))
    records.insert(300, (b"deleted", None))

    # The cluster listens on loopback for as long as this client lives.
    cluster = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    broker = next(iter(cluster.list_topics(timeout=30).brokers.values()))
    address = f"{broker.host}:{broker.port}"
    for key, value in records:
        cluster.produce("old", key=key, value=value, partition=0)
    assert cluster.flush(30) == 0

    def capture(topic: str) -> None:
        with (migration.folder.root / f"{topic}.jsonl").open("wb") as file:
            subprocess.run(
                ["kcat", "-C", "-b", address, "-t", topic, "-J", "-e", "-q"], stdout=file, check=True, timeout=60
            )

    capture("old")
    advice = migration.schemaward(
        "migrate", "run", "m.toml", "old.jsonl", "--id", "9", "--output", "kcat=new.bin"
    ).stderr
    command = advice.splitlines()[-1].strip()
    assert command.replace("TOPIC", "sales.v2") in (PROJECT / "docs/migrations.md").read_text()
    produced = migration.folder.run("sh", "-c", command.replace("BROKER", address).replace("TOPIC", "new -p 0"))
    assert produced.returncode == 0, produced.stderr
    capture("new")

    lines = [
        json.loads(line.decode("latin-1")) for line in (migration.folder.root / "new.jsonl").read_bytes().splitlines()
    ]
    assert [line["key"] and line["key"].encode("latin-1") for line in lines] == [key for key, _ in records]
    assert {line["payload"] and line["payload"][:5] for line in lines} == {None, "\0\0\0\0\x09"}
    decoded = migration.schemaward("decode", "--schema", "v2/order.avsc", "new.jsonl", "--output", "json").stdout
    expected: list[Message | None] = [message | {"id": str(message["id"])} for message in messages]
    expected.insert(300, None)
    assert [json.loads(line).get("value") for line in decoded.splitlines()] == expected
