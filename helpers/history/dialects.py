"""The rules that other providers add to OpenAI's. The table says who keeps which."""

import json
import re
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from helpers.history.blocks import dig, text_of
from helpers.history.findings import Fault, clip, fault
from helpers.history.pairing import calls_of
from helpers.history.recent import Recent

TEXT_ONLY_MODELS = re.compile(r"deepseek-(v4-pro|chat|reasoner|coder|r1|v3)", re.IGNORECASE)
VISION_MODELS = re.compile(r"deepseek-(flash|vl)", re.IGNORECASE)
NEVER_THINKING = re.compile(r"deepseek-chat|moonshot-v1|kimi-k2-(\d|turbo)", re.IGNORECASE)
UNSIGNED_MODELS = re.compile(r"gemini-[12]\b", re.IGNORECASE)
MOST_STEPS_IN_A_TURN = 4_000
PLAIN_ID = re.compile(r"[a-zA-Z0-9_-]+")


class Dialects:
    """Reads messages in order, and notes what any provider but OpenAI would object to."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.model = model if isinstance(model := options.get("model"), str) else ""
        switch = dig(options, "thinking", "type")
        by_default = not NEVER_THINKING.search(self.model)
        self.thinking = switch == "enabled" or (by_default and switch != "disabled")
        self.call_ids = Recent()
        self.only_system_and_assistant: bool | None = None  # None: no message yet.
        self.empty_reply: int | None = None
        self.unsigned: deque[Fault] = deque(maxlen=MOST_STEPS_IN_A_TURN)

    def read(self, index: int, message: dict[str, Any]) -> Iterator[Fault]:
        role, content, calls = message.get("role"), message.get("content"), calls_of(message)
        if self.only_system_and_assistant is not False:
            self.only_system_and_assistant = role in ("system", "developer", "assistant")
        if self.empty_reply is not None:  # It was not the final message after all.
            yield fault("empty_content", self.empty_reply)
            self.empty_reply = None
        while role == "user" and self.unsigned:  # Gemini checks only the current turn.
            yield fault("unsigned_past_call", self.unsigned.popleft().position)
        if role == "developer":
            yield fault("developer_role", index, at=f"messages[{index}].role")
        elif role == "system" and index > 0:
            yield fault("system_not_first", index)
        elif role == "user" and _is_blank(content):
            yield fault("empty_content", index)
        elif role == "assistant" and not calls and _is_blank(content):
            yield fault("empty_assistant", index)
            self.empty_reply = index
        if isinstance(content, list) and any(dig(p, "type") == "image_url" for p in content):
            if TEXT_ONLY_MODELS.search(self.model):
                yield fault("image_on_text_model", index, model=clip(self.model))
            elif not VISION_MODELS.search(self.model):
                yield fault("image_needs_vision", index)
        if calls:
            yield from self._calling_turn(index, message, calls)

    def _calling_turn(
        self, index: int, message: dict[str, Any], calls: list[dict[str, Any]]
    ) -> Iterator[Fault]:
        if self.thinking and not isinstance(message.get("reasoning_content"), str):
            yield fault("missing_reasoning", index)
        # Of parallel calls, only the first carries a signature.
        signature = dig(calls[0], "extra_content", "google", "thought_signature")
        if not signature and not UNSIGNED_MODELS.search(self.model):
            name = clip(dig(calls[0], "function", "name"))
            self.unsigned.append(fault("missing_thought_signature", index, name=name))
        for number, call in enumerate(calls):
            arguments = dig(call, "function", "arguments")
            if isinstance(arguments, str) and not _is_json(arguments):
                yield fault("arguments_not_json", index)
            if not isinstance(call_id := call.get("id"), str):
                continue
            if not PLAIN_ID.fullmatch(call_id):
                yield fault("invalid_call_id", index, id=clip(call_id), call=number)
            if (first := self.call_ids.earlier(call_id, index)) is not None:
                yield fault("reused_call_id", index, id=clip(call_id), call=number, first=first)

    def finish(self) -> Iterator[Fault]:
        yield from self.unsigned
        if self.only_system_and_assistant:
            yield fault("no_user_message", None)


def _is_blank(content: Any) -> bool:
    if isinstance(content, list):
        return all(dig(part, "type") == "text" for part in content) and _is_blank(text_of(content))
    return isinstance(content, str) and not content.strip()


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
