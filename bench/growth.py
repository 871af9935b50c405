"""Repositories that each grow in one direction. A scenario fills one of a given size, leaves a change in its work
tree, and returns the flags of the check and the exit code that it must give."""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

Files = dict[str, str]


@dataclass(frozen=True)
class Check:
    exit_code: int
    flags: tuple[str, ...] = ()


def commit(root: Path, history: Iterable[Files]) -> None:
    """Makes a repository with one commit for each set of files, and checks the last one out."""
    stream = []
    for number, files in enumerate(history):
        stream.append(
            f"commit refs/heads/main\ncommitter bench <bench@example.invalid> {1_750_000_000 + number} +0000\ndata 0\n"
        )
        stream += [f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()]
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main"], cwd=root, check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="".join(stream).encode(), check=True)
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=root, check=True)


def edit(root: Path, files: Files) -> None:
    for path, text in files.items():
        (root / path).write_text(text)


def record(name: str, fields: dict[str, str]) -> str:
    return json.dumps({"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]})


def moves(root: Path, size: int) -> Check:
    """A folder of `schema.json` files gets another name."""
    schemas = ({"type": "object", "properties": {f"p{n}": {"type": "string"}}} for n in range(size))
    commit(root, [{f"old/e{n}/schema.json": json.dumps(schema) for n, schema in enumerate(schemas)}])
    shutil.move(root / "old", root / "new")
    return Check(0)


def versions(root: Path, size: int) -> Check:
    """Each version of one record drops a field and gains one."""

    def version(first: int) -> Files:
        fields = [{"name": f"f{n}", "type": "int", "default": 0} for n in range(first, first + 20)]
        return {"a.avsc": json.dumps({"type": "record", "name": "R", "fields": fields})}

    commit(root, map(version, range(size)))
    edit(root, version(size))
    return Check(0, ("--mode", "FULL_TRANSITIVE"))


def config_entries(root: Path, size: int) -> Check:
    """Every file has an entry of its own, and the files and the config all change."""
    config = "".join(f'[[subjects]]\nfiles = "e{n}.avsc"\nsubject = "s{n}"\n' for n in range(size))
    commit(root, [{"schemaward.toml": config} | {f"e{n}.avsc": '"int"' for n in range(size)}])
    edit(root, {"schemaward.toml": config + "# edited\n"} | {f"e{n}.avsc": '"long"' for n in range(size)})
    return Check(0)


def dependants(root: Path, size: int) -> Check:
    """A type of 200 fields that every subject uses is broken."""
    fields = {f"f{n}": "string" for n in range(200)}
    users = {f"e{n}.avsc": record(f"E{n}", {"shared": "Shared"}) for n in range(size)}
    commit(root, [users | {"shared.avsc": record("Shared", fields)}])
    edit(root, {"shared.avsc": record("Shared", fields | {"f0": "long"})})
    return Check(1)


def namesakes(root: Path, size: int) -> Check:
    """Every namespace has its own type `Meta`, and all of them change."""

    def metas(kind: str) -> Files:
        return {f"s{n}/meta.avsc": record(f"n{n}.Meta", {"a": kind}) for n in range(size)}

    commit(root, [metas("int") | {f"s{n}/event.avsc": record(f"n{n}.Event", {"a": "Meta"}) for n in range(size)}])
    edit(root, metas("long"))
    return Check(0)


def chain(root: Path, size: int) -> Check:
    """Each JSON Schema refers to the next, and the last one is broken. So every subject holds all that follow it."""
    links = ({"type": "object", "properties": {"next": {"$ref": f"c{n + 1}.json"}}} for n in range(size))
    commit(
        root,
        [{f"c{n}.json": json.dumps(link) for n, link in enumerate(links)} | {f"c{size}.json": '{"type": "string"}'}],
    )
    edit(root, {f"c{size}.json": '{"type": "integer"}'})
    return Check(1)


def inherited_conflicts(root: Path, size: int) -> Check:
    """A Protobuf file whose history retyped fields again and again gains a harmless message."""

    def version(age: int) -> str:
        lines = ['syntax = "proto3";']
        for n in range(size):
            fields = [f"{'string' if age > n // 2 else 'int32'} a = 1;"] + [f"string f{i} = {i};" for i in range(2, 8)]
            lines.append(f"message M{n} {{ {' '.join(fields + ['string extra = 9;'] * (n < age))} }}")
        return "\n".join(lines) + "\n"

    commit(root, ({"events.proto": version(age)} for age in range(size)))
    edit(root, {"events.proto": version(size - 1) + "message Added { string id = 1; }\n"})
    return Check(1, ("--mode", "BACKWARD_TRANSITIVE"))


Scenario = Callable[[Path, int], Check]

# Each with the smaller of its two sizes.
TENFOLD: dict[str, tuple[Scenario, int]] = {
    "moved files": (moves, 500),
    "versions of one record": (versions, 100),
    "config entries": (config_entries, 300),
    "dependants of one type": (dependants, 100),
    "types of one name": (namesakes, 300),
    "files in a chain of references": (chain, 90),
}
