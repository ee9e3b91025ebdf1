import csv
import json
import shutil
import sys

import pytest

from helpers.authoring import handouts
from helpers.base.language import LANGUAGES
from helpers.base.outline import chapters
from helpers.base.paths import course_root
from helpers.grading.sandbox import confinement
from helpers.workspace.launcher.environment import Environment
from tests.authoring.classroom import RIGHT, WRONG, answered, borrow_packages
from tests.install.support import run

NOTEBOOK = "90_handover.ipynb"
CHECK = f"{RIGHT}\nimport helpers\nprint(helpers.__file__, helpers.check(handover_note).status)"


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}


def words_in(path):
    """A file's text without its layout, so that an answer is found however it is indented."""
    text = path.read_bytes().decode(errors="ignore")
    if path.suffix == ".ipynb":
        text = "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return " ".join(text.split())


def answers(chapter):
    for language in LANGUAGES:
        for cell in json.loads(chapter.notebook(language, "solutions").read_bytes())["cells"]:
            tags, text = cell["metadata"].get("tags", []), "".join(cell["source"])
            if "exercise" in tags or "solution" in tags:
                yield " ".join(text.rpartition('"""\n')[2].split())


def test_the_whole_handout_holds_no_answer(private, tmp_path, msgcourse):
    msgcourse("handout", "--out", tmp_path, "--course", private)
    assert {path.name for path in tmp_path.iterdir()} <= {
        *("course.py", "requirements.txt", "pyproject.toml", "README.md", "LICENSE"),
        *(".env.example", ".gitignore", "helpers", "notebooks", "data", "docs", "wheels"),
    }
    files = files_in(tmp_path)
    everything = "\n".join(words_in(p) for p in files.values() if p.suffix != ".whl")
    for chapter in chapters(private):
        assert f"notebooks/{chapter.name}.ipynb" in files
        solved = words_in(chapter.notebook("en", "solutions"))
        assert not chapter.exercises or any(answer in solved for answer in answers(chapter))
        assert not [answer for answer in answers(chapter) if answer in everything]
    assert not [name for name in files if "teachers" in name or "__pycache__" in name]


def test_what_a_teacher_leaves_in_the_clone_stays_there(private, tmp_path, monkeypatch):
    clone = tmp_path / "clone"
    strays = [".env", "data/.env", "helpers/.env", "workspace/06_trimming.ipynb", "exam.md"]
    strays += ["notebooks/Untitled.ipynb", "notebooks/.ipynb_checkpoints/a.md", "docs/teachers.md"]
    wanted = ["course.py", ".env.example", "data/en/faq.json", "wheels/pip-1-py3-none-any.whl"]
    for name in strays + wanted:
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).touch()
    monkeypatch.setattr(handouts, "course_root", lambda: clone)
    handouts.write_handout(tmp_path / "out", ["90"], private)
    assert set(files_in(tmp_path / "out")) == {
        *wanted,
        *("README.md", f"notebooks/{NOTEBOOK}", "helpers/exercises/checks/ch90_handover.py"),
    }


def test_a_private_chapter_that_is_not_chosen_stays_private(private, tmp_path, msgcourse):
    msgcourse("handout", "--out", tmp_path, "--course", private, "--chapters", "06")
    names = [name for name in files_in(tmp_path) if name.endswith(".ipynb") or "handover" in name]
    assert sorted(names) == ["notebooks/06_trimming.ipynb", "notebooks/zh/06_trimming.ipynb"]


def test_a_notebook_that_the_teacher_answered_is_not_handed_out(private, tmp_path, msgcourse):
    worked = shutil.copytree(private, tmp_path / "worked")
    answered(worked / "notebooks" / NOTEBOOK, RIGHT, worked / "notebooks" / NOTEBOOK)
    options = ("--out", tmp_path / "out", "--course", worked, "--chapters", "90")
    assert f"{NOTEBOOK} is stale" in msgcourse("handout", *options, expect=2)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("taken", ["out", "out/mine.txt", "out/.hidden", "out-autograder.zip"])
def test_nothing_is_overwritten(taken, tmp_path, msgcourse):
    (tmp_path / taken).parent.mkdir(exist_ok=True)
    (tmp_path / taken).write_bytes(b"mine")
    said = msgcourse("handout", "--out", tmp_path / "out", "--gradescope", expect=2)
    assert "already exists" in said
    assert {name: path.read_bytes() for name, path in files_in(tmp_path).items()} == {
        taken: b"mine"
    }


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--chapters", "77"], "no chapter '77'"),
        (["--no-sandbox"], "go with --gradescope"),
        (["--gradescope", "--points", "absent.toml"], "absent.toml"),
        (["--course", "absent"], "no built chapters"),
        (["--out", course_root() / "data" / "out"], "the course's own files"),
    ],
)
def test_a_mistaken_option_is_named_before_anything_is_written(options, words, tmp_path, msgcourse):
    assert words in msgcourse("handout", "--out", tmp_path / "out", *options, expect=2)
    assert not any(tmp_path.iterdir())


def test_a_full_disk_leaves_no_half_handout(private, tmp_path, msgcourse, monkeypatch):
    def copy_until_full(original, target):
        if target.suffix == ".ipynb":
            raise OSError("No space left")
        target.touch()

    monkeypatch.setattr(shutil, "copyfile", copy_until_full)
    options = ("--out", tmp_path, "--course", private, "--chapters", "90")
    assert "No space left" in msgcourse("handout", *options, expect=2)
    assert not any(tmp_path.iterdir())


def through_the_class(private, handout, python, course, tmp_path):
    """A student checks and submits in the handout; then the teacher grades two students."""
    checked = run(python, "-c", CHECK, cwd=tmp_path)
    assert str(handout) in checked and checked.strip().endswith("passed")
    assert "needs a clone" in run(*course, "handout", "--out", "again", cwd=handout, expect=2)

    run(*course, "reset", "90", cwd=handout)
    answered(handout / "workspace" / NOTEBOOK, RIGHT, handout / "workspace" / NOTEBOOK)
    inbox = tmp_path / "inbox"
    said = run(*course, "submit", "--name", "Mei", "--id", "7", "--out", inbox, cwd=handout)
    assert "Score to expect: 1 of 1" in said

    answered(handout / "notebooks" / NOTEBOOK, WRONG, inbox / "omar" / NOTEBOOK)
    options = ["--course", private, "--chapters", "90", "--out", tmp_path / "grades"]
    options += [] if confinement.available() else ["--no-sandbox"]
    run(sys.executable, "-m", "helpers.cli", "grade", inbox, *options)
    with (tmp_path / "grades" / "grades.csv").open(encoding="utf-8-sig") as file:
        marks = {"Mei" in row["student"]: row["handover_note"] for row in csv.DictReader(file)}
    assert marks == {True: "1", False: "0"}


def test_a_private_chapter_from_build_to_grades(private, tmp_path, msgcourse):
    handout = tmp_path / "家庭 作业"
    msgcourse("handout", "--out", handout, "--course", private, "--chapters", "90")
    python = borrow_packages(handout)
    through_the_class(private, handout, python, (python, "-P", "-m", "helpers.cli"), tmp_path)


@pytest.mark.install
def test_a_handout_installs_itself(private, tmp_path, msgcourse):
    handout = tmp_path / "家庭 作业"
    msgcourse("handout", "--out", handout, "--course", private, "--chapters", "90")
    course = (sys.executable, "course.py")
    run(*course, "doctor", cwd=handout)
    python = Environment(handout, handout / ".venv").python
    through_the_class(private, handout, python, course, tmp_path)
