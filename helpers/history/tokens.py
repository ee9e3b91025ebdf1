"""An estimate of tokens that needs no vocabulary and no download."""

import json
from typing import Any

from helpers.history.wire import to_wire

MESSAGE_FRAME = 3
CALL_FRAME = 6


def count_text(text: str) -> int:
    """About how many tokens o200k makes of `text`."""
    wide = (len(text.encode("utf-8", "replace")) - len(text)) / 2
    return round(wide * 0.75 + (len(text) - wide) / 4.6 + 0.49)


def count_message(message: Any) -> int:
    if not isinstance(message, dict):
        return MESSAGE_FRAME
    content = message.get("content")
    total = MESSAGE_FRAME
    for part in content if isinstance(content, list) else [content or ""]:
        text = part.get("text") if isinstance(part, dict) else part
        total += count_text(text) if isinstance(text, str) else 765
    if calls := message.get("tool_calls"):
        total += count_text(json.dumps(calls, default=str)) // 2
    return total


def count_tokens(messages: Any) -> int:
    """Estimate the tokens in a string, one message or a conversation."""
    if isinstance(messages, str):
        return count_text(messages)
    return sum(map(count_message, to_wire(messages)))


def count_tools(tools: Any) -> int:
    return count_text(json.dumps(tools, ensure_ascii=False, default=str)) if tools else 0
