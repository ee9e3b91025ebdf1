"""An estimate of tokens that needs no vocabulary and no download."""

import json
from typing import Any

from helpers.history.blocks import dig
from helpers.history.media import count_part
from helpers.history.pairing import calls_of
from helpers.history.prose import count_text
from helpers.history.wire import to_wire

__all__ = ["count_message", "count_text", "count_tokens", "count_tools"]

MESSAGE_FRAME = 3  # The markers round every message.
CALL_FRAME = 6


def count_tokens(messages: Any) -> int:
    """Estimate the tokens in a string, one message or a conversation.

    It counts what `ChatOpenAI` would send, so artifacts and metadata are free. A list costs the
    sum of its messages. Pass it as `token_counter=` to `trim_messages` or to a middleware.
    """
    if isinstance(messages, str):
        return count_text(messages)
    return sum(map(count_message, to_wire(messages)))


def count_message(message: Any) -> int:
    """The tokens in one wire message, however malformed."""
    if not isinstance(message, dict):
        return MESSAGE_FRAME
    content = message.get("content")
    if isinstance(content, str) and len(message) == 2 and "role" in message:
        return MESSAGE_FRAME + count_text(content)  # Most messages hold nothing else.
    total = MESSAGE_FRAME + sum(
        map(count_part, content if isinstance(content, list) else [content])
    )
    if isinstance(content, dict) and "type" not in content:
        total += _count_value(content)
    if name := message.get("name"):
        total += _count_value(name)
    for call in calls_of(message):
        function = call.get("function") or call
        arguments = dig(function, "arguments") or call.get("args")
        total += CALL_FRAME + _count_value(dig(function, "name")) + _count_value(arguments)
    return total


def count_tools(tools: Any) -> int:
    """The tokens in the tool schemas that a request offers."""
    return _count_value(tools)


def _count_value(value: Any) -> int:
    if isinstance(value, str):
        return count_text(value)
    try:
        return count_text(json.dumps(value, ensure_ascii=False, default=str)) if value else 0
    except RecursionError:  # Nested past any real schema, and no reason to crash a server.
        return 0
