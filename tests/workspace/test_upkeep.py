"""The pins, and the commands `wheels`, `test` and `newest`."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from helpers.authoring.testing import Stage, run_stages, stages
from helpers.base.errors import CourseError
from helpers.base.paths import course_root
from helpers.workspace.launcher.environment import read_pins
from helpers.workspace.newest import changed_cells
from helpers.workspace.wheels import SYSTEMS, fill_wheels, pins_for
from tests.install.support import run

ROOT = course_root()


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pinned = dict(pin.split("==") for pin in pins_for(read_pins(ROOT), SYSTEMS["linux"], "3.11.9"))
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for needed in map(Requirement, group):
            assert needed.specifier.contains(pinned[canonicalize_name(needed.name)])


def test_wheels_follow_the_attendee_s_system_and_not_ours():
    def names(system, python):
        return {pin.split("==")[0] for pin in pins_for(read_pins(ROOT), SYSTEMS[system], python)}

    assert {"pywinpty", "colorama"} <= names("windows", "3.12.0") - names("linux", "3.12.0")
    assert "appnope" in names("macos", "3.12.0") - names("windows", "3.12.0")
    assert "overrides" in names("linux", "3.11.0") - names("linux", "3.12.0")


@pytest.mark.parametrize(
    ("system", "python", "complaint"),
    [("amiga", "3.12", "no system"), ("linux", "3.9", "3.11 or"), ("linux", "new", "3.11 or")],
)
def test_wheels_refuses_a_target_that_cannot_work(system, python, complaint):
    with pytest.raises(CourseError, match=complaint):
        fill_wheels([system], [python])


def test_an_old_python_gets_one_message_in_both_languages():
    pretend = (
        "import runpy, sys; sys.version_info = (3, 10); runpy.run_path('course.py', {}, '__main__')"
    )
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", pretend],
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 2
    assert "this is Python 3.10" in done.stderr
    assert "当前是 Python 3.10" in done.stderr


def test_the_launcher_needs_only_the_standard_library_and_spares_a_foreign_folder(tmp_path):
    shutil.copy(ROOT / "course.py", tmp_path)
    shutil.copytree(ROOT / "helpers", tmp_path / "helpers", ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "requirements.txt", ".venv/notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    output = run(sys.executable, "-S", tmp_path / "course.py", expect=2)
    assert "is not a Python environment" in output
    assert [path.name for path in (tmp_path / ".venv").iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("background", [False, True])
def test_one_failed_stage_fails_the_run_but_does_not_stop_it(tmp_path, capsys, background):
    planned = [Stage("broken", ("absent_module",), background), Stage("sound", ("platform",))]
    assert not run_stages(planned, tmp_path)
    assert "ok    sound" in capsys.readouterr().out
    assert run_stages(planned[1:], tmp_path)


def test_only_all_adds_chinese_notebooks_and_slow_tests():
    usual, everything = (
        [word for stage in stages(ROOT, flag) for word in stage.arguments] for flag in (False, True)
    )
    assert "solutions/06_trimming.ipynb" in usual
    added = {"notebooks/zh/06_trimming.ipynb", "(browser or install) and not optin"}
    assert added <= set(everything) - set(usual)


@pytest.mark.install
def test_newest_lists_the_cells_that_changed_and_no_others(tmp_path):
    def claim(source, printed):
        output = nbformat.v4.new_output("stream", text=printed)
        return nbformat.v4.new_code_cell(source, outputs=[output], execution_count=1)

    (tmp_path / "solutions/source").mkdir(parents=True)
    (tmp_path / "solutions/source/01_a.py").touch()
    (tmp_path / "tests").mkdir()
    shutil.copy(ROOT / "tests/nbval.cfg", tmp_path / "tests")
    cells = [
        claim("print('same')", "same\n"),
        nbformat.v4.new_markdown_cell("## Defaults"),
        claim("print('new')", "old\n"),
        claim("import removed_module", ""),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "solutions/01_a.ipynb")
    differs, raises = changed_cells(Path(sys.executable), tmp_path)
    assert (differs.notebook, differs.number, differs.heading) == (
        "solutions/01_a.ipynb",
        2,
        "Defaults",
    )
    assert "old" in differs.detail
    assert (raises.number, "ModuleNotFoundError" in raises.detail) == (3, True)
