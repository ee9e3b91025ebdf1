"""Runs one notebook to its end, starting a new worker after each accident. `submit` uses it too."""

from collections.abc import Sequence
from dataclasses import dataclass

from helpers.grading.replay import log
from helpers.grading.replay.libraries import SHARED
from helpers.grading.sandbox.launchers import Launcher
from helpers.grading.sandbox.limits import Limits
from helpers.grading.sandbox.watcher import Stop

_MOST_SKIPPED = 10  # statements of one notebook; each may have cost a time limit


@dataclass(frozen=True)
class Job:
    chapter: str
    exercises: Sequence[str]
    cells: Sequence[str]
    language: str
    at_end: bool = False


class Runner:
    def __init__(self, launcher: Launcher, limits: Limits) -> None:
        self._launcher, self._limits = launcher, limits
        self._unshared = set(SHARED)

    def run(self, job: Job) -> dict[str, log.Trace]:
        """A trace for each exercise. One that was cut short says why in `stopped`."""
        results: dict[str, log.Trace] = {}
        skipped: list[int] = []
        retried: set[str] = set()
        while pending := [name for name in job.exercises if name not in results]:
            order = vars(job) | {"exercises": pending, "skipped": skipped}
            logged, stop = self._launcher.run(order, self._limits)
            traces, libraries = log.read(logged)
            self._share(libraries)
            for position, (name, trace) in enumerate(
                zip(pending, traces or [log.Trace()], strict=False)
            ):
                if not trace.done:
                    stop = stop or Stop(trace.stopped or "crash")
                    # A machine that is short of memory kills a worker, which looks like a crash.
                    if stop.reason in ("busy", "crash") and name not in retried:
                        retried.add(name)
                        break
                    if position and not stop.certain:
                        break  # It gets a worker to itself before it is blamed.
                    skippable = stop.reason != "busy" and len(skipped) < _MOST_SKIPPED
                    if trace.statement is not None and skippable:
                        skipped.append(trace.statement)
                        break
                    trace.stopped = stop.reason
                results[name] = trace
                if not trace.done:
                    break
        return results

    def _share(self, libraries: list[str]) -> None:
        if wanted := self._unshared.intersection(libraries):
            self._unshared -= wanted
            self._launcher.prepare({"libraries": sorted(wanted)})
