"""Stops an answer that never returns. It uses a thread and no signals, so it works on Windows."""

import ctypes
import threading
import time
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from helpers.base.settings import forced_offline

# Processor time catches a busy loop without blaming a slow machine; the clock catches a wait.
CPU_SECONDS = 4.0
CLOCK_SECONDS = 15.0
_POLL_SECONDS = 0.02
_INTERRUPTIONS = 25

T = TypeVar("T")


class _Stop(BaseException):
    """Raised inside the answer's thread; `except Exception` does not catch it."""


class Watched(Generic[T]):
    """Runs steps in order, each against the deadline. `results` holds those that finished."""

    def __init__(self, steps: Sequence[Callable[[], T]]) -> None:
        self.results: list[T] = []
        self._steps = steps
        self._abandoned = False
        self._error: Exception | None = None
        self._restart_clocks()
        self._thread = threading.Thread(target=self._work, daemon=True)

    @property
    def still_running(self) -> bool:
        return self._thread.is_alive()

    def run(self) -> None:
        self._thread.start()
        try:
            while self.still_running and not self._overdue():
                self._thread.join(_POLL_SECONDS)
        finally:  # also when the learner interrupts the kernel
            self._stop()
        if self._error:
            raise self._error

    def _restart_clocks(self) -> None:
        self._cpu, self._clock = time.process_time(), time.monotonic()

    def _overdue(self) -> bool:
        busy, waited = time.process_time() - self._cpu, time.monotonic() - self._clock
        return busy > CPU_SECONDS or waited > CLOCK_SECONDS

    def _work(self) -> None:
        try:
            # Held by the thread itself: an answer that outlives its check still spends no money.
            with forced_offline():
                for step in self._steps:
                    self._restart_clocks()
                    result = step()
                    if self._abandoned:
                        return
                    self.results.append(result)
        except _Stop:
            pass
        except Exception as error:
            self._error = error

    def _stop(self) -> None:
        self._abandoned = True
        for _attempt in range(_INTERRUPTIONS):
            if not self.still_running:
                return
            thread_id = ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(_Stop))
            self._thread.join(_POLL_SECONDS)
