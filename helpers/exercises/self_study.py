"""`check`: tries a learner's function in their own kernel, and remembers how it went."""

import io
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial

from helpers.base.language import _
from helpers.exercises.deadline import Watched
from helpers.exercises.engine import Plain, judge_runs, run_case, stopped, study_cases
from helpers.exercises.exercise import Answer
from helpers.exercises.records import record
from helpers.exercises.registry import find_exercise
from helpers.exercises.verdict import Verdict

_LONGEST_PRINTOUT = 1500


class _Printout(io.StringIO):
    """Keeps the start of what is printed, so that an endless print fills no memory."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, _LONGEST_PRINTOUT - self.tell())])
        return len(text)

    def clear(self) -> None:
        self.seek(0)
        self.truncate()


def check(function: Answer) -> Verdict:
    """Try an exercise's function on its cases, and say whether it passes and, if not, why."""
    exercise = find_exercise(_name_of(function))
    cases = study_cases(exercise)
    printout = _Printout()

    def attempt(case: Plain) -> tuple[Plain, str]:
        printout.clear()
        return run_case(exercise, function, case), printout.getvalue()

    watched = Watched([partial(attempt, case) for case in cases])
    with redirect_stdout(printout):
        watched.run()
    attempts = [*watched.results, (stopped("time"), printout.getvalue())]
    verdict = judge_runs(exercise, cases, [run for run, _printed in attempts])
    if verdict.failure:
        verdict = replace(verdict, printed=attempts[verdict.failure.position][1])
    if watched.still_running:
        advice = _("It is still running in the background: choose Kernel ▸ Restart Kernel.")
        verdict = replace(verdict, advice=advice)
    record(exercise.name, verdict.status)
    return verdict


def _name_of(function: object) -> str:
    if not callable(function) and not hasattr(function, "name"):
        return repr(function)[:60]
    # Decorators such as @tool and @wrap_model_call turn a function into an object with a name.
    return str(getattr(function, "__name__", None) or getattr(function, "name", function))
