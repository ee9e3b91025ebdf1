"""nbgrader and otter-grader, each in an environment of its own, on our notebooks and checks."""

import csv
import json
import os
import re
import resource
import site
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from pathlib import Path

from helpers.base.outline import Chapter
from helpers.base.settings import UNATTENDED

PACKAGES = {"nbgrader": "nbgrader==0.9.6", "otter": "otter-grader==7.0.0"}
Totals = dict[str, float]
Times = tuple[float, float]

# The same cases, runs and judge that `grade` uses.
_TEST = """\
from helpers.exercises.engine import grading_cases, judge_runs, run_case
from helpers.exercises.registry import find_exercise
_exercise = find_exercise("{name}")
_cases = grading_cases(_exercise, "{seed}")
assert judge_runs(_exercise, _cases, [run_case(_exercise, {name}, c) for c in _cases])
"""
_OTTER_DRIVER = """\
import csv, sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from otter.api import grade_submission

def one(path):
    return Path(path).stem, grade_submission(path, sys.argv[1], quiet=True).total

if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool, open("totals.csv", "w") as file:
        csv.writer(file).writerows(pool.map(one, sys.argv[2:]))
"""


def clocks() -> Times:
    """Now, by the clock and by the processor time of finished child processes."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), usage.ru_utime + usage.ru_stime


def since(start: Times) -> Times:
    now = clocks()
    return now[0] - start[0], now[1] - start[1]


def environment(peers: Path, peer: str) -> dict[str, str]:
    """Install the peer on first use. Behind its own packages, it sees the course's."""
    home = peers.resolve() / peer
    if not home.exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        install = [home / "bin/python", "-m", "pip", "install", "-q", PACKAGES[peer], "ipykernel"]
        subprocess.run(install, check=True)
    link = f"import site; site.addsitedir({site.getsitepackages()[0]!r})\n"
    (next(home.glob("lib/*/site-packages")) / "zz_course.pth").write_text(link, encoding="utf-8")
    return os.environ | UNATTENDED | {"PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def _without_checks(path: Path) -> dict:
    """The peer's tests take the place of the `check` cells, so no answer is checked twice."""
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if found := re.fullmatch(r"check\((\w+)\)", "".join(cell["source"])):
            cell.update(source="", outputs=[], metadata={"checks": found[1]})
    return notebook


def _for_nbgrader(path: Path, seed: str) -> str:
    notebook = _without_checks(path)
    for cell in notebook["cells"]:
        if name := cell["metadata"].pop("checks", None):
            cell["source"] = _TEST.format(name=name, seed=seed)
            flags = {"grade": True, "locked": True, "solution": False, "task": False}
            cell["metadata"]["nbgrader"] = flags | {
                "grade_id": name,
                "points": 1,
                "schema_version": 3,
            }
    return json.dumps(notebook)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def run_nbgrader(
    chapter: Chapter, paths: list[Path], seed: str, folder: Path, env: dict[str, str]
) -> tuple[Times, Totals]:
    """Its fastest set-up: two processes, each with a gradebook and half of the class."""
    quiet = {"cwd": folder, "env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _write(folder / "source/hw/hw.ipynb", _for_nbgrader(chapter.notebook(), seed))
    halves = {"a": paths[::2], "b": paths[1::2]}
    for half, share in halves.items():
        generate = ["nbgrader", "generate_assignment", "hw", "--force", f"--db=sqlite:///{half}.db"]
        subprocess.run(generate, check=True, **quiet)
        release = json.loads((folder / "release/hw/hw.ipynb").read_bytes())["cells"]
        tests = {
            c["metadata"]["nbgrader"]["grade_id"]: c for c in release if "nbgrader" in c["metadata"]
        }
        for path in share:
            notebook = _without_checks(path)
            notebook["cells"] = [
                tests.get(c["metadata"].get("checks"), c) for c in notebook["cells"]
            ]
            _write(folder / f"submitted/{half}{path.stem}/hw/hw.ipynb", json.dumps(notebook))
    start = clocks()
    command = "nbgrader autograde hw --db=sqlite:///{0}.db --CourseDirectory.student_id={0}*"
    for process in [subprocess.Popen(command.format(half).split(), **quiet) for half in halves]:
        process.wait()
    seconds, totals = since(start), {}
    for half in halves:
        with closing(sqlite3.connect(folder / f"{half}.db")) as database:
            rows = database.execute(
                "SELECT a.student_id, sum(g.auto_score) FROM grade g "
                "JOIN submitted_notebook n ON g.notebook_id = n.id "
                "JOIN submitted_assignment a ON n.assignment_id = a.id GROUP BY 1"
            )
            totals |= {student[1:]: total for student, total in rows}
    return seconds, totals


def run_otter(
    chapter: Chapter, paths: list[Path], seed: str, folder: Path, env: dict[str, str]
) -> tuple[Times, Totals]:
    """`grade_submission` in two workers, with no containers."""
    folder.mkdir()
    with zipfile.ZipFile(folder / "autograder.zip", "w") as archive:
        archive.writestr("otter_config.json", "{}")
        for name in chapter.exercises:
            body = "".join(
                f"    {line}\n" for line in _TEST.format(name=name, seed=seed).splitlines()
            )
            head = f'from otter.test_files import test_case\nOK_FORMAT = False\nname = "{name}"\n'
            test = f"@test_case(points=1)\ndef test_it({name}):\n{body}"
            archive.writestr(f"tests/{name}.py", head + test)
    for path in paths:
        _write(folder / path.name, json.dumps(_without_checks(path)))
    _write(folder / "driver.py", _OTTER_DRIVER)
    arguments = [folder / "autograder.zip", *(folder / path.name for path in paths)]
    start = clocks()
    subprocess.run(
        ["python", "driver.py", *arguments], cwd=folder, env=env, check=True, capture_output=True
    )
    seconds = since(start)
    rows = csv.reader((folder / "totals.csv").read_text(encoding="utf-8").splitlines())
    return seconds, {student: float(total) for student, total in rows}


RUNNERS = {"nbgrader": run_nbgrader, "otter": run_otter}
