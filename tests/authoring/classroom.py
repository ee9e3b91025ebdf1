"""What the tests of handouts and decks share: the example chapter, and a student's computer."""

import os
import shutil
import sysconfig
import venv
from pathlib import Path

import nbformat

from helpers.base.paths import course_root
from tests.install.support import run

RIGHT = """\
def handover_note(messages, n):
    seen = [m.text for m in reversed(messages) if m.type in ("human", "ai") and m.text]
    return seen[:n][::-1]
"""
WRONG = "def handover_note(messages, n):\n    return [m.text for m in messages][-n:]"


def copy_of_example(folder):
    return shutil.copytree(course_root() / "examples" / "private-course", folder)


def answered(notebook_path, source, target):
    notebook = nbformat.read(notebook_path, as_version=4)
    [cell] = [cell for cell in notebook.cells if cell.source.startswith("def handover_note(")]
    cell.source = source
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, target)
    return target


def borrow_packages(course):
    """Give `course` a .venv at once: its own helpers/, and the packages that run these tests."""
    venv.create(course / ".venv", symlinks=os.name == "posix")
    python = course / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    packages = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
    lines = f"{course}\n{sysconfig.get_path('purelib')}\n"
    Path(packages, "borrowed.pth").write_text(lines, encoding="utf-8")
    return python
