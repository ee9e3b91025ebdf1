"""What a diagnosis is made of: rules, the faults that break them, and the report."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from helpers.base.language import _


@dataclass(frozen=True)
class Rule:
    """One row of a rule table. Its texts are templates, filled from a fault's values."""

    name: str
    chapter: str
    message: str
    fix: str
    refusal: str = ""  # The provider's own words. A rule with none is only a warning.
    param: str | None = "{at}"
    code: str | None = None
    providers: tuple[str, ...] = ()  # Empty: every profile.
    source: str = ""
    checked: str = ""  # The month in which the source was last read.


class Fault(NamedTuple):
    """A broken rule, before it is put into words for a learner or for an HTTP client."""

    rule: str
    position: int | None
    values: dict[str, Any]


def fault(rule: str, position: int | None, /, **values: Any) -> Fault:
    return Fault(rule, position, values)


def clip(value: Any, limit: int = 80) -> str:
    """A user's value, short and with no control characters, fit to quote in a message."""
    if isinstance(value, list | dict):
        return "[…]" if isinstance(value, list) else "{…}"
    text = str(value)
    text = text if len(text) <= limit else text[:limit] + "…"
    return text if text.isprintable() else repr(text)[1:-1]


@dataclass(frozen=True)
class Finding:
    rule: str
    index: int | None  # Position in the list, from 0; None for the request as a whole.
    message: str
    fix: str
    chapter: str
    severity: str  # "error": the provider would refuse it. "warning": it would not, or may not.

    def __str__(self) -> str:
        return _(
            "{severity} at {place} ({rule}): {message}\n  Fix: {fix}\n  Chapter: {chapter}",
            severity=_("Error") if self.severity == "error" else _("Warning"),
            place=_("the request") if self.index is None else f"messages[{self.index}]",
            rule=self.rule,
            message=self.message,
            fix=self.fix,
            chapter=self.chapter,
        )


@dataclass(frozen=True, repr=False)
class Report:
    messages: list[Any]  # As they were given.
    provider: str
    errors: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """True when the provider would accept the conversation, with or without warnings."""
        return not self.errors

    @property
    def summary(self) -> str:
        return summarise(self.provider, len(self.messages), len(self.errors), len(self.warnings))

    def __repr__(self) -> str:
        return "\n\n".join([self.summary, *map(str, self.errors + self.warnings)])


def summarise(provider: str, messages: int, errors: int, warnings: int) -> str:
    verdict = (
        _("{provider} would refuse this.", provider=provider)
        if errors
        else _("{provider} would accept this.", provider=provider)
    )
    return _(
        "{verdict} Messages: {messages}, errors: {errors}, warnings: {warnings}.",
        verdict=verdict,
        messages=messages,
        errors=errors,
        warnings=warnings,
    )
