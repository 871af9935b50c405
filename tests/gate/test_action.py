"""action.yml's steps, run for simulated events on real depth-1 clones."""

import hashlib
import json
import shutil
import tarfile
import tomllib
from collections.abc import Callable
from pathlib import Path

import pytest
from runner import Event, Job, Runner
from scratch import BINARY, ID, OPTIONAL, PROJECT, REQUIRED, Repository, copy_of_project, record

ORDER = "schemas/order.avsc"
SAFE = {ORDER: record(ID, OPTIONAL)}
BREAKING = {ORDER: record(ID, REQUIRED)}
BREAK_ANNOTATION = f"error {ORDER}:3"
PREBUILT = {"binary": str(BINARY)}

Change = Callable[[Repository, dict[str, str]], Event]


@pytest.fixture
def runner(tmp_path: Path) -> Runner:
    origin = Repository.create(tmp_path / "origin")
    origin.git("config", "uploadpack.allowAnySHA1InWant", "true")
    origin.commit({"README.md": "first"})
    origin.commit({ORDER: record(ID), "other/user.avsc": record(ID, name="User")})
    origin.commit({"README.md": "second"})
    return Runner(tmp_path, origin)


def branch_off(origin: Repository, files: dict[str, str]) -> tuple[str, str]:
    """A branch whose last commit hides the change, while main moves on. Returns its fork point and its tip."""
    fork = origin.git("rev-parse", "main")
    origin.git("switch", "--create", "topic")
    origin.commit(files)
    tip = origin.commit({"notes.txt": "later"})
    origin.git("switch", "main")
    origin.commit({"other/user.avsc": record(ID, REQUIRED, name="User")})
    return fork, tip


def merge(origin: Repository, ref: str) -> str:
    origin.git("switch", "--detach", "main")
    origin.git("merge", "--no-ff", "--message=merge", "topic")
    origin.git("update-ref", ref, "HEAD")
    origin.git("switch", "main")
    return origin.git("rev-parse", ref)


def pull_request(origin: Repository, files: dict[str, str]) -> Event:
    # The event's base is stale when main has moved since the last push to the branch.
    fork, tip = branch_off(origin, files)
    payload = {"pull_request": {"base": {"ref": "main", "sha": fork}, "head": {"ref": "topic", "sha": tip}}}
    return Event("pull_request", "refs/pull/1/merge", merge(origin, "refs/pull/1/merge"), payload, base_ref="main")


def merge_group(origin: Repository, files: dict[str, str]) -> Event:
    branch_off(origin, files)
    ref = "refs/heads/gh-readonly-queue/main/pr-1"
    head = merge(origin, ref)
    group = {"base_ref": "refs/heads/main", "base_sha": origin.git("rev-parse", "main"), "head_sha": head}
    return Event("merge_group", ref, head, {"merge_group": group})


def push(origin: Repository, files: dict[str, str]) -> Event:
    before = origin.git("rev-parse", "main")
    origin.commit(files)
    after = origin.commit({"notes.txt": "later"})
    return Event("push", "refs/heads/main", after, {"ref": "refs/heads/main", "before": before, "after": after})


def first_push(origin: Repository, files: dict[str, str]) -> Event:
    _, tip = branch_off(origin, files)
    return Event("push", "refs/heads/topic", tip, {"ref": "refs/heads/topic", "before": "0" * 40, "after": tip})


def later_push(origin: Repository, files: dict[str, str]) -> Event:
    event = first_push(origin, files)
    event.payload["before"] = origin.git("rev-parse", "topic~1")
    return event


def force_push(origin: Repository, files: dict[str, str]) -> Event:
    """Main's last commit is replaced by one with the change."""
    before = origin.git("rev-parse", "main")
    origin.git("update-ref", "refs/kept/before", before)
    origin.git("reset", "--hard", "main~1")
    after = origin.commit(files)
    return Event("push", "refs/heads/main", after, {"ref": "refs/heads/main", "before": before, "forced": True})


def manual_run(origin: Repository, files: dict[str, str]) -> Event:
    _, tip = branch_off(origin, files)
    return Event("workflow_dispatch", "refs/heads/topic", tip, {"ref": "refs/heads/topic"})


def outcome(job: Job) -> tuple[int, str, list[str]]:
    print(job.log)
    return job.code, job.outputs["result"], job.annotations()


PASSED: tuple[int, str, list[str]] = (0, "passed", [])
FAILED = (1, "failed", [BREAK_ANNOTATION])
NOT_CHECKED: tuple[int, str, list[str]] = (2, "error", [])
EVENTS = [pull_request, merge_group, push, first_push, later_push, force_push, manual_run]


@pytest.mark.parametrize("change", EVENTS)
def test_a_breaking_change_fails(runner: Runner, change: Change) -> None:
    job = runner.run(change(runner.origin, BREAKING), PREBUILT)
    assert outcome(job) == FAILED
    assert [job.outputs[name] for name in ("errors", "warnings", "notes")] == ["1", "0", "0"]
    assert job.summary.startswith("## Schema check failed\n")
    assert json.loads(Path(job.outputs["report"]).read_text())["passed"] is False


@pytest.mark.parametrize("change", EVENTS)
def test_a_safe_change_passes(runner: Runner, change: Change) -> None:
    job = runner.run(change(runner.origin, SAFE), PREBUILT)
    assert outcome(job) == PASSED
    assert job.summary.startswith("## Schema check passed\n")
    assert f"`{ORDER}` | BACKWARD | compatible" in job.summary


@pytest.mark.parametrize("change", [pull_request, merge_group, push])
def test_a_plain_mode_fetches_no_history(runner: Runner, change: Change) -> None:
    job = runner.run(change(runner.origin, SAFE), PREBUILT)
    assert (outcome(job), job.commits()) == (PASSED, 1)


@pytest.mark.parametrize("change", [pull_request, merge_group, push, first_push])
def test_a_transitive_mode_reaches_the_oldest_version(runner: Runner, change: Change) -> None:
    runner.origin.commit(SAFE)
    event = change(runner.origin, BREAKING)
    assert outcome(runner.run(event, PREBUILT)) == PASSED
    assert outcome(runner.run(event, PREBUILT | {"mode": "BACKWARD_TRANSITIVE"})) == FAILED


@pytest.mark.parametrize(("default", "expected"), [({"default": "USD"}, PASSED), ({}, FAILED)])
def test_a_transitive_mode_from_the_config(runner: Runner, default: dict[str, str], expected: object) -> None:
    runner.origin.commit(SAFE | {"schemaward.toml": 'mode = "BACKWARD_TRANSITIVE"\n'})
    job = runner.run(pull_request(runner.origin, {ORDER: record(ID, REQUIRED | default)}), PREBUILT)
    assert outcome(job) == expected


@pytest.mark.parametrize("change", [pull_request, push])
def test_a_schema_that_comes_back_is_found_in_history(runner: Runner, change: Change) -> None:
    runner.origin.git("rm", ORDER)
    runner.origin.commit({"README.md": "third"})
    assert outcome(runner.run(change(runner.origin, BREAKING), PREBUILT)) == FAILED


def test_a_push_to_the_branch_that_is_named_as_the_baseline(runner: Runner) -> None:
    assert outcome(runner.run(push(runner.origin, BREAKING), PREBUILT | {"against": "main"})) == FAILED


def test_the_history_comes_without_other_branches(runner: Runner) -> None:
    event = push(runner.origin, SAFE)
    branch_off(runner.origin, BREAKING)
    job = runner.run(event, PREBUILT | {"mode": "FULL_TRANSITIVE"})
    assert (outcome(job), job.commits()) == (PASSED, 5)


def test_a_pull_request_whose_head_is_checked_out(runner: Runner) -> None:
    event = pull_request(runner.origin, BREAKING)
    event.payload["pull_request"]["base"]["sha"] = runner.origin.git("rev-parse", "main")
    head = Event("pull_request", "refs/heads/topic", runner.origin.git("rev-parse", "topic"), {})
    assert outcome(runner.run(event, PREBUILT, runner.checkout(head))) == FAILED


@pytest.mark.parametrize("inputs", [{}, {"against": "main"}])
def test_pull_request_target_needs_the_pull_request_checked_out(runner: Runner, inputs: dict[str, str]) -> None:
    merged = pull_request(runner.origin, BREAKING)
    event = Event("pull_request_target", "refs/heads/main", runner.origin.git("rev-parse", "main"), merged.payload)
    job = runner.run(event, PREBUILT | inputs)
    assert (outcome(job), "on: pull_request" in job.log) == (NOT_CHECKED, True)
    assert outcome(runner.run(event, PREBUILT | inputs, runner.checkout(merged))) == FAILED


def test_a_container_job_does_not_own_its_workspace_and_has_few_tools(runner: Runner) -> None:
    tools = runner.home / "tools"
    tools.mkdir()
    for name in ["bash", "cat", "dirname", "git", "grep", "mktemp", "sed", "tail"]:
        (tools / name).symlink_to(str(shutil.which(name)))
    runner.environment = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "PATH": str(tools)}
    job = runner.run(first_push(runner.origin, BREAKING), PREBUILT)
    assert (outcome(job), job.outputs["errors"]) == (FAILED, "1")


@pytest.mark.parametrize("change", [pull_request, push, first_push, force_push])
def test_a_blobless_clone_gets_its_contents(runner: Runner, change: Change) -> None:
    runner.origin.git("config", "uploadpack.allowFilter", "true")
    event = change(runner.origin, BREAKING)
    assert outcome(runner.run(event, PREBUILT, runner.checkout(event, partial="blob:none"))) == FAILED


def test_one_edit_that_breaks_two_subjects_counts_once(runner: Runner) -> None:
    cart = record({"name": "order", "type": "Order"}, name="Cart")
    runner.origin.commit({"schemas/cart.avsc": cart})
    job = runner.run(push(runner.origin, BREAKING), PREBUILT)
    assert (outcome(job), job.outputs["errors"]) == (FAILED, "1")


def test_the_profile_reaches_the_check(runner: Runner) -> None:
    open_object = {"type": "object", "properties": {"id": {"type": "string"}}}
    runner.origin.commit({"cart.schema.json": json.dumps(open_object)})
    with_anything = open_object | {"properties": {"id": {"type": "string"}, "note": {"minLength": 0}}}
    event = push(runner.origin, {"cart.schema.json": json.dumps(with_anything)})
    assert [runner.run(event, PREBUILT | inputs).code for inputs in ({}, {"profile": "wire"})] == [1, 0]


def test_history_by_tags_fetches_them(runner: Runner) -> None:
    runner.origin.git("tag", "v1")
    runner.origin.commit(SAFE)
    assert outcome(runner.run(push(runner.origin, BREAKING), PREBUILT | {"history": "tags"})) == FAILED


@pytest.mark.parametrize("against", ["stable", "origin/stable", "refs/heads/stable", "v1", "commit", "HEAD~3"])
def test_against_names_another_baseline(runner: Runner, against: str) -> None:
    runner.origin.git("branch", "stable")
    runner.origin.git("tag", "--annotate", "--message=first", "v1")
    against = against.replace("commit", runner.origin.git("rev-parse", "main"))
    runner.origin.commit(SAFE)
    assert outcome(runner.run(push(runner.origin, BREAKING), PREBUILT | {"against": against})) == FAILED


def test_against_means_the_merge_base(runner: Runner) -> None:
    assert outcome(runner.run(first_push(runner.origin, SAFE), PREBUILT | {"against": "main"})) == PASSED


def test_a_whole_clone_needs_no_fetch(runner: Runner) -> None:
    event = pull_request(runner.origin, BREAKING)
    workspace = runner.checkout(event, depth=0)
    shutil.rmtree(runner.origin.root)
    assert outcome(runner.run(event, PREBUILT | {"mode": "FULL_TRANSITIVE"}, workspace)) == FAILED


def test_a_base_that_cannot_be_fetched_is_no_pass(runner: Runner) -> None:
    event = pull_request(runner.origin, SAFE)
    workspace = runner.checkout(event)
    shutil.rmtree(runner.origin.root)
    job = runner.run(event, PREBUILT, workspace)
    assert outcome(job) == NOT_CHECKED
    assert "fetch-depth: 0" in job.log


def test_paths_are_relative_to_the_working_directory_and_annotations_are_not(runner: Runner) -> None:
    event = push(runner.origin, BREAKING | {"schemas/new events/cart.avsc": record(ID, name="Cart")})
    inputs = PREBUILT | {"working-directory": "schemas"}
    assert outcome(runner.run(event, inputs | {"paths": "new events\n\n"})) == PASSED
    assert outcome(runner.run(event, inputs | {"paths": "new events\r\n order.avsc"})) == FAILED


def test_warnings_fail_only_on_request(runner: Runner) -> None:
    runner.origin.commit(BREAKING)
    event = push(runner.origin, {ORDER: record(ID)})
    job = runner.run(event, PREBUILT)
    assert (job.code, job.outputs["errors"], job.outputs["warnings"]) == (0, "0", "1")
    assert outcome(runner.run(event, PREBUILT | {"deny-warnings": "true"})) == (1, "failed", [f"warning {ORDER}:1"])


@pytest.mark.parametrize(("files", "expected"), [(SAFE, PASSED), (BREAKING, FAILED)])
def test_a_snapshot_is_a_baseline_that_needs_no_fetch(runner: Runner, files: dict[str, str], expected: object) -> None:
    version = {"version": 1, "id": "1", "format": "avro", "schema": {"json": json.loads(record(ID))}}
    subjects = {"order-value": {"versions": [version]}}
    snapshot = {"snapshot_format": 1, "registry": "confluent", "all_subjects": True, "subjects": subjects}
    event = push(runner.origin, files | {"registry.json": json.dumps(snapshot)})
    job = runner.run(event, PREBUILT | {"snapshot": "registry.json", "paths": "schemas"})
    assert (outcome(job), "git fetch" in job.log) == (expected, False)


def test_a_failed_check_writes_its_sarif_file(runner: Runner) -> None:
    job = runner.run(push(runner.origin, BREAKING), PREBUILT | {"sarif-file": "out/schemas.sarif"})
    results = json.loads((job.workspace.root / "out/schemas.sarif").read_text())["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == ["avro/writer-missing-reader-field"]


@pytest.mark.parametrize(
    "name", ["paths", "mode", "json-policy", "profile", "against", "history", "snapshot", "registry", "deny-warnings"]
)
def test_a_bad_input_is_an_error_and_stays_text(runner: Runner, name: str) -> None:
    job = runner.run(push(runner.origin, SAFE), PREBUILT | {name: "--help $(touch made)\n::warning::forged"})
    assert outcome(job) == NOT_CHECKED
    assert job.commands() == ["error title=schemaward"]
    assert job.workspace.git("status", "--porcelain") == ""


def test_a_file_cannot_ask_for_a_fetch(runner: Runner) -> None:
    job = runner.run(push(runner.origin, {"schemaward.toml": "  git fetch --unshallow\n"}), PREBUILT)
    assert outcome(job) == NOT_CHECKED
    assert job.workspace.git("rev-parse", "--is-shallow-repository") == "true"


def test_a_schema_cannot_forge_a_command(runner: Runner) -> None:
    field = {"doc": "##[error]a\n::error::b"} | REQUIRED
    job = runner.run(push(runner.origin, {ORDER: record(ID, field)}), PREBUILT)
    assert outcome(job) == FAILED
    assert [command for command in job.commands() if "title=" not in command] == []


def publish_release(runner: Runner) -> Path:
    """Lays out a release as release.yml does, points the runner at its tag, and returns the archive."""
    runner.action_ref = "v" + tomllib.loads((PROJECT / "Cargo.toml").read_text())["package"]["version"]
    folder: Path = runner.home / "server/owner/schemaward/releases/download" / runner.action_ref
    folder.mkdir(parents=True)
    archive = folder / "schemaward-x86_64-unknown-linux-musl.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=0) as packed:
        packed.add(BINARY, "schemaward")
    (folder / "SHA256SUMS").write_text(f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n")
    return archive


def test_a_release_is_downloaded(runner: Runner) -> None:
    publish_release(runner)
    job = runner.run(push(runner.origin, BREAKING), {})
    assert (outcome(job), job.steps) == (FAILED, ["Find schemaward", "Check schemas"])


def test_a_damaged_release_is_refused(runner: Runner) -> None:
    archive = publish_release(runner)
    archive.write_bytes(archive.read_bytes() + b"\0")
    job = runner.run(push(runner.origin, SAFE), {})
    assert (job.code, job.steps) == (2, ["Find schemaward"])
    assert "does not match its checksum" in job.log


@pytest.mark.builds
def test_without_a_release_the_source_is_built_once(runner: Runner) -> None:
    publish_release(runner).unlink()
    runner.action = copy_of_project(runner.home / "action").root
    shutil.rmtree(runner.action / ".git")
    event = pull_request(runner.origin, BREAKING)
    first = runner.run(event, {})
    assert (outcome(first), "Save the build" in first.steps) == (FAILED, True)
    runner.action_ref = "main"
    second = runner.run(event, {})
    assert (outcome(second), "Save the build" in second.steps) == (FAILED, False)
