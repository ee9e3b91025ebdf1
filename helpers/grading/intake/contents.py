"""Knows a notebook's chapter by the exercises in it, whatever the file is called."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from helpers.base.outline import Chapter
from helpers.grading.intake.notebooks import STUB, Notebook, defined_in, handed_out


@dataclass(frozen=True)
class Contents:
    chapters: list[str]  # those that it is a copy of
    touched: list[str]  # the exercises, of any chapter, that it defines in a cell of its own


class Course:
    def __init__(self, chapters: Iterable[Chapter]) -> None:
        self.chapters = {chapter.name: chapter for chapter in chapters}
        self.homes = {name: c.name for c in self.chapters.values() for name in c.exercises}
        originals = [notebook for c in self.chapters.values() for notebook in handed_out(c)]
        self.original_cells = {cell.text for notebook in originals for cell in notebook.cells}
        # A learner may work in notebooks/ itself, so an answer found there is not the course's.
        answered = {
            cell.text
            for notebook in originals
            for cell in notebook.cells
            if "exercise" in cell.tags and STUB not in cell.text
        }
        self._defined = {text: self._exercises_in(text) for text in self.original_cells - answered}
        self._prompts = {
            line
            for notebook in originals
            for _n, text in notebook.written()
            for line in text.split("\n")
        }
        self._known: dict[Notebook, Contents] = {}

    def contents(self, notebook: Notebook) -> Contents:
        if (known := self._known.get(notebook)) is None:
            known = self._known[notebook] = self._read(notebook)
        return known

    def chapters_of(self, notebook: Notebook | None) -> list[str]:
        return self.contents(notebook).chapters if notebook else []

    def _read(self, notebook: Notebook) -> Contents:
        defined, touched = set[str](), set[str]()
        for text in notebook.code:
            if text in self._defined:
                defined.update(self._defined[text])
            else:
                touched.update(self._exercises_in(text))
        counts = Counter(self.homes[name] for name in defined | touched)
        most = max(counts.values(), default=0)
        # A learner may paste an earlier answer into a later chapter, or several chapters into one.
        chapters = [name for name, count in counts.items() if count == most or count > 2]
        return Contents(sorted(chapters), [name for name in self.homes if name in touched])

    def _exercises_in(self, text: str) -> list[str]:
        return [name for name in defined_in(text) if name in self.homes]

    def written(self, notebook: Notebook) -> dict[str, str]:
        """The learner's own words, without the prompt that the cell came with."""
        answers = {}
        for exercise, text in notebook.written():
            lines = [line for line in text.split("\n") if not line or line not in self._prompts]
            if exercise in self.homes and (own := "\n".join(lines).strip()):
                answers[exercise] = own
        return answers
