"""The request bodies that the course's models really sent. Headers, and so keys, are not kept."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from helpers.base.errors import CourseError
from helpers.base.language import _

# Process-wide, because `batch` and agents send from other threads.
_last: bytes | None = None
_recordings: dict[object, list[dict[str, Any]]] = {}


def record(body: bytes) -> None:
    global _last
    _last = body
    for bodies in list(_recordings.values()):
        bodies.append(json.loads(body))


def last_request() -> dict[str, Any]:
    """The JSON body of the latest request, offline or live, accepted or refused."""
    if _last is None:
        raise CourseError(
            _(
                "Nothing has been sent yet. Call a model from get_model(), offline_model() or "
                "fake_model() first."
            )
        )
    body: dict[str, Any] = json.loads(_last)
    return body


@contextmanager
def recording() -> Iterator[list[dict[str, Any]]]:
    """Gather the body of every request that any of the course's models sends meanwhile."""
    token = object()
    _recordings[token] = []
    try:
        yield _recordings[token]
    finally:
        del _recordings[token]
