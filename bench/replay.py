#!/usr/bin/env python3
"""Replays one Avro container file through a changed schema with schemaward and two Avro libraries, and prints rows
for the table of docs/performance.md.

    bench/replay.py [MESSAGES]      1,000,000 by default

Needs GNU time and fastavro (`pip install fastavro`). It builds the release binary and the apache-avro reader in
bench/apache_avro_replay.rs, unless SCHEMAWARD and APACHE_AVRO_REPLAY name them.
"""

from __future__ import annotations

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import fastavro
from run import release_binary, rounded

RUNS = 3
FIELDS: list[dict[str, object]] = [
    {"name": "id", "type": "string"},
    {"name": "amount", "type": "int"},
    {"name": "status", "type": {"type": "enum", "name": "Status", "symbols": ["NEW", "PAID", "REFUNDED"]}},
    {"name": "coupon", "type": ["null", "string"], "default": None},
    {"name": "tax", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
    {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    {"name": "tags", "type": {"type": "array", "items": "string"}},
]
WRITER = {"type": "record", "name": "Order", "fields": FIELDS}
# One field is promoted and one is added, so that every reader has to resolve.
PROMOTED = [field | {"type": "long"} if field["name"] == "amount" else field for field in FIELDS]
READER = WRITER | {"fields": [*PROMOTED, {"name": "currency", "type": "string", "default": "EUR"}]}
FASTAVRO = """import json, sys, fastavro
print(sum(1 for _ in fastavro.reader(open(sys.argv[2], "rb"), json.load(open(sys.argv[1])))))"""


@dataclass(frozen=True)
class Cost:
    per_second: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.per_second:,.0f} messages/s, {self.megabytes:,.0f} MB"


def orders(count: int) -> Iterator[dict[str, object]]:
    draw = random.Random(1)
    for number in range(count):
        yield {
            "id": f"A{number}",
            "amount": draw.randrange(100_000),
            "status": draw.choice(["NEW", "PAID", "REFUNDED"]),
            "coupon": draw.choice([None, None, "SPRING"]),
            "tax": draw.randrange(20_000).to_bytes(2),
            "at": 1_735_689_600_000 + 1000 * number,
            "tags": draw.sample(["gift", "express", "mobile"], draw.randrange(3)),
        }


def write_tenfold(source: Path, target: Path) -> None:
    """The same blocks ten times over. The header ends with the sync marker, and so does every block."""
    content = source.read_bytes()
    header, sync, blocks = content.partition(content[-16:])
    with target.open("wb") as file:
        file.writelines([header, sync, *[blocks] * 10])


def measure(command: list[str | Path], messages: int) -> Cost:
    """The median wall time of whole runs, start-up included. Each must say that it read every message."""
    seconds = []
    with tempfile.NamedTemporaryFile("r") as memory:
        for _ in range(RUNS):
            start = time.perf_counter()
            timed = ["time", "--format=%M", f"--output={memory.name}", *command]
            output = json.loads(subprocess.run(timed, capture_output=True, check=True).stdout)
            seconds.append(time.perf_counter() - start)
            read = output if isinstance(output, int) else output["subjects"][0]["samples"]["fine"]
            if read != messages:
                sys.exit(f"{command[0]} read {read} messages, not {messages}")
        return Cost(messages / statistics.median(seconds), int(memory.read()) / 1024)


def apache_avro_reader() -> Path:
    if "APACHE_AVRO_REPLAY" in os.environ:
        return Path(os.environ["APACHE_AVRO_REPLAY"]).resolve()
    project = Path(__file__).resolve().parent.parent
    subprocess.run(["cargo", "build", "--release", "--locked", "--example=apache_avro_replay"], cwd=project, check=True)
    return project / os.environ.get("CARGO_TARGET_DIR", "target") / "release/examples/apache_avro_replay"


def main(messages: int) -> None:
    binary, apache_avro = release_binary(), apache_avro_reader()
    with tempfile.TemporaryDirectory() as folder:
        writer, reader, usual, large = (Path(folder, name) for name in ["v1.avsc", "v2.avsc", "1.avro", "10.avro"])
        writer.write_text(json.dumps(WRITER))
        reader.write_text(json.dumps(READER))
        with usual.open("wb") as file:
            fastavro.writer(file, WRITER, orders(messages))
        write_tenfold(usual, large)

        replay: list[str | Path] = [binary, "compare", writer, reader, "--output=json", "--samples"]
        replayed = measure([*replay, usual], messages)
        case = f"Replay of {messages:,} Avro messages"
        peers: dict[str, list[str | Path]] = {
            "fastavro": [sys.executable, "-c", FASTAVRO],
            "apache-avro": [apache_avro],
        }
        for name, command in peers.items():
            peer = measure([*command, reader, usual], messages)
            print(
                f"| {case} | {replayed} | {name}: {peer} | {rounded(replayed.per_second / peer.per_second)}x faster |"
            )
        tenfold = measure([*replay, large], 10 * messages)
        times, memory = 10 * replayed.per_second / tenfold.per_second, tenfold.megabytes / replayed.megabytes
        ratios = f"{rounded(times)}x the time, {rounded(memory)}x the memory"
        print(f"| Replay, ten times the messages | {tenfold} | a tenth of that: {replayed} | {ratios} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
