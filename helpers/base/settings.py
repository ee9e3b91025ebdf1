"""The switch that keeps checks, builds, tests and grading offline, whatever .env says."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

# For a process that runs notebooks on someone's behalf: no real model, and no mark on progress.
UNATTENDED = {"MSGCOURSE_OFFLINE": "1", "MSGCOURSE_PROGRESS": ":memory:", "MSGCOURSE_LANG": "en"}

# Process-wide, so that it also holds in any thread that a learner's answer starts.
_holds: list[None] = []


def offline_forced() -> bool:
    return bool(_holds) or os.environ.get("MSGCOURSE_OFFLINE") == "1"


@contextmanager
def forced_offline() -> Iterator[None]:
    _holds.append(None)
    try:
        yield
    finally:
        _holds.pop()
