"""A small private course, and ways to make submissions for it."""

import csv
import io
import json
import zipfile

import pytest

from helpers.grading.sandbox import confinement

SANDBOX = confinement.available()
needs_sandbox = pytest.mark.skipif(not SANDBOX, reason="this system has no Landlock")

CHAPTER = "90_sums"
EXERCISES = ("doubled", "summed", "shouted")
RIGHT = {
    "doubled": "def doubled(n):\n    return 2 * n",
    "summed": "def summed(numbers):\n    return sum(numbers)",
    "shouted": "def shouted(text):\n    return text.upper()",
}
WRONG = "def doubled(n):\n    return n + 2"
STUBS = {
    n: f"{text.splitlines()[0]}\n    raise NotImplementedError  # Replace"
    for n, text in RIGHT.items()
}
PROMPT = "<!-- written: summed -->\n*Your reason here.*"
CHECKS = """
from helpers.exercises.exercise import Exercise, Mistake


def exercise(name, argument, draw, rule):
    def judge(case, outcome):
        if outcome.result != rule(case[argument]):
            raise Mistake("`{got}` is not the right value.", got=outcome.result)

    return Exercise(name, lambda rng: [{argument: draw(rng)} for _n in range(3)], judge)


EXERCISES = [
    exercise("doubled", "n", lambda rng: rng.randint(3, 10**9), lambda n: n + n),
    exercise("summed", "numbers", lambda rng: rng.sample(range(10**6), 3), sum),
    exercise("shouted", "text", lambda rng: f"claim {rng.random()}", str.upper),
]
"""


def cell(text, kind="code", tags=()):
    saved = {"cell_type": kind, "metadata": {"tags": list(tags)}, "source": text.splitlines(True)}
    return saved | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def notebook(*, before=(), after=(), answers=RIGHT, language="en", reason=PROMPT, **changed):
    """The chapter with its answers filled in. A change is a cell's text, or a list of cells'."""
    cells = [
        cell("# Sums", "markdown"),
        cell(f'from helpers import set_language, check\nset_language("{language}")'),
        cell("import math\nFACTOR = 2\nitems = [1]", tags=["given"]),
        *map(cell, before),
    ]
    for name, text in (answers | changed).items():
        cells += [cell(t, tags=["exercise"]) for t in ([text] if isinstance(text, str) else text)]
        cells.append(cell(f"check({name})"))
        cells += [cell(reason, "markdown", ["written"])] * (name == "summed")
    cells += [cell("FACTOR = 10"), *map(cell, after)]
    entry = {
        "chapter": CHAPTER,
        "titles": {"en": "Sums"},
        "exercises": EXERCISES,
        "written": ["summed"],
    }
    saved = {"cells": cells, "metadata": {"msgcourse": entry}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(saved, ensure_ascii=False).encode()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def signed(name, student_id, content=None, day=1):
    """A zip as `submit` writes it."""
    manifest = {
        "format": 1,
        "name": name,
        "id": student_id,
        "submitted": f"2030-01-0{day}T09:00:00+00:00",
    }
    return zipped(
        {"submission.json": json.dumps(manifest), f"{CHAPTER}.ipynb": content or notebook()}
    )


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def points(result):
    return [answer.points for answer in result.answers]
