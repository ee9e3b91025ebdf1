"""What an author writes to check an exercise: its cases, how to run one, and how to judge it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random
from typing import Any

from helpers.base.language import _

# The arguments of one call, by name. Feedback shows them all, but for names that begin with "_".
Case = dict[str, Any]
# What a run noted besides the result, such as the requests that were sent. Shown like a case.
Seen = dict[str, Any]
Answer = Callable[..., Any]


class Mistake(Exception):
    """Raised by a judge, with English text for the catalog and the values of its {fields}.

    `mark` is the position of the message to point at, when the result is a list of messages.
    """

    def __init__(self, template: str, /, *, mark: int | None = None, **values: object) -> None:
        super().__init__(template)
        self.template, self.mark, self.values = template, mark, values

    def __str__(self) -> str:
        return _(self.template, **self.values)


@dataclass(frozen=True)
class Raised:
    names: list[str]  # the exception's class, then its bases
    message: str
    line: str  # the learner's line that it came from, if known
    is_stub: bool  # the answer's own `raise NotImplementedError`, and not a library's


@dataclass(frozen=True)
class Outcome:
    """What happened when an answer met a case, rebuilt from plain data."""

    result: Any = None
    error: Raised | None = None
    seen: Seen = field(default_factory=dict)
    changed: list[str] = field(default_factory=list)  # arguments that the answer altered
    returned_input: bool = False  # the result is one of the arguments itself


def call_with_case(answer: Answer, case: Case, seen: Seen) -> Any:
    """Pass the case's values in order, so that a learner may rename the parameters."""
    return answer(*(value for name, value in case.items() if not name.startswith("_")))


@dataclass(frozen=True)
class Exercise:
    """A changed input, an exception and a missing `return` are reported before `judge` runs."""

    name: str
    cases: Callable[[Random], Iterable[Case]]
    judge: Callable[[Case, Outcome], None]
    run: Callable[[Answer, Case, Seen], Any] = call_with_case
    may_raise: tuple[str, ...] = ()  # names of the exceptions that are the judge's to weigh
    may_return_none: bool = False
