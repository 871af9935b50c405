"""Real commits under the real pre-commit, and under the recipes of docs/ci.md."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from scratch import BINARY, ID, OPTIONAL, REQUIRED, Repository, copy_of_project, recipe, record

BINARY_ON_PATH = {"PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"}
USER = record(ID, name="User")
ORDER_BY_USER = record(ID, {"name": "user", "type": "User"})


@dataclass
class Hooked:
    repository: Repository
    variables: dict[str, str]

    def blocks(self, *arguments: str) -> bool:
        """Runs git, and tells whether a finding stopped it."""
        head = self.repository.git("rev-parse", "HEAD")
        done = self.repository.run("git", *arguments, "--message=change", env=self.variables)
        blocked = self.repository.git("rev-parse", "HEAD") == head
        assert blocked == (done.returncode != 0) == ("failed: 1 error" in done.stderr), done.stdout + done.stderr
        return blocked


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory) -> Repository:
    return copy_of_project(tmp_path_factory.mktemp("hooks") / "project")


@pytest.fixture(params=["schemaward", "schemaward-system", "plain"])
def hooked(request: pytest.FixtureRequest, tmp_path: Path, project: Repository) -> Hooked:
    repository = Repository.create(tmp_path / "repository")
    repository.commit({"order.avsc": record(ID), "user.avsc": USER})
    if request.param == "plain":
        done = repository.run("sh", "-ec", recipe("sh", "hooks="))
        variables = BINARY_ON_PATH
    else:
        config = yaml.safe_load(recipe("yaml", "default_install_hook_types:"))
        config["repos"][0] |= {"repo": str(project.root), "rev": project.git("rev-parse", "HEAD")}
        config["repos"][0]["hooks"][0]["id"] = request.param
        repository.commit({".pre-commit-config.yaml": yaml.safe_dump(config)})
        variables = {"PRE_COMMIT_HOME": str(project.root.parent / "pre-commit")}
        variables |= BINARY_ON_PATH if request.param == "schemaward-system" else {}
        done = repository.run(sys.executable, "-m", "pre_commit", "install", "--install-hooks", env=variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return Hooked(repository, variables)


def test_a_break_is_blocked_and_a_safe_change_is_not(hooked: Hooked) -> None:
    hooked.repository.write({"order.avsc": record(ID, REQUIRED)})
    assert hooked.blocks("commit", "--all")
    hooked.repository.write({"order.avsc": record(ID, OPTIONAL)})
    assert not hooked.blocks("commit", "--all")


@pytest.mark.parametrize("staged_breaks", [True, False])
def test_the_index_is_judged_and_not_the_work_tree(hooked: Hooked, staged_breaks: bool) -> None:
    staged, unstaged = (REQUIRED, OPTIONAL) if staged_breaks else (OPTIONAL, REQUIRED)
    hooked.repository.write({"order.avsc": record(ID, staged)})
    hooked.repository.git("add", "order.avsc")
    hooked.repository.write({"order.avsc": record(ID, unstaged)})
    assert hooked.blocks("commit") == staged_breaks


def test_a_commit_that_only_deletes_is_judged(hooked: Hooked) -> None:
    hooked.repository.commit({"order.avsc": ORDER_BY_USER})
    hooked.repository.git("rm", "user.avsc")
    assert hooked.blocks("commit")


@pytest.mark.parametrize("breaks", [True, False])
def test_a_merge_into_main_is_judged(hooked: Hooked, breaks: bool) -> None:
    hooked.repository.git("switch", "--create", "topic")
    hooked.repository.commit({"order.avsc": record(ID, REQUIRED if breaks else OPTIONAL)})
    hooked.repository.git("switch", "main")
    assert hooked.blocks("merge", "--no-ff", "topic") == breaks


@pytest.mark.parametrize("at_once", [True, False])
def test_a_branch_is_not_blamed_for_what_it_merges_from_main(hooked: Hooked, at_once: bool) -> None:
    hooked.repository.git("branch", "topic")
    hooked.repository.commit({"order.avsc": record(ID, REQUIRED)})
    hooked.repository.git("switch", "topic")
    hooked.repository.commit({"notes.txt": "own work"})
    if not at_once:
        hooked.repository.git("merge", "--no-commit", "main")
    assert not hooked.blocks(*(["merge", "main"] if at_once else ["commit"]))


@pytest.mark.parametrize("breaks", [True, False])
def test_the_gitlab_job_judges_a_merge_request(tmp_path: Path, breaks: bool) -> None:
    repository = Repository.create(tmp_path / "repository")
    base = repository.commit({"order.avsc": record(ID)})
    repository.git("switch", "--detach")
    repository.commit({"order.avsc": record(ID, REQUIRED if breaks else OPTIONAL)})
    head = repository.commit({"notes.txt": "later"})
    repository.git("branch", "--delete", "main")
    job = yaml.safe_load(recipe("yaml", "schemaward:"))["schemaward"]
    variables = {
        "GITLAB_CI": "true",
        "CI_COMMIT_SHA": head,
        "CI_DEFAULT_BRANCH": "main",
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    }
    done = repository.run("sh", "-ec", "\n".join(job["script"]), env=BINARY_ON_PATH | variables)
    assert done.returncode == int(breaks), done.stderr
    assert [(repository.root / name).is_file() for name in job["artifacts"]["reports"].values()] == [True, True]
