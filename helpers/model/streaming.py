"""A finished completion, told again as the chunks of a stream."""

import re
from collections.abc import Iterator

from helpers.model.replies import Json

# About a token each: part of a word, up to three digits, or two other characters.
_FRAGMENT = re.compile(r" ?(?:[A-Za-z]{1,8}|\d{1,3}|[^ A-Za-z\d]{1,2})| ")


def fragments_of(text: str) -> list[str]:
    return _FRAGMENT.findall(text)


def chunks_of(completion: Json, include_usage: bool, cut_after: int | None) -> Iterator[Json]:
    envelope = {**completion, "object": "chat.completion.chunk", "usage": None}

    def chunk(choice: Json, delta: Json, finish_reason: str | None = None) -> Json:
        part = {"index": choice["index"], "delta": delta, "finish_reason": finish_reason}
        return {**envelope, "choices": [part]}

    for choice in completion["choices"]:
        for delta in _deltas(choice["message"], cut_after):
            yield chunk(choice, delta)
        if cut_after is not None:
            return
        yield chunk(choice, {}, choice["finish_reason"])
    if include_usage:
        yield {**envelope, "choices": [], "usage": completion["usage"]}


def _deltas(message: Json, room: int | None) -> Iterator[Json]:
    def fragments(text: str | None) -> list[str]:
        nonlocal room
        sent = (text or "")[:room]
        if room is not None:
            room -= len(sent)
        return fragments_of(sent)

    yield {"role": "assistant", "content": None if message["content"] is None else ""}
    for fragment in fragments_of(message.get("reasoning_content", "")):
        yield {"reasoning_content": fragment}
    for field in ("content", "refusal"):
        for fragment in fragments(message[field]):
            yield {field: fragment}
    for index, call in enumerate(message.get("tool_calls", ())):
        if room == 0:
            return
        function = call["function"]
        yield {"tool_calls": [{**call, "index": index, "function": {**function, "arguments": ""}}]}
        for fragment in fragments(function["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": fragment}}]}
