"""Generates the git repositories that the benchmark runs on. The same shape always gives the same repository."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SHARED_TYPES = 50
FILES_PER_TEAM = 100
SUFFIXES = {"avro": ".avsc", "protobuf": ".proto", "json": ".schema.json"}
# Text, integer, floating point and truth, as each format spells them.
SCALARS = {
    "avro": ("string", "long", "double", "boolean"),
    "protobuf": ("string", "int64", "double", "bool"),
    "json": ("string", "integer", "number", "boolean"),
}


@dataclass(frozen=True)
class Shape:
    """Each event uses one shared type. `versions` of the commits grow event 0, and the rest grow other events."""

    format: str
    files: int = 2000
    commits: int = 1000
    fields: int = 60
    versions: int = 100

    def path(self, package: str, name: str) -> str:
        return f"{package}/{name.lower()}{SUFFIXES[self.format]}"


@dataclass
class Record:
    package: str
    name: str
    fields: int
    shared: str | None = None
    revision: int = 0

    def text(self, shape: Shape, broken: bool = False) -> str:
        """Breaking a record turns its text `id` into a floating point number."""
        scalars = SCALARS[shape.format]
        id_type = scalars[2 if broken else 0]
        columns = [
            (f"field_{n}", scalars[(n * 7 + n // 5) % 4], f"What field {n} of {self.name} holds.")
            for n in range(self.fields)
        ]
        doc = f"Revision {self.revision} of {self.name}."
        if shape.format == "protobuf":
            lines = ['syntax = "proto3";', f"package {self.package};"]
            lines += [f'import "{shape.path("common", self.shared)}";'] if self.shared else []
            lines += ["", f"// {doc}", f"message {self.name} {{", f"  {id_type} id = 1;"]
            lines += [f"  common.{self.shared} shared = 2;"] if self.shared else []
            lines += [
                f"  // {about}\n  {kind} {name} = {number};" for number, (name, kind, about) in enumerate(columns, 3)
            ]
            return "\n".join([*lines, "}", ""])
        document: dict[str, object]
        if shape.format == "avro":
            fields: list[dict[str, object]] = [{"name": "id", "type": id_type}]
            fields += [{"name": "shared", "type": f"common.{self.shared}"}] if self.shared else []
            fields += [
                {"name": name, "type": ["null", kind], "default": None, "doc": about} for name, kind, about in columns
            ]
            document = {"type": "record", "name": self.name, "namespace": self.package, "doc": doc, "fields": fields}
        else:
            properties = {"id": {"type": id_type}}
            properties |= {"shared": {"$ref": f"../{shape.path('common', self.shared)}"}} if self.shared else {}
            properties |= {name: {"type": kind, "description": about} for name, kind, about in columns}
            document = {"$schema": "http://json-schema.org/draft-07/schema#", "title": self.name, "description": doc}
            document |= {"type": "object", "properties": properties, "additionalProperties": False}
        return json.dumps(document, indent=2) + "\n"


class Repository:
    def __init__(self, root: Path, shape: Shape) -> None:
        self.root, self.shape = root, shape
        shared = min(SHARED_TYPES, max(1, shape.files // 2))
        self.shared = [Record("common", f"Shared{n}", 8) for n in range(shared)]
        self.events = [
            Record(f"team{n // FILES_PER_TEAM}", f"Event{n}", shape.fields, f"Shared{n % shared}")
            for n in range(shape.files)
        ]
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("fast-import", "--quiet", stdin="".join(self.commits()))
        self.git("reset", "--quiet", "--hard")

    def git(self, *args: str, stdin: str = "") -> None:
        subprocess.run(["git", *args], cwd=self.root, input=stdin.encode(), check=True, stdout=subprocess.DEVNULL)

    def commits(self) -> Iterator[str]:
        """The history, as a `git fast-import` stream."""
        for number in range(self.shape.commits):
            yield f"commit refs/heads/main\ncommitter bench <bench@example.invalid> {1_750_000_000 + number} +0000\ndata 0\n"
            for record in [self.edit(number)] if number else self.shared + self.events:
                text = record.text(self.shape)
                yield f"M 644 inline {self.shape.path(record.package, record.name)}\ndata {len(text)}\n{text}\n"

    def edit(self, commit: int) -> Record:
        """Event 0 gains 100 fields over its history however long that is, so that its size does not vary."""
        if commit % (self.shape.commits // self.shape.versions) == 0:
            record = self.events[0]
            record.fields = self.shape.fields + 100 * commit // self.shape.commits
        else:
            record = self.events[1 + commit * 7919 % (len(self.events) - 1)]
            record.fields += 1
        record.revision += 1
        return record

    def break_events(self, count: int) -> None:
        """Leaves the first `count` events broken in the work tree, and the others as committed."""
        self.git("checkout", "--quiet", ".")
        for record in self.events[:count]:
            (self.root / self.shape.path(record.package, record.name)).write_text(record.text(self.shape, broken=True))
