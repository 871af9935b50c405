"""As much of GitHub's runner as action.yml needs. Anything else in that file is an error here."""

import json
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from scratch import ENVIRONMENT, PROJECT, Repository


@dataclass
class Event:
    name: str
    ref: str
    sha: str
    payload: dict[str, Any]
    base_ref: str = ""


@dataclass
class Job:
    workspace: Repository
    code: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict[str, str] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)

    def commands(self) -> list[str]:
        """Each line that the runner would obey, up to its message."""
        lines = [line.strip() for line in self.log.splitlines()]
        return [line.removeprefix("::").split("::")[0] for line in lines if line.startswith("::") or "##[" in line]

    def annotations(self) -> list[str]:
        """The commands that point at a file, as `level file:line`."""
        found = (re.match(r"(\w+) file=([^,]*),line=(\d+)", command) for command in self.commands())
        return [f"{match[1]} {match[2]}:{match[3]}" for match in found if match]

    def commits(self) -> int:
        return int(self.workspace.git("rev-list", "--count", "--all", "HEAD"))


@dataclass
class Runner:
    """Runs jobs for the repository `origin`. `home` holds their folders, the cache and the releases."""

    home: Path
    origin: Repository
    action: Path = PROJECT
    action_ref: str = "main"
    environment: dict[str, str] = field(default_factory=dict)

    def checkout(self, event: Event, depth: int = 1, partial: str = "") -> Repository:
        """What actions/checkout does."""
        clone = Repository.create(Path(tempfile.mkdtemp(dir=self.home)) / "workspace")
        clone.git("remote", "add", "origin", self.origin.root.as_uri())
        tracking = re.sub(r"^refs/(heads/|(pull/))", lambda kind: f"refs/remotes/{kind[2] or 'origin/'}", event.ref)
        extent = [f"--depth={depth}"] if depth else ["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"]
        extent += [f"--filter={partial}"] if partial else []
        clone.git("fetch", "--no-tags", "origin", *extent, f"+{event.sha}:{tracking}")
        branch = ["-B", event.ref.removeprefix("refs/heads/")] if event.ref.startswith("refs/heads/") else []
        clone.git("checkout", "--force", *branch, tracking)
        return clone

    def run(self, event: Event, inputs: dict[str, str], workspace: Repository | None = None) -> Job:
        job = Job(workspace or self.checkout(event))
        action = yaml.safe_load((self.action / "action.yml").read_text())
        assert inputs.keys() <= action["inputs"].keys()
        context = {f"inputs.{name}": inputs.get(name, own.get("default", "")) for name, own in action["inputs"].items()}
        context |= {"github.action_repository": "owner/schemaward", "github.action_ref": self.action_ref}
        variables = self.variables(event, job.workspace)
        for step in action["runs"]["steps"]:
            if job.code == 0 and holds(step.get("if"), context):
                job.steps.append(step["name"])
                if "uses" in step:
                    self.cache(step, context)
                else:
                    run_script(step, context, variables, job)
        job.outputs = {name: expand(output["value"], context) for name, output in action["outputs"].items()}
        job.summary = Path(variables["GITHUB_STEP_SUMMARY"]).read_text()
        return job

    def variables(self, event: Event, workspace: Repository) -> dict[str, str]:
        # Emptied for each job, and always in one place, as on a hosted runner.
        temp = self.home / "runner temp"
        shutil.rmtree(temp, ignore_errors=True)
        temp.mkdir()
        (temp / "event.json").write_text(json.dumps(event.payload | {"repository": {"default_branch": "main"}}))
        (temp / "summary").touch()
        return self.environment | {
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_BASE_REF": event.base_ref,
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_REF": event.ref,
            "GITHUB_REF_NAME": event.ref.split("/", 2)[2],
            "GITHUB_SERVER_URL": (self.home / "server").as_uri(),
            "GITHUB_SHA": event.sha,
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GITHUB_WORKSPACE": str(workspace.root),
            "RUNNER_ARCH": "X64",
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": str(temp),
        }

    def cache(self, step: dict[str, Any], context: dict[str, str]) -> None:
        path, entry = expand(step["with"]["path"], context), self.home / expand(step["with"]["key"], context)
        directions = {"actions/cache/restore": (entry, Path(path)), "actions/cache/save": (Path(path), entry)}
        source, destination = directions[step["uses"].split("@")[0]]
        if source.exists():
            shutil.copy(source, destination)


def run_script(step: dict[str, Any], context: dict[str, str], variables: dict[str, str], job: Job) -> None:
    assert step["shell"] == "bash"
    assert "${{" not in step["run"], "values reach scripts as environment variables only"
    output = Path(variables["GITHUB_OUTPUT"])
    output.write_text("")
    done = subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=job.workspace.root / expand(step.get("working-directory", "."), context),
        env=ENVIRONMENT | variables | {name: expand(value, context) for name, value in step["env"].items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    job.code = done.returncode
    job.log += done.stdout
    for line in output.read_text().splitlines():
        name, value = line.split("=", 1)
        context[f"steps.{step['id']}.outputs.{name}"] = value


def look_up(name: str, context: dict[str, str]) -> str:
    return context.get(name, "") if re.fullmatch(r"steps\.\w+\.outputs\.[\w-]+", name) else context[name]


def expand(text: str, context: dict[str, str]) -> str:
    return re.sub(r"\$\{\{ (.*?) \}\}", lambda expression: look_up(expression[1], context), text)


def holds(condition: str | None, context: dict[str, str]) -> bool:
    if condition is None:
        return True
    comparison = re.fullmatch(r"(\S+) (==|!=) '(.*)'", condition)
    assert comparison, condition
    return (look_up(comparison[1], context) == comparison[3]) == (comparison[2] == "==")
