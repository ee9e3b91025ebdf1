"""Picks the statements of a notebook that one answer needs. The others are never run."""

import builtins
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from helpers.grading.intake.notebooks import STUB, defined_in
from helpers.grading.replay.statements import Statement, read_cell
from helpers.grading.replay.syntax import Broken

# With one of these, an answer can reach a name without spelling it out.
_DYNAMIC = frozenset({"globals", "eval", "exec", "vars", "__main__"})
_STAR = "*"
_HUGE = 100_000  # characters: pasted data, which takes long to parse


@dataclass(frozen=True)
class Handout:
    """A chapter's statements as the learner got them, in every language."""

    statements: tuple[Statement, ...]  # of the English edition
    texts: frozenset[str]


def read_handout(editions: Sequence[Sequence[str]]) -> Handout:
    parsed = [[s for cell in cells for s in read_cell(cell)] for cells in editions]
    return Handout(tuple(parsed[0]), frozenset(s.text for edition in parsed for s in edition))


def _is_needed(cell: str, cells: Sequence[str], exercises: Sequence[str]) -> bool:
    elsewhere = {word for other in cells if other is not cell for word in re.findall(r"\w+", other)}
    return not elsewhere.union(exercises).isdisjoint(defined_in(cell))


class Program:
    """A notebook's statements in order. They are known by their positions in `statements`."""

    def __init__(self, cells: Sequence[str], handout: Handout, exercises: Sequence[str]) -> None:
        lazy = any("from __future__ import annotations" in cell for cell in cells)
        found = [
            (number, statement)
            for number, cell in enumerate(cells, 1)
            if cell and (len(cell) < _HUGE or _is_needed(cell, cells, exercises))
            for statement in (read_cell(cell, True) if lazy else read_cell(cell))
        ]
        # A lesson cell that was run and then deleted still gave its names to the answers.
        present = {name for _n, s in found if not isinstance(s.code, Broken) for name in s.sets}
        present.update(exercises)
        found[:0] = [(0, s) for s in handout.statements if s.sets and not s.sets & present]
        self.cells = [number for number, _statement in found]
        self.statements = [statement for _number, statement in found]
        self._own = {at for at, s in enumerate(self.statements) if s.text not in handout.texts}
        self._setters: dict[str, list[int]] = defaultdict(list)
        for at, statement in enumerate(self.statements):
            if not isinstance(statement.code, Broken):
                for name in statement.sets:
                    self._setters[name].append(at)
        for name in exercises:
            self._setters[name] = self._answers(name) or self._setters[name]
        self._effects: dict[str, list[int]] = defaultdict(list)
        for at in range(len(self.statements)):
            for name in self._may_change(at):
                self._effects[name].append(at)

    def _answers(self, exercise: str) -> list[int]:
        """A stub never overrides an answer, wherever it stands."""
        tried = [at for at in self._setters[exercise] if not self._is_stub(at)]
        return [at for at in tried if self.statements[at].kind != "placeholder"] or tried

    def _is_stub(self, at: int) -> bool:
        statement = self.statements[at]
        return statement.kind == "stub" or (at not in self._own and STUB in statement.text)

    def answer(self, exercise: str) -> int | None:
        """The definition that counts: the last that is not a stub."""
        return max(self._answers(exercise), default=None)

    def faults(self, names: set[str], cell: int | None = None) -> list[int]:
        """The syntax errors that were meant to define one of `names`, or that lie in `cell`."""
        return [
            at
            for at, statement in enumerate(self.statements)
            if isinstance(statement.code, Broken)
            and (statement.sets & names or self.cells[at] == cell)
        ]

    def checkpoint(self, exercise: str, answer: int) -> int:
        """Where a run from the top checks this answer: at its `check`, or else after its cell."""
        later = range(answer, len(self.statements))
        same_cell = [at for at in later if self.cells[at] == self.cells[answer]]
        return next((at for at in later if self.statements[at].checks == exercise), same_cell[-1])

    def needed(self, exercise: str, until: int) -> tuple[list[int], set[str]]:
        """The statements that give `exercise` its state at `until`, and the names involved."""
        names, pending, picked = {exercise, _STAR}, [exercise, _STAR], set[int]()
        while pending:
            name = pending.pop()
            sources = self._setters.get(name, []) + self._effects.get(name, [])
            if name in _DYNAMIC:
                sources += [at for at in self._own if self._may_hold_a_name(at, exercise)]
            # Cells need not be run from the top: a helper may stand below the answer.
            if hasattr(builtins, name) or any(at <= until for at in self._setters.get(name, ())):
                sources = [at for at in sources if at <= until]
            for at in set(sources) - picked:
                picked.add(at)
                pending += self.statements[at].uses - names
                names |= self.statements[at].uses
        return sorted(picked), names

    def adds_something(self, longer: list[int], shorter: list[int]) -> bool:
        """Importing again changes nothing, and neither does repeating a definition."""
        defined = {self.statements[at].sets: self.statements[at].text for at in shorter}
        return any(
            s.kind == "other" or (s.kind != "import" and defined.get(s.sets) != s.text)
            for s in (self.statements[at] for at in set(longer) - set(shorter))
        )

    def _may_hold_a_name(self, at: int, exercise: str) -> bool:
        statement = self.statements[at]
        return not isinstance(statement.code, Broken) and bool(statement.sets - {exercise})

    def _may_change(self, at: int) -> set[str]:
        """The names whose values a statement may change without assigning to them.

        Lessons do that in plain sight. A learner may do it through any function of theirs.
        """
        statement = self.statements[at]
        changed = set(statement.alters)
        if at not in self._own or statement.checks or statement.kind == "import":
            return changed
        # Of a definition, only the decorators run at once.
        pending = list(statement.uses if statement.kind == "other" else statement.decorators)
        # `random.seed(1)` is called for its effect, and `x = json.loads(y)` for its value.
        changed |= {n for n in statement.calls_on if not (statement.sets and self._is_module(n))}
        seen = set(pending)
        while pending:
            name = pending.pop()
            for setter in (self.statements[n] for n in self._setters.get(name, ())):
                if setter.kind == "other":
                    changed.add(name)
                elif setter.kind == "definition":
                    changed |= setter.declares
                    pending += setter.uses - seen
                    seen |= setter.uses
        return changed

    def _is_module(self, name: str) -> bool:
        return all(self.statements[at].kind == "import" for at in self._setters.get(name, ()))
