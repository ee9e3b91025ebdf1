"""The chapters of a course and their exercises, as `build` records them in the notebooks."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from helpers.base.errors import CourseError
from helpers.base.language import _, get_language
from helpers.base.paths import course_root, edition

PRIVATE_COURSE_VARIABLE = "MSGCOURSE_COURSE"


@dataclass(frozen=True)
class Chapter:
    name: str  # "06_trimming"
    root: Path  # the course folder, which holds notebooks/
    titles: dict[str, str]  # by language
    exercises: tuple[str, ...]
    written: tuple[str, ...]  # the exercises that also ask for a written reason

    @property
    def title(self) -> str:
        return self.titles.get(get_language(), self.titles["en"])

    def notebook(self, language: str = "en", folder: str = "notebooks") -> Path:
        """The chapter's notebook, in English when it has no edition in `language`."""
        language = language if language in self.titles else "en"
        return edition(self.root / folder, language) / f"{self.name}.ipynb"


@cache
def read_chapters(root: Path) -> tuple[Chapter, ...]:
    found = []
    for path in sorted((root / "notebooks").glob("*.ipynb")):
        entry = json.loads(path.read_bytes())["metadata"].get("msgcourse")
        # A learner who works in notebooks/ leaves copies and scratch notebooks there.
        if entry and entry["chapter"] == path.stem:
            exercises, written = tuple(entry["exercises"]), tuple(entry["written"])
            found.append(Chapter(path.stem, root, entry["titles"], exercises, written))
    return tuple(found)


def chapters(private_course: Path | None = None) -> tuple[Chapter, ...]:
    """The course's chapters, then those of a teacher's private folder, if one is named."""
    private = private_course or os.environ.get(PRIVATE_COURSE_VARIABLE)
    extra = read_chapters(Path(private).resolve()) if private else ()
    return read_chapters(course_root()) + extra


def pick_names(wanted: Iterable[str], names: Sequence[str]) -> list[str]:
    """Full chapter names, in course order, for "6", "06", "06_trimming" or a notebook's path."""
    picked = set()
    for word in wanted:
        stem = Path(word.strip()).stem.zfill(2)
        matches = {name for name in names if stem in (name, *name.split("_", 1))}
        if not matches:
            raise CourseError(
                _(
                    "There is no chapter {word!r}. Choose from: {names}.",
                    word=word,
                    names=", ".join(names),
                )
            )
        picked |= matches
    return [name for name in names if name in picked]
