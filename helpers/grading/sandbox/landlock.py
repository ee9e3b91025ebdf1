"""Landlock: the files that a worker may read, and the one folder in which it may write."""

import os
import struct
from collections.abc import Iterable
from pathlib import Path

from helpers.grading.sandbox.kernel import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_REFER, _TRUNCATE = 1 << 13, 1 << 14
# No links, sockets, pipes or devices, so that the folder is safe to measure and to remove.
_SCRATCH = _READ_FILE | _READ_DIR | _WRITE_FILE | _TRUNCATE | _REFER
_SCRATCH |= _MAKE_DIR | _MAKE_FILE | _REMOVE_DIR | _REMOVE_FILE
_RIGHTS_BY_VERSION = {1: 13, 2: 14}  # later versions know at least 15


def version() -> int:
    """The kernel's version of Landlock, or 0 where it is missing or switched off."""
    try:
        return call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def restrict(readable: Iterable[Path], scratch: Path) -> None:
    """From now on, refuse every other file, and the inspection of any other process."""
    known = (1 << _RIGHTS_BY_VERSION.get(version(), 15)) - 1
    ruleset = call("syscall", _CREATE_RULESET, struct.pack("Q", known), 8, 0)
    rules = [(path, _READ_FILE | _READ_DIR * path.is_dir()) for path in readable]
    rules += [(scratch, _SCRATCH), (Path(os.devnull), _READ_FILE | _WRITE_FILE)]
    for path, rights in rules:
        place = os.open(path, os.O_PATH)
        call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights & known, place), 0)
        os.close(place)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
