"""The whole course, installed the three ways that it reaches people."""

import csv
import os
import platform
import sys
import zipfile
from urllib.parse import urlsplit

import pytest

from helpers.workspace.launcher.environment import Environment, read_pins
from helpers.workspace.wheels import SYSTEMS
from tests.browser.lab import started
from tests.install.support import answer_keep_recent, copy_of_clone, run

pytestmark = pytest.mark.install

# Compiling every module takes most of an install's time, and proves nothing here.
QUICK = {"PIP_COMPILE": "0"}


@pytest.fixture
def clone(tmp_path):
    return copy_of_clone(tmp_path / "the course 课程")


def install(requirement, clone, folder):
    """Into a clean environment, at the pinned versions. Returns its Python."""
    environment = Environment(clone, folder)
    pins = clone.with_name("pins.txt")
    pins.write_text("\n".join(read_pins(clone)), encoding="utf-8")
    run(sys.executable, "-m", "venv", folder)
    run(*environment.pip_install, "--no-compile", "--constraint", pins, requirement)
    clone.rename(clone.with_name("gone"))
    return environment.python


def learn_submit_and_grade(command, python, home):
    home.mkdir()
    workspace = home / "workspace"
    with started(workspace, "--port", "0", command=command, cwd=home) as address:
        assert urlsplit(address).path == "/lab/tree/00_start.ipynb"
    assert "Everything works" in run(*command, "doctor", "--dir", workspace, cwd=home)

    chapter = workspace / "06_trimming.ipynb"
    answer_keep_recent(chapter)
    execute = "from nbclient.cli import main; main()"
    run(python, "-c", execute, "--inplace", chapter, cwd=home)
    assert "✓ keep_recent" in chapter.read_text(encoding="utf-8")

    run(*command, "submit", "--name", "Li Lei", "--id", "007", cwd=workspace)
    [submission] = workspace.glob("*.zip")
    unguarded = [] if sys.platform == "linux" else ["--no-sandbox"]
    run(*command, "grade", submission, "--out", "marks", *unguarded, cwd=home)
    with (home / "marks/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (float(row["keep_recent"]), float(row["total"])) == (1, 1)


def test_from_a_wheel(clone, tmp_path):
    for stray in ("notebooks/.env", "notebooks/.ipynb_checkpoints/00_start-checkpoint.ipynb"):
        (clone / stray).parent.mkdir(exist_ok=True)
        (clone / stray).write_text("private", encoding="utf-8")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=clone)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert "helpers/_course/data/README.md" in names
    assert not [name for name in names if name.endswith(".env") or "_checkpoints" in name]
    assert not [name for name in names if "solutions/" in name or "answers/" in name]

    python = install(wheel, clone, tmp_path / "env")
    msgcourse = python.with_name("msgcourse")
    learn_submit_and_grade([msgcourse], python, tmp_path / "home")
    assert (tmp_path / "home/workspace/.env.example").is_file()
    assert "needs a clone" in run(msgcourse, "test", cwd=tmp_path, expect=2)


def test_from_a_git_url(tmp_path):
    clone = copy_of_clone(tmp_path / "course")
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Course"]):
        run(*git, *arguments, cwd=clone)
    python = install(f"git+{clone.as_uri()}", clone, tmp_path / "env")
    learn_submit_and_grade([python.with_name("msgcourse")], python, tmp_path / "home")


def test_from_the_wheel_folder_with_no_index(clone, tmp_path):
    here = (platform.system(), platform.machine())
    [system] = [name for name, s in SYSTEMS.items() if (s.name, s.machine) == here]
    fill = ("wheels", "--system", system, "--python", platform.python_version())
    run(sys.executable, "-m", "helpers.cli", *fill, cwd=clone)

    offline = {**QUICK, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "PIP_CONFIG_FILE": os.devnull}
    command = [sys.executable, clone / "course.py"]
    output = run(*command, "--help", env=offline)
    assert "wheels/" in output
    assert "Trying the package index" not in output
    learn_submit_and_grade(command, Environment(clone, clone / ".venv").python, tmp_path / "home")
