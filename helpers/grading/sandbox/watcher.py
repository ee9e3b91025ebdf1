"""Watches a worker from outside, where its code cannot switch a limit off."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from helpers.grading.sandbox.limits import Limits
from helpers.grading.sandbox.scratch import overfull

_TICK = 0.05


@dataclass(frozen=True)
class Worker:
    pid: int
    log: IO[bytes]  # it grows with every step
    scratch: Path
    ends_within: Callable[[float], bool]


@dataclass(frozen=True)
class Stop:
    reason: str  # "time", "memory", "disk", "crash", or "busy" when the machine is at fault
    # False when something that ran earlier in the same worker may be the cause.
    certain: bool = False


def watch(worker: Worker, limits: Limits) -> Stop | None:
    """Wait until the worker ends, or until it must be stopped."""
    if worker.ends_within(_TICK):
        return None
    try:
        return _watch(psutil.Process(worker.pid), worker, limits)
    except psutil.NoSuchProcess:
        return None


def _watch(process: psutil.Process, worker: Worker, limits: Limits) -> Stop | None:
    start = used = step_start = _processor_time(process)
    memory = process.memory_info().rss + limits.memory
    logged, waited, step_waited = -1, 0.0, 0.0
    # Ticks are counted rather than the clock read, so a suspended laptop uses up no limit.
    for _tick in range(int(limits.clock_seconds / _TICK)):
        if worker.ends_within(_TICK):
            return None
        with process.oneshot():
            if process.status() == psutil.STATUS_ZOMBIE:  # its main thread is gone
                return None
            before, used = used, _processor_time(process)
            threads, resident = process.num_threads(), process.memory_info().rss
            if used == before and not _wants_to_run(process):
                waited, step_waited = waited + _TICK, step_waited + _TICK
        if (size := os.fstat(worker.log.fileno()).st_size) > logged:
            logged, step_start, step_waited = size, used, 0.0
        if used - step_start > limits.step_seconds or step_waited > limits.step_waiting_seconds:
            return Stop("time", certain=threads == 1)
        if used - start > limits.processor_seconds or waited > limits.waiting_seconds:
            return Stop("time")
        if resident > memory or threads > limits.threads:
            return Stop("memory")
        if overfull(worker.scratch, limits) or _written(process) > 4 * limits.disk:
            return Stop("disk")
    return Stop("busy")


def _processor_time(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system)


def _wants_to_run(process: psutil.Process) -> bool:
    """Only Linux tells a process that waits for a processor from one that sleeps."""
    return bool(psutil.LINUX and process.status() != psutil.STATUS_SLEEPING)


def _written(process: psutil.Process) -> int:
    """Counts what went into files that were then deleted, but are kept open."""
    try:
        counters = process.io_counters()
    except (AttributeError, psutil.AccessDenied, FileNotFoundError):  # not kept, or just ended
        return 0
    return int(max(counters.write_bytes, getattr(counters, "write_chars", 0)))
