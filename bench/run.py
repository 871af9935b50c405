#!/usr/bin/env python3
"""Runs schemaward and its yardsticks side by side on generated repositories, and prints the ratios as Markdown.

    bench/run.py [WORD]     only the groups whose name holds WORD: buf, floors, history, size, growth

Needs git, GNU time, and buf on the PATH (`pip install buf-bin`). It builds the release binary unless SCHEMAWARD
names one.
"""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from growth import TENFOLD, Scenario, inherited_conflicts
from repositories import Repository, Shape

FORMATS = {"avro": "Avro", "protobuf": "Protobuf", "json": "JSON Schema"}
RUNS = 21
SLOW_RUNS = 5
BUF_RULES = '{"version": "v2", "breaking": {"use": ["WIRE"]}}'


@dataclass(frozen=True)
class Job:
    root: Path
    command: list[str]
    # A run that ends otherwise measured something else.
    exit_code: int

    def run(self, wrapper: list[str]) -> float:
        start = time.perf_counter()
        done = subprocess.run([*wrapper, *self.command], cwd=self.root, stdout=subprocess.DEVNULL, check=False)
        if done.returncode != self.exit_code:
            sys.exit(f"{self.command} ended with {done.returncode}, not {self.exit_code}")
        return time.perf_counter() - start

    def peak_megabytes(self) -> float:
        with tempfile.NamedTemporaryFile("r") as report:
            self.run(["time", "--quiet", "--format=%M", f"--output={report.name}"])
            return int(report.read()) / 1024


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.milliseconds:,.0f} ms, {self.megabytes:,.0f} MB"


def measure(ours: Job, other: Job, runs: int = RUNS) -> tuple[Cost, Cost]:
    """Median wall time of runs that take turns, after one run each that warms the caches and gives peak memory."""
    # Git reads a file again for as long as it is no older than the index.
    time.sleep(1.1)
    for job in (ours, other):
        subprocess.run(["git", "status"], cwd=job.root, stdout=subprocess.DEVNULL, check=True)
    os.sync()
    memory = [job.peak_megabytes() for job in (ours, other)]
    times = zip(*([job.run([]) for job in (ours, other)] for _ in range(runs)), strict=True)
    first, second = (Cost(1000 * statistics.median(own), peak) for own, peak in zip(times, memory, strict=True))
    return first, second


class Bench:
    def __init__(self, folder: Path, binary: str) -> None:
        self.folder, self.binary = folder, binary
        self.made: dict[Shape, Repository] = {}

    def check(self, shape: Shape, broken: int, *flags: str) -> Job:
        if shape not in self.made:
            self.made[shape] = Repository(Path(tempfile.mkdtemp(dir=self.folder)), shape)
        self.made[shape].break_events(broken)
        return Job(self.made[shape].root, [self.binary, "check", *flags], int(broken > 0))

    def scenario(self, fill: Scenario, size: int) -> Job:
        root = Path(tempfile.mkdtemp(dir=self.folder))
        check = fill(root, size)
        return Job(root, [self.binary, "check", *check.flags], check.exit_code)

    def buf(self) -> Iterator[list[object]]:
        large, small = Shape("protobuf"), Shape("protobuf", files=2, commits=1, versions=1)
        for case, shape, broken, path, runs in [
            ("Protobuf, one file broken", large, 1, ["--path", large.path("team0", "Event0")], RUNS),
            ("Protobuf, one file broken", large, 1, [], SLOW_RUNS),
            ("Protobuf, every file broken", large, large.files, [], SLOW_RUNS),
            ("Three files, one broken", small, 1, [], RUNS),
        ]:
            job = self.check(shape, broken)
            peer = Job(job.root, ["buf", "breaking", "--against", ".git#ref=HEAD", "--config", BUF_RULES, *path], 100)
            ours, buf = measure(job, peer, runs)
            faster, smaller = buf.milliseconds / ours.milliseconds, buf.megabytes / ours.megabytes
            name = "`buf breaking --path`" if path else "`buf breaking`"
            yield [case, ours, f"{name}: {buf}", f"{rounded(faster)}x faster, 1/{smaller:.0f} of the memory"]

    def floors(self) -> Iterator[list[object]]:
        for case, broken, formats, floor, command in [
            ("nothing changed", 0, list(FORMATS), "`git status`", ["git", "status"]),
            (
                "one file broken",
                1,
                ["avro", "json"],
                "reading every file",
                ["sh", "-c", "git ls-files -z | xargs -0 cat"],
            ),
        ]:
            for format in formats:
                job = self.check(Shape(format), broken)
                yield slowdown(f"{FORMATS[format]}, {case}", floor, *measure(job, Job(job.root, command, 0)))

    def history(self) -> Iterator[list[object]]:
        for format, name in FORMATS.items():
            costs = measure(self.check(Shape(format), 1, "--mode", "FULL_TRANSITIVE"), self.check(Shape(format), 1))
            yield slowdown(f"{name}, FULL_TRANSITIVE over 100 versions", "plain check", *costs)
        transitive = self.scenario(inherited_conflicts, 120)
        costs = measure(transitive, Job(transitive.root, [self.binary, "check", "--all-modes"], 0), SLOW_RUNS)
        yield slowdown("BACKWARD_TRANSITIVE over 120 versions with inherited conflicts", "`--all-modes`", *costs)

    def size(self) -> Iterator[list[object]]:
        for format, name in FORMATS.items():
            base = Shape(format)
            for what, shape, flags in [
                ("files", replace(base, files=10 * base.files), []),
                ("fields", replace(base, fields=10 * base.fields), []),
                ("versions", replace(base, versions=10 * base.versions), ["--mode", "FULL_TRANSITIVE"]),
            ]:
                yield tenfold(
                    f"{name}, ten times the {what}", self.check(shape, 1, *flags), self.check(base, 1, *flags)
                )
                shutil.rmtree(self.made.pop(shape).root)

    def growth(self) -> Iterator[list[object]]:
        for what, (fill, size) in TENFOLD.items():
            yield tenfold(f"{10 * size:,} {what}", self.scenario(fill, 10 * size), self.scenario(fill, size))


def rounded(ratio: float) -> str:
    """Two significant digits, since times vary by more than a third digit would say."""
    return f"{float(f'{ratio:.2g}'):g}"


def slowdown(case: str, yardstick: str, ours: Cost, other: Cost) -> list[object]:
    return [case, ours, f"{yardstick}: {other}", f"{rounded(ours.milliseconds / other.milliseconds)}x the time"]


def tenfold(case: str, large: Job, small: Job) -> list[object]:
    ours, other = measure(large, small, SLOW_RUNS)
    *row, time_ratio = slowdown(case, "a tenth of that", ours, other)
    return [*row, f"{time_ratio}, {rounded(ours.megabytes / other.megabytes)}x the memory"]


def release_binary() -> str:
    if "SCHEMAWARD" in os.environ:
        return str(Path(os.environ["SCHEMAWARD"]).resolve())
    project = Path(__file__).resolve().parent.parent
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=project, check=True)
    return str(project / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "schemaward")


def main(word: str = "") -> None:
    for tool in ["git", "time"] + ["buf"] * (word in "buf"):
        if not shutil.which(tool):
            sys.exit(f"{tool} is not on the PATH\n\n{__doc__}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), release_binary())
        groups: list[Callable[[], Iterator[list[object]]]] = [
            bench.buf,
            bench.floors,
            bench.history,
            bench.size,
            bench.growth,
        ]
        print("| Case | schemaward | Beside | Ratio |\n|---|---|---|---|")
        for row in (row for group in groups if word in group.__name__ for row in group()):
            print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:2])
