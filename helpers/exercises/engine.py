"""The three steps of a check, shared by self-study and grading.

Only `run_case` calls a learner's code. What goes into it and comes out of it is plain JSON data.
"""

import inspect
import json
import linecache
import traceback
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from helpers.base.language import N_
from helpers.exercises.exercise import Answer, Case, Exercise, Mistake, Outcome, Raised, Seen
from helpers.exercises.plain import from_plain, to_plain
from helpers.exercises.verdict import Failure, Verdict

Plain = dict[str, Any]
_STUDY_SEED = "study"
_LONGEST_ERROR = 600
# Why a run gave no data. Whoever stops a run reports `stopped(reason)` in its place.
_STOPS = {
    "time": N_(
        "Your function was still running after several seconds, so it was stopped. "
        "Look for a loop whose condition never turns false."
    ),
    "memory": N_("Your function ran out of memory. Look for a list that grows without end."),
    "crash": N_("Your function ended the Python process before it returned."),
    "size": N_("Your function's result is far too large, or it contains itself."),
}
_SHAPE_ERRORS = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


def study_cases(exercise: Exercise) -> list[Plain]:
    return _draw(exercise, [_STUDY_SEED])


def grading_cases(exercise: Exercise, seed: str) -> list[Plain]:
    """The self-study cases, and fresh ones that no memorised output can meet."""
    return _draw(exercise, [_STUDY_SEED, f"grading/{seed}"])


def _draw(exercise: Exercise, seeds: Iterable[str]) -> list[Plain]:
    """Distinct cases, smallest first, so that the first failure is the easiest to read."""
    cases = (
        to_plain(c) for seed in seeds for c in exercise.cases(Random(f"{exercise.name}/{seed}"))
    )
    by_text = {json.dumps(case, ensure_ascii=False): case for case in cases}
    return [by_text[text] for text in sorted(by_text, key=len)]


def run_case(
    exercise: Exercise, answer: Answer, plain_case: Plain, case: Case | None = None
) -> Plain:
    """Call `answer` on a fresh copy of a case; `case` is that copy, if the caller has made one."""
    case = from_plain(plain_case) if case is None else case
    seen: Seen = {}
    result, error = None, None
    try:
        result = exercise.run(answer, case, seen)
    except MemoryError:
        return stopped("memory")
    except BaseException as raised:  # exit() too: it must not end the kernel
        error = _describe(raised, answer, exercise.name)
    try:
        return {
            "result": to_plain(result),
            "error": error,
            "seen": to_plain(seen),
            "changed": [name for name in plain_case if to_plain(case[name]) != plain_case[name]],
            "returned_input": isinstance(result, list | dict)
            and any(result is value for value in case.values()),
        }
    except (RecursionError, MemoryError):
        return stopped("size")


def stopped(reason: str) -> Plain:
    """The record of a run that was cut short: by "time", "memory", a "crash" or its "size"."""
    return {"stopped": reason}


def _describe(error: BaseException, answer: Answer, name: str) -> Plain:
    code = getattr(inspect.unwrap(answer), "__code__", None)
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [
        (c.co_filename, line) for c, line in frames if code and c.co_filename == code.co_filename
    ]
    origin = frames[-1][0]
    return {
        "names": [kind.__name__ for kind in type(error).__mro__],
        "message": str(error)[:_LONGEST_ERROR],
        "line": linecache.getline(*own[-1]).strip()[:_LONGEST_ERROR] if own else "",
        "is_stub": type(error) is NotImplementedError
        and (origin is code or origin.co_name == name),
    }


def judge_runs(exercise: Exercise, cases: Sequence[Plain], runs: Sequence[Plain]) -> Verdict:
    """Decide from the cases and their runs, in order. A case with no run counts as a crash."""
    records = [*runs, stopped("crash")][: len(cases)]
    failures = []
    for position, (case, record) in enumerate(zip(cases, records, strict=False)):
        if failure := _judge_case(exercise, position, from_plain(case), record):
            failures.append(failure)
        if isinstance(record, dict) and "stopped" in record:
            break
    if not failures:
        return Verdict(exercise.name, "passed", len(cases))
    if sum(map(_is_stub, failures)) == len(cases):
        return Verdict(exercise.name, "not_attempted", len(cases))
    return Verdict(exercise.name, "failed", len(cases), len(failures), failures[0])


def _is_stub(failure: Failure) -> bool:
    error = failure.outcome and failure.outcome.error
    return isinstance(error, Raised) and error.is_stub


def _judge_case(exercise: Exercise, position: int, case: Case, record: Plain) -> Failure | None:
    outcome = None
    try:
        if "stopped" in record:
            raise Mistake(_STOPS[record["stopped"]])
        outcome = _rebuild(record)
        _judge_basics(exercise, outcome)
        exercise.judge(case, outcome)
    except Mistake as mistake:
        return Failure(position, mistake, case, outcome)
    except _SHAPE_ERRORS:
        # No judge can foresee every shape; one that it cannot read is not the one asked for.
        unreadable = Mistake(
            "Your result does not have the shape that the statement asks for. "
            "Compare it with the example."
        )
        return Failure(position, unreadable, case, outcome)
    return None


def _rebuild(record: Plain) -> Outcome:
    error = None
    if raised := record["error"]:
        first, *bases = map(str, raised["names"])
        error = Raised(
            [first, *bases], str(raised["message"]), str(raised["line"]), bool(raised["is_stub"])
        )
    return Outcome(
        from_plain(record["result"]),
        error,
        {str(name): value for name, value in from_plain(record["seen"]).items()},
        list(map(str, record["changed"])),
        bool(record["returned_input"]),
    )


def _judge_basics(exercise: Exercise, outcome: Outcome) -> None:
    error = outcome.error
    # NotImplementedError is a RuntimeError, but never the one that a statement asks for.
    unfinished = error and "NotImplementedError" in error.names
    if error and (unfinished or not set(error.names) & set(exercise.may_raise)):
        name, message = error.names[0], error.message
        if unfinished and error.line and not error.message:
            raise Mistake(
                "Your function reached a `raise NotImplementedError`, by way of `{line}`. "
                "Is part of it, or an earlier exercise that it uses, still unfinished?",
                line=error.line,
            )
        if error.line:
            raise Mistake(
                "Your function raised `{name}` at the line `{line}`: {message}",
                name=name,
                line=error.line,
                message=message,
            )
        raise Mistake("Using your function raised `{name}`: {message}", name=name, message=message)
    if outcome.changed:
        raise Mistake(
            "Your function changed its input `{name}`, which the caller still needs. "
            "Work on a copy, and remember that a copied list still holds the same messages "
            "and dicts.",
            name=outcome.changed[0].lstrip("_"),
        )
    if not error and outcome.result is None and not exercise.may_return_none:
        raise Mistake("Your function returned `None`. Is a `return` missing on some path?")
