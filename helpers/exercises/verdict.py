"""The result of a check, as data and as the learner sees it."""

import pprint
import textwrap
from dataclasses import dataclass
from typing import Any, Literal

from langchain_core.messages import BaseMessage

from helpers.base.language import _
from helpers.exercises.exercise import Case, Mistake, Outcome
from helpers.exercises.labels import label
from helpers.exercises.plain import to_plain
from helpers.views.cards import cards_html, cards_text
from helpers.views.html import prose, render, styled

Status = Literal["passed", "failed", "not_attempted"]
SYMBOLS = {"passed": "✓", "failed": "✗", "not_attempted": "○"}
_LONGEST_VALUE = 2500


@dataclass(frozen=True)
class Failure:
    position: int  # of the case, from 0
    mistake: Mistake
    case: Case
    outcome: Outcome | None  # None when the run was stopped


@dataclass(frozen=True)
class _Exhibit:
    """One labelled value of a counter-example."""

    label: str
    value: Any
    mark: int | None = None

    @property
    def messages(self) -> list[BaseMessage]:
        items = self.value if isinstance(self.value, list) else [self.value]
        return items if all(isinstance(item, BaseMessage) for item in items) else []

    @property
    def marks(self) -> dict[int, str]:
        return {} if self.mark is None else {self.mark: _("Look here")}

    @property
    def text(self) -> str:
        if self.messages:
            return cards_text(self.messages, self.marks)
        text = pprint.pformat(_without_noise(self.value), width=64, sort_dicts=False)
        return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"

    @property
    def cards(self) -> str:
        return cards_html(self.messages, self.marks) if self.messages else ""


@dataclass(frozen=True)
class _Brief:
    """A message inside another value, without its empty fields and automatic id."""

    message: BaseMessage

    def __repr__(self) -> str:
        fields = to_plain(self.message)["value"]
        listed = ", ".join(
            f"{name}={value!r}" for name, value in fields.items() if value is not None
        )
        return f"{type(self.message).__name__}({listed})"


def _without_noise(value: Any) -> Any:
    if isinstance(value, BaseMessage):
        return _Brief(value)
    if isinstance(value, dict):
        return {key: _without_noise(item) for key, item in value.items()}
    return type(value)(map(_without_noise, value)) if isinstance(value, list | tuple) else value


@dataclass(frozen=True, repr=False)
class Verdict:
    name: str
    status: Status
    total: int
    failed: int = 0
    failure: Failure | None = None  # the smallest case that failed
    printed: str = ""  # by the answer, on that case
    advice: str = ""

    @property
    def message(self) -> str:
        if self.status == "passed":
            return _("All {total} cases passed.", total=self.total)
        if self.failure is None:
            return _(
                "This exercise is not attempted yet. Delete the line `raise NotImplementedError`, "
                "write your answer, run that cell, and then run this one again."
            )
        parts = [str(self.failure.mistake), self.advice]
        if self.failure.outcome:  # after a stop, the later cases were never tried
            parts.insert(
                0, _("{failed} of {total} cases failed.", failed=self.failed, total=self.total)
            )
        return " ".join(filter(None, parts))

    def __bool__(self) -> bool:
        return self.status == "passed"

    def _sides(self) -> list[tuple[str, list[_Exhibit]]]:
        if self.failure is None:
            return []
        outcome, made = self.failure.outcome, []
        if outcome:
            if not outcome.error:
                made.append(_Exhibit(_("returned"), outcome.result, self.failure.mistake.mark))
            made += _exhibits(outcome.seen)
        if self.printed:
            made.append(_Exhibit(_("printed"), self.printed))
        sides = [
            (_("The smallest failing case"), _exhibits(self.failure.case)),
            (_("What your function did"), made),
        ]
        return [(title, exhibits) for title, exhibits in sides if exhibits]

    def __repr__(self) -> str:
        lines = [f"{SYMBOLS[self.status]} {self.name}: {self.message}"]
        for title, exhibits in self._sides():
            lines += ["", title]
            for exhibit in exhibits:
                lines += [f"  {exhibit.label}:", textwrap.indent(exhibit.text, "    ")]
        return "\n".join(lines)

    def fragment(self) -> str:
        """The verdict as safe HTML, for a page that already has the views' stylesheet."""
        symbol, message = SYMBOLS[self.status], prose(self.message)
        return render(
            "verdict.html", verdict=self, symbol=symbol, message=message, sides=self._sides()
        )

    def _repr_html_(self) -> str:
        return styled(self.fragment())


def _exhibits(values: dict[str, Any]) -> list[_Exhibit]:
    return [
        _Exhibit(label(name), value) for name, value in values.items() if not name.startswith("_")
    ]
