"""What workers have in common: libraries, checks, cases and the course's own cells."""

import asyncio
import gc
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from helpers.base.language import package_translations, set_language
from helpers.base.outline import read_chapters
from helpers.exercises.engine import run_case
from helpers.exercises.exercise import Exercise
from helpers.exercises.plain import from_plain
from helpers.exercises.registry import chapter_exercises
from helpers.grading.intake.notebooks import handed_out
from helpers.grading.replay import log
from helpers.grading.replay.libraries import SHARED
from helpers.grading.replay.session import Session, Task
from helpers.grading.replay.slicing import Handout, Program, read_handout
from helpers.grading.replay.surroundings import move_in

_REHEARSALS = 4


class Stage:
    def __init__(self) -> None:
        self._handouts: dict[str, Handout] = {}
        self._exercises: dict[str, dict[str, Exercise]] = {}
        self._tasks: dict[str, Task] = {}
        self._model_is_warm = False

    def prepare(self, preparation: dict[str, Any]) -> None:
        for root, name in preparation.get("chapters", ()):
            chapter = next(c for c in read_chapters(Path(root)) if c.name == name)
            self._exercises[name] = chapter_exercises(chapter)
            self._handouts[name] = read_handout([copy.code for copy in handed_out(chapter)])
        for chapter_name, cases_by_name in preparation.get("cases", {}).items():
            for name, cases in cases_by_name.items():
                exercise = self._exercises[chapter_name][name]
                self._tasks[name] = Task(exercise, cases, [from_plain(case) for case in cases])
                for case in cases[:_REHEARSALS]:  # for the check's own lazy imports and caches
                    run_case(exercise, lambda *_arguments: None, case)
        if preparation.get("translated"):
            package_translations()
        for library in set(SHARED).intersection(preparation.get("libraries", ())):
            import_module(library)
        if "helpers.model.clients" in sys.modules and not self._model_is_warm:
            self._model_is_warm = True
            with suppress(Exception):  # It only saves time.
                _warm_model()

    def perform(self, job: dict[str, Any], descriptor: int, scratch: Path) -> None:
        missing = [library for library in SHARED if library not in sys.modules]
        log.write(descriptor, log.ALIVE)
        move_in(scratch, descriptor)
        set_language(job["language"])
        gc.set_threshold(20_000)
        gc.enable()
        chapter = job["chapter"]
        program = Program(job["cells"], self._handouts[chapter], list(self._exercises[chapter]))
        session = Session(program, descriptor, set(job["skipped"]), job["at_end"])
        session.run([self._tasks[name] for name in job["exercises"]])
        log.write(descriptor, log.LIBRARIES, [name for name in missing if name in sys.modules])


def _warm_model() -> None:
    """The first call of each kind is slow: it builds schemas and imports modules."""
    from langchain_core.tools import tool

    from helpers.model.clients import fake_model, offline_model

    @tool
    def limit(city: str) -> str:
        """The hotel limit in a city."""
        return city

    async def stream() -> None:
        async for _chunk in offline_model().astream("Hello"):
            pass

    # Python also rewrites code that has run a few times, and would do so in every worker.
    for _time in range(12):
        script = [{"tool": "limit", "args": {"city": "Wuhan"}}, "Done."]
        model = fake_model(script).bind_tools([limit])
        reply = model.invoke("Wuhan?")
        model.invoke(["Wuhan?", reply, limit.invoke(reply.tool_calls[0])])
    offline_model().bind_tools([limit]).invoke("What is the hotel limit in Wuhan?")
    list(offline_model().stream("Hello"))
    asyncio.run(stream())
