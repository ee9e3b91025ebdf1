"""The marking scheme: which chapters count, and each exercise's points."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from helpers.base.errors import CourseError
from helpers.base.language import _
from helpers.base.outline import Chapter, pick_names
from helpers.grading.sandbox.limits import Limits

_SETTINGS = ("chapters", "default", "seconds", "points")
_LARGEST = 10_000


@dataclass(frozen=True)
class Scheme:
    chapters: Sequence[str] = ()  # none: every chapter in which someone has an answer
    default: Decimal = Decimal(1)
    points: Mapping[str, Decimal] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)

    def worth(self, exercise: str) -> Decimal:
        return self.points.get(exercise, self.default)


def figure(points: Decimal | None) -> str:
    """Points as a person writes them: 2 and 0.5, never 2.0 or 1E+1."""
    return "" if points is None else f"{points.normalize():f}"


def read_scheme(path: Path | None, wanted: Sequence[str], course: Sequence[Chapter]) -> Scheme:
    """`wanted` comes from the command line, and takes the place of the file's chapters."""
    names = [chapter.name for chapter in course]
    try:
        saved = tomllib.loads(path.read_text("utf-8-sig"), parse_float=Decimal) if path else {}
        scheme = _scheme(saved, course)
    except UnicodeDecodeError:
        raise CourseError(
            _("{path} is not UTF-8 text. Save it again as UTF-8.", path=path)
        ) from None
    except (OSError, ValueError, RecursionError) as error:
        raise CourseError(f"{path}: {error}") from None
    picked = pick_names(wanted or scheme.chapters, names)
    return Scheme(picked, scheme.default, scheme.points, scheme.limits)


def _scheme(saved: dict[str, Any], course: Sequence[Chapter]) -> Scheme:
    exercises = [name for chapter in course for name in chapter.exercises]
    table = saved.get("points", {})
    if not isinstance(table, dict):
        raise ValueError(_("`points` is a table: write [points], then a line for each exercise."))
    _refuse_unknown(saved, [*_SETTINGS, *exercises])
    _refuse_unknown(table, exercises)
    given = {name: value for name, value in saved.items() if name in exercises} | table
    listed = saved.get("chapters", [])
    listed = listed if isinstance(listed, list) else str(listed).split(",")
    seconds = _number("seconds", saved.get("seconds", Limits().step_seconds))
    return Scheme(
        [str(chapter) for chapter in listed],
        _number("default", saved.get("default", 1)),
        {name: _number(name, value) for name, value in given.items()},
        Limits(step_seconds=max(0.1, float(seconds))),
    )


def _refuse_unknown(table: dict[str, Any], known: Sequence[str]) -> None:
    for name in table:
        if name in _SETTINGS and name not in known:
            raise ValueError(_("Move `{name}` above the line [points].", name=name))
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1) or known[:12]
            raise ValueError(
                _(
                    "`{name}` is no setting or exercise. Try: {close}.",
                    name=name,
                    close=", ".join(close),
                )
            )


def _number(name: str, value: Any) -> Decimal:
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    if not is_number or not Decimal(value).is_finite() or not 0 <= value <= _LARGEST:
        raise ValueError(
            _(
                "`{name}` must be a number from 0 to {most}, with no quotes.",
                name=name,
                most=_LARGEST,
            )
        )
    return Decimal(value)
