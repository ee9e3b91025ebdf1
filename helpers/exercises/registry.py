"""Finds the checks of a chapter, and an exercise by its name."""

import difflib
import runpy
from functools import cache
from importlib import import_module
from pathlib import Path

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.base.outline import Chapter, chapters
from helpers.base.paths import course_root
from helpers.exercises.exercise import Exercise


def chapter_exercises(chapter: Chapter) -> dict[str, Exercise]:
    """The chapter's exercises by name, in the order of its notebook."""
    if not chapter.exercises:
        return {}
    by_name = _load(chapter.root, chapter.name)
    if missing := [name for name in chapter.exercises if name not in by_name]:
        raise CourseError(
            _(
                "Chapter {chapter} has no check for: {names}.",
                chapter=chapter.name,
                names=", ".join(missing),
            )
        )
    return {name: by_name[name] for name in chapter.exercises}


@cache
def _load(root: Path, chapter: str) -> dict[str, Exercise]:
    if root == course_root():
        listed = import_module(f"helpers.exercises.checks.ch{chapter}").EXERCISES
    else:
        path = root / "checks" / f"ch{chapter}.py"
        if not path.is_file():
            raise CourseError(
                _("Chapter {chapter} needs its checks in {path}.", chapter=chapter, path=path)
            )
        listed = runpy.run_path(str(path))["EXERCISES"]
    return {exercise.name: exercise for exercise in listed}


def find_exercise(name: str) -> Exercise:
    homes = {exercise: chapter for chapter in chapters() for exercise in chapter.exercises}
    if name in homes:
        return chapter_exercises(homes[name])[name]
    problem = _(
        "No exercise is called `{name}`. Keep the name that the statement gives, "
        "and pass the function itself, with no quotes and no brackets after it.",
        name=name,
    )
    guess = difflib.get_close_matches(name, homes, n=1)
    raise CourseError(f"{problem} {_('Try `check({name})`.', name=guess[0])}" if guess else problem)
