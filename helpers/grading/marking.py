"""Runs every notebook that holds an answer, several at once, and marks each as it comes back."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from itertools import count

from helpers.base.language import using_language
from helpers.grading.intake.tree import Node
from helpers.grading.judging import Judge, Mark
from helpers.grading.replay.log import Trace
from helpers.grading.runner import Job, Runner

_MOST_WORKERS = 16


@dataclass(frozen=True)
class Script:
    """One chapter's answers in one file. Marking fills in `marks`."""

    file: Node
    job: Job
    marks: dict[str, Mark] = field(default_factory=dict)


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min((cores or 1) + 1, _MOST_WORKERS)  # one more, for the moments between two jobs


def mark_all(
    scripts: Sequence[Script], runner: Runner, judge: Judge, progress: Callable[[int], None]
) -> None:
    """Threads only wait for workers. Judging stays in this one, since the language is global."""
    waiting = deque((script, script.job) for script in scripts)
    running: dict[Future[dict[str, Trace]], tuple[Script, Job]] = {}
    done = count()
    progress(next(done))
    pool = ThreadPoolExecutor(worker_count())
    try:
        while waiting or running:
            while waiting and len(running) < 4 * worker_count():
                script, job = waiting.popleft()
                running[pool.submit(runner.run, job)] = (script, job)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                script, job = running.pop(future)
                if again := _record(script, job, future.result(), judge):
                    waiting.appendleft((script, replace(job, exercises=again, at_end=True)))
                else:
                    progress(next(done))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _record(script: Script, job: Job, traces: dict[str, Trace], judge: Judge) -> list[str]:
    """Returns the misses to try again: a cell further down changes something that they use."""
    again = []
    for name, trace in traces.items():
        with using_language(job.language):
            mark = judge.mark(name, trace)
        if not job.at_end or mark.status == "passed":
            cell = trace.cell if 0 < (trace.cell or 0) <= len(job.cells) else None
            source = job.cells[cell - 1] if cell else ""
            script.marks[name] = replace(mark, file=script.file.path, cell=cell, source=source)
        if trace.changed_later and mark.status != "passed" and not job.at_end:
            again.append(name)
    return again
