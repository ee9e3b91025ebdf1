"""Token usage, and the limits that end a reply early."""

from bisect import bisect_right
from dataclasses import replace

from helpers.history.tokens import count_message, count_text, count_tools
from helpers.model.replies import Draft, Json

# OpenAI caches a repeated prefix once it is this long, and in steps of this size.
_CACHE_MINIMUM, _CACHE_STEP = 1024, 128


def prompt_tokens(body: Json) -> int:
    return sum(map(count_message, body["messages"])) + count_tools(body.get("tools"))


def usage_of(body: Json, draft: Draft, prompt: int) -> Json:
    choices = body.get("n") or 1
    reasoning = count_text(draft.reasoning or "") * choices
    spoken = count_text(draft.streamed_text) + sum(count_text(c.name) for c in draft.calls)
    completion = spoken * choices + reasoning
    if draft.finish_reason == "length" and (limit := reply_limit(body)):
        completion = limit * choices
    return {
        "prompt_tokens": prompt,
        "completion_tokens": completion,
        "total_tokens": prompt + completion,
        "prompt_tokens_details": {"cached_tokens": _cached_tokens(body["messages"], prompt)},
        "completion_tokens_details": {"reasoning_tokens": reasoning},
    }


def _cached_tokens(messages: list[Json], prompt: int) -> int:
    """All that precedes the last assistant turn was the previous request, so it is cached."""
    if prompt < _CACHE_MINIMUM:
        return 0
    last = max((i for i, m in enumerate(messages) if m["role"] == "assistant"), default=0)
    prefix = prompt - sum(map(count_message, messages[last:])) if last else 0
    return prefix - prefix % _CACHE_STEP if prefix >= _CACHE_MINIMUM else 0


def reply_limit(body: Json) -> int | None:
    return body.get("max_completion_tokens") or body.get("max_tokens")


def within_limits(draft: Draft, body: Json) -> Draft:
    """The draft as far as `stop` and `max_completion_tokens` let it run."""
    stops = body.get("stop") or []
    if text := draft.text:
        starts = [
            text.find(stop) for stop in ([stops] if isinstance(stops, str) else stops) if stop
        ]
        if found := [start for start in starts if start >= 0]:
            draft = replace(draft, text=text[: min(found)])
    limit = reply_limit(body)
    if limit is None:
        return draft
    room = limit

    def fit(text: str) -> str:
        nonlocal room
        sizes = range(1, len(text) + 1)
        kept = text[: bisect_right(sizes, room, key=lambda size: count_text(text[:size]))]
        room = room - count_text(kept) if kept == text else 0
        return kept

    reasoning = draft.reasoning and fit(draft.reasoning)
    text = draft.text and fit(draft.text)
    calls = tuple(
        replace(call, arguments=fit(call.arguments))
        for call in draft.calls
        if fit(call.name) == call.name
    )
    shortened = replace(draft, reasoning=reasoning, text=text, calls=calls)
    return draft if shortened == draft else replace(shortened, finish_reason="length")
