"""Stands in for the kernel, the keyboard and the screen, none of which a worker has."""

import builtins
import getpass
import io
import os
import sys
import tempfile
import warnings
from itertools import count
from pathlib import Path
from typing import Any

import helpers
from helpers.grading.replay import log

_PATIENT_INPUTS = 1000


def _nothing(*_arguments: Any, **_options: Any) -> None:
    return None


class _Shell:
    """What `get_ipython()` gives: a .py export calls it for each magic and shell line."""

    def __getattr__(self, _name: str) -> Any:
        return _nothing


class _Screen(io.RawIOBase):
    """Takes what is printed, and keeps none of it."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        return len(data)


class _ImportsAreSteps:
    """A big library takes seconds to import, and that is no endless loop."""

    def __init__(self, descriptor: int) -> None:
        self._log, self._seen = descriptor, set[str]()

    def find_spec(self, name: str, *_where: Any) -> None:
        if name not in self._seen:
            self._seen.add(name)
            log.write(self._log, log.ALIVE)


def notebook_names() -> dict[str, Any]:
    """What a notebook has without importing it."""
    return {"display": _nothing, "get_ipython": _Shell}


def move_in(scratch: Path, descriptor: int) -> None:
    os.chdir(scratch)
    tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(scratch)
    sys.dont_write_bytecode = True
    sys.meta_path.insert(0, _ImportsAreSteps(descriptor))
    warnings.simplefilter("ignore")
    null = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(null, stream)
    os.close(null)
    sys.stdout = sys.stderr = io.TextIOWrapper(_Screen(), "utf-8", "replace")
    asked = count()

    def press_enter(*_prompt: Any, **_options: Any) -> str:
        if next(asked) > _PATIENT_INPUTS:  # A loop that waits for "quit" must end too.
            raise EOFError
        return ""

    builtins.input = getpass.getpass = press_enter
    vars(helpers).update(check=_nothing, progress=_nothing, show=_nothing)
