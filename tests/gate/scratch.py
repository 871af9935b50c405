"""Scratch repositories and schemas for the tests that need tools from outside Rust."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SCHEMAWARD", PROJECT / "target/debug/schemaward")).resolve()

# The machine's settings, which builds need, less those of its own git and CI.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name != "CI" and not name.startswith(("CI_", "GIT_", "GITHUB_", "GITLAB_", "RUNNER_", "SCHEMAWARD"))
} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
}

Field = dict[str, object]
ID: Field = {"name": "id", "type": "string"}
REQUIRED: Field = {"name": "currency", "type": "string"}
OPTIONAL: Field = REQUIRED | {"default": "EUR"}


def record(*fields: Field, name: str = "Order") -> str:
    """An Avro record whose first field is on line 2."""
    lines = ",\n".join(f"  {json.dumps(field)}" for field in fields)
    return f'{{"type": "record", "name": "{name}", "fields": [\n{lines}\n]}}\n'


@dataclass
class Repository:
    root: Path

    @classmethod
    def create(cls, root: Path) -> "Repository":
        root.mkdir(parents=True)
        repository = cls(root)
        repository.git("init", "--initial-branch=main")
        return repository

    def run(self, *command: str | Path, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.root, env=ENVIRONMENT | (env or {}), capture_output=True, text=True, check=False
        )

    def git(self, *arguments: str) -> str:
        done = self.run("git", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def commit(self, files: dict[str, str]) -> str:
        """Commits without running hooks, and returns the commit's id."""
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--no-verify", "--allow-empty", "--message=change")
        return self.git("rev-parse", "HEAD")


def copy_of_project(root: Path) -> Repository:
    """The project's files as they are now, committed or not, in a repository of their own."""
    copy = Repository.create(root)
    listed = Repository(PROJECT).git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in listed.split("\0"):
        if (PROJECT / name).is_file():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(PROJECT / name, root / name)
    copy.commit({})
    return copy


def recipe(language: str, start: str) -> str:
    """The code block of docs/ci.md that opens with `start`."""
    text = (PROJECT / "docs/ci.md").read_text()
    return start + text.split(f"```{language}\n{start}")[1].split("```")[0]
