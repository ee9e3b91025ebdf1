"""Shared by the tests that build clean environments."""

import os
import shutil
import subprocess

import nbformat

from helpers.base.paths import course_root

RIGHT_ANSWER = """\
def keep_recent(messages, n=8):
    first = next((i for i, m in enumerate(messages) if m.type == "system"), None)
    others = [m for i, m in enumerate(messages) if i != first]
    tail = others[max(len(others) - n, 0):]
    while tail and tail[0].type == "tool":
        tail = tail[1:]
    return ([] if first is None else [messages[first]]) + tail
"""


def run(*command, cwd=None, env=None, expect=0):
    """Run a command as a user would, and return all that it printed."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": "", "PYTHONUTF8": "1", **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == expect, done.stdout
    return done.stdout


def copy_of_clone(folder):
    """The files that a commit made now would hold."""
    root = course_root()
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=root)
    for name in names.split("\0"):
        if (root / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, folder / name)
    return folder


def answer_keep_recent(path):
    notebook = nbformat.read(path, as_version=4)
    [cell] = [cell for cell in notebook.cells if cell.source.startswith("def keep_recent(")]
    cell.source = RIGHT_ANSWER
    nbformat.write(notebook, path)
