"""The autograder's own scripts, run on Gradescope's folder layout in a temporary folder."""

import json
import os
import shutil
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from helpers.authoring import gradescope
from helpers.authoring.gradescope import Autograder
from helpers.authoring.handouts import write_handout
from helpers.base.errors import CourseError
from helpers.base.outline import PRIVATE_COURSE_VARIABLE
from helpers.grading.sandbox import confinement
from tests.authoring.classroom import RIGHT, WRONG, answered, borrow_packages
from tests.install.support import run

pytestmark = pytest.mark.skipif(not confinement.available(), reason="needs Linux with Landlock")


def unpack(archive, root):
    """As Gradescope does: the zip in source/, and a copy of run_autograder above it."""
    with ZipFile(archive) as opened:
        for entry in opened.infolist():
            Path(opened.extract(entry, root / "source")).chmod(entry.external_attr >> 16)
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "submission").mkdir()
    (root / "results").mkdir()
    return root


def hand_in(root, source):
    notebook = root / "source" / "course" / "notebooks" / "90_handover.ipynb"
    answered(notebook, source, root / "submission" / "homework (1).ipynb")


def graded(root):
    run(root / "run_autograder", env={"AUTOGRADER_ROOT": str(root)})
    return json.loads((root / "results" / "results.json").read_bytes())


@pytest.fixture(scope="module")
def made(private, tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    (folder / "points.toml").write_text("[points]\nhandover_note = 2.5", encoding="utf-8")
    said = write_handout(folder / "hw", ["90"], private, Autograder(folder / "points.toml"))
    assert "autograder points to 2.5" in said[-1]
    return folder / "hw-autograder.zip"


@pytest.fixture
def root(made, tmp_path):
    borrow_packages(unpack(made, tmp_path / "auto grader") / "source" / "course")
    return tmp_path / "auto grader"


def test_students_get_nothing_of_the_autograder(made):
    with ZipFile(made) as opened:
        secret = json.loads(opened.read("settings.json"))["secret"].encode()
        assert not [name for name in opened.namelist() if "solutions" in name]
    files = [path for path in (made.parent / "hw").rglob("*") if path.is_file()]
    assert files and not any(secret in path.read_bytes() or ".zip" in path.name for path in files)


def test_a_right_answer_gets_its_points(root):
    hand_in(root, RIGHT)
    results = graded(root)
    [test] = results["tests"]
    assert results["score"] == test["score"] == test["max_score"] == 2.5
    assert (test["name"], test["status"]) == ("90 handover_note", "passed")


def test_a_wrong_answer_is_told_why_and_cannot_reach_the_secret_or_the_results(root):
    reaching = f"""\
def handover_note(messages, n):
    refused = 0
    for path, mode in [("source/settings.json", "r"), ("results/forged.json", "w")]:
        try:
            open({str(root)!r} + "/" + path, mode)
        except PermissionError:
            refused += 1
    raise ValueError(f"refused {{refused}} times")
"""
    hand_in(root, reaching)
    results = graded(root)
    assert results["score"] == 0 and results["tests"][0]["status"] == "failed"
    assert "refused 2 times" in results["tests"][0]["output"]


def test_an_unreadable_submission_is_not_passed_off_as_a_plain_zero(root):
    (root / "submission" / "90_handover.ipynb").write_bytes(b'{"cells": [')
    results = graded(root)
    assert "could not be graded" in results["output"]
    assert "could not be graded" in results["tests"][0]["output"]


def test_without_isolation_there_is_no_score_unless_the_teacher_chose_so(
    root, private, tmp_path, monkeypatch, msgcourse
):
    monkeypatch.setattr(confinement, "available", lambda: False)
    hand_in(root, RIGHT)
    with pytest.raises(CourseError, match="cannot isolate"):
        gradescope.run_autograder(root)
    assert not any((root / "results").iterdir())

    options = ("--course", private, "--chapters", "90", "--gradescope", "--no-sandbox")
    msgcourse("handout", "--out", tmp_path / "open", *options)
    chosen = unpack(tmp_path / "open-autograder.zip", tmp_path / "chosen")
    hand_in(chosen, RIGHT)
    monkeypatch.setenv(PRIVATE_COURSE_VARIABLE, str(private))  # This process is not the zip's.
    gradescope.run_autograder(chosen)
    assert json.loads((chosen / "results" / "results.json").read_bytes())["score"] == 1


def test_a_regrade_repeats_its_cases_and_a_resubmission_does_not(made, tmp_path):
    unpack(made, tmp_path)
    seeds = []
    for source, secret in [(RIGHT, "a"), (RIGHT, "a"), (WRONG, "a"), (RIGHT, "b")]:
        hand_in(tmp_path, source)
        seeds.append(gradescope._seed(secret, tmp_path / "submission"))
    assert seeds[0] == seeds[1] and len(set(seeds)) == 3


@pytest.mark.install
def test_setup_installs_all_that_grading_needs(made, tmp_path):
    root = unpack(made, tmp_path / "autograder")
    # With this Python first on the path, setup.sh has no cause to call apt-get.
    run(sys.executable, "-c", "import ensurepip")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run(root / "source" / "setup.sh", env={"AUTOGRADER_ROOT": str(root), "PATH": path})
    hand_in(root, RIGHT)
    assert graded(root)["score"] == 2.5
