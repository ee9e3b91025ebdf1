"""Turns a worker's trace into a mark. This process runs no student code, and reads only JSON."""

import hashlib
import json
import signal
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from helpers.base.language import _, get_language
from helpers.base.outline import Chapter
from helpers.exercises.engine import Plain, grading_cases, judge_runs, stopped
from helpers.exercises.exercise import Mistake
from helpers.exercises.registry import chapter_exercises
from helpers.exercises.verdict import Failure, Verdict
from helpers.grading.replay.log import Fault, Trace

_JUDGING_SECONDS = 20
_LOOKALIKES = dict(zip("“”‘’。、【】", "\"\"''.,[]", strict=True))


@dataclass(frozen=True)
class Mark:
    """One answer's result, worded in its student's language."""

    status: str  # "passed", "failed", "not_attempted", or "ungraded" when the machine was too busy
    message: str = ""
    text: str = ""  # the message and the smallest failing case, as plain text
    html: str = ""  # the same, as a safe fragment
    mistake: str = ""  # the kind of mistake: its English template
    values: dict[str, Any] = field(default_factory=dict)  # for that template
    remarks: Sequence[str] = ()  # on other code that the answer needs
    file: str = ""
    cell: int | None = None
    source: str = ""  # the text of that cell


class Judge:
    def __init__(self, chapters: Sequence[Chapter], seed: str) -> None:
        by_chapter = {chapter.name: chapter_exercises(chapter) for chapter in chapters}
        self._exercises = {name: e for each in by_chapter.values() for name, e in each.items()}
        self._cases = {name: grading_cases(e, seed) for name, e in self._exercises.items()}
        self.cases = {c: {name: self._cases[name] for name in by_chapter[c]} for c in by_chapter}
        self._marks: dict[tuple[str, str, bytes], Mark] = {}

    def mark(self, name: str, trace: Trace) -> Mark:
        if trace.stopped == "busy":
            return Mark("ungraded")
        if trace.stopped == "disk":
            return _refusal(name, Mistake("Your function wrote far too much to the disk."))
        remarks = [_remark(fault) for fault in trace.faults[:5]]
        if not (trace.defined or trace.stopped):
            if not trace.faults:
                return Mark("not_attempted")
            return replace(_undefined(name, trace.faults), remarks=remarks)
        # Right answers mostly give the very same runs, so most of a class needs no judging.
        digest = hashlib.sha256(b"\n".join([*trace.runs, trace.stopped.encode()])).digest()
        key = (name, get_language(), digest)
        if key not in self._marks:
            self._marks[key] = self._judge(name, trace)
        mark = self._marks[key]
        return mark if mark.status == "passed" else replace(mark, remarks=remarks)

    def _judge(self, name: str, trace: Trace) -> Mark:
        cases = self._cases[name]
        try:
            runs: list[Plain] = [json.loads(run) for run in trace.runs[: len(cases)]]
            runs.append(stopped(trace.stopped or "crash"))
            with _bounded():
                return _worded(judge_runs(self._exercises[name], cases, runs))
        except Exception:  # Whatever the data is, it costs one exercise and never the batch.
            return _refusal(
                name,
                Mistake(
                    "Your result does not have the shape that the statement asks for. "
                    "Compare it with the example."
                ),
            )


@contextmanager
def _bounded() -> Iterator[None]:
    """A result can be made to keep a judge busy for ever, with a regular expression, say."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def give_up(*_signal: object) -> None:
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _JUDGING_SECONDS, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _worded(verdict: Verdict) -> Mark:
    if verdict.status == "not_attempted":
        return Mark("not_attempted")
    mark = Mark(verdict.status, verdict.message, repr(verdict), verdict.fragment())
    if verdict.failure is None:
        return mark
    mistake = verdict.failure.mistake
    return replace(mark, mistake=mistake.template, values=mistake.values)


def _refusal(name: str, mistake: Mistake) -> Mark:
    return _worded(Verdict(name, "failed", 1, 1, Failure(0, mistake, {}, None)))


def _undefined(name: str, faults: list[Fault]) -> Mark:
    if any(fault.kind == "syntax" and name in fault.text for fault in faults) or all(
        fault.kind == "syntax" for fault in faults
    ):
        return _refusal(name, Mistake("Your answer has a syntax error, so Python cannot run it."))
    return _refusal(name, Mistake("The cell that defines your function fails when it is run."))


def _remark(fault: Fault) -> str:
    where = _(
        "Cell {cell}, line {line}, `{code}`", cell=fault.cell, line=fault.line, code=fault.text
    )
    if fault.kind == "stopped":
        return _(
            "{where}: this ran too long, took too much memory or ended Python, so it was left out.",
            where=where,
        )
    kind = "SyntaxError" if fault.kind == "syntax" else fault.kind
    remark = _(
        "{where}: {kind}: {message}.", where=where, kind=kind, message=fault.message.rstrip(".")
    )
    for character in fault.text if fault.kind == "syntax" else ():
        plain = _LOOKALIKES.get(character) or unicodedata.normalize("NFKC", character)
        if plain != character and plain.isascii() and f"U+{ord(character):04X}" in fault.message:
            advice = _(
                "`{found}` only looks like `{plain}`. Type it again with the English keyboard.",
                found=character,
                plain=plain,
            )
            return f"{remark} {advice}"
    return remark
