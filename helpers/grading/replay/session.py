"""Replays one notebook: each answer is rebuilt in a namespace of its own and meets its cases."""

import asyncio
import inspect
import json
import os
import random
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any

from helpers.exercises.engine import Plain, run_case, stopped
from helpers.exercises.exercise import Answer, Case, Exercise
from helpers.grading.replay import log
from helpers.grading.replay.slicing import Program
from helpers.grading.replay.surroundings import notebook_names
from helpers.grading.replay.syntax import Broken

_LONGEST_RECORD = 1 << 20


@dataclass(frozen=True)
class Task:
    exercise: Exercise
    cases: list[Plain]
    copies: list[Case]  # decoded before the fork, which gives every worker its own


@dataclass
class Session:
    program: Program
    log: int
    skipped: set[int]  # statements that ended an earlier worker
    at_end: bool  # take the state after the notebook's last cell

    def run(self, tasks: Sequence[Task]) -> None:
        """Stops early when the process is no longer clean; a new worker takes the rest."""
        folder = os.getcwd()  # noqa: PTH109
        for task in tasks:
            os.chdir(folder)
            try:
                self._attempt(task)
            except MemoryError:
                os.write(self.log, log.STOPPED + b'"memory"\n')
                return
            log.write(self.log, log.DONE)
            if threading.active_count() > 1:
                return

    def _attempt(self, task: Task) -> None:
        program, name = self.program, task.exercise.name
        at = program.answer(name)
        if at is None:
            faults = program.faults({name})[-1:]
            log.write(self.log, log.EXERCISE, program.cells[faults[0]] if faults else None)
            self._report_syntax(faults)
            return
        log.write(self.log, log.EXERCISE, program.cells[at])
        in_place, names = program.needed(name, program.checkpoint(name, at))
        at_end, _names = program.needed(name, len(program.statements))
        self._report_syntax(program.faults(names, program.cells[at]))
        random.seed(0)
        namespace = self._rebuild(at_end if self.at_end else in_place)
        if name in namespace:
            log.write(self.log, log.CASES, program.adds_something(at_end, in_place))
            self._run_cases(task, namespace[name])

    def _run_cases(self, task: Task, answer: Answer) -> None:
        for plain, copy in zip(task.cases, task.copies, strict=True):
            record = run_case(task.exercise, answer, plain, copy)
            if record.get("stopped") == "memory":
                raise MemoryError
            try:
                text = json.dumps(record, check_circular=False)
            except (ValueError, RecursionError):  # a number of thousands of digits, say
                text = ""
            if "stopped" in record or not 0 < len(text) <= _LONGEST_RECORD:
                log.write(self.log, log.RUN, stopped("size"))
                return
            log.write_text(self.log, log.RUN, text)

    def _rebuild(self, positions: list[int]) -> dict[str, Any]:
        """Run statements in order; one that came too early for a name gets another turn."""
        module = sys.modules["__main__"] = ModuleType("__main__")
        namespace, statements = vars(module), self.program.statements
        namespace.update(notebook_names())
        for at in self.skipped.intersection(positions):
            self._report(at, statements[at].line, "stopped", "")
        pending = [at for at in positions if at not in self.skipped]
        errors: dict[int, BaseException] = {}
        while pending:
            for at in pending:
                if error := self._execute(at, namespace):
                    errors[at] = error
                    continue
                # A definition that worked replaces any earlier one that did not.
                errors = {
                    other: error
                    for other, error in errors.items()
                    if other > at or (other < at and not self._replaces(at, other))
                }
            again = [at for at, error in errors.items() if isinstance(error, NameError)]
            pending = again if len(again) < len(pending) else []
        for at, error in errors.items():
            self._report(at, statements[at].line, type(error).__name__, str(error))
        return namespace

    def _replaces(self, later: int, earlier: int) -> bool:
        names = self.program.statements[earlier].sets
        return bool(names) and names <= self.program.statements[later].sets

    def _execute(self, at: int, namespace: dict[str, Any]) -> BaseException | None:
        code = self.program.statements[at].code
        assert isinstance(code, CodeType)
        log.write(self.log, log.STATEMENT, at)
        try:
            result = eval(code, namespace)
            if code.co_flags & inspect.CO_COROUTINE:
                self._loop.run_until_complete(result)
        except MemoryError:
            raise
        except BaseException as error:  # exit() too
            return error
        return None

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.new_event_loop()

    def _report_syntax(self, positions: list[int]) -> None:
        for at in positions:
            fault = self.program.statements[at].code
            assert isinstance(fault, Broken)
            self._report(at, fault.line, "syntax", fault.message)

    def _report(self, at: int, line: int, kind: str, message: str) -> None:
        statement = self.program.statements[at]
        text = "".join(statement.text.split("\n")[max(line - statement.line, 0) :][:1]).strip()
        log.write(
            self.log, log.FAULT, [self.program.cells[at], line, kind, message[:600], text[:600]]
        )
