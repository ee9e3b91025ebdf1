"""Warnings: the pitfalls that can be seen in a list of messages which a provider accepts."""

import re
from collections import deque
from typing import Any

from helpers.history.blocks import dig, text_of
from helpers.history.findings import Fault, fault
from helpers.history.instructions import planted_order
from helpers.history.pairing import calls_of
from helpers.history.personal import personal_data
from helpers.history.recent import Recent
from helpers.history.repeats import Doubling, RepeatedRules
from helpers.history.tokens import MESSAGE_FRAME, count_message, count_text

BUDGET = 16_000
BLOATED_RESULT = 1_000
IMAGE_TURNS = 3  # A question or two about a picture still needs the picture.
MOST_TOKENS_PER_CHARACTER = 2
JSON_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")


class Pitfalls:
    """Reads messages in order, in memory that does not grow with them."""

    def __init__(self, budget: int | None) -> None:
        self.budget = Budget(budget) if budget is not None else None
        self.doubling, self.rules = Doubling(), RepeatedRules()
        self.images = Recent()
        self.turn = 0
        self.inline_images: deque[tuple[int, int]] = deque()  # Position and turn.

    def read(self, index: int, message: dict[str, Any]) -> list[Fault]:
        role, content = message.get("role"), message.get("content")
        if not isinstance(role, str):
            return []
        text = searched = text_of(content)
        found: list[Fault | None] = []
        details: tuple[str, ...] = ()  # What tells two messages with the same text apart.
        if role == "tool":
            searched, details = _unescaped(text), _strings(message.get("tool_call_id"))
            found += _result_faults(index, text, searched)
        elif role in ("user", "system", "developer"):
            found.append(self.rules.read(index, role, text))
        elif calls := calls_of(message):
            arguments = _strings(*[dig(call, "function", "arguments") for call in calls])
            searched = _unescaped("\n".join((text, *arguments)))
            details = arguments + _strings(*[call.get("id") for call in calls])
        if role == "user":
            self.turn += 1
            while self.inline_images and self.turn - self.inline_images[0][1] >= IMAGE_TURNS:
                found.append(
                    fault("stale_image", self.inline_images.popleft()[0], turns=IMAGE_TURNS)
                )
        if isinstance(content, list):
            urls = _strings(*[dig(part, "image_url", "url") for part in content])
            found.append(self._image_fault(index, role, urls))
            details += urls + _strings(*[dig(part, "file", "file_data") for part in content])
        found.append(self.doubling.read(index, role, text, details))
        for what, masked in personal_data(searched).items():
            found.append(fault("personal_data", index, what=what, masked=masked))
        if self.budget and (passed := self.budget.read(index, message)):
            found.append(passed)
            self.budget = None
        return [one for one in found if one]

    def _image_fault(self, index: int, role: str, urls: tuple[str, ...]) -> Fault | None:
        origins = [self.images.earlier(url, index) for url in urls]
        if repeats := [first for first in origins if first is not None]:
            return fault("image_resent", index, first=repeats[0])
        if role == "user" and any(url.startswith("data:") for url in urls):
            self.inline_images.append((index, self.turn))
        return None


class Budget:
    """Finds where a conversation passes its budget, counting nothing until it might have."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.counted = self.at_most = 0
        self.waiting: list[dict[str, Any]] = []

    def read(self, index: int, message: dict[str, Any]) -> Fault | None:
        content = message.get("content")
        if isinstance(content, list):  # A short address can stand for a costly image.
            self.counted += count_message(message)
        else:
            whole = content if isinstance(content, str) and len(message) == 2 else str(message)
            self.at_most += MESSAGE_FRAME + MOST_TOKENS_PER_CHARACTER * len(whole)
            self.waiting.append(message)
        if self.counted + self.at_most > self.limit:
            self.counted += sum(map(count_message, self.waiting))
            self.waiting, self.at_most = [], 0
        return fault("over_budget", index, budget=self.limit) if self.counted > self.limit else None


def _result_faults(index: int, text: str, readable: str) -> list[Fault]:
    found = []
    could_be = len(text) * MOST_TOKENS_PER_CHARACTER > BLOATED_RESULT
    if could_be and (tokens := count_text(text)) > BLOATED_RESULT:
        found.append(fault("bloated_result", index, tokens=tokens))
    if order := planted_order(readable):
        found.append(fault("injected_instructions", index, text=order))
    return found


def _strings(*values: Any) -> tuple[str, ...]:
    return tuple([value for value in values if isinstance(value, str)])


def _unescaped(text: str) -> str:
    """`json.dumps` writes Chinese as escapes, which a model reads as well as the characters."""
    if "\\" not in text:
        return text
    return JSON_ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", text)
