"""Apply a provider's rules to a request: every fault for `diagnose`, the first for a 400."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from helpers.base.language import _
from helpers.history.dialects import Dialects
from helpers.history.findings import Fault, fault
from helpers.history.pairing import Pairing
from helpers.history.rule_table import PROVIDERS, RULES
from helpers.history.shapes import (
    TYPE_NAMES,
    bad_field,
    is_plain_text,
    message_faults,
    option_faults,
    wrong_type,
)
from helpers.history.tokens import count_message, count_tools

__all__ = ["CONTEXT_WINDOW", "PROVIDERS", "Refusal", "Validator", "first_refusal", "known_provider"]

CONTEXT_WINDOW = 1_000_000  # About the largest on offer, so that only a real excess is refused.

# A server parses the whole body before it looks at how the messages fit together.
CHECKED_LAST = ("orphan_result", "unanswered_call", "wrong_call_id", "duplicate_result")


@dataclass(frozen=True)
class Refusal:
    status: int
    body: dict[str, Any]  # {"error": {"message", "type", "param", "code"}}
    rule: str


def known_provider(name: str) -> str:
    provider = str(name).strip().lower()
    if provider not in PROVIDERS:
        raise ValueError(
            _(
                "There is no provider {name!r}. Choose from: {names}.",
                name=name,
                names=", ".join(PROVIDERS),
            )
        )
    return provider


class Validator:
    """Reads a request's messages one at a time, in memory that does not grow with them."""

    def __init__(
        self, provider: str, options: Mapping[str, Any], context_window: int | None = None
    ) -> None:
        self.provider, self.options = known_provider(provider), options
        self.context_window = context_window
        self.pairing = Pairing()
        self.dialects = None if self.provider == "openai" else Dialects(options)
        self.empty = True
        self.tokens = 0

    def read(self, index: int, message: Any) -> list[Fault]:
        self.empty = False
        if not isinstance(message, dict):
            return [wrong_type(index, f"messages[{index}]", TYPE_NAMES[dict], message)]
        if is_plain_text(message):
            faults = self.pairing.finish()
        else:
            faults = self.pairing.read(index, message)
            faults += message_faults(index, message, self.provider)
        if self.dialects:
            faults += self.dialects.read(index, message)
        if self.context_window is not None:
            self.tokens += count_message(message)
        return faults and self._kept(faults)

    def finish(self) -> list[Fault]:
        faults = [*self.pairing.finish(), *option_faults(self.options)]
        if self.empty:
            faults.append(fault("empty_messages", None))
        if self.dialects:
            faults += self.dialects.finish()
        if (limit := self.context_window) is not None:
            tokens = self.tokens + count_tools(self.options.get("tools"))
            if tokens > limit:
                faults.append(fault("context_length_exceeded", None, tokens=tokens, limit=limit))
        return self._kept(faults)

    def _kept(self, faults: list[Fault]) -> list[Fault]:
        return [f for f in faults if self.provider in (RULES[f.rule].providers or PROVIDERS)]


def first_refusal(
    body: Any, provider: str = "openai", *, context_window: int | None = CONTEXT_WINDOW
) -> Refusal | None:
    """The 400 that `provider` would answer a request body with, or None if it would accept it."""
    if not isinstance(body, dict):
        return _refusal(wrong_type(None, "body", TYPE_NAMES[dict], body))
    if not isinstance(messages := body.get("messages"), list):
        return _refusal(bad_field(None, "messages", list, messages))
    validator = Validator(provider, body, context_window)
    later = None
    for index in range(len(messages) + 1):
        ended = index == len(messages)
        for found in validator.finish() if ended else validator.read(index, messages[index]):
            if found.rule in (*CHECKED_LAST, "context_length_exceeded"):
                later = later or found
            elif RULES[found.rule].refusal:
                return _refusal(found)
    return _refusal(later) if later else None


def _refusal(found: Fault) -> Refusal:
    rule, values = RULES[found.rule], {"index": found.position, **found.values}
    error = {
        "message": rule.refusal.format(**values),
        "type": "invalid_request_error",
        "param": rule.param and rule.param.format(**values),
        "code": rule.code,
    }
    return Refusal(400, {"error": error}, rule.name)
