"""`progress`: the course as a map of what is done and what comes next."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from helpers.base.language import _, get_language
from helpers.base.outline import Chapter, chapters
from helpers.base.paths import edition, workspace_root
from helpers.exercises.records import read_standings
from helpers.exercises.verdict import SYMBOLS, Status
from helpers.views.html import render, styled


@dataclass(frozen=True)
class ChapterProgress:
    chapter: Chapter
    statuses: dict[str, Status]  # by exercise

    @property
    def passed(self) -> int:
        return list(self.statuses.values()).count("passed")

    @property
    def link(self) -> str:
        """From the current notebook's folder to the learner's own copy of the chapter."""
        language = get_language() if get_language() in self.chapter.titles else "en"
        copy = edition(workspace_root(), language) / f"{self.chapter.name}.ipynb"
        # A copy that is not there yet, as in a rehearsal, is linked as a neighbour.
        return quote(Path(os.path.relpath(copy)).as_posix() if copy.exists() else copy.name)


@dataclass(frozen=True, repr=False)
class CourseMap:
    chapters: list[ChapterProgress]

    @property
    def passed(self) -> int:
        return sum(row.passed for row in self.chapters)

    @property
    def total(self) -> int:
        return sum(len(row.statuses) for row in self.chapters)

    @property
    def next_up(self) -> tuple[ChapterProgress, str] | None:
        """The first exercise that does not pass yet, and its chapter."""
        waiting = (
            (row, name)
            for row in self.chapters
            for name, status in row.statuses.items()
            if status != "passed"
        )
        return next(waiting, None)

    def _headline(self) -> str:
        return _("{passed} of {total} exercises passed.", passed=self.passed, total=self.total)

    def __repr__(self) -> str:
        lines = [self._headline()]
        for row in self.chapters:
            symbols = "".join(SYMBOLS[status] for status in row.statuses.values())
            lines.append(f"{symbols:<7} {row.chapter.title}")
        if self.next_up:
            row, name = self.next_up
            lines.append(f"{_('Next:')} {name} ({row.chapter.name})")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        words = {
            "headline": self._headline(),
            "next": _("Next:"),
            "done": _("You have finished the course."),
        }
        legend = {
            "passed": _("passed"),
            "failed": _("not yet passing"),
            "not_attempted": _("not attempted"),
        }
        return styled(
            render("course_map.html", map=self, words=words, legend=legend, symbols=SYMBOLS)
        )


def progress() -> CourseMap:
    """Your standing, chapter by chapter, from the last time that you ran each check."""
    standings = read_standings()

    def status(name: str) -> Status:
        if name not in standings:
            return "not_attempted"
        return "passed" if standings[name].passes_now else "failed"

    return CourseMap(
        [ChapterProgress(c, {name: status(name) for name in c.exercises}) for c in chapters()]
    )
