"""Each way of docs/install.md, from outside the checkout, gives a binary that works."""

import json
import sys
import tarfile
from collections.abc import Callable
from pathlib import Path

import pytest
from scratch import ID, OPTIONAL, REQUIRED, Repository, copy_of_project, record

pytestmark = pytest.mark.builds

CARGO_INSTALL = ["cargo", "install", "--locked", "--debug", "--root"]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]

# Installs the project under the folder, so that `bin/schemaward` is there.
Installer = Callable[[Repository, Path], None]


def must_run(where: Repository, *command: str | Path) -> str:
    done = where.run(*command)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_the_package(project: Repository, root: Path) -> None:
    must_run(project, "cargo", "package", "--locked", "--no-verify", "--target-dir", root)
    (crate,) = root.glob("package/*.crate")
    with tarfile.open(crate) as archive:
        archive.extractall(root)
    must_run(Repository(root), *CARGO_INSTALL, root, "--path", root / crate.stem)


def from_a_wheel(project: Repository, root: Path) -> None:
    must_run(project, *PIP, "wheel", "--wheel-dir", root, ".")
    must_run(Repository(root), *PIP, "install", "--no-index", "--find-links", root, "--prefix", root, "schemaward")


def from_a_git_url(project: Repository, root: Path) -> None:
    must_run(Repository(root), *CARGO_INSTALL, root, "--git", project.root.as_uri(), "schemaward")


@pytest.mark.parametrize("install", [from_the_package, from_a_wheel, from_a_git_url])
def test_the_installed_binary_checks_and_decodes(tmp_path: Path, install: Installer) -> None:
    root = tmp_path / "installed"
    root.mkdir()
    install(copy_of_project(tmp_path / "project"), root)
    binary = root / "bin/schemaward"

    repository = Repository.create(tmp_path / "repository")
    repository.commit({"order.avsc": record(ID)})
    # The magic byte, the schema's id, and the string "A1".
    message = "00" + "00000001" + "044131"
    decoded = must_run(repository, binary, "decode", "--schema", "order.avsc", "--hex", message, "--output", "json")
    assert json.loads(decoded)["value"] == {"id": "A1"}

    for field, code in [(OPTIONAL, 0), (REQUIRED, 1)]:
        repository.write({"order.avsc": record(ID, field)})
        assert repository.run(binary, "check").returncode == code
