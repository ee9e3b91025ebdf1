"""What a worker tells the grader: one line for each step, a letter and then JSON.

Student code can write here too, so the grader reads it as plain, untrusted data.
"""

import json
import os
from dataclasses import dataclass, field
from typing import Any

ALIVE = b"."
EXERCISE = b"E"  # the next exercise begins, with the cell of its answer or null
STATEMENT = b"S"  # this statement is about to run
FAULT = b"F"  # a statement failed: its cell, line, kind, message and text
CASES = b"C"  # the answer is ready, and whether a later cell would change it
RUN = b"R"  # the record of one case
DONE = b"D"
STOPPED = b"X"  # the worker gives up, for this reason
LIBRARIES = b"L"  # those that it had to import for itself
_MOST = 5000  # exercises, or runs or faults of one: only a forged log holds more


def write(log: int, kind: bytes, value: Any = None) -> None:
    write_text(log, kind, json.dumps(value))


def write_text(log: int, kind: bytes, text: str) -> None:
    os.write(log, b"%b%b\n" % (kind, text.encode()))


@dataclass(frozen=True)
class Fault:
    cell: int
    line: int
    kind: str  # "syntax", "stopped" or the name of an exception
    message: str
    text: str


@dataclass
class Trace:
    """All that was logged about one exercise."""

    cell: int | None = None
    statement: int | None = None  # the one that was running when the log ended
    faults: list[Fault] = field(default_factory=list)
    defined: bool = False
    changed_later: bool = False
    runs: list[bytes] = field(default_factory=list)
    done: bool = False
    stopped: str = ""


def read(logged: bytes) -> tuple[list[Trace], list[str]]:
    """A trace for each exercise that was begun, and the libraries that the worker imported."""
    traces, libraries = [Trace()], []
    for line in logged.split(b"\n")[:-1]:
        kind, text, trace = line[:1], line[1:], traces[-1]
        try:
            if kind == RUN:
                trace.runs.append(text)
            elif kind == EXERCISE:
                traces.append(Trace(None if text == b"null" else int(text)))
            elif kind == STATEMENT:
                trace.statement = int(text)
            elif kind == FAULT:
                cell, number, *words = json.loads(text)
                trace.faults.append(Fault(int(cell), int(number), *(str(w)[:600] for w in words)))
            elif kind == CASES:
                trace.statement, trace.defined, trace.changed_later = None, True, text == b"true"
            elif kind == DONE:
                trace.done = True
            elif kind == STOPPED:
                trace.stopped = "memory" if text == b'"memory"' else "size"
            elif kind == LIBRARIES:
                libraries = [str(name) for name in json.loads(text)]
        except (ValueError, TypeError, RecursionError, OverflowError):
            break
        if len(traces) > _MOST or len(trace.runs) > _MOST or len(trace.faults) > _MOST:
            break
    return traces[1:], libraries
